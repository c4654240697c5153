//! The input of a target: some files, each below a line `--- name`.

use std::io::{Cursor, Write};

use shall_core::Location;
use shall_read::{Files, Source};
use zip::write::{SimpleFileOptions, ZipWriter};

/// More files only make a run slower.
const MAX_FILES: usize = 12;

/// The files of one input. They may include each other, and nothing else.
pub(crate) struct Input {
    pub files: Vec<Source>,
}

/// The lines below each line that begins with `mark`, with the rest of that line.
pub(crate) fn sections(bytes: &[u8], mark: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut sections: Vec<(String, Vec<u8>)> = Vec::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        if let Some(title) = line.strip_prefix(mark) {
            sections.push((String::from_utf8_lossy(title).trim().to_owned(), Vec::new()));
        } else if let Some((_, content)) = sections.last_mut() {
            content.extend(line);
        }
    }
    sections
}

/// A zip archive of the files that are named as if `name` were their folder, if there are any.
fn archive(name: &str, files: &[(String, Vec<u8>)]) -> Option<Vec<u8>> {
    let parts = files.iter().filter_map(|(own, bytes)| Some((own.strip_prefix(name)?.strip_prefix('/')?, bytes)));
    let mut zip = None;
    for (part, bytes) in parts {
        let zip = zip.get_or_insert_with(|| ZipWriter::new(Cursor::new(Vec::new())));
        zip.start_file(part, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored)).ok()?;
        zip.write_all(bytes).ok()?;
    }
    Some(zip?.finish().ok()?.into_inner())
}

impl Input {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let mut files = sections(bytes, b"--- ");
        files.truncate(MAX_FILES);
        let source =
            |(name, bytes): &(String, Vec<u8>)| Source::new(name, archive(name, &files).unwrap_or(bytes.clone()));
        Self { files: files.iter().map(source).collect() }
    }

    /// The files with one of the endings, which have blanks between them. The parts of an archive are left out.
    pub(crate) fn ending_in(&self, endings: &'static str) -> impl Iterator<Item = &Source> {
        let is_part = |file: &Source| file.location.file.split_once('/').is_some_and(|(top, _)| top.contains('.'));
        self.files.iter().filter(move |file| endings.split(' ').any(|own| own == file.extension()) && !is_part(file))
    }

    /// The name and the text of each of those files.
    pub(crate) fn texts(&self, endings: &'static str) -> impl Iterator<Item = (&str, String)> {
        self.ending_in(endings).filter_map(|file| Some((&*file.location.file, file.text(&Default::default()).ok()?)))
    }
}

impl Files for Input {
    fn load(&self, _: &Location, path: &str) -> Result<Source, String> {
        let path = path.replace('\\', "/");
        let is_meant = |file: &&Source| file.location.file.eq_ignore_ascii_case(path.trim_start_matches(['.', '/']));
        self.files.iter().find(is_meant).cloned().ok_or_else(|| "there is no such file".to_owned())
    }

    fn around(&self, _: &Location, _: &str, ending: &str) -> Vec<Source> {
        self.files.iter().filter(|file| file.extension() == ending).cloned().collect()
    }
}
