//! Finds the signals that a text may speak of, and the requirements with trusted rules that resemble it.

use shall_core::SignalId;
use shall_english::{Bm25, stems};
use shall_project::{Formal, Origin, Project};

const MAX_SIGNALS: usize = 16;
const MAX_EXAMPLES: usize = 3;
const MAX_EXAMPLE_BYTES: usize = 400;
/// How much more an example counts whose rules a person has written or accepted.
const APPROVED_WEIGHT: f64 = 2.0;

pub(super) struct Retrieval {
    ids: Vec<SignalId>,
    signals: Bm25,
    /// The index and the weight of each requirement that can serve as an example.
    trusted: Vec<(usize, f64)>,
    texts: Bm25,
}

/// The documents that share a word with a text, the best first.
fn ranked(index: &Bm25, text: &str, weight: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut scores = std::collections::BTreeMap::new();
    for stem in stems(text).into_iter().collect::<std::collections::BTreeSet<_>>() {
        index
            .scores(stem)
            .for_each(|(document, score)| *scores.entry(document).or_insert(0.0) += score * weight(document));
    }
    let mut scores: Vec<(usize, f64)> = scores.into_iter().collect();
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    scores.into_iter().map(|(document, _)| document).collect()
}

impl Retrieval {
    pub(super) fn new(project: &Project, formal: &Formal) -> Self {
        let (ids, documents): (Vec<_>, Vec<_>) = project
            .signals
            .iter()
            .map(|(id, signal)| {
                let labels: Vec<_> = signal.labels.iter().map(|label| label.name.as_str()).collect();
                (id, stems(&format!("{} {} {}", signal.name, signal.description, labels.join(" "))))
            })
            .unzip();
        let each = formal.requirements.iter().enumerate();
        let trusted: Vec<_> = each
            .filter(|(index, one)| {
                one.status() == "complete" && project.requirements[*index].text.len() <= MAX_EXAMPLE_BYTES
            })
            .map(|(index, one)| (index, if matches!(one.origin, Origin::Hand(_)) { APPROVED_WEIGHT } else { 1.0 }))
            .collect();
        let texts: Vec<_> = trusted.iter().map(|&(index, _)| stems(&project.requirements[index].text)).collect();
        Self { ids, signals: Bm25::new(&documents), trusted, texts: Bm25::new(&texts) }
    }

    /// The signals that are `known` to be meant, and then those that fit a text best. A small database is given whole.
    pub(super) fn signals(&self, text: &str, known: &[SignalId]) -> Vec<SignalId> {
        let found = ranked(&self.signals, text, |_| 1.0).into_iter().map(|document| self.ids[document]);
        let rest = self.ids.iter().copied().filter(|_| self.ids.len() <= MAX_SIGNALS);
        let mut seen = std::collections::BTreeSet::new();
        known
            .iter()
            .copied()
            .chain(found)
            .chain(rest)
            .filter(|&id| seen.insert(id))
            .take(MAX_SIGNALS.max(known.len()))
            .collect()
    }

    /// Other requirements to show as examples, the most similar last, where a model heeds it most.
    pub(super) fn examples(&self, project: &Project, index: usize) -> Vec<usize> {
        let text = &project.requirements[index].text;
        let similar = ranked(&self.texts, text, |document| self.trusted[document].1)
            .into_iter()
            .map(|document| self.trusted[document].0);
        let mut chosen: Vec<_> =
            similar.filter(|&other| project.requirements[other].text != *text).take(MAX_EXAMPLES).collect();
        chosen.reverse();
        chosen
    }
}
