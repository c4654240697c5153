//! Words as they are compared: stems, abbreviations, synonyms and opposites.

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{LazyLock, OnceLock};

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cache::Cache;
use crate::class::{Class, Classes};
use crate::tree::Branch;
use crate::vocabulary::{VOCABULARY, entries};

/// How unlikely a reading is. The cheapest one is taken, and two that cost the same are a tie.
pub(crate) type Cost = u32;

/// A word of a phrase, a name or a label. Each is worked out once and kept until the program ends, so it is cheap to
/// copy, compare and hash.
#[derive(Clone, Copy)]
pub(crate) struct Word(&'static Forms);

pub(crate) struct Forms {
    /// As written, in lower case.
    pub lower: &'static str,
    /// The stem of its long form.
    pub stem: Stem,
    /// The stem that it shares with its synonyms.
    pub sense: Stem,
    /// The phrases of the vocabulary that begin with it.
    pub openings: &'static Branch,
    /// Its first byte.
    pub initial: u8,
    /// A bit for each of its letters but "s".
    pub letters: u32,
    /// Those of [`NAME_CLASSES`] that it is in.
    classes: Classes,
    opposites: OnceLock<Vec<Word>>,
    undoubled: OnceLock<Word>,
    itself: OnceLock<Word>,
}

impl Deref for Word {
    type Target = Forms;

    fn deref(&self) -> &Forms {
        self.0
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Word {}

impl Hash for Word {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.lower)
    }
}

/// A stem. Each is kept once, so two are compared by their place.
#[derive(Clone, Copy, Debug, Eq, PartialOrd, Ord)]
pub(crate) struct Stem(&'static str);

impl Stem {
    fn new(text: &str) -> Self {
        static ALL: LazyLock<Cache<String, Stem>> = LazyLock::new(Cache::default);
        ALL.get(text, || Self(text.to_owned().leak()))
    }

    pub(crate) fn as_str(self) -> &'static str {
        self.0
    }
}

impl Deref for Stem {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl PartialEq for Stem {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ptr() == other.0.as_ptr()
    }
}

impl PartialEq<&str> for Stem {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl Hash for Stem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

/// The classes of `words.txt` that describe how a name may differ from a phrase.
const NAME_CLASSES: [Class; 9] = [
    Class::Generic,
    Class::Measured,
    Class::Commanded,
    Class::Implied,
    Class::Device,
    Class::Essential,
    Class::Position,
    Class::Contrary,
    Class::Undone,
];

struct Tables {
    stemmer: Stemmer,
    long_forms: FxHashMap<&'static str, &'static str>,
    senses: FxHashMap<String, String>,
    /// For each sense, the words that oppose it.
    opposites: FxHashMap<String, Vec<&'static str>>,
    /// The stems in each of [`NAME_CLASSES`].
    classes: [FxHashSet<String>; NAME_CLASSES.len()],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let stemmer = Stemmer::create(Algorithm::English);
    let stem = |word: &str| stemmer.stem(word).into_owned();
    let mut senses = FxHashMap::default();
    for group in entries(Class::Synonyms) {
        let first = stem(group.split(' ').next().unwrap_or_default());
        senses.extend(group.split(' ').map(|word| (stem(word), first.clone())));
    }
    let mut opposites: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    for (a, b) in entries(Class::Opposites).iter().filter_map(|pair| pair.split_once('/')) {
        for (word, opposite) in [(a, b), (b, a)] {
            opposites.entry(senses.get(&stem(word)).cloned().unwrap_or_else(|| stem(word))).or_default().push(opposite);
        }
    }
    let classes = NAME_CLASSES.map(|class| entries(class).iter().map(|word| stem(word)).collect());
    let long_forms = entries(Class::Abbreviation).iter().filter_map(|pair| pair.split_once('=')).collect();
    Tables { stemmer, long_forms, senses, opposites, classes }
});

impl Forms {
    fn new(lower: &str) -> Self {
        let stem = TABLES.stemmer.stem(TABLES.long_forms.get(lower).copied().unwrap_or(lower));
        let sense = TABLES.senses.get(&*stem).map_or(&*stem, String::as_str);
        let is_in = |stems: &FxHashSet<String>| stems.contains(&*stem) || (sense == "fault" && stems.contains(sense));
        let listed = NAME_CLASSES.into_iter().zip(&TABLES.classes).filter(|(_, stems)| is_in(stems));
        let classes = listed.fold(Classes::NONE, |classes, (class, _)| classes.with(class));
        // "position" and "positive" share a stem.
        let is_position = ["position", "pos", "posn"].contains(&lower);
        Self {
            lower: lower.to_owned().leak(),
            stem: Stem::new(&stem),
            sense: Stem::new(sense),
            openings: VOCABULARY.openings(lower),
            initial: lower.bytes().next().unwrap_or_default(),
            letters: lower.bytes().filter(|&byte| byte != b's').fold(0, |bits, byte| bits | 1 << (byte % 32)),
            classes: if is_position { classes.without(Class::Position) } else { classes },
            opposites: OnceLock::new(),
            undoubled: OnceLock::new(),
            itself: OnceLock::new(),
        }
    }
}

impl Word {
    pub(crate) fn new(text: &str) -> Self {
        static ALL: LazyLock<Cache<String, Word>> = LazyLock::new(Cache::default);
        thread_local!(static AS_WRITTEN: RefCell<FxHashMap<Box<str>, Word>> = RefCell::default());
        AS_WRITTEN.with_borrow_mut(|known| {
            known.get(text).cloned().unwrap_or_else(|| {
                let lower = text.to_lowercase();
                let word = ALL.get(lower.as_str(), || Self(Box::leak(Box::new(Forms::new(&lower)))));
                *known.entry(text.into()).or_insert(word)
            })
        })
    }

    /// A phrase of this one word.
    pub(crate) fn alone(self) -> &'static [Self] {
        std::slice::from_ref(self.0.itself.get_or_init(|| self))
    }

    /// Whether the word is in one of the classes of `words.txt` that describe names.
    #[inline]
    pub(crate) fn is(&self, class: Class) -> bool {
        debug_assert!(NAME_CLASSES.contains(&class), "{class:?} does not describe names");
        self.classes.has(class)
    }

    /// Whether the word, as it is spelt, is in a class of the grammar.
    #[inline]
    pub(crate) fn is_a(&self, class: Class) -> bool {
        self.openings.is(class)
    }

    pub(crate) fn opposites(&self) -> impl Iterator<Item = Word> + use<> {
        let listed = || TABLES.opposites.get(&*self.sense).into_iter().flatten().map(|word| Self::new(word)).collect();
        self.0.opposites.get_or_init(listed).iter().copied()
    }

    pub(crate) fn opposes(&self, other: &Self) -> bool {
        self.opposites().any(|opposite| opposite.sense == other.sense)
    }

    /// Without doubled letters, since programmers dodge keywords with spellings such as `Onn`.
    pub(crate) fn undoubled(&self) -> Self {
        *self.undoubled.get_or_init(|| {
            let mut letters: Vec<char> = self.lower.chars().collect();
            letters.dedup();
            Self::new(&String::from_iter(letters))
        })
    }

    pub(crate) fn is_number(&self) -> bool {
        self.initial.is_ascii_digit()
    }

    /// The cost of taking this word of a phrase for a word of a name. Only a word that is `unfamiliar` to the whole
    /// project may be a misspelling.
    #[inline]
    pub(crate) fn cost_as(&self, named: &Self, unfamiliar: bool) -> Option<Cost> {
        if self.sense == named.sense {
            return Some(if self.stem == named.stem { 0 } else { 2 });
        }
        (self.initial == named.initial).then(|| self.cost_as_other_spelling(named, unfamiliar))?
    }

    fn cost_as_other_spelling(&self, named: &Self, unfamiliar: bool) -> Option<Cost> {
        let (long, short) = (self.lower, named.lower);
        if self.is_number() || self.opposes(named) {
            return None;
        }
        // "heater" and "heating" name one thing.
        fn doer(stem: &str) -> &str {
            stem.strip_suffix("er").or(stem.strip_suffix("or")).unwrap_or(stem).trim_end_matches('e')
        }
        if self.stem.len() > 3
            && named.stem.len() > 3
            && !named.is(Class::Position)
            && doer(&self.stem) == doer(&named.stem)
        {
            return Some(3);
        }
        // A short form has no letter of its own, and a slip brings in one at most.
        if (named.letters & !self.letters).count_ones() > u32::from(unfamiliar) && short.is_ascii() {
            return None;
        }
        let is_whole_word = named.opposites().next().is_some() && !TABLES.long_forms.contains_key(short);
        if !is_whole_word && abbreviates(short, long) {
            return Some(2);
        }
        let is_near = unfamiliar
            && !is_whole_word
            && long.len().min(short.len()) >= 5
            && long.len().abs_diff(short.len()) <= char::MAX_LEN_UTF8
            && !VOCABULARY.knows(long)
            && strsim::osa_distance(long, short) == 1;
        is_near.then_some(3)
    }
}

