//! The suite: its files, its runs, and its coverage.

pub mod coverage;
pub mod existing;
pub mod fault;
pub mod files;
pub mod run;
pub mod source;
