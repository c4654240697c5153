//! Situations in which no rule says what an output is.

use std::collections::BTreeSet;

use shall_core::rule::{Condition, Demand, Response, Rule};
use shall_core::{Diagnostic, SignalId};
use shall_english::PhraseKind;
use shall_solve::{Topic, not};

use crate::logic::{Duty, Question, settled};
use crate::subject::{Subject, driven};
use crate::words::{self, listed};
use crate::{Example, Lint};

pub(super) static LINT: Lint = Lint {
    code: "unspecified-output",
    summary: "Input ranges or enumeration values for which no rule gives an output a value.",
    explanation: "
The lint looks at outputs that levels alone decide, and shows one gap, as wide as it can. It is a warning where the
rules give different values and so seem meant to be complete, and a note where they only ever give one. Add the missing
case, say that the output is unchanged there (as in a hysteresis), or declare it unspecified.

There is no finding for an output that remembers (set by an edge, for a time, or from its own value), that a clause not
understood may drive, or that a requirement declares unspecified anywhere.",
    example: Example::of_requirements(
        &[
            "If the speed is below 50 km/h, the fan shall be 20 %.",
            "If the speed is above 60 km/h, the fan shall be 80 %.",
        ],
        "Fan is unspecified where Speed in 50 km/h..60 km/h: none of R1 and R2 applies",
    ),
    check: Some(check),
};

/// The signals of which more may be said than the understood rules do.
fn excused(subject: &Subject) -> BTreeSet<SignalId> {
    let mut ids = BTreeSet::new();
    for (at, specification) in subject.book.specifications.iter().enumerate() {
        let phrases = subject.text(at).phrases;
        if (0..phrases.len()).any(|at| words::is("unspecified", phrases, at)) || specification.suspect.is_some() {
            ids.extend(
                phrases
                    .iter()
                    .flat_map(|phrase| if let PhraseKind::Signals(ids) = &phrase.kind { &ids[..] } else { &[] }),
            );
        }
        ids.extend(specification.mentions.iter().flat_map(|(_, named)| named));
    }
    let is_unread = |rule: &Rule| !rule.unread_conditions().is_empty();
    ids.extend(subject.rules().filter(|(_, rule)| is_unread(rule)).flat_map(|(_, rule)| driven(rule)));
    ids
}

fn check(subject: &Subject) -> Vec<Diagnostic> {
    let (book, excused) = (&subject.book, excused(subject));
    let is_limit = |duty: &Duty| matches!(duty.response(), Response::Signal(_, Demand::Limit(_)));
    let remembers = |duty: &&Duty| {
        let timing = &duty.rule.timing;
        let reads_itself = matches!(duty.wanted.target, Topic::Signal(id) if duty.condition.signals().contains(&id));
        duty.condition != duty.condition.as_level()
            || duty.schedule.is_event
            || timing.lasting.is_some()
            || timing.until.is_some()
            || reads_itself
    };
    let gives_value = |duty: &&Duty| matches!(duty.response(), Response::Signal(_, Demand::Is(_) | Demand::Flashes(_)));
    let mut outputs: Vec<(Vec<&Duty>, Condition)> = Vec::new();
    for target in
        book.targets.iter().filter(|target| matches!(target.topic, Topic::Signal(id) if !excused.contains(&id)))
    {
        let duties = target.duties.iter().map(|&id| &book.duties[id]);
        let duties: Vec<&Duty> = duties.filter(|duty| !is_limit(duty) && !duty.is_at_start_up()).collect();
        if duties.iter().any(gives_value) && !duties.iter().any(remembers) {
            let covered = Condition::Any(duties.iter().map(|duty| settled(&duty.condition)).collect());
            outputs.push((duties, covered));
        }
    }
    let question = |(duties, covered): &(Vec<&Duty>, Condition)| Question {
        conditions: vec![not(covered.clone())],
        subject: duties[0].wanted.target.clone(),
        is_chained: true,
    };
    let findings = book.ask(&outputs.iter().map(question).collect::<Vec<_>>(), |at, inquiry| {
        let (duties, covered) = &outputs[at];
        let gap = book.gap_around(inquiry.solve().witness()?, covered).text(subject.signals);
        let mut requirements: Vec<usize> = duties.iter().map(|duty| duty.place.requirement).collect();
        requirements.dedup();
        let ids = listed(requirements.iter().map(|&at| subject.id(at)), "and");
        let why =
            if requirements.len() == 1 { format!("{ids} does not apply") } else { format!("none of {ids} applies") };
        let message = format!("{} is unspecified where {gap}: {why}", book.name(&duties[0].wanted.target));
        let has_several_values = duties.iter().any(|duty| duty.meaning() != duties[0].meaning());
        Some(if has_several_values {
            subject.warning(LINT.code, &requirements, message)
        } else {
            subject.note(LINT.code, &requirements, message)
        })
    });
    findings.into_iter().flatten().collect()
}
