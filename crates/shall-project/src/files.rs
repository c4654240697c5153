//! The project's files on disk: finding, naming and reading them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::RwLock;

use rustc_hash::FxHashMap;
use shall_core::{Diagnostic, Location};
use shall_disk::{foreign, shown};
use shall_read::{Files, MAX_FILE_BYTES, Role, Source};
use walkdir::{DirEntry, WalkDir};

use crate::FileDigest;

/// Folders that hold no inputs of a team's own.
const IGNORED: [&str; 6] = ["target", "node_modules", "__pycache__", "venv", "site-packages", "__MACOSX"];

/// How many folders above a file the folder of its tool's project may lie.
const MAX_FOLDERS_UP: usize = 4;

/// A file to read.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// Its name in reports.
    pub name: String,
    pub path: PathBuf,
    /// Whether it was named itself, and not found in a folder.
    pub is_named: bool,
}

/// Reads files, and remembers where each name in a report leads.
#[derive(Debug, Default)]
pub(crate) struct Disk {
    paths: RwLock<FxHashMap<String, PathBuf>>,
    /// Each file as it was when it was first read, by its name in reports.
    pub digests: RwLock<BTreeMap<String, FileDigest>>,
    /// The names in the folders that have been searched for a file, by their lower case.
    listings: RwLock<FxHashMap<PathBuf, FxHashMap<OsString, Vec<OsString>>>>,
    /// Why nothing can be read at some paths. Each test file tries the same few for its imports.
    missing: RwLock<FxHashMap<OsString, String>>,
}

/// A path with `/` between its parts, and without `.` and needless `..`.
pub(crate) fn display(path: &Path) -> String {
    let mut parts: Vec<String> = Vec::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if parts.last().is_some_and(|last| last != ".." && !last.is_empty()) => {
                drop(parts.pop())
            }
            Component::RootDir if parts.is_empty() => parts.push(String::new()),
            Component::RootDir => {}
            other => parts.push(shown(other.as_ref())),
        }
    }
    parts.join("/")
}

fn is_hidden(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // Office programs keep a lock file called `~$name` beside an open document.
    entry.depth() > 0
        && (name.starts_with(['.', '~']) || (entry.file_type().is_dir() && IGNORED.contains(&name.as_ref())))
}

/// The files below a folder whose ending suits one of the roles, in the order of their names.
pub(crate) fn walk(base: &Path, given: &Path, roles: &[Role], diagnostics: &mut Vec<Diagnostic>) -> Vec<Input> {
    walk_for(base, given, &roles.iter().flat_map(|role| role.extensions()).collect::<Vec<_>>(), diagnostics)
}

/// The files below a folder that have one of the endings, in the order of their names.
pub(crate) fn walk_for(
    base: &Path,
    given: &Path,
    extensions: &[&str],
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Input> {
    let root = base.join(given);
    let mut inputs = Vec::new();
    for entry in
        WalkDir::new(&root).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry))
    {
        let name = |path: &Path| display(&given.join(path.strip_prefix(&root).unwrap_or(path)));
        match entry {
            Ok(entry) => {
                let extension = entry.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
                if entry.file_type().is_file() && extensions.contains(&extension.as_str()) {
                    inputs.push(Input { name: name(entry.path()), path: entry.into_path(), is_named: false });
                }
            }
            Err(error) => {
                let location = Location::file(name(error.path().unwrap_or(&root)));
                diagnostics.push(Diagnostic::warning(
                    "unreadable-file",
                    &location,
                    format!("this cannot be searched: {error}"),
                ));
            }
        }
    }
    inputs
}

/// The file that a path names, or the files in the folder that it names.
pub(crate) fn expand(
    base: &Path,
    given: &Path,
    role: Role,
    named_at: &Location,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Input> {
    let path = base.join(given);
    if path.is_dir() {
        return walk(base, given, &[role], diagnostics);
    }
    if !path.exists() {
        let location = if named_at.file.is_empty() { Location::file(display(given)) } else { named_at.clone() };
        let message = format!("there is no file or folder `{}` for the {}", shown(given), role.key());
        let help = foreign(&shown(given)).map(str::to_owned);
        diagnostics.push(Diagnostic { help, ..Diagnostic::error("missing-file", &location, message) });
        return Vec::new();
    }
    vec![Input { name: display(given), path, is_named: true }]
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let metadata = std::fs::metadata(path).map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a plain file".to_owned());
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(format!("it has {} MiB, and the limit is {} MiB", metadata.len() >> 20, MAX_FILE_BYTES >> 20));
    }
    std::fs::read(path).map_err(|error| error.to_string())
}

