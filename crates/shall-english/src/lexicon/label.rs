//! The value of a signal that words name: a label, or a state such as "on" that any switch-like signal has.

use std::cell::RefCell;

use crate::class::Class;
use crate::tree::Branch;
use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Constraint, Expr};
use shall_core::{Comparer, Num, Signal, SignalId};
use smallvec::SmallVec;

use super::{Lexicon, Referent, Role, VAGUE};
use crate::token::{Spelling, Token, tokenize};
use crate::vocabulary::VOCABULARY;
use crate::word::{Cost, Word, split_words};

pub(super) struct LabelEntry {
    value: Num,
    pub words: &'static [Word],
    /// Its tokens, if it has signs or is long, so that a run of words may not find it.
    spelling: Vec<Token>,
    /// Its words without those that it shares with the signal's name or with the other labels.
    core: Vec<Word>,
    /// Whether it says "invalid" or "not available".
    is_invalid: bool,
}

pub(super) fn entries(signal: &Signal, name: &[Word]) -> Vec<LabelEntry> {
    let all: Vec<_> = signal.labels.iter().map(|label| &Spelling::of(&label.name).words[..]).collect();
    let entry = |(label, words): (&shall_core::Label, &&'static [Word])| {
        let is_shared = |word: &&Word| {
            name.iter().any(|named| named.stem == word.stem)
                || (all.len() > 1 && all.iter().all(|other| other.contains(word)))
        };
        // In `Kind_Value`, the part before the underscore names the enumeration.
        let tail = label
            .name
            .rsplit_once('_')
            .filter(|(kind, _)| signal.labels.iter().all(|other| other.name.starts_with(&format!("{kind}_"))));
        let core: Vec<_> = tail.map_or_else(
            || words.iter().filter(|word| !is_shared(word)).cloned().collect(),
            |(_, tail)| split_words(tail),
        );
        // Of a measured signal, "> 5 V" is a comparison even where it is a label too.
        let is_odd = words.len() > 4 || label.name.contains(|c: char| !c.is_alphanumeric() && !"_ ".contains(c));
        let is_spelt = is_odd
            && !words.is_empty()
            && (signal.enumerated || signal.learnt || label.name.starts_with(char::is_alphabetic));
        let spelling = if is_spelt { tokenize(&label.name) } else { Vec::new() };
        let is_invalid = in_class(words, Class::InvalidLabel) || in_class(&core, Class::InvalidLabel);
        LabelEntry { value: label.value, words, spelling, core, is_invalid }
    };
    signal.labels.iter().zip(&all).map(entry).collect()
}

/// The labels that are states of the thing itself, and not "invalid" or "not available".
fn proper(labels: &[LabelEntry]) -> SmallVec<[&LabelEntry; 8]> {
    labels.iter().filter(|label| labels.len() <= 2 || !label.is_invalid).collect()
}

/// Whether a signal has two states, or nobody says that it has more.
pub(super) fn is_flag(signal: &Signal, labels: &[LabelEntry]) -> bool {
    match proper(labels).len() {
        0 => {
            signal.learnt
                || (signal.min, signal.max) == (Some(Num::ZERO), Some(Num::ONE))
                || (signal.max.is_none() && signal.unit.is_empty())
        }
        count => count == 2 || (count == 1 && signal.learnt),
    }
}

/// The one word that two make.
fn compound(first: Word, second: Word) -> Word {
    thread_local!(static KNOWN: RefCell<FxHashMap<[Word; 2], Word>> = RefCell::default());
    let make = || Word::new(&[first.lower, second.lower].concat());
    KNOWN.with_borrow_mut(|known| *known.entry([first, second]).or_insert_with(make))
}

fn in_class(words: &[Word], class: Class) -> bool {
    let [first, rest @ ..] = words else { return false };
    let onward = |branch: &'static Branch, word: &Word| branch.leads_to(class).then(|| branch.after(word.lower));
    rest.iter().try_fold(first.openings, onward).is_some_and(|branch| branch.is(class))
}

