//! The review file: TOML with one table to a decision, sorted, and rewritten whole under a lock.
//!
//! Each table begins and ends with a line that no other has, so that a merge which keeps both sides is sound.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::Deserialize;
use shall_core::{Diagnostic, Location};
use shall_disk::{Content, folder_of};
use shall_read::{Options, Source};
use toml::Spanned;

use super::{Decision, Kind, Subject};
use crate::files::Disk;

/// The name of the file that keeps a project's decisions, unless `shall.toml` gives another.
pub const REVIEW_FILE: &str = "shall.review.toml";
const VERSION: i64 = 1;
const HEAD: &str = "# Decisions made with `shall review`, which rewrites this file. Keep it under version control.\n";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    decision: String,
    #[serde(default)]
    meaning: Vec<String>,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    proposer: String,
    #[serde(default)]
    by: String,
    #[serde(default)]
    date: String,
    #[serde(default)]
    text: String,
    #[serde(default)]
    hash: BTreeMap<String, String>,
}

type ByName = BTreeMap<Spanned<String>, Table>;
type ByNameAndPart = BTreeMap<String, ByName>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Tables {
    version: i64,
    rule: ByName,
    term: ByName,
    call: ByName,
    link: ByNameAndPart,
    waiver: ByNameAndPart,
    rejected_rule: ByNameAndPart,
    rejected_term: ByNameAndPart,
    rejected_call: ByNameAndPart,
}

fn decision(subject: Subject, is_rejection: bool, table: Table) -> Result<Decision, String> {
    let Table { decision: word, meaning, reason, proposer, by, date, text, hash: hashes } = table;
    let is_refusal = is_rejection || (subject.kind == Kind::Link && word == "dismissed");
    let decision = Decision { subject, is_refusal, meaning, reason, proposer, by, date, text, hashes };
    match decision.subject.kind {
        Kind::Link if decision.word() != word => Err(format!("a link is `confirmed` or `dismissed`, not `{word}`")),
        _ if decision.word() != word => Err(format!("the decision here is `{}`, not `{word}`", decision.word())),
        Kind::Waiver if decision.reason.trim().is_empty() => Err("a waiver needs a `reason`".to_owned()),
        kind if kind.has_meaning() && decision.meaning.is_empty() => Err("`meaning` is missing".to_owned()),
        _ => Ok(decision),
    }
}

/// The decisions of a file, sorted. Any fault refuses the whole file, as a lost refusal could raise a verdict.
pub(crate) fn parse(source: &Source) -> Result<Vec<(Decision, Location)>, Diagnostic> {
    let text = source.text(&Options::default())?;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let place = |offset: usize| source.location.at(line_ends.partition_point(|&end| end < offset) + 1);
    let refuse = |offset: usize, message: String| Diagnostic::error("bad-review", &place(offset), message);
    let misread = |error: toml::de::Error| match text.find("\n<<<<<<<") {
        Some(at) => refuse(at + 1, "a merge has left its conflict marks in this file".to_owned())
            .help("keep the tables of both sides; where both have the same heading, keep one"),
        None => refuse(error.span().unwrap_or_default().start, error.message().to_owned()),
    };
    // A later version may have other keys, so the version is looked at first.
    let loose: toml::Table = toml::from_str(&text).map_err(misread)?;
    match loose.get("version") {
        Some(version) if version.as_integer() != Some(VERSION) => {
            let message = format!("this file has version {version}; this program reads version {VERSION}");
            return Err(refuse(text.find("\nversion").map_or(0, |at| at + 1), message).help("install a newer shall"));
        }
        None if !loose.is_empty() => return Err(refuse(0, format!("the line `version = {VERSION}` is missing"))),
        _ => {}
    }
    let tables: Tables = toml::from_str(&text).map_err(misread)?;
    let mut all = Vec::new();
    for (kind, by_name) in [(Kind::Rule, tables.rule), (Kind::Term, tables.term), (Kind::Call, tables.call)] {
        let each = by_name.into_iter();
        all.extend(each.map(|(name, table)| (Subject::new(kind, name.get_ref()), false, name.span().start, table)));
    }
    let nested = [tables.rejected_rule, tables.rejected_term, tables.rejected_call, tables.link, tables.waiver];
    for (kind, by_name) in Kind::ALL.into_iter().zip(nested) {
        for (name, parts) in by_name {
            all.extend(parts.into_iter().map(|(key, table)| {
                let part = if kind.has_meaning() { "" } else { key.get_ref() };
                (Subject::part_of(kind, &name, part), kind.has_meaning(), key.span().start, table)
            }));
        }
    }
    let checked = all.into_iter().map(|(subject, is_rejection, at, table)| {
        decision(subject, is_rejection, table).map(|decision| (decision, place(at))).map_err(|why| refuse(at, why))
    });
    let mut decisions = checked.collect::<Result<Vec<_>, _>>()?;
    decisions.sort_by(|(a, _), (b, _)| a.key().cmp(&b.key()));
    decisions.dedup_by(|(a, _), (b, _)| a.key() == b.key());
    Ok(decisions)
}

