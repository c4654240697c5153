//! Verb groups: modals, negation, adverbs, the passive, and the main verb.

use super::{Manner, Parser, Time};
use crate::class::{Class, Classes};
use crate::token::Tokens;
use crate::vocabulary::{Inflection, VOCABULARY, VerbKind};
use crate::word::{Cost, Word};

#[derive(Clone, Debug)]
pub(crate) struct Verb {
    /// `None` for "is".
    pub(super) kind: Option<VerbKind>,
    pub(super) lemma: &'static str,
    pub(super) inflection: Inflection,
    /// The word for the state that it brings about.
    pub(super) state: &'static [Word],
    /// The verb as written, which may itself be a label or a part of a signal's name.
    pub(super) written: &'static [Word],
    pub is_modal: bool,
    /// "may" or "can": it allows and does not demand.
    pub is_permissive: bool,
    pub is_negated: bool,
    pub is_only: bool,
    pub is_always: bool,
    /// "is considered", "is present": it says what a word means.
    pub is_definitional: bool,
    pub(super) is_passive: bool,
    /// Whether the thing spoken of is its object, and a doer its subject.
    pub(super) has_object: bool,
    /// Whether it was "switch" or "turn" before a particle made it a state.
    pub(super) is_switched: bool,
    pub times: Vec<Time>,
    pub(super) end: usize,
    pub(super) cost: Cost,
}

impl Verb {
    /// A plain "is", or its absence in terse writing.
    pub(super) fn copula(end: usize) -> Self {
        Self {
            kind: None,
            lemma: "be",
            inflection: Inflection::Third,
            state: &[],
            written: &[],
            is_modal: false,
            is_permissive: false,
            is_negated: false,
            is_only: false,
            is_always: false,
            is_definitional: false,
            is_passive: false,
            has_object: false,
            is_switched: false,
            times: Vec::new(),
            end,
            cost: 0,
        }
    }

    /// What a noun on its own says: that the thing is there.
    pub(super) fn presence(end: usize) -> Self {
        Self {
            kind: Some(VerbKind::State),
            lemma: "presence",
            state: Word::new("on").alone(),
            is_passive: true,
            ..Self::copula(end)
        }
    }

    pub(super) fn with_kind(self, kind: Option<VerbKind>) -> Self {
        Self { kind, ..self }
    }

    /// Whether the clause has no verb at all, and no operator in its place.
    pub(crate) fn is_absent(&self) -> bool {
        self.lemma == "presence" || self.lemma == "unsaid"
    }

    /// Whether the clause has no verb, though it may have an operator.
    pub(crate) fn lacks_verb(&self) -> bool {
        self.is_absent() || (self.kind.is_none() && !self.is_passive && !self.is_modal)
    }

    pub(super) fn is_finite(&self) -> bool {
        self.is_modal || self.is_passive || !matches!(self.inflection, Inflection::Gerund | Inflection::Noun)
    }

    /// Whether it is a gerund or a noun, which can be the subject of "causes".
    pub(crate) fn is_nominal(&self) -> bool {
        !self.is_finite() || self.is_absent()
    }

    pub(crate) fn is_gerund(&self) -> bool {
        self.inflection == Inflection::Gerund
    }

    pub(crate) fn is_imperative(&self) -> bool {
        self.has_object && self.inflection == Inflection::Base
    }

    /// Whether it names something that a person does.
    pub(crate) fn is_handling(&self) -> bool {
        self.kind == Some(VerbKind::Press) || ["move", "turn", "hold", "push", "pull"].contains(&self.lemma)
    }

    /// Whether "to" after its object names a receiver.
    pub(crate) fn is_sending(&self) -> bool {
        VOCABULARY.has(Class::Sending, self.lemma)
    }

