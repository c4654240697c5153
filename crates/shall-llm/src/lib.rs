//! A client for language models behind OpenAI-compatible endpoints. It knows nothing of what is being asked.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! A [`Client`] can only be made from an [`Allowed`] endpoint. It gives out no answer that has not passed the
//! [`Question`]'s shape and the caller's own check.
//!
//! ```
//! use shall_llm::{Allowed, Client, Endpoint, Field, Question, Settings};
//!
//! let endpoint = Allowed::named_by_user(Endpoint::parse("http://127.0.0.1:11434").unwrap());
//! let client = Client::new(endpoint, "small", Settings { context: Some(8), ..Settings::default() }, None, None);
//! let question = Question::new("Name a colour.", "Of a brake light.".into(), &[("colour", Field::Text)]);
//! let answer = client.ask(&question, |reply| Ok(reply.text("colour").to_owned()));
//! assert_eq!(answer.result.unwrap_err().code(), "llm-overflow");
//! ```

mod cache;
mod client;
mod consent;
mod endpoint;
mod failure;
pub mod http;
mod question;
mod settings;
mod transport;

pub use cache::Cache;
pub use client::{Answer, Client, Usage};
pub use consent::{ALLOW_VARIABLE, Allowed, Consent};
pub use endpoint::{Endpoint, KEY_VARIABLE, Key};
pub use failure::Failure;
pub use question::{Field, Question, Reply};
pub use settings::Settings;