/// A TOML string on one line, in which every character can be seen.
fn quoted(text: &str) -> String {
    let is_unseen = |c: char| {
        c.is_control()
            || (c.is_whitespace() && c != ' ')
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_unseen(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn table(decision: &Decision) -> String {
    let (Subject { kind, name, part }, rejected) = decision.key();
    let mut text = match (rejected, kind.word(), quoted(name)) {
        (Some(meaning), kind, name) => format!("\n[rejected-{kind}.{name}.{}]\n", quoted(&meaning)),
        (None, word, name) if kind.has_meaning() => format!("\n[{word}.{name}]\n"),
        (None, kind, name) => format!("\n[{kind}.{name}.{}]\n", quoted(part)),
    };
    text += &format!("decision = \"{}\"\n", decision.word());
    match &decision.meaning[..] {
        [] => {}
        [one] => text += &format!("meaning = [{}]\n", quoted(one)),
        several => {
            let lines: String = several.iter().map(|one| format!("    {},\n", quoted(one))).collect();
            text += &format!("meaning = [\n{lines}]\n");
        }
    }
    let Decision { reason, proposer, by, date, text: made_on, hashes, .. } = decision;
    let fields = [("reason", reason), ("proposer", proposer), ("by", by), ("date", date), ("text", made_on)];
    let given = fields.into_iter().filter(|(_, value)| !value.is_empty());
    text.extend(given.map(|(key, value)| format!("{key} = {}\n", quoted(value))));
    text.extend(hashes.iter().map(|(name, hash)| format!("hash.{} = {}\n", quoted(name), quoted(hash))));
    text
}

fn print(decisions: &mut [Decision]) -> String {
    decisions.sort_by(|a, b| a.key().cmp(&b.key()));
    decisions.iter().map(table).fold(format!("{HEAD}version = {VERSION}\n"), |text, table| text + &table)
}

/// Waits until no other process is changing the file. The system lets go of the lock when a process dies.
///
/// The file itself is replaced by each write, so its folder is locked. Where folders cannot be, a hidden file is.
pub fn lock_folder_of(path: &Path) -> io::Result<File> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = folder_of(&path);
    std::fs::create_dir_all(folder)?;
    let locked = |file: File| file.lock().map(|()| file);
    File::open(folder).and_then(locked).or_else(|_| {
        File::options().create(true).truncate(false).write(true).open(folder.join(".shall.lock")).and_then(locked)
    })
}

/// Changes the decisions that the file holds now, which may be more than it held when the project was read.
pub(super) fn update(
    name: &str,
    path: &Path,
    change: impl FnOnce(&mut Vec<Decision>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let refuse = |error: io::Error| {
        Diagnostic::error("unwritable-file", &Location::file(name), format!("this file cannot be written: {error}"))
    };
    let _lock = lock_folder_of(path).map_err(refuse)?;
    let stored = path.exists().then(|| Disk::default().read(name, path)).transpose()?;
    let known = stored.as_ref().map(parse).transpose()?.unwrap_or_default();
    let mut decisions = known.into_iter().map(|(decision, _)| decision).collect();
    change(&mut decisions)?;
    shall_disk::write(path, Content::Text, print(&mut decisions).as_bytes()).map_err(refuse)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(Decision, Location)>, Diagnostic> {
        parse(&Source::new(REVIEW_FILE, text.as_bytes().to_vec()))
    }

    #[test]
    fn any_text_survives_writing_and_reading() {
        let odd = "a \"b\" \\ 'c' [d].e = #f\n\r\t\u{0}\u{1b}[2J\u{7f}\u{85}\u{a0}\u{2028}\u{202e}\u{feff} ä 車";
        let one = |(kind, is_refusal): (Kind, bool)| Decision {
            subject: Subject::part_of(kind, odd, if kind.has_meaning() { "" } else { odd }),
            is_refusal: is_refusal && kind != Kind::Waiver,
            meaning: if kind.has_meaning() { vec![odd.into(), "second".into()] } else { Vec::new() },
            reason: odd.into(),
            proposer: odd.into(),
            by: odd.into(),
            date: "2026-03-01".into(),
            text: odd.into(),
            hashes: BTreeMap::from([(odd.into(), "0123abcd".into())]),
        };
        let accepted = Kind::ALL[..3].iter().map(|&kind| (kind, false));
        let mut decisions: Vec<_> = Kind::ALL.into_iter().map(|kind| (kind, true)).chain(accepted).map(one).collect();
        let text = print(&mut decisions);
        assert!(text.chars().all(|c| c == '\n' || !c.is_control()));
        let read_back = read(&text).unwrap();
        let is_heading = |place: &Location| text.lines().nth(place.line as usize - 1).unwrap().starts_with('[');
        assert!(read_back.iter().all(|(_, place)| is_heading(place)));
        assert_eq!(read_back.into_iter().map(|(decision, _)| decision).collect::<Vec<_>>(), decisions);
    }

    #[test]
    fn a_fault_names_its_line() {
        let cases = [
            ("# note\nversion = 2\nnew = 1\n", 2, "has version 2"),
            ("[rule.A]\ndecision = 'accepted'\n", 1, "`version = 1` is missing"),
            ("version = 1\n\n[rule.A]\ndecision = 'accepted'\n", 3, "`meaning` is missing"),
            ("version = 1\n[waiver.A.'*']\ndecision = 'waived'\n", 2, "needs a `reason`"),
            ("version = 1\n[link.A.t]\ndecision = 'maybe'\n", 2, "`confirmed` or `dismissed`"),
            ("version = 1\n[rule.A]\ndecision = 'rejected'\nmeaning = ['x']\n", 2, "is `accepted`, not `rejected`"),
            ("version = 1\n[link.A.t]\ndecision = 'confirmed'\nwho = 'x'\n", 4, "unknown field `who`"),
            ("version = 1\n<<<<<<< ours\n=======\n>>>>>>> theirs\n", 2, "conflict marks"),
        ];
        for (text, line, words) in cases {
            let error = read(text).unwrap_err();
            assert!(error.message.contains(words), "{text}: {}", error.message);
            assert_eq!(error.location.line, line, "{text}");
        }
        assert_eq!(read("").unwrap(), []);
    }
}
