//! The rules of every requirement: read from its English, or written by hand.

use rustc_hash::FxHashMap;
use shall_core::rule::{Party, Statement};
use shall_core::{Diagnostic, Location, Requirement, closest};
use shall_english::{Lexicon, Reading, Remark, UnknownPhrase};

use crate::rule_file::{Entry, rule_entry, text_hash};
use crate::{Progress, Project};

/// The attributes in which authors put a part of a demand.
const DEMANDING_ATTRIBUTES: [&str; 6] =
    ["condition", "conditions", "precondition", "preconditions", "trigger", "timing"];

/// Where a requirement's rules come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Its text.
    English,
    /// A rule file, or the review file.
    Hand(Location),
    /// They give no coverage, because of an entry in one of those files and for this reason.
    Suspect(Location, String),
}

/// One requirement as rules.
#[derive(Clone, Debug)]
pub struct Formalized {
    /// The rules, and for English also the account of its words.
    pub reading: Reading,
    /// Where the rules come from.
    pub origin: Origin,
    /// How the English reads, where other rules have taken its place.
    pub replaced: Option<Reading>,
}

impl Formalized {
    /// The statements of which something can be tested.
    pub fn readable(&self) -> impl Iterator<Item = &Statement> {
        self.reading.statements.iter().filter(|statement| match statement {
            Statement::Rule(rule) => rule.unread_conditions().is_empty() && rule.unread().len() < rule.responses.len(),
            _ => statement.unread().is_empty(),
        })
    }

    /// `complete`, `partial`, `none` or `informative`.
    pub fn status(&self) -> &'static str {
        match (self.readable().next(), self.reading.unread().is_empty()) {
            _ if matches!(self.origin, Origin::Suspect(..)) => "none",
            _ if self.reading.informative => "informative",
            (None, _) => "none",
            (Some(_), true) => "complete",
            (Some(_), false) => "partial",
        }
    }
}

/// All requirements as rules.
pub struct Formal<'a> {
    /// One entry for each requirement, in their order.
    pub requirements: Vec<Formalized>,
    /// What reading them had to say.
    pub diagnostics: Vec<Diagnostic>,
    lexicon: Lexicon<'a>,
    project: &'a Project,
}

impl Formal<'_> {
    /// The words that the requirements were read with.
    pub fn lexicon(&self) -> &Lexicon<'_> {
        &self.lexicon
    }

    /// The phrases that keep the selected requirements from being read.
    pub fn unknown_phrases(&self) -> Vec<UnknownPhrase> {
        let nothing = Reading::default();
        let each = self.requirements.iter().enumerate();
        let readings = each.map(|(index, one)| if self.project.is_selected(index) { &one.reading } else { &nothing });
        shall_english::unknown_phrases(self.project.requirements.iter().zip(readings), &self.lexicon)
    }
}

