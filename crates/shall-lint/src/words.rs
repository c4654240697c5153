//! The word lists in `data/wording.txt`, and finding their phrases in a text.

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub(crate) use shall_core::listed;
use shall_english::Phrase;

static LISTS: LazyLock<BTreeMap<&str, Vec<Vec<&str>>>> = LazyLock::new(|| {
    let mut lists = BTreeMap::new();
    for block in include_str!("../data/wording.txt").split("\n== ").skip(1) {
        let mut lines = block.lines().filter(|line| !line.starts_with('#'));
        let name = lines.next().unwrap_or_default();
        let entries = lines.flat_map(|line| line.split(',')).map(|entry| entry.split_whitespace().collect::<Vec<_>>());
        lists.insert(name, entries.filter(|entry| !entry.is_empty()).collect());
    }
    lists
});

/// The lists whose names begin with `prefix`, each with the rest of its name.
pub(crate) fn lists(prefix: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    LISTS.keys().filter_map(move |name| Some((*name, name.strip_prefix(prefix)?)))
}

/// The end of the longest entry of a list that begins at a position.
pub(crate) fn entry_at(list: &str, phrases: &[Phrase], at: usize) -> Option<usize> {
    let fits = |entry: &&Vec<&str>| {
        entry.iter().zip(at..).all(|(word, at)| phrases.get(at).is_some_and(|phrase| phrase.lower == *word))
    };
    LISTS[list].iter().filter(fits).map(|entry| at + entry.len()).max()
}

/// Whether an entry of a list begins at a position.
pub(crate) fn is(list: &str, phrases: &[Phrase], at: usize) -> bool {
    at < phrases.len() && entry_at(list, phrases, at).is_some()
}

/// Whether an entry of a list ends just before a position.
pub(crate) fn follows(list: &str, phrases: &[Phrase], at: usize) -> bool {
    (at.saturating_sub(4)..at).any(|start| entry_at(list, phrases, start) == Some(at))
}

/// A list of users' words, each in quotes.
pub(crate) fn quoted(items: impl IntoIterator<Item = impl AsRef<str>>, last_joint: &str) -> String {
    listed(items.into_iter().map(|item| format!("\"{}\"", item.as_ref())), last_joint)
}
