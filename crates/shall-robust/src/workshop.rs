//! The temporary folder in which everything is built, with the support code and the compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::toolchain::Toolchain;
use crate::unit::Group;

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../runtime/", $name)))),*] };
}

/// The files that every suite gets.
pub const SUPPORT: [(&str, &str); 11] = files![
    "shall.h",
    "shall_internal.h",
    "shall_unity.h",
    "shall_gtest.h",
    "shall_memory.c",
    "shall_stubs.c",
    "shall_runner.c",
    "shall_new.cpp",
    "system/assert.h",
    "standalone/unity.h",
    "standalone/gtest/gtest.h"
];
const SEARCH: [(&str, &str); 6] = files![
    "search/glue.h",
    "search/search.h",
    "search/execute.c",
    "search/watch.c",
    "search/mutate.c",
    "search/drive.c"
];

pub struct Workshop {
    pub toolchain: Toolchain,
    root: PathBuf,
    folders: AtomicUsize,
    _removed_when_dropped: shall_disk::Temporary,
}

impl Workshop {
    pub fn new(toolchain: Toolchain) -> Result<Self, String> {
        let failure = |error| format!("no temporary folder can be made: {error}");
        let folder = shall_disk::Temporary::folder("shall-robust").map_err(failure)?;
        let root = folder.path().canonicalize().map_err(failure)?;
        let shop = Self { toolchain, root, folders: AtomicUsize::new(0), _removed_when_dropped: folder };
        SUPPORT.iter().chain(&SEARCH).try_for_each(|(name, text)| Self::write(&shop.support().join(name), text))?;
        Ok(shop)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn support(&self) -> PathBuf {
        self.root.join("support")
    }

    /// A new folder. It is made when its first file is written.
    pub fn folder(&self, purpose: &str) -> PathBuf {
        self.root.join(format!("{purpose}{:05}", self.folders.fetch_add(1, Ordering::Relaxed)))
    }

    pub fn owns(&self, path: &Path) -> bool {
        path.starts_with(&self.root)
    }

    pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), String> {
        let _busy = shall_disk::Busy::begin();
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        folder
            .and_then(|()| std::fs::write(path, content))
            .map_err(|error| format!("error: {} cannot be written: {error}", path.display()))
    }

    /// The compiler, with the flags for the files of a group.
    pub fn compiler(&self, group: &Group, wrapper: &[String]) -> Command {
        let mut command = self.toolchain.compiler(group.language, wrapper);
        command
            .args(group.own_flags())
            .arg("-isystem")
            .arg(self.support().join("system"))
            .arg("-I")
            .arg(self.support());
        command.args(group.flags.iter().filter(|flag| !flag.starts_with("-l"))).arg("-ferror-limit=0");
        command
    }
}