impl Project {
    /// Turns every requirement into rules.
    pub fn formalize(&self, progress: &dyn Progress) -> Formal<'_> {
        progress.begin("reading English", self.requirements.len());
        let mut lexicon =
            Lexicon::new(self.names(), &self.terms, self.requirements.iter().map(|requirement| requirement.id.clone()));
        let mut diagnostics = Vec::new();
        let mut by_id: FxHashMap<&str, Vec<&Entry>> =
            self.requirements.iter().map(|requirement| (requirement.id.as_str(), Vec::new())).collect();
        let unknown = |id: &str, location: &Location| {
            let near = closest(id, self.requirements.iter().map(|requirement| requirement.id.as_str()));
            let warning = Diagnostic::warning("orphan-rule", location, format!("no requirement is called `{id}`"));
            Diagnostic { help: near.map(|near| format!("did you mean `{near}`?")), ..warning }
        };
        for entry in &self.entries {
            diagnostics.extend(
                entry
                    .statements
                    .iter()
                    .flat_map(named_requirements)
                    .filter(|id| !by_id.contains_key(id))
                    .map(|id| unknown(id, &entry.location)),
            );
            entry.statements.iter().flat_map(Statement::states_set).for_each(|state| lexicon.add_state(state));
            match by_id.get_mut(entry.id.as_str()) {
                Some(entries) => entries.push(entry),
                None => diagnostics.push(unknown(&entry.id, &entry.location)),
            }
        }
        self.accepted_statements().iter().flat_map(Statement::states_set).for_each(|state| lexicon.add_state(state));
        let readings = shall_english::read_all(&self.requirements, &mut lexicon, &|| progress.step());
        let formalize = |(index, (requirement, reading)): (usize, (&Requirement, Reading))| {
            let entries = by_id.get(requirement.id.as_str()).map_or(&[][..], Vec::as_slice);
            let mut formalized = match (self.accepted_rules(index), entries) {
                (Some(record), _) => {
                    let formalized = self.by_review(record, reading);
                    diagnostics.extend(shadowed(entries, &formalized, &record.location));
                    formalized
                }
                (None, [_, ..]) => by_hand(requirement, entries, reading, &mut diagnostics),
                (None, []) => {
                    diagnostics.extend(self.remarks(requirement, &reading));
                    Formalized { reading, origin: Origin::English, replaced: None }
                }
            };
            self.doubt(index, &mut formalized);
            formalized
        };
        let requirements = self.requirements.iter().zip(readings).enumerate().map(formalize).collect();
        Formal { requirements, diagnostics, lexicon, project: self }
    }

    fn remarks(&self, requirement: &Requirement, reading: &Reading) -> Vec<Diagnostic> {
        let Requirement { id, location, text, .. } = requirement;
        let rules =
            || reading.statements.iter().map(|statement| statement.text(&self.signals)).collect::<Vec<_>>().join("; ");
        let ties = reading.ties.iter().map(|tie| {
            let message = format!(
                "in {id}, \"{}\" fits {} equally well",
                &text[tie.span.clone()],
                self.signals.list(&tie.signals)
            );
            Diagnostic::warning("ambiguous-phrase", location, message)
                .help("say which under [terms]; `shall terms` prints the line")
        });
        let remarks = reading.remarks.iter().map(|remark| match remark {
            Remark::MixedAndOr => Diagnostic::note(
                "mixed-and-or",
                location,
                format!("{id} mixes \"and\" and \"or\"; it is read as: {}", rules()),
            ),
            Remark::InheritedCondition => Diagnostic::note(
                "inherited-condition",
                location,
                format!("a sentence of {id} has no condition and is given that of the sentence before: {}", rules()),
            ),
        });
        let is_demand = |(name, value): &&(String, String)| {
            DEMANDING_ATTRIBUTES.iter().any(|known| name.eq_ignore_ascii_case(known))
                && value.split_whitespace().nth(1).is_some()
        };
        let attributes = requirement.attributes.iter().filter(is_demand).map(|(name, value)| {
            let message = format!("{id} is judged without its attribute {name}: \"{value}\"");
            Diagnostic::warning("unread-attribute", location, message)
                .help("say it in the text, or write the rules by hand")
        });
        ties.chain(remarks).chain(attributes).map(|diagnostic| diagnostic.about(id)).collect()
    }
}

fn named_requirements(statement: &Statement) -> Vec<&str> {
    let Statement::Priority(priority) = statement else { return Vec::new() };
    [&priority.winner, &priority.loser]
        .into_iter()
        .filter_map(|party| if let Party::Requirement(id) = party { Some(id.as_str()) } else { None })
        .collect()
}

/// Warns of stale entries of a rule file that say something else than the accepted rules which stand in for them.
fn shadowed(entries: &[&Entry], accepted: &Formalized, place: &Location) -> Option<Diagnostic> {
    let written = entries.iter().flat_map(|entry| &entry.statements);
    let entry = entries.first().filter(|_| !written.eq(&accepted.reading.statements))?;
    let message = format!("these rules are not tied to the text of {}, so those at {place} are used", entry.id);
    Some(Diagnostic::warning("shadowed-rule", &entry.location, message).help("remove one of the two").about(&entry.id))
}

fn by_hand(
    requirement: &Requirement,
    entries: &[&Entry],
    english: Reading,
    diagnostics: &mut Vec<Diagnostic>,
) -> Formalized {
    let statements: Vec<_> = entries.iter().flat_map(|entry| entry.statements.iter().cloned()).collect();
    let informative = statements.is_empty() && entries.iter().any(|entry| entry.is_informative);
    let hash = text_hash(&requirement.text);
    let origin = if let Some(stale) = entries.iter().find(|entry| entry.hash.as_ref() != Some(&hash)) {
        let why = if stale.hash.is_some() {
            "the text has changed since its rules were written"
        } else {
            "its rules are not tied to its text"
        };
        let help = format!("read the rules against the text, then make this line `{}`", rule_entry(requirement));
        diagnostics.push(
            Diagnostic::warning("suspect-rule", &stale.location, format!("{} is suspect: {why}", requirement.id))
                .help(help)
                .about(&requirement.id),
        );
        Origin::Suspect(stale.location.clone(), format!("{why} ({})", stale.location))
    } else if let Some(broken) = entries.iter().find(|entry| entry.is_broken) {
        Origin::Suspect(broken.location.clone(), format!("one of its rules has an error ({})", broken.location))
    } else {
        Origin::Hand(entries[0].location.clone())
    };
    let informative = informative && matches!(origin, Origin::Hand(_));
    Formalized { reading: Reading { statements, informative, ..Reading::default() }, origin, replaced: Some(english) }
}
