//! Where a target's first inputs and its words come from. All of them are files of this workspace.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::input::sections;

/// The longest piece of text that counts as a word.
const MAX_WORD_BYTES: usize = 200;

/// Some inputs, by a path below `crates/`.
pub(crate) enum Seeds {
    /// The cases of a file, each below a line `=== title`, that have a file with this ending.
    Cases(&'static str, &'static str),
    /// Each file below a folder that has one of these endings, as an input of its own.
    Each(&'static str, &'static str),
    /// The files below a folder, as one input.
    Folder(&'static str),
    /// What a function takes from each line of a file, as a file with this name.
    Lines(&'static str, &'static str, fn(&str) -> Option<&str>),
}

fn whole(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The name and the content of each file at or below a path.
fn files(path: &str) -> Vec<(String, Vec<u8>)> {
    let entries = WalkDir::new(whole(path)).sort_by_file_name().into_iter();
    let entries = entries.map(|entry| entry.unwrap_or_else(|error| panic!("{error}")));
    let read = |path: &Path| std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let plain = entries.filter(|entry| entry.file_type().is_file());
    plain.map(|entry| (entry.file_name().to_string_lossy().into_owned(), read(entry.path()))).collect()
}

fn content(path: &str) -> Vec<u8> {
    files(path).into_iter().flat_map(|(_, bytes)| bytes).collect()
}

fn named((name, bytes): (String, Vec<u8>)) -> Vec<u8> {
    [b"--- ", name.as_bytes(), b"\n", &bytes].concat()
}

/// The cases of a file, if there is one.
pub(crate) fn cases(path: &str) -> Vec<Vec<u8>> {
    let bytes = if whole(path).exists() { content(path) } else { Vec::new() };
    sections(&bytes, b"=== ").into_iter().map(|(_, case)| case).collect()
}

impl Seeds {
    pub(crate) fn read(&self) -> Vec<Vec<u8>> {
        let (path, inputs): (_, Vec<_>) = match *self {
            Self::Cases(path, ending) => {
                let is_wanted = |case: &Vec<u8>| sections(case, b"--- ").iter().any(|(name, _)| name.ends_with(ending));
                (path, cases(path).into_iter().filter(is_wanted).collect())
            }
            Self::Each(path, endings) => {
                let is_wanted = |(name, _): &(String, _)| endings.split(' ').any(|ending| name.ends_with(ending));
                (path, files(path).into_iter().filter(is_wanted).map(named).collect())
            }
            Self::Folder(path) => (path, vec![files(path).into_iter().flat_map(named).collect()]),
            Self::Lines(path, name, take) => {
                let text = String::from_utf8_lossy(&content(path)).into_owned();
                (path, text.lines().filter_map(take).map(|line| format!("--- {name}\n{line}\n").into()).collect())
            }
        };
        assert!(!inputs.is_empty(), "{path} gives no seed");
        inputs
    }
}

/// The words that the files below some paths know: the string literals of Rust code, and all words of other files.
pub(crate) fn words(paths: &str) -> Vec<Vec<u8>> {
    let mut words = BTreeSet::new();
    for (name, bytes) in paths.split_whitespace().flat_map(files) {
        let text = String::from_utf8_lossy(&bytes).replace("'\"'", "").replace("\\\"", "'");
        let phrases: Vec<_> = match name.ends_with(".rs") {
            true => text.lines().flat_map(|line| line.split('"').skip(1).step_by(2)).collect(),
            false => {
                text.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split([',', '|'])).collect()
            }
        };
        let all = phrases.into_iter().flat_map(|phrase| phrase.split_whitespace().chain([phrase.trim()]));
        words
            .extend(all.filter(|word| (1..MAX_WORD_BYTES).contains(&word.len())).map(|word| word.replace("\\n", "\n")));
    }
    words.into_iter().map(String::into_bytes).collect()
}
