//! What `shall robust` and the index read of C and C++: sources, comments, LLVM assembly and sanitizers' reports.

use std::collections::{HashMap, HashSet};

use shall_robust::{SourceFile, fuzzing};

use crate::input::Input;

fn source_file((name, text): (&str, String)) -> SourceFile {
    SourceFile { path: name.into(), shown: name.to_owned(), text }
}

/// Whether the references that follow one of the keys, or stand in a list, lead from some node back to it.
fn has_cycle(assembly: &str, keys: &[&str], ends_at: &str) -> bool {
    let number = |text: &str| text.split(|c: char| !c.is_ascii_digit() && c != '+').next()?.parse::<u32>().ok();
    let mut open = HashMap::new();
    for (id, node) in assembly.lines().filter_map(|line| line.strip_prefix('!')?.split_once(" = ")) {
        let is_followed = |at: usize| node.contains("!{") || keys.iter().any(|key| node[..at].ends_with(key));
        let references = node.match_indices('!').filter(|&(at, _)| is_followed(at) && !node.contains(ends_at));
        let references: Vec<_> = references.filter_map(|(at, _)| number(&node[at + 1..])).collect();
        open.extend(id.parse::<u32>().ok().map(|id| (id, references)));
    }
    loop {
        let before: HashSet<_> = open.keys().copied().collect();
        open.retain(|_, references| references.iter().any(|id| before.contains(id)));
        if open.len() == before.len() {
            return !open.is_empty();
        }
    }
}

/// The assembly comes from Clang, where no type is built from itself, lies inside itself or holds itself.
fn is_possible(assembly: &str) -> bool {
    !has_cycle(assembly, &["baseType: ", "types: ", "type: "], "\n")
        && !has_cycle(assembly, &["scope: "], "!{")
        && !has_cycle(assembly, &["baseType: ", "elements: "], "(tag: DW_TAG_pointer_type,")
}

pub(super) fn assembly(input: &Input) {
    let assemblies = input.texts("ll").filter(|(_, assembly)| is_possible(assembly));
    if let Some(((_, assembly), source)) = assemblies.zip(input.texts("c cpp")).next() {
        fuzzing::plan(&assembly, source_file(source));
    }
}

pub(super) fn source(input: &Input) {
    for (name, text) in input.texts("c h cpp") {
        let entries = shall_index::fuzzing::scan(name, &text);
        assert!(entries.iter().all(|entry| entry.line <= entry.end_line), "an entry ends before it begins");
        for (at, token) in shall_index::code_tokens(&text) {
            assert!(text[at..].starts_with(token), "a token is not at its offset");
        }
        entries.iter().filter(|entry| !entry.comment.is_empty()).take(6).for_each(|entry| {
            fuzzing::comments(&text, &entry.name);
        });
    }
    input.texts("log").for_each(|(_, printed)| _ = fuzzing::fault(&printed, source_file(("a.c", String::new()))));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_assembly_that_clang_cannot_write_is_left_out() {
        for seed in crate::seeds::cases("shall-fuzz/seeds/assembly.txt") {
            assert!(is_possible(&String::from_utf8_lossy(&seed)));
        }
        assert!(!is_possible("!1 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !1)"));
    }
}
