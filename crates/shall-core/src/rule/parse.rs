//! Reads the text form of rules, and checks names, labels, ranges and units against the signal database.

mod value;

use std::collections::BTreeMap;
use std::ops::Range;

use super::lexer::{Token, tokenize};
use super::{Bound, Condition, Constraint, Demand, Expr, Flashing, Lasting, Party, Priority, Response, Rule};
use super::{Source, Statement, Timing};
use crate::{Comparer, Duration, Lookup, Num, Quantity, SignalId, Signals, Unit};

/// Words that a name has to be quoted to be.
pub(super) const KEYWORDS: &[&str] = &[
    "abs",
    "after",
    "always",
    "and",
    "becomes",
    "changes",
    "define",
    "falls",
    "flashes",
    "for",
    "from",
    "immediately",
    "in",
    "is",
    "keeps",
    "limit",
    "max",
    "message",
    "min",
    "never",
    "not",
    "or",
    "other",
    "outside",
    "over",
    "previous",
    "priority",
    "remains",
    "rises",
    "round",
    "state",
    "then",
    "to",
    "unchanged",
    "unread",
    "until",
    "value",
    "when",
    "while",
    "within",
];

const MAX_DEPTH: usize = 48;
const MAX_TOKENS: usize = 2000;

/// The names that a rule may use.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    /// The signal database.
    pub signals: &'a Signals,
    /// The project's constants.
    pub constants: &'a BTreeMap<String, Quantity>,
}

impl<'a> Names<'a> {
    /// The names of a project without constants.
    pub fn new(signals: &'a Signals) -> Self {
        static NONE: BTreeMap<String, Quantity> = BTreeMap::new();
        Self { signals, constants: &NONE }
    }
}

/// Why a text is no rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleError {
    /// The bytes at fault.
    pub span: Range<usize>,
    /// What is wrong, and what would be right.
    pub message: String,
}

impl RuleError {
    pub(super) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

type Parsed<T> = Result<T, RuleError>;

/// Reads a rule, a priority or a definition.
pub fn parse_statement(text: &str, names: &Names) -> Result<Statement, RuleError> {
    Parser::whole(text, names, Parser::statement)
}

/// Reads a condition on its own, as `[terms]` and `assume` hold them.
pub fn parse_condition(text: &str, names: &Names) -> Result<Condition, RuleError> {
    Parser::whole(text, names, Parser::condition)
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    depth: usize,
    names: &'a Names<'a>,
}

impl<'a> Parser<'a> {
    fn whole<T>(text: &'a str, names: &'a Names<'a>, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut parser = Self { text, tokens: tokenize(text)?, next: 0, depth: 0, names };
        if parser.tokens.len() > MAX_TOKENS {
            return Err(RuleError::new(0..text.len(), format!("a rule has at most {MAX_TOKENS} words; split it")));
        }
        let result = read(&mut parser)?;
        match parser.peek() {
            None => Ok(result),
            Some(_) => Err(parser.expected("the end of the rule")),
        }
    }

    fn peek(&self) -> Option<&Token> {
        self.tokens.get(self.next).map(|(token, _)| token)
    }

    fn span(&self, index: usize) -> Range<usize> {
        self.tokens.get(index).map_or(self.text.len()..self.text.len(), |(_, span)| span.clone())
    }

    fn expected(&self, what: &str) -> RuleError {
        let span = self.span(self.next);
        let found = if span.is_empty() { "nothing more".to_owned() } else { format!("`{}`", &self.text[span.clone()]) };
        RuleError::new(span, format!("expected {what}, found {found}"))
    }

    /// An error about the token just read.
    fn refuse(&self, message: String) -> RuleError {
        RuleError::new(self.span(self.next.saturating_sub(1)), message)
    }

    /// Takes these words or signs if all of them come next.
    fn eat(&mut self, words: &str) -> bool {
        let mut at = self.next;
        for word in words.split(' ') {
            match self.tokens.get(at) {
                Some((Token::Word(found), _)) if found == word => at += 1,
                Some((Token::Sign(found), _)) if *found == word => at += 1,
                _ => return false,
            }
        }
        self.next = at;
        true
    }

