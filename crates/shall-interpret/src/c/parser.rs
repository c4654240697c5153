//! The state of the parser for C, C++ and CAPL, and its statements. A statement that does not parse is kept as unread.

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::Location;

use super::lexer::{Class, Token};
use crate::MAX_NESTING;
use crate::ir::{Block, Expr, Handler, Kind, Loop, Name, Repeat, Type};

/// The words by which a statement can end its function or loop.
const LEAVING: [&str; 5] = ["return", "goto", "break", "continue", "throw"];
const MAX_QUOTED_TOKENS: usize = 8;
/// How many tokens of one definition may be read in vain: so many, and so many more for each token that was reached.
const MAX_WASTE: (usize, usize) = (20_000, 16);

/// What failed attempts have cost in one definition. Where they nest, it doubles with each level.
#[derive(Default)]
pub(super) struct Waste {
    start: usize,
    furthest: usize,
    tokens: usize,
}

impl Waste {
    pub(super) fn from(start: usize) -> Self {
        Self { start, furthest: start, tokens: 0 }
    }

    fn is_bearable(&self) -> bool {
        self.tokens <= MAX_WASTE.0 + MAX_WASTE.1 * (self.furthest - self.start)
    }
}

pub(super) struct Parser<'a> {
    pub tokens: &'a [Token],
    pub files: &'a [Location],
    pub at: usize,
    pub is_capl: bool,
    /// The types that have been given a name.
    pub types: FxHashMap<Name, Type>,
    /// The statements that did not parse, each with its beginning.
    pub unread: Vec<(Location, String)>,
    /// The names that have been assigned and those that have been read, since these were last emptied. An assigned
    /// signal has `$` before it.
    pub assigned: Vec<Name>,
    pub mentioned: Vec<Name>,
    /// The globals that are no constants, each with whether it is static.
    pub variables: Vec<(Name, bool)>,
    /// The variables whose fields are signals.
    pub ports: FxHashSet<Name>,
    pub depth: usize,
    pub waste: Waste,
}

impl<'a> Parser<'a> {
    pub(super) fn new(tokens: &'a [Token], files: &'a [Location], is_capl: bool) -> Self {
        let (types, unread, assigned, mentioned, variables, ports, waste) = Default::default();
        Self { tokens, files, at: 0, is_capl, types, unread, assigned, mentioned, variables, ports, depth: 0, waste }
    }

