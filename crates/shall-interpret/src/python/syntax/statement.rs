//! The syntax of Python's statements.

use super::lexer::Sort;
use super::{Node, Parsed, Parser, Stop, Syntax};

impl Parser<'_> {
    /// The statements up to a token, which is taken too. One that is nested too deep costs only itself.
    pub(super) fn statements(&mut self, end: Sort) -> Parsed {
        let (first, mut all) = (self.at, Vec::new());
        while self.token(0).sort != end {
            let (start, count, depth) = (self.at, all.len(), self.depth);
            let read = self.deepen().and_then(|()| self.line(&mut all));
            self.depth = depth;
            match read {
                Err(Stop::TooDeep) => {
                    self.at = start;
                    all.truncate(count);
                    all.push(Node { kind: Syntax::TooDeep, ..self.skipped() });
                }
                other => other?,
            }
        }
        let block = self.node(Syntax::Block, first, all);
        self.at += 1;
        Ok(block)
    }

    /// Passes over a statement, with its blocks and further clauses.
    fn skipped(&mut self) -> Node {
        let (first, mut words, mut depth) = (self.at, Vec::new(), 0);
        loop {
            let sort = self.token(0).sort;
            let kind = match self.word(0) {
                "return" | "break" | "continue" => Syntax::Return,
                "yield" => Syntax::Yield,
                _ => Syntax::Name,
            };
            words.extend(Some(self.leaf(kind)).filter(|_| sort == Sort::Name));
            depth += i32::from(sort == Sort::Indent) - i32::from(sort == Sort::Dedent);
            let goes_on =
                self.token(0).sort == Sort::Indent || ["elif", "else", "except", "finally"].contains(&self.word(0));
            if self.token(0).sort == Sort::End
                || (depth <= 0 && matches!(sort, Sort::Newline | Sort::Dedent) && !goes_on)
            {
                return self.node(Syntax::Skipped, first, words);
            }
        }
    }

    /// A compound statement, or the simple ones of a line.
    fn line(&mut self, all: &mut Vec<Node>) -> Parsed<()> {
        match self.compound()? {
            Some(statement) => all.push(statement),
            None => self.simple_statements(all)?,
        }
        Ok(())
    }

    fn simple_statements(&mut self, all: &mut Vec<Node>) -> Parsed<()> {
        all.push(self.nested(Self::simple)?);
        while self.eat(";") && self.token(0).sort != Sort::Newline {
            all.push(self.nested(Self::simple)?);
        }
        if self.eat_sort(Sort::Newline) { Ok(()) } else { Err(self.misfit()) }
    }

    fn block(&mut self) -> Parsed {
        self.expect(":")?;
        let (first, mut all) = (self.at, Vec::new());
        match self.eat_sort(Sort::Newline) {
            true if self.eat_sort(Sort::Indent) => self.statements(Sort::Dedent),
            true => Err(self.misfit()),
            false => self.simple_statements(&mut all).map(|()| self.node(Syntax::Block, first, all)),
        }
    }

    /// The keyword that stands here, what `head` reads after it, and a block.
    fn clause(&mut self, head: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let first = self.at;
        self.at += 1;
        let parts = vec![head(self)?, self.block()?];
        Ok(self.node(Syntax::Clause, first, parts))
    }

    fn compound(&mut self) -> Parsed<Option<Node>> {
        let first = self.at;
        self.at += usize::from(self.word(0) == "async" && ["for", "with"].contains(&self.word(1)));
        let ends_in_colon = || {
            let line = self.tokens[first..].iter().take_while(|token| token.sort != Sort::Newline);
            line.last().is_some_and(|last| &self.source[last.start..last.end] == ":")
        };
        let (kind, parts) = match self.word(0) {
            "@" | "def" | "class" | "async" => self.definition()?,
            "if" => (Syntax::If, self.branches()?),
            "while" => {
                let parts =
                    vec![self.after("while", Self::expression)?, self.block()?, self.after("else", Self::block)?];
                (Syntax::While, parts)
            }
            "for" => {
                let (targets, items) = (self.after("for", Self::targets)?, self.value()?);
                (Syntax::For, vec![targets, items, self.block()?, self.after("else", Self::block)?])
            }
            "try" => (Syntax::Try, self.attempt()?),
            "with" => (Syntax::With, vec![self.after("with", Self::managers)?, self.block()?]),
            "match" if ends_in_colon() => return Ok(Some(self.skipped())),
            _ => return Ok(None),
        };
        Ok(Some(self.node(kind, first, parts)))
    }

    fn definition(&mut self) -> Parsed<(Syntax, Vec<Node>)> {
        let (first, mut decorators) = (self.at, Vec::new());
        while self.word(0) == "@" {
            let (start, decorator) = (self.at, self.after("@", Self::expression)?);
            decorators.push(self.node(Syntax::Decorator, start, vec![decorator]));
            self.eat_sort(Sort::Newline).then_some(()).ok_or_else(|| self.misfit())?;
        }
        let (decorators, is_class) = (self.node(Syntax::List, first, decorators), self.eat("class"));
        if !is_class {
            self.eat("async");
            self.expect("def")?;
        }
        let name = self.name()?;
        self.pass_type_parameters();
        let list = match self.word(0) {
            "(" if is_class => self.arguments()?,
            _ if is_class => self.absent(),
            _ => self.expect("(").and_then(|()| self.parameters(")"))?,
        };
        self.after("->", Self::expression)?;
        Ok((if is_class { Syntax::Class } else { Syntax::Function }, vec![decorators, name, list, self.block()?]))
    }

    fn pass_type_parameters(&mut self) {
        let mut depth = 0;
        while (depth > 0 || self.word(0) == "[") && !matches!(self.token(0).sort, Sort::Newline | Sort::End) {
            depth += i32::from(self.word(0) == "[") - i32::from(self.word(0) == "]");
            self.at += 1;
        }
    }

    fn branches(&mut self) -> Parsed<Vec<Node>> {
        let mut clauses = vec![self.clause(Self::expression)?];
        while self.word(0) == "elif" {
            self.deepen()?;
            clauses.push(self.clause(Self::expression)?);
        }
        clauses.extend((self.word(0) == "else").then(|| self.clause(|parser| Ok(parser.absent()))).transpose()?);
        Ok(clauses)
    }

    fn attempt(&mut self) -> Parsed<Vec<Node>> {
        let classes = |parser: &mut Self| {
            parser.eat("*");
            let classes = if parser.word(0) == ":" { parser.absent() } else { parser.value()? };
            parser.after("as", Self::name).map(|_| classes)
        };
        let body = self.after("try", Self::block)?;
        let (first, mut handlers) = (self.at, Vec::new());
        while self.word(0) == "except" {
            handlers.push(self.clause(classes)?);
        }
        if handlers.is_empty() && self.word(0) != "finally" {
            return Err(self.misfit());
        }
        let handlers = self.node(Syntax::List, first, handlers);
        Ok(vec![body, handlers, self.after("else", Self::block)?, self.after("finally", Self::block)?])
    }

    /// Brackets after `with` hold its managers if the colon follows them. Otherwise they begin an expression.
    fn managers(&mut self) -> Parsed {
        let row = |parser: &mut Self| {
            let (first, mut all) = (parser.at, Vec::new());
            while all.is_empty() || (parser.eat(",") && parser.word(0) != ")") {
                parser.deepen()?;
                let (start, pair) = (parser.at, vec![parser.expression()?, parser.after("as", Self::expression)?]);
                all.push(parser.node(Syntax::Pair, start, pair));
            }
            Ok(parser.node(Syntax::List, first, all))
        };
        let first = self.at;
        if self.eat("(")
            && let Ok(managers) = row(self)
            && self.eat(")")
            && self.word(0) == ":"
        {
            return Ok(managers);
        }
        self.at = first;
        row(self)
    }

    fn separated(&mut self, item: impl Fn(&mut Self) -> Parsed) -> Parsed<Vec<Node>> {
        let mut all = vec![item(self)?];
        while self.eat(",") && self.word(0) != ")" {
            all.push(item(self)?);
        }
        Ok(all)
    }

    fn alias(&mut self) -> Parsed {
        let first = self.at;
        self.name()?;
        while self.eat(".") {
            self.name()?;
        }
        let parts = vec![self.node(Syntax::Name, first, Vec::new()), self.after("as", Self::name)?];
        Ok(self.node(Syntax::Alias, first, parts))
    }

    fn imported_from(&mut self) -> Parsed<Vec<Node>> {
        let first = self.at;
        while self.eat(".") || self.eat("...") || self.name().is_ok() {}
        let mut parts = vec![self.node(Syntax::Name, first, Vec::new())];
        self.expect("import")?;
        let has_brackets = self.eat("(");
        parts.extend(if self.word(0) == "*" {
            vec![self.leaf(Syntax::Wildcard)]
        } else {
            self.separated(Self::alias)?
        });
        has_brackets.then(|| self.expect(")")).transpose().map(|_| parts)
    }

    fn simple(&mut self) -> Parsed {
        let (first, keyword) = (self.at, self.word(0));
        let optional =
            |parser: &mut Self| if parser.begins_expression() { parser.value() } else { Ok(parser.absent()) };
        self.at += 1;
        let (kind, parts) = match keyword {
            "pass" => (Syntax::Pass, Vec::new()),
            "del" => (Syntax::Pass, vec![self.value()?]),
            "break" => (Syntax::Break, Vec::new()),
            "continue" => (Syntax::Continue, Vec::new()),
            "return" => (Syntax::Return, vec![optional(self)?]),
            "raise" => (Syntax::Raise, vec![optional(self)?, self.after("from", Self::expression)?]),
            "assert" => (Syntax::Assert, vec![self.expression()?, self.after(",", Self::expression)?]),
            "global" | "nonlocal" => (Syntax::Outer, self.separated(Self::name)?),
            "import" => (Syntax::Import, self.separated(Self::alias)?),
            "from" => {
                (if self.word(0) == "__future__" { Syntax::Pass } else { Syntax::ImportFrom }, self.imported_from()?)
            }
            "type" if self.token(0).sort == Sort::Name && ["=", "["].contains(&self.word(1)) => {
                self.at += 1;
                self.pass_type_parameters();
                (Syntax::Pass, vec![self.after("=", Self::expression)?])
            }
            _ => {
                self.at = first;
                return self.assignment();
            }
        };
        Ok(self.node(kind, first, parts))
    }

    /// An assignment of any kind, or a mere expression.
    fn assignment(&mut self) -> Parsed {
        let (first, target) = (self.at, self.value()?);
        let (kind, parts) = match self.word(0) {
            "=" => (Syntax::Assign, vec![target, self.after("=", |parser| parser.nested(Self::assignment))?]),
            ":" => {
                self.after(":", Self::expression)?;
                (Syntax::Annotated, vec![target, self.after("=", Self::value)?])
            }
            sign if self.token(0).sort == Sort::Sign && sign.ends_with('=') => {
                (Syntax::Augmented, vec![target, self.leaf(Syntax::Sign), self.value()?])
            }
            _ => return Ok(target),
        };
        Ok(self.node(kind, first, parts))
    }
}