/// Whether two runs of words have the same letters.
fn spell_alike(a: &[Word], b: &[Word]) -> bool {
    a.first().map(|word| word.initial) == b.first().map(|word| word.initial)
        && a.iter().flat_map(|word| word.lower.bytes()).eq(b.iter().flat_map(|word| word.lower.bytes()))
}

/// Whether words mean "on" or "off".
pub(crate) fn polarity(words: &[Word]) -> Option<bool> {
    [(Class::On, true), (Class::Off, false)]
        .into_iter()
        .find(|(class, _)| in_class(words, *class))
        .map(|(_, is_on)| is_on)
}

impl LabelEntry {
    fn forms(&self) -> impl Iterator<Item = &[Word]> {
        [self.words, &self.core[..]].into_iter().filter(|form| !form.is_empty())
    }

    /// `joined` is the compound of a phrase of two words.
    fn cost(&self, phrase: &[Word], joined: Option<Word>, declared: bool) -> Option<Cost> {
        let first = phrase.first()?;
        let may_begin = |named: &Word| {
            named.initial == first.initial
                || named.sense == first.sense
                || joined.is_some_and(|joined| {
                    joined.sense == named.sense || first.stem.as_bytes().first() == Some(&named.initial)
                })
        };
        if !self.words.first().is_some_and(may_begin) && !self.core.first().is_some_and(may_begin) {
            return None;
        }
        let alike = |form: &[Word]| {
            if spell_alike(form, phrase) {
                return Some(0);
            }
            // "counter-clockwise" is one word.
            if let (Some(joined), [only]) = (joined, form)
                && joined.sense == only.sense
            {
                return Some(2);
            }
            // "locks out" is the label `Lockout`.
            if let ([verb, particle], [only]) = (phrase, form)
                && only.lower.len() == verb.stem.len() + particle.lower.len()
                && only.lower.strip_prefix(&*verb.stem) == Some(particle.lower)
            {
                return Some(1);
            }
            let is_doubled = |said: &Word, named: &Word| {
                named.initial == said.initial
                    && named.undoubled() == *said
                    && !named.is_number()
                    && !VOCABULARY.knows(named.lower)
            };
            let cost =
                |(said, named): (&Word, &Word)| said.cost_as(named, declared).or(is_doubled(said, named).then_some(1));
            (form.len() == phrase.len())
                .then(|| phrase.iter().zip(form).map(cost).sum::<Option<Cost>>())?
                .map(|cost| cost + 1)
        };
        self.forms().zip(0..).filter_map(|(form, extra)| Some(alike(form)? + extra)).min()
    }

    fn polarity(&self, of_fault: bool) -> Option<bool> {
        self.forms().find_map(|form| match form {
            [first, _, ..] if ["no", "not"].contains(&first.lower) && !self.is_invalid => Some(false),
            _ if of_fault && in_class(form, Class::Healthy) => Some(false),
            [only] => polarity(form).or_else(|| polarity(&[only.undoubled()])),
            _ => polarity(form),
        })
    }
}

