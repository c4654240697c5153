//! Sorting and paging: they rearrange a list, and leave its items as they are.

use serde_json::Value;

use super::catalogue::{Draft, literal, method, set};
use super::filters::{attributes, chosen};
use super::sentence::{Name, Sentence, core, likeness, mentions, place_of};
use crate::api::{Kind, Operation, Parameter, Role, Schema};
use crate::value::plain;
use crate::words::{self, is_named};

/// The ways to ask for a descending order, by what a description or an example has in it.
const SUFFIXES: [&str; 5] = [":desc", ",desc", ".desc", "_desc", " desc"];

/// One way to sort.
#[derive(Clone, Default)]
struct Sorting {
    arguments: Vec<(String, Value)>,
    field: Option<String>,
    is_descending: Option<bool>,
    /// Whether the service may not know this spelling, and ignore it.
    is_guessed: bool,
}

fn way_of(text: &str) -> Option<bool> {
    let by_word = |word: &words::Word| ["ascending", "descending"].iter().position(|way| is_named(way, &word.text));
    match text.chars().next() {
        Some(sign @ ('-' | '+')) => Some(sign == '-'),
        _ => words::words(text).iter().find_map(by_word).map(|way| way == 1),
    }
}

/// The field that a value such as `-price`, `name_asc` or `newest` sorts by.
fn field_of(value: &str, item: &Schema) -> Option<String> {
    let all = core(value);
    let is_way = |word: &words::Word| way_of(&word.text).is_some() || matches!(word.text.as_str(), "to" | "first");
    let rest: Vec<_> = all.iter().filter(|word| !is_way(word)).cloned().collect();
    let joined = rest.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join("_");
    let whole = value.trim_start_matches(['-', '+']).to_owned();
    let fields = item.leaves(false);
    let wanted = if rest.is_empty() { &all } else { &rest };
    let is_alike = |name: &&String| {
        let own = core(name);
        own.len() == wanted.len() && own.iter().zip(wanted).all(|(own, word)| likeness(word, own) > 0.0)
    };
    let is_plain = |name: &String| item.field(name).is_none_or(|own| !matches!(own.kind, Kind::List | Kind::Object));
    let known = [whole, joined.clone()].into_iter().find(|name| item.field(name).is_some());
    let alike = || fields.iter().map(|(name, _)| name).find(is_alike).cloned();
    known.or_else(alike).or((item.is_open() && !joined.is_empty()).then_some(joined)).filter(is_plain)
}

/// The values of a parameter of its own for the direction, each with whether it is descending.
fn ways(parameter: &Parameter) -> Vec<(Value, bool)> {
    match parameter.choices() {
        _ if parameter.schema.kind == Kind::Boolean => {
            [false, true].map(|own| (own.into(), own != is_named("ascending", &parameter.name))).into()
        }
        choices if choices.is_empty() => vec![("asc".into(), false), ("desc".into(), true)],
        choices => choices.into_iter().filter_map(|own| Some((own.clone(), way_of(&plain(&own))?))).collect(),
    }
}

/// How a parameter that takes any field is told to sort downwards: what goes before the field, and what after it.
fn descending_form(sentence: &Sentence, parameter: &Parameter) -> Option<(&'static str, &'static str)> {
    let schema = parameter.schema.element();
    let examples: Vec<_> = schema.examples.iter().chain(&schema.default).map(plain).collect();
    let text = format!("{} {} {}", parameter.schema.description, examples.join(" "), sentence.text);
    let has_minus = [" -", "`-", "'-", "\"-", "(-", "=-"].iter().any(|mark| text.contains(mark));
    let is_spaced = |suffix: &&str| *suffix != " desc" || examples.iter().any(|own| own.ends_with(suffix));
    let suffix = SUFFIXES.into_iter().filter(is_spaced).find(|suffix| text.contains(suffix));
    suffix.map(|suffix| ("", suffix)).or((has_minus || words::says(&words::words(&text), "minus")).then_some(("-", "")))
}

