//! Reads the report of a sanitizer, or of the suite's own watch.

use std::path::Path;

use shall_core::Location;

use crate::outcome::{Fault, Unit};

/// Words of a report's first line, and the kind that they mean. The first that fits counts.
const KINDS: [(&str, &str); 28] = [
    ("shall: hang", "hang"),
    ("shall: memory-leak", "memory-leak"),
    ("shall: assertion", "assertion"),
    ("shall: exit", "exit"),
    ("null pointer", "null-dereference"),
    ("division by zero", "division-by-zero"),
    ("FPE", "division-by-zero"),
    ("out of bounds", "buffer-overflow"),
    ("insufficient space", "buffer-overflow"),
    ("negative-size-param", "buffer-overflow"),
    ("buffer-overflow", "buffer-overflow"),
    ("buffer-underflow", "buffer-overflow"),
    ("unknown-crash", "buffer-overflow"),
    ("container-overflow", "buffer-overflow"),
    ("use-after-free", "use-after-free"),
    ("use-after-", "use-after-scope"),
    ("double-free", "double-free"),
    ("not malloc()-ed", "invalid-free"),
    ("param-overlap", "overlapping-copy"),
    ("stack-overflow", "stack-overflow"),
    ("shift", "invalid-shift"),
    ("cannot be represented", "integer-overflow"),
    ("outside the range of representable", "conversion-overflow"),
    ("misaligned", "misaligned-access"),
    ("overflowed to", "pointer-overflow"),
    ("SEGV", "invalid-access"),
    ("ABRT", "abort"),
    ("runtime error", "undefined-behaviour"),
];

/// A message without the addresses, which differ from run to run.
fn steady(message: &str) -> String {
    let message = [" on address", " on unknown address", " on 0x", " at pc", " in thread", "; they were"]
        .iter()
        .fold(message, |text, end| text.split(end).next().unwrap_or(text));
    let words = message.split(' ').filter(|word| !word.trim_start_matches(['(', '[']).starts_with("0x"));
    words.collect::<Vec<_>>().join(" ").trim_end_matches([':', ' ']).to_owned()
}

fn frame(line: &str, unit: &Unit) -> Option<(String, Location)> {
    let (path, numbers) =
        line[line.find(" /")? + 1..].rsplit_once(':').map(|(rest, last)| match rest.rsplit_once(':') {
            Some((path, line)) if line.parse::<u32>().is_ok() => (path, line),
            _ => (rest, last),
        })?;
    let path = Path::new(path).canonicalize().ok()?;
    let place =
        Location::file(unit.files.iter().find(|file| file.path == path)?.shown.as_str()).at(numbers.parse().ok()?);
    Some((unit.functions.iter().rfind(|function| function.contains(&place))?.name.clone(), place))
}

/// The fault in what a test has printed to standard error.
pub fn fault(printed: &str, unit: &Unit) -> Fault {
    let markers = ["runtime error: ", "ERROR: AddressSanitizer: ", "shall: "];
    let mut lines = printed
        .lines()
        .skip_while(|line| !markers.iter().any(|marker| line.contains(marker)))
        .take_while(|line| !line.starts_with("Shadow bytes"));
    let report: Vec<_> = lines.by_ref().take(80).collect();
    let first = report.first().copied().unwrap_or("shall: crash: the test ended without a report");
    let told =
        markers.iter().find_map(|marker| first.find(marker).map(|at| (&first[at..], &first[at + marker.len()..])));
    let (told, message) = told.unwrap_or((first, first));
    let mut kind = KINDS.iter().find(|(words, _)| told.contains(words)).map_or("crash", |(_, kind)| *kind);
    let mut message =
        steady(message.split_once(": ").filter(|_| told.starts_with("shall: ")).map_or(message, |(_, rest)| rest));
    if kind == "invalid-access" && printed.contains("points to the zero page") {
        (kind, message) = ("null-dereference", "access through a null pointer".into());
    } else if let Some((_, failed)) =
        printed.lines().find_map(|line| line.split_once(": Assertion '")).filter(|_| kind == "abort")
    {
        kind = if failed.contains("size()") || failed.contains("empty()") { "buffer-overflow" } else { kind };
        message = format!("the C++ library's check '{}", failed.trim_end_matches('.'));
    } else if let Some(access) = report.iter().find(|line| line.starts_with("READ of") || line.starts_with("WRITE of"))
    {
        message += &format!(" in a {}", access.split(" at ").next().unwrap_or(access).to_lowercase());
    }
    let is_frame = |line: &&&str| line.trim_start().starts_with('#');
    let stack = report.iter().skip_while(|line| !is_frame(line)).take_while(is_frame);
    Fault { kind, message, frames: stack.filter_map(|line| frame(line, unit)).collect(), output: report.join("\n") }
}
