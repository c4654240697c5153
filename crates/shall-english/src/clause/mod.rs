//! Reads one clause: who or what, a verb, and what is said.
//!
//! Every function takes a position and returns all readings that begin there, each with its end and its cost. The
//! search over the sentence then picks the readings that fit together.

mod borrowed;
mod claim;
mod comparison;
mod complement;
mod noun;
mod saying;
mod step;
mod terse;
mod time;
mod value;
mod verb;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shall_core::SignalId;
use shall_core::rule::{Condition, Expr};

pub(crate) use self::claim::{Claim, Manner, Says};
pub(crate) use self::noun::{Subject, ends_noun};
pub(crate) use self::time::Time;
use self::value::Target;
use self::verb::Verb;
use crate::class::{Class, Classes};
use crate::lexicon::{Lexicon, Referent, Role, VAGUE};
use crate::token::{Token, Tokens};
use crate::vocabulary::{Inflection, VerbKind};
use crate::word::{Cost, Word};

/// What has been found at one position.
#[derive(Default)]
struct Found {
    nouns: OnceCell<Vec<Parse<noun::Noun>>>,
    subjects: OnceCell<Vec<Parse<Rc<Subject>>>>,
    signals: OnceCell<Vec<Parse<Vec<SignalId>>>>,
    agents: OnceCell<Vec<usize>>,
    verbs: OnceCell<Vec<Verb>>,
    times: OnceCell<Vec<Parse<Time>>>,
    /// By role, and by whether the parser is strict.
    complete: [[OnceCell<Clauses>; 2]; 2],
}

/// What has been found for each key.
struct Memo<K, T>(RefCell<FxHashMap<K, Vec<T>>>);

impl<K, T> Default for Memo<K, T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: std::hash::Hash + Eq, T: Clone> Memo<K, T> {
    fn get(&self, key: K, find: impl FnOnce() -> Vec<T>) -> Vec<T> {
        let known = self.0.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found = find();
            self.0.borrow_mut().insert(key, found.clone());
            found
        })
    }
}

/// One reading of the tokens up to `end`.
#[derive(Clone, Debug)]
pub(crate) struct Parse<T> {
    pub value: T,
    pub end: usize,
    pub cost: Cost,
}

impl<T> Parse<T> {
    pub(crate) fn new(value: T, end: usize, cost: Cost) -> Self {
        Self { value, end, cost }
    }

    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Parse<U> {
        Parse { value: change(self.value), end: self.end, cost: self.cost }
    }

    fn plus(self, cost: Cost) -> Self {
        Self { cost: self.cost + cost, ..self }
    }
}

/// Sorts readings by their end and then their cost, and keeps the order of those that tie. They are few and large.
fn sort_by_end<T>(parses: &mut [Parse<T>]) {
    for last in 1..parses.len() {
        let key = (parses[last].end, parses[last].cost);
        let place = parses[..last].partition_point(|parse| (parse.end, parse.cost) <= key);
        parses[place..=last].rotate_right(1);
    }
}

/// The cheapest reading for each end; the earlier one where they tie.
fn cheapest<T>(mut parses: Vec<Parse<T>>) -> Vec<Parse<T>> {
    if parses.len() > 1 {
        sort_by_end(&mut parses);
        parses.dedup_by_key(|parse| parse.end);
    }
    parses
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub claim: Claim,
    pub verb: Verb,
    pub subject: Option<Rc<Subject>>,
    /// Whether it borrows its subject from the clause before, and so groups with that clause.
    pub elided: bool,
    /// Whether it borrows its verb, and so shares that clause's time.
    pub shares_verb: bool,
}

impl Clause {
    fn new(claim: Claim, verb: Verb, subject: Option<Rc<Subject>>) -> Self {
        // A clause that names a label is about that label's signal, which later clauses may go on about.
        let subject = match &claim {
            Claim::Holds(Condition::Level(Expr::Signal(signal), _)) | Claim::About(Expr::Signal(signal), _)
                if subject.is_none() || verb.lemma == "presence" =>
            {
                Some(Rc::new(Subject::of_signal(*signal)))
            }
            _ => subject,
        };
        Self { claim, verb, subject, elided: false, shares_verb: false }
    }

