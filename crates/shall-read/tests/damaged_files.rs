//! No reader panics on a file that was cut short or mistyped, and each says so when it finds nothing.
#![allow(clippy::unwrap_used)]

mod fixtures;

use fixtures::{Bench, saved, sheet};
use rust_xlsxwriter::Workbook;
use shall_read::{Found, Options, Source, read_links, read_requirements, read_signals};

const SAMPLES: [(&str, &str); 6] = [
    (
        "r.md",
        "# R-1 Tür [R-2]\n- [ ] R-3: a*b*c ~~x~~ shall\n\n|ID|Text|\n|-|-|\n|R-4|ä|ö|\n\n<table><tr><td>&lt;ü</td></table>\n",
    ),
    ("r.csv", "sep=;\nID;Text;Test\nR-1;\"ä \"\"b\"\"\nc\";T1 T2\n;- x\n"),
    ("s.csv", "name,min,max,values,initial\nÄ,-1.5,\"1,000\",0=a;1..3=ü;x (9),0x1\n"),
    ("t.csv", "test,time [ms],Ä,expect B\nT,10,1.5,≥2\n,20,,1..2\nID,Steps,Expected\nT,1. ä 2. b,1) c\n"),
    (
        "t.steps",
        "[Main Sequence] A.b: ;ä (x) StateChange: Set(Signal(Ä) Value(1)) Wait(1,5 s) Check(Signal(B) Comparer(..) Value(1..2))",
    ),
    ("b.dbc", "BO_ 1 M: 8 N\n SG_ S : 0|8@1- (0.5,1) [0|9] \"°\" N\nCM_ SG_ 1 S \"ä\\\"\nb\";\nVAL_ 1 S 255 \"x\";\n"),
];

fn speaks<T>(found: Found<T>) -> bool {
    !found.items.is_empty() || !found.diagnostics.is_empty()
}

fn read_in_every_role(name: &str, bytes: Vec<u8>) {
    let (source, options) = (Source::new(name, bytes), Options::default());
    let spoke = [
        speaks(read_requirements(&source, &options)),
        speaks(read_signals(&source, &options)),
        speaks(read_links(&source, &options)),
        speaks(Bench::default().read(&source)),
    ];
    assert_eq!(spoke, [true; 4], "{}", String::from_utf8_lossy(&source.bytes));
}

#[test]
fn text_files() {
    for (name, text) in SAMPLES {
        for at in 0..text.len() {
            let (head, tail) = text.as_bytes().split_at(at);
            read_in_every_role(name, head.to_vec());
            read_in_every_role(name, [head, &tail[1..]].concat());
            for typed in ["\"", "\n", "(", "é", "\\", "99999999999999999999999999999999999999"] {
                read_in_every_role(name, [head, typed.as_bytes(), tail].concat());
            }
        }
    }
}

#[test]
fn workbooks() {
    let mut book = Workbook::new();
    sheet(&mut book, "Horn", &["ID|Text", "R-1|It shall sound."]);
    let bytes = saved(&mut book).bytes;
    for at in (0..bytes.len()).step_by(41) {
        read_in_every_role("book.xlsx", bytes[..at].to_vec());
        read_in_every_role("book.xlsx", [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat());
    }
}
