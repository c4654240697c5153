//! Reads the steps of a test from prose: the lines of a Gherkin scenario, or the actions and expected results of a table.
//!
//! The clauses are those of requirements. A search covers a step with them and with the few pieces that only steps have,
//! such as "wait 1 s" and "check that". A step is read whole or not at all.

mod actions;
mod names;
mod search;
mod tokens;

use shall_core::timeline::{Action, Call, Mention};

pub use self::names::names_in_step;
use self::search::{Link, Piece, Search};
use self::tokens::{quoted, step_tokens};
use crate::class::Class;
use crate::clause::Parser;
use crate::lexicon::Lexicon;
use crate::token::{Token, Tokens};

/// The longest step that is read, in bytes.
const MAX_TEXT: usize = 4000;

/// What a plain statement such as "the lamp is on" amounts to where a step stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// It is brought about before the test.
    Given,
    /// It is brought about.
    When,
    /// It is checked.
    Then,
}

/// The steps that some prose stands for, each with the number of line breaks before its words.
type Steps = Vec<(Action<Mention>, u32)>;

/// Reads the prose steps of one test, in their order.
pub struct StepReader<'a> {
    lexicon: &'a Lexicon<'a>,
    /// The signal that the step before said to look at, whose value a result may give with no more words.
    watched: Option<String>,
}

impl<'a> StepReader<'a> {
    /// A reader at the start of a test.
    pub fn new(lexicon: &'a Lexicon<'a>) -> Self {
        Self { lexicon, watched: None }
    }

    /// What a step does; `None` unless every word of it is understood. The call's arguments are the signals and values of
    /// a table below the step. The line of each action and mention is counted from zero, within the step.
    pub fn read(&mut self, call: &Call, voice: Voice) -> Option<Steps> {
        let (text, watched) = (call.name.as_str(), self.watched.take());
        if text.len() > MAX_TEXT {
            return None;
        }
        if !call.arguments.is_empty() {
            return self.table(call, voice);
        }
        if let Some(steps) = self.sentence(text, voice) {
            return Some(steps);
        }
        if let Some(name) = watched.filter(|_| voice == Voice::Then).as_deref().map(quoted) {
            let said = text.strip_prefix("It ").or(text.strip_prefix("it ")).unwrap_or(text);
            let mut wordings = [format!("{name} {said}"), format!("{name} is {said}")].into_iter();
            return wordings.find_map(|wording| self.sentence(&wording, voice));
        }
        self.watched = self.look(text).filter(|_| voice == Voice::When);
        self.watched.as_ref().map(|_| Vec::new())
    }

    fn sentence(&self, text: &str, voice: Voice) -> Option<Steps> {
        step_tokens(text).iter().find_map(|tokens| {
            let parser = Parser::new(tokens, self.lexicon);
            let covers = Search { parser: &parser, text, voice }.covers();
            let mut readings = covers.iter().map(|pieces| actions::assemble(pieces, self.lexicon.signals));
            let first = readings.next()??;
            readings.all(|other| other.as_ref() == Some(&first)).then_some(first)
        })
    }

    /// The signal in a step such as "Observe the wash pump", which does nothing itself.
    fn look(&self, text: &str) -> Option<String> {
        let tokens = step_tokens(text).into_iter().next()?;
        let parser = Parser::new(&tokens, self.lexicon);
        let mut named = tokens.phrases(0, Class::StepLook).flat_map(|start| parser.signals_at(start));
        let whole = named.find(|named| named.end == tokens.len() && named.value.len() == 1)?;
        Some(self.lexicon.signals.name(whole.value[0]))
    }

    /// "the following signals are set:" or "within 200 ms the outputs are:", with a signal and a value in each argument.
    fn table(&self, call: &Call, voice: Voice) -> Option<Steps> {
        let tokens = step_tokens(&call.name).into_iter().next()?;
        let (mut pieces, voice) = table_heading(&Parser::new(&tokens, self.lexicon), voice)?;
        for (signal, value) in &call.arguments {
            let name = quoted(signal.as_deref()?);
            let row = |text: String| {
                step_tokens(&text).iter().find_map(|tokens| {
                    let parser = Parser::new(tokens, self.lexicon);
                    let mut covers = Search { parser: &parser, text: &text, voice }.covers().into_iter();
                    covers
                        .next()
                        .filter(|cover| matches!(cover[..], [Piece::Says(_)]) && covers.all(|other| other == *cover))
                })
            };
            pieces.push(Piece::Joint(Link::Comma));
            pieces.extend(row(format!("{name} is {}", quoted(value))).or_else(|| row(format!("{name} is {value}")))?);
        }
        actions::assemble(&pieces, self.lexicon.signals)
    }
}

/// The times in the words above a table, and what the table's rows amount to.
fn table_heading(parser: &Parser, mut voice: Voice) -> Option<(Vec<Piece>, Voice)> {
    let tokens: &[Token] = parser.tokens;
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        if let Some(time) = parser.times(at).iter().max_by_key(|time| time.end) {
            pieces.push(Piece::Time(time.value));
            at = time.end;
        } else if let Some(end) = tokens.phrase(at, Class::StepCheck) {
            (voice, at) = (Voice::Then, end);
        } else {
            // Under "Then", these may be the tester's deeds as well as the system's.
            let is_deed = ["set", "sets", "apply", "applies", "send", "sends"].contains(&tokens.word(at));
            if is_deed && voice == Voice::Then {
                return None;
            }
            at = tokens
                .phrase(at, Class::StepPerson)
                .or(tokens.phrase(at, Class::StepTable))
                .or(tokens.any_of(at, &[","]))?;
        }
    }
    Some((pieces, voice))
}
