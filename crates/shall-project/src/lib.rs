//! A project: its settings, its files, and the stages that every command runs in order.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! ```
//! use shall_project::{Project, Request, Silent};
//!
//! let request = Request { folder: "../../examples/body-controller".into(), ..Request::default() };
//! let project = Project::load(&request, &Silent).unwrap();
//! let formal = project.formalize(&Silent);
//! let checked = project.check(&formal, &Silent);
//! assert_eq!(checked.coverage.requirements.len(), project.requirements.len());
//! ```

mod assistance;
mod bind;
mod call_guess;
mod claims;
mod config;
mod digests;
mod documents;
mod files;
mod filter;
mod formal;
#[doc(hidden)]
pub mod fuzzing;
mod gate;
mod included;
mod init;
mod leads;
mod load;
mod missing;
mod models;
mod opaque;
mod originals;
mod output_folder;
mod preferences;
mod prose;
mod review;
mod rule_file;
mod verdicts;
mod watch;

pub use assistance::scratch_folder;
pub use call_guess::guess_call;
pub use config::CONFIG_FILE;
pub use digests::FileDigest;
pub use documents::read_text;
pub use filter::Filter;
pub use formal::{Formal, Formalized, Origin};
pub use gate::{Change, Comparison, Fault, Results, Snapshot, Stand, TestResult, Trend};
pub use init::{Discovery, discover};
pub use load::{Project, Request};
pub use missing::{MissingTest, MissingTests};
pub use models::Basis;
pub use opaque::{OpaqueCall, opaque_calls, unread_prose};
pub use output_folder::{Fate, Output, OutputFolder};
pub use preferences::Preferences;
pub use review::{
    Choice, Decision, Edit, Item, Kind, Proposal, REVIEW_FILE, Record, Signature, State, Subject, Topic, WHOLE,
    lock_folder_of,
};
pub use rule_file::{RULES_HEADER, rule_entry};
pub use shall_core::counted;
pub use shall_read::{OWN_ATTRIBUTES, REPORT_MARK, Role, Run, STEP_FUNCTIONS};
pub use verdicts::Checked;
pub use watch::Watch;

/// Hears how far the work has come.
pub trait Progress: Sync {
    /// A stage of this many steps begins.
    fn begin(&self, stage: &'static str, steps: usize);
    /// One step is done. This is called from any thread.
    fn step(&self);
}

/// A [`Progress`] that shows nothing.
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str, _: usize) {}
    fn step(&self) {}
}
