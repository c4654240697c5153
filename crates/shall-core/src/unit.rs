//! Physical units and conversion between them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Num;

/// A unit from the built-in table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit(usize);

/// A dimension, the spellings of a unit (the first is the one written), and its size in the dimension's base unit.
type Row = (&'static str, &'static str, i128, i128);

const UNITS: &[Row] = &[
    ("time", "ns nanosecond", 1, 1_000_000_000),
    ("time", "us µs μs usec microsecond", 1, 1_000_000),
    ("time", "ms msec millisecond millisec milliseconds", 1, 1000),
    ("time", "s sec second", 1, 1),
    ("time", "min minute", 60, 1),
    ("time", "h hr hour", 3600, 1),
    ("time", "days day", 86_400, 1),
    ("frequency", "Hz hertz 1/s", 1, 1),
    ("frequency", "kHz", 1000, 1),
    ("frequency", "rpm 1/min r/min U/min rev/min min-1 /min", 1, 60),
    ("speed", "km/h kph kmh kmph km/hr", 5, 18),
    ("speed", "m/s mps", 1, 1),
    ("speed", "mm/s", 1, 1000),
    ("speed", "cm/s", 1, 100),
    ("speed", "mph", 1397, 3125),
    ("speed", "kt knot kn", 463, 900),
    ("acceleration", "m/s2 m/s^2 m/s² m/s/s", 1, 1),
    ("length", "mm millimeter millimetre", 1, 1000),
    ("length", "cm centimeter centimetre", 1, 100),
    ("length", "m meter metre", 1, 1),
    ("length", "km kilometer kilometre", 1000, 1),
    ("length", "ft feet foot", 381, 1250),
    ("length", "mi mile", 201_168, 125),
    ("voltage", "mV millivolt", 1, 1000),
    ("voltage", "V volt Vdc", 1, 1),
    ("voltage", "kV kilovolt", 1000, 1),
    ("current", "uA µA μA", 1, 1_000_000),
    ("current", "mA milliampere milliamp", 1, 1000),
    ("current", "A amp ampere", 1, 1),
    ("resistance", "Ohm Ω", 1, 1),
    ("resistance", "kOhm kΩ kiloohm", 1000, 1),
    ("resistance", "MOhm MΩ megaohm", 1_000_000, 1),
    ("power", "W watt", 1, 1),
    ("power", "kW kilowatt", 1000, 1),
    ("energy", "Wh", 1, 1),
    ("energy", "kWh", 1000, 1),
    ("charge", "mAh", 1, 1000),
    ("charge", "Ah", 1, 1),
    ("temperature", "degC °C ºC ℃ C celsius deg_C centigrade", 1, 1),
    ("temperature", "degF °F ºF ℉ F fahrenheit deg_F", 5, 9),
    ("temperature", "K kelvin", 1, 1),
    ("angle", "deg ° º degree", 1, 1),
    ("angular speed", "deg/s °/s", 1, 1),
    ("pressure", "Pa pascal", 1, 1),
    ("pressure", "hPa", 100, 1),
    ("pressure", "mbar millibar", 100, 1),
    ("pressure", "kPa", 1000, 1),
    ("pressure", "bar", 100_000, 1),
    ("pressure", "MPa", 1_000_000, 1),
    ("pressure", "psi", 6_894_757, 1000),
    ("pressure", "mmHg", 133_322, 1000),
    ("force", "N newton", 1, 1),
    ("force", "kN", 1000, 1),
    ("torque", "Nm N·m N.m", 1, 1),
    ("mass", "g gram", 1, 1000),
    ("mass", "kg kilogram", 1, 1),
    ("mass", "t tonne", 1000, 1),
    ("volume", "ml milliliter millilitre", 1, 1000),
    ("volume", "l liter litre", 1, 1),
    ("flow", "ml/h", 1, 1000),
    ("flow", "ml/min", 60, 1000),
    ("flow", "l/h", 1, 1),
    ("flow", "l/min", 60, 1),
    ("illuminance", "lx lux", 1, 1),
    ("concentration", "ppm", 1, 1),
    ("share", "% percent pct", 1, 1),
];

