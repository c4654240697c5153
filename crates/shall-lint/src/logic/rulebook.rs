//! All duties of a project, indexed by their targets.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use shall_core::rule::{Condition, Demand, Party, Priority, Response, Rule, Source, Statement};
use shall_core::{SignalId, Signals, ValueSet};
use shall_solve::{Solver, Topic, not, topics};
use shall_verify::{Settings, Specification};

use super::schedule::Schedule;
use super::shape::{Extent, settled};
use super::wanted::Wanted;

/// Definitions are filled in this many times, or until a condition has this many parts.
const MAX_ROUNDS: usize = 8;
const MAX_LEAVES: usize = 1000;
/// The most opposed pairs that are kept for one target.
pub(super) const MAX_PAIRS: usize = 20_000;

/// One response of one statement of one requirement, each by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The position among the specifications.
    pub requirement: usize,
    /// The position among that specification's statements.
    pub statement: usize,
    /// The position among that rule's responses.
    pub response: usize,
}

pub(crate) type DutyId = usize;

/// One response of a rule whose conditions were all understood.
pub struct Duty<'a> {
    /// Where it stands.
    pub place: Place,
    /// Its rule, as stated.
    pub rule: &'a Rule,
    /// Scope and trigger, with definitions filled in.
    pub condition: Condition,
    /// That condition, while no `until` has ended it and no signal that it reads is missing.
    pub applies: Condition,
    /// What its condition and its wanted value depend on.
    pub reads: Vec<Topic>,
    /// Its times.
    pub schedule: Schedule,
    pub(crate) wanted: Wanted<'a>,
    /// It applies, and no priority overrules it.
    pub(crate) stands: Condition,
    pub(crate) extent: Extent,
    /// The later duties that want something else of its target and may apply with it, each with when they clash.
    pub(crate) rivals: Vec<(DutyId, Condition)>,
}

impl Duty<'_> {
    /// The signal or state that it is about.
    pub fn target(&self) -> &Topic {
        &self.wanted.target
    }

    /// Its response, as stated.
    pub fn response(&self) -> &Response {
        &self.rule.responses[self.place.response]
    }

    /// What it demands, in a form that is equal for responses that differ only in their wording.
    pub(crate) fn meaning(&self) -> (&Topic, Result<&ValueSet, &Response>) {
        let is_plain =
            matches!(self.response(), Response::Signal(_, Demand::Is(_) | Demand::Never(_) | Demand::Limit(_)));
        (&self.wanted.target, self.wanted.values.as_ref().filter(|_| is_plain).ok_or(self.response()))
    }

    /// Whether it moves its target on from the value that this has, as a step of a state machine does.
    pub fn is_transition(&self) -> bool {
        self.reads.contains(&self.wanted.target)
    }

    pub(crate) fn is_at_start_up(&self) -> bool {
        self.condition.leaves().contains(&&Condition::StartUp)
    }
}

/// The duties on one signal or state.
pub(crate) struct Target {
    pub topic: Topic,
    pub duties: Vec<DutyId>,
    /// The targets that those duties read.
    pub upstream: Vec<usize>,
    /// Whether it has more opposed pairs than are kept.
    pub is_crowded: bool,
}

/// The understood rules of a project, as duties.
pub struct Rulebook<'a> {
    /// In the order of the requirements.
    pub duties: Vec<Duty<'a>>,
    pub(crate) specifications: &'a [Specification],
    pub(crate) signals: &'a Signals,
    pub(crate) solver: Solver<'a>,
    /// Sorted by topic.
    pub(crate) targets: Vec<Target>,
    definitions: BTreeMap<&'a str, Vec<&'a Condition>>,
    priorities: Vec<&'a Priority>,
    /// The signals that some rule expects to go missing.
    can_be_missing: BTreeSet<SignalId>,
}

/// The statements that can be trusted, each with its requirement's position and its own.
pub(crate) fn statements(specifications: &[Specification]) -> impl Iterator<Item = (usize, usize, &Statement)> {
    let trusted = specifications.iter().enumerate().filter(|(_, specification)| specification.suspect.is_none());
    trusted.flat_map(|(requirement, specification)| {
        specification.statements.iter().enumerate().map(move |(at, statement)| (requirement, at, statement))
    })
}

