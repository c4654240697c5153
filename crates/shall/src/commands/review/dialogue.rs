//! `shall review` in a terminal: one item at a time, each answer written at once.

use std::collections::{HashMap, HashSet};

use shall_core::Diagnostic;
use shall_project::{Choice, Edit, Item, Kind, Project, Proposal, Request, Signature, Snapshot, Subject, Topic, WHOLE};
use shall_write::{Review, text};

use super::{Desk, ReviewArgs, signature};
use crate::commands::{Outcome, Reporter, Status};
use crate::output::log;
use crate::terminal::{ask, editor, in_editor, say};

const HELP: &str = "  a, a2, 2   accept the first proposal, or the second
  r, r2      reject it; with no proposal, reject the present meaning
  e, e2      write the meaning yourself, in $VISUAL or $EDITOR if there is one; `e TEXT` gives it at once
  c          confirm the link, or that what is suspect still holds
  d          dismiss the link
  w, w2      waive the whole requirement, or its second obligation; w2,3 waives two
  f          forget the decision
  s, Enter   skip this item; S skips the rest of its topic
  u          undo the last decision
  q          quit; every decision has been written already
Text after a, r, c, d or w is recorded as the reason.
";

/// What a round ends with.
enum Turn {
    /// The review file has changed, and the project has to be checked again.
    Changed(Edit, Snapshot),
    Ended,
}

enum Answer {
    Choose(Vec<Choice>, String),
    Skip,
    SkipTopic,
    Undo,
    Quit,
    Again,
}

/// What lasts from one check of the project to the next.
struct Dialogue {
    signature: Signature,
    skipped: HashSet<Subject>,
    skipped_topics: Vec<Topic>,
    history: Vec<Edit>,
}

/// Asks for a meaning, beginning with a draft. What was written and refused is the next draft.
fn write(desk: &Desk, item: &Item, start: Option<Proposal>, refused: &mut Option<String>) -> Result<String, String> {
    let form = match item.subject.kind {
        Kind::Rule => "rules, such as `when Switch becomes On then Lamp = On within 200 ms`, or `informative`",
        Kind::Term => "a signal, signals with commas between them, or a condition",
        _ => "steps, such as `set {0} = {1}; wait 10 ms`, or `nothing`",
    };
    let Some(editor) = editor() else {
        return Ok(ask(&format!("Write {form}.\n> ")).unwrap_or_default());
    };
    let texts = item.requirements.iter().take(3).map(|&index| &desk.project.requirements[index].text);
    let notes = [item.subject.to_string()].into_iter().chain(texts.cloned()).chain([format!("Write {form}.")]);
    let notes: String = notes.map(|note| format!("# {}\n", text::clean(&note))).collect();
    let lines: String = start.iter().flat_map(|start| &start.meaning).map(|line| text::clean(line) + "\n").collect();
    let written = in_editor(&editor, refused.as_ref().unwrap_or(&(notes + &lines)))?;
    Ok(refused.insert(written).clone())
}

fn keys(item: &Item) -> String {
    let (kind, is_suspect) = (item.subject.kind, item.topic == Topic::Suspect);
    let offered = [
        (kind == Kind::Link || is_suspect, "[c]onfirm"),
        (kind == Kind::Link, "[d]ismiss"),
        (!item.proposals.is_empty() || item.topic == Topic::Reading, "[a]ccept"),
        (!item.proposals.is_empty() || item.topic == Topic::Reading, "[r]eject"),
        (kind.has_meaning(), "[e]dit"),
        (item.topic == Topic::Unread || kind == Kind::Waiver, "[w]aive"),
        (is_suspect, "[f]orget"),
        (true, "[s]kip [u]ndo [q]uit [?]"),
    ];
    offered.iter().filter(|(is_offered, _)| *is_offered).map(|(_, key)| format!("{key} ")).collect::<String>() + "> "
}

/// What a line of input asks for.
fn understand(desk: &Desk, item: &Item, line: &str, refused: &mut Option<String>) -> Result<Answer, String> {
    let (word, rest) = line.split_once(' ').map_or((line, ""), |(word, rest)| (word, rest.trim()));
    let (key, digits) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len()));
    let (project, subject) = (desk.project, &item.subject);
    let proposal = || match digits {
        "" => Ok(item.proposals.first().cloned()),
        _ => {
            let numbered = digits.parse::<usize>().ok().and_then(|number| item.proposals.get(number.checked_sub(1)?));
            numbered.cloned().map(Some).ok_or_else(|| format!("there is no proposal {digits}"))
        }
    };
    let present = || project.present_meaning(&desk.formal, subject);
    let one = |choice| Ok(Answer::Choose(vec![choice], rest.to_owned()));
    match key {
        "" if digits.is_empty() => Ok(Answer::Skip),
        "" | "a" | "accept" => {
            let sound = || project.sound_meaning(&desk.formal, subject);
            one(Choice::Accept(proposal()?.or_else(sound).ok_or("nothing is proposed here")?))
        }
        "r" | "reject" => one(Choice::Reject(proposal()?.or_else(present).ok_or("there is no meaning to reject")?)),
        "e" | "edit" if subject.kind.has_meaning() => {
            let start = if digits.is_empty() { present().or(proposal()?) } else { proposal()? };
            let text = if rest.is_empty() { write(desk, item, start, refused)? } else { rest.to_owned() };
            Ok(Answer::Choose(vec![Project::written(subject, &text)], String::new()))
        }
        "c" | "confirm" => one(Choice::Confirm(subject.clone())),
        "d" | "dismiss" => one(Choice::Dismiss(subject.clone())),
        "f" | "forget" => one(Choice::Forget(subject.clone())),
        "w" | "waive" if matches!(subject.kind, Kind::Rule | Kind::Waiver) => {
            let named =
                |number| project.subject(&desk.checked, &format!("waiver:{}:{number}", subject.name), Kind::Waiver);
            let waived =
                if digits.is_empty() { WHOLE } else { digits }.split(',').map(named).collect::<Result<Vec<_>, _>>()?;
            let reason =
                if rest.is_empty() { ask("Why does this need no test? ").unwrap_or_default() } else { rest.to_owned() };
            Ok(Answer::Choose(waived.into_iter().map(Choice::Waive).collect(), reason))
        }
        "s" | "skip" => Ok(Answer::Skip),
        "S" => Ok(Answer::SkipTopic),
        "u" | "undo" => Ok(Answer::Undo),
        "q" | "quit" => Ok(Answer::Quit),
        _ => {
            say(HELP);
            Ok(Answer::Again)
        }
    }
}

