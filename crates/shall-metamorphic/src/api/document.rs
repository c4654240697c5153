//! JSON and YAML as one tree, with the files that it refers to.

use serde_json::{Map, Value};
use shall_core::{Diagnostic, Location};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

/// The key under which other files are kept in the tree.
const FILES: &str = "x-shall-files";
const MAX_FILES: usize = 2000;
const MAX_DEPTH: usize = 128;
/// Aliases multiply what they refer to.
const MAX_NODES: usize = 5_000_000;

pub(super) fn parse(location: &Location, text: &str) -> Result<Value, Diagnostic> {
    let refuse = |line: usize, why: String| Diagnostic::error("bad-api", &location.at(line), why);
    let as_yaml = || {
        let of_scan = |error: yaml_rust2::ScanError| {
            refuse(error.marker().line(), format!("this is no valid YAML: {}", error.info()))
        };
        if !is_bounded(text).map_err(of_scan)? {
            return Err(refuse(0, "this YAML is nested too deeply, or its aliases make it too large".to_owned()));
        }
        Ok(YamlLoader::load_from_str(text).map_err(of_scan)?.first().map_or(Value::Null, converted))
    };
    match serde_json::from_str(text) {
        Ok(value) => Ok(value),
        Err(error) if text.trim_start().starts_with(['{', '[']) => {
            as_yaml().map_err(|_| refuse(error.line(), format!("this is no valid JSON: {error}")))
        }
        Err(_) => as_yaml(),
    }
}

fn is_bounded(text: &str) -> Result<bool, yaml_rust2::ScanError> {
    let (mut parser, mut open, mut nodes) = (Parser::new_from_str(text), Vec::new(), 0);
    let mut sizes = std::collections::HashMap::new();
    while open.len() <= MAX_DEPTH && nodes <= MAX_NODES {
        match parser.next_token()?.0 {
            Event::StreamEnd => return Ok(true),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => open.push((anchor, nodes)),
            Event::SequenceEnd | Event::MappingEnd => {
                sizes.extend(open.pop().map(|(anchor, start)| (anchor, nodes - start)));
            }
            Event::Alias(anchor) => nodes += sizes.get(&anchor).unwrap_or(&0),
            _ => {}
        }
        nodes += 1;
    }
    Ok(false)
}

fn converted(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Real(_) => yaml.as_f64().into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::String(text) => text.as_str().into(),
        Yaml::Boolean(truth) => (*truth).into(),
        Yaml::Array(items) => items.iter().map(converted).collect(),
        Yaml::Hash(entries) => {
            let mut map = Map::new();
            // JSON has no key that is a list or a map, and the text of one doubles with each key inside it.
            let named = entries.iter().filter(|(key, _)| !matches!(key, Yaml::Array(_) | Yaml::Hash(_)));
            for (key, value) in named.map(|(key, value)| (crate::value::plain(&converted(key)), converted(value))) {
                if key != "<<" {
                    map.insert(key, value);
                    continue;
                }
                for (key, value) in crate::value::each(&value).iter().filter_map(Value::as_object).flatten() {
                    map.entry(key).or_insert_with(|| value.clone());
                }
            }
            map.into()
        }
        Yaml::Alias(_) | Yaml::Null | Yaml::BadValue => Value::Null,
    }
}

/// The document with each file that it refers to inside it, and the references pointing there.
pub(super) fn bundled(mut document: Value, load: &dyn Fn(&str) -> Option<String>) -> Value {
    let (mut wanted, mut files) = (Vec::new(), Map::new());
    redirect(&mut document, "", &mut wanted);
    while let Some(path) = wanted.pop().filter(|_| files.len() < MAX_FILES) {
        if !files.contains_key(&path) {
            let read = load(&path).and_then(|text| parse(&Location::default(), &text).ok());
            let mut file = read.unwrap_or_default();
            redirect(&mut file, &path, &mut wanted);
            files.insert(path, file);
        }
    }
    if let Some(top) = document.as_object_mut() {
        top.insert(FILES.to_owned(), files.into());
    }
    document
}

fn redirect(value: &mut Value, own: &str, wanted: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| redirect(item, own, wanted)),
        Value::Object(fields) => {
            if let Some(Value::String(target)) = fields.get_mut("$ref") {
                let (file, pointer) = target.split_once('#').unwrap_or((target, ""));
                let path = if file.is_empty() { own.to_owned() } else { beside(own, file) };
                if !path.is_empty() && !file.contains("://") {
                    *target = format!("#/{FILES}/{}{pointer}", path.replace('~', "~0").replace('/', "~1"));
                    wanted.push(path);
                }
            }
            fields.values_mut().for_each(|field| redirect(field, own, wanted));
        }
        _ => {}
    }
}

fn beside(own: &str, file: &str) -> String {
    let mut parts: Vec<&str> = own.split('/').collect();
    parts.pop();
    for part in file.split('/').filter(|part| !matches!(*part, "." | "")) {
        match parts.last() {
            Some(last) if part == ".." && *last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A reference as its author wrote it, more or less.
pub(super) fn shown(reference: &str) -> String {
    reference.strip_prefix(&format!("#/{FILES}/")).map_or_else(|| reference.to_owned(), |rest| rest.replace("~1", "/"))
}
