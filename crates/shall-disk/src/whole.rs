//! Writes each file as a hidden draft beside its place, and renames the drafts once all of them are on the disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::line_ends::{WithReturns, has_returns};
use crate::{Busy, Temporary};

/// What a file holds, which decides how it takes the place of an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A document that is written byte for byte.
    Exact,
    /// Text, which gets the line ends of the file that it replaces.
    Text,
    /// Text that the program keeps under a name of its own. A link there may be a stranger's, so it is replaced and not
    /// followed.
    Record,
}

/// Makes content while it is written.
pub type Writing<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Files that belong together. Until [`commit`](Self::commit) nothing is replaced, and dropping leaves no trace.
#[derive(Debug, Default)]
pub struct Batch {
    /// Each path with the draft that takes its place, or with none if it is to be removed.
    changes: Vec<(PathBuf, Option<Temporary>)>,
    /// The folders that were made for them, each before those above it.
    folders: Vec<Temporary>,
}

/// The folder that a file is in, also for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a path names a device, a pipe or an open stream, which must be written to and never replaced.
fn is_stream(path: &Path) -> bool {
    match cfg!(windows) {
        true if path.as_os_str().eq_ignore_ascii_case("nul") => true,
        false if ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name)) => true,
        _ => fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()),
    }
}

impl Batch {
    /// Adds a file, and the folders that it needs.
    pub fn add(&mut self, path: &Path, content: Content, bytes: &[u8]) -> io::Result<()> {
        self.add_with(path, content, &|file| file.write_all(bytes))
    }

    /// Adds the removal of a file, which need not be there.
    pub fn remove(&mut self, path: PathBuf) {
        self.changes.push((path, None));
    }

    fn add_with(&mut self, path: &Path, content: Content, write: Writing) -> io::Result<()> {
        let path = match content {
            Content::Record => path.to_owned(),
            _ if is_stream(path) => return write(&mut File::options().append(true).open(path)?),
            _ => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        };
        let replaced = path.symlink_metadata().ok().filter(fs::Metadata::is_file);
        self.make_folder(folder_of(&path))?;
        let (mut file, draft) = Temporary::draft(folder_of(&path))?;
        if let Some(replaced) = &replaced {
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(replaced.permissions());
        }
        match content != Content::Exact && replaced.is_some() && has_returns(&path) {
            true => write(&mut WithReturns::new(&mut file))?,
            false => write(&mut file)?,
        }
        // Some file systems tell only now that they are full.
        file.sync_all()?;
        self.changes.push((path, Some(draft)));
        Ok(())
    }

    fn make_folder(&mut self, folder: &Path) -> io::Result<()> {
        let missing = folder.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            match Temporary::unless_filled(folder) {
                Ok(made) => self.folders.insert(0, made),
                Err(_) if folder.is_dir() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Makes the changes, in the order in which they were added. An interrupt waits for it. An error comes
    /// with the file that it is about.
    pub fn commit(self) -> Result<(), (PathBuf, io::Error)> {
        let _busy = Busy::begin();
        for (path, draft) in &self.changes {
            match draft.as_ref().map_or_else(|| fs::remove_file(path), |draft| fs::rename(draft.path(), path)) {
                Err(error) if draft.is_some() || error.kind() != io::ErrorKind::NotFound => {
                    return Err((path.clone(), error));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Writes one file whole or not at all, in a folder that is made if need be.
pub fn write(path: &Path, content: Content, bytes: &[u8]) -> io::Result<()> {
    write_with(path, content, &|file| file.write_all(bytes))
}

/// The same for content that is made while it is written.
pub fn write_with(path: &Path, content: Content, write: Writing) -> io::Result<()> {
    let mut batch = Batch::default();
    batch.add_with(path, content, write)?;
    batch.commit().map_err(|(_, error)| error)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    #[test]
    fn a_batch_that_fails_leaves_all_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let old = folder.path().join("old");
        fs::write(&old, "before").unwrap();
        let mut batch = Batch::default();
        batch.add(&old, Content::Exact, b"after").unwrap();
        batch.add(&folder.path().join("a/b/new"), Content::Exact, b"new").unwrap();
        batch.remove(old.clone());
        let torn = |file: &mut dyn Write| file.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into()));
        assert!(batch.add_with(&folder.path().join("a/c/torn"), Content::Exact, &torn).is_err());
        drop(batch);
        assert_eq!((names(folder.path()), fs::read(old).unwrap()), (vec!["old".into()], b"before".into()));
    }

    #[test]
    fn text_gets_the_line_ends_of_the_file_that_it_replaces() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        for (before, content, after) in [
            ("a\r\nb\n", Content::Text, "x\r\ny\r\n"),
            ("a\0\r\0\n\0", Content::Record, "x\r\ny\r\n"),
            ("a\nb\r\n", Content::Text, "x\ny\r\n"),
            ("a\r\n", Content::Exact, "x\ny\r\n"),
        ] {
            fs::write(&path, before).unwrap();
            write_with(&path, content, &|file| file.write_all(b"x\ny\r").and_then(|()| file.write_all(b"\n"))).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), after, "{before:?}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_followed_except_to_a_record() {
        let folder = tempfile::tempdir().unwrap();
        let (link, target) = (folder.path().join("link"), folder.path().join("target"));
        fs::write(&target, "first").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        write(&link, Content::Text, b"second").unwrap();
        write(&link, Content::Record, b"third").unwrap();
        assert_eq!([target, link].map(|path| fs::read_to_string(path).unwrap()), ["second", "third"]);
    }
}
