//! What the templates under `[calls]` make of a team's own functions.
#![allow(clippy::unwrap_used)]

mod fixtures;

use fixtures::{Bench, file, steps};
use shall_read::Calls;

fn expanded(name: &str, template: &str, script: &str) -> Vec<String> {
    let mut bench = Bench::default();
    bench.calls.add(name, template).unwrap();
    steps(&bench.read(&file("t.steps", script)).items[0])
}

#[test]
fn each_form_takes_arguments_by_place_or_name() {
    for (template, expected) in [
        ("set {0} = {1}", "set Fan = 2"),
        ("check {name} = {level}", "check Fan = 2"),
        ("check {0} in 1..{1}", "check Fan in 1..2"),
        ("await {0} = {1} within {time} ms", "await Fan = 2 within 0.25 s"),
        ("hold {0} = {1} for {length|5:3} s", "hold Fan = 2 for 3 s"),
        ("stop {0}; wait {2} ms; start {0}", "stop Fan, wait 0.25 s, start Fan"),
        ("nothing", ""),
    ] {
        assert_eq!(expanded("Drive", template, "Drive: Name(Fan) Level(2) Time(250)").join(", "), expected);
    }
}

#[test]
fn names_match_without_case_separators_or_owner() {
    assert_eq!(expanded("Let Time Pass", "wait {0} ms", "bench.let_time_pass: For(20)"), ["wait 0.02 s"]);
}

#[test]
fn an_argument_keeps_its_own_unit() {
    assert_eq!(expanded("Pause", "wait {0} ms", "Pause: For(2 s)"), ["wait 2 s"]);
}

#[test]
fn a_call_that_lacks_an_argument_stays_opaque() {
    assert_eq!(expanded("Drive", "set {0} = {1}", "Drive: Name(Fan)"), ["opaque Drive"]);
}

#[test]
fn a_bad_template_is_quoted_in_the_error() {
    for template in ["put {0} = {1}", "set {0} > {1}", "await {0} = {1}", "check {0} ="] {
        let error = Calls::default().add("Drive", template).unwrap_err();
        assert!(error.starts_with(&format!("`{template}` is none of")), "{error}");
    }
}
