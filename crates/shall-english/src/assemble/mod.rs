//! Works out which conditions and times belong to which response of a sentence.

mod condition;
mod rules;

use std::rc::Rc;

use shall_core::Quantity;
use shall_core::rule::{Condition, Demand, Party, Response};

pub(crate) use self::rules::Assembly;
use crate::class::Class;
use crate::clause::{Clause, Time};
use crate::search::{Joint, Link, Marker, Part, Piece};
use crate::token::{Token, Tokens, span_of};

/// A sentence's tokens with the text that they come from.
pub(crate) struct Text<'a> {
    pub source: &'a str,
    pub tokens: &'a [Token],
}

impl Text<'_> {
    fn quote_tokens(&self, tokens: std::ops::Range<usize>) -> String {
        self.source[span_of(&self.tokens[tokens])].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn quote(&self, piece: &Piece) -> String {
        self.quote_tokens(piece.tokens.clone())
    }

    fn first_word(&self, piece: &Piece) -> &str {
        self.tokens.word(piece.tokens.start)
    }

    fn lacks_subject(&self, piece: &Piece) -> bool {
        let start = self.tokens.skip_any(piece.tokens.start, &["either"]);
        [Class::Be, Class::ModalPermissive, Class::Have, Class::Do]
            .iter()
            .any(|&class| self.tokens.phrase(start, class).is_some())
    }
}

/// A condition of a response, or a reference to the conditions of earlier ones.
#[derive(Clone, Debug)]
enum Guard {
    Stated(Marker, Condition),
    Otherwise,
    OtherValues(Option<shall_core::SignalId>),
    ThisCase,
}

#[derive(Clone, Debug)]
enum Main {
    Responses(Vec<Response>, Option<Rc<Clause>>),
    Flashing(shall_core::rule::Flashing),
    Priority(Vec<Party>, Vec<Party>),
    Restriction { excludes: bool },
    Unspecified,
}

/// One main clause with all that applies to it.
#[derive(Clone, Debug)]
struct Item {
    main: Main,
    tokens: std::ops::Range<usize>,
    guards: Vec<Guard>,
    times: Vec<Time>,
    /// Whether it comes once the response before it has ended.
    is_afterwards: bool,
}

/// What a sentence says.
#[derive(Default)]
struct Outline {
    items: Vec<Item>,
    /// Unread words that may restrict all of it.
    strays: Vec<String>,
    hysteresis: Option<(Quantity, String)>,
    is_always: bool,
    is_mixed: bool,
}

/// The state of a walk over the pieces of a sentence.
#[derive(Default)]
struct Walk {
    outline: Outline,
    leading: Vec<Guard>,
    leading_times: Vec<Time>,
    /// The first item that a condition after it would apply to.
    run: usize,
    /// The first item under the present leading conditions.
    group: usize,
    /// Whether the last thing read belongs to the items before it.
    is_behind: bool,
    /// Whether a condition has been given to the present run.
    is_run_closed: bool,
    joint: Option<Joint>,
    is_afterwards: bool,
    is_means: bool,
}

fn outline(pieces: &[Piece], text: &Text) -> Outline {
    let mut walk = Walk::default();
    let mut next = 0;
    while let Some(piece) = pieces.get(next) {
        next += 1;
        let main = match &piece.part {
            Part::Marker(marker) => {
                let condition = condition::read(pieces, &mut next, text, &mut walk.outline.is_mixed);
                let condition = walk.held_with_earlier(condition, &pieces[..next]);
                walk.guard(Guard::Stated(*marker, condition), main_follows(&pieces[next..]));
                continue;
            }
            Part::Response(responses, clause) => Main::Responses(responses.clone(), Some(clause.clone())),
            Part::UnreadResponse => Main::Responses(vec![Response::Unread(text.quote(piece))], None),
            Part::Flashing(flashing) => Main::Flashing(flashing.clone()),
            Part::Priority(winner, loser) => Main::Priority(winner.clone(), loser.clone()),
            Part::Restriction { excludes } => Main::Restriction { excludes: *excludes },
            Part::Unspecified => Main::Unspecified,
            other => {
                walk.note(other, &|| text.quote(piece), main_follows(&pieces[next..]));
                continue;
            }
        };
        walk.main(main, piece, text);
    }
    walk.outline
}

