//! `shall robust-review`: approves, rejects and refines the tests of a robustness suite.

mod dialogue;
mod show;

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use shall_core::{Diagnostic, Location};
use shall_disk::shown;
use shall_project::Signature;
use shall_robust::Test;
use shall_robust::review::{Decision, Item, LastRun, REVIEW_FILE, Review, Ruling};

use super::review::today;
use super::{Outcome, Reporter, Status};
use crate::args::{Format, Report};

const HEADING: &str = "Decisions";

#[derive(Debug, Args)]
#[command(after_help = "A TEST is a name, its last part (such as 3fa91c), or the beginning of names and a `*`.")]
pub struct RobustReviewArgs {
    /// The folder that `shall robust` has written
    #[arg(value_name = "OUT")]
    suite: PathBuf,
    /// The file of decisions [default: review.toml in OUT]
    #[arg(long, value_name = "FILE")]
    review: Option<PathBuf>,
    /// List the tests, and ask nothing [default outside a terminal]
    #[arg(long, group = "mode")]
    list: bool,
    /// Show a test in full (repeatable)
    #[arg(long, value_name = "TEST", group = "mode")]
    show: Vec<String>,
    /// Ask about each open test, also outside a terminal
    #[arg(long, short, group = "mode", conflicts_with_all = ["format", "output"])]
    interactive: bool,
    /// List or ask about this function's tests only (repeatable)
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Keep a test, with its expected values, in every later suite (repeatable)
    #[arg(long, value_name = "TEST", conflicts_with = "mode", help_heading = HEADING)]
    approve: Vec<String>,
    /// Keep a test out of every later suite (repeatable)
    #[arg(long, value_name = "TEST", conflicts_with = "mode", help_heading = HEADING)]
    reject: Vec<String>,
    /// Ask for a test to be changed as --comment says; a run with a model does that (repeatable)
    #[arg(long, value_name = "TEST", requires = "comment", conflicts_with = "mode", help_heading = HEADING)]
    refine: Vec<String>,
    /// Take a decision back (repeatable)
    #[arg(long, value_name = "TEST", conflicts_with = "mode", help_heading = HEADING)]
    forget: Vec<String>,
    /// Why, or what has to change
    #[arg(long, value_name = "TEXT", help_heading = HEADING)]
    comment: Option<String>,
    /// Who decides [default: git's user.name, or the login]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    by: Option<String>,
    #[command(flatten)]
    pub report: Report,
}

/// The last run, and where and by whom it is decided on.
struct Desk<'a> {
    arguments: &'a RobustReviewArgs,
    run: LastRun,
    file: PathBuf,
    signature: Signature,
}

