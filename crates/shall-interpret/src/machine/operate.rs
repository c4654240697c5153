//! Arithmetic.

use shall_core::{Comparer, Num};

use super::Machine;
use super::value::{Bits, Linear, Sort, Value};
use crate::ir::Operator;

fn truncated(number: Num) -> Num {
    if number < Num::ZERO { number.ceil() } else { number.floor() }
}

fn arithmetic(operator: Operator, a: Num, b: Num, sort: Sort, floors: bool) -> Option<Num> {
    let integers = || Some((a.to_integer()?, b.to_integer()?));
    let shift = || integers().filter(|(value, by)| (0..64).contains(by) && value.abs() < 1 << 63);
    Some(match operator {
        Operator::Divide if sort == Sort::Whole => truncated(a.over(b)?),
        Operator::FloorDivide => a.over(b)?.floor(),
        Operator::Remainder if floors => a - a.over(b)?.floor() * b,
        Operator::Remainder => a - truncated(a.over(b)?) * b,
        Operator::Power => {
            let exponent = b.to_integer().filter(|exponent| exponent.abs() <= 64)?;
            let power = (0..exponent.abs()).fold(Num::ONE, |power, _| power * a);
            if exponent < 0 { Num::ONE.over(power)? } else { power }
        }
        Operator::BitAnd => integers().map(|(a, b)| Num::int(a & b))?,
        Operator::BitOr => integers().map(|(a, b)| Num::int(a | b))?,
        Operator::BitXor => integers().map(|(a, b)| Num::int(a ^ b))?,
        Operator::ShiftLeft => shift().map(|(a, b)| Num::int(a << b))?,
        Operator::ShiftRight => shift().map(|(a, b)| Num::int(a >> b))?,
        _ => return None,
    })
}

fn linear(operator: Operator, a: Linear, b: Linear, floors: bool) -> Option<Linear> {
    let sort = a.sort.max(b.sort).min(Sort::Real);
    let result = match operator {
        Operator::Add => a.plus(&b),
        Operator::Subtract => a.plus(&b.times(-Num::ONE)),
        Operator::Multiply if b.terms.is_empty() => a.times(b.constant),
        Operator::Multiply if a.terms.is_empty() => b.times(a.constant),
        Operator::Divide if b.terms.is_empty() && sort != Sort::Whole => a.times(Num::ONE.over(b.constant)?),
        _ if a.terms.is_empty() && b.terms.is_empty() => {
            Linear { constant: arithmetic(operator, a.constant, b.constant, sort, floors)?, ..a }
        }
        _ => return None,
    };
    Some(Linear { sort, ..result })
}

/// Bits of a frame that are masked, shifted or put together.
fn bits(operator: Operator, bits: &Bits, other: &Value) -> Option<Bits> {
    let count = || usize::try_from(other.integer()?).ok().filter(|count| *count < 64);
    let at = |positions: &[Option<(usize, u32)>], index: usize| positions.get(index).copied().flatten();
    let positions = match (operator, other) {
        (Operator::BitOr | Operator::Add, Value::Bits(other)) if other.frame == bits.frame => {
            let pairs = (0..64).map(|index| (at(&bits.positions, index), at(&other.positions, index)));
            pairs.map(|(a, b)| (a.is_none() || b.is_none()).then_some(a.or(b))).collect::<Option<_>>()?
        }
        (Operator::BitAnd, _) => {
            let mask = other.integer()?;
            (0..64).map(|index| at(&bits.positions, index).filter(|_| mask >> index & 1 == 1)).collect()
        }
        (Operator::ShiftRight, _) => bits.positions.iter().copied().skip(count()?).collect(),
        (Operator::ShiftLeft, _) => {
            std::iter::repeat_n(None, count()?).chain(bits.positions.clone()).take(64).collect()
        }
        _ => return None,
    };
    Some(Bits { frame: bits.frame, positions })
}

