//! A sentence of a requirement, and the operations and names of an API that it speaks of.

use std::ops::Range;

use crate::api::{Operation, Parameter, Schema, Theme};
use crate::words::{self, Word, is_named};

const ABBREVIATIONS: [&str; 7] = ["e.g", "i.e", "etc", "vs", "approx", "cf", "incl"];
/// What a word is worth as the name's own, as another word for it, and as one of its description.
const WEIGHTS: [f64; 3] = [1.0, 0.7, 0.6];
/// What a title, a heading or an earlier sentence counts for, beside the sentence itself.
const CONTEXT: f64 = 0.4;

#[derive(Clone, Debug, Default)]
pub(super) struct Sentence {
    pub text: String,
    pub words: Vec<Word>,
    pub context: Vec<Word>,
    /// Whether it stands for all that the API's description suggests, so that only the safest patterns are taken.
    pub is_assumed: bool,
}

/// A parameter or a field, as a sentence may name it.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub key: String,
    words: Vec<Word>,
    /// The object that it is a field of, and what its unit measures.
    outer: Vec<Word>,
    described: Vec<Word>,
}

#[derive(Clone, Debug)]
pub(super) struct Mention {
    /// The place of its name among those that were looked for.
    pub name: usize,
    pub span: Range<usize>,
    pub score: f64,
    /// Whether the name's main word is there.
    pub is_strong: bool,
}

/// The sentences of a text. The items of a list go on the sentence that leads to them.
pub(super) fn split(text: &str) -> Vec<String> {
    let (mut found, mut current) = (Vec::new(), Vec::new());
    let mut all = text.split_whitespace().peekable();
    while let Some(word) = all.next() {
        current.push(if word == "-" { "," } else { word });
        let is_end = word
            .trim_end_matches([')', '"'])
            .strip_suffix(['.', '!', '?'])
            .is_some_and(|rest| !ABBREVIATIONS.contains(&rest.trim_start_matches('(').to_lowercase().as_str()));
        if all.peek().is_none_or(|next| is_end && !next.starts_with(char::is_lowercase)) {
            found.push(std::mem::take(&mut current).join(" ").replace(" ,", ",").replace(":,", ":"));
        }
    }
    found
}

/// The words of an identifier without its unit and its filling.
pub(super) fn core(identifier: &str) -> Vec<Word> {
    let mut own = words::words(identifier);
    while own.len() > 1
        && own.last().is_some_and(|last| is_named("unit", &last.text) || last.stem == "id" || last.number().is_some())
    {
        own.pop();
    }
    let kept: Vec<_> = own.iter().filter(|word| !is_named("filler", &word.text)).cloned().collect();
    if kept.is_empty() { own } else { kept }
}

impl Name {
    pub(super) fn new(key: &str, schema: &Schema) -> Self {
        let (outer, own) = key.rsplit_once('.').unwrap_or(("", key));
        let all = words::words(schema.description.split(['.', ',', '(', ';', '[']).next().unwrap_or_default());
        let head = all
            .into_iter()
            .skip_while(|word| word.is("function word"))
            .take_while(|word| word.text != "in" && !word.is("plus sign") && !word.is("minus sign"));
        let described = head.filter(Word::is_telling).take(4).collect();
        let unit = words::words(own).pop().filter(|_| words::words(own).len() > 1);
        let measures = unit.and_then(|unit| words::measured_by(&unit.text)).map(words::words).unwrap_or_default();
        Self { key: key.to_owned(), words: core(own), outer: [words::words(outer), measures].concat(), described }
    }

    /// The words from `start` on that name it, if any do.
    fn at(&self, name: usize, words: &[Word], start: usize) -> Option<Mention> {
        let (mut taken, mut score, mut end, mut is_telling) = (vec![false; self.words.len()], 0.0, start, false);
        for (at, word) in words.iter().enumerate().skip(start) {
            if at < end {
                continue;
            }
            if let Some(own) = (0..taken.len()).find(|&own| !taken[own] && is_spelt_out(&self.words[own], &words[at..]))
            {
                let length = self.words[own].text.len();
                (taken[own], score, end, is_telling) = (true, score + WEIGHTS[0] * length as f64, at + length, true);
                continue;
            }
            let best = (0..taken.len()).filter(|&own| !taken[own]).map(|own| (own, likeness(word, &self.words[own])));
            let is_among = |others: &[Word]| {
                others.iter().any(|own| own.stem == word.stem || (word.means(own) && word.is("pace")))
                    && word.is_telling()
            };
            match best.filter(|(_, weight)| *weight > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)) {
                _ if at > start && word.follows_pause => break,
                Some((own, weight)) => {
                    (taken[own], score, end) = (true, score + weight, at + 1);
                    is_telling |= (word.is_telling() || word.text == "amount")
                        && !["lower", "upper"].iter().any(|kind| is_named(kind, &word.text));
                }
                None if is_among(&self.outer) || is_among(&self.described) => {
                    (score, end) = (score + WEIGHTS[2] / 2.0, at + 1);
                    is_telling |= is_among(&self.described);
                }
                None if at > start && matches!(word.text.as_str(), "of" | "the") && !taken.iter().all(|is| *is) => {}
                None => break,
            }
        }
        if end == start {
            return None;
        }
        let share = taken.iter().filter(|is| **is).count() as f64 / taken.len().max(1) as f64;
        let is_word = words[start..end].iter().any(|word| !word.is("function word"));
        let is_described =
            self.described.last().is_some_and(|last| words[start..end].iter().any(|word| likeness(word, last) > 0.0));
        let is_strong = taken.last() == Some(&true) || (is_described && self.described.len() <= end - start + 1);
        (is_word && (share == 1.0 || is_telling)).then(|| Mention {
            name,
            span: start..end,
            score: score + share / 2.0,
            is_strong,
        })
    }
}