impl Desk<'_> {
    fn refusal(&self, why: impl Into<String>) -> Diagnostic {
        Diagnostic::error("bad-decision", &Location::file(shown(&self.arguments.suite)), why)
    }

    fn chosen(&self) -> impl Iterator<Item = &Item> {
        let names = &self.arguments.function;
        let is_of = |item: &Item, name: &String| format!("::{}", item.test.function).ends_with(&format!("::{name}"));
        self.run.items.iter().filter(move |item| names.is_empty() || names.iter().any(|name| is_of(item, name)))
    }

    /// The tests that a name or pattern stands for. A pattern leaves out proposals, which need a look each, and what has
    /// been decided.
    fn named(&self, name: &str, review: &Review) -> Result<Vec<&Item>, Diagnostic> {
        let Some(start) = name.strip_suffix('*') else {
            return self.run.find(name).map(|item| vec![item]).map_err(|why| self.refusal(why));
        };
        let is_open = |item: &&Item| !item.is_proposal && review.ruling(&item.test.name).is_none();
        let found: Vec<_> =
            self.run.items.iter().filter(|item| item.test.name.starts_with(start)).filter(is_open).collect();
        if found.is_empty() { Err(self.refusal(format!("`{name}` fits no open test of the suite"))) } else { Ok(found) }
    }

    fn decide(&self, review: &mut Review, item: &Item, ruling: Ruling, comment: &str) -> Result<(), Diagnostic> {
        if ruling == Ruling::Refine && comment.trim().is_empty() {
            return Err(self.refusal("refining a test needs a comment that says what has to change"));
        }
        // The file may have the test as a person has edited it, and without the note that a run adds.
        let known = review.decisions.get(&item.test.name).map(|known| &known.test);
        let test = Test { call: None, ..known.unwrap_or(&item.test).clone() };
        let Signature { by, date, .. } = self.signature.clone();
        review.decide(item, Decision { decision: ruling, comment: comment.trim().to_owned(), by, date, test });
        Ok(())
    }

    /// Records all decisions of the flags, or none. Gives each test with what has become of it.
    fn record(&self) -> Result<Vec<(String, &'static str)>, Diagnostic> {
        let RobustReviewArgs { approve, reject, refine, forget, .. } = self.arguments;
        let mut done: Vec<(String, &str)> = Vec::new();
        Review::update(&self.file, |review| {
            for name in forget {
                let gone =
                    review.forget(name).ok_or_else(|| self.refusal(format!("nothing has been decided on `{name}`")))?;
                done.extend(gone.into_iter().map(|name| (name, "forgotten")));
            }
            let mut given = [(Ruling::Rejected, reject), (Ruling::Refine, refine), (Ruling::Approved, approve)]
                .into_iter()
                .flat_map(|(ruling, names)| names.iter().map(move |name| (ruling, name)))
                .collect::<Vec<_>>();
            // A pattern takes what the names have left.
            given.sort_by_key(|(_, name)| name.ends_with('*'));
            for (ruling, name) in given {
                for item in self.named(name, review)? {
                    if done.iter().any(|(name, word)| *name == item.test.name && *word != ruling.word()) {
                        return Err(self.refusal(format!("`{name}` is given two different decisions")));
                    }
                    self.decide(review, item, ruling, &self.signature.reason)?;
                    done.push((item.test.name.clone(), ruling.word()));
                }
            }
            Ok(())
        })?;
        Ok(done)
    }
}

impl Reporter<'_> {
    pub(super) fn robust_review(&self, arguments: &RobustReviewArgs) -> Outcome {
        self.review_tests(arguments).map_err(|error| vec![error])
    }

    fn review_tests(&self, arguments: &RobustReviewArgs) -> Result<Status, Diagnostic> {
        let RobustReviewArgs { suite, approve, reject, refine, forget, report, .. } = arguments;
        let file = arguments.review.clone().unwrap_or_else(|| suite.join(REVIEW_FILE));
        let desk = Desk {
            arguments,
            run: LastRun::read(suite)?,
            file,
            signature: today(&arguments.by, &arguments.comment, suite),
        };
        let real = |path: &PathBuf| std::path::absolute(path.canonicalize().as_ref().unwrap_or(path)).ok();
        if report.destination.output.as_ref().is_some_and(|output| real(output) == real(&desk.file)) {
            return Err(desk.refusal("the report would replace the decisions").help("give --output another name"));
        }
        if desk.chosen().next().is_none() && !arguments.function.is_empty() {
            return Err(desk.refusal(format!("no test is of `{}`", arguments.function.join("` or `"))));
        }
        let decides = [approve, reject, refine, forget].iter().any(|names| !names.is_empty());
        let is_plain = !decides && !arguments.list && arguments.show.is_empty() && report.format() == Format::Text;
        let is_terminal = crate::terminal::is_attended() && report.destination.output.is_none();
        if arguments.interactive || (is_plain && is_terminal) {
            return dialogue::converse(&desk).map(|()| Status::Ran);
        }
        let done = if decides { desk.record()? } else { Vec::new() };
        let review = Review::read(&desk.file)?;
        let shown = arguments
            .show
            .iter()
            .map(|name| desk.named(name, &Review::default()))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let items = if shown.is_empty() { desk.chosen().collect() } else { shown.clone() };
        let as_json = || {
            let done: Vec<_> = done.iter().map(|(test, word)| json!({"test": test, "decision": word})).collect();
            let decisions: Vec<_> = review.decisions.values().map(Decision::json).collect();
            json!({"tests": items.iter().map(|item| item.json(&review)).collect::<Vec<_>>(), "decisions": decisions, "done": done})
        };
        let as_text = || match (decides, shown.is_empty()) {
            (true, _) => show::done(&done, &review),
            (false, true) => show::list(&items, &review, self.destination.all),
            (false, false) => items.iter().map(|item| show::item(item, &review)).collect::<Vec<_>>().join("\n"),
        };
        Ok(self.report(&[], as_json, as_text))
    }
}
