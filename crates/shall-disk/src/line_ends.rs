//! Keeps the line ends of a checkout on Windows, so that a change shows as the few lines that it is.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

/// How far into a file its first line end is looked for.
const MAX_LINE_BYTES: u64 = 1 << 16;

/// Whether the first line of a file ends in CR LF, in any encoding.
pub(crate) fn has_returns(path: &Path) -> bool {
    let mut line = Vec::new();
    let read = File::open(path).and_then(|file| BufReader::new(file.take(MAX_LINE_BYTES)).read_until(b'\n', &mut line));
    line.retain(|&byte| byte != 0);
    read.is_ok() && line.ends_with(b"\r\n")
}

/// Passes text on with a CR before each LF that has none.
pub(crate) struct WithReturns<W> {
    inner: W,
    is_after_return: bool,
}

impl<W> WithReturns<W> {
    pub(crate) fn new(inner: W) -> Self {
        Self { inner, is_after_return: false }
    }
}

impl<W: Write> Write for WithReturns<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut changed = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            changed.extend((byte == b'\n' && !self.is_after_return).then_some(b'\r'));
            changed.push(byte);
            self.is_after_return = byte == b'\r';
        }
        self.inner.write_all(&changed).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
