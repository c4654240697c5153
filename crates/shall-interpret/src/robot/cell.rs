//! The values of cells: texts with variables in them, and Python expressions.

use shall_core::{Location, Num, fold_name};

use super::syntax::variable_length;
use crate::ir::{Argument, Expr};
use crate::python;

/// How deep variables may be nested in the names and indices of others.
const MAX_DEPTH: usize = 16;

/// The variable that a cell such as `${speed} =` assigns.
pub(super) fn target(cell: &str) -> Option<Expr> {
    let cell = cell.trim_end_matches(['=', ' ']);
    let inner = cell.get(2..variable_length(cell).filter(|length| *length == cell.len())? - 1)?;
    Some(variable(inner.split_once(": ").map_or(inner, |(name, _)| name)))
}

pub(super) fn variable(name: &str) -> Expr {
    Expr::name(&format!("${}", fold_name(name)))
}

#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub file: &'a Location,
    pub depth: usize,
}

impl Cells<'_> {
    fn deeper(self) -> Option<Self> {
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self })
    }

    /// What stands between the braces of a variable.
    fn inner(self, inner: &str) -> Option<Expr> {
        if let Some(code) = inner.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            return Some(self.deeper()?.evaluated(code));
        }
        let end = inner.find(|c: char| !(c.is_alphanumeric() || " _".contains(c))).unwrap_or(inner.len());
        Some(match (fold_name(inner).as_str(), Num::parse(inner)) {
            (_, Some(number)) if inner.contains('.') => Expr::Real(number),
            (_, Some(number)) => Expr::Whole(number),
            ("true", _) => Expr::whole(1),
            ("false", _) => Expr::whole(0),
            ("none" | "null", _) => Expr::Nothing,
            ("empty", _) => Expr::text(""),
            ("space", _) => Expr::text(" "),
            _ if inner.matches("${").nth(MAX_DEPTH).is_some() => Expr::PastLimit("its variables are nested too deep"),
            _ if inner.contains("${") => return None,
            _ if end == inner.len() || inner.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) => {
                variable(inner)
            }
            // The extended syntax: a variable with Python after it.
            _ => python::expression(
                self.file,
                &format!("base{}", &inner[end..]),
                &[("base".to_owned(), variable(&inner[..end]))],
            )?,
        })
    }

    /// The variable with which a text begins, with its indices, and its length.
    fn leading(self, text: &str) -> Option<(Expr, usize)> {
        let mut length = variable_length(text)?;
        let known = self.inner(&text[2..length - 1]).filter(|_| !text.starts_with('%'));
        let mut expr = known.unwrap_or(Expr::Unknown(Vec::new()));
        for _ in 0..MAX_DEPTH {
            let Some((index, _)) = text[length..].strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
                break;
            };
            expr = Expr::Index(expr.into(), self.deeper()?.value(index).into());
            length += index.len() + 2;
        }
        Some((expr, length))
    }

    /// The texts and variables of a cell, in turn.
    fn pieces(self, cell: &str) -> Vec<Expr> {
        let (mut pieces, mut text, mut rest) = (Vec::new(), String::new(), cell);
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            if let Some((variable, whole)) = self.leading(rest) {
                pieces.extend((!text.is_empty()).then(|| Expr::text(&std::mem::take(&mut text))));
                pieces.push(variable);
                length = whole;
            } else if first == '\\' {
                let escaped = rest[1..].chars().next();
                length += escaped.map_or(0, char::len_utf8);
                text.extend(escaped.map(|c| {
                    [('n', '\n'), ('t', '\t'), ('r', '\r')].iter().find(|(name, _)| *name == c).map_or(c, |(_, is)| *is)
                }));
            } else {
                text.push(first);
            }
            rest = &rest[length..];
        }
        pieces.extend((!text.is_empty() || pieces.is_empty()).then(|| Expr::text(&text)));
        pieces
    }

    pub(super) fn value(self, cell: &str) -> Expr {
        match <[Expr; 1]>::try_from(self.pieces(cell)) {
            Ok([only]) => only,
            Err(pieces) => Expr::Format(pieces),
        }
    }

    /// `takes_name` tells whether `name=value` is a named argument.
    pub(super) fn argument(self, cell: &str, takes_name: impl Fn(&str) -> bool) -> Argument {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        match cell.split_once('=') {
            _ if cell.starts_with(['@', '&']) && variable_length(cell) == Some(cell.len()) => {
                Argument::Spread(self.value(cell))
            }
            Some((name, value)) if is_name(name) && takes_name(name) => Argument::Named(name.into(), self.value(value)),
            _ => Argument::Plain(self.value(cell)),
        }
    }

    /// The value of a variable that is defined by cells, going by the sign of its name.
    pub(super) fn definition(self, name: &str, cells: &[String]) -> Expr {
        let entry = |cell: &String| match (self.argument(cell, |_| false), cell.split_once('=')) {
            (Argument::Plain(_), Some((key, value))) => {
                Argument::Plain(Expr::list([self.value(key), self.value(value)]))
            }
            (other, _) => other,
        };
        match cells {
            _ if name.starts_with('@') => Expr::List(cells.iter().map(|cell| self.argument(cell, |_| false)).collect()),
            _ if name.starts_with('&') => Expr::Dictionary(cells.iter().map(entry).collect()),
            _ => self.value(&cells.join(" ")),
        }
    }

    /// A condition, or the argument of `Evaluate`. Robot Framework writes `${name}` into the text and then evaluates
    /// that; `$name` is the value itself.
    pub(super) fn evaluated(self, cell: &str) -> Expr {
        let (mut code, mut given, mut rest) = (String::new(), Vec::new(), cell);
        while let Some(first) = rest.chars().next() {
            let bare = rest
                .strip_prefix('$')
                .map(|after| after.len() - after.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').len());
            let (expr, length) = match (self.leading(rest), bare) {
                (Some((expr, length)), _) => match code
                    .chars()
                    .last()
                    .filter(|&quote| "'\"".contains(quote) && rest[length..].starts_with(quote))
                {
                    Some(_) => {
                        code.pop();
                        (Expr::call("str", [expr]), length + 1)
                    }
                    None => (Expr::call("shall::literal", [expr]), length),
                },
                (None, Some(length @ 1..)) => (variable(&rest[1..=length]), length + 1),
                _ => {
                    code.push(first);
                    rest = &rest[first.len_utf8()..];
                    continue;
                }
            };
            given.push((format!("robot_variable_{}_", given.len()), expr));
            code += given.last().map_or("", |(name, _)| name);
            rest = &rest[length..];
        }
        // A variable inside a longer quoted text would be lost.
        let is_quoted = code.split(['\'', '"']).skip(1).step_by(2).any(|quoted| quoted.contains("robot_variable_"));
        let parsed = python::expression(self.file, &code, &given).filter(|_| !is_quoted);
        parsed.unwrap_or_else(|| Expr::Unknown(given.into_iter().map(|(_, expr)| expr).collect()))
    }
}