    /// Whether it is no more than the name of a flag.
    pub(crate) fn is_bare_flag(&self) -> bool {
        self.verb.lemma == "presence" && matches!(self.claim, Claim::About(_, Says::Is(_)))
    }
}

/// What earlier clauses offer to pronouns and to clauses that leave something out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    /// The subjects so far, the latest last.
    pub subjects: Vec<Rc<Subject>>,
    /// The latest condition and the latest response, if they were understood.
    pub latest: [Option<Rc<Clause>>; 2],
}

/// A phrase that fits several signals equally well.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tie {
    /// Its bytes in the requirement's text.
    pub span: Range<usize>,
    /// The signals.
    pub signals: Vec<SignalId>,
}

type Clauses = Vec<Parse<Clause>>;

pub(crate) struct Parser<'a> {
    pub tokens: &'a [Token],
    pub lexicon: &'a Lexicon<'a>,
    pub ties: RefCell<Vec<Tie>>,
    /// Whether a noun is only tried as the signals that it names beyond doubt. A clause that is lost this way costs more
    /// than [`VAGUE`].
    pub is_strict: Cell<bool>,
    /// The words of all tokens, and where those of each token begin.
    words: Vec<Word>,
    word_starts: Vec<usize>,
    /// For each position, the end included.
    found: OnceCell<Vec<Found>>,
    /// Whether a value may hold another, as in "twice the speed".
    has_functions: bool,
    constraints: Memo<(usize, Target), Parse<Says>>,
    operands: Memo<(usize, Target, usize), Parse<Expr>>,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(tokens: &'a [Token], lexicon: &'a Lexicon<'a>) -> Self {
        let (mut words, mut word_starts) = (Vec::with_capacity(2 * tokens.len()), Vec::with_capacity(tokens.len() + 1));
        for token in tokens {
            word_starts.push(words.len());
            words.extend_from_slice(token.words);
        }
        word_starts.push(words.len());
        Self {
            tokens,
            lexicon,
            ties: RefCell::default(),
            is_strict: Cell::new(false),
            words,
            found: OnceCell::new(),
            has_functions: (0..tokens.len()).any(|at| value::may_be_function(tokens, at)),
            word_starts,
            constraints: Memo::default(),
            operands: Memo::default(),
        }
    }

    /// The words of some tokens.
    pub(crate) fn words(&self, tokens: Range<usize>) -> &[Word] {
        &self.words[self.word_starts[tokens.start]..self.word_starts[tokens.end]]
    }

    /// Finds something once for a position. Beyond the end there is nothing.
    fn once<T>(
        &self,
        at: usize,
        cell: impl FnOnce(&Found) -> &OnceCell<Vec<T>>,
        find: impl FnOnce() -> Vec<T>,
    ) -> &[T] {
        let all = self.found.get_or_init(|| self.word_starts.iter().map(|_| Found::default()).collect());
        all.get(at).map_or(&[], |found| cell(found).get_or_init(find))
    }

    /// Whether a strict parser passes over a reading of a noun that costs this much.
    fn is_too_vague(&self, cost: Cost) -> bool {
        cost > VAGUE && self.is_strict.get()
    }

    /// All clauses that begin at a position. `continues` allows those that borrow from the clause before.
    pub(crate) fn clauses(&self, at: usize, role: Role, context: &Context, continues: bool) -> Clauses {
        let strictness = usize::from(self.is_strict.get());
        let complete = || self.complete_clauses(at, role);
        let mut found = self.once(at, |found| &found.complete[role as usize][strictness], complete).to_vec();
        // A pronoun costs the same however vague its noun was.
        let was_strict = self.is_strict.replace(false);
        found.extend(self.with_pronoun(at, role, context));
        self.is_strict.set(was_strict);
        // "shall be switched off if on for 5 s" borrows the subject of its main clause.
        let [condition, response] = &context.latest;
        let latest = if role == Role::Condition { condition.as_ref().or(response.as_ref()) } else { response.as_ref() };
        if let Some(latest) = latest.filter(|_| continues) {
            found.extend(self.continuing(at, role, latest));
        }
        found
    }

    fn complete_clauses(&self, at: usize, role: Role) -> Clauses {
        let mut found = self.whole_terms(at);
        for subject in self.subjects(at).iter() {
            found.extend(
                self.predicated(&subject.value, subject.end, role).into_iter().map(|clause| clause.plus(subject.cost)),
            );
        }
        for &agent in self.agents(at) {
            found.extend(
                self.verbs(agent)
                    .iter()
                    .filter(|verb| (!verb.is_passive || verb.kind.is_none()) && verb.is_finite())
                    .flat_map(|verb| self.acting(verb, role)),
            );
        }
        // Whatever a project calls its system, it is what enters and leaves the states that labels name.
        for end in self.plain_names(at).into_iter().filter(|end| !self.agents(at).contains(end)) {
            let verbs = self.verbs(end).iter().filter(|verb| {
                verb.is_finite()
                    && matches!(verb.kind, None | Some(VerbKind::Change | VerbKind::Remain | VerbKind::Leave))
            });
            found.extend(
                verbs
                    .filter(|verb| verb.kind.is_some() || self.tokens.word(verb.end) == "in")
                    .flat_map(|verb| self.entering(verb, role))
                    .map(|clause| clause.plus(8)),
            );
        }
        let after_article = self
            .tokens
            .phrase(at, Class::Determiner)
            .or(self.tokens.any_of(at, &["each", "every", "any"]))
            .into_iter()
            .flat_map(|start| self.verbs(start));
        let verbs: Vec<_> = self.verbs(at).iter().chain(after_article.filter(|verb| !verb.is_finite())).collect();
        for verb in verbs.iter().filter(|verb| verb.kind.is_some() && !verb.is_passive) {
            let fits = match verb.inflection {
                Inflection::Base => role == Role::Response,
                Inflection::Gerund | Inflection::Noun => true,
                _ => false,
            };
            found.extend(fits.then(|| self.acting(verb, role)).into_iter().flatten().map(|clause| clause.plus(1)));
        }
        found.extend(self.value_as_subject(at, role, None));
        match role {
            Role::Condition => found.extend(self.verbless(at).into_iter().chain(self.other_conditions(at))),
            Role::Response => found.extend(self.light_verbs(at)),
        }
        found
    }

    /// A subject with a verb after it, or with none in terse writing.
    fn predicated(&self, subject: &Rc<Subject>, at: usize, role: Role) -> Clauses {
        let mut found = Clauses::new();
        for verb in self.verbs(at).iter().filter(|verb| verb.is_finite()) {
            found.append(&mut self.said_of(subject, verb, verb.end, role));
        }
        for clause in found.iter_mut().filter(|clause| {
            subject.nouns.len() > 1 && clause.value.verb.inflection == Inflection::Past && !clause.value.verb.is_passive
        }) {
            clause.cost += 12;
        }
        // "error level 3 shall be set", "gear 2 is engaged", "Request = 1 shall be sent".
        let brings_about = |verb: &&Verb| {
            verb.is_passive && (verb.kind == Some(VerbKind::Set) || crate::lexicon::polarity(verb.state) == Some(true))
        };
        let has_value = self.quantity(at).is_some() || ["=", "==", "of"].contains(&self.tokens.word(at));
        for end in (at + 1..at + 7).filter(|_| has_value) {
            for verb in self.verbs(end).iter().filter(brings_about) {
                let clauses = self
                    .said_of(subject, &verb.clone().with_kind(None), self.tokens.skip_any(at, &["of"]), role)
                    .into_iter();
                found.extend(
                    clauses
                        .filter(|clause| clause.end == end)
                        .map(|clause| Parse::new(clause.value, verb.end, clause.cost + 2)),
                );
            }
        }
        let mut unsaid = Verb::copula(self.tokens.skip_any(at, &[":"]));
        if let Some(end) = self.tokens.phrase(at, Class::Negation) {
            (unsaid.is_negated, unsaid.end) = (true, end);
        }
        let is_operator = self.tokens.get(at).is_some_and(|token| token.words.is_empty() && token.lower != ":");
        unsaid.lemma = if is_operator { "be" } else { "unsaid" };
        found.extend(
            self.said_of(subject, &unsaid, unsaid.end, role)
                .into_iter()
                .map(|clause| clause.plus(if is_operator { 0 } else { 4 })),
        );
        found
    }

    /// What a verb, and whatever follows at `at`, say of a subject. Times and adverbs may stand between.
    fn said_of(&self, subject: &Rc<Subject>, verb: &Verb, at: usize, role: Role) -> Clauses {
        let mut found = Vec::new();
        let mut add = |verb: &Verb, start: usize| {
            for claim in
                self.claims(subject, verb, start, role).into_iter().filter(|claim| start == at || claim.end > start)
            {
                found.push(claim.map(|claim| Clause::new(claim, verb.clone(), Some(subject.clone()))).plus(verb.cost));
            }
        };
        add(verb, at);
        let mut interrupted = verb.clone();
        let after = self.modifiers(at, &mut interrupted);
        if after > at && interrupted.is_negated == verb.is_negated {
            add(&interrupted, after);
        }
        found
    }

    /// A verb with its object: "switch on the pump", "activation of the pump", "is in sport mode".
    fn acting(&self, verb: &Verb, role: Role) -> Clauses {
        let tokens = self.tokens;
        let mut found = Vec::new();
        let start = if verb.inflection == Inflection::Noun { tokens.any_of(verb.end, &["of"]) } else { Some(verb.end) };
        let mut verbs: Vec<_> =
            start.map(|start| (Verb { has_object: true, ..verb.clone() }, start)).into_iter().collect();
        verbs.extend(verbs.first().and_then(|(verb, start)| self.with_particle(verb, *start)));
        for (verb, start) in &verbs {
            for object in self.subjects(*start).iter().filter(|_| verb.kind.is_some()) {
                found.extend(
                    self.said_of(&object.value, verb, object.end, role)
                        .into_iter()
                        .map(|clause| clause.plus(object.cost)),
                );
            }
        }
        if matches!(verb.kind, None | Some(VerbKind::Change | VerbKind::Remain | VerbKind::Leave | VerbKind::Set)) {
            found.extend(self.entering(verb, role));
        }
        if verb.kind == Some(VerbKind::Set) {
            found.extend(self.value_as_object(verb, role));
        }
        // "adds 1 to the counter".
        if let Some(start) = self
            .quantity(verb.end)
            .and(tokens.any_of(verb.end + 1, &["to", "from"]))
            .filter(|_| ["add", "subtract"].contains(&verb.lemma))
        {
            for object in self.subjects(start).iter() {
                let clauses = self
                    .said_of(&object.value, verb, verb.end, role)
                    .into_iter()
                    .filter(|clause| clause.end == verb.end + 1);
                found.extend(clauses.map(|clause| Parse::new(clause.value, object.end, clause.cost + object.cost)));
            }
        }
        found
    }

    /// The system itself is in, enters or leaves a state that a label names.
    fn entering(&self, verb: &Verb, role: Role) -> Clauses {
        let tokens = self.tokens;
        let level = |at: usize| -> Vec<Parse<Condition>> {
            let nouns = self.nouns(at).iter();
            let each = nouns.filter_map(|noun| {
                let referents =
                    self.referents(&noun.value, role).iter().filter_map(|&(ref referent, cost)| match referent {
                        Referent::Condition(condition) => Some(Parse::new(Claim::holding(condition), noun.end, cost)),
                        Referent::Label(condition) => {
                            Some(Parse::new(Claim::holding(condition), noun.end, cost - crate::lexicon::VAGUE))
                        }
                        Referent::State(state) => {
                            Some(Parse::new(Claim::Holds(Condition::State(state.clone())), noun.end, cost))
                        }
                        // "is in the door zone", where a flag says so.
                        Referent::Signals(ids)
                            if ids.len() == 1
                                && self.lexicon.is_flag(ids[0])
                                && cost < crate::lexicon::VAGUE
                                && tokens.word(at - 1) == "in"
                                && verb.lemma != "presence" =>
                        {
                            Some(Parse::new(
                                Claim::of(ids[0], Says::Is(self.lexicon.switched(ids[0], true)?)),
                                noun.end,
                                cost + 8,
                            ))
                        }
                        _ => None,
                    });
                self.untied(referents.collect(), &noun.value).pop()
            });
            each.filter_map(|parse| Some(Parse::new(parse.value.condition()?, parse.end, parse.cost))).collect()
        };
        let start = self
            .past_direction(tokens.skip_any(tokens.skip_any(verb.end, &["its", "the"]), &["state", "states", "mode"]));
        let needs_preposition = verb.kind == Some(VerbKind::Remain);
        let direct = (!needs_preposition).then_some(verb.end);
        let starts = direct
            .into_iter()
            .chain(tokens.any_of(start, &["in", "into", "to"]).filter(|_| verb.kind != Some(VerbKind::Leave)));
        let mut claims: Vec<_> =
            starts.flat_map(level).map(|state| state.map(|state| Claim::entered(state, verb.kind))).collect();
        // Of the signals that have the first label, only one is likely to have the second too.
        for noun in tokens.any_of(start, &["from"]).into_iter().flat_map(|at| self.nouns(at)) {
            let labelled = self.referents(&noun.value, role).iter().filter_map(|(referent, _)| match referent {
                Referent::Label(condition) | Referent::Condition(condition) => condition.signals().first().copied(),
                _ => None,
            });
            let change = Verb { is_negated: false, ..verb.clone().with_kind(Some(VerbKind::Change)) };
            let changes = labelled.flat_map(|signal| self.claims(&Subject::of_signal(signal), &change, start, role));
            claims.extend(self.untied(
                changes.filter(|change| change.end > noun.end).map(|change| change.plus(2)).collect(),
                &noun.value,
            ));
        }
        let clause = |claim: Claim| Clause::new(claim.negated_if(verb.is_negated), verb.clone(), None);
        claims.into_iter().map(|claim| claim.map(clause)).collect()
    }

    /// "report Fault on the status signal", "use 0 for the speed".
    fn value_as_object(&self, verb: &Verb, role: Role) -> Clauses {
        let joints = (verb.end + 1..verb.end + 9)
            .filter(|&at| ["on", "via", "in", "for", "as", "through", "to"].contains(&self.tokens.word(at)));
        let for_joint = |joint: usize| {
            let subjects = self.subjects(joint + 1);
            let each = subjects.iter().flat_map(|subject| {
                let clauses = self.said_of(&subject.value, &Verb { kind: None, ..verb.clone() }, verb.end, role);
                clauses
                    .into_iter()
                    .filter(|clause| clause.end == joint)
                    .map(|clause| Parse::new(clause.value, subject.end, clause.cost + subject.cost + 1))
            });
            each.collect::<Vec<_>>()
        };
        joints.flat_map(for_joint).collect()
    }

    /// "the value 0 shall be used for the speed", "the last valid value shall be assumed".
    fn value_as_subject(&self, at: usize, role: Role, implied: Option<&Rc<Subject>>) -> Clauses {
        let mut found = Vec::new();
        if role == Role::Condition && implied.is_some() {
            return found;
        }
        for end in
            (at + 1..at + 8).filter(|&end| self.tokens.opens(end, &const { Classes::of(&[Class::Modal, Class::Be]) }))
        {
            for verb in self.verbs(end).iter().filter(|verb| {
                verb.is_passive && matches!(verb.kind, Some(VerbKind::Set | VerbKind::Keep | VerbKind::Press))
            }) {
                let named =
                    self.tokens.any_of(verb.end, &["for", "on", "in", "via", "as"]).map(|start| self.subjects(start));
                let subjects = match implied {
                    Some(_)
                        if verb.kind == Some(VerbKind::Set)
                            && !["assume", "use", "substitute"].contains(&verb.lemma) =>
                    {
                        Vec::new()
                    }
                    Some(subject) => vec![Parse::new(subject.clone(), verb.end, 0)],
                    None => named.map(<[_]>::to_vec).unwrap_or_default(),
                };
                for subject in subjects {
                    let clauses =
                        self.said_of(&subject.value, &Verb { kind: None, ..verb.clone() }, at, role).into_iter();
                    found.extend(
                        clauses
                            .filter(|clause| clause.end == end)
                            .map(|clause| Parse::new(clause.value, subject.end, clause.cost + subject.cost + 2)),
                    );
                }
            }
        }
        found
    }

    /// The deeds of a cause that is the subject of its sentence: "locks the doors".
    pub(crate) fn effects(&self, at: usize) -> Clauses {
        let verbs = self.verbs(at).iter().filter(|verb| {
            verb.kind.is_some() && !verb.is_passive && (verb.is_modal || verb.inflection == Inflection::Third)
        });
        verbs.flat_map(|verb| self.acting(verb, Role::Response)).collect()
    }

    /// A further response in "with": "with a brightness of 50 %", "with 100 % brightness".
    pub(crate) fn attributes(&self, at: usize) -> Clauses {
        let mut found = Vec::new();
        for subject in self.subjects(at).iter() {
            if let Some(start) = self.tokens.any_of(subject.end, &["of"]) {
                found.extend(
                    self.said_of(&subject.value, &Verb::copula(start), start, Role::Response)
                        .into_iter()
                        .map(|clause| clause.plus(subject.cost + 3)),
                );
            }
        }
        for subject in
            self.subjects(at + 1).iter().filter(|_| self.tokens.get(at).is_some_and(|token| token.quantity.is_some()))
        {
            let clauses = self.said_of(&subject.value, &Verb::copula(at), at, Role::Response).into_iter();
            found.extend(
                clauses
                    .filter(|clause| clause.end == at + 1)
                    .map(|clause| Parse::new(clause.value, subject.end, clause.cost + subject.cost + 3)),
            );
        }
        found
    }

    /// The clause by which these tokens, if they name a state, are given their meaning.
    pub(crate) fn defined_state(&self, tokens: Range<usize>) -> Option<Clause> {
        let Referent::State(state) = self.lexicon.term(self.words(tokens.clone()))? else { return None };
        let verb = Verb { is_definitional: true, ..Verb::copula(tokens.end) };
        Some(Clause::new(Claim::Holds(Condition::State(state.clone())), verb, None))
    }

    /// The signals that some phrase in a stretch of tokens names, or might.
    pub(crate) fn mentions(&self, tokens: Range<usize>) -> Vec<SignalId> {
        let nouns =
            tokens.clone().flat_map(|at| self.nouns(at).iter().rev().filter(|noun| noun.end <= tokens.end).take(4));
        let named = |noun: &Parse<noun::Noun>| {
            let referents =
                self.referents(&noun.value, Role::Condition).iter().filter(|(_, cost)| *cost < crate::lexicon::VAGUE);
            let signals = |(referent, _): &(Referent, Cost)| match referent {
                Referent::Signals(ids) => ids.to_vec(),
                Referent::Condition(condition) => condition.signals(),
                _ => Vec::new(),
            };
            referents.flat_map(signals).collect::<Vec<_>>()
        };
        let mut ids: Vec<_> = nouns.flat_map(named).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Whether the lexicon has a meaning for a phrase.
    pub(crate) fn knows(&self, tokens: Range<usize>) -> bool {
        let words = self.words(tokens.clone());
        (tokens.len() == 1 && !self.lexicon.exactly(self.tokens[tokens.start].text).is_empty())
            || self.lexicon.constant(words).is_some()
            || !self.lexicon.referents(words, Role::Condition).is_empty()
    }
}