/// Whether `short` is the beginning of `long`, or its consonants.
fn abbreviates(short: &str, long: &str) -> bool {
    if short.len() < 3 || short.len() >= long.len() {
        return false;
    }
    let vowels = short.chars().skip(1).filter(|c| "aeiou".contains(*c)).count();
    let mut letters = long.chars();
    let in_order = short.chars().all(|c| letters.any(|other| other == c));
    // The rest of a compound is another thing: a "lockout" is no lock.
    let begins = long
        .strip_prefix(short)
        .is_some_and(|rest| rest.len() < 3 || !(VOCABULARY.knows(rest) || Word::new(rest).is(Class::Device)));
    begins
        || (in_order
            && long.len() <= 3 * short.len()
            && !long.starts_with(short)
            && vowels <= usize::from(short.len() > 4))
}

/// The words of an identifier or a description: `HVBattTemp_2` has hv, batt, temp and 2.
pub(crate) fn split_words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for part in text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()) {
        if part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) && !part.starts_with(char::is_numeric) {
            words.push(Word::new(part));
            continue;
        }
        let (mut start, mut chars) = (0, part.char_indices().peekable());
        let mut last = chars.next().map_or(' ', |(_, first)| first);
        while let Some((at, here)) = chars.next() {
            let (before, next) = (std::mem::replace(&mut last, here), chars.peek().map(|(_, next)| *next));
            let is_plural = next == Some('s') && at + here.len_utf8() + 1 == part.len();
            let ends_capitals = before.is_uppercase() && next.is_some_and(char::is_lowercase) && !is_plural;
            if before.is_numeric() != here.is_numeric()
                || (here.is_uppercase() && (before.is_lowercase() || ends_capitals))
            {
                words.push(Word::new(&part[start..at]));
                start = at;
            }
        }
        words.push(Word::new(&part[start..]));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_at_case_digits_and_underscores() {
        let words: Vec<_> = split_words("HVBattTemp_2nd LEDs").into_iter().map(|word| word.lower).collect();
        assert_eq!(words, ["hv", "batt", "temp", "2", "nd", "leds"]);
    }

    #[test]
    fn short_forms_match_and_opposites_do_not() {
        let matches = |phrase: &str, name: &str| Word::new(phrase).cost_as(&Word::new(name), true).is_some();
        for (phrase, name) in [
            ("speed", "Spd"),
            ("coolant", "Clnt"),
            ("lights", "Lamp"),
            ("temprature", "Temperature"),
            ("heating", "Heater"),
        ] {
            assert!(matches(phrase, name), "{phrase}");
        }
        for (phrase, name) in [
            ("unlocked", "Locked"),
            ("frost", "Front"),
            ("light", "Right"),
            ("inactive", "Invalid"),
            ("lockout", "Lock"),
        ] {
            assert!(!matches(phrase, name), "{phrase}");
        }
    }
}
