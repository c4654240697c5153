//! The body of a stub, and the action that scripts it.
//!
//! A stub keeps to what its callee would: it stays inside the buffers that it is given, says that it has handled no
//! more than fits, and a clock never stands still.

use super::leaves::{Leaf, LeafKind, has_pointers, leaves};
use super::pairs::{Spot, lengths};
use super::shaper::{Context, Shaped, Shaper};
use super::slot::{Role, Slot};
use super::stubs::plain_code;
use super::survey::Survey;
use super::{Action, Deed, StubPlan};
use crate::ir::types::{Class, Kind, Number, Type, methods};
use crate::ir::{Node, Symbol};
use crate::outcome::Language;
use crate::test::{free_name, identifier};
use crate::unit::callable::{Callable, Role as Kinship};
use crate::unit::contract::Rule;
use crate::unit::words::{says, words};

const SCRIPT_LENGTH: usize = 8;
const MOST_OUTPUTS: usize = 24;

/// The body of one stub while it is written, with the slots of its script.
pub struct Body<'a> {
    shaper: Shaper<'a>,
    pub name: String,
    script: String,
    lines: Vec<String>,
    usual: u64,
    result: Option<(Number, Rule)>,
    outputs: Vec<usize>,
    has_bytes: bool,
    is_clock: bool,
}

fn is_clock(name: &str, result: &Number, parameters: &[Spot]) -> bool {
    let all = words(name);
    let is_timer = all.iter().any(|word| ["get", "timer", "current"].contains(&word.as_str()))
        && says(name, "time-unit")
        || all.contains(&"timer".into()) && says(name, "supplies");
    let takes_number = parameters.iter().any(|spot| spot.ty.target().is_none());
    result.class == Class::Integer
        && result.bits >= 16
        && (says(name, "clock") || is_timer)
        && !says(name, "not-clock")
        && !takes_number
}

impl<'a> Body<'a> {
    pub fn new(context: &'a Context<'a>, wanted: &str) -> Self {
        let is_taken = |name: &str| context.stubs.borrow().plans.iter().any(|known| known.name == name);
        let name = free_name(&identifier(wanted.trim_start_matches('_')), &is_taken);
        let script = format!("&shall_script_{name}");
        let shaper = Shaper::new(context, Survey::landmarks(context.survey.flows.values()));
        Self {
            shaper,
            lines: vec![format!("shall_called({script});")],
            name,
            script,
            usual: 0,
            result: None,
            outputs: Vec::new(),
            has_bytes: false,
            is_clock: false,
        }
    }

    fn cast(&self, number: &Number, value: &str) -> String {
        match number.class {
            Class::Real => format!("({}){value}", number.name),
            _ if number.name.is_empty() => format!("shall_whole({value})"),
            _ => format!("({})shall_whole({value})", number.name),
        }
    }

    /// Sets the numbers in an object from the script's outputs.
    fn outputs(&mut self, pointer: &str, ty: Type<'a>, rule: &Rule, limit: Option<&str>) {
        let is_settable = |leaf: &Leaf| !leaf.is_const && !leaf.is_in_union;
        for leaf in leaves(ty, self.shaper.language, 4).into_iter().filter(is_settable) {
            let place = crate::code::place(pointer, &leaf.path);
            match leaf.kind {
                LeafKind::Number(number) if self.outputs.len() < MOST_OUTPUTS => {
                    let rule = leaf.node.map_or(rule.clone(), |node| self.shaper.rule_of_field(&leaf.name, node, &[]));
                    let slot = self.shaper.number(Role::Value, "", number.clone(), &rule);
                    let usual = self.shaper.slots[slot].quantity(self.shaper.slots[slot].usual);
                    let output = format!("shall_output({}, {}, {usual})", self.script, self.outputs.len());
                    let value =
                        limit.map_or(output.clone(), |limit| format!("shall_at_most(shall_whole({output}), {limit})"));
                    self.lines.push(format!("    {place} = {};", self.cast(&number, &value)));
                    self.outputs.push(slot);
                }
                LeafKind::Bytes(number, length) => {
                    self.has_bytes = true;
                    self.lines.push(format!(
                        "    shall_fill({}, {place}, {});",
                        self.script,
                        length - usize::from(number.class == Class::Char)
                    ));
                    self.lines
                        .extend((number.class == Class::Char).then(|| format!("    {place}[{}] = 0;", length - 1)));
                }
                _ => {}
            }
        }
    }

