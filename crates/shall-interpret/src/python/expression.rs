//! Python's expressions.

use std::sync::Arc;

use shall_core::{Comparer, Num};

use super::Lowering;
use super::syntax::{Node, Syntax};
use crate::ir::{Argument, Expr, Function, Kind, Loop, Operator, Repeat, Type};

/// Functions whose arguments run at some other time than that of the call.
const CONCURRENT: [&str; 3] = ["create_task", "gather", "ensure_future"];

fn unescaped(text: &str) -> Vec<u32> {
    let (mut codes, mut chars) = (Vec::new(), text.chars());
    while let Some(c) = chars.next() {
        codes.push(match (c, c == '\\') {
            (_, true) => match chars.next() {
                Some('x') => u32::from_str_radix(&chars.by_ref().take(2).collect::<String>(), 16).unwrap_or(0),
                Some('n') => 10,
                Some('t') => 9,
                Some('0') => 0,
                other => other.unwrap_or(c).into(),
            },
            _ => c.into(),
        });
    }
    codes
}

fn has_call(node: &Node) -> bool {
    node.descendants(|_| true).any(|inner| inner.kind == Syntax::Call)
}

impl Lowering<'_> {
    fn all(&self, nodes: &[Node]) -> Vec<Expr> {
        nodes
            .iter()
            .filter(|node| !matches!(node.kind, Syntax::Absent | Syntax::Sign))
            .map(|node| self.expression(node))
            .collect()
    }

    pub(super) fn expression(&self, node: &Node) -> Expr {
        self.known_expression(node).unwrap_or_else(|| Expr::Unknown(self.all(&node.parts)))
    }

    fn known_expression(&self, node: &Node) -> Option<Expr> {
        let of = |node| self.expression(node);
        Some(match (node.kind, &node.parts[..]) {
            (Syntax::Absent, _) => Expr::Nothing,
            (Syntax::Name, _) => match self.text(node) {
                "True" => Expr::whole(1),
                "False" => Expr::whole(0),
                "None" | "..." => Expr::Nothing,
                text => {
                    let given = self.given.iter().find(|(name, _)| name == text);
                    given.map_or_else(|| Expr::name(text), |(_, expr)| expr.clone())
                }
            },
            (Syntax::Number, _) => {
                let mut text = self.text(node).to_owned();
                text.retain(|c| c != '_');
                let is_real = text.contains(['.', 'e', 'E']) && !text.contains(['x', 'X']);
                Num::parse(&text).map(if is_real { Expr::Real } else { Expr::Whole })?
            }
            (Syntax::Text, _) => self.string(node),
            (Syntax::Concatenation, parts) => Expr::Format(self.all(parts)),
            (Syntax::Await | Syntax::Hole, [inner]) => of(inner),
            (Syntax::Attribute, [object, name]) => of(object).member(self.text(name)),
            (Syntax::Subscript, [object, index]) => match (index.kind, &index.parts[..]) {
                (Syntax::Slice, [from, to, step]) if step.given().is_none() => {
                    Expr::call("shall::slice", [object, from, to].map(of))
                }
                (Syntax::Slice, _) => return None,
                _ => Expr::Index(of(object).into(), of(index).into()),
            },
            (Syntax::Call, [callee, arguments]) => self.call(of(callee), arguments),
            (Syntax::Unary, [sign, operand]) => match self.text(sign) {
                "not" => of(operand).negated(),
                "~" => Expr::whole(-1).with(Operator::BitXor, of(operand)),
                sign => binary(sign, Expr::whole(0), of(operand))?,
            },
            (Syntax::Binary, [left, sign, right]) => match self.text(sign) {
                "and" => Expr::And(of(left).into(), of(right).into()),
                "or" => Expr::Or(of(left).into(), of(right).into()),
                "@" => return None,
                sign => binary(sign, of(left), of(right))?,
            },
            (Syntax::Comparison, [first, rest @ ..]) => self.comparison(first, rest)?,
            (Syntax::Conditional, [yes, condition, no]) => Expr::Conditional([condition, yes, no].map(of).into()),
            (Syntax::Assign | Syntax::Annotated, [target, value]) => of(target).assigned(of(value)),
            (Syntax::Augmented, [target, sign, value]) => {
                let result = binary(self.text(sign).trim_end_matches('='), of(target), of(value));
                of(target).assigned(result.unwrap_or_else(|| Expr::Unknown(self.all(&node.parts))))
            }
            (Syntax::Lambda, [parameters, value]) => {
                let body = vec![Kind::Return(of(value)).at(node.line)];
                Expr::Function(Arc::new(Function { body, ..self.head("", node.line, parameters) }))
            }
            (Syntax::List, _) => Expr::List(self.arguments(node)),
            (Syntax::Pair, [key, value]) => Expr::list([of(key), of(value)]),
            (Syntax::Dictionary, _) => Expr::Dictionary(self.arguments(node)),
            // Nothing in a generator happens until something iterates over it.
            (Syntax::Comprehension, [item, ..]) if self.text(node).starts_with('(') && has_call(item) => {
                Expr::call("(a generator that may never be iterated over)", [])
            }
            (Syntax::Comprehension, _) => self.consumed(node),
            _ => return None,
        })
    }

    /// An expression whose items are all taken at once.
    pub(super) fn consumed(&self, node: &Node) -> Expr {
        match (node.kind, &node.parts[..]) {
            (Syntax::Comprehension, [item, clauses @ ..]) => match self.comprehension(item, clauses, node.line) {
                pairs if item.kind == Syntax::Pair => Expr::call("dict", [pairs]),
                list => list,
            },
            _ => self.expression(node),
        }
    }

    fn string(&self, node: &Node) -> Expr {
        let prefix = self.text(node).split(['"', '\'']).next().unwrap_or_default();
        let is_raw = prefix.contains(['r', 'R']);
        let codes = |text: &str| if is_raw { text.chars().map(u32::from).collect() } else { unescaped(text) };
        if prefix.contains(['b', 'B']) {
            let bytes = node.parts.iter().flat_map(|part| codes(self.text(part)));
            return Expr::list(bytes.map(|byte| Expr::whole(byte.into())));
        }
        let piece = |part: &Node| match (part.kind, self.text(part)) {
            (Syntax::Content, text) if text.bytes().all(|byte| byte != b'\\') => Expr::text(text),
            (Syntax::Content, text) => {
                Expr::text(&codes(text).into_iter().filter_map(char::from_u32).collect::<String>())
            }
            _ => self.expression(part),
        };
        match &node.parts[..] {
            [only] if only.kind == Syntax::Content => piece(only),
            pieces => Expr::Format(pieces.iter().map(piece).collect()),
        }
    }

    pub(super) fn arguments(&self, list: &Node) -> Vec<Argument> {
        let argument = |part: &Node| match (part.kind, &part.parts[..]) {
            (Syntax::Keyword, [name, value]) => Argument::Named(self.text(name).into(), self.expression(value)),
            (Syntax::Star | Syntax::DoubleStar, inner) => Argument::Spread(Expr::Sequence(self.all(inner))),
            _ => Argument::Plain(self.consumed(part)),
        };
        list.parts.iter().map(argument).collect()
    }

    fn call(&self, callee: Expr, arguments: &Node) -> Expr {
        let written = callee.path();
        let is_concurrent = written.rsplit(['.']).next().is_some_and(|name| CONCURRENT.contains(&name));
        callee.called(&written, if is_concurrent { Vec::new() } else { self.arguments(arguments) })
    }

    /// A chain such as `1 < x <= 5`, whose inner operands are evaluated once.
    fn comparison(&self, first: &Node, rest: &[Node]) -> Option<Expr> {
        let (mut left, mut all) = (self.expression(first), None::<Expr>);
        let (links, _) = rest.as_chunks();
        for (index, [sign, right]) in links.iter().enumerate() {
            let (mut right, mut kept) = (self.expression(right), Expr::Nothing);
            if index + 1 < links.len() {
                kept = Expr::name(&format!("operand at {}.{index}", first.span.start));
                right = kept.clone().assigned(right);
            }
            let holds = match self.text(sign) {
                "in" => left.with(Operator::In, right),
                "is" => left.with(Operator::Compare(Comparer::Equal), right),
                sign if sign.starts_with("not") => left.with(Operator::In, right).negated(),
                sign if sign.starts_with("is") => left.with(Operator::Compare(Comparer::NotEqual), right),
                sign => left.with(Operator::parse(sign)?, right),
            };
            left = kept;
            all = Some(match all {
                Some(before) => Expr::And(before.into(), holds.into()),
                None => holds,
            });
        }
        all
    }

    /// A function that builds the list, and its call.
    fn comprehension(&self, item: &Node, clauses: &[Node], at: u32) -> Expr {
        let result = || Expr::name("the list");
        let add = result().member("append").called("", vec![Argument::Plain(self.expression(item))]);
        let fill = clauses.iter().rev().fold(add.at(at), |inner, clause| match (clause.kind, &clause.parts[..]) {
            (Syntax::Generator, [target, items]) => {
                Loop::of(Repeat::Each(self.expression(target), self.consumed(items)), vec![inner]).at(at)
            }
            _ => Kind::If(Expr::Sequence(vec![self.expression(clause)]), vec![inner], Vec::new()).at(at),
        });
        let body = vec![result().assigned(Expr::list([])).at(at), fill, Kind::Return(result()).at(at)];
        Expr::Function(Arc::new(Function { body, location: self.file.at(at as usize), ..Function::default() }))
            .called("", Vec::new())
    }
}

fn binary(sign: &str, left: Expr, right: Expr) -> Option<Expr> {
    let left = if sign == "/" { Expr::Cast(Type::Real, left.into()) } else { left };
    Some(left.with(Operator::parse(sign)?, right))
}
