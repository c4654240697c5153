//! `shall review`: lists what is to be decided, and records decisions from flags or from a dialogue.

mod dialogue;
mod flags;
mod signature;

use std::collections::HashMap;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shall_core::{Diagnostic, Location};
use shall_project::{Checked, Comparison, Edit, Formal, Item, Kind, Project, Request, Snapshot, Topic};
use shall_write::{Review, json, text};

use self::flags::Decisions;
pub(super) use self::signature::today;
use super::advice::Matter;
use super::lookup::{errors, find_all};
use super::{AdviceArgs, Outcome, Reporter};
use crate::args::{Format, Inputs, Report};
use crate::output::log;

#[derive(Debug, Args)]
#[command(
    after_help = "An ITEM is a requirement's id, term:PHRASE, call:NAME, link:ID:TEST, waiver:ID or waiver:ID:N."
)]
pub struct ReviewArgs {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    pub report: Report,
    /// Only what bears on this requirement, its reading included (repeatable)
    #[arg(long)]
    id: Vec<String>,
    /// Only these topics
    #[arg(long, value_name = "TOPIC,...", value_delimiter = ',', value_parser = topic())]
    only: Vec<Topic>,
    /// List what is to be decided, and ask nothing [default outside a terminal]
    #[arg(long, group = "mode")]
    list: bool,
    /// Show one item in full, with the verdicts that its proposals would give
    #[arg(long, value_name = "ITEM", group = "mode")]
    show: Option<String>,
    /// List the decisions that have been made
    #[arg(long, group = "mode")]
    decisions: bool,
    /// Ask about each item, also outside a terminal
    #[arg(long, short, group = "mode", conflicts_with_all = ["format", "output"])]
    interactive: bool,
    /// Give each listed proposal the verdicts that it would lead to, at the cost of a check for each
    #[arg(long)]
    preview: bool,
    #[command(flatten)]
    given: Decisions,
    /// Why; a waiver needs this
    #[arg(long, value_name = "TEXT", help_heading = flags::HEADING)]
    reason: Option<String>,
    /// Who decides [default: git's user.name, or the login]
    #[arg(long, value_name = "NAME", help_heading = flags::HEADING)]
    by: Option<String>,
    #[command(flatten)]
    advice: AdviceArgs,
}

fn topic() -> impl TypedValueParser<Value = Topic> {
    let parse = |word: String| Topic::ALL.into_iter().find(|topic| topic.word() == word).ok_or("no such topic");
    PossibleValuesParser::new(Topic::ALL.map(Topic::word)).try_map(parse)
}

fn refusal(place: &str, why: String) -> Vec<Diagnostic> {
    vec![Diagnostic::error("bad-decision", &Location::file(place), why)]
}

/// A project, checked and ready to be decided on.
struct Desk<'a> {
    request: &'a Request,
    project: &'a Project,
    formal: Formal<'a>,
    checked: Checked,
}

impl Desk<'_> {
    fn snapshot(&self) -> Snapshot {
        self.project.snapshot(&self.formal, &self.checked, "the decision")
    }

    fn since(&self, earlier: &Snapshot) -> Comparison {
        self.project.compare(&self.formal, &self.checked, earlier)
    }

    fn agenda(&self, all_readings: bool) -> Vec<Item> {
        self.project.agenda(
            &self.formal,
            &self.checked,
            self.project.stored_proposals(&self.request.folder),
            all_readings,
        )
    }

    /// The items that the flags ask for.
    fn items(&self, args: &ReviewArgs) -> Result<Vec<Item>, Vec<Diagnostic>> {
        let named = find_all(self.project, &args.id)?;
        let mut items =
            self.agenda(args.report.destination.all || !named.is_empty() || args.only.contains(&Topic::Reading));
        items.retain(|item| args.only.is_empty() || args.only.contains(&item.topic));
        items.retain(|item| named.is_empty() || item.requirements.iter().any(|index| named.contains(index)));
        Ok(items)
    }

    fn item(&self, name: &str) -> Result<Item, String> {
        let mut items = self.agenda(true);
        if let Some(at) = items.iter().position(|item| item.proposals.iter().any(|proposal| proposal.id() == name)) {
            return Ok(items.swap_remove(at));
        }
        let subject = self.project.subject(&self.checked, name, Kind::Rule)?;
        items.into_iter().find(|item| item.subject == subject).map_or_else(|| self.project.item_on(&subject), Ok)
    }

    fn previews(&self, items: &[Item]) -> HashMap<String, Comparison> {
        let now = std::cell::LazyCell::new(|| self.snapshot());
        let proposals = items.iter().flat_map(|item| &item.proposals);
        proposals.filter_map(|one| Some((one.id(), self.project.preview(self.request, &now, one).ok()?))).collect()
    }

    fn view<'a>(&'a self, items: &'a [Item], previews: &'a HashMap<String, Comparison>) -> Review<'a> {
        Review { project: self.project, formal: &self.formal, checked: &self.checked, items, previews, done: None }
    }

    fn errors(&self) -> Vec<&Diagnostic> {
        errors(self.project).collect()
    }
}

