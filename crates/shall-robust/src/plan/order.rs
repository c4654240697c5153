//! The order of calls: what has to come first, and the guards that tell when a call is out of order.

use std::collections::BTreeSet;

use super::shaper::{Context, Shaper};
use super::survey::{Defined, Survey};
use super::{Excuse, Use};
use crate::ir::types::{Class, Kind};
use crate::unit::callable::Role;
use crate::unit::words::{says, words};

pub fn is_handler(function: &Defined) -> bool {
    let (name, contract) = (&function.callable.short, &function.callable.contract);
    let is_described = contract.mentions("interrupt handler|interrupt service routine|interrupt context|from an interrupt|from the interrupt|from the isr|from an isr|called on interrupt");
    let is_named =
        says(name, "handler") || words(name).ends_with(&["handler".into()]) && function.callable.parameters.is_empty();
    (is_named || is_described && !contract.mentions("not|never"))
        && !["masks", "unmasks", "opens"].iter().any(|meaning| says(name, meaning))
}

pub fn is_opener(function: &Defined) -> bool {
    says(&function.callable.short, "opens") && !says(&function.callable.short, "closes")
}

/// The functions that initialise variables which `function` uses.
pub fn openers<'a>(context: &Context<'a>, function: &'a Defined<'a>) -> Vec<usize> {
    let (survey, used) = (context.survey, context.survey.variables(function));
    let writes = |other: &'a Defined<'a>| {
        survey.flows_from(other).flat_map(|flow| &flow.written_globals).any(|name| used.contains(name.as_str()))
    };
    let all = survey.defined.iter().enumerate();
    all.filter(|(index, other)| {
        is_opener(other) && other.callable.is_public && context.objects.made_by(*index).is_none() && writes(other)
    })
    .map(|(index, _)| index)
    .collect()
}

/// The functions that a sentence names, other than `own`, each with whether it stands after "before".
fn named(survey: &Survey, sentence: &str, own: usize) -> Vec<(usize, bool)> {
    let position = |function: &Defined| {
        let name = function.callable.short.to_lowercase();
        // A name that is an ordinary word needs its brackets.
        sentence
            .find(&format!(" {name} ("))
            .or(sentence.find(&format!(" {name} ")).filter(|_| words(&function.callable.short).len() > 1))
    };
    let all = survey.defined.iter().enumerate().filter(|(index, _)| *index != own);
    all.filter_map(|(index, function)| Some((index, sentence[..=position(function)?].contains(" before ")))).collect()
}

/// The functions of which the comments say that one has to run before the function `index`.
pub fn required(survey: &Survey, index: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for (other, function) in survey.defined.iter().enumerate() {
        for (target, is_later) in
            function.callable.contract.orders().into_iter().flat_map(|sentence| named(survey, sentence, other))
        {
            found.extend(
                (other == index && !is_later && !says(&survey.defined[target].callable.short, "closes"))
                    .then_some(target),
            );
            found.extend((target == index && is_later).then_some(other));
        }
    }
    found
}

/// Whether the comments rule out that a function is called before initialisation, after shutdown, or twice.
fn is_order_documented(survey: &Survey, index: usize) -> bool {
    let has = |sentence: &str, wanted: &[&str]| wanted.iter().any(|word| sentence.contains(&format!(" {word} ")));
    let is_for_all = |(other, function): (usize, &Defined)| {
        let wanted: &[&str] = match &function.callable.short {
            name if says(name, "closes") => &["afterwards", "again", "after this"],
            _ if is_opener(function) => &["before", "first", "prior"],
            _ => &[],
        };
        function
            .callable
            .contract
            .orders()
            .into_iter()
            .any(|sentence| has(sentence, wanted) && named(survey, sentence, other).is_empty())
    };
    let is_general = survey
        .general
        .orders()
        .into_iter()
        .any(|sentence| has(sentence, &["before", "first", "after", "prior"]) || sentence.contains("initiali"));
    !survey.defined[index].callable.contract.orders().is_empty()
        || is_general
        || survey.defined.iter().enumerate().any(is_for_all)
}

/// The condition under which a function's result says that it has worked.
fn success(survey: &Survey, function: &Defined, result: &Use) -> String {
    match (result, function.callable.result.kind(survey.language)) {
        (Use::Variable(..), Kind::Pointer(_)) => "shall_result != NULL".into(),
        (Use::Variable(..), Kind::Number(number)) => {
            let good =
                number.enumerators.iter().find(|(name, _)| says(name, "success")).map(|(_, value)| *value as i64);
            match (number.class, good.or(survey.flow(function).last_result.filter(|value| *value >= 0))) {
                (Class::Bool, _) => "shall_result".into(),
                (Class::Integer | Class::Enum, Some(good)) => format!("(long long)shall_result == {good}"),
                (Class::Integer, None) => "(long long)shall_result >= 0".into(),
                _ => "1".into(),
            }
        }
        _ => "1".into(),
    }
}

pub fn set_state(kind: usize, slot: usize, state: &str) -> String {
    format!("if (shall_v[{slot}] < 2) shall_states[{} + shall_v[{slot}]] = {state};", 2 * kind)
}

