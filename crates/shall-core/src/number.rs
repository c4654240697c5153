//! Exact numbers, so that steps of 0.1 never meet floating-point error.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul};

/// A rational number. A result too large or too fine for 128 bits is rounded instead of overflowing.
///
/// It is always in its lowest terms. Nearly all numbers are small, and take short cuts past the divisions of 128 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
// Aligned to 16 bytes, it would pad every rule, step and set that holds one.
#[repr(Rust, packed(8))]
pub struct Num {
    numerator: i128,
    denominator: i128,
}

/// Symbols lie above every number that can be parsed.
const FIRST_SYMBOL: i128 = 10_i128.pow(30);
const LARGEST: f64 = 1e28;

/// By Euclid's method, which ends after a step or two for the round numbers that people write.
fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Num {
    /// 0.
    pub const ZERO: Self = Self::int(0);
    /// 1.
    pub const ONE: Self = Self::int(1);
    /// A bound between all numbers and all [symbols](Self::symbol).
    pub const SYMBOLS: Self = Self::int(FIRST_SYMBOL);

    /// A whole number.
    pub const fn int(value: i128) -> Self {
        Self { numerator: value, denominator: 1 }
    }

    /// A fraction whose denominator is known not to be zero.
    pub fn ratio(numerator: i128, denominator: i128) -> Self {
        match (i64::try_from(numerator), i64::try_from(denominator)) {
            (_, Ok(1)) => Self::int(numerator),
            (Ok(above), Ok(below @ 1..)) => {
                let common = greatest_common_divisor(below.unsigned_abs(), above.unsigned_abs()).cast_signed();
                Self { numerator: (above / common).into(), denominator: (below / common).into() }
            }
            _ => Self::of(Ratio::new(numerator, denominator)),
        }
    }

    fn of(ratio: Ratio<i128>) -> Self {
        let (numerator, denominator) = ratio.into_raw();
        Self { numerator, denominator }
    }

    fn fraction(self) -> Ratio<i128> {
        Ratio::new_raw(self.numerator, self.denominator)
    }

    #[inline]
    fn is_whole(self) -> bool {
        self.denominator == 1
    }

    /// The numerator and the denominator, if sums of their products cannot overflow.
    #[inline]
    fn small(self) -> Option<(i128, i128)> {
        let narrowed = |part: i128| i128::from(part as i64);
        ((self.numerator.unsigned_abs() | self.denominator.unsigned_abs()) >> 62 == 0)
            .then(|| (narrowed(self.numerator), narrowed(self.denominator)))
    }

    /// The stand-in for a label whose number nobody has stated. It equals only itself and has no order.
    pub fn symbol(name: &str) -> Self {
        let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let hash = crate::fold_name(name).bytes().fold(0xcbf2_9ce4_8422_2325, fnv);
        Self::int(FIRST_SYMBOL + 1 + i128::from(hash))
    }

    /// Whether this stands in for a label.
    #[inline]
    pub fn is_symbol(self) -> bool {
        self.is_whole() && self.numerator > FIRST_SYMBOL
    }

    /// Reads a decimal (`-1.5`, `2e3`), hexadecimal (`0x1F`) or binary (`0b10`) number.
    pub fn parse(text: &str) -> Option<Self> {
        // Most texts that are tried are names.
        if text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let text = text.trim();
        let (negative, digits) = match text.strip_prefix(['-', '−']) {
            Some(rest) => (true, rest),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        let in_radix = |rest: &str, radix| u64::from_str_radix(rest, radix).ok().map(|n| Self::int(n.into()));
        let value = match digits.get(..2) {
            Some("0x" | "0X") => in_radix(&digits[2..], 16),
            Some("0b" | "0B") => in_radix(&digits[2..], 2),
            _ => Self::parse_decimal(digits),
        }?;
        Some(if negative { -value } else { value })
    }

    fn parse_decimal(text: &str) -> Option<Self> {
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()?),
            None => (text, 0),
        };
        let (whole, fraction) = mantissa.split_once(['.']).unwrap_or((mantissa, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        let mut digits: i128 = 0;
        for digit in whole.chars().chain(fraction.chars()) {
            digits = digits.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())?;
        }
        let shift = exponent.checked_sub(i32::try_from(fraction.len()).ok()?)?;
        let power = 10_i128.checked_pow(shift.unsigned_abs())?;
        let value = if shift >= 0 { Self::int(digits.checked_mul(power)?) } else { Self::ratio(digits, power) };
        (value.small().is_some() || value.to_f64() < LARGEST).then_some(value)
    }

    /// The decimal that a floating-point number is written as; `None` if it is out of all physical range.
    pub fn from_f64(value: f64) -> Option<Self> {
        let is_whole = value.fract() == 0.0 && value.abs() < 1e15;
        if is_whole { Some(Self::int(value as i128)) } else { Self::parse(&format!("{value:e}")) }
    }

    /// The nearest floating-point number.
    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// The value, if it is whole.
    pub fn to_integer(self) -> Option<i128> {
        self.is_whole().then_some(self.numerator)
    }

    /// The quotient; `None` for a division by zero.
    pub fn over(self, divisor: Self) -> Option<Self> {
        (divisor != Self::ZERO).then(|| match (self.small(), divisor.small()) {
            _ if divisor == Self::ONE => self,
            (Some((a, b)), Some((c, d))) => Self::ratio(a * d * c.signum(), b * c.abs()),
            _ => Self::or_near(self.fraction().checked_div(&divisor.fraction()), || self.to_f64() / divisor.to_f64()),
        })
    }

    /// The largest whole number not above this one.
    pub fn floor(self) -> Self {
        if self.is_whole() { self } else { Self::int(self.numerator.div_euclid(self.denominator)) }
    }

    /// The smallest whole number not below this one.
    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// The nearest whole number; halves go away from zero.
    pub fn round(self) -> Self {
        if self.is_whole() {
            return self;
        }
        let magnitude = (self.abs() + Self::ratio(1, 2)).floor();
        if self < Self::ZERO { -magnitude } else { magnitude }
    }

    /// The distance from zero.
    pub fn abs(self) -> Self {
        if self.numerator < 0 { -self } else { self }
    }

    /// This many hundredths of `whole`.
    pub fn percent_of(self, whole: Self) -> Self {
        self * whole * Self::ratio(1, 100)
    }

    fn or_near(exact: Option<Ratio<i128>>, near: impl FnOnce() -> f64) -> Self {
        exact
            .filter(|ratio| *ratio.numer() != i128::MIN)
            .map_or_else(|| Self::ratio((near().clamp(-LARGEST, LARGEST) * 1e9) as i128, 1_000_000_000), Self::of)
    }

    /// How many places it has after the point, if it has a finite decimal form.
    fn places(self) -> Option<u32> {
        let twos = self.denominator.trailing_zeros();
        let fives = (0..=36).find(|&fives| 5_i128.pow(fives) == self.denominator >> twos)?;
        Some(twos.max(fives)).filter(|&places| places <= 36)
    }

    /// As a decimal, which is rounded to nine places if there is no exact one.
    pub fn to_decimal(self) -> String {
        match self.to_integer().and_then(|whole| i64::try_from(whole).ok()) {
            Some(whole) => itoa::Buffer::new().format(whole).to_owned(),
            None if self.places().is_some() => self.to_string(),
            None => format!("{:.9}", self.to_f64()),
        }
    }
}

