//! How well a phrase fits the name or the description of one signal.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::{Signal, Signals, Unit};

use super::Role;
use super::label::LabelEntry;
use crate::class::Class;
use crate::token::Spelling;
use crate::word::{Cost, Stem, Word, split_words};

/// The cost of a phrase that leaves out a telling word of the name. It is the same for every such name, so that two of
/// them are a tie and neither is guessed.
pub(crate) const VAGUE: Cost = 14;
const MAX_WORDS: usize = 24;

/// The words of one signal.
pub(super) struct Entry {
    pub name: Vec<Word>,
    /// How many of the name's first words only say which unit it belongs to.
    prefix: usize,
    /// The first phrase of the description, with what follows "of" moved to the front, as in a name.
    pub gloss: Vec<Word>,
    description: Vec<Word>,
    /// The words of its message and its senders.
    pub owners: Vec<Word>,
    pub unit: Option<Unit>,
    /// The unit as the database spells it.
    pub unit_words: &'static [Word],
    is_measure: bool,
    pub is_input: bool,
    pub is_flag: bool,
    pub labels: Vec<LabelEntry>,
}

pub(super) struct Fit {
    pub cost: Cost,
    drops_position: bool,
    /// Whether it leaves out a telling word that is no position.
    pub drops_more: bool,
    /// Whether it leaves out what is measured, as "the battery" does, which only a unit can make up for.
    pub needs_unit: bool,
}

pub(super) fn entries(signals: &Signals) -> Vec<Entry> {
    let lead =
        |signal: &Signal| signal.name.split_once('_').map(|(lead, _)| lead.to_owned()).filter(|lead| lead.len() <= 5);
    let mut leads: FxHashMap<String, usize> = FxHashMap::default();
    signals.iter().filter_map(|(_, signal)| lead(signal)).for_each(|lead| *leads.entry(lead).or_default() += 1);
    let all_have_one = leads.values().sum::<usize>() == signals.len();
    let entry = |(_, signal): (_, &Signal)| {
        let is_code = |lead: &String| !lead.contains(char::is_lowercase) && signal.name.contains(char::is_lowercase);
        let is_common = |lead: &String| leads[lead] * 2 > signals.len() && signals.len() > 8;
        let is_scheme = |lead: &String| lead.len() <= 3 && all_have_one && signals.len() > 8;
        let prefix = lead(signal)
            .filter(|lead| is_code(lead) || is_common(lead) || is_scheme(lead) || signal.senders.contains(lead));
        let mut name = Spelling::of(&signal.name).words.clone();
        name.truncate(MAX_WORDS);
        let labels = super::label::entries(signal, &name);
        Entry {
            is_flag: super::label::is_flag(signal, &labels),
            labels,
            unit_words: &Spelling::of(&signal.unit).words,
            name,
            prefix: prefix.map_or(0, |lead| split_words(&lead).len()),
            gloss: gloss(&signal.description),
            description: split_words(&signal.description)
                .into_iter()
                .filter(|word| !is_optional(word))
                .take(60)
                .collect(),
            owners: signal
                .message
                .iter()
                .chain(&signal.senders)
                .flat_map(|owner| &Spelling::of(owner).words)
                .copied()
                .collect(),
            unit: signal.known_unit(),
            is_measure: !signal.unit.is_empty(),
            is_input: signal.direction == Some(shall_core::Direction::In),
        }
    };
    signals.iter().map(entry).collect()
}

fn first_phrase(description: &str) -> Vec<Word> {
    split_words(description.split([',', ';', '(', '.', ':', '\n']).next().unwrap_or_default())
}

/// The prepositions in the first phrase of each description, each between its neighbours.
pub(super) fn links(signals: &Signals) -> FxHashSet<[&'static str; 3]> {
    let mut links = FxHashSet::default();
    for (_, signal) in signals.iter() {
        let words = first_phrase(&signal.description);
        let linked = words.array_windows().filter(|[_, link, _]| link.is_a(Class::Preposition));
        links.extend(linked.map(|run: &[Word; 3]| run.map(|word| word.lower)));
    }
    links
}

fn gloss(description: &str) -> Vec<Word> {
    let words = first_phrase(description);
    let is_link = |word: &Word| ["of", "for", "at", "to", "on", "in", "from"].contains(&word.lower);
    let groups = words.split(is_link).rev().flatten();
    groups.filter(|word| !word.is_a(Class::Determiner)).take(MAX_WORDS).cloned().collect()
}

