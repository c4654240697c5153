//! The expressions of C, C++ and CAPL.

use std::sync::Arc;

use shall_core::Num;

use super::lexer::Class;
use super::parser::Parser;
use crate::MAX_NESTING;
use crate::ir::{Argument, Expr, Function, Name, Operator, Type};

/// The binary operators, the loosest first.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
/// The endings of C++ literals of time, with their share of a second.
const TIME_SUFFIXES: [(&str, i128, i128); 5] =
    [("ms", 1, 1000), ("us", 1, 1_000_000), ("ns", 1, 1_000_000_000), ("min", 60, 1), ("s", 1, 1)];
/// What CAPL writes before a name to tell what it is.
const KINDS: [&str; 7] =
    ["sysvar", "sysvarInt", "sysvarFloat", "sysvarString", "sysvarMember", "sysvarLongLong", "dbMsg"];

pub(super) fn number(text: &str) -> Option<Expr> {
    let text = text.replace('\'', "").to_lowercase();
    if text.starts_with("0x") || text.starts_with("0b") {
        return Num::parse(text.trim_end_matches(['u', 'l', 'x'])).map(Expr::Whole);
    }
    if let Some((digits, (_, times, over))) =
        TIME_SUFFIXES.iter().find_map(|unit| Some((text.strip_suffix(unit.0)?, unit)))
    {
        return Some(Expr::Real(Num::parse(digits)? * Num::ratio(*times, *over)));
    }
    match text.trim_end_matches(['u', 'l', 'f', 'x']) {
        digits if digits.contains(['.', 'e']) => Num::parse(digits).map(Expr::Real),
        digits if digits.len() > 1 && digits.starts_with('0') => i128::from_str_radix(digits, 8).ok().map(Expr::whole),
        digits => Num::parse(digits).map(Expr::Whole),
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Option<Expr> {
        let mut parts = vec![self.assignment()?];
        while self.eat(",") {
            parts.push(self.assignment()?);
        }
        if parts.len() == 1 { parts.pop() } else { Some(Expr::Sequence(parts)) }
    }

    pub(super) fn assignment(&mut self) -> Option<Expr> {
        self.attempt(|parser| {
            let (mentioned, assigned) = (parser.mentioned.len(), parser.assigned.len());
            let target = parser.conditional()?;
            let sign = parser
                .peek(0)
                .filter(|token| token.class == Class::Sign)
                .and_then(|token| token.text.strip_suffix('='));
            let Some(sign) = sign else { return Some(target) };
            parser.at += 1;
            (sign.is_empty() || parser.is_repeatable(assigned)).then_some(())?;
            parser.note_assignment(&target);
            if sign.is_empty() && parser.mentioned.len() > mentioned {
                parser.mentioned.remove(mentioned);
            }
            let value = parser.assignment()?;
            Some(if sign.is_empty() {
                target.assigned(value)
            } else {
                target.clone().assigned(target.with(Operator::parse(sign)?, value))
            })
        })
    }

    fn note_assignment(&mut self, target: &Expr) {
        let name = target.path().split('.').next().unwrap_or_default().to_owned();
        let is_signal = matches!(target, Expr::Signal(_))
            || matches!(target, Expr::Member(base, _) if matches!(**base, Expr::Signal(_)));
        self.assigned.push(if is_signal { format!("${name}") } else { name }.into());
    }

    pub(super) fn conditional(&mut self) -> Option<Expr> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let yes = self.expression()?;
        self.expect(":")?;
        Some(Expr::Conditional([condition, yes, self.assignment()?].into()))
    }

    fn binary(&mut self, lowest: usize) -> Option<Expr> {
        let mut left = self.attempt(Self::unary)?;
        for _ in 0..MAX_NESTING {
            let sign = self.peek(0).filter(|token| token.class == Class::Sign).map_or("", |token| &token.text);
            let Some(level) = LEVELS.iter().position(|signs| signs.contains(&sign)).filter(|level| *level >= lowest)
            else {
                return Some(left);
            };
            self.at += 1;
            let right = self.binary(level + 1)?;
            left = match sign {
                "||" => Expr::Or(left.into(), right.into()),
                "&&" => Expr::And(left.into(), right.into()),
                _ => left.with(Operator::parse(sign)?, right),
            };
        }
        None
    }

    /// Whether a target assigns nothing itself, given how many names had been assigned before it. `+=` and `++` are
    /// written with their target twice.
    fn is_repeatable(&self, assigned: usize) -> bool {
        self.assigned.len() == assigned
    }

    fn stepped(&mut self, target: Expr, sign: &str, assigned: usize) -> Option<Expr> {
        self.is_repeatable(assigned).then(|| self.note_assignment(&target))?;
        Some(target.clone().assigned(target.with(Operator::Add, Expr::whole(if sign == "++" { 1 } else { -1 }))))
    }

    fn unary(&mut self) -> Option<Expr> {
        let assigned = self.assigned.len();
        if let Some(to) = self.attempt(Self::cast) {
            return Some(Expr::Cast(to, self.attempt(Self::unary)?.into()));
        }
        let Some(sign) = ["!", "-", "+", "~", "&", "*", "++", "--"].into_iter().find(|sign| self.eat(sign)) else {
            return self.postfix();
        };
        let operand = self.attempt(Self::unary)?;
        Some(match sign {
            "!" => operand.negated(),
            "-" => Expr::whole(0).with(Operator::Subtract, operand),
            "~" => Expr::whole(-1).with(Operator::BitXor, operand),
            "&" => {
                self.note_assignment(&operand);
                Expr::Address(operand.into())
            }
            "*" => Expr::Dereference(operand.into()),
            "+" => operand,
            _ => self.stepped(operand, sign, assigned)?,
        })
    }

    /// A type in brackets before an operand.
    fn cast(&mut self) -> Option<Type> {
        self.expect("(")?;
        let is_known = self.peek(0).is_some_and(|token| self.is_type(&token.text));
        let (of, _) = self.specifiers(&mut Vec::new())?;
        let is_pointer = std::iter::from_fn(|| (self.eat("*") || self.eat("&")).then_some(())).count() > 0;
        self.expect(")")?;
        let operand_follows =
            self.peek(0).is_some_and(|next| next.class != Class::Sign || next.is("{") || next.is("$"));
        (is_known || is_pointer || operand_follows).then_some(if is_pointer { Type::Any } else { of })
    }

    fn postfix(&mut self) -> Option<Expr> {
        let assigned = self.assigned.len();
        let mut expr = self.primary()?;
        for _ in 0..MAX_NESTING {
            let Some(sign) = ["(", "[", ".", "->", "++", "--"].into_iter().find(|sign| self.eat(sign)) else {
                return Some(expr);
            };
            expr = match sign {
                "(" => {
                    let (written, arguments) = (expr.path(), self.arguments(")")?);
                    // Windows' `Sleep` counts milliseconds, and built-ins are found in any letter case.
                    if written == "Sleep" && !self.is_capl {
                        expr = Expr::name("SleepMilliseconds");
                    }
                    expr.called(&written, arguments)
                }
                "[" => {
                    let index = self.expression()?;
                    self.expect("]").map(|()| Expr::Index(expr.into(), index.into()))?
                }
                "." | "->" => match (expr, self.qualified()?) {
                    (Expr::Name(this), name) if &*this == "this" && !self.is_capl => Expr::Name(name),
                    // A member of a system variable is a signal of its own.
                    (Expr::Signal(signal), name) if !["raw", "raw64", "phys"].contains(&&*name.to_lowercase()) => {
                        Expr::Signal(format!("{signal}.{name}").into())
                    }
                    (base, name) if ["Raw", "Phys"].contains(&&*name) => base.member(&name.to_lowercase()),
                    (base, name) => base.member(&name),
                },
                _ => self
                    .stepped(expr, sign, assigned)?
                    .with(Operator::Subtract, Expr::whole(if sign == "++" { 1 } else { -1 })),
            };
        }
        None
    }

    /// The value of an initialiser such as `.header.id = 1` or `[2] = 1`.
    fn deeply_designated(&mut self) -> Option<Expr> {
        while !self.eat("=") {
            if self.sees(0, "[") {
                self.skip_group();
            } else {
                self.expect(".").and_then(|()| self.word())?;
            }
        }
        self.assignment()
    }

    /// Arguments or initialisers up to their closing bracket. Designated ones and those of a CAPL message have names.
    pub(super) fn arguments(&mut self, close: &str) -> Option<Vec<Argument>> {
        let mut arguments = Vec::new();
        while !self.eat(close) {
            let is_designated = self.sees(0, ".") && self.sees(2, "=");
            self.at += usize::from(is_designated);
            arguments.push(
                if close == "}"
                    && (self.sees(0, ".") || self.sees(0, "["))
                    && let Some(value) = self.attempt(Self::deeply_designated)
                {
                    // It leaves the whole initialiser unknown.
                    Argument::Spread(Expr::Unknown(vec![value]))
                } else if close == "}" && self.sees(1, "=") {
                    let name = self.word()?;
                    self.at += 1;
                    Argument::Named(name, self.assignment()?)
                } else {
                    Argument::Plain(self.assignment()?)
                },
            );
            (self.eat(",") || self.sees(0, close)).then_some(())?;
        }
        Some(arguments)
    }

    /// A name with all its `::`, and without the arguments of templates.
    pub(super) fn qualified(&mut self) -> Option<Name> {
        self.eat("::");
        let mut name = self.word()?.to_string();
        if self.is_capl && self.sees(0, "::") && KINDS.iter().any(|kind| kind.eq_ignore_ascii_case(&name)) {
            self.at += 1;
            name = self.word()?.to_string();
        }
        loop {
            self.attempt(|parser| {
                parser.template_arguments().filter(|()| ["(", "::", "{"].iter().any(|next| parser.sees(0, next)))
            });
            if !self.eat("::") {
                return Some(name.into());
            }
            name = format!("{name}::{}", self.word()?);
        }
    }

    /// Passes `<...>` if it holds nothing but what a list of types can.
    pub(super) fn template_arguments(&mut self) -> Option<()> {
        self.expect("<").filter(|()| !self.is_capl)?;
        let mut depth = 1_usize;
        while depth > 0 {
            let token = self.peek(0)?;
            match &*token.text {
                _ if token.class != Class::Sign => {}
                "<" => depth += 1,
                ">" | ">>" => depth = depth.checked_sub(token.text.len())?,
                "::" | "," | "*" | "&" => {}
                _ => return None,
            }
            self.at += 1;
        }
        Some(())
    }

    fn primary(&mut self) -> Option<Expr> {
        let token = self.peek(0)?;
        if token.class == Class::Word || token.is("::") {
            return self.named();
        }
        self.at += 1;
        match (token.class, &*token.text) {
            (Class::Number, digits) => Some(number(digits).unwrap_or(Expr::Unknown(Vec::new()))),
            (Class::Text, first) => {
                let mut text = first.to_owned();
                while let Some(next) = self.peek(0).filter(|next| next.class == Class::Text) {
                    text += &next.text;
                    self.at += 1;
                }
                Some(Expr::text(&text))
            }
            (_, "(") => self.expression().filter(|_| self.eat(")")),
            (_, "{") => self.arguments("}").map(Expr::List),
            (_, "$" | "@") if self.is_capl => self.qualified().map(Expr::Signal),
            // CANoe fills in macros such as `%CHANNEL%`.
            (_, "%") if self.is_capl => self.word().filter(|_| self.eat("%")).map(|_| Expr::Unknown(Vec::new())),
            (_, "[") => {
                self.at -= 1;
                self.skip_group();
                self.lambda()
            }
            _ => None,
        }
    }

    fn lambda(&mut self) -> Option<Expr> {
        let location = self.location();
        let parameters = if self.sees(0, "(") { self.parameters()? } else { Vec::new() };
        while !self.sees(0, "{") {
            self.peek(0).filter(|token| !token.is(";"))?;
            self.at += 1;
        }
        Some(Expr::Function(Arc::new(Function { location, parameters, body: self.block()?, ..Function::default() })))
    }

    fn named(&mut self) -> Option<Expr> {
        if self.peek(0)?.text.ends_with("_cast") && self.sees(1, "<") {
            self.at += 2;
            let to = self.attempt(|parser| parser.specifiers(&mut Vec::new()).filter(|_| parser.sees(0, ">")));
            self.at = (self.at..self.tokens.len()).find(|&at| self.tokens[at].is("("))?;
            return Some(Expr::Cast(to.map(|(to, _)| to).unwrap_or_default(), self.primary()?.into()));
        }
        let name = self.qualified()?;
        Some(match &*name {
            "true" | "TRUE" => Expr::whole(1),
            "false" | "FALSE" => Expr::whole(0),
            "NULL" | "nullptr" | "none" => Expr::Nothing,
            "delegate" if self.is_capl => self.word().and_then(|_| self.lambda())?,
            "new" if !self.is_capl => self.postfix()?,
            "delete" if !self.is_capl => self.postfix().map(|_| Expr::Nothing)?,
            // Of sizes, only the quotient that counts the items of an array means something here.
            "sizeof" => {
                let operand =
                    self.attempt(|parser| parser.primary().filter(|operand| matches!(operand, Expr::Name(_))));
                let is_quotient = operand.is_some() && self.sees(0, "/") && self.sees(1, "sizeof");
                self.at += if is_quotient { 2 } else { 0 };
                if operand.is_none() || is_quotient {
                    self.skip_group();
                }
                operand
                    .filter(|_| is_quotient)
                    .map_or(Expr::Unknown(Vec::new()), |array| Expr::call("elCount", [array]))
            }
            _ if self.sees(0, "{") && !self.is_capl && (self.is_type(&name) || name.contains("::")) => {
                self.primary()?
            }
            _ => {
                self.mentioned.push(name.clone());
                Expr::Name(name)
            }
        })
    }
}
