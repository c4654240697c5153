//! Step scripts: what their functions mean.

mod syntax;

use shall_core::timeline::{Action, Call, Mention, Phase, Script, Step, Void, Written};
use shall_core::{Comparer, Diagnostic, Duration, Location, closest};

pub use self::syntax::STEP_FUNCTIONS;
use self::syntax::{Fault, Parameter, Part};
use crate::source::{Lines, one_line};
use crate::{Context, Found};

const MAX_INCLUDE_DEPTH: usize = 32;
/// The most steps that one test may unroll to.
pub(super) const MAX_STEPS: usize = 200_000;

/// Whether a text is a step script, as opposed to prose or notes.
pub(super) fn recognise(text: &str) -> bool {
    let is_known = |part: &Part| match part {
        Part::Function { name, parameters, .. } => STEP_FUNCTIONS.contains(name) && !parameters.is_empty(),
        Part::Section(_) => true,
        Part::Comment(..) => false,
    };
    syntax::parts(text).0.iter().any(is_known) || (text.contains("Signal(") && text.contains("Value("))
}

/// Reads one script, which begins at `location`.
pub(super) fn read(id: &str, location: &Location, text: &str, context: &Context) -> Found<Script> {
    let script = Script::new(id, location.clone());
    let mut reader = Reader {
        script,
        diagnostics: Vec::new(),
        phase: Phase::Main,
        includes: Vec::new(),
        budget: MAX_STEPS,
        context,
    };
    reader.run(location, text);
    if reader.script.steps.is_empty() && reader.script.void.is_none() {
        reader.diagnostics.push(Diagnostic::warning("empty-file", location, "this script has no steps"));
    }
    Found { items: vec![reader.script], diagnostics: reader.diagnostics }
}

struct Reader<'a> {
    script: Script,
    diagnostics: Vec<Diagnostic>,
    phase: Phase,
    /// The files being read, outermost first.
    includes: Vec<Location>,
    /// How many more functions may be read, so that includes cannot multiply without end.
    budget: usize,
    context: &'a Context<'a>,
}

fn phase_of(mark: &str) -> Option<Phase> {
    let mark = one_line(mark.trim_matches(|c: char| !c.is_alphabetic())).to_lowercase();
    match mark.as_str() {
        "preparation sequence"
        | "initialization"
        | "initialisation"
        | "setup"
        | "set-up"
        | "precondition"
        | "preconditions" => Some(Phase::Setup),
        "main sequence" | "start test" | "test" | "test steps" => Some(Phase::Main),
        "completion sequence"
        | "conditions sequence"
        | "constraints sequence"
        | "restoration"
        | "teardown"
        | "cleanup"
        | "clean-up" => Some(Phase::Teardown),
        _ => None,
    }
}

