//! Which files of a folder are indexed.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use shall_core::{Diagnostic, Location};
use shall_disk::shown;
use shall_read::{DOCUMENT_ENDINGS, Options, Role};
use walkdir::{DirEntry, WalkDir};

const SOURCE_ENDINGS: [&str; 5] = ["c", "cc", "cpp", "cxx", "c++"];
const HEADER_ENDINGS: [&str; 9] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tpp"];
/// A folder with one of these in it was made by a build, by a documentation generator or by `shall`.
const MADE: [&str; 7] = [
    "CMakeCache.txt",
    "CACHEDIR.TAG",
    "pyvenv.cfg",
    "doxygen.css",
    "searchindex.js",
    ".shall-generated",
    ".shall-suite",
];
/// How the names of texts begin that say nothing about the design.
const ASIDES: [&str; 4] = ["cmakelists", "licen", "copying", "changelog"];
/// File systems round the time of a change by up to this much.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// A folder to index.
#[derive(Clone, Debug, Default)]
pub struct Repository {
    /// The folder.
    pub root: PathBuf,
    /// Files and folders of requirements, which may lie elsewhere. A file named here need not look like requirements.
    pub requirements: Vec<PathBuf>,
    /// Files and folders to leave out.
    pub excluded: Vec<PathBuf>,
    /// How texts and tables are read.
    pub options: Options,
    /// If the folder has more files than this, of any kind, only `requirements` are indexed.
    pub most_files: Option<usize>,
}

/// A file to index.
pub(crate) struct File {
    /// Its path from the root, with `/` between the parts.
    pub name: String,
    pub path: PathBuf,
    pub is_named: bool,
    pub size: u64,
    /// What changes whenever its content does. A file that was written a moment ago has none, since it could be
    /// written again with the same time.
    pub stamp: Option<String>,
}

fn ending(name: &str) -> String {
    name.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default()
}

pub(crate) fn is_header(name: &str) -> bool {
    HEADER_ENDINGS.contains(&ending(name).as_str())
}

pub(crate) fn is_code(name: &str) -> bool {
    is_header(name) || SOURCE_ENDINGS.contains(&ending(name).as_str())
}

fn stamp(metadata: &Metadata) -> Option<String> {
    let modified = metadata.modified().ok()?;
    let is_fresh = SystemTime::now().duration_since(modified).is_ok_and(|age| age < CLOCK_STEP);
    // Copying and unpacking can put the time of modification back, but not this one.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = metadata.created().ok();
    let since = modified.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos();
    (!is_fresh).then(|| format!("{} {since} {changed:?}", metadata.len()))
}

fn real(path: &Path) -> Result<PathBuf, Diagnostic> {
    let place = Location::file(shown(path));
    path.canonicalize()
        .map_err(|error| Diagnostic::error("missing-file", &place, format!("this cannot be opened: {error}")))
}

/// The way from a folder to a file. Both paths are canonical.
fn relative(root: &Path, path: &Path) -> String {
    let shared = root.iter().zip(path).take_while(|(a, b)| a == b).count();
    let up = root.iter().skip(shared).map(|_| "..".into());
    up.chain(path.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
}

fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_made = || name == "node_modules" || MADE.iter().any(|mark| entry.path().join(mark).exists());
    entry.depth() > 0 && (name.starts_with(['.', '~']) || (entry.file_type().is_dir() && is_made()))
}

impl Repository {
    /// A folder with no settings.
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), ..Self::default() }
    }

    /// The name that a file has in the index.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        Some(relative(&self.root.canonicalize().ok()?, &path.canonicalize().ok()?))
    }

    /// The files, in the order of their names. Links are not followed, so nothing outside comes in unasked.
    pub(crate) fn files(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<File>, Diagnostic> {
        let root = real(&self.root)?;
        if !root.is_dir() {
            let place = Location::file(shown(&self.root));
            return Err(
                Diagnostic::error("no-project", &place, "this is not a folder").help("give the repository's folder")
            );
        }
        let named = self.requirements.iter().map(|path| real(path)).collect::<Result<Vec<_>, _>>()?;
        let excluded: Vec<_> = self.excluded.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let endings = [&Role::Requirements.extensions(), DOCUMENT_ENDINGS].concat();
        let is_wanted = |entry: &DirEntry| !is_passed_over(entry) && !excluded.iter().any(|path| path == entry.path());
        let mut files = Vec::new();
        let walk = |top| WalkDir::new(top).into_iter().filter_entry(is_wanted);
        let excess = self.most_files.filter(|&most| walk(&root).nth(most).is_some());
        diagnostics.extend(excess.map(|most| {
            let message = format!("this folder has more than {most} files, so it is not searched for requirements");
            Diagnostic::note("not-indexed", &Location::file(shown(&self.root)), message)
                .help("name it with --repository, or name the requirements with --requirements")
        }));
        for entry in named.iter().chain(excess.is_none().then_some(&root)).flat_map(walk) {
            match entry {
                Ok(entry) => {
                    let (own, is_named) = (entry.file_name().to_string_lossy().to_lowercase(), entry.depth() == 0);
                    let is_prose =
                        endings.contains(&ending(&own).as_str()) && !ASIDES.iter().any(|aside| own.starts_with(aside));
                    if entry.file_type().is_file() && (is_named || is_prose || is_code(&own)) {
                        // Why there is none is said when the file is read.
                        let metadata = std::fs::metadata(entry.path()).ok();
                        let (size, stamp) = metadata.map_or((0, None), |metadata| (metadata.len(), stamp(&metadata)));
                        let name = relative(&root, entry.path());
                        files.push(File { name, path: entry.path().to_owned(), is_named, size, stamp });
                    }
                }
                Err(error) => {
                    let place = Location::file(relative(&root, error.path().unwrap_or(&root)));
                    diagnostics.push(Diagnostic::warning(
                        "unreadable-file",
                        &place,
                        format!("this cannot be searched: {error}"),
                    ));
                }
            }
        }
        files.sort_by(|a, b| (&a.name, b.is_named).cmp(&(&b.name, a.is_named)));
        files.dedup_by(|later, first| later.name == first.name);
        Ok(files)
    }
}
