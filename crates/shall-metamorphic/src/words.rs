//! Words, their stems, and the tables of vocabulary in `data/`.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

/// The most words that `...` stands for.
const MAX_GAP: usize = 8;

/// The forms that the stemmer does not lead back to their verb.
const IRREGULAR: [(&str, &str); 9] = [
    ("adding", "add"),
    ("added", "add"),
    ("withdrawn", "withdraw"),
    ("shown", "show"),
    ("chosen", "choose"),
    ("seen", "see"),
    ("resent", "resend"),
    ("lost", "lose"),
    ("paid", "pay"),
];

type Phrases = FxHashMap<String, Vec<Vec<Piece>>>;
type Table<T> = LazyLock<FxHashMap<&'static str, Vec<T>>>;

static NAMES: Table<String> = LazyLock::new(|| table(include_str!("../data/names.txt"), fold));
/// The phrases of each concept, by the stem of their first word.
static WORDING: LazyLock<FxHashMap<&str, Phrases>> = LazyLock::new(|| {
    let indexed = |phrases: Vec<Vec<Piece>>| {
        let mut index = Phrases::default();
        for pieces in phrases {
            let first = match pieces.first() {
                Some(Piece::Stem(stem)) => stem.clone(),
                Some(Piece::Exact(text)) => stem(text),
                Some(Piece::Gap) | None => continue,
            };
            index.entry(first).or_default().push(pieces);
        }
        index
    };
    let all = table(include_str!("../data/wording.txt"), phrase);
    all.into_iter().map(|(concept, phrases)| (concept, indexed(phrases))).collect()
});
/// The groups of `SYNONYMS` that each stem is in.
static GROUPS: LazyLock<FxHashMap<&str, Vec<usize>>> = LazyLock::new(|| {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for (at, group) in SYNONYMS.iter().enumerate() {
        group.iter().for_each(|word| groups.entry(word.stem.as_str()).or_default().push(at));
    }
    groups
});
static SYNONYMS: LazyLock<Vec<Vec<Word>>> = LazyLock::new(|| {
    let groups = include_str!("../data/synonyms.txt").lines().filter(|line| !line.starts_with('#'));
    groups.map(words).collect()
});

/// A word or a number, in lower case.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Word {
    pub text: String,
    pub stem: String,
    /// Whether a comma, a semicolon or the like comes before it.
    pub follows_pause: bool,
}

enum Piece {
    Stem(String),
    Exact(String),
    Gap,
}

fn table<T>(text: &'static str, read: fn(&str) -> T) -> FxHashMap<&'static str, Vec<T>> {
    let (mut table, mut heading) = (FxHashMap::<_, Vec<T>>::default(), "");
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(name) => heading = name,
            None => {
                let entries = line.split(',').map(str::trim).filter(|entry| !entry.is_empty());
                table.entry(heading).or_default().extend(entries.map(read));
            }
        }
    }
    table
}

fn phrase(text: &str) -> Vec<Piece> {
    let piece = |word: &str| match word.strip_prefix('=') {
        Some(exact) => Piece::Exact(exact.to_owned()),
        None if word == "..." => Piece::Gap,
        None => Piece::Stem(stem(word)),
    };
    text.split(' ').map(piece).collect()
}

pub(crate) fn stem(word: &str) -> String {
    thread_local! {
        // An API's names come again for each sentence.
        static KNOWN: RefCell<FxHashMap<String, String>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        known.get(word).cloned().unwrap_or_else(|| {
            let plain = IRREGULAR.iter().find(|(form, _)| *form == word).map_or(word, |(_, plain)| plain);
            let stem = Stemmer::create(Algorithm::English).stem(plain).into_owned();
            known.insert(word.to_owned(), stem.clone());
            stem
        })
    })
}

/// A name without case and punctuation.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `data/names.txt` lists a name under a heading.
pub(crate) fn is_named(kind: &str, name: &str) -> bool {
    rank_of(kind, name).is_some()
}

/// Whether a name has one of those under a heading in it.
pub(crate) fn has_part(kind: &str, name: &str) -> bool {
    let name = fold(name);
    NAMES[kind].iter().any(|known| name.contains(known))
}

/// What a unit such as `kg` measures.
pub(crate) fn measured_by(unit: &str) -> Option<&'static str> {
    NAMES.keys().filter_map(|kind| kind.strip_prefix("unit of ").filter(|_| is_named(kind, unit))).min()
}

/// The place of a name under its heading, where the more telling ones come first.
pub(crate) fn rank_of(kind: &str, name: &str) -> Option<usize> {
    let name = fold(name);
    NAMES[kind].iter().position(|known| *known == name)
}

