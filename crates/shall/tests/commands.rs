//! The commands as a user runs them: reports, exit statuses and bad input.
#![allow(clippy::unwrap_used)]

mod common;

use std::process::{Output, Stdio};

use common::{Folder, requirement};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/body-controller");
const CONFIG: &str = "requirements = ['requirements.csv']\nsignals = ['signals.csv']\ntests = ['tests']\n";
const SIGNALS: &str = "name,direction,values\nSwitch,in,Off;On\nLamp,out,Off;On\nHorn,out,Off;On\n";
const REQUIREMENTS: &str = "id,text\nR-1,\"If the switch is on, the lamp shall be on.\"\nR-2,\"If the switch is off, the hooter shall be off.\"\n";
const TEST: &str =
    "Set: Set(Signal(Switch) Value(On))\nStateCheck: Wait(100 ms) Check(Signal(Lamp) Comparer(=) Value(On))\n";

fn project() -> Folder {
    Folder::with(&[
        ("shall.toml", CONFIG),
        ("signals.csv", SIGNALS),
        ("requirements.csv", REQUIREMENTS),
        ("tests/lamp.steps", TEST),
    ])
}

fn stdout(output: &Output) -> &str {
    std::str::from_utf8(&output.stdout).unwrap()
}

fn verdict(folder: &Folder, id: &str) -> String {
    requirement(&folder.json(&["check"]), id)["verdict"].as_str().unwrap().to_owned()
}

#[test]
fn the_example_shows_every_verdict() {
    let report = Folder::with(&[]).json(&["check", EXAMPLE]);
    let expected = [
        ("WIP-2", "covered"),
        ("WIP-1", "partial"),
        ("WIP-4", "covered"),
        ("WIP-6", "partial"),
        ("LGT-9", "covered"),
        ("LCK-4", "uncovered"),
        ("WIP-9", "undecided"),
        ("LCK-3", "contradicted"),
        ("NET-4", "informative"),
        ("CMF-2", "covered"),
    ];
    for (id, verdict) in expected {
        assert_eq!(requirement(&report, id)["verdict"], verdict, "{id}");
    }
    let mut pairs =
        report["requirements"].as_array().unwrap().iter().flat_map(|entry| entry["tests"].as_array().unwrap());
    assert!(pairs.any(|pair| pair["verdict"] == "likely"));
}

#[test]
fn evidence_names_the_line_of_the_check() {
    let folder = project();
    let report = folder.json(&["explain", "r-1"]);
    let evidence = &requirement(&report, "R-1")["obligations"][0]["evidence"][0];
    assert_eq!((evidence["file"].as_str(), evidence["line"].as_u64()), (Some("tests/lamp.steps"), Some(2)));
    assert!(stdout(&folder.run(&["explain", "R-1"])).contains("tests/lamp.steps:2"));
}

#[test]
fn only_a_gate_turns_verdicts_into_an_exit_status() {
    let folder = project();
    let status = |arguments: &[&str]| folder.run(&[&["check"], arguments].concat()).status.code().unwrap();
    assert_eq!(status(&[]), 0);
    assert_eq!(status(&["--fail-on", "contradicted"]), 0);
    assert_eq!(status(&["--fail-on", "contradicted,undecided"]), 1);
    assert_eq!(status(&["--min-coverage", "50"]), 0);
    assert_eq!(status(&["--min-coverage", "51"]), 1);
    assert_eq!(status(&["--fail-on", "nonsense"]), 2);
}

#[test]
fn a_gate_does_not_pass_with_no_requirements() {
    let folder = Folder::with(&[("shall.toml", "")]);
    assert_eq!(folder.run(&["check", "--fail-on", "uncovered"]).status.code(), Some(1));
}

#[test]
fn one_bad_file_hides_no_other_result() {
    let folder = project();
    folder.write("tests/broken.steps", "Wait: Wait(1 s)\nWait: Wait(sometime)\n");
    let report = folder.json(&["check"]);
    assert_eq!(requirement(&report, "R-1")["verdict"], "covered");
    let error = report["diagnostics"].as_array().unwrap().iter().find(|entry| entry["severity"] == "error").unwrap();
    assert_eq!((error["file"].as_str(), error["line"].as_u64()), (Some("tests/broken.steps"), Some(2)));
    assert!(error["message"].as_str().unwrap().contains("sometime"));
    assert_eq!(folder.run(&["check"]).status.code(), Some(2));
}

#[test]
fn a_step_that_looks_commented_out_is_no_evidence() {
    let folder = project();
    folder.write("tests/lamp.steps", &TEST.replace("StateCheck", "; StateCheck"));
    assert_eq!(verdict(&folder, "R-1"), "uncovered");
    assert!(stdout(&folder.run(&["check"])).contains("does not switch off"));
}

#[test]
fn an_empty_test_does_not_earn_its_claim() {
    let folder = project();
    folder.write("tests/R-1_empty.steps", "Wait: Wait(1 s)\n");
    let report = folder.json(&["check"]);
    let tests = requirement(&report, "R-1")["tests"].as_array().unwrap();
    let claimed: Vec<_> = tests.iter().filter(|pair| pair["claimed"] == true).map(|pair| &pair["verdict"]).collect();
    assert_eq!(claimed, ["uncovered"]);
    assert!(stdout(&folder.run(&["check"])).contains("R-1_empty.steps"));
}

#[test]
fn init_finds_the_inputs_and_overwrites_nothing() {
    let folder = Folder::with(&[("spec/list.csv", REQUIREMENTS), ("bus.csv", SIGNALS), ("bench/lamp.steps", TEST)]);
    assert!(folder.run(&["init"]).status.success());
    assert_eq!(verdict(&folder, "R-1"), "covered");
    folder.write("shall.toml", "# mine\n");
    assert_eq!(folder.run(&["init"]).status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(folder.0.path().join("shall.toml")).unwrap(), "# mine\n");
}

