//! Turns the main clauses of a requirement's sentences into rules. A sentence may refer to those before it.

use shall_core::rule::{Bound, Condition, Constraint, Demand, Expr, Flashing, Lasting, Operator, Priority, Response};
use shall_core::rule::{Rule, Statement, Timing};
use shall_core::{Comparer, Quantity, SignalId, Signals};

use super::{Guard, Item, Main, Outline, Text, outline};
use crate::class::Class;
use crate::clause::Time;
use crate::search::{Marker, Piece};
use crate::token::Tokens;

type Guards = Vec<(Marker, Condition)>;

/// A main clause that later ones can refer to.
#[derive(Clone)]
struct Earlier {
    guards: Guards,
    responses: Vec<Response>,
    timing: Timing,
}

fn signals_of(responses: &[Response]) -> impl Iterator<Item = SignalId> {
    responses
        .iter()
        .filter_map(|response| if let Response::Signal(signal, _) = response { Some(*signal) } else { None })
}

impl Earlier {
    fn signals(&self) -> impl Iterator<Item = SignalId> {
        signals_of(&self.responses)
    }

    /// The condition that "otherwise" negates, and those around it that stay.
    fn split(&self) -> Option<(Condition, Guards)> {
        let is_trigger = |(marker, _): &(Marker, Condition)| matches!(marker, Marker::If | Marker::When | Marker::Only);
        let at = self.guards.iter().rposition(is_trigger).or(self.guards.len().checked_sub(1))?;
        let mut outer = self.guards.clone();
        let (marker, condition) = outer.remove(at);
        Some((if marker == Marker::Unless { condition.negated() } else { condition }, outer))
    }
}

/// The rules of one requirement, as its sentences are read.
pub(crate) struct Assembly<'a> {
    signals: &'a Signals,
    pub statements: Vec<Statement>,
    earlier: Vec<Earlier>,
    /// Whether some sentence declares a behaviour unspecified.
    pub has_unspecified: bool,
    /// Whether the grouping of "and" and "or" was a choice.
    pub is_mixed: bool,
    /// Whether a sentence with no condition was taken to go on from the one before.
    pub has_inherited: bool,
}

fn unread(words: &str) -> (Marker, Condition) {
    (Marker::If, Condition::Unread(words.to_owned()))
}

fn rule(guards: &Guards, responses: Vec<Response>, timing: Timing) -> Rule {
    let of =
        |markers: &[Marker]| {
            let chosen = guards.iter().filter(|(marker, _)| markers.contains(marker));
            Condition::all(chosen.map(
                |(marker, condition)| if *marker == Marker::Unless { condition.negated() } else { condition.clone() },
            ))
        };
    Rule {
        scope: of(&[Marker::While, Marker::Unless]),
        trigger: of(&[Marker::If, Marker::When, Marker::Only]),
        responses,
        timing,
    }
}

/// `None` if one kind of time is stated twice.
fn timing(times: &[Time]) -> Option<Timing> {
    let mut timing = Timing::default();
    for time in times {
        let repeated = match *time {
            Time::Immediately => std::mem::replace(&mut timing.immediately, true),
            Time::Within(time) => timing.within.replace(time).is_some(),
            Time::After(time, tolerance) | Time::Bare(time, tolerance) => {
                timing.tolerance = timing.tolerance.or(tolerance);
                timing.after.replace(time).is_some()
            }
            Time::For(bound, time, tolerance) => {
                timing.tolerance = timing.tolerance.or(tolerance);
                let lasting = match bound {
                    None => Lasting::For(time),
                    Some(Bound::AtLeast | Bound::MoreThan) => Lasting::AtLeast(time),
                    Some(Bound::AtMost | Bound::LessThan) => Lasting::AtMost(time),
                };
                timing.lasting.replace(lasting).is_some()
            }
        };
        (!repeated).then_some(())?;
    }
    // A stated deadline says what "immediately" means.
    timing.immediately &= timing.within.is_none();
    Some(timing)
}

impl<'a> Assembly<'a> {
    pub(crate) fn new(signals: &'a Signals) -> Self {
        Self {
            signals,
            statements: Vec::new(),
            earlier: Vec::new(),
            has_unspecified: false,
            is_mixed: false,
            has_inherited: false,
        }
    }

