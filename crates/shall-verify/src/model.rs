//! All rules of a project, split into cases and indexed by the signals that they read and drive.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Demand, Literal, Party, Priority, Response, Rule, Source, Statement};
use shall_core::{Direction, Duration, Num, SignalId, Signals, ValueSet};

use crate::implication::{compatible, constant_level, implies};
use crate::level::Level;
use crate::obligation::{self, Obligation};
use crate::variant;

/// What one requirement demands.
#[derive(Clone, Debug, Default)]
pub struct Specification {
    /// The requirement's id.
    pub id: String,
    /// Its rules, priorities and definitions.
    pub statements: Vec<Statement>,
    /// Whether it demands nothing by its own account.
    pub informative: bool,
    /// Why its statements cannot be trusted, if so.
    pub suspect: Option<String>,
    /// The signals that each of its unread clauses names.
    pub mentions: Vec<(String, Vec<SignalId>)>,
}

impl Specification {
    fn named_in(&self, clause: &str) -> impl Iterator<Item = SignalId> {
        self.mentions.iter().filter(move |(words, _)| clause.contains(words)).flat_map(|(_, signals)| signals).copied()
    }
}

/// What a project says about time and its environment.
#[derive(Clone, Debug)]
pub struct Settings {
    /// "Shortly", as a percentage of the stated time.
    pub tolerance: Num,
    /// How long an immediate response may take.
    pub settle: Duration,
    /// The values after a test's set-up.
    pub initial: Vec<(SignalId, Num)>,
    /// What is true of the environment or the variant.
    pub assume: Vec<Condition>,
    /// Which situations have to be tested.
    pub level: Level,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tolerance: Num::int(10),
            settle: Duration::millis(100),
            initial: Vec::new(),
            assume: Vec::new(),
            level: Level::Stated,
        }
    }
}

/// The place of a case in [`Model::cases`].
pub type CaseId = usize;

/// A rule with its definitions filled in.
pub struct Compiled {
    /// The index of its requirement.
    pub requirement: usize,
    /// The rule.
    pub rule: Rule,
    /// The stated rule that this one was derived from; its own index for a stated rule.
    pub origin: usize,
    /// One case for each alternative; `None` if there are too many.
    pub cases: Option<Vec<CaseId>>,
    /// One case for each alternative of its `until`.
    pub releases: Vec<CaseId>,
    /// The defined states that it uses.
    pub uses: Vec<String>,
    /// Whether all of its conditions were understood.
    pub readable: bool,
    /// Present if it is derived to show that the response of another rule stays away.
    pub contrast: Option<Contrast>,
    /// For each response, the values that it demands, if they depend on no other signal.
    demanded: Vec<Option<ValueSet>>,
}

/// When a check shows that a response stays away. Times count from the moment when the situation begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contrast {
    /// The response that has to stay away.
    pub of: Driver,
    /// When it would have come.
    pub due: Duration,
    /// When it would have ended.
    pub closes: Option<Duration>,
    /// How long the check has to hold, since flashing is dark half of the time.
    pub steady: Duration,
}

/// One alternative of a rule's scope and trigger.
pub struct Case {
    /// The place of its rule in [`Model::rules`].
    pub rule: usize,
    /// What has to hold.
    pub literals: Vec<Literal>,
    /// The signals that can change its truth, those behind named states included.
    pub reads: Vec<SignalId>,
    /// The rule's other alternatives, without those that follow from this one.
    pub rivals: Vec<CaseId>,
    /// Whether this is the `until` of its rule, or another condition that the rule's timing does not apply to.
    pub bare: bool,
}

/// One response of a rule, in one of the rule's cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Driver {
    /// The case.
    pub case: CaseId,
    /// The place of the response in its rule.
    pub response: usize,
}

