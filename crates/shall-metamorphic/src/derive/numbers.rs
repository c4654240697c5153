//! Monotonic, scaling, symmetric and indifferent responses of a calculation.

use super::catalogue::{Draft, literal, method, set};
use super::clause::{Clause, Quantity, modal};
use super::sentence::core;
use crate::api::{Kind, Operation};
use crate::value::{plain, tidy};
use crate::words::{self, Word, places, says};

/// What is done to the source input.
#[derive(Clone, Default)]
struct Change {
    words: String,
    subject: String,
    setting: String,
    /// The head of a loop, if there is one.
    each: Option<String>,
    code: String,
}

/// What has to become of the outputs.
#[derive(Clone)]
enum Effect {
    Same,
    SameSize,
    /// By a factor, as code and in words.
    Scaled(String, String),
    /// By at least this factor, or by at most.
    Beyond(f64, bool),
    Shifted(bool),
    Moved {
        rises: bool,
        is_strict: bool,
    },
    Swapped,
}

fn number(input: u8, output: &str) -> String {
    format!("Output({input}).number({})", literal(output))
}

impl Change {
    fn of(inputs: &[&Quantity], words: &str, call: &str, argument: &str) -> Self {
        let names: Vec<_> = inputs.iter().map(|own| format!("`{}`", own.name)).collect();
        Self {
            words: words.replace("{}", &shall_core::listed(&names, "and")),
            subject: inputs[0].name.clone(),
            setting: inputs.iter().map(|own| method("including", &own.name, &[])).collect(),
            each: None,
            code: inputs.iter().map(|own| method(call, &own.name, &[argument])).collect(),
        }
    }

    /// In a loop over what a method gives for the first input.
    fn looped(inputs: &[&Quantity], words: &str, call: &str, (variable, source): (&str, &str)) -> Self {
        let each = format!("{variable} in Input(1){}", method(source, &inputs[0].name, &[]));
        Self { each: Some(each), ..Self::of(inputs, words, call, variable) }
    }

    /// From one value of a parameter to another.
    fn between(name: &str, from: &serde_json::Value, to: &serde_json::Value) -> Self {
        let words = format!("`{name}` = {} in place of {}", plain(to), plain(from));
        Self { words, subject: name.to_owned(), setting: set(name, from), each: None, code: set(name, to) }
    }
}

fn draft(clause: &Clause, operation: &Operation, change: &Change, effect: &Effect, outputs: &[&str]) -> Draft {
    let (output, tolerance) = (outputs[0], &clause.tolerance);
    let (new, old) = (number(2, output), number(1, output));
    let (pattern, words, test) = match effect {
        Effect::Same => ("unchanged", "leaves {} as it is".to_owned(), format!("close({new}, {old}{tolerance})")),
        Effect::SameSize => (
            "symmetric",
            "leaves the size of {} as it is".to_owned(),
            format!("close(abs({new}), abs({old}){tolerance})"),
        ),
        Effect::Scaled(code, words) => {
            let pattern = if code == "-1" { "symmetric" } else { "scaling" };
            (pattern, format!("multiplies {{}} by {words}"), format!("scaled({new}, {old}, {code}{tolerance})"))
        }
        Effect::Beyond(factor, is_least) => {
            let (words, call) = if *is_least { ("at least", "at_least") } else { ("at most", "at_most") };
            let test = format!("OR({call}({new}, {old} * {factor:?}), scaled({new}, {old}, {factor:?}{tolerance}))");
            ("scaling", format!("multiplies {{}} by {words} {factor}"), test)
        }
        Effect::Shifted(rises) => {
            let (words, sign) = if *rises { ("raises", '+') } else { ("lowers", '-') };
            ("shift", format!("{words} {{}} by the same amount"), format!("close({new}, {old} {sign} step{tolerance})"))
        }
        Effect::Moved { rises, .. } => {
            let (words, call) = if *rises { ("never lowers {}", "at_least") } else { ("never raises {}", "at_most") };
            let [new, old] =
                [&new, &old].map(|own| if clause.says("magnitude") { format!("abs({own})") } else { own.clone() });
            ("monotonic", words.to_owned(), format!("{call}({new}, {old}{tolerance})"))
        }
        Effect::Swapped => {
            let (other_new, other_old) = (number(2, outputs[1]), number(1, outputs[1]));
            let test = format!("AND(close({new}, {other_old}{tolerance}), close({other_new}, {old}{tolerance}))");
            ("symmetric", format!("exchanges {{}} and `{}`", outputs[1]), test)
        }
    };
    let is_strict = matches!(effect, Effect::Moved { is_strict: true, .. });
    let words = words.replace("{}", &format!("`{output}`")) + if is_strict { ", and does change it" } else { "" };
    Draft::new("response", operation)
        .kind(pattern)
        .called(&change.subject)
        .called(output)
        .text("change", &change.words)
        .text("effect", words)
        .text("setting", format!("{}{}", change.setting, clause.setting))
        .text("follow-up", &change.code)
        .text("test", test)
        .lines("once", change.each.is_none())
        .maybe("each", change.each.as_ref())
        .maybe(
            if change.each.is_some() { "strictly" } else { "sometimes" },
            is_strict.then(|| format!("{new} != {old}")),
        )
}

