//! The reports of `formalize` and `terms`: how the English was read, and what keeps it from being read.

use anstyle::{AnsiColor, Style};
use shall_english::{Mark, UnknownPhrase, Use, say};
use shall_project::{Formal, Origin, Project};

use super::{BOLD, DIM, WIDTH, clean, counted, hanging, paint, shortened};
use crate::suggest::term_line;

/// The sign under a word and its colour. The signs carry the meaning where there is no colour.
fn look(used_as: Use) -> (char, Style) {
    match used_as {
        Use::Condition => ('-', AnsiColor::Blue.on_default()),
        Use::Response => ('=', AnsiColor::Green.on_default()),
        Use::Time => ('~', AnsiColor::Yellow.on_default()),
        Use::Skipped => ('.', DIM),
        Use::Unread => ('?', AnsiColor::Red.on_default().bold()),
    }
}

/// A text wrapped, with a line of signs under each line.
fn underlined(text: &str, marks: &[Mark]) -> String {
    let use_at = |at: usize| marks.iter().find(|mark| mark.span.contains(&at)).map(|mark| mark.used_as);
    let mut cells: Vec<(char, Option<Use>)> =
        text.char_indices().zip(clean(text).chars()).map(|((at, _), c)| (c, use_at(at))).collect();
    cells.dedup_by(|next, last| next.0 == ' ' && last.0 == ' ');
    let mut rest = &cells[..];
    let mut lines = String::new();
    while !rest.is_empty() {
        let width = WIDTH - 4;
        let end = if rest.len() <= width {
            rest.len()
        } else {
            rest[..width].iter().rposition(|cell| cell.0 == ' ').map_or(width, |blank| blank + 1)
        };
        let (line, signs): (String, String) = rest[..end]
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| {
                let words: String = run.iter().map(|cell| cell.0).collect();
                match run[0].1.map(look) {
                    Some((sign, style)) => (words, paint(style, sign.to_string().repeat(run.len()))),
                    None => (words, " ".repeat(run.len())),
                }
            })
            .unzip();
        lines += &format!("  {}\n", line.trim_end());
        lines.extend((!signs.trim().is_empty()).then(|| format!("  {}\n", signs.trim_end())));
        rest = &rest[end..];
    }
    lines
}

/// One requirement's text with its words marked, its rules, and its rules said back.
pub(super) fn reading(project: &Project, formal: &Formal, index: usize) -> String {
    let (requirement, formalized) = (&project.requirements[index], &formal.requirements[index]);
    let mut text = underlined(&requirement.text, &formalized.reading.marks);
    let field = |name: &str, value: &str| hanging(&format!("  {} ", paint(DIM, format!("{name:>7}"))), 10, value);
    match &formalized.origin {
        Origin::English => {}
        Origin::Hand(location) => text += &field("by hand", &location.to_string()),
        Origin::Suspect(_, why) => text += &field("suspect", why),
    }
    for statement in &formalized.reading.statements {
        text += &field("rule", &statement.text(&project.signals));
        text.extend(
            formalized
                .readable()
                .any(|readable| readable == statement)
                .then(|| field("means", &say(statement, &project.signals))),
        );
    }
    text
}

/// The chosen requirements, each as it was read.
pub fn formalize(project: &Project, formal: &Formal, chosen: &[usize]) -> String {
    let uses = [Use::Condition, Use::Response, Use::Time, Use::Skipped, Use::Unread];
    let key = uses
        .map(|used_as| format!("{} {}", paint(look(used_as).1, look(used_as).0.to_string().repeat(3)), used_as.word()));
    let mut text = format!("{}\n\n", key.join("   "));
    for &index in chosen {
        text += &format!(
            "{} {}\n",
            paint(BOLD, clean(&project.requirements[index].id)),
            formal.requirements[index].status()
        );
        text += &(reading(project, formal, index) + "\n");
    }
    let count = |status: &str| chosen.iter().filter(|&&index| formal.requirements[index].status() == status).count();
    let (complete, partial, none) = (count("complete"), count("partial"), count("none"));
    text += &format!("{complete} complete, {partial} partial, {none} not read, {} informative.", count("informative"));
    text + if partial + none > 0 { " `shall terms` lists the unknown phrases.\n" } else { "\n" }
}

/// The unknown phrases, with lines for `[terms]`.
pub fn terms(project: &Project, phrases: &[UnknownPhrase]) -> String {
    if phrases.is_empty() {
        return "No unknown phrase keeps a requirement from being read.\n".to_owned();
    }
    let mut text = format!(
        "# {}. Check each line, then paste it under [terms] in shall.toml.\n",
        counted(phrases.len(), "unknown phrase")
    );
    text += "# A phrase may stand for a signal, a list of signals, or a condition such as \"Speed > 5 km/h\".\n";
    for phrase in phrases {
        let ids: Vec<_> = phrase.requirements.iter().map(|&index| project.requirements[index].id.as_str()).collect();
        text += &format!(
            "\n{}\n",
            paint(
                DIM,
                shortened(&format!("# blocks {}: {}", counted(ids.len(), "requirement"), ids.join(", ")), WIDTH)
            )
        );
        for candidate in &phrase.candidates {
            let fit = if phrase.is_tie { "tie".to_owned() } else { format!("{:.0} %", candidate.score * 100.0) };
            let signal = &project.signals[candidate.signal];
            let about = [signal.description.clone(), signal.range_text()]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("; ");
            text += &format!(
                "{}\n",
                paint(
                    DIM,
                    shortened(
                        format!("#  {fit:>5}  {}  {about}", project.signals.name(candidate.signal)).trim_end(),
                        WIDTH
                    )
                )
            );
        }
        text += &format!("{}\n", paint(BOLD, clean(&term_line(phrase, &project.signals))));
    }
    text
}
