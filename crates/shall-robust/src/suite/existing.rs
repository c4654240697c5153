//! Builds and runs the tests that a project already has, for their coverage.

use std::path::{Path, PathBuf};

use shall_core::{Diagnostic, Location};

use super::run::execute;
use crate::outcome::{Language, SourceFile, TestRun, Verdict};
use crate::process::{first_error, tool};
use crate::session::Bench;
use crate::test::{Basis, Test};
use crate::unit::text::Text;
use crate::unit::{Group, is_header, read_source, shown};
use crate::workshop::Workshop;

/// The suite's `assert` and this one have to count alike.
const ASSERT: &str = "#include <stdio.h>\n#include <stdlib.h>\nvoid shall_assert(_Bool holds, const char *text) {\n    \
    if (!holds) {\n        fprintf(stderr, \"this does not hold: %s\\n\", text);\n        exit(1);\n    }\n}\n";

fn language_of(path: &Path) -> Language {
    if path.extension().is_some_and(|ending| ending == "c") { Language::C } else { Language::Cpp }
}

/// Whether code names a file in quotes, from any folder, as a test does that includes a source.
fn includes(code: &str, path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| ['"', '/'].iter().any(|before| code.contains(&format!("{before}{}\"", name.display()))))
}

/// Compiles a file into an object, with the flags of a unit but for a standard of the other language.
fn compile(shop: &Workshop, group: &Group, path: &Path, more: &[String], object: PathBuf) -> Result<PathBuf, String> {
    let mut own = Group { language: language_of(path), ..group.clone() };
    own.flags.retain(|flag| own.language == group.language || !flag.starts_with("-std="));
    let folders = group
        .sources
        .iter()
        .filter_map(|source| source.path.parent())
        .flat_map(|folder| [Path::new("-iquote"), folder]);
    let mut compiler = shop.compiler(&own, &[]);
    tool(
        compiler
            .args(folders)
            .args(shop.toolchain.coverage_flags())
            .args(more)
            .arg("-c")
            .arg(path)
            .arg("-o")
            .arg(&object),
    )
    .map(|_| object)
}

fn program(shop: &Workshop, benches: &[Bench], files: &[&SourceFile], flags: &[String]) -> Result<PathBuf, String> {
    let folder = shop.folder("existing");
    Workshop::write(&folder.join("assert.c"), ASSERT)?;
    let is_included = |source: &SourceFile| files.iter().any(|file| includes(&file.text, &source.path));
    let sources = benches.iter().flat_map(|bench| bench.group.sources.iter().map(|source| (&bench.group, source)));
    let sources = sources.filter(|(_, source)| !is_header(&source.path) && !is_included(source));
    let mut objects = vec![compile(shop, &benches[0].group, &folder.join("assert.c"), &[], folder.join("assert.o"))?];
    for (group, source) in sources {
        objects.push(compile(
            shop,
            group,
            &source.path,
            &["-Dmain=shall_unit_main".into()],
            folder.join(format!("{}.o", objects.len())),
        )?);
    }
    for file in files {
        objects.push(compile(shop, &benches[0].group, &file.path, flags, folder.join(format!("{}.o", objects.len())))?);
    }
    let uses = |name: &str| files.iter().any(|file| file.text.contains(name));
    let libraries = [
        ("gmock/gmock.h", "-lgmock"),
        ("gtest/gtest.h", "-lgtest_main"),
        ("gtest/gtest.h", "-lgtest"),
        ("cmocka.h", "-lcmocka"),
    ];
    let mut linker = shop.toolchain.compiler(Language::Cpp, &[]);
    linker
        .args(["-fprofile-instr-generate", "-pthread"])
        .args(objects)
        .args(flags)
        .args(libraries.iter().filter(|(header, _)| uses(header)).map(|(_, library)| library));
    tool(linker.args(benches[0].group.libraries()).arg("-o").arg(folder.join("tests"))).map(|_| folder.join("tests"))
}

/// A run for each program that the files make: one for each `main`, with all the files that have none.
pub fn run(
    shop: &Workshop,
    benches: &[Bench],
    paths: &[PathBuf],
    flags: &[String],
) -> Result<Vec<TestRun>, Diagnostic> {
    let files = paths.iter().map(|path| read_source(path, shown(path))).collect::<Result<Vec<_>, _>>()?;
    let (mains, rest): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| !Text::new(file.text.clone()).declarations("main").is_empty());
    let programs: Vec<_> =
        if mains.is_empty() { vec![rest] } else { mains.iter().map(|main| [&[*main], &rest[..]].concat()).collect() };
    let run = |files: &Vec<&SourceFile>| {
        let place = Location::file(files[0].shown.as_str());
        let failure = |why: &str| {
            Diagnostic::error("existing-tests", &place, format!("the existing tests cannot be built and run: {why}"))
        };
        let help = "name every source file that they need, their framework's too, and give the flags for its headers and libraries";
        let program =
            program(shop, benches, files, flags).map_err(|errors| failure(first_error(&errors)).help(help))?;
        let profile = program.with_file_name("profile");
        let ended = execute(shop, &mut std::process::Command::new(&program), &profile)
            .map_err(|error| failure(&error.to_string()))?;
        let last =
            ended.stdout.lines().chain(ended.stderr.lines()).rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        let name = &files[0].shown;
        Ok(TestRun {
            test: Test { basis: Basis::Stated(name.clone()), ..Test::empty(name, &benches[0].unit.name) },
            verdict: if ended.is_success { Verdict::Passed } else { Verdict::Failed(vec![(0, last.to_owned())]) },
            profile: profile.is_dir().then_some((program, profile)),
        })
    };
    programs.iter().filter(|files| !files.is_empty() && !benches.is_empty()).map(run).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_source_is_not_included_by_a_name_that_only_ends_like_its_own() {
        let includes = |name: &str| super::includes(&format!("#include \"{name}\"\n"), "/src/ring.c".as_ref());
        assert_eq!(["ring.c", "../src/ring.c", "string.c", "ring.h"].map(includes), [true, true, false, false]);
    }
}
