//! Findings as SARIF 2.1.0, for code scanning and for editors.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use shall_core::{Diagnostic, Location, Severity};
use shall_lint::Lint;
use shall_project::{Project, Run};
use shall_verify::Verdict;

use super::VERSION;
use super::entry::{Entry, entries, evidence, meaning};
use crate::Findings;
use crate::text::{clean, open_obligations, shortened};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// The name of the project's folder, where that does not lie in the working folder.
const PROJECT: &str = "PROJECT";
/// How many gaps and further places one result names.
const MOST: usize = 10;
const MAX_QUOTE: usize = 400;

/// In a message, `{0}` would be a placeholder and `[text](place)` a link.
fn message(paragraphs: &[String]) -> Value {
    let plain = |text: &String| clean(text).replace('{', "{{").replace('}', "}}").replace("](", "] (");
    json!({"text": paragraphs.iter().map(plain).collect::<Vec<_>>().join("\n")})
}

fn uri(path: &Path) -> String {
    let text = shall_disk::shown(path);
    let is_plain =
        |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) || (byte == b':' && path.is_absolute());
    let spell = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let encoded: String = text.bytes().map(spell).collect();
    match path.is_absolute() {
        true if encoded.starts_with("//") => format!("file:{encoded}"),
        true => format!("file:///{}", encoded.trim_start_matches('/')),
        false => encoded,
    }
}

struct Log<'a> {
    project: &'a Project,
    rules: Vec<Value>,
    results: Vec<Value>,
    notifications: Vec<Value>,
    /// The folder that [`PROJECT`] stands for, once a place has needed it.
    base: Option<PathBuf>,
}

impl<'a> Log<'a> {
    fn new(project: &'a Project) -> Self {
        Self { project, rules: Vec::new(), results: Vec::new(), notifications: Vec::new(), base: None }
    }

    /// Code scanning takes a relative path from the root of the repository, where a job runs.
    fn artifact(&mut self, name: &str) -> Value {
        let (name, path) = (Path::new(name), self.project.path_of(name).unwrap_or_else(|| name.into()));
        if path.is_relative() && !path.starts_with("..") {
            return json!({"uri": uri(&path)});
        }
        let folder =
            path.ancestors().nth(name.components().count()).filter(|_| name.is_relative() && path.ends_with(name));
        let is_dotted = name.starts_with("..");
        match folder.filter(|_| !is_dotted).and_then(|folder| folder.canonicalize().ok()) {
            Some(folder) if *self.base.get_or_insert_with(|| folder.clone()) == folder => {
                json!({"uri": uri(name), "uriBaseId": PROJECT})
            }
            _ => json!({"uri": uri(&path.canonicalize().unwrap_or(path))}),
        }
    }

    fn location(&mut self, location: &Location) -> Value {
        let region = json!({"startLine": location.line.max(1)});
        json!({"physicalLocation": {"artifactLocation": self.artifact(&location.file), "region": region}})
    }