/// Whether a word may be in a phrase without being in the name.
pub(super) fn is_optional(word: &Word) -> bool {
    word.is(Class::Generic) || word.is_a(Class::Determiner)
}

/// Whether a word of a phrase can be passed over, at a cost, where a signal has nothing like it.
pub(super) fn may_be_extra(word: &Word) -> bool {
    is_optional(word)
        || word.is_a(Class::Preposition)
        || word.is(Class::Measured)
        || word.is(Class::Implied)
        || word.lower == "current"
}

/// Whether a word of a phrase could take part in matching a word of a name, alone or as a part of a compound.
pub(super) fn may_relate(word: &Word, named: &Word, unfamiliar: bool) -> bool {
    let within = |part: &Word, whole: &Word| {
        let singular = || part.lower.trim_end_matches('s');
        part.letters & !whole.letters == 0
            && (3..whole.lower.len().saturating_sub(1)).contains(&singular().len())
            && whole.lower.contains(singular())
    };
    word.cost_as(named, unfamiliar).is_some() || within(word, named) || within(named, word)
}

/// Whether a word of a name is a word of a phrase, or a long compound with it.
pub(super) fn says(named: &Word, word: &Word) -> bool {
    word.cost_as(named, false).is_some() || (named.lower.len() > 7 && named.lower.contains(word.lower))
}

/// Up to four letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Acronym([char; 4]);

impl Acronym {
    fn of(letters: impl Iterator<Item = char>) -> Option<Self> {
        let (mut acronym, mut count) = (Self::default(), 0);
        for letter in letters {
            *acronym.0.get_mut(count)? = letter;
            count += 1;
        }
        (count > 1).then_some(acronym)
    }

    /// The acronym that a word could be.
    pub(super) fn spelt(word: &Word) -> Option<Self> {
        Self::of(word.lower.chars()).filter(|_| !word.is_a(Class::Preposition))
    }
}

/// The initials of each run of two to four words, with and without "of".
pub(super) fn acronyms(words: &[Word]) -> impl Iterator<Item = (Acronym, Range<usize>)> {
    let runs = (0..words.len()).flat_map(|start| (start + 2..=words.len().min(start + 4)).map(move |end| start..end));
    runs.filter(|run| !words[run.clone()].iter().any(Word::is_number)).flat_map(|run| {
        let initials = |all: bool| {
            let taken = words[run.clone()].iter().filter(|word| all || word.lower != "of");
            Acronym::of(taken.filter_map(|word| word.lower.chars().next()))
        };
        let whole = initials(true);
        let shorter = words[run.clone()].iter().any(|word| word.lower == "of").then(|| initials(false)).flatten();
        whole.into_iter().chain(shorter).map(move |acronym| (acronym, run.clone()))
    })
}

/// The unused `parts` that spell `whole` when joined, as a bit for each.
fn spelt_by(whole: &str, parts: &[Word], used: u32) -> Option<u32> {
    let free = || parts.iter().enumerate().filter(|(index, part)| used & 1 << index == 0 && part.lower.len() > 1);
    free().filter(|(_, part)| part.initial == b's' || whole.as_bytes().first() == Some(&part.initial)).find_map(
        |(index, part)| {
            let rest = whole
                .strip_prefix(part.lower)
                .or(whole.strip_prefix(part.lower.trim_end_matches('s')))
                .filter(|rest| rest.len() > 1)?;
            let last = Word::new(rest);
            let ending = free().find(|(other, part)| {
                *other != index && (last.cost_as(part, false).is_some() || part.cost_as(&last, false).is_some())
            });
            Some(
                1 << index
                    | ending.map(|(other, _)| 1 << other).or_else(|| spelt_by(rest, parts, used | 1 << index))?,
            )
        },
    )
}

/// Which words of a phrase and of a name go together, as a bit for each, and at what cost.
#[derive(Default)]
struct Alignment {
    said: u32,
    named: u32,
    cost: Cost,
}

fn bits(run: Range<usize>) -> u32 {
    run.fold(0, |bits, index| bits | 1 << index)
}

fn align(phrase: &[Word], unfamiliar: &[bool], name: &[Word]) -> Alignment {
    let mut found = Alignment::default();
    for exact in [true, false] {
        for (said, word) in phrase.iter().enumerate() {
            let free = name
                .iter()
                .enumerate()
                .filter(|(named, _)| found.named & 1 << named == 0 && found.said & 1 << said == 0);
            let costs = free.filter_map(|(named, other)| Some((word.cost_as(other, unfamiliar[said])?, named)));
            if let Some((cost, named)) = costs.min().filter(|(cost, _)| !exact || *cost == 0) {
                found = Alignment {
                    said: found.said | 1 << said,
                    named: found.named | 1 << named,
                    cost: found.cost + cost,
                };
            }
        }
        if exact {
            join_compounds(phrase, name, &mut found.said, &mut found.named, &mut found.cost);
            join_compounds(name, phrase, &mut found.named, &mut found.said, &mut found.cost);
        }
    }
    found
}

