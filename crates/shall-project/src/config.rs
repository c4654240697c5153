//! `shall.toml`.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use shall_core::rule::{Condition, Names, parse_condition};
use shall_core::{Diagnostic, Duration, Location, Lookup, Num, Quantity, SignalId, Signals, closest};
use shall_disk::{ESCAPES, foreign};
use shall_english::Term;
use shall_read::{Calls, Options, Role, Source};
use shall_verify::{Level, Settings};
use toml::{Spanned, Value};

use crate::{Decision, Kind, REVIEW_FILE, Subject};

/// The name of a project's settings file.
pub const CONFIG_FILE: &str = "shall.toml";
const VERSION: u32 = 1;

/// One text, or a list of them.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a text or a list of texts")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

impl Texts {
    fn list(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Several(texts) => texts,
        }
    }

    fn list_mut(&mut self) -> &mut [String] {
        match self {
            Self::One(text) => std::slice::from_mut(text),
            Self::Several(texts) => texts,
        }
    }
}

type Listed = Option<Spanned<Texts>>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Reading {
    encoding: Option<String>,
    delimiter: Option<char>,
    decimal: Option<char>,
    id_column: Option<String>,
    text_column: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: Option<u32>,
    requirements: Listed,
    signals: Listed,
    tests: Listed,
    links: Listed,
    rules: Listed,
    review: Option<Spanned<String>>,
    under_test: Listed,
    assume: Listed,
    r#where: Listed,
    tolerance: Option<Spanned<Value>>,
    settle: Option<Spanned<Value>>,
    level: Option<Spanned<Value>>,
    read: Reading,
    llm: Option<shall_llm::Settings>,
    terms: BTreeMap<String, Spanned<Texts>>,
    constants: BTreeMap<String, Spanned<Value>>,
    initial: BTreeMap<String, Spanned<Value>>,
    calls: BTreeMap<String, Spanned<String>>,
}

/// A project's settings. Each part is checked when it is asked for, and a wrong entry costs only itself.
#[derive(Debug, Default)]
pub(crate) struct Config {
    file: File,
    text: String,
    /// The terms and calls that were accepted in review. The file's own come first.
    adopted: Vec<Decision>,
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// What a phrase stands for: signals, or one condition.
pub(crate) fn term(texts: &[String], names: &Names) -> Result<Term, String> {
    let is_condition = |text: &str| text.contains([' ', '=', '<', '>']) && names.signals.find(text) == Lookup::Unknown;
    match texts {
        [] => Err("its list is empty".to_owned()),
        [text] if is_condition(text) => {
            parse_condition(text, names).map(Term::Condition).map_err(|error| error.message)
        }
        _ => texts.iter().map(|name| Config::signal(name, names.signals)).collect::<Result<_, _>>().map(Term::Signals),
    }
}

impl Config {
    pub(crate) fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let mut config = Self { file: File::default(), text: source.text(&Options::default())?, adopted: Vec::new() };
        let refuse = |config: &Self, error: toml::de::Error| {
            let help = ["escape", "unicode"].iter().any(|word| error.message().contains(word)).then(|| ESCAPES.into());
            Diagnostic { help, ..config.error(error.span().unwrap_or_default(), error.message().to_owned()) }
        };
        // A later version may have other keys, so the version is looked at first.
        let table: toml::Table = toml::from_str(&config.text).map_err(|error| refuse(&config, error))?;
        if let Some(version) =
            table.get("version").and_then(Value::as_integer).filter(|version| *version != i64::from(VERSION))
        {
            let at = config.text.find("version").unwrap_or(0);
            return Err(config
                .error(at..at, format!("this file has version {version}; this program reads version {VERSION}"))
                .help("install a newer shall"));
        }
        config.file = toml::from_str(&config.text).map_err(|error| refuse(&config, error))?;
        config.settle_paths().map(|()| config)
    }

    /// Gives each path `/` between its parts. A review file need not exist, so a slip in its path would otherwise lose
    /// all decisions without a word.
    fn settle_paths(&mut self) -> Result<(), Diagnostic> {
        let File { requirements, signals, tests, links, rules, review, llm, .. } = &mut self.file;
        let listed = [requirements, signals, tests, links, rules].into_iter().flatten();
        let listed = listed.flat_map(|listed| listed.get_mut().list_mut());
        let documentation = llm.iter_mut().flat_map(|llm| &mut llm.documentation);
        for path in listed.chain(review.as_mut().map(Spanned::get_mut)).chain(documentation) {
            *path = path.replace('\\', "/");
        }
        match self.file.review.as_ref().and_then(|path| Some((path.span(), foreign(path.get_ref())?))) {
            Some((span, why)) => {
                Err(self.error(span, "the review file cannot be reached by this path".to_owned()).help(why))
            }
            None => Ok(()),
        }
    }

