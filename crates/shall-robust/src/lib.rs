//! Robustness tests for C and C++: harnesses, a search, findings, and a suite that runs on its own.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! ```no_run
//! use shall_project::Silent;
//! use shall_robust::{Choices, Request, Session};
//!
//! let request = Request { files: vec!["ring.c".into()], output: "tests".into(), seconds: 60, ..Request::default() };
//! let session = Session::open(&request, &Silent).unwrap();
//! let outcome = session.generate(&Choices::default(), &Silent);
//! session.write(&outcome).unwrap();
//! println!("{} findings", outcome.findings.len());
//! ```

mod code;
mod findings;
mod flags;
#[doc(hidden)]
pub mod fuzzing;
mod ir;
mod knowledge;
pub mod model;
mod open;
mod outcome;
mod plan;
mod process;
pub mod report;
pub mod review;
mod search;
mod session;
mod stated;
mod suite;
mod summary;
mod test;
mod toolchain;
mod unit;
mod workshop;

pub use knowledge::Knowledge;
pub use outcome::{
    Condition, Count, Coverage, Fault, FileCoverage, Finding, Framework, Function, Language, Outcome, SetAside,
    SourceFile, Stub, TestRun, Totals, Unit, Verdict,
};
pub use session::{Choices, Request, Session};
pub use stated::check_stated;
pub use test::{Basis, Call, Category, Origin, Test};
