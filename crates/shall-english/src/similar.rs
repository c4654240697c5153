//! How much one text resembles others: BM25 over an inverted index.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::class::{Class, Classes};
use crate::word::split_words;

/// How quickly repeats of a word stop counting, and how far a document's length is made up for. These are BM25's
/// customary values.
const K1: f64 = 1.2;
const B: f64 = 0.75;

/// The telling words of a text, as stems. Identifiers count as their words.
pub fn stems(text: &str) -> Vec<&'static str> {
    const SMALL: Classes = Classes::of(&[
        Class::Determiner,
        Class::Preposition,
        Class::Be,
        Class::Modal,
        Class::ModalPermissive,
        Class::Have,
        Class::Do,
        Class::And,
        Class::Or,
        Class::MarkerIf,
        Class::MarkerWhen,
        Class::Pronoun,
    ]);
    split_words(text).into_iter().filter(|word| !word.openings.is_any(&SMALL)).map(|word| word.sense.as_str()).collect()
}

/// An index of documents, each a list of stems or of other keys.
pub struct Bm25<K = &'static str> {
    /// For each key, the documents that have it and its weight in each.
    postings: FxHashMap<K, Vec<(usize, f64)>>,
    count: usize,
}

impl<K: Copy + Eq + Hash> Bm25<K> {
    /// Indexes the documents.
    pub fn new(documents: &[Vec<K>]) -> Self {
        let mut postings: FxHashMap<K, Vec<(usize, f64)>> = FxHashMap::default();
        for (index, document) in documents.iter().enumerate() {
            for &key in document {
                let having = postings.entry(key).or_default();
                match having.last_mut().filter(|(last, _)| *last == index) {
                    Some((_, count)) => *count += 1.0,
                    None => having.push((index, 1.0)),
                }
            }
        }
        let mean_length = documents.iter().map(Vec::len).sum::<usize>() as f64 / documents.len().max(1) as f64;
        let damping: Vec<_> = documents.iter().map(|one| K1 * (1.0 - B + B * one.len() as f64 / mean_length)).collect();
        for (index, count) in postings.values_mut().flatten() {
            *count = *count * (K1 + 1.0) / (*count + damping[*index]);
        }
        Self { postings, count: documents.len() }
    }

    fn having(&self, key: K) -> &[(usize, f64)] {
        self.postings.get(&key).map_or(&[], Vec::as_slice)
    }

    /// How rare a key is. One that every document has, as shared set-up does, counts for next to nothing.
    pub fn rarity(&self, key: K) -> f64 {
        let having = self.having(key).len() as f64;
        (1.0 + (self.count as f64 - having + 0.5) / (having + 0.5)).ln()
    }

    /// A key's score in one document, if the document has it.
    pub fn score(&self, key: K, document: usize) -> Option<f64> {
        let postings = self.having(key);
        let at = postings.binary_search_by_key(&document, |(document, _)| *document).ok()?;
        Some(postings[at].1 * self.rarity(key))
    }

    /// The documents that have a key, each with the key's score in it.
    pub fn scores(&self, key: K) -> impl ExactSizeIterator<Item = (usize, f64)> {
        let rarity = self.rarity(key);
        self.having(key).iter().map(move |&(document, weight)| (document, weight * rarity))
    }
}
