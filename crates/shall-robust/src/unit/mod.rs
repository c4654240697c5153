//! Compiles the user's files, alone or together, into what the harness is planned from.

pub mod callable;
pub mod constants;
pub mod contract;
pub mod text;
pub mod words;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use shall_core::{Diagnostic, Location};

use self::constants::Constants;
use self::text::Text;
use crate::ir::{Module, Node, Symbol};
use crate::outcome::{Framework, Language, SourceFile};
use crate::process::{first_error, tool};
use crate::workshop::Workshop;

/// Files that go into one translation unit, and how.
#[derive(Clone)]
pub struct Group {
    pub sources: Vec<SourceFile>,
    pub language: Language,
    pub framework: Framework,
    pub flags: Vec<String>,
    /// Whether inline assembly is left out, because it is for another processor.
    pub skips_assembly: bool,
}

/// A group as Clang sees it.
pub struct Compiled {
    pub group: Group,
    pub module: Module,
    /// The files whose functions are tested: the sources, and the header that has the name of each.
    pub files: Vec<SourceFile>,
    /// The project's files that the group reads.
    pub texts: Vec<(PathBuf, Text)>,
    pub constants: Constants,
    canonical: RefCell<FxHashMap<u32, PathBuf>>,
}

/// Optimisation is asked for and switched off, because only then does Clang describe functions that are just declared.
const DESCRIBE: &str = "-S -emit-llvm -g -fstandalone-debug -fno-discard-value-names -fno-strict-aliasing -O1 \
    -U__OPTIMIZE__ -U_FORTIFY_SOURCE -D__NO_INLINE__ -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers";
/// Leaves nothing of `asm(...)`, and a harmless expression of `asm volatile(...)`.
const NO_ASSEMBLY: &str = "enum { shall_asm };\n#define shall_asm(...)\n#define asm shall_asm\n#define __asm shall_asm\n\
    #define __asm__ shall_asm\n#define volatile(...)\n#define __volatile(...)\n#define __volatile__(...)";
pub const PROBE: &str = "shall_probe_";

pub fn read_source(path: &Path, shown: String) -> Result<SourceFile, Diagnostic> {
    let place = Location::file(shown.as_str());
    let unreadable =
        |why: std::io::Error| Diagnostic::error("unreadable-file", &place, format!("it cannot be read: {why}"));
    let bytes = std::fs::read(path).map_err(unreadable)?;
    if bytes.iter().take(64).any(|&byte| byte == 0) {
        let error = Diagnostic::error("unreadable-file", &place, "it is binary or UTF-16, which Clang cannot compile");
        return Err(error.help("save it as UTF-8"));
    }
    let path = path.canonicalize().map_err(unreadable)?;
    if path.to_str().is_none_or(|text| text.contains(['"', '\n', '\\'])) {
        let message = "an #include cannot name a path with a quote, a backslash or a line break";
        return Err(Diagnostic::error("unreadable-file", &place, message));
    }
    // Clang counts a carriage return alone as the end of a line too.
    let text =
        shall_read::Source::new(&shown, bytes).text(&Default::default())?.replace("\r\n", "\n").replace('\r', "\n");
    Ok(SourceFile { path, shown, text })
}

impl Group {
    /// The lines that bring the sources in, with each path as `spell` gives it.
    pub fn inclusion(&self, spell: &dyn Fn(&Path) -> String) -> String {
        let mut lines = Vec::new();
        if self.skips_assembly {
            // The library's headers use the same keywords to name symbols, so they come first.
            let includes = self.sources.iter().flat_map(|source| source.text.lines()).map(str::trim);
            let library = ["stdio.h", "stdlib.h", "string.h", "time.h"].map(|name| format!("#include <{name}>"));
            lines.extend(
                includes
                    .filter(|line| line.starts_with("#define _") && line.contains("_SOURCE"))
                    .map(str::to_owned)
                    .chain(library),
            );
            lines.push(NO_ASSEMBLY.to_owned());
        }
        lines.push("#define main shall_unit_main".to_owned());
        for (index, source) in self.sources.iter().enumerate() {
            lines.push(format!("#include \"{}\"", spell(&source.path)));
            let defined =
                source.text.lines().filter_map(|line| words::identifiers(line.trim().strip_prefix("#define ")?).next());
            let is_followed = index + 1 < self.sources.len() && !is_header(&source.path);
            lines.extend(
                defined.filter(|name| is_followed && !name.starts_with('_')).map(|name| format!("#undef {name}")),
            );
        }
        lines.push("#undef main\n".to_owned());
        let keywords = NO_ASSEMBLY.lines().filter_map(|line| words::identifiers(line.strip_prefix("#define ")?).next());
        lines.extend(keywords.filter(|_| self.skips_assembly).map(|keyword| format!("#undef {keyword}\n")));
        lines.join("\n")
    }

