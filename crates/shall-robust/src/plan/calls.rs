//! The actions that call the unit's functions, directly or as interrupts.

use super::classes::constructors;
use super::leaves::has_pointers;
use super::objects::{Maker, is_linked, real_types};
use super::order;
use super::pairs::Spot;
use super::probes::probes;
use super::shaper::{Context, Shaped, Shaper};
use super::slot::{Role, Slot};
use super::survey::{Defined, Survey};
use super::{Action, Call, Deed, Excuse, Plan, Shape, Traits, Use};
use crate::ir::types::{Kind, Number, Type};
use crate::outcome::Language;
use crate::unit::callable::{Callable, Role as Kinship};
use crate::unit::words::is_library;

/// The number of a call that belongs to no function of the unit, such as that of an implicit constructor.
pub const NO_FUNCTION: usize = usize::MAX;
const VARIABLE_ARGUMENTS: usize = 8;

struct Builder<'a> {
    shaper: Shaper<'a>,
    callable: &'a Callable<'a>,
    function: Option<(usize, &'a Defined<'a>)>,
    made: Option<(usize, Maker)>,
    /// The slot that says which object is made.
    made_slot: Option<usize>,
}

impl<'a> Builder<'a> {
    fn spots(&self) -> Vec<Spot<'a>> {
        let (survey, mut spots) = (self.shaper.context.survey, self.shaper.spots(self.callable));
        let Some((_, function)) = self.function else { return spots };
        let lengths = super::pairs::lengths(&spots, survey.language, false);
        for (index, (spot, ty)) in spots.iter_mut().zip(real_types(survey, function)).enumerate() {
            let (usage, _) = survey.usage(&function.symbol.name, &spot.name, 0);
            let is_state = ty
                .target()
                .and_then(Type::record)
                .is_some_and(|record| self.shaper.context.objects.find(record).is_some());
            // With a length, `void *` is so many bytes, whatever the function takes them for.
            spot.ty = if lengths[index].is_none() || is_state { ty } else { spot.ty };
            (spot.is_indexed, spot.is_passed) = (Some(usage.is_array), !usage.passed.is_empty());
            // Clang marks what an attribute says is not null.
            let is_attributed = function
                .symbol
                .head
                .split([',', ')'])
                .any(|piece| piece.contains(" nonnull") && piece.ends_with(&format!("%{}", spot.name)));
            spot.rule.is_non_null |= is_attributed || self.callable.short == "shall_unit_main";
        }
        spots
    }

    fn arguments(&mut self) -> Shaped<Vec<(String, Shape, Type<'a>)>> {
        let mut spots = self.spots();
        let mut arguments = Vec::new();
        if let Some(this) = self.callable.this.filter(|_| self.callable.role != Kinship::Constructor) {
            let class = this.target().unwrap_or(this);
            let shape = match class.record().and_then(|record| self.shaper.context.objects.find(record)) {
                Some(kind) => self.shaper.shared(kind),
                None => self.shaper.single(&Spot::new("object", this), class.unqualified(), 0)?,
            };
            arguments.push(("this".to_owned(), shape, this));
        }
        if self.callable.is_variadic {
            self.shaper.longest_text = VARIABLE_ARGUMENTS;
            self.shaper.excuse_all(Excuse::Variadic);
        }
        let receiver = match self.made {
            Some((kind, Maker::Through(index))) => Some((kind, index, spots.remove(index))),
            _ => None,
        };
        let first = arguments.len();
        for (spot, shape) in spots.iter().zip(self.shaper.group(&spots, 0, false)) {
            arguments.push((
                spot.name.clone(),
                shape.unwrap_or_else(|| Err("it has a parameter of an unknown kind".into()))?,
                spot.ty,
            ));
        }
        if let Some((kind, index, spot)) = receiver {
            let slot = self.shaper.add(Slot::choice(Role::Null(2), 0, 2, 0));
            self.shaper.nulls.push((slot, spot.rule.is_non_null, false));
            self.made_slot = Some(slot);
            arguments.insert(first + index, (spot.name, Shape::Receiver(kind, slot), Type(None)));
        }
        if let Some((_, Maker::InPlace(index))) = self.made {
            let shape = &arguments[if index == usize::MAX { 0 } else { first + index }].1;
            let shape = if let Shape::Expression(_, inner) = shape { inner.first().unwrap_or(shape) } else { shape };
            self.made_slot = if let Shape::Shared(_, slot) = shape { Some(*slot) } else { None };
        }
        if self.callable.is_variadic {
            let choice = self.shaper.add(Slot::choice(Role::Choice, 0, 1, 0));
            for _ in 0..VARIABLE_ARGUMENTS {
                let slot = self.shaper.number(Role::Value, "", Number::plain("int", 32, true), &Default::default());
                arguments.push((String::new(), Shape::Variadic(choice, slot), Type(None)));
            }
        }
        // Nothing says whether a node is in the list that comes with it.
        let records = || spots.iter().filter_map(|spot| spot.ty.target()?.record());
        let has_state = records().count() > 1
            || self.function.is_some_and(|(_, function)| !self.shaper.context.survey.variables(function).is_empty());
        if records().any(is_linked) && (has_state || self.callable.this.is_some()) {
            self.shaper.excuse_all(Excuse::Inconsistent);
        }
        Ok(arguments)
    }

    fn form(&mut self, count: usize) -> Shaped<String> {
        let callable = self.callable;
        let class = callable.this.and_then(Type::target);
        let first = usize::from(matches!(callable.role, Kinship::Method | Kinship::Destructor));
        let list = (first..count).map(|index| format!("${index}")).collect::<Vec<_>>().join(", ");
        let twins =
            self.shaper.context.survey.defined.iter().filter(|other| other.callable.name == callable.name).count();
        Ok(match (callable.role, class) {
            (Kinship::Constructor, Some(class)) => format!("new {}({list})", self.shaper.concrete(class)?),
            (Kinship::Destructor, _) => "delete $0".into(),
            (Kinship::Method, Some(class)) => {
                let object = if class.is_const() && twins > 1 {
                    format!("static_cast<{} *>($0)", self.shaper.spell(class)?)
                } else {
                    "$0".into()
                };
                format!("{object}->{}({list})", callable.short)
            }
            // In brackets, a name is not taken for a macro.
            _ if self.shaper.context.survey.unit.constants.is_macro(&callable.name) => {
                format!("({})({list})", callable.name)
            }
            _ => format!("{}({list})", callable.name),
        })
    }

    fn result(&mut self) -> Use {
        let (ty, language) = (self.callable.result, self.shaper.language);
        if let Some((kind, how @ (Maker::Pointer | Maker::Value | Maker::Constructor))) = self.made {
            let slot = self.shaper.add(Slot::choice(Role::Choice, 0, 1, 0));
            self.made_slot = Some(slot);
            return Use::Object(kind, slot, how == Maker::Value);
        }
        let allocates = self.shaper.context.allocates();
        let declared = || ty.unqualified().declare("$", language);
        let (declaration, keeper) = match ty.kind(language) {
            Kind::Void | Kind::Other => (None, None),
            Kind::Pointer(target) => (
                declared(),
                (allocates && !matches!(target.kind(language), Kind::Function(_))).then_some("shall_keep($);"),
            ),
            Kind::Reference(_) => (Some("auto &&$".into()), None),
            Kind::Record(_) => (
                if language == Language::Cpp { Some("auto $".into()) } else { declared() },
                (allocates && has_pointers(ty, language)).then_some("shall_keep_within(&$, sizeof $);"),
            ),
            _ => (declared(), None),
        };
        declaration.map_or(Use::Ignored, |declaration| Use::Variable(declaration, keeper))
    }

    /// Adds the guards on null pointers and on who may call the function.
    fn excuses(&mut self) {
        let (survey, shaper) = (self.shaper.context.survey, &mut self.shaper);
        let is_null = |slot: usize| format!("(shall_v[{slot}] == {})", shaper.slots[slot].most);
        let bits: Vec<_> = shaper
            .nulls
            .iter()
            .take(16)
            .enumerate()
            .map(|(bit, (slot, ..))| format!("{} << {bit}", is_null(*slot)))
            .chain(["0".into()])
            .collect();
        let mut first =
            vec![format!("unsigned shall_nulls = {};", bits.join(" | ")), "shall_begin_call(shall_nulls);".into()];
        let is_internal = !self.callable.is_public;
        for &(slot, is_forbidden, is_callback) in &shaper.nulls {
            first.extend(is_forbidden.then(|| Excuse::Precondition.when(&is_null(slot))));
            first.extend(is_internal.then(|| Excuse::Internal.when(&is_null(slot))));
            first.extend(
                (!is_callback)
                    .then(|| format!("if {} shall_excuse_later({});", is_null(slot), Excuse::Inconsistent as u32)),
            );
        }
        let is_called =
            self.function.is_some_and(|(_, function)| survey.is_called(function) && !order::is_handler(function));
        first.extend((is_internal && (is_called || self.callable.this.is_some())).then(|| Excuse::Internal.when("1")));
        let steps_back =
            self.function.is_some_and(|(_, function)| survey.flows_from(function).any(|flow| flow.steps_back));
        first.extend(
            (steps_back && self.callable.parameters.iter().any(|one| has_pointers(one.ty, survey.language)))
                .then(|| "shall_marks |= SHALL_STEPS_BACK;".into()),
        );
        shaper.guards.splice(0..0, first);
        if self.callable.contract.is_vague(&self.callable.names()) {
            shaper.excuse_all(Excuse::Precondition);
        }
        // An address that is only handed to a stub does no harm, but a missing table of virtual functions does.
        let is_used = |function: &'a Defined<'a>, symbol: &str| {
            symbol.starts_with("_Z")
                || survey.flows_from(function).any(|flow| {
                    flow.read_globals.contains(symbol)
                        || flow.lent_globals.iter().any(|(global, callee)| {
                            global == symbol && survey.missing.iter().all(|missing| missing.name != *callee)
                        })
                })
        };
        if self.function.is_some_and(|(_, function)| {
            function.reach.iter().any(|symbol| super::places::is_made_up(survey, symbol) && is_used(function, symbol))
        }) {
            shaper.excuse_all(Excuse::MadeUp);
        }
    }

    fn build(mut self) -> Shaped<(Shaper<'a>, Call)> {
        let arguments = self.arguments()?;
        let (form, result) = (self.form(arguments.len())?, self.result());
        let function = self.function.map(|(_, function)| function);
        let probes = probes(self.shaper.context, self.callable, function, &arguments, &result);
        self.excuses();
        let made = self.made.map(|(kind, _)| kind).zip(self.made_slot);
        let after = order::books(&mut self.shaper, self.function, made, &result);
        if self.shaper.slots.len() > 500 {
            return Err("its arguments have too many parts".into());
        }
        let arguments = arguments.into_iter().map(|(name, shape, _)| (name, shape)).collect();
        Ok((
            self.shaper,
            Call {
                function: self.function.map_or(NO_FUNCTION, |(index, _)| index),
                form,
                arguments,
                result,
                probes,
                after,
            },
        ))
    }
}

