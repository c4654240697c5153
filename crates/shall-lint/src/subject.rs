//! Everything that a lint may look at.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use shall_core::rule::{Response, Rule, Statement};
use shall_core::timeline::Timeline;
use shall_core::{Diagnostic, SignalId, Signals};
use shall_english::{Phrase, Reading, Use};
use shall_project::{Formal, Project};
use shall_verify::Specification;

use crate::logic::{Conflicts, Place, Rulebook, statements};

/// A project, read and prepared for the lints.
pub(crate) struct Subject<'a> {
    pub project: &'a Project,
    pub formal: &'a Formal<'a>,
    pub signals: &'a Signals,
    pub book: Rulebook<'a>,
    pub conflicts: Conflicts,
    pub ids: FxHashSet<&'a str>,
    /// Whether any signal is declared, so that an undeclared one is a fault.
    pub has_database: bool,
    phrases: Vec<Vec<Phrase>>,
}

/// The words of one requirement.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub requirement: usize,
    pub id: &'a str,
    pub source: &'a str,
    pub phrases: &'a [Phrase],
    pub reading: &'a Reading,
}

impl<'a> Text<'a> {
    /// Some phrases as they are written.
    pub fn quote(&self, phrases: Range<usize>) -> &'a str {
        let written =
            self.phrases.get(phrases).and_then(|phrases| Some(phrases.first()?.span.start..phrases.last()?.span.end));
        written.and_then(|span| self.source.get(span)).unwrap_or_default()
    }

    /// Whether the reader took a phrase for this.
    pub fn is_used_as(&self, at: usize, used_as: Use) -> bool {
        let Some(phrase) = self.phrases.get(at) else { return false };
        // The marks are in order and do not overlap.
        let (marks, start) = (&self.reading.marks, phrase.span.start);
        let mark = marks.get(marks.partition_point(|mark| mark.span.end <= start));
        mark.is_some_and(|mark| mark.used_as == used_as && mark.span.contains(&start))
    }

    /// The positions of the phrases that are no part of a title, a note or an aside.
    pub fn demanding(self) -> impl Iterator<Item = usize> {
        (0..self.phrases.len()).filter(move |&at| !self.is_used_as(at, Use::Skipped))
    }
}

/// The signals that a rule's responses are about.
pub(crate) fn driven(rule: &Rule) -> impl Iterator<Item = SignalId> {
    rule.responses.iter().filter_map(|response| if let Response::Signal(id, _) = response { Some(*id) } else { None })
}

impl<'a> Subject<'a> {
    pub fn new(
        project: &'a Project,
        formal: &'a Formal<'a>,
        specifications: &'a [Specification],
        needs_conflicts: bool,
    ) -> Self {
        let signals = &project.signals;
        let book = Rulebook::new(specifications, signals, project.settings());
        let texts = project.requirements.par_iter().map(|requirement| &requirement.text);
        Self {
            project,
            formal,
            signals,
            conflicts: if needs_conflicts { book.conflicts() } else { Conflicts::default() },
            book,
            ids: project.requirements.iter().map(|requirement| requirement.id.as_str()).collect(),
            has_database: signals.iter().any(|(_, signal)| !signal.learnt),
            phrases: texts.map(|text| shall_english::phrases(text, formal.lexicon())).collect(),
        }
    }

    pub fn id(&self, requirement: usize) -> &'a str {
        &self.project.requirements[requirement].id
    }

    pub fn text(&self, requirement: usize) -> Text<'_> {
        let (source, reading) =
            (&self.project.requirements[requirement].text, &self.formal.requirements[requirement].reading);
        Text { requirement, id: self.id(requirement), source, phrases: &self.phrases[requirement], reading }
    }

    /// The requirements that are not informative.
    pub fn texts(&self) -> impl Iterator<Item = Text<'_>> {
        (0..self.phrases.len()).map(|requirement| self.text(requirement)).filter(|text| !text.reading.informative)
    }

    /// The rules that are not suspect, each with its requirement.
    pub fn rules(&self) -> impl Iterator<Item = (usize, &'a Rule)> {
        statements(self.book.specifications)
            .filter_map(|(at, _, stated)| if let Statement::Rule(rule) = stated { Some((at, &**rule)) } else { None })
    }

    /// A response with its times.
    pub fn demand_text(&self, place: Place) -> String {
        match &self.book.specifications[place.requirement].statements[place.statement] {
            Statement::Rule(rule) => {
                rule.responses[place.response].text(self.signals) + &rule.timing.text(self.signals)
            }
            other => other.text(self.signals),
        }
    }

    /// The tests that run and have no error.
    pub fn tests(&self) -> impl Iterator<Item = &'a Timeline> {
        self.project.timelines.iter().filter(|timeline| timeline.void.is_none())
    }

    /// A warning at the first of some requirements.
    pub fn warning(&self, code: &'static str, requirements: &[usize], message: String) -> Diagnostic {
        let warning = Diagnostic::warning(code, &self.project.requirements[requirements[0]].location, message);
        let mut seen = FxHashSet::default();
        requirements.iter().filter(|&&at| seen.insert(at)).fold(warning, |warning, &at| warning.about(self.id(at)))
    }

    /// A note at the first of some requirements.
    pub fn note(&self, code: &'static str, requirements: &[usize], message: String) -> Diagnostic {
        Diagnostic { severity: shall_core::Severity::Note, ..self.warning(code, requirements, message) }
    }
}
