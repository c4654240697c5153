//! What a test can check after a call: the result, what the arguments point to, and the variables that it may write.

use super::leaves::{LeafKind, is_standard, leaves};
use super::pairs::Spot;
use super::shaper::Context;
use super::survey::Defined;
use super::{Making, Probe, Seen, Shape, Subject, Use};
use crate::ir::types::{Class, Kind, Number, Type, template_arguments};
use crate::outcome::Language;
use crate::unit::callable::{Callable, Role as Kinship};

const MOST_PROBES: usize = 64;

fn probes_of(ty: Type, subject: &Subject, language: Language) -> Vec<Probe> {
    let probe = |path: &str, kind| Probe { subject: subject.clone(), path: path.into(), kind };
    let size = || probe(".size()", Seen::Number(Number::plain("size_t", 64, false)));
    if let Some(record) = ty.record().filter(|record| is_standard(*record)) {
        let first = template_arguments(record).first().map(|ty| ty.kind(language));
        return match (record.name().split('<').next().unwrap_or_default(), first) {
            ("basic_string", Some(Kind::Number(number))) if number.class == Class::Char => {
                vec![probe(".c_str()", Seen::Text)]
            }
            ("vector" | "deque" | "list" | "set" | "map", _) => vec![size()],
            ("optional", _) => vec![probe(
                ".has_value()",
                Seen::Number(Number { class: Class::Bool, ..Number::plain("bool", 8, false) }),
            )],
            ("unique_ptr" | "shared_ptr", _) => vec![probe(".get()", Seen::Pointer)],
            ("pair", _) => template_arguments(record)
                .into_iter()
                .zip([".first", ".second"])
                .flat_map(|(ty, name)| {
                    probes_of(ty, subject, language)
                        .into_iter()
                        .map(move |inner| Probe { path: format!("{name}{}", inner.path), ..inner })
                })
                .collect(),
            _ => Vec::new(),
        };
    }
    let seen = leaves(ty, language, 4).into_iter().filter(|leaf| !leaf.is_in_union).map(|leaf| match leaf.kind {
        LeafKind::Number(number) => probe(&leaf.path, Seen::Number(number)),
        LeafKind::Bytes(_, length) => probe(&leaf.path, Seen::Bytes(length)),
        LeafKind::Pointer
            if Spot::new("", leaf.ty).is_text(language)
                && leaf.ty.target().is_some_and(Type::is_const)
                && leaf.path.is_empty() =>
        {
            probe("", Seen::Text)
        }
        LeafKind::Pointer => probe(&leaf.path, Seen::Pointer),
    });
    seen.collect()
}

/// The probes of a call. `function` is what the unit defines of `callable`.
pub fn probes<'a>(
    context: &'a Context<'a>,
    callable: &Callable<'a>,
    function: Option<&'a Defined<'a>>,
    arguments: &[(String, Shape, Type<'a>)],
    result: &Use,
) -> Vec<Probe> {
    let (language, survey, ty) = (context.language, context.survey, callable.result);
    let mut probes = match result {
        Use::Ignored => Vec::new(),
        Use::Object(kind, _, true) => probes_of(context.objects.0[*kind].ty, &Subject::Result, language),
        Use::Object(kind, ..) if callable.role == Kinship::Constructor => {
            probes_of(context.objects.0[*kind].ty, &Subject::Result, language)
        }
        Use::Object(..) => vec![Probe { subject: Subject::Result, path: String::new(), kind: Seen::Pointer }],
        Use::Variable(..) => probes_of(
            if matches!(ty.kind(language), Kind::Reference(_)) { ty.target().unwrap_or(ty) } else { ty },
            &Subject::Result,
            language,
        ),
    };
    for (index, (_, shape, ty)) in arguments.iter().enumerate().filter(|_| callable.role != Kinship::Destructor) {
        let Some(target) = ty.target().filter(|target| !target.is_const() && !ty.is_rvalue_reference()) else {
            continue;
        };
        match shape.pointee() {
            Some(Shape::Buffer(buffer)) => probes.push(Probe {
                subject: Subject::Argument(index),
                path: String::new(),
                kind: Seen::Buffer(buffer.element.clone()),
            }),
            Some(Shape::Fresh(fresh)) if matches!(fresh.making, Making::Row(..)) || fresh.ty == "std::stringstream" => {
            }
            Some(_) => probes.extend(probes_of(target, &Subject::Argument(index), language)),
            None => {}
        }
    }
    let written =
        function.into_iter().flat_map(|function| survey.flows_from(function)).flat_map(|flow| &flow.written_globals);
    for (name, ty) in written
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .filter_map(|symbol| super::places::variable(survey, symbol))
    {
        probes.extend(probes_of(ty, &Subject::Global(name), language).into_iter().take(16).filter(|_| !ty.is_const()));
    }
    probes.truncate(MOST_PROBES);
    probes
}
