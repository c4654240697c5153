//! Which questions a model is asked, the most promising first.

use std::cmp::Reverse;

use shall_index::Statement;

use crate::knowledge::Knowledge;
use crate::outcome::{Coverage, Function, Outcome, Unit};
use crate::review::{Review, Ruling};
use crate::test::{Category, Test};
use crate::unit::words::{identifiers, says};

/// One test to ask for.
#[derive(Clone)]
pub(super) struct Task<'a> {
    pub unit: &'a Unit,
    pub function: &'a Function,
    pub category: Category,
    /// The comment and the requirements that expected values may come from.
    pub statements: Vec<Statement>,
    /// The test that a person wants changed, and how.
    pub refines: Option<(&'a Test, &'a str)>,
    /// The last answer, and what was wrong with it.
    pub feedback: Option<(String, String)>,
}

/// What no test has shown in a function, one line for each condition.
pub(super) fn gaps(function: &Function, coverage: &Coverage) -> Vec<String> {
    let file = coverage.files.iter().filter(|file| *file.file == *function.location.file);
    let own = file
        .flat_map(|file| &file.conditions)
        .filter(|one| (function.location.line..=function.last_line).contains(&one.start.0));
    own.filter_map(|one| Some(format!("`{}` is {}", one.text, one.missing()?))).collect()
}

/// The categories that can apply to a function.
fn categories(unit: &Unit, function: &Function) -> Vec<Category> {
    let mut names = unit.lines_of(function).into_iter().flat_map(identifiers);
    let allocates = names.any(|name| name == "new" || says(name, "allocates"));
    let (has_inputs, has_stubs) = (!function.parameters.is_empty(), !function.stubs.is_empty());
    let has_other =
        |meaning: &str| unit.functions.iter().any(|other| other.name != function.name && says(&other.name, meaning));
    let applying = [
        (Category::Boundary, has_inputs),
        (Category::FailingCallee, has_stubs),
        (Category::InvalidValue, has_inputs),
        (Category::NullPointer, function.signature.split_once('(').is_some_and(|(_, rest)| rest.contains(['*', '[']))),
        (Category::Timeout, function.stubs.iter().any(|stub| says(stub, "clock") || says(stub, "status"))),
        (Category::AllocationFailure, allocates),
        (Category::EquivalenceClass, true),
        (Category::Overflow, has_inputs),
        (Category::CallOrder, has_other("opens") || has_other("closes")),
        (Category::Interrupt, has_stubs && has_other("handler")),
    ];
    applying.into_iter().filter(|(_, applies)| *applies).map(|(category, _)| category).collect()
}

/// The refinements that people have asked for, and then each function's first category, each one's second, and so on.
/// A function with no gap, no comment and no requirement has nothing to gain.
pub(super) fn tasks<'a>(
    outcome: &'a Outcome,
    review: &'a Review,
    knowledge: &Knowledge,
    only: &[String],
) -> Vec<Task<'a>> {
    let mut ranked = Vec::new();
    for (unit, function) in
        outcome.units.iter().flat_map(|unit| unit.functions.iter().map(move |function| (unit, function)))
    {
        let statements = knowledge.statements(unit, function);
        let task = Task { unit, function, category: Category::Boundary, statements, refines: None, feedback: None };
        let wishes = review.decisions.values().filter(|one| one.decision == Ruling::Refine);
        let is_first = unit
            .functions
            .iter()
            .find(|other| other.name == function.name)
            .is_some_and(|first| std::ptr::eq(first, function));
        for wish in wishes.filter(|one| is_first && one.test.unit == unit.name && one.test.function == function.name) {
            let refines = Some((&wish.test, wish.comment.as_str()));
            ranked.push(((0, Reverse((0, 0))), Task { category: wish.test.category, refines, ..task.clone() }));
        }
        let totals = outcome.coverage.of(function);
        let open = [totals.statement, totals.decision, totals.mcdc]
            .map(|count| count.total - count.covered)
            .iter()
            .sum::<u32>();
        let is_chosen = only.is_empty() || only.iter().any(|name| is_called(function, name));
        if is_chosen && (open > 0 || !task.statements.is_empty()) {
            let each = categories(unit, function).into_iter().zip(1..);
            ranked.extend(each.map(|(category, turn)| {
                ((turn, Reverse((open, task.statements.len()))), Task { category, ..task.clone() })
            }));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, task)| task).collect()
}

/// Whether a name, with or without its scope, is a function's.
pub(super) fn is_called(function: &Function, name: &str) -> bool {
    format!("::{}", function.name).ends_with(&format!("::{name}"))
}
