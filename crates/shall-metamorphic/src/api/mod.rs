//! What a service or a program offers, as its description states it.

mod document;
mod openapi;
mod roles;
mod schema;
mod theme;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde_json::Value;
use shall_core::{Diagnostic, Location};

pub(crate) use self::openapi::FORM;
pub(crate) use self::roles::Role;
pub(crate) use self::schema::{Kind, Schema};
pub(crate) use self::theme::Theme;
use crate::words::{self, Word, fold};

/// The operations of a service or a program.
#[derive(Debug, Default)]
pub struct Api {
    pub(crate) operations: Vec<Operation>,
    /// The first operation with each [`route`].
    routes: FxHashMap<String, usize>,
    /// The path that the description puts before every operation's.
    pub(crate) base_path: String,
    pub(crate) location: Location,
}

#[derive(Debug, Default)]
pub(crate) struct Operation {
    pub name: String,
    /// In capitals.
    pub method: String,
    pub path: String,
    pub summary: String,
    pub parameters: Vec<Parameter>,
    /// The media type of its body, if it takes one.
    pub body: Option<String>,
    pub answer: Arc<Schema>,
    /// Whether the caller has to say who they are.
    pub is_secured: bool,
    /// Present if it answers with a list.
    pub listing: Option<Listing>,
    /// Every sentence is held against it, so it is worked out once.
    theme: OnceLock<Theme>,
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// The keys that lead from the answer to the list, where the description gives them.
    pub path: Option<Vec<String>>,
    pub item: Arc<Schema>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Path,
    Query,
    Header,
    /// A field of the body. Dots in its name lead into objects.
    Field,
    /// The body as a whole.
    Body,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub place: Place,
    pub is_required: bool,
    pub schema: Arc<Schema>,
    /// What joins the values of a list; without it, the parameter is repeated.
    pub separator: Option<char>,
    pub role: Role,
    /// The field of the items that it seems to select by.
    pub subject: String,
}

impl Api {
    fn new(operations: Vec<Operation>, base_path: String, location: Location) -> Self {
        let routes = operations.iter().enumerate().rev().map(|(at, one)| (route(&one.method, &one.path), at)).collect();
        Self { operations, routes, base_path, location }
    }

    /// Reads OpenAPI 3, Swagger 2 or the description of a program, as JSON or YAML. `load` gives the text of a file
    /// that the description refers to, by its path from the description's folder. Nothing is fetched from a network.
    pub fn read(
        location: &Location,
        text: &str,
        load: &dyn Fn(&str) -> Option<String>,
    ) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let document = document::bundled(document::parse(location, text)?, load);
        Self::of_document(location, &document)
    }

    pub(crate) fn of_document(location: &Location, document: &Value) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let (mut api, diagnostics) = openapi::read(location, document)?;
        roles::assign(&mut api.operations);
        Ok((api, diagnostics))
    }

    /// An operation by its name, or by its method and path.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let is_route = |one: &Operation| name.split_once(' ') == Some((&one.method, &one.path));
        self.operations.iter().position(|one| one.name == name || is_route(one))
    }

    pub(crate) fn at(&self, method: &str, path: &str) -> Option<usize> {
        self.routes.get(&route(method, path)).copied()
    }

    /// Whether an operation is a POST whose result cannot be read again, as with a simulation or a quote.
    pub(crate) fn is_calculation(&self, operation: usize) -> bool {
        let Operation { method, path, .. } = &self.operations[operation];
        let root = outline(path).first().copied();
        let is_kin = |other: &Operation| other.method != "POST" && outline(&other.path).first().copied() == root;
        let has_state = || {
            self.at("GET", path).is_some()
                || ["GET", "DELETE"].iter().any(|method| self.on_member(method, path).is_some())
                || (path.contains('{') && self.operations.iter().any(is_kin))
        };
        method == "POST" && !has_state()
    }

    /// The operation with this method on one member of the collection at `path`.
    pub(crate) fn on_member(&self, method: &str, path: &str) -> Option<usize> {
        let flat = || format!("/{}/{{}}", path.trim_end_matches('/').rsplit('/').next().unwrap_or_default());
        let nested = self.at(method, &format!("{}/{{}}", path.trim_end_matches('/')));
        nested.or_else(|| self.at(method, &flat()))
    }
}