impl Dialogue {
    fn record(&mut self, desk: &Desk, choices: &[Choice], reason: String) -> Result<Edit, String> {
        let reason = if reason.is_empty() { self.signature.reason.clone() } else { reason };
        let (signature, mut edit) = (Signature { reason, ..self.signature.clone() }, Edit::default());
        for choice in choices {
            edit.join(desk.project.edit(&desk.formal, &desk.checked, choice, &signature)?)?;
        }
        match desk.project.record(&edit) {
            // The item is shown again as it stands now.
            Err(error) if error.code == "decided-meanwhile" => {
                say(&format!("{}\n", text::clean(&error.message)));
                Ok(Edit::default())
            }
            Err(error) => Err(format!("{}: {}", error.location, error.message)),
            Ok(()) => {
                self.history.push(edit.clone());
                Ok(edit)
            }
        }
    }

    fn undo(&mut self, desk: &Desk) -> Result<Edit, String> {
        let edit = self.history.pop().ok_or("nothing has been decided yet")?.reversed();
        desk.project.record(&edit).map_err(|error| error.message)?;
        say("The last decision is undone.\n");
        Ok(Edit::default())
    }

    /// Asks about an item until it is decided or skipped. `None` stands for skipped.
    fn settle(&mut self, desk: &Desk, item: &Item) -> Option<Turn> {
        let mut refused = None;
        loop {
            let answer = ask(&keys(item)).map_or(Ok(Answer::Quit), |line| understand(desk, item, &line, &mut refused));
            let edit = match answer {
                Ok(Answer::Choose(choices, reason)) => self.record(desk, &choices, reason),
                Ok(Answer::Undo) => self.undo(desk),
                Ok(Answer::Quit) => return Some(Turn::Ended),
                Ok(Answer::Again) => continue,
                Ok(skip @ (Answer::Skip | Answer::SkipTopic)) => {
                    self.skipped.insert(item.subject.clone());
                    self.skipped_topics.extend(matches!(skip, Answer::SkipTopic).then_some(item.topic));
                    return None;
                }
                Err(why) => Err(why),
            };
            match edit {
                Ok(edit) => return Some(Turn::Changed(edit, desk.snapshot())),
                Err(why) => say(&format!("Not recorded: {}\n", text::clean(&why))),
            }
        }
    }

    fn round(&mut self, desk: &Desk, args: &ReviewArgs) -> Result<Turn, Vec<Diagnostic>> {
        let items = desk.items(args)?;
        let is_waiting =
            |item: &&Item| !self.skipped.contains(&item.subject) && !self.skipped_topics.contains(&item.topic);
        let waiting: Vec<_> = items.iter().filter(is_waiting).collect();
        for (at, &item) in waiting.iter().enumerate() {
            if self.skipped_topics.contains(&item.topic) {
                continue;
            }
            let previews = desk.previews(std::slice::from_ref(item));
            say(&format!("\n({} to go) {}", waiting.len() - at, text::review::item(&desk.view(&[], &previews), item)));
            if let Some(turn) = self.settle(desk, item) {
                return Ok(turn);
            }
        }
        let wants_undo = || ask("\nThat was the last one. [u]ndo [q]uit > ").is_some_and(|line| line.starts_with('u'));
        if !self.history.is_empty() && wants_undo() {
            let edit = self.undo(desk).map_err(|why| super::refusal(desk.project.review_file(), why))?;
            return Ok(Turn::Changed(edit, desk.snapshot()));
        }
        Ok(Turn::Ended)
    }
}

impl Reporter<'_> {
    pub(super) fn converse(&self, request: &Request, args: &ReviewArgs) -> Outcome {
        let signature = signature::today(&args.by, &args.reason, &request.folder);
        let mut dialogue =
            Dialogue { signature, skipped: HashSet::new(), skipped_topics: Vec::new(), history: Vec::new() };
        let mut last: Option<(Edit, Snapshot)> = None;
        loop {
            let ended = self.at_desk(request, |desk| {
                self.bar.clear();
                let previews = HashMap::new();
                match &last {
                    Some((edit, before)) if *edit == Edit::default() => say(&text::review::gives(&desk.since(before))),
                    Some((edit, before)) => {
                        say(&text::review::done(&Review {
                            done: Some((edit, &desk.since(before))),
                            ..desk.view(&[], &previews)
                        }));
                    }
                    None => log(&text::diagnostics(Some(desk.project), desk.errors(), false)),
                }
                if let Turn::Changed(edit, before) = dialogue.round(desk, args)? {
                    last = Some((edit, before));
                    return Ok(None);
                }
                say(&text::review::farewell(&desk.view(&desk.items(args)?, &previews), dialogue.history.len()));
                Ok(Some(if desk.errors().is_empty() { Status::Ran } else { Status::BadInput }))
            })?;
            if let Some(status) = ended {
                return Ok(status);
            }
        }
    }
}
