//! Files that are written whole or not at all, temporary ones that outlive no run, and the names of paths.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! ```
//! use shall_disk::{Batch, Content};
//!
//! let folder = tempfile::tempdir().unwrap();
//! let (old, new) = (folder.path().join("old.txt"), folder.path().join("below/new.txt"));
//! std::fs::write(&old, "one\r\n").unwrap();
//! let mut batch = Batch::default();
//! batch.add(&old, Content::Text, b"two\n").unwrap();
//! batch.add(&new, Content::Text, b"three\n").unwrap();
//! assert!(!new.exists());
//! batch.commit().unwrap();
//! assert_eq!(std::fs::read_to_string(old).unwrap(), "two\r\n");
//! ```

mod line_ends;
mod names;
mod temporary;
mod whole;

pub use names::{ESCAPES, foreign, shown};
pub use temporary::{Busy, Temporary, wind_up};
pub use whole::{Batch, Content, Writing, folder_of, write, write_with};
