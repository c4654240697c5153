//! What `derive` and `check` report.

use serde_json::{Value, json};
use shall_core::counted;

use super::{clean, labelled};
use crate::{Checked, Consultation, Derivation, Derived, Entry, Relation, Share};

fn state(checked: &Checked) -> &'static str {
    match checked.errors().next() {
        Some(_) => "refused",
        None if checked.missing.is_empty() => "ready",
        None => "incomplete",
    }
}

fn of_relation(relation: &Relation, checked: &Checked) -> Value {
    json!({
        "name": relation.name,
        "requirement": relation.requirement,
        "statement": relation.statement,
        "origin": relation.origin,
        "file": *relation.location.file,
        "check": state(checked),
        "missing": checked.missing,
    })
}

fn steps(entry: &Entry) -> String {
    let mut text = format!("{}\n", clean(&entry.requirement.id));
    for same in entry.relations.chunk_by(|a, b| a.sentence == b.sentence) {
        text += &labelled("sentence", &same[0].sentence);
        for Derived { relation, checked, .. } in same {
            text += &labelled(if relation.is_proposal() { "proposal" } else { "relation" }, &relation.statement);
            let lacking =
                if checked.passes() { String::new() } else { format!(", which needs {}", checked.missing.join(", ")) };
            text += &labelled("code", &format!("{}{lacking}", relation.location.file));
        }
    }
    text + "\n"
}

fn shares(own: &Consultation) -> String {
    let line = |when: &str, Share { relations, sound_relations, statements, sound_statements }: Share| {
        format!(
            "  {when}: {sound_statements} of {statements} statements and \
            {sound_relations} of {relations} relations pass the check\n"
        )
    };
    let unasked =
        if own.unasked > 0 { format!(", and not about {} more (--llm-limit)", own.unasked) } else { String::new() };
    let head = format!("{} was asked about {}{unasked}.\n", clean(&own.model), counted(own.asked, "requirement"));
    head + &line("at first", own.first) + &line("after repair", own.repaired) + "\n"
}

/// The steps for each requirement, those with no relation, and the work to do.
pub fn text(derivation: &Derivation, folder: &str) -> String {
    let (with, without): (Vec<_>, Vec<_>) = derivation.entries.iter().partition(|own| !own.relations.is_empty());
    let mut text: String = with.iter().copied().map(steps).collect();
    if !without.is_empty() {
        let line = |own: &&Entry| labelled(&clean(&own.requirement.id), own.reason.as_deref().unwrap_or_default());
        text += &format!("No relation:\n{}\n", without.iter().map(line).collect::<String>());
    }
    if !derivation.work.is_empty() {
        let lines: String = derivation.work.iter().map(|own| format!("  {}\n", clean(own))).collect();
        text += &format!("Functions to implement:\n{lines}\n");
    }
    text.extend(derivation.consultation.as_ref().map(shares));
    let (relations, all) =
        (counted(derivation.relations().count(), "relation"), counted(derivation.entries.len(), "requirement"));
    text + &format!("{relations} for {} of {all}, in {}\n", with.len(), clean(folder))
}

/// The same as JSON fields.
pub fn json(derivation: &Derivation) -> Value {
    let relation = |own: &Derived| {
        let mut fields = of_relation(&own.relation, &own.checked);
        (fields["sentence"], fields["operations"]) = (own.sentence.as_str().into(), own.operations.clone().into());
        fields
    };
    let requirement = |Entry { requirement, relations, reason }: &Entry| {
        let names: Vec<_> = relations.iter().map(|own| &own.relation.name).collect();
        let place = &requirement.location;
        json!({
            "id": requirement.id,
            "text": requirement.text,
            "file": *place.file,
            "line": place.line,
            "relations": names,
            "reason": reason,
        })
    };
    let share = |own: Share| {
        json!({
            "relations": own.relations,
            "sound_relations": own.sound_relations,
            "statements": own.statements,
            "sound_statements": own.sound_statements,
        })
    };
    let model = |own: &Consultation| {
        let (first, repaired) = (share(own.first), share(own.repaired));
        json!({"name": own.model, "asked": own.asked, "unasked": own.unasked, "first": first, "repaired": repaired})
    };
    json!({
        "relations": derivation.relations().map(relation).collect::<Value>(),
        "requirements": derivation.entries.iter().map(requirement).collect::<Value>(),
        "to_implement": derivation.work,
        "model": derivation.consultation.as_ref().map(model),
    })
}

/// The result of the check in a line.
pub fn check_text(all: &[(Relation, Checked)]) -> String {
    let count = |wanted: &str| all.iter().filter(|(_, checked)| state(checked) == wanted).count();
    let (ready, incomplete, refused) = (count("ready"), count("incomplete"), count("refused"));
    format!("Checked {}: {ready} ready, {incomplete} incomplete, {refused} refused\n", counted(all.len(), "relation"))
}

/// The result of the check as JSON fields.
pub fn check_json(all: &[(Relation, Checked)]) -> Value {
    let missing: std::collections::BTreeSet<_> = all.iter().flat_map(|(_, checked)| &checked.missing).collect();
    let relations: Value = all.iter().map(|(relation, checked)| of_relation(relation, checked)).collect();
    json!({"relations": relations, "to_implement": missing})
}
