//! The SQLite file: its tables, its version, and what is done when it cannot be used.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};
use shall_core::{Diagnostic, Location};
use shall_disk::shown;

/// The version of the tables and of what the scanner puts into them. An older index is made anew.
const VERSION: u32 = 1;
/// "SHAL", where SQLite keeps the id of the application that owns a file.
const APPLICATION: u32 = 0x5348_414c;
/// How long another run may keep the index busy.
const PATIENCE: Duration = Duration::from_secs(60);

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, base TEXT NOT NULL, stamp TEXT, manner TEXT NOT NULL,
        digest BLOB NOT NULL, includes TEXT NOT NULL, complaint_line INTEGER, complaint TEXT);
    CREATE INDEX IF NOT EXISTS files_by_base ON files (base);
    CREATE TABLE IF NOT EXISTS entries (
        id INTEGER PRIMARY KEY, file INTEGER NOT NULL, kind INTEGER NOT NULL, name TEXT NOT NULL, scope TEXT NOT NULL,
        line INTEGER NOT NULL, end_line INTEGER NOT NULL, is_member INTEGER NOT NULL, is_local INTEGER NOT NULL,
        signature TEXT NOT NULL, comment TEXT NOT NULL, text TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS entries_by_file ON entries (file, kind);
    CREATE TABLE IF NOT EXISTS names (
        entry INTEGER NOT NULL, relation INTEGER NOT NULL, name TEXT NOT NULL, PRIMARY KEY (entry, relation, name))
        WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS names_by_name ON names (name, relation);
    CREATE VIRTUAL TABLE IF NOT EXISTS prose USING fts5 (words, tokenize = 'porter unicode61');";

pub(crate) struct Database {
    pub connection: Connection,
    place: Location,
}

/// What lies at the place of an index.
enum Found {
    Usable,
    Older,
    Newer(u32),
    Foreign,
}

fn look(path: &Path) -> Found {
    let mut header = Vec::new();
    match path.symlink_metadata() {
        Err(_) => return Found::Usable,
        Ok(metadata) if !metadata.is_file() => return Found::Foreign,
        Ok(_) => drop(std::fs::File::open(path).and_then(|file| file.take(72).read_to_end(&mut header))),
    }
    let number = |at: usize| Some(u32::from_be_bytes(header.get(at..at + 4)?.try_into().ok()?));
    match (number(68), number(60)) {
        _ if header.is_empty() => Found::Usable,
        (Some(APPLICATION), Some(VERSION)) => Found::Usable,
        (Some(APPLICATION), Some(version)) if version > VERSION => Found::Newer(version),
        (Some(APPLICATION), _) => Found::Older,
        _ => Found::Foreign,
    }
}

impl Database {
    fn at(path: Option<&Path>) -> rusqlite::Result<Self> {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI;
        let connection =
            path.map_or_else(Connection::open_in_memory, |path| Connection::open_with_flags(path, flags))?;
        connection.busy_timeout(PATIENCE)?;
        connection.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA cache_size = -65536;")?;
        if connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? != VERSION {
            let marks = format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION};");
            connection.execute_batch(&format!("BEGIN IMMEDIATE; {marks} {TABLES} COMMIT;"))?;
        }
        Ok(Self { connection, place: place_of(path) })
    }

    pub(crate) fn failure(&self, error: &rusqlite::Error) -> Diagnostic {
        Diagnostic::error("bad-index", &self.place, format!("the index cannot be read: {error}"))
            .help("delete it; the next run makes it anew")
    }
}

fn place_of(path: Option<&Path>) -> Location {
    Location::file(path.map_or(crate::INDEX_FILE.to_owned(), shown))
}

/// Opens a database and fills it. A damaged or older index is made anew. Where the file cannot be used, the work is
/// done in memory, with a warning; a file that is no index of this version is never touched.
pub(crate) fn open<T>(
    file: Option<&Path>,
    diagnostics: &mut Vec<Diagnostic>,
    fill: impl Fn(&mut Database) -> rusqlite::Result<T>,
) -> Result<(Database, T), Diagnostic> {
    let attempt = |path| Database::at(path).and_then(|mut database| fill(&mut database).map(|done| (database, done)));
    let place = place_of(file);
    if let Some(path) = file {
        let anew = || {
            // If it cannot be removed, the attempt says why.
            let _ = std::fs::remove_file(path);
            attempt(file)
        };
        let is_damage = |error: &rusqlite::Error| {
            matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
        };
        let result = match look(path) {
            Found::Foreign => Err("this is no index, and it is left as it is".to_owned()),
            Found::Newer(version) => {
                Err(format!("this index has version {version}; this program reads version {VERSION}"))
            }
            Found::Older => anew().map_err(|error| error.to_string()),
            Found::Usable => {
                let result = attempt(file).or_else(|error| if is_damage(&error) { anew() } else { Err(error) });
                result.map_err(|error| format!("the index cannot be kept here: {error}"))
            }
        };
        match result {
            Ok(done) => return Ok(done),
            Err(why) => diagnostics.push(
                Diagnostic::warning("index-not-kept", &place, why)
                    .help("every file is read again in each run, until --index names a place that can be used"),
            ),
        }
    }
    attempt(None).map_err(|error| Diagnostic::error("bad-index", &place, format!("no index can be made: {error}")))
}
