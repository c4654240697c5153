//! Decides which obligations of which rules the tests meet.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! A [`Model`] expands rules into obligations. Each test becomes a trace of what is known at each moment, and is judged
//! against the obligations whose signals it touches. Nothing here reads or writes a file.
//!
//! ```
//! use shall_core::{Signal, Signals, rule::{Names, parse_statement}};
//! use shall_verify::{Model, Settings, Specification, Verdict, check};
//!
//! let signals = Signals::from_iter([Signal::named("A"), Signal::named("B")]);
//! let rule = parse_statement("when A = 1 or A = 2 then B < 5 within 1 s", &Names::new(&signals)).unwrap();
//! let specifications = [Specification { id: "R1".into(), statements: vec![rule], ..Specification::default() }];
//! let settings = Settings::default();
//! let coverage = check(&Model::new(&specifications, &signals, &settings), &[], &[], &|| {});
//! assert_eq!(coverage.requirements[0].verdict, Verdict::Uncovered);
//! assert_eq!(coverage.requirements[0].obligations.len(), 4);
//! ```

mod check;
mod coverage;
mod examine;
mod implication;
mod index;
mod judge;
mod level;
mod model;
mod obligation;
mod proof;
mod trace;
mod variant;

pub use check::{check, check_without};
pub use coverage::{Conflict, Coverage, Evidence, Judged, Pair, Standing, Status, Verdict};
pub use examine::Examiner;
pub use implication::{compatible, constant_level, followed, implies, is_event};
pub use judge::scene::{Occurrence, Scene, Slip, Staging, Window, stage};
pub use level::{Level, resolution};
pub use model::{Case, CaseId, Compiled, Contrast, Driver, Model, Settings, Specification};
pub use obligation::{Aspect, Obligation};
pub use proof::{Prover, Reach};
pub use trace::Truth;
