//! Reads English requirements as rules, with the project's signals, labels and terms as the lexicon.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! A text is cut into sentences. A search then covers each sentence with pieces (conditions, responses, times, the
//! words that join them, and words not understood) at the least cost, and the pieces are assembled into rules.
//!
//! ```
//! use shall_core::{Requirement, Signal, Signals, rule::Names};
//! use shall_english::{Lexicon, read_all};
//!
//! let signals = Signals::from_iter([Signal::with_labels("HornBtn", &["Released", "Pressed"]), Signal::named("Horn")]);
//! let text = "The horn shall sound within 0.1 s while the horn button is pressed.".to_owned();
//! let mut lexicon = Lexicon::new(Names::new(&signals), &[], []);
//! let readings = read_all(&[Requirement { text, ..Requirement::default() }], &mut lexicon, &|| {});
//! assert_eq!(readings[0].statements[0].text(&signals), "while HornBtn = Pressed then Horn > 0 within 100 ms");
//! ```

mod analogy;
mod assemble;
mod cache;
mod class;
mod clause;
mod lexicon;
mod pattern;
mod phrases;
mod reading;
mod rephrase;
mod say;
mod search;
mod segment;
mod sentence;
mod similar;
mod states;
mod steps;
mod terms;
mod token;
mod tree;
mod vocabulary;
mod word;

pub use clause::Tie;
pub use lexicon::{Lexicon, Term};
pub use phrases::{Phrase, PhraseKind, describes_value, phrases};
pub use reading::{Mark, Reading, Remark, Use, identifiers, read_all};
pub use say::say;
pub use similar::{Bm25, stems};
pub use steps::{StepReader, Voice, names_in_step};
pub use terms::{Candidate, UnknownPhrase, unknown_phrases};
