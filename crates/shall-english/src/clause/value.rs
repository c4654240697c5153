//! Values and comparisons, in the unit and with the labels of the signal that they are about.

use shall_core::rule::{Expr, Operator};
use shall_core::{Num, Quantity, Signal, SignalId};
use smallvec::{SmallVec, smallvec};

use super::{Parse, Parser, cheapest, ends_noun};
use crate::class::{Class, Classes};
use crate::lexicon::polarity;
use crate::token::{Token, Tokens, word_runs};

/// The signal that a value is for, and its place in a list of signals.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub signal: SignalId,
    pub index: usize,
    pub count: usize,
    /// Whether values are differences, to which the signal's range and the zero of its scale do not apply.
    pub is_difference: bool,
}

impl Target {
    pub(super) fn difference(self) -> Self {
        Self { is_difference: true, ..self }
    }
}

const MAX_NESTING: usize = 3;
const MAX_READINGS: usize = 64;

type Values = Vec<Parse<Expr>>;
type Positions = SmallVec<[usize; 4]>;

fn combined(operator: Operator, left: &Parse<Expr>, right: Parse<Expr>) -> Parse<Expr> {
    right.map(|right| Expr::binary(operator, left.value.clone(), right)).plus(left.cost)
}

/// Whether the words of a function or a bracket may begin at a position.
pub(super) fn may_be_function(tokens: &[Token], at: usize) -> bool {
    matches!(tokens.word(at), "(" | "twice" | "double" | "half")
        || tokens.word(at + 1) == "("
        || (tokens.word(at + 1) == "of" && tokens[at].quantity.is_some())
        || tokens.opens(at, &const { Classes::of(&[Class::LesserOf, Class::GreaterOf, Class::SumOf]) })
}

