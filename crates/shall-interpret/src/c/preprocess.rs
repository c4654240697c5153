//! Includes, macros and conditional compilation.

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::{Diagnostic, Location, Num, ValueSet};

use super::lexer::{Class, Token, tokens};
use super::parser::Parser;
use crate::Host;
use crate::builtins::Builtins;
use crate::ir::{Expr, Name, Operator};

const MAX_INCLUDE_DEPTH: usize = 32;
const MAX_MACRO_DEPTH: usize = 64;
/// The most tokens that the macros of one file may expand to.
const MAX_EXPANDED: usize = 4_000_000;
/// Where headers are looked for, from the folder of the including file.
const FOLDERS: [&str; 12] = [
    "",
    "include/",
    "../",
    "../include/",
    "../inc/",
    "../src/",
    "../../include/",
    "../../inc/",
    "../../src/",
    "support/",
    "mocks/",
    "src/",
];
/// The headers of the test frameworks, for which the built-ins stand.
const FRAMEWORKS: [&str; 4] = ["unity", "cmocka", "gtest", "gmock"];

struct Macro {
    parameters: Option<Vec<Name>>,
    body: Vec<Token>,
}

/// A file with all that it includes.
pub(super) struct Unit<'a> {
    pub tokens: Vec<Token>,
    pub files: Vec<Location>,
    /// The comments of all files.
    pub comments: Vec<Token>,
    pub diagnostics: Vec<Diagnostic>,
    pub is_capl: bool,
    host: &'a dyn Host,
    builtins: &'static Builtins,
    macros: FxHashMap<Name, Macro>,
    budget: usize,
}

/// CANoe defines this macro. A module is taken to run in a present-day version.
const CANOE_VERSION: &str = "TOOL_MAJOR_VERSION 18";

/// The value of a condition after `#if`. A name that is no macro is zero.
fn constant(expr: &Expr) -> Option<Num> {
    let holds = |expr: &Expr| Some(constant(expr)? != Num::ZERO);
    let truth = match expr {
        Expr::Whole(number) => return Some(*number),
        Expr::Name(_) => false,
        Expr::Not(operand) => !holds(operand)?,
        Expr::And(left, right) => holds(left)? && holds(right)?,
        Expr::Or(left, right) => holds(left)? || holds(right)?,
        Expr::Binary(Operator::Compare(comparer), left, right) => {
            ValueSet::compared(*comparer, constant(right)?).contains(constant(left)?)
        }
        _ => return None,
    };
    Some(Num::int(truth.into()))
}

/// The arguments of a macro that begin after the bracket at `open`, and the index after their end.
pub(super) fn arguments(tokens: &[Token], open: usize) -> Option<(Vec<&[Token]>, usize)> {
    let (mut found, mut start, mut depth) = (Vec::new(), open + 1, 0_usize);
    tokens.get(open).filter(|token| token.is("("))?;
    for (at, token) in tokens.iter().enumerate().skip(open).filter(|(_, token)| token.class == Class::Sign) {
        match &*token.text {
            "(" | "{" => depth += 1,
            ")" | "}" => depth -= 1,
            _ => {}
        }
        if depth == 0 || (depth == 1 && token.is(",")) {
            found.push(&tokens[start..at]);
            start = at + 1;
        }
        if depth == 0 {
            return Some((found, start));
        }
    }
    None
}

impl<'a> Unit<'a> {
    pub(super) fn read(
        file: &Location,
        text: &str,
        is_capl: bool,
        builtins: &'static Builtins,
        host: &'a dyn Host,
    ) -> Self {
        let (tokens, files, comments, diagnostics, macros) = Default::default();
        let mut unit =
            Self { tokens, files, comments, diagnostics, is_capl, host, builtins, macros, budget: MAX_EXPANDED };
        if is_capl {
            unit.define("", &self::tokens(CANOE_VERSION, 0));
        }
        unit.file(file, text, 0);
        if unit.budget == 0 {
            let message =
                format!("its macros expand to more than {MAX_EXPANDED} tokens; the rest are left as they are");
            unit.diagnostics.push(Diagnostic::warning("limit", file, message));
        }
        unit
    }

