//! An index of a C or C++ repository in SQLite, and the retrieval of what is worth knowing about one function.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! Code is scanned, not compiled, so a file needs neither its headers nor its flags.
//!
//! ```
//! use shall_index::{Index, Kind, Repository};
//!
//! let folder = tempfile::tempdir().unwrap();
//! std::fs::write(folder.path().join("a.c"), "#define TOP 9\nint clamp(int x) { return x > TOP ? TOP : x; }").unwrap();
//! let index = Index::open(&Repository::at(folder.path()), None, &|_, _| {}).unwrap();
//! let context = index.context(&index.functions("clamp").unwrap()[0], 200).unwrap();
//! assert_eq!((context.pieces[1].kind, context.pieces[1].text.as_str()), (Kind::Macro, "#define TOP 9"));
//! ```

mod database;
mod entry;
#[doc(hidden)]
pub mod fuzzing;
mod lookup;
mod prose;
mod repository;
mod retrieve;
mod scan;
mod update;
mod words;

use std::path::Path;

use shall_core::Diagnostic;

pub use self::entry::{Entry, Kind};
pub use self::repository::Repository;
pub use self::retrieve::{Context, Piece, Queries, Statement, tokens};
pub use self::scan::code_tokens;
pub use self::update::Update;

/// The name of the index in a project's folder for what can be made again.
pub const INDEX_FILE: &str = "index.sqlite";

/// The index of one repository, up to date when it was opened.
pub struct Index {
    database: database::Database,
    /// What bringing it up to date took.
    pub update: Update,
    /// What there is to say about the index, and about the files that could not be read in full.
    pub diagnostics: Vec<Diagnostic>,
}

impl Index {
    /// Opens the index in `file`, or one in memory, and reads what has changed. `progress` hears how many files of how
    /// many are done.
    pub fn open(
        repository: &Repository,
        file: Option<&Path>,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self, Diagnostic> {
        let mut diagnostics = Vec::new();
        let files = repository.files(&mut diagnostics)?;
        let (database, update) =
            database::open(file, &mut diagnostics, |database| update::update(database, repository, &files, progress))?;
        diagnostics.extend(database.complaints().map_err(|error| database.failure(&error))?);
        Ok(Self { database, update, diagnostics })
    }
}
