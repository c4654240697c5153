//! The project's own words: its signals, labels, terms, constants and named states.

mod candidates;
mod label;
mod name;
mod texts;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::rule::{Condition, Names};
use shall_core::{Lookup, Quantity, SignalId, Signals, Unit};
use smallvec::{SmallVec, smallvec};

use self::candidates::Uses;
pub(crate) use self::label::polarity;
pub(crate) use self::name::VAGUE;
use self::name::{Acronym, Entry, Fit};
use crate::cache::Cache;
use crate::class::Class;
use crate::token::{Token, tokenize, words_of};
use crate::word::{Cost, Stem, Word};

/// The most signals that one phrase is tried as.
const MAX_NAMED: usize = 12;

/// What a phrase of `[terms]` stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// Each of these signals.
    Signals(Vec<SignalId>),
    /// A condition.
    Condition(Condition),
}

/// Whether a clause is a condition or a response, which decides between an input and an output of like name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Condition,
    Response,
}

/// What a phrase refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Referent {
    /// One signal, or each of several.
    Signals(SmallVec<[SignalId; 4]>),
    Condition(Box<Condition>),
    /// A signal's value, named by its label alone.
    Label(Box<Condition>),
    State(String),
    Message(String),
}

/// Everything that a phrase can refer to.
pub struct Lexicon<'a> {
    /// Each preposition in a description, with the words on either side.
    links: FxHashSet<[&'a str; 3]>,
    pub(crate) signals: &'a Signals,
    constants: &'a BTreeMap<String, Quantity>,
    /// The ids of all requirements.
    pub(crate) ids: FxHashSet<String>,
    entries: Vec<Entry>,
    /// Each word of a name or description, with its signals.
    postings: FxHashMap<Word, Vec<SignalId>>,
    /// The signals that have a word in one of their labels, by its sense.
    labelled: FxHashMap<Stem, Vec<SignalId>>,
    /// Terms and states, by the sorted stems of their words.
    phrases: FxHashMap<Vec<Stem>, Referent>,
    nodes: FxHashSet<String>,
    longest_node: usize,
    /// The signals whose message or sender has a word, by its stem.
    owned: FxHashMap<Stem, Vec<SignalId>>,
    /// The signals whose words have these initials.
    initials: FxHashMap<Acronym, Vec<SignalId>>,
    /// The signals with a word that is short enough to be an acronym.
    short_words: FxHashMap<Acronym, Vec<SignalId>>,
    /// What the signals' units measure, each with the signals that are no outputs.
    measures: FxHashMap<&'static str, Vec<SignalId>>,
    /// Each word in the name or the gloss of a flag.
    of_flags: FxHashSet<Word>,
    uses: Cache<Word, Arc<Uses>>,
    meanings: Cache<SmallVec<[Word; 5]>, Arc<Meaning>>,
}

type Fits = Box<[(SignalId, Fit)]>;

/// For each role, the signals that fit a phrase and what it refers to.
#[derive(Default)]
struct Meaning {
    fits: [OnceLock<Fits>; 2],
    referents: [OnceLock<Referents>; 2],
    /// Whether many signals had to be tried.
    was_costly: AtomicBool,
}

impl Meaning {
    /// Most phrases name a signal or two, and come up only in neighbouring requirements.
    fn cache<K>() -> Cache<K, Arc<Self>> {
        Cache::keeping(|meaning| meaning.was_costly.load(Ordering::Relaxed))
    }
}

pub(crate) type Referents = Arc<[(Referent, Cost)]>;

/// The key of a term: its stems in any order, without the small words that only join a thing to its state. So "pulling
/// the lever" finds "lever is pulled", and "lever is in position 2" finds "lever to 2".
fn key(words: &[Word]) -> Vec<Stem> {
    let is_empty =
        |word: &Word| ["the", "a", "an", "is", "are", "be", "of", "to", "in", "into", "position"].contains(&word.lower);
    let mut stems: Vec<_> = words.iter().filter(|word| !is_empty(word)).map(|word| word.stem).collect();
    stems.sort_unstable();
    stems.dedup();
    stems
}

