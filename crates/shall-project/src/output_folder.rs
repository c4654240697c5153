//! A folder of generated tests: which of its files are still the program's to replace, and which are the user's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use shall_core::{Diagnostic, Location};
use shall_disk::{Batch, Content};

use crate::files::display;

/// The list of the files that were generated into a folder.
pub const MANIFEST_FILE: &str = ".shall-generated";
const VERSION: u32 = 1;
const HEADER: &str =
    "# What `shall generate` wrote here: format, hash, name. A file that no longer fits its hash is yours.";

/// What has become of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is new, or has new content.
    Written,
    /// It was up to date.
    Unchanged,
    /// It had been generated, was never edited, and is no longer needed.
    Removed,
    /// It is the user's, and stays as it is.
    Kept,
}

impl Fate {
    /// The word for it.
    pub fn word(self) -> &'static str {
        ["written", "unchanged", "removed", "kept"][self as usize]
    }
}

/// A file to write.
pub struct Output<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its text.
    pub content: &'a str,
    /// Whether it holds tests, which serve as well under another name, as opposed to code that they import.
    pub is_test: bool,
}

/// The folder that one format of tests is generated into.
pub struct OutputFolder {
    path: PathBuf,
    format: &'static str,
    /// The hash of each generated file, by format and name.
    manifest: BTreeMap<(String, String), String>,
}

/// What a run is about to do to a folder.
#[derive(Default)]
struct Plan {
    batch: Batch,
    fates: Vec<(String, Fate)>,
    /// The hash that the manifest gets for each name.
    recorded: BTreeMap<String, String>,
}

