//! Words as they are compared: stems, abbreviations, synonyms and opposites.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::vocabulary::{VOCABULARY, entries};

/// How unlikely a reading is. The cheapest one is taken, and two that cost the same are a tie.
pub(crate) type Cost = u32;

/// A word of a phrase, a name or a label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Word {
    /// As written, in lower case.
    pub lower: String,
    /// The stem of its long form.
    pub stem: String,
    /// The stem that it shares with its synonyms.
    pub sense: String,
}

struct Tables {
    stemmer: Stemmer,
    long_forms: FxHashMap<&'static str, &'static str>,
    senses: FxHashMap<String, String>,
    /// For each sense, the words that oppose it.
    opposites: FxHashMap<String, Vec<&'static str>>,
    /// For each stem, the classes that describe how a name may differ from a phrase.
    classes: FxHashMap<String, Vec<&'static str>>,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let stemmer = Stemmer::create(Algorithm::English);
    let stem = |word: &str| stemmer.stem(word).into_owned();
    let mut senses = FxHashMap::default();
    for group in entries("synonyms") {
        let first = stem(group.split(' ').next().unwrap_or_default());
        senses.extend(group.split(' ').map(|word| (stem(word), first.clone())));
    }
    let mut opposites: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    for (a, b) in entries("opposites").into_iter().filter_map(|pair| pair.split_once('/')) {
        for (word, opposite) in [(a, b), (b, a)] {
            opposites.entry(senses.get(&stem(word)).cloned().unwrap_or_else(|| stem(word))).or_default().push(opposite);
        }
    }
    let mut classes: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    for class in
        ["generic", "measured", "commanded", "implied", "device", "essential", "position", "contrary", "undone"]
    {
        entries(class).into_iter().for_each(|word| classes.entry(stem(word)).or_default().push(class));
    }
    let long_forms = entries("abbreviation").into_iter().filter_map(|pair| pair.split_once('=')).collect();
    Tables { stemmer, long_forms, senses, opposites, classes }
});

impl Word {
    pub(crate) fn new(text: &str) -> Self {
        let lower = text.to_lowercase();
        let stem = TABLES.stemmer.stem(TABLES.long_forms.get(lower.as_str()).copied().unwrap_or(&lower)).into_owned();
        let sense = TABLES.senses.get(&stem).unwrap_or(&stem).clone();
        Self { lower, stem, sense }
    }

    /// Whether the word is in one of the classes of `words.txt` that describe names.
    pub(crate) fn is(&self, class: &str) -> bool {
        // "position" and "positive" share a stem.
        if class == "position" && ["position", "pos", "posn"].contains(&self.lower.as_str()) {
            return false;
        }
        let has = |stem: &String| TABLES.classes.get(stem).is_some_and(|classes| classes.contains(&class));
        has(&self.stem) || (self.sense == "fault" && has(&self.sense))
    }

    pub(crate) fn opposites(&self) -> impl Iterator<Item = Word> + use<> {
        TABLES.opposites.get(&self.sense).into_iter().flatten().map(|word| Self::new(word))
    }

    pub(crate) fn opposes(&self, other: &Self) -> bool {
        TABLES.opposites.contains_key(&other.sense) && self.opposites().any(|opposite| opposite.sense == other.sense)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.lower.starts_with(|c: char| c.is_ascii_digit())
    }

    /// The cost of taking this word of a phrase for a word of a name. Only a word that is `unfamiliar` to the whole
    /// project may be a misspelling.
    pub(crate) fn cost_as(&self, named: &Self, unfamiliar: bool) -> Option<Cost> {
        if self.stem == named.stem || self.lower == named.lower {
            return Some(0);
        }
        if self.sense == named.sense {
            return Some(2);
        }
        let (long, short) = (self.lower.as_str(), named.lower.as_str());
        if long.as_bytes().first() != short.as_bytes().first() || self.is_number() || self.opposes(named) {
            return None;
        }
        // "heater" and "heating" name one thing.
        let doer = |stem: &str| {
            stem.strip_suffix("er").or(stem.strip_suffix("or")).unwrap_or(stem).trim_end_matches('e').to_owned()
        };
        if self.stem.len() > 3 && named.stem.len() > 3 && !named.is("position") && doer(&self.stem) == doer(&named.stem)
        {
            return Some(3);
        }
        let is_whole_word = TABLES.opposites.contains_key(&named.sense) && !TABLES.long_forms.contains_key(short);
        if !is_whole_word && abbreviates(short, long) {
            return Some(2);
        }
        let is_near = unfamiliar
            && !is_whole_word
            && long.len().min(short.len()) >= 5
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
        .is_some_and(|rest| rest.len() < 3 || !(VOCABULARY.knows(rest) || Word::new(rest).is("device")));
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
        let chars: Vec<(usize, char)> = part.char_indices().collect();
        let mut start = 0;
        for index in 1..chars.len() {
            let (before, (at, here), next) =
                (chars[index - 1].1, chars[index], chars.get(index + 1).map(|next| next.1));
            let is_plural = next == Some('s') && index + 2 == chars.len();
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
