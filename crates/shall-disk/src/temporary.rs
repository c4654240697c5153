//! Temporary files and folders, which are removed when they are dropped or the program is interrupted.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

type Removal = fn(&Path) -> io::Result<()>;

/// All that exist now. A path is made and listed under one lock, so none is missed.
static LISTED: Mutex<BTreeMap<PathBuf, Removal>> = Mutex::new(BTreeMap::new());
static WORK: RwLock<()> = RwLock::new(());
static IS_ENDING: AtomicBool = AtomicBool::new(false);

fn listed() -> MutexGuard<'static, BTreeMap<PathBuf, Removal>> {
    LISTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file or folder that does not outlive this value.
#[derive(Debug)]
pub struct Temporary(PathBuf);

impl Temporary {
    fn listing<T>(removal: Removal, make: impl FnOnce() -> io::Result<(T, PathBuf)>) -> io::Result<(T, Self)> {
        let mut all = listed();
        let (made, path) = make()?;
        all.insert(path.clone(), removal);
        Ok((made, Self(path)))
    }

    /// A file that only its owner may read, in the system's folder for such files.
    pub fn file(ending: &str) -> io::Result<Self> {
        let make = || Ok(tempfile::Builder::new().prefix("shall-").suffix(ending).tempfile()?.keep()?);
        Ok(Self::listing(|path| fs::remove_file(path), make)?.1)
    }

    /// A folder in the same place, with all that is put into it.
    pub fn folder(prefix: &str) -> io::Result<Self> {
        let make = || Ok(((), tempfile::Builder::new().prefix(prefix).tempdir()?.keep()));
        Ok(Self::listing(|path| fs::remove_dir_all(path), make)?.1)
    }

    /// A hidden file in a folder. It is opened like any new file, so that it gets the usual permissions.
    pub(crate) fn draft(folder: &Path) -> io::Result<(File, Self)> {
        let make = || tempfile::Builder::new().prefix(".shall").make_in(folder, |path| File::create_new(path));
        Self::listing(|path| fs::remove_file(path), || Ok(make()?.keep()?))
    }

    /// A new folder that stays if anything is left in it.
    pub(crate) fn unless_filled(path: &Path) -> io::Result<Self> {
        let make = || fs::create_dir(path).and_then(|()| Ok(((), std::path::absolute(path)?)));
        Ok(Self::listing(|path| fs::remove_dir(path), make)?.1)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut all = listed();
        // One that has been moved to its place is gone already.
        let _ = all.remove(&self.0).map(|removal| removal(&self.0));
    }
}

/// Short work that an interrupt waits for. A thread holds one at a time, and after an interrupt it never gets past the
/// end of it.
pub struct Busy(Option<RwLockReadGuard<'static, ()>>);

impl Busy {
    /// Begins it.
    pub fn begin() -> Self {
        Self(Some(WORK.read().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Whether an interrupt is waiting.
    pub fn is_interrupted(&self) -> bool {
        IS_ENDING.load(Ordering::SeqCst)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        drop(self.0.take());
        while self.is_interrupted() {
            std::thread::park();
        }
    }
}

/// Waits for all [`Busy`] work and removes all that is temporary. The caller has to end the program, as every thread that
/// would write a file waits for ever from here on.
pub fn wind_up() {
    IS_ENDING.store(true, Ordering::SeqCst);
    let (work, all) = (WORK.write(), listed());
    // From the back, a folder comes after what is in it.
    all.iter().rev().for_each(|(path, removal)| drop(removal(path)));
    std::mem::forget((work, all));
}
