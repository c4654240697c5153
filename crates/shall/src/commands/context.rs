//! `shall context`: what the index of a repository has on one function.

use std::path::{Path, PathBuf};

use anstyle::Style;
use clap::{Args, value_parser};
use serde_json::{Map, Value, json};
use shall_core::{Diagnostic, Location};
use shall_disk::shown;
use shall_index::{Context, Entry, INDEX_FILE, Index, Piece, Repository, tokens};
use shall_project::{Preferences, Progress, scratch_folder};
use shall_write::text::{self, clean};

use super::reporter::replaces_input;
use super::{Outcome, Reporter};
use crate::args::Report;

pub const REPOSITORY: &str = "Repository";
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// How many further items a message names.
const FEW: usize = 8;

#[derive(Debug, Args)]
pub struct ContextArgs {
    /// The function: its name, Class::name, or FILE:LINE
    function: String,
    /// The repository
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// The most tokens in the context
    #[arg(long, value_name = "TOKENS", default_value_t = 1500, value_parser = value_parser!(u32).range(50..))]
    budget: u32,
    #[command(flatten)]
    index: IndexArgs,
    #[command(flatten)]
    pub report: Report,
}

#[derive(Debug, Args)]
pub struct IndexArgs {
    /// A file or folder of requirements, in place of those in shall.toml (repeatable)
    #[arg(long, value_name = "PATH", help_heading = REPOSITORY)]
    requirements: Vec<PathBuf>,
    /// A file or folder to leave out of the index (repeatable)
    #[arg(long, value_name = "PATH", help_heading = REPOSITORY)]
    exclude: Vec<PathBuf>,
    /// Where the index is kept [default: .shall/index.sqlite]
    #[arg(long, value_name = "FILE", help_heading = REPOSITORY)]
    index: Option<PathBuf>,
}

impl IndexArgs {
    pub fn repository(&self, root: &Path, preferences: &Preferences) -> Repository {
        let requirements = if self.requirements.is_empty() { &preferences.requirements } else { &self.requirements };
        let (requirements, options) = (requirements.clone(), preferences.options.clone());
        Repository { root: root.to_owned(), requirements, excluded: self.exclude.clone(), options, most_files: None }
    }

    /// Brings the index up to date. Unless a flag says otherwise, it is kept below `home`.
    pub fn open(&self, repository: &Repository, home: &Path, bar: &dyn Progress) -> Result<Index, Diagnostic> {
        let file = self.index.clone().unwrap_or_else(|| scratch_folder(home).join(INDEX_FILE));
        Index::open(repository, Some(&file), &|done, all| {
            if done == 0 {
                bar.begin("Indexing", all);
            }
            bar.step();
        })
    }
}

fn place(entry: &Entry) -> Location {
    Location { file: entry.file.as_str().into(), line: entry.line }
}

fn listed(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().checked_sub(most).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    items.take(most).chain(more).collect::<Vec<_>>().join(", ")
}

/// The function that the user means, and the others with its name.
fn find(index: &Index, repository: &Repository, wanted: &str) -> Result<(Entry, Vec<Entry>), Diagnostic> {
    let mut found = match wanted.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
        Some((file, line)) => {
            let names = [repository.root.join(file), file.into()].map(|path| repository.name_of(&path));
            let name = names.into_iter().flatten().next().unwrap_or_default();
            index.function_at(&name, line)?.into_iter().collect()
        }
        None => index.functions(wanted)?,
    };
    if !found.is_empty() {
        return Ok((found.remove(0), found));
    }
    let help = index.nearest_function(wanted)?.map_or_else(
        || "give the name of a C or C++ function, or FILE:LINE of its definition".to_owned(),
        |near| format!("did you mean `{near}`?"),
    );
    let root = Location::file(shown(&repository.root));
    Err(Diagnostic::error("unknown-function", &root, format!("no function here is `{wanted}`")).help(help))
}

