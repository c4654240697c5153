//! The syntax of Python's expressions.

use super::lexer::{self, Piece, Sort};
use super::{Node, Parsed, Parser, Syntax};

/// How tightly operators bind. Those of arithmetic lie between `COMPARISON` and `SIGN`.
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 11;

fn strength(sign: &str) -> Option<u8> {
    Some(match sign {
        "or" => 1,
        "and" => 2,
        "<" | ">" | "<=" | ">=" | "==" | "!=" | "in" | "not" | "is" => COMPARISON,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "//" | "%" | "@" => 10,
        "**" => SIGN + 1,
        _ => return None,
    })
}

/// The keywords that no expression begins with.
#[rustfmt::skip]
fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "and" | "as" | "assert" | "async" | "break" | "class" | "continue" | "def" | "del" | "elif" | "else" | "except"
            | "finally" | "for" | "from" | "global" | "if" | "import" | "in" | "is" | "nonlocal" | "or" | "pass" | "raise"
            | "return" | "try" | "while" | "with"
    )
}

impl Parser<'_> {
    pub(super) fn begins_expression(&self) -> bool {
        match self.token(0).sort {
            Sort::Name => !is_reserved(self.word(0)),
            Sort::Sign => ["(", "[", "{", "-", "+", "~", "*", "**", "..."].contains(&self.word(0)),
            sort => matches!(sort, Sort::Number | Sort::Text),
        }
    }

    pub(super) fn name(&mut self) -> Parsed {
        let is_name = self.token(0).sort == Sort::Name && !is_reserved(self.word(0));
        if is_name { Ok(self.leaf(Syntax::Name)) } else { Err(self.misfit()) }
    }

    /// What may be assigned: a `yield`, or a row of expressions.
    pub(super) fn value(&mut self) -> Parsed {
        let first = self.at;
        if !self.eat("yield") {
            return self.row(Self::starred);
        }
        self.eat("from");
        let value = if self.begins_expression() { self.row(Self::starred)? } else { self.absent() };
        Ok(self.node(Syntax::Yield, first, vec![value]))
    }

    /// One item, or a list of them if there is a comma.
    fn row(&mut self, item: fn(&mut Self) -> Parsed) -> Parsed {
        let (first, head) = (self.at, item(self)?);
        if self.word(0) != "," {
            return Ok(head);
        }
        let mut items = vec![head];
        while self.eat(",") && self.begins_expression() {
            items.push(item(self)?);
        }
        Ok(self.node(Syntax::List, first, items))
    }

    /// The targets between `for` and `in`.
    pub(super) fn targets(&mut self) -> Parsed {
        let targets = self.row(|parser| parser.spread(|parser| parser.operation(COMPARISON + 1)))?;
        self.expect("in").map(|()| targets)
    }

    fn spread(&mut self, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let first = self.at;
        let kind = match self.word(0) {
            "*" => Syntax::Star,
            "**" => Syntax::DoubleStar,
            _ => return operand(self),
        };
        self.at += 1;
        operand(self).map(|operand| self.node(kind, first, vec![operand]))
    }

    fn starred(&mut self) -> Parsed {
        self.spread(Self::expression)
    }

    pub(super) fn expression(&mut self) -> Parsed {
        let first = self.at;
        // Most arguments are one token.
        if matches!(self.word(1), "," | ")") && matches!(self.token(0).sort, Sort::Number | Sort::Text) {
            return self.atom();
        }
        if self.eat("lambda") {
            return self.nested(|parser| {
                let parts = vec![parser.parameters(":")?, parser.expression()?];
                Ok(parser.node(Syntax::Lambda, first, parts))
            });
        }
        let head = self.operation(0)?;
        let (kind, parts) = if self.eat("if") {
            let condition = self.operation(0)?;
            self.expect("else")?;
            (Syntax::Conditional, vec![head, condition, self.nested(Self::expression)?])
        } else if self.eat(":=") {
            (Syntax::Assign, vec![head, self.nested(Self::expression)?])
        } else {
            return Ok(head);
        };
        Ok(self.node(kind, first, parts))
    }

    /// The parameters up to a sign, which is taken too. Only those of a `def` have types.
    pub(super) fn parameters(&mut self, end: &str) -> Parsed {
        let (first, mut all) = (self.at, Vec::new());
        while self.word(0) != end {
            let start = self.at;
            if self.word(0) == "/" || [self.word(0), self.word(1)] == ["*", ","] {
                self.at += 1;
            } else {
                let name = self.spread(Self::name)?;
                (end == ")" && self.eat(":")).then(|| self.starred()).transpose()?;
                let parts = vec![name, self.after("=", Self::expression)?];
                all.push(self.node(Syntax::Parameter, start, parts));
            }
            if !self.eat(",") {
                break;
            }
        }
        self.expect(end).map(|()| self.node(Syntax::List, first, all))
    }

    /// An expression whose operators bind at least this tightly.
    fn operation(&mut self, least: u8) -> Parsed {
        self.nested(|parser| {
            let first = parser.at;
            let mut left = parser.operand(least)?;
            while let Some(binds) = strength(parser.word(0)).filter(|&binds| binds >= least) {
                parser.deepen()?;
                left = match binds {
                    COMPARISON => parser.comparison(first, left)?,
                    _ => {
                        let parts = vec![left, parser.leaf(Syntax::Sign), parser.operation(SIGN.min(binds + 1))?];
                        parser.node(Syntax::Binary, first, parts)
                    }
                };
            }
            Ok(left)
        })
    }

    fn comparison(&mut self, first: usize, left: Node) -> Parsed {
        let mut parts = vec![left];
        while strength(self.word(0)) == Some(COMPARISON) {
            self.deepen()?;
            let (start, word) = (self.at, self.word(0));
            self.at += 1;
            match word {
                "not" => self.expect("in")?,
                "is" => drop(self.eat("not")),
                _ => {}
            }
            parts.extend([self.node(Syntax::Sign, start, Vec::new()), self.operation(COMPARISON + 1)?]);
        }
        Ok(self.node(Syntax::Comparison, first, parts))
    }

    fn operand(&mut self, least: u8) -> Parsed {
        let first = self.at;
        let (kind, parts) = match self.word(0) {
            "not" if least <= NOT => (Syntax::Unary, vec![self.leaf(Syntax::Sign), self.operation(NOT)?]),
            "-" | "+" | "~" => (Syntax::Unary, vec![self.leaf(Syntax::Sign), self.operation(SIGN)?]),
            "await" => (Syntax::Await, vec![self.after("await", Self::primary)?]),
            _ => return self.primary(),
        };
        Ok(self.node(kind, first, parts))
    }

    fn primary(&mut self) -> Parsed {
        let (first, mut node) = (self.at, self.atom()?);
        loop {
            let (kind, part) = match self.word(0) {
                "." => (Syntax::Attribute, self.after(".", Self::name)?),
                "(" => (Syntax::Call, self.arguments()?),
                "[" => {
                    (Syntax::Subscript, self.bracketed("]", Self::index).map(|(index, is_row)| only(index, is_row))?)
                }
                _ => return Ok(node),
            };
            self.deepen()?;
            node = self.node(kind, first, vec![node, part]);
        }
    }

    /// The list in the round brackets that open here.
    pub(super) fn arguments(&mut self) -> Parsed {
        let argument = |parser: &mut Self| {
            let first = parser.at;
            if parser.word(1) != "=" {
                return parser.starred();
            }
            let parts = vec![parser.name()?, parser.after("=", Self::expression)?];
            Ok(parser.node(Syntax::Keyword, first, parts))
        };
        Ok(self.bracketed(")", argument)?.0)
    }

    fn index(&mut self) -> Parsed {
        let first = self.at;
        let bound = |parser: &mut Self| if parser.begins_expression() { parser.starred() } else { Ok(parser.absent()) };
        let head = if self.word(0) == ":" { self.absent() } else { self.starred()? };
        if self.word(0) != ":" {
            return Ok(head);
        }
        let parts = vec![head, self.after(":", bound)?, self.after(":", bound)?];
        Ok(self.node(Syntax::Slice, first, parts))
    }

    /// The items in the bracket that opens here, and whether they have a comma. A comprehension is the only item.
    fn bracketed(&mut self, end: &str, item: fn(&mut Self) -> Parsed) -> Parsed<(Node, bool)> {
        let (first, mut items, mut is_row) = (self.at, Vec::new(), false);
        self.at += 1;
        while self.word(0) != end {
            let head = item(self)?;
            items.push(if ["for", "async"].contains(&self.word(0)) { self.comprehension(first, head)? } else { head });
            if !self.eat(",") {
                break;
            }
            is_row = true;
        }
        self.expect(end).map(|()| (self.node(Syntax::List, first, items), is_row))
    }

    fn comprehension(&mut self, first: usize, item: Node) -> Parsed {
        let mut parts = vec![item];
        while ["async", "for", "if"].contains(&self.word(0)) {
            self.deepen()?;
            let start = self.at;
            if self.eat("if") {
                parts.push(self.operation(0)?);
            } else {
                self.eat("async");
                self.expect("for")?;
                let clause = vec![self.targets()?, self.operation(0)?];
                parts.push(self.node(Syntax::Generator, start, clause));
            }
        }
        Ok(self.node(Syntax::Comprehension, first, parts))
    }

    fn entry(&mut self) -> Parsed {
        let (first, key) = (self.at, self.starred()?);
        if !self.eat(":") {
            return Ok(key);
        }
        let parts = vec![key, self.expression()?];
        Ok(self.node(Syntax::Pair, first, parts))
    }

    fn atom(&mut self) -> Parsed {
        let is_comprehension = |list: &Node| matches!(&list.parts[..], [one] if one.kind == Syntax::Comprehension);
        match (self.token(0).sort, self.word(0)) {
            (Sort::Number, _) => Ok(self.leaf(Syntax::Number)),
            (Sort::Text, _) => self.strings(),
            (_, "...") => Ok(self.leaf(Syntax::Name)),
            (_, "(") => {
                let item =
                    |parser: &mut Self| if parser.word(0) == "yield" { parser.value() } else { parser.starred() };
                self.bracketed(")", item).map(|(list, is_row)| only(list, is_row))
            }
            (_, sign @ ("[" | "{")) => {
                let (first, is_square) = (self.at, sign == "[");
                let (list, _) = self.bracketed(if is_square { "]" } else { "}" }, Self::entry)?;
                // A comprehension in brackets of its own is an item like any other.
                if is_comprehension(&list) && list.parts[0].span.start == self.tokens[first].start {
                    return Ok(only(list, false));
                }
                let is_entry = |item: &Node| matches!(item.kind, Syntax::Pair | Syntax::DoubleStar);
                let is_dictionary = !is_square && list.parts.iter().all(is_entry);
                Ok(Node { kind: if is_dictionary { Syntax::Dictionary } else { Syntax::List }, ..list })
            }
            _ => self.name(),
        }
    }

    fn strings(&mut self) -> Parsed {
        let (first, head) = (self.at, self.string()?);
        if self.token(0).sort != Sort::Text {
            return Ok(head);
        }
        let mut all = vec![head];
        while self.token(0).sort == Sort::Text {
            all.push(self.string()?);
        }
        Ok(self.node(Syntax::Concatenation, first, all))
    }

    fn string(&mut self) -> Parsed {
        let (mut text, mut failure) = (self.leaf(Syntax::Text), None);
        let (line, parts) = (text.line, &mut text.parts);
        lexer::string(self.source.as_bytes(), text.span.start, 0, &mut |piece| match piece {
            Piece::Content(span) => {
                parts.reserve_exact(usize::from(parts.is_empty()));
                parts.push(Node { kind: Syntax::Content, line, span, parts: Vec::new() })
            }
            Piece::Hole(span, has_format) => {
                match Self::whole_expression(self.source, span.clone(), line, self.depth + 1) {
                    Ok(inner) => {
                        let kind = if has_format { Syntax::FormattedHole } else { Syntax::Hole };
                        parts.push(Node { kind, line, span, parts: vec![inner] });
                    }
                    Err(stop) => failure = Some(stop),
                }
            }
        });
        failure.map_or(Ok(text), Err)
    }
}

/// The one item in brackets that have no comma; otherwise their list.
fn only(mut list: Node, is_row: bool) -> Node {
    list.parts.pop_if(|_| !is_row).unwrap_or(list)
}
