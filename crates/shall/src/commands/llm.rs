//! The flags that switch a language model on, and the way from them and `[llm]` to clients that may be used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use shall_core::{Diagnostic, Location};
use shall_llm::{ALLOW_VARIABLE, Allowed, Cache, Client, Consent, Endpoint, Failure, Settings, Usage};
use shall_project::{Project, scratch_folder};
use shall_write::text::clean;

use crate::output::log;

#[derive(Debug, Args)]
#[group(id = "llm")]
pub struct LlmArgs {
    /// An OpenAI-compatible endpoint, which may be sent the project's text and the key in SHALL_LLM_KEY
    #[arg(long, value_name = "URL", help_heading = HEADING)]
    llm_url: Option<String>,
    /// The model's name there (repeatable in `eval`)
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    llm_model: Vec<String>,
    /// Allow this endpoint where a shall.toml names it, now and from now on
    #[arg(long, value_name = "URL", help_heading = HEADING)]
    llm_allow: Option<String>,
    /// The most tokens in a prompt and its answer together [default: 4096, or 128000 at OpenAI and Azure]
    #[arg(long, value_name = "TOKENS", help_heading = HEADING)]
    llm_context: Option<usize>,
    /// The most tokens in an answer [default: 512]
    #[arg(long, value_name = "TOKENS", help_heading = HEADING)]
    llm_max_tokens: Option<usize>,
    /// The longest wait for one answer [default: 120]
    #[arg(long, value_name = "SECONDS", help_heading = HEADING)]
    llm_timeout: Option<f64>,
    /// The most requests at once [default: 4]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    llm_concurrency: Option<usize>,
    /// How many answers are drawn for a proposal [default: 3]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    llm_samples: Option<u32>,
    /// How often a faulty answer goes back with its error [default: 2]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    llm_repairs: Option<u32>,
    /// The temperature of a first answer [default: 0]
    #[arg(long, value_name = "NUMBER", help_heading = HEADING)]
    llm_temperature: Option<f64>,
    /// A JSON or HTML file, or a folder of them, that documents the tests' functions (repeatable)
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    llm_docs: Vec<PathBuf>,
    /// Where answers are kept [default: .shall/cache in DIR]
    #[arg(long, value_name = "FOLDER", help_heading = HEADING)]
    llm_cache: Option<PathBuf>,
    /// Neither use nor keep stored answers
    #[arg(long, conflicts_with = "llm_cache", help_heading = HEADING)]
    no_llm_cache: bool,
    /// Ask no model, whatever shall.toml says
    #[arg(long, conflicts_with_all = ["llm_url", "llm_model"], help_heading = HEADING)]
    no_llm: bool,
}

pub const HEADING: &str = "Language model";

/// The table `[llm]` and its place, where there is one.
type Table<'a> = Option<&'a (Settings, Location)>;

/// The models that may be asked. There are none unless the user has switched one on.
#[derive(Default)]
pub struct Models {
    pub clients: Vec<Client>,
    pub documentation: Vec<(String, String)>,
    cache: Option<Arc<Cache>>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

fn refusal(place: &Location, why: impl Into<String>) -> Vec<Diagnostic> {
    vec![Diagnostic::error("bad-setting", place, why)]
}

/// The error of a flag that needs a model where there is none.
pub fn needs_model(flag: &str, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let error = Diagnostic::error("no-model", &Location::file(flag), "this needs a language model");
    diagnostics.push(error.help("name one with --llm-url and --llm-model"));
    diagnostics
}

impl LlmArgs {
    pub fn names_a_model(&self) -> bool {
        self.llm_url.is_some() || self.llm_allow.is_some() || !self.llm_model.is_empty()
    }

    fn settings(&self, table: Table) -> Result<Settings, Vec<Diagnostic>> {
        let (own, place) = table.cloned().unwrap_or_default();
        own.check().map_err(|why| refusal(&place, format!("[llm]: {why}")))?;
        let settings = Settings {
            context: self.llm_context.or(own.context),
            max_tokens: self.llm_max_tokens.unwrap_or(own.max_tokens),
            timeout: self.llm_timeout.unwrap_or(own.timeout),
            concurrency: self.llm_concurrency.unwrap_or(own.concurrency),
            samples: self.llm_samples.unwrap_or(own.samples),
            repairs: self.llm_repairs.unwrap_or(own.repairs),
            temperature: self.llm_temperature.unwrap_or(own.temperature),
            ..own
        };
        settings.check().map_err(|why| refusal(&Location::file("--llm-*"), why)).map(|()| settings)
    }

