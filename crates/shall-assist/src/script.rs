//! A test of any format as a step script: the one form that judges read and perturbations change.

use std::fmt;

use shall_core::Signals;
use shall_core::timeline::{Action, Call, Operand, Phase, Timeline};
use shall_project::STEP_FUNCTIONS;

/// What stands in a parameter's brackets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// A name, a value or a time.
    Argument(String),
    /// Further parameters.
    Nested(Vec<Parameter>),
}

/// `Name(content)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// What it holds.
    pub content: Content,
}

/// One line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Its comment; empty if it has none.
    pub comment: String,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The part of the test that it belongs to.
    pub phase: Phase,
}

/// A test, with its includes and loops unrolled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StepScript {
    /// Its functions.
    pub functions: Vec<Function>,
}

fn argument(name: &str, text: impl fmt::Display) -> Parameter {
    let text = text.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let depth =
        text.chars().try_fold(0_usize, |depth, c| (depth + usize::from(c == '(')).checked_sub(usize::from(c == ')')));
    let text = if depth == Some(0) { text } else { text.replace('(', "[").replace(')', "]") };
    Parameter { name: name.to_owned(), content: Content::Argument(text) }
}

/// The comparer and the value of a set or a check, as a step script writes them.
pub fn comparison(operand: &Operand) -> (&str, &str) {
    match operand.shown.split_once(' ').unwrap_or(("=", &operand.shown)) {
        ("in", range) => ("..", range),
        ("!=", value) => ("<>", value),
        other => other,
    }
}

fn operand(name: &str, operand: &Operand, signals: &Signals) -> Parameter {
    let (signal, (comparer, value)) = (&signals[operand.signal], comparison(operand));
    let mut parts: Vec<_> = signal.message.iter().map(|message| argument("Message", message)).collect();
    parts.push(argument("Signal", &signal.name));
    parts.extend((name == "Check").then(|| argument("Comparer", comparer)));
    // A prose step may set a signal to any value of a range, which the format cannot say.
    let example = |values: &shall_core::ValueSet| {
        let mut ends = [values.lowest(), values.highest()].into_iter().flatten();
        ends.find(|&value| values.contains(value)).map(|value| signal.show(value))
    };
    parts.push(match name == "Set" && comparer != "=" {
        true => argument("Value", operand.values.as_ref().and_then(example).as_deref().unwrap_or("?")),
        false => argument("Value", value),
    });
    Parameter { name: name.to_owned(), content: Content::Nested(parts) }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
}

fn opaque(call: &Call) -> (String, Vec<Parameter>) {
    let arguments = call.arguments.iter();
    let arguments = arguments
        .map(|(name, value)| argument(name.as_deref().filter(|name| is_identifier(name)).unwrap_or("Argument"), value));
    match is_identifier(&call.name) && !STEP_FUNCTIONS.contains(&call.name.as_str()) {
        true => (call.name.clone(), arguments.collect()),
        false => ("Step".to_owned(), [argument("Text", &call.name)].into_iter().chain(arguments).collect()),
    }
}

/// A comment would end at what looks like a function, a parameter or a section, and a short one could mark a phase.
fn comment(text: &str, phase: Phase) -> Function {
    let words: Vec<_> = text.split_whitespace().collect();
    let text = words.join(" ").replace(':', " -").replace('(', "[").replace(')', "]").replace("Sequence", "sequence");
    let is_short = words.iter().filter(|word| word.contains(char::is_alphabetic)).count() <= 2;
    let comment = if is_short { format!("Note - {text}") } else { text };
    Function { name: "Comment".to_owned(), comment, parameters: Vec::new(), phase }
}

impl StepScript {
    /// A test's steps, with its comments between them.
    pub fn of(timeline: &Timeline, signals: &Signals) -> Self {
        let mut script = Self::default();
        let mut notes = timeline.notes.iter().filter(|(_, text)| !text.trim().is_empty()).peekable();
        for step in &timeline.steps {
            let here = if step.location.file == timeline.location.file { &step.location } else { &timeline.location };
            while let Some((_, text)) = notes.next_if(|(at, _)| at.line <= here.line) {
                script.functions.push(comment(text, step.phase));
            }
            script.push(&step.action, step.phase, signals);
        }
        let last = timeline.steps.last().map(|step| step.phase).unwrap_or_default();
        script.functions.extend(notes.map(|(_, text)| comment(text, last)));
        script
    }

    fn push(&mut self, action: &Action<Operand>, phase: Phase, signals: &Signals) {
        let checks = action.checks().iter().map(|check| operand("Check", check, signals));
        let known = |name: &str, first: Vec<Parameter>| (name.to_owned(), first);
        let (name, mut parameters) = match action {
            Action::Set(set) => known("Set", vec![operand("Set", set, signals)]),
            Action::Wait(time) => known("Wait", vec![argument("Wait", time)]),
            // The format has no await or hold without a check.
            Action::Await { timeout: time, checks, .. } | Action::Hold { duration: time, checks }
                if checks.is_empty() =>
            {
                known("Wait", vec![argument("Wait", time)])
            }
            Action::Check(_) => known("StateCheck", Vec::new()),
            Action::Await { any, timeout, .. } => {
                let operator = argument("LogicalOperator", if *any { "Any" } else { "All" });
                known("AwaitValueMatch", vec![argument("Timeout", timeout), operator])
            }
            Action::Hold { duration, .. } => known("Hold", vec![argument("Duration", duration)]),
            Action::Stop(message) => known("StopMessage", vec![argument("Message", message)]),
            Action::Start(message) => known("StartMessage", vec![argument("Message", message)]),
            Action::Opaque(call) => opaque(call),
        };
        parameters.extend(checks);
        match self.functions.last_mut().filter(|last| last.phase == phase) {
            Some(last) if matches!((&*last.name, &*name), ("Set", "Set") | ("Wait" | "StateCheck", "StateCheck")) => {
                last.name = name;
                last.parameters.extend(parameters);
            }
            _ => self.functions.push(Function { name, comment: String::new(), parameters, phase }),
        }
    }

    /// Every parameter at any depth, each before those inside it.
    pub fn parameters(&self) -> Vec<&Parameter> {
        fn add<'a>(parameters: &'a [Parameter], all: &mut Vec<&'a Parameter>) {
            for parameter in parameters {
                all.push(parameter);
                if let Content::Nested(inner) = &parameter.content {
                    add(inner, all);
                }
            }
        }
        let mut all = Vec::new();
        self.functions.iter().for_each(|function| add(&function.parameters, &mut all));
        all
    }

    /// The names of its signals, each once.
    pub fn signals(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for parameter in self.parameters().into_iter().filter(|parameter| parameter.name == "Signal") {
            if let Content::Argument(name) = &parameter.content
                && !names.contains(&name.as_str())
            {
                names.push(name);
            }
        }
        names
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.content {
            Content::Argument(text) => write!(f, "{}({text})", self.name),
            Content::Nested(inner) => {
                write!(f, "{}({})", self.name, inner.iter().map(Self::to_string).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}{}", self.name, if self.comment.is_empty() { "" } else { " ;" }, self.comment)?;
        self.parameters.iter().try_for_each(|parameter| write!(f, " {parameter}"))
    }
}

impl fmt::Display for StepScript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut phase = None;
        for function in &self.functions {
            if phase.replace(function.phase) != Some(function.phase) {
                writeln!(f, "[{} Sequence]", ["Preparation", "Main", "Completion"][function.phase as usize])?;
            }
            writeln!(f, "{function}")?;
        }
        Ok(())
    }
}
