//! Turns a model's answer into a test, or says why it is none. Nothing is compiled or run here.
//!
//! These checks keep out what is useless or careless. They are no defence against malice: the sandbox is.

use shall_index::code_tokens;

use super::agenda::Task;
use crate::knowledge::source_name;
use crate::outcome::unqualified;
use crate::test::{Basis, Origin, Test};

const CHECK: &str = "SHALL_CHECK_";
/// What would skip the checks, or reach beyond the process.
const BARRED: &str = "return goto longjmp exit _exit _Exit quick_exit asm __asm __asm__ _Pragma system popen fork vfork \
    execl execle execlp execv execve execvp posix_spawn syscall dlopen kill socket connect fopen freopen open creat \
    remove unlink rename rmdir getenv environ ofstream ifstream fstream filesystem";

/// An answer, field by field.
pub(super) struct Draft {
    pub source: String,
    pub code: Vec<String>,
    pub calls: Vec<String>,
    pub handler: Vec<String>,
}

fn words(code: &str) -> Vec<&str> {
    code_tokens(code).into_iter().map(|(_, token)| token).collect()
}

/// The check that a name stands for. Models make up names such as `SHALL_CHECK_UINT16_EQ`, whose meaning is plain.
fn known_check(name: &str) -> Result<String, String> {
    let parts =
        name.trim_start_matches(CHECK).split('_').map(|part| part.trim_end_matches(|c: char| c.is_ascii_digit()));
    let kind = match parts.filter(|part| !["EQ", "EQUAL", "EQUALS", "T"].contains(part)).collect::<Vec<_>>()[..] {
        [] | ["INT" | "UINT" | "HEX" | "SIZE" | "BOOL" | "ENUM"] => "INT",
        ["REAL" | "FLOAT" | "DOUBLE"] => "REAL",
        [kind @ ("TRUE" | "FALSE" | "STRING" | "BYTES" | "CALLS")] => kind,
        _ => return Err(format!("there is no {name}; use {CHECK}TRUE(condition)")),
    };
    Ok(format!("{CHECK}{kind}"))
}

/// The statements, each on a line of its own and without comments. A function around them all is taken away.
fn statements(lines: &[String], is_own: impl Fn(&str) -> bool) -> Result<Vec<String>, String> {
    let lines = lines.iter().flat_map(|line| line.lines()).map(str::trim);
    let code =
        lines.filter(|line| !line.starts_with("```") && !line.starts_with("#include")).collect::<Vec<_>>().join("\n");
    let mut tokens = code_tokens(&code);
    if let [(_, "void"), _, (_, "("), .., (_, "}")] = tokens[..]
        && let Some(open) = tokens.iter().position(|(_, token)| *token == "{")
    {
        tokens = tokens[open + 1..tokens.len() - 1].to_vec();
    }
    let (mut all, mut line, mut closers, mut end) = (Vec::new(), String::new(), Vec::new(), 0);
    for (at, &(start, token)) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map_or("", |before| tokens[before].1);
        let is_barred = BARRED.split(' ').any(|word| word == token) && !matches!(before, "." | "->") && !is_own(token);
        if is_barred
            || token.starts_with('#')
            || [("%", ":"), ("?", "?"), ("<", "%"), ("%", ">")].contains(&(before, token))
        {
            return Err(format!("a test may not use `{}`", token.split_whitespace().next().unwrap_or(token)));
        }
        line += if start > end && !line.is_empty() { " " } else { "" };
        line += &if token.starts_with(CHECK) { known_check(token)? } else { token.to_owned() };
        end = start + token.len();
        match token {
            "(" => closers.push(")"),
            "{" => closers.push("}"),
            ")" | "}" if closers.pop() != Some(token) => return Err(format!("a `{token}` has no partner")),
            _ => {}
        }
        let next = tokens.get(at + 1).map_or("", |(_, next)| next);
        let ends_block = token == "}" && !matches!(next, ";" | "," | "else" | "while" | "." | "(");
        // A check needs a line of its own, and its semicolon is often forgotten.
        let ends_check = token == ")" && line.starts_with(CHECK) && next != ";";
        if closers.is_empty() && (token == ";" || ends_block || ends_check) {
            all.push(std::mem::take(&mut line) + if ends_check { ";" } else { "" });
        }
    }
    let has_hidden_check = all.iter().chain([&line]).any(|line| line.rfind(CHECK).is_some_and(|at| at > 0));
    match has_hidden_check {
        true => Err("a check has to be a statement of its own, outside of any `if` or loop".to_owned()),
        false if !line.is_empty() => Err(format!("`{line}` is not a whole statement")),
        false => Ok(all),
    }
}

