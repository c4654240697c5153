//! The bubblewrap sandbox in which a model's code is compiled and run.
//!
//! It has no network and no other process in sight. Everything is read-only but one folder of the run. The home folder
//! and the places of sockets are empty, except for what the build needs, and the environment has no secrets.

use std::path::{Path, PathBuf};

use shall_core::{Diagnostic, Location};

use crate::Session;
use crate::outcome::{TestRun, Unit, Verdict};
use crate::review::Item;
use crate::test::{Basis, Test};

const PROGRAM: &str = "bwrap";
const ISOLATION: &str =
    "--unshare-all --die-with-parent --new-session --cap-drop ALL --ro-bind / / --dev /dev --proc /proc";
const EMPTIED: [&str; 5] = ["/home", "/root", "/tmp", "/var/tmp", "/run"];
/// How the names of the variables begin that a compiler or a test needs.
const PASSED: [&str; 10] = [
    "PATH",
    "LANG",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "CPATH",
    "C_INCLUDE",
    "CPLUS_INCLUDE",
    "ASAN_",
    "UBSAN_",
    "LLVM_",
];

/// How a model's code may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Permission {
    /// Not at all.
    #[default]
    Denied,
    /// In the sandbox, or without one where none is installed.
    Sandboxed,
    /// Without a sandbox.
    Unconfined,
}

fn installed() -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(PROGRAM))
        .find(|path| path.is_file())
}

/// The folders of the sources, and what their flags name.
fn inputs(unit: &Unit) -> impl Iterator<Item = PathBuf> {
    let named = unit.flags.iter().filter_map(|flag| Some(PathBuf::from(&flag[flag.find('/')?..])));
    named.chain(unit.files.iter().filter_map(|file| file.path.parent().map(Path::to_owned)))
}

/// The words before a command that confine it, if bubblewrap is installed. `{dir}` stands for the folder that it may
/// write to. `needed` are further files and folders that it has to read.
fn wrapper(units: &[Unit], needed: Vec<PathBuf>) -> Option<Vec<String>> {
    let text = |path: &Path| path.display().to_string();
    let mut words: Vec<_> = [text(&installed()?)].into_iter().chain(ISOLATION.split(' ').map(str::to_owned)).collect();
    let emptied = EMPTIED.into_iter().map(PathBuf::from).chain(std::env::home_dir());
    let emptied: Vec<_> =
        emptied.filter_map(|folder| folder.canonicalize().ok()).filter(|folder| folder.parent().is_some()).collect();
    words.extend(emptied.iter().flat_map(|folder| ["--tmpfs".to_owned(), text(folder)]));
    let mut shown: Vec<_> =
        units.iter().flat_map(inputs).chain(needed).filter_map(|path| path.canonicalize().ok()).collect();
    shown.retain(|path| emptied.iter().any(|folder| path.starts_with(folder)));
    shown.sort();
    shown.dedup_by(|later, first| later.starts_with(first));
    words.extend(shown.iter().flat_map(|path| ["--ro-bind".to_owned(), text(path), text(path)]));
    let variables = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let private = variables.filter(|name| !PASSED.iter().any(|start| name.starts_with(start)));
    words.extend(private.flat_map(|name| ["--unsetenv".to_owned(), name]));
    words.extend(
        ["--bind", "{dir}", "{dir}", "--setenv", "TMPDIR", "{dir}", "--chdir", "{dir}", "--"].map(str::to_owned),
    );
    Some(words)
}

/// How a model's code runs in one session.
#[derive(Clone, Debug, Default)]
pub struct Confinement {
    /// The words before each command; `None` if nothing may run.
    wrapper: Option<Vec<String>>,
}

impl Confinement {
    /// What a permission comes to here. A sandbox is tried with an empty test of each unit, and if it does not work,
    /// nothing runs.
    pub fn new(
        permission: Permission,
        session: &Session,
        repository: &Path,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let (units, place) = (session.units(), Location::file("--run-model-code"));
        let needed = session.own_folders().into_iter().chain([repository.to_owned()]).collect();
        let words = match permission {
            Permission::Denied => return Self::default(),
            Permission::Unconfined => return Self { wrapper: Some(Vec::new()) },
            Permission::Sandboxed => wrapper(&units, needed),
        };
        let Some(words) = words else {
            let warning = Diagnostic::warning(
                "no-sandbox",
                &place,
                "a model's code runs with all your rights, as no sandbox is installed",
            );
            diagnostics.push(warning.help("install bubblewrap"));
            return Self { wrapper: Some(Vec::new()) };
        };
        let trials = session.run(&units.iter().map(empty_test).collect::<Vec<_>>(), &words);
        let Some(failed) = trials.iter().find(|run| run.verdict != Verdict::Passed) else {
            return Self { wrapper: Some(words) };
        };
        let details = Item::new(failed, String::new()).details;
        let message = format!(
            "no model's code is run, as the sandbox does not work: {}",
            details.lines().next().unwrap_or_default()
        );
        let help = "bubblewrap needs user namespaces, and sees only the repository and the folders that the flags name; \
            --no-sandbox does without it";
        diagnostics.push(Diagnostic::warning("sandbox-failed", &place, message).help(help));
        Self::default()
    }

    /// Whether a model's code may run.
    pub fn may_run(&self) -> bool {
        self.wrapper.is_some()
    }

    /// Compiles and runs tests that a model wrote. Where they may not run, there are no runs.
    pub fn run(&self, session: &Session, tests: &[Test]) -> Vec<TestRun> {
        self.wrapper.as_ref().filter(|_| !tests.is_empty()).map_or_else(Vec::new, |words| session.run(tests, words))
    }
}

fn empty_test(unit: &Unit) -> Test {
    Test {
        function: unit.functions.first().map(|function| function.name.clone()).unwrap_or_default(),
        basis: Basis::NoFault,
        body: "SHALL_CHECK_INT(1, 1);\n".to_owned(),
        ..Test::empty(&format!("test_sandbox_{}", unit.name), &unit.name)
    }
}
