//! Python's mocks and patches. What a test has replaced no longer reaches the system, whatever it is called.

use super::Machine;
use super::value::{Arguments, Outside, Value};
use crate::ir::{Expr, Name};

/// The path of the mark that a patching decorator leaves. Its arguments are the names that it replaces.
pub(crate) const REPLACES: &str = "shall.replaces";

/// Whether the names that lead to something show it to be a mock, or a part of one.
pub(super) fn is_mock(outside: &Outside) -> bool {
    outside.is_result && outside.path.split('.').any(|name| name.ends_with("Mock") || name == "create_autospec")
}

fn stands_in(value: &Value) -> bool {
    value.closure().is_some() || value.outside().is_some_and(is_mock)
}

impl Machine<'_> {
    /// Notes what a call of `patch`, `monkeypatch.setattr` or their like replaces.
    pub(super) fn note_patch(&mut self, path: &str, arguments: &Arguments) {
        let named = match path.rsplit(['.']).next() {
            Some("setattr") if path != "setattr" || arguments.last().is_some_and(|(_, value)| stands_in(value)) => 2,
            Some("patch") => 1,
            Some("object") if path.ends_with("patch.object") => 2,
            Some("multiple") if path.ends_with("patch.multiple") => {
                return self.replaced.extend(arguments.iter().filter_map(|(name, _)| name.clone()));
            }
            _ => return,
        };
        let target = arguments
            .iter()
            .take(named)
            .find_map(|(_, value)| if let Value::Text(text) = value { Some(text) } else { None });
        self.replaced.extend(target.and_then(|target| target.rsplit('.').next()).map(Name::from));
    }

    /// Notes an assignment such as `bench.read = lambda name: 1`. An object that wires itself up replaces nothing.
    pub(super) fn note_assignment(&mut self, target: &Expr, value: &Value) {
        if let Expr::Member(owner, name) = target
            && stands_in(value)
            && !matches!(&**owner, Expr::Name(owner) if &**owner == "self")
            && (self.is_mapped(&target.path())[0] || self.builtins.has(&target.path()))
        {
            self.replaced.push(name.clone());
        }
    }

    /// Whether one of the names in a path has been replaced.
    pub(super) fn is_replaced(&self, path: &str) -> bool {
        !self.replaced.is_empty() && path.split('.').any(|name| self.replaced.iter().any(|known| &**known == name))
    }

    /// Evaluates a decorator. What it replaces is replaced only while its function runs, so that goes into a mark.
    pub(super) fn decorator(&mut self, decorator: &Expr) -> Value {
        let before = self.replaced.len();
        let value = self.evaluate(decorator);
        let names: Arguments = self.replaced.drain(before..).map(|name| (None, Value::Text(name))).collect();
        if names.is_empty() { value } else { Value::Outside(self.outside(REPLACES, names).into()) }
    }

    /// Carries out the mark of a patching decorator.
    pub(crate) fn replace(&mut self, mark: &Outside) {
        let names: Vec<_> = mark.arguments.iter().filter_map(|(_, name)| self.name_of(name)).collect();
        self.replaced.extend(names);
    }
}
