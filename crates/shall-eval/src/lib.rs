//! Scores the program against corpora with known answers, and measures any judge in a [`trial`].
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! ```
//! let counts = shall_eval::Counts { true_positives: 3, false_positives: 1, false_negatives: 1 };
//! assert_eq!(counts.f1(), 0.75);
//! ```

mod entities;
mod labels;
mod links;
mod readings;
mod structure;
pub mod trial;

use std::fmt;
use std::path::Path;

use serde::Serialize;
use shall_core::Diagnostic;
use shall_disk::shown;
use shall_project::{Formal, Project};
use shall_read::Source;
use shall_verify::Coverage;

pub use self::entities::{Averages, EntityScore, Measures};
pub use self::labels::LabelScore;
pub use self::links::{Counts, LinkScore};
pub use self::readings::ReadingScore;
pub use self::structure::StructureScore;

/// One answer that differs from the corpus's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Disagreement {
    /// The requirement's id.
    pub requirement: String,
    /// The test's id, where the answer is about a pair.
    pub test: Option<String>,
    /// The corpus's answer.
    pub expected: String,
    /// The program's.
    pub found: String,
    /// The program's reason, or the kind of disagreement.
    pub note: String,
}

/// The scores for whichever answers a corpus has.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Score {
    /// Against verdicts in `labels.csv`.
    pub labels: Option<LabelScore>,
    /// Against the links in `claims.csv`.
    pub links: Option<LinkScore>,
    /// Against rules in a `meaning` column of the requirements.
    pub readings: Option<ReadingScore>,
    /// Against cause-effect graphs in `gold/`.
    pub structure: Option<StructureScore>,
    /// Against the entities in `entities.csv`.
    pub entities: Option<EntityScore>,
}

/// The files with a corpus's answers. One that does not exist is not scored.
pub struct Answers<'a> {
    /// Verdicts: the columns `requirement`, `test` and `verdict`.
    pub labels: &'a Path,
    /// True links: the columns `requirement` and `test`.
    pub claims: &'a Path,
    /// A folder of cause-effect graphs, one `ID.json` to a requirement.
    pub gold: &'a Path,
    /// Expected entities: the column `requirement`, and one for each kind.
    pub entities: &'a Path,
}

fn load(path: &Path) -> Option<Source> {
    std::fs::read(path).ok().map(|bytes| Source::new(&shown(path), bytes))
}

impl Score {
    /// Compares a project's results with its answers.
    pub fn new(
        project: &Project,
        formal: &Formal,
        coverage: &Coverage,
        answers: &Answers,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            labels: load(answers.labels).and_then(|source| {
                labels::score(&source, project, coverage).map_err(|error| diagnostics.push(error)).ok()
            }),
            links: load(answers.claims).map(|source| links::score(&source, project, coverage, diagnostics)),
            readings: readings::score(project, formal, diagnostics),
            structure: structure::score(answers.gold, project, formal),
            entities: load(answers.entities).and_then(|source| entities::score(&source, project, formal, diagnostics)),
        }
    }

    /// Whether the corpus had no answers at all.
    pub fn is_empty(&self) -> bool {
        self.labels.is_none()
            && self.links.is_none()
            && self.readings.is_none()
            && self.structure.is_none()
            && self.entities.is_none()
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { requirement, expected, found, note, .. } = self;
        match &self.test {
            Some(test) => writeln!(f, "  {requirement} {test}: expected {expected}, found {found}. {note}"),
            None => writeln!(f, "  {requirement} {note}\n    expected {expected}\n    found    {found}"),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.labels.as_ref().map(|score| (score.to_string(), &score.disagreements)),
            self.links.as_ref().map(|score| (score.to_string(), &score.disagreements)),
            self.readings.as_ref().map(|score| (score.to_string(), &score.disagreements)),
            self.structure.as_ref().map(|score| (score.to_string(), &score.disagreements)),
            self.entities.as_ref().map(|score| (score.to_string(), &score.disagreements)),
        ];
        for (_, disagreements) in parts.iter().flatten() {
            disagreements.iter().try_for_each(|disagreement| disagreement.fmt(f))?;
        }
        parts.iter().flatten().try_for_each(|(summary, _)| writeln!(f, "{summary}"))
    }
}