    fn endpoint(&self, table: Table, diagnostics: &mut Vec<Diagnostic>) -> Result<Option<Allowed>, Vec<Diagnostic>> {
        let parse = |url: &str, place: &Location| Endpoint::parse(url).map_err(|why| refusal(place, why));
        let consent = Consent::new(variable);
        if let Some(url) = &self.llm_allow {
            let place = Location::file("--llm-allow");
            let endpoint = parse(url, &place)?;
            let file = consent
                .allow(&endpoint)
                .map_err(|error| refusal(&place, format!("this cannot be recorded: {error}")))?;
            log(&(clean(&format!("{endpoint} is allowed, in {}", file.display())) + "\n"));
        }
        let in_project = table.and_then(|(settings, place)| Some((settings.url.as_ref()?, place)));
        match (&self.llm_url, in_project) {
            (Some(url), _) => Ok(Some(Allowed::named_by_user(parse(url, &Location::file("--llm-url"))?))),
            (None, Some((url, place))) => {
                let endpoint = parse(url, place)?;
                let allowed = consent.admit(&endpoint);
                let message = format!("{endpoint} is named only by this project, so nothing is sent to it");
                let help = format!(
                    "if it may have your texts and your key, give it to --llm-allow, or list it in {ALLOW_VARIABLE}"
                );
                diagnostics.extend(
                    allowed.is_none().then(|| Diagnostic::warning("llm-not-allowed", place, message).help(help)),
                );
                Ok(allowed)
            }
            (None, None) if self.llm_model.is_empty() => Ok(None),
            (None, None) => Err(refusal(&Location::file("--llm-model"), "a model needs its endpoint; give --llm-url")),
        }
    }

    /// Opens no connection. `takes_several` says whether the command can compare models.
    pub fn models(
        &self,
        project: &Project,
        folder: &Path,
        takes_several: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Models, Vec<Diagnostic>> {
        let mut models = self.clients(project.llm(), folder, takes_several, diagnostics)?;
        if let Some(client) = models.clients.first() {
            let documented: Vec<_> = client.settings().documentation.iter().map(|path| folder.join(path)).collect();
            let paths = if self.llm_docs.is_empty() { &documented } else { &self.llm_docs };
            models.documentation = project.documentation(paths, diagnostics);
        }
        Ok(models)
    }

    /// The same without a project, and so without documentation. Answers are kept below `folder`.
    pub fn clients(
        &self,
        table: Table,
        folder: &Path,
        takes_several: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Models, Vec<Diagnostic>> {
        if self.no_llm {
            return Ok(Models::default());
        }
        let settings = self.settings(table)?;
        let Some(allowed) = self.endpoint(table, diagnostics)? else { return Ok(Models::default()) };
        let names = if self.llm_model.is_empty() { settings.model.as_slice() } else { &self.llm_model };
        match names.len() {
            0 => return Err(refusal(&Location::file("--llm-model"), "an endpoint needs the name of a model")),
            2.. if !takes_several => {
                return Err(refusal(&Location::file("--llm-model"), "only `eval` takes several models"));
            }
            _ => {}
        }
        let cache = (!self.no_llm_cache)
            .then(|| self.llm_cache.clone().unwrap_or_else(|| scratch_folder(folder).join("cache")));
        let (cache, key) = (cache.map(Cache::new).map(Arc::new), allowed.endpoint().key(variable));
        let client = |name: &String| Client::new(allowed.clone(), name, settings.clone(), key.clone(), cache.clone());
        Ok(Models { clients: names.iter().map(client).collect(), documentation: Vec::new(), cache })
    }
}

impl Models {
    /// As [`conclude`](Self::conclude), for the failures of one model.
    pub fn conclude_for(&self, model: &str, usage: Usage, failures: &[Failure]) -> Vec<Diagnostic> {
        self.conclude(usage, &failures.iter().map(|failure| (model.to_owned(), failure.clone())).collect::<Vec<_>>())
    }

    /// Logs what the answers cost, and gives one warning for each model and kind of failure.
    pub fn conclude(&self, usage: Usage, failures: &[(String, Failure)]) -> Vec<Diagnostic> {
        let Usage { requests, cached, prompt_tokens, answer_tokens, .. } = usage;
        if requests > 0 {
            log(&format!(
                "Answers: {requests}, {cached} of them from the cache. Tokens: {prompt_tokens} in, {answer_tokens} out.\n"
            ));
        }
        let mut kinds: BTreeMap<_, (usize, &Failure)> = BTreeMap::new();
        failures
            .iter()
            .for_each(|(model, failure)| kinds.entry((model, failure.code())).or_insert((0, failure)).0 += 1);
        let warning = |((model, code), (count, first)): ((&String, &'static str), (usize, &Failure))| {
            let which = if count == 1 {
                "a question failed".to_owned()
            } else {
                format!("{count} questions failed; the first")
            };
            let help = match first {
                Failure::Overflow(_) => Some("give the server a larger context, and say so with --llm-context"),
                Failure::Timeout(_) => Some("raise --llm-timeout, or lower --llm-concurrency"),
                _ => None,
            };
            Diagnostic {
                help: help.map(str::to_owned),
                ..Diagnostic::warning(code, &Location::file(model.as_str()), format!("{which}: {first}"))
            }
        };
        let trouble = self.cache.as_ref().and_then(|cache| cache.trouble());
        kinds
            .into_iter()
            .map(warning)
            .chain(trouble.map(|why| Diagnostic::warning("llm-cache", &Location::file("--llm-cache"), why)))
            .collect()
    }
}
