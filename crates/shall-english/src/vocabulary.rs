//! The word tables in `data/`, loaded once.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cache::Cache;
use crate::class::Class;
use crate::pattern;
use crate::tree::Branch;

/// What a verb says of a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VerbKind {
    State,
    Press,
    Set,
    Change,
    Leave,
    Remain,
    Keep,
    Equal,
    Differ,
    Exceed,
    Undershoot,
    Reach,
    Rise,
    Fall,
    Limit,
    Flash,
    Inhibit,
    Lose,
}

const VERB_KINDS: [(&str, VerbKind); 18] = [
    ("state", VerbKind::State),
    ("press", VerbKind::Press),
    ("set", VerbKind::Set),
    ("change", VerbKind::Change),
    ("leave", VerbKind::Leave),
    ("remain", VerbKind::Remain),
    ("keep", VerbKind::Keep),
    ("equal", VerbKind::Equal),
    ("differ", VerbKind::Differ),
    ("exceed", VerbKind::Exceed),
    ("undershoot", VerbKind::Undershoot),
    ("reach", VerbKind::Reach),
    ("rise", VerbKind::Rise),
    ("fall", VerbKind::Fall),
    ("limit", VerbKind::Limit),
    ("flash", VerbKind::Flash),
    ("inhibit", VerbKind::Inhibit),
    ("lose", VerbKind::Lose),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inflection {
    Base,
    Third,
    Past,
    Gerund,
    /// A noun such as "activation".
    Noun,
}

#[derive(Clone, Debug)]
pub(crate) struct VerbForm {
    pub lemma: &'static str,
    pub kind: VerbKind,
    pub inflection: Inflection,
    /// The word for the state that it brings about.
    pub state: String,
}

#[derive(Default)]
pub(crate) struct Vocabulary {
    phrases: Branch,
    verbs: FxHashMap<String, Vec<VerbForm>>,
    /// Every word of the phrases that requirements use.
    known: FxHashSet<String>,
    respelt: Cache<String, Option<&'static str>>,
}

pub(crate) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::load);
const PARAPHRASES: &str = include_str!("../data/paraphrases.txt");
const WORDS: &str = include_str!("../data/words.txt");

/// The classes of a data file, each with its entries.
fn sections(text: &'static str) -> Vec<(&'static str, Vec<&'static str>)> {
    let mut sections: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        match (line.strip_prefix("== "), sections.last_mut()) {
            (Some(name), _) => sections.push((name.trim(), Vec::new())),
            (None, Some((_, entries))) => {
                let listed = line.trim().trim_end_matches(',').split(", ").filter(|entry| !entry.is_empty());
                entries.extend(listed.map(|entry| entry.trim_matches('"')));
            }
            (None, None) => {}
        }
    }
    sections
}

/// The headings and patterns of all classes.
pub(crate) fn classed_sections() -> Vec<(&'static str, Vec<&'static str>)> {
    let files = [include_str!("../data/grammar.txt"), include_str!("../data/steps.txt"), WORDS];
    let paraphrases = sections(PARAPHRASES).into_iter().map(|(_, patterns)| ("paraphrase", patterns));
    files.into_iter().flat_map(sections).chain(paraphrases).collect()
}

/// The entries of one class of the engineering vocabulary.
pub(crate) fn entries(class: Class) -> &'static [&'static str] {
    static ALL: LazyLock<Vec<(Option<Class>, Vec<&str>)>> = LazyLock::new(|| {
        sections(WORDS).into_iter().map(|(heading, entries)| (Class::headed(heading), entries)).collect()
    });
    ALL.iter().find(|(known, _)| *known == Some(class)).map_or(&[], |(_, entries)| entries)
}

/// The plain wording for a phrase of the class `paraphrase`.
pub(crate) fn plain_wording(phrase: &[&str]) -> &'static str {
    static WORDINGS: LazyLock<Vec<(&str, Vec<&str>)>> = LazyLock::new(|| sections(PARAPHRASES));
    let found = WORDINGS.iter().rfind(|(_, patterns)| patterns.iter().any(|pattern| pattern::matches(pattern, phrase)));
    found.map_or("", |(plain, _)| plain.trim_start_matches('-'))
}

