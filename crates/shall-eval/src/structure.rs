//! The structure of sentences, against cause-effect graphs in the JSON form of the CiRA project.
//!
//! A sentence agrees if it has as many causes, in the same order and with the same "and", "or" and "not" over them, and
//! as many effects, each with the same sign. This needs no signals: it looks at clauses that were not understood.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use shall_core::rule::{Condition, Response, Statement};
use shall_project::{Formal, Project};

use crate::Disagreement;

const MAX_CAUSES: usize = 12;

/// How many sentences have the structure of their graph.
#[derive(Clone, Debug, Default, Serialize)]
pub struct StructureScore {
    /// The sentences that have a graph.
    pub sentences: usize,
    /// Those that agree with it.
    pub agreeing: usize,
    /// The others.
    pub disagreements: Vec<Disagreement>,
}

#[derive(Deserialize)]
struct Gold {
    sentence: String,
    graph: Graph,
}

#[derive(Deserialize)]
struct Graph {
    nodes: Vec<Node>,
    root: String,
    edges: Vec<Edge>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    conjunction: Option<bool>,
    variable: Option<String>,
    condition: Option<String>,
}

#[derive(Deserialize)]
struct Edge {
    origin: String,
    target: String,
    negated: bool,
}

/// A formula over clauses, each known by where it stands in the sentence.
#[derive(Debug)]
enum Formula {
    Clause(usize),
    Not(Box<Formula>),
    Joined(bool, Vec<Formula>),
}

impl Formula {
    fn negated_if(self, negate: bool) -> Self {
        if negate { Self::Not(Box::new(self)) } else { self }
    }

    fn places(&self) -> Vec<usize> {
        match self {
            Self::Clause(place) => vec![*place],
            Self::Not(inner) => inner.places(),
            Self::Joined(_, parts) => parts.iter().flat_map(Self::places).collect(),
        }
    }

    fn holds(&self, truth: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Self::Clause(place) => truth(*place),
            Self::Not(inner) => !inner.holds(truth),
            Self::Joined(true, parts) => parts.iter().all(|part| part.holds(truth)),
            Self::Joined(false, parts) => parts.iter().any(|part| part.holds(truth)),
        }
    }

    /// For each assignment to the causes in the order of the sentence, whether each effect comes about.
    fn table(&self, effects: &[bool]) -> String {
        let mut places = self.places();
        places.sort_unstable();
        places.truncate(MAX_CAUSES);
        let row = |bits: usize| {
            let holds = self.holds(&|place| {
                places.iter().position(|known| *known == place).is_some_and(|index| bits >> index & 1 == 1)
            });
            effects.iter().map(|negated| if holds != *negated { '1' } else { '0' }).collect::<String>()
        };
        (0..1 << places.len()).map(row).collect::<Vec<_>>().join(" ")
    }
}

impl Gold {
    fn formula(&self, id: &str, depth: usize) -> Option<Formula> {
        let node = self.graph.nodes.iter().find(|node| node.id == id).filter(|_| depth < MAX_CAUSES)?;
        let Some(is_and) = node.conjunction else {
            // A condition's words may stand twice in a sentence, so they are looked for from its subject on.
            let subject = node.variable.as_ref().and_then(|words| self.sentence.find(words)).unwrap_or(0);
            let last_word = node.condition.as_ref().and_then(|words| words.rsplit(' ').next());
            return Some(Formula::Clause(
                subject + last_word.and_then(|word| self.sentence[subject..].find(word)).unwrap_or(0),
            ));
        };
        let inputs = self.graph.edges.iter().filter(|edge| edge.target == id);
        Some(Formula::Joined(
            is_and,
            inputs
                .map(|edge| Some(self.formula(&edge.origin, depth + 1)?.negated_if(edge.negated)))
                .collect::<Option<_>>()?,
        ))
    }

    fn table(&self) -> Option<String> {
        let effects: Vec<_> =
            self.graph.edges.iter().filter(|edge| edge.origin == self.graph.root).map(|edge| edge.negated).collect();
        Some(self.formula(&self.graph.root, 0)?.table(&effects))
    }
}

fn is_negative(clause: &str) -> bool {
    clause.split(' ').any(|word| word == "not" || word == "no")
}

fn formula(condition: &Condition, text: &str) -> Option<Formula> {
    let each = |parts: &[Condition]| parts.iter().map(|part| formula(part, text)).collect::<Option<_>>();
    Some(match condition {
        Condition::Unread(words) => Formula::Clause(text.find(words)?).negated_if(is_negative(words)),
        Condition::Not(inner) => formula(inner, text)?.negated_if(true),
        Condition::All(parts) => Formula::Joined(true, each(parts)?),
        Condition::Any(parts) => Formula::Joined(false, each(parts)?),
        _ => return None,
    })
}

fn table(statements: &[Statement], text: &str) -> Option<String> {
    let [Statement::Rule(rule)] = statements else { return None };
    let effects: Vec<_> = rule
        .responses
        .iter()
        .map(|response| matches!(response, Response::Unread(words) if is_negative(words)))
        .collect();
    Some(formula(&rule.condition(), text)?.table(&effects))
}

pub(crate) fn score(folder: &Path, project: &Project, formal: &Formal) -> Option<StructureScore> {
    let mut score = StructureScore::default();
    for (requirement, formalized) in project.requirements.iter().zip(&formal.requirements).filter(|_| folder.is_dir()) {
        let source = crate::load(&folder.join(format!("{}.json", requirement.id.replace(['/', '\\'], "_"))));
        let Some(expected) = source.and_then(|source| serde_json::from_slice::<Gold>(&source.bytes).ok()?.table())
        else {
            continue;
        };
        let statements = &formalized.reading.statements;
        let found = table(statements, &requirement.text).unwrap_or_default();
        score.sentences += 1;
        score.agreeing += usize::from(found == expected);
        let note = statements.iter().map(|statement| statement.text(&project.signals)).collect::<Vec<_>>().join(" ; ");
        score.disagreements.extend((found != expected).then(|| Disagreement {
            requirement: requirement.id.clone(),
            test: None,
            expected,
            found,
            note,
        }));
    }
    (score.sentences > 0).then_some(score)
}

impl fmt::Display for StructureScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Structure: {} of {} sentences have the causes and effects of their graph.",
            self.agreeing, self.sentences
        )
    }
}