fn missing_in(condition: &Condition, signals: &Signals) -> Vec<SignalId> {
    let each = condition.leaves().into_iter().flat_map(|leaf| match leaf {
        Condition::Missing(Source::Signal(id)) => std::slice::from_ref(id),
        Condition::Missing(Source::Message(message)) => signals.in_message(message),
        _ => &[],
    });
    each.copied().collect()
}

impl<'a> Rulebook<'a> {
    /// Leaves out suspect rules, and those with a condition that was not understood.
    pub fn new(specifications: &'a [Specification], signals: &'a Signals, settings: &Settings) -> Self {
        let trusted = || statements(specifications).map(|(.., statement)| statement);
        let solver = Solver::new(signals).assuming(&settings.assume).defining(trusted());
        let (duties, targets, definitions, priorities, can_be_missing) = Default::default();
        let mut book =
            Self { specifications, signals, solver, duties, targets, definitions, priorities, can_be_missing };
        for statement in trusted() {
            match statement {
                Statement::Definition(state, condition) => {
                    book.definitions.entry(state).or_default().push(condition);
                    book.can_be_missing.extend(missing_in(condition, signals));
                }
                Statement::Priority(priority) => book.priorities.push(priority),
                Statement::Rule(rule) => book.can_be_missing.extend(missing_in(&rule.condition(), signals)),
            }
        }
        for (requirement, statement, stated) in statements(specifications) {
            if let Statement::Rule(rule) = stated {
                let place = |response| Place { requirement, statement, response };
                let duties: Vec<_> =
                    (0..rule.responses.len()).filter_map(|at| book.duty(place(at), rule, settings)).collect();
                book.duties.extend(duties);
            }
        }
        book.add_targets();
        let stands: Vec<_> = book.duties.par_iter().map(|duty| book.unless_overruled(duty)).collect();
        book.duties.iter_mut().zip(stands).for_each(|(duty, stands)| duty.stands = stands);
        (0..book.targets.len()).for_each(|target| book.add_rivals(target));
        book
    }

    /// The condition with its defined states replaced by their definitions.
    pub fn filled_in(&self, condition: &Condition) -> Condition {
        let is_defined = |leaf: &&Condition| matches!(leaf, Condition::State(state) if self.definitions.contains_key(state.as_str()));
        let mut condition = condition.clone();
        for _ in 0..MAX_ROUNDS {
            let leaves = condition.leaves();
            if leaves.len() > MAX_LEAVES || !leaves.iter().any(is_defined) {
                break;
            }
            condition = condition
                .with_states(&|state| Some(Condition::any(self.definitions.get(state)?.iter().copied().cloned())));
        }
        condition
    }

    /// The condition that a rule's `until` has not come true.
    pub(crate) fn not_ended(&self, rule: &Rule) -> Option<Condition> {
        rule.timing.until.as_ref().map(|until| not(settled(&self.filled_in(until))))
    }

