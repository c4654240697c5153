//! Finds the smallest sets of duties that no system can meet together.

use std::collections::BTreeSet;

use rayon::prelude::*;
use shall_core::rule::Condition;
use shall_core::{Comparer, ValueSet};
use shall_solve::{Answer, Topic, Witness, not};

use super::inquiry::Question;
use super::rulebook::{Duty, DutyId, MAX_PAIRS, Place, Rulebook};

/// For how many conflicts the chain of rules is traced.
const MAX_CHAINS: usize = 200;
/// How many sets of three or more duties are tried for one target.
const MAX_SETS: usize = 50_000;

/// How duties conflict. For one set of duties, only the first kind that fits is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// They apply together and no value meets them all.
    Values,
    /// The second falls due while the response of the first has to go on.
    Overlap,
    /// They start together and want the same, at times that exclude each other.
    Times,
    /// They clash only if two inputs change in the same instant. This is no conflict in the strict sense.
    Race,
}

impl Kind {
    /// The word for it.
    pub fn word(self) -> &'static str {
        ["values", "overlap", "times", "race"][self as usize]
    }
}

/// Responses that cannot all be met.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// How they conflict.
    pub kind: Kind,
    /// The signal or state that they are about.
    pub target: Topic,
    /// The responses. Without any one of them, the rest can be met.
    pub opposed: Vec<Place>,
    /// The responses of other rules that bring the situation about.
    pub chain: Vec<Place>,
    /// All situations in which they conflict; a test that stays out of these meets no such conflict.
    pub situations: Condition,
    /// One of the situations.
    pub witness: Witness,
}

impl Conflict {
    /// The positions of the requirements involved: first the opposed ones, then those of the chain.
    pub fn requirements(&self) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        self.opposed.iter().chain(&self.chain).map(|place| place.requirement).filter(|&at| seen.insert(at)).collect()
    }
}

/// All conflicts of a project.
#[derive(Clone, Debug, Default)]
pub(crate) struct Conflicts {
    /// The conflicts and races, in the order of their first requirements.
    pub found: Vec<Conflict>,
    /// Responses of which it could not be decided whether they conflict, with their target.
    pub undecided: Vec<(Topic, Vec<Place>)>,
}

/// Duties that conflict if the situations exist.
struct Suspicion {
    kind: Kind,
    duties: Vec<DutyId>,
    situations: Vec<Condition>,
}

