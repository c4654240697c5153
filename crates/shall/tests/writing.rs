//! A full disk, an interrupt or a closed pipe leaves no half-written output, and a checkout on Windows changes nothing.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, reason = "no requirement is looked up here")]
mod common;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use common::Folder;

const API: &str = "input: {properties: {speed: {type: number}}}\noutput: {properties: {distance: {type: number}}}\n";
const WAIVE: [&str; 7] = ["review", "--waive", "R-3", "--reason", "taste", "--by", "x"];

fn project() -> Folder {
    Folder::with(&[
        ("shall.toml", "requirements = 'in/r.csv'\nsignals = 'in/s.csv'\ntests = 'in/tests'\nrules = 'in/a.rules'\n"),
        (
            "in/r.csv",
            "id,text\nR-1,\"When Switch becomes On,\nLamp shall be On within 1 s.\"\n\
             R-2,\"When Switch becomes Off, Lamp shall be Off within 1 s.\"\nR-3,It shall feel right.\n\
             R-4,A higher speed shall never give a shorter distance.\n\
             R-5,\"When Switch becomes On, Horn shall be On within 3 s.\"\n",
        ),
        ("in/s.csv", "name,direction,values\nSwitch,in,Off;On\nLamp,out,Off;On\nHorn,out,Off;On\n"),
        ("in/a.rules", "version 1\n"),
        ("in/tests/on.steps", "Comment: ;Verifies R-1\nSet: Set(Signal(Switch) Value(On))\n"),
        ("api.yaml", API),
    ])
}

/// Every file below a folder, hidden ones too.
fn files(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let file = |path: PathBuf| (path.clone(), String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { [file(path)].into() }).collect()
}

fn said(output: &std::process::Output) -> String {
    String::from_utf8_lossy(&[&output.stderr[..], &output.stdout].concat()).into_owned()
}