/// The words that say how the outputs respond: those after the verb, up to the input if that comes later.
fn response(clause: &Clause) -> &[Word] {
    let start = modal(&clause.words).unwrap_or(0);
    let is_input_first = clause.inputs.first().is_none_or(|(_, span)| span.start < start);
    let condition = places(&clause.words[start..], "condition").first().map(|span| start + span.start);
    &clause.words[start..condition.filter(|_| !is_input_first).unwrap_or(clause.words.len())]
}

/// Each word of direction that counts: whether it points up, whether it is denied, and its place.
fn directions(clause: &Clause) -> Vec<(bool, bool, usize)> {
    let words = &clause.words;
    let mut all: Vec<_> = [("down", false), ("up", true)]
        .iter()
        .flat_map(|&(concept, rises)| places(words, concept).into_iter().map(move |span| (span, rises)))
        .collect();
    all.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    all.dedup_by_key(|(span, _)| span.start);
    let is_named = |at: usize| {
        clause
            .inputs
            .iter()
            .map(|own| &own.1)
            .chain(clause.outputs.iter().map(|own| &own.1))
            .any(|span| span.contains(&at))
    };
    let (mut found, mut last_end) = (Vec::new(), 0);
    for (span, rises) in all {
        let since =
            (0..span.start).rfind(|&at| words[at + 1].follows_pause || words[at].is("modal")).map_or(0, |at| at + 1);
        let between = &words[last_end.min(span.start)..span.start];
        let is_second_as =
            last_end > 0 && words[last_end - 1].text == "as" && between.iter().any(|word| word.text == "as");
        let is_baseline = says(&words[since..span.start], "than") || is_second_as;
        let is_restated =
            last_end > 0 && between.iter().any(|word| word.is("or")) && !(last_end..span.start).any(is_named);
        let is_denied =
            words[last_end.max(since.saturating_sub(1)).min(span.start)..span.start].iter().any(|word| word.is("not"));
        if !is_baseline && !is_restated {
            found.push((rises != is_denied, is_denied, span.start));
        }
        last_end = span.end;
    }
    found
}

fn is_time(output: &str) -> bool {
    let time = words::words("time");
    core(output).iter().any(|word| word.means(&time[0]))
}

/// Which way an output goes as the input rises; `None` if the clause does not say.
fn movement(clause: &Clause, output: &str, has_steps: bool) -> Option<Effect> {
    let mut all = directions(clause);
    if !has_steps {
        all.retain(|(_, _, at)| !clause.words[*at].is("create") && !clause.words[*at].is("off"));
    }
    if let [(factor, at)] = clause.factors.as_slice() {
        all.push((*factor > 1.0, false, *at));
    }
    let is_of_input = |at: usize| clause.inputs.iter().any(|(_, span)| span.contains(&at));
    let is_turned = |at: usize| clause.words[at].is("pace") && !is_of_input(at) && is_time(output);
    let falls =
        all.iter().filter(|(rises, _, at)| *rises == is_turned(*at)).count() + usize::from(clause.says("inverse"));
    let is_readable = match all.as_slice() {
        [_] if !has_steps => true,
        // One word of direction may only set a limit: "the discount shall not exceed the price".
        [(_, _, at)] => {
            let (input, verb) = (clause.inputs.first()?.1.start, modal(&clause.words).unwrap_or(*at));
            let is_limit = clause.words[*at].is("exceeding") || says(&clause.words[*at..], "than");
            let depends = input > *at && clause.words[*at..input].iter().any(|word| word.is("depending"));
            !is_limit && (depends || (input < verb && !clause.words[*at].is("create")) || clause.says("monotonic"))
        }
        [_, _] => has_steps,
        [] => clause.says("monotonic") && clause.says("inverse"),
        _ => false,
    };
    let is_strict = !all.iter().any(|(_, is_denied, _)| *is_denied) && !clause.says("or equal");
    is_readable.then_some(Effect::Moved { rises: falls % 2 == 0, is_strict })
}

