//! Python's syntax, as a tree.
//!
//! The parser is the project's own: tree-sitter's takes longer than all the rest of a check, and Ruff's sets no limit on
//! nesting. It refuses what it cannot take apart, and leaves Python's finer rules, such as what can be assigned to, alone.

mod expression;
mod lexer;
mod statement;

use std::ops::Range;

use self::lexer::{Sort, Token};
use crate::MAX_NESTING;

/// What a node is. The children are given in their order; one that may be left out is then [`Syntax::Absent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Absent,
    /// Statements.
    Block,
    /// A statement with no effect that is followed.
    Pass,
    /// A statement that was not taken apart, with its names and keywords.
    Skipped,
    /// The same, because of its nesting.
    TooDeep,
    /// Aliases.
    Import,
    /// A module's name, then aliases or a wildcard.
    ImportFrom,
    /// A dotted name, and another name for it.
    Alias,
    Wildcard,
    /// Decorators, name, parameters, block.
    Function,
    /// Decorators, name, bases, block.
    Class,
    /// An expression.
    Decorator,
    /// Name and default.
    Parameter,
    /// Clauses, of which the last may have no condition.
    If,
    /// A condition or the classes of an exception, and a block.
    Clause,
    /// Condition, block, `else`.
    While,
    /// Target, items, block, `else`.
    For,
    /// Block, clauses, `else`, `finally`.
    Try,
    /// Pairs of a manager and its target, and a block.
    With,
    Break,
    Continue,
    Return,
    Raise,
    Assert,
    /// The names after `global` or `nonlocal`.
    Outer,
    /// Target and value.
    Assign,
    /// Target and value, of a declaration with a type.
    Annotated,
    /// Target, sign, value.
    Augmented,
    Name,
    Number,
    Sign,
    /// Contents and holes.
    Text,
    Content,
    /// An expression in a string, with no format and with one.
    Hole,
    FormattedHole,
    /// Strings side by side.
    Concatenation,
    /// Object and name.
    Attribute,
    /// Object and index.
    Subscript,
    /// Two or three bounds.
    Slice,
    /// Callee and a list.
    Call,
    /// Name and value.
    Keyword,
    /// The operand of `*`, and of `**`.
    Star,
    DoubleStar,
    /// Sign and operand.
    Unary,
    /// Operand, sign, operand.
    Binary,
    /// Operands, with signs between them.
    Comparison,
    /// Value, condition, other value.
    Conditional,
    /// Parameters and value.
    Lambda,
    Await,
    Yield,
    /// The items of a list, tuple or set, or of any other row.
    List,
    Dictionary,
    Pair,
    /// An item, then generators and conditions.
    Comprehension,
    /// Target and items.
    Generator,
}

#[derive(Debug)]
pub(super) struct Node {
    pub kind: Syntax,
    pub line: u32,
    pub span: Range<usize>,
    pub parts: Vec<Node>,
}

impl Node {
    /// Itself, unless it was left out.
    pub(super) fn given(&self) -> Option<&Self> {
        (self.kind != Syntax::Absent).then_some(self)
    }

    /// Itself and all below it in the order of the text, as far as `enters` allows.
    pub(super) fn descendants(&self, enters: impl Fn(&Self) -> bool) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            let next = open.pop()?;
            open.extend(next.parts.iter().rev().filter(|_| enters(next)));
            Some(next)
        })
    }
}

pub(super) struct Comment {
    pub span: Range<usize>,
    pub line: u32,
    pub column: usize,
    /// The end of the code before it.
    pub after: usize,
}

/// A syntax error.
pub(super) struct Fault {
    pub line: u32,
    pub what: String,
}

enum Stop {
    Fault(Fault),
    TooDeep,
}

type Parsed<T = Node> = Result<T, Stop>;

struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Token>,
    /// The text of each token.
    words: Vec<&'a str>,
    at: usize,
    /// How deep the node that is being read lies, at the most.
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, tokens: Vec<Token>, depth: usize) -> Self {
        let words = tokens.iter().map(|token| &source[token.start..token.end]).collect();
        Self { source, tokens, words, at: 0, depth }
    }

    #[inline]
    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    fn word(&self, ahead: usize) -> &'a str {
        self.words.get(self.at + ahead).copied().unwrap_or_default()
    }

    #[inline]
    fn eat(&mut self, word: &str) -> bool {
        let is_here = self.word(0) == word;
        self.at += usize::from(is_here);
        is_here
    }

    fn eat_sort(&mut self, sort: Sort) -> bool {
        let is_here = self.token(0).sort == sort;
        self.at += usize::from(is_here);
        is_here
    }

    fn misfit(&self) -> Stop {
        let token = self.token(0);
        let start: String = self.source[token.start..].lines().next().unwrap_or_default().chars().take(40).collect();
        let what = match token.sort {
            Sort::Newline | Sort::End => "this line ends too early".to_owned(),
            Sort::Indent | Sort::Dedent => format!("`{start}` is not indented as it has to be"),
            _ => format!("`{start}` does not fit here"),
        };
        Stop::Fault(Fault { line: token.line, what })
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        match self.token(0) {
            _ if self.eat(word) => Ok(()),
            Token { sort: Sort::Newline, line, .. } => {
                Err(Stop::Fault(Fault { line, what: format!("`{word}` is missing") }))
            }
            _ => Err(self.misfit()),
        }
    }

    /// A node of the tokens from `first` up to here, without the layout after them.
    fn node(&self, kind: Syntax, first: usize, parts: Vec<Node>) -> Node {
        let Token { start, line, .. } = self.tokens[first];
        let end =
            self.tokens[first..self.at].iter().rfind(|token| token.start < token.end).map_or(start, |last| last.end);
        Node { kind, line, span: start..end, parts }
    }

    fn leaf(&mut self, kind: Syntax) -> Node {
        let Token { start, end, line, .. } = self.token(0);
        self.at += 1;
        Node { kind, line, span: start..end, parts: Vec::new() }
    }

    fn absent(&self) -> Node {
        self.node(Syntax::Absent, self.at, Vec::new())
    }

    /// What follows a word, if that stands here.
    fn after(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.eat(word) { read(self) } else { Ok(self.absent()) }
    }

    /// Goes one level down, until the enclosing [`Self::nested`] ends.
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth < MAX_NESTING { Ok(()) } else { Err(Stop::TooDeep) }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let depth = self.depth;
        let node = self.deepen().and_then(|()| read(self));
        self.depth = depth;
        node
    }

    /// The one expression, or row of them, in a part of a text.
    fn whole_expression(source: &str, span: Range<usize>, line: u32, depth: usize) -> Parsed {
        let source = &source[..span.end];
        let (tokens, _) = lexer::lex(source, span.start, line, false).map_err(Stop::Fault)?;
        let mut parser = Parser::new(source, tokens, depth);
        let node = parser.value()?;
        if parser.token(0).sort == Sort::End { Ok(node) } else { Err(parser.misfit()) }
    }
}

/// The block of a module, and its comments.
pub(super) fn module(source: &str) -> Result<(Node, Vec<Comment>), Fault> {
    let (tokens, comments) = lexer::lex(source, 0, 1, true)?;
    match Parser::new(source, tokens, 0).statements(Sort::End) {
        Ok(block) => Ok((block, comments)),
        Err(Stop::Fault(fault)) => Err(fault),
        Err(Stop::TooDeep) => Err(Fault { line: 0, what: "it is nested too deep".to_owned() }),
    }
}

/// The expression that a text is, if it is one.
pub(super) fn expression(source: &str) -> Option<Node> {
    Parser::whole_expression(source, 0..source.len(), 1, 0).ok()
}
