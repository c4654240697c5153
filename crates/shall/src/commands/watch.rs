//! `shall check --watch`: checks again whenever an input changes.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use shall_disk::shown;
use shall_project::{Request, Snapshot, Watch};
use shall_write::text;

use super::{CheckReport, Outcome, Reporter};
use crate::args::Gate;
use crate::output::{is_abandoned, log};

const PAUSE: Duration = Duration::from_millis(200);
const MAX_NAMED: usize = 3;

/// Waits until files have changed and then stayed as they are, so that a file is not read while it is being saved.
fn next_change(watch: &mut Watch) -> Vec<PathBuf> {
    let (mut changed, mut pause) = (Vec::new(), PAUSE);
    loop {
        sleep(pause);
        let start = Instant::now();
        let more = watch.changes();
        // Looking at the files of a large project takes at most a tenth of the time.
        pause = PAUSE.max(start.elapsed() * 9);
        if more.is_empty() && !changed.is_empty() {
            changed.sort();
            changed.dedup();
            return changed;
        }
        changed.extend(more);
    }
}

impl Reporter<'_> {
    /// Runs until it is interrupted, or until nobody reads its reports. A broken input is waited out like any other.
    pub(super) fn watch(&self, request: &Request, report: &CheckReport, gate: &Gate) -> Outcome {
        let mut watch = Watch::new(request.clone(), self.destination.output.clone());
        let mut last: Option<Snapshot> = None;
        loop {
            let outcome = self.open(request).and_then(|project| {
                watch.include(&project);
                let formal = project.formalize(&self.bar);
                let checked = project.check(&formal, &self.bar);
                let status = self.judge(&project, &formal, &checked, None, report, gate);
                if let Some(earlier) = last.replace(project.snapshot(&formal, &checked, "the last check")) {
                    log(&format!(
                        "\n{}",
                        text::changes(&project.compare(&formal, &checked, &earlier), self.destination.all)
                    ));
                }
                status
            });
            let status = outcome.unwrap_or_else(|errors| self.refuse(&errors));
            if is_abandoned() || !request.folder.is_dir() {
                return Ok(status);
            }
            log("Watching for changes. Ctrl-C ends it.\n");
            let changed = next_change(&mut watch);
            if std::io::stdout().is_terminal()
                && self.destination.output.is_none()
                && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
            {
                let _ = std::io::stdout().write_all(b"\x1b[2J\x1b[H").and_then(|()| std::io::stdout().flush());
            }
            let names: Vec<_> = changed.iter().take(MAX_NAMED).map(|path| text::clean(&shown(path))).collect();
            log(&format!("Changed: {}{}\n\n", names.join(", "), if changed.len() > MAX_NAMED { ", ..." } else { "" }));
        }
    }
}
