//! The clauses that only test steps have: what a tester does, and the messages that a bench stops.

use shall_core::Comparer;
use shall_core::rule::Constraint;

use super::{Claim, Clause, Clauses, Parser, Says};
use crate::class::Class;
use crate::lexicon::{Referent, Role};
use crate::token::{Tokens, word_runs};
use crate::vocabulary::{Inflection, VerbKind};

impl Clause {
    /// Whether its verb gives a value outright, as "set" and "write" do.
    pub(crate) fn assigns(&self) -> bool {
        self.verb.kind == Some(VerbKind::Set)
    }

    /// Whether it tells of something that a hand does and soon undoes.
    pub(crate) fn is_press(&self) -> bool {
        self.verb.kind == Some(VerbKind::Press) && self.verb.lemma != "release"
    }

    /// Whether it has no verb, and only names a thing.
    pub(crate) fn only_names(&self) -> bool {
        self.verb.lemma == "presence"
    }
}

impl Parser<'_> {
    /// A verb with its object, in the imperative or after a person: "set the speed to 20 km/h", "presses the button".
    pub(crate) fn deeds(&self, at: usize) -> Clauses {
        let is_done = |inflection| matches!(inflection, Inflection::Base | Inflection::Third | Inflection::Past);
        let verbs = self.verbs(at).iter();
        let verbs = verbs.filter(|verb| verb.kind.is_some() && !verb.is_passive && is_done(verb.inflection));
        verbs.flat_map(|verb| self.acting(verb, Role::Condition)).collect()
    }

    /// What a clause of the tokens `at..end` says as a stimulus. In a requirement, "rises to 20" goes on beyond 20; a
    /// tester who raises a signal to 20 stops there.
    pub(crate) fn as_stimulus(&self, clause: &Clause, at: usize, end: usize) -> Claim {
        let is_bounded = |at| {
            let classes = [Class::CompareAtLeast, Class::CompareAtMost, Class::OrMore, Class::OrLess];
            classes.iter().any(|&class| self.tokens.phrase(at, class).is_some()) || self.tokens.word(at) == "or"
        };
        let moves = matches!(clause.verb.kind, Some(VerbKind::Rise | VerbKind::Fall | VerbKind::Reach));
        match &clause.claim {
            Claim::About(subject, Says::Compares(Constraint::Compare(Comparer::AtLeast | Comparer::AtMost, value)))
                if moves && !(at..end).any(is_bounded) =>
            {
                Claim::About(subject.clone(), Says::Compares(Constraint::Compare(Comparer::Equal, value.clone())))
            }
            claim => claim.clone(),
        }
    }

    /// The messages that the words from a position on name, each with its end. One that no database has needs the word
    /// "message" beside it.
    pub(crate) fn messages(&self, at: usize) -> Vec<(String, usize)> {
        let tokens = self.tokens;
        let led = tokens.phrase(at, Class::StepMessage);
        let start = led.unwrap_or(tokens.skip_any(at, &["the"]));
        let ends = word_runs(tokens, start, 4).chain(tokens.get(start).filter(|name| name.quoted).map(|_| start + 1));
        let named = |end: usize| {
            let name: String = tokens[start..end].iter().map(|token| token.text).collect();
            let trail = tokens.phrase(end, Class::StepMessage).filter(|_| led.is_none());
            let is_marked = led.or(trail).is_some();
            let is_name = end == start + 1 && (tokens[start].quoted || tokens[start].text != tokens[start].lower);
            match self.lexicon.message(&name) {
                // A signal of the same name is switched off, where the message would be stopped.
                Some(Referent::Message(known))
                    if is_marked || self.lexicon.signals.find(&name) == shall_core::Lookup::Unknown =>
                {
                    Some(known)
                }
                _ => (is_marked && is_name).then_some(name),
            }
            .map(|name| (name, trail.unwrap_or(end)))
        };
        ends.filter_map(named).collect()
    }
}