impl Shape {
    /// The object or buffer that this is a pointer or a reference to.
    pub fn pointee(&self) -> Option<&Self> {
        match self {
            Self::Buffer(_) | Self::Fresh(_) | Self::Shared(..) => Some(self),
            Self::Nullable(_, _, inner) => inner.pointee(),
            Self::Expression(form, inner) if form == "*$0" => inner[0].pointee(),
            _ => None,
        }
    }
}

fn call_of<'a>(context: &'a Context<'a>, index: usize) -> Shaped<(Shaper<'a>, Call)> {
    let function = &context.survey.defined[index];
    if function
        .reach
        .iter()
        .any(|symbol| symbol.starts_with("_Z") && is_library(symbol, "runtime") && is_library(symbol, "outside"))
    {
        return Err("it uses files or threads through the C++ library, which tests must not".into());
    }
    let mut shaper = Shaper::new(context, Survey::landmarks(context.survey.flows_from(function)));
    shaper.contract = Some(&function.callable.contract);
    Builder {
        shaper,
        callable: &function.callable,
        function: Some((index, function)),
        made: context.objects.made_by(index),
        made_slot: None,
    }
    .build()
}

/// Makes a call of a handler into an interrupt, if its arguments are numbers and at most one shared object.
fn interrupt<'a>(context: &'a Context<'a>, index: usize) -> Option<Action> {
    let (mut shaper, mut call) = call_of(context, index).ok()?;
    let is_plain = |(_, shape): &(String, Shape)| matches!(shape, Shape::Number(_) | Shape::Shared(..));
    if !call.arguments.iter().all(is_plain) || shaper.shared.len() > 1 {
        return None;
    }
    shaper.shared.clone().into_iter().for_each(|(_, slot)| shaper.slots[slot] = Slot::choice(Role::Choice, 0, 1, 0));
    let nth = shaper.add(Slot::choice(Role::Choice, 1, 12, 1));
    shaper.guards.push("shall_marks |= SHALL_INTERRUPTED;".into());
    // Assembly and registers can mask interrupts unseen.
    if context.survey.unit.group.skips_assembly || context.survey.flows.values().any(|flow| !flow.addresses.is_empty())
    {
        shaper.excuse(Excuse::Masked, "1");
    }
    (call.result, call.probes) = (Use::Ignored, Vec::new());
    Some(shaper.action(Deed::Interrupt(nth, call)))
}

