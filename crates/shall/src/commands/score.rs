//! `shall score`: a corpus against its known answers.

use std::path::{Path, PathBuf};

use serde_json::json;
use shall_core::{Diagnostic, Location};
use shall_disk::shown;
use shall_eval::{Answers, Score};
use shall_write::text;

use super::{Outcome, Reporter};
use crate::args::Inputs;

impl Reporter<'_> {
    pub(super) fn score(&self, inputs: &Inputs, [labels, claims, entities]: [&Option<PathBuf>; 3]) -> Outcome {
        let no_answers =
            |path: &Path, message: &str| vec![Diagnostic::error("no-answers", &Location::file(shown(path)), message)];
        if let Some(missing) = [labels, claims, entities].into_iter().flatten().find(|path| !path.is_file()) {
            return Err(no_answers(missing, "there is no such file"));
        }
        let project = self.load(inputs)?;
        let formal = project.formalize(&self.bar);
        let checked = project.check(&formal, &self.bar);
        let [labels, claims, entities] = [(labels, "labels.csv"), (claims, "claims.csv"), (entities, "entities.csv")]
            .map(|(given, usual)| given.clone().unwrap_or_else(|| inputs.folder.join(usual)));
        let mut found = project.diagnostics.clone();
        let score = Score::new(
            &project,
            &formal,
            &checked.coverage,
            &Answers { labels: &labels, claims: &claims, entities: &entities, gold: &inputs.folder.join("gold") },
            &mut found,
        );
        if score.is_empty() && found.is_empty() {
            return Err(no_answers(
                &inputs.folder,
                "this corpus has no labels.csv, claims.csv, entities.csv, gold folder or `meaning` column to score against",
            ));
        }
        let as_text = || score.to_string().lines().map(|line| text::clean(line) + "\n").collect();
        Ok(self.report(&found.iter().collect::<Vec<_>>(), || json!(score), as_text))
    }
}
