//! Finds every phrase of a sentence, from its last word to its first.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::functions::Context;
use super::grammar::{Choice, GRAMMAR, Marks, Rule, Symbol};
use super::value::Value;

/// How many phrases may be put together for one sentence before it is left unread.
const MAX_PHRASES: usize = 60_000;
/// The same for the sum of their meanings' weights.
const MAX_WEIGHT: usize = 6_000_000;

/// A phrase, of which the chart knows the start.
#[derive(Clone, Debug)]
pub struct Phrase {
    pub symbol: Symbol,
    pub end: usize,
    pub value: Rc<Value>,
    pub marks: Marks,
    /// How unlikely this reading is.
    pub cost: u32,
    /// Which of the possible names it takes for that of the variable.
    pub name: Option<usize>,
}

/// How far a rule has got.
#[derive(Clone, Copy, Default, PartialEq)]
struct Progress {
    end: usize,
    marks: Marks,
    cost: u32,
    name: Option<usize>,
}

impl Progress {
    fn of(phrase: &Phrase) -> Self {
        Self { end: phrase.end, marks: phrase.marks, cost: phrase.cost, name: phrase.name }
    }

    fn then(self, next: Self) -> Option<Self> {
        let is_one_name = self.name.zip(next.name).is_none_or(|(a, b)| a == b);
        let clashes =
            || GRAMMAR.clashes.iter().any(|(first, second)| self.marks & first != 0 && next.marks & second != 0);
        let (marks, cost, name) = (self.marks | next.marks, self.cost + next.cost, self.name.or(next.name));
        (is_one_name && !clashes()).then_some(Self { end: next.end, marks, cost, name })
    }
}

impl Choice {
    fn takes(&self, phrase: &Phrase) -> bool {
        phrase.marks & self.needs == self.needs && phrase.marks & self.refuses == 0
    }
}

pub struct Chart<'a> {
    context: &'a Context,
    /// By their start and symbol.
    phrases: Vec<FxHashMap<Symbol, Vec<Phrase>>>,
    /// From each place, the ways past words that add nothing. Staying there is one.
    skips: Vec<Vec<Progress>>,
    /// Of all meanings that have been put together.
    weight: Cell<usize>,
}

impl<'a> Chart<'a> {
    /// `words` are the phrases that the tokens are by themselves, by their start.
    pub fn of(words: &[Vec<Phrase>], context: &'a Context) -> Option<Self> {
        let skips = (0..=words.len()).map(|end| vec![Progress { end, ..Progress::default() }]).collect();
        let mut chart =
            Self { context, phrases: vec![FxHashMap::default(); words.len() + 1], skips, weight: Cell::new(0) };
        let mut budget = MAX_PHRASES;
        for (start, words) in words.iter().enumerate().rev() {
            chart.fill(start, words.clone(), &mut budget)?;
            let fillers = chart.at(start, "$filler").iter().map(|own| Progress { marks: 0, ..Progress::of(own) });
            let mut skips: Vec<_> =
                fillers.flat_map(|own| chart.skips[own.end].iter().filter_map(move |&more| own.then(more))).collect();
            skips.sort_by_key(|skip| (skip.end, skip.name, skip.cost));
            skips.dedup_by_key(|skip| (skip.end, skip.name));
            chart.skips[start].extend(skips);
        }
        Some(chart)
    }

    fn at(&self, start: usize, category: &str) -> &[Phrase] {
        GRAMMAR.symbol(category).and_then(|symbol| self.phrases[start].get(&symbol)).map_or(&[], Vec::as_slice)
    }