impl Ord for Num {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.denominator == other.denominator {
            return { self.numerator }.cmp(&{ other.numerator });
        }
        match (self.small(), other.small()) {
            (Some((a, b)), Some((c, d))) => (a * d).cmp(&(c * b)),
            // A whole number that is not small lies beyond all that are.
            (Some(_), None) if other.is_whole() => 0.cmp(&{ other.numerator }),
            (None, Some(_)) if self.is_whole() => { self.numerator }.cmp(&0),
            _ => self.fraction().cmp(&other.fraction()),
        }
    }
}

impl PartialOrd for Num {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<u32> for Num {
    fn from(value: u32) -> Self {
        Self::int(value.into())
    }
}

impl Add for Num {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        match (self.small(), other.small()) {
            (Some(_), Some((0, _))) => self,
            (Some((0, _)), Some(_)) => other,
            (Some((a, b)), Some((c, d))) => Self::ratio(a * d + c * b, b * d),
            _ => Self::or_near(self.fraction().checked_add(&other.fraction()), || self.to_f64() + other.to_f64()),
        }
    }
}

impl Sub for Num {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Num {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        match (self.small(), other.small()) {
            (Some(_), Some((1, 1))) => self,
            (Some((a, b)), Some((c, d))) => Self::ratio(a * c, b * d),
            _ => Self::or_near(self.fraction().checked_mul(&other.fraction()), || self.to_f64() * other.to_f64()),
        }
    }
}