/// The constructors and destructors that a class needs and the unit does not define.
fn implicit<'a>(context: &'a Context<'a>, kind: usize) -> Vec<Action> {
    let (object, mut actions) = (&context.objects.0[kind], Vec::new());
    let defined = |role| {
        context.survey.defined.iter().any(|function| {
            function.callable.role == role
                && function
                    .callable
                    .this
                    .and_then(Type::target)
                    .and_then(Type::record)
                    .is_some_and(|record| record.id == object.record.id)
        })
    };
    let call = |form: String, arguments, result, after| {
        Deed::Call(Call { function: NO_FUNCTION, form, arguments, result, probes: Vec::new(), after })
    };
    let is_defined = |method: &crate::ir::Node| {
        context
            .survey
            .defined
            .iter()
            .any(|function| function.node.child("declaration").is_some_and(|own| own.id == method.id))
    };
    let others: Vec<_> =
        constructors(object.record).into_iter().filter(|method| !is_defined(method)).map(Some).collect();
    for method in if constructors(object.record).is_empty() { vec![None] } else { others }.into_iter().take(3) {
        let mut shaper = Shaper::new(context, Survey::landmarks(context.survey.flows.values()));
        let spots =
            method.map(|method| shaper.spots(&Callable::of(context.survey.unit, method, None))).unwrap_or_default();
        method.into_iter().for_each(|method| super::stubs::constructor(context, method));
        let shapes = shaper.group(&spots, 1, false).into_iter().flatten().collect::<Shaped<Vec<_>>>();
        let (Ok(shapes), Ok(class)) = (shapes, shaper.concrete(object.ty)) else { continue };
        let slot = shaper.add(Slot::choice(Role::Choice, 0, 1, 0));
        let form = format!(
            "new {class}({})",
            (0..shapes.len()).map(|index| format!("${index}")).collect::<Vec<_>>().join(", ")
        );
        let arguments = spots.iter().map(|spot| spot.name.clone()).zip(shapes).collect();
        shaper.guards.insert(0, "unsigned shall_nulls = 0;".into());
        actions.push(shaper.action(call(
            form,
            arguments,
            Use::Object(kind, slot, false),
            vec![order::set_state(kind, slot, "SHALL_READY")],
        )));
    }
    if !defined(Kinship::Destructor) && has_pointers(object.ty, context.language) {
        let mut shaper = Shaper::new(context, Default::default());
        let this = shaper.shared(kind);
        actions.push(shaper.action(call("delete $0".into(), vec![("this".into(), this)], Use::Ignored, Vec::new())));
    }
    actions
}