impl Reader<'_> {
    fn run(&mut self, start: &Location, text: &str) {
        let lines = Lines::new(text);
        let place = |offset: usize| start.at(start.line as usize + lines.of(offset) - 1);
        let (parts, fault) = syntax::parts(text);
        self.includes.push(start.at(0));
        for part in parts {
            match part {
                Part::Section(mark) => self.phase = phase_of(mark).unwrap_or(self.phase),
                Part::Comment(at, comment) => match phase_of(comment) {
                    Some(phase) => self.phase = phase,
                    // An included file's comments speak of that file, not of this test.
                    None if self.includes.len() == 1 => self.script.notes.push((place(at), one_line(comment))),
                    None => {}
                },
                Part::Function { name, at, parameters } => {
                    if self.budget == 0 {
                        break;
                    }
                    self.budget -= 1;
                    let result = match self.budget {
                        0 => Err((at, format!("a test has at most {MAX_STEPS} steps"))),
                        _ => self.function(name, at, &parameters, &place),
                    };
                    result.unwrap_or_else(|(at, cause)| self.refuse(&place(at), cause));
                }
            }
        }
        if let Some((at, cause)) = fault {
            self.refuse(&place(at), cause);
        }
        self.includes.pop();
    }

    fn refuse(&mut self, location: &Location, cause: String) {
        self.script.void = Some(Void::Invalid);
        let help = format!("{} is evidence for nothing until this is mended", self.script.id);
        self.diagnostics.push(Diagnostic::error("invalid-script", location, cause).help(help));
    }

    fn function(
        &mut self,
        name: &str,
        at: usize,
        parameters: &[Parameter],
        place: &dyn Fn(usize) -> Location,
    ) -> Result<(), Fault> {
        if !STEP_FUNCTIONS.contains(&name) {
            let arguments =
                parameters.iter().map(|parameter| (Some(parameter.name.to_owned()), one_line(parameter.content)));
            let call = Call { arguments: arguments.collect(), ..Call::named(name) };
            let actions = self.context.calls.actions(call, place(at).line);
            if let ([Action::Opaque(_)], Some(known)) = (&actions[..], misspelt(name, parameters)) {
                let message = format!("`{name}` is no known function, so what it sets or checks is not seen");
                let warning = Diagnostic::warning("unknown-function", &place(at), message);
                self.diagnostics.push(warning.help(format!("did you mean `{known}`?")));
            }
            actions.into_iter().for_each(|action| self.push(action, place(at)));
            return Ok(());
        }
        check_shape(name, at, parameters)?;
        let line = |parameter: &Parameter| place(parameter.at).line;
        let checks = || {
            parameters.iter().filter(|p| p.name == "Check").map(|p| mention(p, line(p))).collect::<Result<Vec<_>, _>>()
        };
        let word = |parameter: &Parameter| parameter.content.split_whitespace().collect::<String>();
        match (name, parameters) {
            ("AwaitValueMatch", [timeout, second, ..]) => {
                let any = second.name == "LogicalOperator"
                    && match word(second).to_lowercase().as_str() {
                        "all" => false,
                        "any" => true,
                        other => {
                            return Err((second.at, format!("`LogicalOperator` is `All` or `Any`, not `{other}`")));
                        }
                    };
                self.push(Action::Await { checks: checks()?, any, timeout: duration(timeout)? }, place(at));
            }
            ("Hold", [length, ..]) => {
                self.push(Action::Hold { checks: checks()?, duration: duration(length)? }, place(at))
            }
            ("StopMessage", [message]) => self.push(Action::Stop(word(message)), place(at)),
            ("StartMessage", [message]) => self.push(Action::Start(word(message)), place(at)),
            ("Include", [file]) => {
                self.include(&place(at), one_line(file.content).trim_matches('"')).map_err(|cause| (at, cause))?
            }
            _ => {
                for parameter in parameters {
                    let action = match parameter.name {
                        "Set" => Action::Set(mention(parameter, line(parameter))?),
                        "Check" => Action::Check(mention(parameter, line(parameter))?),
                        _ => Action::Wait(duration(parameter)?),
                    };
                    self.push(action, place(parameter.at));
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, action: Action<Mention>, location: Location) {
        self.script.steps.push(Step { action, location, phase: self.phase });
    }

    fn include(&mut self, from: &Location, path: &str) -> Result<(), String> {
        let source =
            self.context.files.load(from, path).map_err(|why| format!("`{path}` cannot be included: {why}"))?;
        if self.includes.contains(&source.location) {
            return Err(format!("`{path}` includes itself"));
        }
        if self.includes.len() == MAX_INCLUDE_DEPTH {
            return Err(format!("includes nest at most {MAX_INCLUDE_DEPTH} deep"));
        }
        let text = source
            .text(self.context.options)
            .map_err(|error| format!("`{path}` cannot be included: {}", error.message))?;
        let phase = self.phase;
        self.run(&source.location.at(1), &text);
        self.phase = phase;
        Ok(())
    }
}

/// The known function that an unknown one is close to in name, and whose parameters it has.
fn misspelt(name: &str, parameters: &[Parameter]) -> Option<&'static str> {
    let fitting = || STEP_FUNCTIONS.iter().copied().filter(|known| check_shape(known, 0, parameters).is_ok());
    let known = fitting().find(|known| known.eq_ignore_ascii_case(name)).or_else(|| closest(name, fitting()));
    known.filter(|_| !parameters.is_empty())
}

/// Checks that a known function has its parameters, in order. `+` is one or more, `*` any number, `?` at most one.
fn check_shape(function: &str, at: usize, parameters: &[Parameter]) -> Result<(), Fault> {
    let shape = match function {
        "Set" => "Set+",
        "Wait" => "Wait",
        "StateChange" => "Set+ Wait? Check*",
        "StateCheck" => "Wait? Check+",
        "AwaitValueMatch" => "Timeout LogicalOperator? Check+",
        "Hold" => "Duration Check+",
        "StopMessage" | "StartMessage" => "Message",
        "Include" => "File",
        _ => "",
    };
    let mut rest = parameters;
    let mut complete = true;
    for slot in shape.split_whitespace() {
        let most = if slot.ends_with(['+', '*']) { usize::MAX } else { 1 };
        let count = rest
            .iter()
            .take(most)
            .take_while(|parameter| parameter.name == slot.trim_end_matches(['+', '*', '?']))
            .count();
        complete &= count > 0 || slot.ends_with(['*', '?']);
        rest = &rest[count..];
    }
    if complete && rest.is_empty() {
        return Ok(());
    }
    let found: Vec<_> = parameters.iter().take(8).map(|parameter| parameter.name).collect();
    let [wanted, found] = [shape.to_owned(), found.join(" ")]
        .map(|list| if list.is_empty() { "no parameters".to_owned() } else { format!("`{list}`") });
    Err((rest.first().map_or(at, |parameter| parameter.at), format!("`{function}` takes {wanted}, and has {found}")))
}

fn duration(parameter: &Parameter) -> Result<Duration, Fault> {
    let text: String = parameter.content.split_whitespace().collect();
    let decimal_comma = text
        .split_once(',')
        .is_some_and(|(whole, rest)| whole == "0" || rest.bytes().take_while(u8::is_ascii_digit).count() != 3);
    let time = if text == "0" {
        Some(Duration::ZERO)
    } else {
        Duration::parse(&text.replace(',', if decimal_comma { "." } else { "," }))
    };
    time.ok_or_else(|| {
        (
            parameter.at,
            format!("`{}` takes a time such as `200 ms`, not `{}`", parameter.name, one_line(parameter.content)),
        )
    })
}

fn mention(parameter: &Parameter, line: u32) -> Result<Mention, Fault> {
    let nested = parameter.nested()?;
    let fault = |cause: String| (parameter.at, cause);
    let allowed = |name: &str| {
        ["Signal", "Value", "Type", "Node", "Message"].contains(&name)
            || (name, parameter.name) == ("Comparer", "Check")
    };
    for (index, (name, _)) in nested.iter().enumerate() {
        if !allowed(name) || nested[..index].iter().any(|(earlier, _)| earlier == name) {
            return Err(fault(format!("`{}` cannot hold this `{name}`", parameter.name)));
        }
    }
    let get = |wanted: &str| {
        nested.iter().find(|(name, content)| name == wanted && !content.trim().is_empty()).map(|(_, content)| *content)
    };
    let need = |wanted: &str| get(wanted).ok_or_else(|| fault(format!("this `{}` has no `{wanted}`", parameter.name)));
    let word = |content: &str| content.split_whitespace().collect::<String>();
    let (signal, value) = (word(need("Signal")?), one_line(&need("Value")?.replace(['\n', '\r'], "")));
    let comparer = if parameter.name == "Check" { word(need("Comparer")?) } else { "=".to_owned() };
    let value = match (Comparer::parse(&comparer), value.split_once("..")) {
        (Some(comparer), _) => Written::Compare(comparer, value),
        (None, Some((low, high))) if comparer == ".." => Written::Range(low.trim().to_owned(), high.trim().to_owned()),
        (None, None) if comparer == ".." => {
            return Err(fault(format!("the comparer `..` takes a range such as `10..90`, not `{value}`")));
        }
        (None, _) => return Err(fault(format!("`{comparer}` is no comparer; use =, <>, <, <=, >, >= or .."))),
    };
    let message = get("Message").map(word).filter(|message| message.contains(char::is_alphanumeric));
    Ok(Mention { signal, message, value, line })
}