/// The fields that a sentence wants sorted by, where the parameter lists none.
fn named_fields(sentence: &Sentence, parameter: Option<&Parameter>, item: &Schema) -> Vec<String> {
    let fields = item.leaves(false).into_iter().filter(|(_, own)| !matches!(own.kind, Kind::List | Kind::Object));
    let names: Vec<_> = fields.map(|(name, _)| Name::new(&name, &Schema::default())).collect();
    let of = |words: &[words::Word]| {
        mentions(words, &names).into_iter().filter(|own| own.is_strong).map(|own| names[own.name].key.clone()).collect()
    };
    let examples = parameter.iter().flat_map(|own| own.schema.element().examples.clone());
    let candidates: [Vec<String>; 4] = [
        of(&sentence.words),
        if item.is_open() { attributes(sentence) } else { Vec::new() },
        parameter.map(|own| of(&words::words(&own.schema.description))).unwrap_or_default(),
        examples.filter_map(|own| field_of(plain(&own).split([',', ':', ' ']).next()?, item)).collect(),
    ];
    let mut found = candidates.into_iter().find(|fields| !fields.is_empty()).unwrap_or_default();
    found.sort();
    found.dedup();
    found
}

fn is_named_field(sentence: &Sentence, field: &str, item: &Schema) -> bool {
    let name = Name::new(field, &item.field(field).unwrap_or_default());
    core(field).iter().any(|word| word.is_telling() && sentence.has(word))
        || mentions(&sentence.words, &[name]).iter().any(|own| own.is_strong)
}

fn of_choices(sentence: &Sentence, parameter: &Parameter, item: &Schema) -> Vec<Sorting> {
    let choices = parameter.choices();
    let of = |value: &Value| {
        let (text, field) = (plain(value), field_of(&plain(value), item));
        let has_opposite =
            choices.iter().map(plain).any(|other| way_of(&other) == Some(true) && field_of(&other, item) == field);
        let is_descending = way_of(&text).or((has_opposite && field.is_some()).then_some(false));
        Sorting { arguments: vec![(parameter.name.clone(), value.clone())], field, is_descending, is_guessed: false }
    };
    let is_named = |own: &&Sorting| {
        let by_field = own.field.as_ref().is_some_and(|field| is_named_field(sentence, field, item));
        by_field || place_of(&sentence.words, &own.arguments[0].1).is_some()
    };
    let all: Vec<_> = choices.iter().map(of).collect();
    let named: Vec<_> = all.iter().filter(is_named).cloned().collect();
    if named.is_empty() && attributes(sentence).is_empty() { all } else { named }
}

fn sortings(sentence: &Sentence, operation: &Operation, item: &Schema) -> Vec<Sorting> {
    let (key, direction) = (operation.with_role(Role::Sort), operation.with_role(Role::Direction));
    let of_field = |field: String| {
        let arguments = |value: String| Vec::from_iter(key.map(|key| (key.name.clone(), value.into())));
        let form = key.filter(|_| direction.is_none()).map(|key| descending_form(sentence, key));
        let (before, after) = form.flatten().unwrap_or(("-", ""));
        let up = format!("{field}{}", after.replace("desc", "asc"));
        let own = Sorting {
            arguments: arguments(up),
            field: Some(field.clone()),
            is_descending: form.flatten().map(|_| false),
            is_guessed: false,
        };
        let down = form.filter(|form| form.is_some() || sentence.says("descending")).map(|form| Sorting {
            arguments: arguments(format!("{before}{field}{after}")),
            is_descending: Some(true),
            is_guessed: form.is_none(),
            ..own.clone()
        });
        [own].into_iter().chain(down)
    };
    let mut all = match key {
        Some(key) if !key.choices().is_empty() => of_choices(sentence, key, item),
        _ => named_fields(sentence, key, item).into_iter().flat_map(of_field).collect(),
    };
    if let Some(direction) = direction {
        all.extend((key.is_none() && all.is_empty()).then(Sorting::default));
        let with = |own: &Sorting, (value, is_descending): (Value, bool)| Sorting {
            arguments: [own.arguments.clone(), vec![(direction.name.clone(), value)]].concat(),
            is_descending: Some(is_descending),
            is_guessed: direction.choices().is_empty(),
            ..own.clone()
        };
        all = all.iter().flat_map(|own| ways(direction).into_iter().map(|way| with(own, way))).collect();
    }
    all
}