/// Line endings and a byte order mark are a checkout's or an editor's doing, and no edit.
fn hash(content: &[u8]) -> String {
    let bytes: Vec<u8> = content
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(content)
        .iter()
        .copied()
        .filter(|&byte| byte != b'\r')
        .collect();
    Sha256::digest(bytes).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

impl OutputFolder {
    /// Looks at a folder, which need not exist yet.
    pub fn open(path: &Path, format: &'static str) -> Result<Self, Diagnostic> {
        if path.exists() && !path.is_dir() {
            let error = Diagnostic::error("bad-output", &Location::file(display(path)), "this is not a folder");
            return Err(error.help("--output takes the folder to write the tests into"));
        }
        let text = std::fs::read_to_string(path.join(MANIFEST_FILE)).unwrap_or_default();
        // A list with no such line has version 1.
        let version = text.lines().find_map(|line| line.strip_prefix("version ")?.parse::<u32>().ok());
        if let Some(version) = version.filter(|&version| version > VERSION) {
            let message = format!("this list has version {version}; this program reads version {VERSION}");
            let error = Diagnostic::error("newer-format", &Location::file(display(&path.join(MANIFEST_FILE))), message);
            return Err(error.help("install a newer shall, or give --output another folder"));
        }
        let entry = |line: &str| {
            let [format, hash, name] = line.splitn(3, ' ').collect::<Vec<_>>().try_into().ok()?;
            // The manifest can say what to remove, so it must not reach beyond its folder.
            let is_plain = Path::new(name).file_name().is_some_and(|plain| plain == name) && format != "#";
            is_plain.then(|| ((format.to_owned(), name.to_owned()), hash.to_owned()))
        };
        Ok(Self {
            path: path.to_owned(),
            format,
            manifest: text.trim_start_matches('\u{feff}').lines().filter_map(entry).collect(),
        })
    }

    fn recorded(&self, name: &str) -> Option<&String> {
        self.manifest.get(&(self.format.to_owned(), name.to_owned()))
    }

    fn hash_on_disk(&self, name: &str) -> Option<String> {
        let path = self.path.join(name);
        path.symlink_metadata().is_ok().then(|| std::fs::read(path).map(|content| hash(&content)).unwrap_or_default())
    }

    /// Whether a file is as some format generated it.
    fn is_untouched(&self, name: &str) -> bool {
        self.hash_on_disk(name).is_some_and(|found| {
            self.recorded(name) == Some(&found)
                || self.manifest.iter().any(|((_, other), hash)| other == name && *hash == found)
        })
    }

    /// The files that the next [`write`](Self::write) replaces or removes, as full paths. Their tests must not count as
    /// existing ones.
    pub fn replaceable(&self) -> Vec<PathBuf> {
        let own = self.manifest.keys().filter(|(format, name)| format == self.format && self.is_untouched(name));
        own.filter_map(|(_, name)| self.path.join(name).canonicalize().ok()).collect()
    }

    /// The path from this folder, which it makes, to another.
    pub fn path_to(&self, other: &Path) -> Result<String, Diagnostic> {
        let full = |path: &Path| path.canonicalize().map_err(|error| self.refuse("", &error));
        std::fs::create_dir_all(&self.path).map_err(|error| self.refuse("", &error))?;
        let (from, to) = (full(&self.path)?, full(other)?);
        let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
        let up = from.components().skip(shared).map(|_| std::path::Component::ParentDir);
        let path = display(&up.chain(to.components().skip(shared)).collect::<PathBuf>());
        Ok(if path.is_empty() { ".".to_owned() } else { path })
    }

    fn place(&self, name: &str) -> Location {
        Location::file(display(&self.path.join(name)))
    }

    fn refuse(&self, name: &str, error: &std::io::Error) -> Diagnostic {
        Diagnostic::error("bad-output", &self.place(name), format!("this cannot be written: {error}"))
    }

    /// The first name like this one that is free, or holds what was generated.
    fn other_name(&self, name: &str, taken: &[&str]) -> String {
        let (stem, ending) = name.rsplit_once('.').unwrap_or((name, "txt"));
        let mut names = (1..).map(|number| {
            format!("{stem}_new{}.{ending}", if number > 1 { number.to_string() } else { String::new() })
        });
        names
            .find(|name| {
                !taken.contains(&name.as_str()) && (self.hash_on_disk(name).is_none() || self.is_untouched(name))
            })
            .unwrap_or_default()
    }

    /// Writes the files and, if they are the whole suite, removes those of this format that are no longer among them. No
    /// file that the user has written or edited is touched, and none at all if one cannot be written. Gives what became
    /// of each file.
    pub fn write(
        mut self,
        outputs: &[Output],
        is_whole: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Vec<(String, Fate)>, Diagnostic> {
        let mut plan = Plan::default();
        let names: Vec<_> = outputs.iter().map(|output| output.name).collect();
        outputs.iter().try_for_each(|output| self.plan_file(output, &names, &mut plan, diagnostics))?;
        self.plan_stale(is_whole, &mut plan, diagnostics);
        let Plan { mut batch, fates, recorded } = plan;
        self.manifest.retain(|(format, _), _| format != self.format);
        diagnostics.extend(self.other_formats());
        self.manifest.extend(recorded.into_iter().map(|(name, hash)| ((self.format.to_owned(), name), hash)));
        let lines: String =
            self.manifest.iter().map(|((format, name), hash)| format!("{format} {hash} {name}\n")).collect();
        let list = format!("{HEADER}\nversion {VERSION}\n{lines}");
        let added = batch.add(&self.path.join(MANIFEST_FILE), Content::Record, list.as_bytes());
        added.map_err(|error| self.refuse(MANIFEST_FILE, &error))?;
        let refuse =
            |(path, error): (PathBuf, _)| self.refuse(&path.file_name().unwrap_or_default().to_string_lossy(), &error);
        batch.commit().map(|()| fates).map_err(refuse)
    }

    fn plan_file(
        &self,
        output: &Output,
        taken: &[&str],
        plan: &mut Plan,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (mut name, new) = (output.name.to_owned(), hash(output.content.as_bytes()));
        if self.hash_on_disk(&name).is_some_and(|found| found != new) && !self.is_untouched(&name) {
            let has_news = self.recorded(&name) != Some(&new);
            let beside = (has_news && output.is_test).then(|| self.other_name(&name, taken));
            let help = match &beside {
                Some(beside) => {
                    format!("the new version is {beside}; merge the two, or delete yours and generate again")
                }
                None => "delete it and generate again to get the generated version".to_owned(),
            };
            let message = "this file is not as it was generated, so it was left alone";
            diagnostics.push(Diagnostic::warning("edited-file", &self.place(&name), message).help(help));
            plan.recorded.extend(self.recorded(&name).map(|old| (name.clone(), old.clone())));
            plan.fates.push((name, Fate::Kept));
            let Some(beside) = beside else { return Ok(()) };
            name = beside;
        }
        let fate = if self.hash_on_disk(&name).as_ref() == Some(&new) { Fate::Unchanged } else { Fate::Written };
        if fate == Fate::Written {
            let added = plan.batch.add(&self.path.join(&name), Content::Text, output.content.as_bytes());
            added.map_err(|error| self.refuse(&name, &error))?;
        }
        plan.recorded.insert(name.clone(), new);
        plan.fates.push((name, fate));
        Ok(())
    }

    /// Decides on the files of this format that are on disk and were not generated this time.
    fn plan_stale(&self, is_whole: bool, plan: &mut Plan, diagnostics: &mut Vec<Diagnostic>) {
        for ((_, name), old) in self.manifest.iter().filter(|((format, _), _)| format == self.format) {
            let is_shared = || self.manifest.keys().any(|(format, other)| format != self.format && other == name);
            if plan.recorded.contains_key(name) || self.hash_on_disk(name).is_none() || is_shared() {
                continue;
            }
            if !is_whole {
                plan.recorded.insert(name.clone(), old.clone());
            } else if self.is_untouched(name) {
                plan.batch.remove(self.path.join(name));
                plan.fates.push((name.clone(), Fate::Removed));
            } else {
                let message = "this file was generated and then edited; it is yours now, and is not kept up to date";
                diagnostics.push(Diagnostic::warning("edited-file", &self.place(name), message));
                plan.fates.push((name.clone(), Fate::Kept));
            }
        }
    }

    fn other_formats(&self) -> Option<Diagnostic> {
        let present = self.manifest.keys().filter(|(_, name)| self.hash_on_disk(name).is_some());
        let mut formats: Vec<_> = present.map(|(format, _)| format.as_str()).collect();
        formats.dedup();
        let message = format!(
            "this folder also holds tests generated as {}, which were not brought up to date",
            formats.join(" and ")
        );
        (!formats.is_empty()).then(|| Diagnostic::warning("other-format", &self.place(""), message))
    }
}
