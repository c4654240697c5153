//! Inputs that are past a limit. A file's folder gives its role; those under `other/` are only included.

use std::io::{Cursor, Write};

pub type Files = Vec<(String, Vec<u8>)>;
type Case = (&'static str, fn() -> Files);

const DEEP: usize = 200_000;
/// Things that double this often have 2^40 parts.
const DOUBLINGS: usize = 40;

fn file(name: &str, text: String) -> Files {
    vec![(name.to_owned(), text.into_bytes())]
}

/// A text in whose `{}` something stands inside very many brackets.
fn nested(name: &str, frame: &str, [open, core, close]: [&str; 3]) -> Files {
    file(name, frame.replace("{}", &[&open.repeat(DEEP), core, &close.repeat(DEEP)].concat()))
}

/// A text in whose `{}` a line is repeated, with its number for `#` and the next for `@`.
fn chain(frame: &str, line: &str, count: usize) -> String {
    let lines = (0..count).map(|at| line.replace('#', &at.to_string()).replace('@', &(at + 1).to_string()));
    frame.replace("{}", &lines.collect::<String>())
}

/// Files that each include the next twice.
fn doubling(first: &str, start: &str, ending: &str, line: &str) -> Files {
    let each =
        |at: usize| (format!("other/{at}.{ending}"), line.replace('@', &(at + 1).to_string()).repeat(2).into_bytes());
    let last = (format!("other/{DOUBLINGS}.{ending}"), Vec::new());
    file(first, start.to_owned()).into_iter().chain((0..DOUBLINGS).map(each)).chain([last]).collect()
}

/// An archive with a part of 600 MB of blanks.
fn bomb(name: &str, part: &str, beside: &[(&str, &str)]) -> Files {
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default();
        for (name, text) in beside {
            zip.start_file(*name, options)?;
            zip.write_all(text.as_bytes())?;
        }
        zip.start_file(part, options)?;
        let blanks = vec![b' '; 1_000_000];
        (0..600).try_for_each(|_| zip.write_all(&blanks))?;
        Ok(zip.finish()?.into_inner())
    };
    vec![(name.to_owned(), write().expect("memory takes an archive"))]
}

fn requirement(text: &str) -> Files {
    file("requirements/a.csv", format!("id,text\nA-1,\"{text}\"\n"))
}

fn python(body: &str) -> Files {
    file("tests/test_a.py", format!("import time\n{body}\n"))
}

fn capl(code: &str) -> Files {
    file("tests/a.can", code.to_owned())
}

fn robot(text: &str) -> Files {
    file("tests/a.robot", format!("*** Test Cases ***\nA\n{text}\n"))
}

const XML: [&str; 3] = ["<a>", "", "</a>"];
const ROUND: [&str; 3] = ["(", "1", ")"];
const SQUARE: [&str; 3] = ["[", "1", "]"];
const WORKBOOK: [(&str, &str); 2] = [("[Content_Types].xml", "<Types/>"), ("xl/workbook.xml", "<workbook/>")];

