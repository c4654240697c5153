//! A DBC file's environment variables.

use shall_core::{Num, Signal};

/// Reads `EV_ Name: type [min|max] "unit" initial id access nodes;`, where type 0 is a whole number.
pub(super) fn variable(text: &str) -> Option<(&str, Signal)> {
    let (name, rest) = text.strip_prefix("EV_")?.split_once(':')?;
    let (kind, rest) = rest.split_once('[')?;
    let (range, rest) = rest.split_once(']')?;
    let (unit, rest) = rest.trim_start().strip_prefix('"')?.split_once('"')?;
    let (min, max) = range.split_once('|').map(|(min, max)| (Num::parse(min), Num::parse(max)))?;
    let mut words = rest.split_whitespace();
    let initial = Num::parse(words.next()?);
    // Strings and byte arrays are marked by the top bit of the access type.
    let is_number = kind.trim() != "2" && !words.nth(1)?.starts_with("DUMMY_NODE_VECTOR8");
    let is_bounded = is_number && min < max;
    let signal = Signal {
        min: min.filter(|_| is_bounded),
        max: max.filter(|_| is_bounded),
        step: (is_number && kind.trim() == "0").then_some(Num::ONE),
        initial: initial.filter(|_| is_number),
        unit: unit.to_owned(),
        ..Signal::named(name.trim())
    };
    Some((name.trim(), signal))
}