/// The words of a sentence or of an identifier, whose humps and underscores part words too.
pub(crate) fn words(text: &str) -> Vec<Word> {
    let text = text.replace('’', "'").replace("can't", "cannot").replace("n't", " not").replace("+/-", "±");
    let letters: Vec<char> = text.chars().collect();
    let (mut found, mut current, mut follows_pause) = (Vec::new(), String::new(), false);
    let mut close = |current: &mut String, follows_pause: &mut bool| {
        if !current.is_empty() {
            let text = std::mem::take(current).to_lowercase();
            found.push(Word { stem: stem(&text), text, follows_pause: std::mem::take(follows_pause) });
        }
    };
    for (at, &letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map_or(' ', |at| letters[at]);
        let is_before_digit = letters.get(at + 1).is_some_and(char::is_ascii_digit);
        let is_in_number = is_before_digit
            && ((letter == '.' && before.is_ascii_digit()) || (letter == '-' && before.is_whitespace()));
        let leaves_number = letter.is_alphabetic() && current.parse::<f64>().is_ok() && before.is_ascii_digit();
        if (letter.is_uppercase() && before.is_lowercase()) || leaves_number {
            close(&mut current, &mut follows_pause);
        }
        if letter.is_alphanumeric() || is_in_number {
            current.push(letter);
            continue;
        }
        close(&mut current, &mut follows_pause);
        follows_pause |= matches!(letter, ',' | ';' | ':' | '(' | ')');
        if matches!(letter, '%' | '±') {
            close(&mut letter.to_string(), &mut follows_pause);
        }
    }
    close(&mut current, &mut follows_pause);
    found
}

impl Word {
    pub(crate) fn number(&self) -> Option<f64> {
        self.text.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Whether this word alone is listed under a heading of `data/wording.txt`.
    pub(crate) fn is(&self, concept: &str) -> bool {
        says(std::slice::from_ref(self), concept)
    }

    /// Whether it may name something, as opposed to holding a sentence together.
    pub(crate) fn is_telling(&self) -> bool {
        !self.is("function word") && !self.is("general word") && self.number().is_none()
    }

    /// The quantity that a comparative such as "heavier" is about.
    pub(crate) fn quantity(&self) -> Option<String> {
        let group = SYNONYMS.iter().find(|group| group.iter().any(|known| known.text == self.text))?;
        Some(group[0].text.clone())
    }

    /// Whether it is another word for `other`.
    pub(crate) fn means(&self, other: &Self) -> bool {
        let Some(own) = GROUPS.get(self.stem.as_str()) else { return false };
        GROUPS.get(other.stem.as_str()).is_some_and(|others| others.iter().any(|group| own.contains(group)))
    }
}

/// How many words from the start a phrase takes.
fn length(pieces: &[Piece], words: &[Word]) -> Option<usize> {
    let Some((piece, rest)) = pieces.split_first() else { return Some(0) };
    let fits = match piece {
        Piece::Gap => return (0..=MAX_GAP.min(words.len())).find_map(|gap| Some(gap + length(rest, &words[gap..])?)),
        Piece::Stem(stem) => words.first()?.stem == *stem,
        Piece::Exact(text) => words.first()?.text == *text,
    };
    if fits { Some(1 + length(rest, &words[1..])?) } else { None }
}

fn longest(phrases: &Phrases, words: &[Word]) -> Option<usize> {
    phrases.get(&words.first()?.stem)?.iter().filter_map(|pieces| length(pieces, words)).max()
}

/// Where the phrases of a concept stand. They do not overlap.
pub(crate) fn places(words: &[Word], concept: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < words.len() {
        let longest = longest(&WORDING[concept], &words[at..]);
        found.extend(longest.map(|length| at..at + length));
        at += longest.unwrap_or(1);
    }
    found
}

pub(crate) fn says(words: &[Word], concept: &str) -> bool {
    let phrases = &WORDING[concept];
    (0..words.len()).any(|at| longest(phrases, &words[at..]).is_some())
}

/// The concepts whose heading begins with `prefix`, each with the rest of its heading.
pub(crate) fn concepts(prefix: &str) -> Vec<(&'static str, &'static str)> {
    let mut found: Vec<_> = WORDING.keys().filter_map(|name| Some((*name, name.strip_prefix(prefix)?))).collect();
    found.sort_unstable();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_numbers_and_contractions_are_cut_into_words() {
        let texts: Vec<_> = words("minPrice doesn't top -2.5kg ±1%").into_iter().map(|word| word.text).collect();
        assert_eq!(texts, ["min", "price", "does", "not", "top", "-2.5", "kg", "±", "1", "%"]);
    }

    #[test]
    fn a_phrase_may_have_a_gap_and_a_fixed_form() {
        assert!(says(&words("regardless of the letters' case"), "case"));
        assert!(says(&words("ordered by name"), "sort") && !says(&words("the orders"), "sort"));
    }
}
