//! What a function's instructions show: what it calls, reads, writes and compares, and how it uses its pointers.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Module, Symbol, mentions, name_at, pieces};

/// Where a pointer comes from.
#[derive(Clone, Debug, PartialEq)]
enum Root {
    /// The value of a parameter, by its name.
    Parameter(String),
    Global(String),
    /// A local variable's place.
    Local(String),
    Other,
}

/// A field of a structure: the structure's name, and the field's number.
pub type FieldId = (String, String);

#[derive(Clone, Debug)]
struct Origin {
    root: Root,
    field: Option<FieldId>,
}

/// How a pointer parameter is used.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// It is indexed, moved, or stored for later.
    pub is_array: bool,
    /// The functions to which it is passed, with the position.
    pub passed: Vec<(String, usize)>,
    /// The type of the first local variable that it is put into.
    pub converted: Option<u32>,
    /// The structure as which it is accessed.
    pub accessed: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// The names of the parameters by position, from 0.
    pub parameters: BTreeMap<usize, String>,
    pub usages: BTreeMap<String, Usage>,
    pub read_globals: BTreeSet<String>,
    /// The variables whose addresses it passes on, each with the callee.
    pub lent_globals: BTreeSet<(String, String)>,
    pub written_globals: BTreeSet<String>,
    pub loaded_fields: BTreeSet<FieldId>,
    pub stored_fields: BTreeSet<FieldId>,
    /// The first line that stores outside the function's own variables.
    pub first_store: Option<u32>,
    pub integers: BTreeSet<i64>,
    /// The bits of floating-point constants.
    pub reals: BTreeSet<u64>,
    /// Fixed addresses, with the width in bits at which each is read, or 0 for a block of registers.
    pub addresses: BTreeMap<u64, u32>,
    pub calls_pointers: bool,
    /// Whether it goes from a pointer to a header or a record that lies before it.
    pub steps_back: bool,
    /// The constant in its last `return` of one, which is usually that of success.
    pub last_result: Option<i64>,
}

/// The value in an operand such as `ptr noundef %p`.
pub fn value(operand: &str) -> &str {
    operand.rsplit(' ').next().unwrap_or_default()
}

/// An instruction as its result, its opcode and the rest.
pub fn split(line: &str) -> (&str, &str, &str) {
    let line = line.trim();
    let (result, rest) = line.split_once(" = ").filter(|_| line.starts_with('%')).unwrap_or(("", line));
    let (opcode, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    (result, opcode, rest)
}

fn real(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(bits) => u64::from_str_radix(bits, 16).ok(),
        None => text.parse().ok().filter(|_| text.contains('.')).map(f64::to_bits),
    }
}

struct Reader<'a> {
    module: &'a Module,
    flow: Flow,
    origins: FxHashMap<&'a str, Origin>,
    /// The parameter that each local variable holds.
    holds: FxHashMap<String, String>,
    /// The type of each local variable.
    types: FxHashMap<String, u32>,
}

impl Flow {
    pub fn of(module: &Module, function: &Symbol) -> Self {
        let (origins, holds, types) = Default::default();
        let mut reader = Reader { module, flow: Self::default(), origins, holds, types };
        let lines = || module.content(function).lines();
        lines()
            .filter(|line| line.contains("dbg_declare(") || line.contains("dbg.declare("))
            .for_each(|line| reader.declaration(line));
        lines().for_each(|line| reader.instruction(line));
        reader.flow
    }
}

impl<'a> Reader<'a> {
    fn declaration(&mut self, line: &'a str) {
        let operands = pieces(line.split_once("declare(").map_or("", |(_, rest)| rest));
        let [place, variable, ..] = operands[..] else { return };
        let Some(variable) = value(variable).strip_prefix('!').and_then(|id| self.module.node(id.parse().ok()?)) else {
            return;
        };
        match variable.number("arg") {
            Some(position) => {
                self.flow.parameters.insert(position as usize - 1, variable.name());
                self.holds.insert(value(place).into(), variable.name());
            }
            None => self.types.extend(variable.child("type").map(|ty| (value(place).into(), ty.id))),
        }
    }