fn ordered(draft: Draft, column: &str, sorting: &Sorting, answered: &str) -> Draft {
    let values = format!("Output(2).all().column({column})");
    let (words, test) = match sorting.is_descending {
        Some(true) => ("in descending order", format!("descending({values})")),
        Some(false) => ("in ascending order", format!("ascending({values})")),
        None => ("in order", format!("OR(ascending({values}), descending({values}))")),
    };
    let guarded = format!("AND({answered}, NOT(same_order(Output(2).all(), Output(1).all())))");
    let field = sorting.field.as_deref().unwrap_or("that field");
    draft
        .text("ordered", format!(", {words} of {field}"))
        .text("test", test)
        .text("test if", if sorting.is_guessed { &guarded } else { answered })
}

pub(super) fn sorting(sentence: &Sentence, operation: &Operation) -> Vec<Draft> {
    let own = [Role::Sort, Role::Direction].map(|role| operation.with_role(role));
    let Some(listing) = operation.listing.as_ref().filter(|_| own.iter().any(Option::is_some)) else {
        return Vec::new();
    };
    let open: String =
        own.iter().flatten().filter(|own| !own.is_required).map(|own| method("without", &own.name, &[])).collect();
    let stated = ["ascending", "descending"].map(|way| sentence.says(way));
    let stated = (stated[0] != stated[1] && !sentence.says("reversal")).then_some(stated[1]);
    let mut all = sortings(sentence, operation, &listing.item);
    if let Some(key) =
        own[0].filter(|key| all.is_empty() && key.choices().is_empty() && attributes(sentence).is_empty())
    {
        return by_any_field(sentence, operation, key, &open, stated);
    }
    if all.iter().any(|own| own.is_descending == stated) && stated.is_some() {
        all.retain(|own| own.is_descending == stated || own.is_descending.is_none() && stated == Some(false));
    }
    let of = |mut sorting: Sorting| {
        sorting.is_descending = sorting.is_descending.or(stated);
        let how: Vec<_> =
            sorting.arguments.iter().map(|(name, value)| format!("`{name}` = {}", plain(value))).collect();
        let draft = Draft::new("sort", operation).text("open", &open).text("how", shall_core::listed(&how, "and"));
        let draft =
            draft.text("sorted", sorting.arguments.iter().map(|(name, value)| set(name, value)).collect::<String>());
        let way = ["asc", "desc"][usize::from(sorting.is_descending == Some(true))];
        let label = sorting.field.clone().unwrap_or_else(|| plain(&sorting.arguments[0].1));
        let draft =
            if sorting.is_descending.is_some() { draft.called(&label).called(way) } else { draft.called(&label) };
        let Some(field) = sorting
            .field
            .as_deref()
            .filter(|_| !sentence.is_assumed || !own[0].is_some_and(|key| key.choices().is_empty()))
        else {
            return draft;
        };
        let own = ordered(draft, &literal(field), &sorting, "answered");
        // Labels may be ranked by their meaning.
        match listing.item.field(field).is_some_and(|own| own.kind == Kind::Text && !own.choices.is_empty()) {
            true => own
                .text("ordered", format!(", grouped by {field}"))
                .text("test", format!("grouped(Output(2).all().column({}))", literal(field))),
            false => own,
        }
    };
    all.into_iter().map(of).collect()
}

