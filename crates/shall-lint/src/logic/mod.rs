//! What follows from the rules alone. The lints on conflicts, repeats and gaps put their questions here.
//!
//! A situation is one value for each signal. A *duty* is one response of one rule: in some situations it *applies*, it
//! *stands* unless a priority overrules it, and it then wants certain values of its *target*.

mod chain;
mod conflicts;
mod gap;
mod inquiry;
mod meeting;
mod rulebook;
mod schedule;
mod shape;
mod wanted;

pub(crate) use conflicts::Conflicts;
pub use conflicts::{Conflict, Kind};
pub(crate) use inquiry::Question;
pub(crate) use rulebook::statements;
pub use rulebook::{Duty, Place, Rulebook};
pub use schedule::Schedule;
pub(crate) use shape::settled;
