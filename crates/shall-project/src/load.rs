//! Reads all inputs of a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::rule::Names;
use shall_core::timeline::{Script, Timeline};
use shall_core::{Diagnostic, Direction, Location, Lookup, Quantity, Requirement, Signal, Signals};
use shall_english::Term;
use shall_read::{Context, Found, Options, Role, Source, TestCase};
use shall_verify::{Level, Settings};

use crate::claims::{self, Claims};
use crate::config::{CONFIG_FILE, Config};
use crate::files::{self, Disk};
use crate::filter::{self, Filter};
use crate::gate::results;
use crate::review::Review;
use crate::{Decision, Progress, Snapshot, bind, included, prose, rule_file};

/// Where a project's inputs are.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The folder that holds `shall.toml`.
    pub folder: PathBuf,
    /// Files and folders that replace those of `shall.toml`, relative to the working folder.
    pub overrides: BTreeMap<Role, Vec<PathBuf>>,
    /// Filters that replace those of `shall.toml`.
    pub filters: Vec<Filter>,
    /// The level that replaces that of `shall.toml`.
    pub level: Option<Level>,
    /// JUnit files and folders of them, relative to the working folder.
    pub results: Vec<PathBuf>,
    /// The JSON report of an earlier check, relative to the working folder.
    pub baseline: Option<PathBuf>,
    /// Decisions that count as if the review file had them, to see what they would do.
    pub trial: Vec<Decision>,
}

/// A project with all its inputs read.
pub struct Project {
    /// All requirements, in the order of their files. Reports and gates take those that are [`Self::selected`].
    pub requirements: Vec<Requirement>,
    /// The declared and the learnt signals.
    pub signals: Signals,
    /// The tests.
    pub timelines: Vec<Timeline>,
    /// What reading the inputs had to say.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) selection: Vec<bool>,
    pub(crate) claims: Claims,
    pub(crate) settings: Settings,
    pub(crate) terms: Vec<(String, Term)>,
    pub(crate) entries: Vec<rule_file::Entry>,
    pub(crate) review: Review,
    /// The results of test runs, if any were asked for.
    pub(crate) cases: Option<Vec<TestCase>>,
    pub(crate) baseline: Option<Snapshot>,
    constants: BTreeMap<String, Quantity>,
    pub(crate) options: Options,
    pub(crate) llm: Option<(shall_llm::Settings, Location)>,
    pub(crate) disk: Disk,
}

struct Loader<'a> {
    request: &'a Request,
    config: &'a Config,
    disk: &'a Disk,
    options: &'a Options,
    progress: &'a dyn Progress,
}

impl Loader<'_> {
    /// Reads every file of a role, in parallel and with the results in the order of the files.
    fn read<T: Send>(
        &self,
        role: Role,
        stage: &'static str,
        diagnostics: &mut Vec<Diagnostic>,
        read: impl Fn(&Source) -> Found<T> + Sync,
    ) -> Vec<T> {
        let given: Vec<(&Path, PathBuf, Location)> = match self.request.overrides.get(&role) {
            Some(paths) => paths.iter().map(|path| (Path::new(""), path.clone(), Location::default())).collect(),
            None => self
                .config
                .paths(role)
                .into_iter()
                .map(|(path, at)| (&*self.request.folder, path.replace('\\', "/").into(), at))
                .collect(),
        };
        let mut inputs: Vec<_> =
            given.iter().flat_map(|(base, path, at)| files::expand(base, path, role, at, diagnostics)).collect();
        let mut seen = FxHashSet::default();
        inputs.retain(|input| seen.insert(input.name.clone()));
        self.progress.begin(stage, inputs.len());
        let read_one = |input: &files::Input| {
            let found = match self.disk.read(&input.name, &input.path) {
                Ok(source) if input.is_named || role.fits(&source, self.options) => {
                    let mut found = read(&source);
                    found.diagnostics.extend(source.doubt(self.options));
                    found
                }
                Ok(source) => self.passed_over(&source, role),
                Err(error) => error.into(),
            };
            self.progress.step();
            found
        };
        let mut all = Found::default();
        inputs.par_iter().map(read_one).collect::<Vec<_>>().into_iter().for_each(|found| all.extend(found));
        if let Some((_, path, at)) =
            given.first().filter(|(base, path, _)| inputs.is_empty() && base.join(path).is_dir())
        {
            let location = if at.file.is_empty() { Location::file(files::display(path)) } else { at.clone() };
            diagnostics.push(Diagnostic::warning(
                "empty-folder",
                &location,
                format!("`{}` holds no {} that can be read", path.display(), role.key()),
            ));
        }
        diagnostics.extend(all.diagnostics);
        all.items
    }

    /// A file in a folder that holds something else is left alone, but not silently if nothing can read it.
    fn passed_over<T>(&self, source: &Source, role: Role) -> Found<T> {
        if shall_read::is_code(source) || Role::ALL.iter().any(|other| other.fits(source, self.options)) {
            return Found::default();
        }
        let note = Diagnostic::note(
            "skipped-file",
            &source.location,
            format!("this file was passed over, as it does not look like {}", role.key()),
        );
        role.damage(source, self.options)
            .unwrap_or(note.help(format!("name the file itself under `{}` to learn why", role.key())))
            .into()
    }
}

