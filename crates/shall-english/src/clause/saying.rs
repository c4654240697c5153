//! What each kind of verb, with the words after it, says of one signal.

use super::comparison::around;
use super::value::Target;
use super::verb::Verb;
use super::{Parse, Parser, Says};
use crate::class::Class;
use crate::lexicon::{Role, polarity};
use crate::token::Tokens;
use crate::vocabulary::VerbKind;
use shall_core::rule::{Constraint, Expr, Operator};
use shall_core::{Comparer, Num};

impl Parser<'_> {
    /// The constraints after an optional preposition.
    pub(super) fn after(&self, prepositions: &[&str], at: usize, target: Target) -> Vec<Parse<Says>> {
        self.tokens.any_of(at, prepositions).map(|start| self.constraints(start, target)).unwrap_or_default()
    }

    pub(super) fn unchanged(&self, at: usize) -> Vec<Parse<Says>> {
        let start = self.tokens.skip_any(at, &["at", "in", "to", "on"]);
        let mut found = Vec::new();
        for (class, says) in [(Class::ValueLastValid, &Says::LastValid), (Class::ValuePrevious, &Says::Unchanged)] {
            let ends = self.tokens.phrases(start, class);
            found.extend(ends.map(|end| Parse::new(says.clone(), end, 2 * u32::from(end == start + 1))));
        }
        found
    }

    pub(super) fn sayings(&self, target: Target, verb: &Verb, at: usize, role: Role) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let compares = |comparer| {
            self.compared(comparer, at, target).into_iter().map(|parse| parse.map(Says::Compares)).collect::<Vec<_>>()
        };
        // After "in", a word such as "stopped" is a label of something, not a way of saying "off".
        let is_value = |value: &Parse<Says>| {
            polarity(self.words(at + 1..value.end)).is_none()
                || self.lexicon.label(target.signal, self.words(at + 1..value.end)).is_some()
        };
        let plain = || {
            let mut found = self.constraints(at, target);
            found.extend(self.after(&["in", "at", "on"], at, target).into_iter().filter(is_value));
            found
        };
        match verb.kind {
            None => {
                let mut found = plain();
                found.splice(0..0, self.unchanged(at));
                found.extend(self.arrows(at, target));
                found
            }
            Some(VerbKind::State | VerbKind::Press) => self.stated(target, verb, at),
            Some(VerbKind::Set | VerbKind::Change) => self.set(target, verb, at),
            Some(VerbKind::Leave) => {
                let values = self.constraints(at, target);
                let left = values.iter().filter_map(|value| {
                    Some(Parse::new(Says::Changes(Some(constraint_of(&value.value)?), None), value.end, value.cost))
                });
                left.chain(self.transitions(values.clone(), &["for", "towards", "to"], target)).collect()
            }
            Some(VerbKind::Remain | VerbKind::Keep) => {
                let lasts = |parse: Parse<Says>| match parse.value.clone() {
                    Says::Is(value) if verb.kind == Some(VerbKind::Remain) || verb.lemma == "keep" => {
                        parse.map(|_| Says::Remains(value))
                    }
                    Says::Compares(value @ Constraint::Compare(Comparer::Equal, _))
                        if verb.kind == Some(VerbKind::Remain) =>
                    {
                        parse.map(|_| Says::Remains(value))
                    }
                    _ => parse,
                };
                let mut found = [self.unchanged(at), plain().into_iter().map(lasts).collect()].concat();
                if role == Role::Response
                    && verb.kind == Some(VerbKind::Keep)
                    && (verb.is_passive || verb.has_object)
                    && verb.lemma != "leave"
                {
                    found.push(Parse::new(Says::Unchanged, at, 4));
                } else if role == Role::Condition && ["hold", "persist", "last"].contains(&verb.lemma) {
                    found.extend(
                        self.lexicon
                            .switched(target.signal, true)
                            .map(|on| Parse::new(Says::Is(on), tokens.skip_any(at, &["down"]), 4)),
                    );
                }
                found
            }
            Some(VerbKind::Equal) => {
                let values = [self.constraints(at, target), self.after(&["to", "with"], at, target)].concat();
                values
                    .into_iter()
                    .filter_map(|value| {
                        Some(Parse::new(Says::Compares(constraint_of(&value.value)?), value.end, value.cost))
                    })
                    .collect()
            }
            Some(VerbKind::Differ) => self.differing(target, at),
            Some(VerbKind::Exceed) => compares(Comparer::Greater),
            Some(VerbKind::Undershoot) => compares(Comparer::Less),
            Some(VerbKind::Reach) => self.reaching(target, at, role),
            Some(VerbKind::Rise | VerbKind::Fall) => self.moving(target, verb, at, role),
            Some(VerbKind::Limit) => {
                let limit = |value: Parse<Says>| match constraint_of(&value.value)? {
                    Constraint::Compare(Comparer::Equal, bound) => {
                        Some(value.map(|_| Says::Limit(Constraint::Compare(Comparer::AtMost, bound))))
                    }
                    bound @ (Constraint::Compare(..) | Constraint::Between(..)) => {
                        Some(value.map(|_| Says::Limit(bound)))
                    }
                    _ => None,
                };
                [self.after(&["to", "at"], at, target), self.constraints(at, target)]
                    .concat()
                    .into_iter()
                    .filter_map(limit)
                    .collect()
            }
            Some(VerbKind::Flash) => {
                // Where a label says "flashing", the signal commands it and does not flash itself.
                let labelled = self
                    .lexicon
                    .flashing_label(target.signal)
                    .map(|value| Parse::new(Says::Is(Constraint::equal(value)), at, 0));
                let flashings = self.flashings(at).into_iter().filter(|flashing| {
                    labelled.is_none() && (flashing.end > at || ["flash", "blink"].contains(&verb.lemma))
                });
                flashings.map(|flashing| flashing.map(Says::Flashes)).chain(labelled.clone()).collect()
            }
            Some(VerbKind::Inhibit | VerbKind::Lose) => Vec::new(),
        }
    }

    /// A verb that names the state: "opens", "is activated", "runs at 50 %".
    pub(super) fn stated(&self, target: Target, verb: &Verb, at: usize) -> Vec<Parse<Says>> {
        let lexicon = self.lexicon;
        if verb.lemma == "presence" {
            let on = lexicon.is_flag(target.signal).then(|| lexicon.switched(target.signal, true)).flatten();
            return Vec::from_iter(on.map(|on| Parse::new(Says::Is(on), at, 4)));
        }
        let states = self.state_words(verb, at).into_iter().filter_map(|(words, end)| {
            lexicon.state(target.signal, words).map(|(state, cost)| Parse::new(Says::Is(state), end, cost))
        });
        let is_undone = verb.written.iter().any(|word| word.is(Class::Undone)) && lexicon.is_measured(target.signal);
        let mut found: Vec<_> = states.filter(|_| !is_undone).collect();
        // Among Closed and Closing, "is closing" is the second.
        if let Some((values, 0)) = lexicon.label(target.signal, verb.written) {
            found =
                vec![Parse::new(Says::Is(Constraint::one_of(values.into_iter().map(Expr::Number).collect())), at, 0)];
        }
        // A valve with a position in per cent is closed at zero, and fully open at its maximum.
        let signal = &lexicon.signals[target.signal];
        let is_under_way = verb.written.iter().any(|word| word.lower.ends_with("ing"));
        if verb.lemma == "close" && !is_under_way && signal.labels.is_empty() && signal.unit == "%" {
            found.push(Parse::new(Says::Is(Constraint::equal(Num::ZERO)), at, 6));
        }
        let is_on = polarity(verb.state) != Some(false);
        // A flag has no value to be "in": after "is pressed", the words name the state of something else.
        let prepositions: &[&str] = match (is_on, lexicon.is_flag(target.signal)) {
            (true, false) => &["at", "with", "to", "in", "on"],
            (true, true) => &["at", "with", "to", "on"],
            (false, _) => &["to"],
        };
        let is_listed = !verb.lemma.is_empty() && !verb.is_absent();
        if is_listed {
            found.extend(self.after(prepositions, at, target));
        }
        if !is_listed || !is_on {
            return found;
        }
        // "is pressed Down".
        let is_label = |value: &Parse<Says>| {
            matches!(value.value, Says::Is(_)) && lexicon.label(target.signal, self.words(at..value.end)).is_some()
        };
        if !lexicon.is_flag(target.signal) {
            found.extend(self.constraints(at, target).into_iter().filter(is_label));
        }
        // "is pressed more than 40 %".
        found.extend(self.constraints(self.tokens.skip_any(at, &["by"]), target).into_iter().filter(is_bound));
        let flashings = self.flashings(at).into_iter().filter(|flashing| flashing.end > at);
        found.extend(flashings.map(|flashing| flashing.map(Says::Flashes).plus(2)));
        found
    }

    /// The changes from each of the earlier values to a value after one of these words.
    pub(super) fn transitions(&self, earlier: Vec<Parse<Says>>, joints: &[&str], target: Target) -> Vec<Parse<Says>> {
        let onward = |from: Parse<Says>| {
            let later = self.after(joints, self.tokens.skip_any(from.end, &["back"]), target).into_iter();
            later.filter_map(move |to| {
                Some(Parse::new(
                    Says::Changes(Some(constraint_of(&from.value)?), Some(constraint_of(&to.value)?)),
                    to.end,
                    from.cost + to.cost,
                ))
            })
        };
        // What a signal changes from is a value, and not another signal that is called like one.
        let is_value =
            |from: &Parse<Says>| constraint_of(&from.value).is_some_and(|from| from.constant_values().is_some());
        earlier.into_iter().filter(is_value).flat_map(onward).collect()
    }

    /// "Off -> On".
    fn arrows(&self, at: usize, target: Target) -> Vec<Parse<Says>> {
        const ARROWS: &[&str] = &["->", "→"];
        let has_any = (at..self.tokens.len()).any(|at| self.tokens.any_of(at, ARROWS).is_some());
        if has_any { self.transitions(self.constraints(at, target), ARROWS, target) } else { Vec::new() }
    }

    /// The position after the "down" of "step down to".
    pub(super) fn past_direction(&self, at: usize) -> usize {
        self.tokens
            .any_of(at, &["down", "up", "over", "on", "back"])
            .filter(|&next| ["to", "into"].contains(&self.tokens.word(next)))
            .unwrap_or(at)
    }

    /// A verb with a value: "is set to 5", "changes from A to B", "reports Fault".
    pub(super) fn set(&self, target: Target, verb: &Verb, at: usize) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let own = tokens.skip_any(at, &["its", "the"]);
        let start = tokens
            .any_of(own, &["state", "states", "value", "mode", "position"])
            .filter(|&end| ["from", "to"].contains(&tokens.word(end)))
            .unwrap_or(at);
        let mut found = [
            self.after(&["to", "into", "in", "at", "as", "with", "on", "of"], self.past_direction(start), target),
            self.unchanged(at),
        ]
        .concat();
        found.extend(self.constraints(at, target).into_iter().map(|value| value.plus(1)));
        let earlier = self.after(&["from"], start, target);
        found.extend(earlier.iter().filter_map(|from| {
            Some(Parse::new(Says::Changes(Some(constraint_of(&from.value)?), None), from.end, from.cost + 2))
        }));
        found.extend(self.transitions(earlier, &["to", "into"], target));
        found.extend(self.arrows(at, target));
        if ["change", "alter", "modify", "update", "toggle"].contains(&verb.lemma)
            || (verb.lemma == "move" && verb.has_object)
        {
            found.push(Parse::new(Says::Changes(None, None), tokens.skip(at, Class::ValuePrevious), 3));
        }
        if self.is_bare_set(verb) && self.lexicon.is_flag(target.signal) {
            found.extend(self.lexicon.switched(target.signal, true).map(|on| Parse::new(Says::Is(on), at, 4)));
        }
        found
    }

    /// "differs from the setpoint by more than 2 K".
    pub(super) fn differing(&self, target: Target, at: usize) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let margin = |at: usize| {
            let start = tokens.any_of(at, &["by"]).and_then(|start| tokens.phrase(start, Class::CompareGreater));
            start.into_iter().flat_map(|start| self.amounts(start, target))
        };
        let bases = |at: usize| tokens.any_of(at, &["from"]).into_iter().flat_map(|start| self.values(start, target));
        let outside = |base: &Parse<Expr>, amount: &Parse<Expr>| {
            Parse::new(around(&base.value, &amount.value).negated(), base.end.max(amount.end), base.cost + amount.cost)
        };
        let mut found = Vec::new();
        for base in bases(at) {
            found.extend(margin(base.end).map(|amount| outside(&base, &amount)));
            found.push(base.map(|base| Constraint::Compare(Comparer::NotEqual, base)));
        }
        for amount in margin(at) {
            found.extend(bases(amount.end).map(|base| outside(&base, &amount)));
        }
        found.into_iter().map(|constraint| constraint.map(Says::Compares)).collect()
    }

    /// A number is reached from below, unless it is the lowest that the signal has.
    pub(super) fn reaching(&self, target: Target, at: usize, role: Role) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let signal = &self.lexicon.signals[target.signal];
        let or_exceeds =
            tokens.any_of(at, &["or"]).and_then(|verb| tokens.any_of(verb, &["exceeds", "exceed", "exceeded"]));
        let reached = |says: Says| match says {
            Says::Compares(Constraint::Compare(Comparer::Equal, value))
            | Says::Is(Constraint::Compare(Comparer::Equal, value))
                if role == Role::Condition
                    && !signal.enumerated
                    && value.constant().is_none_or(|value| Some(value) != signal.min && value != Num::ZERO) =>
            {
                Says::Compares(Constraint::Compare(Comparer::AtLeast, value))
            }
            other => other,
        };
        // A quantity reaches a value, and no state such as "selected".
        let is_value = |value: &Parse<Says>| {
            !signal.labels.is_empty() || !matches!(value.value, Says::Is(Constraint::Compare(Comparer::Greater, _)))
        };
        self.constraints(or_exceeds.unwrap_or(at), target)
            .into_iter()
            .filter(is_value)
            .map(|value| value.map(reached))
            .collect()
    }

    /// "rises above 5", "drops to 3", "is increased by 1".
    pub(super) fn moving(&self, target: Target, verb: &Verb, at: usize, role: Role) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let rises = verb.kind == Some(VerbKind::Rise) || (verb.lemma == "ramp" && tokens.word(at) == "up");
        let at = tokens.skip_any(at, &["up", "down", "back"]);
        let (bound, operator) =
            if rises { (Comparer::AtLeast, Operator::Add) } else { (Comparer::AtMost, Operator::Subtract) };
        let mut found: Vec<_> = self
            .constraints(at, target)
            .into_iter()
            .filter(|value| is_bound(value) || tokens.phrase(at, Class::RangeOutside).is_some())
            .collect();
        let or_beyond = tokens
            .any_of(at, &["to"])
            .and_then(|start| tokens.phrase(start, if rises { Class::OrMore } else { Class::OrLess }));
        found.extend(
            or_beyond
                .into_iter()
                .flat_map(|start| self.compared(bound, start, target))
                .map(|value| value.map(Says::Compares)),
        );
        found.extend(self.after(&["to"], at, target).into_iter().map(|value| {
            value.map(|says| match says {
                Says::Compares(Constraint::Compare(Comparer::Equal, value)) if role == Role::Condition => {
                    Says::Compares(Constraint::Compare(bound, value))
                }
                other => other,
            })
        }));
        let earlier = Expr::Previous(target.signal);
        let stepped = |amount: Expr| {
            Says::Compares(Constraint::Compare(Comparer::Equal, Expr::binary(operator, earlier.clone(), amount)))
        };
        for start in tokens
            .any_of(at, &["by"])
            .or(["add", "subtract"].contains(&verb.lemma).then_some(at))
            .into_iter()
            .filter(|_| role == Role::Response)
        {
            let percent = self.quantity(start).filter(|quantity| {
                quantity.unit.is_some_and(|unit| unit.symbol() == "%")
                    && self.lexicon.signals[target.signal].unit != "%"
            });
            let share = percent.map(|percent| {
                Parse::new(
                    Expr::binary(Operator::Multiply, earlier.clone(), Expr::Number(percent.value.percent_of(Num::ONE))),
                    start + 1,
                    0,
                )
            });
            let amounts = share.map_or_else(|| self.amounts(start, target), |share| vec![share]).into_iter();
            found.extend(amounts.map(|amount| {
                Parse::new(stepped(amount.value), tokens.skip_any(amount.end, &["step", "steps"]), amount.cost)
            }));
        }
        if role == Role::Response && ["increment", "decrement"].contains(&verb.lemma) {
            found.push(Parse::new(stepped(Expr::Number(Num::ONE)), at, 2));
        }
        found
    }
}

fn is_bound(value: &Parse<Says>) -> bool {
    matches!(&value.value, Says::Compares(Constraint::Compare(comparer, _)) if *comparer != Comparer::Equal)
}

fn constraint_of(says: &Says) -> Option<Constraint> {
    match says {
        Says::Is(constraint) | Says::Compares(constraint) => Some(constraint.clone()),
        _ => None,
    }
}
