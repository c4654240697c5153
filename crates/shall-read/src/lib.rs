//! Turns the bytes of users' files into requirements, signals and tests, with names left unresolved.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! Every reader returns what it could read together with diagnostics, and none panics on its input.
//!
//! ```
//! use shall_read::{Options, Source, read_requirements};
//!
//! let source = Source::new("horn.csv", b"ID;Text\r\nH-1;The horn shall sound.\r\n".to_vec());
//! let found = read_requirements(&source, &Options::default());
//! assert_eq!((found.items[0].id.as_str(), found.items[0].location.line), ("H-1", 2));
//! ```

mod archive;
mod contain;
mod document;
mod documentation;
mod encoding;
mod links;
mod passages;
mod reports;
mod requirements;
mod results;
mod signals;
mod source;
pub mod table;
mod tests;
mod xml;

pub use documentation::{DOCUMENTATION_ENDINGS, read_documentation};
pub use links::{Link, read_links};
pub use passages::{DOCUMENT_ENDINGS, Passage, read_passages};
pub use reports::{OWN_ATTRIBUTES, REPORT_MARK};
pub use requirements::read_requirements;
pub use requirements::reqif::{ObjectPlace, ReqifFile, is_reqif, read_reqif};
pub use results::{Run, TestCase, read_results};
pub use signals::{read_signals, read_signals_among};
pub use source::{Files, Found, MAX_FILE_BYTES, Options, Source};
pub use tests::{Calls, Context, STEP_FUNCTIONS, is_code, read_tests};

/// What an input file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Requirements.
    Requirements,
    /// A signal database.
    Signals,
    /// Tests.
    Tests,
    /// Claimed links between requirements and tests.
    Links,
}

impl Role {
    /// All of them, the one with the most telling files first.
    pub const ALL: [Self; 4] = [Self::Tests, Self::Signals, Self::Requirements, Self::Links];

    /// The key of `shall.toml` that lists such files.
    pub fn key(self) -> &'static str {
        ["requirements", "signals", "tests", "links"][self as usize]
    }

    /// The file name endings that can have this role.
    pub fn extensions(self) -> Vec<&'static str> {
        let own: &[&str] = match self {
            Self::Requirements => requirements::EXTENSIONS,
            Self::Signals => signals::EXTENSIONS,
            Self::Tests => tests::EXTENSIONS,
            Self::Links => &[],
        };
        [own, table::EXTENSIONS].concat()
    }

    /// Whether a file that turned up in a folder has this role, judged by its name and content.
    pub fn fits(self, source: &Source, options: &Options) -> bool {
        self.extensions().contains(&source.extension().as_str())
            && match self {
                Self::Requirements => requirements::recognise(source, options),
                Self::Signals => signals::recognise(source, options),
                Self::Tests => tests::recognise(source, options),
                Self::Links => !read_links(source, options).items.is_empty(),
            }
            && !reports::is_report(source, options)
    }

    /// What keeps a table or a document from being read at all, so that nobody can tell its role.
    pub fn damage(self, source: &Source, options: &Options) -> Option<shall_core::Diagnostic> {
        match table::EXTENSIONS.contains(&source.extension().as_str()) {
            true => table::read_tables(source, options).err(),
            false => requirements::damage(source, options),
        }
    }

    fn unsupported(self, source: &Source) -> shall_core::Diagnostic {
        let message = format!("{} cannot be read from this kind of file", self.key());
        shall_core::Diagnostic::error("unknown-format", &source.location, message).help(format!(
            "the endings for {} are .{}",
            self.key(),
            self.extensions().join(", .")
        ))
    }
}
