//! Writes the suite into the user's folder, with a Makefile.

use std::path::{Path, PathBuf};

use shall_core::{Diagnostic, Location};
use shall_disk::{Batch, Content};

use super::source::source;
use crate::code::prelude::prelude;
use crate::flags::WITH_PATH;
use crate::outcome::{Framework, Language};
use crate::session::Bench;
use crate::test::Test;
use crate::toolchain::Toolchain;
use crate::workshop::SUPPORT;

/// The list of what an earlier run has written. Nothing else in the folder is replaced or removed.
const MANIFEST: &str = ".shall-suite";
const VERSION: &str = "version 1";

/// A path from the suite's folder, so that a project can be moved as a whole. What lies far away stays absolute.
fn relative(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    if shared < 3 {
        return path.display().to_string();
    }
    let way: PathBuf = folder
        .components()
        .skip(shared)
        .map(|_| Path::new(".."))
        .chain(path.iter().skip(shared).map(Path::new))
        .collect();
    if way.as_os_str().is_empty() { ".".into() } else { way.display().to_string() }
}

/// Words as compilers read them from a file that is named with `@`.
fn response(words: impl Iterator<Item = String>) -> String {
    let quoted = |word: String| {
        word.chars()
            .flat_map(|c| (c.is_whitespace() || "\"'\\".contains(c)).then_some('\\').into_iter().chain([c]))
            .collect::<String>()
    };
    words.map(|word| quoted(word) + "\n").collect()
}

fn rule(bench: &Bench) -> String {
    let (name, is_cpp) = (&bench.unit.name, bench.group.language == Language::Cpp);
    let framework = if bench.unit.framework == Framework::Unity { "unity" } else { "gtest" };
    let (compiler, more) =
        if is_cpp { ("$(CXX) $(CXXFLAGS) $(OWN_NEW)", " $(BUILD)/shall_new.o") } else { ("$(CC) $(CFLAGS)", "") };
    format!(
        "\n$(BUILD)/test_{name}: test_{name}.{} {name}.flags $(SUPPORT){more} $({framework}_OBJECTS)\n\t\
         {compiler} $(FLAGS) $(SANITIZE) $(COVER) $({framework}_FLAGS) -isystem support/system -MMD -MP \\\n\t\t\
         $< $(filter %.o,$^) @{name}.flags $({framework}_LIBS) $(LDFLAGS) -o $@\n",
        bench.group.extension()
    )
}

fn contents(toolchain: &Toolchain, benches: &[Bench], tests: &[&Test], folder: &Path) -> Vec<(String, String)> {
    let mut files: Vec<_> =
        SUPPORT.iter().map(|(name, text)| (format!("support/{name}"), (*text).to_owned())).collect();
    for Bench { unit, group, plan, .. } in benches {
        let own: Vec<_> = tests.iter().copied().filter(|test| test.unit == unit.name).collect();
        let stubs = prelude(plan, group, &|path| relative(path, folder), false);
        files.push((
            format!("{}_stubs.h", unit.name),
            format!("/* The unit and its stubs, written by `shall robust`, which replaces this file. */\n\n{stubs}"),
        ));
        files.push((format!("test_{}.{}", unit.name, group.extension()), source(unit, &own).text));
        let is_path = |at: usize| {
            at > 0 && WITH_PATH.contains(&group.flags[at - 1].as_str()) && Path::new(&group.flags[at]).is_absolute()
        };
        let flags = group
            .flags
            .iter()
            .enumerate()
            .map(|(at, flag)| if is_path(at) { relative(Path::new(flag), folder) } else { flag.clone() });
        files.push((
            format!("{}.flags", unit.name),
            response(group.own_flags().iter().map(|flag| (*flag).to_owned()).chain(flags).chain(["-lm".into()])),
        ));
    }
    files.push((
        "sources.txt".into(),
        response(benches.iter().flat_map(|bench| &bench.unit.files).map(|file| relative(&file.path, folder))),
    ));
    let programs: Vec<_> = benches.iter().map(|bench| format!("$(BUILD)/test_{}", bench.unit.name)).collect();
    let makefile = include_str!("../../runtime/Makefile")
        .replace("@VERSION@", &toolchain.version.to_string())
        .replace("@COVER@", &toolchain.coverage_flags().join(" "))
        .replace("@REPORT@", if toolchain.has_mcdc() { "-show-mcdc-summary " } else { "" })
        .replace("@PROGRAMS@", &programs.join(" "));
    files.push(("Makefile".into(), makefile + &benches.iter().map(rule).collect::<String>()));
    files
}

fn failure(path: &Path, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(
        "unwritable-output",
        &Location::file(path.display().to_string()),
        format!("the suite cannot be written: {why}"),
    )
}

/// The files of an earlier suite in a folder.
fn earlier(folder: &Path) -> Result<Vec<String>, Diagnostic> {
    let text = std::fs::read_to_string(folder.join(MANIFEST)).unwrap_or(VERSION.into());
    let mut lines = text.lines().map(str::to_owned);
    if lines.next().is_none_or(|first| first != VERSION) {
        return Err(failure(folder, "a newer `shall` has written this folder")
            .help("use that version, or give --output another folder"));
    }
    Ok(lines
        .filter(|name| Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_))))
        .collect())
}

/// Makes sure, before the work begins, that a suite can be written to a folder without replacing a file of the user's.
pub fn check(toolchain: &Toolchain, benches: &[Bench], folder: &Path) -> Result<(), Diagnostic> {
    let earlier = earlier(folder)?;
    match contents(toolchain, benches, &[], folder)
        .into_iter()
        .find(|(name, _)| folder.join(name).exists() && !earlier.contains(name))
    {
        Some((name, _)) => Err(failure(&folder.join(name), "it would replace this file, which `shall` did not write")
            .help("give --output a folder of its own")),
        None => std::fs::create_dir_all(folder).map_err(|error| failure(folder, error)),
    }
}

pub fn write(toolchain: &Toolchain, benches: &[Bench], tests: &[&Test], folder: &Path) -> Result<(), Diagnostic> {
    check(toolchain, benches, folder)?;
    let files = contents(toolchain, benches, tests, &folder.canonicalize().map_err(|error| failure(folder, error))?);
    let stale: Vec<_> = earlier(folder)?.into_iter().filter(|name| files.iter().all(|(own, _)| own != name)).collect();
    let manifest = [VERSION]
        .into_iter()
        .chain(files.iter().map(|(name, _)| name.as_str()))
        .map(|line| format!("{line}\n"))
        .collect();
    let mut batch = Batch::default();
    for (name, text) in [(MANIFEST.to_owned(), manifest)].iter().chain(&files) {
        // With CR LF, `make` takes the CR for a part of each command.
        let (path, content) = (folder.join(name), if name == "Makefile" { Content::Exact } else { Content::Record });
        batch.add(&path, content, text.as_bytes()).map_err(|error| failure(&path, error))?;
    }
    stale.iter().for_each(|name| batch.remove(folder.join(name)));
    batch.commit().map_err(|(path, error)| failure(&path, error))
}
