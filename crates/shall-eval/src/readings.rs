//! The rules read from English, against rules that somebody wrote for the same sentences.
//!
//! Two readings agree if they demand the same values, at the same times, in the same situations. English leaves open
//! whether a trigger is an edge or a level and whether "not on" is a prohibition, so these differences do not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use shall_core::rule::{
    Bound, Condition, Constraint, Demand, Expr, Response, Rule, Statement, Timing, parse_statement,
};
use shall_core::{Diagnostic, Signals, ValueSet};
use shall_project::{Formal, Project};

use crate::Disagreement;

/// How many sentences were read right, declined and misread.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ReadingScore {
    /// Read whole, and as expected.
    pub right: usize,
    /// Some words were not understood, and nothing wrong was made of the rest.
    pub declined: usize,
    /// Read as something else.
    pub misread: usize,
    /// The declined and the misread ones.
    pub disagreements: Vec<Disagreement>,
}

/// One situation as a set of facts, with the levels on one signal merged into its values.
fn situation(literals: &[Condition], signals: &Signals) -> BTreeSet<String> {
    let mut values = BTreeMap::new();
    let mut facts = BTreeSet::new();
    for literal in literals {
        if let Condition::Edge { signal, from: Some(from), .. } = literal {
            facts.insert(format!(
                "{signal:?} was {:?}",
                from.constant_values().map(|set| signals[*signal].restrict(&set))
            ));
        }
        match &literal.as_level() {
            Condition::Level(Expr::Signal(signal), constraint) if let Some(set) = constraint.constant_values() => {
                let known = values.entry(*signal).or_insert_with(ValueSet::all);
                *known = signals[*signal].restrict(&known.intersection(&set));
            }
            Condition::Held(inner, bound, time) => {
                facts.insert(format!(
                    "{:?} for {:?} {time}",
                    situation(inner.conjuncts(), signals),
                    matches!(bound, Bound::AtMost | Bound::LessThan)
                ));
            }
            other => drop(facts.insert(other.text(signals))),
        }
    }
    facts.extend(values.iter().map(|(signal, set)| format!("{signal:?} in {set:?}")));
    facts
}

fn situations(condition: &Condition, signals: &Signals) -> BTreeSet<BTreeSet<String>> {
    // "Is not X" is one alternative and a list of the other labels is several, so both are spelt out.
    let spelt_out = condition.map_leaves(&|leaf| match leaf.as_level() {
        Condition::Level(Expr::Signal(signal), constraint)
            if signals[signal].enumerated && !matches!(leaf, Condition::Edge { from: Some(_), .. }) =>
        {
            let labels = signals[signal]
                .labels
                .iter()
                .filter(|label| constraint.constant_values().is_some_and(|set| set.contains(label.value)));
            let each: Vec<_> = labels.map(|label| Condition::level(signal, Constraint::equal(label.value))).collect();
            if each.is_empty() { leaf.clone() } else { Condition::any(each) }
        }
        _ => leaf.clone(),
    });
    let all = spelt_out.alternatives(signals).unwrap_or_default();
    let impossible = format!("in {:?}", ValueSet::default());
    all.iter()
        .map(|literals| situation(literals, signals))
        .filter(|facts| facts.iter().all(|fact| !fact.ends_with(&impossible)))
        .collect()
}

/// Each thing that a rule demands in each of its situations.
fn demands(rule: &Rule, signals: &Signals) -> BTreeSet<String> {
    let until = rule.timing.until.as_ref().map(|until| situations(until, signals));
    let Timing { immediately, within, after, lasting, tolerance, .. } = &rule.timing;
    let stated = [
        Some(String::new()),
        immediately.then(|| "immediately".to_owned()),
        within.map(|time| format!("within {time}")),
        after.map(|time| format!("after {time} ± {tolerance:?}")),
        lasting.map(|lasting| format!("{lasting:?} ± {tolerance:?}")),
        until.map(|until| format!("until {until:?}")),
    ];
    let times: Vec<_> = stated.into_iter().flatten().collect();
    let mut all = BTreeSet::new();
    for response in &rule.responses {
        let (earlier, demanded) = match response {
            Response::Unread(_) => continue,
            Response::Signal(signal, demand)
                if let Some(set) = demand.constraint().and_then(|constraint| constraint.constant_values()) =>
            {
                let earlier = if let Demand::Changes(from, _) = demand {
                    Condition::level(*signal, from.clone())
                } else {
                    Condition::ALWAYS
                };
                (earlier, format!("{signal:?} in {:?}", signals[*signal].restrict(&set)))
            }
            Response::Signal(signal, Demand::Limit(limit)) => {
                (Condition::ALWAYS, Response::Signal(*signal, Demand::Is(limit.clone())).text(signals))
            }
            other => (Condition::ALWAYS, other.text(signals)),
        };
        let each = situations(&Condition::all([rule.condition(), earlier]), signals);
        all.extend(
            each.iter()
                .flat_map(|situation| times.iter().map(move |time| (situation, time)))
                .map(|(situation, time)| format!("{situation:?} {demanded} {time}")),
        );
    }
    all
}

fn meaning<'a>(statements: impl Iterator<Item = &'a Statement>, signals: &Signals) -> BTreeSet<String> {
    statements
        .flat_map(|statement| {
            if let Statement::Rule(rule) = statement {
                demands(rule, signals)
            } else {
                [statement.text(signals)].into()
            }
        })
        .collect()
}

pub(crate) fn score(project: &Project, formal: &Formal, diagnostics: &mut Vec<Diagnostic>) -> Option<ReadingScore> {
    let signals = &project.signals;
    let mut score = ReadingScore::default();
    for (requirement, formalized) in project.requirements.iter().zip(&formal.requirements) {
        let Some((_, written)) = requirement.attributes.iter().find(|(name, _)| name == "meaning") else { continue };
        let expected: Result<Vec<_>, _> =
            written.split(" ; ").map(|rule| parse_statement(rule, &project.names())).collect();
        let refuse = |error: shall_core::rule::RuleError| {
            diagnostics.push(Diagnostic::error(
                "bad-rule",
                &requirement.location,
                format!("the meaning of {}: {}", requirement.id, error.message),
            ));
        };
        let Ok(expected) = expected.map_err(refuse) else { continue };
        let (expected, found) = (meaning(expected.iter(), signals), meaning(formalized.readable(), signals));
        let (count, kind) = match formalized.status() {
            "complete" if found == expected => {
                score.right += 1;
                continue;
            }
            "partial" | "none" if found.is_subset(&expected) => (&mut score.declined, "declined"),
            _ => (&mut score.misread, "misread"),
        };
        *count += 1;
        score.disagreements.push(Disagreement {
            requirement: requirement.id.clone(),
            test: None,
            expected: written.clone(),
            found: formalized
                .reading
                .statements
                .iter()
                .map(|statement| statement.text(signals))
                .collect::<Vec<_>>()
                .join(" ; "),
            note: format!("{kind}: {}", requirement.text),
        });
    }
    (score.right + score.declined + score.misread > 0).then_some(score)
}

impl fmt::Display for ReadingScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { right, declined, misread, .. } = self;
        write!(f, "Readings: of {}, {right} right, {declined} declined, {misread} misread.", right + declined + misread)
    }
}
