//! Sets each stored decision against the project as it is today: it holds, it is suspect, or nothing is left of its
//! subject.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::rule::{Names, Statement, parse_statement};
use shall_core::timeline::Action;
use shall_core::{Diagnostic, Location, fold_name};
use shall_english::Lexicon;
use shall_read::{Calls, Options, Source};

use super::decision::{INFORMATIVE, steps_hash};
use super::{Decision, Kind, file};
use crate::config::{self, Config};
use crate::files::Disk;
use crate::rule_file::text_hash;
use crate::{CONFIG_FILE, Project, Request};

const TEXT_CHANGED: &str = "the text has changed since";

/// How a decision stands today.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// What it was made on is as it was.
    Holds,
    /// Somebody has to look at it again, for this reason. Until then it can lower a verdict and cannot raise one.
    Suspect(String),
    /// It has no effect, for this reason.
    Unused(String),
}

impl State {
    /// `holds`, `suspect` or `unused`.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Suspect(_) => "suspect",
            Self::Unused(_) => "unused",
        }
    }

    /// Why it does not hold.
    pub fn why(&self) -> Option<&str> {
        match self {
            Self::Holds => None,
            Self::Suspect(why) | Self::Unused(why) => Some(why),
        }
    }

    /// Whether it is suspect.
    pub fn is_suspect(&self) -> bool {
        matches!(self, Self::Suspect(_))
    }
}

/// A decision in its project.
#[derive(Clone, Debug)]
pub struct Record {
    /// The decision.
    pub decision: Decision,
    /// Its place in the review file.
    pub location: Location,
    /// How it stands.
    pub state: State,
    /// The indices of the requirements that it is about. Of a suspect term, only those whose text has changed.
    pub requirements: Vec<usize>,
    /// The indices of a link's tests.
    pub tests: Vec<usize>,
}

impl Record {
    /// The decision in a line, for a report: its subject within the requirement, who, when, why, and whether it holds.
    pub fn summary(&self) -> String {
        let subject = &self.decision.subject;
        let what = match subject.kind {
            Kind::Rule if self.decision.is_refusal => format!("the rule `{}`", self.decision.meaning.join(" ; ")),
            Kind::Rule => "rules".to_owned(),
            Kind::Term | Kind::Call => format!("\"{}\" as `{}`", subject.name, self.decision.meaning.join(", ")),
            Kind::Link => format!("the link to {}", subject.part),
            Kind::Waiver if subject.part == super::WHOLE => "the whole requirement".to_owned(),
            Kind::Waiver => format!("`{}`", subject.part),
        };
        let state = self.state.why().map(|why| format!(" [{}: {why}]", self.state.word())).unwrap_or_default();
        format!("{what} {}{state}", self.decision.summary())
    }

    pub(super) fn is(&self, kind: Kind, is_refusal: bool) -> bool {
        self.decision.subject.kind == kind && self.decision.is_refusal == is_refusal
    }
}

/// A project's review file.
#[derive(Debug, Default)]
pub(crate) struct Review {
    /// Its name in reports.
    pub name: String,
    pub path: PathBuf,
    pub records: Vec<Record>,
    /// The terms and calls of `shall.toml`, [folded](super::Subject::folded).
    pub configured: FxHashSet<(Kind, String)>,
    /// The records about each requirement that has any.
    by_requirement: FxHashMap<usize, Vec<usize>>,
}

/// The statements of a rule's meaning; none for `informative`.
pub(super) fn statements(meaning: &[String], names: &Names) -> Result<Vec<Statement>, String> {
    if meaning == [INFORMATIVE] {
        return Ok(Vec::new());
    }
    let parse = |text: &String| parse_statement(text, names).map_err(|error| format!("`{text}`: {}", error.message));
    meaning.iter().map(parse).collect()
}

/// Whether a text has all the words of a term's key.
pub(super) fn has_phrase(text: &str, phrase: &[String]) -> bool {
    let words = Lexicon::term_key(text);
    phrase.iter().all(|stem| words.contains(stem))
}

/// The hash of a file that has no lines to tie a decision to.
pub(super) fn content_hash(source: &Source) -> String {
    text_hash(&String::from_utf8_lossy(&source.bytes))
}

