//! The syntax of step scripts: functions, nested parameters, comments and section marks.

/// The functions to which step scripts give a meaning.
pub const STEP_FUNCTIONS: &[&str] = &[
    "Set",
    "Wait",
    "StateChange",
    "StateCheck",
    "AwaitValueMatch",
    "Hold",
    "StopMessage",
    "StartMessage",
    "Include",
    "Comment",
];
const PARAMETERS: &[&str] = &[
    "Set",
    "Check",
    "Wait",
    "Timeout",
    "Duration",
    "LogicalOperator",
    "Message",
    "File",
    "Signal",
    "Value",
    "Comparer",
    "Type",
    "Node",
];
/// Words that exports put around a script.
const MARKERS: &[&str] = &["ScriptTool", "TestScriptStart", "TestScriptEnd", "TestScriptStop"];

/// `Name(content)`. Offsets are bytes into the script.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parameter<'a> {
    pub name: &'a str,
    pub at: usize,
    pub content: &'a str,
}

#[derive(Debug)]
pub(super) enum Part<'a> {
    Section(&'a str),
    Comment(usize, &'a str),
    Function { name: &'a str, at: usize, parameters: Vec<Parameter<'a>> },
}

/// The offset and the cause of a syntax error.
pub(super) type Fault = (usize, String);

fn name_at(text: &str) -> &str {
    let starts = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let end = text.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.')).unwrap_or(text.len());
    if starts { &text[..end] } else { "" }
}

/// The name of the function that `text` begins with, and what follows its colon.
fn function_at(text: &str) -> Option<(&str, &str)> {
    let name = name_at(text);
    let rest = text[name.len()..].trim_start_matches(' ').strip_prefix(':')?;
    (!name.is_empty()).then_some((name, rest))
}

/// The name of the parameter that `text` begins with, and what follows its opening bracket.
fn parameter_at(text: &str) -> Option<(&str, &str)> {
    let name = name_at(text);
    let rest = text[name.len()..].trim_start().strip_prefix('(')?;
    (!name.is_empty()).then_some((name, rest))
}

fn section_at(text: &str) -> Option<&str> {
    let inner = text.strip_prefix('[')?;
    let end = inner.bytes().take(60).position(|byte| byte == b']')?;
    Some(&inner[..end]).filter(|section| section.trim_end().ends_with("Sequence"))
}

/// Whether a comment ends where `text` begins. Comments are prose, which has colons and brackets of its own, so only
/// what is shaped like script ends one.
fn ends_comment(text: &str, begins_line: bool, awaits_parameters: bool) -> bool {
    if let Some((name, rest)) = parameter_at(text) {
        let rest = rest.trim_start();
        let touches = text[name.len()..].starts_with('(');
        return match name {
            "Set" | "Check" => parameter_at(rest).is_some(),
            "Wait" | "Timeout" | "Duration" => touches || rest.starts_with(|c: char| c.is_ascii_digit()),
            _ => touches && PARAMETERS.contains(&name),
        };
    }
    let Some((name, rest)) = function_at(text) else { return section_at(text).is_some() };
    let rest = rest.trim_start();
    let is_call = |(name, _): (&str, &str)| rest[name.len()..].starts_with('(') || PARAMETERS.contains(&name);
    let script_follows = rest.is_empty()
        || rest.starts_with([';', '['])
        || function_at(rest).is_some()
        || parameter_at(rest).is_some_and(is_call);
    let plausible = name.trim_end_matches('.').contains('.')
        || begins_line
        || (name.starts_with(char::is_uppercase) && !awaits_parameters);
    script_follows && (STEP_FUNCTIONS.contains(&name) || plausible)
}

/// The length of the comment that `text` begins with.
fn comment_length(text: &str, awaits_parameters: bool) -> usize {
    let mut begins_line = false;
    let mut previous = ';';
    for (at, c) in text.char_indices() {
        let begins_word = !(previous.is_alphanumeric() || previous == '_') && (c.is_alphabetic() || c == '[');
        if begins_word && ends_comment(&text[at..], begins_line, awaits_parameters) {
            return at;
        }
        begins_line = matches!(c, '\n' | '\r') || (begins_line && c.is_whitespace());
        previous = c;
    }
    text.len()
}

/// The length of a parameter's content, up to the bracket that closes it.
fn content_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    text.bytes().position(|byte| {
        depth += usize::from(byte == b'(');
        let closes = byte == b')' && depth == 0;
        depth -= usize::from(byte == b')' && depth > 0);
        closes
    })
}

