//! Changes an input by words, numbers, lines, brackets and XML elements, so that most of it can still be read.

use std::ops::Range;

use fastrand::Rng;

use crate::{Target, seeds};

/// By how much an input may outgrow the largest seed.
const MAX_GROWTH: usize = 1500;

/// The ends of the integer types, and what lies beyond them.
const NUMBERS: &str = "0 1 -1 2 7 63 64 65 127 128 255 256 1000 65535 65536 2147483647 -2147483648 4294967295 4294967296 \
    9223372036854775807 -9223372036854775808 18446744073709551615 18446744073709551616 \
    170141183460469231731687303715884105727 -170141183460469231731687303715884105728 0xFFFFFFFFFFFFFFFF 0x 0.1 -0.0 \
    0.000000000000000000000000000001 1e18 1e30 1e38 1e308 1e-30 1e999999999 9999999999999 NaN inf";

/// Characters of several bytes, among them blanks, digits, and letters whose other case has another length.
const CHARACTERS: &str = "é°µ≥−…²½٣İẞſK\u{301}\u{2003}\u{3000}\u{200b}“”⌈⌋😀\t\n\\\"'";

/// Makes new inputs for one target.
pub struct Mutator {
    /// The target's seeds and regression cases.
    pub seeds: Vec<Vec<u8>>,
    words: Vec<Vec<u8>>,
    /// The length of the longest input that is worth a run.
    pub max_bytes: usize,
}

fn pick<'a>(choices: &'a [Vec<u8>], dice: &mut Rng) -> &'a [u8] {
    dice.choice(choices).map_or(&[], Vec::as_slice)
}