impl Machine<'_> {
    pub(super) fn operate(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let holds = match operator {
            Operator::Compare(comparer) => self.compare(comparer, &left, &right),
            Operator::In => self.contains(&right, &left),
            _ if !matches!(left, Value::Choice(_)) && !matches!(right, Value::Choice(_)) => {
                self.spend(2);
                return self.combine(operator, &left, &right);
            }
            _ => {
                let pairs = self.pairs(&left, &right);
                let results = pairs.into_iter().map(|(guard, a, b)| (guard, self.combine(operator, &a, &b))).collect();
                return self.choice(results);
            }
        };
        self.boolean(holds)
    }

    fn combine(&mut self, operator: Operator, left: &Value, right: &Value) -> Value {
        let result = match (operator, left, right) {
            (Operator::Add, Value::Text(_), Value::Text(_)) => Some(self.join(&[left.clone(), right.clone()], "")),
            (Operator::Remainder, Value::Text(format), _) if left.number().is_none() => {
                let values = self.items(right).filter(|_| right.object().is_some()).unwrap_or(vec![right.clone()]);
                Some(self.printf(format, &values))
            }
            (_, Value::Object(_), _) => self.combine_lists(operator, left, right),
            (_, Value::Bits(some), other) | (Operator::BitAnd, other, Value::Bits(some)) => {
                bits(operator, some, other).map(|bits| Value::Bits(bits.into()))
            }
            _ => {
                let floors = self.builtins.dialect.assigns_locally;
                let [a, b] = [left, right].map(|side| side.linear().map(|side| self.settled(side)));
                a.zip(b).and_then(|(a, b)| linear(operator, a, b, floors)).map(Linear::value)
            }
        };
        result.unwrap_or_else(|| {
            let [left, right] = [left, right].map(|side| self.bits_as_reading(side));
            self.unknown(&[&left, &right])
        })
    }

    /// The least and the greatest value of a sum, if it has both.
    pub(super) fn bounds(&self, sum: &Linear) -> Option<(Num, Num)> {
        sum.terms.iter().try_fold((sum.constant, sum.constant), |(low, high), &(var, multiple)| {
            let known = self.logic.known(var);
            let (a, b) = (known.lowest()? * multiple, known.highest()? * multiple);
            Some((low + a.min(b), high + a.max(b)))
        })
    }

    /// A sum with the numbers put in for the readings that checks have pinned down.
    pub(super) fn settled(&self, mut sum: Linear) -> Linear {
        sum.terms.retain(|&(var, multiple)| {
            let value = self.logic.known(var).single().filter(|value| !value.is_symbol());
            let value = value.filter(|_| !matches!(self.log.meanings[var.0], super::log::Meaning::Round));
            sum.constant = sum.constant + value.unwrap_or(Num::ZERO) * multiple;
            value.is_none()
        });
        sum
    }

    pub(super) fn truncate(&mut self, value: Value) -> Value {
        match value.linear() {
            Some(sum) if sum.terms.is_empty() => Value::Number(truncated(sum.constant), Sort::Whole),
            Some(_) if value.outside().is_some() => value,
            Some(sum) if self.is_whole(&sum) => Linear { sort: Sort::Whole, ..sum }.value(),
            Some(_) => self.unknown(&[&value]),
            None => value,
        }
    }

    /// Whether cutting off the fraction leaves a sum as it is. The ticks of a clock are too fine to matter.
    pub(super) fn is_whole(&self, sum: &Linear) -> bool {
        let whole = |number: Num| number.to_integer().is_some();
        let (mut offset, mut has_reading) = (sum.constant, false);
        let steps_are_whole = sum.terms.iter().all(|&(var, multiple)| {
            let Some(reading) = self.log.reading(var) else { return true };
            let Some(signal) = self.declared(&reading.signal) else { return whole(multiple) };
            let origin = signal.scaling.map(|(_, origin)| origin).or(signal.min).unwrap_or(Num::ZERO);
            (offset, has_reading) = (offset + origin * multiple, true);
            signal.step.or(signal.enumerated.then_some(Num::ONE)).is_some_and(|step| whole(step * multiple))
        });
        steps_are_whole && (whole(offset) || !has_reading)
    }

    /// The paths on which a value lies from `low` to `high`.
    pub(super) fn between(&mut self, value: &Value, low: &Value, high: &Value) -> crate::logic::Guard {
        let (above, below) = (self.compare(Comparer::AtLeast, value, low), self.compare(Comparer::AtMost, value, high));
        self.logic.and(above, below)
    }
}
