//! Asks a language model about what a check has left open.

use clap::Args;
use shall_assist::{Background, ModelJudge, Proposer, second_opinions};
use shall_core::{Diagnostic, Location};
use shall_llm::Usage;
use shall_project::{Checked, Formal, Project, Request};
use shall_write::{Advice, SecondOpinion};

use super::Reporter;
use super::llm::{HEADING, LlmArgs, needs_model};

#[derive(Debug, Args)]
pub struct AdviceArgs {
    #[command(flatten)]
    llm: LlmArgs,
    /// The most things to ask for proposals on, and the most pairs to ask for opinions on
    #[arg(long, value_name = "N", default_value_t = 100, help_heading = HEADING)]
    llm_limit: usize,
}

impl AdviceArgs {
    /// Whether the flags or the project name a model at all. This reads no input but the settings.
    pub(super) fn is_wanted(&self, request: &Request) -> bool {
        self.llm.names_a_model() || request.has_llm()
    }
}

/// A checked project.
pub(super) struct Matter<'a> {
    pub request: &'a Request,
    pub project: &'a Project,
    pub formal: &'a Formal<'a>,
    pub checked: &'a Checked,
}

impl Reporter<'_> {
    /// What the model has to say, if one is switched on. Its proposals are kept for `review`.
    pub(super) fn advise(
        &self,
        Matter { request, project, formal, checked }: Matter,
        args: &AdviceArgs,
        judge: Option<ModelJudge>,
    ) -> Result<(Option<Advice>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        let models = args.llm.models(project, &request.folder, false, &mut diagnostics)?;
        let Some(client) = models.clients.first() else {
            return if judge.is_some() {
                Err(needs_model("--second-opinion", diagnostics))
            } else {
                Ok((None, diagnostics))
            };
        };
        let (model, background) = (client.model().to_owned(), Background::new(&project.signals, &models.documentation));
        let (mut usage, mut failures, mut offered, mut opinions) =
            (Usage::default(), Vec::new(), Vec::new(), Vec::new());
        let (drawn, mut left) =
            Proposer::new(project, formal, &background, client).propose(checked, args.llm_limit, &self.bar);
        for one in drawn {
            usage += one.usage;
            failures.extend(one.failures.into_iter().last().filter(|_| one.proposals.is_empty()));
            offered.extend(one.proposals);
        }
        diagnostics
            .extend((!offered.is_empty()).then(|| project.store_proposals(&request.folder, &offered).err()).flatten());
        if let Some(judge) = judge {
            let (asked, more) =
                second_opinions(project, checked, (judge, client), &background, args.llm_limit, &self.bar);
            left += more;
            for one in asked {
                usage += one.answer.usage;
                opinions.extend(one.answer.result.map_err(|failure| failures.push(failure)).ok().map(|said| {
                    SecondOpinion {
                        requirement: one.requirement,
                        test: one.test,
                        judge: judge.to_string(),
                        covers: said.covers,
                        reason: said.reason,
                        votes: said.votes,
                    }
                }));
            }
        }
        // The agenda leaves out what a person has rejected.
        let open = project.agenda(formal, checked, offered.clone(), false).into_iter().flat_map(|item| item.proposals);
        let now = project.snapshot(formal, checked, "the proposal");
        let open = open.filter(|one| offered.contains(one));
        let proposals =
            open.filter_map(|one| project.preview(request, &now, &one).ok().map(|changes| (one, changes))).collect();
        self.bar.clear();
        diagnostics.extend(models.conclude_for(&model, usage, &failures));
        let unasked = Diagnostic::warning(
            "llm-limit",
            &Location::file("--llm-limit"),
            format!("{left} more could be asked about"),
        );
        diagnostics
            .extend((left > 0).then(|| unasked.help("raise --llm-limit, or narrow the requirements with --where")));
        Ok((Some(Advice { model, proposals, opinions }), diagnostics))
    }
}
