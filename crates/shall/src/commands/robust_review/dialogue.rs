//! The review of tests in a terminal: one at a time, each answer written at once.

use shall_core::Diagnostic;
use shall_robust::review::{Decision, Item, Review, Ruling};
use shall_write::text::clean;

use super::{Desk, show};
use crate::terminal::{ask, say};

const KEYS: &str = "[a]pprove [r]eject re[f]ine [s]kip [u]ndo [q]uit [?] > ";
const HELP: &str = "  a         keep this test, with its expected values, in every later suite
  r         keep it out of every later suite
  f         ask for a change; a run with a model makes it
  s, Enter  skip it; S skips the rest of its function
  u         undo the last decision
  q         quit; every decision has been written already
Text after a, r or f is recorded as the comment.
";

/// The decisions that an answer touched, as they were before it.
type Before = Vec<(String, Option<Decision>)>;

fn record(desk: &Desk, item: &Item, ruling: Ruling, comment: &str) -> Result<Before, Diagnostic> {
    let mut before = Vec::new();
    Review::update(&desk.file, |review| {
        let names = [&item.test.name].into_iter().chain(&item.replaces);
        before = names.map(|name| (name.clone(), review.decisions.get(name).cloned())).collect();
        desk.decide(review, item, ruling, if comment.is_empty() { &desk.signature.reason } else { comment })
    })?;
    Ok(before)
}

fn restore(desk: &Desk, before: Before) -> Result<Review, Diagnostic> {
    Review::update(&desk.file, |review| {
        for (name, decision) in before {
            review.decisions.remove(&name);
            review.decisions.extend(decision.map(|decision| (name, decision)));
        }
        Ok(())
    })
}

pub(super) fn converse(desk: &Desk) -> Result<(), Diagnostic> {
    let review = Review::read(&desk.file)?;
    let open: Vec<_> = desk.chosen().filter(|item| review.ruling(&item.test.name).is_none()).collect();
    let (mut history, mut skipped) = (Vec::<(usize, Before)>::new(), Vec::new());
    let (mut at, mut shown) = (0, None);
    while at < open.len() || !history.is_empty() {
        let item = open.get(at);
        if item.is_some_and(|item| skipped.contains(&&item.test.function)) {
            at += 1;
            continue;
        }
        if let Some(item) = item.filter(|_| shown.replace(at) != Some(at)) {
            say(&format!("\n({} to go) {}", open.len() - at, show::item(item, &review)));
        }
        let Some(line) = ask(if item.is_some() { KEYS } else { "\nThat was the last one. [u]ndo [q]uit > " }) else {
            break;
        };
        let (key, comment) = line.split_once(' ').unwrap_or((&line, ""));
        let (item, ruling, comment) = match (key, item) {
            ("u" | "undo", _) => {
                let Some((earlier, before)) = history.pop() else {
                    say("Nothing has been decided yet.\n");
                    continue;
                };
                restore(desk, before)?;
                (at, shown, skipped) = (earlier, None, Vec::new());
                continue;
            }
            ("q" | "quit", _) | (_, None) => break,
            ("" | "s" | "skip" | "S", Some(item)) => {
                skipped.extend((key == "S").then_some(&item.test.function));
                at += 1;
                continue;
            }
            ("a" | "approve", Some(item)) => (item, Ruling::Approved, comment.to_owned()),
            ("r" | "reject", Some(item)) => (item, Ruling::Rejected, comment.to_owned()),
            ("f" | "refine", Some(item)) if comment.is_empty() => {
                (item, Ruling::Refine, ask("What has to change? ").unwrap_or_default())
            }
            ("f" | "refine", Some(item)) => (item, Ruling::Refine, comment.to_owned()),
            _ => {
                say(HELP);
                continue;
            }
        };
        match record(desk, item, ruling, &comment) {
            Ok(before) => {
                history.push((at, before));
                at += 1;
            }
            Err(error) => say(&format!("Not recorded: {}\n", clean(&error.message))),
        }
    }
    say(&match history.len() {
        0 if open.is_empty() => "Every test has been decided on.\n".to_owned(),
        0 => "Nothing was decided.\n".to_owned(),
        count => format!("Decisions recorded in {}: {count}. {}", clean(&review.place.file), show::NEXT),
    });
    Ok(())
}
