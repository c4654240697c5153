//! Groups the steps of a timeline into moments.

use shall_core::timeline::{Action, Call, Operand, Phase, Step, Timeline};
use shall_core::{Duration, Location, Lookup, SignalId, ValueSet, fold_name};

use super::{At, Fact, Kind, Moment, Observation, Origin, Span, Trace};
use crate::model::Model;

pub(super) fn trace<'a>(model: &'a Model<'a>, timeline: &'a Timeline) -> Trace<'a> {
    let start = Moment {
        kind: Kind::Start,
        clock: Span::default(),
        epoch: 0,
        location: timeline.location.clone(),
        phase: Phase::Setup,
        changed: Vec::new(),
    };
    let mut moments = Vec::with_capacity(timeline.steps.len() + 1);
    moments.push(start);
    let mut trace = Trace {
        model,
        moments,
        facts: Default::default(),
        observations: Default::default(),
        interruptions: Vec::new(),
        mentions: Vec::new(),
        blurred: Vec::new(),
        episodes: Default::default(),
        states: Default::default(),
        settled: false,
    };
    trace.apply_initial();
    let mut leading = true;
    for step in &timeline.steps {
        leading &= matches!(step.action, Action::Opaque(_) | Action::Wait(_));
        trace.add(step);
        // The declared values are those after the set-up, whatever its opaque steps did.
        if matches!(step.action, Action::Opaque(_)) && (step.phase == Phase::Setup || (leading && !has_setup(timeline)))
        {
            let last = trace.moments.len() - 1;
            trace.moments[last].phase = Phase::Setup;
            trace.push(Kind::Start, step, Span::default());
            trace.apply_initial();
        }
    }
    trace.find_changes();
    trace
}

fn has_setup(timeline: &Timeline) -> bool {
    timeline.steps.first().is_some_and(|step| step.phase == Phase::Setup)
}

impl<'a> Trace<'a> {
    fn now(&self) -> At {
        self.moments.len() - 1
    }

    fn push(&mut self, kind: Kind<'a>, step: &Step<Operand>, passed: Span) {
        let last = &self.moments[self.now()];
        let clock = Span { min: last.clock.min + passed.min, max: last.clock.max + passed.max };
        let epoch = last.epoch + usize::from(matches!(kind, Kind::Opaque(_)));
        self.moments.push(Moment {
            kind,
            clock,
            epoch,
            location: step.location.clone(),
            phase: step.phase,
            changed: Vec::new(),
        });
    }

    /// Stays in the present moment if it is of this kind.
    fn enter(&mut self, kind: Kind<'a>, step: &Step<Operand>) {
        if self.moments[self.now()].kind != kind {
            self.push(kind, step, Span::default());
        }
    }

    fn record(&mut self, signal: SignalId, values: ValueSet, origin: Origin, location: Location) {
        let at = self.now();
        let facts = self.facts.entry(signal).or_default();
        facts.pop_if(|fact| fact.at == at);
        facts.push(Fact { at, values, origin, location, expires: At::MAX, doubted: At::MAX });
    }

    fn apply_initial(&mut self) {
        for &(signal, value) in &self.model.settings.initial {
            if self.history(signal, self.now()).iter().all(|fact| fact.origin != Origin::Set) {
                self.record(signal, ValueSet::point(value), Origin::Initial, Location::file("[initial]"));
            }
        }
    }