    pub(crate) fn manner(&self) -> Manner {
        let is_lasting = [
            "run",
            "operate",
            "work",
            "exist",
            "sound",
            "request",
            "detect",
            "recognize",
            "recognise",
            "occur",
            "fail",
            "expire",
            "presence",
        ]
        .contains(&self.lemma);
        let is_progressive = self.is_passive && self.inflection == Inflection::Gerund;
        match self.kind {
            _ if self.is_negated || is_progressive => Manner::Level,
            _ if self.is_switched => Manner::Change,
            Some(VerbKind::Change | VerbKind::Leave | VerbKind::Rise | VerbKind::Fall) => Manner::Change,
            Some(VerbKind::Press) if self.is_passive => Manner::Pressed,
            Some(VerbKind::Press | VerbKind::State) if !self.is_passive && !is_lasting => Manner::Change,
            Some(VerbKind::Set) if self.has_object && ["set", "put", "select", "place"].contains(&self.lemma) => {
                Manner::Change
            }
            _ => Manner::Level,
        }
    }
}

impl Parser<'_> {
    /// Takes the adverbs, negations and times at a position into a verb, and returns the position after them.
    pub(super) fn modifiers(&self, mut at: usize, verb: &mut Verb) -> usize {
        let tokens = self.tokens;
        loop {
            // "no longer than" and "not equal to" begin comparisons.
            let compares = || tokens.opens(at, &const { Classes::of(&[Class::CompareAtLeast, Class::CompareAtMost]) });
            if let Some(time) = self.times(at).iter().max_by_key(|time| time.end) {
                verb.times.push(time.value);
                at = time.end;
            } else if let Some(end) = tokens.phrase(at, Class::Negation).filter(|_| !compares()) {
                (verb.is_negated, at) = (!verb.is_negated, end);
            } else if let Some(end) = tokens.phrase(at, Class::Always) {
                (verb.is_always, at) = (true, end);
            } else if tokens.word(at) == "only"
                && tokens.phrase(at, Class::MarkerOnly).or(tokens.phrase(at, Class::MarkerNounOnly)).is_none()
            {
                (verb.is_only, at) = (true, at + 1);
            } else if let Some(end) = tokens.phrase(at, Class::Adverb).filter(|&end| {
                tokens.phrase(at, Class::QuantifierAll).or(tokens.phrase(at, Class::QuantifierAny)).is_none()
                    || verb.kind.is_none() && end == at + 1
            }) {
                at = end;
            } else {
                return at;
            }
        }
    }

    /// Every verb group that begins at a position.
    pub(super) fn verbs(&self, at: usize) -> &[Verb] {
        self.once(at, |found| &found.verbs, || self.find_verbs(at))
    }

    fn find_verbs(&self, at: usize) -> Vec<Verb> {
        let tokens = self.tokens;
        let mut verb = Verb::copula(at);
        let mut at = self.modifiers(at, &mut verb);
        let mut found = Vec::new();
        // A duration before the verb belongs to what stands before it.
        if verb.times.iter().any(|time| matches!(time, Time::For(..))) {
            return found;
        }
        if let Some(end) = tokens.phrase(at, Class::Modal).or(tokens.phrase(at, Class::ModalPermissive)) {
            (verb.is_modal, verb.is_permissive) = (true, tokens.phrase(at, Class::Modal).is_none());
            at = self.modifiers(end, &mut verb);
        }
        if let Some(end) = tokens.phrase(at, Class::Do) {
            at = self.modifiers(end, &mut verb);
        }
        if let Some(end) = tokens.phrase(at, Class::Have) {
            at = self.modifiers(end, &mut verb);
            found.push(Verb { end: at, ..verb.clone() });
        }
        while let Some(end) = tokens.phrase(at, Class::Be) {
            verb.is_switched = ["gets", "get"].contains(&tokens.word(at));
            at = self.modifiers(end, &mut verb);
            verb.is_passive = true;
            verb.is_definitional |= tokens.phrase(at, Class::Definitional).is_some();
            if let Some(end) = tokens.phrase(at, Class::Permitted) {
                (verb.is_permissive, verb.is_passive, at) = (true, false, end);
            } else if let Some(end) = tokens.any_of(at, &["considered", "deemed", "regarded", "treated", "found"]) {
                at = tokens.skip_any(end, &["as", "to"]);
            }
        }
        if verb.is_passive {
            found.push(Verb { end: at, cost: 1, ..verb.clone() });
        }
        self.main_verbs(at, &verb, &mut found);
        // "start to flash" and "continue flashing" are about the flashing.
        for end in tokens.phrases(at, Class::Begin).filter(|_| !verb.is_passive) {
            let first = found.len();
            self.main_verbs(end, &Verb { cost: 1, ..verb.clone() }, &mut found);
            for verb in found[first..].iter_mut().filter(|verb| verb.inflection == Inflection::Gerund) {
                verb.inflection = Inflection::Third;
            }
        }
        found
    }

    fn main_verbs(&self, at: usize, verb: &Verb, found: &mut Vec<Verb>) {
        let tokens = self.tokens;
        let Some(token) = tokens.get(at).filter(|token| token.is_word() && !token.quoted) else { return };
        let fits = |inflection| match inflection {
            Inflection::Past | Inflection::Gerund => true,
            // "shall be hold" is a common slip.
            Inflection::Base => !verb.is_passive || token.lower == "hold",
            Inflection::Third | Inflection::Noun => !verb.is_passive && !verb.is_modal,
        };
        let with = |kind, lemma, inflection, state: &'static [Word], cost: Cost| {
            let is_definitional = verb.is_definitional || tokens.phrase(at, Class::Definitional).is_some();
            Verb {
                kind: Some(kind),
                lemma,
                inflection,
                state,
                written: token.words,
                is_definitional,
                end: at + 1,
                cost: verb.cost + cost,
                ..verb.clone()
            }
        };
        let forms = VOCABULARY.verb(token.lower);
        found.extend(
            forms
                .iter()
                .filter(|form| fits(form.inflection))
                .map(|form| with(form.kind, form.lemma, form.inflection, Word::new(&form.state).alone(), 0)),
        );
        match token.lower {
            "loss" | "timeout" | "absence" => found.push(with(VerbKind::Lose, "lose", Inflection::Noun, &[], 0)),
            "entry" => found.push(with(VerbKind::Change, "enter", Inflection::Noun, &[], 0)),
            "press" | "release" | "change" | "push" | "transition" | "shift" | "return"
                if !verb.is_modal && !verb.is_passive =>
            {
                found.extend(
                    forms
                        .iter()
                        .map(|form| with(form.kind, form.lemma, Inflection::Noun, Word::new(&form.state).alone(), 0)),
                );
            }
            // Any other verb may be a label: "the wiper shall park".
            word if !verb.is_passive
                && (verb.is_modal || word.ends_with('s'))
                && !token.is(Class::Preposition)
                && !super::ends_noun(tokens, at) =>
            {
                found.push(with(VerbKind::State, "", Inflection::Third, token.words, 2));
            }
            _ => {}
        }
    }

    /// "switch on", "shut down": a verb of change and its particle name a state.
    pub(super) fn with_particle(&self, verb: &Verb, at: usize) -> Option<(Verb, usize)> {
        let takes_one = matches!(verb.kind, Some(VerbKind::Change | VerbKind::Set))
            || ["cut", "light", "start"].contains(&verb.lemma);
        let state = match (verb.lemma, self.tokens.word(at)) {
            (_, "off") | ("shut" | "power", "down") | ("go", "out") => "off",
            (_, "on") | ("power" | "light" | "start", "up") => "on",
            _ => return None,
        };
        let is_switched = verb.kind == Some(VerbKind::Change);
        takes_one.then(|| {
            (
                Verb {
                    kind: Some(VerbKind::State),
                    state: Word::new(state).alone(),
                    written: &[],
                    is_switched,
                    ..verb.clone()
                },
                at + 1,
            )
        })
    }
}