/// Whether a main clause comes next, with no "and" before it.
fn main_follows(pieces: &[Piece]) -> bool {
    let is_passed = |part: &&Part| {
        matches!(
            part,
            Part::Filler | Part::Always | Part::Purpose | Part::Joint(Joint { link: Link::None | Link::Then, .. })
        )
    };
    pieces.iter().map(|piece| &piece.part).find(|part| !is_passed(part)).is_some_and(Part::is_main)
}

impl Walk {
    fn note(&mut self, part: &Part, words: &dyn Fn() -> String, main_follows: bool) {
        match part {
            Part::Joint(joint) => self.joint = Some(*joint),
            Part::Time(time) => self.time(*time, main_follows),
            Part::Otherwise if self.is_behind && self.joint.is_none() && !main_follows => {
                self.outline.items.last_mut().into_iter().for_each(|item| item.guards = vec![Guard::Otherwise]);
            }
            Part::Otherwise => self.restart(Guard::Otherwise),
            Part::OtherValues(signal) => self.restart(Guard::OtherValues(*signal)),
            Part::ThisCase if self.is_behind && !main_follows => {}
            Part::ThisCase => self.restart(Guard::ThisCase),
            Part::Afterwards => (self.is_afterwards, self.is_behind) = (true, false),
            Part::Always => self.outline.is_always = true,
            Part::Means => {
                // What follows says the last clause again, under that clause's conditions or under its own.
                self.leading = self.outline.items.last().map(|item| item.guards.clone()).unwrap_or_default();
                (self.is_means, self.is_behind, self.joint) = (true, false, None);
            }
            Part::Hysteresis(quantity) => self.outline.hysteresis = Some((*quantity, words())),
            Part::Stray => self.outline.strays.push(words()),
            _ => {}
        }
    }

    /// In "if A while B, and this lasts for 1 s", the time holds for the conditions under other markers too.
    fn held_with_earlier(&mut self, condition: Condition, read: &[Piece]) -> Condition {
        let (Condition::Held(inner, bound, time), Some(Part::Held(.., true))) =
            (&condition, read.last().map(|piece| &piece.part))
        else {
            return condition;
        };
        let is_plain = |guard: &mut Guard| {
            !self.is_behind && matches!(guard, Guard::Stated(Marker::If | Marker::When | Marker::While, _))
        };
        let earlier = self
            .leading
            .extract_if(.., is_plain)
            .filter_map(|guard| if let Guard::Stated(_, earlier) = guard { Some(earlier.as_level()) } else { None });
        Condition::Held(Box::new(Condition::all(earlier.chain([(**inner).clone()]))), *bound, *time)
    }

    fn restart(&mut self, guard: Guard) {
        (self.leading, self.leading_times) = (vec![guard], Vec::new());
        (self.run, self.group) = (self.outline.items.len(), self.outline.items.len());
        (self.is_behind, self.is_run_closed, self.joint) = (false, false, None);
    }

    fn link(&self) -> Link {
        self.joint.map_or(Link::None, |joint| joint.link)
    }

    fn guard(&mut self, guard: Guard, main_follows: bool) {
        let link = self.link();
        let has_own_conditions = self.outline.items.last().is_some_and(|item| !item.guards.is_empty());
        let opens_next = main_follows && self.joint.is_some() && (has_own_conditions || link != Link::None);
        let is_trailing = self.is_behind && !opens_next && (link == Link::None || self.is_run_closed || !main_follows);
        if is_trailing {
            let is_until = matches!(guard, Guard::Stated(Marker::Until, _));
            let first = if is_until { self.sharing_start() } else { self.run };
            self.outline.items[first..].iter_mut().for_each(|item| add_guard(&mut item.guards, guard.clone(), link));
            self.is_run_closed |= !is_until;
        } else {
            if self.outline.items.len() > self.group {
                // A new case begins. A scope that stood before the old one holds for it too.
                self.leading.pop();
                self.leading.retain(|guard| matches!(guard, Guard::Stated(Marker::While | Marker::Unless, _)));
                self.leading_times.retain(|_| !self.is_behind);
                (self.run, self.group, self.is_run_closed) =
                    (self.outline.items.len(), self.outline.items.len(), false);
            }
            let guard = match guard {
                Guard::Stated(Marker::Until, condition) => Guard::Stated(Marker::Unless, condition),
                other => other,
            };
            add_guard(&mut self.leading, guard, if self.is_behind { Link::None } else { link });
            self.is_behind = false;
        }
        self.joint = None;
    }

