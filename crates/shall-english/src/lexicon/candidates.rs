//! Narrows all signals down to those that a phrase could name.

use std::sync::Arc;

use shall_core::SignalId;
use smallvec::SmallVec;

use super::{Lexicon, name};
use crate::word::Word;

/// The signals that one word may be about.
pub(super) struct Uses {
    /// Whether no name or description has the word as it is.
    is_unfamiliar: bool,
    /// Those whose name or description has something like it.
    pub related: SignalSet,
    /// Those that it could be said of: the related ones, and those whose message or sender it names. `None` if it may be
    /// said of others too.
    bearers: Option<SignalSet>,
    /// Whether the name or the gloss of some flag may say it.
    pub is_of_flag: bool,
}

pub(super) struct SignalSet {
    /// In their order.
    pub ids: Vec<SignalId>,
    /// A bit for each signal of the project, where that takes no more room than the list.
    bits: Vec<u64>,
}

impl SignalSet {
    fn new(mut ids: Vec<SignalId>, all: usize) -> Self {
        ids.sort();
        ids.dedup();
        let mut bits = Vec::new();
        if all <= 32 * ids.len() {
            bits.resize(all.div_ceil(64), 0);
            ids.iter().for_each(|id| bits[id.index() / 64] |= 1 << (id.index() % 64));
        }
        Self { ids, bits }
    }

    pub(super) fn contains(&self, id: SignalId) -> bool {
        match self.bits.get(id.index() / 64) {
            Some(bits) => bits >> (id.index() % 64) & 1 == 1,
            None => self.ids.binary_search(&id).is_ok(),
        }
    }

    /// Those of its signals that all the other sets have too.
    fn shared_with(&self, others: &[&Self]) -> Vec<SignalId> {
        if self.bits.is_empty() || others.iter().any(|other| other.bits.is_empty()) {
            return self.ids.iter().copied().filter(|&id| others.iter().all(|other| other.contains(id))).collect();
        }
        let mut shared = self.bits.clone();
        for other in others {
            shared.iter_mut().zip(&other.bits).for_each(|(own, other)| *own &= other);
        }
        let mut ids = Vec::new();
        for (block, mut bits) in shared.into_iter().enumerate() {
            while bits != 0 {
                ids.push(SignalId::at(64 * block + bits.trailing_zeros() as usize));
                bits &= bits - 1;
            }
        }
        ids
    }
}

impl Lexicon<'_> {
    pub(super) fn uses(&self, word: &Word) -> Arc<Uses> {
        self.uses.get(word, || {
            let (unfamiliar, all) = (!self.postings.contains_key(word), self.entries.len());
            let alike = self.postings.iter().filter(|(named, _)| name::may_relate(word, named, unfamiliar));
            let related = SignalSet::new(alike.flat_map(|(_, ids)| ids).copied().collect(), all);
            let is_free = name::may_be_extra(word) || word.lower.len() < 3 || self.measures.contains_key(word.lower);
            let initials = name::Acronym::spelt(word).and_then(|acronym| self.initials.get(&acronym));
            let others = [self.owned.get(&word.stem), initials].into_iter().flatten().flatten();
            let bearers = (!is_free).then(|| SignalSet::new(related.ids.iter().chain(others).copied().collect(), all));
            Arc::new(Uses {
                is_unfamiliar: unfamiliar,
                related,
                bearers,
                is_of_flag: self.of_flags.iter().any(|named| name::says(named, word)),
            })
        })
    }

    /// The signals that a phrase could name: those that have its rarest word and could have the others, and those with
    /// an acronym of its words. With them comes whether each word is unfamiliar.
    pub(super) fn candidates(&self, words: &[Word]) -> (Vec<SignalId>, SmallVec<[bool; 16]>) {
        let uses: SmallVec<[_; 8]> = words.iter().map(|word| self.uses(word)).collect();
        let bearers: SmallVec<[_; 8]> = uses.iter().filter_map(|uses| uses.bearers.as_ref()).collect();
        let telling = words.iter().zip(&uses).filter(|(word, _)| !name::is_optional(word));
        let lists = telling.map(|(_, uses)| &uses.related).filter(|set| !set.ids.is_empty());
        let mut ids = match lists.min_by_key(|set| set.ids.len()) {
            Some(rarest) => rarest.shared_with(&bearers),
            None => uses.iter().flat_map(|uses| uses.related.shared_with(&bearers)).collect(),
        };
        ids.extend(name::acronyms(words).filter_map(|(acronym, _)| self.short_words.get(&acronym)).flatten());
        ids.sort();
        ids.dedup();
        (ids, uses.iter().map(|uses| uses.is_unfamiliar).collect())
    }
}
