//! Reads the LLVM assembly that Clang makes of a unit.
//!
//! Its debug information has every type with all names resolved, and its instructions show what each function calls,
//! compares and stores. For a C++ file it is a fortieth of the size of Clang's syntax tree in JSON.

pub mod flow;
pub mod types;

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

/// A function or a variable of the module.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    /// The line that introduces it.
    pub head: String,
    /// Its debug information.
    pub info: Option<u32>,
    /// Where the instructions of a defined function lie in the text.
    pub body: Option<Range<usize>>,
    pub is_function: bool,
    pub never_returns: bool,
}

impl Symbol {
    /// Whether a keyword, such as a linkage, stands before its name or its type.
    pub fn has(&self, keyword: &str) -> bool {
        self.head.split(' ').take(9).any(|word| word == keyword)
    }

    pub fn is_defined(&self) -> bool {
        if self.is_function { self.body.is_some() } else { !self.has("external") && !self.has("extern_weak") }
    }
}

pub struct Module {
    pub text: String,
    pub symbols: Vec<Symbol>,
    by_name: FxHashMap<String, usize>,
    nodes: FxHashMap<u32, Range<usize>>,
}

/// A node of metadata.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    module: &'a Module,
    pub id: u32,
    text: &'a str,
}

/// The name that `text` begins with, after its `@` or `%`, and the rest.
pub fn name_at(text: &str) -> (&str, &str) {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"_.$-".contains(c)).unwrap_or(text.len())),
    }
}

/// The symbols that a piece of assembly mentions.
pub fn mentions(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('@').map(|(at, _)| name_at(&text[at + 1..]).0)
}

/// The node that is attached to a line as `!dbg`.
fn attached(line: &str) -> Option<u32> {
    name_at(line.rsplit_once("!dbg !")?.1).0.parse().ok()
}

/// The pieces between those commas that are outside all brackets and quotes, up to an unmatched closing bracket.
pub fn pieces(text: &str) -> Vec<&str> {
    let (mut found, mut depth, mut start, mut is_quoted) = (Vec::new(), 0, 0, false);
    let mut end = text.len();
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' if depth == 0 => {
                end = at;
                break;
            }
            b')' | b']' | b'}' | b'>' => depth -= 1,
            b',' if depth == 0 => found.push(text[std::mem::replace(&mut start, at + 1)..at].trim()),
            _ => {}
        }
    }
    found.extend(Some(text[start..end].trim()).filter(|last| !last.is_empty()));
    found
}

/// The bytes of a string, in which LLVM writes `\0A` for a line break.
pub fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, after)) = rest.split_once('\\') {
        let code = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([code.unwrap_or(b'\\')]));
        rest = after.get(if code.is_some() { 2 } else { 1 }..).unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    bytes
}

impl Module {
    pub fn parse(text: String) -> Self {
        let (mut symbols, mut nodes) = (Vec::<Symbol>::new(), FxHashMap::default());
        let (mut at, mut previous) = (0, "");
        for line in text.split_inclusive('\n') {
            let (start, end) = (at, at + line.len());
            at = end;
            let is_function = line.starts_with("define ") || line.starts_with("declare ");
            if let Some((id, _)) = line.strip_prefix('!').and_then(|rest| rest.split_once(" = ")) {
                nodes.extend(id.parse().ok().map(|number: u32| (number, start + id.len() + 4..end)));
            } else if is_function || line.starts_with('@') {
                symbols.push(Symbol {
                    name: mentions(line).next().unwrap_or_default().to_owned(),
                    head: line.trim_end().to_owned(),
                    info: attached(line),
                    body: line.starts_with("define ").then_some(end..end),
                    is_function,
                    never_returns: previous.starts_with("; Function Attrs:") && previous.contains(" noreturn"),
                });
            } else if let Some(body) =
                symbols.last_mut().and_then(|last| last.body.as_mut()).filter(|_| line.starts_with('}'))
            {
                body.end = start;
            }
            previous = line;
        }
        let by_name = symbols.iter().enumerate().map(|(index, symbol)| (symbol.name.clone(), index)).collect();
        Self { text, symbols, by_name, nodes }
    }

    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.by_name.get(name).map(|&index| &self.symbols[index])
    }

    /// The instructions of a function, or the initial value of a variable.
    pub fn content<'a>(&'a self, symbol: &'a Symbol) -> &'a str {
        match &symbol.body {
            Some(body) => &self.text[body.clone()],
            None if symbol.is_function || symbol.head.contains(" c\"") && !symbol.head.contains('{') => "",
            None => &symbol.head[1..],
        }
    }

    pub fn node(&self, id: u32) -> Option<Node<'_>> {
        let text = self.text[self.nodes.get(&id)?.clone()].trim_end();
        Some(Node { module: self, id, text: text.strip_prefix("distinct ").unwrap_or(text) })
    }

    pub fn info(&self, symbol: &Symbol) -> Option<Node<'_>> {
        let node = self.node(symbol.info?)?;
        if symbol.is_function { Some(node) } else { node.child("var") }
    }

    /// All nodes of one kind, in order.
    pub fn all(&self, kind: &str) -> Vec<Node<'_>> {
        let mut found: Vec<_> =
            self.nodes.keys().filter_map(|&id| self.node(id)).filter(|node| node.kind() == kind).collect();
        found.sort_by_key(|node| node.id);
        found
    }

    /// The source line of an instruction.
    pub fn line_of(&self, instruction: &str) -> Option<u32> {
        Some(self.node(attached(instruction)?)?.line()).filter(|&line| line > 0)
    }
}