/// The rules of a project, ready to judge tests.
pub struct Model<'a> {
    /// What each requirement demands.
    pub specifications: &'a [Specification],
    /// The signals.
    pub signals: &'a Signals,
    /// The project's settings.
    pub settings: &'a Settings,
    /// The stated rules, followed by those that obligations are derived as.
    pub rules: Vec<Compiled>,
    /// The cases of all rules.
    pub cases: Vec<Case>,
    /// The stated rules of each requirement.
    pub rules_of: Vec<Vec<usize>>,
    /// All obligations, in the order of their requirements.
    pub obligations: Vec<Obligation>,
    /// For each prohibition, the conditions under which other rules would cause what it forbids.
    pub(crate) provokers: FxHashMap<Driver, Vec<CaseId>>,
    pub(crate) definitions: FxHashMap<&'a str, Condition>,
    drivers: Vec<Vec<Driver>>,
    setters: FxHashMap<String, Vec<(CaseId, bool)>>,
    /// For each signal, the cases of the rules that name it in words that were not understood, and so may drive it.
    suspected: FxHashMap<SignalId, Vec<CaseId>>,
    priorities: Vec<&'a Priority>,
    assumed: FxHashMap<SignalId, ValueSet>,
    domains: Vec<OnceLock<ValueSet>>,
}

impl<'a> Model<'a> {
    /// Expands the rules into obligations.
    pub fn new(specifications: &'a [Specification], signals: &'a Signals, settings: &'a Settings) -> Self {
        let mut model = Self {
            specifications,
            signals,
            settings,
            rules: Vec::new(),
            cases: Vec::new(),
            rules_of: vec![Vec::new(); specifications.len()],
            obligations: Vec::new(),
            provokers: FxHashMap::default(),
            definitions: FxHashMap::default(),
            drivers: vec![Vec::new(); signals.len()],
            setters: FxHashMap::default(),
            suspected: FxHashMap::default(),
            priorities: Vec::new(),
            assumed: FxHashMap::default(),
            domains: vec![OnceLock::new(); signals.len()],
        };
        for (signal, values) in settings.assume.iter().flat_map(Condition::conjuncts).filter_map(constant_level) {
            let known = model.assumed.entry(signal).or_insert_with(|| signals[signal].domain());
            *known = known.intersection(&values);
        }
        let trusted = || specifications.iter().enumerate().filter(|(_, specification)| specification.suspect.is_none());
        for statement in trusted().flat_map(|(_, specification)| &specification.statements) {
            match statement {
                Statement::Definition(state, condition) => {
                    let earlier = model.definitions.remove(state.as_str());
                    model.definitions.insert(state, Condition::any(earlier.into_iter().chain([condition.clone()])));
                }
                Statement::Priority(priority) if statement.unread().is_empty() => model.priorities.push(priority),
                _ => {}
            }
        }
        for (requirement, specification) in specifications.iter().enumerate() {
            for statement in &specification.statements {
                if let Statement::Rule(rule) = statement {
                    model.add_stated(requirement, rule);
                }
            }
        }
        model.add_reads_of_states();
        let stated = obligation::expand(&mut model);
        model.obligations = variant::add_variants(&mut model, stated);
        model
    }

    /// The condition with defined states replaced by their definitions, whose names are added to `uses`.
    pub fn filled_in(&self, condition: &Condition, uses: &mut Vec<String>) -> Condition {
        const MAX_ROUNDS: usize = 6;
        let mut condition = condition.clone();
        for _ in 0..MAX_ROUNDS {
            let before = uses.len();
            uses.extend(states_in(&condition).filter(|state| self.definitions.contains_key(state)).map(str::to_owned));
            if uses.len() == before || uses.len() > 64 {
                break;
            }
            condition = condition.with_states(&|state| self.definitions.get(state).cloned());
        }
        condition
    }

    fn add_stated(&mut self, requirement: usize, stated: &Rule) {
        let mut uses = Vec::new();
        let mut rule = stated.clone();
        for condition in [&mut rule.scope, &mut rule.trigger]
            .into_iter()
            .chain(&mut rule.timing.until)
            .filter(|_| !self.definitions.is_empty())
        {
            *condition = self.filled_in(condition, &mut uses);
        }
        // A suspect rule may still drive its signals, under conditions that nobody has confirmed.
        if self.specifications[requirement].suspect.is_some() {
            rule.scope = Condition::all([rule.scope, Condition::Unread("suspect".to_owned())]);
        }
        let named: Vec<_> = rule
            .unread_conditions()
            .into_iter()
            .flat_map(|clause| self.specifications[requirement].named_in(clause))
            .collect();
        let index = self.add_rule(requirement, rule, None);
        self.rules[index].cases.iter().flatten().for_each(|&case| self.cases[case].reads.extend(&named));
        self.rules[index].uses = uses;
        self.rules_of[requirement].push(index);
        for &case in self.rules[index].cases.iter().flatten() {
            for (response, demanded) in self.rules[index].rule.responses.iter().enumerate() {
                match demanded {
                    Response::Signal(signal, _) => self.drivers[signal.index()].push(Driver { case, response }),
                    Response::State(state, begins) => {
                        self.setters.entry(state.clone()).or_default().push((case, *begins))
                    }
                    Response::Unread(words) => {
                        self.specifications[requirement]
                            .named_in(words)
                            .for_each(|signal| self.suspected.entry(signal).or_default().push(case));
                    }
                }
            }
        }
    }

