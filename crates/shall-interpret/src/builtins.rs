//! The functions that each language and its usual libraries offer, from the tables in `builtins/`.
//!
//! An entry is one or more names, parameters and a body in the syntax of C, and goes on in indented lines. A name may
//! hold one `*`. Names match in any letter case and without underscores. A parameter may have a default, `&`
//! before it takes a variable by reference, and `...name` takes the rest. Names that begin with `_` are primitives.
//! `@KIND.NAME` is a method of a built-in object, and `shall::KIND.NAME::value` gives an attribute when it is first read.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use shall_core::fold_name;

use crate::ir::Function;

/// How the languages differ once they are lowered.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dialect {
    /// An assignment makes a local variable, and a remainder has the sign of the divisor.
    pub assigns_locally: bool,
    /// Functions may differ in their parameters alone, and may change the arrays that they are given.
    pub has_overloads: bool,
    /// Functions are found in any letter case, and frames have CAPL's selectors.
    pub ignores_case: bool,
    /// A variable that bears the name of a signal is that signal.
    pub has_signal_variables: bool,
}

pub(crate) struct Builtins {
    pub dialect: Dialect,
    exact: FxHashMap<String, Vec<Arc<Function>>>,
    /// Each with the beginning and the end of its names.
    patterns: Vec<(String, String, Arc<Function>)>,
}

pub(crate) static CAPL: LazyLock<Builtins> = LazyLock::new(|| {
    let dialect = Dialect { has_overloads: true, ignores_case: true, ..Dialect::default() };
    Builtins::new(dialect, &[include_str!("../builtins/capl.txt"), include_str!("../builtins/c-library.txt")])
});

pub(crate) static C: LazyLock<Builtins> = LazyLock::new(|| {
    let dialect = Dialect { has_overloads: true, has_signal_variables: true, ..Dialect::default() };
    Builtins::new(dialect, &[include_str!("../builtins/c-tests.txt"), include_str!("../builtins/c-library.txt")])
});

/// Robot Framework calls Python, so the two share a table.
pub(crate) static PYTHON: LazyLock<Builtins> = LazyLock::new(|| {
    let tables = [
        include_str!("../builtins/python.txt"),
        include_str!("../builtins/python-bus.txt"),
        include_str!("../builtins/robot.txt"),
    ];
    Builtins::new(Dialect { assigns_locally: true, ..Dialect::default() }, &tables)
});

/// The entries of a table, each with its names and its definition.
fn entries(table: &str) -> Vec<(Vec<String>, String)> {
    let mut texts: Vec<String> = Vec::new();
    for line in table.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        match texts.last_mut().filter(|_| line.starts_with([' ', '}'])) {
            Some(text) => text.push_str(line),
            None => texts.push(line.to_owned()),
        }
    }
    let entry = |text: String| {
        let (names, definition) = text.split_at(text.find('(').unwrap_or(0));
        (names.split_whitespace().map(fold_name).collect(), definition.to_owned())
    };
    texts.into_iter().map(entry).collect()
}

impl Builtins {
    fn new(dialect: Dialect, tables: &[&str]) -> Self {
        let mut builtins = Self { dialect, exact: FxHashMap::default(), patterns: Vec::new() };
        for (names, definition) in tables.iter().flat_map(|table| entries(table)) {
            let Some(function) = crate::c::builtin(&definition).map(Arc::new) else { continue };
            for name in names {
                if let Some((start, end)) = name.split_once('*') {
                    builtins.patterns.push((start.to_owned(), end.to_owned(), function.clone()));
                } else {
                    builtins.exact.entry(name).or_default().push(function.clone());
                }
            }
        }
        builtins
    }

    /// The built-ins of exactly this name, or else those whose patterns it fits.
    pub(crate) fn named(&self, name: &str) -> Vec<&Arc<Function>> {
        let name = fold_name(name);
        if let Some(functions) = self.exact.get(&name) {
            return functions.iter().collect();
        }
        let fits = |start: &str, end: &str| name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
        self.patterns.iter().filter(|(start, end, _)| fits(start, end)).map(|(.., function)| function).collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        !self.named(name).is_empty()
    }

    /// Whether the tables stand for this module, so that no file of its name is read.
    pub(crate) fn has_module(&self, name: &str) -> bool {
        let stem = name.trim_end_matches(".py").rsplit(['/', '.']).next().unwrap_or(name);
        stem == "shall_bench"
            || ["time", "pytest", "unittest", "can", "cantools", "asyncio", "logging", "os", "sys"].contains(&name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_of_every_table_parses() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/builtins")).unwrap();
        let all: Vec<_> =
            folder.flat_map(|file| entries(&std::fs::read_to_string(file.unwrap().path()).unwrap())).collect();
        assert!(all.len() > 100);
        for (names, definition) in all {
            assert!(!names.is_empty() && crate::c::builtin(&definition).is_some(), "{names:?} {definition}");
        }
    }
}
