//! The sentences under `corpus/` keep their readings.
#![allow(clippy::unwrap_used)]

use std::process::Command;

/// Raise the first and lower the second as the grammar improves.
const FEWEST_RIGHT: u64 = 1042;
const MOST_MISREAD: u64 = 18;

#[test]
fn no_reading_is_lost() {
    let (mut right, mut misread) = (0, 0);
    for folder in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../corpus")).unwrap() {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shall"));
        let output = command.args(["score", "--format", "json"]).arg(folder.unwrap().path()).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        right += report["readings"]["right"].as_u64().unwrap();
        misread += report["readings"]["misread"].as_u64().unwrap();
    }
    assert!(right >= FEWEST_RIGHT && misread <= MOST_MISREAD, "{right} right, {misread} misread");
}