fn mirrored(clause: &Clause, is_swap: bool) -> Effect {
    let (own, outputs) = (response(clause), &clause.outputs);
    let is_paired = outputs.len() == 2 && outputs.iter().all(|(name, _)| core(name).iter().any(|word| word.is("side")));
    let is_only_verb = clause.inputs.first().is_some_and(|(_, span)| Some(span.start) >= modal(&clause.words))
        && own.len() + modal(&clause.words).unwrap_or(0) == clause.words.len();
    match () {
        () if is_paired || (outputs.len() == 2 && says(own, "exchange")) => Effect::Swapped,
        () if says(own, "negated") && (!is_only_verb || says(own, "odd")) => {
            Effect::Scaled("-1".to_owned(), "-1".to_owned())
        }
        () if says(own, "magnitude") => Effect::SameSize,
        () if says(own, "same") || is_swap => Effect::Same,
        () => Effect::SameSize,
    }
}

/// The change of sign, side or place that a clause speaks of.
fn mirroring(clause: &Clause, inputs: &[&Quantity]) -> Option<(Change, Effect)> {
    let is_signed = |own: &Quantity| own.is_number() && own.schema.element().minimum.is_none_or(|least| least < 0.0);
    let change = match (inputs, &clause.contrast) {
        ([a, b], _)
            if clause.says("swap") && a.schema.kind == b.schema.kind && !(clause.says("sign") && is_signed(a)) =>
        {
            Change {
                code: method("swap", &a.name, &[&literal(b.name.as_str())]),
                ..Change::of(inputs, "exchanging {}", "", "")
            }
        }
        (_, Some((name, [to, from]))) if clause.says("mirror") && !clause.says("than") => {
            Change::between(name, from, to)
        }
        _ if clause.says("mirror") && !inputs.is_empty() && inputs.iter().all(|own| is_signed(own)) => {
            Change::of(inputs, "changing the sign of {}", "scale", "-1")
        }
        _ => return None,
    };
    let effect = mirrored(clause, change.code.starts_with(".swap"));
    Some((change, effect))
}

fn by_factor(inputs: &[&Quantity], factor: f64) -> Change {
    let mut change = Change::of(inputs, &format!("multiplying {{}} by {factor}"), "scale", &literal(tidy(factor)));
    for own in inputs {
        let (low, high) = crate::run::range(&own.schema.element());
        if low >= 0.0 && own.schema.element().maximum.is_some() && factor > 1.0 {
            change.setting += &method("within", &own.name, &[&literal(tidy(low)), &literal(tidy(high / factor))]);
        }
    }
    change
}

fn scaling(clause: &Clause, inputs: &[&Quantity]) -> Option<(Change, Effect)> {
    let is_input_first = clause.inputs.first()?.1.start < clause.outputs.first()?.1.start;
    let any_factor = || Change::looped(inputs, "multiplying {} by a factor", "scale", ("factor", "factors"));
    let is_proportional = ["proportional", "square", "cube"].iter().any(|concept| clause.says(concept));
    match *clause.factors.as_slice() {
        [a, b] => {
            let ((factor, _), (result, at)) = if is_input_first { (a, b) } else { (b, a) };
            let before = &clause.words[at.saturating_sub(4)..at];
            let is_denied = before.iter().any(|word| word.text == "not" || word.text == "never");
            let effect = match (says(before, "short of"), says(before, "beyond")) {
                (true, _) => Effect::Beyond(result, is_denied && !says(before, "beyond")),
                (_, true) => Effect::Beyond(result, (result > 1.0) != is_denied),
                _ => Effect::Scaled(literal(tidy(result)), result.to_string()),
            };
            (!is_denied || matches!(effect, Effect::Beyond(..))).then(|| (by_factor(inputs, factor), effect))
        }
        [(factor, _)] if says(response(clause), "independent") => Some((by_factor(inputs, factor), Effect::Same)),
        _ if is_proportional && says(response(clause), "independent") => Some((any_factor(), Effect::Same)),
        _ if is_proportional && !says(response(clause), "not") => {
            let powers = [("root", 0.5), ("square", 2.0), ("cube", 3.0)];
            let power = powers.iter().find(|(concept, _)| clause.says(concept)).map_or(1.0, |(_, power)| *power);
            let falls =
                clause.says("inverse") || directions(clause).iter().filter(|(rises, ..)| !rises).count() % 2 == 1;
            Some(match if falls { -power } else { power } {
                1.0 => (any_factor(), Effect::Scaled("factor".to_owned(), "that factor".to_owned())),
                power => (
                    any_factor(),
                    Effect::Scaled(format!("factor ** {power:?}"), format!("that factor to the power {power}")),
                ),
            })
        }
        _ => None,
    }
}

