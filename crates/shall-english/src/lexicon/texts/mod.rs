//! What the texts themselves call their signals and their participants, for models of projects with no database.
//!
//! Nothing here reaches a verdict: these names are guesses from the shape of sentences.

mod parties;
mod phrases;
mod proposals;

use shall_core::Requirement;

use self::parties::Parties;
use self::proposals::Proposals;
use super::Lexicon;
use crate::token::Token;
use crate::word::split_words;

impl Lexicon<'_> {
    /// The participants that the texts name.
    pub fn parties(&self, requirements: &[Requirement]) -> Parties {
        parties::find(requirements, self)
    }

    /// A signal for each subject and object of the texts that is not known yet.
    pub fn proposals(&self, requirements: &[Requirement]) -> Proposals {
        proposals::find(requirements, self)
    }

    /// The words of a name, so that two names which differ only by convention have the same: `BattTemp` and
    /// "temperature of the battery".
    pub fn name_key(name: &str) -> Vec<String> {
        name_key(name)
    }
}

fn name_key(name: &str) -> Vec<String> {
    let words = split_words(name).into_iter().filter(|word| !["of", "the"].contains(&word.lower));
    // The charging state is not the state of charge.
    let mut stems: Vec<_> = words
        .map(|word| if word.lower.ends_with("ing") { word.lower } else { word.stem.as_str() }.to_owned())
        .collect();
    stems.sort_unstable();
    stems
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A phrase as one identifier: `ChargingStation`.
fn identifier(tokens: &[Token]) -> String {
    match tokens {
        [only] if only.is_identifier() && !only.text.contains('-') => only.text.to_owned(),
        _ => tokens.iter().flat_map(|token| token.text.split('-')).map(capitalised).collect(),
    }
}