/// The first unit with each spelling: as it is, and in lower case.
static SPELLINGS: LazyLock<[FxHashMap<String, Unit>; 2]> = LazyLock::new(|| {
    let rows = || UNITS.iter().enumerate().rev();
    let all = || rows().flat_map(|(index, row)| row.1.split(' ').map(move |spelling| (spelling, Unit(index))));
    [str::to_owned, str::to_ascii_lowercase].map(|key| all().map(|(spelling, unit)| (key(spelling), unit)).collect())
});

impl Unit {
    /// The unit with this symbol or name. Case matters only for single letters, and where it tells two units apart.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().trim_start_matches('[').trim_end_matches(']');
        let [exact, folded] = &*SPELLINGS;
        exact.get(name).copied().or_else(|| {
            let lower = (name.len() > 1 || matches!(name, "v" | "L" | "S")).then(|| name.to_ascii_lowercase())?;
            let singular = lower.strip_suffix('s').filter(|rest| rest.len() > 2).and_then(|rest| folded.get(rest));
            folded.get(&lower).into_iter().chain(singular).min_by_key(|unit| unit.0).copied()
        })
    }

    /// The usual symbol.
    pub fn symbol(self) -> &'static str {
        let spellings = UNITS[self.0].1;
        &spellings[..spellings.bytes().position(|byte| byte == b' ').unwrap_or(spellings.len())]
    }

    /// What the unit measures, such as `speed`.
    pub fn dimension(self) -> &'static str {
        UNITS[self.0].0
    }

    fn size(self) -> Num {
        Num::ratio(UNITS[self.0].2, UNITS[self.0].3)
    }

    /// The reading on this scale at the base unit's zero.
    fn zero(self) -> Num {
        match self.symbol() {
            "degF" => Num::int(32),
            "K" => Num::ratio(27315, 100),
            _ => Num::ZERO,
        }
    }

    /// People say "degrees" for whatever scale a temperature has.
    fn is_degrees_of(self, target: Self) -> bool {
        self.dimension() == "angle" && target.dimension() == "temperature"
    }

    /// Converts a reading; `None` if the units measure different things.
    pub fn convert(self, value: Num, target: Self) -> Option<Num> {
        if self == target || self.is_degrees_of(target) {
            return Some(value);
        }
        Some(self.convert_difference(value - self.zero(), target)? + target.zero())
    }

    /// Converts a difference between two readings, to which the zero of a scale does not matter.
    pub fn convert_difference(self, value: Num, target: Self) -> Option<Num> {
        if self == target || self.is_degrees_of(target) {
            return Some(value);
        }
        (self.dimension() == target.dimension()).then(|| (value * self.size()).over(target.size()))?
    }
}

/// A number as written, with its unit if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quantity {
    /// The number.
    pub value: Num,
    /// Its unit.
    pub unit: Option<Unit>,
}

impl Quantity {
    /// Reads `12`, `-10 degC` or `150ms`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Some(value) = Num::parse(text) {
            return Some(Self { value, unit: None });
        }
        let split = text.find(|c: char| !matches!(c, '0'..='9' | '+' | '-' | '−' | '.')).filter(|&at| at > 0)?;
        Some(Self { value: Num::parse(&text[..split])?, unit: Some(Unit::named(&text[split..])?) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(text: &str, target: &str) -> Option<String> {
        let quantity = Quantity::parse(text)?;
        quantity.unit?.convert(quantity.value, Unit::named(target)?).map(|value| value.to_string())
    }

    #[test]
    fn converts_within_a_dimension_only() {
        assert_eq!(convert("10 m/s", "km/h").unwrap(), "36");
        assert_eq!(convert("212 °F", "degC").unwrap(), "100");
        assert_eq!(convert("0 degC", "K").unwrap(), "273.15");
        assert_eq!(convert("8500mV", "Volts").unwrap(), "8.5");
        assert_eq!(convert("2 Minutes", "ms").unwrap(), "120000");
        assert_eq!(convert("5 V", "km/h"), None);
    }

    #[test]
    fn an_article_is_no_ampere() {
        assert_eq!(Unit::named("a"), None);
    }
}