    pub(crate) fn sentence(&mut self, pieces: &[Piece], text: &Text) {
        let mut outline = outline(pieces, text);
        self.is_mixed |= outline.is_mixed;
        if outline.items.is_empty() {
            let tokens = 0..text.tokens.len();
            let main = Main::Responses(vec![Response::Unread(text.quote_tokens(tokens.clone()))], None);
            outline = Outline {
                items: vec![Item { main, tokens, guards: Vec::new(), times: Vec::new(), is_afterwards: false }],
                ..Outline::default()
            };
        }
        // An unread sentence that points back may be an exception to what came before.
        let points_back =
            text.tokens.phrase(0, Class::RefersBack).is_some() && pieces.iter().any(|piece| piece.part.is_unread());
        let restricts = (0..text.tokens.len()).any(|at| {
            ["only", "not", "except", "exception", "unless", "however", "excluded"].contains(&text.tokens.word(at))
        });
        if points_back && restricts {
            return self.restrict(&Condition::Unread(text.quote_tokens(0..text.tokens.len())));
        }
        let first = self.statements.len();
        let before = self.earlier.last().cloned();
        for item in &outline.items {
            let words = text.quote_tokens(item.tokens.clone());
            if matches!(item.main, Main::Restriction { excludes: false }) && outline.is_always && item.guards.is_empty()
            {
                continue;
            }
            let mut guards = self.resolve(item, &words);
            let is_always =
                outline.is_always || matches!(&item.main, Main::Responses(_, Some(clause)) if clause.verb.is_always);
            let goes_on = matches!(item.main, Main::Flashing(_))
                || (matches!(item.main, Main::Responses(..))
                    && !is_always
                    && guards.iter().all(|(marker, _)| *marker == Marker::Until));
            if let Some(before) = before.as_ref().filter(|before| goes_on && !before.guards.is_empty()) {
                self.has_inherited |= matches!(item.main, Main::Responses(_, Some(_)));
                let inherited = if matches!(item.main, Main::Flashing(_)) {
                    self.flashing_source().map(|source| &source.guards)
                } else {
                    Some(&before.guards)
                };
                guards.splice(0..0, inherited.into_iter().flatten().cloned());
            }
            // "While A, X is on as soon as B < 1. If B > 2, X is off": the second case lies in the scope of the first.
            if let (Some((earlier, outer)), [(_, own)], Main::Responses(responses, _)) =
                (before.as_ref().and_then(Earlier::split), &guards[..], &item.main)
                && !outer.is_empty()
                && !is_always
                && !own.signals().is_empty()
                && own.signals() == earlier.signals()
                && before.as_ref().is_some_and(|before| before.signals().eq(signals_of(responses)))
            {
                self.has_inherited = true;
                guards.splice(0..0, outer);
            }
            guards.extend(outline.strays.iter().map(|stray| unread(stray)));
            self.item(item, guards, &words);
        }
        if let Some((amount, words)) = &outline.hysteresis {
            self.hysteresis(first, *amount, words);
        }
    }

    /// Adds a condition to the scope of every rule so far.
    fn restrict(&mut self, condition: &Condition) {
        for statement in &mut self.statements {
            if let Statement::Rule(rule) = statement {
                rule.scope = Condition::all([rule.scope.clone(), condition.clone()]);
            }
        }
        if self.statements.is_empty() {
            let words = condition.as_unread().map_or_else(|| condition.text(self.signals), str::to_owned);
            self.add(rule(&Vec::new(), vec![Response::Unread(words)], Timing::default()));
        }
    }