pub(crate) fn read_config(request: &Request, disk: &Disk) -> Result<Config, Diagnostic> {
    let path = request.folder.join(CONFIG_FILE);
    let folder = Location::file(request.folder.display().to_string());
    if !request.folder.is_dir() {
        return Err(Diagnostic::error("no-project", &folder, "this is not a folder")
            .help(format!("give the folder that holds {CONFIG_FILE}")));
    }
    if path.exists() {
        return Config::parse(&disk.read(CONFIG_FILE, &path)?);
    }
    if request.overrides.is_empty() {
        return Err(Diagnostic::error("no-project", &folder, format!("this folder has no {CONFIG_FILE}"))
            .help("run `shall init` to find the inputs, or name them with --requirements, --signals and --tests"));
    }
    Ok(Config::default())
}

/// Gathers declared signals. One that stands in two databases, as a gateway's does, is one signal.
fn gather(declared: Vec<Signal>, config: &Config, diagnostics: &mut Vec<Diagnostic>) -> Signals {
    let mut signals = Signals::default();
    let nodes = config.nodes_under_test();
    for (node, location) in nodes.iter().filter(|(node, _)| {
        !declared.iter().any(|signal| signal.senders.iter().chain(&signal.receivers).any(|known| known == node))
    }) {
        diagnostics.push(Diagnostic::warning(
            "unknown-node",
            location,
            format!("no signal is sent or received by a node called `{node}`"),
        ));
    }
    let mut seen: FxHashMap<(String, Option<String>), _> = FxHashMap::default();
    for mut signal in declared {
        let is_ours = |names: &[String]| names.iter().any(|name| nodes.iter().any(|(node, _)| node == name));
        let by_node = if is_ours(&signal.senders) {
            Some(Direction::Out)
        } else {
            is_ours(&signal.receivers).then_some(Direction::In)
        };
        signal.direction = signal.direction.or(by_node);
        let key = (signal.name.clone(), signal.message.clone());
        match seen.get(&key).map(|&id| &signals[id]) {
            Some(first) if first.location.file != signal.location.file || signal.message.is_none() => {
                if (first.min, first.max, first.step, &first.labels)
                    != (signal.min, signal.max, signal.step, &signal.labels)
                {
                    let message = format!(
                        "{} is also declared at {}, with other values; that declaration is used",
                        signal.name, first.location
                    );
                    diagnostics.push(Diagnostic::warning("duplicate-signal", &signal.location, message));
                }
            }
            _ => drop(seen.insert(key, signals.add(signal))),
        }
    }
    signals
}

fn warn_of_repeated_ids<'a>(
    ids: impl Iterator<Item = (&'a str, &'a Location)>,
    what: &str,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut seen: FxHashMap<&str, &Location> = FxHashMap::default();
    for (id, location) in ids {
        if let Some(first) = seen.insert(id, location) {
            diagnostics.push(Diagnostic::warning(
                "duplicate-id",
                location,
                format!("the {what} at {first} is called {id} too; both are kept"),
            ));
        }
    }
}