    /// Adds a rule and its cases. A derived rule has an `origin`, and drives nothing.
    pub(crate) fn add_rule(&mut self, requirement: usize, rule: Rule, origin: Option<usize>) -> usize {
        let index = self.rules.len();
        let cases = self.add_cases(index, &rule.condition(), false);
        let releases = rule.timing.until.as_ref().map(|until| self.add_cases(index, until, true));
        let cases = cases.filter(|_| releases != Some(None));
        let readable = rule.unread_conditions().is_empty();
        let (origin, releases) = (origin.unwrap_or(index), releases.flatten().unwrap_or_default());
        let demanded = |response: &Response| {
            let Response::Signal(signal, demand) = response else { return None };
            Some(self.signals[*signal].restrict(&demand.constraint()?.constant_values()?))
        };
        self.rules.push(Compiled {
            demanded: rule.responses.iter().map(demanded).collect(),
            requirement,
            rule,
            origin,
            cases,
            releases,
            uses: Vec::new(),
            readable,
            contrast: None,
        });
        index
    }

    /// Adds one case for each alternative that can hold.
    pub(crate) fn add_cases(&mut self, rule: usize, condition: &Condition, bare: bool) -> Option<Vec<CaseId>> {
        let mut alternatives = condition.alternatives(self.signals)?;
        let assumed: Vec<_> = self.settings.assume.iter().flat_map(Condition::conjuncts).cloned().collect();
        alternatives.retain(|literals| compatible(literals, &assumed, self.signals));
        alternatives.dedup();
        let first = self.cases.len();
        for literals in &alternatives {
            let is_rival = |(other, _): &(&Vec<Literal>, CaseId)| {
                !std::ptr::eq(*other, literals) && !implies(literals, other, self.signals)
            };
            let rivals = alternatives.iter().zip(first..).filter(is_rival);
            let mut reads: Vec<_> = literals.iter().flat_map(Condition::signals).collect();
            reads.sort_unstable();
            reads.dedup();
            for leaf in literals.iter().flat_map(Condition::leaves) {
                if let Condition::Missing(Source::Message(message)) = leaf {
                    reads.extend(self.signals.in_message(message));
                }
            }
            self.cases.push(Case {
                rule,
                literals: literals.clone(),
                reads,
                rivals: rivals.map(|(_, id)| id).collect(),
                bare,
            });
        }
        Some((first..self.cases.len()).collect())
    }

    fn add_reads_of_states(&mut self) {
        for case in 0..self.cases.len() {
            let mut pending: Vec<&str> = self.cases[case].literals.iter().flat_map(states_in).collect();
            let (mut seen, mut reads) = (Vec::new(), Vec::<SignalId>::new());
            while let Some(state) = pending.pop() {
                if !seen.contains(&state) {
                    seen.push(state);
                    for &(setter, _) in self.setters(state) {
                        reads.extend(&self.cases[setter].reads);
                        pending.extend(self.cases[setter].literals.iter().flat_map(states_in));
                    }
                }
            }
            let own = &mut self.cases[case].reads;
            own.extend(reads);
            own.sort_unstable();
            own.dedup();
        }
    }

    /// The rule of a case.
    pub fn compiled(&self, case: CaseId) -> &Compiled {
        &self.rules[self.cases[case].rule]
    }

    /// The id of the requirement that a case comes from.
    pub fn requirement_id(&self, case: CaseId) -> &str {
        &self.specifications[self.compiled(case).requirement].id
    }

    /// What a driver demands of which signal.
    pub fn demand(&self, driver: Driver) -> Option<(SignalId, &Demand)> {
        match &self.compiled(driver.case).rule.responses[driver.response] {
            Response::Signal(signal, demand) => Some((*signal, demand)),
            _ => None,
        }
    }