impl Rulebook<'_> {
    pub(crate) fn conflicts(&self) -> Conflicts {
        let mut all = Conflicts::default();
        let mut suspicions = Vec::new();
        let found: Vec<_> = (0..self.targets.len()).into_par_iter().map(|target| self.suspicions(target)).collect();
        for (target, (found, is_complete)) in self.targets.iter().zip(found) {
            suspicions.extend(found);
            all.undecided.extend((!is_complete).then(|| (target.topic.clone(), self.places(&target.duties[..2]))));
        }
        // Most suspicions fail with no help from other rules, which is far cheaper to find.
        let alone = self.ask(&self.questions(&suspicions, false), |_, inquiry| inquiry.solve().is_unsat());
        let mut suspicions: Vec<_> =
            suspicions.into_iter().zip(alone).filter(|(_, fails)| !fails).map(|(kept, _)| kept).collect();
        suspicions.sort_by(|a, b| {
            (a.duties.iter().min(), a.kind, &a.duties).cmp(&(b.duties.iter().min(), b.kind, &b.duties))
        });
        let answers = self.ask(&self.questions(&suspicions, true), |at, inquiry| match inquiry.solve() {
            Answer::Sat(witness) => Answer::Sat(self.part_of(witness, &suspicions[at], &[])),
            other => other,
        });
        let (mut confirmed, mut witnesses, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (suspicion, answer) in suspicions.into_iter().zip(answers) {
            match answer {
                Answer::Sat(witness) if seen.insert(BTreeSet::from_iter(suspicion.duties.clone())) => {
                    confirmed.push(suspicion);
                    witnesses.push(witness);
                }
                Answer::Unknown => all.undecided.push((self.target_of(&suspicion), self.places(&suspicion.duties))),
                _ => {}
            }
        }
        let traced = self.questions(&confirmed[..confirmed.len().min(MAX_CHAINS)], true);
        let mut chains = self
            .ask(&traced, |at, inquiry| {
                let (links, witness) = self.chain(inquiry, &Condition::All(confirmed[at].situations.clone()))?;
                Some((self.places(&links), self.part_of(witness, &confirmed[at], &links)))
            })
            .into_iter();
        for (suspicion, witness) in confirmed.into_iter().zip(witnesses) {
            let (chain, witness) = chains.next().flatten().unwrap_or((Vec::new(), witness));
            let (target, opposed) = (self.target_of(&suspicion), self.places(&suspicion.duties));
            let situations = Condition::all(suspicion.situations);
            all.found.push(Conflict { kind: suspicion.kind, target, opposed, chain, situations, witness });
        }
        all
    }

    fn places(&self, duties: &[DutyId]) -> Vec<Place> {
        duties.iter().map(|&duty| self.duties[duty].place).collect()
    }

    fn target_of(&self, suspicion: &Suspicion) -> Topic {
        self.duties[suspicion.duties[0]].wanted.target.clone()
    }

    fn questions(&self, suspicions: &[Suspicion], is_chained: bool) -> Vec<Question> {
        let question = |suspicion: &Suspicion| Question {
            conditions: suspicion.situations.clone(),
            subject: self.target_of(suspicion),
            is_chained,
        };
        suspicions.iter().map(question).collect()
    }

    /// What a witness says of the things that a conflict and its chain read.
    fn part_of(&self, mut witness: Witness, suspicion: &Suspicion, links: &[DutyId]) -> Witness {
        let links =
            links.iter().map(|&link| &self.duties[link]).flat_map(|link| [link.applies.clone(), link.wanted.met()]);
        witness.keep_only(&Condition::All(suspicion.situations.iter().cloned().chain(links).collect()));
        witness
    }

    /// The suspicions on one target, and whether those are all.
    fn suspicions(&self, target: usize) -> (Vec<Suspicion>, bool) {
        let (ids, mut found) = (&self.targets[target].duties, Vec::new());
        for &a in ids {
            self.duties[a].rivals.iter().for_each(|(b, clash)| found.extend(self.at_once(vec![a, *b], clash)));
            let timing = &self.duties[a].rule.timing;
            if (timing.lasting.is_some() || timing.until.is_some() || timing.after.is_some())
                && found.len() <= MAX_PAIRS
            {
                let others = ids.iter().filter(|&&b| b != a);
                found.extend(others.flat_map(|&b| [self.overlap(a, b), self.times(a, b)]).flatten());
            }
        }
        let is_complete = found.len() <= MAX_PAIRS && !self.targets[target].is_crowded;
        let (sets, has_all_sets) = self.excluding_sets(target);
        found.extend(sets.into_iter().flat_map(|set| self.at_once(set, &Condition::ALWAYS)));
        (found, is_complete && has_all_sets)
    }

    /// Duties that clash wherever they stand together: with one input changing at a time, or else as a race.
    fn at_once(&self, ids: Vec<DutyId>, clash: &Condition) -> Vec<Suspicion> {
        let duties: Vec<&Duty> = ids.iter().map(|&id| &self.duties[id]).collect();
        let pairs = || duties.iter().enumerate().flat_map(|(at, a)| duties[..at].iter().map(move |b| (*a, *b)));
        if pairs().any(|(a, b)| a.takes_turns_with(b)) {
            return Vec::new();
        }
        let together: Vec<Condition> = duties.iter().map(|duty| duty.stands.clone()).chain([clash.clone()]).collect();
        let apart: Vec<Condition> = pairs().flat_map(|(a, b)| self.coincidences(a, b)).map(not).collect();
        let can_race = !apart.is_empty() && duties.iter().all(|duty| duty.rule.timing.after.is_none());
        let strict =
            Suspicion { kind: Kind::Values, duties: ids.clone(), situations: [&together[..], &apart].concat() };
        let race = can_race.then_some(Suspicion { kind: Kind::Race, duties: ids, situations: together });
        [strict].into_iter().chain(race).collect()
    }

    fn overlap(&self, first: DutyId, second: DutyId) -> Option<Suspicion> {
        let (a, b) = (&self.duties[first], &self.duties[second]);
        let (going_on, clash) = (self.interruption(a, b)?, a.wanted.clash(&b.wanted, self.signals)?);
        let can_begin = !self.solver.solve(std::slice::from_ref(&a.applies)).is_unsat();
        let situations = vec![going_on, b.stands.clone(), clash];
        can_begin.then_some(Suspicion { kind: Kind::Overlap, duties: vec![first, second], situations })
    }

    fn times(&self, first: DutyId, second: DutyId) -> Option<Suspicion> {
        let (a, b) = (&self.duties[first], &self.duties[second]);
        (a.is_out_of_step_with(b) && b.wanted.is_within(&a.wanted)).then(|| Suspicion {
            kind: Kind::Times,
            duties: vec![first, second],
            situations: vec![a.stands.clone(), b.stands.clone()],
        })
    }

    /// The smallest sets of three or more duties whose constant values have nothing in common, and whether those are all.
    fn excluding_sets(&self, target: usize) -> (Vec<Vec<DutyId>>, bool) {
        let Topic::Signal(id) = self.targets[target].topic else { return (Vec::new(), true) };
        let signal = &self.signals[id];
        let with_values = |&id: &DutyId| Some((id, self.duties[id].wanted.values.as_ref()?));
        let mut wide: Vec<(DutyId, &ValueSet)> = self.targets[target].duties.iter().filter_map(with_values).collect();
        wide.retain(|(_, values)| !values.is_empty() && values.single().is_none());
        // Intervals that meet two at a time all share a point, so only values with a hole can make such a set.
        let has_hole = |values: &ValueSet| {
            let ends = [(Comparer::Greater, values.lowest()), (Comparer::Less, values.highest())];
            let sides = ends.into_iter().filter_map(|(comparer, end)| Some(ValueSet::compared(comparer, end?)));
            values.highest().is_some_and(shall_core::Num::is_symbol)
                || !signal
                    .restrict(&sides.fold(ValueSet::all(), |hull, side| hull.intersection(&side)))
                    .is_subset(values)
        };
        if !wide.iter().any(|(_, values)| has_hole(values)) {
            return (Vec::new(), true);
        }
        let common = |members: &mut dyn Iterator<Item = &usize>| {
            members.fold(signal.domain(), |left, &at| left.intersection(wide[at].1))
        };
        let (mut sets, mut pending, mut tried) = (Vec::new(), vec![(Vec::new(), signal.domain())], 0);
        while let Some((members, left)) = pending.pop().filter(|_| tried <= MAX_SETS) {
            for next in members.last().map_or(0, |last| last + 1)..wide.len() {
                tried += 1;
                let meets =
                    |&member: &usize| self.duties[wide[member].0].extent.overlaps(&self.duties[wide[next].0].extent);
                if left.is_subset(wide[next].1) || !members.iter().all(meets) {
                    continue;
                }
                let (members, left) = ([&members[..], &[next]].concat(), left.intersection(wide[next].1));
                let is_needed =
                    |spared: &usize| !common(&mut members.iter().filter(|&member| member != spared)).is_empty();
                if !left.is_empty() {
                    pending.push((members, left));
                } else if members.len() > 2 && members.iter().all(is_needed) {
                    sets.push(members.iter().map(|&member| wide[member].0).collect());
                }
            }
        }
        (sets, tried <= MAX_SETS)
    }
}
