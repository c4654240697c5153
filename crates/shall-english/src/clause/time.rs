//! Phrases of time, and of flashing.

use shall_core::rule::{Bound, Flashing};
use shall_core::{Duration, Num, Quantity, Unit};

use super::{Parse, Parser};
use crate::class::Class;
use crate::token::{Tokens, word_runs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Time {
    Immediately,
    Within(Duration),
    /// With its tolerance.
    After(Duration, Option<Duration>),
    For(Option<Bound>, Duration, Option<Duration>),
    /// A time with no word before it, as in "5 s after the door closes".
    Bare(Duration, Option<Duration>),
}

fn hertz(quantity: Quantity) -> Option<Num> {
    quantity.unit?.convert(quantity.value, Unit::named("Hz")?)
}

impl Parser<'_> {
    pub(crate) fn quantity(&self, at: usize) -> Option<Quantity> {
        self.tokens.get(at)?.quantity
    }

    pub(crate) fn duration(&self, at: usize) -> Option<(Duration, usize)> {
        let tokens = self.tokens;
        let time = |quantity: Quantity| Duration::new(quantity.value, quantity.unit?);
        let worded = |at: usize, value| {
            Some((
                time(Quantity {
                    value,
                    unit: Some(tokens.word(at)).filter(|word| word.len() > 3).and_then(Unit::named),
                })?,
                at + 1,
            ))
        };
        match (tokens.word(at), tokens.word(at + 1)) {
            ("half", "a" | "an") => worded(at + 2, Num::ratio(1, 2)),
            ("a" | "an", _) if let Some(found) = worded(at + 1, Num::ONE) => Some(found),
            _ if let Some(found) = self.quantity(at).and_then(time) => Some((found, at + 1)),
            _ => {
                let start = self.lexicon.has_constants().then(|| tokens.skip(at, Class::Determiner))?;
                word_runs(tokens, start, 4)
                    .find_map(|end| Some((time(self.lexicon.constant(self.words(start..end))?.1)?, end)))
            }
        }
    }

    /// The position after a tolerance such as "± 2" or "(± 10 %)", and its quantity.
    pub(super) fn tolerance(&self, at: usize) -> Option<(Quantity, usize)> {
        let tokens = self.tokens;
        let start = tokens.phrase(tokens.skip_any(at, &["(", ","]), Class::Tolerance)?;
        let end = if tokens.word(at) == "(" { tokens.any_of(start + 1, &[")"])? } else { start + 1 };
        Some((self.quantity(start)?, end))
    }

    /// A duration with its tolerance. In "5 ± 0.5 s" both share the unit.
    fn tolerant_duration(&self, at: usize) -> Option<(Duration, Option<Duration>, usize)> {
        let shared = || Some((Duration::new(self.quantity(at)?.value, self.tolerance(at + 1)?.0.unit?)?, at + 1));
        let (time, end) = self.duration(at).or_else(shared)?;
        let Some((tolerance, end)) = self.tolerance(end) else { return Some((time, None, end)) };
        let tolerance = match tolerance.unit? {
            unit if unit.symbol() == "%" => time.times(tolerance.value.percent_of(Num::ONE)),
            unit => Duration::new(tolerance.value, unit)?,
        };
        Some((time, Some(tolerance), end))
    }

    fn bound(&self, at: usize) -> Option<(Bound, usize)> {
        let classes = [
            (Class::CompareAtLeast, Bound::AtLeast),
            (Class::CompareAtMost, Bound::AtMost),
            (Class::CompareGreater, Bound::MoreThan),
            (Class::CompareLess, Bound::LessThan),
        ];
        let no_longer = (["no", "not"].contains(&self.tokens.word(at)) && self.tokens.word(at + 1) == "longer")
            .then(|| (Bound::AtMost, self.tokens.skip_any(at + 2, &["than"])));
        no_longer
            .or_else(|| classes.into_iter().find_map(|(class, bound)| Some((bound, self.tokens.phrase(at, class)?))))
    }

    /// Every phrase of time that begins at a position.
    pub(crate) fn times(&self, at: usize) -> &[Parse<Time>] {
        self.once(at, |found| &found.times, || self.find_times(at))
    }

    fn find_times(&self, at: usize) -> Vec<Parse<Time>> {
        let tokens = self.tokens;
        let mut found: Vec<_> = tokens
            .phrase(at, Class::Immediately)
            .map(|end| Parse::new(Time::Immediately, end, 0))
            .into_iter()
            .collect();
        let near = tokens
            .iter()
            .skip(at)
            .take(10)
            .any(|token| token.quantity.is_some() || ["second", "minute", "hour"].contains(&token.lower));
        if !near && !self.lexicon.has_constants() {
            return found;
        }
        for start in tokens.phrases(at, Class::TimeWithin) {
            let start = self.bound(start).filter(|(bound, _)| bound.is_brief()).map_or(start, |(_, end)| end);
            found.extend(
                self.duration(start)
                    .map(|(time, end)| Parse::new(Time::Within(time), tokens.skip(end, Class::TimeLatest), 0)),
            );
        }
        for (time, tolerance, end) in
            tokens.phrases(at, Class::TimeAfter).filter_map(|start| self.tolerant_duration(start))
        {
            found.push(match tokens.phrase(end, Class::TimeLatest) {
                Some(end) => Parse::new(Time::Within(time), end, 0),
                None => Parse::new(Time::After(time, tolerance), tokens.skip(end, Class::TimeAfterTrail), 0),
            });
        }
        let outer = self.bound(tokens.skip_any(at, &["of"]));
        for start in tokens.phrases(outer.map_or(at, |(_, end)| end), Class::TimeFor).chain(outer.map(|(_, end)| end)) {
            let inner = self.bound(start).filter(|_| outer.is_none());
            let Some((time, tolerance, end)) = self.tolerant_duration(inner.map_or(start, |(_, end)| end)) else {
                continue;
            };
            let trails = [(Class::OrMore, Bound::AtLeast), (Class::OrLess, Bound::AtMost)]
                .into_iter()
                .find_map(|(class, bound)| Some((bound, tokens.phrase(end, class)?)));
            let bound = outer.or(inner).or(trails).map(|(bound, _)| bound);
            // With no "for", "at most 100 ms after" is a deadline, and "longer than 2 s" a duration.
            let is_remark = ["max", "maximum"].contains(&tokens.word(at)) && end == tokens.len();
            let is_deadline = outer.is_some_and(|(bound, after)| bound.is_brief() && after == start)
                && (is_remark || tokens.phrase(end, Class::TimeOf).is_some());
            let time = if is_deadline { Time::Within(time) } else { Time::For(bound, time, tolerance) };
            found.push(Parse::new(time, trails.map_or(end, |(_, end)| end), u32::from(outer.is_some())));
        }
        if let Some((time, tolerance, end)) = self.tolerant_duration(at) {
            found.extend(
                tokens.phrase(end, Class::TimeAfterTrail).map(|end| Parse::new(Time::After(time, tolerance), end, 0)),
            );
            found.extend(
                tokens.any_of(end, &["after", "following"]).map(|_| Parse::new(Time::Bare(time, tolerance), end, 0)),
            );
        }
        found
    }

    /// A rate with its tolerance, in flashes a second.
    fn rate(&self, at: usize) -> Option<(Num, Option<Num>, usize)> {
        let tokens = self.tokens;
        let quantity = self.quantity(at)?;
        let (tolerance, end) = self.tolerance(at + 1).map_or((None, at + 1), |(tolerance, end)| (Some(tolerance), end));
        let per = tokens
            .phrase(end, Class::FlashPer)
            .and_then(|unit| Some((Duration::new(Num::ONE, Unit::named(tokens.word(unit))?)?.seconds(), unit + 1)));
        let in_hertz = |value: Num| match per {
            Some((seconds, _)) => value.over(seconds),
            None => hertz(Quantity { value, unit: quantity.unit.or(tolerance.and_then(|tolerance| tolerance.unit)) }),
        };
        let rate = in_hertz(quantity.value).filter(|rate| *rate > Num::ZERO)?;
        let is_share = |tolerance: &Quantity| tolerance.unit.is_some_and(|unit| unit.symbol() == "%");
        let tolerance = tolerance.and_then(|tolerance| {
            if is_share(&tolerance) { Some(tolerance.value.percent_of(rate)) } else { in_hertz(tolerance.value) }
        });
        Some((rate, tolerance.filter(|tolerance| *tolerance > Num::ZERO), per.map_or(end, |(_, end)| end)))
    }

    /// Takes one phrase about a flashing into it, and returns the position after the phrase.
    pub(crate) fn flashing_part(&self, at: usize, flashing: &mut Flashing) -> Option<usize> {
        let tokens = self.tokens;
        let positive = |at: usize| self.quantity(at).map(|quantity| quantity.value).filter(|value| *value > Num::ZERO);
        if let Some((rate, tolerance, end)) =
            tokens.phrases(at, Class::FlashRate).chain([at]).find_map(|start| self.rate(start))
        {
            (flashing.rate, flashing.tolerance) = (Some(rate), tolerance);
            return Some(end);
        }
        if let Some((period, end)) = tokens.phrase(at, Class::FlashPeriod).and_then(|start| self.duration(start)) {
            flashing.rate = Some(Num::ONE.over(period.seconds())?);
            return Some(end);
        }
        if let Some(start) = tokens
            .phrases(at, Class::FlashRatio)
            .chain(tokens.phrase(at, Class::FlashRate))
            .find(|&start| tokens.word(start + 1) == ":")
        {
            flashing.ratio = Some((positive(start)?, positive(start + 2)?));
            return Some(
                tokens
                    .phrases(start + 3, Class::FlashRatio)
                    .find(|&end| tokens.word(end - 1) == "ratio")
                    .unwrap_or(start + 3),
            );
        }
        if let Some(end) = tokens.phrase(at, Class::FlashEven) {
            flashing.ratio = Some((Num::ONE, Num::ONE));
            return Some(end);
        }
        let lead = tokens.skip_any(tokens.skip_any(at, &["with", "at"]), &["a"]);
        let duty = tokens
            .phrase(at, Class::FlashDuty)
            .map(|start| (start, start + 1))
            .or_else(|| Some((lead, tokens.phrase(lead + 1, Class::FlashDuty)?)));
        if let Some((ratio, end)) = duty.and_then(|(number, end)| Some((self.duty(number)?, end))) {
            flashing.ratio = Some(ratio);
            return Some(end);
        }
        if let Some((bright, end)) = self.duration(lead).filter(|(_, end)| tokens.word(*end) == "on") {
            let (dark, end) = self
                .duration(tokens.skip_any(end + 1, &[",", "and", "/"]))
                .filter(|(_, end)| tokens.word(*end) == "off")?;
            let smaller = bright.min(dark).seconds();
            flashing.ratio = Some((bright.seconds().over(smaller)?, dark.seconds().over(smaller)?));
            flashing.rate = flashing.rate.or(Num::ONE.over((bright + dark).seconds()));
            return Some(end + 1);
        }
        let start = tokens.skip_any(tokens.skip_any(at, &["for"]), &["exactly"]);
        let (count, end) = match tokens.word(start) {
            "once" if tokens.get(start + 1).is_none_or(|next| !next.is(Class::Determiner)) => (Num::ONE, start + 1),
            "twice" => (Num::int(2), start + 1),
            _ => (positive(start)?, tokens.phrase(start + 1, Class::FlashCount)?),
        };
        match tokens
            .any_of(end, &["per", "a"])
            .and_then(|unit| Duration::new(Num::ONE, Unit::named(tokens.word(unit))?))
        {
            Some(period) => {
                flashing.rate = count.over(period.seconds());
                Some(end + 2)
            }
            None => {
                flashing.count = Some(u32::try_from(count.to_integer()?).ok()?);
                Some(end)
            }
        }
    }

    /// What follows "the ratio is", "the frequency is" or "the duty cycle is".
    pub(crate) fn flashing_value(&self, at: usize, property: &str) -> Option<Parse<Flashing>> {
        let tokens = self.tokens;
        let positive = |at: usize| self.quantity(at).map(|quantity| quantity.value).filter(|value| *value > Num::ZERO);
        let start =
            if tokens.word(at + 1) == "to" && ["bright", "on"].contains(&tokens.word(at)) { at + 3 } else { at };
        let (flashing, end) = match property {
            "ratio" => (
                Flashing {
                    ratio: Some((positive(start)?, positive(tokens.any_of(start + 1, &[":"])?)?)),
                    ..Flashing::default()
                },
                start + 3,
            ),
            "cycle" => (Flashing { ratio: Some(self.duty(at)?), ..Flashing::default() }, at + 1),
            _ => self
                .rate(at)
                .map(|(rate, tolerance, end)| (Flashing { rate: Some(rate), tolerance, ..Flashing::default() }, end))?,
        };
        Some(Parse::new(flashing, end, 0))
    }

    /// The ratio that a duty cycle in per cent amounts to.
    fn duty(&self, at: usize) -> Option<(Num, Num)> {
        let bright = self.quantity(at).filter(|quantity| quantity.unit.is_some_and(|unit| unit.symbol() == "%"))?.value;
        let dark = Num::int(100) - bright;
        let smaller = Some(bright.min(dark)).filter(|smaller| *smaller > Num::ZERO)?;
        bright.over(smaller).zip(dark.over(smaller))
    }

    /// The ways in which a flashing is described from a position on: with none, some or all of its phrases.
    pub(crate) fn flashings(&self, mut at: usize) -> Vec<Parse<Flashing>> {
        let tokens = self.tokens;
        let mut flashing = Flashing::default();
        let mut found = vec![Parse::new(flashing.clone(), at, 0)];
        loop {
            let open = tokens.skip(tokens.skip_any(at, &[",", "and", "("]), Class::Adverb);
            let Some(mut end) = self.flashing_part(open, &mut flashing) else { return found };
            if tokens.word(at) == "(" {
                end = tokens.skip_any(end, &[")"]);
            }
            at = end;
            found.push(Parse::new(flashing.clone(), at, 0));
        }
    }
}
