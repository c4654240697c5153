//! The top level of a file: variables, functions, handlers, fixtures and the macros that define tests.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use shall_core::{Diagnostic, Location};

use super::lexer::{Class, Token};
use super::parser::{Parser, Waste};
use super::preprocess::Unit;
use crate::ir::{Argument, Block, Expr, Function, Name, Parameter, Takes, Type};

/// What a definition is there for.
#[derive(Clone)]
pub(super) enum Role {
    Helper,
    /// A CAPL `testcase`.
    Case,
    /// `on` with this event and subject.
    Handler(String, Expr),
    /// A macro such as `TEST_F`, with the names that it was given.
    Macro(Vec<Name>),
    /// A member of this class.
    Method(Name),
}

pub(super) struct Definition {
    pub function: Arc<Function>,
    pub role: Role,
    pub is_exported: bool,
    /// Whether it is a `testcase` or `testfunction`, which an XML module can call.
    pub is_test_code: bool,
    /// The arguments of each of Unity's `TEST_CASE` before it.
    pub rows: Vec<Vec<Argument>>,
    pub assigned: Vec<Name>,
    pub mentioned: Vec<Name>,
}

/// A C++ class, as far as a fixture needs it.
pub(super) struct Fixture {
    pub name: Name,
    pub bases: Vec<Name>,
    pub members: Block,
}

#[derive(Default)]
pub(super) struct Items {
    /// The declarations of globals, each group with its file.
    pub globals: Vec<(Location, Block)>,
    /// The globals that are no constants, each with whether it is static.
    pub variables: Vec<(Name, bool)>,
    pub definitions: Vec<Definition>,
    pub fixtures: Vec<Fixture>,
    /// Calls at the top level, such as `INSTANTIATE_TEST_SUITE_P`.
    pub macros: Vec<(Name, Vec<Argument>)>,
    pub diagnostics: Vec<Diagnostic>,
}

struct Reader<'a> {
    parser: Parser<'a>,
    comments: &'a [Token],
    items: Items,
    rows: Vec<Vec<Argument>>,
    /// Where the item before ended.
    previous: Location,
}

/// `ports` are the variables whose fields are signals.
pub(super) fn items(unit: &Unit, ports: FxHashSet<Name>) -> Items {
    let parser = Parser { ports, ..Parser::new(&unit.tokens, &unit.files, unit.is_capl) };
    let mut reader = Reader {
        parser,
        comments: &unit.comments,
        items: Items::default(),
        rows: Vec::new(),
        previous: Location::default(),
    };
    while reader.parser.peek(0).is_some() {
        reader.item();
    }
    let Reader { parser, mut items, .. } = reader;
    let unread = |(location, text): (Location, String)| {
        let note =
            Diagnostic::note("unread-code", &location, format!("the code that begins `{text}` is not understood"));
        note.help("in a test, it counts as an opaque step")
    };
    items.diagnostics.extend(parser.unread.into_iter().map(unread));
    Items { variables: parser.variables, ..items }
}

