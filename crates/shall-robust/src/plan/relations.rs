//! What each action needs before it, and which others bear on it.

use std::collections::BTreeSet;

use super::calls::NO_FUNCTION;
use super::order::{is_opener, openers, required};
use super::shaper::Context;
use super::survey::{Defined, Survey};
use super::{Action, Deed, Making, Member, Plan, Shape, Use};

/// The shared objects in an action's slots, as kinds and slots.
fn shared_in(shape: &Shape, found: &mut Vec<(usize, usize)>) {
    fn in_members(members: &[Member], found: &mut Vec<(usize, usize)>) {
        for member in members {
            match member {
                Member::Value(_, shape, _) => shared_in(shape, found),
                Member::Choice(_, alternatives) => alternatives.iter().for_each(|members| in_members(members, found)),
                Member::Bytes(..) => {}
            }
        }
    }
    match shape {
        Shape::Shared(kind, slot) => found.push((*kind, *slot)),
        Shape::Expression(_, inner) => inner.iter().for_each(|shape| shared_in(shape, found)),
        Shape::Nullable(_, _, inner) => shared_in(inner, found),
        Shape::Fresh(fresh) => {
            in_members(&fresh.members, found);
            match &fresh.making {
                Making::Row(_, _, items) => items.iter().for_each(|members| in_members(members, found)),
                Making::Constructed(_, alternatives) => {
                    alternatives.iter().flatten().for_each(|shape| shared_in(shape, found))
                }
                Making::Filled(_, items) => items.iter().for_each(|shape| shared_in(shape, found)),
                _ => {}
            }
        }
        _ => {}
    }
}

impl Action {
    /// The shared objects that it uses, as kinds and slots.
    pub fn shared(&self) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        match &self.deed {
            Deed::Call(call) | Deed::Interrupt(_, call) => {
                call.arguments.iter().for_each(|(_, shape)| shared_in(shape, &mut found))
            }
            Deed::Set(Err(shape), _) => shared_in(shape, &mut found),
            _ => {}
        }
        found
    }
}

/// The kind of object that an action makes, and the slot that says which.
fn made(context: &Context, action: &Action) -> Option<(usize, usize)> {
    let call = action.call()?;
    let received = call
        .arguments
        .iter()
        .find_map(|(_, shape)| if let Shape::Receiver(kind, slot) = shape { Some((*kind, *slot)) } else { None });
    let in_place = || {
        context
            .objects
            .made_by(call.function)
            .and_then(|(kind, _)| action.shared().into_iter().find(|(own, _)| *own == kind))
    };
    if let Use::Object(kind, slot, _) = call.result { Some((kind, slot)) } else { received.or_else(in_place) }
}

/// Fills in what each action needs, and which others bear on it.
pub fn relate<'a>(context: &'a Context<'a>, plan: &mut Plan) {
    let survey = context.survey;
    let function_of = |action: &Action| match &action.deed {
        Deed::Call(call) | Deed::Interrupt(_, call) if call.function != NO_FUNCTION => {
            Some((call.function, &survey.defined[call.function]))
        }
        _ => None,
    };
    let makes: Vec<_> = plan.actions.iter().map(|action| made(context, action)).collect();
    let kinds: Vec<BTreeSet<_>> = plan
        .actions
        .iter()
        .zip(&makes)
        .map(|(action, made)| action.shared().into_iter().chain(*made).map(|(kind, _)| kind).collect())
        .collect();
    let variables: Vec<_> = plan
        .actions
        .iter()
        .map(|action| function_of(action).map(|(_, function)| survey.variables(function)).unwrap_or_default())
        .collect();
    let call_of = |function: usize| {
        plan.actions.iter().position(|action| action.call().is_some_and(|call| call.function == function))
    };
    let mut relations = Vec::new();
    for (index, action) in plan.actions.iter().enumerate() {
        let mut needs = Vec::new();
        if let Some((number, function)) = function_of(action) {
            let first = openers(context, function)
                .into_iter()
                .take(1)
                .filter(|_| !is_opener(function))
                .chain(required(survey, number).into_iter().take(1));
            needs.extend(first.collect::<BTreeSet<_>>().into_iter().filter_map(call_of).map(|needed| (needed, None)));
        }
        for (kind, slot) in action.shared().into_iter().filter(|used| makes[index] != Some(*used)) {
            // The maker that takes the most numbers and the fewest other objects gives the most variety.
            let makers =
                (0..makes.len()).filter(|&other| other != index && makes[other].is_some_and(|(made, _)| made == kind));
            let best =
                makers.min_by_key(|&other| (plan.actions[other].shared().len(), plan.actions[other].slots.len() <= 1));
            needs.retain(|(needed, _)| {
                Some(*needed) != best || makes[*needed].is_none() || action.slots[slot].usual != 0
            });
            needs.extend(best.map(|maker| (maker, makes[maker].map(|(_, own)| (own, action.slots[slot].usual)))));
        }
        needs.sort_by_key(|(needed, which)| which.is_none() && !kinds[*needed].is_empty());
        let bears = |other: &usize| match (&plan.actions[*other].deed, function_of(action)) {
            _ if !kinds[index].is_disjoint(&kinds[*other]) => true,
            (Deed::Script { stub, .. } | Deed::Clock(stub), Some((_, function))) => {
                reaches(survey, function, plan.stubs[*stub].symbol.as_deref())
            }
            (Deed::Set(Ok(place), _), Some((_, function))) => super::places::is_reached(survey, function, place),
            (Deed::FailAllocation, Some((_, function))) => {
                reaches(survey, function, None)
                    || function.reach.iter().any(|name| {
                        name.contains("alloc")
                            || name.contains("dup")
                            || name.contains("nothrow")
                            || name.contains("Alloc")
                    })
            }
            _ => !variables[index].is_disjoint(&variables[*other]),
        };
        relations.push((needs, (0..plan.actions.len()).filter(bears).collect()));
    }
    for (action, (needs, related)) in plan.actions.iter_mut().zip(relations) {
        (action.needs, action.related) = (needs, related);
    }
    for (function, defined) in plan.functions.iter_mut().zip(&survey.defined) {
        function.stubs = plan
            .stubs
            .iter()
            .filter(|stub| reaches(survey, defined, stub.symbol.as_deref()))
            .map(|stub| stub.name.clone())
            .collect();
    }
}

/// Whether a function can call a symbol or, without one, a pointer.
fn reaches<'a>(survey: &Survey<'a>, function: &'a Defined<'a>, symbol: Option<&str>) -> bool {
    symbol.map_or_else(
        || {
            survey.flows_from(function).any(|flow| flow.calls_pointers)
                || function
                    .reach
                    .iter()
                    .any(|name| name.starts_with("_ZNKSt8function") || name.contains("sort") || name.contains("search"))
        },
        |symbol| function.reach.contains(symbol),
    )
}
