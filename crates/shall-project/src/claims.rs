//! Claimed links: from links files, and from requirement ids in the names, titles, tags and comments of tests.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shall_core::timeline::Timeline;
use shall_core::{Diagnostic, Location, Requirement, closest};
use shall_read::Link;

/// Each pair of a requirement's index and a test's, with the first place that claims it.
pub(crate) type Claims = BTreeMap<(usize, usize), Location>;

/// The runs of letters and of digits in a text, in lower case, so that `test_REQ_12` holds `REQ-12` and not `REQ-1`.
struct Chunks {
    /// Each with a blank before it.
    text: String,
    starts: Vec<usize>,
}

impl Chunks {
    fn of(text: &str) -> Self {
        let mut chunks = Self { text: String::with_capacity(text.len() + 8), starts: Vec::with_capacity(16) };
        let mut previous = ' ';
        for c in text.chars() {
            let goes_on = previous.is_alphanumeric()
                && previous.is_numeric() == c.is_numeric()
                && !(previous.is_lowercase() && c.is_uppercase());
            previous = c;
            if c.is_alphanumeric() {
                if !goes_on {
                    chunks.starts.push(chunks.text.len());
                    chunks.text.push(' ');
                }
                if c.is_ascii() {
                    chunks.text.push(c.to_ascii_lowercase())
                } else {
                    chunks.text.extend(c.to_lowercase())
                }
            }
        }
        chunks
    }

    fn run(&self, first: usize, end: usize) -> &str {
        &self.text[self.starts[first]..self.starts.get(end).copied().unwrap_or(self.text.len())]
    }
}

struct Ids<'a> {
    exact: FxHashMap<&'a str, Vec<usize>>,
    by_chunks: FxHashMap<String, Vec<usize>>,
    longest: usize,
}

impl<'a> Ids<'a> {
    fn new(requirements: &'a [Requirement]) -> Self {
        let mut ids = Self { exact: FxHashMap::default(), by_chunks: FxHashMap::default(), longest: 0 };
        for (index, requirement) in requirements.iter().enumerate() {
            ids.exact.entry(&requirement.id).or_default().push(index);
            let chunks = Chunks::of(&requirement.id);
            ids.longest = ids.longest.max(chunks.starts.len());
            ids.by_chunks.entry(chunks.text).or_default().push(index);
        }
        ids
    }

    fn find(&self, id: &str) -> &[usize] {
        self.exact.get(id).or_else(|| self.by_chunks.get(&Chunks::of(id).text)).map_or(&[], Vec::as_slice)
    }

    /// The requirements that a text names. An id that is one bare word or number counts only after "req".
    fn in_text(&self, text: &str) -> Vec<usize> {
        let chunks = Chunks::of(text);
        let (count, word) = (chunks.starts.len(), |at: usize| &chunks.run(at, at + 1)[1..]);
        let mut found = Vec::new();
        for start in 0..count {
            let is_announced = start > 0 && matches!(word(start - 1), "req" | "requirement" | "verifies" | "covers");
            let is_telling = |end: &usize| {
                is_announced || (*end > start + 1 && !word(start).starts_with(|c: char| c.is_ascii_digit()))
            };
            let mut ends = (start + 1..=count.min(start + self.longest)).rev().filter(is_telling);
            found.extend(ends.find_map(|end| self.by_chunks.get(chunks.run(start, end))).into_iter().flatten());
        }
        found
    }
}

/// The names by which a links file may call a test: its id, the ends of its path, and its own name.
fn aliases(id: &str) -> Vec<&str> {
    let (file, name) = id.split_once("::").map_or((id, None), |(file, name)| (file, Some(name)));
    let starts = [0].into_iter().chain(file.match_indices('/').map(|(at, _)| at + 1));
    let stem = file.rsplit('/').next().and_then(|last| last.rsplit_once('.')).map(|(stem, _)| stem);
    let own = name
        .into_iter()
        .flat_map(|name| [name, name.rsplit("::").next().unwrap_or(name), name.split('[').next().unwrap_or(name)]);
    starts.flat_map(|start| [&id[start..], &file[start..]]).chain(stem).chain(own).collect()
}

fn broken<'a>(location: &Location, what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    const MAX_COMPARED: usize = 5000;
    let warning = Diagnostic::warning(
        "broken-link",
        location,
        format!("a link names the {what} `{name}`, which is not in this project"),
    );
    Diagnostic {
        help: closest(name, known.take(MAX_COMPARED)).map(|near| format!("did you mean `{near}`?")),
        ..warning
    }
}

fn claim(claims: &mut Claims, requirements: &[usize], test: usize, location: &Location) {
    for &requirement in requirements {
        claims.entry((requirement, test)).or_insert_with(|| location.clone());
    }
}

/// The claims that tests make themselves.
pub(crate) fn from_tests(
    requirements: &[Requirement],
    timelines: &[Timeline],
    diagnostics: &mut Vec<Diagnostic>,
) -> Claims {
    let (ids, mut claims) = (Ids::new(requirements), Claims::new());
    for (index, timeline) in timelines.iter().enumerate() {
        timeline.notes.iter().for_each(|(location, note)| claim(&mut claims, &ids.in_text(note), index, location));
        claim(&mut claims, &ids.in_text(timeline.id.rsplit('/').next().unwrap_or_default()), index, &timeline.location);
        for id in &timeline.links {
            let named =
                Some(ids.find(id).to_vec()).filter(|named| !named.is_empty()).unwrap_or_else(|| ids.in_text(id));
            diagnostics.extend(named.is_empty().then(|| {
                broken(&timeline.location, "requirement", id, requirements.iter().map(|known| known.id.as_str()))
            }));
            claim(&mut claims, &named, index, &timeline.location);
        }
    }
    claims
}

/// The claims of links files.
pub(crate) fn from_links(
    requirements: &[Requirement],
    timelines: &[Timeline],
    links: &[Link],
    diagnostics: &mut Vec<Diagnostic>,
) -> Claims {
    let mut claims = Claims::new();
    if links.is_empty() {
        return claims;
    }
    let ids = Ids::new(requirements);
    let mut tests: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, timeline) in timelines.iter().enumerate() {
        aliases(&timeline.id).into_iter().for_each(|alias| tests.entry(alias).or_default().push(index));
    }
    for link in links {
        let name = link.test.replace('\\', "/");
        let name = name.trim_start_matches("./");
        // A link may give a longer path than the one by which the test was found.
        let tails = [0].into_iter().chain(name.match_indices('/').map(|(at, _)| at + 1)).map(|start| &name[start..]);
        let named = tails
            .enumerate()
            .find_map(|(cut, tail)| tests.get(tail).filter(|found| cut == 0 || timelines[found[0]].id == tail));
        match (ids.find(&link.requirement), named) {
            ([], _) => diagnostics.push(broken(
                &link.location,
                "requirement",
                &link.requirement,
                requirements.iter().map(|known| known.id.as_str()),
            )),
            (_, None) => {
                diagnostics.push(broken(&link.location, "test", name, timelines.iter().map(|known| known.id.as_str())))
            }
            (requirements, Some(named)) => {
                let exact: Vec<_> = named.iter().copied().filter(|&test| timelines[test].id == name).collect();
                (if exact.is_empty() { named } else { &exact })
                    .iter()
                    .for_each(|&test| claim(&mut claims, requirements, test, &link.location));
            }
        }
    }
    claims
}
