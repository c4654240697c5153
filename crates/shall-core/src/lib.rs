//! The vocabulary that every stage shares: numbers, signals, rules, timelines and diagnostics.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! ```
//! use shall_core::{Signal, Signals, rule::{Names, parse_statement}};
//!
//! let signals = Signals::from_iter([Signal::with_labels("Switch", &["Off", "On"]), Signal::named("Pump")]);
//! let text = "when Switch becomes On then Pump > 0 within 200 ms";
//! let statement = parse_statement(text, &Names::new(&signals)).unwrap();
//! assert_eq!(statement.text(&signals), text);
//! ```

mod diagnostic;
mod duration;
mod layout;
mod number;
mod requirement;
pub mod rule;
mod signal;
pub mod timeline;
mod unit;
mod values;
mod wording;

pub use diagnostic::{Diagnostic, Location, Severity, closest};
pub use duration::Duration;
pub use layout::{Coding, Layout};
pub use number::Num;
pub use requirement::Requirement;
pub use signal::{Direction, Label, Lookup, Signal, SignalId, Signals, fold_name};
pub use unit::{Quantity, Unit};
pub use values::{Comparer, ValueSet};
pub use wording::{counted, listed};
