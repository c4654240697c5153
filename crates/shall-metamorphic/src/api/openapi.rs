//! The operations of OpenAPI 3, of Swagger 2, and of a program's pair of schemas.

use std::sync::Arc;

use serde_json::Value;
use shall_core::{Diagnostic, Location};

use super::schema::Resolver;
use super::{Api, Kind, Operation, Parameter, Place, Role, Schema, document};
use crate::words::words;

const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];
const JSON: &str = "application/json";
pub(crate) const FORM: &str = "application/x-www-form-urlencoded";
/// How deep the objects of a body are taken apart into parameters.
const BODY_DEPTH: usize = 3;

pub(super) fn read(location: &Location, document: &Value) -> Result<(Api, Vec<Diagnostic>), Diagnostic> {
    let refuse = |why: String| Diagnostic::error("bad-api", location, why);
    let version = document.get("openapi").or(document.get("swagger")).map(crate::value::plain);
    let mut resolver = Resolver::new(document);
    let mut operations = match version {
        Some(version) if version.starts_with(['2', '3']) => of_paths(&document["paths"], &mut resolver),
        Some(version) => return Err(refuse(format!("this is version {version}; Swagger 2 and OpenAPI 3 can be read"))),
        None if document["input"].is_object() => vec![of_program(document, &mut resolver)],
        None => {
            let help = "it needs the key `openapi` or `swagger`; for a program, the schemas `input` and `output`";
            return Err(refuse("this is no description of an API".to_owned()).help(help));
        }
    };
    if operations.is_empty() {
        return Err(refuse("this description has no operations".to_owned()));
    }
    for at in 1..operations.len() {
        if operations[..at].iter().any(|earlier| earlier.name == operations[at].name) {
            operations[at].name = format!("{} {}", operations[at].method, operations[at].path);
        }
    }
    let unresolved = resolver.unresolved.first().map(|first| {
        let (count, first) = (shall_core::counted(resolver.unresolved.len(), "reference"), document::shown(first));
        let message = format!("{count} could not be followed, such as {first}; what they describe may be anything");
        Diagnostic::warning("unresolved-reference", location, message).help("nothing is fetched from a network")
    });
    Ok((Api::new(operations, base_path(document), location.clone()), Vec::from_iter(unresolved)))
}

fn base_path(document: &Value) -> String {
    let server = &document["servers"][0];
    let mut url = server["url"].as_str().or(document["basePath"].as_str()).unwrap_or_default().to_owned();
    for (name, variable) in server["variables"].as_object().into_iter().flatten() {
        url = url.replace(&format!("{{{name}}}"), &crate::value::plain(&variable["default"]));
    }
    let path = url.split_once("//").map_or(url.as_str(), |(_, rest)| rest.find('/').map_or("", |at| &rest[at..]));
    if path.starts_with('/') { path.trim_end_matches('/').to_owned() } else { String::new() }
}

fn of_program<'a>(document: &'a Value, resolver: &mut Resolver<'a>) -> Operation {
    let name = document["name"].as_str().unwrap_or("run").to_owned();
    let mut operation = Operation {
        method: "POST".to_owned(),
        path: format!("/{name}"),
        name,
        summary: document["description"].as_str().unwrap_or_default().to_owned(),
        answer: resolver.schema(&document["output"]),
        ..Operation::default()
    };
    add_body(&mut operation, JSON, &resolver.schema(&document["input"]));
    operation
}

fn of_paths<'a>(paths: &'a Value, resolver: &mut Resolver<'a>) -> Vec<Operation> {
    let mut operations = Vec::new();
    for (path, item) in paths.as_object().into_iter().flatten().filter(|(path, _)| path.starts_with('/')) {
        let item = resolver.follow(item);
        for method in METHODS.into_iter().filter(|method| item[method].is_object()) {
            operations.push(of_method(path, method, item, resolver));
        }
    }
    operations
}

fn of_method<'a>(path: &str, method: &str, item: &'a Value, resolver: &mut Resolver<'a>) -> Operation {
    let (own, method) = (&item[method], method.to_uppercase());
    let texts: Vec<_> = ["summary", "description"].iter().filter_map(|key| own[key].as_str()).collect();
    let mut operation = Operation {
        name: own["operationId"].as_str().map_or_else(|| format!("{method} {path}"), str::to_owned),
        method,
        path: path.to_owned(),
        summary: texts.join(". "),
        is_secured: is_secured(own, &resolver.document["security"]),
        answer: answer(&own["responses"], resolver),
        ..Operation::default()
    };
    for declared in [own, item].into_iter().filter_map(|holder| holder["parameters"].as_array()).flatten() {
        add_parameter(&mut operation, resolver.follow(declared), resolver);
    }
    if let Some((media, schema)) = content(resolver.follow(&own["requestBody"]), resolver) {
        add_body(&mut operation, media, &schema);
    }
    for name in path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)) {
        operation.parameters.retain(|known| known.name != name || known.place == Place::Path);
        if operation.parameter(name).is_none() {
            operation.parameters.push(parameter(name, Place::Path, true, Arc::default()));
        }
    }
    operation
}