impl Review {
    /// Reads the file, if there is one. The decisions on trial stand in for those on the same subjects.
    pub(crate) fn read(request: &Request, config: &Config, disk: &Disk) -> Result<Self, Diagnostic> {
        let name = config.review_file().to_owned();
        let path = request.folder.join(&name);
        let mut decisions = if path.exists() { file::parse(&disk.read(&name, &path)?)? } else { Vec::new() };
        decisions.retain(|(known, _)| request.trial.iter().all(|tried| !tried.replaces(known)));
        decisions.extend(request.trial.iter().map(|tried| (tried.clone(), Location::file(&*name))));
        let record = |(decision, location)| Record {
            decision,
            location,
            state: State::Holds,
            requirements: Vec::new(),
            tests: Vec::new(),
        };
        Ok(Self { name, path, records: decisions.into_iter().map(record).collect(), ..Self::default() })
    }

    /// Adds the accepted terms and calls to the settings, which has to happen before the tests are read.
    pub(crate) fn extend(&mut self, config: &mut Config, request: &Request, disk: &Disk) {
        let options = config.options();
        self.configured = config.meanings().collect();
        let is_setting = |record: &&mut Record| matches!(record.decision.subject.kind, Kind::Term | Kind::Call);
        for Record { decision, state, .. } in self.records.iter_mut().filter(is_setting) {
            if self.configured.contains(&decision.subject.folded()) {
                *state = State::Unused(format!("{CONFIG_FILE} gives it a meaning, which comes first"));
            } else if decision.subject.kind == Kind::Call {
                *state = call_state(decision, request, disk, &options);
            }
            if *state == State::Holds && !decision.is_refusal {
                config.adopt(decision);
            }
        }
    }

    pub(super) fn on(&self, requirement: usize) -> impl Iterator<Item = &Record> {
        self.by_requirement.get(&requirement).into_iter().flatten().map(|&index| &self.records[index])
    }
}

/// A call's meaning was decided on a line that makes the call, and holds while its file has that line.
fn call_state(decision: &Decision, request: &Request, disk: &Disk, options: &Options) -> State {
    let is_there = |(file, hash): (&String, &String)| {
        let paths = [request.folder.join(file), file.into()];
        paths.iter().find_map(|path| disk.read(file, path).ok()).is_some_and(|source| {
            let has_line = |text: String| text.lines().any(|line| text_hash(line) == *hash);
            source.text(options).is_ok_and(has_line) || content_hash(&source) == *hash
        })
    };
    match Calls::default().add(&decision.subject.name, &decision.meaning.join("; ")) {
        Err(why) => State::Suspect(why),
        Ok(()) if !decision.hashes.is_empty() && decision.hashes.iter().all(is_there) => State::Holds,
        Ok(()) => State::Suspect("the line that makes this call has changed since".to_owned()),
    }
}

type ById<'a> = FxHashMap<&'a str, Vec<usize>>;

fn by_id<'a>(ids: impl Iterator<Item = &'a String>) -> ById<'a> {
    let mut found = ById::default();
    ids.enumerate().for_each(|(index, id)| found.entry(id).or_default().push(index));
    found
}

/// The project's requirements, tests and opaque calls, by their names.
struct Present<'a> {
    project: &'a Project,
    requirements: ById<'a>,
    tests: ById<'a>,
    opaque: FxHashSet<String>,
}