    /// The conditions of an item, with its references to earlier ones filled in.
    fn resolve(&self, item: &Item, words: &str) -> Guards {
        let own = match &item.main {
            Main::Responses(responses, _) => signals_of(responses).collect(),
            _ => Vec::new(),
        };
        let each = item.guards.iter().flat_map(|guard| {
            let found = match guard {
                Guard::Stated(marker, condition) => Some(vec![(*marker, condition.clone())]),
                Guard::Otherwise => self.otherwise(&own),
                Guard::OtherValues(signal) => {
                    self.other_values(*signal).or_else(|| self.otherwise(&own).filter(|_| signal.is_none()))
                }
                Guard::ThisCase => self.earlier.last().filter(|earlier| !earlier.guards.is_empty()).map(|earlier| {
                    match &earlier.guards[..] {
                        [outer @ .., (Marker::Unless, exception)] => {
                            [outer, &[(Marker::If, exception.clone())]].concat()
                        }
                        guards => guards.to_vec(),
                    }
                }),
            };
            found.unwrap_or_else(|| vec![unread(&format!("the case in which {words}"))])
        });
        each.collect()
    }

    /// None of the earlier cases for these signals holds.
    fn otherwise(&self, signals: &[SignalId]) -> Option<Guards> {
        let (latest, outer) = self.earlier.last()?.split()?;
        let is_rival = |earlier: &&Earlier| {
            earlier.signals().any(|signal| signals.contains(&signal))
                || earlier.responses.iter().any(|response| matches!(response, Response::Unread(_)))
        };
        let rivals = self.earlier.iter().filter(is_rival).filter_map(Earlier::split).map(|(condition, _)| condition);
        Some([outer, vec![(Marker::If, Condition::any(rivals.chain([latest])).negated())]].concat())
    }

    fn other_values(&self, named: Option<SignalId>) -> Option<Guards> {
        let conditions: Vec<_> =
            self.earlier.iter().filter_map(Earlier::split).map(|(condition, _)| condition.as_level()).collect();
        let signal = named.or_else(|| conditions.last()?.signals().first().copied())?;
        let leaves = || conditions.iter().flat_map(Condition::leaves);
        let on_it: Vec<_> = leaves().filter(|leaf| leaf.signals().contains(&signal)).cloned().collect();
        (!on_it.is_empty() && leaves().all(|leaf| leaf.as_unread().is_none())).then_some(())?;
        let values = on_it.iter().map(|leaf| match leaf {
            Condition::Level(_, Constraint::Compare(Comparer::Equal, value)) => Some(vec![value.clone()]),
            Condition::Level(_, Constraint::OneOf(values)) => Some(values.clone()),
            _ => None,
        });
        let condition = match values.collect::<Option<Vec<_>>>().map(|values| values.concat()) {
            Some(mut values) => {
                values.sort();
                values.dedup();
                Condition::level(signal, Constraint::OtherThan(values))
            }
            None => Condition::any(on_it).negated(),
        };
        Some([self.earlier.last()?.split()?.1, vec![(Marker::If, condition)]].concat())
    }

    /// The latest clause that demands a flashing in its own words.
    fn flashing_source(&self) -> Option<&Earlier> {
        self.earlier.iter().find(|earlier| {
            earlier.responses.iter().any(|response| matches!(response, Response::Signal(_, Demand::Flashes(_))))
        })
    }

    fn refined_flashing(&self, more: &Flashing) -> Option<Vec<Response>> {
        let refine = |response: &Response| match response {
            Response::Signal(signal, Demand::Flashes(known)) => {
                let (rate, tolerance) =
                    if more.rate.is_some() { (more.rate, more.tolerance) } else { (known.rate, known.tolerance) };
                Some(Response::Signal(
                    *signal,
                    Demand::Flashes(Flashing {
                        rate,
                        tolerance,
                        ratio: more.ratio.or(known.ratio),
                        count: known.count,
                    }),
                ))
            }
            _ => None,
        };
        self.flashing_source().map(|source| source.responses.iter().filter_map(refine).collect())
    }

