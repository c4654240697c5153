//! What has been released keeps working: the stored files in `files/released/`, and the interface listed there.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, reason = "no requirement is looked up here")]
mod common;

use std::collections::BTreeSet;
use std::path::Path;

use common::Folder;
use serde_json::{Value, json};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/released");

/// Each numbered folder is a project whose settings, rules, decisions and baseline all bear on its verdicts. Never change
/// one: a new format gets a new folder.
#[test]
fn stored_files_open_whole_and_mean_what_they_meant() {
    let projects = std::fs::read_dir(RELEASED).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let projects: Vec<_> = projects.map(|path| path.display().to_string()).collect();
    assert!(!projects.is_empty());
    for project in projects {
        let baseline = format!("{project}/baseline.json");
        let now = Folder::with(&[]).json(&["check", &project, "--no-llm", "--baseline", &baseline]);
        let then: Value = serde_json::from_slice(&std::fs::read(&baseline).unwrap()).unwrap();
        let each = |report: &Value, list: &str, fields: &[&str]| -> Vec<Vec<Value>> {
            let entries = report[list].as_array().unwrap().iter();
            entries.map(|entry| fields.iter().map(|field| entry[field].clone()).collect()).collect()
        };
        for (list, fields) in [
            ("requirements", &["id", "verdict", "origin", "waived", "suspect"][..]),
            ("decisions", &["item", "decision", "meaning", "reason", "by", "date", "state"]),
        ] {
            assert_eq!(each(&now, list, fields), each(&then, list, fields), "{project}");
        }
        assert_eq!(now["baseline"]["changes"], Value::Array(Vec::new()), "{project}");
        assert!(each(&now, "diagnostics", &["severity"]).iter().all(|severity| severity[0] == "note"), "{project}");
    }
}

/// A copy of the first project, as a checkout with these line ends has it.
fn first(line_end: &str) -> Folder {
    fn copy(from: &Path, to: &Folder, below: &str, line_end: &str) {
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            let name = format!("{below}{}", entry.file_name().display());
            match std::fs::read_to_string(entry.path()) {
                Ok(text) => to.write(&name, &text.replace("\r\n", "\n").replace('\n', line_end)),
                Err(_) if entry.path().is_dir() => copy(&entry.path(), to, &format!("{name}/"), line_end),
                Err(_) => drop(std::fs::copy(entry.path(), to.0.path().join(name)).unwrap()),
            }
        }
    }
    let folder = Folder::with(&[]);
    copy(&Path::new(RELEASED).join("1"), &folder, "", line_end);
    folder
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

const DERIVE: [&str; 6] = ["metamorphic", "derive", "--api", "service/api.yaml", "--no-llm", "--output"];

#[test]
fn what_each_command_has_stored_still_opens() {
    for folder in ["\n", "\r\n"].map(first) {
        let against_baseline = folder.json(&["check", "--no-llm", "--baseline", "baseline.json"]);
        assert_eq!(against_baseline["baseline"]["changes"], json!([]));
        let proposals = &folder.json(&["review", "--no-llm", "--show", "R-9"])["items"][0]["proposals"];
        assert_eq!(column(proposals, "proposer"), json!(["small"]));

        let mut command = folder.command(&["check", "--llm-limit", "0", "--format", "json"]);
        let report = command.env("XDG_CONFIG_HOME", folder.0.path().join("user")).output().unwrap().stdout;
        assert!(
            String::from_utf8(report).is_ok_and(|text| text.contains("llm-limit") && !text.contains("llm-not-allowed"))
        );

        let suite = folder.json(&["robust-review", "suite"]);
        assert_eq!(column(&suite["decisions"], "decision"), json!(["approved", "rejected", "refine"]));
        assert_eq!(column(&suite["tests"], "result"), json!(["passed", "passed", "passed", "passed"]));

        for (relations, api, count) in [("relations", "api.yaml", 3), ("unbound", "unbound/placeholders.json", 2)] {
            let report = folder.json(&[
                "metamorphic",
                "check",
                &format!("service/{relations}"),
                "--api",
                &format!("service/{api}"),
            ]);
            assert_eq!(column(&report["relations"], "check"), json!(vec!["ready"; count]));
        }
        // Only a file that the stored list shows to be unedited is removed.
        folder.write("none.csv", "Key;Wording;Status\nN-1;It shall feel right.;Agreed\n");
        for (command, count) in
            [([&DERIVE[..], &["service/relations"]].concat(), 3), (vec!["generate", "-o", "generated"], 1)]
        {
            let report = folder.json(&[&command[..], &["--requirements", "none.csv"]].concat());
            assert_eq!(column(&report["files"], "status"), json!(vec!["removed"; count]), "{report}");
        }
    }
}

#[test]
#[ignore = "needs Clang"]
fn a_stored_suite_is_replaced_and_its_decisions_hold() {
    let folder = first("\n");
    folder.write("suite/test_half.c", "");
    assert!(folder.run(&["robust", "half.c", "--output", "suite", "--search-time", "0", "--no-llm"]).status.success());
    let suite = std::fs::read_to_string(folder.0.path().join("suite/test_half.c")).unwrap();
    assert!(suite.contains("test_half_boundary_06a55b") && !suite.contains("test_half_boundary_507eef"), "{suite}");
}