/// The regular forms of a verb. Forms that English lacks do no harm, as nobody writes them.
fn inflect(lemma: &str) -> Vec<(String, Inflection)> {
    let bare = lemma.strip_suffix('e').unwrap_or(lemma);
    let doubled = format!("{lemma}{}", lemma.chars().last().unwrap_or_default());
    let with_i = lemma.strip_suffix('y').map_or_else(|| lemma.to_owned(), |rest| format!("{rest}i"));
    let forms = |stems: &[&str], endings: &[&str], inflection| -> Vec<_> {
        stems
            .iter()
            .flat_map(|stem| endings.iter().map(move |ending| (format!("{stem}{ending}"), inflection)))
            .collect()
    };
    let mut all = [
        forms(&[lemma], &[""], Inflection::Base),
        forms(&[lemma, &with_i], &["s", "es"], Inflection::Third),
        forms(&[bare, &doubled, &with_i], &["ed"], Inflection::Past),
        forms(&[bare, lemma, &doubled], &["ing"], Inflection::Gerund),
        forms(&[bare, lemma], &["ion", "ation", "al", "ure", "ment"], Inflection::Noun),
    ]
    .concat();
    all.dedup();
    all
}

impl Vocabulary {
    fn load() -> Self {
        let mut vocabulary = Self::default();
        let mut seen = FxHashSet::default();
        for (heading, patterns) in classed_sections() {
            let Some(class) = Class::headed(heading) else { continue };
            for pattern in patterns {
                vocabulary.phrases.add(class, pattern);
                // The words of test steps have no bearing on how requirements are read.
                if !heading.starts_with("step.") {
                    vocabulary.know(pattern, &mut seen);
                }
            }
        }
        for (name, verbs) in sections(include_str!("../data/verbs.txt")) {
            for (kind, entry) in VERB_KINDS
                .iter()
                .filter(|(known, _)| *known == name)
                .flat_map(|(_, kind)| verbs.iter().map(|entry| (*kind, *entry)))
            {
                vocabulary.add_verb(kind, entry);
            }
        }
        vocabulary
    }

    /// Notes the words of a pattern. `seen` has the patterns whose words are known.
    fn know(&mut self, pattern: &str, seen: &mut FxHashSet<String>) {
        pattern::first_words(pattern, &mut |word, rest| {
            if !self.known.contains(word) {
                self.known.insert(word.to_owned());
            }
            if !rest.is_empty() && !seen.contains(rest) {
                seen.insert(rest.to_owned());
                self.know(rest, seen);
            }
        });
    }

    fn add_verb(&mut self, kind: VerbKind, entry: &'static str) {
        let (forms, state) = entry.split_once('>').map_or((entry, None), |(forms, state)| (forms, Some(state)));
        let mut forms = forms.split('/');
        let lemma = forms.next().unwrap_or_default();
        let state = state.map_or_else(|| format!("{}ed", lemma.strip_suffix('e').unwrap_or(lemma)), str::to_owned);
        for (form, inflection) in
            inflect(lemma).into_iter().chain(forms.map(|past| (past.to_owned(), Inflection::Past)))
        {
            let known = self.verbs.entry(form).or_default();
            if !known.iter().any(|other| (other.lemma, other.kind, other.inflection) == (lemma, kind, inflection)) {
                known.push(VerbForm { lemma, kind, inflection, state: state.clone() });
            }
        }
    }

    /// The phrases that begin with a word.
    pub(crate) fn openings(&'static self, first: &str) -> &'static Branch {
        self.phrases.after(first)
    }

    /// Whether a word on its own is in a class.
    pub(crate) fn has(&'static self, class: Class, word: &str) -> bool {
        self.openings(word).is(class)
    }

    pub(crate) fn verb(&self, word: &str) -> &[VerbForm] {
        self.verbs.get(word).map_or(&[], Vec::as_slice)
    }

    /// The known word that a misspelt one is one slip away from. Another last letter makes another word, not a slip.
    pub(crate) fn respell(&'static self, word: &str) -> Option<&'static str> {
        self.respelt.get(word, || self.nearest(word))
    }

    fn nearest(&self, word: &str) -> Option<&str> {
        let slips = if word.len() > 9 && word.ends_with("ly") { 2 } else { 1 };
        let ends = |word: &str| (word.chars().next(), word.chars().next_back());
        let near = self.known.iter().chain(self.verbs.keys()).filter(|known| {
            known.len().abs_diff(word.len()) <= slips
                && ends(known) == ends(word)
                && strsim::osa_distance(known, word) <= slips
        });
        near.min_by_key(|known| (known.len() != word.len(), known.as_str())).map(String::as_str)
    }

    /// Whether the tables have this word, so that it is no misspelling of another.
    pub(crate) fn knows(&self, word: &str) -> bool {
        self.known.contains(word) || self.verbs.contains_key(word)
    }
}