    fn item(&mut self, item: &Item, mut guards: Guards, words: &str) {
        let not_understood = || vec![Response::Unread(words.to_owned())];
        let whole = |guards: &Guards| rule(guards, Vec::new(), Timing::default()).condition();
        let (mut responses, verb) = match &item.main {
            Main::Responses(responses, clause) => (responses.clone(), clause.as_ref().map(|clause| &clause.verb)),
            Main::Flashing(more) => (self.refined_flashing(more).unwrap_or_else(not_understood), None),
            Main::Priority(winners, losers) => {
                let pairs =
                    winners.iter().flat_map(|winner| losers.iter().map(|loser| (winner.clone(), loser.clone())));
                let each = pairs.map(|(winner, loser)| Priority { scope: whole(&guards), winner, loser });
                return self.statements.extend(each.map(Statement::Priority));
            }
            Main::Restriction { .. } if guards.is_empty() => {
                return self.restrict(&Condition::Unread(words.to_owned()));
            }
            Main::Restriction { excludes: true } => return self.restrict(&whole(&guards).negated()),
            Main::Restriction { excludes: false } => return self.restrict(&whole(&guards).as_level()),
            Main::Unspecified => {
                self.has_unspecified = true;
                return self.earlier.push(Earlier { guards, responses: Vec::new(), timing: Timing::default() });
            }
        };
        let mut timing = timing(&item.times).unwrap_or_else(|| {
            responses = not_understood();
            Timing::default()
        });
        self.place_in_time(item, &mut guards, &mut responses, &mut timing);
        if guards.is_empty() && timing != Timing::default() && verb.is_some() {
            guards.push(unread(&format!("from when \"{words}\" is timed")));
        }
        if let ([Response::State(state, true)], true) = (
            &responses[..],
            verb.is_some_and(|verb| verb.is_definitional) && timing == Timing::default() && !guards.is_empty(),
        ) {
            self.earlier.push(Earlier { guards: guards.clone(), responses: Vec::new(), timing });
            return self.statements.push(Statement::Definition(state.clone(), whole(&guards)));
        }
        let (even, mut guards): (Guards, Guards) = guards.into_iter().partition(|(marker, _)| *marker == Marker::Even);
        if let (true, Some((marker, _))) = (verb.is_some_and(|verb| verb.is_only), guards.last_mut()) {
            *marker = Marker::Only;
        }
        let only = guards.iter().position(|(marker, _)| *marker == Marker::Only);
        let merely_allows = verb.is_some_and(|verb| verb.is_permissive && !verb.is_negated);
        if only.is_none() && (merely_allows || verb.is_some_and(|verb| verb.is_only)) {
            responses = not_understood();
        }
        if only.is_none() || !merely_allows {
            self.add(rule(&guards, responses.clone(), timing.clone()));
        }
        for (_, condition) in even {
            self.add(rule(&[&guards[..], &[(Marker::While, condition)]].concat(), responses.clone(), timing.clone()));
        }
        if let Some(at) = only {
            let mut opposite = guards.clone();
            opposite[at] = (Marker::If, guards[at].1.negated());
            self.add(rule(
                &opposite,
                responses.iter().map(|response| prohibition(response, words)).collect(),
                Timing::default(),
            ));
        }
        self.earlier.push(Earlier { guards, responses, timing });
    }

    /// Settles "until", "afterwards" and "remains", which all relate a response to what comes before or after it.
    fn place_in_time(&self, item: &Item, guards: &mut Guards, responses: &mut [Response], timing: &mut Timing) {
        let untils: Vec<_> =
            guards.extract_if(.., |(marker, _)| *marker == Marker::Until).map(|(_, condition)| condition).collect();
        // "shall remain on until" and "shall remain on for 3 s" begin when it comes on.
        if let ([Response::Signal(signal, Demand::Remains(value))], true) =
            (&*responses, guards.is_empty() && (!untils.is_empty() || timing.lasting.is_some()))
        {
            let level = Condition::level(*signal, value.clone());
            guards.push((Marker::When, if untils.is_empty() { level.as_edge() } else { level }));
        }
        if !untils.is_empty() {
            let until = Condition::any(untils);
            // "shall not start until" forbids the start before, and does not demand it afterwards.
            if guards.is_empty()
                || responses.iter().all(|response| matches!(response, Response::Signal(_, Demand::Never(_))))
            {
                guards.push((Marker::Unless, until.as_level()));
            } else {
                timing.until = Some(until);
            }
        }
        let before = self.earlier.last();
        match before.filter(|_| item.is_afterwards).map(|before| &before.timing) {
            Some(Timing { until: Some(until), .. }) => *guards = vec![(Marker::When, until.as_edge())],
            Some(Timing { after, lasting, .. }) if after.is_some() || lasting.is_some() => {
                let length = lasting.map(|(Lasting::For(time) | Lasting::AtLeast(time) | Lasting::AtMost(time))| time);
                timing.after =
                    Some(after.unwrap_or_default() + length.unwrap_or_default() + timing.after.unwrap_or_default());
            }
            _ => {}
        }
        for response in responses {
            // What has only just been brought about under the same condition was not there before the trigger.
            if let Response::Signal(signal, Demand::Remains(value)) = response {
                let is_new = before
                    .is_some_and(|before| before.guards == *guards && before.signals().any(|other| other == *signal));
                let own = Condition::level(*signal, value.clone());
                let is_own_trigger = guards.iter().any(|(_, guard)| guard.as_level().conjuncts().contains(&own));
                if is_new || is_own_trigger || guards.is_empty() {
                    *response = Response::Signal(*signal, Demand::Is(value.clone()));
                }
            }
        }
    }