impl<'a> Node<'a> {
    pub fn kind(self) -> &'a str {
        name_at(self.text.strip_prefix('!').unwrap_or_default()).0
    }

    pub fn field(self, key: &str) -> Option<&'a str> {
        let value = |(at, _): (usize, &str)| {
            let rest = self.text[at + key.len()..].strip_prefix(": ")?;
            self.text[..at].ends_with(['(', ' ']).then_some(rest)
        };
        let rest = self.text.match_indices(key).find_map(value)?;
        Some(match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => rest.split([',', ')']).next()?,
        })
    }

    /// The tag, without its `DW_TAG_`.
    pub fn tag(self) -> &'a str {
        self.field("tag").and_then(|tag| tag.strip_prefix("DW_TAG_")).unwrap_or_default()
    }

    pub fn name(self) -> String {
        String::from_utf8_lossy(&unescape(self.field("name").unwrap_or_default())).into_owned()
    }

    pub fn number(self, key: &str) -> Option<i128> {
        self.field(key)?.parse().ok()
    }

    pub fn line(self) -> u32 {
        self.number("line").unwrap_or(0) as u32
    }

    /// Whether it has a flag, named without its `DIFlag` or `DISPFlag`.
    pub fn is(self, flag: &str) -> bool {
        let flags = ["flags", "spFlags"].into_iter().filter_map(|key| self.field(key)).flat_map(|all| all.split(" | "));
        flags.filter_map(|one| one.split_once("Flag")).any(|(_, name)| name == flag)
    }

    fn follow(self, reference: &str) -> Option<Self> {
        self.module.node(reference.strip_prefix('!')?.parse().ok()?)
    }

    pub fn child(self, key: &str) -> Option<Self> {
        self.follow(self.field(key)?)
    }

    /// The items of the list under `key`. A `null` stays in its place.
    pub fn list(self, key: &str) -> Vec<Option<Self>> {
        let items = self.child(key).and_then(|list| list.text.strip_prefix("!{")).map(pieces).unwrap_or_default();
        items.into_iter().map(|item| self.follow(item)).collect()
    }

    /// The file in which it is declared, as the compiler spelt it.
    pub fn path(self) -> Option<PathBuf> {
        let file = self.child("file")?;
        let text = |key| String::from_utf8_lossy(&unescape(file.field(key).unwrap_or_default())).into_owned();
        Some(Path::new(&text("directory")).join(text("filename")))
    }

    /// Its name with those of the namespaces and classes around it. What is local to a function has none.
    pub fn qualified(self) -> Option<String> {
        let outer = match self.child("scope") {
            Some(scope) if matches!(scope.kind(), "DINamespace" | "DICompositeType") => scope.qualified()?,
            Some(scope) if matches!(scope.kind(), "DISubprogram" | "DILexicalBlock") => return None,
            _ => String::new(),
        };
        let name = self.name();
        match (self.kind() == "DINamespace", outer.is_empty()) {
            (true, _) if name.is_empty() || self.field("exportSymbols").is_some() && name.starts_with("__") => {
                Some(outer)
            }
            _ if name.is_empty() => None,
            (_, true) => Some(name),
            (_, false) => Some(format!("{outer}::{name}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Module, pieces, unescape};

    #[test]
    fn metadata_is_read_by_field() {
        let text = "!1 = !DINamespace(name: \"geo\", scope: null)\n\
                    !2 = distinct !DICompositeType(tag: DW_TAG_class_type, name: \"V<int, 2>\", scope: !1, line: 7, \
                    flags: DIFlagFwdDecl | DIFlagNonTrivial)\n";
        let module = Module::parse(text.into());
        let node = module.node(2).unwrap();
        assert_eq!((node.tag(), node.line(), node.is("FwdDecl"), node.is("Trivial")), ("class_type", 7, true, false));
        assert_eq!(node.qualified().unwrap(), "geo::V<int, 2>");
    }

    #[test]
    fn operands_and_strings() {
        assert_eq!(pieces("ptr f(a, b), i32 1) #3, x"), ["ptr f(a, b)", "i32 1"]);
        assert_eq!(unescape(r"a\0A\\b"), b"a\n\\b");
    }
}
