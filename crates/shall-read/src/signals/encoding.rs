//! From raw values to physical ones: what the readers of all bus databases share.

use shall_core::{Coding, Duration, Label, Num, Signal, ValueSet};

/// Gives a bus signal its resolution, and the range of its bits wherever the database states none.
pub(super) fn apply_coding(signal: &mut Signal, bits: u32, coding: Coding) {
    if signal.min >= signal.max && signal.max.is_some() {
        (signal.min, signal.max) = (None, None);
    }
    let factor = signal.scaling.map_or(Num::ONE, |(factor, _)| factor);
    if coding == Coding::Float || !(1..=64).contains(&bits) || factor == Num::ZERO {
        return;
    }
    let count = 1_i128 << bits;
    let lowest = if coding == Coding::Signed { -count / 2 } else { 0 };
    let [a, b] = [lowest, lowest + count - 1].map(|raw| signal.physical(Num::int(raw)));
    signal.step = Some(factor.abs());
    signal.min = signal.min.or(Some(a.min(b)));
    signal.max = signal.max.or(Some(a.max(b)));
}

/// Marks a signal as an enumeration if every value in its range has a label.
pub(super) fn settle_enumeration(signal: &mut Signal) {
    let labelled = || ValueSet::points(signal.labels.iter().map(|label| label.value));
    signal.enumerated = !signal.labels.is_empty() && signal.domain().is_subset(&signal.restrict(&labelled()));
}

/// The physical value of a start value or a bound. Many databases write a signed one as its bits: 255 for -1.
pub(super) fn from_raw(signal: &Signal, raw: Num) -> Num {
    let plain = signal.physical(raw);
    let Some(layout) = signal.layout.as_ref().filter(|layout| layout.coding == Coding::Signed) else { return plain };
    let count = 1_i128 << layout.bits.clamp(1, 64);
    let is_bits = (Num::int(count / 2)..Num::int(count)).contains(&raw);
    let wrapped = signal.physical(raw + Num::int(-count));
    if is_bits && !signal.admits(plain) && signal.admits(wrapped) { wrapped } else { plain }
}

/// Gives a signal the names of raw values. Of two names for one value the later counts.
pub(super) fn set_labels(signal: &mut Signal, named: impl IntoIterator<Item = (Num, String)>) {
    let label = |(raw, name): (Num, String)| Label { value: signal.physical(raw), name: name.trim().to_owned() };
    let mut labels: Vec<_> = named.into_iter().map(label).collect();
    labels.reverse();
    labels.sort_by_key(|label| label.value);
    labels.dedup_by_key(|label| label.value);
    signal.labels = labels;
}

/// A period in milliseconds. Zero stands for a message that is not sent cyclically.
pub(super) fn cycle_time(millis: Num) -> Option<Duration> {
    Duration::from_seconds(millis * Num::ratio(1, 1000)).filter(|time| *time > Duration::ZERO)
}

/// A stretch of raw values with one linear scaling.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub low: Option<Num>,
    pub high: Option<Num>,
    pub factor: Num,
    pub offset: Num,
}

impl Segment {
    fn physical(self, raw: Num) -> Num {
        raw * self.factor + self.offset
    }

    /// How many raw values it has.
    fn size(&self) -> Option<Num> {
        Some(self.high? - self.low? + Num::ONE)
    }

    fn holds(self, raw: Num) -> bool {
        self.low.is_none_or(|low| low <= raw) && self.high.is_none_or(|high| raw <= high)
    }
}

/// How raw values become physical ones, where a database may scale in pieces.
#[derive(Clone, Default)]
pub(super) struct Conversion {
    pub segments: Vec<Segment>,
    /// The names of raw values.
    pub labels: Vec<(Num, String)>,
    /// Whether a part of it is missing or follows a formula that is not linear.
    pub is_unknown: bool,
}

impl Conversion {
    /// The least and the greatest physical value, if every segment has both ends.
    fn range(&self) -> Option<(Num, Num)> {
        let ends = self.segments.iter().flat_map(|part| [part.low, part.high].map(|raw| Some(part.physical(raw?))));
        let ends: Vec<Num> = ends.collect::<Option<_>>()?;
        Some((*ends.iter().min()?, *ends.iter().max()?))
    }

    /// Leaves out the few raw values beside the main segment that a database sets aside as reserved or undefined.
    fn drop_reserved(&mut self) {
        let Some(main) = self.segments.iter().copied().max_by_key(Segment::size) else { return };
        let is_reserved = |segment: &Segment| {
            let is_few = segment.size().zip(main.size()).is_some_and(|(size, most)| size * Num::int(16) < most);
            is_few && (segment.factor, segment.offset) == (Num::ONE, Num::ZERO)
        };
        if (main.factor, main.offset) != (Num::ONE, Num::ZERO) {
            self.segments.retain(|segment| !is_reserved(segment));
        }
    }

    /// Gives a signal its scaling, labels and start value, and a range unless it has one.
    pub(super) fn apply(mut self, signal: &mut Signal, bits: u32, coding: Coding, raw_initial: Option<Num>) {
        self.drop_reserved();
        if let Some((min, max)) = self.range().filter(|_| !self.is_unknown) {
            (signal.min, signal.max) = (signal.min.or(Some(min)), signal.max.or(Some(max)));
        }
        let mut scalings = self.segments.iter().map(|segment| (segment.factor, segment.offset));
        let first = scalings.next().unwrap_or((Num::ONE, Num::ZERO));
        if !self.is_unknown && scalings.all(|scaling| scaling == first) {
            signal.scaling = Some(first);
            apply_coding(signal, bits, coding);
            signal.initial = raw_initial.map(|raw| from_raw(signal, raw));
            set_labels(signal, self.labels);
            settle_enumeration(signal);
            return;
        }
        // With no one scaling, bits cannot be decoded, and a label's raw number could be mistaken for a physical one.
        signal.layout = None;
        signal.initial = raw_initial
            .filter(|_| !self.is_unknown)
            .and_then(|raw| Some(self.segments.iter().find(|segment| segment.holds(raw))?.physical(raw)));
        signal.labels = self.labels.into_iter().map(|(_, name)| Label { value: Num::symbol(&name), name }).collect();
    }
}

/// A count or a position, in decimal or hexadecimal.
pub(super) fn whole(text: &str) -> Option<u32> {
    u32::try_from(Num::parse(text)?.to_integer()?).ok()
}

/// The ends of a path that also find it: `Door.IsOpen` and `IsOpen` for `Cabin.Door.IsOpen`.
pub(super) fn tails(path: &str) -> Vec<String> {
    let starts = path.match_indices(['.', ':']).map(|(at, _)| &path[at + 1..]);
    starts.filter(|tail| !tail.is_empty() && !tail.starts_with(':')).map(str::to_owned).collect()
}
