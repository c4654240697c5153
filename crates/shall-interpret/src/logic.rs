//! Conditions on what a test cannot know in advance, as decision diagrams over sets of values.
//!
//! The newest variable is at the top, so that adding one more reading to a long chain of them costs one node.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::ValueSet;

use crate::sets::{Set, Sets};

/// The most nodes that one test may visit.
const MAX_WORK: u64 = 2_000_000;
const MAX_HALVINGS: u32 = 4;
/// The most variables on one path of a diagram. Operations recurse this deep.
const MAX_HEIGHT: u32 = 12_000;

/// Something that is not known in advance, such as the reading of a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(pub usize);

/// A condition on variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Guard(usize);

impl Guard {
    pub(crate) const FALSE: Self = Self(0);
    pub(crate) const TRUE: Self = Self(1);

    pub(crate) fn of(truth: bool) -> Self {
        Self(truth.into())
    }
}

type Edges = Rc<[(Guard, Set)]>;

struct Node {
    var: Var,
    /// Values that lead to no edge make the condition false.
    edges: Edges,
    height: u32,
}

/// The diagrams of one file, and the values that each variable can still have.
#[derive(Default)]
pub(crate) struct Logic {
    nodes: Vec<Node>,
    sets: Sets,
    known: Vec<Set>,
    unique: FxHashMap<(Var, Edges), Guard>,
    conjunctions: FxHashMap<(Guard, Guard), Guard>,
    negations: FxHashMap<Guard, Guard>,
    simplified: FxHashMap<Guard, Guard>,
    meetings: FxHashMap<(Guard, Guard), bool>,
    work: u64,
    /// How often the limit on work has been halved.
    halvings: u32,
}

impl Logic {
    pub(crate) fn variable(&mut self, values: ValueSet) -> Var {
        self.known.push(self.sets.number(values));
        Var(self.known.len() - 1)
    }

    pub(crate) fn known(&self, var: Var) -> &ValueSet {
        self.sets.values(self.known[var.0])
    }

    /// Whether a limit was passed, after which no answer can be trusted.
    pub(crate) fn is_exhausted(&self) -> bool {
        self.work > MAX_WORK >> self.halvings
    }

    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// Starts to count the work of another test, and gives that of the last.
    pub(crate) fn restart(&mut self) -> u64 {
        (self.conjunctions, self.negations, self.simplified, self.meetings) = Default::default();
        // Where one test of a file is too costly, many often are.
        self.halvings = (self.halvings + u32::from(self.is_exhausted())).min(MAX_HALVINGS);
        std::mem::take(&mut self.work)
    }

    pub(crate) fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Frees the nodes that were made since there were this many. No condition on them may be used again.
    pub(crate) fn truncate(&mut self, size: usize) {
        for node in self.nodes.drain(size..) {
            self.unique.remove(&(node.var, node.edges));
        }
    }

    fn get(&self, guard: Guard) -> Option<&Node> {
        self.nodes.get(guard.0.checked_sub(2)?)
    }

    fn top(&self, guard: Guard) -> Option<Var> {
        self.get(guard).map(|node| node.var)
    }