impl Neg for Num {
    type Output = Self;
    fn neg(self) -> Self {
        Self { numerator: -self.numerator, ..self }
    }
}

/// Writes a decimal where there is an exact one, and a fraction such as `25/9` otherwise.
impl fmt::Display for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { numerator, denominator } = *self;
        if denominator == 1 {
            return f.write_str(itoa::Buffer::new().format(numerator));
        }
        let Some(places) = self.places() else { return write!(f, "{numerator}/{denominator}") };
        let (sign, size) = (if numerator < 0 { "-" } else { "" }, numerator.abs());
        let fraction = size % denominator * (10_i128.pow(places) / denominator);
        write!(f, "{sign}{}.{fraction:0width$}", size / denominator, width = places as usize)
    }
}

impl fmt::Debug for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn num(text: &str) -> Num {
        Num::parse(text).unwrap()
    }

    #[test]
    fn tenths_add_up_exactly() {
        assert_eq!(num("0.1") + num("0.2"), num("0.3"));
        assert_eq!(Num::from_f64(0.1), Some(num("0.1")));
    }

    #[test]
    fn reads_and_writes_the_usual_forms() {
        for (text, shown) in [("0x1F", "31"), ("-.50", "-0.5"), ("1e-3", "0.001"), ("+2.5E2", "250"), ("0b11", "3")] {
            assert_eq!(num(text).to_string(), shown);
        }
        assert_eq!(Num::ratio(25, 9).to_string(), "25/9");
        for text in ["", ".", "1.2.3", "1e999", "On", "--1", "é1"] {
            assert_eq!(Num::parse(text), None, "{text}");
        }
    }

    #[test]
    fn rounds_halves_away_from_zero() {
        assert_eq!([num("2.5").round(), num("-2.5").round(), num("2.4").round()], [3, -3, 2].map(Num::int));
        assert_eq!([num("-0.5").floor(), num("-0.5").ceil()], [-1, 0].map(Num::int));
    }

    #[test]
    fn short_cuts_agree_with_plain_fractions() {
        let parts = [0, 1, -1, 6, -35, 1 << 31, (1 << 62) - 1, 1 << 62, -(1 << 63)];
        let all = || parts.into_iter().flat_map(|a| parts.into_iter().filter(|&b| b != 0).map(move |b| (a, b)));
        for ((a, b), (c, d)) in all().flat_map(|left| all().map(move |right| (left, right))) {
            let (x, y, plain_x, plain_y) = (Num::ratio(a, b), Num::ratio(c, d), Ratio::new(a, b), Ratio::new(c, d));
            assert_eq!((x.cmp(&y), x == y), (plain_x.cmp(&plain_y), plain_x == plain_y));
            let exact = [plain_x.checked_add(&plain_y), plain_x.checked_mul(&plain_y), plain_x.checked_div(&plain_y)];
            for (result, exact) in [Some(x + y), Some(x * y), x.over(y)].into_iter().zip(exact) {
                assert!(
                    exact.is_none() || result.map(|num| num.fraction().into_raw()) == exact.map(Ratio::into_raw),
                    "{x} {y}"
                );
            }
        }
    }

    #[test]
    fn overflow_saturates() {
        assert!((num("1e27") * num("1e27")).to_f64() > 9e27);
    }
}
