//! The targets. Each is a function of bytes that opens no socket, runs no program and writes no file.

mod native;
mod project;
mod readers;
mod values;

use crate::fault::{self, Fault};
use crate::input::Input;
use crate::seeds::Seeds::{Cases, Each, Folder, Lines};
use crate::seeds::{self, Seeds};

/// One parser or interpreter, or a few that belong together.
pub struct Target {
    /// Also the name of its files in `seeds/` and `regressions/`.
    pub name: &'static str,
    run: fn(&Input),
    /// Seeds beside those of its own file.
    borrowed: &'static [Seeds],
    /// The paths below `crates/` whose words are put into its inputs.
    pub(crate) words: &'static str,
}

impl Target {
    /// Runs it. Work that it shares out has to stay on this thread, as it does in a pool of one.
    pub fn fault(&self, bytes: &[u8]) -> Option<Fault> {
        fault::of(|| (self.run)(&Input::new(bytes)))
    }

    /// The seeds and the regression cases in its own files.
    pub(crate) fn own_cases(&self) -> Vec<Vec<u8>> {
        ["seeds", "regressions"].map(|folder| seeds::cases(&format!("shall-fuzz/{folder}/{}.txt", self.name))).concat()
    }

    /// Those and the borrowed ones.
    pub(crate) fn seeds(&self) -> Vec<Vec<u8>> {
        self.own_cases().into_iter().chain(self.borrowed.iter().flat_map(Seeds::read)).collect()
    }
}

const CODE: &str = "shall-project/tests/code";
const CASES: &str = "shall-project/tests/cases";
const EXAMPLES: &str = "../examples";
const READ: &str = "shall-read/tests";

fn sentence(line: &str) -> Option<&str> {
    line.strip_prefix("> ").or(line.strip_prefix("R1 "))
}

fn rule(line: &str) -> Option<&str> {
    line.strip_prefix("  ").filter(|rule| rule.contains(" then ")).or(line.strip_prefix("rule "))
}

fn step(line: &str) -> Option<&str> {
    Some(line).filter(|line| ["Given ", "When ", "Then "].iter().any(|word| line.starts_with(word)))
}

fn wording(line: &str) -> Option<&str> {
    line.split(" | ").nth(1)
}

/// All of them.
pub const TARGETS: &[Target] = &[
    Target {
        name: "documents",
        run: readers::documents,
        borrowed: &[Each(READ, ".sdoc .yml")],
        words: "shall-read/src/requirements shall-read/src/document shall-read/tests/markdown.rs",
    },
    Target { name: "pdf", run: readers::pdf, borrowed: &[], words: "shall-read/src/requirements/pdf" },
    Target {
        name: "tables",
        run: readers::tables,
        borrowed: &[Each(CASES, ".csv"), Each("../examples/body-controller", "links.csv")],
        words: "shall-read/src/table shall-read/src/tests/sheet shall-read/src/signals/matrix.rs \
            shall-read/src/signals/list.rs shall-read/src/requirements/sheet.rs shall-read/src/requirements/fields.rs \
            shall-read/tests/signal_lists.rs shall-read/tests/requirement_tables.rs",
    },
    Target {
        name: "xml-data",
        run: readers::xml_data,
        borrowed: &[Each(READ, ".arxml .kcd .vsysvar .reqif")],
        words: "shall-read/src/signals/arxml shall-read/src/signals/kcd.rs shall-read/src/signals/sysvar.rs \
            shall-read/src/requirements/reqif shall-read/src/requirements/docx shall-read/src/results.rs \
            shall-read/src/xml.rs",
    },
    Target {
        name: "xml-tests",
        run: readers::xml_tests,
        borrowed: &[],
        words: "shall-read/src/tests/vxt shall-read/src/tests/vtt shall-read/src/tests/pkg shall-read/src/tests/recording",
    },
    Target {
        name: "ldf-vss",
        run: readers::ldf_and_vss,
        borrowed: &[Each(READ, ".ldf")],
        words: "shall-read/src/signals/ldf shall-read/src/signals/vss",
    },
    Target {
        name: "strings",
        run: values::strings,
        borrowed: &[Lines("shall-strings/tests/wordings/kinds.txt", "a.lines", wording)],
        words: "shall-strings/data/grammar shall-strings/src/formula.rs",
    },
    Target {
        name: "relations",
        run: values::relations,
        borrowed: &[],
        words: "shall-metamorphic/src/api shall-metamorphic/src/run shall-metamorphic/data",
    },
    Target { name: "assembly", run: native::assembly, borrowed: &[], words: "shall-robust/src/ir shall-robust/data" },
    Target {
        name: "c-source",
        run: native::source,
        borrowed: &[Each("../examples/battery-monitor", ".h"), Each("shall/tests/files", "valve.c classes.cpp")],
        words: "shall-index/src/scan shall-robust/src/stated shall-robust/src/unit shall-robust/src/suite/fault.rs",
    },
    Target {
        name: "stored",
        run: project::stored,
        borrowed: &[Folder("shall/example")],
        words: "shall-project/src/config.rs shall-project/src/review shall-project/src/gate shall-project/src/filter.rs",
    },
    Target {
        name: "steps",
        run: project::steps,
        borrowed: &[Each(EXAMPLES, ".steps")],
        words: "shall-read/src/tests/steps shall-read/src/tests/calls.rs shall-read/tests/step_scripts.rs",
    },
    Target {
        name: "prose",
        run: project::prose,
        borrowed: &[Lines("shall-project/tests/cases/prose.txt", "a.lines", step)],
        words: "shall-english/data shall-read/src/tests/gherkin.rs",
    },
    Target {
        name: "rules",
        run: project::rules,
        borrowed: &[Lines(CASES, "a.lines", rule)],
        words: "shall-core/src/rule shall-core/src/unit.rs",
    },
    Target {
        name: "sentences",
        run: project::sentences,
        borrowed: &[Lines(CASES, "a.lines", sentence)],
        words: "shall-english/data shall-core/src/unit.rs",
    },
    Target {
        name: "dbc",
        run: readers::dbc,
        borrowed: &[Each(READ, ".dbc"), Each(CODE, ".dbc"), Each("shall/example", ".dbc")],
        words: "shall-read/src/signals/dbc shall-read/tests/dbc.rs",
    },
    Target {
        name: "capl",
        run: readers::capl,
        borrowed: &[Cases(CODE, ".can"), Each(EXAMPLES, ".can")],
        words: "shall-interpret/src/c shall-interpret/builtins/capl.txt",
    },
    Target {
        name: "c-tests",
        run: readers::c_tests,
        borrowed: &[Cases(CODE, ".c"), Cases(CODE, ".cpp")],
        words: "shall-interpret/src/c shall-interpret/builtins/c-tests.txt shall-interpret/builtins/c-library.txt",
    },
    Target {
        name: "python",
        run: readers::python,
        borrowed: &[Cases(CODE, ".py")],
        words: "shall-interpret/src/python shall-interpret/src/machine shall-interpret/builtins/python.txt \
            shall-interpret/builtins/python-bus.txt",
    },
    Target {
        name: "robot",
        run: readers::robot,
        borrowed: &[Cases(CODE, ".robot"), Each(EXAMPLES, ".robot")],
        words: "shall-interpret/src/robot shall-interpret/builtins/robot.txt",
    },
];
