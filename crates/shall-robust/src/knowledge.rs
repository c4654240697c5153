//! What the index of the repository has on the functions under test.

use shall_index::{Entry, Index, Repository, Statement};

use crate::outcome::{Function, Unit};

/// A repository with its index.
pub struct Knowledge {
    /// The repository.
    pub repository: Repository,
    /// Its index.
    pub index: Index,
}

/// How a test names the source of its expected value.
pub(crate) fn source_name(statement: &Statement) -> String {
    statement.requirement.clone().unwrap_or_else(|| "the function's comment".to_owned())
}

impl Knowledge {
    /// A function as the index has it. For one that the index lacks, such as one from a macro, Clang's view stands in.
    fn entry(&self, unit: &Unit, function: &Function) -> Entry {
        let name =
            unit.file_at(&function.location).and_then(|file| self.repository.name_of(&file.path)).unwrap_or_default();
        let indexed = self.index.function_at(&name, function.location.line).ok().flatten();
        indexed.unwrap_or_else(|| {
            Entry::function(&function.name, &name, &function.comment, &unit.lines_of(function).join("\n"))
        })
    }

    /// Its comment and its requirements.
    pub(crate) fn statements(&self, unit: &Unit, function: &Function) -> Vec<Statement> {
        let mut all = self.index.statements(&self.entry(unit, function)).unwrap_or_default();
        // Its header may lie outside the repository.
        let lacks_comment = all.iter().all(|one| one.requirement.is_some()) && !function.comment.is_empty();
        all.extend(lacks_comment.then(|| Statement { requirement: None, text: function.comment.clone() }));
        all
    }

    /// Its context in at most `budget` tokens.
    pub(crate) fn context(&self, unit: &Unit, function: &Function, budget: usize) -> String {
        let entry = self.entry(unit, function);
        self.index.context(&entry, budget).map_or(entry.text, |context| context.text())
    }
}
