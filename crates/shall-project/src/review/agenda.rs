//! What is left for a person to decide, the most urgent first.

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::Location;
use shall_english::{Remark, UnknownPhrase};
use shall_verify::{Status, Verdict};

use super::{Kind, Proposal, Subject, WHOLE};
use crate::{Checked, Formal, Origin, Project, counted, opaque_calls};

/// Why something is up for review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// What it was decided on has changed.
    Suspect,
    /// A phrase has no meaning, or several.
    Term,
    /// A function of the tests has no meaning.
    Call,
    /// A requirement was not understood, or not all of it.
    Unread,
    /// A requirement was understood, and nobody has said that it was understood rightly.
    Reading,
    /// A test resembles a requirement, or claims it without earning it.
    Link,
    /// An obligation is not met.
    Gap,
}

impl Topic {
    /// All of them, in the order of a review.
    pub const ALL: [Self; 7] =
        [Self::Suspect, Self::Term, Self::Call, Self::Unread, Self::Reading, Self::Link, Self::Gap];

    /// The word for it.
    pub fn word(self) -> &'static str {
        ["suspect", "term", "call", "unread", "reading", "link", "gap"][self as usize]
    }
}

/// One thing to decide.
#[derive(Clone, Debug)]
pub struct Item {
    /// Why it is up for review.
    pub topic: Topic,
    /// What is to be decided.
    pub subject: Subject,
    /// The cause, in words.
    pub why: String,
    /// Where it stands.
    pub location: Location,
    /// The indices of the requirements that it bears on.
    pub requirements: Vec<usize>,
    /// The meanings on offer, the likeliest first.
    pub proposals: Vec<Proposal>,
}

impl Project {
    fn item(&self, topic: Topic, kind: Kind, index: usize, part: &str, why: String) -> Item {
        let requirement = &self.requirements[index];
        let (subject, location) = (Subject::part_of(kind, &requirement.id, part), requirement.location.clone());
        Item { topic, subject, why, location, requirements: vec![index], proposals: Vec::new() }
    }

    fn suspect_items(&self, formal: &Formal) -> Vec<Item> {
        let decided = self.decisions().iter().filter(|record| record.state.is_suspect()).map(|record| Item {
            topic: Topic::Suspect,
            subject: record.decision.subject.clone(),
            why: format!("{}, but {}", record.decision.word(), record.state.why().unwrap_or_default()),
            location: record.location.clone(),
            requirements: record.requirements.clone(),
            proposals: Vec::new(),
        });
        let stale = (0..self.requirements.len()).filter(|&index| self.has_stale_entry(formal, index));
        let on_file = stale.filter_map(|index| match &formal.requirements[index].origin {
            Origin::Suspect(_, why) => Some(self.item(Topic::Suspect, Kind::Rule, index, "", why.clone())),
            _ => None,
        });
        decided.chain(on_file).collect()
    }

    fn term_item(&self, phrase: &UnknownPhrase) -> Item {
        let what = if phrase.is_tie { "fits several signals" } else { "names no signal" };
        Item {
            topic: Topic::Term,
            subject: Subject::new(Kind::Term, &phrase.phrase),
            why: format!("{what}, and blocks {}", counted(phrase.requirements.len(), "requirement")),
            location: self.requirements[phrase.requirements[0]].location.clone(),
            requirements: phrase.requirements.clone(),
            proposals: Vec::new(),
        }
    }