/// The signals that a phrase with these fits is tried as.
fn named(fits: &[(SignalId, Fit)]) -> impl Iterator<Item = (SignalId, Cost)> {
    fits.iter().take_while(|(_, fit)| !fit.needs_unit).take(MAX_NAMED).map(|(id, fit)| (*id, fit.cost))
}

impl<'a> Lexicon<'a> {
    /// What two phrases share if they are the same term. A text that has a term has all of its key.
    pub fn term_key(phrase: &str) -> Vec<String> {
        key(&words_of(&tokenize(phrase))).iter().map(|stem| stem.to_string()).collect()
    }

    /// Whether a description has these words in a row, as in "weight on wheels".
    pub(crate) fn joins(&self, words: [&'static str; 3]) -> bool {
        !self.links.is_empty() && self.links.contains(&words)
    }

    /// Indexes the project's words.
    pub fn new(names: Names<'a>, terms: &[(String, Term)], ids: impl IntoIterator<Item = String>) -> Self {
        let Names { signals, constants } = names;
        let mut lexicon = Self {
            links: name::links(signals),
            signals,
            constants,
            ids: ids.into_iter().collect(),
            entries: name::entries(signals),
            postings: FxHashMap::default(),
            labelled: FxHashMap::default(),
            phrases: FxHashMap::default(),
            nodes: FxHashSet::default(),
            longest_node: 0,
            owned: FxHashMap::default(),
            initials: FxHashMap::default(),
            short_words: FxHashMap::default(),
            measures: FxHashMap::default(),
            of_flags: FxHashSet::default(),
            uses: Cache::default(),
            meanings: Meaning::cache(),
        };
        let add = |list: &mut Vec<SignalId>, id| list.extend((list.last() != Some(&id)).then_some(id));
        for ((id, signal), entry) in signals.iter().zip(&lexicon.entries) {
            for word in entry.words() {
                add(lexicon.postings.entry(*word).or_default(), id);
                Acronym::spelt(word)
                    .into_iter()
                    .for_each(|short| add(lexicon.short_words.entry(short).or_default(), id));
            }
            for (acronym, _) in name::acronyms(&entry.name).chain(name::acronyms(&entry.gloss)) {
                add(lexicon.initials.entry(acronym).or_default(), id);
            }
            for word in &entry.owners {
                add(lexicon.owned.entry(word.stem).or_default(), id);
            }
            for word in entry.labels.iter().flat_map(|label| label.words) {
                add(lexicon.labelled.entry(word.sense).or_default(), id);
            }
            if let Some(unit) = entry.unit {
                let is_output = signal.direction == Some(shall_core::Direction::Out);
                lexicon.measures.entry(unit.dimension()).or_default().extend((!is_output).then_some(id));
            }
            lexicon.of_flags.extend(entry.name.iter().chain(&entry.gloss).filter(|_| entry.is_flag));
        }
        let nodes = signals.iter().flat_map(|(_, signal)| signal.senders.iter().chain(&signal.receivers));
        lexicon.nodes.extend(nodes.collect::<FxHashSet<_>>().into_iter().map(|node| shall_core::fold_name(node)));
        lexicon.longest_node = lexicon.nodes.iter().map(String::len).max().unwrap_or(0);
        for (phrase, term) in terms {
            let referent = match term.clone() {
                Term::Signals(ids) => Referent::Signals(ids.into()),
                Term::Condition(condition) => Referent::Condition(condition.into()),
            };
            lexicon.add_phrase(phrase, referent);
        }
        lexicon
    }

    fn add_phrase(&mut self, phrase: &str, referent: Referent) {
        self.phrases.entry(key(&words_of(&tokenize(phrase)))).or_insert(referent);
    }

    /// Makes a phrase the name of a state that has no signal.
    pub fn add_state(&mut self, name: &str) {
        self.add_phrase(name, Referent::State(name.to_owned()));
        self.meanings = Meaning::cache();
    }

    pub(crate) fn term(&self, words: &[Word]) -> Option<&Referent> {
        if self.phrases.is_empty() { None } else { self.phrases.get(&key(words)) }
    }

    pub(crate) fn has_terms(&self) -> bool {
        !self.phrases.is_empty()
    }

    pub(crate) fn is_input(&self, id: SignalId) -> bool {
        self.entries[id.index()].is_input
    }

    pub(crate) fn has_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    pub(crate) fn constant(&self, words: &[Word]) -> Option<(&str, Quantity)> {
        let folded: String = self.has_constants().then(|| words.iter().map(|word| word.lower).collect())?;
        let mut constants = self.constants.iter();
        constants
            .find(|(name, _)| shall_core::fold_name(name) == folded)
            .map(|(name, quantity)| (name.as_str(), *quantity))
    }

    /// How many words a signal's name has.
    pub(crate) fn word_count(&self, id: SignalId) -> usize {
        self.entries[id.index()].name.len()
    }

    /// Whether some tokens, joined, are the name of a node.
    pub(crate) fn is_node(&self, tokens: &[Token]) -> bool {
        let length: usize = tokens.iter().map(|token| token.lower.len()).sum();
        match tokens {
            [only] if only.lower.contains('_') => self.nodes.contains(&shall_core::fold_name(only.lower)),
            [only] => self.nodes.contains(only.lower),
            _ => {
                length <= self.longest_node
                    && self.nodes.contains(&tokens.iter().map(|token| token.lower).collect::<String>())
            }
        }
    }

    /// The signal or message that has exactly this name.
    pub(crate) fn exactly(&self, name: &str) -> Vec<Referent> {
        match self.signals.find(name) {
            Lookup::Found(id) => vec![Referent::Signals(smallvec![id])],
            Lookup::Ambiguous(ids) => ids.into_iter().map(|id| Referent::Signals(smallvec![id])).collect(),
            Lookup::Unknown => self.message(name).into_iter().collect(),
        }
    }

    pub(crate) fn message(&self, name: &str) -> Option<Referent> {
        self.signals[*self.signals.in_message(name).first()?].message.clone().map(Referent::Message)
    }

    /// Whether some signal has this word, or one like it.
    pub(crate) fn has_word(&self, word: &Word) -> bool {
        !self.uses(word).related.ids.is_empty() || self.labelled.contains_key(&word.sense)
    }

    fn meaning(&self, words: &[Word]) -> Arc<Meaning> {
        self.meanings.get(words, Arc::default)
    }

    fn fits<'m>(&self, meaning: &'m Meaning, words: &[Word], role: Role) -> &'m [(SignalId, Fit)] {
        meaning.fits[role as usize].get_or_init(|| {
            let (mut ids, unfamiliar) = self.candidates(words);
            meaning.was_costly.store(ids.len() > MAX_NAMED, Ordering::Relaxed);
            ids.retain(|&id| role == Role::Condition || !self.is_input(id));
            let fit = |id: SignalId| Some((id, self.entries[id.index()].fit(words, &unfamiliar, role)?));
            let mut fits: Box<[_]> = ids.into_iter().filter_map(fit).collect();
            fits.sort_by_key(|(_, fit)| fit.cost);
            fits
        })
    }

    /// The signals that a phrase names, best first.
    pub(crate) fn signals_named(&self, words: &[Word], role: Role) -> SmallVec<[(SignalId, Cost); MAX_NAMED]> {
        named(self.fits(&self.meaning(words), words, role)).collect()
    }

    /// The signals that measure something of the thing that a phrase names.
    pub(crate) fn measures_of(&self, words: &[Word]) -> Vec<SignalId> {
        let meaning = self.meaning(words);
        let fits = self.fits(&meaning, words, Role::Condition);
        fits[fits.partition_point(|(_, fit)| !fit.needs_unit)..].iter().map(|(id, _)| *id).collect()
    }

    /// The only input that measures what a unit does.
    pub(crate) fn only_measure(&self, unit: Unit) -> Option<SignalId> {
        match self.measures.get(unit.dimension())?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The signals that a phrase names but for their position, such as both of a left and a right one. After
    /// "both" (`is_pair`), any two that alone fit the phrase will do.
    pub(crate) fn family(&self, words: &[Word], role: Role, is_pair: bool) -> Vec<Vec<SignalId>> {
        let meaning = self.meaning(words);
        let fits = self.fits(&meaning, words, role);
        let vague = |wanted: fn(&Fit) -> bool| {
            fits.iter().filter(|(_, fit)| fit.cost == VAGUE && wanted(fit)).map(|(id, _)| *id).collect::<Vec<_>>()
        };
        let mut families: BTreeMap<Vec<Stem>, Vec<SignalId>> = BTreeMap::new();
        for id in vague(|fit| !fit.drops_more) {
            families.entry(self.entries[id.index()].family()).or_default().push(id);
        }
        let families: Vec<_> = families.into_values().filter(|family| family.len() > 1).collect();
        let pair = Some(vague(|_| true)).filter(|pair| is_pair && pair.len() == 2 && families.is_empty());
        families.into_iter().chain(pair).collect()
    }

    /// Whether signals are one another's mirror images, so that a plural means them all.
    pub(crate) fn is_symmetric(&self, family: &[SignalId]) -> bool {
        family.iter().all(|id| self.entries[id.index()].has_side())
    }

    /// What a phrase can refer to, each with its cost.
    pub(crate) fn referents(&self, words: &[Word], role: Role) -> Referents {
        let meaning = self.meaning(words);
        let find = || match self.find_referents(&meaning, words, role) {
            found if found.is_empty() => Referents::default(),
            found => found.into(),
        };
        meaning.referents[role as usize].get_or_init(find).clone()
    }

    fn find_referents(&self, meaning: &Meaning, words: &[Word], role: Role) -> Vec<(Referent, Cost)> {
        if let Some(term) = self.term(words) {
            let is_refused = matches!(term, Referent::Signals(ids) if role == Role::Response && ids.iter().any(|&id| self.is_input(id)));
            return if is_refused { Vec::new() } else { vec![(term.clone(), 0)] };
        }
        let named = named(self.fits(meaning, words, role));
        let mut found: Vec<_> = named.map(|(id, cost)| (Referent::Signals(smallvec![id]), cost + 1)).collect();
        let telling: SmallVec<[_; 8]> = words
            .iter()
            .filter(|word| !name::is_optional(word) && !word.is(Class::Implied) && word.lower != "frame")
            .cloned()
            .collect();
        if telling.len() < words.len() {
            let terms = self.term(&telling).map(|_| self.referents(&telling, role)).unwrap_or_default();
            found.extend(terms.iter().map(|(term, _)| (term.clone(), 1)));
        }
        found.extend(
            self.message(&telling.iter().map(|word| word.lower).collect::<String>()).map(|message| (message, 1)),
        );
        found.extend(self.labelled_conditions(words, role));
        found
    }

    /// Signals that share some word with a phrase, best first, each with the share of the words that they have in common.
    pub(crate) fn resembling(&self, words: &[Word]) -> Vec<(SignalId, f64)> {
        let mut scores: FxHashMap<SignalId, f64> = FxHashMap::default();
        let rarity = |count: usize| (1.0 + self.entries.len() as f64 / count.max(1) as f64).ln();
        let mut total = 0.0;
        for word in words.iter().filter(|word| !name::is_optional(word)) {
            let related = &self.uses(word).related;
            let weight = rarity(related.ids.len());
            total += weight;
            for &id in &related.ids {
                *scores.entry(id).or_default() += weight * self.entries[id.index()].prominence(word);
            }
            for &id in self.labelled.get(&word.sense).into_iter().flatten().filter(|id| !related.contains(**id)) {
                *scores.entry(id).or_default() += weight * 0.5;
            }
        }
        let allowed = scores.into_iter().filter(|(id, _)| !self.entries[id.index()].opposes(words));
        let mut ranked: Vec<_> = allowed.map(|(id, score)| (id, score / total)).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranked
    }
}
