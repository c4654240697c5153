//! Python's statements.

use super::Lowering;
use super::collect::is_excuse;
use super::syntax::{Node, Syntax};
use crate::ir::{ASSERTION, Block, Expr, Handler, Kind, Loop, Name, Repeat};

/// Context managers that expect an exception, and those that only drop one.
const EXPECTING: [&str; 3] = ["raises", "assertRaises", "assertRaisesRegex"];
const SUPPRESSING: &str = "suppress";
/// The most characters of a statement that name its opaque step.
const MAX_QUOTED: usize = 200;

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// The two parts of each node in a list.
pub(super) fn pairs(nodes: &[Node]) -> impl DoubleEndedIterator<Item = (&Node, &Node)> {
    nodes.iter().filter_map(|pair| Some((pair.parts.first()?, pair.parts.get(1)?)))
}

impl Lowering<'_> {
    pub(super) fn block(&self, node: &Node) -> Block {
        self.statements(&node.parts)
    }

    pub(super) fn statements(&self, nodes: &[Node]) -> Block {
        let mut block = Vec::with_capacity(nodes.len());
        nodes.iter().for_each(|node| self.statement(node, &mut block));
        block
    }

    fn statement(&self, node: &Node, block: &mut Block) {
        let (at, of) = (node.line, |node| self.expression(node));
        let repeated = |repeat, body, otherwise| {
            Kind::Loop(Loop { otherwise: self.block(otherwise), ..Loop::of(repeat, self.block(body)) }.into())
        };
        block.extend((node.kind == Syntax::TooDeep).then(|| Expr::PastLimit("it is nested too deep").at(at)));
        let kind = match (node.kind, &node.parts[..]) {
            (Syntax::Pass, _) => return,
            (Syntax::Annotated, [_, value]) if value.given().is_none() => return,
            // A coroutine that is not awaited never runs.
            (Syntax::Call, [callee, _]) if self.is_coroutine(self.text(callee)) => return,
            (Syntax::Import, names) => return self.imports("", names, at, block),
            (Syntax::ImportFrom, [module, names @ ..]) => return self.imports(self.text(module), names, at, block),
            (Syntax::Function | Syntax::Class, [decorators, name, list, body]) => {
                Kind::Evaluate(self.definition(node, &decorators.parts, name, list, body))
            }
            (Syntax::If, clauses) => return block.extend(self.branches(clauses)),
            (Syntax::While, [condition, body, otherwise]) => repeated(Repeat::While(of(condition)), body, otherwise),
            (Syntax::For, [target, items, body, otherwise]) => {
                repeated(Repeat::Each(of(target), self.consumed(items)), body, otherwise)
            }
            (Syntax::Break, _) => Kind::Break,
            (Syntax::Continue, _) => Kind::Continue,
            (Syntax::Return, [value]) => Kind::Return(of(value)),
            (Syntax::Raise, [raised, _]) => {
                Kind::Raise(raised.given().map(|raised| last_name(&of(raised).path()).into()))
            }
            (Syntax::Assert, [condition, _]) => Kind::assertion(of(condition), at),
            (Syntax::Outer, names) => Kind::Outer(names.iter().map(|name| self.text(name).into()).collect()),
            (Syntax::Try, [body, handlers, otherwise, finally]) => Kind::Try {
                body: self.block(body),
                handlers: pairs(&handlers.parts)
                    .map(|(classes, body)| Handler { classes: self.classes(classes), body: self.block(body) })
                    .collect(),
                otherwise: self.block(otherwise),
                finally: self.block(finally),
            },
            (Syntax::With, [managers, body]) => return block.extend(self.managed(managers, self.block(body), at)),
            (Syntax::Skipped | Syntax::TooDeep, words) => Kind::Unread {
                text: self
                    .text(node)
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .chars()
                    .take(MAX_QUOTED)
                    .collect::<String>()
                    .into(),
                names: words
                    .iter()
                    .filter(|word| word.kind == Syntax::Name)
                    .map(|name| self.text(name).into())
                    .collect(),
                may_leave: words.iter().any(|word| word.kind == Syntax::Return),
            },
            _ => Kind::Evaluate(of(node)),
        };
        block.push(kind.at(at));
    }

    fn is_coroutine(&self, callee: &str) -> bool {
        callee == "asyncio.sleep" || self.coroutines.contains(callee.trim_start_matches("self."))
    }

    fn branches(&self, clauses: &[Node]) -> Block {
        clauses.iter().rev().fold(Vec::new(), |rest, clause| match &clause.parts[..] {
            [condition, body] if condition.given().is_some() => {
                vec![Kind::If(self.expression(condition), self.block(body), rest).at(clause.line)]
            }
            parts => parts.last().map(|body| self.block(body)).unwrap_or_default(),
        })
    }

    /// The names of the classes in an expression such as `(KeyError, can.CanError)`.
    fn classes(&self, node: &Node) -> Vec<Name> {
        match node.kind {
            Syntax::Absent | Syntax::Keyword => Vec::new(),
            Syntax::List => node.parts.iter().flat_map(|class| self.classes(class)).collect(),
            _ => vec![last_name(self.text(node)).into()],
        }
    }

    fn managed(&self, managers: &Node, body: Block, at: u32) -> Block {
        pairs(&managers.parts).rev().fold(body, |body, (manager, target)| {
            let (name, classes) = match (manager.kind, &manager.parts[..]) {
                (Syntax::Call, [callee, arguments]) => (last_name(self.text(callee)), self.classes(arguments)),
                _ => ("", Vec::new()),
            };
            let body = if is_excuse(name) {
                let handlers = vec![Handler { classes: Vec::new(), body: Vec::new() }];
                vec![Kind::Try { body, handlers, otherwise: Vec::new(), finally: Vec::new() }.at(at)]
            } else {
                body
            };
            if !EXPECTING.contains(&name) && name != SUPPRESSING {
                let target = target.given().map(|target| self.expression(target));
                return vec![Kind::With { manager: self.expression(manager), target, body }.at(at)];
            }
            let otherwise = Vec::from_iter((name != SUPPRESSING).then(|| Kind::Raise(Some(ASSERTION.into())).at(at)));
            let handlers = vec![Handler { classes, body: Vec::new() }];
            vec![Kind::Try { body, handlers, otherwise, finally: Vec::new() }.at(at)]
        })
    }

    fn imports(&self, from: &str, names: &[Node], at: u32, block: &mut Block) {
        if names.iter().any(|name| name.kind == Syntax::Wildcard) {
            block.push(Kind::ImportAll(Expr::Import(from.into())).at(at));
        }
        for (name, alias) in pairs(names) {
            let (path, alias) = (self.text(name), self.text(alias.given().unwrap_or(name)));
            let value = match () {
                () if from.is_empty() => Expr::Import(path.into()),
                () if from.ends_with('.') => Expr::Import(format!("{from}{path}").into()),
                () => Expr::call(
                    "shall::from",
                    [Expr::Import(from.into()), Expr::text(path), Expr::Import(format!("{from}.{path}").into())],
                ),
            };
            // `import a.b` makes `a` known, and `b` is found in it when it is used.
            block.push(match alias.split_once('.') {
                Some((package, _)) => Expr::name(package).assigned(Expr::Import(package.into())).at(at),
                None => Expr::name(alias).assigned(value).at(at),
            });
        }
    }
}
