//! What `run` reports.

use serde_json::{Value, json};
use shall_core::{Diagnostic, Severity, counted};

use super::{clean, labelled};
use crate::{Call, Finding, Relation, Status};

/// A relation and what running it has shown.
pub type Ran = (Relation, Finding);

fn details((relation, finding): &Ran) -> String {
    let mut text = labelled(if relation.is_proposal() { "proposal" } else { "relation" }, &relation.statement);
    text += &labelled("from", &format!("{}, in {}", relation.requirement, relation.location.at(finding.line)));
    text.extend((!finding.reason.is_empty()).then(|| labelled("why", &finding.reason)));
    for Call { input, command, status, answer } in &finding.calls {
        // A command has to stay on one line, and as it is, to be copied.
        text += &format!("  {:<10} {}\n", format!("Input({input})"), command.replace(char::is_control, " "));
        text += &format!("  {:<10} {status} {}\n", "", clean(&answer.chars().take(92).collect::<String>()));
    }
    text
}

fn line((relation, finding): &Ran, width: usize) -> String {
    let idle: Vec<_> = finding.idle_lines.iter().map(ToString::to_string).collect();
    let note = match finding.status {
        Status::Held if !idle.is_empty() => {
            format!("{}; line {} compared nothing", counted(finding.runs, "case"), idle.join(", "))
        }
        Status::Held | Status::Violated => counted(finding.runs, "case"),
        Status::Vacuous | Status::Error => clean(&finding.reason.chars().take(160).collect::<String>()),
    };
    let proposed = if relation.is_proposal() { " (a model's proposal)" } else { "" };
    format!("  {:<9} {:<width$}  {note}{proposed}\n", finding.status.word(), clean(&relation.name))
}

fn count(all: &[Ran], status: Status) -> usize {
    all.iter().filter(|(_, finding)| finding.status == status).count()
}

/// Each failure with its calls, and then a line for each relation.
pub fn text(all: &[Ran], seed: u64) -> String {
    let failed = all.iter().filter(|(_, finding)| !finding.calls.is_empty());
    let mut text: String =
        failed.map(|own| format!("{}: {}\n{}\n", own.1.status.word(), clean(&own.0.name), details(own))).collect();
    let width = all.iter().map(|(relation, _)| relation.name.chars().count()).max().unwrap_or(0);
    text.extend(all.iter().map(|own| line(own, width)));
    let counts = Status::ALL.map(|status| format!("{} {}", count(all, status), status.word())).join(", ");
    let calls = counted(all.iter().map(|(_, finding)| finding.requests).sum(), "call");
    text + &format!("\nRan {} with {calls} and seed {seed}: {counts}\n", counted(all.len(), "relation"))
}

/// The same as JSON fields.
pub fn json(all: &[Ran], seed: u64) -> Value {
    let call =
        |own: &Call| json!({"input": own.input, "command": own.command, "status": own.status, "answer": own.answer});
    let relation = |(relation, finding): &Ran| {
        json!({
            "name": relation.name,
            "requirement": relation.requirement,
            "status": finding.status.word(),
            "runs": finding.runs,
            "statement": relation.statement,
            "origin": relation.origin,
            "file": *relation.location.file,
            "line": finding.line,
            "reason": (!finding.reason.is_empty()).then_some(&finding.reason),
            "unstable": finding.is_unstable,
            "skipped": finding.skipped,
            "idle_lines": finding.idle_lines,
            "requests": finding.requests,
            "calls": finding.calls.iter().map(call).collect::<Value>(),
        })
    };
    json!({"relations": all.iter().map(relation).collect::<Value>(), "seed": seed})
}

fn xml(text: &str) -> String {
    let escaped = |c: char| match c {
        '&' | '<' | '>' | '"' | '\n' => format!("&#{};", u32::from(c)),
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// A test case for each relation, and for each input that could not be read. A vacuous relation is skipped.
pub fn junit(all: &[Ran], diagnostics: &[&Diagnostic]) -> String {
    let case = |class: &str, name: &str, content: String| {
        format!(
            "    <testcase classname=\"{}\" name=\"{}\" time=\"0\">\n      {content}\n    </testcase>\n",
            xml(class),
            xml(name)
        )
    };
    let of_relation = |own: &Ran| {
        let (message, details, kind) = (xml(&own.1.reason), xml(&details(own)), own.1.status.word());
        let content = match own.1.status {
            Status::Held => format!("<system-out>{details}</system-out>"),
            Status::Violated => format!("<failure type=\"{kind}\" message=\"{message}\">{details}</failure>"),
            Status::Vacuous => format!("<skipped message=\"{kind}: {message}\"/>"),
            Status::Error => format!("<error type=\"{kind}\" message=\"{message}\">{details}</error>"),
        };
        case(&own.0.requirement, &own.0.name, content)
    };
    let is_unread = |own: &&&Diagnostic| {
        own.severity == Severity::Error && all.iter().all(|(relation, _)| relation.location.file != own.location.file)
    };
    let of_input = |own: &&Diagnostic| {
        case(
            "inputs",
            &own.location.to_string(),
            format!("<error type=\"{}\" message=\"{}\"/>", own.code, xml(&own.message)),
        )
    };
    let unread: Vec<_> = diagnostics.iter().filter(is_unread).map(of_input).collect();
    let (tests, errors) = (all.len() + unread.len(), count(all, Status::Error) + unread.len());
    let (failures, skipped) = (count(all, Status::Violated), count(all, Status::Vacuous));
    let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="0""#);
    let cases: String = all.iter().map(of_relation).chain(unread).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"shall\" {counts}>\n  \
        <testsuite name=\"metamorphic\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}
