//! From the files that a user names to units, each with its plan and the program of its search.

use std::path::{Path, PathBuf};

use shall_core::{Diagnostic, Location};

use crate::outcome::{Framework, Language, SourceFile, Stub, Unit};
use crate::plan::Plan;
use crate::search::harness;
use crate::session::{Bench, Request};
use crate::test::{free_name, identifier};
use crate::unit::{Group, is_header, read_source};
use crate::workshop::Workshop;

const CPP: [&str; 11] = ["cpp", "cc", "cxx", "c++", "C", "cp", "hpp", "hh", "hxx", "h++", "ipp"];

/// The group of one file alone.
fn group(request: &Request, shop: &Workshop, path: &Path) -> Result<Group, Diagnostic> {
    let source = read_source(path, path.display().to_string())?;
    let mut flags = [
        crate::flags::recorded(request.compile_commands.as_deref(), &source.path)?,
        crate::flags::given(&request.flags),
    ]
    .concat();
    let chosen = crate::flags::take_language(&mut flags);
    let ending = path.extension().and_then(|ending| ending.to_str()).unwrap_or_default();
    let is_cpp = match (chosen, ending) {
        (Some(chosen), _) => chosen.contains("++"),
        (None, "c" | "h") => ending == "h" && flags.iter().any(|flag| flag.starts_with("-std=") && flag.contains("++")),
        (None, _) if CPP.contains(&ending) => true,
        _ => {
            let error = Diagnostic::error(
                "unknown-format",
                &Location::file(source.shown.as_str()),
                "this is not the name of a C or C++ file",
            );
            return Err(error.help("if it is one, say which after `--`, with `-x c` or `-x c++`"));
        }
    };
    let mut group = Group {
        sources: vec![source],
        language: Language::C,
        framework: Framework::Unity,
        flags,
        skips_assembly: false,
    };
    group.flags.retain(|flag| {
        !flag.starts_with("-std=")
            || flag.contains("++") == (is_cpp || request.framework == Some(Framework::GoogleTest))
    });
    if is_cpp || request.framework == Some(Framework::GoogleTest) || ending == "h" && !group.is_sound(shop) {
        (group.language, group.framework) = (Language::Cpp, request.framework.unwrap_or(Framework::GoogleTest));
    }
    Ok(group)
}

/// Files go into one group where they compile together, so that they call one another and not stubs.
pub fn groups(request: &Request, shop: &Workshop, diagnostics: &mut Vec<Diagnostic>) -> Vec<Group> {
    let mut paths: Vec<&PathBuf> = request.files.iter().collect();
    paths.sort_by_key(|path| is_header(path));
    let mut groups = Vec::<Group>::new();
    for path in paths {
        let own = match group(request, shop, path) {
            Ok(own) => own,
            Err(error) => {
                diagnostics.push(error);
                continue;
            }
        };
        let source = &own.sources[0];
        let is_known = |known: &SourceFile| {
            known.path == source.path || is_header(path) && known.path.file_stem() == path.file_stem()
        };
        if groups.iter().flat_map(|group| &group.sources).any(is_known) {
            continue;
        }
        let joined =
            |group: &Group| Group { sources: [&group.sources[..], &own.sources[..]].concat(), ..group.clone() };
        let is_alike = |group: &Group| (group.language == own.language || is_header(path)) && group.flags == own.flags;
        match groups.iter_mut().find(|group| is_alike(group) && joined(group).is_sound(shop)) {
            Some(group) => *group = joined(group),
            None => groups.push(own),
        }
    }
    groups
}

/// Compiles a group and builds its search. `taken` are the names of the other units.
pub fn bench(
    shop: &Workshop,
    group: Group,
    taken: &[&str],
    runtime: &[PathBuf],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Bench, Diagnostic> {
    let compiled = group.compile(shop)?;
    let mut plan = Plan::of(&compiled);
    let (group, files) = (compiled.group, compiled.files);
    let place = Location::file(files[0].shown.as_str());
    let has_calls = plan.actions.iter().any(|action| action.call().is_some());
    let built = has_calls.then(|| harness::build(shop, &group, &files, &mut plan, runtime));
    if let Some(Err(why)) = &built {
        plan.functions
            .iter_mut()
            .for_each(|function| function.unharnessed = Some("the harness of its unit does not build".into()));
        diagnostics.push(Diagnostic::error("no-harness", &place, format!("the harness does not build: {why}")));
    }
    if plan.functions.is_empty() {
        let warning = Diagnostic::warning("nothing-to-test", &place, "it defines no function");
        diagnostics.push(
            warning.help("name the source file, not its header; a template is tested once the file instantiates it"),
        );
    }
    if group.skips_assembly {
        diagnostics.push(Diagnostic::warning(
            "assembly-skipped",
            &place,
            "its inline assembly is for another processor, so the tests skip it",
        ));
    }
    let first = identifier(&files[0].path.file_stem().unwrap_or_default().to_string_lossy());
    let name = free_name(&first, &|name| taken.iter().any(|other| other.eq_ignore_ascii_case(name)));
    let stubs =
        plan.stubs.iter().map(|stub| Stub { name: stub.name.clone(), signature: stub.signature.clone() }).collect();
    let unit = Unit {
        name,
        language: group.language,
        framework: group.framework,
        files,
        flags: group.flags.clone(),
        functions: plan.functions.clone(),
        stubs,
    };
    Ok(Bench { constants: compiled.constants, unit, group, plan, harness: built.and_then(Result::ok) })
}