impl Present<'_> {
    fn place(&self, record: &mut Record) {
        if matches!(record.state, State::Unused(_)) {
            return;
        }
        record.state = match record.decision.subject.kind {
            Kind::Call
                if record.state.is_suspect() && !self.opaque.contains(&fold_name(&record.decision.subject.name)) =>
            {
                State::Unused("no test makes this call any more".to_owned())
            }
            Kind::Call => record.state.clone(),
            Kind::Term => self.term(record),
            _ => self.requirement(record),
        };
        let is_proposal = record.decision.is_rejection() && record.decision.subject.kind != Kind::Rule;
        if is_proposal && record.state.is_suspect() {
            record.state = State::Unused("what it was made on has changed, so the proposal is open again".to_owned());
        }
    }

    fn term(&self, record: &mut Record) -> State {
        let (decision, all) = (&record.decision, &self.project.requirements);
        let phrase = Lexicon::term_key(&decision.subject.name);
        let made_on = decision.hashes.keys().filter_map(|id| self.requirements.get(id.as_str()));
        let (mut same, mut changed) = (Vec::new(), Vec::new());
        for named in made_on {
            match named.iter().find(|&&index| decision.fits(&all[index].id, &all[index].text)) {
                Some(&index) => same.push(index),
                None => changed.extend(named.iter().filter(|&&index| has_phrase(&all[index].text, &phrase))),
            }
        }
        let (state, requirements) = match config::term(&decision.meaning, &self.project.names()) {
            Err(why) => (State::Suspect(why), [same, changed].concat()),
            Ok(_) if changed.is_empty() => (State::Holds, same),
            Ok(_) => {
                let ids: Vec<_> = changed.iter().map(|&index: &usize| all[index].id.as_str()).collect();
                (State::Suspect(format!("the text of {} has changed since", ids.join(", "))), changed)
            }
        };
        record.requirements = requirements;
        state
    }

    fn requirement(&self, record: &mut Record) -> State {
        let (decision, project) = (&record.decision, self.project);
        let (id, part) = (&decision.subject.name, &decision.subject.part);
        let Some(named) = self.requirements.get(id.as_str()) else {
            return State::Unused(format!("no requirement is called `{id}`"));
        };
        // Of two requirements with one id, the decision is about the one whose text it was made on.
        let same: Vec<_> =
            named.iter().copied().filter(|&at| decision.fits(id, &project.requirements[at].text)).collect();
        let has_changed = same.is_empty();
        record.requirements = if has_changed { named.clone() } else { same };
        let mut fault = has_changed.then(|| TEXT_CHANGED.to_owned());
        if decision.subject.kind == Kind::Link {
            let Some(tests) = self.tests.get(part.as_str()) else {
                return State::Unused(format!("no test is called `{part}`"));
            };
            record.tests.clone_from(tests);
            let is_same = |&test: &usize| {
                decision.hashes.get(part) == Some(&steps_hash(&project.timelines[test], &project.signals))
            };
            fault = fault.or((!tests.iter().any(is_same)).then(|| "the test has changed since".to_owned()));
        }
        if record.is(Kind::Rule, false) {
            let parsed = statements(&decision.meaning, &project.names());
            if let Some((location, written)) = project.rules_on_file(record.requirements[0])
                && (has_changed || parsed.as_ref() != Ok(&written))
            {
                return State::Unused(format!("the rules at {location} come first"));
            }
            fault = fault.or(parsed.err());
        }
        fault.map_or(State::Holds, State::Suspect)
    }
}

fn diagnostic(record: &Record, project: &Project) -> Option<Diagnostic> {
    let (subject, why) = (&record.decision.subject, record.state.why()?);
    let message = format!("the decision on {subject} is {}: {why}", record.state.word());
    let diagnostic = match record.state {
        State::Suspect(_) => Diagnostic::warning("suspect-decision", &record.location, message)
            .help(format!("`shall review --show {}` shows what has changed, and what to do", subject.quoted())),
        _ => Diagnostic::note("unused-decision", &record.location, message).help("`shall review --prune` removes it"),
    };
    Some(record.requirements.iter().fold(diagnostic, |all, &index| all.about(&project.requirements[index].id)))
}

impl Project {
    /// Takes the review file in, once everything else has been read.
    pub(crate) fn adopt(&mut self, mut review: Review) {
        if !review.records.is_empty() {
            let steps = self.timelines.iter().flat_map(|timeline| &timeline.steps);
            let opaque = steps.filter_map(|step| match &step.action {
                Action::Opaque(call) => Some(fold_name(&call.name)),
                _ => None,
            });
            let present = Present {
                project: self,
                requirements: by_id(self.requirements.iter().map(|requirement| &requirement.id)),
                tests: by_id(self.timelines.iter().map(|timeline| &timeline.id)),
                opaque: opaque.collect(),
            };
            review.records.iter_mut().for_each(|record| present.place(record));
        }
        for (index, record) in review.records.iter().enumerate() {
            record.requirements.iter().for_each(|&about| review.by_requirement.entry(about).or_default().push(index));
            self.diagnostics.extend(diagnostic(record, self));
        }
        self.review = review;
        self.claim_confirmed_links();
    }

    /// All decisions, in the order of the review file.
    pub fn decisions(&self) -> &[Record] {
        &self.review.records
    }

    /// The decisions about the requirement with this index: its rules, its terms, its links and its waivers.
    pub fn decisions_on(&self, requirement: usize) -> impl Iterator<Item = &Record> {
        self.review.on(requirement)
    }

    /// The decision on the link between a requirement and a test.
    pub fn decision_on_link(&self, requirement: usize, test: usize) -> Option<&Record> {
        self.review.on(requirement).find(|record| record.tests.contains(&test))
    }

    /// The name of the review file in reports.
    pub fn review_file(&self) -> &str {
        &self.review.name
    }
}