impl Lexicon<'_> {
    fn labels(&self, id: SignalId) -> &[LabelEntry] {
        &self.entries[id.index()].labels
    }

    /// The words of a signal's unit.
    pub(crate) fn unit_words(&self, id: SignalId) -> &[Word] {
        self.entries[id.index()].unit_words
    }

    /// Whether a word belongs to a signal's name, description or quantity.
    pub(crate) fn describes(&self, id: SignalId, word: &Word) -> bool {
        self.entries[id.index()].has_word(word)
    }

    /// The values of the label that fits a phrase best; none where two labels tie.
    pub(crate) fn label(&self, id: SignalId, phrase: &[Word]) -> Option<(Vec<Num>, Cost)> {
        let declared = !self.signals[id].learnt;
        // Beside FullyOpen, Opening is not what "open" means.
        let is_under_way = |label: &&LabelEntry| match (&label.core[..], phrase) {
            ([named], [said]) if named.lower.ends_with("ing") && !said.lower.ends_with("ing") => self
                .labels(id)
                .iter()
                .any(|other| other.value != label.value && other.words.iter().any(|word| word.stem == named.stem)),
            _ => false,
        };
        let joined = if let ([first, second], [_, ..]) = (phrase, self.labels(id)) {
            Some(compound(*first, *second))
        } else {
            None
        };
        let mut best = SmallVec::<[&LabelEntry; 2]>::new();
        let mut least = Cost::MAX;
        for label in self.labels(id) {
            if let Some(cost) =
                label.cost(phrase, joined, declared).filter(|&cost| cost <= least && !is_under_way(&label))
            {
                best.retain(|_| cost == least);
                best.push(label);
                least = cost;
            }
        }
        let words = best.first()?.words;
        best.iter().all(|label| label.words == words).then(|| (best.iter().map(|label| label.value).collect(), least))
    }

    /// The value and the length of the longest label with signs that some tokens begin with, such as `Don't care`.
    pub(crate) fn spelt_label(&self, id: SignalId, tokens: &[Token]) -> Option<(Num, usize)> {
        let is_spelt = |label: &&LabelEntry| {
            (1..=tokens.len()).contains(&label.spelling.len())
                && label.spelling.iter().zip(tokens).all(|(a, b)| (&a.lower, a.quantity) == (&b.lower, b.quantity))
        };
        let spelt = || self.labels(id).iter().filter(is_spelt);
        let longest = spelt().max_by_key(|label| label.spelling.len())?;
        let is_alone = spelt().filter(|label| label.spelling.len() == longest.spelling.len()).count() == 1;
        is_alone.then_some((longest.value, longest.spelling.len()))
    }

    /// Whether words are a label to the letter, or that label without what all labels share.
    fn spells_label(&self, id: SignalId, phrase: &[Word]) -> bool {
        self.labels(id).iter().flat_map(LabelEntry::forms).any(|form| spell_alike(form, phrase))
    }

    /// Whether a flag's name, or the first phrase of its description, says this of the thing.
    pub(crate) fn names_state(&self, id: SignalId, word: &Word) -> bool {
        self.entries[id.index()].says(word)
    }

    /// The value of a label such as "Flashing".
    pub(crate) fn flashing_label(&self, id: SignalId) -> Option<Num> {
        ["flash", "blink"].iter().find_map(|word| self.label(id, &[Word::new(word)])?.0.first().copied())
    }

    /// Whether a signal is a flag: it has two states, or nobody says that it has more.
    pub(crate) fn is_flag(&self, id: SignalId) -> bool {
        self.entries[id.index()].is_flag
    }

    /// Whether the name or the gloss of some flag may say this of its thing.
    pub(crate) fn may_be_named_state(&self, word: &Word) -> bool {
        self.uses(word).is_of_flag
    }

    /// Whether a signal is an input with a physical unit.
    pub(crate) fn is_measured(&self, id: SignalId) -> bool {
        self.is_input(id) && self.entries[id.index()].unit.is_some()
    }

    /// What "on" or "off" means for a signal, if that is beyond doubt.
    pub(crate) fn switched(&self, id: SignalId, on: bool) -> Option<Constraint> {
        let signal = &self.signals[id];
        let labels = proper(self.labels(id));
        let of_fault =
            self.entries[id.index()].words().any(|word| ["fault", "alarm", "warn"].contains(&word.sense.as_str()));
        let with = |wanted: bool| {
            labels
                .iter()
                .filter(|label| label.polarity(of_fault) == Some(wanted))
                .map(|label| label.value)
                .collect::<Vec<_>>()
        };
        let is_numeric = labels.is_empty() || (!signal.enumerated && !signal.learnt && labels.len() < 2);
        match (&with(on)[..], &with(!on)[..]) {
            _ if is_numeric && !on => signal.admits(Num::ZERO).then(|| Constraint::equal(Num::ZERO)),
            _ if is_numeric && signal.max == Some(Num::ONE) && signal.step.is_none_or(|step| step == Num::ONE) => {
                Some(Constraint::equal(Num::ONE))
            }
            _ if is_numeric => {
                signal.admits(Num::ZERO).then_some(Constraint::Compare(Comparer::Greater, Expr::Number(Num::ZERO)))
            }
            // Among off, accessory and run, "on" could mean one label or two.
            ([value], _) if !on || labels.len() <= 2 => Some(Constraint::equal(*value)),
            ([], [opposite]) if labels.len() == 2 => {
                labels.iter().find(|label| label.value != *opposite).map(|label| Constraint::equal(label.value))
            }
            ([], [off])
                if on
                    && labels.len() > 2
                    && labels.iter().all(|label| label.words.first().is_none_or(|first| first.lower != "not")) =>
            {
                let unlike = self.labels(id).iter().filter(|label| label.value == *off || label.is_invalid);
                Some(Constraint::one_of(unlike.map(|label| Expr::Number(label.value)).collect()).negated())
            }
            _ => None,
        }
    }

    /// The constraint that a word such as "open" or "activated" puts on a signal.
    pub(crate) fn state(&self, id: SignalId, phrase: &[Word]) -> Option<(Constraint, Cost)> {
        if let Some((values, cost)) = self.label(id, phrase) {
            return Some((Constraint::one_of(values.into_iter().map(Expr::Number).collect()), cost));
        }
        let labels = proper(self.labels(id));
        if let ([word], [first, second]) = (phrase, &labels[..]) {
            let opposed = word.opposites().find_map(|opposite| self.label(id, &[opposite]));
            if let Some((values, cost)) = opposed {
                return Some((
                    Constraint::equal(if values.contains(&first.value) { second.value } else { first.value }),
                    cost + 3,
                ));
            }
        }
        // A measured quantity is not made zero by a reset or an interruption.
        if self.is_measured(id) && phrase.iter().any(|word| word.is(Class::Undone)) {
            return None;
        }
        if let Some(constraint) = polarity(phrase).and_then(|on| self.switched(id, on)) {
            return Some((constraint, 3));
        }
        // A flag called `DoorOpen` is itself true where the door is open.
        let [word] = phrase else { return None };
        if let Some(on) = [("high", true), ("low", false)]
            .into_iter()
            .find(|(level, _)| word.lower == *level)
            .map(|(_, on)| on)
            .filter(|_| self.is_flag(id) && !self.signals[id].learnt)
        {
            return self.switched(id, on).map(|constraint| (constraint, 6));
        }
        let entry = &self.entries[id.index()];
        let is_named = |word: &Word| entry.ends_with(word);
        let on = if is_named(word) {
            true
        } else {
            (!word.is(Class::Contrary) && word.opposites().any(|opposite| is_named(&opposite))).then_some(false)?
        };
        self.switched(id, on).filter(|_| self.is_flag(id)).map(|constraint| (constraint, 3))
    }

    /// The signals that have a label with one of these words.
    fn labelled_with<'w>(&self, words: impl Iterator<Item = &'w Word>, role: Role) -> Vec<SignalId> {
        const MAX_SHARING: usize = 200;
        let mut ids: Vec<_> = words
            .filter_map(|word| self.labelled.get(&word.sense))
            .filter(|ids| ids.len() < MAX_SHARING)
            .flatten()
            .copied()
            .collect();
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|&id| role == Role::Condition || !self.is_input(id));
        ids
    }

    /// The signals that have a label for what is said, and whose words include those of the thing that it is said of:
    /// "the seat is empty" finds `SeatOccupancy`.
    pub(crate) fn labelled_things(
        &self,
        thing: &[Word],
        said: &[Word],
        role: Role,
    ) -> Vec<(SignalId, Constraint, Cost)> {
        let joined = Word::new(&said.iter().map(|word| word.stem.as_str()).collect::<String>());
        let is_it = |&id: &SignalId| {
            let is_whole = |word: &Word| ["vehicle", "car", "system", "machine"].contains(&word.lower);
            let mut telling = thing.iter().filter(|word| !word.is(Class::Generic)).peekable();
            // "the status" is the signal that has both that word and the label.
            let is_named = |word: &Word| self.entries[id.index()].name.iter().any(|named| named.stem == word.stem);
            let is_kind = telling.peek().is_none() && thing.iter().any(is_named) && self.spells_label(id, said);
            (is_kind || (polarity(said).is_none() && telling.peek().is_some()))
                && telling.all(|word| self.describes(id, word) || is_whole(word))
                && !self.entries[id.index()].opposes(thing)
        };
        let labelled = |id| {
            self.label(id, said).map(|(values, cost)| {
                (id, Constraint::one_of(values.into_iter().map(Expr::Number).collect()), VAGUE + 2 + cost)
            })
        };
        self.labelled_with(said.iter().chain([&joined]), role).into_iter().filter(is_it).filter_map(labelled).collect()
    }

    /// The conditions that a phrase names by a label, with or without its signal: "sport mode", "reverse gear".
    pub(super) fn labelled_conditions(&self, words: &[Word], role: Role) -> Vec<(Referent, Cost)> {
        let words: SmallVec<[_; 8]> = words.iter().filter(|word| !word.is_a(Class::Determiner)).copied().collect();
        let ids = self.labelled_with(words.iter(), role);
        if ids.is_empty() {
            return Vec::new();
        }
        let runs: Vec<_> =
            (0..words.len()).flat_map(|start| (start + 1..=words.len()).map(move |end| start..end)).collect();
        let best_for = |id: SignalId| {
            let reading = |run: &std::ops::Range<usize>| {
                let (values, cost) = self.label(id, &words[run.clone()]).filter(|(_, cost)| *cost <= 3)?;
                let rest = [&words[..run.start], &words[run.end..]].concat();
                let is_bare = rest
                    .iter()
                    .all(|word| word.is(Class::Generic) || word.is(Class::Implied) || word.lower == "operation");
                let entry = &self.entries[id.index()];
                let is_described = !is_bare
                    && rest.iter().all(|word| word.is(Class::Generic) || entry.has_word(word))
                    && !entry.opposes(&rest)
                    && polarity(&words[run.clone()]).is_none();
                let named = entry
                    .fit(&rest, &vec![false; rest.len()], role)
                    .filter(|fit| !fit.needs_unit)
                    .map(|fit| fit.cost + 3)
                    .or(is_described.then_some(VAGUE + 4));
                let says_kind = rest.iter().any(|word| entry.name.iter().any(|named| named.stem == word.stem));
                let bare = (is_bare
                    && (cost <= 1 && self.spells_label(id, &words[run.clone()])
                        || (cost <= 2 && ["ing", "tion"].iter().any(|end| words[run.end - 1].lower.ends_with(end))))
                    && !["on", "off", "true", "false", "yes", "no", "none", "active", "inactive", "set"]
                        .contains(&words[run.start].lower)
                    && !words[run.start].is_number())
                .then_some(if says_kind { VAGUE + 2 } else { VAGUE + 6 });
                let condition =
                    Condition::level(id, Constraint::one_of(values.into_iter().map(Expr::Number).collect()));
                // "Eco mode" is the label of the mode signal, before it is a flag that asks for that mode.
                let is_its_mode = bare.is_some()
                    && cost == 0
                    && matches!(&rest[..], [kind] if kind.lower == "mode" && entry.has_word(kind));
                named
                    .into_iter()
                    .chain(is_its_mode.then_some(7))
                    .min()
                    .map(|named| (Referent::Condition(condition.clone().into()), named + cost))
                    .or_else(|| Some((Referent::Label(condition.into()), bare? + 4 * cost)))
            };
            runs.iter().filter_map(reading).min_by_key(|(_, cost)| *cost)
        };
        ids.into_iter().filter_map(best_for).collect()
    }
}