    /// Adds a rule, as further responses of the last one where all else is the same.
    fn add(&mut self, rule: Rule) {
        let last = self.statements.iter_mut().rev().take(2).find_map(|statement| match statement {
            Statement::Rule(last)
                if (&last.scope, &last.trigger, &last.timing) == (&rule.scope, &rule.trigger, &rule.timing) =>
            {
                Some(last)
            }
            _ => None,
        });
        match last {
            Some(last) => {
                let new: Vec<_> =
                    rule.responses.into_iter().filter(|response| !last.responses.contains(response)).collect();
                last.responses.extend(new);
            }
            None => self.statements.push(rule.into()),
        }
    }

    /// With a hysteresis, the response ends only once the signal is that far back from its threshold.
    fn hysteresis(&mut self, first: usize, amount: Quantity, words: &str) {
        let release = |statement: &Statement| {
            let Statement::Rule(rule) = statement else { return None };
            let Condition::Level(Expr::Signal(signal), Constraint::Compare(comparer, threshold)) =
                rule.trigger.as_level()
            else {
                return None;
            };
            let (operator, back) = match comparer {
                Comparer::Greater | Comparer::AtLeast => (Operator::Subtract, Comparer::Less),
                Comparer::Less | Comparer::AtMost => (Operator::Add, Comparer::Greater),
                _ => return None,
            };
            let limit =
                Expr::binary(operator, threshold.clone(), Expr::Number(self.signals[signal].convert(amount, true)?));
            limit.constant().is_none_or(|limit| self.signals[signal].admits(limit)).then_some(())?;
            let level = |comparer, value: &Expr| Condition::level(signal, Constraint::Compare(comparer, value.clone()));
            let with = |trigger: Condition, demand: &dyn Fn(&Constraint) -> Demand| {
                let each = rule.responses.iter().map(|response| match response {
                    Response::Signal(signal, Demand::Is(value)) => Some(Response::Signal(*signal, demand(value))),
                    _ => None,
                });
                Some(Rule {
                    scope: rule.scope.clone(),
                    trigger,
                    responses: each.collect::<Option<_>>()?,
                    timing: Timing::default(),
                })
            };
            let band = Condition::all([level(comparer.negated(), &threshold), level(back.negated(), &limit)]);
            Some([
                with(level(back, &limit), &|value| Demand::Is(value.negated()))?,
                with(band, &|_| Demand::Unchanged)?,
            ])
        };
        match self.statements.get(first).and_then(release) {
            Some(rules) => self.statements.extend(rules.map(Statement::from)),
            None => self.add(rule(&Vec::new(), vec![Response::Unread(words.to_owned())], Timing::default())),
        }
    }
}

/// What "only if" forbids in the opposite case.
fn prohibition(response: &Response, words: &str) -> Response {
    match response {
        Response::Signal(signal, Demand::Is(value) | Demand::Changes(_, value) | Demand::Remains(value)) => {
            Response::Signal(*signal, Demand::Never(value.clone()))
        }
        Response::State(state, true) => Response::State(state.clone(), false),
        _ => Response::Unread(words.to_owned()),
    }
}