    /// The values that a driver demands, if they depend on no other signal.
    pub fn constant_demand(&self, driver: Driver) -> Option<ValueSet> {
        self.demanded(driver).cloned()
    }

    pub(crate) fn demanded(&self, driver: Driver) -> Option<&ValueSet> {
        self.compiled(driver.case).demanded[driver.response].as_ref()
    }

    /// Every value that a signal can take.
    pub(crate) fn domain(&self, signal: SignalId) -> &ValueSet {
        self.domains[signal.index()].get_or_init(|| self.signals[signal].domain())
    }

    /// Whether a driver demands what `other` rules out.
    pub fn opposes(&self, driver: Driver, other: Driver) -> bool {
        match (self.demand(driver), self.demand(other)) {
            (Some((_, Demand::Flashes(a))), Some((_, Demand::Flashes(b)))) => a != b,
            (Some((_, Demand::Flashes(_))), _) => self.constant_demand(other).is_some(),
            (_, Some((_, Demand::Flashes(_)))) => self.constant_demand(driver).is_some(),
            _ => match (self.constant_demand(driver), self.constant_demand(other)) {
                (Some(a), Some(b)) => a.is_disjoint(&b),
                _ => false,
            },
        }
    }

    /// The conditions under which other rules would cause what a prohibition forbids.
    pub fn provokers(&self, prohibition: Driver) -> &[CaseId] {
        self.provokers.get(&prohibition).map_or(&[], Vec::as_slice)
    }

    /// The value of a signal between two flashes.
    pub fn dark(&self, signal: SignalId) -> Num {
        self.signals[signal].labelled("off").first().copied().unwrap_or(Num::ZERO)
    }

    /// The responses of stated rules that demand something of a signal.
    pub fn drivers(&self, signal: SignalId) -> &[Driver] {
        &self.drivers[signal.index()]
    }

    /// The cases that begin (`true`) or end (`false`) a named state.
    pub fn setters(&self, state: &str) -> &[(CaseId, bool)] {
        self.setters.get(state).map_or(&[], Vec::as_slice)
    }

    /// The cases of the rules whose unread responses name the signal.
    pub fn suspected(&self, signal: SignalId) -> &[CaseId] {
        self.suspected.get(&signal).map_or(&[], Vec::as_slice)
    }

    /// The values that `assume` leaves a signal.
    pub fn assumed(&self, signal: SignalId) -> Option<&ValueSet> {
        self.assumed.get(&signal)
    }

    /// Whether the system sets this signal: its direction says so, or a rule drives it.
    pub fn is_output(&self, signal: SignalId) -> bool {
        self.signals[signal].direction == Some(Direction::Out) || !self.drivers(signal).is_empty()
    }

    /// Whether a case is on this side of a priority.
    pub(crate) fn belongs_to(&self, case: CaseId, party: &Party) -> bool {
        match party {
            Party::Requirement(id) => self.requirement_id(case) == id,
            Party::Condition(condition) => {
                let alternatives =
                    self.filled_in(condition, &mut Vec::new()).alternatives(self.signals).unwrap_or_default();
                alternatives.iter().any(|alternative| implies(&self.cases[case].literals, alternative, self.signals))
            }
        }
    }

    /// The stated priorities of `winner` over `loser`.
    pub fn priorities(&self, winner: CaseId, loser: CaseId) -> impl Iterator<Item = &'a Priority> {
        let settles = move |priority: &&Priority| {
            self.belongs_to(winner, &priority.winner) && self.belongs_to(loser, &priority.loser)
        };
        self.priorities.iter().copied().filter(settles)
    }

    /// How far a stated time may be off in a rule.
    pub fn tolerance(&self, rule: &Rule, time: Duration) -> Duration {
        rule.timing.tolerance.unwrap_or_else(|| time.times(self.settings.tolerance.percent_of(Num::ONE)))
    }
}

/// The named states that a condition reads.
pub(crate) fn states_in(condition: &Condition) -> impl Iterator<Item = &str> {
    condition.leaves().into_iter().filter_map(|leaf| match leaf {
        Condition::State(state) => Some(state.as_str()),
        _ => None,
    })
}