impl Parser<'_> {
    pub(super) fn signal(&self, target: Target) -> &Signal {
        &self.lexicon.signals[target.signal]
    }

    /// The positions at which a value may begin once words such as "the value" and "a speed of" are passed.
    pub(super) fn value_starts(&self, at: usize, target: Option<Target>) -> Positions {
        let tokens = self.tokens;
        let mut starts: Positions = smallvec![at];
        let mut next = 0;
        while let Some(&start) = starts.get(next).filter(|_| next < 8) {
            let describes = |at: &usize| {
                target.zip(tokens.get(*at)).is_some_and(|(target, token)| {
                    token.is_word()
                        && token.words.iter().all(|word| {
                            self.lexicon.describes(target.signal, word)
                                || word.is(Class::Device)
                                || word.is(Class::Essential)
                                || word.is(Class::Implied)
                        })
                })
            };
            let is_named = tokens.get(start).is_some_and(|token| token.text == "A");
            let mut add = |end: usize| starts.extend((!starts.contains(&end)).then_some(end));
            tokens.phrases(start, Class::ValueLead).filter(|_| !is_named).for_each(&mut add);
            for last in start..start + 4 {
                let end = tokens.any_of(last + 1, &["of"]).or(self.quantity(last + 1).map(|_| last + 1));
                end.filter(|_| (start..=last).all(|at| describes(&at))).into_iter().for_each(&mut add);
            }
            next += 1;
        }
        starts
    }

    /// The ends of a value once words such as "position" or the signal's own unit are passed.
    pub(super) fn value_ends(&self, at: usize, target: Target, is_measure: bool) -> Positions {
        let tokens = self.tokens;
        let unit = self.lexicon.unit_words(target.signal);
        let own_unit = (at + 1..=tokens.len().min(at + 4))
            .find(|&end| !unit.is_empty() && !tokens[end - 1].words.is_empty() && self.words(at..end) == unit);
        let describes = |at: &usize| {
            let is_own = |word| {
                self.lexicon.describes(target.signal, word)
                    || (is_measure && crate::word::Word::is(word, Class::Device))
            };
            !ends_noun(tokens, *at)
                && tokens[*at].is_word()
                && !tokens[*at].is_identifier()
                && !tokens[*at].is(Class::Preposition)
                && tokens[*at].words.iter().all(is_own)
        };
        let start = own_unit.unwrap_or(at);
        let described = (start..start + 2).take_while(describes).map(|last| last + 1);
        [start].into_iter().chain(tokens.phrase(start, Class::ValueTrail)).chain(described).collect()
    }

    /// A number with its sign. In "10 to 20 km/h" the first takes the unit of the second.
    pub(super) fn signed(&self, at: usize) -> Option<(Quantity, usize)> {
        let tokens = self.tokens;
        let start = tokens.skip_any(at, &["-", "+", "minus"]);
        let mut quantity = self.quantity(start)?;
        if quantity.unit.is_none() {
            let next = tokens
                .phrase(start + 1, Class::RangeTo)
                .or(tokens.phrase(start + 1, Class::Tolerance))
                .map(|next| tokens.skip_any(next, &["-", "+"]));
            quantity.unit = next
                .and_then(|next| self.quantity(next)?.unit)
                .filter(|unit| unit.dimension() != "time" && unit.symbol() != "%");
        }
        if start > at && tokens.word(at) != "+" {
            quantity.value = -quantity.value;
        }
        Some((quantity, start + 1))
    }

    pub(super) fn in_unit(&self, quantity: Quantity, target: Target) -> Option<Num> {
        let signal = self.signal(target);
        let is_time = quantity.unit.is_some_and(|unit| unit.dimension() == "time");
        signal.convert(quantity, target.is_difference).filter(|_| !is_time || signal.known_unit().is_some())
    }

    fn labels(&self, at: usize, target: Target) -> Values {
        let tokens = self.tokens;
        let signal = self.signal(target);
        let mut found = Vec::new();
        // In quotation marks, a label may hold any sign.
        if let Some(token) =
            tokens.get(at).filter(|token| token.quoted && token.raw.is_none() && token.quantity.is_none())
            && let [value] = signal.labelled(token.text)[..]
        {
            found.push(Parse::new(Expr::Number(value), at + 1, 0));
        }
        for end in word_runs(tokens, at, if signal.labels.is_empty() { 0 } else { 6 }) {
            let raw = tokens[end - 1].raw.map(|raw| signal.physical(raw));
            if let Some((values, cost)) = self.lexicon.label(target.signal, self.words(at..end))
                && let Some(&value) =
                    values.iter().find(|&&value| raw.map_or(values.len() == 1, |raw| raw == value || value.is_symbol()))
            {
                found.push(Parse::new(Expr::Number(value), end, cost));
            }
        }
        if let Some((value, length)) = self.lexicon.spelt_label(target.signal, tokens.get(at..).unwrap_or_default())
            && tokens[at + length - 1].raw.is_none_or(|raw| signal.physical(raw) == value)
        {
            found.retain(|other| other.end != at + length);
            found.push(Parse::new(Expr::Number(value), at + length, 0));
        }
        // Nobody has listed the labels of a learnt signal, so a word that looks like one is one.
        if let Some(token) = tokens
            .get(at)
            .filter(|token| signal.learnt && token.is_word() && found.is_empty() && !ends_noun(tokens, at))
        {
            let looks_so = token.text.starts_with(char::is_uppercase)
                || token.is_identifier()
                || token.quoted
                || polarity(token.words).is_some();
            let value = token.raw.map_or_else(|| Expr::symbol(token.text), Expr::Number);
            found.extend(looks_so.then(|| Parse::new(value, at + 1, if token.raw.is_some() { 0 } else { 8 })));
        }
        found
    }

    fn other_signals(&self, at: usize, target: Target) -> Values {
        let own = self.signal(target);
        let pick = |ids: &Parse<Vec<SignalId>>| {
            // Two lists in one sentence pair up by position.
            let id = if ids.value.len() == 1 {
                ids.value[0]
            } else {
                *ids.value.get(target.index).filter(|_| ids.value.len() == target.count)?
            };
            let other = &self.lexicon.signals[id];
            let scale = match (other.known_unit(), own.known_unit()) {
                (Some(from), Some(to)) => {
                    from.convert(Num::ONE, to).filter(|_| from.convert(Num::ZERO, to) == Some(Num::ZERO))?
                }
                _ => Num::ONE,
            };
            let value = if scale == Num::ONE {
                Expr::Signal(id)
            } else {
                Expr::binary(Operator::Multiply, Expr::Signal(id), Expr::Number(scale))
            };
            let are_flags = self.lexicon.is_flag(id)
                && self.lexicon.is_flag(target.signal)
                && self.tokens[ids.end - 1].is_identifier();
            let shares_labels = other.enumerated && other.labels.iter().all(|label| own.labels.contains(label));
            let is_alike =
                (other.labels == own.labels || shares_labels || !(other.enumerated || own.enumerated) || are_flags)
                    && (ids.cost < crate::lexicon::VAGUE || other.unit == own.unit);
            (id != target.signal && is_alike).then(|| Parse::new(value, ids.end, ids.cost + 4))
        };
        self.signals_at(at).iter().filter_map(pick).collect()
    }

    fn functions(&self, at: usize, target: Target, depth: usize) -> Values {
        let tokens = self.tokens;
        let mut found = Vec::new();
        for (class, operator) in
            [(Class::LesserOf, Operator::Min), (Class::GreaterOf, Operator::Max), (Class::SumOf, Operator::Add)]
        {
            let called = tokens.any_of(at + 1, &["("]).filter(|_| tokens.word(at) == operator.symbol());
            let Some(start) = tokens.phrase(at, class).or(called) else { continue };
            let mut lists = self.expressions(start, target, depth + 1);
            while let Some(left) = lists.pop().filter(|_| found.len() < MAX_READINGS) {
                let start = tokens.skip_any(tokens.skip_any(left.end, &[","]), &["and"]);
                let is_last = tokens.word(start - 1) == "and";
                for right in if start > left.end { self.expressions(start, target, depth + 1) } else { Vec::new() } {
                    let both = Expr::Apply(operator, vec![left.value.clone(), right.value]);
                    let longer = Parse::new(both, right.end, left.cost + right.cost);
                    let end =
                        if called.is_some() { tokens.any_of(right.end, &[")"]) } else { is_last.then_some(right.end) };
                    found.extend(end.map(|end| Parse { end, ..longer.clone() }));
                    lists.extend((!is_last).then_some(longer));
                }
            }
        }
        let percent = self
            .quantity(at)
            .filter(|quantity| quantity.unit.is_some_and(|unit| unit.symbol() == "%") && tokens.word(at + 1) == "of");
        let share = match tokens.word(at) {
            "twice" | "double" => Some((Num::int(2), at + 1)),
            "half" => Some((Num::ratio(1, 2), tokens.skip_any(at + 1, &["of"]))),
            _ => percent.map(|percent| (percent.value.percent_of(Num::ONE), at + 2)),
        };
        if let Some((factor, start)) = share {
            let wholes = self.operands(start, target, depth + 1).into_iter();
            found.extend(
                wholes.map(|whole| whole.map(|whole| Expr::binary(Operator::Multiply, whole, Expr::Number(factor)))),
            );
        }
        for inner in tokens.any_of(at, &["("]).into_iter().flat_map(|start| self.expressions(start, target, depth + 1))
        {
            found.extend(tokens.any_of(inner.end, &[")"]).map(|end| Parse { end, ..inner }));
        }
        found
    }

    /// A value with no arithmetic at its top.
    fn operands(&self, at: usize, target: Target, depth: usize) -> Values {
        if depth > MAX_NESTING {
            return Vec::new();
        }
        self.operands
            .get((at, target, if self.has_functions { depth } else { 0 }), || self.find_operands(at, target, depth))
    }

    fn find_operands(&self, at: usize, target: Target, depth: usize) -> Values {
        let tokens = self.tokens;
        let mut found = Vec::new();
        for start in self.value_starts(at, Some(target)) {
            let mut plain = if target.is_difference { Vec::new() } else { self.labels(start, target) };
            let number = self
                .signed(start)
                .and_then(|(quantity, end)| Some((self.in_unit(quantity, target)?, end, quantity.unit.is_some())));
            let is_measure = number.is_some_and(|(.., has_unit)| has_unit);
            plain.extend(number.map(|(value, end, _)| Parse::new(Expr::Number(value), end, 1)));
            for value in plain {
                found.extend(
                    self.value_ends(value.end, target, is_measure)
                        .into_iter()
                        .map(|end| Parse::new(value.value.clone(), end, value.cost + u32::from(end > value.end))),
                );
            }
            for end in word_runs(tokens, start, if self.lexicon.has_constants() { 5 } else { 0 }) {
                let constant = self.lexicon.constant(self.words(start..end));
                found.extend(constant.and_then(|(name, quantity)| {
                    Some(Parse::new(Expr::Named(name.to_owned(), self.in_unit(quantity, target)?), end, 0))
                }));
            }
            if tokens.get(start).is_some_and(|token| token.is_word() && token.quantity.is_none()) {
                found.extend(self.other_signals(start, target));
            }
            if self.has_functions {
                found.extend(self.functions(start, target, depth));
            }
        }
        let earlier =
            tokens.phrase(at, Class::ValuePrevious).filter(|&end| end > at + 1 && tokens.word(at + 1) != "same");
        found.extend(earlier.map(|end| Parse::new(Expr::Previous(target.signal), end, 2)));
        let greatest =
            tokens.phrases(at, Class::ValueMax).filter(|&end| tokens.word(end) != "of" && self.quantity(end).is_none());
        found.extend(greatest.filter_map(|end| Some(Parse::new(Expr::Number(self.signal(target).max?), end, 6))));
        // "full brightness (100 %)" says one value twice.
        let repeated = |value: &Parse<Expr>| {
            let (quantity, end) = self.signed(tokens.any_of(value.end, &["("])?)?;
            (self.in_unit(quantity, target) == value.value.constant())
                .then_some(Parse { end: tokens.any_of(end, &[")"])?, ..value.clone() })
        };
        let repeats: Vec<_> = found.iter().filter_map(repeated).collect();
        found.extend(repeats);
        cheapest(found)
    }

    fn products(&self, at: usize, target: Target, depth: usize) -> Values {
        let mut found = self.operands(at, target, depth);
        for left in 0..found.len() {
            for (class, operator) in [(Class::Times, Operator::Multiply), (Class::Divided, Operator::Divide)] {
                let Some(start) = self.tokens.phrase(found[left].end, class) else { continue };
                for right in self.operands(start, target.difference(), depth + 1) {
                    found.push(combined(operator, &found[left], right));
                }
            }
        }
        found
    }

    pub(super) fn expressions(&self, at: usize, target: Target, depth: usize) -> Values {
        let tokens = self.tokens;
        let mut found = self.products(at, target, depth);
        let mut next = 0;
        while let Some(left) = found.get(next).filter(|_| next < 24) {
            next += 1;
            if !tokens.opens(left.end, &const { Classes::of(&[Class::Plus, Class::Minus]) })
                && tokens.phrase(tokens.skip_any(left.end, &[","]), Class::ValueRounded).is_none()
            {
                continue;
            }
            let left = left.clone();
            // Between two plain numbers a dash marks a range.
            let is_range = matches!(left.value, Expr::Number(_))
                && tokens.word(left.end) == "-"
                && self.quantity(left.end + 1).is_some();
            for (class, operator) in
                [(Class::Plus, Operator::Add), (Class::Minus, Operator::Subtract)].into_iter().filter(|_| !is_range)
            {
                let starts = tokens.phrase(left.end, class).into_iter();
                let rights = starts.flat_map(|start| self.products(start, target.difference(), depth + 1));
                found.extend(rights.map(|right| combined(operator, &left, right)));
            }
            let rounded = tokens.phrase(tokens.skip_any(left.end, &[","]), Class::ValueRounded);
            found.extend(rounded.map(|end| Parse::new(Expr::Apply(Operator::Round, vec![left.value]), end, left.cost)));
        }
        cheapest(found)
    }

    /// Expressions that, where they are constant, lie in the signal's range.
    pub(super) fn values(&self, at: usize, target: Target) -> Values {
        let admitted = |value: &Parse<Expr>| {
            target.is_difference || value.value.constant().is_none_or(|number| self.signal(target).admits(number))
        };
        let mut found = self.expressions(at, target, 0);
        found.retain(admitted);
        found
    }

    pub(super) fn amounts(&self, at: usize, target: Target) -> Values {
        self.operands(at, target.difference(), 1)
    }
}