    pub fn extension(&self) -> &'static str {
        if self.language == Language::C { "c" } else { "cpp" }
    }

    /// The flags of every build of this group, before the user's.
    pub fn own_flags(&self) -> &'static [&'static str] {
        match self.language {
            Language::C => &[
                "-fno-builtin",
                "-Wno-implicit-function-declaration",
                "-Wno-implicit-int",
                "-Wno-int-conversion",
                "-Wno-incompatible-pointer-types",
                "-Wno-return-type",
            ],
            Language::Cpp => &["-fno-access-control", "-D_GLIBCXX_ASSERTIONS", "-Wno-narrowing"],
        }
    }

    /// The flags for the linker.
    pub fn libraries(&self) -> Vec<String> {
        let folders = self.flags.windows(2).filter(|pair| pair[0] == "-L").flatten();
        folders.chain(self.flags.iter().filter(|flag| flag.starts_with("-l"))).cloned().chain(["-lm".into()]).collect()
    }

    /// Runs the compiler on the sources, followed by `more` text.
    fn clang(&self, shop: &Workshop, more: &str, arguments: &[&str]) -> Result<String, String> {
        let file = shop.folder("read").join(format!("unit.{}", self.extension()));
        Workshop::write(&file, self.inclusion(&|path| path.display().to_string()) + more)?;
        tool(shop.compiler(self, &[]).args(arguments).arg(&file).args(["-o", "-"]))
    }

    /// Whether the sources compile together.
    pub fn is_sound(&self, shop: &Workshop) -> bool {
        self.clang(shop, "", &["-fsyntax-only"]).is_ok()
    }

    fn describe(&self, shop: &Workshop, more: &str) -> Result<Module, String> {
        let flags: Vec<_> = DESCRIBE.split_whitespace().collect();
        // Emitting what is never used instantiates more templates, and one of those may be broken.
        let whole = self.clang(shop, more, &[&flags[..], &["-femit-all-decls"]].concat());
        whole.or_else(|_| self.clang(shop, more, &flags)).map(Module::parse)
    }

    pub fn compile(mut self, shop: &Workshop) -> Result<Compiled, Diagnostic> {
        let mut described = self.describe(shop, "");
        let is_foreign = match &described {
            Ok(module) => module.text.contains(" asm ") && self.clang(shop, "", &["-c", "-femit-all-decls"]).is_err(),
            Err(errors) => errors.contains("in asm") || errors.contains("register name"),
        };
        if is_foreign {
            self.skips_assembly = true;
            described = self.describe(shop, "");
        }
        let mut module = described.map_err(|errors| self.refusal(&errors))?;
        // Debug information leaves out variables that are only declared, so a pointer to each is defined.
        let foreign = module
            .symbols
            .iter()
            .filter(|one| !one.is_function && !one.is_defined() && !words::is_library(&one.name, "runtime"));
        let probe = |one: &Symbol| Some(format!("__typeof__({}) *{PROBE}{};\n", variable_name(&one.name)?, one.name));
        let probes: String = foreign.filter_map(probe).collect();
        if !probes.is_empty() {
            module = self.describe(shop, &probes).unwrap_or(module);
        }
        let mut constants = Constants::of_macros(&self.clang(shop, "", &["-E", "-dM"]).unwrap_or_default());
        module
            .all("DIEnumerator")
            .into_iter()
            .for_each(|one| constants.define(one.name(), one.number("value").unwrap_or(0)));
        let read = dependencies(&self.clang(shop, "", &["-MM"]).unwrap_or_default());
        let mut files = self.sources.clone();
        let mut texts: Vec<_> = files.iter().map(|file| (file.path.clone(), Text::new(file.text.clone()))).collect();
        for path in
            read.into_iter().filter(|path| !shop.owns(path) && self.sources.iter().all(|source| source.path != *path))
        {
            let Ok(header) = read_source(&path, shown(&path)) else { continue };
            texts.push((path.clone(), Text::new(header.text.clone())));
            files.extend(
                self.sources.iter().any(|source| source.path.file_stem() == path.file_stem()).then_some(header),
            );
        }
        Ok(Compiled { group: self, module, files, texts, constants, canonical: RefCell::default() })
    }

    fn refusal(&self, errors: &str) -> Diagnostic {
        let line = first_error(errors);
        let (place, message) = line.split_once("error: ").unwrap_or(("", line));
        let mut parts = place.split(':');
        let location = match (parts.next(), parts.next().and_then(|line| line.parse().ok())) {
            (Some(file), Some(line)) => Location::file(shown(Path::new(file))).at(line),
            _ => Location::file(self.sources[0].shown.as_str()),
        };
        let help = match message.contains("file not found") {
            true => "name the header's folder after `--`, as in `-- -I include`, or give --compile-commands",
            false => "the unit has to compile with Clang for this computer; give its -I, -D and -std flags after `--`",
        };
        Diagnostic::error(
            "does-not-compile",
            &location,
            format!("{} does not compile: {message}", self.sources[0].shown),
        )
        .help(help)
    }
}

