//! Python.

mod collect;
mod definition;
mod expression;
mod statement;
mod syntax;

use rustc_hash::FxHashSet;
use shall_core::{Diagnostic, Location};

pub(crate) use self::collect::read;
use self::syntax::{Comment, Fault, Node};
use crate::Host;
use crate::ir::{Block, Expr};

/// How many folders above a file are searched for the modules that it imports, and which folders in each.
const MAX_LEVELS: usize = 4;
const SOURCE_FOLDERS: [&str; 3] = ["", "src/", "lib/"];
const ASYNC: &str = "async def ";

struct Lowering<'a> {
    source: &'a str,
    file: &'a Location,
    comments: Vec<Comment>,
    /// Names that stand for expressions from elsewhere.
    given: &'a [(String, Expr)],
    /// The functions of the file that are defined with `async`.
    coroutines: FxHashSet<&'a str>,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: &Node) -> &'a str {
        self.source.get(node.span.clone()).unwrap_or_default()
    }
}

/// The statements of a module, or its first syntax error.
fn lower(file: &Location, text: &str) -> Result<Block, Diagnostic> {
    let (block, comments) = syntax::module(text).map_err(|Fault { line, what }| {
        Diagnostic::error("invalid-script", &file.at(line as usize), format!("this is not valid Python: {what}"))
            .help("the tests of this file are evidence for nothing until this is mended")
    })?;
    let starts = memchr::memmem::find_iter(text.as_bytes(), ASYNC).map(|at| &text[at + ASYNC.len()..]);
    let coroutines = starts.filter_map(|rest| rest.split(['(', '\n']).next()).collect();
    Ok(Lowering { source: text, file, comments, given: &[], coroutines }.block(&block))
}

/// An expression in which some names stand for others.
pub(crate) fn expression(file: &Location, text: &str, given: &[(String, Expr)]) -> Option<Expr> {
    let lowering = Lowering { source: text, file, comments: Vec::new(), given, coroutines: FxHashSet::default() };
    Some(lowering.expression(&syntax::expression(text)?))
}

/// Finds a module by its dotted name, or by its path as Robot Framework may give it.
pub(crate) fn find_module(host: &dyn Host, from: &Location, name: &str) -> Option<(Location, Block)> {
    let dots = name.len() - name.trim_start_matches('.').len();
    let (stem, folders): (_, Vec<String>) = match () {
        () if name.ends_with(".py") => (name.trim_end_matches(".py").to_owned(), vec![String::new()]),
        () if dots > 0 => (name[dots..].replace('.', "/"), vec!["../".repeat(dots - 1)]),
        () => {
            let above = (0..=MAX_LEVELS).flat_map(|level| SOURCE_FOLDERS.map(|folder| "../".repeat(level) + folder));
            (name.replace('.', "/"), above.collect())
        }
    };
    let paths = folders.iter().flat_map(|folder| [format!("{folder}{stem}.py"), format!("{folder}{stem}/__init__.py")]);
    // Python tells `bench` from `Bench`, where a file system may not.
    let is_exact =
        |file: &Location| name.ends_with(".py") || file.file.contains(stem.rsplit('/').next().unwrap_or(&stem));
    let (file, text) = paths.filter_map(|path| host.load(from, &path).ok()).find(|(file, _)| is_exact(file))?;
    Some((file.at(0), lower(&file, &text).ok()?))
}
