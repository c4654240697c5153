//! Answers on disk, one file to a request, so that a run can be repeated and an interrupted one resumed.

use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use shall_disk::Content;

const VERSION: u32 = 1;

/// What a server has answered. It holds nothing of the request.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Completion {
    pub content: String,
    pub is_cut_off: bool,
    pub prompt_tokens: Option<u64>,
    pub answer_tokens: Option<u64>,
    pub seconds: f64,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    version: u32,
    completion: Completion,
}

/// A folder of answers. A damaged entry is a missing one.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    trouble: OnceLock<String>,
}

impl Cache {
    /// The cache in this folder, which is made when it is first needed.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, trouble: OnceLock::new() }
    }

    /// Why an answer could not be stored, if one could not.
    pub fn trouble(&self) -> Option<&str> {
        self.trouble.get().map(String::as_str)
    }

    fn path(&self, request: &str) -> PathBuf {
        let name: String = Sha256::digest(request).iter().map(|byte| format!("{byte:02x}")).collect();
        self.folder.join(name + ".json")
    }

    pub(crate) fn get(&self, request: &str) -> Option<Completion> {
        let path = Some(self.path(request)).filter(|path| path.is_file())?;
        let entry: Entry = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        (entry.version == VERSION).then_some(entry.completion)
    }

    pub(crate) fn put(&self, request: &str, completion: &Completion) {
        let entry = Entry { version: VERSION, completion: completion.clone() };
        let write = || shall_disk::write(&self.path(request), Content::Record, &serde_json::to_vec(&entry)?);
        if let Err(error) = write() {
            self.trouble.get_or_init(|| format!("answers cannot be stored in {}: {error}", self.folder.display()));
        }
    }
}