#[cfg(unix)]
mod unix {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Output, Stdio};

    use super::*;

    /// The program, run by a shell after some words of the shell's.
    fn after(folder: &Folder, words: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{words}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_shall")]).args(arguments);
        command.current_dir(folder.0.path()).env("XDG_CONFIG_HOME", folder.0.path());
        command
    }

    /// With a limit of some blocks on the size of files, a write fails as on a disk that fills up.
    fn assert_changes_nothing(folder: &Folder, blocks: u32, arguments: &[&str], file: &str) -> Output {
        let before = files(folder.0.path());
        let output = after(folder, &format!("ulimit -f {blocks}"), arguments).output().unwrap();
        let said = said(&output);
        assert!(
            output.status.code() == Some(2) && said.contains(file) && said.contains("too large"),
            "{arguments:?}: {said}"
        );
        assert_eq!(files(folder.0.path()), before, "{arguments:?}");
        output
    }

    #[test]
    fn a_full_disk_is_named_and_leaves_all_as_it_was() {
        let folder = project();
        for name in ["old.json", "old.html", "old.xlsx", "old.txt"] {
            folder.write(name, "the earlier report");
            assert_changes_nothing(&folder, 1, &["check", "--all", "--output", name], name);
        }
        for (arguments, file) in [
            (&["formalize", "--format", "rules", "--output", "in/a.rules"][..], "in/a.rules"),
            (&["init", "--force"], "shall.toml"),
            (&["init", "--example", "new/example"], "new/example/requirements.csv"),
            (&["generate", "--output", "out"], "out/r_1"),
            (&["metamorphic", "derive", "--api", "api.yaml", "--output", "relations"], "relations/R-4"),
            (&["check", "--llm-allow", "http://127.0.0.1:9"], "allowed-endpoints"),
            (&WAIVE, "shall.review.toml"),
        ] {
            assert_changes_nothing(&folder, 0, arguments, file);
        }
        assert!(!folder.0.path().join("new").exists());
    }

    #[test]
    fn a_suite_is_replaced_as_a_whole_or_not_at_all() {
        let (folder, generate) = (project(), ["generate", "--output", "out", "--as", "pytest"]);
        // The tests fit into the limit, and the adapter that they import does not.
        assert_changes_nothing(&folder, 4, &generate, "out/shall_bench.py");
        assert!(folder.run(&["generate", "--output", "out"]).status.success());
        folder.write("in/r.csv", "id,text\nR-9,\"When Switch becomes On, Lamp shall be Off within 2 s.\"\n");
        assert_changes_nothing(&folder, 0, &["generate", "--output", "out"], "out/r_9");
    }

    #[test]
    fn an_index_that_does_not_fit_costs_only_a_warning() {
        let folder = Folder::with(&[("a.c", "int twice(int x) { return 2 * x; }\n")]);
        let output = after(&folder, "ulimit -f 8", &["context", "twice"]).output().unwrap();
        assert!(output.status.success() && said(&output).contains("index-not-kept"), "{}", said(&output));
        assert_eq!(folder.json(&["context", "twice"])["diagnostics"], serde_json::json!([]));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_standard_output_is_an_error() {
        let folder = project();
        for arguments in [&["check"][..], &["check", "--format", "json"], &["schema", "check"], &["--version"]] {
            let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
            let output = folder.command(arguments).stdout(full).output().unwrap();
            assert_eq!(output.status.code(), Some(2), "{arguments:?}");
            assert!(said(&output).contains("standard output cannot be written: No space left"), "{}", said(&output));
        }
    }

    #[test]
    fn a_closed_pipe_is_no_error_and_hides_no_failed_gate() {
        let folder = project();
        for (arguments, status) in [(&["check"][..], 0), (&["check", "--format", "json", "--min-coverage", "90"], 1)] {
            let output = folder.command(arguments).stdout(std::io::pipe().unwrap().1).output().unwrap();
            assert_eq!((output.status.code(), said(&output).contains("error")), (Some(status), false));
        }
    }

    #[test]
    fn a_stream_that_is_named_as_the_output_is_not_replaced() {
        let folder = project();
        folder.write("log", "earlier\n");
        assert!(after(&folder, "exec >> log", &["check", "--output", "/dev/stdout"]).status().unwrap().success());
        let log = std::fs::read_to_string(folder.0.path().join("log")).unwrap();
        assert!(log.starts_with("earlier\n") && log.contains("R-1"), "{log}");
    }

    /// Runs a review whose editor, and so a moment with a temporary file, is a script.
    fn with_editor(words: &str, script: &str) -> (std::process::ExitStatus, Folder) {
        let folder = project();
        folder.write("editor.sh", script);
        folder.write("keys", "e\n");
        std::fs::create_dir(folder.0.path().join("temporary")).unwrap();
        let mut command = after(&folder, &format!("{words}; exec < keys"), &["review", "-i", "--id", "R-3"]);
        command.env("VISUAL", "sh editor.sh").env("TMPDIR", folder.0.path().join("temporary")).stdout(Stdio::null());
        (command.status().unwrap(), folder)
    }

    #[test]
    fn a_signal_ends_the_program_and_leaves_no_temporary_file() {
        let (status, folder) =
            with_editor(":", "cp \"$1\" seen; kill -TERM $PPID; while kill -0 $PPID; do sleep 1; done 2>/dev/null");
        assert_eq!(status.signal(), Some(15));
        assert!(folder.0.path().join("seen").exists());
        assert_eq!(files(&folder.0.path().join("temporary")), BTreeMap::new());
    }

    #[test]
    fn a_signal_that_was_to_be_ignored_stays_so() {
        let (status, folder) = with_editor("trap '' HUP", "kill -HUP $PPID; echo informative > \"$1\"");
        assert!(status.success() && folder.0.path().join("shall.review.toml").exists());
    }

    #[cfg(target_os = "linux")]
    #[test]
    #[ignore = "needs Clang"]
    fn an_interrupt_stops_the_compiler_and_removes_what_was_built() {
        let compiler = "#!/bin/sh\ncase \" $* \" in *\" -c \"*) echo $$ >> \"$TMPDIR/../pids\"; kill -TERM $PPID; exec sleep 600;; esac\n\
                        exec \"$(command -v clang-22 || command -v clang)\" \"$@\"\n";
        let folder = Folder::with(&[("a.c", "int twice(int x) { return 2 * x; }\n"), ("cc", compiler)]);
        let mut command =
            after(&folder, "chmod +x cc; mkdir temporary", &["robust", "a.c", "-o", "out", "--clang", "./cc"]);
        let output = command.env("TMPDIR", folder.0.path().join("temporary")).output().unwrap();
        assert_eq!(output.status.signal(), Some(15), "{}", said(&output));
        assert_eq!(std::fs::read_dir(folder.0.path().join("temporary")).unwrap().count(), 0);
        let pids = std::fs::read_to_string(folder.0.path().join("pids")).unwrap();
        assert!(pids.lines().all(|pid| !Path::new("/proc").join(pid).exists()));
    }

    #[test]
    fn a_path_that_only_windows_has_is_explained() {
        let folder = project();
        assert!(said(&folder.run(&["check", "--tests", r"in\tests"])).contains("only Windows takes"));
        for setting in [r"tests = 'C:\in\tests'", r"review = 'C:\in\review.toml'"] {
            folder.write("shall.toml", &format!("requirements = 'in/r.csv'\n{setting}\n"));
            let output = folder.run(&["check"]);
            assert!(output.status.code() == Some(2) && said(&output).contains("drive letters"), "{}", said(&output));
        }
    }
}

