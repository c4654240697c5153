//! Groups the clauses of one condition. Commas and a shared subject group first; otherwise "and" binds tighter.

use shall_core::Comparer;
use shall_core::rule::{Condition, Constraint, Expr};

use super::Text;
use crate::search::{Joint, Link, Part, Piece};

struct Operand {
    condition: Condition,
    /// What joins it to the operand before.
    joint: Joint,
    shares_subject: bool,
    /// Whether "either" opens it, which groups it with the alternatives after it.
    opens_choice: bool,
}

/// Reads a condition from the pieces at `next`, and moves `next` past it. `mixed` is set where the grouping of "and"
/// and "or" was a choice.
pub(super) fn read(pieces: &[Piece], next: &mut usize, text: &Text, mixed: &mut bool) -> Condition {
    let mut operands: Vec<Operand> = Vec::new();
    let mut joint = Joint::NOTHING;
    let mut opens_choice = false;
    while let Some(piece) = pieces.get(*next) {
        opens_choice |= text.first_word(piece) == "either";
        let (condition, shares_subject) = match &piece.part {
            Part::Condition(condition, shares_subject) => (condition.clone(), *shares_subject),
            Part::UnreadCondition => (Condition::Unread(text.quote(piece)), text.lacks_subject(piece)),
            Part::Open => {
                *next += 1;
                (read(pieces, next, text, mixed), false)
            }
            Part::Held(bound, time, for_all) => {
                // The time belongs to the last subject, or to all the alternatives that end with it.
                let is_inside = |operand: &&Operand| {
                    *for_all || operand.shares_subject || (operand.joint.link == Link::Or && !operand.joint.has_comma)
                };
                let first = operands.len().saturating_sub(1 + operands.iter().rev().take_while(is_inside).count());
                let group: Vec<_> = operands.drain(first..).collect();
                let joint = group.first().map_or(Joint::NOTHING, |operand| operand.joint);
                let is_timed = |operand: &Operand| matches!(operand.condition, Condition::Held(..));
                let (timed, plain) = group.split_at(
                    group.iter().rposition(is_timed).map_or(0, |last| last + 1).min(group.len().saturating_sub(1)),
                );
                let held = Condition::Held(Box::new(combine(plain, mixed).as_level()), *bound, *time);
                let condition = if timed.is_empty() { held } else { Condition::any([combine(timed, mixed), held]) };
                operands.push(Operand { condition, joint, shares_subject: false, opens_choice: false });
                *next += 1;
                continue;
            }
            Part::Joint(found) if continues(&pieces[*next + 1..]) => {
                (joint, *next) = (*found, *next + 1);
                continue;
            }
            Part::Filler | Part::Always
                if operands.is_empty() || joint != Joint::NOTHING || continues_after_filler(&pieces[*next..]) =>
            {
                *next += 1;
                continue;
            }
            _ => break,
        };
        operands.push(Operand { condition, joint, shares_subject, opens_choice });
        (joint, opens_choice, *next) = (Joint::NOTHING, false, *next + 1);
    }
    either_value(combine(&operands, mixed))
}

/// "in the modes A and B" cannot mean both at once, so it means either.
fn either_value(condition: Condition) -> Condition {
    let labelled = |part: &Condition| match part {
        Condition::Level(Expr::Signal(signal), Constraint::Compare(Comparer::Equal, Expr::Number(_))) => Some(*signal),
        _ => None,
    };
    let runs = condition.conjuncts().chunk_by(|a, b| labelled(a).is_some() && labelled(a) == labelled(b));
    Condition::all(runs.map(|run| Condition::any(run.iter().cloned())))
}

fn telling(pieces: &[Piece]) -> impl Iterator<Item = &Part> {
    pieces.iter().map(|piece| &piece.part).filter(|part| !matches!(part, Part::Filler | Part::Always))
}

fn continues(pieces: &[Piece]) -> bool {
    matches!(telling(pieces).next(), Some(Part::Condition(..) | Part::UnreadCondition | Part::Open))
}

fn continues_after_filler(pieces: &[Piece]) -> bool {
    let mut parts = telling(pieces);
    match parts.next() {
        Some(Part::Held(..) | Part::Close) => true,
        Some(Part::Joint(_)) => matches!(parts.next(), Some(Part::Condition(..) | Part::UnreadCondition | Part::Open)),
        _ => false,
    }
}

fn combine(operands: &[Operand], mixed: &mut bool) -> Condition {
    // A bare comma means whatever word closes its list.
    let mut links: Vec<Link> = operands.iter().map(|operand| operand.joint.link).collect();
    let mut is_listed = vec![false; operands.len()];
    for index in (1..operands.len()).rev() {
        if links[index] == Link::None {
            links[index] = links.get(index + 1).copied().unwrap_or(Link::And);
            is_listed[index..operands.len().min(index + 2)].fill(true);
        }
    }
    *mixed |= links.iter().skip(1).any(|link| *link == Link::And) && links.iter().skip(1).any(|link| *link == Link::Or);
    let looseness = |index: usize| {
        let (operand, is_or) = (&operands[index], links[index] == Link::Or);
        // In "Raise or Lower is pressed and ...", two values of one signal are one choice.
        let is_one_signal = || {
            let signals = operand.condition.signals();
            signals.len() == 1
                && signals == operands[index - 1].condition.signals()
                && !operand.joint.has_comma
                && links[index - 1] != Link::And
        };
        let in_choice = is_or && (operands[index - 1].opens_choice || is_one_signal());
        let level = match () {
            () if in_choice => 0,
            () if operand.joint.has_comma && !is_listed[index] => 3,
            () if operand.shares_subject => 1,
            () => 2,
        };
        (level, is_or)
    };
    split(operands, 0..operands.len(), &looseness)
}

/// Splits at the loosest joints first.
fn split(operands: &[Operand], range: std::ops::Range<usize>, looseness: &dyn Fn(usize) -> (u8, bool)) -> Condition {
    let Some(loosest) = (range.start + 1..range.end).map(looseness).max() else {
        return Condition::all(operands[range].iter().map(|operand| operand.condition.clone()));
    };
    let cuts: Vec<_> = [range.start]
        .into_iter()
        .chain((range.start + 1..range.end).filter(|&index| looseness(index) == loosest))
        .chain([range.end])
        .collect();
    let parts = cuts.windows(2).map(|cut| split(operands, cut[0]..cut[1], looseness));
    if loosest.1 { Condition::any(parts) } else { Condition::all(parts) }
}