    fn place(&self, span: Range<usize>) -> Location {
        Location::file(CONFIG_FILE).at(self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1)
    }

    fn error(&self, span: Range<usize>, message: String) -> Diagnostic {
        Diagnostic::error("bad-setting", &self.place(span), message)
    }

    fn entries<'a>(&self, listed: &'a Listed) -> Vec<(&'a str, Location)> {
        listed
            .iter()
            .flat_map(|listed| listed.get_ref().list().iter().map(|text| (text.as_str(), self.place(listed.span()))))
            .collect()
    }

    /// The paths under a key, each with the place that names it.
    pub(crate) fn paths(&self, role: Role) -> Vec<(&str, Location)> {
        self.entries([&self.file.requirements, &self.file.signals, &self.file.tests, &self.file.links][role as usize])
    }

    pub(crate) fn rule_files(&self) -> Vec<(&str, Location)> {
        self.entries(&self.file.rules)
    }

    pub(crate) fn llm(&self) -> Option<(shall_llm::Settings, Location)> {
        let at = self.text.find("[llm]").unwrap_or(0);
        Some((self.file.llm.clone()?, self.place(at..at)))
    }

    pub(crate) fn review_file(&self) -> &str {
        self.file.review.as_ref().map_or(REVIEW_FILE, |path| path.get_ref())
    }

    /// The terms and calls that the file gives a meaning, with their names folded.
    pub(crate) fn meanings(&self) -> impl Iterator<Item = (Kind, String)> {
        let terms = self.file.terms.keys().map(|phrase| Subject::new(Kind::Term, phrase).folded());
        terms.chain(self.file.calls.keys().map(|name| Subject::new(Kind::Call, name).folded()))
    }

    /// Adds an accepted term or call. Its faults are the review file's to report.
    pub(crate) fn adopt(&mut self, decision: &Decision) {
        self.adopted.push(decision.clone());
    }

    fn adopted(&self, kind: Kind) -> impl Iterator<Item = (&String, &[String])> {
        let of_kind = self.adopted.iter().filter(move |decision| decision.subject.kind == kind);
        of_kind.map(|decision| (&decision.subject.name, &decision.meaning[..]))
    }

    pub(crate) fn filters(&self) -> Vec<(&str, Location)> {
        self.entries(&self.file.r#where)
    }

    pub(crate) fn nodes_under_test(&self) -> Vec<(&str, Location)> {
        self.entries(&self.file.under_test)
    }

    pub(crate) fn options(&self) -> Options {
        let Reading { encoding, delimiter, decimal, id_column, text_column } = &self.file.read;
        Options {
            encoding: encoding.clone(),
            delimiter: *delimiter,
            decimal: *decimal,
            id_column: id_column.clone(),
            text_column: text_column.clone(),
        }
    }

    pub(crate) fn calls(&self, diagnostics: &mut Vec<Diagnostic>) -> Calls {
        let mut calls = Calls::default();
        self.adopted(Kind::Call).for_each(|(name, meaning)| drop(calls.add(name, &meaning.join("; "))));
        for (name, meaning) in &self.file.calls {
            diagnostics.extend(
                calls
                    .add(name, meaning.get_ref())
                    .err()
                    .map(|why| self.error(meaning.span(), format!("the call `{name}`: {why}"))),
            );
        }
        calls
    }

    pub(crate) fn constants(&self, diagnostics: &mut Vec<Diagnostic>) -> BTreeMap<String, Quantity> {
        let constant = |(name, value): (&String, &Spanned<Value>)| {
            let quantity = Quantity::parse(&plain(value.get_ref()));
            let message = || {
                format!(
                    "the constant `{name}` is {}, which is no number with a known unit, such as \"-10 degC\"",
                    value.get_ref()
                )
            };
            diagnostics.extend(quantity.is_none().then(|| self.error(value.span(), message())));
            Some((name.clone(), quantity?))
        };
        self.file.constants.iter().filter_map(constant).collect()
    }

    fn signal(name: &str, signals: &Signals) -> Result<SignalId, String> {
        match signals.find(name) {
            Lookup::Found(id) => Ok(id),
            Lookup::Ambiguous(ids) => Err(format!("`{name}` is ambiguous; write one of {}", signals.list(&ids))),
            Lookup::Unknown => {
                let near = closest(name, signals.iter().map(|(_, signal)| signal.name.as_str()));
                Err(format!(
                    "no signal is called `{name}`{}",
                    near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
                ))
            }
        }
    }

    /// The names that `[terms]` and `[initial]` use as signals.
    pub(crate) fn signal_names(&self) -> impl Iterator<Item = &str> {
        let terms = self.file.terms.values().flat_map(|term| term.get_ref().list());
        let first_words = terms.filter_map(|text| {
            text.split(|c: char| !(c.is_alphanumeric() || "_.".contains(c)))
                .find(|word| !word.is_empty() && *word != "not")
        });
        first_words.chain(self.file.initial.keys().map(String::as_str))
    }

    pub(crate) fn terms(&self, names: &Names, diagnostics: &mut Vec<Diagnostic>) -> Vec<(String, Term)> {
        let written = |(phrase, meaning): (&String, &Spanned<Texts>)| {
            term(meaning.get_ref().list(), names)
                .map(|term| (phrase.clone(), term))
                .map_err(|why| diagnostics.push(self.error(meaning.span(), format!("the term \"{phrase}\": {why}"))))
                .ok()
        };
        let adopted =
            self.adopted(Kind::Term).filter_map(|(phrase, texts)| Some((phrase.clone(), term(texts, names).ok()?)));
        self.file.terms.iter().filter_map(written).chain(adopted).collect()
    }

    pub(crate) fn settings(&self, names: &Names, diagnostics: &mut Vec<Diagnostic>) -> Settings {
        let mut settings = Settings::default();
        if let Some(value) = &self.file.tolerance {
            // A bare number below 1 is a fraction; any other is a percentage.
            let percent = Quantity::parse(&plain(value.get_ref())).and_then(|Quantity { value, unit }| match unit {
                None if value < Num::ONE => Some(value * Num::int(100)),
                _ => unit.is_none_or(|unit| unit.symbol() == "%").then_some(value),
            });
            match percent.filter(|percent| (Num::ZERO..Num::int(100)).contains(percent)) {
                Some(percent) => settings.tolerance = percent,
                None => {
                    diagnostics.push(self.error(
                        value.span(),
                        format!("`tolerance` is a share such as \"10 %\", not {}", value.get_ref()),
                    ))
                }
            }
        }
        if let Some(value) = &self.file.settle {
            match Duration::parse(&plain(value.get_ref())) {
                Some(time) => settings.settle = time,
                None => diagnostics.push(
                    self.error(value.span(), format!("`settle` is a time such as \"100 ms\", not {}", value.get_ref())),
                ),
            }
        }
        if let Some(value) = &self.file.level {
            match Level::parse(&plain(value.get_ref())) {
                Some(level) => settings.level = level,
                None => diagnostics.push(self.error(
                    value.span(),
                    format!("`level` is \"stated\", \"boundary\" or \"mcdc\", not {}", value.get_ref()),
                )),
            }
        }
        for (name, value) in &self.file.initial {
            let initial = Self::signal(name, names.signals)
                .and_then(|id| Ok((id, crate::bind::value(&names.signals[id], &plain(value.get_ref()))?)));
            match initial.map(|(id, values)| (id, values[0])) {
                Ok((id, number)) if !names.signals[id].admits(number) => {
                    diagnostics.push(self.error(
                        value.span(),
                        format!(
                            "[initial]: {name} cannot be {number}; its values are {}",
                            names.signals[id].range_text()
                        ),
                    ));
                }
                Ok(initial) => settings.initial.push(initial),
                Err(why) => diagnostics.push(self.error(value.span(), format!("[initial]: {why}"))),
            }
        }
        let assumption = |(text, location): (&str, Location)| -> Option<Condition> {
            let refuse = |why: String| {
                diagnostics.push(Diagnostic::error("bad-setting", &location, format!("`assume` \"{text}\": {why}")))
            };
            parse_condition(text, names).map_err(|error| error.message).map_err(refuse).ok()
        };
        settings.assume = self.entries(&self.file.assume).into_iter().filter_map(assumption).collect();
        settings
    }
}