    /// Adds the phrases that begin at a place, the cheapest first.
    fn fill(&mut self, start: usize, mut found: Vec<Phrase>, budget: &mut usize) -> Option<()> {
        let mut open: BinaryHeap<_> = found.iter().enumerate().map(|(at, own)| Reverse((own.cost, at))).collect();
        while let Some(Reverse((_, at))) = open.pop() {
            *budget = budget.checked_sub(1)?;
            let (phrase, known) = (found[at].clone(), found.len());
            let others = self.phrases[start].entry(phrase.symbol).or_default();
            let key = |own: &Phrase| (own.end, own.marks, own.name);
            if others.iter().any(|other| key(other) == key(&phrase) && other.value == phrase.value) {
                continue;
            }
            others.push(phrase.clone());
            for (rule, at, _) in GRAMMAR.openings[phrase.symbol].iter().filter(|(.., choice)| choice.takes(&phrase)) {
                let rule = &GRAMMAR.rules[*rule];
                let absent = rule.elements[..*at].iter().filter(|own| own.has_meaning).count();
                let mut values = vec![&Value::Absent; 1 + absent];
                values.extend(rule.elements[*at].has_meaning.then_some(&*phrase.value));
                self.complete(rule, at + 1, Progress::of(&phrase), &mut values, &mut found);
            }
            (self.weight.get() < MAX_WEIGHT).then_some(())?;
            open.extend(found.iter().enumerate().skip(known).map(|(at, own)| Reverse((own.cost, at))));
        }
        Some(())
    }

    /// Matches the elements of a rule from `at` on, in every way.
    fn complete<'v>(
        &'v self,
        rule: &Rule,
        at: usize,
        done: Progress,
        values: &mut Vec<&'v Value>,
        found: &mut Vec<Phrase>,
    ) {
        let Some(element) = rule.elements.get(at) else {
            let (marks, cost) = (done.marks & rule.keeps | rule.adds, done.cost + rule.cost);
            let phrase = |value| Phrase { symbol: rule.symbol, end: done.end, value, marks, cost, name: done.name };
            let meaning = rule.meaning.evaluate(values, self.context);
            self.weight.set(self.weight.get() + meaning.as_ref().map_or(0, Value::weight));
            return found.extend(meaning.map(Rc::new).map(phrase));
        };
        let mut go_on = |value: &'v Value, done: Progress| {
            let known = values.len();
            values.extend(element.has_meaning.then_some(value));
            if found.len() < MAX_PHRASES && self.weight.get() < MAX_WEIGHT {
                self.complete(rule, at + 1, done, values, found);
            }
            values.truncate(known);
        };
        if element.is_optional {
            go_on(&Value::Absent, done);
        }
        for skipped in self.skips[done.end].iter().filter_map(|&skip| done.then(skip)) {
            for choice in &element.choices {
                let phrases = self.phrases[skipped.end].get(&choice.symbol).into_iter().flatten();
                for phrase in phrases.filter(|phrase| choice.takes(phrase)) {
                    skipped.then(Progress::of(phrase)).into_iter().for_each(|done| go_on(&phrase.value, done));
                }
            }
        }
    }

    /// The phrases of a category that take in the whole sentence.
    pub fn spanning(&self, category: &str) -> Vec<Phrase> {
        let mut found = Vec::new();
        for lead in &self.skips[0] {
            for phrase in self.at(lead.end, category) {
                let ends = self.skips[phrase.end].iter().filter(|skip| skip.end + 1 == self.skips.len());
                let wholes = ends.filter_map(|&skip| lead.then(Progress::of(phrase))?.then(skip));
                found.extend(wholes.map(|whole| Phrase { cost: whole.cost, name: whole.name, ..phrase.clone() }));
            }
        }
        found
    }

    /// What the sentence mentions of a category, if its longest phrases of that category agree.
    pub fn mentioned(&self, category: &str) -> Option<Value> {
        let (mut reach, mut values) = (0, Vec::new());
        for start in 0..self.phrases.len() {
            let longest = self.at(start, category).iter().min_by_key(|own| (Reverse(own.end), own.cost));
            if let Some(phrase) = longest.filter(|own| own.end > reach) {
                reach = phrase.end;
                values.push(&phrase.value);
            }
        }
        values.dedup();
        if let [value] = values[..] { Some((**value).clone()) } else { None }
    }
}
