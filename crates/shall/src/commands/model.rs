//! `shall model`: the state machines.

use clap::{Args, ValueEnum};
use shall_core::{Diagnostic, Location, Lookup, closest};
use shall_model::{Choices, Machine, Variable};
use shall_project::{Basis, CONFIG_FILE, Project};
use shall_write::{models, text};

use super::lookup::wanted;
use super::{Outcome, Reporter};
use crate::args::{Destination, Inputs};
use crate::output::log;

#[derive(Debug, Args)]
pub struct ModelArgs {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    selection: Selection,
    /// The form of the report [default: that of the ending of --output, or text]
    #[arg(long, value_enum)]
    format: Option<ModelFormat>,
    #[command(flatten)]
    pub destination: Destination,
}

impl ModelArgs {
    pub fn format(&self) -> ModelFormat {
        use ModelFormat::*;
        let endings = [
            ("json", Json),
            ("mmd", Mermaid),
            ("puml", Plantuml),
            ("dot", Dot),
            ("gv", Dot),
            ("svg", Svg),
            ("scxml", Scxml),
        ];
        self.format.or_else(|| self.destination.implied(&endings)).unwrap_or_default()
    }
}

/// Which machines, and with which states.
#[derive(Debug, Args)]
pub struct Selection {
    /// Only this requirement, or the machines that it is part of (repeatable)
    #[arg(long)]
    id: Vec<String>,
    /// Make this output or named state a state variable of its machine (repeatable)
    #[arg(long, value_name = "NAME")]
    state: Vec<String>,
    /// The most states of one machine [default: 24]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    max_states: Option<u16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ModelFormat {
    #[default]
    Text,
    Json,
    Mermaid,
    Plantuml,
    /// Graphviz
    Dot,
    Svg,
    /// W3C State Chart XML, ready to run
    Scxml,
}

/// The output or named state that `--state` names.
fn variable(name: &str, basis: &Basis) -> Result<Variable, Vec<Diagnostic>> {
    let driven = shall_model::driven(&basis.specifications);
    let wanted = match basis.signals.find(name) {
        Lookup::Found(signal) => Variable::Signal(signal),
        _ => Variable::Named(name.to_lowercase()),
    };
    let is_it = |known: &&Variable| **known == wanted || **known == Variable::Named(name.to_owned());
    driven.iter().find(is_it).cloned().ok_or_else(|| {
        let names: Vec<_> = driven.iter().map(|variable| variable.name(&basis.signals)).collect();
        let help = closest(name, names.iter().map(String::as_str))
            .map_or("`shall model --format json` lists each machine's outputs".to_owned(), |near| {
                format!("did you mean `{near}`?")
            });
        let message = format!("--state: no rule drives anything called `{name}`");
        vec![Diagnostic::error("unknown-state", &Location::file(CONFIG_FILE), message).help(help)]
    })
}

impl Selection {
    /// Says of a requirement's place whether it is asked for.
    pub(super) fn requirements(&self, project: &Project) -> Result<impl Fn(usize) -> bool, Vec<Diagnostic>> {
        wanted(project, &self.id)
    }

    pub(super) fn machines(&self, project: &Project, basis: &Basis) -> Result<Vec<Machine>, Vec<Diagnostic>> {
        let is_wanted = self.requirements(project)?;
        let variables = self.state.iter().map(|name| variable(name, basis)).collect::<Result<_, _>>()?;
        let max_states = self.max_states.map_or(Choices::default().max_states, usize::from);
        let mut machines = project.machines(basis, &Choices { variables, max_states });

        machines.retain(|machine| machine.reactions.iter().any(|reaction| is_wanted(reaction.requirement)));
        Ok(machines)
    }
}

impl Reporter<'_> {
    pub(super) fn model(&self, args: &ModelArgs) -> Outcome {
        let project = self.load(&args.inputs)?;
        let formal = project.formalize(&self.bar);
        let basis = project.basis(&formal);
        let (machines, signals) = (args.selection.machines(&project, &basis)?, &*basis.signals);
        let findings: Vec<_> =
            machines.iter().flat_map(|machine| machine.findings(&project.requirements, signals)).collect();
        let diagnostics = project.relevant(project.diagnostics.iter().chain(&formal.diagnostics).chain(&findings));
        let selected = project.selected_ids();
        let is_asked_for = |id: &&str| match &args.selection.id[..] {
            [] => selected.contains(id),
            asked => asked.iter().any(|asked| asked.eq_ignore_ascii_case(id)),
        };
        let unmodelled: Vec<_> = shall_model::unmodelled(&basis.specifications).filter(is_asked_for).collect();
        let as_text = || {
            let messages = self.messages(&project, &diagnostics);
            let drawing = match args.format() {
                ModelFormat::Text | ModelFormat::Json => {
                    return messages + &text::machines(&machines, &unmodelled, signals);
                }
                ModelFormat::Mermaid => models::mermaid_states(&machines, signals),
                ModelFormat::Plantuml => models::plantuml_states(&machines, signals),
                ModelFormat::Dot => models::dot(&machines, signals),
                ModelFormat::Svg => models::svg(&machines, signals),
                ModelFormat::Scxml => models::scxml(&machines, signals, &project.settings().initial),
            };
            log(&messages);
            drawing
        };
        Ok(self.report(&diagnostics, || models::json::machines(&machines, &unmodelled, signals), as_text))
    }
}