impl Project {
    /// Reads a project. Only a missing or broken `shall.toml`, or a broken review file, stops it.
    pub fn load(request: &Request, progress: &dyn Progress) -> Result<Self, Diagnostic> {
        let disk = Disk::default();
        let mut config = read_config(request, &disk)?;
        let mut review = Review::read(request, &config, &disk)?;
        review.extend(&mut config, request, &disk);
        let options = config.options();
        let loader = Loader { request, config: &config, disk: &disk, options: &options, progress };
        let mut diagnostics = Vec::new();
        let requirements = loader.read(Role::Requirements, "reading requirements", &mut diagnostics, |source| {
            shall_read::read_requirements(source, &options)
        });
        warn_of_repeated_ids(
            requirements.iter().map(|requirement| (requirement.id.as_str(), &requirement.location)),
            "requirement",
            &mut diagnostics,
        );
        let selection = filter::select(&requirements, &request.filters, config.filters(), &mut diagnostics);
        let declared = loader.read(Role::Signals, "reading signals", &mut diagnostics, |source| {
            shall_read::read_signals_among(source, &options, &disk)
        });
        let mut signals = gather(declared, &config, &mut diagnostics);
        let has_database = !signals.is_empty();
        let calls = config.calls(&mut diagnostics);
        let context = Context { files: &disk, options: &options, signals: &signals, calls: &calls };
        let mut scripts: Vec<Script> = loader
            .read(Role::Tests, "reading tests", &mut diagnostics, |source| shall_read::read_tests(source, &context));
        included::drop_set_up_scripts(&mut scripts);
        warn_of_repeated_ids(
            scripts.iter().map(|script| (script.id.as_str(), &script.location)),
            "test",
            &mut diagnostics,
        );
        let constants = config.constants(&mut diagnostics);
        bind::learn(&scripts, &mut signals, &mut diagnostics);
        if !has_database {
            let in_texts = requirements.iter().flat_map(|requirement| {
                shall_english::identifiers(&requirement.text)
                    .into_iter()
                    .map(|name| (name, requirement.location.clone()))
            });
            for (name, location) in
                in_texts.chain(config.signal_names().map(|name| (name.to_owned(), Location::file(CONFIG_FILE))))
            {
                if signals.find(&name) == Lookup::Unknown
                    && signals.in_message(&name).is_empty()
                    && !constants.contains_key(&name)
                {
                    bind::learn_signal(&mut signals, &name, None, location);
                }
            }
        }
        prose::read(&mut scripts, &mut signals, &constants, &config, &calls, &mut diagnostics);
        let names = Names { signals: &signals, constants: &constants };
        let (terms, mut settings) = (config.terms(&names, &mut diagnostics), config.settings(&names, &mut diagnostics));
        settings.level = request.level.unwrap_or(settings.level);
        let (timelines, found): (Vec<_>, Vec<_>) = scripts
            .into_par_iter()
            .map_init(Default::default, |known, script| bind::bind(script, &signals, known))
            .unzip();
        diagnostics.extend(found.into_iter().flatten());
        let links = loader
            .read(Role::Links, "reading links", &mut diagnostics, |source| shall_read::read_links(source, &options));
        let mut claims = claims::from_links(&requirements, &timelines, &links, &mut diagnostics);
        claims.extend(claims::from_tests(&requirements, &timelines, &mut diagnostics));
        let mut entries = Vec::new();
        for (path, _) in config.rule_files() {
            match disk.read(path, &request.folder.join(path)).and_then(|source| source.text(&options)) {
                Ok(text) => entries.extend(rule_file::read(&Location::file(path), &text, &names, &mut diagnostics)),
                Err(error) => diagnostics.push(error),
            }
        }
        let cases = (!request.results.is_empty()).then(|| results::read(&request.results, &disk, &mut diagnostics));
        let baseline = request.baseline.as_ref().and_then(|path| {
            let earlier = disk.read(&files::display(path), path).and_then(|source| Snapshot::parse(&source));
            earlier.map_err(|error| diagnostics.push(error)).ok()
        });
        // A fault in an included file is found once for each test that includes it.
        let mut seen = FxHashSet::default();
        diagnostics.retain(|diagnostic| seen.insert((diagnostic.location.clone(), diagnostic.message.clone())));
        let mut project = Self {
            requirements,
            signals,
            timelines,
            diagnostics,
            selection,
            claims,
            settings,
            terms,
            entries,
            review: Review::default(),
            cases,
            baseline,
            constants,
            options,
            llm: config.llm(),
            disk,
        };
        project.adopt(review);
        Ok(project)
    }

    /// The names that rules may use.
    pub fn names(&self) -> Names<'_> {
        Names { signals: &self.signals, constants: &self.constants }
    }

    /// The text of an input file, by its name in reports; `None` for a file that is not text.
    pub fn source_text(&self, file: &str) -> Option<String> {
        self.disk.reopen(file)?.text(&self.options).ok()
    }

    /// The pairs of a requirement's index and a test's that links name.
    pub fn resolve_links(&self, links: &[shall_read::Link], diagnostics: &mut Vec<Diagnostic>) -> Vec<(usize, usize)> {
        claims::from_links(&self.requirements, &self.timelines, links, diagnostics).into_keys().collect()
    }

    /// Each claimed link as a requirement's index and a test's.
    pub fn claimed_links(&self) -> Vec<(usize, usize)> {
        self.claims.keys().copied().collect()
    }
}