#[test]
fn backslashes_in_the_settings_give_the_same_report() {
    let folder = project();
    let settings = std::fs::read_to_string(folder.0.path().join("shall.toml")).unwrap() + "review = 'in/review.toml'\n";
    folder.write("shall.toml", &settings);
    assert!(folder.run(&WAIVE).status.success());
    let reports = || ["json", "sarif", "junit"].map(|format| said(&folder.run(&["check", "--format", format])));
    let with_slashes = reports();
    folder.write("shall.toml", &settings.replace('/', "\\"));
    assert_eq!(reports(), with_slashes);
}

#[test]
fn a_backslash_that_toml_takes_for_an_escape_is_explained() {
    let folder = project();
    for setting in
        [r#"review = "in\review.toml""#, r#"tests = "in\tests""#, r#"tests = "in\unit""#, r#"signals = "in\s.csv""#]
    {
        folder.write("shall.toml", &format!("requirements = 'in/r.csv'\n{setting}\n"));
        let error = &folder.json(&["check"])["diagnostics"][0];
        assert!(
            error["line"] == 2 && error["help"].as_str().is_some_and(|help| help.contains("single quotes")),
            "{error}"
        );
    }
}

#[test]
fn a_checkout_on_windows_gives_the_same_results_and_keeps_its_line_ends() {
    let folder = project();
    let writers = [
        &WAIVE[..],
        &["generate", "--output", "out"],
        &["metamorphic", "derive", "--api", "api.yaml", "--output", "relations"],
        &["formalize", "--format", "rules", "--id", "R-2", "--output", "in/a.rules"],
        &["check", "--output", "baseline.json"],
    ];
    let write_all =
        || writers.iter().for_each(|arguments| assert!(folder.run(arguments).status.success(), "{arguments:?}"));
    assert!(folder.run(&["review", "--accept", "R-1", "--confirm", "R-1:in/tests/on.steps"]).status.success());
    write_all();
    let (report, before) = (folder.json(&["check"]), files(folder.0.path()));
    before.iter().for_each(|(path, text)| std::fs::write(path, text.replace('\n', "\r\n")).unwrap());
    assert_eq!(folder.json(&["check"]), report);

    let requirements = &before[&folder.0.path().join("in").join("r.csv")];
    folder.write("in/r.csv", &requirements.replace("3 s", "4 s").replace('\n', "\r\n"));
    write_all();
    let after = files(folder.0.path());
    assert!(after.keys().eq(before.keys()), "no file was taken for an edited one");
    assert!(after[&folder.0.path().join("out").join("r_5_horn.steps")].contains("4 s"));
    for (path, text) in after {
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count(), "{path:?}");
    }
}

#[test]
fn generated_names_are_fit_for_windows() {
    let ids = ["CON", "aux", "nul.1", "COM1", "a:b?", "A:B*", "x<y>|", "dot.", &"long".repeat(90)];
    let texts =
        ["When Switch becomes On, Lamp shall be On within 1 s.", "A higher speed shall never give a shorter distance."];
    for (text, command) in texts.into_iter().zip([&["generate"][..], &["metamorphic", "derive", "--api", "api.yaml"]]) {
        let folder = project();
        let rows = ids.iter().zip(1..).map(|(id, n)| format!("{id},\"{}\"\n", text.replace("1 s", &format!("{n} s"))));
        folder.write("in/r.csv", &rows.fold("id,text\n".to_owned(), |table, row| table + &row));
        folder.write("in/tests/on.steps", "");
        folder.run(&[command, &["--output", "out"]].concat());
        let written = files(&folder.0.path().join("out"));
        let mut seen = std::collections::BTreeSet::new();
        for name in written.keys().map(|path| path.file_name().unwrap().to_str().unwrap().to_lowercase()) {
            let is_device = ["con", "aux", "nul", "com1"].contains(&name.split('.').next().unwrap());
            assert!(!is_device && !name.contains([':', '?', '*', '<', '>', '|']) && name.len() < 128, "{name}");
            assert!(seen.insert(name));
        }
        assert!(seen.len() > 1, "{command:?}");
    }
}