    fn add(&mut self, step: &'a Step<Operand>) {
        let exactly = |time: Duration| Span { min: time, max: time };
        match &step.action {
            Action::Set(set) => {
                self.enter(Kind::Stimulus, step);
                let values = set.values.clone().unwrap_or_else(ValueSet::all);
                self.record(set.signal, values, Origin::Set, step.location.clone());
            }
            Action::Stop(message) | Action::Start(message) => {
                self.enter(Kind::Stimulus, step);
                self.interruptions.push((self.now(), fold_name(message), matches!(step.action, Action::Stop(_))));
                let signals = self.model.signals;
                let now = self.now();
                self.moments[now].changed.extend(signals.in_message(message));
                if let Lookup::Found(signal) = signals.find(message) {
                    self.moments[now].changed.push(signal);
                }
            }
            Action::Wait(Duration::ZERO) if self.moments[self.now()].kind == Kind::Look => {}
            Action::Wait(time) => self.push(Kind::Wait, step, exactly(*time)),
            Action::Check(check) => self.look(step, std::slice::from_ref(check), Duration::ZERO, false),
            Action::Hold { checks, duration } => {
                self.look(step, checks, *duration, false);
                self.push(Kind::Wait, step, exactly(*duration));
                for check in checks {
                    if let Some(held) = self.observations(check.signal).last().filter(|held| held.at + 1 == self.now())
                    {
                        self.record(check.signal, held.values.clone(), Origin::Check, held.location.clone());
                    }
                }
            }
            Action::Await { checks, any, timeout } => {
                self.push(Kind::Look, step, Span { min: Duration::ZERO, max: *timeout });
                match &checks[..] {
                    [first, _, ..] if *any && checks.iter().all(|check| check.signal == first.signal) => {
                        let values = checks
                            .iter()
                            .try_fold(ValueSet::default(), |all, check| Some(all.union(check.values.as_ref()?)));
                        let shown = checks.iter().map(|check| check.shown.as_str()).collect::<Vec<_>>().join(" or ");
                        self.look(step, &[Operand { values, shown, ..first.clone() }], Duration::ZERO, true);
                    }
                    [_, _, ..] if *any => {
                        let why = "awaits any of several checks, so it can pass without this one";
                        self.blurred.extend(checks.iter().map(|check| (check.signal, step.location.clone(), why)));
                    }
                    _ => self.look(step, checks, Duration::ZERO, true),
                }
            }
            Action::Opaque(call) => {
                self.push(Kind::Opaque(call), step, Span::default());
                self.note_mentions(call);
            }
        }
    }

    fn look(&mut self, step: &Step<Operand>, checks: &[Operand], length: Duration, awaited: bool) {
        self.enter(Kind::Look, step);
        let at = self.now();
        for check in checks {
            let location = step.location.at(check.line as usize);
            let Some(mut values) = check.values.clone() else {
                self.blurred.push((check.signal, location, "compares it with a value that could not be read"));
                continue;
            };
            let mut shown = check.shown.clone();
            let observations = self.observations.entry(check.signal).or_default();
            let earlier = observations
                .pop_if(|earlier| earlier.at == at && earlier.length == length && !earlier.values.is_disjoint(&values));
            if let Some(earlier) = &earlier {
                values = values.intersection(&earlier.values);
                shown = if earlier.shown == shown { shown } else { format!("{} and {shown}", earlier.shown) };
            }
            let awaited = awaited || earlier.is_some_and(|earlier| earlier.awaited);
            observations.push(Observation {
                at,
                values: values.clone(),
                length,
                awaited,
                shown,
                location: location.clone(),
            });
            // A check adds to what is known of an input, or of anything at this very moment.
            let standing =
                self.last_known(check.signal, at).filter(|fact| fact.at == at || !self.model.is_output(check.signal));
            match standing.map(|fact| (fact.values.intersection(&values), fact)) {
                Some((both, fact)) if both == fact.values => {}
                Some((both, _)) if !both.is_empty() => self.record(check.signal, both, Origin::Check, location),
                _ => self.record(check.signal, values, Origin::Check, location),
            }
        }
    }

    fn note_mentions(&mut self, call: &Call) {
        let texts = call.arguments.iter().map(|(_, argument)| argument).chain([&call.name]);
        for word in texts.flat_map(|text| text.split(|c: char| !(c.is_alphanumeric() || c == '_'))) {
            if let Lookup::Found(signal) = self.model.signals.find(word) {
                self.mentions.push((self.now(), signal));
            }
        }
    }

    /// A set that repeats an input's known value changes nothing.
    fn find_changes(&mut self) {
        let mut changes = Vec::new();
        for (&signal, facts) in &self.facts {
            for fact in facts.iter().filter(|fact| fact.origin == Origin::Set) {
                let repeats = |before: &Fact| before.values.single().is_some() && before.values == fact.values;
                if self.model.is_output(signal) || !self.last_known(signal, fact.at - 1).is_some_and(repeats) {
                    changes.push((fact.at, signal));
                }
            }
        }
        changes.sort_unstable();
        for (at, signal) in changes {
            self.moments[at].changed.push(signal);
        }
    }
}