/// The expected and the actual value of a check, as tokens.
fn sides(check: &str) -> (Vec<&str>, Vec<&str>) {
    let all = words(check);
    let (inner, mut depth) = (all.get(2..all.len().saturating_sub(2)).unwrap_or_default(), 0);
    let parts = |token: &&str| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0 && matches!(*token, "," | "==" | "!=")
    };
    match (inner.iter().position(parts), all.first().and_then(|name| name.strip_prefix(CHECK))) {
        (Some(at), _) if is_constant(&inner[at + 1..]) => (inner[at + 1..].to_vec(), inner[..at].to_vec()),
        (Some(at), _) => (inner[..at].to_vec(), inner[at + 1..].to_vec()),
        (None, Some("TRUE")) => (vec!["true"], inner.to_vec()),
        (None, _) => (vec!["false"], inner.to_vec()),
    }
}

fn is_constant(tokens: &[&str]) -> bool {
    let is_variable =
        |token: &&str| token.starts_with(|c: char| c.is_alphabetic() || c == '_') && token.contains(char::is_lowercase);
    !tokens.iter().filter(|token| !matches!(**token, "true" | "false" | "nullptr")).any(is_variable)
}

/// Whether a text has this value, as a word or number of its own.
fn states(text: &str, value: &str) -> bool {
    let value = value.trim_matches('"');
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let (text, value) = (text.to_lowercase().replace('−', "-"), value.to_lowercase());
    let stands_alone = |(at, _): (usize, &str)| {
        let after = &text[at + value.len()..];
        let is_decimal = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        !text[..at].ends_with(|c| is_part(c) || c == '.') && !after.starts_with(is_part) && !is_decimal
    };
    !value.is_empty() && text.match_indices(&value).any(stands_alone)
}

/// The check of the order of calls, in the form in which the stubs record it.
fn calls_check(calls: &[String], task: &Task) -> Result<Option<String>, String> {
    let names: Vec<_> = calls.iter().map(|call| call.split(['(', ' ']).next().unwrap_or_default()).collect();
    let names: Vec<_> =
        names.into_iter().filter(|name| !task.unit.functions.iter().any(|own| own.name == *name)).collect();
    if let Some(name) = names.iter().find(|name| !task.unit.stubs.iter().any(|stub| stub.name == **name)) {
        return Err(format!("`{name}` in \"calls\" is no stub"));
    }
    let run = |same: &[&str]| if same.len() > 1 { format!("{} x{}", same[0], same.len()) } else { same[0].to_owned() };
    let runs: Vec<_> = names.chunk_by(|a, b| a == b).map(run).collect();
    Ok((!runs.is_empty()).then(|| format!("{CHECK}CALLS(\"{}\");", runs.join(", "))))
}

/// A test, and what tells its stated expectation from those of other tests.
pub(super) struct Vetted {
    pub test: Test,
    pub expectation: Option<String>,
}

/// A source counts only if it is linked to the function and has one of the expected values.
fn basis(source: &str, expected: &[String], task: &Task) -> Option<(String, String)> {
    let is_meant = |name: &Option<String>| states(source, name.as_deref().unwrap_or("comment"));
    task.statements.iter().filter(|statement| is_meant(&statement.requirement)).find_map(|statement| {
        let value = expected.iter().find(|value| states(&statement.text, value))?;
        Some((source_name(statement), value.clone()))
    })
}