#[test]
fn a_listed_phrase_is_decided_by_a_term() {
    let folder = project();
    assert_eq!(verdict(&folder, "R-2"), "undecided");
    assert_eq!(folder.json(&["terms"])["terms"][0]["phrase"], "hooter");
    folder.write("shall.toml", &format!("{CONFIG}[terms]\nhooter = 'Horn'\n"));
    assert_eq!(verdict(&folder, "R-2"), "uncovered");
}

#[test]
fn a_rule_turns_suspect_with_its_text_and_is_not_approved_by_printing_it() {
    let folder = project();
    let print_rules =
        || folder.write("shall.rules", stdout(&folder.run(&["formalize", "--id", "R-1", "--format", "rules"])));
    print_rules();
    folder.write("shall.toml", &format!("{CONFIG}rules = ['shall.rules']\n"));
    assert_eq!(requirement(&folder.json(&["check"]), "R-1")["origin"], "hand");
    assert_eq!(verdict(&folder, "R-1"), "covered");
    folder.write("requirements.csv", &REQUIREMENTS.replace("lamp shall be on", "lamp shall glimmer"));
    assert_eq!(requirement(&folder.json(&["check"]), "R-1")["origin"], "suspect");
    assert_eq!(verdict(&folder, "R-1"), "undecided");
    print_rules();
    assert_eq!(verdict(&folder, "R-1"), "undecided");
}

#[test]
fn a_terse_demand_is_no_heading() {
    let folder = project();
    folder.write("requirements.csv", "id,text\nR-1,Lamp brightness adjustable\nR-2,Interior lamp\n");
    assert_eq!([verdict(&folder, "R-1"), verdict(&folder, "R-2")], ["undecided", "informative"]);
}

#[test]
fn manual_tests_give_leads_but_shared_set_up_does_not() {
    let set_up = "Connect the charger and open the service menu.";
    let rows = ["Eject the disc", "Pair a phone", "Store a radio station", "Dim the display", "Enter a destination"];
    let tests: String =
        rows.iter().zip(1..).map(|(row, number)| format!("T{number},{row},\"{set_up}\n{row}.\"\n")).collect();
    let folder = Folder::with(&[
        (
            "r.csv",
            "id,text\nR-1,Users shall be able to pair their phones.\nR-2,The service menu shall list the charger.\n",
        ),
        ("t.csv", &format!("id,purpose,steps\n{tests}")),
    ]);
    let report = folder.json(&["check", "--requirements", "r.csv", "--tests", "t.csv"]);
    let leads = |id| {
        let tests = requirement(&report, id)["tests"].as_array().unwrap().iter();
        tests.filter(|pair| pair["verdict"] == "likely").map(|pair| pair["test"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(leads("R-1"), ["t.csv::T2"]);
    assert_eq!(leads("R-2"), [""; 0]);
}

#[test]
fn score_lists_a_false_cover() {
    let folder = project();
    folder.write("labels.csv", "requirement,test,verdict\nR-1,tests/lamp.steps,partial\n");
    let labels = &folder.json(&["score"])["labels"];
    assert_eq!(labels["falsely_covered"], 1);
    assert_eq!(labels["disagreements"][0]["found"], "covered");
}

#[test]
fn colour_is_for_terminals_and_users_text_stays_text() {
    let folder = project();
    folder.write("requirements.csv", &REQUIREMENTS.replace("hooter", "hoo\u{1b}[31mter"));
    let has_escape = |variables: &[(&str, &str)]| {
        folder.command(&["check"]).envs(variables.iter().copied()).output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!has_escape(&[]));
    assert!(has_escape(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_escape(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project().command(&["check"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_example_of_init_shows_four_verdicts_and_replaces_nothing() {
    let folder = Folder::with(&[]);
    assert!(String::from_utf8_lossy(&folder.run(&["init", "--example"]).stdout).ends_with("Next: `shall check`\n"));
    let report = folder.json(&["check"]);
    let verdicts: Vec<_> = report["requirements"].as_array().unwrap().iter().map(|one| &one["verdict"]).collect();
    assert_eq!(verdicts, ["partial", "covered", "covered", "uncovered", "undecided"]);
    let beside = folder.run(&["init", "--example"]);
    assert!(String::from_utf8_lossy(&beside.stdout).ends_with("Next: `shall check shall-example`\n"));
    folder.write("shall-example/requirements.csv", "mine");
    assert_eq!(folder.run(&["init", "--example"]).status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(folder.0.path().join("shall-example/requirements.csv")).unwrap(), "mine");
}

#[test]
fn the_ending_of_the_output_chooses_the_form_unless_one_is_named() {
    let folder = project();
    let written = |arguments: &[&str], file: &str| {
        assert!(folder.run(&[arguments, &["--output", file]].concat()).status.success(), "{arguments:?}");
        std::fs::read_to_string(folder.0.path().join(file)).unwrap()
    };
    for (command, format, ending) in [
        ("inspect", "json", "json"),
        ("formalize", "json", "json"),
        ("formalize", "rules", "rules"),
        ("formalize", "smtlib", "smt2"),
        ("model", "svg", "svg"),
        ("model", "plantuml", "puml"),
    ] {
        let implied = written(&[command], &format!("out/{command}.{ending}"));
        assert_eq!(implied, written(&[command, "--format", format], &format!("out/{command}-{format}")));
        assert_ne!(implied, written(&[command, "--format", "text"], &format!("out/text.{ending}")));
    }
}