    pub(super) fn peek(&self, ahead: usize) -> Option<&'a Token> {
        self.tokens.get(self.at + ahead)
    }

    /// Whether the token this far ahead is a sign or keyword. CAPL's keywords may be in any letter case.
    pub(super) fn sees(&self, ahead: usize, text: &str) -> bool {
        self.peek(ahead).is_some_and(|token| {
            token.is(text) || (self.is_capl && token.class == Class::Word && token.text.eq_ignore_ascii_case(text))
        })
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(0, text);
        self.at += usize::from(is_there);
        is_there
    }

    pub(super) fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    pub(super) fn word(&mut self) -> Option<Name> {
        let word = self.peek(0).filter(|token| token.class == Class::Word)?;
        self.at += 1;
        Some(word.text.clone())
    }

    pub(super) fn location(&self) -> Location {
        let token = self.peek(0).or(self.tokens.last());
        token.and_then(|token| Some(self.files.get(token.file)?.at(token.line as usize))).unwrap_or_default()
    }

    pub(super) fn line(&self) -> u32 {
        self.peek(0).map_or(0, |token| token.line)
    }

    /// Parses something one level deeper, and stays where it was if that fails.
    pub(super) fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        self.depth += 1;
        let parsed = if self.depth < MAX_NESTING && self.waste.is_bearable() { parse(self) } else { None };
        self.depth -= 1;
        if parsed.is_none() {
            self.waste.furthest = self.waste.furthest.max(self.at);
            self.waste.tokens += self.at.saturating_sub(start);
            self.at = start;
        }
        parsed
    }

    /// Passes a pair of brackets and all between them.
    pub(super) fn skip_group(&mut self) {
        let mut depth = 0_usize;
        while let Some(token) = self.peek(0) {
            self.at += 1;
            match &*token.text {
                "(" | "[" | "{" if token.class == Class::Sign => depth += 1,
                ")" | "]" | "}" if token.class == Class::Sign => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 {
                return;
            }
        }
    }

    /// Passes a statement or a definition, whatever it holds. It always passes something.
    pub(super) fn skip_statement(&mut self) -> &'a [Token] {
        let start = self.at;
        while self.peek(0).is_some() && !(self.sees(0, "}") && self.at > start) {
            let is_last = self.sees(0, ";") || self.sees(0, "{") || self.sees(0, "}");
            self.skip_group();
            if is_last && !self.sees(0, "else") {
                break;
            }
        }
        &self.tokens[start..self.at]
    }

    /// Statements in braces. The end of the file does not close them.
    pub(super) fn block(&mut self) -> Option<Block> {
        self.expect("{")?;
        let mut block = Vec::new();
        while !self.eat("}") {
            self.peek(0)?;
            block.extend(self.statement());
        }
        Some(block)
    }

    pub(super) fn statement(&mut self) -> Block {
        let (line, location, unread) = (self.line(), self.location(), self.unread.len());
        self.attempt(Self::known_statement).unwrap_or_else(|| {
            let tokens = self.skip_statement();
            let words = || tokens.iter().filter(|token| token.class == Class::Word).map(|token| token.text.clone());
            let text = tokens.iter().take(MAX_QUOTED_TOKENS).map(|token| &*token.text).collect::<Vec<_>>().join(" ");
            self.unread.truncate(unread);
            self.unread.push((location, text.clone()));
            self.assigned.extend(words());
            let may_leave = words().any(|word| LEAVING.contains(&&*word));
            vec![Kind::Unread { text: text.into(), names: words().collect(), may_leave }.at(line)]
        })
    }

    fn bracketed(&mut self) -> Option<Expr> {
        self.expect("(")?;
        let expr = self.expression()?;
        self.expect(")").map(|()| expr)
    }

    fn known_statement(&mut self) -> Option<Block> {
        let (line, first) = (self.line(), self.peek(0)?);
        let keyword = if self.is_capl { first.text.to_lowercase() } else { first.text.to_string() };
        let keyword = if matches!(first.class, Class::Word | Class::Sign) { keyword.as_str() } else { "" };
        if keyword == "{" {
            return self.block();
        }
        self.at += 1;
        let kind = match keyword {
            ";" => return Some(Vec::new()),
            "if" => {
                let (condition, yes) = (self.bracketed()?, self.statement());
                Kind::If(condition, yes, if self.eat("else") { self.statement() } else { Vec::new() })
            }
            "while" => Kind::Loop(Loop::of(Repeat::While(self.bracketed()?), self.statement()).into()),
            "do" => {
                let body = self.statement();
                self.expect("while")?;
                let last = self.line();
                let step = vec![Kind::If(self.bracketed()?, Vec::new(), vec![Kind::Break.at(last)]).at(last)];
                Kind::Loop(Loop { step, ..Loop::of(Repeat::While(Expr::whole(1)), body) }.into())
            }
            "for" => return self.for_loop(line),
            "switch" => self.switch()?,
            "break" => Kind::Break,
            "continue" => Kind::Continue,
            "return" => Kind::Return(if self.sees(0, ";") { Expr::Nothing } else { self.expression()? }),
            "goto" => Kind::Goto(self.word()?),
            "throw" if !self.is_capl => {
                self.skip_statement();
                Kind::Raise(Some("exception".into()))
            }
            "try" if !self.is_capl => {
                let (body, mut handlers) = (self.block()?, Vec::new());
                while self.eat("catch") {
                    self.skip_group();
                    handlers.push(Handler { classes: Vec::new(), body: self.block()? });
                }
                Kind::Try { body, handlers, otherwise: Vec::new(), finally: Vec::new() }
            }
            "using" | "static_assert" if !self.is_capl => return Some(self.skip_statement()).map(|_| Vec::new()),
            _ if first.class == Class::Word && self.eat(":") => Kind::Label(first.text.clone()),
            _ => {
                self.at -= 1;
                return self.simple_statement();
            }
        };
        Some(vec![kind.at(line)])
    }

    /// A declaration or an expression, with its semicolon.
    fn simple_statement(&mut self) -> Option<Block> {
        let line = self.line();
        self.attempt(|parser| parser.declaration(false)).or_else(|| {
            let expr = self.expression()?;
            self.expect(";").map(|()| vec![expr.at(line)])
        })
    }

    fn for_loop(&mut self, line: u32) -> Option<Block> {
        self.expect("(")?;
        let each = self.attempt(|parser| {
            let (of, _) = parser.specifiers(&mut Vec::new())?;
            let (name, ..) = parser.declarator(&of)?;
            parser.expect(":").map(|()| name)
        });
        if let Some(name) = each {
            let items = self.assignment()?;
            self.expect(")")?;
            let declare = Kind::Declare {
                name: name.clone(),
                of: Type::Any,
                value: None,
                storage: crate::ir::Storage::Automatic,
            };
            return Some(vec![
                declare.at(line),
                Loop::of(Repeat::Each(Expr::Name(name), items), self.statement()).at(line),
            ]);
        }
        let mut block = if self.eat(";") { Vec::new() } else { self.simple_statement()? };
        // The counter of a CAPL loop is static too, but is assigned each time.
        for statement in std::mem::take(&mut block) {
            let assignment = match &statement.kind {
                Kind::Declare { name, value: Some(value), .. } => {
                    Some(Expr::Name(name.clone()).assigned(value.clone()).at(line))
                }
                _ => None,
            };
            block.extend([statement].into_iter().chain(assignment.filter(|_| self.is_capl)));
        }
        let condition = if self.sees(0, ";") { Expr::whole(1) } else { self.expression()? };
        self.expect(";")?;
        let step = if self.sees(0, ")") { Vec::new() } else { vec![self.expression()?.at(line)] };
        self.expect(")")?;
        block.push(Loop { step, ..Loop::of(Repeat::While(condition), self.statement()) }.at(line));
        Some(block)
    }

    fn switch(&mut self) -> Option<Kind> {
        let (value, mut arms) = (self.bracketed()?, Vec::<(Option<Expr>, Block)>::new());
        self.expect("{")?;
        while !self.eat("}") {
            self.peek(0)?;
            let label = match () {
                () if self.eat("case") => Some(self.conditional()?),
                () if self.eat("default") => None,
                () => {
                    let statement = self.statement();
                    arms.last_mut()?.1.extend(statement);
                    continue;
                }
            };
            self.expect(":")?;
            arms.push((label, Vec::new()));
        }
        Some(Kind::Switch(value, arms))
    }
}
