//! Requirements from Markdown documents.
#![allow(clippy::unwrap_used)]

mod fixtures;

use fixtures::{file, said, saved_forms};
use shall_core::Requirement;
use shall_read::{Found, Options, Role, Source, read_requirements};

fn read(text: &str) -> Found<Requirement> {
    read_requirements(&file("r.md", text), &Options::default())
}

fn texts(text: &str) -> Vec<String> {
    read(text).items.iter().map(|r| format!("{} {}", r.id, r.text)).collect()
}

#[test]
fn the_usual_layouts_read_alike() {
    for layout in [
        "## R-1: Horn\n\nIt shall sound.\n\n## 2.1 Bell [R-2]\n\nIt shall\nring.\n",
        "## R-1 {#horn}\n### Statement\nIt shall sound.\n### Rationale\nSafety.\n## R-2\nText: It shall ring.\n",
        "**R-1**: It shall sound.\n**R-2**: It shall ring.\n",
        "[R-1] It shall sound.\n\nSome prose.\n\n> R-2 – It shall ring.\n",
        "1. R-1 It shall sound.\n2. `R-2` It shall ring.\n",
        "- [ ] R-1: It shall sound.\n- [x] R-2: It shall ring.\n",
        "- It shall sound. [R-1]\n- It shall ring. (R-2)\n",
        "It shall sound. [R-1]\n\nIt shall ring. [R-2]\n",
        "- ID: R-1\n- It shall sound.\n- ID: R-2\n- It shall ring.\n",
        "R-1\n: It shall sound.\n\nR-2\n: It shall ring.\n",
        "| ID | Text |\n|--|--|\n| R-1 | It shall sound. |\n| **R-2** | It shall ring. |\n",
        "| ID | R-1 |\n|--|--|\n| Text | It shall sound. |\n\n| ID | R-2 |\n|--|--|\n| Text | It shall ring. |\n",
        "<table>\n<tr><th>ID</th><th>Text</th></tr>\n<tr><td>R-1</td><td><p>It shall <b>sound</b>.</p></td></tr>\n\
         <tr><td>R-2</td><td>It&nbsp;shall ring.</td></tr>\n</table>\n",
        "<div>\nR-1: It shall sound.\n</div>\n\n<!-- R-9: It shall > 1. -->\n\n<h2>R-2</h2><p>It shall ring.</p>\n",
        "---\ntitle: It shall not count\n---\nR-1: It shall sound. ~~It shall flash.~~\n\nR-2: It shall <del>not </del>ring.\n",
    ] {
        assert_eq!(texts(layout), ["R-1 It shall sound.", "R-2 It shall ring."], "{layout}");
        assert_eq!(said(&read(layout)), [""; 0], "{layout}");
    }
}

#[test]
fn every_saved_form_keeps_text_line_and_fields() {
    let text = "# Cooling\n\n## R-1: Fan\n\n- ASIL: B\n\nAbove 90 °C it shall run.\n\n**Rationale:** heat\n";
    for (form, bytes) in saved_forms(text) {
        let found = read_requirements(&Source::new("r.md", bytes), &Options::default());
        let [fan] = &found.items[..] else { panic!("{form}: {found:?}") };
        assert_eq!((&*fan.title, &*fan.text, fan.location.line), ("Fan", "Above 90 °C it shall run.", 7), "{form}");
        assert_eq!(fan.section, ["Cooling"]);
        assert_eq!(fan.attributes, [("ASIL".into(), "B".into()), ("Rationale".into(), "heat".into())]);
    }
}

#[test]
fn formulas_survive_the_markup() {
    let found = texts("R-1: If a <b and c> d, <Speed> shall be *exactly* 2*3*4 or 10<sup>3</sup>.");
    assert_eq!(found, ["R-1 If a <b and c> d, <Speed> shall be exactly 2*3*4 or 10^3."]);
    assert_eq!(texts("<p>R-1: A < 5 &amp; B &gt; 6 & C shall hold.</p>"), ["R-1 A < 5 & B > 6 & C shall hold."]);
}

#[test]
fn signals_that_look_like_ids_stay_in_their_requirement() {
    assert_eq!(texts("R-1: It shall run if\nKL15 Status is On."), ["R-1 It shall run if KL15 Status is On."]);
    assert_eq!(texts("R-1: It shall set:\n\n- KL15: off\n- KL30: on"), ["R-1 It shall set:\n- KL15: off\n- KL30: on"]);
    let table = "## R-1\nIt shall follow:\n\n| Mode | Lamp |\n|--|--|\n| M1 | On |";
    assert_eq!(texts(table), ["R-1 It shall follow:\nMode: Lamp\nM1: On"]);
}

#[test]
fn an_id_begins_a_requirement_without_a_full_stop_before_it() {
    assert_eq!(texts("R-1: It shall sound\nR-2: It is quiet"), ["R-1 It shall sound", "R-2 It is quiet"]);
}

#[test]
fn a_heading_over_requirements_is_their_section() {
    let found = read("# CAN1 Interface\n## SYS-4 Sound\nR-1: It shall ring.\n");
    let [heading, bell] = &found.items[..] else { panic!("{found:?}") };
    assert_eq!((&*heading.id, heading.informative), ("SYS-4", true));
    assert_eq!(bell.section, ["CAN1 Interface", "SYS-4 Sound"]);
}

#[test]
fn a_nested_list_belongs_to_its_item_and_the_next_item_does_not() {
    let text = "1. R-1 When hot:\n   - it shall stop\n   - it shall ring\n2. It shall log.\n";
    assert_eq!(texts(text), ["R-1 When hot:\n- it shall stop\n- it shall ring", "r.md:4 It shall log."]);
    assert_eq!(said(&read(text)), ["Warning 4 missing-id"]);
}

#[test]
fn a_bar_in_a_cell_does_not_cut_the_text() {
    let text = "| ID | Text |\n|--|--|\n| R-1 | If A | B, it shall ring. |\n| R-2 | If A \\| B, it shall stop. |\n";
    assert_eq!(texts(text), ["R-1 If A| B, it shall ring.", "R-2 If A | B, it shall stop."]);
    assert_eq!(said(&read(text)), ["Warning 3 extra-cells"]);
}

#[test]
fn a_readme_is_not_taken_for_requirements() {
    let fits = |text| Role::Requirements.fits(&file("r.md", text), &Options::default());
    assert!(!fits("# Notes\n\nYou must install the bench first.\n"));
    assert!(fits("REQ-HORN: It shall sound.\n"));
}

#[test]
fn a_quantity_that_is_left_out_after_a_requirement_is_reported() {
    let codes = |after: &str| -> Vec<_> {
        read(&format!("R-1: It shall sound.\n\n{after}\n")).diagnostics.iter().map(|one| one.code).collect()
    };
    assert_eq!(codes("The delay is at most 20 ms."), ["text-left-out"]);
    assert!(codes("Section 3 has more.").is_empty() && codes("R-2: It shall ring within 20 ms.").is_empty());
}
