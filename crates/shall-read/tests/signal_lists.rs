//! Signals from lists in CSV files and workbooks.
#![allow(clippy::unwrap_used)]

mod fixtures;

use fixtures::{file, said, saved, saved_forms, sheet, signal};
use rust_xlsxwriter::Workbook;
use shall_core::{Direction, Num, Signal};
use shall_read::{Found, Options, Source, read_signals};

fn csv(text: &str) -> Found<Signal> {
    read_signals(&file("s.csv", text), &Options::default())
}

fn signals(found: &Found<Signal>) -> Vec<String> {
    found.items.iter().map(signal).collect()
}

#[test]
fn english_and_german_files_read_alike() {
    for text in [
        "name,direction,min,max,step,unit,values,initial\nTemp,in,-40,\"1,250.5\",0.5,°C,,20\nFan,out,,,,,Off;On,On\n",
        "Signal;I/O;Min;Max;Step;Unit;Values;Default\nTemp;Input;-40;1.250,5;0,5;°C;-;20\nFan;TX;-;-;;;\"Off;On\";1\n",
    ] {
        for (form, bytes) in saved_forms(text) {
            let found = read_signals(&Source::new("s.csv", bytes), &Options::default());
            assert_eq!(signals(&found), ["Temp -40..1250.5 °C from 20", "Fan 0=Off 1=On from 1"], "{form}");
            assert_eq!((found.items[0].step, found.items[1].direction), (Num::parse("0.5"), Some(Direction::Out)));
            assert_eq!(said(&found), [""; 0]);
        }
    }
}

#[test]
fn values_in_their_usual_spellings() {
    for values in ["0=Off;2=On", "0: Off, 2: On", "0 - Off\n2 - On", "0x0 Off|0x2 On", "Off (0); On (2)", "Off/On=2"] {
        assert_eq!(signals(&csv(&format!("name,values\nFan,\"{values}\"\n"))), ["Fan 0=Off 2=On"], "{values}");
    }
    let found = csv("name,values\nFan,Off;1..2=On;Fault\nLevel,0..100\n");
    assert_eq!(signals(&found), ["Fan 0=Off 1=On 2=On 3=Fault", "Level 0..100"]);
}

#[test]
fn each_value_may_have_a_row() {
    let found = csv("name,direction,values\nFan,out,0=Off\n,,1=Low\nFan,out,2=High\nDoor,in,Shut\n,,Open\n");
    assert_eq!(signals(&found), ["Fan 0=Off 1=Low 2=High", "Door 0=Shut 1=Open"]);
}

#[test]
fn an_ambiguous_number_needs_a_setting() {
    for (text, mark) in [("name;max\nRpm;1.500\n", ','), ("name,max\nRpm,\"1,500\"\n", '.')] {
        assert_eq!(said(&csv(text)), ["Error 2 bad-signal"]);
        let options = Options { decimal: Some(mark), ..Options::default() };
        assert_eq!(signals(&read_signals(&file("s.csv", text), &options)), ["Rpm ..1500"]);
    }
}

#[test]
fn one_decimal_comma_does_not_turn_points_into_thousands() {
    assert_eq!(signals(&csv("name,min,max\nA,0.5,\"2,5\"\nB,0,1.125\n")), ["A 0.5..2.5", "B 0..1.125"]);
    let mut book = Workbook::new();
    sheet(&mut book, "Signals", &["name|min|max", "A|0|2,5", "B|0.30000000000000004|1.125"]);
    let options = Options { decimal: Some(','), ..Options::default() };
    assert_eq!(signals(&read_signals(&saved(&mut book), &options)), ["A 0..2.5", "B 0.3..1.125"]);
}

#[test]
fn bad_cells_name_their_line_and_cause() {
    for (row, cause) in [
        ("A,in,low,,,", "the minimum `low` is not a number"),
        ("A,in,5,1,,", "the minimum 5 is above the maximum 1"),
        ("A,up,,,,", "the direction is `up`"),
        ("A,in,,,0=Off;0=On,", "the value 0 is both `Off` and `On`"),
        ("A,in,,,0..999=Level,", "more than 256 values"),
        ("A,in,,,Off;On,Of", "the initial value `Of`"),
        (",in,0,1,,", "no signal name"),
        ("A,in,0,1,,0,5", "`5` is under no heading"),
    ] {
        let found = csv(&format!("name,direction,min,max,values,initial\nFirst,out,,,,\n{row}\n"));
        let [only] = &found.diagnostics[..] else { panic!("{row}: {:?}", found.diagnostics) };
        assert!(only.location.line == 3 && only.message.contains(cause), "{only:?}");
    }
}
