//! Comparisons, ranges and choices among values.

use super::value::Target;
use super::{Parse, Parser, Says, cheapest};
use crate::class::{Class, Classes};
use crate::token::Tokens;
use shall_core::rule::{Constraint, Expr, Operator};
use shall_core::{Comparer, Num};

const COMPARERS: [(Class, Comparer); 6] = [
    (Class::CompareAtLeast, Comparer::AtLeast),
    (Class::CompareAtMost, Comparer::AtMost),
    (Class::CompareNotEqual, Comparer::NotEqual),
    (Class::CompareGreater, Comparer::Greater),
    (Class::CompareLess, Comparer::Less),
    (Class::CompareEqual, Comparer::Equal),
];

impl Parser<'_> {
    fn comparer(&self, at: usize) -> Option<(Comparer, usize)> {
        COMPARERS
            .into_iter()
            .filter_map(|(class, comparer)| Some((comparer, self.tokens.phrase(at, class)?)))
            .max_by_key(|(_, end)| *end)
    }

    /// "more than 5 K below the setpoint", "5 K or more above it".
    fn relative(&self, at: usize, bound: Option<Comparer>, target: Target) -> Vec<Parse<Constraint>> {
        const SIDES: Classes = Classes::of(&[Class::CompareGreater, Class::CompareLess]);
        let mut found = Vec::new();
        if !(at + 1..self.tokens.len()).any(|at| self.tokens.opens(at, &SIDES)) {
            return found;
        }
        for amount in self.amounts(at, target).into_iter().filter(|amount| amount.value.constant().is_some()) {
            let trail = self.tokens.phrase(amount.end, Class::OrMore).filter(|_| bound.is_none());
            let bound = trail.map(|_| Comparer::AtLeast).or(bound).unwrap_or(Comparer::Equal);
            let Some((side @ (Comparer::Greater | Comparer::Less), start)) = self.comparer(trail.unwrap_or(amount.end))
            else {
                continue;
            };
            for base in self.values(start, target) {
                found.push(Parse::new(
                    beyond(base.value, side, bound, amount.value.clone()),
                    base.end,
                    amount.cost + base.cost,
                ));
            }
        }
        found
    }

    /// A comparison with a known comparer: "5 km/h", or "the setpoint by more than 5 K".
    pub(super) fn compared(&self, comparer: Comparer, at: usize, target: Target) -> Vec<Parse<Constraint>> {
        let mut found = Vec::new();
        // "more than ±10°" is beyond it on either side.
        for size in self.tokens.any_of(at, &["±"]).into_iter().flat_map(|start| self.amounts(start, target)) {
            let inside = around(&Expr::Number(Num::ZERO), &size.value);
            let range = [(Comparer::Greater, inside.negated()), (Comparer::AtMost, inside)]
                .into_iter()
                .find(|(known, _)| *known == comparer);
            found.extend(range.map(|(_, range)| Parse::new(range, size.end, size.cost)));
        }
        for base in self.values(at, target) {
            if let (Some(by), Comparer::Greater | Comparer::Less) = (self.tokens.any_of(base.end, &["by"]), comparer) {
                let (bound, start) = self.comparer(by).unwrap_or((Comparer::AtLeast, by));
                for amount in self.amounts(start, target) {
                    let end = self.tokens.skip(amount.end, Class::OrMore);
                    found.push(Parse::new(
                        beyond(base.value.clone(), comparer, bound, amount.value),
                        end,
                        base.cost + amount.cost,
                    ));
                }
            }
            found.push(base.map(|value| Constraint::Compare(comparer, value)));
        }
        found
    }

    /// "between 1 and 5", "in the range 1..5", "1 to 5", "within 2 K of the setpoint".
    fn ranges(&self, at: usize, target: Target) -> Vec<Parse<Constraint>> {
        let tokens = self.tokens;
        let mut found = Vec::new();
        let opens = tokens
            .phrases(at, Class::Range)
            .map(|start| (start, false))
            .chain(tokens.phrases(at, Class::RangeOutside).map(|start| (start, true)));
        for (start, outside) in opens.chain([(at, tokens.word(at.wrapping_sub(1)) == "outside")]) {
            // "within ±1°" lies around zero.
            let sizes = tokens.any_of(start, &["±"]).filter(|_| start > at).into_iter();
            for size in sizes.flat_map(|start| self.amounts(start, target)) {
                let range = around(&Expr::Number(Num::ZERO), &size.value);
                found.push(Parse::new(if outside { range.negated() } else { range }, size.end, size.cost + 2));
            }
            let open = tokens.skip_any(start, &["[", "("]);
            let has_end = (open + 1..tokens.len()).any(|at| tokens.phrase(at, Class::RangeTo).is_some());
            for low in if has_end { self.expressions(open, target, 1) } else { Vec::new() } {
                let is_loose = matches!(tokens.word(low.end), "and" | ",")
                    && (start == at || ["in", "from"].contains(&tokens.word(start - 1)))
                    && open == start;
                for high in tokens
                    .phrase(low.end, Class::RangeTo)
                    .filter(|_| !is_loose)
                    .into_iter()
                    .flat_map(|next| self.expressions(next, target, 1))
                {
                    let is_ordered = low
                        .value
                        .constant()
                        .zip(high.value.constant())
                        .is_none_or(|(low, high)| low <= high && !high.is_symbol());
                    let is_numeric =
                        self.quantity(high.end - 1).is_some() || (start > at && tokens.word(start - 1) != "from");
                    let end = tokens.skip(
                        tokens.skip_any(high.end, if open > start { &["]", ")"] } else { &[] }),
                        Class::RangeClosed,
                    );
                    let range = Constraint::Between(low.value.clone(), high.value);
                    found.extend(
                        (is_ordered && is_numeric).then(|| {
                            Parse::new(if outside { range.negated() } else { range }, end, low.cost + high.cost)
                        }),
                    );
                }
            }
        }
        for amount in tokens
            .any_of(at, &["within"])
            .into_iter()
            .flat_map(|start| self.amounts(tokens.skip_any(start, &["±"]), target))
        {
            for base in tokens
                .any_of(amount.end, &["of", "around", "from"])
                .into_iter()
                .flat_map(|start| self.values(start, target))
            {
                found.push(Parse::new(around(&base.value, &amount.value), base.end, amount.cost + base.cost));
            }
        }
        found
    }

    /// A word for a state, such as "open" or "switched off".
    fn states(&self, at: usize, target: Target) -> Vec<Parse<Constraint>> {
        let tokens = self.tokens;
        let mut found = Vec::new();
        for start in self.value_starts(at, Some(target)) {
            for end in (start + 1..=tokens.len().min(start + 3))
                .take_while(|&end| tokens[end - 1].is_word())
                .filter(|&end| tokens[end - 1].raw.is_none() || self.signal(target).labels.is_empty())
            {
                if let Some((constraint, cost)) = self.lexicon.state(target.signal, self.words(start..end)) {
                    // "the stopped state" is a label of something, and no way of saying "off".
                    let is_label = self.lexicon.label(target.signal, self.words(start..end)).is_some()
                        || ["on", "off", "active", "inactive", "high", "low"].contains(&tokens.word(end - 1));
                    if !is_label && ["state", "mode"].contains(&tokens.word(end)) {
                        continue;
                    }
                    found.extend(
                        self.value_ends(end, target, false)
                            .into_iter()
                            .map(|last| Parse::new(constraint.clone(), last, cost + u32::from(last > end))),
                    );
                }
            }
        }
        found
    }

    /// One value, or several with "or" between them.
    fn choices(&self, at: usize, target: Target) -> Vec<Parse<Constraint>> {
        let tokens = self.tokens;
        let single = |at: usize| {
            let mut found = Vec::new();
            for value in self.values(at, target) {
                found.push(value.map(|value| Constraint::Compare(Comparer::Equal, value)));
            }
            found.append(&mut self.states(at, target));
            cheapest(found)
        };
        let members = |constraint: &Constraint| match constraint {
            Constraint::Compare(Comparer::Equal, value) => Some(vec![value.clone()]),
            Constraint::OneOf(values) => Some(values.clone()),
            _ => None,
        };
        let start = tokens.skip_any(at, &["either", "neither"]);
        let mut found = if start == at { single(at) } else { Vec::new() };
        let goes_on = |list: &&Parse<Constraint>| {
            matches!(tokens.word(list.end), "," | "/") || tokens.phrase(list.end, Class::Or).is_some()
        };
        let mut lists: Vec<_> =
            if start == at { found.iter().filter(goes_on).cloned().collect() } else { single(start) };
        while let Some(list) = lists.pop().filter(|_| found.len() < 64) {
            let comma = tokens.skip_any(list.end, &[",", "/"]);
            let joint = tokens.phrase(comma, Class::Or).unwrap_or(comma);
            let is_last = joint > comma || tokens.word(list.end) == "/";
            for next in if joint > list.end { single(tokens.skip_any(joint, &["in", "to"])) } else { Vec::new() } {
                let Some((before, more)) = members(&list.value).zip(members(&next.value)) else { continue };
                let longer = Parse::new(Constraint::OneOf([before, more].concat()), next.end, list.cost + next.cost);
                found.extend(is_last.then(|| {
                    longer.clone().map(|list| if tokens.word(at) == "neither" { list.negated() } else { list })
                }));
                lists.push(longer);
            }
        }
        found
    }

    /// Everything that can be said of a signal's value.
    pub(super) fn constraints(&self, at: usize, target: Target) -> Vec<Parse<Says>> {
        self.constraints.get((at, target), || self.find_constraints(at, target))
    }

    fn find_constraints(&self, at: usize, target: Target) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let mut compares = self.ranges(at, target);
        let mut states = Vec::new();
        let starts = self.value_starts(at, Some(target));
        for (comparer, start) in starts.iter().filter_map(|&start| self.comparer(start)) {
            match comparer {
                Comparer::Equal => compares.extend(self.exactly(start, target)),
                Comparer::NotEqual => compares.extend(
                    self.choices(start, target).into_iter().map(|choice| choice.map(|choice| choice.negated())),
                ),
                _ => compares.extend(self.compared(comparer, start, target).into_iter().chain(self.relative(
                    start,
                    Some(comparer),
                    target,
                ))),
            }
        }
        compares.extend(self.relative(at, None, target));
        for least in
            tokens.any_of(at, &["from"]).into_iter().flat_map(|start| self.compared(Comparer::AtLeast, start, target))
        {
            compares
                .extend(tokens.any_of(least.end, &["upwards", "upward", "onwards"]).map(|end| Parse { end, ..least }));
        }
        for choice in self.exactly(at, target) {
            let trails = [(Class::OrMore, Comparer::AtLeast), (Class::OrLess, Comparer::AtMost)]
                .into_iter()
                .filter_map(|(class, comparer)| Some((comparer, tokens.phrase(choice.end, class)?)));
            if let Constraint::Compare(Comparer::Equal, value) = &choice.value {
                let is_closed = |end: usize| self.values(tokens.skip_any(end, &["than"]), target).is_empty();
                compares.extend(
                    trails.filter(|(_, end)| is_closed(*end)).map(|(comparer, end)| {
                        Parse::new(Constraint::Compare(comparer, value.clone()), end, choice.cost)
                    }),
                );
            }
            if starts.iter().any(|&start| self.signed(start).is_some()) {
                compares.push(choice)
            } else {
                states.push(choice)
            }
        }
        let compares = compares.into_iter().map(|parse| parse.map(Says::Compares));
        cheapest(states.into_iter().map(|parse| parse.map(Says::Is)).chain(compares).collect())
    }

    /// Choices, with a tolerance where one is given.
    fn exactly(&self, at: usize, target: Target) -> Vec<Parse<Constraint>> {
        let mut found = self.choices(at, target);
        let tolerant: Vec<_> = found.iter().filter(|choice| self.tolerance(choice.end).is_some()).cloned().collect();
        for choice in tolerant {
            let (Constraint::Compare(Comparer::Equal, value), Some((tolerance, end))) =
                (&choice.value, self.tolerance(choice.end))
            else {
                continue;
            };
            let is_share = tolerance.unit.is_some_and(|unit| unit.symbol() == "%") && self.signal(target).unit != "%";
            let amount = match is_share {
                true => Some(Expr::binary(
                    Operator::Multiply,
                    value.clone(),
                    Expr::Number(tolerance.value.percent_of(Num::ONE)),
                )),
                false => self.in_unit(tolerance, target.difference()).map(Expr::Number),
            };
            found.extend(amount.map(|amount| Parse::new(around(value, &amount), end, choice.cost)));
        }
        found
    }
}

/// The values on one `side` of `base` whose distance from it is `bound` `amount`.
fn beyond(base: Expr, side: Comparer, bound: Comparer, amount: Expr) -> Constraint {
    match side {
        Comparer::Greater => Constraint::Compare(bound, Expr::binary(Operator::Add, base, amount)),
        _ => Constraint::Compare(bound.mirrored(), Expr::binary(Operator::Subtract, base, amount)),
    }
}

pub(super) fn around(centre: &Expr, amount: &Expr) -> Constraint {
    let amount = amount.constant().map_or_else(|| amount.clone(), |amount| Expr::Number(amount.abs()));
    let [low, high] =
        [Operator::Subtract, Operator::Add].map(|operator| Expr::binary(operator, centre.clone(), amount.clone()));
    Constraint::Between(low, high)
}
