//! Values and constraints in the text form of rules.

use super::{Parsed, Parser, RuleError};
use crate::rule::lexer::Token;
use crate::rule::{Constraint, Expr, Operator};
use crate::{Comparer, Lookup, Num, Quantity, SignalId, closest};

impl Parser<'_> {
    /// A number or a fraction, with its unit.
    pub(super) fn number(&mut self) -> Option<Quantity> {
        let (quantity, length) = match self.tokens.get(self.next..)? {
            [(Token::Number(above, None), a), (Token::Sign("/"), _), (Token::Number(below, unit), b), ..]
                if a.end + 1 == b.start && *below != Num::ZERO =>
            {
                (Quantity { value: above.over(*below)?, unit: *unit }, 3)
            }
            [(Token::Number(value, unit), _), ..] => (Quantity { value: *value, unit: *unit }, 1),
            _ => return None,
        };
        self.next += length;
        Some(quantity)
    }

    pub(super) fn signal(&mut self) -> Parsed<SignalId> {
        let name = self.name("a signal")?;
        self.resolve_signal(&name)
    }

    fn resolve_signal(&self, name: &str) -> Parsed<SignalId> {
        let signals = self.names.signals;
        match signals.find(name) {
            Lookup::Found(id) => Ok(id),
            Lookup::Ambiguous(ids) => {
                Err(self.refuse(format!("`{name}` is ambiguous; write one of {}", signals.list(&ids))))
            }
            Lookup::Unknown => {
                let near = closest(name, signals.iter().map(|(_, signal)| signal.name.as_str()));
                let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                Err(self.refuse(format!("no signal is called `{name}`{hint}")))
            }
        }
    }

    /// A constraint after a verb, where a bare value means equality.
    pub(super) fn after_verb(&mut self, signal: SignalId) -> Parsed<Constraint> {
        match self.optional_constraint(Some(signal))? {
            Some(constraint) => Ok(constraint),
            None => Ok(Constraint::Compare(Comparer::Equal, self.checked_value(Some(signal))?)),
        }
    }

    pub(super) fn constraint(&mut self, subject: Option<SignalId>) -> Parsed<Constraint> {
        self.optional_constraint(subject)?
            .ok_or_else(|| self.expected("a comparison such as `= On`, `> 5` or `in 1..5`"))
    }

    fn optional_constraint(&mut self, subject: Option<SignalId>) -> Parsed<Option<Constraint>> {
        if let Some(Token::Sign(sign)) = self.peek()
            && let Some(comparer) = Comparer::parse(sign)
        {
            self.next += 1;
            let value = self.checked_value(subject)?;
            if comparer == Comparer::Equal && self.eat("+-") {
                let tolerance = self.term(subject, true)?;
                let end = |operator| Expr::binary(operator, value.clone(), tolerance.clone());
                return Ok(Some(Constraint::Between(end(Operator::Subtract), end(Operator::Add))));
            }
            return Ok(Some(Constraint::Compare(comparer, value)));
        }
        if self.eat("not in") {
            return Ok(Some(self.members(subject)?.negated()));
        }
        if self.eat("other than") {
            return Ok(Some(Constraint::OtherThan(self.list(subject)?)));
        }
        if self.eat("outside") {
            return Ok(Some(self.range(subject)?.negated()));
        }
        self.optional("in", |parser| parser.members(subject))
    }

    fn members(&mut self, subject: Option<SignalId>) -> Parsed<Constraint> {
        let start = self.next;
        self.range(subject).or_else(|error| {
            self.next = start;
            if self.peek() == Some(&Token::Sign("(")) { self.list(subject).map(Constraint::OneOf) } else { Err(error) }
        })
    }

    fn range(&mut self, subject: Option<SignalId>) -> Parsed<Constraint> {
        let low = self.value(subject)?;
        self.expect("..")?;
        let high = self.value(subject)?;
        match low.constant().zip(high.constant()) {
            Some((low, high)) if low > high => Err(self.refuse(format!("the range {low}..{high} is empty"))),
            _ => Ok(Constraint::Between(low, high)),
        }
    }

    fn list(&mut self, subject: Option<SignalId>) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        let values = self.separated(",", |parser| parser.checked_value(subject))?;
        self.expect(")")?;
        Ok(values)
    }

    /// An expression that, where it is constant, has to lie in the subject's range.
    pub(super) fn checked_value(&mut self, subject: Option<SignalId>) -> Parsed<Expr> {
        let start = self.span(self.next).start;
        let value = self.value(subject)?;
        match (value.constant(), subject.map(|id| &self.names.signals[id])) {
            (Some(number), Some(signal)) if !signal.admits(number) => Err(RuleError::new(
                start..self.span(self.next - 1).end,
                format!("{} cannot be {number}; its values are {}", signal.name, signal.range_text()),
            )),
            _ => Ok(value),
        }
    }

    pub(super) fn expression(&mut self, subject: Option<SignalId>) -> Parsed<Expr> {
        let mut sum = self.term(subject, false)?;
        while let Some(operator) = self.operator([Operator::Add, Operator::Subtract]) {
            let next = self.term(subject.or(sum.leading_signal()), true)?;
            sum = Expr::binary(operator, sum, next);
        }
        Ok(sum)
    }

    fn operator<const N: usize>(&mut self, operators: [Operator; N]) -> Option<Operator> {
        operators.into_iter().find(|operator| self.eat(operator.symbol()))
    }

    fn term(&mut self, subject: Option<SignalId>, is_difference: bool) -> Parsed<Expr> {
        let mut product = self.factor(subject, is_difference)?;
        while let Some(operator) = self.operator([Operator::Multiply, Operator::Divide]) {
            product = Expr::binary(operator, product, self.factor(None, true)?);
        }
        Ok(product)
    }

    fn factor(&mut self, subject: Option<SignalId>, is_difference: bool) -> Parsed<Expr> {
        let negative = self.eat("-");
        if let Some(mut quantity) = self.number() {
            quantity.value = if negative { -quantity.value } else { quantity.value };
            return self.in_unit_of(subject, quantity, is_difference).map(Expr::Number);
        }
        if negative {
            let operand = self.nested(|parser| parser.factor(subject, true))?;
            return Ok(Expr::binary(Operator::Subtract, Expr::Number(Num::ZERO), operand));
        }
        let inner = if self.eat("(") {
            self.nested(|parser| parser.expression(subject))?
        } else if self.eat("previous (") {
            Expr::Previous(self.signal()?)
        } else if self.eat("value (") {
            Expr::Signal(self.signal()?)
        } else if let Some(function) = self.operator([Operator::Min, Operator::Max, Operator::Abs, Operator::Round]) {
            self.expect("(")?;
            let operands = self.nested(|parser| parser.separated(",", |parser| parser.expression(subject)))?;
            if matches!(function, Operator::Abs | Operator::Round) && operands.len() > 1 {
                return Err(self.refuse(format!("`{}` takes one value", function.symbol())));
            }
            Expr::Apply(function, operands)
        } else {
            return self.named_value(subject, is_difference);
        };
        self.expect(")")?;
        Ok(inner)
    }

    fn in_unit_of(&self, subject: Option<SignalId>, quantity: Quantity, is_difference: bool) -> Parsed<Num> {
        let Some(signal) = subject.map(|id| &self.names.signals[id]) else { return Ok(quantity.value) };
        signal.convert(quantity, is_difference).ok_or_else(|| {
            let written = quantity.unit.map(|unit| unit.symbol()).unwrap_or_default();
            let own = if signal.unit.is_empty() { signal.range_text() } else { format!("in {}", signal.unit) };
            self.refuse(format!("`{written}` does not fit {}, whose values are {own}", signal.name))
        })
    }

    fn named_value(&mut self, subject: Option<SignalId>, is_difference: bool) -> Parsed<Expr> {
        let name = self.name("a signal, a label or a number")?;
        match self.names.constants.get(&name) {
            Some(&quantity) => Ok(Expr::Named(name, self.in_unit_of(subject, quantity, is_difference)?)),
            None => self.resolve_signal(&name).map(Expr::Signal),
        }
    }

    /// A label of the subject, or else an expression. Labels take no part in arithmetic.
    fn value(&mut self, subject: Option<SignalId>) -> Parsed<Expr> {
        let start = self.next;
        if let (Some(signal), Ok(name)) = (subject.map(|id| &self.names.signals[id]), self.name(""))
            && !matches!(self.peek(), Some(Token::Sign("+" | "-" | "*" | "/")))
        {
            let other = self.names.constants.contains_key(&name) || self.names.signals.find(&name) != Lookup::Unknown;
            match signal.labelled(&name)[..] {
                [value] => return Ok(Expr::Number(value)),
                [_, _, ..] => return Err(self.refuse(format!("`{name}` labels several values; write the number"))),
                [] if other => {}
                [] if signal.learnt => return Ok(Expr::symbol(&name)),
                [] if signal.labels.is_empty() => {}
                [] => {
                    let values = signal.range_text();
                    return Err(self.refuse(format!("{} has no value `{name}`; its values are {values}", signal.name)));
                }
            }
        }
        self.next = start;
        self.expression(subject)
    }
}
