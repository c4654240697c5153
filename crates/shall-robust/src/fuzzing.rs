//! The way in for the fuzz targets: the readers of this crate, with no compiler and no files.

use shall_read::Source;

use crate::ir::Module;
use crate::outcome::{Framework, Language, SourceFile, Unit};
use crate::plan::Plan;
use crate::stated::claims::Names;
use crate::unit::constants::Constants;
use crate::unit::contract::Contract;
use crate::unit::text::Text;
use crate::unit::{Compiled, Group, variable_name};

/// Plans the tests of a source file from its LLVM assembly, and gives the number of actions.
pub fn plan(assembly: &str, source: SourceFile) -> usize {
    let language = if source.shown.ends_with(".c") { Language::C } else { Language::Cpp };
    let module = Module::parse(assembly.to_owned());
    module.symbols.iter().for_each(|symbol| drop(variable_name(&symbol.name)));
    let sources = vec![source];
    let group = Group { sources, language, framework: Framework::Unity, flags: Vec::new(), skips_assembly: false };
    Plan::of(&Compiled::of_one_file(group, module)).actions.len()
}

/// Reads what the comments on a function demand and promise, and gives the number of stated results.
pub fn comments(source: &str, function: &str) -> usize {
    let (text, constants) = (Text::new(source.to_owned()), Constants::of_macros(source));
    Contract::of(&text.general_comments()).forbids_null(&[], true);
    let mut stated = 0;
    for declaration in text.declarations(function) {
        text.only_declares(declaration.line);
        let parameters: Vec<_> = declaration.parameters.into_iter().map(|(name, _)| name).collect();
        let comment = declaration.comment + &text.comment_on(declaration.line);
        let contract = Contract::of(&comment);
        parameters.iter().for_each(|name| drop(contract.rule(name, &parameters, &constants)));
        let _ = (contract.orders(), contract.is_vague(&parameters), contract.forbids_interrupts());
        let is_constant = |name: &str| constants.value(name).is_some();
        stated += Names { parameters: &parameters, others: &[], is_constant: &is_constant }.claims(&comment).len();
    }
    stated
}

/// The kind of fault in what a test has printed.
pub fn fault(printed: &str, source: SourceFile) -> &'static str {
    let unit = Unit {
        name: String::new(),
        language: Language::C,
        framework: Framework::Unity,
        files: vec![source],
        flags: Vec::new(),
        functions: Vec::new(),
        stubs: Vec::new(),
    };
    crate::suite::fault::fault(printed, &unit).kind
}

/// Whether a file of decisions on tests can be read.
pub fn is_review(source: &Source) -> bool {
    crate::review::file::parse(source).is_ok()
}