/// Matches each unused word of `wholes` with several of `parts`, as their compound or their acronym.
fn join_compounds(wholes: &[Word], parts: &[Word], wholes_used: &mut u32, parts_used: &mut u32, cost: &mut Cost) {
    for (index, whole) in wholes.iter().enumerate() {
        if *wholes_used & 1 << index != 0 || parts.len() - (parts_used.count_ones() as usize) < 2 {
            continue;
        }
        let as_acronym = || {
            let wanted = Acronym::spelt(whole)?;
            parts.iter().find(|part| part.lower.starts_with(wanted.0[0]))?;
            let mut runs = acronyms(parts).filter(|(acronym, _)| *acronym == wanted).map(|(_, run)| bits(run));
            runs.find(|run| run & *parts_used == 0)
        };
        if let Some(joined) =
            if whole.lower.len() <= 4 { as_acronym() } else { spelt_by(whole.lower, parts, *parts_used) }
        {
            *wholes_used |= 1 << index;
            *parts_used |= joined;
            *cost += 1;
        }
    }
}

impl Entry {
    pub(super) fn words(&self) -> impl Iterator<Item = &Word> {
        self.name.iter().chain(&self.description)
    }

    /// The name without its positions, which a left and a right signal share.
    pub(super) fn family(&self) -> Vec<Stem> {
        let is_position = |word: &&Word| word.is(Class::Position) || word.is_number();
        let words = if self.name.iter().any(|word| is_position(&word)) { &self.name } else { &self.gloss };
        words.iter().filter(|word| !is_position(word)).map(|word| word.stem).collect()
    }

    /// Whether it is the left or the right one of something, or its positive or negative one.
    pub(super) fn has_side(&self) -> bool {
        self.name.iter().chain(&self.gloss).any(|word| {
            word.is(Class::Position)
                && !["front", "rear", "inner", "outer", "center", "centr"].contains(&word.stem.as_str())
        })
    }

    /// Whether the phrase has the opposite of a word of the name.
    pub(super) fn opposes(&self, phrase: &[Word]) -> bool {
        let lacks = |words: &[Word], word: &Word| words.iter().all(|other| other.sense != word.sense);
        let clash = |said: &Word, named: &Word| said.opposes(named) || (said.is_number() && named.is_number());
        phrase.iter().any(|said| {
            lacks(&self.name, said) && self.name.iter().any(|named| clash(said, named) && lacks(phrase, named))
        })
    }

    /// How much a word counts towards this signal: fully in its name, less in its description.
    pub(super) fn prominence(&self, word: &Word) -> f64 {
        let share = 1.0 - 0.03 * self.name.len() as f64;
        if self.name.iter().any(|named| may_relate(word, named, true)) { share } else { 0.6 }
    }

    /// Whether a word belongs to this signal's name, description or quantity.
    pub(super) fn has_word(&self, word: &Word) -> bool {
        self.words().any(|known| word.cost_as(known, false).is_some())
            || self.unit.is_some_and(|unit| unit.dimension() == word.lower)
    }

    /// Whether the name has this word, or else the gloss has it and the name does not have its opposite.
    pub(super) fn says(&self, word: &Word) -> bool {
        let is_in = |words: &[Word]| words.iter().any(|named| says(named, word));
        is_in(&self.name) || (is_in(&self.gloss) && !self.opposes(std::slice::from_ref(word)))
    }

    /// Whether this is the last telling word of the name.
    pub(super) fn ends_with(&self, word: &Word) -> bool {
        let last = self.name.iter().rfind(|named| {
            !is_optional(named)
                && !named.is(Class::Position)
                && !named.is(Class::Commanded)
                && !named.is(Class::Measured)
        });
        last.is_some_and(|last| word.cost_as(last, false).is_some())
    }