    fn duty(&self, place: Place, rule: &'a Rule, settings: &Settings) -> Option<Duty<'a>> {
        let wanted = Wanted::of(&rule.responses[place.response], self.signals)?;
        let condition = self.filled_in(&rule.condition());
        let (sources, watched) = (wanted.sources(), missing_in(&condition, self.signals));
        let read = condition.signals().into_iter().chain(sources.iter().copied());
        let needed = read.filter(|id| self.can_be_missing.contains(id) && !watched.contains(id));
        let present = needed.map(|id| not(Condition::Missing(Source::Signal(id))));
        let applies = Condition::all([condition.clone()].into_iter().chain(self.not_ended(rule)).chain(present));
        if applies.leaves().iter().any(|leaf| leaf.as_unread().is_some()) {
            return None;
        }
        let mut reads = topics(&applies, self.signals);
        reads.extend(sources.into_iter().map(Topic::Signal));
        reads.sort_unstable();
        reads.dedup();
        let (extent, schedule) =
            (Extent::of(&condition, self.signals), Schedule::new(&condition, &rule.timing, settings));
        let (stands, rivals) = (Condition::ALWAYS, Vec::new());
        Some(Duty { place, rule, wanted, condition, applies, stands, extent, schedule, reads, rivals })
    }

    fn add_targets(&mut self) {
        let mut by_topic: BTreeMap<&Topic, Vec<DutyId>> = BTreeMap::new();
        self.duties.iter().zip(0..).for_each(|(duty, id)| by_topic.entry(&duty.wanted.target).or_default().push(id));
        let target = |(topic, duties): (&Topic, _)| Target {
            topic: topic.clone(),
            duties,
            upstream: Vec::new(),
            is_crowded: false,
        };
        self.targets = by_topic.into_iter().map(target).collect();
        for at in 0..self.targets.len() {
            let read = self.targets[at].duties.iter().flat_map(|&duty| &self.duties[duty].reads);
            let upstream: BTreeSet<usize> = read.filter_map(|topic| self.target(topic)).collect();
            self.targets[at].upstream = upstream.into_iter().collect();
        }
    }

    /// The position of a signal or state among the targets, if a rule drives it.
    pub(crate) fn target(&self, topic: &Topic) -> Option<usize> {
        self.targets.binary_search_by(|target| target.topic.cmp(topic)).ok()
    }

    /// The duties of each rule that was understood in full.
    pub(crate) fn whole_rules(&self) -> impl Iterator<Item = &[Duty<'a>]> {
        let rules = self.duties.chunk_by(|a, b| std::ptr::eq(a.rule, b.rule));
        rules.filter(|duties| duties.len() == duties[0].rule.responses.len())
    }

    /// The duties on the same target as this one, itself included.
    pub(crate) fn peers(&self, duty: &Duty) -> &[DutyId] {
        self.target(&duty.wanted.target).map_or(&[], |target| &self.targets[target].duties)
    }

    fn add_rivals(&mut self, target: usize) {
        let (ids, mut pairs) = (self.targets[target].duties.clone(), 0);
        for (at, &id) in ids.iter().enumerate() {
            let duty = &self.duties[id];
            let meeting = ids[at + 1..].iter().filter(|&&other| duty.extent.overlaps(&self.duties[other].extent));
            let rivals = meeting
                .filter_map(|&other| Some((other, duty.wanted.clash(&self.duties[other].wanted, self.signals)?)));
            self.duties[id].rivals = rivals.collect();
            pairs += self.duties[id].rivals.len();
            if pairs > MAX_PAIRS {
                self.targets[target].is_crowded = true;
                break;
            }
        }
    }

    /// The id of a duty's requirement.
    pub fn requirement_id(&self, duty: &Duty) -> &'a str {
        &self.specifications[duty.place.requirement].id
    }

    /// When a duty is on one side of a priority; `None` if it never is.
    fn side(&self, duty: &Duty, party: &Party) -> Option<Condition> {
        match party {
            Party::Requirement(id) => (self.requirement_id(duty) == id).then_some(Condition::ALWAYS),
            Party::Condition(condition) => {
                let condition = settled(&self.filled_in(condition));
                let is_read = topics(&condition, self.signals).iter().any(|topic| duty.reads.contains(topic));
                is_read.then_some(condition)
            }
        }
    }

    /// The scopes in which a priority puts `winner` first, each with the conditions for both to be on their sides.
    /// A priority whose scope was not understood may be in force, so it is taken to be.
    pub fn precedences(&self, winner: &Duty, loser: &Duty) -> Vec<[Condition; 3]> {
        let each = self.priorities.iter().filter_map(|priority| {
            let (winning, losing) = (self.side(winner, &priority.winner)?, self.side(loser, &priority.loser)?);
            let understood =
                |leaf: &Condition| if leaf.as_unread().is_some() { Condition::ALWAYS } else { leaf.clone() };
            Some([self.filled_in(&priority.scope), winning, losing].map(|part| part.map_leaves(&understood)))
        });
        each.collect()
    }

    fn unless_overruled(&self, duty: &Duty) -> Condition {
        let mut parts = vec![duty.applies.clone()];
        for other in self.peers(duty).iter().map(|&other| &self.duties[other]).filter(|other| other.place != duty.place)
        {
            let first = |winner, loser| Condition::any(self.precedences(winner, loser).into_iter().map(Condition::all));
            let other_is_first = first(other, duty);
            if other_is_first != Condition::Any(Vec::new()) {
                // Two priorities that say the opposite settle nothing.
                parts.push(not(Condition::All(vec![other.applies.clone(), other_is_first, not(first(duty, other))])));
            }
        }
        Condition::all(parts)
    }

    /// The name of a signal or state, for a message.
    pub fn name(&self, topic: &Topic) -> String {
        match topic {
            Topic::Signal(id) => self.signals.name(*id),
            Topic::State(name) | Topic::Message(name) => format!("\"{name}\""),
        }
    }
}
