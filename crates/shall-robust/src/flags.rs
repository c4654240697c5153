//! The compiler's flags for a file: those of `compile_commands.json`, then those after `--`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use shall_core::{Diagnostic, Location};

const DATABASE: &str = "compile_commands.json";
/// Flags that are followed by a path, in the same word or the next.
pub const WITH_PATH: [&str; 7] = ["-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "-L"];
const WITH_WORD: [&str; 3] = ["-D", "-U", "-x"];
/// What changes the meaning of code on any processor. A build's other flags are for its own compiler and target.
const PORTABLE: [&str; 11] = [
    "-std=",
    "-ansi",
    "-funsigned-char",
    "-fsigned-char",
    "-fshort-enums",
    "-fwrapv",
    "-fno-strict-overflow",
    "-fms-extensions",
    "-fgnu89-inline",
    "-fno-rtti",
    "-fpermissive",
];
/// What would get in the way of the builds here, even when it is given by hand.
const OWN: [&str; 9] = ["-O", "-g", "-W", "-M", "-flto", "-fsanitize", "-pedantic", "-fno-exceptions", "--coverage"];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

/// The flags among `words` for which `is_kept` holds, with their paths made absolute from `folder`.
fn select(words: &[String], folder: &Path, is_kept: impl Fn(&str) -> bool) -> Vec<String> {
    let mut flags = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if ["-o", "-MF", "-MT", "-MQ", "-include-pch", "-isysroot"].contains(&word.as_str()) {
            words.next();
        } else if let Some(flag) = WITH_PATH.iter().chain(&WITH_WORD).find(|flag| word.starts_with(**flag)) {
            let value = if word == flag { words.next().map_or("", String::as_str) } else { &word[flag.len()..] };
            let path = folder.join(value).canonicalize().ok().filter(|_| WITH_PATH.contains(flag));
            flags.extend([(*flag).to_owned(), path.map_or(value.to_owned(), |path| path.display().to_string())]);
        } else if is_kept(word) {
            flags.push(word.clone());
        }
    }
    flags
}

/// The flags that a user has typed.
pub fn given(words: &[String]) -> Vec<String> {
    select(words, Path::new("."), |word| word != "-c" && !OWN.iter().any(|own| word.starts_with(own)))
}

/// Takes every `-x` out of the flags, and gives the language of the last, which is the one that a compiler follows.
pub fn take_language(flags: &mut Vec<String>) -> Option<String> {
    let mut language = None;
    while let Some(at) = flags.windows(2).position(|pair| pair[0] == "-x") {
        language = flags.drain(at..at + 2).next_back();
    }
    language
}

/// The database that is named, or else the nearest one in a folder above the file or in its `build`.
fn database(named: Option<&Path>, file: &Path) -> Option<PathBuf> {
    match named {
        Some(path) if path.is_dir() => Some(path.join(DATABASE)),
        Some(path) => Some(path.to_owned()),
        None => {
            let folders = file.ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("build")]);
            folders.map(|folder| folder.join(DATABASE)).find(|path| path.is_file())
        }
    }
}

/// The flags with which the project builds `file`, a canonical path. A header takes those of the source beside it.
pub fn recorded(named: Option<&Path>, file: &Path) -> Result<Vec<String>, Diagnostic> {
    let Some(path) = database(named, file) else { return Ok(Vec::new()) };
    let place = Location::file(path.display().to_string());
    let error = |line: usize, why: String| Diagnostic::error("compile-commands", &place.at(line), why);
    let bytes = std::fs::read(&path).map_err(|why| error(0, format!("it cannot be read: {why}")))?;
    let text = shall_read::Source::new(&place.file, bytes).text(&Default::default())?;
    let entries: Vec<Entry> = serde_json::from_str(&text)
        .map_err(|why| error(why.line(), format!("this is not a compilation database: {why}")))?;
    let folder_of = |entry: &Entry| path.parent().unwrap_or(Path::new(".")).join(&entry.directory);
    let same_stem = entries.iter().filter(|entry| entry.file.file_stem() == file.file_stem());
    let sources: Vec<_> =
        same_stem.filter_map(|entry| Some((entry, folder_of(entry).join(&entry.file).canonicalize().ok()?))).collect();
    let exact = sources.iter().find(|(_, source)| source == file);
    let Some((entry, _)) = exact.or(sources.iter().find(|(_, source)| source.parent() == file.parent())) else {
        return Ok(Vec::new());
    };
    let words = match (&entry.arguments, &entry.command) {
        (Some(words), _) => words.clone(),
        (None, command) => shell_words::split(command.as_deref().unwrap_or_default())
            .map_err(|why| error(0, format!("the command for {} cannot be split: {why}", entry.file.display())))?,
    };
    Ok(select(&words, &folder_of(entry), |word| PORTABLE.iter().any(|kept| word.starts_with(kept))))
}

#[cfg(test)]
mod tests {
    use super::{given, recorded, take_language};

    #[test]
    fn a_cross_build_gives_only_its_portable_flags() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::create_dir_all(root.join("build/my inc")).unwrap();
        std::fs::write(root.join("a.c"), "").unwrap();
        let command = r#"arm-none-eabi-gcc -mcpu=cortex-m4 -I\"my inc\" -DN=3 -Os -std=c11 -o a.o -c ../a.c"#;
        let database = format!("\u{feff}[{{\"directory\": \".\", \"file\": \"../a.c\", \"command\": \"{command}\"}}]");
        std::fs::write(root.join("build/compile_commands.json"), database).unwrap();
        let include = root.join("build/my inc").display().to_string();
        assert_eq!(recorded(None, &root.join("a.c")).unwrap(), ["-I", &include, "-D", "N=3", "-std=c11"]);
    }

    #[test]
    fn the_last_language_counts_and_none_is_left_among_the_flags() {
        let mut flags = given(&["-x", "c", "-DX", "-xc++"].map(String::from));
        assert_eq!(take_language(&mut flags).as_deref(), Some("c++"));
        assert_eq!(flags, ["-D", "X"]);
    }

    #[test]
    fn typed_flags_lose_only_what_would_get_in_the_way() {
        let words = ["-O2", "-Werror", "-DX", "-fno-builtin", "-c"].map(String::from);
        assert_eq!(given(&words), ["-D", "X", "-fno-builtin"]);
    }
}