    fn call_items(&self, checked: &Checked) -> Vec<Item> {
        let mut undecided: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (index, judged) in checked.coverage.requirements.iter().enumerate() {
            let pairs = judged.pairs.iter().filter(|pair| matches!(pair.verdict, Verdict::Undecided | Verdict::Likely));
            pairs.for_each(|pair| undecided.entry(pair.test).or_default().push(index));
        }
        let mut blocked: FxHashMap<&str, FxHashSet<usize>> = FxHashMap::default();
        for (&test, requirements) in &undecided {
            for step in &self.timelines[test].steps {
                if let shall_core::timeline::Action::Opaque(call) = &step.action {
                    blocked.entry(&call.name).or_default().extend(requirements);
                }
            }
        }
        let item = |opaque: crate::OpaqueCall| {
            let mut requirements: Vec<_> = blocked.get(&*opaque.call.name).into_iter().flatten().copied().collect();
            requirements.sort_unstable();
            Item {
                topic: Topic::Call,
                subject: Subject::new(Kind::Call, &opaque.call.name),
                why: format!("is not understood; {} in {}", counted(opaque.uses, "use"), counted(opaque.tests, "test")),
                location: opaque.first.clone(),
                requirements,
                proposals: Vec::new(),
            }
        };
        // A name in brackets stands for code that is not followed, which no meaning can replace.
        opaque_calls(&self.timelines)
            .into_iter()
            .filter(|opaque| !opaque.call.name.starts_with('('))
            .map(item)
            .collect()
    }

    fn rule_item(&self, formal: &Formal, index: usize, all_readings: bool) -> Option<Item> {
        let (formalized, is_accepted) = (&formal.requirements[index], self.accepted_rules(index).is_some());
        let reading = &formalized.reading;
        let unread: Vec<_> = reading.unread().iter().map(|words| format!("\"{words}\"")).collect();
        let (topic, why) = match (&formalized.origin, reading.remarks.first()) {
            (Origin::Suspect(..), _) if self.is_suspect(formal, index) => return None,
            (Origin::Suspect(_, why), _) => (Topic::Unread, why.clone()),
            _ if is_accepted => return None,
            (Origin::Hand(location), _) if all_readings => (Topic::Reading, format!("has rules at {location}")),
            (Origin::Hand(_), _) => return None,
            _ if !unread.is_empty() => (Topic::Unread, format!("not understood: {}", unread.join(", "))),
            _ if reading.statements.is_empty() && !reading.informative => {
                (Topic::Unread, "demands nothing that a test could check".to_owned())
            }
            (_, Some(Remark::MixedAndOr)) => (Topic::Reading, "mixes \"and\" and \"or\"".to_owned()),
            (_, Some(_)) => (Topic::Reading, "a sentence is given the condition of the one before".to_owned()),
            _ if all_readings && !self.requirements[index].informative => {
                (Topic::Reading, "has not been reviewed".to_owned())
            }
            _ => return None,
        };
        Some(self.item(topic, Kind::Rule, index, "", why))
    }

    fn link_items(&self, checked: &Checked, index: usize) -> Vec<Item> {
        let pairs = checked.coverage.requirements[index].pairs.iter();
        let item = |pair: &shall_verify::Pair| {
            let why = match pair.verdict {
                Verdict::Likely => format!("likely, as it {}", pair.reason),
                Verdict::Undecided | Verdict::Uncovered if pair.claimed => format!("claimed, but {}", pair.reason),
                _ => return None,
            };
            Some(self.item(Topic::Link, Kind::Link, index, &self.timelines[pair.test].id, why))
        };
        pairs.filter(|pair| self.decision_on_link(index, pair.test).is_none()).filter_map(item).collect()
    }

    /// The obligations that are understood, and neither met nor waived. The others have items of their own.
    fn gap_item(&self, checked: &Checked, index: usize) -> Option<Item> {
        let obligations = &checked.coverage.requirements[index].obligations;
        let gaps = obligations.iter().filter(|one| matches!(one.status, Status::Unmet | Status::Undecided));
        let open: Vec<_> = gaps.filter(|one| !one.is_unread && self.waiver(index, one).is_none()).collect();
        let why =
            format!("{} of {} open: {}", open.len(), counted(obligations.len(), "obligation"), open.first()?.reason);
        Some(self.item(Topic::Gap, Kind::Waiver, index, WHOLE, why))
    }