    fn origin(&self, operand: &str) -> Origin {
        let global = mentions(operand).next().map(|name| Origin { root: Root::Global(name.into()), field: None });
        global
            .or_else(|| self.origins.get(value(operand)).cloned())
            .unwrap_or(Origin { root: Root::Other, field: None })
    }

    /// The usage of the parameter that an operand is, unchanged.
    fn usage(&mut self, operand: &str) -> Option<&mut Usage> {
        match self.origin(operand) {
            Origin { root: Root::Parameter(name), field: None } => Some(self.flow.usages.entry(name).or_default()),
            _ => None,
        }
    }

    fn instruction(&mut self, line: &'a str) {
        let (result, opcode, rest) = split(line);
        let source_line = self.module.line_of(line);
        self.addresses(opcode, rest);
        let operands = pieces(rest);
        let origin = match (opcode, &operands[..]) {
            ("alloca", _) => Some(Origin { root: Root::Local(result.into()), field: None }),
            ("load", [_, place, ..]) => self.load(result, place),
            ("getelementptr", [ty, base, indices @ ..]) => Some(self.offset(ty, base, indices)),
            ("bitcast", [operand, ..]) => operand.split(" to ").next().map(|from| self.origin(from)),
            _ => None,
        };
        self.origins.extend(origin.map(|origin| (result, origin)));
        match (opcode, &operands[..]) {
            ("store", [stored, place, ..]) => self.store(stored, place, source_line),
            ("call" | "invoke", _) => self.call(rest),
            ("icmp" | "fcmp" | "and" | "sub" | "urem" | "srem", [left, right, ..]) => {
                [left, right].into_iter().for_each(|one| self.constant(one))
            }
            ("i8" | "i16" | "i32" | "i64", [case, ..]) => self.constant(case),
            _ => {}
        }
    }

    fn constant(&mut self, operand: &str) {
        self.flow.integers.extend(value(operand).parse::<i64>());
        self.flow.reals.extend(real(value(operand)));
    }

    fn addresses(&mut self, opcode: &str, rest: &str) {
        for after in rest.split("inttoptr (i64 ").skip(1) {
            let Some(address) = name_at(after).0.parse::<u64>().ok().filter(|_| opcode != "icmp") else { continue };
            let ty = rest.trim_start_matches("volatile ").split([',', ' ']).next().unwrap_or_default();
            let is_direct = matches!(opcode, "load" | "store") && !rest.contains("getelementptr");
            let width = ty.strip_prefix('i').and_then(|bits| bits.parse().ok()).filter(|_| is_direct).unwrap_or(0);
            let known = self.flow.addresses.entry(address).or_insert(width);
            *known = width.min(*known);
        }
    }

    fn load(&mut self, result: &str, place: &str) -> Option<Origin> {
        let origin = self.origin(place);
        if let Root::Global(name) = &origin.root {
            self.flow.read_globals.insert(name.clone());
        }
        match (origin.root, origin.field) {
            (Root::Local(local), None) => {
                Some(Origin { root: Root::Parameter(self.holds.get(&local)?.clone()), field: None })
            }
            (Root::Local(_), _) | (_, None) => None,
            (_, Some(field)) => {
                // Every store to a bit-field loads its neighbours first.
                self.flow.loaded_fields.extend(Some(field).filter(|_| !result.starts_with("%bf.load")));
                None
            }
        }
    }

    fn offset(&mut self, ty: &str, base: &str, indices: &[&str]) -> Origin {
        let structure = ty.split_once('%').filter(|_| !ty.contains('[')).map(|(_, name)| name_at(name).0.to_owned());
        let is_moved = indices.first().is_some_and(|first| value(first) != "0");
        let step = indices.first().and_then(|first| value(first).parse::<i64>().ok()).unwrap_or(0);
        let is_subtracted =
            indices.first().is_some_and(|first| value(first).starts_with("%idx.neg")) && self.usage(base).is_some();
        self.flow.steps_back |= step < 0 && structure.is_some() || (step <= -4 || is_subtracted) && ty.ends_with("i8");
        if let Some(usage) = self.usage(base) {
            usage.is_array |= is_moved;
            usage.accessed = usage.accessed.take().or(structure.clone());
        }
        let index = indices.get(1).filter(|index| !index.starts_with('!')).map(|index| value(index).to_owned());
        let from = self.origin(base);
        Origin { root: from.root, field: structure.zip(index).or(from.field) }
    }

