//! The review file under writers that run at once.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, reason = "no report is looked into here")]
mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use common::Folder;

const FILE: &str = "shall.review.toml";

fn project(requirements: usize) -> Folder {
    let rows: String = (0..requirements).map(|number| format!("R-{number},It shall feel right.\n")).collect();
    Folder::with(&[("shall.toml", "requirements = 'r.csv'\n"), ("r.csv", &format!("id,text\n{rows}"))])
}

fn waive(folder: &Folder, number: usize) -> Child {
    let mut command = folder.command(&["review", "--waive", &format!("R-{number}"), "--reason", "taste", "--by", "x"]);
    command.stdout(Stdio::null()).spawn().expect("the program starts")
}

fn count(folder: &Folder) -> usize {
    folder.json(&["review"])["decisions"].as_array().expect("a file that can be read").len()
}

#[test]
fn writers_at_once_lose_nothing() {
    let folder = project(24);
    // A long file keeps each writer between its reading and its writing for long enough that they meet.
    folder.write(FILE, &long_file(300));
    let writers: Vec<_> = (0..24).map(|number| waive(&folder, number)).collect();
    assert!(writers.into_iter().all(|mut writer| writer.wait().unwrap().success()));
    assert_eq!(count(&folder), 300 + 24);
}

#[test]
fn a_decision_that_was_made_meanwhile_is_not_overwritten() {
    let folder = project(1);
    let mut command = folder.command(&["review", "-i", "--only", "unread"]);
    let mut slow = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(slow.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.contains("rule:R-0")));
    assert!(waive(&folder, 0).wait().unwrap().success());
    slow.stdin.take().unwrap().write_all(b"w another reason\n").unwrap();
    let rest: Vec<_> = said.collect();
    assert!(rest.iter().any(|line| line.contains("has meanwhile been waived by x")), "{rest:?}");
    slow.wait().unwrap();
    assert_eq!(folder.json(&["review"])["decisions"][0]["reason"], "taste");
}

fn long_file(waivers: usize) -> String {
    let table = |number| format!("[waiver.old-{number}.'*']\ndecision = 'waived'\nreason = '{}'\n", "x".repeat(200));
    (0..waivers).map(table).fold("version = 1\n".to_owned(), |text, table| text + &table)
}