pub fn add<'a>(context: &'a Context<'a>, plan: &mut Plan) {
    let survey = context.survey;
    for (index, function) in survey.defined.iter().enumerate() {
        let mut traits = Traits {
            returns_pointer: has_pointers(function.callable.result, context.language)
                || function.callable.parameters.iter().any(|one| one.ty.target().and_then(Type::target).is_some()),
            first_store: survey.flow(function).first_store,
            samples: survey.samples(function, plan.functions[index].last_line),
            ..Traits::default()
        };
        match call_of(context, index) {
            Ok((shaper, call)) => {
                traits.forbids_null = shaper.nulls.iter().any(|(_, is_forbidden, _)| *is_forbidden);
                traits.has_limits =
                    shaper.has_limits || function.callable.contract.is_vague(&function.callable.names());
                plan.actions.push(shaper.action(Deed::Call(call)));
            }
            Err(reason) => plan.functions[index].unharnessed = Some(reason),
        }
        plan.traits.push(traits);
        plan.actions.extend(order::is_handler(function).then(|| interrupt(context, index)).flatten());
        // Without this, C gives a function that is only `inline` no body to call.
        let is_inline = function.symbol.has("available_externally") && context.language == Language::C;
        plan.definitions.extend(is_inline.then(|| format!("extern __typeof__({0}) {0};\n", function.callable.name)));
    }
    let classes = (0..context.objects.0.len()).filter(|&kind| context.objects.0[kind].is_class);
    plan.actions.extend(classes.flat_map(|kind| implicit(context, kind)));
}
