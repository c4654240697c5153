//! Step scripts and the files that they include.
#![allow(clippy::unwrap_used)]

mod fixtures;

use fixtures::{Bench, file, said, saved_forms, steps};
use shall_core::timeline::{Phase, Void};
use shall_read::Source;

const SCRIPT: &str = "[Preparation Sequence]
Bench.Start: ;Power up (the Kühler too).
[Main Sequence]
StateChange: ;Note: pull it. Set(Type(CAN) Message(Stalk) Signal(Wash) Value(Active (1))) Wait(150 ms)
    Check(Message(-) Signal(Pump) Comparer(<>) Value(0))
AwaitValueMatch: Timeout(0,125 s) LogicalOperator(Any)
    Check(Signal(Tank) Comparer(..) Value(10..90)) Check(Signal(Low) Comparer(==) Value(On))
Hold: Duration(2 s) Check(Signal(Pump) Comparer(=) Value(On))
Comment: ;>>>> RESTORATION <<<<
StopMessage: Message(Stalk)
StartMessage: Message(Stalk)
";
const STEPS: [&str; 8] = [
    "opaque Bench.Start",
    "set Wash = Active (1)",
    "wait 0.15 s",
    "check Pump NotEqual 0",
    "await Tank in 10..90 or Low = On within 0.125 s",
    "hold Pump = On for 2 s",
    "stop Stalk",
    "start Stalk",
];

#[test]
fn every_saved_form_keeps_steps_lines_and_phases() {
    for (form, bytes) in saved_forms(SCRIPT) {
        let found = Bench::default().read(&Source::new("t.steps", bytes));
        let script = &found.items[0];
        assert_eq!(steps(script), STEPS, "{form}");
        assert_eq!(script.steps.iter().map(|step| step.location.line).collect::<Vec<_>>(), [2, 4, 4, 5, 6, 8, 10, 11]);
        assert_eq!([0, 1, 6].map(|index| script.steps[index].phase), [Phase::Setup, Phase::Main, Phase::Teardown]);
        assert_eq!(said(&found), [""; 0]);
    }
}

#[test]
fn line_breaks_mean_nothing() {
    for text in [SCRIPT.replace('\n', " "), SCRIPT.replace("Signal(Pu", "Sig\nnal(Pu\n").replace("150 ms", "1\n50 ms")]
    {
        assert_eq!(steps(&Bench::default().read(&file("t.txt", &text)).items[0]), STEPS);
    }
}

#[test]
fn a_fault_voids_the_script_and_names_its_line() {
    for (line, cause) in [
        ("Wait: Wait(150)", "takes a time such as `200 ms`, not `150`"),
        ("Wait: Wait(1 s", "never closed"),
        ("Set: Set(Signal(A))", "has no `Value`"),
        ("Hold: Check(Signal(A) Comparer(=) Value(1))", "takes `Duration Check+`"),
        ("StateCheck: Check(Signal(A) Comparer(~) Value(1))", "`~` is no comparer"),
        ("Include: File(gone.steps)", "`gone.steps` cannot be included"),
    ] {
        let found = Bench::default().read(&file("t.steps", &format!("Wait: Wait(1 s)\n{line}\n")));
        assert_eq!(found.items[0].void, Some(Void::Invalid), "{line}");
        assert!(found.diagnostics.iter().any(|d| d.location.line == 2 && d.message.contains(cause)), "{found:?}");
    }
}

#[test]
fn a_misspelt_function_is_opaque_and_reported() {
    let text = "StateChek: Check(Signal(A) Comparer(=) Value(1))\nReset: Node(Body)\n";
    let found = Bench::default().read(&file("t.steps", text));
    assert_eq!(steps(&found.items[0]), ["opaque StateChek", "opaque Reset"]);
    assert_eq!(said(&found), ["Warning 1 unknown-function"]);
    assert_eq!(found.diagnostics[0].help.as_deref(), Some("did you mean `StateCheck`?"));
}

#[test]
fn included_steps_keep_their_own_place() {
    let files = vec![("on.steps", "Comment: ;Setup\nSet: Set(Signal(Key) Value(On))")];
    let found =
        Bench { files, ..Bench::default() }.read(&file("t.steps", "Include: File(\"on.steps\")\nWait: Wait(1 s)"));
    let script = &found.items[0];
    assert_eq!(steps(script), ["set Key = On", "wait 1 s"]);
    assert_eq!(script.steps[0].location.to_string(), "on.steps:2");
    assert_eq!(script.steps[1].phase, Phase::Main);
}

#[test]
fn a_circle_of_includes_is_an_error() {
    let files = vec![("a.steps", "Include: File(b.steps)"), ("b.steps", "\nInclude: File(a.steps)")];
    let found = Bench { files, ..Bench::default() }.read(&file("a.steps", "Include: File(b.steps)"));
    assert_eq!(said(&found), ["Error 2 invalid-script"]);
    assert_eq!(found.diagnostics[0].message, "`a.steps` includes itself");
}
