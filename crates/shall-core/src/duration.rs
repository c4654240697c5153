//! Lengths of time.

use std::fmt;
use std::ops::{Add, Sub};

use crate::{Num, Quantity, Unit};

/// A length of time in whole nanoseconds. Arithmetic saturates at zero and at [`Duration::FOREVER`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(u64);

const NANOS_PER_SECOND: i128 = 1_000_000_000;

impl Duration {
    /// No time.
    pub const ZERO: Self = Self(0);
    /// The smallest time above zero.
    pub const TICK: Self = Self(1);
    /// Longer than any test, yet small enough that sums of it stay exact: about two years.
    pub const FOREVER: Self = Self(1 << 56);

    /// Whole milliseconds.
    pub const fn millis(millis: u32) -> Self {
        Self(millis as u64 * 1_000_000)
    }

    /// `None` for a negative time.
    pub fn from_seconds(seconds: Num) -> Option<Self> {
        let nanos = (seconds * Num::int(NANOS_PER_SECOND)).round().to_integer()?;
        u64::try_from(nanos.min(Self::FOREVER.0.into())).ok().map(Self)
    }

    /// `None` unless `unit` measures time and `value` is not negative.
    pub fn new(value: Num, unit: Unit) -> Option<Self> {
        Self::from_seconds(unit.convert(value, Unit::named("s")?)?)
    }

    /// Reads `150 ms` or `1.5s`.
    pub fn parse(text: &str) -> Option<Self> {
        let quantity = Quantity::parse(text)?;
        Self::new(quantity.value, quantity.unit?)
    }

    /// The time in seconds.
    pub fn seconds(self) -> Num {
        Num::ratio(self.0.into(), NANOS_PER_SECOND)
    }

    /// Rounded to the nearest microsecond.
    pub fn in_whole_micros(self) -> Self {
        Self((self.0.saturating_add(500) / 1000 * 1000).min(Self::FOREVER.0))
    }

    /// This time multiplied by a factor; zero if that is negative.
    pub fn times(self, factor: Num) -> Self {
        Self::from_seconds(self.seconds() * factor).unwrap_or_default()
    }
}

impl Add for Duration {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Duration {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 1_000_000_000 {
            write!(f, "{} s", self.seconds())
        } else {
            write!(f, "{} ms", self.seconds() * Num::int(1000))
        }
    }
}
