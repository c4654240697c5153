//! The way in for the fuzz targets: the scanner, with no database.

use crate::Entry;

/// What the index would hold of a C or C++ file.
pub fn scan(path: &str, text: &str) -> Vec<Entry> {
    crate::scan::scan(path, text).entries.into_iter().map(|scanned| scanned.entry).collect()
}
