//! People's decisions: the file that keeps them, their effect on a project, and what is still to be decided.
//!
//! A decision can give rules, terms and calls a meaning, take evidence away, and excuse a gap. It is never evidence.

mod agenda;
mod choice;
mod decision;
mod effect;
mod file;
mod naming;
mod proposal;
mod record;

pub use agenda::{Item, Topic};
pub use choice::{Choice, Edit, Signature};
pub use decision::{Decision, Kind, Subject, WHOLE};
pub(crate) use file::parse as parse_decisions;
pub use file::{REVIEW_FILE, lock_folder_of};
pub use proposal::Proposal;
pub(crate) use record::Review;
pub use record::{Record, State};