#[rustfmt::skip]
pub const ALL: &[Case] = &[
    ("nesting in ReqIF", || nested("requirements/a.reqif", "<REQ-IF>{}</REQ-IF>", XML)),
    ("nesting in JSON", || nested("requirements/needs.json", "{\"versions\": {}}", SQUARE)),
    ("nesting in YAML", || nested("requirements/A001.yml", "active: true\ntext: {}", SQUARE)),
    ("nesting in YAML blocks", || nested("requirements/A001.yml", "active: true\ntext:\n {}", ["- ", "a", ""])),
    ("nesting in Markdown", || nested("requirements/a.md", "{} A-1: It shall work well.", ["> ", "", ""])),
    ("nesting in HTML", || nested("requirements/a.md", "{}", ["<table><tr><td>", "A-1: It shall work well.", "</td></tr></table>"])),
    ("nesting in StrictDoc", || nested("requirements/a.sdoc", "[DOCUMENT]\nTITLE: A\n{}", ["\n[[SECTION]]\nTITLE: S\n", "\n[REQUIREMENT]\nUID: A-1\nSTATEMENT: It shall work well.\n", "\n[[/SECTION]]\n"])),
    ("nesting in PDF", || nested("requirements/a.pdf", "%PDF-1.4\n1 0 obj\n<< /Type /Catalog /Pages {} >>\nendobj\ntrailer << /Root 1 0 R >>\n%%EOF", SQUARE)),
    ("nesting in English", || requirement(&format!("If {}Level > 1{}, Lamp shall be On.", "(".repeat(4000), ")".repeat(4000)))),
    ("nesting in rules", || nested("rules/a.rules", "version 1\nrequirement OK-9\nalways Level = {}", ROUND)),
    ("nesting in ARXML", || nested("signals/a.arxml", "<AUTOSAR>{}</AUTOSAR>", XML)),
    ("nesting in KCD", || nested("signals/a.kcd", "<NetworkDefinition>{}</NetworkDefinition>", XML)),
    ("nesting in LDF", || nested("signals/a.ldf", "LIN_description_file;\nSignals {}", ["{ ", "", "}"])),
    ("nesting in VSS", || nested("signals/a.vspec", "Vehicle:\n  type: branch\n  instances: {}", SQUARE)),
    ("nesting in a step script", || nested("tests/a.steps", "Set: {}", ["Set(", "1", ")"])),
    ("nesting in a CAPL expression", || nested("tests/a.can", "testcase A() { $Level = {}; }", ROUND)),
    ("nesting in CAPL blocks", || nested("tests/a.can", "testcase A() { {} }", ["if (1) { ", "$Level = 1;", "}"])),
    ("a long sum in CAPL", || nested("tests/a.can", "testcase A() { $Level = {}; }", ["1 + ", "1", ""])),
    ("nesting in a C declaration", || nested("tests/test_a.c", "#include \"unity.h\"\nvoid test_a(void) { int {}; }", ["(*", "a", ")"])),
    ("nesting in a C condition", || nested("tests/test_a.c", "#include \"unity.h\"\n#if {}\n#endif\nvoid test_a(void) {}", ROUND)),
    ("nesting in Python", || nested("tests/test_a.py", "def test_a():\n    assert {}\n", ROUND)),
    ("signs in Python", || nested("tests/test_a.py", "def test_a():\n    assert {}\n", ["-", "1", ""])),
    ("a long sum in Python", || nested("tests/test_a.py", "def test_a():\n    assert {}\n", ["1 + ", "1", ""])),
    ("nesting in a Python string", || nested("tests/test_a.py", "def test_a():\n    assert {}\n", ["f'{", "1", "}'"])),
    ("nesting in a Robot variable", || nested("tests/a.robot", "*** Test Cases ***\nA\n    Log    {}\n", ["${", "a", "}"])),
    ("nesting in Robot blocks", || nested("tests/a.robot", "*** Test Cases ***\nA\n{}", ["    IF    1\n", "    Log    a\n", "    END\n"])),
    ("nesting in a CANoe module", || nested("tests/a.vxt", "<testmodule>{}</testmodule>", XML)),
    ("XML entities that double", || file("requirements/a.reqif", chain("<!DOCTYPE a [{}<!ENTITY e40 \"x\">]><REQ-IF>&e0;</REQ-IF>", "<!ENTITY e# \"&e@;&e@;\">", DOUBLINGS))),
    ("YAML aliases that double", || file("requirements/A001.yml", chain("active: true\na0: &a0 [x]\n{}text: *a40\n", "a@: &a@ [*a#, *a#]\n", DOUBLINGS))),
    ("VSS aliases that double", || file("signals/a.vspec", chain("a0: &a0 [x]\n{}", "a@: &a@ [*a#, *a#]\n", DOUBLINGS))),
    ("VSS instances that multiply", || file("signals/a.vspec", chain("A:\n  type: branch\n  instances:\n{}A.B:\n  type: sensor\n  datatype: uint8\n", "    - Row#[1,100]\n", 8))),
    ("macros that double", || capl(&chain("{}testcase A() { $Level = M0; }", "\n\u{1}define M# M@ + M@\n", DOUBLINGS).replace('\u{1}', "#"))),
    ("an include cycle of step scripts", || file("tests/a.steps", "Include: File(a.steps)\n".repeat(2))),
    ("an include cycle in VSS", || file("signals/a.vspec", "#include a.vspec A\n".repeat(2))),
    ("an include cycle in CAPL", || capl("includes { #include \"a.can\" }\ntestcase A() { A(); }")),
    ("an import cycle in Python", || python("import test_a\nfrom test_a import *\ndef test_a():\n    test_a()")),
    ("step scripts that double", || doubling("tests/a.steps", "Include: File(../other/20.steps)\n", "steps", "Wait: Wait(1 ms)\nInclude: File(@.steps)\n")),
    ("VSS includes that double", || doubling("signals/a.vspec", "#include ../other/10.vspec\n", "vspec", "#include @.vspec A\n")),
    ("C includes that double", || doubling("tests/test_a.c", "#include \"unity.h\"\n#include \"../other/0.h\"\nvoid test_a(void) { test_a(); }\n", "h", "#include \"@.h\"\n")),
    ("an endless loop in CAPL", || capl("testcase A() { while (1) { $Level = 1; testWaitForTimeout(1); } }")),
    ("an idle loop in CAPL", || capl("testcase A() { long i; for (;;) i++; }")),
    ("endless polling in CAPL", || capl("testcase A() { long i; while (1) { if ($Level == i) i++; testWaitForTimeout(1); } }")),
    ("a thousand endless tests", || capl(&chain("{}", "testcase A#() { long i; for (;;) i++; }\n", 1000))),
    ("recursion that doubles in CAPL", || capl("void f() { $Level = 1; f(); f(); }\ntestcase A() { f(); }")),
    ("a huge array in CAPL", || capl("testcase A() { long a[2000000000][2000000000]; a[1][1] = 1; }")),
    ("arrays that multiply in CAPL", || capl("testcase A() { long a[500][500][500][500]; }")),
    ("structures that double in CAPL", || capl(&chain("variables { struct S0 { long a; };\n{}}\ntestcase A() { struct S40 s; }", "struct S@ { struct S# a; struct S# b; };\n", 40))),
    ("an endless loop in Python", || python("def test_a():\n    while True:\n        time.sleep(1)")),
    ("recursion that doubles in Python", || python("def f():\n    f()\n    f()\ndef test_a():\n    f()")),
    ("a string that doubles in Python", || python("def test_a():\n    s = 'ab'\n    while True:\n        s = s + s")),
    ("a list that doubles in Python", || python("def test_a():\n    s = [1]\n    while True:\n        s = s + s")),
    ("a tree that doubles in Python", || python("def test_a():\n    s = t = [1]\n    for i in range(60):\n        s, t = [s, s], [t, t]\n    assert str(s) != s == t")),
    ("a huge range in Python", || python("def test_a():\n    assert list(range(10**12)) == [0] * 10**12")),
    ("parameters that multiply in pytest", || python(&chain("import pytest\n{}def test_a(p0): pass", "\u{1}pytest.mark.parametrize('p#', [1, 2])\n", DOUBLINGS).replace('\u{1}', "@"))),
    ("an endless loop in Robot", || robot("    WHILE    True    limit=NONE\n        Sleep    1\n    END")),
    ("recursion in Robot", || robot("    K\n*** Keywords ***\nK\n    K\n    K")),
    ("examples that multiply in Gherkin", || file("tests/a.feature", chain(&format!("Feature: F\nScenario Outline: S\n{}Examples:\n|v|\n{{}}", "Given Level is <v>\n".repeat(5000)), "|#|\n", 5000))),
    ("a bomb in a workbook", || bomb("requirements/a.xlsx", "xl/sharedStrings.xml", &WORKBOOK)),
    ("a bomb in a Word file", || bomb("requirements/a.docx", "word/document.xml", &[])),
    ("a bomb in ReqIF", || bomb("requirements/a.reqifz", "a.reqif", &[])),
    ("a bomb in an OpenDocument sheet", || bomb("requirements/a.ods", "content.xml", &[("mimetype", "application/vnd.oasis.opendocument.spreadsheet")])),
    ("2^40 alternatives in English", || requirement(&chain("If {}Level > 0, Lamp shall be On.", "(S#=1 or T#=1) and ", DOUBLINGS))),
    ("2^40 alternatives in a rule", || [requirement("It shall work."), file("rules/a.rules", chain("version 1\nrequirement A-1 text 41f05b03\nwhile {}Level > 0 then Lamp = On", "(Level != # or Level != 1#) and ", DOUBLINGS))].concat()),
];
