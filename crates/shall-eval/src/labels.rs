//! Verdicts for pairs, against their labels.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use shall_core::Diagnostic;
use shall_project::Project;
use shall_read::table::{Row, read_tables};
use shall_read::{Options, Source};
use shall_verify::{Coverage, Verdict};

use crate::Disagreement;

/// How the verdicts compare with the labels. Pairs labelled `unsure` are left out.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LabelScore {
    /// The pairs labelled covered or partial.
    pub positive: usize,
    /// Of those, the ones with exactly that verdict.
    pub exact: usize,
    /// Of those, the ones found covered or partial.
    pub recognised: usize,
    /// Labelled pairs found covered against their label.
    pub falsely_covered: usize,
    /// Pairs with no label that are found covered.
    pub unlabelled_covered: usize,
    /// Pairs that are found contradicted and not so labelled.
    pub unexpectedly_contradicted: usize,
    /// Each difference, and each unlabelled pair that is covered or contradicted.
    pub disagreements: Vec<Disagreement>,
}

pub(crate) fn score(source: &Source, project: &Project, coverage: &Coverage) -> Result<LabelScore, Diagnostic> {
    let tables = read_tables(source, &Options::default())?;
    let header = |row: &Row| Some([row.column(&["requirement"])?, row.column(&["test"])?, row.column(&["verdict"])?]);
    let missing = || {
        Diagnostic::error(
            "no-header",
            &source.location,
            "a labels file has the columns `requirement`, `test` and `verdict`",
        )
    };
    let ([requirement, test, verdict], _, rows) =
        tables.iter().find_map(|table| table.under_header(header)).ok_or_else(missing)?;
    let mut pairs: BTreeMap<_, (Option<&str>, Option<&shall_verify::Pair>)> =
        rows.iter().map(|row| ((row.cell(requirement), row.cell(test)), (Some(row.cell(verdict)), None))).collect();
    for (requirement, judged) in project.requirements.iter().zip(&coverage.requirements) {
        judged.pairs.iter().for_each(|pair| {
            pairs.entry((&requirement.id, &project.timelines[pair.test].id)).or_default().1 = Some(pair)
        });
    }
    let mut score = LabelScore::default();
    for ((requirement, test), (label, pair)) in pairs.into_iter().filter(|(_, (label, _))| *label != Some("unsure")) {
        let (expected, found) = (label.and_then(Verdict::parse), pair.map(|pair| pair.verdict));
        let is_positive = |verdict: Option<Verdict>| matches!(verdict, Some(Verdict::Covered | Verdict::Partial));
        score.positive += usize::from(is_positive(expected));
        score.exact += usize::from(is_positive(expected) && expected == found);
        score.recognised += usize::from(is_positive(expected) && is_positive(found));
        let is_unexpected = |verdict| found == Some(verdict) && expected != found;
        score.falsely_covered += usize::from(is_unexpected(Verdict::Covered) && label.is_some());
        score.unlabelled_covered += usize::from(is_unexpected(Verdict::Covered) && label.is_none());
        score.unexpectedly_contradicted += usize::from(is_unexpected(Verdict::Contradicted));
        let shows_nothing = !is_positive(found) && found != Some(Verdict::Contradicted);
        let agrees = expected == found
            || (shows_nothing && matches!(expected, None | Some(Verdict::Uncovered)))
            || (label.is_none() && found == Some(Verdict::Partial));
        score.disagreements.extend((!agrees).then(|| Disagreement {
            requirement: requirement.to_owned(),
            test: Some(test.to_owned()),
            expected: label.unwrap_or("no label").to_owned(),
            found: found.map_or("nothing", Verdict::word).to_owned(),
            note: pair.map(|pair| pair.reason.clone()).unwrap_or_default(),
        }));
    }
    Ok(score)
}

impl fmt::Display for LabelScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Labels: of {} pairs labelled covered or partial, {} are one of the two, and {} exactly as labelled.",
            self.positive, self.recognised, self.exact
        )?;
        write!(
            f,
            "        {} falsely covered, {} covered with no label, {} contradicted and not so labelled.",
            self.falsely_covered, self.unlabelled_covered, self.unexpectedly_contradicted
        )
    }
}