fn by_any_field(
    sentence: &Sentence,
    operation: &Operation,
    key: &Parameter,
    open: &str,
    stated: Option<bool>,
) -> Vec<Draft> {
    let draft = Draft::new("sort-any", operation).name("p", &key.name).text("open", open).text("value", "field");
    if sentence.is_assumed {
        return vec![draft];
    }
    // Unless any field is promised, one that cannot be sorted by may be ignored.
    let sorting = |is_descending, is_guessed| Sorting {
        is_descending,
        is_guessed: is_guessed || !sentence.says("any field"),
        ..Sorting::default()
    };
    let of = |draft, sorting: Sorting| ordered(draft, "field", &sorting, "Output(2).ok()");
    if let Some(direction) = operation.with_role(Role::Direction) {
        let with = |(value, way)| {
            of(
                draft.clone().text("way", set(&direction.name, &value)).called(&plain(&value)),
                sorting(Some(way), false),
            )
        };
        return ways(direction).into_iter().map(with).collect();
    }
    let form = descending_form(sentence, key);
    let (before, after) = form.unwrap_or(("-", ""));
    let value =
        if after.is_empty() { format!("{} + field", literal(before)) } else { format!("field + {}", literal(after)) };
    let down = of(draft.clone().text("value", value).called("desc"), sorting(Some(true), form.is_none()));
    let up = of(draft, sorting(form.map(|_| false).or(stated.filter(|is_descending| !is_descending)), false));
    [up].into_iter().chain((form.is_some() || sentence.says("descending")).then_some(down)).collect()
}

pub(super) fn pages(sentence: &Sentence, operation: &Operation) -> Vec<Draft> {
    let page = operation.with_role(Role::Page);
    let first = crate::run::first_page(operation);
    let Some(size) = operation.with_role(Role::Size) else {
        let of = |page: &Parameter| {
            Draft::new("next-page", operation).name("p", &page.name).text("first", first.unwrap_or(1).to_string())
        };
        return Vec::from_iter(page.map(of));
    };
    if [Role::Offset, Role::Page, Role::Cursor].iter().all(|role| operation.with_role(*role).is_none()) {
        return limit(sentence, operation);
    }
    let is_ordered = sentence.without("actor").words.iter().any(|word| word.is("in order") && word.text != "orders");
    let draft = Draft::new("pages", operation)
        .name("p", &size.name)
        .text("alike", if is_ordered { "same_order" } else { "same_items" });
    let draft = draft.maybe("first", page.zip(first).map(|(page, first)| set(&page.name, &first.into())));
    vec![draft.maybe("ordered", is_ordered.then_some(" in the same order"))]
}

pub(super) fn limit(_: &Sentence, operation: &Operation) -> Vec<Draft> {
    Vec::from_iter(operation.with_role(Role::Size).map(|size| Draft::new("limit", operation).name("p", &size.name)))
}

pub(super) fn total(sentence: &Sentence, operation: &Operation) -> Vec<Draft> {
    let is_total = |(name, own): &(String, std::sync::Arc<Schema>)| {
        own.kind.is_numeric()
            && ["total", "count"].iter().any(|kind| is_named(kind, name.rsplit('.').next().unwrap_or_default()))
    };
    let may_report =
        operation.answer.is_open() || sentence.says("header") || operation.answer.leaves(false).iter().any(is_total);
    // The total of a cart is a price.
    if operation.listing.is_none() || !may_report || !sentence.says("counting") {
        return Vec::new();
    }
    let paged = operation.with_role(Role::Size).map(|size| Draft::new("total", operation).name("p", &size.name));
    let filter = chosen(sentence, operation)
        .into_iter()
        .chain(&operation.parameters)
        .find(|own| own.role.selects() && !own.is_required);
    Vec::from_iter(paged.or(filter.map(|own| Draft::new("filtered-total", operation).name("p", &own.name))))
}

pub(super) fn projection(_: &Sentence, operation: &Operation) -> Vec<Draft> {
    let of = |own: &Parameter| {
        let values = match own.choices().is_empty() {
            true => "Output(1).all().fields()".to_owned(),
            false => format!("Input(1){}", method("choices", &own.name, &[])),
        };
        Draft::new("projection", operation).name("p", &own.name).text("values", values)
    };
    Vec::from_iter(operation.with_role(Role::Projection).map(of))
}
