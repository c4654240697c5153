//! `shall formalize`: the rules of each requirement, and its model.

use serde_json::Value;
use shall_core::Signals;
use shall_write::models::{self, Modelled};
use shall_write::{json, text};

use super::lookup::find_all;
use super::{Outcome, Reporter};
use crate::args::{Inputs, RulesFormat};

impl Reporter<'_> {
    pub(super) fn formalize(&self, inputs: &Inputs, ids: &[String], format: RulesFormat) -> Outcome {
        let project = self.load(inputs)?;
        let chosen = if ids.is_empty() { project.selected() } else { find_all(&project, ids)? };
        let formal = project.formalize(&self.bar);
        let diagnostics = project.relevant(project.diagnostics.iter().chain(&formal.diagnostics));
        let drawn = |write: fn(&[Modelled], &Signals) -> String| {
            let basis = project.basis(&formal);
            let models = basis.requirement_models();
            let each = chosen.iter().map(|&index| (&project.requirements[index], &models[index]));
            write(&each.filter(|(_, model)| !model.interactions.is_empty()).collect::<Vec<_>>(), &basis.signals)
        };
        let as_text = || match format {
            RulesFormat::Rules => shall_write::rule_file(&project, &formal, &chosen),
            RulesFormat::Smtlib => {
                shall_write::smtlib(&project.specifications(&formal), &project.signals, project.settings(), &chosen)
            }
            RulesFormat::Irdl => drawn(models::irdl),
            RulesFormat::Mermaid => drawn(models::mermaid_sequences),
            RulesFormat::Plantuml => drawn(models::plantuml_sequences),
            _ => self.messages(&project, &diagnostics) + &text::formalize(&project, &formal, &chosen),
        };
        let as_json = || {
            let (mut body, basis) = (json::formalize(&project, &formal, &chosen), project.basis(&formal));
            let models = basis.requirement_models();
            for (entry, &index) in body["requirements"].as_array_mut().into_iter().flatten().zip(&chosen) {
                if let Value::Object(fields) = entry {
                    fields.insert("entities".to_owned(), models::json::entities(&models[index], &basis.signals));
                }
            }
            body
        };
        Ok(self.report(&diagnostics, as_json, as_text))
    }
}