    fn node(&mut self, var: Var, mut edges: Vec<(Guard, Set)>) -> Guard {
        self.work += 1;
        let known = self.known[var.0];
        edges.iter_mut().for_each(|(_, values)| *values = self.sets.intersection(*values, known));
        edges.retain(|&(child, values)| child != Guard::FALSE && values != Set::EMPTY);
        edges.sort_unstable_by_key(|(child, _)| *child);
        edges.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 = self.sets.union(kept.1, next.1);
            }
            next.0 == kept.0
        });
        match edges[..] {
            [] => return Guard::FALSE,
            [(child, values)] if values == known => return child,
            _ => {}
        }
        let height = 1 + edges.iter().filter_map(|(child, _)| self.get(*child)).map(|n| n.height).max().unwrap_or(0);
        if height > MAX_HEIGHT || self.is_exhausted() {
            self.work = MAX_WORK + 1;
            return Guard::TRUE;
        }
        *self.unique.entry((var, edges.into())).or_insert_with_key(|(_, edges)| {
            self.nodes.push(Node { var, edges: edges.clone(), height });
            Guard(self.nodes.len() + 1)
        })
    }

    /// The edges of a diagram for a variable that is not below its top.
    fn edges(&self, guard: Guard, var: Var) -> Edges {
        let node = self.get(guard).filter(|node| node.var == var);
        node.map_or_else(|| [(guard, Set::ALL)].into(), |node| node.edges.clone())
    }

    /// That a variable has one of these values.
    pub(crate) fn within(&mut self, var: Var, values: ValueSet) -> Guard {
        let values = self.sets.number(values);
        self.node(var, vec![(Guard::TRUE, values)])
    }

    pub(crate) fn and(&mut self, a: Guard, b: Guard) -> Guard {
        let (a, b) = (a.min(b), a.max(b));
        let Some(var) = self.top(a).map(|top| top.max(self.top(b).unwrap_or(top))) else {
            return if a == Guard::TRUE { b } else { a };
        };
        if a == b || self.is_exhausted() {
            return a;
        }
        if let Some(&known) = self.conjunctions.get(&(a, b)) {
            return known;
        }
        let (mut edges, right) = (Vec::new(), self.edges(b, var));
        for &(one, these) in self.edges(a, var).iter() {
            for &(other, those) in right.iter() {
                let values = self.sets.intersection(these, those);
                if values != Set::EMPTY {
                    edges.push((self.and(one, other), values));
                }
            }
        }
        let result = self.node(var, edges);
        self.conjunctions.insert((a, b), result);
        result
    }

    pub(crate) fn not(&mut self, guard: Guard) -> Guard {
        let Some(var) = self.top(guard) else { return Guard::of(guard == Guard::FALSE) };
        if let Some(&known) = self.negations.get(&guard) {
            return known;
        }
        let mut edges = self.edges(guard, var).to_vec();
        let rest = edges.iter().fold(Set::EMPTY, |all, &(_, values)| self.sets.union(all, values)).complement();
        edges.iter_mut().for_each(|(child, _)| *child = self.not(*child));
        edges.push((Guard::TRUE, rest));
        let result = self.node(var, edges);
        self.negations.extend([(guard, result), (result, guard)]);
        result
    }

    pub(crate) fn or(&mut self, a: Guard, b: Guard) -> Guard {
        if a.min(b) == Guard::FALSE {
            return a.max(b);
        }
        let (a, b) = (self.not(a), self.not(b));
        let neither = self.and(a, b);
        self.not(neither)
    }

    /// That `a` holds and `b` does not.
    pub(crate) fn without(&mut self, a: Guard, b: Guard) -> Guard {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    pub(crate) fn implies(&mut self, a: Guard, b: Guard) -> bool {
        if a == b || b == Guard::TRUE {
            return true;
        }
        let not_b = self.not(b);
        !self.can_both(a, not_b)
    }

    /// Whether two conditions can hold together. This looks for one such path, and so is quicker than `and`.
    #[inline]
    pub(crate) fn can_both(&mut self, a: Guard, b: Guard) -> bool {
        if a.max(b) <= Guard::TRUE {
            return a.min(b) == Guard::TRUE;
        }
        let (a, b) = (self.simplify(a), self.simplify(b));
        self.meet(a, b)
    }

    fn meet(&mut self, a: Guard, b: Guard) -> bool {
        let (a, b) = (a.min(b), a.max(b));
        let Some(var) = self.top(a).max(self.top(b)).filter(|_| a > Guard::TRUE && a != b) else {
            return a != Guard::FALSE;
        };
        if let Some(known) = self.meetings.get(&(a, b)).copied().or(self.is_exhausted().then_some(true)) {
            return known;
        }
        self.work += 1;
        let right = self.edges(b, var);
        // Edges are sorted, so those that end a diagram come first.
        let meets = self.edges(a, var).iter().any(|&(one, these)| {
            right
                .iter()
                .any(|&(other, those)| self.sets.intersection(these, those) != Set::EMPTY && self.meet(one, other))
        });
        self.meetings.insert((a, b), meets);
        meets
    }

    /// The same condition, given what has become known of its variables.
    pub(crate) fn simplify(&mut self, guard: Guard) -> Guard {
        let Some(&Node { var, ref edges, .. }) = self.get(guard) else { return guard };
        if let [(Guard::TRUE, _)] = edges[..]
            && self.known[var.0] == Set::ALL
        {
            return guard;
        }
        if let Some(&known) = self.simplified.get(&guard) {
            return known;
        }
        let mut edges = self.edges(guard, var).to_vec();
        edges.iter_mut().for_each(|(child, _)| *child = self.simplify(*child));
        let result = self.node(var, edges);
        self.simplified.insert(guard, result);
        result
    }

    /// The variables on which a condition depends, each with the values for which it can hold.
    pub(crate) fn possible(&mut self, guard: Guard) -> BTreeMap<Var, ValueSet> {
        self.possible_sets(guard).into_iter().map(|(var, set)| (var, self.sets.values(set).clone())).collect()
    }

    fn possible_sets(&mut self, guard: Guard) -> BTreeMap<Var, Set> {
        let mut possible: BTreeMap<Var, Set> = BTreeMap::new();
        // A path that passes a variable by leaves it free. For each variable: the lowest that its edges lead to.
        let mut reach: FxHashMap<Var, Option<Var>> = FxHashMap::default();
        let nodes: Vec<_> = self.nodes([guard]).into_iter().map(|node| (node.var, node.edges.clone())).collect();
        for (var, edges) in &nodes {
            for &(child, values) in edges.iter() {
                possible.entry(*var).and_modify(|all| *all = self.sets.union(*all, values)).or_insert(values);
                let below = self.top(child);
                reach.entry(*var).and_modify(|lowest| *lowest = below.min(*lowest)).or_insert(below);
            }
        }
        self.work += nodes.len() as u64 / 2;
        let mut lowest = self.top(guard);
        for (&var, values) in possible.iter_mut().rev() {
            let known = self.known[var.0];
            *values = if lowest < Some(var) { known } else { self.sets.intersection(*values, known) };
            lowest = lowest.min(reach[&var]);
        }
        possible
    }

    /// The nodes of some diagrams, each once.
    fn nodes(&self, guards: impl IntoIterator<Item = Guard>) -> Vec<&Node> {
        let (mut nodes, mut open, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        open.extend(guards.into_iter().filter(|guard| *guard > Guard::TRUE));
        while let Some(guard) = open.pop() {
            if let Some(node) = self.get(guard).filter(|_| seen.insert(guard)) {
                open.extend(node.edges.iter().map(|(child, _)| *child));
                nodes.push(node);
            }
        }
        nodes
    }

    /// The variables on which any of some conditions depends.
    pub(crate) fn support(&self, guards: impl IntoIterator<Item = Guard>) -> BTreeSet<Var> {
        self.nodes(guards).into_iter().map(|node| node.var).collect()
    }

    /// The sets of values between which a condition tells apart for one variable.
    pub(crate) fn edges_of(&self, guard: Guard, var: Var) -> BTreeSet<ValueSet> {
        let nodes = self.nodes([guard]).into_iter().filter(|node| node.var == var);
        nodes.flat_map(|node| node.edges.iter()).map(|&(_, values)| self.sets.values(values).clone()).collect()
    }

    /// The values of one variable for which a condition can hold.
    pub(crate) fn values(&self, guard: Guard, var: Var) -> ValueSet {
        let (mut values, mut open, mut seen) = (ValueSet::default(), vec![guard], FxHashSet::default());
        while let Some(guard) = open.pop() {
            match self.get(guard) {
                _ if guard == Guard::FALSE || !seen.insert(guard) => {}
                Some(node) if node.var > var => open.extend(node.edges.iter().map(|(child, _)| *child)),
                Some(node) if node.var == var => {
                    values = node.edges.iter().fold(values, |all, &(_, of)| all.union(self.sets.values(of)))
                }
                _ => return self.known(var).clone(),
            }
        }
        values.intersection(self.known(var))
    }

    fn forget_simplified(&mut self) {
        // Clearing takes as long as a table is large.
        const KEPT: usize = 16;
        self.simplified.clear();
        self.simplified.shrink_to(KEPT);
        self.meetings.clear();
        self.meetings.shrink_to(KEPT);
    }

    /// Takes a condition for true. What it says of single variables becomes known, and the rest of it is returned.
    pub(crate) fn assume(&mut self, guard: Guard) -> Guard {
        let guard = self.simplify(guard);
        let Some(node) = self.get(guard) else { return guard };
        if let (var, &[(Guard::TRUE, values)]) = (node.var, &node.edges[..]) {
            self.known[var.0] = values;
            self.forget_simplified();
            return Guard::TRUE;
        }
        let mut possible = self.possible_sets(guard);
        possible.retain(|&var, values| *values != self.known[var.0]);
        if !possible.is_empty() {
            self.forget_simplified();
            possible.into_iter().for_each(|(var, values)| self.known[var.0] = values);
        }
        self.simplify(guard)
    }
}

#[cfg(test)]
mod tests {
    use shall_core::Num;

    use super::*;

    fn ones<const N: usize>(logic: &mut Logic) -> [(Var, Guard); N] {
        [(); N].map(|()| {
            let var = logic.variable(ValueSet::all());
            (var, logic.within(var, ValueSet::point(Num::ONE)))
        })
    }

    #[test]
    fn only_what_holds_on_every_path_becomes_known() {
        let mut logic = Logic::default();
        let [(x, a), (y, b), (z, c)] = ones(&mut logic);
        let either = logic.or(a, c);
        let all = logic.and(b, either);
        assert_eq!(logic.assume(all), either);
        assert_eq!([x, y, z].map(|var| logic.known(var).single()), [None, Some(Num::ONE), None]);
        let rest = logic.without(either, c);
        assert_eq!(logic.assume(rest), Guard::TRUE);
        assert!(logic.implies(Guard::TRUE, a) && !logic.implies(Guard::TRUE, c));
    }
}
