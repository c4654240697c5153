//! Comparisons, which turn readings into conditions.

use shall_core::{Comparer, Direction, Duration, Num, ValueSet};

use super::Machine;
use super::log::Meaning;
use super::value::{Linear, Shape, Sort, Value};
use crate::ir::Operator;
use crate::logic::{Guard, Var};

fn alternatives(value: &Value) -> Vec<(Guard, Value)> {
    if let Value::Choice(all) = value { all.to_vec() } else { vec![(Guard::TRUE, value.clone())] }
}

impl Machine<'_> {
    /// Each pair of values that two choices can be at once.
    pub(super) fn pairs(&mut self, left: &Value, right: &Value) -> Vec<(Guard, Value, Value)> {
        let (mut pairs, right) = (Vec::new(), alternatives(right));
        for (one, a) in alternatives(left) {
            self.spend(right.len());
            for (other, b) in &right {
                let guard = self.logic.and(one, *other);
                pairs.extend((guard != Guard::FALSE).then(|| (guard, a.clone(), b.clone())));
            }
        }
        pairs
    }

    /// The paths on which a value counts as true.
    pub(crate) fn truth(&mut self, value: &Value) -> Guard {
        match value {
            Value::Nothing => Guard::FALSE,
            Value::Number(number, _) => Guard::of(*number != Num::ZERO),
            Value::Text(text) => Guard::of(!text.is_empty()),
            Value::Choice(all) => all.iter().rev().fold(Guard::FALSE, |any, (guard, value)| {
                let truth = self.truth(value);
                let holds = self.logic.and(*guard, truth);
                self.logic.or(any, holds)
            }),
            Value::Object(id) => match (&self.heap[id.0].shape, self.heap[id.0].blurred) {
                (Shape::List | Shape::Dictionary, Some((filled, empty))) => {
                    let maybe = self.maybe(&[]);
                    let maybe = self.logic.without(maybe, empty);
                    self.logic.or(filled, maybe)
                }
                (Shape::List | Shape::Dictionary, None) => Guard::of(!self.heap[id.0].items.is_empty()),
                _ => Guard::TRUE,
            },
            Value::Linear(sum) if sum.sort == Sort::Label => self.maybe(&[value]),
            Value::Linear(_) | Value::Bits(_) => self.compare(Comparer::NotEqual, value, &Value::whole(0)),
            Value::Outside(outside) => {
                self.logic.within(outside.var, ValueSet::compared(Comparer::NotEqual, Num::ZERO))
            }
            Value::Function(_) | Value::Pointer(_) | Value::About(..) => Guard::TRUE,
        }
    }

    /// The paths on which a comparison holds.
    pub(super) fn compare(&mut self, comparer: Comparer, left: &Value, right: &Value) -> Guard {
        if comparer == Comparer::NotEqual {
            let equal = self.compare(Comparer::Equal, left, right);
            return self.logic.not(equal);
        }
        if !self.descend() {
            return Guard::FALSE;
        }
        let holds = if matches!(left, Value::Choice(_)) || matches!(right, Value::Choice(_)) {
            self.pairs(left, right).into_iter().rev().fold(Guard::FALSE, |any, (guard, a, b)| {
                let holds = self.compare_single(comparer, &a, &b);
                let holds = self.logic.and(guard, holds);
                self.logic.or(any, holds)
            })
        } else {
            self.spend(1);
            self.compare_single(comparer, left, right)
        };
        self.depth -= 1;
        holds
    }

    /// Compares two values that are no choices.
    fn compare_single(&mut self, comparer: Comparer, a: &Value, b: &Value) -> Guard {
        let holds = self.relate(comparer, a, b).or_else(|| self.relate(comparer.mirrored(), b, a));
        holds.or_else(|| self.relate_numbers(comparer, a, b)).unwrap_or_else(|| {
            let [a, b] = [a, b].map(|side| self.bits_as_reading(side));
            self.maybe(&[&a, &b])
        })
    }

    /// Compares values of which at least one is no number. The caller tries both orders.
    fn relate(&mut self, comparer: Comparer, a: &Value, b: &Value) -> Option<Guard> {
        let is_equality = comparer == Comparer::Equal;
        Some(match (a, b) {
            (_, Value::About(low, high)) if is_equality => {
                self.between(a, &Value::Number(*low, Sort::Real), &Value::Number(*high, Sort::Real))
            }
            (Value::Outside(outside), Value::Nothing) if is_equality => {
                self.logic.within(outside.var, ValueSet::point(Num::ZERO))
            }
            (Value::Outside(id), Value::Number(number, _)) if is_equality && self.run.open_ids.remove(&id.var) => {
                let is_it = self.logic.within(id.var, ValueSet::point(*number));
                self.logic.assume(is_it)
            }
            (_, Value::Nothing) if is_equality => Guard::of(*a == Value::Nothing),
            (Value::Bits(bits), _) => return self.compare_bits(comparer, bits, b),
            (Value::Text(one), Value::Text(other)) if a.number().is_none() || b.number().is_none() => {
                Guard::of(ValueSet::compared(comparer, Num::ZERO).contains(Num::int(one.cmp(other) as i128)))
            }
            (Value::Linear(_) | Value::Outside(_), Value::Text(label)) if b.number().is_none() && is_equality => {
                self.is_label(a.linear()?.var()?, label)
            }
            (Value::Linear(sum), Value::Outside(name)) if name.is_constant() && is_equality => {
                let var = sum.var()?;
                self.is_label(var, self.label_for(&self.log.reading(var)?.signal, &name.path))
            }
            (Value::Outside(one), Value::Outside(other)) if one.is_constant() && other.is_constant() && is_equality => {
                Some(Guard::TRUE).filter(|_| one.path == other.path)?
            }
            (Value::Number(..), Value::Text(_)) if b.number().is_none() && is_equality => Guard::FALSE,
            (Value::Object(_) | Value::Function(_) | Value::Pointer(_), Value::Number(..) | Value::Text(_))
                if is_equality =>
            {
                Guard::FALSE
            }
            (Value::Object(_), Value::Object(_)) if is_equality => return self.equal_objects(a, b),
            _ => return None,
        })
    }

    /// That a variable has the value of a label.
    fn is_label(&mut self, var: Var, label: &str) -> Guard {
        self.note_comparison(var);
        let signal = self.log.reading(var).and_then(|reading| self.declared(&reading.signal));
        let qualified = |signal: &shall_core::Signal| signal.labelled(label.rsplit(['.', ':']).next().unwrap_or(label));
        let mut values = signal.map(|signal| signal.labelled(label)).unwrap_or_default();
        values.extend(signal.filter(|_| values.is_empty()).map(qualified).unwrap_or_default());
        if values.is_empty() {
            values.push(Num::symbol(label));
            self.log.symbols.insert(values[0], label.into());
        }
        self.logic.within(var, ValueSet::points(values))
    }

    fn note_comparison(&mut self, var: Var) {
        if let Meaning::Reading(reading) = &mut self.log.meanings[var.0] {
            reading.compared.get_or_insert_with(|| (self.place.clone(), self.log.events.len()));
        }
    }

    fn relate_numbers(&mut self, comparer: Comparer, a: &Value, b: &Value) -> Option<Guard> {
        let mut difference = a.linear()?.plus(&b.linear()?.times(-Num::ONE));
        difference.terms.iter().for_each(|(var, _)| self.note_comparison(*var));
        let named = |&(var, multiple): &(Var, Num)| match &self.log.meanings[var.0] {
            Meaning::Time(times) => Some((var, multiple, times.clone())),
            _ => None,
        };
        // The latest time is spelled out by earlier ones, which may then cancel out.
        if let Some((var, multiple, times)) = difference.terms.iter().filter_map(named).max_by_key(|(var, ..)| *var) {
            difference.terms.retain(|(other, _)| *other != var);
            let times = self.narrow(times);
            let part = self.operate(Operator::Multiply, times, Value::Number(multiple, Sort::Real));
            let whole = self.operate(Operator::Add, part, difference.value());
            return Some(self.compare(comparer, &whole, &Value::whole(0)));
        }
        self.against_deadline(&mut difference);
        if difference.terms.len() > 1 {
            difference = self.with_given_inputs(self.settled(difference));
        }
        let passing = ValueSet::compared(comparer, Num::ZERO);
        match difference.terms[..] {
            [] => Some(Guard::of(passing.contains(difference.constant))),
            [(var, multiple)] => {
                let comparer = if multiple < Num::ZERO { comparer.mirrored() } else { comparer };
                Some(self.logic.within(var, ValueSet::compared(comparer, (-difference.constant).over(multiple)?)))
            }
            _ => {
                let range = self.bounds(&difference).map(|(low, high)| ValueSet::between(low, high))?;
                (range.is_subset(&passing) || range.is_disjoint(&passing)).then(|| Guard::of(range.is_subset(&passing)))
            }
        }
    }

    /// Where a test compares one signal with another, an input stands for the value that the test has given it.
    fn with_given_inputs(&self, mut sum: Linear) -> Linear {
        sum.terms.retain(|&(var, multiple)| {
            let given = self.log.reading(var).filter(|reading| {
                reading.moment.after == self.log.events.len()
                    && self.declared(&reading.signal).is_some_and(|signal| signal.direction == Some(Direction::In))
            });
            let value = given.and_then(|reading| self.run.given.get(&reading.signal));
            sum.constant = sum.constant + value.map_or(Num::ZERO, |value| *value * multiple);
            value.is_none()
        });
        sum
    }

    /// If a difference holds a time that was read in this round of a loop, notes when it will change its sign.
    /// The waits of the round that may end early count as no time, as the loop's own wait takes them in.
    pub(super) fn against_deadline(&mut self, difference: &mut Linear) {
        let marker = self.round.map(|round| round.marker);
        let rate = difference.terms.iter().find(|(var, _)| Some(*var) == marker).map(|(_, rate)| *rate);
        difference.terms.retain(|(var, _)| match self.log.meanings[var.0] {
            Meaning::Round => false,
            Meaning::Length => rate.is_none() || Some(*var) < marker,
            _ => true,
        });
        let left = rate.filter(|_| difference.terms.is_empty()).and_then(|rate| (-difference.constant).over(rate));
        if let (Some(left), Some(round)) = (left.and_then(Duration::from_seconds), &mut self.round) {
            round.deadline = Some(round.deadline.map_or(left, |known| known.min(left)));
        }
    }
}