pub(super) fn vet(draft: &Draft, task: &Task, model: &str) -> Result<Vetted, String> {
    let (unit, function) = (task.unit, task.function);
    let is_own = |word: &str| unit.short_names().any(|name| name == word);
    let (mut lines, handler) = (statements(&draft.code, is_own)?, statements(&draft.handler, is_own)?);
    let name = unqualified(&function.name).trim_start_matches('~');
    let call = lines.iter().position(|line| name.starts_with("operator") || words(line).contains(&name));
    let call = call.ok_or_else(|| format!("the test does not call {name}"))?;
    let checks = lines[call..].iter().filter(|line| line.starts_with(CHECK)).map(|check| sides(check));
    let telling = checks.filter(|(expected, actual)| expected != actual && !is_constant(actual));
    let mut expected: Vec<_> = telling.map(|(expected, _)| expected.concat()).collect();
    if let Some(check) =
        calls_check(&draft.calls, task)?.filter(|_| !lines.iter().any(|line| line.contains("CHECK_CALLS")))
    {
        expected.extend(draft.calls.iter().map(|call| call.trim_end_matches("()").to_owned()));
        lines.push(check);
    }
    if expected.is_empty() {
        return Err(format!(
            "the test has no check after the call that could fail, such as {CHECK}INT(expected, result)"
        ));
    }
    let name =
        Test::name_for(&function.name, task.category, &format!("model\n{}\n{}", lines.join("\n"), handler.join("\n")));
    let (mut body, mut helpers) = (lines.join("\n") + "\n", String::new());
    if !handler.is_empty() {
        helpers = format!(
            "static void {name}_handler(void *context) {{\n    (void)context;\n    {}\n}}\n",
            handler.join("\n    ")
        );
        body = body.replace(", handler,", &format!(", {name}_handler,"));
    }
    let stated = basis(&draft.source, &expected, task);
    let mut notes = vec![format!("Written by the language model {model}.")];
    notes.extend(
        stated
            .iter()
            .map(|(source, value)| format!("That {source} demands {value} for these inputs is the model's reading.")),
    );
    notes.extend(task.refines.map(|(old, comment)| format!("Refines {}: {comment}", old.name)));
    let expectation = stated.as_ref().map(|(source, value)| format!("{} {source} {value}", function.name));
    let basis = stated.map_or(Basis::Recorded, |(source, _)| Basis::Stated(source));
    let (unit, function, category) = (unit.name.clone(), function.name.clone(), task.category);
    Ok(Vetted {
        test: Test { name, unit, function, category, origin: Origin::Model, basis, notes, helpers, body, call: None },
        expectation,
    })
}

#[cfg(test)]
mod tests {
    use super::{sides, statements, states};

    fn split(code: &str) -> Result<String, String> {
        statements(&[code.to_owned()], |word| word == "connect").map(|lines| lines.join("|"))
    }

    #[test]
    fn statements_get_their_own_lines_and_what_could_skip_a_check_is_refused() {
        let code = "#include <x>\nvoid t(void) { s a = {1}; // return\nfor (;;) { a.open(\"}\"); } connect(); SHALL_CHECK_UINT8_EQ(1,\n r) }";
        assert_eq!(split(code).unwrap(), "s a = {1};|for (;;) { a.open(\"}\"); }|connect();|SHALL_CHECK_INT(1, r);");
        for code in [
            "return;",
            "exit(0);",
            "} void g() {",
            "#define f(x) 1",
            "%:define a\n;",
            "if (0) SHALL_CHECK_TRUE(x);",
            "f(1",
            "SHALL_CHECK_INT_NE(1, r);",
        ] {
            assert!(split(code).is_err(), "{code}");
        }
    }

    #[test]
    fn a_value_is_stated_only_as_a_whole() {
        assert_eq!(sides("SHALL_CHECK_TRUE(f(a, b) == -1);").0.concat(), "-1");
        assert!(states("Returns -1.", "-1") && states("NULL if none", "NULL"));
        assert!(!["-1", "10", "1.5", "0.1", "REQ-1"].iter().any(|text| states(text, "1")));
    }
}
