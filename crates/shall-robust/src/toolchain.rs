//! Finds Clang and the LLVM tools of the same version, and knows what that version can do.

use std::path::{Path, PathBuf};
use std::process::Command;

use shall_core::{Diagnostic, Location};

use crate::outcome::Language;
use crate::process::{first_error, tool};

const OLDEST: u32 = 14;
const INSTALL: &str =
    "on Debian or Ubuntu: apt-get install clang-22 llvm-22 libclang-rt-22-dev; or name one with --clang";

/// The checks that tests run under. Tests pass invalid enumerations on purpose, and copying no bytes from null is harmless.
pub const SANITIZERS: [&str; 2] =
    ["-fsanitize=address,undefined", "-fno-sanitize=enum,vptr,function,nonnull-attribute"];

/// Links the suite's `operator new` in place of the sanitizer's. Old versions ignore the first flag, and keep theirs.
pub const OWN_NEW: [&str; 2] = ["-fno-sanitize-link-c++-runtime", "-Wl,--allow-multiple-definition"];

pub struct Toolchain {
    pub clang: PathBuf,
    pub version: u32,
    pub profdata: PathBuf,
    pub cov: PathBuf,
    pub symbolizer: PathBuf,
}

fn on_path(is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let entries = std::env::split_paths(&folders).filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    entries.filter(|entry| entry.file_name().to_str().is_some_and(&is_wanted)).map(|entry| entry.path()).collect()
}

fn version_of(clang: &Path) -> Option<u32> {
    let banner = tool(Command::new(clang).arg("--version")).ok()?;
    banner.split_once("clang version ")?.1.split('.').next()?.parse().ok()
}

fn missing(message: String) -> Diagnostic {
    Diagnostic::error("missing-clang", &Location::file("clang"), message).help(INSTALL)
}

impl Toolchain {
    /// The named Clang, or else the newest on the PATH that has all its parts.
    pub fn find(named: Option<&Path>) -> Result<Self, Diagnostic> {
        if !cfg!(target_os = "linux") {
            let message = "`shall robust` runs only under Linux, whose sanitizers and linker it needs";
            let error = Diagnostic::error("linux-only", &Location::file("robust"), message);
            return Err(error.help("run it in WSL or in a container; `shall robust-review` works here"));
        }
        let is_clang =
            |name: &str| name == "clang" || name.strip_prefix("clang-").is_some_and(|n| n.parse::<u32>().is_ok());
        let candidates = named.map_or_else(|| on_path(is_clang), |path| vec![path.to_owned()]);
        let mut found: Vec<_> = candidates.into_iter().filter_map(|path| Some((version_of(&path)?, path))).collect();
        found.sort_by_key(|(version, _)| std::cmp::Reverse(*version));
        let mut first_failure = None;
        for (version, clang) in found {
            match Self::complete(clang, version) {
                Ok(toolchain) => return Ok(toolchain),
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        Err(first_failure.unwrap_or_else(|| match named {
            Some(path) => missing(format!("`{}` is not a Clang that runs", path.display())),
            None => missing("`shall robust` needs Clang, and there is none on the PATH".into()),
        }))
    }

    fn complete(clang: PathBuf, version: u32) -> Result<Self, Diagnostic> {
        if version < OLDEST {
            return Err(missing(format!("Clang {version} is too old: `shall robust` needs {OLDEST} or later")));
        }
        let clang = if clang.components().count() > 1 { std::path::absolute(&clang).unwrap_or(clang) } else { clang };
        let beside = |name: &str| {
            let own = tool(Command::new(&clang).arg(format!("-print-prog-name={name}"))).unwrap_or_default();
            let versioned = on_path(|found| found == format!("{name}-{version}"));
            let all = versioned.into_iter().chain([PathBuf::from(own.trim())]).chain(on_path(|found| found == name));
            let mut present = all.filter(|path| path.is_absolute() && path.is_file());
            present.next().ok_or_else(|| missing(format!("Clang {version} is there, but its `{name}` is not")))
        };
        let (profdata, cov, symbolizer) = (beside("llvm-profdata")?, beside("llvm-cov")?, beside("llvm-symbolizer")?);
        let toolchain = Self { clang, version, profdata, cov, symbolizer };
        toolchain.has_runtimes()?;
        Ok(toolchain)
    }

    fn has_runtimes(&self) -> Result<(), Diagnostic> {
        let arguments = ["-###", "-fsanitize=address,fuzzer", "-fprofile-instr-generate", "-xc", "/dev/null"];
        let plan = crate::process::run(Command::new(&self.clang).args(arguments), crate::process::TOOL_LIMIT, u64::MAX);
        let lack = |what: &str| missing(format!("Clang {} cannot link sanitizers and libFuzzer: {what}", self.version));
        let plan = plan.map_err(|error| lack(&error.to_string()))?;
        let mut libraries = plan.stderr.split('"').filter(|word| word.contains("libclang_rt.") && word.ends_with(".a"));
        match libraries.find(|library| !Path::new(library).is_file()) {
            Some(library) => Err(lack(&format!("{library} is missing"))),
            None if plan.is_success => Ok(()),
            None => Err(lack(first_error(&plan.stderr))),
        }
    }

    pub fn has_mcdc(&self) -> bool {
        self.version >= 18
    }

    /// The compiler for a language, after the words of a `wrapper`.
    pub fn compiler(&self, language: Language, wrapper: &[String]) -> Command {
        let mut command = wrapped(&self.clang, wrapper);
        if language == Language::Cpp {
            command.arg("--driver-mode=g++");
        }
        command.args(["-w", "-fno-color-diagnostics", "-fno-caret-diagnostics"]);
        command
    }

    pub fn coverage_flags(&self) -> &'static [&'static str] {
        let all = &["-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc"];
        &all[..if self.has_mcdc() { 3 } else { 2 }]
    }

    /// What is lost with this version.
    pub fn shortcomings(&self) -> Option<Diagnostic> {
        let message = format!("Clang {} cannot measure MC/DC, so no test aims at it", self.version);
        let warning = Diagnostic::warning("old-clang", &Location::file("clang"), message);
        (!self.has_mcdc()).then(|| warning.help("MC/DC needs Clang 18 or later"))
    }
}

/// A program after the words of a `wrapper`, which may be none.
pub fn wrapped(program: &Path, wrapper: &[String]) -> Command {
    let Some((first, rest)) = wrapper.split_first() else { return Command::new(program) };
    let mut command = Command::new(first);
    command.args(rest).arg(program);
    command
}