/// Whether some words begin with those that an acronym such as `soc` stands for.
fn is_spelt_out(acronym: &Word, words: &[Word]) -> bool {
    let Some(own) = words.get(..acronym.text.len()).filter(|own| own.len() >= 3) else { return false };
    let has_letters = own.iter().zip(acronym.text.chars()).all(|(word, letter)| word.text.starts_with(letter));
    has_letters && [&own[0], &own[own.len() - 1]].iter().all(|word| !word.is("function word"))
}

/// What the quoted examples of a sentence show to make no difference: "AB12" beside "ab12", "a b" beside "b a".
fn shown_by_examples(text: &str) -> &'static str {
    let quoted: Vec<_> = text.split(['"', '“', '”', '`']).skip(1).step_by(2).collect();
    let (first, second) = quoted.split_at(quoted.len() / 2);
    let (first, second) = (first.join(" "), second.join(" "));
    let sorted = |text: &str| text.split([' ', ',']).map(str::to_owned).collect::<std::collections::BTreeSet<_>>();
    match first == second {
        false if first.to_lowercase() == second.to_lowercase() => "case insensitive",
        false if sorted(&first) == sorted(&second) => "in any order",
        _ => "",
    }
}

/// How far a word of a sentence stands for a word of a name, which may be an abbreviation.
pub(super) fn likeness(word: &Word, own: &Word) -> f64 {
    let is_short_for = own.text.len() >= 4 && word.text.len() > own.text.len() + 2 && word.text.starts_with(&own.text);
    match word.stem == own.stem {
        true => WEIGHTS[0],
        false if (is_short_for || word.means(own)) && !word.is("function word") => WEIGHTS[1],
        false => 0.0,
    }
}

/// Where some names stand, in the order of the sentence. Names that fit the same words equally well are all kept.
pub(super) fn mentions(words: &[Word], names: &[Name]) -> Vec<Mention> {
    let places =
        |(at, name): (usize, &Name)| (0..words.len()).filter_map(|start| name.at(at, words, start)).collect::<Vec<_>>();
    let mut all: Vec<_> = names.iter().enumerate().flat_map(places).collect();
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut kept: Vec<Mention> = Vec::new();
    for own in all {
        let overlaps = |other: &Mention| other.span.start < own.span.end && own.span.start < other.span.end;
        if kept
            .iter()
            .filter(|other| overlaps(other))
            .all(|other| other.span == own.span && other.score - own.score < 1e-9)
        {
            kept.push(own);
        }
    }
    kept.sort_by_key(|own| own.span.start);
    kept
}

/// Where the words of a value such as `in_stock` stand.
pub(super) fn place_of(words: &[Word], value: &serde_json::Value) -> Option<Range<usize>> {
    let own = words::words(value.as_str()?);
    let is_there = |window: &[Word]| {
        window.iter().zip(&own).all(|(word, own)| {
            word.stem == own.stem
                || [(word, own), (own, word)]
                    .iter()
                    .any(|(a, b)| a.text == format!("{}y", b.text.trim_end_matches('e')))
        })
    };
    let start = (!own.iter().all(|word| word.is("function word")))
        .then(|| words.windows(own.len()).position(is_there))
        .flatten()?;
    Some(start..start + own.len())
}

impl Sentence {
    pub(super) fn new(text: &str, context: &str) -> Self {
        let mut own = words::words(text);
        own.extend(words::words(if words::says(&own, "same") { shown_by_examples(text) } else { "" }));
        Self { text: text.to_owned(), words: own, context: words::words(context), is_assumed: false }
    }

    pub(super) fn says(&self, concept: &str) -> bool {
        words::says(&self.words, concept)
    }

