//! Reads one clause: who or what, a verb, and what is said.
//!
//! Every function takes a position and returns all readings that begin there, each with its end and its cost. The
//! search over the sentence then picks the readings that fit together.

mod claim;
mod complement;
mod noun;
mod time;
mod value;
mod verb;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Expr};
use shall_core::{Comparer, SignalId};

pub(crate) use self::claim::{Claim, Manner, Says};
pub(crate) use self::noun::{Subject, ends_noun};
pub(crate) use self::time::Time;
use self::verb::Verb;
use crate::lexicon::{Lexicon, Referent, Role};
use crate::token::{Token, Tokens, words_of};
use crate::vocabulary::{Inflection, VerbKind};
use crate::word::Cost;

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

/// The cheapest reading for each end; the earlier one where they tie.
fn cheapest<T>(mut parses: Vec<Parse<T>>) -> Vec<Parse<T>> {
    parses.sort_by_key(|parse| (parse.end, parse.cost));
    parses.dedup_by_key(|parse| parse.end);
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
    subjects: RefCell<FxHashMap<usize, Rc<[Parse<Rc<Subject>>]>>>,
    complete: RefCell<FxHashMap<(usize, Role), Rc<[Parse<Clause>]>>>,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(tokens: &'a [Token], lexicon: &'a Lexicon<'a>) -> Self {
        Self { tokens, lexicon, ties: RefCell::default(), subjects: RefCell::default(), complete: RefCell::default() }
    }

    /// All clauses that begin at a position. `continues` allows those that borrow from the clause before.
    pub(crate) fn clauses(&self, at: usize, role: Role, context: &Context, continues: bool) -> Clauses {
        let known = self.complete.borrow().get(&(at, role)).cloned();
        let complete = known.unwrap_or_else(|| self.complete_clauses(at, role).into());
        self.complete.borrow_mut().insert((at, role), complete.clone());
        let mut found = complete.to_vec();
        found.extend(self.with_pronoun(at, role, context));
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
        for agent in self.agents(at) {
            found.extend(
                self.verbs(agent)
                    .iter()
                    .filter(|verb| (!verb.is_passive || verb.kind.is_none()) && verb.is_finite())
                    .flat_map(|verb| self.acting(verb, role)),
            );
        }
        // Whatever a project calls its system, it is what enters and leaves the states that labels name.
        for end in self.plain_names(at).into_iter().filter(|end| !self.agents(at).contains(end)) {
            let verbs = self.verbs(end).into_iter().filter(|verb| {
                verb.is_finite()
                    && matches!(verb.kind, None | Some(VerbKind::Change | VerbKind::Remain | VerbKind::Leave))
            });
            found.extend(
                verbs
                    .filter(|verb| verb.kind.is_some() || self.tokens.word(verb.end) == "in")
                    .flat_map(|verb| self.entering(&verb, role))
                    .map(|clause| clause.plus(8)),
            );
        }
        let after_article = self
            .tokens
            .phrase(at, "determiner")
            .or(self.tokens.any_of(at, &["each", "every", "any"]))
            .into_iter()
            .flat_map(|start| self.verbs(start));
        let verbs: Vec<_> = self.verbs(at).into_iter().chain(after_article.filter(|verb| !verb.is_finite())).collect();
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
        let mut found: Clauses = self
            .verbs(at)
            .iter()
            .filter(|verb| verb.is_finite())
            .flat_map(|verb| self.said_of(subject, verb, verb.end, role))
            .collect();
        for clause in found.iter_mut().filter(|clause| {
            subject.nouns.len() > 1 && clause.value.verb.inflection == Inflection::Past && !clause.value.verb.is_passive
        }) {
            clause.cost += 12;
        }
        // "error level 3 shall be set", "gear 2 is engaged", "Request = 1 shall be sent".
        let brings_about = |verb: &Verb| {
            verb.is_passive && (verb.kind == Some(VerbKind::Set) || crate::lexicon::polarity(&verb.state) == Some(true))
        };
        let has_value = self.quantity(at).is_some() || ["=", "==", "of"].contains(&self.tokens.word(at));
        for end in (at + 1..at + 7).filter(|_| has_value) {
            for verb in self.verbs(end).into_iter().filter(brings_about) {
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
        if let Some(end) = self.tokens.phrase(at, "negation") {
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
        let mut verbs = vec![(verb.clone(), at)];
        let mut interrupted = verb.clone();
        let after = self.modifiers(at, &mut interrupted);
        verbs.extend((after > at && interrupted.is_negated == verb.is_negated).then_some((interrupted, after)));
        let clauses = |(verb, start): (Verb, usize)| {
            let claims = self
                .claims(subject, &verb, start, role)
                .into_iter()
                .filter(move |claim| start == at || claim.end > start);
            claims.map(move |claim| {
                claim.map(|claim| Clause::new(claim, verb.clone(), Some(subject.clone()))).plus(verb.cost)
            })
        };
        verbs.into_iter().flat_map(clauses).collect()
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
            let nouns = self.nouns(at).into_iter();
            let each = nouns.filter_map(|noun| {
                let referents =
                    self.referents(&noun.value, role).into_iter().filter_map(|(referent, cost)| match referent {
                        Referent::Condition(condition) => Some(Parse::new(Claim::Holds(condition), noun.end, cost)),
                        Referent::Label(condition) => {
                            Some(Parse::new(Claim::Holds(condition), noun.end, cost - crate::lexicon::VAGUE))
                        }
                        Referent::State(state) => {
                            Some(Parse::new(Claim::Holds(Condition::State(state)), noun.end, cost))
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
            let labelled = self.referents(&noun.value, role).into_iter().filter_map(|(referent, _)| match referent {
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
            (at + 1..at + 8).filter(|&end| self.tokens.phrase(end, "modal").or(self.tokens.phrase(end, "be")).is_some())
        {
            for verb in self.verbs(end).into_iter().filter(|verb| {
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
                    None => named.map(|subjects| subjects.to_vec()).unwrap_or_default(),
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

    /// A term that is a whole clause, such as "ignition is on", with or without a "not" in it.
    fn whole_terms(&self, at: usize) -> Clauses {
        let mut found = Vec::new();
        let (mut verb, mut words, mut positive) = (Verb::copula(at), Vec::new(), Vec::new());
        for (token, end) in
            self.tokens.iter().skip(at).take(12).zip(at + 1..).take_while(|(token, _)| !token.words.is_empty())
        {
            if token.is("modal") {
                verb.is_modal = true;
                continue;
            }
            words.extend(token.words.iter().cloned());
            positive.extend(token.words.iter().filter(|_| token.lower != "not").cloned());
            let can_end = !(token.words.is_empty()
                || token.is("determiner")
                || token.is("be")
                || ["of", "to", "in", "into", "not"].contains(&token.lower.as_str()));
            let readings = [(&words, false), (&positive, true)].into_iter().filter(|_| can_end);
            if let Some((Referent::Condition(condition), is_negated)) =
                readings.into_iter().find_map(|(words, negated)| Some((self.lexicon.term(words)?, negated)))
            {
                let claim = Claim::Holds(condition.clone()).negated_if(is_negated);
                found.push(Parse::new(Clause::new(claim, Verb { is_negated, ..verb.clone() }, None), end, 0));
            }
        }
        found
    }

    /// Conditions with no finite verb: "overvoltage", "activated wipers", "a speed of 50 km/h", "a button press".
    fn verbless(&self, at: usize) -> Clauses {
        let tokens = self.tokens;
        let bare = |claim: Claim, end, cost| Parse::new(Clause::new(claim, Verb::copula(end), None), end, cost);
        let start_up = tokens.phrase(at, "start-up").into_iter().chain(tokens.phrase(at, "start-up.clause"));
        let mut found: Clauses = start_up.map(|end| bare(Claim::Holds(Condition::StartUp), end, 9)).collect();
        let negated = tokens.any_of(at, &["not", "!"]);
        if ["in", "during"].contains(&tokens.word(at)) {
            found.extend(self.entering(&Verb::presence(at + 1).with_kind(None), Role::Condition));
        }
        found.extend(self.thresholds(at));
        for subject in self.subjects(negated.unwrap_or(at)).iter() {
            let mut readings = self.said_of(
                &subject.value,
                &Verb { is_negated: negated.is_some(), ..Verb::presence(subject.end) },
                subject.end,
                Role::Condition,
            );
            for start in tokens.any_of(subject.end, &["of"]).into_iter().filter(|_| negated.is_none()) {
                readings.extend(self.said_of(&subject.value, &Verb::copula(start), start, Role::Condition));
            }
            let is_nominal = |verb: &&Verb| {
                !verb.is_modal
                    && !verb.is_passive
                    && verb.kind.is_some()
                    && (verb.inflection != Inflection::Base || verb.kind == Some(VerbKind::Press))
            };
            for verb in self
                .verbs(subject.end)
                .iter()
                .filter(|verb| !verb.is_finite() || verb.inflection == Inflection::Base)
                .filter(is_nominal)
                .filter(|_| negated.is_none())
            {
                readings.extend(self.said_of(&subject.value, verb, verb.end, Role::Condition));
            }
            // In "the door closed and the key removed", each noun has its own participle.
            let extra = if subject.value.nouns.len() > 1 { 12 } else { 4 };
            let is_only_a_verb = tokens.get(subject.end - 1).is_some_and(|last| subject.end == at + 1 && last.is("on"));
            found.extend(
                readings.into_iter().filter(|_| !is_only_a_verb).map(|clause| clause.plus(subject.cost + extra)),
            );
        }
        let adjective = tokens.skip(tokens.skip(at, "determiner"), "adverb");
        if let Some(token) = tokens.get(adjective).filter(|token| token.is_word() && !ends_noun(tokens, adjective)) {
            let verb = Verb {
                state: token.words.clone(),
                kind: Some(VerbKind::State),
                lemma: "unsaid",
                is_passive: true,
                ..Verb::copula(adjective + 1)
            };
            for subject in self.subjects(adjective + 1).iter() {
                let clauses = self.said_of(&subject.value, &verb, subject.end, Role::Condition).into_iter();
                found.extend(
                    clauses.filter(|clause| clause.end == subject.end).map(|clause| clause.plus(subject.cost + 3)),
                );
            }
        }
        found
    }

    /// "above a temperature of 260 °C", "from a speed of 10 km/h upwards".
    fn thresholds(&self, at: usize) -> Clauses {
        let tokens = self.tokens;
        let mut found = Vec::new();
        let leads = [("compare.greater", Comparer::Greater), ("compare.less", Comparer::Less)]
            .into_iter()
            .filter_map(|(class, comparer)| Some((tokens.phrase(at, class)?, comparer)));
        // "15 <= Angle <= 70" and "below 15 deg angle" have the number first.
        for (start, number) in [at, at + 1]
            .into_iter()
            .filter_map(|start| Some((start, (start..start + 2).find(|&number| self.quantity(number).is_some())?)))
        {
            let before = tokens
                .phrase(at, "compare.greater")
                .map(|_| Comparer::Greater)
                .or(tokens.phrase(at, "compare.less").map(|_| Comparer::Less))
                .filter(|_| start > at);
            let after = Comparer::parse(tokens.word(number + 1))
                .filter(|_| start == at && (number == at || tokens.word(at) == "-"))
                .map(Comparer::mirrored);
            let Some(comparer) = before.or(after) else { continue };
            let implied = self
                .quantity(number)
                .and_then(|quantity| quantity.unit)
                .filter(|_| before.is_some())
                .and_then(|unit| self.lexicon.only_measure(unit));
            let implied = implied.map(|signal| Parse::new(Rc::new(Subject::of_signal(signal)), number + 1, 12));
            for subject in self.subjects(number + 1 + usize::from(after.is_some())).iter().chain(&implied) {
                let bounds = self
                    .said_of(&subject.value, &Verb::copula(start), start, Role::Condition)
                    .into_iter()
                    .filter(|clause| clause.end == number + 1);
                for (claim, cost) in bounds.filter_map(|clause| {
                    Some((clause.value.claim.with_comparer(comparer)?, clause.cost + subject.cost))
                }) {
                    let clause = |claim, end| {
                        Parse::new(Clause::new(claim, Verb::copula(end), Some(subject.value.clone())), end, cost)
                    };
                    let more = self
                        .said_of(&subject.value, &Verb::copula(subject.end), subject.end, Role::Condition)
                        .into_iter()
                        .filter(|_| Comparer::parse(tokens.word(subject.end)).is_some());
                    found.extend(
                        more.map(|other| clause(Claim::All(vec![claim.clone(), other.value.claim]), other.end)),
                    );
                    found.push(clause(claim, subject.end));
                }
            }
        }
        for (start, comparer) in leads.chain(tokens.any_of(at, &["from"]).map(|start| (start, Comparer::AtLeast))) {
            for subject in self.subjects(start).iter().filter(|subject| tokens.word(subject.end) == "of") {
                for clause in
                    self.said_of(&subject.value, &Verb::copula(subject.end + 1), subject.end + 1, Role::Condition)
                {
                    let end = if comparer == Comparer::AtLeast {
                        tokens.any_of(clause.end, &["upwards", "upward", "onwards", "on", "up"])
                    } else {
                        Some(clause.end)
                    };
                    if let Some((claim, end)) = clause.value.claim.with_comparer(comparer).zip(end) {
                        found.push(Parse::new(
                            Clause::new(claim, Verb::presence(end), Some(subject.value.clone())),
                            end,
                            clause.cost + subject.cost,
                        ));
                    }
                }
            }
        }
        found
    }

    /// "all other conditions (see R1) are fulfilled". The reading of that requirement fills it in later.
    fn other_conditions(&self, at: usize) -> Option<Parse<Clause>> {
        let tokens = self.tokens;
        tokens.phrases(at, "other conditions").find_map(|end| {
            let named =
                tokens.get(end).map(|token| (&token.text, end + 1)).filter(|(id, _)| self.lexicon.ids.contains(*id));
            let (id, end) = named
                .or(tokens[end - 1].gloss.as_ref().map(|id| (id, end)))
                .filter(|(id, _)| self.lexicon.ids.contains(*id))?;
            let claim = Claim::Holds(crate::analogy::other_conditions_of(id));
            Some(Parse::new(
                Clause::new(claim, Verb { is_passive: true, ..Verb::copula(end) }, None),
                tokens.phrase(end, "are met")?,
                0,
            ))
        })
    }

    /// Responses whose verb is empty and whose deed is a noun: "flashing is started for the lamp", "the last valid
    /// value of the speed is held", "a change into Drive is not allowed".
    fn light_verbs(&self, at: usize) -> Clauses {
        let tokens = self.tokens;
        let mut found = Vec::new();
        if let Some(start) = tokens.phrase(at, "flashing.begins") {
            let verb = Verb {
                lemma: "flash",
                is_modal: crate::segment::has_modal(&tokens[at..start]),
                ..Verb::copula(start).with_kind(Some(VerbKind::Flash))
            };
            found.extend(
                self.subjects(start)
                    .iter()
                    .flat_map(|subject| self.said_of(&subject.value, &verb, subject.end, Role::Response)),
            );
        }
        for end in tokens
            .phrases(at, "value.last valid")
            .chain(tokens.phrases(at, "value.previous"))
            .filter(|&end| tokens.word(end) == "of")
        {
            for subject in self.subjects(end + 1).iter() {
                let Some(verb) = self
                    .verbs(subject.end)
                    .into_iter()
                    .find(|verb| verb.is_passive && matches!(verb.kind, Some(VerbKind::Keep | VerbKind::Set)))
                else {
                    continue;
                };
                let clauses =
                    self.said_of(&subject.value, &verb.clone().with_kind(None), at, Role::Response).into_iter();
                found
                    .extend(clauses.filter(|clause| clause.end == end).map(|clause| Parse { end: verb.end, ..clause }));
            }
        }
        let deeds = self.verbs(tokens.skip(at, "determiner")).into_iter().filter(|verb| !verb.is_finite());
        for deed in deeds.flat_map(|verb| self.acting(&verb, Role::Response)) {
            if let Some(end) = tokens.phrase(deed.end, "happens") {
                let verb = Verb { is_modal: true, ..deed.value.verb.clone() };
                found.push(Parse::new(
                    Clause::new(deed.value.claim.clone(), verb, deed.value.subject.clone()),
                    end,
                    deed.cost,
                ));
            }
            for verb in self.verbs(deed.end).into_iter().filter(|verb| verb.is_passive) {
                if let Some((end, _)) =
                    self.inhibition(&verb, verb.end).filter(|(_, is_allowed)| *is_allowed == verb.is_negated)
                {
                    let clause = Clause::new(
                        deed.value.claim.clone().negated_if(true),
                        Verb { is_negated: true, ..verb },
                        deed.value.subject.clone(),
                    );
                    found.push(Parse::new(clause, end, deed.cost + 1));
                }
            }
        }
        found
    }

    /// The deeds of a cause that is the subject of its sentence: "locks the doors".
    pub(crate) fn effects(&self, at: usize) -> Clauses {
        let verbs = self.verbs(at).into_iter().filter(|verb| {
            verb.kind.is_some() && !verb.is_passive && (verb.is_modal || verb.inflection == Inflection::Third)
        });
        verbs.flat_map(|verb| self.acting(&verb, Role::Response)).collect()
    }

    /// Clauses whose subject or object is "it". Where several earlier subjects fit a response, none is guessed.
    fn with_pronoun(&self, at: usize, role: Role, context: &Context) -> Clauses {
        let tokens = self.tokens;
        let doers = self.agents(at).into_iter().chain([at]).flat_map(|start| self.verbs(start));
        let objects: Vec<_> = doers
            .filter(|verb| verb.kind.is_some() && !verb.is_passive)
            .filter_map(|verb| Some((tokens.phrase(verb.end, "pronoun")?, verb)))
            .collect();
        let mut readings: Clauses = Vec::new();
        for (subject, distance) in context.subjects.iter().rev().take(4).zip(0..) {
            let mut found: Clauses =
                tokens.phrase(at, "pronoun").into_iter().flat_map(|end| self.predicated(subject, end, role)).collect();
            found.extend(
                objects.iter().flat_map(|(end, verb)| {
                    self.said_of(subject, &Verb { has_object: true, ..verb.clone() }, *end, role)
                }),
            );
            found.extend(self.value_as_subject(at, role, Some(subject)));
            let is_latest = context.latest[role as usize]
                .as_ref()
                .and_then(|latest| latest.subject.as_ref())
                .is_some_and(|latest| Rc::ptr_eq(latest, subject));
            let cost = if role == Role::Condition { distance } else { 3 * Cost::from(!is_latest) };
            readings.extend(cheapest(found).into_iter().map(|clause| Parse { cost: cost + 2, ..clause }));
        }
        let rivalled = |clause: &Parse<Clause>| {
            readings.iter().any(|other| {
                (other.end, other.cost) == (clause.end, clause.cost) && other.value.claim != clause.value.claim
            })
        };
        readings.iter().filter(|clause| !rivalled(clause)).cloned().collect()
    }

    /// Clauses that borrow the subject, the verb or both: "and exceeds 5", "and the horn to off", "or above 5".
    fn continuing(&self, at: usize, role: Role, latest: &Clause) -> Clauses {
        let mut found = Vec::new();
        let borrowed = Verb { times: Vec::new(), is_negated: false, is_only: false, ..latest.verb.clone() };
        let verbs = self.verbs(at);
        if let Some(subject) = &latest.subject {
            for verb in
                verbs.iter().filter(|verb| verb.inflection != Inflection::Noun && latest.verb.lemma != "presence")
            {
                let is_passive = verb.is_passive || (verb.inflection == Inflection::Past && verb.kind.is_some());
                found.extend(self.said_of(subject, &Verb { is_passive, ..verb.clone() }, verb.end, role));
            }
            let mut shared = if matches!(borrowed.kind, Some(VerbKind::Set | VerbKind::Change)) {
                borrowed.clone()
            } else {
                Verb::copula(at)
            };
            let start = self.modifiers(at, &mut shared);
            // After "is not below 3", a bare "or above 5" may or may not share the "not".
            if !latest.verb.is_negated || shared.is_negated || role == Role::Response {
                found.extend(
                    self.said_of(subject, &shared, start, role).into_iter().filter(|clause| clause.end > start),
                );
            }
            found.iter_mut().for_each(|clause| clause.value.elided = true);
        }
        // The doer goes on to another deed.
        let goes_on = |verb: &&Verb| {
            verb.is_modal
                || verb.inflection == Inflection::Third
                || (verb.inflection == Inflection::Base && latest.verb.is_modal)
        };
        for verb in verbs.iter().filter(|verb| !verb.is_passive || verb.kind.is_none()).filter(goes_on) {
            found.extend(self.acting(verb, role));
        }
        if matches!(borrowed.kind, Some(VerbKind::Set | VerbKind::Change | VerbKind::Limit)) && !latest.verb.is_negated
        {
            for subject in self.subjects(at).iter() {
                let clauses = self.said_of(&subject.value, &borrowed, subject.end, role).into_iter();
                let shared = clauses
                    .filter(|clause| clause.end > subject.end)
                    .map(|clause| clause.map(|clause| Clause { shares_verb: true, ..clause }));
                found.extend(shared.map(|clause| clause.plus(subject.cost)));
            }
        }
        for clause in &mut found {
            // In "shall immediately do this and do that", the deadline holds for both.
            if !clause.value.verb.is_modal && clause.value.verb.times.is_empty() && role == Role::Response {
                clause.value.verb.times.extend(
                    latest.verb.times.iter().filter(|time| matches!(time, Time::Within(_) | Time::Immediately)),
                );
            }
            clause.value.verb.is_modal = role == Role::Response && (clause.value.verb.is_modal || latest.verb.is_modal)
                || crate::segment::has_modal(&self.tokens[at..clause.end]);
            clause.cost += u32::from(clause.value.elided);
        }
        found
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
        let Referent::State(state) = self.lexicon.term(&words_of(&self.tokens[tokens.clone()]))? else { return None };
        let verb = Verb { is_definitional: true, ..Verb::copula(tokens.end) };
        Some(Clause::new(Claim::Holds(Condition::State(state.clone())), verb, None))
    }

    /// The signals that some phrase in a stretch of tokens names, or might.
    pub(crate) fn mentions(&self, tokens: Range<usize>) -> Vec<SignalId> {
        let nouns = tokens
            .clone()
            .flat_map(|at| self.nouns(at).into_iter().rev().filter(|noun| noun.end <= tokens.end).take(4));
        let named = |noun: Parse<noun::Noun>| {
            let referents = self
                .referents(&noun.value, Role::Condition)
                .into_iter()
                .filter(|(_, cost)| *cost < crate::lexicon::VAGUE);
            let signals = |(referent, _)| match referent {
                Referent::Signals(ids) => ids,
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
        let words = words_of(&self.tokens[tokens.clone()]);
        (tokens.len() == 1 && !self.lexicon.exactly(&self.tokens[tokens.start].text).is_empty())
            || self.lexicon.constant(&words).is_some()
            || !self.lexicon.referents(&words, Role::Condition).is_empty()
    }
}