/// Adds the guards on the states of the shared objects in a call, and gives the statements that change those states.
fn object_books(shaper: &mut Shaper, function: &Defined, made: Option<(usize, usize)>) -> Vec<String> {
    let (context, survey, name) = (shaper.context, shaper.context.survey, &function.callable.short);
    let mut after = Vec::new();
    for (position, (kind, slot)) in shaper.shared.clone().into_iter().enumerate() {
        let object = &context.objects.0[kind];
        // An object of zeros is one that is not open yet, but it is not one that is initialised.
        let is_opened = |(maker, _): &(usize, _)| says(&survey.defined[*maker].callable.short, "connects");
        let needs_opening = match object.makers[..] {
            [] => !object.is_class && super::leaves::has_pointers(object.ty, context.language),
            _ => !object.makers.iter().all(is_opened),
        };
        let is_unopened = format!("shall_v[{slot}] < 2 && shall_states[{} + shall_v[{slot}]] == SHALL_RAW", 2 * kind);
        let is_early = !needs_opening && !object.makers.is_empty() && made != Some((kind, slot));
        shaper.guards.extend(is_early.then(|| format!("if ({is_unopened}) shall_marks |= SHALL_OUT_OF_ORDER;")));
        let usage = if made == Some((kind, slot)) {
            "SHALL_OPENS"
        } else if needs_opening {
            "SHALL_NEEDS_OPENING"
        } else {
            "0"
        };
        shaper.guards.push(format!("if (shall_v[{slot}] < 2) shall_use({} + shall_v[{slot}], {usage});", 2 * kind));
        if position == 0
            && says(name, "closes")
            && function.callable.role != Role::Constructor
            && (shaper.shared.len() == 1 && function.callable.parameters.len() <= 1)
        {
            after.push(set_state(kind, slot, if says(name, "destroys") { "SHALL_DESTROYED" } else { "SHALL_CLOSED" }));
        } else if position == 0 && (says(name, "resets") || is_opener(function)) {
            after.push(format!(
                "if (shall_v[{slot}] < 2 && shall_states[{} + shall_v[{slot}]] == SHALL_CLOSED) {}",
                2 * kind,
                set_state(kind, slot, "SHALL_READY")
            ));
        }
    }
    after
}

/// Adds the guards on the order of a call, and gives the statements that follow it. `made` is a kind and a slot.
pub fn books<'a>(
    shaper: &mut Shaper<'a>,
    function: Option<(usize, &'a Defined<'a>)>,
    made: Option<(usize, usize)>,
    result: &Use,
) -> Vec<String> {
    let Some((index, function)) = function else { return Vec::new() };
    let (context, survey, name) = (shaper.context, shaper.context.survey, &function.callable.short);
    let has_worked = format!("({})", success(survey, function, result));
    let mut after = vec![format!("shall_has_run[{}] |= {has_worked};", index % 4096)];
    shaper
        .guards
        .push("unsigned shall_earlier = shall_marks & SHALL_OUT_OF_ORDER;\nshall_marks &= ~shall_earlier;".into());
    after.extend(object_books(shaper, function, made));
    after.extend(
        made.map(|(kind, slot)| format!("if ({has_worked} && !shall_nulls) {}", set_state(kind, slot, "SHALL_READY"))),
    );
    let none_of = |functions: &mut dyn Iterator<Item = usize>| {
        functions.map(|other| format!("!shall_has_run[{}]", other % 4096)).collect::<Vec<_>>().join(" && ")
    };
    let openers = openers(context, function);
    if openers.contains(&index) {
        shaper
            .guards
            .push(format!("if (shall_has_run[{}]) shall_marks |= SHALL_OUT_OF_ORDER | SHALL_REOPENED;", index % 4096));
        shaper.guards.push("if (shall_marks & SHALL_HAS_CALLED) shall_marks |= SHALL_REOPENED;".into());
    } else if !openers.is_empty() {
        let is_early = none_of(&mut openers.into_iter());
        shaper.guards.push(format!("if ({is_early}) shall_marks |= SHALL_OUT_OF_ORDER;"));
        shaper.guards.extend(is_handler(function).then(|| Excuse::Masked.when(&is_early)));
        after.extend(
            (says(name, "closes") && function.callable.parameters.is_empty()).then(|| "shall_close_all();".into()),
        );
    }
    let required = required(survey, index);
    if !required.is_empty() {
        shaper
            .guards
            .push(format!("if ({}) shall_marks |= SHALL_OUT_OF_ORDER;", none_of(&mut required.iter().copied())));
    }
    if !required.is_empty() || is_order_documented(survey, index) {
        shaper.excuse(Excuse::Precondition, "shall_marks & SHALL_OUT_OF_ORDER");
    }
    if function.callable.contract.forbids_interrupts()
        || survey.general.forbids_interrupts()
        || is_opener(function)
        || is_handler(function)
        || says(name, "closes") && !shaper.shared.is_empty()
    {
        shaper.guards.push(format!("if (shall_is_interrupt_due()) shall_excuse({});", Excuse::Masked as u32));
    }
    shaper.guards.push("shall_marks |= shall_earlier | SHALL_HAS_CALLED;".into());
    after
}
