//! Names that the signal database lacks.

use std::collections::BTreeSet;

use shall_core::{Diagnostic, closest};
use shall_english::PhraseKind;

use crate::subject::{Subject, Text, driven};
use crate::words::{self, quoted};
use crate::{Example, Lint};

pub(super) static LINT: Lint = Lint {
    code: "unknown-signal",
    summary: "A requirement or a test names a signal that the database does not have.",
    explanation: "
In a test, and for a word of a requirement that is written like a signal's name, this is a warning. Where plain words
are the subject of a clause and fit no signal, it is a note; [`shall terms`](commands.md#terms) offers candidates for
them. Correct the name, add the signal, or say under `[terms]` what the words mean. A project with no signal database
gets no such findings.",
    example: Example::of_requirements(
        &["If DoorSwitch_FL is Open, the lamp shall be on."],
        "R1 names `DoorSwitch_FL`, which is not in the signal database",
    ),
    check: Some(check),
};

/// The things that a requirement speaks of and no signal stands for, each with whether it is written like a name.
pub(crate) fn unknown_names<'a>(subject: &Subject, text: Text<'a>) -> BTreeSet<(&'a str, bool)> {
    let values: Vec<usize> = crate::misfit::stated_in(subject, text)
        .iter()
        .filter(|stated| stated.signal.enumerated)
        .map(|stated| stated.at)
        .collect();
    let name = |span: &std::ops::Range<usize>| {
        let last =
            text.phrases.iter().position(|phrase| phrase.span.end == span.end).filter(|last| !values.contains(last))?;
        let is_identifier = text.phrases[last].kind == PhraseKind::Identifier;
        let end = if words::is("ends a noun", text.phrases, last) { text.phrases[last].span.start } else { span.end };
        let written =
            if is_identifier { text.quote(last..last + 1) } else { text.source.get(span.start..end)?.trim_end() };
        (is_identifier || words::is("verb", text.phrases, last + 1)).then_some((written, is_identifier))
    };
    text.reading.unknown.iter().filter(|_| subject.has_database).filter_map(name).collect()
}

fn check(subject: &Subject) -> Vec<Diagnostic> {
    let undeclared = |requirement: usize, name: &str| {
        let declared =
            subject.signals.iter().filter(|(_, signal)| !signal.learnt).map(|(_, signal)| signal.name.as_str());
        let message = format!("{} names `{name}`, which is not in the signal database", subject.id(requirement));
        let help = closest(name, declared).map(|near| format!("did you mean `{near}`?"));
        Diagnostic { help, ..subject.warning(LINT.code, &[requirement], message) }
    };
    let mut found = Vec::new();
    for text in subject.texts() {
        let (names, phrases): (Vec<_>, Vec<_>) =
            unknown_names(subject, text).into_iter().partition(|(_, is_identifier)| *is_identifier);
        found.extend(names.into_iter().map(|(name, _)| undeclared(text.requirement, name)));
        if !phrases.is_empty() {
            let message = format!(
                "in {}, no signal fits {}",
                text.id,
                quoted(phrases.into_iter().map(|(phrase, _)| phrase), "or")
            );
            found.push(subject.note(LINT.code, &[text.requirement], message).help("`shall terms` lists candidates"));
        }
    }
    // A test's use of a name makes it a signal, and the requirement is then read without complaint.
    for (requirement, rule) in subject.rules().filter(|_| subject.has_database) {
        let learnt = rule
            .condition()
            .signals()
            .into_iter()
            .chain(driven(rule))
            .map(|id| &subject.signals[id])
            .filter(|signal| signal.learnt);
        found.extend(learnt.map(|signal| undeclared(requirement, &signal.name)));
    }
    found
}
