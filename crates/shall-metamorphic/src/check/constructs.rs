//! The check of SMRL's constructs, and of operators.

use super::Checker;
use super::known::{Known, Type};
use crate::language::tree::{Form, Term};

const MISUSED: &str = "misused-construct";

impl Checker<'_> {
    fn misused(&mut self, line: usize, message: impl Into<String>) -> Known {
        self.error(MISUSED, line, message.into(), None)
    }

    fn truths(&mut self, name: &str, all: &[Term]) -> Vec<Known> {
        let known = self.terms(all);
        for (term, known) in all.iter().zip(&known) {
            self.expect(known, Type::Truth, term.line, &format!("each argument of {name}"));
        }
        known
    }

    /// `IMPLIES` or `SOMETIMES`, as a statement.
    pub(super) fn judgement(&mut self, name: &str, all: &[Term], line: usize) {
        let known = self.truths(name, all);
        let [_, conclusion] = known.as_slice() else {
            let help = match all {
                [Term { form: Form::Operator(sign, _), .. }] => format!("put a comma in place of `{sign}`"),
                _ => "join several conditions with AND(...)".to_owned(),
            };
            let message = format!(
                "{name} takes a premise and a conclusion, and has {} here",
                shall_core::counted(all.len(), "argument")
            );
            self.error(MISUSED, line, message, Some(help));
            return;
        };
        if let Some(function) = &conclusion.judge {
            let message = format!("the verdict is left to `{function}`, which does not exist");
            self.error(
                "delegated-verdict",
                line,
                message,
                Some("compare the outputs in the relation itself".to_owned()),
            );
        } else if conclusion.sources.is_empty() && conclusion.kind != Type::Unknown {
            self.error("never-compared", line, "this conclusion depends on no output".to_owned(), None);
        } else if known[0].literal == Some(false.into()) {
            self.misused(line, "this premise never holds");
        }
        self.used.extend(known.iter().flat_map(|part| part.sources.iter().copied()));
        self.has_judgement = true;
        self.has_comparison |= conclusion.compares || conclusion.kind == Type::Unknown;
    }

    /// `None` if `name` is no construct.
    pub(super) fn construct(&mut self, name: &str, all: &[Term], line: usize) -> Option<Known> {
        Some(match (name, all) {
            ("IMPLIES" | "SOMETIMES", _) => self
                .misused(line, format!("{name} is a statement of its own; within an expression write OR(NOT(a), b)")),
            ("AND" | "OR", [_, _, ..]) | ("NOT", [_]) => Known::from(Type::Truth, &self.truths(name, all)),
            ("AND" | "OR", _) => {
                self.misused(line, format!("{name} takes two or more conditions, with commas between them"))
            }
            ("NOT", _) => self.misused(line, "NOT takes one condition"),
            ("CREATE", [target, value]) => self.create(target, value, line),
            ("CREATE", _) => self.misused(line, "CREATE takes Input(n) and the input that it is to stand for"),
            ("Input", [number]) => match slot(number) {
                Some(number) => self.input(number, line),
                None => self.misused(line, "Input takes a number, as in Input(1)"),
            },
            ("Input", _) => self.misused(line, "Input takes one number, as in Input(1)"),
            ("Output", [input] | [input, _]) => self.output(input, all.get(1), line),
            ("Output", _) => {
                self.misused(line, "Output takes the number of an input, and perhaps the place of an action")
            }
            _ => return None,
        })
    }

    fn create(&mut self, target: &Term, value: &Term, line: usize) -> Known {
        let number = |term: &Term| match &term.form {
            Form::Call(name, all) if name == "Input" && all.len() == 1 => slot(&all[0]),
            _ => None,
        };
        let Some(own) = number(target) else {
            let Some(other) = number(value) else {
                return self.misused(line, "the first argument of CREATE is Input(n)");
            };
            self.inputs.insert(other, (Known::of(Type::Unknown), line));
            return self.error("swapped-arguments", line, format!("CREATE takes Input({other}) first"), None);
        };
        let mut input = self.term(value);
        self.expect(&input, Type::Input, line, "the second argument of CREATE");
        if input.kind != Type::Input {
            input.kind = Type::Unknown;
        }
        self.used.extend(input.sources.iter().copied());
        self.inputs.insert(own, (input, line));
        Known::of(Type::Truth)
    }

    fn input(&mut self, number: i64, line: usize) -> Known {
        match self.inputs.get(&number) {
            Some((input, _)) => Known { slot: Some(number), ..input.clone() },
            None => {
                let help = format!("write CREATE(Input({number}), ...) before this");
                self.inputs.insert(number, (Known::of(Type::Unknown), line));
                self.error(MISUSED, line, format!("Input({number}) has not been created"), Some(help))
            }
        }
    }

    fn output(&mut self, input: &Term, place: Option<&Term>, line: usize) -> Known {
        let input = match slot(input) {
            Some(number) => self.input(number, line),
            None => self.term(input),
        };
        let Some(number) = input.slot else {
            return match input.kind {
                Type::Unknown => input,
                _ => self.misused(line, "only an input that CREATE has numbered has an output; write Output(1)"),
            };
        };
        let last = input.operations.len().saturating_sub(1);
        let at = match place.map(|place| self.term(place)) {
            Some(place) => {
                self.expect(&place, Type::Number, line, "the place of an action");
                place.literal.and_then(|value| value.as_i64()).map(|at| usize::try_from(at).unwrap_or(usize::MAX))
            }
            None => Some(last),
        };
        if at.is_some_and(|at| at > last) && input.kind == Type::Input {
            return self.misused(line, format!("the actions of Input({number}) are numbered from 0 to {last}"));
        }
        let mut sources = input.sources.clone();
        sources.insert((number, at.unwrap_or(last)));
        // What becomes of a call that is built from another's answer, or follows a write, relates the two.
        let writes = |own: &Option<usize>| own.is_some_and(|own| !self.api.operations[own].is_reading());
        let compares = sources.len() > 1 || input.operations.iter().take(at.unwrap_or(last)).any(writes);
        let operations = vec![at.and_then(|at| *input.operations.get(at)?)];
        Known { operations, sources, compares, ..Known::of(Type::Output) }
    }

    pub(super) fn operator(&mut self, sign: &str, all: &[Term], line: usize) -> Known {
        if matches!(sign, "&&" | "||" | "!" | "&" | "|") {
            return Known::from(Type::Truth, &self.truths(&format!("`{sign}`"), all));
        }
        let known = self.terms(all);
        let stated: Vec<_> =
            known.iter().map(|one| one.kind).filter(|kind| !matches!(kind, Type::Any | Type::Unknown)).collect();
        let (allowed, result): (&[Type], _) = match sign {
            "==" | "!=" => (&[Type::Number, Type::Text, Type::Truth, Type::List, Type::Object], Type::Truth),
            "<" | "<=" | ">" | ">=" => (&[Type::Number, Type::Text], Type::Truth),
            "+" => (&[Type::Number, Type::Text, Type::List], stated.first().copied().unwrap_or_default()),
            "-" | "*" | "/" | "%" | "**" => (&[Type::Number], Type::Number),
            ".." | "..=" => (&[Type::Number], Type::List),
            _ => return self.misused(line, format!("the relation language has no operator `{sign}`")),
        };
        if stated.iter().any(|kind| !allowed.contains(kind) || *kind != stated[0]) {
            let given: Vec<_> = known.iter().map(|one| one.kind.described()).collect();
            let help = stated
                .contains(&Type::Output)
                .then(|| "take `.body()`, `.all()` or `.number(field)` of an output".to_owned());
            return self.error("wrong-type", line, format!("`{sign}` cannot take {}", given.join(" and ")), help);
        }
        match result {
            Type::Truth => self.comparison(all, &known, line),
            _ => Known {
                schema: known.last().map(|last| last.schema.clone()).unwrap_or_default(),
                ..Known::from(result, &known)
            },
        }
    }

    pub(super) fn comparison(&mut self, all: &[Term], known: &[Known], line: usize) -> Known {
        if let [a, b] | [a, b, _] = all
            && a == b
        {
            return self.error("never-compared", line, "this compares a value with itself".to_owned(), None);
        }
        let own = Known::from(Type::Truth, known);
        Known { compares: own.compares || own.sources.len() > 1, ..own }
    }
}

fn slot(term: &Term) -> Option<i64> {
    if let Form::Literal(value) = &term.form { value.as_i64() } else { None }
}