    /// Reads and fills what the parameters point to. The result is the length that bounds the stub's result.
    fn parameters(&mut self, callable: &Callable<'a>, spots: &[Spot<'a>], names: &[String]) -> Option<String> {
        let (language, script) = (self.shaper.language, self.script.clone());
        let lengths = lengths(spots, language, false);
        let is_sender =
            says(&callable.short, "sends") && !says(&callable.short, "supplies") || says(&callable.short, "closes");
        let counts = spots
            .iter()
            .zip(names)
            .rfind(|(spot, _)| says(&spot.name, "length") && spot.ty.target().is_none() && spot.ty.record().is_none());
        let has_buffer = spots.iter().any(|spot| spot.ty.target().is_some_and(|target| target.record().is_none()));
        let limit = lengths
            .iter()
            .flatten()
            .last()
            .map(|&at| names[at].clone())
            .or(counts.filter(|_| has_buffer).map(|(_, name)| name.clone()));
        for ((spot, name), length) in spots.iter().zip(names).zip(&lengths) {
            let Some(target) = spot.ty.target().filter(|target| !matches!(target.kind(language), Kind::Function(_)))
            else {
                continue;
            };
            let is_reference = matches!(spot.ty.kind(language), Kind::Reference(_));
            let pointer = if is_reference { format!("&{name}") } else { name.clone() };
            let is_input = target.is_const()
                || is_sender
                    && !says(&spot.name, "supplies")
                    && !says(&spot.name, "length")
                    && !words(&spot.name).contains(&"out".into());
            // The callee may take over what it is given, unless that is only there to be read or filled.
            let may_keep = !is_reference
                && !target.is_const()
                && (is_input || length.is_none() && !matches!(target.kind(language), Kind::Number(_)));
            self.lines.extend((may_keep && self.shaper.context.allocates()).then(|| format!("shall_keep({name});")));
            // So may a queue take over what a message points to.
            let is_message = is_input
                && !is_reference
                && (has_pointers(target, language) || target.bytes() == 0 && length.is_none());
            let size = target.bytes().max(8);
            self.lines.extend(
                (is_message && self.shaper.context.allocates()).then(|| format!("shall_keep_within({name}, {size});")),
            );
            let is_row = matches!(target.kind(language), Kind::Void)
                || matches!(target.kind(language), Kind::Number(number) if matches!(number.class, Class::Char | Class::Integer));
            // A length may count bytes or elements, so only as many bytes are touched.
            let given = length.map(|at| format!("{0} > 0 ? (size_t){0} : 0", names[at]));
            if let Some(length) = given.or(spot.extent.map(|extent| extent.to_string())).filter(|_| is_row) {
                self.has_bytes |= !is_input;
                match (is_input, spot.is_text(language)) {
                    (true, true) => {}
                    (true, false) => self.lines.push(format!("shall_read({name}, {length});")),
                    (false, false) => self.lines.push(format!("shall_fill({script}, {name}, {length});")),
                    (false, true) => self.lines.push(format!("shall_fill_text({script}, {name}, {length});")),
                }
            } else if !is_input
                && length.is_none()
                && !target.is_volatile()
                && target.record().is_none_or(|record| self.is_output(callable, record, target))
            {
                let start = self.lines.len();
                self.store(spot, &pointer, target, limit.as_deref());
                if self.lines.len() > start {
                    self.lines.insert(start, if is_reference { "{".into() } else { format!("if ({name} != NULL) {{") });
                    self.lines.push("}".into());
                }
            }
        }
        limit
    }

    /// Whether a record is there to be filled in, and is not a handle that the callee looks after.
    fn is_output(&self, callable: &Callable, record: Node, ty: Type) -> bool {
        let is_plain = !has_pointers(ty, self.shaper.language)
            && !record.is("NonTrivial")
            && self.shaper.context.objects.find(record).is_none();
        let has_registers = leaves(ty, self.shaper.language, 1).iter().any(|leaf| leaf.ty.is_volatile());
        is_plain
            && !has_registers
            && (says(&callable.short, "supplies")
                || says(&callable.short, "clock")
                || callable.contract.mentions("out|filled|fills|receives"))
    }

    fn store(&mut self, spot: &Spot<'a>, pointer: &str, target: Type<'a>, limit: Option<&str>) {
        match target.kind(self.shaper.language) {
            Kind::Pointer(_) => {
                let ty = target.unqualified().spell(self.shaper.language).unwrap_or("void *".into());
                self.lines.extend(["    shall_doubt();".into(), format!("    *{pointer} = ({ty})shall_zeros(4096);")]);
            }
            Kind::Number(number) if number.class == Class::Char && !says(&spot.name, "character") => {
                self.lines.push(format!("    *{pointer} = 0;"))
            }
            // Without a length beside it, this one says how much room there is, and then how much was used.
            Kind::Number(_) if says(&spot.name, "length") && limit.is_none() => {
                self.lines.push("    shall_doubt();".into())
            }
            _ => {}
        }
        if !self.lines.last().is_some_and(|line| line.ends_with(" = 0;")) {
            self.outputs(pointer, target, &spot.rule, limit.filter(|_| says(&spot.name, "length")));
        }
    }

    pub fn number_result(&mut self, name: &str, number: Number, rule: Rule, spots: &[Spot], limit: Option<String>) {
        self.is_clock = is_clock(name, &number, spots);
        let value = match limit.filter(|_| number.class == Class::Integer) {
            _ if self.is_clock && number.is_signed => format!("(shall_now({}) & {})", self.script, number.range().1),
            _ if self.is_clock => format!("shall_now({})", self.script),
            Some(limit) => format!("shall_at_most(shall_result({}), {limit})", self.script),
            None if number.class == Class::Real => format!("shall_real({})", self.script),
            None => format!("shall_result({})", self.script),
        };
        self.lines.push(format!("return ({}){value};", number.name));
        let success = number.enumerators.iter().find(|(name, _)| says(name, "success")).or(number.enumerators.first());
        let mut slot = Slot::number(Role::Result, number.clone(), &rule, &Default::default());
        let is_good = number.class == Class::Bool && !says(name, "failure") && !says(name, "supplies")
            || words(name).iter().any(|word| ["ready", "done"].contains(&word.as_str()));
        slot.prefer(success.map_or(i128::from(is_good), |(_, value)| *value));
        self.usual = slot.usual;
        self.result = Some((number, rule));
    }

    fn pointer_result(
        &mut self,
        callable: &Callable<'a>,
        target: Type<'a>,
        spots: &[Spot],
        names: &[String],
    ) -> Shaped<()> {
        let (language, script) = (self.shaper.language, self.script.clone());
        let ty = self.shaper.spell(callable.result.unqualified())?;
        let is_reference = matches!(callable.result.kind(language), Kind::Reference(_));
        let sizes: Vec<_> = spots
            .iter()
            .zip(names)
            .filter(|(spot, _)| {
                spot.ty.target().is_none()
                    && spot.ty.record().is_none()
                    && (says(&spot.name, "length") || spot.name.is_empty())
            })
            .map(|(_, name)| format!("(size_t){name}"))
            .collect();
        if !is_reference {
            let rule = Rule {
                is_non_zero: callable
                    .contract
                    .mentions("never null|never returns null|non - null|not null|never fails|cannot fail"),
                ..Rule::default()
            };
            (self.usual, self.result) =
                (1, Some((Number { class: Class::Bool, ..Number::plain("int", 8, false) }, rule)));
            self.lines.push(format!("if (shall_result({script}) == 0) {{\n    return NULL;\n}}"));
        }
        let buffer = spots
            .iter()
            .zip(names)
            .find(|(spot, _)| spot.is_text(language) && spot.ty.target().is_some_and(|target| !target.is_const()));
        let value = match (target.kind(language), buffer) {
            _ if says(&callable.short, "allocates") && !sizes.is_empty() && !is_reference => {
                format!("shall_lend({})", sizes.join(" * "))
            }
            (Kind::Number(number), Some((_, name))) if number.class == Class::Char => name.clone(),
            (Kind::Number(number), None) if number.class == Class::Char && target.is_const() => {
                self.has_bytes = true;
                format!("shall_scripted_text({script})")
            }
            (Kind::Function(_), _) => "(shall_doubt(), NULL)".into(),
            (kind, _) => {
                let own = self.shaper.spell(target.unqualified())?;
                let size = if matches!(kind, Kind::Record(record) if !record.is("FwdDecl")) {
                    target.bytes() + 256
                } else {
                    4096
                };
                self.lines.push(format!("{own} *shall_object = ({own} *)shall_zeros({size});"));
                self.lines.extend(
                    (has_pointers(target, language) || target.record().is_some_and(|record| record.is("NonTrivial")))
                        .then(|| "shall_doubt();".into()),
                );
                self.outputs("shall_object", target.unqualified(), &Rule::default(), None);
                "shall_object".into()
            }
        };
        self.lines.push(if is_reference { format!("return *{value};") } else { format!("return ({ty}){value};") });
        Ok(())
    }

    /// Writes the body for a function, and gives the names of its parameters.
    pub fn write(&mut self, callable: &Callable<'a>, never_returns: bool) -> Shaped<Vec<String>> {
        let (language, unit, short) = (self.shaper.language, self.shaper.context.survey.unit, &callable.short);
        let spots = self.shaper.spots(callable);
        let name_of = |(index, spot): (usize, &Spot)| match spot.name.trim_start_matches('_') {
            "" => format!("argument_{}", index + 1),
            name if name == spot.name => name.to_owned(),
            name => format!("{name}_"),
        };
        let names: Vec<_> = spots.iter().enumerate().map(name_of).collect();
        // A project's own `assert` often ends in a function that is not marked as never returning.
        let (is_void, is_assertion) = (
            matches!(callable.result.kind(language), Kind::Void),
            words(short).iter().any(|word| word.starts_with("assert")),
        );
        let is_condition = |spot: &&Spot| says(&spot.name, "condition") && spot.ty.target().is_none();
        let is_fatal = says(short, "stops") && words(short).len() <= 2 && !words(short).ends_with(&["abort".into()])
            || is_assertion && (says(short, "failed") || spots.iter().any(|spot| spot.name == "line"));
        if is_assertion && spots.first().filter(is_condition).is_some() {
            self.lines.push(format!("if (!{}) {{\n    shall_stop(\"fails an assertion\");\n}}", names[0]));
        } else if never_returns || is_void && is_fatal {
            self.lines.push(format!("shall_stop(\"calls {}\");", self.name));
            return Ok(names);
        }
        if says(short, "interrupts") && says(short, "unmasks") {
            self.lines.insert(0, "shall_mask(-1);".into());
        } else if says(short, "interrupts") && says(short, "masks") {
            self.lines.push("shall_mask(1);".into());
        }
        self.lines.extend(says(short, "compares").then(|| "shall_doubt();".into()));
        let freed = spots
            .iter()
            .zip(&names)
            .rfind(|(spot, _)| spot.ty.target().is_some_and(|target| matches!(target.kind(language), Kind::Void)));
        let limit = match freed.filter(|_| says(short, "frees")) {
            Some((_, name)) => {
                self.lines.push(format!("shall_take_back({name});"));
                None
            }
            None => self.parameters(callable, &spots, &names),
        };
        if let Some(class) = callable.this.and_then(Type::target).filter(|_| callable.role == Kinship::Constructor) {
            let is_defined = |method: &Node| {
                method.field("linkageName").and_then(|name| unit.module.symbol(name)).is_some_and(Symbol::is_defined)
            };
            self.lines.push(format!("__builtin_memset((void *)shall_this, 0, {});", class.bytes()));
            self.lines.extend(
                class
                    .record()
                    .is_some_and(|record| {
                        methods(record).iter().any(|method| is_defined(method) || method.is("Virtual"))
                    })
                    .then(|| "shall_doubt();".into()),
            );
        }
        match callable.result.kind(language) {
            Kind::Void => {}
            Kind::Number(number) => {
                self.number_result(short, number, callable.contract.rule("return", &[], &unit.constants), &spots, limit)
            }
            Kind::Pointer(target) | Kind::Reference(target) => self.pointer_result(callable, target, &spots, &names)?,
            _ => {
                let ty = self.shaper.spell(callable.result.unqualified())?;
                self.lines.push(format!("{ty} shall_object{};", if language == Language::C { " = {0}" } else { "{}" }));
                self.lines.extend(has_pointers(callable.result, language).then(|| "shall_doubt();".into()));
                self.outputs("&shall_object", callable.result.unqualified(), &Rule::default(), None);
                self.lines.push("return shall_object;".into());
            }
        }
        Ok(names)
    }

    pub fn text(&self, head: &str) -> String {
        // The outputs are indented for the `if` that they usually stand in.
        let lines = self.lines.iter().map(|line| if line.contains("shall_object") { line.trim_start() } else { line });
        format!("{head} {{\n{}}}\n", crate::code::indented(&lines.collect::<Vec<_>>().join("\n")))
    }

    fn script(mut self, stub: usize) -> Option<Action> {
        if self.is_clock {
            let bits = self.result.as_ref().map_or(32, |(number, _)| number.bits - u32::from(number.is_signed)).min(32);
            for most in [(1i128 << bits) - 1, (1 << (bits - 4)).min(1 << 21)] {
                let slot = self.shaper.number(
                    Role::Choice,
                    "",
                    Number::plain("unsigned long long", 64, false),
                    &Rule::default(),
                );
                self.shaper.slots[slot]
                    .hints
                    .extend([1000, 100_000, most - 5, most - 100].map(|hint| hint.max(0) as u64));
                self.shaper.slots[slot].confine(slot as i128, most);
                self.shaper.slots[slot].prefer(0);
            }
            return Some(self.shaper.action(Deed::Clock(stub)));
        }
        let (mut results, mut count) = (Vec::new(), None);
        if let Some((number, rule)) = self.result.take() {
            count = Some(self.shaper.add(Slot::choice(Role::Choice, 1, SCRIPT_LENGTH as i128, 1)));
            for _ in 0..SCRIPT_LENGTH {
                let slot = self.shaper.number(Role::Result, "", number.clone(), &rule);
                let own = &mut self.shaper.slots[slot];
                let named = || number.enumerators.iter().map(|(_, value)| *value);
                if !own.is_real() {
                    own.confine(
                        named().min().unwrap_or(if says(&self.name, "unsigned-result") { 0 } else { i128::MIN }),
                        named().max().unwrap_or(i128::MAX),
                    );
                }
                own.usual = self.usual;
                results.push(slot);
            }
        }
        let byte = Number::plain("unsigned char", 8, false);
        let bytes = self
            .has_bytes
            .then(|| self.shaper.add(Slot::bytes(byte, 300, false, None, &self.shaper.landmarks.clone())));
        (!self.shaper.slots.is_empty())
            .then(|| self.shaper.action(Deed::Script { stub, count, results, outputs: self.outputs, bytes }))
    }

    pub fn finish(self, signature: String, symbol: Option<&Symbol>, code: String) {
        let (context, name) = (self.shaper.context, self.name.clone());
        let usual = self.result.as_ref().map_or(0.0, |(number, rule)| {
            Slot::number(Role::Result, number.clone(), rule, &Default::default()).quantity(self.usual)
        });
        let plan = StubPlan {
            script: format!("static shall_stub shall_script_{name} = {{\"{name}\", {usual}}};\n"),
            plain_code: symbol.map(|symbol| plain_code(symbol, &name, context.language)).unwrap_or_default(),
            symbol: symbol.map(|symbol| symbol.name.clone()),
            is_clock: self.is_clock,
            supplies: says(&name, "supplies") && !says(&name, "status"),
            has_result: self.result.is_some(),
            has_data: !self.outputs.is_empty() || self.has_bytes,
            name,
            signature,
            code,
        };
        let script = self.script(context.stubs.borrow().plans.len());
        let mut stubs = context.stubs.borrow_mut();
        stubs.plans.push(plan);
        stubs.scripts.extend(script);
    }
}
