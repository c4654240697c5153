//! Finds the inputs in a folder, for `shall init`.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use shall_core::Diagnostic;
use shall_read::{Options, Role};

use crate::files::{Disk, walk};

/// What a folder holds.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    /// The files of each role.
    pub files: BTreeMap<Role, Vec<String>>,
    /// What could not be searched or read.
    pub diagnostics: Vec<Diagnostic>,
    rules: Option<&'static str>,
}

/// Looks at every file below a folder, and tells its role from its name and content.
pub fn discover(folder: &Path) -> Discovery {
    let mut discovery =
        Discovery { rules: Some("shall.rules").filter(|name| folder.join(name).is_file()), ..Discovery::default() };
    let (disk, options) = (Disk::default(), Options::default());
    let inputs = walk(folder, Path::new(""), &Role::ALL, &mut discovery.diagnostics);
    let role_of = |input: &crate::files::Input| {
        let source = disk.read(&input.name, &input.path)?;
        match Role::ALL.into_iter().find(|role| role.fits(&source, &options)) {
            None if let Some(damage) = Role::Links.damage(&source, &options) => Err(damage),
            role => Ok(role),
        }
    };
    for (role, input) in inputs.par_iter().map(role_of).collect::<Vec<_>>().into_iter().zip(inputs) {
        match role {
            Ok(Some(role)) => discovery.files.entry(role).or_default().push(input.name),
            Ok(None) => {}
            Err(error) => discovery.diagnostics.push(Diagnostic { severity: shall_core::Severity::Warning, ..error }),
        }
    }
    discovery
}

impl Discovery {
    /// The entries for a role. Tests are named by their folders, so that new ones are found too.
    pub fn paths(&self, role: Role) -> Vec<&str> {
        let files = self.files.get(&role).into_iter().flatten();
        let mut paths: Vec<&str> = files
            .map(|file| {
                file.rsplit_once('/').filter(|_| role == Role::Tests).map_or(file.as_str(), |(folder, _)| folder)
            })
            .collect();
        paths.sort_unstable();
        paths.dedup();
        let all = paths.clone();
        paths
            .retain(|path| !all.iter().any(|outer| path.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'))));
        paths
    }

    /// The text of a `shall.toml` for these files.
    pub fn config(&self) -> String {
        let line = |key: &str, paths: Vec<&str>| format!("{key} = {}\n", toml::Value::from(paths));
        let roles = [Role::Requirements, Role::Signals, Role::Tests, Role::Links]
            .map(|role| line(role.key(), self.paths(role)));
        let rules = self.rules.map(|name| line("rules", vec![name])).unwrap_or_default();
        format!("version = 1\n{}{rules}{TEMPLATE}", roles.concat())
    }
}

const TEMPLATE: &str = r#"# under_test = ["BCM"]       # the nodes whose signals are outputs

# The project's own words. `shall terms` suggests lines for this table.
[terms]

# The values that signals have after a test's set-up.
[initial]

# What the team's own functions and keywords do. `shall inspect` suggests lines for this table.
[calls]
"#;