/// The parts of a script, up to its first syntax error.
pub(super) fn parts(script: &str) -> (Vec<Part<'_>>, Option<Fault>) {
    let mut parts = Vec::new();
    let mut function = None;
    let mut rest = script.trim_start();
    // In an export, the purpose of a test may stand before the marker that opens its script.
    let opening = MARKERS[..2].iter().filter_map(|marker| rest.find(marker)).min();
    if let Some((purpose, script)) = opening.map(|at| rest.split_at(at))
        && !purpose.is_empty()
        && !purpose.contains(';')
        && !STEP_FUNCTIONS.iter().any(|function| purpose.contains(&format!("{function}:")))
    {
        parts.push(Part::Comment(0, purpose.trim()));
        rest = script;
    }
    while !rest.is_empty() {
        let at = script.len() - rest.len();
        let word = name_at(rest);
        if let Some(comment) = rest.strip_prefix(';') {
            let awaits = matches!(function.map(|index| &parts[index]),
                Some(Part::Function { name, parameters, .. }) if parameters.is_empty() && *name != "Comment" && STEP_FUNCTIONS.contains(name));
            let length = comment_length(comment, awaits);
            // By the format the step after this `;` runs, but whoever put it at the start of the line meant the opposite.
            let before = script[..at].trim_end_matches([' ', '\t']);
            let step = function_at(comment.trim_start_matches([';', ' ', '\t'])).map(|(name, _)| name);
            if let Some(name) = step.filter(|name| {
                *name != "Comment" && STEP_FUNCTIONS.contains(name) && length < comment.find(':').unwrap_or(0)
            }) && (before.is_empty() || before.ends_with(['\n', '\r']))
            {
                return (
                    parts,
                    Some((at, format!("a `;` does not switch off the `{name}` after it; delete the step, or the `;`"))),
                );
            }
            parts.push(Part::Comment(at, comment[..length].trim()));
            rest = &comment[length..];
        } else if let Some(section) = section_at(rest) {
            parts.push(Part::Section(section));
            (function, rest) = (None, &rest[section.len() + 2..]);
        } else if MARKERS.contains(&word) {
            rest = rest[word.len()..].trim_start_matches(':');
        } else if let Some((name, after)) = function_at(rest) {
            (function, rest) = (Some(parts.len()), after);
            parts.push(Part::Function { name, at, parameters: Vec::new() });
        } else if let Some((name, inner)) = parameter_at(rest) {
            let Some(length) = content_length(inner) else {
                return (parts, Some((at, format!("the bracket after `{name}` is never closed"))));
            };
            let Some(Part::Function { parameters, .. }) = function.map(|index| &mut parts[index]) else {
                return (
                    parts,
                    Some((at, format!("the parameter `{name}` stands before any function, such as `{name}:`"))),
                );
            };
            parameters.push(Parameter { name, at, content: &inner[..length] });
            rest = &inner[length + 1..];
        } else if let Some(Part::Function { name, .. }) = function.map(|index| &parts[index])
            && !STEP_FUNCTIONS.contains(name)
        {
            // Nothing is known of what an unknown function takes.
            rest = &rest[comment_length(rest, false).max(rest.chars().next().map_or(1, char::len_utf8))..];
        } else {
            let found = rest.split_whitespace().next().unwrap_or_default();
            return (
                parts,
                Some((at, format!("expected a function, a parameter or a `;` comment, found `{found:.30}`"))),
            );
        }
        rest = rest.trim_start();
    }
    (parts, None)
}

impl<'a> Parameter<'a> {
    /// The parameters inside this one, each as its name and content. A line break may fall anywhere in them.
    pub(super) fn nested(&self) -> Result<Vec<(String, &'a str)>, Fault> {
        let mut nested = Vec::new();
        let mut rest = self.content.trim_start();
        while !rest.is_empty() {
            if let Some(comment) = rest.strip_prefix(';') {
                rest = &comment[comment_length(comment, true)..];
                continue;
            }
            let inner = rest.split_once('(').and_then(|(name, inner)| Some((name, inner, content_length(inner)?)));
            let (name, inner, length) = inner.ok_or_else(|| {
                (self.at, format!("`{}` holds parameters such as `Signal(...)`, not `{:.30}`", self.name, rest.trim()))
            })?;
            nested.push((name.split_whitespace().collect(), &inner[..length]));
            rest = inner[length + 1..].trim_start();
        }
        Ok(nested)
    }
}