    fn expect(&mut self, words: &str) -> Parsed<()> {
        if self.eat(words) { Ok(()) } else { Err(self.expected(&format!("`{words}`"))) }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.refuse(format!("brackets nest at most {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn separated<T>(&mut self, separator: &str, mut read: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.eat(separator) {
            items.push(read(self)?);
        }
        Ok(items)
    }

    fn optional<T>(&mut self, words: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(words).then(|| read(self)).transpose()
    }

    fn name(&mut self, what: &str) -> Parsed<String> {
        let name = match self.peek() {
            Some(Token::Word(word)) if !KEYWORDS.contains(&word.as_str()) => word.clone(),
            Some(Token::Quoted(text)) => text.clone(),
            _ => return Err(self.expected(what)),
        };
        self.next += 1;
        Ok(name)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        if self.eat("define") {
            let state = self.name("the state's name")?;
            self.expect("as")?;
            return Ok(Statement::Definition(state, self.condition()?));
        }
        let scope = self.optional("while", Self::condition)?;
        if self.eat("priority") {
            let winner = self.party()?;
            self.expect("over")?;
            let scope = scope.unwrap_or(Condition::ALWAYS);
            return Ok(Statement::Priority(Priority { scope, winner, loser: self.party()? }));
        }
        let trigger = self.optional("when", Self::condition)?;
        if scope.is_some() || trigger.is_some() {
            self.expect("then")?;
        } else if !self.eat("always") {
            return Err(self.expected("`when`, `while`, `always`, `define` or `priority`"));
        }
        let responses = self.separated("and", Self::response)?;
        let [scope, trigger] = [scope, trigger].map(|condition| condition.unwrap_or(Condition::ALWAYS));
        Ok(Rule { scope, trigger, responses, timing: self.timing()? }.into())
    }

    fn party(&mut self) -> Parsed<Party> {
        if self.eat("(") {
            let condition = self.condition()?;
            self.expect(")")?;
            return Ok(Party::Condition(condition));
        }
        self.name("a requirement's id in quotes, or a condition in brackets").map(Party::Requirement)
    }

    fn condition(&mut self) -> Parsed<Condition> {
        self.separated("or", |parser| parser.separated("and", Self::held).map(Condition::all)).map(Condition::any)
    }

    fn held(&mut self) -> Parsed<Condition> {
        if self.eat("not") {
            return Ok(self.nested(Self::held)?.negated());
        }
        let inner = self.simple_condition()?;
        if !self.eat("for") {
            return Ok(inner);
        }
        let bounds = [Bound::AtLeast, Bound::MoreThan, Bound::AtMost, Bound::LessThan];
        let bound = bounds.into_iter().find(|bound| self.eat(bound.words())).unwrap_or(Bound::AtLeast);
        Ok(Condition::Held(Box::new(inner.as_level()), bound, self.duration()?))
    }

    /// Whether the bracket that comes next holds a condition, as opposed to arithmetic.
    fn at_bracketed_condition(&self) -> bool {
        let mut depth = 0;
        for (index, (token, _)) in self.tokens.iter().enumerate().skip(self.next) {
            depth += i32::from(*token == Token::Sign("(")) - i32::from(*token == Token::Sign(")"));
            if depth == 0 {
                return index > self.next
                    && match self.tokens.get(index + 1) {
                        Some((Token::Sign(sign), _)) => *sign == ")",
                        Some((Token::Word(word), _)) => !["in", "outside", "not", "other"].contains(&word.as_str()),
                        _ => true,
                    };
            }
        }
        true
    }

    fn simple_condition(&mut self) -> Parsed<Condition> {
        if self.at_bracketed_condition() && self.eat("(") {
            let inner = self.nested(Self::condition)?;
            self.expect(")")?;
            return Ok(inner);
        }
        if self.eat("start-up") {
            return Ok(Condition::StartUp);
        }
        if self.eat("always") {
            return Ok(Condition::ALWAYS);
        }
        if self.eat("state") {
            return self.name("the state's name").map(Condition::State);
        }
        if self.eat("unread") {
            return self.name("the clause in quotes").map(Condition::Unread);
        }
        if let Some(missing) = self.missing()? {
            return Ok(Condition::Missing(missing));
        }
        let subject = self.expression(None)?;
        if let Expr::Signal(signal) = subject
            && let Some((from, to)) = self.change(signal)?
        {
            return Ok(Condition::Edge { signal, from, to });
        }
        let constraint = self.constraint(subject.leading_signal())?;
        Ok(Condition::Level(subject, constraint))
    }

    fn missing(&mut self) -> Parsed<Option<Source>> {
        let start = self.next;
        let marked = self.eat("message");
        let (Ok(name), true) = (self.name(""), self.eat("is missing")) else {
            self.next = start;
            return Ok(None);
        };
        let signals = self.names.signals;
        match (signals.find(&name), signals.in_message(&name).first()) {
            (Lookup::Found(id), _) if !marked => Ok(Some(Source::Signal(id))),
            (_, Some(&carried)) => Ok(signals[carried].message.clone().map(Source::Message)),
            _ if signals.iter().all(|(_, signal)| signal.learnt) => Ok(Some(Source::Message(name))),
            _ => Err(RuleError::new(self.span(start), format!("`{name}` is no single signal or message"))),
        }
    }

    /// The two ends of an edge, if one comes next.
    fn change(&mut self, signal: SignalId) -> Parsed<Option<(Option<Constraint>, Option<Constraint>)>> {
        for (words, comparer) in [("rises above", Comparer::Greater), ("falls below", Comparer::Less)] {
            if self.eat(words) {
                return Ok(Some((None, Some(Constraint::Compare(comparer, self.checked_value(Some(signal))?)))));
            }
        }
        if self.eat("becomes") {
            return Ok(Some((None, Some(self.after_verb(signal)?))));
        }
        self.optional("changes", |parser| {
            let from = parser.optional("from", |parser| parser.after_verb(signal))?;
            Ok((from, parser.optional("to", |parser| parser.after_verb(signal))?))
        })
    }

    fn response(&mut self) -> Parsed<Response> {
        for (words, begins) in [("state", true), ("not state", false)] {
            if self.eat(words) {
                return Ok(Response::State(self.name("the state's name")?, begins));
            }
        }
        if self.eat("unread") {
            return self.name("the clause in quotes").map(Response::Unread);
        }
        let (never, limit) = (self.eat("never"), self.eat("limit"));
        let signal = self.signal()?;
        let demand = if never {
            Demand::Never(self.constraint(Some(signal))?)
        } else if limit {
            Demand::Limit(self.constraint(Some(signal))?)
        } else if self.eat("remains") {
            Demand::Remains(self.after_verb(signal)?)
        } else if self.eat("unchanged") {
            Demand::Unchanged
        } else if self.eat("keeps last valid") {
            Demand::KeepsLastValid
        } else if self.eat("flashes") {
            Demand::Flashes(self.flashing()?)
        } else if self.eat("changes from") {
            let from = self.after_verb(signal)?;
            self.expect("to")?;
            Demand::Changes(from, self.after_verb(signal)?)
        } else {
            Demand::Is(self.constraint(Some(signal))?)
        };
        Ok(Response::Signal(signal, demand))
    }

    fn flashing(&mut self) -> Parsed<Flashing> {
        let rate = self.optional("at", Self::rate)?;
        let tolerance = if rate.is_some() { self.optional("+-", Self::rate)? } else { None };
        let ratio = self.optional("ratio", |parser| {
            let bright = parser.positive("the bright share")?.0;
            parser.expect(":")?;
            Ok((bright, parser.positive("the dark share")?.0))
        })?;
        let mut count = None;
        if let Some(Token::Number(..)) = self.peek() {
            let whole = self.positive("a count")?.0.to_integer().and_then(|count| u32::try_from(count).ok());
            count = Some(whole.ok_or_else(|| self.refuse("a count of flashes is a whole number".to_owned()))?);
            self.expect("times")?;
        }
        Ok(Flashing { rate, tolerance, ratio, count })
    }

    /// A number above zero, which may be written as a fraction.
    fn positive(&mut self, what: &str) -> Parsed<(Num, Option<Unit>)> {
        match self.number() {
            Some(quantity) if quantity.value > Num::ZERO => Ok((quantity.value, quantity.unit)),
            Some(_) => Err(self.refuse(format!("{what} has to be above zero"))),
            None => Err(self.expected(what)),
        }
    }

    fn rate(&mut self) -> Parsed<Num> {
        let (value, unit) = self.positive("a rate")?;
        let hertz = unit.zip(Unit::named("Hz")).and_then(|(unit, hertz)| unit.convert(value, hertz));
        hertz.ok_or_else(|| self.refuse("a rate needs a unit such as `Hz`".to_owned()))
    }

    fn duration(&mut self) -> Parsed<Duration> {
        let constant = match self.peek() {
            Some(Token::Word(name)) => self.names.constants.get(name).copied(),
            _ => None,
        };
        self.next += usize::from(constant.is_some());
        let quantity = constant.or_else(|| self.number()).ok_or_else(|| self.expected("a time such as `200 ms`"))?;
        let time = quantity.unit.and_then(|unit| Duration::new(quantity.value, unit));
        time.ok_or_else(|| self.refuse("a time needs a unit such as `ms` or `s`".to_owned()))
    }

    fn timing(&mut self) -> Parsed<Timing> {
        let mut timing = Timing::default();
        loop {
            let start = self.next;
            let repeated = if self.eat("immediately") {
                std::mem::replace(&mut timing.immediately, true)
            } else if self.eat("within") {
                timing.within.replace(self.duration()?).is_some()
            } else if self.eat("after") {
                timing.after.replace(self.duration()?).is_some()
            } else if self.eat("for at least") {
                timing.lasting.replace(Lasting::AtLeast(self.duration()?)).is_some()
            } else if self.eat("for at most") {
                timing.lasting.replace(Lasting::AtMost(self.duration()?)).is_some()
            } else if self.eat("for") {
                timing.lasting.replace(Lasting::For(self.duration()?)).is_some()
            } else if (timing.after.is_some() || timing.lasting.is_some()) && self.eat("+-") {
                timing.tolerance.replace(self.duration()?).is_some()
            } else if self.eat("until") {
                timing.until.replace(self.condition()?).is_some()
            } else {
                return Ok(timing);
            };
            if repeated {
                return Err(RuleError::new(self.span(start), "a rule states each kind of time once"));
            }
        }
    }
}