/// A path without the names of its parameters.
fn outline(path: &str) -> Vec<&str> {
    path.split('/')
        .filter(|part| !part.is_empty())
        .map(|part| if part.starts_with('{') { "{}" } else { part })
        .collect()
}

fn route(method: &str, path: &str) -> String {
    format!("{method} {}", outline(path).join("/"))
}

impl Operation {
    pub(crate) fn is_reading(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD")
    }

    pub(crate) fn is_on_member(&self) -> bool {
        self.path.trim_end_matches('/').ends_with('}')
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    pub(crate) fn with_role(&self, role: Role) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.role == role)
    }

    /// The fixed parts of its path, the last one first.
    pub(crate) fn segments(&self) -> impl Iterator<Item = &str> {
        self.path.rsplit('/').filter(|part| !part.is_empty() && !part.starts_with('{'))
    }

    /// The words for what it deals with: `/shops/{id}/order-lines/search` deals with order lines.
    pub(crate) fn noun(&self) -> Vec<Word> {
        let is_plain = |part: &&str| !words::is_named("searching", part) && fold(part) != "all";
        words::words(self.segments().find(is_plain).unwrap_or_default())
    }

    pub(crate) fn theme(&self) -> &Theme {
        self.theme.get_or_init(|| Theme::of(self))
    }

    /// The parameter that a dotted name begins with, and the keys that lead on from it.
    pub(crate) fn locate<'a>(&self, name: &'a str) -> Option<(&Parameter, Vec<&'a str>)> {
        let keys = |own: &str| Some(name.strip_prefix(own)?.strip_prefix('.')?.split('.').collect());
        let inside = || self.parameters.iter().find_map(|parameter| Some((parameter, keys(&parameter.name)?)));
        self.parameter(name).map(|own| (own, Vec::new())).or_else(inside)
    }

    /// The schema of the numbers at a name, which may lead into lists.
    pub(crate) fn quantity(&self, name: &str) -> Option<Arc<Schema>> {
        let (parameter, keys) = self.locate(name)?;
        let inner = |schema: Arc<Schema>, key: &&str| Some(schema.element().property(key)?.element());
        keys.iter().try_fold(parameter.schema.element(), inner).filter(|schema| schema.may_be(Kind::Number))
    }
}

impl Parameter {
    /// Whether leaving it out stands for one of its values, so that the answer without it is not the whole.
    pub(crate) fn has_default(&self) -> bool {
        let is_neutral = |value: &Value| match value {
            Value::String(text) => text.is_empty() || text == "*" || words::is_named("wildcard", text),
            Value::Array(values) => values.is_empty(),
            other => other.is_null() || (self.role == Role::Lower && other.as_f64() == Some(0.0)),
        };
        match &self.schema.default {
            Some(value) => !is_neutral(value),
            None => words::says(&words::words(&self.schema.description), "defaulted"),
        }
    }

    /// Whether it is a list, or a text with commas between its entries.
    pub(crate) fn takes_several(&self) -> bool {
        self.schema.kind == Kind::List || self.schema.description.to_lowercase().contains("comma")
    }

    /// Its value that selects everything.
    pub(crate) fn wildcard(&self) -> Option<Value> {
        self.schema.element().choices.iter().find(|value| is_wildcard(value)).cloned()
    }

    /// The values that it lists, without one that selects everything.
    pub(crate) fn choices(&self) -> Vec<Value> {
        let schema = self.schema.element();
        match schema.kind {
            Kind::Boolean => vec![true.into(), false.into()],
            _ => schema.choices.iter().filter(|value| !self.role.selects() || !is_wildcard(value)).cloned().collect(),
        }
    }
}

fn is_wildcard(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text == "*" || text.is_empty() || words::is_named("wildcard", text))
}