fn piece_text(piece: &Piece) -> String {
    let Piece { kind, name, file, line, reason, .. } = piece;
    let about = format!("{file}:{line}, {reason}{}", if piece.is_shortened { ", shortened" } else { "" });
    let lines: String = piece.text.lines().map(|line| format!("    {}\n", clean(line))).collect();
    format!("{BOLD}{} {}{BOLD:#}  {DIM}{}{DIM:#}\n{lines}\n", kind.word(), clean(name), clean(&about))
}

fn summary(index: &Index, context: &Context, budget: u32, most: usize) -> String {
    let queries = &context.queries;
    let left_out = context.left_out.iter().map(|piece| format!("{} {}", piece.kind.word(), piece.name)).collect();
    let lists = [
        ("Identifiers", &queries.identifiers),
        ("Callees", &queries.callees),
        ("Requirements", &queries.requirements),
        ("Words", &queries.words),
        ("Left out", &left_out),
    ];
    let line = |(label, items): (&str, &Vec<String>)| {
        format!("{:<14}{}\n", format!("{label}:"), clean(&listed(items.iter().cloned(), most)))
    };
    let lists: String = lists.into_iter().filter(|(_, items)| !items.is_empty()).map(line).collect();
    let (used, update) = (tokens(&context.text()), index.update);
    format!(
        "{lists}About {used} of {budget} tokens. Files in the index: {}, read in this run: {}.\n",
        update.files, update.read
    )
}

impl Reporter<'_> {
    pub(super) fn context(&self, arguments: &ContextArgs) -> Outcome {
        self.retrieve(arguments).map_err(|error| vec![error])
    }

    fn retrieve(&self, arguments: &ContextArgs) -> Result<super::Status, Diagnostic> {
        let repository = arguments.index.repository(&arguments.folder, &Preferences::of(&arguments.folder)?);
        let index = arguments.index.open(&repository, &arguments.folder, &self.bar)?;
        let replaced = self.destination.output.as_deref().and_then(|path| repository.name_of(path));
        if let Some(name) = replaced.filter(|name| index.is_source(name)) {
            return Err(replaces_input(&name));
        }
        let (function, others) = find(&index, &repository, &arguments.function)?;
        let (context, counts) = (index.context(&function, arguments.budget as usize)?, index.counts()?);
        let most = if self.destination.all { usize::MAX } else { FEW };
        let ambiguity = (!others.is_empty()).then(|| {
            let places = listed(others.iter().map(|other| place(other).to_string()), most);
            Diagnostic::warning(
                "ambiguous-function",
                &place(&function),
                format!("this name is also defined at {places}"),
            )
            .help("give FILE:LINE in place of the name to see another one")
        });
        let diagnostics: Vec<_> = index.diagnostics.iter().chain(&ambiguity).collect();
        let as_json = || {
            let (mut fields, update) = (context.json(), index.update);
            let entries: Map<_, _> =
                counts.iter().map(|&(kind, count)| (kind.word().to_owned(), count.into())).collect();
            fields["budget"] = arguments.budget.into();
            fields["index"] = json!({"files": update.files, "read": update.read, "removed": update.removed, "entries": Value::Object(entries)});
            fields
        };
        let as_text = || {
            // What is wrong with some file far away would bury the answer.
            let is_near = |one: &&Diagnostic| context.pieces.iter().any(|piece| *piece.file == *one.location.file);
            let (shown, far): (Vec<_>, Vec<_>) = diagnostics
                .iter()
                .copied()
                .partition(|one| self.destination.all || one.code != "partly-indexed" || is_near(one));
            let far = (!far.is_empty())
                .then(|| format!("Files that are not indexed in full: {}; --all lists them.\n", far.len()));
            let pieces: String = context.pieces.iter().map(piece_text).collect();
            let summary = summary(&index, &context, arguments.budget, most);
            text::diagnostics(None, shown, self.destination.all) + &pieces + &summary + &far.unwrap_or_default()
        };
        Ok(self.report(&diagnostics, as_json, as_text))
    }
}
