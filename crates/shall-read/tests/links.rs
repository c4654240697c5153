//! Claimed links from tables.
#![allow(clippy::unwrap_used)]

mod fixtures;

use fixtures::{file, said, saved, saved_forms, sheet};
use rust_xlsxwriter::Workbook;
use shall_read::{Options, Source, read_links};

fn links(source: &Source) -> Vec<String> {
    let found = read_links(source, &Options::default());
    found.items.iter().map(|link| format!("{} {} > {}", link.location.line, link.requirement, link.test)).collect()
}

#[test]
fn every_saved_form_reads_alike() {
    for (form, bytes) in saved_forms("Test Case;Req. ID\nTür.steps;R-1\n\nT2;R-2\n;\n") {
        assert_eq!(links(&Source::new("l.csv", bytes)), ["2 R-1 > Tür.steps", "4 R-2 > T2"], "{form}");
    }
}

#[test]
fn a_cell_may_hold_several_ids() {
    for cell in ["R-1, R-2", "R-1;R-2;", "R-1\nR-2", "R-1 R-2", "['R-1', 'R-2']"] {
        let mut book = Workbook::new();
        sheet(&mut book, "Links", &["requirement|test", &format!("{cell}|Horn test 1")]);
        assert_eq!(links(&saved(&mut book)), ["2 R-1 > Horn test 1", "2 R-2 > Horn test 1"], "{cell}");
    }
}

#[test]
fn a_requirement_may_have_no_test() {
    assert_eq!(links(&file("l.csv", "requirement,test\nR-1,\nR-2,-\nR-3,T3\n")), ["4 R-3 > T3"]);
}

#[test]
fn what_cannot_be_a_link_is_reported() {
    for (text, expected) in [
        ("requirement,test\nR-1,T1\n,T2\n", "Warning 3 broken-link"),
        ("requirement,test\nR-1,T1,T2\n", "Warning 2 extra-cells"),
        ("from,to\nR-1,T1\n", "Error 1 no-header"),
        ("requirement,test\n", "Warning 0 empty-file"),
    ] {
        assert_eq!(said(&read_links(&file("l.csv", text), &Options::default())), [expected]);
    }
}