/// What a clause says about one input, or about several that change together.
fn reading(clause: &Clause, inputs: &[&Quantity], output: &str) -> Option<(Change, Effect)> {
    let first = inputs[0];
    let is_indifferent = clause.says("independent")
        && (directions(clause).len() < 2 || says(response(clause), "independent") && !clause.says("or equal"));
    let is_numeric = inputs.iter().all(|own| own.is_number());
    let raised = || Change::looped(inputs, "raising {}", "shift", ("step", "steps"));
    if let Some(found) = is_numeric.then(|| scaling(clause, inputs)).flatten() {
        return Some(found);
    }
    if is_numeric && clause.says("shift") {
        let rises = directions(clause).iter().filter(|(rises, ..)| !rises).count() % 2 == 0;
        return Some((raised(), if says(response(clause), "unmoved") { Effect::Same } else { Effect::Shifted(rises) }));
    }
    if is_indifferent && !clause.says("or equal") {
        let change = Change::looped(&inputs[..1], "another value of {}", "set", ("value", "values"));
        return Some((if inputs.len() > 1 && is_numeric { raised() } else { change }, Effect::Same));
    }
    let is_off = says(
        &clause.words[..places(&clause.words, "than").first().map_or(clause.words.len(), |span| span.start)],
        "off",
    );
    let (change, has_steps) = match first.schema.kind {
        _ if is_numeric => (raised(), true),
        Kind::Boolean => (Change::between(&first.name, &is_off.into(), &(!is_off).into()), false),
        Kind::List => (
            Change { code: method("extend", &first.name, &[]), ..Change::of(inputs, "one more entry in {}", "", "") },
            true,
        ),
        _ if !first.is_required && first.schema.default.is_none() && !is_off => {
            let (setting, code) = (method("without", &first.name, &[]), method("including", &first.name, &[]));
            (Change { setting, code, ..Change::of(inputs, "giving {}", "", "") }, false)
        }
        _ => return None,
    };
    let mut change = change;
    if clause.says("magnitude") && is_numeric {
        change.setting +=
            &method("within", &first.name, &["0", &literal(tidy(crate::run::range(&first.schema.element()).1))]);
    }
    Some((change, movement(clause, output, has_steps)?))
}

fn special(clause: &Clause, operation: &Operation, inputs: &[&Quantity], output: &str) -> Option<Draft> {
    let own = inputs.iter().find(|own| own.is_number())?;
    let draft = |pattern| {
        let setting = method("including", &own.name, &[]) + &clause.setting;
        Draft::new(pattern, operation).subject("p", &own.name).subject("out", output).text("setting", setting)
    };
    if clause.says("round trip") {
        let mut labelled = operation.parameters.iter().filter(|one| one.schema.kind == Kind::Text && one.is_required);
        let (from, to) = labelled.next().zip(labelled.next())?;
        let tolerance = if clause.tolerance.is_empty() { ", \"1 %\"" } else { &clause.tolerance };
        return Some(draft("round-trip").name("from", &from.name).name("to", &to.name).text("tolerance", tolerance));
    }
    let is_linear = clause.says("only linear")
        && !clause.says("through zero")
        && clause.factors.is_empty()
        && !says(response(clause), "not");
    is_linear.then(|| draft("linear").text("tolerance", &clause.tolerance))
}

pub(super) fn responses(clause: &Clause, operation: &Operation) -> Vec<Draft> {
    let mut inputs: Vec<&Quantity> = Vec::new();
    let mut outputs: Vec<&str> = Vec::new();
    for (own, _) in &clause.inputs {
        inputs.extend(inputs.iter().all(|known| known.name != own.name).then_some(own));
    }
    for (own, _) in &clause.outputs {
        outputs.extend((!outputs.contains(&own.as_str())).then_some(own.as_str()));
    }
    if let Some((change, effect)) = mirroring(clause, &inputs) {
        let groups = outputs.chunks(if matches!(effect, Effect::Swapped) { 2 } else { 1 });
        return groups
            .filter(|own| own.len() == 2 || !matches!(effect, Effect::Swapped))
            .map(|own| draft(clause, operation, &change, &effect, own))
            .collect();
    }
    let of_output = |output: &str| match &clause.contrast {
        Some((name, [to, from])) => {
            let effect = movement(clause, output, false).or(clause.says("independent").then_some(Effect::Same));
            Vec::from_iter(
                effect.map(|effect| draft(clause, operation, &Change::between(name, from, to), &effect, &[output])),
            )
        }
        None => {
            let is_joint = clause.says("jointly")
                && inputs.iter().all(|own| own.is_number())
                && (clause.says("shift") || !clause.factors.is_empty() || clause.says("same factor"));
            let of_group = |group: &[&Quantity]| {
                let plain = || {
                    reading(clause, group, output)
                        .map(|(change, effect)| draft(clause, operation, &change, &effect, &[output]))
                };
                special(clause, operation, group, output).or_else(plain)
            };
            inputs.chunks(if is_joint { inputs.len() } else { 1 }).filter_map(of_group).collect()
        }
    };
    outputs.into_iter().flat_map(of_output).collect()
}