    fn store(&mut self, stored: &str, place: &str, line: Option<u32>) {
        let target = self.origin(place);
        if value(place) == "%retval" {
            self.flow.last_result = value(stored).parse().ok();
        }
        if let Root::Global(name) = self.origin(stored).root {
            self.flow.lent_globals.insert((name, String::new()));
        }
        if let (Root::Local(local), None) = (&target.root, &target.field) {
            if let Origin { root: Root::Parameter(name), field: None } = self.origin(stored) {
                let usage = self.flow.usages.entry(name.clone()).or_default();
                usage.converted = usage.converted.or(self.types.get(local).copied());
                self.holds.entry(local.clone()).or_insert(name);
            }
            return;
        }
        if let Some(usage) = self.usage(stored) {
            usage.passed.push((String::new(), 0));
        }
        match target.root {
            Root::Local(_) => return,
            Root::Global(name) => drop(self.flow.written_globals.insert(name)),
            _ => self.flow.stored_fields.extend(target.field),
        }
        self.flow.first_store = self.flow.first_store.into_iter().chain(line).min();
    }

    fn call(&mut self, rest: &str) {
        let opening = rest.match_indices(['@', '%']).find_map(|(at, sign)| {
            let (name, after) = name_at(&rest[at + 1..]);
            Some((if sign == "@" { name } else { "" }, after.strip_prefix('(')?))
        });
        let Some((callee, arguments)) = opening.filter(|(callee, _)| !callee.starts_with("llvm.dbg")) else { return };
        self.flow.calls_pointers |= callee.is_empty();
        for (position, argument) in pieces(arguments).into_iter().enumerate() {
            if let Some(usage) = self.usage(argument) {
                usage.passed.push((callee.into(), position));
            }
            if let Root::Global(name) = self.origin(argument).root {
                self.flow.lent_globals.insert((name.clone(), callee.into()));
                self.flow.written_globals.insert(name);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Flow, Module};

    /// Whether `f(char *data)` steps back, where `%own` is `data`, `%other` is another pointer and `%n` is a number.
    fn steps_back(step: &str) -> bool {
        let lines = [
            "define void @f(ptr noundef %data) {",
            "  %data.addr = alloca ptr, align 8",
            "  store ptr %data, ptr %data.addr, align 8",
            "    #dbg_declare(ptr %data.addr, !1, !DIExpression(), !2)",
            "  %own = load ptr, ptr %data.addr, align 8",
            "  %other = load ptr, ptr @cursor, align 8",
            "  %n = load i64, ptr @offset, align 8",
            "  %idx.neg = sub i64 0, %n",
            &format!("  %add.ptr = getelementptr inbounds {step}"),
            "  ret void",
            "}",
            "!1 = !DILocalVariable(name: \"data\", arg: 1)",
        ];
        let module = Module::parse(lines.join("\n"));
        Flow::of(&module, module.symbol("f").unwrap()).steps_back
    }

    #[test]
    fn a_step_back_to_a_header_is_told_from_other_steps() {
        for (source, step, expected) in [
            ("data - n", "i8, ptr %own, i64 %idx.neg", true),
            ("data - 8", "i8, ptr %own, i64 -8", true),
            ("(struct head *)data - 1", "%struct.head, ptr %own, i64 -1", true),
            ("data + n", "i8, ptr %own, i64 %n", false),
            ("data - 1", "i8, ptr %own, i64 -1", false),
            ("(int *)data - n", "i32, ptr %own, i64 %idx.neg", false),
            ("cursor - n", "i8, ptr %other, i64 %idx.neg", false),
        ] {
            assert_eq!(steps_back(step), expected, "{source}");
        }
    }
}
