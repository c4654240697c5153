//! Finds the tests that a result may belong to, however its runner spells their names.

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::timeline::Timeline;
use shall_read::TestCase;

/// A name without its case, blanks and signs, which runners change. Two numbers stay two.
fn folded(name: &str) -> String {
    let mut folded = String::new();
    for word in name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        folded.extend((folded.ends_with(char::is_numeric) && word.starts_with(char::is_numeric)).then_some('.'));
        folded += &word.to_lowercase();
    }
    folded
}

/// The folders, files, modules and classes in a path or a dotted name.
fn parts(text: &str) -> impl Iterator<Item = String> {
    // Robot Framework drops a prefix such as `01__`, which only orders its suites.
    let unordered = |part: &'_ str| {
        folded(part.split_once("__").filter(|(_, rest)| !rest.is_empty()).map_or(part, |(_, rest)| rest))
    };
    text.split(['/', '\\', '.', ':']).map(unordered).filter(|part| !part.is_empty())
}

/// A name without the parameters or the example that make it one of several: `wash[2]`, behave's `wash -- @1.2`,
/// Cucumber's `wash - Examples - Example #1.2`, GoogleTest's `wash/2`.
fn family(name: &str) -> &str {
    let bracket = name.find('[').filter(|_| name.ends_with(']'));
    let example = name.find(" -- @").or(name.find(" - ").filter(|_| name.contains(" #")));
    let numbered = name.rfind('/').filter(|&at| name[at + 1..].parse::<u32>().is_ok());
    bracket.or(example).or(numbered).filter(|&at| at > 0).map_or(name, |at| name[..at].trim_end())
}

/// A test, as results may name it.
struct Known<'a> {
    /// Its own name, or its file's without the ending.
    name: &'a str,
    /// Its file's name without the ending, folded.
    stem: String,
    /// Its folders, its file and its classes.
    context: Vec<String>,
    /// Whether its runner always names its file.
    is_python: bool,
}

impl<'a> Known<'a> {
    fn new(id: &'a str) -> Self {
        let (file, inner) = id.split_once("::").map_or((id, None), |(file, inner)| (file, Some(inner)));
        let (path, ending) = file.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).unwrap_or((file, ""));
        let stem = path.rsplit('/').next().unwrap_or(path);
        let split =
            |inner: &'a str| family(inner).rfind("::").map_or(("", inner), |at| (&inner[..at], &inner[at + 2..]));
        let (classes, name) = inner.map_or(("", stem), split);
        let context = parts(path).chain(parts(classes)).collect();
        Self { name, stem: parts(stem).last().unwrap_or_default(), context, is_python: ending == "py" }
    }
}

/// The tests of a project by the names that results may give them.
pub(super) struct Index<'a> {
    tests: Vec<Known<'a>>,
    by_id: FxHashMap<&'a str, Vec<usize>>,
    /// By the folded name of the family.
    by_name: FxHashMap<String, Vec<usize>>,
    /// The folded names of the files that hold several tests.
    stems: FxHashSet<String>,
}

impl<'a> Index<'a> {
    pub(super) fn new(timelines: &'a [Timeline]) -> Self {
        let tests: Vec<_> = timelines.iter().map(|timeline| Known::new(&timeline.id)).collect();
        let (mut by_id, mut by_name) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        let mut stems = FxHashSet::default();
        for (index, (timeline, known)) in timelines.iter().zip(&tests).enumerate() {
            by_id.entry(timeline.id.as_str()).or_default().push(index);
            by_name.entry(folded(family(known.name))).or_default().push(index);
            stems.extend(timeline.id.contains("::").then(|| known.stem.clone()));
        }
        Self { tests, by_id, by_name, stems }
    }

    /// The tests that a result fits best. All instances of a family fit a result that names none of them exactly.
    pub(super) fn find(&self, case: &TestCase) -> Vec<usize> {
        let path = case.name.replace('\\', "/");
        if let Some(tests) = self.by_id.get(path.trim_start_matches("./")) {
            return tests.clone();
        }
        let name = family(&case.name);
        let mut context: FxHashSet<String> = case.context.iter().flat_map(|text| parts(text)).collect();
        let Some(named) = self.named(name, case, &mut context) else { return Vec::new() };
        let names_a_file = context.iter().any(|part| self.stems.contains(part));
        let is_its_file = |&test: &usize| {
            let known = &self.tests[test];
            let is_alone = folded(known.name) == known.stem;
            context.contains(&known.stem) || is_alone || !(names_a_file || (known.is_python && !context.is_empty()))
        };
        let fit = |test: usize| {
            let known = &self.tests[test];
            let shared = known.context.iter().filter(|part| context.contains(*part)).count();
            (
                shared,
                self.names_exactly(case, test),
                std::cmp::Reverse(if shared > 0 { known.context.len() } else { 0 }),
            )
        };
        let possible = || named.iter().copied().filter(is_its_file);
        let best = possible().map(fit).max();
        possible().filter(|&test| Some(fit(test)) == best).collect()
    }

    /// The tests with a result's name, with its last part, or with its class and its name. What is cut off the name
    /// joins the context.
    fn named(&self, name: &str, case: &TestCase, context: &mut FxHashSet<String>) -> Option<&Vec<usize>> {
        let with_class = |class: &String| self.by_name.get(&folded(&format!("{class}.{name}")));
        if let Some(tests) = case.context.iter().find_map(with_class).or(self.by_name.get(&folded(name))) {
            return Some(tests);
        }
        let endings = shall_read::Role::Tests.extensions();
        let is_ending = |(_, ending): &(&str, &str)| endings.contains(&ending.to_lowercase().as_str());
        let name = name.rsplit_once('.').filter(is_ending).map_or(name, |(stem, _)| stem);
        let starts = [0].into_iter().chain(name.match_indices(['/', '\\', '.', ':']).map(|(at, _)| at + 1));
        let (start, tests) =
            starts.into_iter().find_map(|start| Some((start, self.by_name.get(&folded(&name[start..]))?)))?;
        context.extend(parts(&name[..start]));
        Some(tests)
    }

    /// Whether a result has the whole name of a test, with its parameters.
    pub(super) fn names_exactly(&self, case: &TestCase, test: usize) -> bool {
        case.name.ends_with(self.tests[test].name)
    }

    /// Whether tests are instances of one family in one place.
    pub(super) fn is_family(&self, tests: &[usize]) -> bool {
        let first = &self.tests[tests[0]];
        let is_instance = |known: &Known| known.context == first.context && family(known.name) != known.name;
        tests.iter().all(|&test| is_instance(&self.tests[test]))
    }
}
