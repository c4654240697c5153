//! `shall init`: writes `shall.toml` for the inputs in a folder, or a whole project to try.

use std::path::Path;

use shall_core::{Diagnostic, Location};
use shall_disk::{Batch, Content};
use shall_project::{CONFIG_FILE, discover};
use shall_write::{json, text};

use super::{Outcome, Reporter};

/// Where `--example` writes if it is given a folder that has files already.
const EXAMPLE_FOLDER: &str = "shall-example";
const EXAMPLE: [(&str, &str); 5] = [
    ("requirements.csv", include_str!("../../example/requirements.csv")),
    ("washer.dbc", include_str!("../../example/washer.dbc")),
    ("tests/pump.steps", include_str!("../../example/tests/pump.steps")),
    ("tests/fluid.can", include_str!("../../example/tests/fluid.can")),
    (CONFIG_FILE, include_str!("../../example/shall.toml")),
];

fn shown(path: &Path) -> String {
    shall_disk::shown(path.strip_prefix(".").unwrap_or(path))
}

/// The command that checks a folder.
fn next(folder: &Path) -> String {
    shell_words::join(["shall", "check", &shown(folder)].into_iter().filter(|word| !word.is_empty()))
}

fn unwritable(path: &Path, error: &std::io::Error) -> Vec<Diagnostic> {
    vec![Diagnostic::error("init", &Location::file(shown(path)), format!("this file cannot be written: {error}"))]
}

fn has_files(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
}

impl Reporter<'_> {
    pub(super) fn example(&self, folder: &Path) -> Outcome {
        let folder = if has_files(folder) { folder.join(EXAMPLE_FOLDER) } else { folder.to_owned() };
        let refuse = |message: String| Diagnostic::error("init", &Location::file(shown(&folder)), message);
        if has_files(&folder) {
            let error = refuse("this folder has files already, and is left as it is".to_owned());
            return Err(vec![error.help("name a new folder: `shall init --example DIR`")]);
        }
        let mut batch = Batch::default();
        for (name, text) in EXAMPLE {
            let path = folder.join(name);
            batch.add(&path, Content::Text, text.as_bytes()).map_err(|error| unwritable(&path, &error))?;
        }
        batch.commit().map_err(|(path, error)| unwritable(&path, &error))?;
        let (discovery, name) = (discover(&folder), shown(&folder.join(CONFIG_FILE)));
        Ok(self.report(&[], || json::init(&discovery, &name), || text::init(&discovery, &name, &next(&folder))))
    }

    pub(super) fn init(&self, folder: &Path, force: bool) -> Outcome {
        let path = folder.join(CONFIG_FILE);
        let name = shown(&path);
        let refuse = |message: String| Diagnostic::error("init", &Location::file(&*name), message);
        if !folder.is_dir() {
            return Err(vec![refuse(format!("`{}` is not a folder", folder.display()))]);
        }
        if path.exists() && !force {
            return Err(vec![
                refuse("this file exists already, and is left as it is".to_owned()).help("--force replaces it"),
            ]);
        }
        let discovery = discover(folder);
        shall_disk::write(&path, Content::Text, discovery.config().as_bytes())
            .map_err(|error| unwritable(&path, &error))?;
        let diagnostics: Vec<_> = discovery.diagnostics.iter().collect();
        Ok(self.report(
            &diagnostics,
            || json::init(&discovery, &name),
            || text::diagnostics(None, &discovery.diagnostics, true) + &text::init(&discovery, &name, &next(folder)),
        ))
    }
}
