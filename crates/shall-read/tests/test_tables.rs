//! Tests from tables, in their three layouts.
#![allow(clippy::unwrap_used)]

mod fixtures;

use fixtures::{Bench, file, said, saved, saved_forms, sheet, steps};
use rust_xlsxwriter::{Format, Workbook};
use shall_core::timeline::{Phase, Script, Void};
use shall_core::{Direction, Signal};
use shall_read::{Found, Source};

fn csv(text: &str) -> Found<Script> {
    Bench::default().read(&file("t.csv", text))
}

fn tests(found: &Found<Script>) -> Vec<String> {
    found.items.iter().map(|script| format!("{}: {}", script.id, steps(script).join(", "))).collect()
}

#[test]
fn one_column_to_a_signal() {
    let fan = Signal { direction: Some(Direction::Out), ..Signal::named("Fan") };
    let bench = Bench { signals: [fan].into_iter().collect(), ..Bench::default() };
    let expected = [
        "t.csv::Hot: wait 0 s, set Temp = 20.5, check Fan = Off, wait 1.5 s, check Rpm in 10..20",
        "t.csv::Cold: wait 0.1 s, set Temp = -5",
    ];
    for text in [
        "test,time [ms],Fan,Temp,expect Rpm\nHot,0,Off,20.5,\n,1500,,,10..20\nCold,100,,-5,\n",
        "Test;Time (s);Fan;Temp;Expected: Rpm\nHot;0;Off;20,5;\nHot;1,5;-;;10..20\nCold;0,1;;-5;\n;;;;\n",
    ] {
        for (form, bytes) in saved_forms(text) {
            assert_eq!(tests(&bench.read(&Source::new("t.csv", bytes))), expected, "{form}");
        }
    }
}

#[test]
fn a_bad_row_voids_only_its_test() {
    for (row, cause) in [
        ("A,50,1,1", "before that of the row above"),
        ("A,soon,1,1", "`soon` is not a number"),
        ("A,200,>1,1", "no value to set Temp to"),
        ("A,200,20,5,1", "more cells than the header"),
    ] {
        let found = csv(&format!("test,time [ms],Temp,expect Fan\nA,100,1,1\n{row}\nB,0,1,1\n"));
        assert_eq!(said(&found), ["Error 3 invalid-script"], "{row}");
        assert!(found.diagnostics[0].message.contains(cause), "{:?}", found.diagnostics);
        assert_eq!((&found.items[0].void, &found.items[1].void), (&Some(Void::Invalid), &None));
    }
}

#[test]
fn numbered_steps_meet_their_results() {
    let found = csv("ID,Covers,Precondition,Steps,Expected\n\
                     T1,R-1 R-2,Key is On,\"1. Set A to 1\n2. Wait 1 s\",\"1. B is 1\n2. B is 0\"\n\
                     T2,,,- Cool down,-5 is shown\n");
    let expected = [
        "t.csv::T1: opaque Key is On, opaque Set A to 1, opaque B is 1, opaque Wait 1 s, opaque B is 0",
        "t.csv::T2: opaque Cool down, opaque -5 is shown",
    ];
    assert_eq!(tests(&found), expected);
    assert_eq!(found.items[0].links, ["R-1", "R-2"]);
    assert_eq!(found.items[0].steps[0].phase, Phase::Setup);
}

#[test]
fn one_step_to_a_row_under_a_merged_id() {
    let mut book = Workbook::new();
    let rows = ["Test ID|Step|Action|Expected result", "|1|Set A to 1|", "|2|Wait 1 s|B is 1", "T2|1|Set A to 0|"];
    sheet(&mut book, "Tests", &rows).merge_range(1, 0, 2, 0, "T1", &Format::new()).unwrap();
    let expected =
        ["book.xlsx::T1: opaque Set A to 1, opaque Wait 1 s, opaque B is 1", "book.xlsx::T2: opaque Set A to 0"];
    assert_eq!(tests(&Bench::default().read(&saved(&mut book))), expected);
}

#[test]
fn a_script_in_a_cell_has_the_lines_of_a_file_and_the_row_of_a_sheet() {
    let script = "Set: Set(Signal(A) Value(1))\nWait: Wait(soon)";
    let found = csv(&format!("ID,Script\nT1,\"{script}\"\n"));
    assert_eq!(tests(&found), ["t.csv::T1: set A = 1"]);
    assert_eq!(said(&found), ["Error 3 invalid-script"]);
    let mut book = Workbook::new();
    sheet(&mut book, "Tests", &["ID|Script", &format!("T1|{script}")]);
    assert_eq!(said(&Bench::default().read(&saved(&mut book))), ["Error 2 invalid-script"]);
}
