//! Fuzz targets for the parsers and interpreters of `shall`, with their seeds and a mutator.
//!
//! This crate is internal to `shall`, and is empty outside its tests and the feature `libfuzzer`. `docs/fuzzing.md`
//! says how to run it.
#![cfg(any(test, feature = "libfuzzer"))]

mod fault;
mod input;
mod mutate;
mod seeds;
mod targets;
#[cfg(test)]
mod tests;

pub use fault::Fault;
pub use mutate::Mutator;
pub use targets::{TARGETS, Target};