    /// Whether it has an identifier just as the API spells it. A plain word has to be quoted or called a parameter.
    pub(super) fn quotes(&self, identifier: &str) -> bool {
        let is_plain = identifier.chars().all(|c| c.is_ascii_lowercase());
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '/');
        self.text.match_indices(identifier).any(|(at, _)| {
            let (before, after) = (&self.text[..at], &self.text[at + identifier.len()..]);
            let is_marked = before.ends_with(['`', '"', '\'', '?', '&']) || before.ends_with("parameter ");
            let is_marked = is_marked || after.starts_with('=') || after.starts_with(" parameter");
            !before.ends_with(is_part) && !after.starts_with(is_part) && (is_marked || !is_plain)
        })
    }

    /// The same sentence with the phrases of a concept blotted out.
    pub(super) fn without(&self, concept: &str) -> Self {
        let mut own = self.clone();
        words::places(&self.words, concept).into_iter().for_each(|span| blot(&mut own.words, span));
        own
    }

    /// The parameters that it names, by their names, their subjects or their values.
    pub(super) fn named<'a>(&self, parameters: impl IntoIterator<Item = &'a Parameter>) -> Vec<&'a Parameter> {
        let all: Vec<_> = parameters.into_iter().collect();
        let names: Vec<_> = all.iter().map(|own| Name::new(&own.name, &own.schema)).collect();
        let found = mentions(&self.words, &names);
        let has_strong = found.iter().any(|own| own.is_strong);
        let is_named = |at: usize| {
            let is_subject = !all[at].subject.is_empty() && core(&all[at].subject).iter().all(|own| self.has(own));
            found.iter().any(|own| own.name == at && (own.is_strong || is_subject || !has_strong))
                || self.quotes(&all[at].name)
        };
        let by_name: Vec<_> = (0..all.len()).filter(|&at| is_named(at)).map(|at| all[at]).collect();
        let has_value = |own: &&Parameter| own.choices().iter().any(|value| place_of(&self.words, value).is_some());
        if by_name.is_empty() { all.into_iter().filter(has_value).collect() } else { by_name }
    }

    /// Whether it has the verb that an operation's name or summary has for what it does: "file", "borrow".
    pub(super) fn has_verb_of(&self, operation: &Operation) -> bool {
        let (noun, name): (Vec<_>, _) =
            (operation.segments().flat_map(words::words).collect(), words::words(&operation.name));
        let is_verb = |own: &Word| own.is_telling() && !noun.iter().any(|known| known.stem == own.stem);
        let summary = words::words(&operation.summary).into_iter().next();
        let mut verbs = name.into_iter().find(is_verb).into_iter().chain(summary.filter(is_verb));
        verbs.any(|verb| self.words.iter().any(|word| word.stem == verb.stem))
    }

    pub(super) fn has(&self, own: &Word) -> bool {
        self.words.iter().any(|word| likeness(word, own) > 0.0)
    }

    /// How clearly it speaks of an operation's things.
    pub(super) fn affinity(&self, operation: &Operation) -> f64 {
        let is_quoted = self.quotes(&operation.name) || (operation.path.len() > 1 && self.quotes(&operation.path));
        let own = self.says("sequence").then(|| self.without("sequence"));
        f64::from(u8::from(is_quoted)) * 10.0
            + affinity(&own.as_ref().unwrap_or(self).words, operation)
            + CONTEXT * affinity(&self.context, operation)
    }
}

pub(super) fn blot(words: &mut [Word], span: Range<usize>) {
    words[span].iter_mut().for_each(|word| (word.text, word.stem) = ("the".to_owned(), "the".to_owned()));
}

fn affinity(words: &[Word], operation: &Operation) -> f64 {
    let weight = |own: &Word| {
        let best = words.iter().map(|word| likeness(word, own)).fold(0.0, f64::max);
        if own.is_telling() || own.text.starts_with("order") { best } else { best / 2.0 }
    };
    let sum = |own: &[Word]| own.iter().map(weight).sum::<f64>();
    let share = |own: &[Word]| sum(own) / own.len().max(1) as f64;
    let Theme { noun, outer, around, summary } = operation.theme();
    // What is named first is the topic, as a rule; and of two lists of one thing, the one with no parent.
    let first = words.iter().position(|word| noun.iter().any(|own| own.stem == word.stem));
    let earliness =
        first.map_or(0.0, |at| 0.5 / (1.0 + at as f64 / 4.0) - 0.1 * operation.path.matches("}/").count() as f64);
    3.0 * share(noun).max(share(outer)) + sum(around).min(2.0) + sum(summary).min(2.0) / 4.0 + earliness
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviations_and_lists_end_no_sentence() {
        assert_eq!(
            split("Filter by:\n- brand, e.g. Acme\n- price. Then stop."),
            ["Filter by: brand, e.g. Acme, price.", "Then stop."]
        );
    }

    #[test]
    fn the_fuller_name_gets_the_words() {
        let names = ["speed_kmh", "final_speed", "vehicle_mass"].map(|name| Name::new(name, &Schema::default()));
        let found = mentions(&words::words("a heavier vehicle has a lower final speed at any velocity"), &names);
        assert_eq!(found.iter().map(|own| own.name).collect::<Vec<_>>(), [2, 1, 0]);
    }
}