    pub(super) fn fit(&self, phrase: &[Word], unfamiliar: &[bool], role: Role) -> Option<Fit> {
        if phrase.len() > MAX_WORDS || self.opposes(phrase) {
            return None;
        }
        let by_name = self.fit_words(phrase, unfamiliar, role, &self.name, self.prefix);
        let by_gloss = || {
            let fit = self.fit_words(phrase, unfamiliar, role, &self.gloss, 0)?;
            Some(Fit { cost: if fit.cost >= VAGUE { fit.cost } else { (fit.cost + 2).min(VAGUE - 1) }, ..fit })
        };
        match by_name {
            Some(fit) if fit.cost <= 2 => Some(fit),
            fit => fit.into_iter().chain(by_gloss()).min_by_key(|fit| fit.cost),
        }
    }

    fn fit_words(&self, phrase: &[Word], unfamiliar: &[bool], role: Role, name: &[Word], prefix: usize) -> Option<Fit> {
        let Alignment { said, named, mut cost } = align(phrase, unfamiliar, name);
        let is_named = |index: usize| named & 1 << index != 0;
        let has_body =
            name.iter().skip(prefix).any(|word| !is_optional(word) && !word.is(Class::Implied) && word.lower.len() > 1);
        if !(if has_body { prefix } else { 0 }..name.len())
            .any(|index| is_named(index) && (!is_optional(&name[index]) || name.len() == 1))
        {
            return None;
        }
        for (index, word) in phrase.iter().enumerate().filter(|(index, _)| said & 1 << index == 0) {
            let is_now = word.lower == "current" && index + 1 < phrase.len();
            cost += match word {
                _ if word.is_a(Class::Determiner) || word.is_a(Class::Preposition) => 0,
                _ if word.is(Class::Generic) || self.owners.iter().any(|owner| owner.stem == word.stem) => 1,
                _ if self.has_word(word) => 3,
                _ if is_now
                    || word.is(Class::Measured)
                    || word.is(Class::Implied)
                        && !word.is(Class::Essential)
                        && word.lower != "phase"
                        && word.opposites().next().is_none() =>
                {
                    4
                }
                _ => return None,
            };
        }
        let is_unit = |index: usize| {
            index + 1 == name.len()
                && self.unit.is_some()
                && name[index].lower.len() <= 4
                && Unit::named(name[index].lower).or(Unit::named(&name[index].lower.to_uppercase())).is_some()
        };
        // A position that only the description has tells this signal from another all the same.
        let is_unsaid = |word: &Word| word.is(Class::Position) && phrase.iter().all(|said| said.sense != word.sense);
        let leans_on_description =
            (0..phrase.len()).any(|index| said & 1 << index == 0 && !is_optional(&phrase[index]));
        let mut fit = Fit {
            cost,
            drops_position: leans_on_description && self.gloss.iter().any(is_unsaid),
            drops_more: false,
            needs_unit: false,
        };
        for (index, word) in name.iter().enumerate().filter(|(index, _)| !is_named(*index)) {
            let is_head = !(index + 1..name.len())
                .any(|later| is_named(later) && !name[later].is(Class::Position) && !is_optional(&name[later]));
            match word {
                _ if word.is(Class::Essential) => return None,
                _ if index < prefix && word.lower.len() == 3 => {}
                _ if word.is(Class::Position) || word.is_number() => fit.drops_position = true,
                // A lone letter gives the type, as in `b_Active`.
                _ if index < prefix
                    || is_unit(index)
                    || (word.lower.len() == 1
                        && (index + 1 < name.len() || ["b", "e", "i", "o"].contains(&word.lower))) => {}
                _ if word.is(Class::Generic) => {
                    fit.cost += 1 + Cost::from(role == Role::Response && word.stem == "status")
                }
                _ if word.is(Class::Measured) => fit.cost += if role == Role::Condition { 1 } else { 4 },
                _ if word.is(Class::Commanded) => fit.cost += if role == Role::Response { 1 } else { 4 },
                _ if word.is(Class::Implied) && is_head => fit.cost += 2,
                _ if !is_head || word.is(Class::Device) => fit.drops_more = true,
                _ if self.is_measure && role == Role::Condition && !fit.needs_unit => {
                    (fit.drops_more, fit.needs_unit) = (true, true)
                }
                _ => return None,
            }
        }
        // "the gate" is not loosely the "key fob gate command": that is what somebody wants of it, and not its state.
        let is_wish = name.last().is_some_and(|head| head.is(Class::Commanded)) && !is_named(name.len() - 1);
        if is_wish && fit.drops_more && role == Role::Condition && self.is_input {
            return None;
        }
        fit.cost = if fit.needs_unit {
            VAGUE + 1
        } else if fit.drops_position || fit.drops_more {
            VAGUE
        } else {
            fit.cost.min(VAGUE - 1)
        };
        Some(fit)
    }
}