    /// The first of the last items that share one verb, and with it a time.
    fn sharing_start(&self) -> usize {
        let shares = |item: &&Item| matches!(&item.main, Main::Responses(_, Some(clause)) if clause.shares_verb);
        let items = &self.outline.items[self.run..];
        self.run + items.len().saturating_sub(1 + items.iter().rev().take_while(shares).count())
    }

    fn time(&mut self, time: Time, main_follows: bool) {
        if self.is_behind && (self.joint.is_none() || (self.link() == Link::None && !main_follows)) {
            // A deadline after several responses holds for each that has none. Other times are the last one's.
            let is_deadline = matches!(time, Time::Within(_) | Time::Immediately);
            let items = &self.outline.items;
            let timed = items[self.run..items.len() - 1].iter().rposition(|item| !item.times.is_empty());
            let first =
                if is_deadline { timed.map_or(self.run, |timed| self.run + timed + 1) } else { self.sharing_start() };
            self.outline.items[first..].iter_mut().for_each(|item| item.times.push(time));
            self.joint = None;
        } else {
            if self.outline.items.len() > self.group {
                self.leading_times.clear();
            }
            self.leading_times.push(time);
            self.is_behind = false;
        }
    }

    fn main(&mut self, main: Main, piece: &Piece, text: &Text) {
        let link = self.link();
        let items = &mut self.outline.items;
        if self.is_run_closed {
            (self.run, self.is_run_closed) = (items.len(), false);
        }
        let own_times = if let Main::Responses(_, Some(clause)) = &main { &clause.verb.times[..] } else { &[] };
        let is_sequel = link == Link::Then
            || text.tokens.word(piece.tokens.start.wrapping_sub(1)) == "then"
            || text.first_word(piece) == "then";
        let mut item = Item {
            times: [&self.leading_times, own_times].concat(),
            is_afterwards: self.is_afterwards || (is_sequel && self.is_behind),
            guards: self.leading.clone(),
            tokens: piece.tokens.clone(),
            main,
        };
        let is_unread = |item: &mut Item| matches!(item.main, Main::Responses(_, None));
        if let Some(vague) = items.pop_if(|last| self.is_means && is_unread(last)) {
            item = Item {
                guards: if item.guards.is_empty() { vague.guards } else { item.guards },
                times: [vague.times, item.times].concat(),
                ..item
            };
            self.group = self.group.min(items.len());
        } else if let Some(first) = items.pop_if(|_| link == Link::Or && self.is_behind && !is_prohibition(&item)) {
            let tokens = first.tokens.start..item.tokens.end;
            let main = either(&first.main, &item.main)
                .unwrap_or_else(|| Main::Responses(vec![Response::Unread(text.quote_tokens(tokens.clone()))], None));
            item = Item { main, tokens, ..first };
        }
        self.run = self.run.min(items.len());
        items.push(item);
        (self.is_behind, self.is_afterwards, self.is_means, self.joint) = (true, false, false, None);
    }
}

fn is_prohibition(item: &Item) -> bool {
    matches!(&item.main, Main::Responses(_, Some(clause)) if clause.verb.is_negated)
}

/// "remain off or are switched off" demands one value, from either earlier one. Any other choice between responses is not understood.
fn either(first: &Main, second: &Main) -> Option<Main> {
    let (Main::Responses(first, _), Main::Responses(second, clause @ Some(_))) = (first, second) else { return None };
    let plain = |responses: &[Response]| -> Option<Vec<Response>> {
        let one = |response: &Response| match response {
            Response::Signal(signal, Demand::Is(value) | Demand::Remains(value)) => {
                Some(Response::Signal(*signal, Demand::Is(value.clone())))
            }
            _ => None,
        };
        responses.iter().map(one).collect()
    };
    plain(first)
        .filter(|first| Some(first) == plain(second).as_ref())
        .map(|_| Main::Responses([&first[..], second].concat(), clause.clone()))
}

/// "if A or if B" is one condition; any other two both have to hold.
fn add_guard(guards: &mut Vec<Guard>, guard: Guard, link: Link) {
    match (guards.last_mut(), guard) {
        (Some(Guard::Stated(_, earlier)), Guard::Stated(_, condition)) if link == Link::Or => {
            *earlier = Condition::any([earlier.clone(), condition])
        }
        (_, guard) => guards.push(guard),
    }
}
