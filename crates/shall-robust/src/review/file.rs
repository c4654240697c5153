//! The review file: TOML with one table to a test, sorted, and rewritten whole under a lock.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use shall_core::{Diagnostic, Location};
use shall_disk::{Content, shown};
use shall_project::lock_folder_of;
use shall_read::{Options, Source};

use super::{Decision, Review, Ruling};

/// The name of the file in the folder of a suite, unless a flag gives another.
pub const REVIEW_FILE: &str = "review.toml";
const VERSION: i64 = 1;
const HEAD: &str =
    "# Decisions made with `shall robust-review`, which rewrites this file. Keep it under version control.\n";

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Tables {
    version: i64,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    tests: BTreeMap<String, Decision>,
}

fn fault(name: &str, decision: &Decision) -> Option<&'static str> {
    match decision.decision {
        _ if name != decision.test.name => Some("its heading and its `name` differ"),
        _ if !name.starts_with(char::is_alphabetic)
            || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_') =>
        {
            Some("its name is no identifier")
        }
        Ruling::Refine if decision.comment.trim().is_empty() => Some("`refine` needs a `comment`"),
        _ => None,
    }
}

/// Any fault refuses the whole file, as a run without it would drop approved tests.
pub(crate) fn parse(source: &Source) -> Result<BTreeMap<String, Decision>, Diagnostic> {
    let text = source.text(&Options::default())?;
    let refuse = |offset: usize, message: String| {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Diagnostic::error("bad-review", &source.location.at(line), message)
    };
    if let Some(at) = text.find("\n<<<<<<< ") {
        return Err(
            refuse(at + 1, "a merge has left its conflict marks here".to_owned()).help("keep one table for each test")
        );
    }
    let misread = |error: toml::de::Error| refuse(error.span().unwrap_or_default().start, error.message().to_owned());
    let loose: toml::Table = toml::from_str(&text).map_err(misread)?;
    match loose.get("version").map(toml::Value::as_integer) {
        Some(Some(VERSION)) => {}
        None if loose.is_empty() => {}
        Some(Some(other)) => {
            let message = format!("this file has version {other}; this program reads version {VERSION}");
            return Err(refuse(text.find("\nversion").map_or(0, |at| at + 1), message).help("install a newer shall"));
        }
        _ => return Err(refuse(0, format!("this file does not begin with `version = {VERSION}`"))),
    }
    let tests = toml::from_str::<Tables>(&text).map_err(misread)?.tests;
    match tests.iter().find_map(|(name, decision)| Some((name, fault(name, decision)?))) {
        Some((name, why)) => Err(refuse(text.find(name.as_str()).unwrap_or(0), format!("`{name}`: {why}"))),
        None => Ok(tests),
    }
}

fn failure(place: &Location, doing: &str, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-review", place, format!("this file cannot be {doing}: {error}"))
}

impl Review {
    /// The decisions in a file, which need not exist.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let place = Location::file(shown(path));
        let decisions = match std::fs::read(path) {
            Ok(bytes) => parse(&Source::new(&place.file, bytes))?,
            Err(_) if !path.exists() => BTreeMap::new(),
            Err(error) => return Err(failure(&place, "read", error)),
        };
        Ok(Self { place, decisions })
    }

    /// Changes the decisions that the file holds now, and gives them. Nothing is written if `change` fails.
    pub fn update(path: &Path, change: impl FnOnce(&mut Self) -> Result<(), Diagnostic>) -> Result<Self, Diagnostic> {
        let _lock = lock_folder_of(path).map_err(|error| failure(&Location::file(shown(path)), "written", error))?;
        let mut review = Self::read(path)?;
        change(&mut review)?;
        let tables = Tables { version: VERSION, tests: review.decisions.clone() };
        let text = toml::to_string(&tables).map_err(|error| failure(&review.place, "written", error))?;
        shall_disk::write(path, Content::Text, format!("{HEAD}{text}").as_bytes())
            .map_err(|error| failure(&review.place, "written", error))?;
        Ok(review)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test::{Basis, Category, Origin, Test};

    fn written() -> (Review, String) {
        let odd = "a \"\"\" ''' \\n [t] # \t\u{1b}[2J ä 車";
        let test = Test {
            name: "test_f_1".into(),
            unit: "u".into(),
            function: "f".into(),
            category: Category::Boundary,
            origin: Origin::Model,
            basis: Basis::Stated(odd.into()),
            notes: vec![odd.into()],
            helpers: String::new(),
            body: format!("{odd}\n{odd}\n"),
            call: None,
        };
        let decision =
            Decision { decision: Ruling::Refine, comment: odd.into(), by: "x".into(), date: "2026-03-01".into(), test };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(REVIEW_FILE);
        let add = |review: &mut Review| {
            review.decisions.insert("test_f_1".into(), decision);
            Ok(())
        };
        (Review::update(&path, add).unwrap(), std::fs::read_to_string(path).unwrap())
    }

    #[test]
    fn any_text_survives_also_a_checkout_on_windows() {
        let (review, text) = written();
        for saved in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            assert_eq!(parse(&Source::new("r", saved.into_bytes())).unwrap(), review.decisions);
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        let text = written().1;
        for (old, new, line, words) in [
            ("version = 1", "version = 2\nlater = 1", 2, "has version 2"),
            ("version = 1", "", 1, "`version = 1`"),
            ("\"refine\"", "\"maybe\"", 5, "unknown variant `maybe`"),
            ("name = \"test_f_1\"", "name = \"other\"", 4, "differ"),
            ("test_f_1", "test-f", 4, "no identifier"),
            ("by = ", "<<<<<<< ours\nby = ", 7, "conflict marks"),
        ] {
            let error = parse(&Source::new("r", text.replace(old, new).into_bytes())).unwrap_err();
            assert_eq!((error.location.line, error.message.contains(words)), (line, true), "{}", error.message);
        }
    }
}