    fn file(&mut self, location: &Location, text: &str, depth: usize) {
        let all = tokens(text, self.files.len());
        self.files.push(location.at(0));
        // For each open `#if`: whether its present branch is taken, and whether one has been.
        let (mut conditions, mut run): (Vec<(bool, bool)>, Vec<Token>) = Default::default();
        for token in all {
            let is_active = conditions.last().is_none_or(|(is_taken, _)| *is_taken);
            match token.class {
                Class::Directive => {
                    self.flush(&mut run);
                    self.directive(&token, &mut conditions, depth);
                }
                _ if !is_active => {}
                Class::Comment => self.comments.push(token),
                _ => run.push(token),
            }
        }
        self.flush(&mut run);
    }

    fn flush(&mut self, run: &mut Vec<Token>) {
        let expanded = self.expand(&std::mem::take(run), &mut FxHashSet::default());
        self.tokens.extend(expanded);
    }

    fn directive(&mut self, token: &Token, conditions: &mut Vec<(bool, bool)>, depth: usize) {
        let mut words = tokens(&token.text, token.file);
        words.retain(|word| word.class != Class::Comment);
        let Some((name, rest)) = words.split_first() else { return };
        let is_active = conditions.last().is_none_or(|(is_taken, _)| *is_taken);
        let is_defined = rest.first().is_some_and(|name| self.macros.contains_key(&name.text));
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let holds = is_active && if name.is("if") { self.holds(rest) } else { is_defined == name.is("ifdef") };
                conditions.push((holds, holds || !is_active));
            }
            "elif" | "else" if let Some(last) = conditions.last_mut() => {
                let holds = !last.1 && (name.is("else") || self.holds(rest));
                *last = (holds, holds || last.1);
            }
            "endif" => drop(conditions.pop()),
            _ if !is_active => {}
            "define" => self.define(&token.text, rest),
            "undef" => rest.iter().for_each(|name| drop(self.macros.remove(&name.text))),
            "include" => {
                let path = token.text.split('"').nth(1).unwrap_or_default();
                self.include(&self.files[token.file].at(token.line as usize), path, depth);
                self.tokens.extend(rest.iter().filter(|word| word.is("}")).cloned());
            }
            _ => {}
        }
    }

    fn holds(&mut self, condition: &[Token]) -> bool {
        let (mut plain, mut at) = (Vec::new(), 0);
        while let Some(token) = condition.get(at) {
            let has_brackets = condition.get(at + 1).is_some_and(|next| next.is("("));
            match condition.get(at + 1 + usize::from(has_brackets)).filter(|_| token.is("defined")) {
                Some(name) => {
                    let text = u8::from(self.macros.contains_key(&name.text)).to_string().into();
                    plain.push(Token { class: Class::Number, text, ..token.clone() });
                    at += if has_brackets { 3 } else { 1 };
                }
                None => plain.push(token.clone()),
            }
            at += 1;
        }
        let plain = self.expand(&plain, &mut FxHashSet::default());
        let value = Parser::new(&plain, &self.files, false).expression().as_ref().and_then(constant);
        value.is_some_and(|value| value != Num::ZERO)
    }

    fn define(&mut self, line: &str, words: &[Token]) {
        let Some(name) = words.first().map(|name| name.text.clone()) else { return };
        let is_builtin = self.builtins.has(&name);
        let takes_arguments = line.contains(&format!("{name}("));
        if self.host.knows(&name) || (takes_arguments && is_builtin && name.contains("ASSERT")) {
            return;
        }
        let (parameters, start) = match arguments(words, 1).filter(|_| takes_arguments) {
            Some((parameters, end)) => {
                let names = parameters.iter().filter_map(|parameter| parameter.first());
                (
                    Some(
                        names
                            .map(|name| if name.is("...") { "__VA_ARGS__".into() } else { name.text.clone() })
                            .collect(),
                    ),
                    end,
                )
            }
            None => (None, 1),
        };
        self.macros.insert(name, Macro { parameters, body: words[start..].to_vec() });
    }

    fn include(&mut self, from: &Location, path: &str, depth: usize) {
        let stem = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
        if path.is_empty() || (!self.is_capl && FRAMEWORKS.iter().any(|name| stem.starts_with(name))) {
            return;
        }
        let folders = &FOLDERS[..if self.is_capl { 1 } else { FOLDERS.len() }];
        let mut attempts = folders.iter().map(|folder| self.host.load(from, &format!("{folder}{path}")));
        let why = match attempts.clone().find(Result::is_ok).or_else(|| attempts.next()) {
            Some(Ok((file, _))) if self.files.contains(&file.at(0)) => return,
            Some(Ok(_)) if depth >= MAX_INCLUDE_DEPTH => {
                format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep")
            }
            Some(Ok((file, text))) => return self.file(&file, &text, depth + 1),
            // The headers of the code under test are seldom at hand, and seldom needed.
            Some(Err(why)) if self.is_capl => why,
            _ => return,
        };
        let warning = Diagnostic::warning("missing-include", from, format!("`{path}` cannot be included: {why}"));
        self.diagnostics.push(warning.help("calls of its functions are opaque steps"));
    }

    fn expand(&mut self, given: &[Token], active: &mut FxHashSet<Name>) -> Vec<Token> {
        let (mut expanded, mut at) = (Vec::new(), 0);
        while let Some(token) = given.get(at) {
            at += 1;
            let is_open = token.class == Class::Word && self.budget > 0 && active.len() < MAX_MACRO_DEPTH;
            let found = self.macros.get(&token.text).filter(|_| is_open && !active.contains(&token.text));
            let mut body = match found.map(|found| (found, &found.parameters)) {
                Some((found, None)) => found.body.clone(),
                Some((found, Some(names))) if let Some((values, end)) = arguments(given, at) => {
                    at = end;
                    substitute(&found.body, names, &values)
                }
                _ => {
                    expanded.push(token.clone());
                    continue;
                }
            };
            self.budget = self.budget.saturating_sub(body.len() + 1);
            body.iter_mut().for_each(|part| (part.file, part.line) = (token.file, token.line));
            active.insert(token.text.clone());
            expanded.extend(self.expand(&body, active));
            active.remove(&token.text);
        }
        expanded
    }
}

/// The body of a macro with its arguments in place, and `#` and `##` carried out.
fn substitute(body: &[Token], names: &[Name], values: &[&[Token]]) -> Vec<Token> {
    let mut result: Vec<Token> = Vec::new();
    for token in body {
        let mut parts = match names.iter().position(|name| token.class == Class::Word && *name == token.text) {
            Some(index) if &*token.text == "__VA_ARGS__" => values.get(index..).unwrap_or_default().join(&Token {
                class: Class::Sign,
                text: ",".into(),
                ..token.clone()
            }),
            Some(index) => values.get(index).copied().unwrap_or_default().to_vec(),
            None => vec![token.clone()],
        };
        if result.pop_if(|last| last.is("#")).is_some() {
            let text = parts.iter().map(|part| &*part.text).collect::<String>().into();
            parts = vec![Token { class: Class::Text, text, ..token.clone() }];
        } else if result.pop_if(|last| last.is("##")).is_some()
            && let (Some(last), false) = (result.last_mut().filter(|last| !last.is(",")), parts.is_empty())
        {
            last.text = format!("{}{}", last.text, parts.remove(0).text).into();
        }
        result.extend(parts);
        if result.len() > MAX_EXPANDED {
            break;
        }
    }
    result
}
