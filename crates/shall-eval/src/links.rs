//! The tests found related to each requirement, against the links that their authors made.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use shall_core::Diagnostic;
use shall_project::Project;
use shall_read::{Options, Source, read_links};
use shall_verify::{Coverage, Verdict};

use crate::Disagreement;

const SEEDS: u64 = 10;
/// How many unlinked tests are drawn for each link.
const NEGATIVES: usize = 2;

/// The outcomes of yes-or-no decisions.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Counts {
    pub true_positives: usize,
    pub false_positives: usize,
    pub false_negatives: usize,
}

impl Counts {
    /// The harmonic mean of precision and sensitivity.
    pub fn f1(self) -> f64 {
        2.0 * self.true_positives as f64
            / (2 * self.true_positives + self.false_positives + self.false_negatives).max(1) as f64
    }
}

/// How the related pairs (covered, partial, contradicted or likely) compare with the links.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LinkScore {
    /// Over all pairs of a requirement and a test.
    pub all_pairs: Counts,
    /// F1 over all pairs.
    pub f1_all_pairs: f64,
    /// F1 over each link and two random unlinked tests of its requirement: the mean of ten seeds.
    pub f1_sampled: f64,
    /// The links that were not found.
    pub disagreements: Vec<Disagreement>,
}

pub(crate) fn score(
    source: &Source,
    project: &Project,
    coverage: &Coverage,
    diagnostics: &mut Vec<Diagnostic>,
) -> LinkScore {
    let found = read_links(source, &Options::default());
    diagnostics.extend(found.diagnostics);
    let links: BTreeSet<_> = project.resolve_links(&found.items, diagnostics).into_iter().collect();
    let is_related =
        |verdict| matches!(verdict, Verdict::Covered | Verdict::Partial | Verdict::Contradicted | Verdict::Likely);
    let pairs = coverage
        .requirements
        .iter()
        .enumerate()
        .flat_map(|(index, judged)| judged.pairs.iter().map(move |pair| (index, pair)));
    let related: BTreeSet<_> =
        pairs.filter(|(_, pair)| is_related(pair.verdict)).map(|(index, pair)| (index, pair.test)).collect();
    let true_positives = links.intersection(&related).count();
    let all_pairs = Counts {
        true_positives,
        false_positives: related.len() - true_positives,
        false_negatives: links.len() - true_positives,
    };
    let sampled = |seed: u64| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let draw = |&(requirement, _): &(usize, usize)| {
            let unlinked =
                (0..project.timelines.len()).map(|test| (requirement, test)).filter(|pair| !links.contains(pair));
            rng.choose_multiple(unlinked, NEGATIVES)
        };
        Counts {
            false_positives: links.iter().flat_map(draw).filter(|pair| related.contains(pair)).count(),
            ..all_pairs
        }
        .f1()
    };
    let missed = links.difference(&related).map(|&(requirement, test)| Disagreement {
        requirement: project.requirements[requirement].id.clone(),
        test: Some(project.timelines[test].id.clone()),
        expected: "a link".to_owned(),
        found: "none".to_owned(),
        note: format!("The requirement is {}.", coverage.requirements[requirement].verdict.word()),
    });
    LinkScore {
        all_pairs,
        f1_all_pairs: all_pairs.f1(),
        f1_sampled: (0..SEEDS).map(sampled).sum::<f64>() / SEEDS as f64,
        disagreements: missed.collect(),
    }
}

impl fmt::Display for LinkScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { true_positives, false_positives, false_negatives } = self.all_pairs;
        writeln!(
            f,
            "Links:  {true_positives} of {} found, with {false_positives} other pairs related.",
            true_positives + false_negatives
        )?;
        write!(
            f,
            "        F1 {:.2} against two random unlinked tests for each link, {:.2} over all pairs.",
            self.f1_sampled, self.f1_all_pairs
        )
    }
}
