//! Paths as they stand in reports, the same on every system.

use std::path::Path;

/// What to do about a path such as `"src\tests"`, whose `\t` has been read as a tab.
pub const ESCAPES: &str =
    "between double quotes, `\\` begins an escape; write a path with `/`, or between single quotes";

/// A path of Windows with `/` between its parts, and without the `\\?\` that a resolved one begins with.
fn from_windows(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.strip_prefix("//?/") {
        Some(rest) => rest.strip_prefix("UNC/").map_or_else(|| rest.to_owned(), |share| format!("//{share}")),
        None => path,
    }
}

/// A path as it was given, with `/` between its parts.
pub fn shown(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { from_windows(&text) } else { text.into_owned() }
}

/// Why a path that was written for Windows leads nowhere on this system, if that is so.
pub fn foreign(path: &str) -> Option<&'static str> {
    match path.as_bytes() {
        _ if path.contains(char::is_control) => Some(ESCAPES),
        _ if cfg!(windows) => None,
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            Some("only Windows has drive letters; a relative path works on every system")
        }
        _ => path.contains('\\').then_some("only Windows takes `\\` between folders; `/` works on every system"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_form_of_a_windows_path_gets_slashes() {
        let given = [r"a\b/c", r"C:\a", r"\\?\C:\a", r"\\host\share\a", r"\\?\UNC\host\share\a"];
        assert_eq!(given.map(super::from_windows), ["a/b/c", "C:/a", "C:/a", "//host/share/a", "//host/share/a"]);
    }
}