pub fn is_header(path: &Path) -> bool {
    path.extension().and_then(|ending| ending.to_str()).is_some_and(|ending| ending.starts_with(['h', 'H']))
}

/// A path as reports show it: from the working folder, if it lies there.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

/// The files in a rule for `make`.
fn dependencies(rule: &str) -> Vec<PathBuf> {
    let files = rule.split_once(": ").map_or("", |(_, files)| files).replace("\\\n", " ").replace("\\ ", "\0");
    let unescaped = files.split_whitespace().map(|file| file.replace('\0', " ").replace("\\#", "#").replace("$$", "$"));
    let mut paths = Vec::new();
    for path in unescaped.filter_map(|file| Path::new(&file).canonicalize().ok()) {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

/// The name in the source of a variable's symbol.
pub fn variable_name(symbol: &str) -> Option<String> {
    let Some(mangled) = symbol.strip_prefix("_Z") else {
        return symbol.chars().all(words::is_identifier_character).then(|| symbol.to_owned());
    };
    let (mut rest, mut parts) = (mangled.trim_start_matches('N'), Vec::new());
    while let Some(digits) = rest.find(|c: char| !c.is_ascii_digit()).filter(|&digits| digits > 0) {
        let end = digits + rest[..digits].parse::<usize>().ok()?;
        parts.push(rest.get(digits..end)?);
        rest = rest[end..].trim_start_matches("B5cxx11");
    }
    (rest.len() <= 1 && !parts.is_empty()).then(|| parts.join("::"))
}

impl Compiled {
    /// A module of which everything is taken to be declared in the group's first file.
    pub fn of_one_file(group: Group, module: Module) -> Self {
        let file = group.sources[0].clone();
        let canonical = RefCell::new(module.all("DIFile").iter().map(|node| (node.id, file.path.clone())).collect());
        let (constants, texts) = (Constants::of_macros(&file.text), vec![(file.path.clone(), Text::new(file.text))]);
        Self { files: group.sources.clone(), group, module, texts, constants, canonical }
    }

    fn path_of(&self, node: Node) -> Option<PathBuf> {
        let mut known = self.canonical.borrow_mut();
        let entry = known.entry(node.child("file")?.id);
        Some(entry.or_insert_with(|| node.path().and_then(|path| path.canonicalize().ok()).unwrap_or_default()).clone())
    }

    /// The text of the project's file that declares something. The system's headers have none.
    pub fn text_of(&self, node: Node) -> Option<&Text> {
        let path = self.path_of(node)?;
        self.texts.iter().find(|(known, _)| *known == path).map(|(_, text)| text)
    }

    /// Where something is declared, if that is in a file under test.
    pub fn location_of(&self, node: Node) -> Option<Location> {
        let path = self.path_of(node)?;
        let file = self.files.iter().find(|file| file.path == path)?;
        Some(Location::file(file.shown.as_str()).at(node.line() as usize))
    }

    /// Whether something is declared where only the unit itself sees it.
    pub fn is_hidden(&self, node: Node) -> bool {
        self.path_of(node).is_some_and(|path| !is_header(&path))
    }
}
