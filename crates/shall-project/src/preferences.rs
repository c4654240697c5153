//! What `shall.toml` says to a command that loads no project, and works without the file too.

use std::path::{Path, PathBuf};

use shall_core::{Diagnostic, Location};
use shall_read::{Options, Role};

use crate::files::Disk;
use crate::{CONFIG_FILE, Request, load};

/// Some of a folder's settings.
#[derive(Clone, Debug, Default)]
pub struct Preferences {
    /// The files and folders of requirements.
    pub requirements: Vec<PathBuf>,
    /// The table `[read]`.
    pub options: Options,
    /// The table `[llm]` and its place.
    pub llm: Option<(shall_llm::Settings, Location)>,
}

impl Preferences {
    /// Those of a folder; the defaults if it has no `shall.toml`.
    pub fn of(folder: &Path) -> Result<Self, Diagnostic> {
        if !folder.join(CONFIG_FILE).exists() {
            return Ok(Self::default());
        }
        let config = load::read_config(&Request { folder: folder.to_owned(), ..Request::default() }, &Disk::default())?;
        let paths = config.paths(Role::Requirements).into_iter().map(|(path, _)| folder.join(path));
        Ok(Self { requirements: paths.collect(), options: config.options(), llm: config.llm() })
    }
}
