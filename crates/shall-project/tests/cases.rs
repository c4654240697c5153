//! Runs the cases in `tests/cases`. Adding one needs no Rust; `tests/cases/README.md` has the format.
#![allow(clippy::unwrap_used)]

use std::path::Path;

use shall_project::{Project, Request, Silent};

const SIGNALS: &str = include_str!("cases/signals.csv");

/// `A = 1, B = On` as the parameters of a step script.
fn parameters(name: &str, list: &str) -> String {
    let one = |item: &str| {
        let [signal, comparer, value] = item.trim().splitn(3, ' ').collect::<Vec<_>>().try_into().expect(item);
        let comparer = if name == "Set" { String::new() } else { format!(" Comparer({comparer})") };
        format!(" {name}(Signal({signal}){comparer} Value({value}))")
    };
    list.split(',').map(one).collect()
}

/// One line of shorthand as a step script, one step to a line.
fn script(shorthand: &str) -> String {
    let step = |step: &str| {
        let (verb, rest) = step.trim().split_once(' ').unwrap_or((step.trim(), ""));
        let timed = |function: &str, time: &str, more: &str| {
            let (length, checks) = rest.split_once(' ').unwrap();
            format!("{function}: {time}({length}){more}{}", parameters("Check", checks))
        };
        match verb {
            "set" => format!("Set:{}", parameters("Set", rest)),
            "wait" => format!("Wait: Wait({rest})"),
            "check" => format!("StateCheck:{}", parameters("Check", rest)),
            "await" => timed("AwaitValueMatch", "Timeout", ""),
            "any" => timed("AwaitValueMatch", "Timeout", " LogicalOperator(Any)"),
            "hold" => timed("Hold", "Duration", ""),
            "stop" => format!("StopMessage: Message({rest})"),
            "start" => format!("StartMessage: Message({rest})"),
            "call" => format!("{rest}:"),
            "setup" => "Comment: ;INITIALIZATION".to_owned(),
            "main" => "Comment: ;START TEST".to_owned(),
            "teardown" => "Comment: ;RESTORATION".to_owned(),
            "raw" => rest.to_owned(),
            _ => panic!("`{step}` is no step"),
        }
    };
    shorthand.split(';').map(step).collect::<Vec<_>>().join("\n")
}

#[derive(Default)]
struct Case {
    requirements: Vec<(String, String)>,
    rules: String,
    settings: String,
    has_no_database: bool,
}

impl Case {
    fn load(&self, tests: &[&str]) -> Project {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let rows = self
            .requirements
            .iter()
            .map(|(id, text)| format!("{id},\"{}\"\n", text.replace('"', "\"\"").replace("\\n", "\n")));
        write("r.csv", &format!("id,text\n{}", rows.collect::<String>()));
        write("s.csv", SIGNALS);
        write("shall.rules", &self.rules);
        let names: Vec<_> = (0..tests.len()).map(|index| format!("t{index}.steps")).collect();
        names.iter().zip(tests).for_each(|(name, test)| write(name, &script(test)));
        let signals = if self.has_no_database { "[]" } else { "'s.csv'" };
        write(
            "shall.toml",
            &format!(
                "requirements = 'r.csv'\nsignals = {signals}\nrules = 'shall.rules'\ntests = {names:?}\n{}",
                self.settings
            ),
        );
        Project::load(&Request { folder: folder.path().to_owned(), ..Request::default() }, &Silent).unwrap()
    }

    /// The first requirement's verdict, and everything that is said about it.
    fn judge(&self, tests: &str) -> (String, String) {
        let project = self.load(&tests.split(" & ").collect::<Vec<_>>());
        let checked = project.check(&project.formalize(&Silent), &Silent);
        let judged = &checked.coverage.requirements[0];
        let said = judged
            .obligations
            .iter()
            .flat_map(|obligation| [&obligation.reason].into_iter().chain(&obligation.assumptions));
        let messages = project.diagnostics.iter().chain(&checked.diagnostics).map(|diagnostic| &diagnostic.message);
        (judged.verdict.word().to_owned(), said.chain(messages).cloned().collect::<Vec<_>>().join(" / "))
    }

    /// The rules of a sentence that is read beside the case's requirements.
    fn read(&mut self, sentence: &str) -> String {
        self.requirements.insert(0, ("R0".to_owned(), sentence.to_owned()));
        let project = self.load(&[]);
        self.requirements.remove(0);
        let formalized = project.formalize(&Silent).requirements.remove(0);
        let readable: Vec<_> = formalized.readable().map(|statement| statement.text(&project.signals)).collect();
        for text in &readable {
            let parsed = shall_core::rule::parse_statement(text, &project.names()).expect(text);
            assert_eq!(&parsed.text(&project.signals), text);
        }
        if readable.is_empty() { formalized.status().to_owned() } else { readable.join(" ; ") }
    }
}

fn run(file: &Path) -> Vec<String> {
    let (mut case, mut failures) = (Case::default(), Vec::new());
    let text = std::fs::read_to_string(file).unwrap();
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.is_empty());
    while let Some((line, number)) = lines.next() {
        let (key, rest) = line.split_once(' ').unwrap_or((line, ""));
        let mut compare = |expected: &str, found: &str, more: &str| {
            failures.extend((expected != found).then(|| {
                format!("{}:{number}: {rest}\n  expected {expected}\n  found    {found} {more}", file.display())
            }));
        };
        match key {
            "#" => case = Case::default(),
            "toml" => case.settings += &format!("{rest}\n"),
            "learnt" => case.has_no_database = true,
            "rule" => {
                let (id, text) = case.requirements.last().unwrap().clone();
                case.rules += &format!(
                    "{}\n{rest}\n",
                    shall_project::rule_entry(&shall_core::Requirement { id, text, ..Default::default() })
                );
            }
            ">" => compare(lines.next().unwrap().0.trim_start(), &case.read(rest), ""),
            id if id.starts_with('R') => case.requirements.push((id.to_owned(), rest.to_owned())),
            verdict => {
                let (tests, mention) = rest.split_once(" -- ").unwrap_or((rest, ""));
                let (found, said) = case.judge(tests);
                compare(verdict.trim_end_matches(':'), &found, &said);
                compare(mention, if said.contains(mention) { mention } else { &said }, "");
            }
        }
    }
    failures
}

fn run_file(name: &str) {
    let failures = run(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name));
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn timelines() {
    run_file("timelines.txt");
}

#[test]
fn obligations() {
    run_file("obligations.txt");
}

#[test]
fn levels() {
    run_file("levels.txt");
}

#[test]
fn times() {
    run_file("times.txt");
}

#[test]
fn english() {
    run_file("english.txt");
}

#[test]
fn an_attribute_with_a_part_of_the_demand_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let rows = "id,text,Precondition\nR1,The lamp shall be on.,Ignition is Off\nR2,The lamp shall be on.,none\n";
    for (name, text) in
        [("r.csv", rows), ("s.csv", SIGNALS), ("shall.toml", "requirements = 'r.csv'\nsignals = 's.csv'")]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let project = Project::load(&Request { folder: folder.path().to_owned(), ..Request::default() }, &Silent).unwrap();
    let said: Vec<_> = project.formalize(&Silent).diagnostics.iter().map(|one| (one.code, one.location.line)).collect();
    assert_eq!(said, [("unread-attribute", 2)]);
}