impl Reader<'_> {
    fn item(&mut self) {
        let parser = &mut self.parser;
        let (location, start) = (parser.location(), parser.at);
        parser.waste = Waste::from(start);
        let opens_group = ["variables", "includes", "namespace", "extern"].iter().any(|word| parser.sees(0, word));
        let brace = (1..8)
            .take_while(|&ahead| !parser.sees(ahead, ";") && !parser.sees(ahead, "("))
            .find(|&ahead| parser.sees(ahead, "{"));
        match brace.filter(|_| opens_group) {
            Some(brace) => parser.at += brace + 1,
            None if parser.eat("}") || parser.eat(";") => return,
            None if parser.sees(0, "template") || parser.sees(0, "using") => drop(parser.skip_statement()),
            None => {
                let is_read = [Self::handler, Self::class, Self::function, Self::variables, Self::bare_macro]
                    .iter()
                    .any(|read| {
                        self.parser.at = start;
                        read(self).is_some()
                    });
                if !is_read {
                    self.parser.at = start;
                    self.skip(location);
                }
            }
        }
        self.parser.at -= 1;
        self.previous = self.parser.location();
        self.parser.at += 1;
    }

    /// Passes what cannot be read. If that holds a test, the file is damaged.
    fn skip(&mut self, location: Location) {
        let is_capl = self.parser.is_capl;
        let skipped = self.parser.skip_statement();
        let text = skipped.iter().take(4).map(|token| &*token.text).collect::<Vec<_>>().join(" ");
        let count = |sign| skipped.iter().filter(|token| token.is(sign)).count();
        let is_test = |token: &Token| token.class == Class::Word && token.text.to_lowercase().starts_with("test");
        let is_variable = skipped.iter().take_while(|token| !token.is("{")).any(|token| token.is("="));
        if count("{") > count("}") {
            let error = Diagnostic::error("invalid-script", &location, format!("a brace of `{text}` is never closed"));
            self.items.diagnostics.push(error.help("nothing from here to the end of the file is read"));
        } else if skipped.iter().take(3).any(is_test) && count("{") > 0 && !is_variable {
            self.items.diagnostics.push(Diagnostic::error(
                "invalid-script",
                &location,
                format!("`{text}` cannot be read"),
            ));
        } else if is_capl || location.file == self.parser.files[0].file {
            self.parser.unread.push((location, text));
        }
    }

    fn variables(&mut self) -> Option<()> {
        let location = self.parser.location();
        let block = self.parser.attempt(|parser| parser.declaration(true))?;
        self.items.globals.push((location, block));
        Some(())
    }

    fn bare_macro(&mut self) -> Option<()> {
        let name = self.parser.word().filter(|_| self.parser.eat("("))?;
        let arguments = self.parser.arguments(")")?;
        match &*name {
            "TEST_CASE" => self.rows.push(arguments),
            _ => self.items.macros.push((name, arguments)),
        }
        Some(())
    }

    fn handler(&mut self) -> Option<()> {
        let (location, parser) = (self.parser.location(), &mut self.parser);
        parser.expect("on").filter(|()| parser.is_capl)?;
        let event = parser.word()?.to_lowercase();
        let subject = parser.attempt(|parser| parser.bus_object().filter(|_| parser.sees(0, "{")));
        parser.at = (parser.at..parser.tokens.len()).find(|&at| parser.tokens[at].is("{"))?;
        let this = Parameter { takes: Takes::Reference, default: Some(Expr::Nothing), ..Parameter::named("this") };
        let head =
            Function { name: format!("on {event}").into(), location, parameters: vec![this], ..Function::default() };
        self.define(head, Role::Handler(event, subject.unwrap_or(Expr::Unknown(Vec::new()))), [false; 2])
    }

    fn function(&mut self) -> Option<()> {
        self.definition(None)
    }

    fn definition(&mut self, class: Option<&Name>) -> Option<()> {
        let parser = &mut self.parser;
        let location = parser.location();
        let is_exported = parser.is_capl && parser.eat("export");
        let is_case = parser.is_capl && parser.eat("testcase");
        let is_test_code = is_case || (parser.is_capl && (parser.eat("testfunction") || parser.eat("testsequence")));
        let typed = parser.attempt(|parser| {
            let (base, _) = parser.specifiers(&mut Vec::new())?;
            parser.declarator(&base).filter(|_| parser.sees(0, "("))
        });
        let (name, returns) = match typed.clone() {
            Some((name, returns, _)) => (name, returns),
            None => (parser.qualified()?, Type::Any),
        };
        let parameters = parser.parameters()?;
        while ["const", "override", "noexcept", "final"].iter().any(|word| parser.eat(word)) {}
        let (name, role) = match (class, name.rsplit_once("::")) {
            _ if is_case => (name, Role::Case),
            (Some(class), _) => (name, Role::Method(class.clone())),
            (_, Some((class, name))) => (name.into(), Role::Method(class.into())),
            _ if typed.is_none() && !parser.is_capl => {
                (name, Role::Macro(parameters.iter().map(|one| one.name.clone()).collect()))
            }
            _ => (name, Role::Helper),
        };
        let parameters = if matches!(role, Role::Macro(_)) { Vec::new() } else { parameters };
        self.define(
            Function { name, location, parameters, returns, ..Function::default() },
            role,
            [is_exported, is_test_code],
        )
    }

    /// Reads the body of a function. The comments since the item before it belong to it.
    fn define(&mut self, head: Function, role: Role, [is_exported, is_test_code]: [bool; 2]) -> Option<()> {
        let parser = &mut self.parser;
        (parser.assigned, parser.mentioned) = Default::default();
        let (file, unread) = (parser.peek(0)?.file, parser.unread.len());
        let Some(body) = parser.attempt(Parser::block) else {
            parser.unread.truncate(unread);
            return None;
        };
        let first = if self.previous.file == head.location.file { self.previous.line + 1 } else { 0 };
        let lines = first.min(head.location.line)..=parser.tokens[parser.at - 1].line;
        let own = self.comments.iter().filter(|comment| comment.file == file && lines.contains(&comment.line));
        let notes = own.map(|comment| (head.location.at(comment.line as usize), comment.text.to_string())).collect();
        let (assigned, mentioned) = (std::mem::take(&mut parser.assigned), std::mem::take(&mut parser.mentioned));
        let (function, rows) = (Arc::new(Function { body, notes, ..head }), std::mem::take(&mut self.rows));
        self.items.definitions.push(Definition {
            function,
            role,
            is_exported,
            is_test_code,
            rows,
            assigned,
            mentioned,
        });
        Some(())
    }

    /// A class, or a struct that derives from another.
    fn class(&mut self) -> Option<()> {
        let parser = &mut self.parser;
        (!parser.is_capl && (parser.eat("class") || (parser.sees(2, ":") && parser.eat("struct")))).then_some(())?;
        let mut fixture = Fixture { name: parser.word()?, bases: Vec::new(), members: Vec::new() };
        while !parser.eat("{") {
            parser.peek(0).filter(|token| !token.is(";"))?;
            match parser.attempt(Parser::qualified) {
                Some(base) => fixture.bases.push(base),
                None => parser.at += 1,
            }
        }
        while !self.parser.eat("}") {
            let start = self.parser.peek(0).map(|_| self.parser.at)?;
            if self.parser.sees(1, ":") {
                self.parser.at += 2;
            } else if self.definition(Some(&fixture.name)).is_none() {
                self.parser.at = start;
                let variables = self.parser.variables.len();
                match self.parser.attempt(|parser| parser.declaration(true)) {
                    Some(members) => fixture.members.extend(members),
                    None => drop(self.parser.skip_statement()),
                }
                self.parser.variables.truncate(variables);
            }
        }
        self.items.fixtures.push(fixture);
        Some(())
    }
}