    fn related(&mut self, places: impl Iterator<Item = (&'a Location, String)>) -> Value {
        let related = |((location, note), id): ((&Location, String), usize)| {
            let mut related = self.location(location);
            (related["id"], related["message"]) = (id.into(), message(&[note]));
            related
        };
        places.take(MOST).zip(1..).map(related).collect()
    }

    /// The index of a rule, which is described at its first use.
    fn rule(&mut self, id: &str, level: &str, describe: impl FnOnce() -> [String; 2]) -> usize {
        self.rules.iter().position(|rule| rule["id"] == id).unwrap_or_else(|| {
            let [summary, help] = describe();
            let (summary, help) = (message(&[summary]), message(&help.lines().map(str::to_owned).collect::<Vec<_>>()));
            self.rules.push(json!({
                "id": id,
                "shortDescription": summary,
                "fullDescription": summary,
                "help": help,
                "defaultConfiguration": {"level": level},
            }));
            self.rules.len() - 1
        })
    }

    /// A result on a requirement: the first paragraph, and then all that is known beside its verdict.
    fn result(&mut self, entry: &Entry<'a>, rule: usize, mut text: Vec<String>) -> Value {
        let requirement = entry.requirement;
        text.insert(1, format!("Text: {}", shortened(&requirement.text, MAX_QUOTE)));
        text.extend(entry.remarks().into_iter().take(MOST));
        json!({
            "ruleId": self.rules[rule]["id"],
            "ruleIndex": rule,
            "level": self.rules[rule]["defaultConfiguration"]["level"],
            "message": message(&text),
            "locations": [self.location(&requirement.location)],
            "partialFingerprints": {"requirement/v1": requirement.id},
            "suppressions": [],
            "properties": {"requirements": [requirement.id], "change": entry.change().map(|change| change.trend.word())},
        })
    }

    fn add_verdict(&mut self, entry: &Entry<'a>) {
        let verdict = entry.verdict();
        let (level, help) = match verdict {
            Verdict::Covered | Verdict::Informative | Verdict::Likely => return,
            Verdict::Contradicted => {
                ("error", "Correct the test or the requirement, or state which rule has priority.")
            }
            Verdict::Uncovered => ("error", "`shall generate` writes the missing tests."),
            Verdict::Undecided => ("warning", "`shall explain ID` shows what was not understood, and what to do."),
            Verdict::Partial => ("warning", "`shall explain ID` shows the nearest miss of each obligation."),
        };
        let rule = self.rule(verdict.word(), level, || [meaning(verdict), help].map(str::to_owned));
        let (mut text, gaps) = (vec![format!("{} is {}.", entry.requirement.id, entry.headline())], entry.gaps());
        text.extend(gaps.iter().take(MOST).map(|gap| format!("Gap: {gap}")));
        text.extend((gaps.len() > MOST).then(|| format!("There are {} more gaps.", gaps.len() - MOST)));
        text.extend(entry.next_step().map(|step| format!("Help: {step}")));
        let steps = open_obligations(entry.judged).into_iter().filter_map(|obligation| {
            Some((&evidence(obligation).first()?.steps.first()?.0, obligation.reason.clone()))
        });
        let mut result = self.result(entry, rule, text);
        result["relatedLocations"] = self.related(steps);
        if entry.judged.is_waived {
            let why = entry.decisions().join("; ");
            // The level is for viewers that know nothing of suppressions.
            result["level"] = "note".into();
            result["suppressions"] = json!([{"kind": "external", "status": "accepted", "justification": why}]);
        }
        self.results.push(result);
    }

    fn add_run(&mut self, entry: &Entry<'a>) {
        let (run, level, summary) = match entry.run() {
            Some(run @ Run::Failing) => (run, "error", "A test that is evidence for the requirement has failed."),
            Some(run @ Run::NotRun) => (run, "warning", "A test that is evidence for the requirement has no result."),
            _ => return,
        };
        let rule = self.rule(run.word(), level, || [summary, "The message names the tests."].map(str::to_owned));
        let result = self.result(entry, rule, vec![format!("{}: {summary}", entry.requirement.id)]);
        self.results.push(result);
    }

    fn add_diagnostics(&mut self, diagnostics: &[&'a Diagnostic]) {
        let requirements = self.project.requirements.iter().rev();
        let places: std::collections::HashMap<_, _> = requirements.map(|own| (&own.id, &own.location)).collect();
        for diagnostic in diagnostics {
            let (code, level) = (diagnostic.code, ["error", "warning", "note"][diagnostic.severity as usize]);
            let rule = self.rule(code, level, || match Lint::named(code) {
                Some(lint) => [lint.summary.to_owned(), lint.explanation.trim().replace('\n', " ")],
                None => {
                    [code.replace('-', " "), "The message says what was found in the input, and what to do.".to_owned()]
                }
            });
            let help = diagnostic.help.iter().map(|help| format!("Help: {help}"));
            let text = message(&[diagnostic.message.clone()].into_iter().chain(help).collect::<Vec<_>>());
            let locations = [self.location(&diagnostic.location)];
            let others = diagnostic.requirements.iter().filter_map(|id| Some((*places.get(id)?, id.clone())));
            let related = self.related(others.filter(|(place, _)| **place != diagnostic.location));
            if diagnostic.severity == Severity::Error {
                self.notifications.push(json!({"level": level, "message": text, "locations": locations}));
            }
            self.results.push(json!({
                "ruleId": code,
                "ruleIndex": rule,
                "level": level,
                "message": text,
                "locations": locations,
                "relatedLocations": related,
                "suppressions": [],
                "properties": {"requirements": diagnostic.requirements},
            }));
        }
    }

    fn finish(self, properties: Value) -> String {
        let invocation = json!({"executionSuccessful": self.notifications.is_empty(), "toolExecutionNotifications": self.notifications});
        let mut run = json!({
            "tool": {"driver": {"name": "shall", "version": VERSION, "semanticVersion": VERSION, "rules": self.rules}},
            "invocations": [invocation],
            "results": self.results,
            "properties": properties,
        });
        if let Some(base) = self.base {
            run["originalUriBaseIds"] = json!({PROJECT: {"uri": format!("{}/", uri(&base).trim_end_matches('/'))}});
        }
        crate::json::print(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
    }
}

/// The log of `check`: a result for each requirement that is not covered or has not passed, and for each diagnostic.
pub fn sarif(findings: &Findings) -> String {
    let mut log = Log::new(findings.project);
    for entry in entries(findings) {
        log.add_verdict(&entry);
        log.add_run(&entry);
    }
    log.add_diagnostics(findings.diagnostics);
    log.finish(json!({"coverage": findings.project.selected_coverage(&findings.checked.coverage).percent()}))
}

/// The log of `lint`: a result for each finding.
pub fn lint_sarif(project: &Project, diagnostics: &[&Diagnostic]) -> String {
    let mut log = Log::new(project);
    log.add_diagnostics(diagnostics);
    log.finish(json!({}))
}
