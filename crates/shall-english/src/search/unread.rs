//! Pieces for words that were not understood. They end where a clause plausibly ends.

use super::{Last, Link, Marker, Part, Path, Search, State};
use crate::class::Class;
use crate::lexicon::Role;
use crate::segment::has_modal;
use crate::token::{Token, Tokens};
use crate::vocabulary::{Inflection, VOCABULARY};
use crate::word::Cost;

const PER_WORD: Cost = 30;
/// For words with no verb among them, which are more likely a part of a clause than a clause.
const FRAGMENT: Cost = 70;

/// Whether the words plausibly hold a verb.
fn has_verb(tokens: &[Token]) -> bool {
    tokens.iter().enumerate().any(|(index, token)| {
        let is_auxiliary = [Class::Be, Class::Have, Class::Do, Class::Modal, Class::ModalPermissive]
            .iter()
            .any(|&class| token.is(class))
            || shall_core::Comparer::parse(token.lower).is_some();
        let after_article =
            index > 0 && (tokens[index - 1].is(Class::Determiner) || tokens[index - 1].is(Class::Preposition));
        let leads = index == 0
            && tokens.len() > 1
            && VOCABULARY.verb(token.lower).iter().any(|form| form.inflection != Inflection::Noun);
        let is_inflected = index > 0
            && token.lower.len() > 3
            && (token.lower.ends_with("ed")
                || (token.lower.ends_with('s') && !token.lower.ends_with("ss") && !token.lower.ends_with("us")));
        is_auxiliary || (!after_article && !token.quoted && (leads || is_inflected))
    })
}

impl Search<'_> {
    /// The places at which unread words that begin at `at` may end, each with the cost of ending there.
    fn ends(&self, at: usize) -> Vec<(usize, Cost)> {
        let tokens = self.parser.tokens;
        let mut ends = Vec::new();
        let mut depth = 0;
        for end in at + 1..=tokens.len() {
            depth += i32::from(tokens.word(end - 1) == "(") - i32::from(tokens.word(end - 1) == ")");
            let is_marker = depth == 0
                && self.is_strong_marker(end)
                && !["as", "in", "so", "only", "even"].contains(&tokens.word(end - 1))
                && self.parser.times(end).is_empty();
            let is_final = end == tokens.len()
                || is_marker
                || tokens.phrase(end, Class::Otherwise).or(tokens.phrase(end, Class::ThatIs)).is_some()
                || tokens.word(end) == "then"
                || (depth == 0 && tokens.word(end) == ")");
            let is_joint =
                !self.joints(end).is_empty() || !self.parser.times(end).is_empty() || tokens.word(end) == "by";
            if ["and", "or", ","].contains(&tokens.word(end - 1)) && !is_final {
                continue;
            }
            if depth <= 0 && (is_final || is_joint) {
                ends.push((end, 0));
            } else if depth == 0
                && (tokens[end].is(Class::Determiner) || tokens[end].text.starts_with(char::is_uppercase))
                && !tokens[end - 1].is(Class::Preposition)
                && !tokens[end - 1].is(Class::Determiner)
            {
                ends.push((end, 4));
            }
            if is_final && (depth <= 0 || end == tokens.len()) {
                ends.extend((depth > 0).then_some((end, 0)));
                break;
            }
        }
        ends
    }

    pub(super) fn unread(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let (tokens, state) = (self.parser.tokens, path.state);
        // "before", "because" and their like open a clause that no rule can hold.
        let is_unreadable =
            tokens.phrase(at, Class::MarkerUnreadable).is_some() && state.last != Last::Marker && state.depth == 0;
        let marked = is_unreadable
            .then(|| path.then(Part::Marker(Marker::If), at, 0, |state| state.begin_condition(Marker::If, false)));
        let is_inside = self.is_strong_marker(at) && state.last != Last::Marker;
        if !self.joints(at).is_empty()
            || tokens.word(at) == ")"
            || tokens.phrase(at, Class::ThatIs).is_some()
            || (is_inside && !is_unreadable)
        {
            return;
        }
        let path = marked.as_ref().unwrap_or(path);
        for (end, cut) in self.ends(at) {
            let words = &tokens[at..end];
            let (is_clause, is_demand) = (has_verb(words), has_modal(words));
            let commas = words.iter().filter(|token| token.lower == ",").count() as Cost;
            let cost = words.len() as Cost * PER_WORD + cut + commas * 20 + if is_clause { 6 } else { FRAGMENT };
            if path.state.wants_condition() && !(path.state.is_weak && path.state.last == Last::Marker) {
                let penalty = if is_demand { 20 * PER_WORD } else { 0 };
                next.push(
                    path.then(Part::UnreadCondition, end, cost + penalty, State::read_condition)
                        .remembering(Role::Condition, None),
                );
            }
            if marked.is_some() || cut > 0 {
                continue;
            }
            let opens_with_phrase = words[0].is(Class::Preposition) || words[0].is(Class::MarkerNounWhile);
            // A clause with no "shall" that comes before one with it, or before "then", is more likely its condition.
            let is_early = !is_demand
                && !state.has_main
                && (has_modal(&tokens[end..]) || tokens.word(tokens.skip_any(end, &[","])) == "then");
            let lacks_subject = words[0].is(Class::Be)
                || words[0].is(Class::Modal)
                || VOCABULARY.verb(words[0].lower).iter().any(|form| form.inflection == Inflection::Third);
            let is_cut_off =
                (state.last == Last::Condition || (at == 0 && words[0].lower == "should")) && lacks_subject;
            let main = if state.is_cause && is_cut_off && !words[0].is(Class::Be) {
                Some(0)
            } else {
                state.main_cost().filter(|_| !is_cut_off)
            };
            if let Some(main) = main.filter(|_| is_clause && !opens_with_phrase && !is_early) {
                let is_negated = (at..end).any(|at| tokens.phrase(at, Class::Negation).is_some());
                let read = |state: &mut State| {
                    state.read_main();
                    (state.has_modal, state.after_unread) = (state.has_modal || is_demand, Some(is_negated));
                };
                let extra = words.len() as Cost;
                next.push(
                    path.then(Part::UnreadResponse, end, cost + main + extra, read).remembering(Role::Response, None),
                );
            }
            let is_free = matches!(state.last, Last::Opening | Last::Response)
                || matches!(state.last, Last::Joint(joint, after_condition) if !after_condition || joint.link == Link::None);
            if is_free && state.depth == 0 {
                let penalty = if is_demand { 3 * PER_WORD } else { 0 };
                let stray = |state: &mut State| {
                    state.last = if state.has_main || is_demand { Last::Response } else { Last::Opening };
                    state.has_main |= is_demand;
                };
                next.push(path.then(Part::Stray, end, cost + 10 + penalty, stray).remembering(Role::Response, None));
            }
        }
    }
}
