//! Sentences, rules, steps and stored files, each as a part of a small project and through to its verdicts.

use std::collections::HashSet;
use std::sync::LazyLock;

use shall_core::rule::{Names, Statement, parse_statement};
use shall_core::{Duration, Num, Quantity, Requirement, Signals, fold_name};
use shall_project::Silent;
use shall_read::{Calls, Context, Options, Source, read_requirements, read_signals, read_tests};

use super::readers::signals_of;
use crate::input::Input;

/// The signals that the seeds of English use.
static SIGNALS: LazyLock<Signals> = LazyLock::new(|| signals_of("shall-project/tests/cases/signals.csv"));

/// What stands in for the requirements, and for the tests, where a target is about something else.
const RULES: &str = "requirement R1\nwhen Switch becomes On or VehSpd > 10 km/h then Lamp = On within 100 ms\n";
const STEPS: &str = "Set: Set(Signal(Switch) Value(Off)) Set(Signal(Ignition) Value(On)) Set(Signal(VehSpd) Value(5))
Wait: Wait(1 s)
Set: Set(Signal(Switch) Value(On)) Set(Signal(Button) Value(Pressed)) Set(Signal(VehSpd) Value(50))
AwaitValueMatch: Timeout(100 ms) Check(Signal(Lamp) Comparer(=) Value(On)) Check(Signal(Heater) Comparer(>) Value(5))
Hold: Duration(2 s) Check(Signal(Horn) Comparer(=) Value(On)) Check(Signal(Fan) Comparer(=) Value(Slow))
";

/// Each line of the input's files that end in `.lines` as a requirement. `\n` is a line break.
pub(super) fn requirements(input: &Input) -> Vec<Requirement> {
    let text: String = input.texts("lines").map(|(_, text)| text).collect();
    text.lines().zip(1..5).map(|(line, number)| requirement(number, &line.replace("\\n", "\n"))).collect()
}

fn requirement(number: usize, text: &str) -> Requirement {
    Requirement { id: format!("R{number}"), text: text.to_owned(), ..Requirement::default() }
}

fn parses_back(statement: &Statement, names: &Names) {
    let text = statement.text(names.signals);
    match parse_statement(&text, names) {
        Ok(again) => assert_eq!(again.text(names.signals), text, "a printed rule parses to another"),
        Err(error) => panic!("a printed rule does not parse: {text}: {}", error.message),
    }
}

/// Reads the tests and stored files among these, and judges the requirements.
fn judge(requirements: Vec<Requirement>, signals: Signals, input: &Input) {
    let scripts = |signals: &Signals, calls: &Calls| {
        let context = Context { files: input, options: &Options::default(), signals, calls };
        input.ending_in("steps feature").flat_map(|source| read_tests(source, &context).items).collect()
    };
    let Ok(project) = shall_project::fuzzing::project(requirements, signals, &input.files, scripts) else { return };
    let formal = project.formalize(&Silent);
    for (requirement, formalized) in project.requirements.iter().zip(&formal.requirements) {
        for mark in &formalized.reading.marks {
            assert!(requirement.text.get(mark.span.clone()).is_some(), "a mark lies outside its text");
        }
        for statement in &formalized.reading.statements {
            shall_english::say(statement, &project.signals);
            parses_back(statement, &project.names());
        }
    }
    assert_eq!(project.check(&formal, &Silent).coverage.requirements.len(), project.requirements.len());
}

fn with(input: &Input, more: &[(&str, &str)]) -> Input {
    let more = more.iter().map(|(name, text)| Source::new(name, text.as_bytes().to_vec()));
    Input { files: input.files.iter().cloned().chain(more).collect() }
}

pub(super) fn sentences(input: &Input) {
    judge(requirements(input), SIGNALS.clone(), &with(input, &[("a.steps", STEPS)]));
}

pub(super) fn rules(input: &Input) {
    let text: String = input.texts("lines").map(|(_, text)| text).collect();
    let (names, mut is_sound) = (Names::new(&SIGNALS), true);
    for line in text.lines() {
        for word in line.split(' ').chain([line]) {
            let _ = (Num::parse(word).map(|number| number.to_string()), Quantity::parse(word), Duration::parse(word));
        }
        match parse_statement(line, &names) {
            Ok(statement) => parses_back(&statement, &names),
            Err(error) => {
                assert!(line.get(error.span).is_some(), "an error lies outside its rule");
                is_sound = false;
            }
        }
    }
    if is_sound {
        let files = with(input, &[("a.rules", &format!("requirement R1\n{text}")), ("a.steps", STEPS)]);
        judge(vec![requirement(1, "")], SIGNALS.clone(), &files);
    }
}

pub(super) fn steps(input: &Input) {
    judge(vec![requirement(1, "")], SIGNALS.clone(), &with(input, &[("a.rules", RULES)]));
}

/// Gherkin features, and lines that are the steps of one scenario.
pub(super) fn prose(input: &Input) {
    let lines: String = input.texts("lines").map(|(_, text)| text).collect();
    steps(&with(input, &[("lines.feature", &format!("Feature: A\nScenario: B\n{lines}"))]));
}

pub(super) fn stored(input: &Input) {
    let options = Options::default();
    let requirements = input.ending_in("csv").flat_map(|source| read_requirements(source, &options).items);
    let declared = input.ending_in("dbc").flat_map(|source| read_signals(source, &options).items);
    // No rule can name one of two signals that share both their name and their message.
    let mut seen = HashSet::new();
    judge(requirements.collect(), declared.filter(|signal| seen.insert(fold_name(&signal.name))).collect(), input);
    input.ending_in("review").for_each(|source| _ = shall_robust::fuzzing::is_review(source));
}
