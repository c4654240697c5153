//! Runs the cases in `tests/code`, whose `README.md` has the format, and tries the limits of the interpreter.
#![allow(clippy::unwrap_used)]

use std::path::Path;

use shall_core::Duration;
use shall_core::timeline::{Action, Operand, Phase, Step, Timeline};
use shall_project::{Project, Request, Silent};

const REQUIREMENT: &str = "id,text\nHRN-1,\"When the button is pressed, the horn shall be on within 200 ms.\"\n";

fn load(files: &[(&str, &str)]) -> Project {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    write("r.csv", REQUIREMENT);
    write("bench.dbc", include_str!("code/bench.dbc"));
    let mut settings =
        "requirements = 'r.csv'\nsignals = 'bench.dbc'\ntests = 'tests'\nunder_test = 'ECU'\n".to_owned();
    for (name, text) in files {
        if *name == "shall.toml" { settings += text } else { write(&format!("tests/{name}"), text) }
    }
    write("shall.toml", &settings);
    // As in the program, whose threads have room for the deepest code that is followed.
    let threads = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(64 << 20).build().unwrap();
    let request = Request { folder: folder.path().to_owned(), ..Request::default() };
    threads.install(|| Project::load(&request, &Silent).unwrap())
}

fn step(project: &Project, step: &Step<Operand>) -> String {
    let operand = |operand: &Operand| format!("{} {}", project.signals.name(operand.signal), operand.shown);
    let operands: Vec<_> = step.action.operands().iter().map(operand).collect();
    let time = |time: &Duration| if *time >= Duration::FOREVER { "ever".to_owned() } else { time.to_string() };
    let text = match &step.action {
        Action::Set(_) | Action::Check(_) => format!("{} {}", step.action.kind(), operands.concat()),
        Action::Wait(length) => format!("wait {length}"),
        Action::Await { timeout, .. } if operands.is_empty() => format!("pause {}", time(timeout)),
        Action::Await { any, timeout, .. } => {
            format!("await {} {}", time(timeout), operands.join(if *any { " or " } else { " and " }))
        }
        Action::Hold { duration, .. } => format!("hold {duration} {}", operands.join(" and ")),
        Action::Stop(message) | Action::Start(message) => format!("{} {message}", step.action.kind()),
        Action::Opaque(call) => format!("call {}", call.name),
    };
    match step.phase {
        Phase::Setup => format!("<{text}"),
        Phase::Main => text,
        Phase::Teardown => format!(">{text}"),
    }
}

fn name(test: &Timeline) -> &str {
    test.id.split_once("::").map_or(&test.id[..], |(_, name)| name)
}

fn steps(project: &Project) -> Vec<String> {
    let test = |test: &Timeline| match test.void {
        Some(_) => format!("{}: void", name(test)),
        None => format!(
            "{}: {}",
            name(test),
            test.steps.iter().map(|one| step(project, one)).collect::<Vec<_>>().join("; ")
        ),
    };
    let said = project.diagnostics.iter().map(|one| format!("! {} {}", one.location.line, one.code));
    project.timelines.iter().map(test).chain(said).map(|line| line.trim_end().to_owned()).collect()
}

fn verdicts(project: &Project) -> Vec<String> {
    let checked = project.check(&project.formalize(&Silent), &Silent);
    let pairs = &checked.coverage.requirements[0].pairs;
    let verdict = |index| pairs.iter().find(|pair| pair.test == index).map_or("uncovered", |pair| pair.verdict.word());
    project.timelines.iter().enumerate().map(|(index, test)| format!("{}: {}", name(test), verdict(index))).collect()
}

fn run(file: &str) {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/code").join(file)).unwrap();
    let mut failures = Vec::new();
    for case in format!("\n{text}").split("\n=== ").skip(1) {
        let mut parts = case.split("\n--- ");
        let title = parts.next().unwrap();
        let mut files: Vec<_> = parts.map(|part| part.split_once('\n').unwrap_or((part, ""))).collect();
        let (kind, expected) = files.pop().unwrap();
        let project = load(&files);
        let found = if kind == "verdicts" { verdicts(&project) } else { steps(&project) };
        let expected: Vec<_> = expected.trim().lines().collect();
        if expected != found {
            let missing = expected.iter().filter(|line| !found.iter().any(|one| one == *line));
            let extra = found.iter().filter(|line| !expected.contains(&line.as_str()));
            let lines = missing.map(|line| format!("\n  - {line}")).chain(extra.map(|line| format!("\n  + {line}")));
            failures.push(format!("{file}: {title}{}", lines.collect::<String>()));
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn capl() {
    run("capl.txt");
}

#[test]
fn python() {
    run("python.txt");
}

#[test]
fn robot() {
    run("robot.txt");
}

#[test]
fn c() {
    run("c.txt");
}

#[test]
fn only_what_can_fail_the_test_is_a_check() {
    run("traps.txt");
}

#[test]
fn one_test_gets_the_same_verdicts_in_every_language() {
    run("languages.txt");
}

#[test]
fn code_past_a_limit_ends_in_a_message_and_costs_no_other_test() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let capl = |body: &str| {
        ("t.can", format!("void f() {{ f(); f(); }}\ntestcase Bad() {{ {body} }}\ntestcase Good() {{ $Key = 2; }}"))
    };
    let python = |body: &str| {
        let good = "def test_Good():\n    shall_bench.set_signal('Key', 2)";
        ("test_t.py", format!("import shall_bench, time\ndef test_bad():\n    {body}\n{good}\n"))
    };
    let robot = |body: &str| {
        let keywords = "*** Keywords ***\nAgain\n    Again\n    Again";
        let tests = format!("*** Test Cases ***\nBad\n    {body}\nGood\n    Set Signal    Key    2");
        ("t.robot", format!("*** Settings ***\nLibrary    shall_bench\n{tests}\n{keywords}\n"))
    };
    let alternatives = (0..40).map(|at| format!("(@A::x{at} == 1 || @B::x{at} == 1)")).collect::<Vec<_>>().join(" && ");
    let cases = [
        capl("while (1) { $Key = 1; }"),
        capl("long i; for (i = 0; i >= 0; i = i) {}"),
        capl("f();"),
        capl(&format!("$Key = {};", nested("(", ")"))),
        capl(&nested("{", ";}")),
        capl(&format!("if (!({alternatives})) testStepFail();")),
        python("while True: time.sleep(1)"),
        python("x = 'ab'\n    for _ in range(10**9): x = x + x"),
        python("x = [1]\n    for _ in range(10**9): x = x + x"),
        python(&format!("assert {}", nested("[", "]"))),
        robot("Again"),
        robot("FOR    ${i}    IN RANGE    1000000000\n        Sleep    1\n    END"),
        capl("long a[500][500][500][500];"),
        python("s = t = [1]\n    for _ in range(60): s, t = [s, s], [t, t]\n    assert s == t"),
    ];
    for (file, text) in &cases {
        let project = load(&[(file, text)]);
        let (found, shown): (_, String) = (steps(&project), text.chars().take(160).collect());
        assert!(found.iter().any(|line| line.ends_with("Good: set Key = On")), "{shown}");
        let is_opaque = |step: &Step<Operand>| matches!(step.action, Action::Opaque(_));
        assert!(!project.diagnostics.is_empty() || project.timelines[0].steps.iter().any(is_opaque), "{shown}");
    }
}