/// The longest stretch of bytes that belong, at or after a place.
fn run_from(bytes: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> Range<usize> {
    let inside = bytes[at..].iter().position(&belongs).map_or(at, |ahead| at + ahead);
    let before = bytes[..inside].iter().rev().take_while(|byte| belongs(byte)).count();
    inside - before..inside + bytes[inside..].iter().take_while(|byte| belongs(byte)).count()
}

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// The next pair of brackets, or the next element, with all that it holds.
fn group_from(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let opens =
        |at: usize| b"([{".contains(&bytes[at]) || bytes[at] == b'<' && bytes.get(at + 1).is_some_and(is_letter);
    let start = (at..bytes.len()).find(|&at| opens(at))?;
    let mut depth = 0;
    for at in start..bytes.len() {
        match (bytes[start], &bytes[at..]) {
            (b'<', [b'<', b'/', ..] | [b'/', b'>', ..]) => depth -= 1,
            (b'<', [b'<', ..]) | (b'(' | b'[' | b'{', [b'(' | b'[' | b'{', ..]) => depth += 1,
            (b'(' | b'[' | b'{', [b')' | b']' | b'}', ..]) => depth -= 1,
            _ => {}
        }
        if depth == 0 && (bytes[start] != b'<' || bytes[at] == b'>') {
            return Some(start..at + 1);
        }
    }
    None
}

/// The kinds of stretch that are replaced, repeated or dropped as a whole.
#[derive(Clone, Copy)]
enum Piece {
    Word,
    Words,
    Line,
    Group,
}

impl Piece {
    fn somewhere_in(self, bytes: &[u8], dice: &mut Rng) -> Range<usize> {
        let at = dice.usize(..=bytes.len());
        let word = run_from(bytes, at, is_letter);
        match self {
            Self::Word => word,
            Self::Words => {
                word.start..run_from(bytes, bytes.len().min(word.end + dice.usize(..30)), is_letter).start.max(word.end)
            }
            Self::Line => {
                let line = run_from(bytes, at, |byte| *byte != b'\n');
                line.start..bytes.len().min(line.end + 1)
            }
            Self::Group => group_from(bytes, at).unwrap_or(word),
        }
    }
}

impl Mutator {
    /// Reads the target's seeds and words.
    pub fn new(target: &Target) -> Self {
        let seeds = target.seeds();
        let max_bytes = seeds.iter().map(Vec::len).max().unwrap_or_default() + MAX_GROWTH;
        Self { seeds, words: seeds::words(target.words), max_bytes }
    }

    /// The input with a few changes. The same seed makes the same ones.
    pub fn mutate(&self, input: &[u8], seed: u64) -> Vec<u8> {
        let (mut bytes, mut dice) = (input.to_vec(), Rng::with_seed(seed));
        // The first line names a file, which is not read under another name.
        let head = bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        for _ in 0..1 << dice.u32(..3) {
            let (old, new) = self.change(&bytes[head..], &mut dice);
            bytes.splice(head + old.start..head + old.end, new);
        }
        bytes.truncate(self.max_bytes);
        bytes
    }

    /// A stretch, and what takes its place.
    fn change(&self, bytes: &[u8], dice: &mut Rng) -> (Range<usize>, Vec<u8>) {
        let piece = [Piece::Word, Piece::Words, Piece::Line, Piece::Group][dice.usize(..4)];
        let (place, word) = (piece.somewhere_in(bytes, dice), Piece::Word.somewhere_in(bytes, dice));
        let donor = if dice.bool() { bytes } else { pick(&self.seeds, dice) };
        let borrowed = donor[piece.somewhere_in(donor, dice)].to_vec();
        let (known, number) = (pick(&self.words, dice), self::number(dice));
        match dice.u32(..16) {
            0 | 1 => (word, known.to_vec()),
            2 => (word.start..word.start, [known, b" "].concat()),
            3 | 4 => (run_from(bytes, word.start, |byte| byte.is_ascii_digit() || *byte == b'.'), number),
            5 => (word, number),
            6 => {
                let character = CHARACTERS.chars().nth(dice.usize(..CHARACTERS.chars().count()));
                let at = dice.usize(word.start..=word.end);
                (at..at, character.into_iter().collect::<String>().into())
            }
            7 | 8 => (place, Vec::new()),
            9 | 10 => (place, borrowed),
            11 | 12 => (place.start..place.start, borrowed),
            13 => {
                (place.clone(), bytes[place].repeat(2 << dice.u32(..6))[..].iter().copied().take(MAX_GROWTH).collect())
            }
            14 => (place.clone(), nested(&bytes[place], dice)),
            _ => (place.clone(), renamed(&bytes[place], known)),
        }
    }
}

fn number(dice: &mut Rng) -> Vec<u8> {
    dice.choice(NUMBERS.split(' ').collect::<Vec<_>>()).unwrap_or_default().into()
}

/// A stretch that holds itself, several times over, in the place of one of its groups.
fn nested(outer: &[u8], dice: &mut Rng) -> Vec<u8> {
    let inner = Piece::Group.somewhere_in(outer, dice);
    let times = (2 << dice.u32(..8)).min(1 + MAX_GROWTH / (1 + outer.len() - inner.len()));
    [&outer[..inner.start].repeat(times), &outer[inner.clone()], &outer[inner.end..].repeat(times)].concat()
}

/// A stretch with another name wherever its first word stands, as in both tags of an element.
fn renamed(bytes: &[u8], name: &[u8]) -> Vec<u8> {
    let first = &bytes[run_from(bytes, 0, is_letter)];
    let words = bytes.chunk_by(|a, b| is_letter(a) == is_letter(b));
    words.flat_map(|word| if word == first { name } else { word }).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_are_balanced_and_keep_their_tags_alike() {
        let group = |text: &'static str| group_from(text.as_bytes(), 0).map(|range| &text[range]);
        assert_eq!(group("f(a[1], b) + (c)"), Some("(a[1], b)"));
        assert_eq!(group("</x><a><b/><a>(</a></a><c/>"), Some("<a><b/><a>(</a></a>"));
        assert_eq!(group("a < (b"), None);
        assert_eq!(renamed(b"<a>ab</a>", b"to"), b"<to>ab</to>");
    }
}