fn is_secured(operation: &Value, usual: &Value) -> bool {
    let demands = operation.get("security").unwrap_or(usual)[0].as_object().is_some_and(|schemes| !schemes.is_empty());
    demands || operation["responses"].get("401").is_some()
}

fn parameter(name: &str, place: Place, is_required: bool, schema: Arc<Schema>) -> Parameter {
    let (name, subject) = (name.to_owned(), String::new());
    Parameter { name, place, is_required, schema, separator: None, role: Role::Other, subject }
}

fn add_parameter<'a>(operation: &mut Operation, declared: &'a Value, resolver: &mut Resolver<'a>) {
    // A reference that cannot be followed still tells the name, as a rule.
    let guessed = declared["$ref"].as_str().and_then(|target| target.rsplit('/').next()?.split('.').next());
    let Some(name) = declared["name"].as_str().or(guessed.filter(|name| !words(name).is_empty())) else { return };
    let place = match declared["in"].as_str() {
        Some("body") => return add_body(operation, JSON, &resolver.schema(&declared["schema"])),
        Some("path") => Place::Path,
        Some("query") | None => Place::Query,
        Some("header") => Place::Header,
        Some("formData") => {
            operation.body = Some(FORM.to_owned());
            Place::Field
        }
        Some(_) => return,
    };
    let mut schema = match declared.get("schema") {
        Some(schema) => resolver.schema(schema),
        None if guessed.is_some() => Arc::default(),
        None => resolver.schema(declared),
    };
    let own = Arc::make_mut(&mut schema);
    resolver.examples(declared).into_iter().for_each(|example| own.exemplify(example));
    declared["description"].as_str().into_iter().for_each(|text| text.clone_into(&mut own.description));
    let is_swagger = declared.get("schema").is_none();
    let separator = match declared["collectionFormat"].as_str().or(declared["style"].as_str()) {
        Some("multi") => None,
        Some("ssv" | "spaceDelimited") => Some(' '),
        Some("pipes" | "pipeDelimited") => Some('|'),
        Some("tsv") => Some('\t'),
        _ => (is_swagger || declared["explode"] == false || place != Place::Query).then_some(','),
    };
    let is_required = place == Place::Path || declared["required"] == true;
    let members = match declared["style"] == "deepObject" && !schema.properties.is_empty() {
        true => schema.properties.iter().map(|(key, inner)| (format!("{name}[{key}]"), inner.clone())).collect(),
        false => vec![(name.to_owned(), schema)],
    };
    for (name, schema) in members {
        if operation.parameter(&name).is_none() {
            operation.parameters.push(Parameter { separator, ..parameter(&name, place, is_required, schema) });
        }
    }
}

fn add_body(operation: &mut Operation, media: &str, schema: &Arc<Schema>) {
    operation.body = Some(media.to_owned());
    match schema.properties.is_empty() {
        true => operation.parameters.push(parameter("body", Place::Body, true, schema.clone())),
        false => add_fields(operation, "", schema, BODY_DEPTH),
    }
}

fn add_fields(operation: &mut Operation, prefix: &str, object: &Schema, depth: usize) {
    for (key, schema) in object.properties.iter().filter(|(_, schema)| !schema.is_read_only) {
        let name = format!("{prefix}{key}");
        if !schema.properties.is_empty() && depth > 1 {
            add_fields(operation, &format!("{name}."), schema, depth - 1);
        } else if operation.parameter(&name).is_none() {
            operation.parameters.push(parameter(&name, Place::Field, object.required.contains(key), schema.clone()));
        }
    }
}

/// The media type and the schema of a request's body or of a response.
fn content<'a>(holder: &'a Value, resolver: &mut Resolver<'a>) -> Option<(&'a str, Arc<Schema>)> {
    let all = holder["content"].as_object()?;
    let (media, own) = [JSON, "json", FORM, "*/*"]
        .iter()
        .find_map(|wanted| all.iter().find(|(media, _)| media.contains(wanted) && !media.contains("json-patch")))?;
    let mut schema = resolver.schema(&own["schema"]);
    for example in resolver.examples(own) {
        match schema.kind {
            Kind::Any => schema = Arc::new(Schema::like(example)),
            _ => Arc::make_mut(&mut schema).exemplify(example),
        }
    }
    Some((if media.contains('*') { JSON } else { media }, schema))
}

fn answer<'a>(responses: &'a Value, resolver: &mut Resolver<'a>) -> Arc<Schema> {
    let successes = responses.as_object().into_iter().flatten().filter(|(status, _)| status.starts_with('2'));
    let mut schemas = successes.filter_map(|(_, response)| {
        let response = resolver.follow(response);
        let in_swagger = response.get("schema").map(|schema| resolver.schema(schema));
        in_swagger.or_else(|| content(response, resolver).map(|(_, schema)| schema))
    });
    schemas.next().unwrap_or_default()
}