impl Disk {
    /// The entry of a folder that has this name in any letter case, as on the system where the tests were written.
    fn any_case(&self, path: PathBuf) -> PathBuf {
        // Where case does not count the file is found anyway, but reports need the name that it has on every system.
        if cfg!(target_os = "linux") && path.exists() {
            return path;
        }
        let similar = || {
            let (folder, name) = (self.any_case(path.parent()?.to_owned()), path.file_name()?);
            let found = |names: &FxHashMap<OsString, Vec<OsString>>| {
                let alike = names.get(&name.to_ascii_lowercase())?;
                alike.iter().find(|one| *one == name).or(alike.first()).map(|one| folder.join(one))
            };
            if let Some(names) = self.listings.read().ok()?.get(&folder) {
                return found(names);
            }
            let entries = std::fs::read_dir(Path::new(".").join(&folder)).into_iter().flatten().flatten();
            let mut names: FxHashMap<OsString, Vec<OsString>> = FxHashMap::default();
            for name in entries.map(|entry| entry.file_name()) {
                names.entry(name.to_ascii_lowercase()).or_default().push(name);
            }
            found(self.listings.write().ok()?.entry(folder.clone()).or_insert(names))
        };
        similar().unwrap_or(path)
    }

    pub(crate) fn read(&self, name: &str, path: &Path) -> Result<Source, Diagnostic> {
        let refuse = |why| {
            let error =
                Diagnostic::error("unreadable-file", &Location::file(name), format!("this file cannot be read: {why}"));
            Diagnostic { help: foreign(name).map(str::to_owned), ..error }
        };
        self.open(name, path).map_err(refuse)
    }

    fn open(&self, name: &str, path: &Path) -> Result<Source, String> {
        let source = Source::new(name, read_bytes(path)?);
        if let Ok(mut paths) = self.paths.write() {
            paths.insert(name.to_owned(), path.to_owned());
        }
        let is_new = self.digests.read().is_ok_and(|digests| !digests.contains_key(name));
        if let Some(digest) = is_new.then(|| FileDigest::new(name, &source.bytes))
            && let Ok(mut digests) = self.digests.write()
        {
            digests.insert(name.to_owned(), digest);
        }
        Ok(source)
    }

    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.paths.read().ok()?.get(name).cloned()
    }

    /// The names under which a file has been read.
    pub(crate) fn names_of(&self, path: &Path) -> Vec<String> {
        let (Ok(wanted), Ok(paths)) = (path.canonicalize(), self.paths.read()) else { return Vec::new() };
        let same = paths.iter().filter(|(_, known)| known.canonicalize().is_ok_and(|known| known == wanted));
        same.map(|(name, _)| name.clone()).collect()
    }

    /// Where all the files that have been read are.
    pub(crate) fn all_paths(&self) -> Vec<PathBuf> {
        self.paths.read().map(|paths| paths.values().cloned().collect()).unwrap_or_default()
    }

    /// A file that has been read before, by its name in reports.
    pub(crate) fn reopen(&self, name: &str) -> Option<Source> {
        self.open(name, &self.path(name)?).ok()
    }
}

impl Files for Disk {
    fn load(&self, from: &Location, path: &str) -> Result<Source, String> {
        let relative = path.replace('\\', "/");
        let beside = |file: &Path| file.parent().unwrap_or(Path::new("")).join(&relative);
        let including = self.path(&from.file).ok_or("the including file is unknown")?;
        let wanted = beside(&including);
        if let Some(why) = self.missing.read().ok().and_then(|missing| missing.get(wanted.as_os_str()).cloned()) {
            return Err(why);
        }
        let found = self.any_case(wanted.clone());
        let name = display(&beside(Path::new(&*from.file)).with_file_name(found.file_name().unwrap_or_default()));
        self.open(&name, &found).map_err(|why| foreign(&relative).map_or(why, str::to_owned)).inspect_err(|why| {
            if let Ok(mut missing) = self.missing.write() {
                missing.insert(wanted.into(), why.clone());
            }
        })
    }

    fn around(&self, from: &Location, marker: &str, ending: &str) -> Vec<Source> {
        let Some(own) = self.path(&from.file) else { return Vec::new() };
        let ends = |path: &Path, ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        let folder = |up: &Path| Path::new(".").join(own.parent().unwrap_or(Path::new(""))).join(up);
        let is_marked = |up: &PathBuf| {
            std::fs::read_dir(folder(up)).into_iter().flatten().flatten().any(|entry| ends(&entry.path(), marker))
        };
        let up =
            (0..=MAX_FOLDERS_UP).map(|count| PathBuf::from("../".repeat(count))).find(is_marked).unwrap_or_default();
        let root = folder(&up);
        let entries = WalkDir::new(&root).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry));
        let paths = entries.flatten().map(DirEntry::into_path).filter(|path| ends(path, ending));
        paths.filter_map(|path| self.load(from, up.join(path.strip_prefix(&root).ok()?).to_str()?).ok()).collect()
    }
}