#[test]
fn a_newer_version_of_each_format_is_named_and_left_alone() {
    let check = &["check", "--no-llm", "--baseline", "baseline.json"][..];
    let relation = "service/unbound/BRK-2-scaling-speed-braking_distance.rhai";
    for (file, now, newer, command) in [
        ("shall.toml", "version = 1", "version = 2", check),
        ("decisions.toml", "version = 1", "version = 2", check),
        ("hand.rules", "version 1", "version 2", check),
        ("baseline.json", "\"schema\": 1", "\"schema\": 2", check),
        ("generated/.shall-generated", "\nsteps", "\nversion 2\nsteps", &["generate", "--output", "generated"]),
        ("suite/review.toml", "version = 1", "version = 2", &["robust-review", "suite", "--forget", "06a55b"]),
        ("suite/.shall/tests.json", "\"version\":1", "\"version\":2", &["robust-review", "suite"]),
        (relation, "relation 1", "relation 2", &["metamorphic", "export", "service/unbound"]),
    ] {
        let folder = first("\n");
        let text = || std::fs::read_to_string(folder.0.path().join(file)).unwrap();
        let changed = text().replacen(now, newer, 1);
        folder.write(file, &changed);
        let output = folder.run(command);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && ["version 2", "schema 2"].iter().any(|words| said.contains(words)),
            "{file}: {said}"
        );
        assert_eq!(text(), changed);
    }
}

/// A line for a command, for each of its flags and their values, and the same for the commands below it.
fn list_command(folder: &Folder, path: &[&str], lines: &mut BTreeSet<String>) {
    let help = String::from_utf8(folder.run(&[path, &["-h"]].concat()).stdout).unwrap();
    let (command, mut section) = ([&["shall"], path].concat().join(" "), "");
    let mut latest = command.clone();
    lines.insert(command.clone());
    for line in help.lines() {
        let head = line.trim_start().split("  ").next().unwrap();
        let is_entry = line.len() - line.trim_start().len() <= 6;
        match head.chars().next() {
            Some(_) if !line.starts_with(' ') => section = line,
            Some(_) if is_entry && section == "Commands:" && head != "help" => {
                list_command(folder, &[path, &[head]].concat(), lines)
            }
            Some('-' | '<' | '[') if is_entry => {
                let flags = head.split([' ', ',', '[']).filter(|word| word.starts_with('-'));
                for name in flags.chain(Some("ARGUMENT").filter(|_| !head.starts_with('-'))) {
                    latest = format!("{command} {name}");
                    lines.insert(latest.clone());
                }
            }
            _ => {}
        }
        let values = line.split_once("[possible values: ").and_then(|(_, rest)| rest.split(']').next());
        lines.extend(values.into_iter().flat_map(|values| values.split(", ")).map(|value| format!("{latest} {value}")));
    }
}

/// A line for each type and each listed value of each field. `open` are the definitions that are being listed.
fn list_fields(root: &Value, schema: &Value, path: &str, open: &[&str], lines: &mut BTreeSet<String>) {
    let listed =
        |key: &str| schema[key].as_array().map_or_else(|| Vec::from_iter(schema.get(key)), |all| all.iter().collect());
    let forms = ["type", "enum", "const"].into_iter().flat_map(listed);
    lines.extend(forms.map(|form| format!("{path} {}", form.as_str().map_or_else(|| form.to_string(), str::to_owned))));
    if let Some(name) = schema["$ref"].as_str().filter(|name| !open.contains(name)) {
        list_fields(root, root.pointer(&name[1..]).unwrap(), path, &[open, &[name]].concat(), lines);
    }
    for part in ["allOf", "anyOf", "oneOf"].into_iter().flat_map(listed) {
        list_fields(root, part, path, open, lines);
    }
    let fields =
        schema["properties"].as_object().into_iter().flatten().map(|(name, field)| (format!(".{name}"), field));
    let members = [("[]", "items"), (".*", "additionalProperties")];
    let members = members.into_iter().filter_map(|(step, key)| Some((step.to_owned(), schema.get(key)?)));
    fields.chain(members).for_each(|(step, inner)| list_fields(root, inner, &format!("{path}{step}"), open, lines));
}

/// One line for each first part, with its last words together, as the list is kept.
fn gathered(lines: &BTreeSet<String>) -> String {
    let mut all = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (head, last) in lines.iter().filter_map(|line| line.rsplit_once(' ')) {
        all.entry(head).or_default().push(last);
    }
    all.into_iter().map(|(head, lasts)| format!("{head}: {}\n", lasts.join(" "))).collect()
}

#[test]
fn no_command_flag_value_or_field_is_lost() {
    let (folder, mut now) = (Folder::with(&[]), BTreeSet::new());
    list_command(&folder, &[], &mut now);
    let names: Vec<_> =
        now.iter().filter_map(|line| line.strip_prefix("shall schema ARGUMENT ")).map(str::to_owned).collect();
    for name in names {
        let schema: Value = serde_json::from_slice(&folder.run(&["schema", &name]).stdout).unwrap();
        list_fields(&schema, &schema, &format!("json {name}"), &[], &mut now);
    }
    now.remove("shall");
    let file = format!("{RELEASED}/interface.txt");
    let text = std::fs::read_to_string(&file).unwrap();
    let kept = text.lines().filter_map(|line| line.rsplit_once(": "));
    let then: BTreeSet<_> =
        kept.flat_map(|(head, lasts)| lasts.split(' ').map(move |last| format!("{head} {last}"))).collect();
    assert_eq!(then.difference(&now).collect::<Vec<_>>(), [""; 0], "programs rely on these");
    if std::env::var_os("SHALL_EXTEND_INTERFACE").is_some() {
        std::fs::write(&file, gathered(&now)).unwrap();
    } else {
        let new: Vec<_> = now.difference(&then).collect();
        assert!(new.is_empty(), "to promise these for good, run this with SHALL_EXTEND_INTERFACE=1: {new:#?}");
    }
}
