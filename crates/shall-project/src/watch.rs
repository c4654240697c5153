//! Notices when a project's inputs change.
//!
//! It compares sizes and times instead of subscribing to the system's events, which network drives and the mounts of
//! containers do not send.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use shall_read::Role;

use crate::files::{self, Disk};
use crate::load::read_config;
use crate::{CONFIG_FILE, Project, Request};

/// The size and time of each file that could be an input.
type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

/// The inputs of a project, as they were when they were last looked at.
pub struct Watch {
    request: Request,
    /// A file that is no input, whatever its place and ending: the report.
    ignored: Option<PathBuf>,
    /// Files that only a reader knows of, such as those that tests include.
    included: Vec<PathBuf>,
    stamps: Stamps,
}

fn stamp(path: &Path) -> Option<(PathBuf, (u64, Option<SystemTime>))> {
    let metadata = std::fs::metadata(path).ok()?;
    Some((files::display(path).into(), (metadata.len(), metadata.modified().ok())))
}

impl Watch {
    /// Looks at the inputs for the first time.
    pub fn new(request: Request, ignored: Option<PathBuf>) -> Self {
        let mut watch = Self { request, ignored, included: Vec::new(), stamps: Stamps::new() };
        watch.stamps = watch.look();
        watch
    }

    /// Watches the files that a project has read, too.
    pub fn include(&mut self, project: &Project) {
        self.included = project.disk.all_paths();
        for (path, now) in self.included.iter().filter_map(|path| stamp(path)) {
            self.stamps.entry(path).or_insert(now);
        }
    }

    /// The files that have changed, appeared or gone since the last look.
    pub fn changes(&mut self) -> Vec<PathBuf> {
        let now = self.look();
        let before = std::mem::replace(&mut self.stamps, now);
        let changed = self.stamps.iter().filter(|(path, stamp)| before.get(*path) != Some(stamp)).map(|(path, _)| path);
        let gone = before.keys().filter(|path| !self.stamps.contains_key(*path) && !path.exists());
        let ignored = self.ignored.as_ref().and_then(|path| path.canonicalize().ok());
        changed.chain(gone).filter(|path| ignored.is_none() || path.canonicalize().ok() != ignored).cloned().collect()
    }

    fn look(&self) -> Stamps {
        let Request { folder, overrides, results, baseline, .. } = &self.request;
        let config = read_config(&self.request, &Disk::default()).unwrap_or_default();
        let inside = |name: &str| folder.join(name);
        let mut paths = vec![inside(CONFIG_FILE), inside(config.review_file())];
        paths.extend(config.rule_files().into_iter().map(|(name, _)| inside(name)).chain(baseline.clone()));
        let mut roots: Vec<_> = results.iter().map(|path| (path.clone(), vec!["xml"])).collect();
        for role in Role::ALL {
            let configured = || config.paths(role).into_iter().map(|(name, _)| inside(name)).collect();
            let given: Vec<_> = overrides.get(&role).cloned().unwrap_or_else(configured);
            roots.extend(given.into_iter().map(|path| (path, role.extensions())));
        }
        for (root, endings) in roots {
            match root.is_dir() {
                true => paths.extend(
                    files::walk_for(Path::new(""), &root, &endings, &mut Vec::new())
                        .into_iter()
                        .map(|input| input.path),
                ),
                false => paths.push(root),
            }
        }
        paths.iter().chain(&self.included).filter_map(|path| stamp(path)).collect()
    }
}
