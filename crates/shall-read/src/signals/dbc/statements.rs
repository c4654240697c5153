//! Cuts a DBC file into statements. That gives each its line, lets sections stand in any order, and makes a bad statement
//! cost only itself.

use std::borrow::Cow;

use shall_core::{Diagnostic, Location};

/// The statements that bear on signals.
const USED: &[&str] = &[
    "BO_",
    "SG_",
    "CM_",
    "BA_",
    "BA_DEF_DEF_",
    "VAL_",
    "VAL_TABLE_",
    "SIG_VALTYPE_",
    "BO_TX_BU_",
    "SG_MUL_VAL_",
    "EV_",
];

pub(super) struct Statement<'a> {
    pub keyword: &'a str,
    /// Its first line as the file has it.
    pub written: &'a str,
    pub text: Cow<'a, str>,
    pub line: usize,
}

impl Statement<'_> {
    /// Says that it is not sound.
    pub(super) fn refusal(&self, file: &Location) -> Diagnostic {
        let loses_signals = ["BO_", "SG_", "VAL_", "EV_"].contains(&self.keyword);
        let report = if loses_signals { Diagnostic::error } else { Diagnostic::warning };
        let message = format!("this {} statement cannot be read and is left out: `{:.60}`", self.keyword, self.written);
        report("dbc-syntax", &file.at(self.line), message)
    }
}

fn keyword(line: &str) -> Option<&str> {
    let word = line.trim_start().split([' ', '\t', ':']).next()?;
    let shaped = word.contains('_') && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let known = word.ends_with('_') || ["SIG_TYPE_REF_", "ENVVAR_DATA_"].contains(&word);
    (word == "VERSION" || (shaped && known)).then_some(word)
}

/// Whether the next quote in a text ends a statement, as the one that closes a comment does.
fn closes_string(text: &str) -> bool {
    let quote = text.match_indices('"').map(|(at, _)| at).find(|&at| !text[..at].ends_with('\\'));
    quote.is_some_and(|at| {
        text[at + 1..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| ";\n".contains(c))
    })
}

/// The statements of a file that bear on signals.
pub(super) fn statements<'a>(file: &Location, text: &'a str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement<'a>> {
    let mut statements: Vec<Statement> = Vec::new();
    let mut in_string = false;
    let mut rest = text;
    for (line, number) in text.split('\n').zip(1..) {
        // A comment that is never closed must not swallow the messages below it.
        in_string = in_string && (keyword(line).is_none() || closes_string(rest));
        rest = rest.get(line.len() + 1..).unwrap_or_default();
        // A line that ends a statement in `";` has closed its string, even if a backslash or a stray quote precedes.
        let quotes = line.bytes().filter(|&byte| byte == b'"').count()
            - if line.contains('\\') { line.matches("\\\"").count() } else { 0 };
        let was_in_string = in_string;
        in_string = (in_string ^ (quotes % 2 == 1)) && !line.trim_end().ends_with("\";");
        match (keyword(line).filter(|_| !was_in_string), statements.last_mut()) {
            (Some(keyword), _) => {
                in_string &= keyword == "CM_" || keyword == "BA_";
                statements.push(Statement { keyword, written: line.trim(), text: line.trim().into(), line: number });
            }
            _ if !was_in_string
                && (line.trim().is_empty() || line.trim_start().starts_with("//") || line.starts_with('#')) => {}
            (None, Some(last))
                if was_in_string || !(last.text.ends_with(';') || ["BO_", "SG_"].contains(&last.keyword)) =>
            {
                last.text.to_mut().push(if was_in_string { '\n' } else { ' ' });
                last.text.to_mut().push_str(line.trim_end());
            }
            (None, _) => {
                let message = format!("`{:.40}` is not a DBC statement", line.trim());
                diagnostics.push(Diagnostic::error("dbc-syntax", &file.at(number), message));
                if statements.is_empty() {
                    break;
                }
            }
        }
    }
    if let Some(late) = statements
        .iter()
        .skip_while(|statement| statement.keyword != "BO_")
        .find(|statement| statement.keyword == "VERSION")
    {
        diagnostics.push(Diagnostic::warning(
            "dbc-order",
            &file.at(late.line),
            "the sections of this file are out of order; all of them were read",
        ));
    }
    // The list of symbols under `NS_` has the keywords on lines of their own.
    statements.retain(|statement| USED.contains(&statement.keyword) && statement.text != statement.keyword);
    statements
}
