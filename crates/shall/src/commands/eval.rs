//! `shall eval`: judges of coverage, measured side by side.

use clap::{Args, ValueEnum};
use serde_json::json;
use shall_assist::{Background, Method, ModelJudge};
use shall_eval::trial::{Compound, Judge, Plan, Source, Trial};
use shall_write::text;

use super::llm::{LlmArgs, Models, needs_model};
use super::lookup::errors;
use super::{Outcome, Reporter};
use crate::args::{Destination, Inputs};
use crate::output::log;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum EvalFormat {
    Text,
    Json,
    /// One page with charts that works offline
    Html,
}

/// What one name in a flag stands for.
type Named<T> = std::vec::Vec<T>;

#[derive(Debug, Args)]
pub struct EvalArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// all, engine, engine-partial, baseline; with a model zero-shot, two-shot, functions, functions-window,
    /// reformulation or self-consistency, each also with +signals and +docs [default: engine,baseline, and zero-shot with a model]
    #[arg(long, value_name = "JUDGE,...", value_delimiter = ',', value_parser = Judge::named)]
    judge: Vec<Named<Judge>>,
    /// all, links, synthetic, or one of synthetic-1, synthetic-2 and synthetic-4, each also with -noisy
    #[arg(long, value_name = "SET,...", value_delimiter = ',', value_parser = Source::named, default_value = "all")]
    data: Vec<Named<Source>>,
    /// all, none, or perturbations such as replace-values; A+B applies one after the other
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = Compound::named, default_value = "all")]
    perturb: Vec<Named<Compound>>,
    /// The seed of every random choice
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// At most this many covering pairs in a data set, and requirements for --proposals
    #[arg(long, value_name = "N")]
    sample: Option<std::num::NonZeroUsize>,
    /// Only tests with at most this many steps
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// The attribute of requirements that holds their quality class
    #[arg(long, value_name = "NAME", default_value = "quality")]
    quality: String,
    /// Also measure the models' proposals, on requirements whose rules are known
    #[arg(long)]
    proposals: bool,
    /// Also time the judges that need no model; two runs then differ
    #[arg(long)]
    timed: bool,
    /// The form of the report [default: that of the ending of --output, or text]
    #[arg(long, value_enum)]
    format: Option<EvalFormat>,
    #[command(flatten)]
    pub destination: Destination,
    #[command(flatten)]
    llm: LlmArgs,
}

fn each_once<T: Clone + PartialEq>(named: &[Named<T>]) -> Vec<T> {
    let all = named.concat();
    all.iter().enumerate().filter(|(index, one)| !all[..*index].contains(one)).map(|(_, one)| one.clone()).collect()
}

impl EvalArgs {
    pub fn format(&self) -> EvalFormat {
        let endings = [("json", EvalFormat::Json), ("html", EvalFormat::Html), ("htm", EvalFormat::Html)];
        self.format.or_else(|| self.destination.implied(&endings)).unwrap_or(EvalFormat::Text)
    }

    fn plan(&self, models: &Models) -> Plan {
        let zero_shot = Judge::Model(ModelJudge { method: Method::ZeroShot, has_signals: false, has_docs: false });
        let usual = [Judge::Engine, Judge::Baseline].into_iter().chain(models.clients.first().map(|_| zero_shot));
        Plan {
            sources: each_once(&self.data),
            perturbations: each_once(&self.perturb),
            judges: if self.judge.is_empty() { usual.collect() } else { each_once(&self.judge) },
            seed: self.seed,
            sample: self.sample.map(Into::into),
            max_steps: self.max_steps,
            quality: self.quality.clone(),
            has_proposals: self.proposals,
            is_timed: self.timed,
            has_scripts: self.destination.all,
        }
    }
}

impl Reporter<'_> {
    pub(super) fn eval(&self, args: &EvalArgs) -> Outcome {
        let project = self.load(&args.inputs)?;
        let mut found = Vec::new();
        let models = args.llm.models(&project, &args.inputs.folder, true, &mut found)?;
        let plan = args.plan(&models);
        let asks = plan.judges.iter().any(|judge| matches!(judge, Judge::Model(_)));
        if models.clients.is_empty() && (asks || args.proposals) {
            return Err(needs_model(if asks { "--judge" } else { "--proposals" }, found));
        }
        let formal = project.formalize(&self.bar);
        let background = Background::new(&project.signals, &models.documentation);
        let trial = Trial::run(&project, &formal, &plan, (&models.clients, &background), &self.bar, &mut found);
        self.bar.clear();
        found.extend(models.conclude(trial.usage, &trial.failures));
        let diagnostics: Vec<_> = errors(&project).chain(&found).collect();
        if args.format() == EvalFormat::Html {
            log(&text::diagnostics(None, &found, true));
            return Ok(self.export(&diagnostics, trial.page()));
        }
        let as_text = || self.messages(&project, &diagnostics) + &trial.text(self.destination.all);
        Ok(self.report(&diagnostics, || json!(trial), as_text))
    }
}
