//! What a language model's work needs of a project: its settings, a place for its answers, and the proposals so far.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shall_core::timeline::{Action, Call, Phase, Script, Step, Timeline, Void};
use shall_core::{Diagnostic, Location};
use shall_disk::Content;
use shall_read::{Calls, Context, DOCUMENTATION_ENDINGS, Files, Source};

use crate::rule_file::text_hash;
use crate::{Kind, Project, Proposal, Request, Subject, bind, files, load};

/// The folder in a project for what can be made again.
const SCRATCH: &str = ".shall";
const PROPOSALS: &str = "proposals.json";
const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Stored {
    version: u32,
    proposals: Vec<Offer>,
}

#[derive(Deserialize, Serialize)]
struct Offer {
    kind: String,
    name: String,
    meaning: Vec<String>,
    proposer: String,
    note: String,
    /// The hash of the requirement's text, for rules.
    text: Option<String>,
}

fn version_of(path: &Path) -> Option<u64> {
    let bytes = std::fs::read(Some(path).filter(|path| path.is_file())?).ok()?;
    serde_json::from_slice::<serde_json::Value>(&bytes).ok()?["version"].as_u64()
}

struct NoFiles;

impl Files for NoFiles {
    fn load(&self, _: &Location, _: &str) -> Result<Source, String> {
        Err("this script has no folder".to_owned())
    }
}

/// The folder for a project's cache and stored proposals. It is made so that git ignores it.
pub fn scratch_folder(project: &Path) -> PathBuf {
    let folder = project.join(SCRATCH);
    // Whoever writes there reports it if that cannot be done.
    if std::fs::create_dir(&folder).is_ok() {
        let _ = shall_disk::write(&folder.join(".gitignore"), Content::Record, b"*\n");
    }
    folder
}

impl Request {
    /// Whether the project's settings have a table `[llm]`.
    pub fn has_llm(&self) -> bool {
        load::read_config(self, &files::Disk::default()).is_ok_and(|config| config.llm().is_some())
    }
}

impl Project {
    /// The table `[llm]` and its place, if the project has one.
    pub fn llm(&self) -> Option<&(shall_llm::Settings, Location)> {
        self.llm.as_ref()
    }

    /// Reads a step script that stands in no file. It learns no signals, and `[calls]` does not apply to it.
    pub fn read_steps(&self, id: &str, text: &str) -> Timeline {
        let context =
            Context { files: &NoFiles, options: &Default::default(), signals: &self.signals, calls: &Calls::default() };
        let location = Location::file(id);
        let script = shall_read::read_tests(&Source::new("script.steps", text.into()), &context).items.pop();
        let timeline = script.map(|script| bind::bind(script, &self.signals, &mut Default::default()).0);
        timeline.map_or(Timeline { void: Some(Void::Invalid), ..Timeline::new(id, location) }, |one| Timeline {
            id: id.to_owned(),
            ..one
        })
    }

    /// Checks that a meaning turns a call into steps whose signals and values the project has.
    pub fn vet_use(&self, call: &Call, meaning: &str) -> Result<(), String> {
        let mut calls = Calls::default();
        calls.add(&call.name, meaning)?;
        let actions = calls.actions(call.clone(), 0);
        if actions.iter().any(|action| matches!(action, Action::Opaque(_))) {
            return Err("a placeholder names no argument of the call, or a time has no unit".to_owned());
        }
        let step = |action| Step { action, location: Location::default(), phase: Phase::Main };
        let script = Script { steps: actions.into_iter().map(step).collect(), ..Script::new("", Location::default()) };
        let (mut signals, mut faults) = (self.signals.clone(), Vec::new());
        bind::learn(std::slice::from_ref(&script), &mut signals, &mut faults);
        faults.retain(|_| self.signals.iter().any(|(_, signal)| !signal.learnt));
        faults.extend(bind::bind(script, &signals, &mut Default::default()).1);
        faults.into_iter().next().map_or(Ok(()), |fault| Err(fault.message))
    }

    /// Each function's name and text, from these files and folders.
    pub fn documentation(&self, paths: &[PathBuf], diagnostics: &mut Vec<Diagnostic>) -> Vec<(String, String)> {
        let mut entries = Vec::new();
        for path in paths {
            let inputs = match path.is_dir() {
                true => files::walk_for(Path::new(""), path, DOCUMENTATION_ENDINGS, diagnostics)
                    .into_iter()
                    .map(|input| input.path)
                    .collect(),
                false => vec![path.clone()],
            };
            for path in inputs {
                let source = self.disk.read(&files::display(&path), &path);
                let found =
                    source.map_or_else(Into::into, |source| shall_read::read_documentation(&source, &self.options));
                entries.extend(found.items);
                diagnostics.extend(found.diagnostics);
            }
        }
        entries
    }

    fn hash_of(&self, subject: &Subject) -> Option<String> {
        let requirement = self.requirements.iter().find(|one| subject.kind == Kind::Rule && one.id == subject.name);
        requirement.map(|requirement| text_hash(&requirement.text))
    }

    /// What models have proposed in earlier runs, without the rules for texts that have changed since.
    pub fn stored_proposals(&self, folder: &Path) -> Vec<Proposal> {
        let path = Some(folder.join(SCRATCH).join(PROPOSALS)).filter(|path| path.is_file());
        let stored = path.and_then(|path| serde_json::from_slice::<Stored>(&std::fs::read(path).ok()?).ok());
        let current = |Offer { kind, name, meaning, proposer, note, text }: Offer| {
            let subject = Subject::new(Kind::ALL.into_iter().find(|known| known.word() == kind)?, &name);
            (self.hash_of(&subject) == text).then_some(Proposal { subject, meaning, proposer, note })
        };
        stored
            .filter(|stored| stored.version == VERSION)
            .into_iter()
            .flat_map(|stored| stored.proposals)
            .filter_map(current)
            .collect()
    }

    /// Keeps proposals for `shall review`. They replace what the same models had proposed on the same subjects.
    pub fn store_proposals(&self, folder: &Path, new: &[Proposal]) -> Result<(), Diagnostic> {
        let mut kept = self.stored_proposals(folder);
        kept.retain(|old| !new.iter().any(|new| (&new.subject, &new.proposer) == (&old.subject, &old.proposer)));
        let offer = |one: Proposal| {
            let (text, Proposal { subject, meaning, proposer, note }) = (self.hash_of(&one.subject), one);
            Offer { kind: subject.kind.word().to_owned(), name: subject.name, meaning, proposer, note, text }
        };
        let stored = Stored { version: VERSION, proposals: new.iter().cloned().chain(kept).map(offer).collect() };
        let path = scratch_folder(folder).join(PROPOSALS);
        let write = || match version_of(&path).filter(|&version| version > VERSION.into()) {
            Some(newer) => {
                Err(io::Error::other(format!("this file has version {newer}; this program writes {VERSION}")))
            }
            None => shall_disk::write(&path, Content::Record, &serde_json::to_vec_pretty(&stored)?),
        };
        write().map_err(|error| {
            let message = format!("the proposals cannot be kept for `shall review`: {error}");
            Diagnostic::warning("llm-cache", &Location::file(files::display(&path)), message)
        })
    }
}
