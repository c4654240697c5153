//! Messages with excerpts of users' files, in the manner of a compiler.

use std::collections::HashMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use shall_core::{Diagnostic, Location, Severity};
use shall_project::Project;

use super::{WIDTH, clean, counted, shortened, wrap};

/// The most lines between two marked ones that are shown too.
const MAX_GAP: u32 = 3;
/// The most diagnostics of one kind that are shown, unless all are asked for.
const MAX_OF_A_KIND: usize = 5;

/// A message with the lines that it is about.
pub(super) struct Message<'a> {
    pub level: Level<'a>,
    pub id: String,
    pub title: String,
    /// Lines with their labels; the first is the main one.
    pub marks: Vec<(Location, String)>,
    pub footers: Vec<(&'static str, String)>,
}

/// Reads the lines that messages quote, each file once.
pub(super) struct Excerpts<'a> {
    project: Option<&'a Project>,
    files: HashMap<String, Vec<String>>,
}

impl<'a> Excerpts<'a> {
    pub(super) fn new(project: Option<&'a Project>) -> Self {
        Self { project, files: HashMap::new() }
    }

    fn line(&mut self, location: &Location) -> Option<String> {
        let read = || {
            self.project
                .and_then(|project| project.source_text(&location.file))
                .unwrap_or_default()
                .lines()
                .map(str::to_owned)
                .collect()
        };
        let lines = self.files.entry(location.file.to_string()).or_insert_with(read);
        lines.get((location.line as usize).checked_sub(1)?).map(|line| shortened(line.trim_end(), WIDTH - 6))
    }

    /// One snippet for marks that lie close together in one file.
    fn snippet(
        &mut self,
        marks: &[&(Location, String)],
        main: &Location,
    ) -> Option<Snippet<'static, annotate_snippets::Annotation<'static>>> {
        let (first, last) = (&marks.first()?.0, &marks.last()?.0);
        let (mut source, mut annotations) = (String::new(), Vec::new());
        for number in first.line..=last.line {
            let line = self.line(&first.at(number as usize))?;
            let span = source.len() + line.len() - line.trim_start().len()..source.len() + line.len();
            let here = marks.iter().filter(|(location, _)| location.line == number);
            annotations.extend(here.map(|(location, label)| {
                let kind = if location == main { AnnotationKind::Primary } else { AnnotationKind::Context };
                kind.span(span.clone()).label((!label.is_empty()).then(|| shortened(label, 60)))
            }));
            source += &(line + "\n");
        }
        Some(
            Snippet::source(source)
                .path(clean(&first.file))
                .line_start(first.line as usize)
                .fold(false)
                .annotations(annotations),
        )
    }

    pub(super) fn render(&mut self, message: &Message) -> String {
        let width = WIDTH.saturating_sub(message.id.len() + 16).max(60);
        let mut group = Group::with_title(
            message.level.clone().primary_title(shortened(&message.title, 4 * width)).id(clean(&message.id)),
        );
        let mut marks: Vec<_> = message.marks.iter().collect();
        marks.sort_by_key(|(location, _)| {
            (message.marks.iter().position(|(other, _)| other.file == location.file), location.line)
        });
        for near in marks.chunk_by(|(a, _), (b, _)| a.file == b.file && b.line - a.line <= MAX_GAP + 1) {
            let location = &near[0].0;
            group = match self.snippet(near, &message.marks[0].0) {
                Some(snippet) => group.element(snippet),
                None if location.line == 0 => group.element(Origin::path(clean(&location.file))),
                None => group.element(Origin::path(clean(&location.file)).line(location.line as usize)),
            };
        }
        let footers = message
            .footers
            .iter()
            .map(|(name, text)| Level::NOTE.with_name(*name).message(wrap(text, WIDTH - 16).join("\n")));
        Renderer::styled().term_width(WIDTH + 20).render(&[group.elements(footers)]) + "\n\n"
    }

    pub(super) fn diagnostic(&mut self, diagnostic: &Diagnostic) -> String {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let footers = diagnostic.help.iter().map(|help| ("help", help.clone())).collect();
        self.render(&Message {
            level,
            id: diagnostic.code.to_owned(),
            title: diagnostic.message.clone(),
            marks: vec![(diagnostic.location.clone(), String::new())],
            footers,
        })
    }
}

/// Diagnostics, the gravest first. Every error is shown; of other kinds only the first few, unless `all` are asked for.
pub fn diagnostics<'a>(
    project: Option<&Project>,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    all: bool,
) -> String {
    listing(project, diagnostics.into_iter().collect(), all)
}

fn listing(project: Option<&Project>, mut sorted: Vec<&Diagnostic>, all: bool) -> String {
    sorted.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.code));
    let mut excerpts = Excerpts::new(project);
    let mut text = String::new();
    for kind in sorted.chunk_by(|a, b| a.code == b.code) {
        let most = if all || kind[0].severity == Severity::Error { kind.len() } else { MAX_OF_A_KIND };
        text.extend(kind.iter().take(most).map(|diagnostic| excerpts.diagnostic(diagnostic)));
        if kind.len() > most {
            text += &format!(
                "... and {} of the kind {}; --all shows them.\n\n",
                counted(kind.len() - most, "more message"),
                kind[0].code
            );
        }
    }
    text
}