    /// Everything about the selected requirements that a person could decide. `offered` are proposals from outside, such
    /// as a model's, which come before the program's own. Without `all_readings`, a complete reading is listed only where
    /// the reader had to choose.
    pub fn agenda(&self, formal: &Formal, checked: &Checked, offered: Vec<Proposal>, all_readings: bool) -> Vec<Item> {
        let phrases = formal.unknown_phrases();
        let mut items = self.suspect_items(formal);
        items.extend(phrases.iter().map(|phrase| self.term_item(phrase)).chain(self.call_items(checked)));
        for index in
            self.selected().into_iter().filter(|&index| all_readings || !checked.coverage.requirements[index].is_waived)
        {
            items.extend(self.rule_item(formal, index, all_readings));
            items.extend(self.link_items(checked, index).into_iter().chain(self.gap_item(checked, index)));
        }
        let is_selected = |item: &Item| {
            item.requirements.is_empty() || item.requirements.iter().any(|&index| self.is_selected(index))
        };
        let mut seen = FxHashSet::default();
        items.retain(|item| is_selected(item) && seen.insert(item.subject.clone()));
        items.sort_by_key(|item| item.topic);
        let mut proposals: FxHashMap<Subject, Vec<Proposal>> = FxHashMap::default();
        for proposal in self.open_proposals([offered, self.own_proposals(formal, &phrases)].concat()) {
            proposals.entry(proposal.subject.clone()).or_default().push(proposal);
        }
        items.iter_mut().for_each(|item| item.proposals = proposals.remove(&item.subject).unwrap_or_default());
        items
    }

    /// An item on a subject that is not up for review, to look at or to decide all the same.
    pub fn item_on(&self, subject: &Subject) -> Result<Item, String> {
        let topic = [Topic::Reading, Topic::Term, Topic::Call, Topic::Link, Topic::Gap][subject.kind as usize];
        let why = "nothing here has to be decided".to_owned();
        match self.decisions().iter().find(|record| record.decision.subject == *subject) {
            Some(record) => {
                let (location, requirements) = (record.location.clone(), record.requirements.clone());
                Ok(Item { topic, subject: subject.clone(), why, location, requirements, proposals: Vec::new() })
            }
            None if matches!(subject.kind, Kind::Term | Kind::Call) => {
                Err(format!("{subject} is neither open nor decided"))
            }
            None => Ok(self.item(topic, subject.kind, self.requirement_of(subject)?, &subject.part, why)),
        }
    }

    /// The rules that can be accepted for a requirement without naming a proposal: those that it has, if they are whole
    /// and trusted, or else the reading of its present text, if that is whole.
    pub fn sound_meaning(&self, formal: &Formal, subject: &Subject) -> Option<Proposal> {
        let index = self.requirement_of(subject).ok().filter(|_| subject.kind == Kind::Rule)?;
        match formal.requirements[index].origin {
            Origin::Hand(_) => self.present_meaning(formal, subject),
            _ => self.whole_reading(formal, index),
        }
    }

    /// The meaning that a subject has now: a requirement's rules, unread words included, or an accepted term or call.
    pub fn present_meaning(&self, formal: &Formal, subject: &Subject) -> Option<Proposal> {
        let accepted = self.decisions().iter().find(|record| {
            record.decision.subject == *subject
                && !record.decision.is_refusal
                && !matches!(record.state, super::State::Unused(_))
        });
        let (meaning, proposer) = match accepted {
            Some(record) => (record.decision.meaning.clone(), record.decision.proposer.clone()),
            None if subject.kind == Kind::Rule => {
                let formalized = &formal.requirements[self.requirement_of(subject).ok()?];
                let proposer = if formalized.replaced.is_none() { super::proposal::PROGRAM } else { "" };
                (self.meaning_of(&formalized.reading), proposer.to_owned())
            }
            None => return None,
        };
        (!meaning.is_empty()).then(|| Proposal { subject: subject.clone(), meaning, proposer, note: String::new() })
    }
}