impl Reporter<'_> {
    /// Reads and checks the project, as it is on disk now.
    fn at_desk<T>(
        &self,
        request: &Request,
        work: impl FnOnce(&Desk) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<T, Vec<Diagnostic>> {
        let project = self.open(request)?;
        let formal = project.formalize(&self.bar);
        let checked = project.check(&formal, &self.bar);
        work(&Desk { request, project: &project, formal, checked })
    }

    pub(super) fn review(&self, args: &ReviewArgs) -> Outcome {
        let request = args.inputs.request();
        let is_watched = crate::terminal::is_attended();
        let wants_report = args.list || args.decisions || args.preview || args.show.is_some();
        let is_for_a_program = args.report.format() == Format::Json || self.destination.output.is_some();
        if !args.given.is_empty() {
            return self.decide(&request, args);
        }
        if !args.decisions {
            self.ask_for_proposals(&request, &args.advice)?;
        }
        if args.interactive || (is_watched && !wants_report && !is_for_a_program) {
            return self.converse(&request, args);
        }
        self.at_desk(&request, |desk| {
            let items = match &args.show {
                Some(name) => vec![desk.item(name).map_err(|why| refusal("--show", why))?],
                None => desk.items(args)?,
            };
            let previews = desk.previews(if args.preview || args.show.is_some() { &items } else { &[] });
            let review = desk.view(&items, &previews);
            let as_text = || match &items[..] {
                _ if args.decisions => text::review::decisions(desk.project),
                [item] if args.show.is_some() => text::review::item(&review, item) + &text::review::commands(item),
                _ => text::review::agenda(&review, self.destination.all),
            };
            Ok(self.report(&desk.errors(), || json::review(&review), as_text))
        })
    }

    /// Lets a model add to the stored proposals, if one is switched on.
    fn ask_for_proposals(&self, request: &Request, args: &AdviceArgs) -> Result<(), Vec<Diagnostic>> {
        if !args.is_wanted(request) {
            return Ok(());
        }
        self.at_desk(request, |Desk { request, project, formal, checked }| {
            let (_, diagnostics) = self.advise(Matter { request, project, formal, checked }, args, None)?;
            log(&text::diagnostics(None, &diagnostics, true));
            Ok(())
        })
    }

    /// Records the decisions of the flags, all or none.
    fn decide(&self, request: &Request, args: &ReviewArgs) -> Outcome {
        let (edit, before): (Edit, Snapshot) = self.at_desk(request, |desk| {
            let signature = signature::today(&args.by, &args.reason, &request.folder);
            let edit = args.given.edit(desk, &signature)?;
            desk.items(args)?;
            desk.project.record(&edit).map_err(|error| vec![error])?;
            Ok((edit, desk.snapshot()))
        })?;
        self.at_desk(request, |desk| {
            let (items, previews, comparison) = (desk.items(args)?, HashMap::new(), desk.since(&before));
            let review = Review { done: Some((&edit, &comparison)), ..desk.view(&items, &previews) };
            Ok(self.report(&desk.errors(), || json::review(&review), || text::review::done(&review)))
        })
    }
}
