//! Filters and searches: they narrow, they select, and their values partition.

use super::catalogue::{Draft, literal, method, set};
use super::sentence::{Name, Sentence, core, mentions};
use crate::api::{Kind, Operation, Parameter, Role};
use crate::words::{self, is_named};

/// How many pairs of filters are combined for one sentence.
const MAX_PAIRS: usize = 6;

/// How a source input is made to give the whole list, as far as a parameter goes; `None` if it cannot.
pub(super) fn opened(parameter: &Parameter) -> Option<String> {
    match parameter.wildcard() {
        Some(all) if parameter.is_required || parameter.has_default() => Some(set(&parameter.name, &all)),
        _ => (!parameter.is_required && !parameter.has_default()).then(|| method("without", &parameter.name, &[])),
    }
}

fn filters(operation: &Operation) -> impl Iterator<Item = &Parameter> {
    operation.parameters.iter().filter(|own| own.role.selects() || own.role == Role::Widening)
}

/// Whether a parameter is a filter beyond doubt, so that "any filter" can be taken to mean it.
fn is_plain_filter(parameter: &Parameter, operation: &Operation) -> bool {
    let has_field = operation.listing.as_ref().is_some_and(|listing| listing.item.may_have(&parameter.subject));
    let description = words::words(&parameter.schema.description);
    match parameter.role {
        Role::Equal if is_named("hiding", &parameter.name) => false,
        Role::Equal => {
            has_field || words::says(&description, "filter") || description.iter().any(|word| word.text == "only")
        }
        role => role.selects(),
    }
}

/// The filters that a sentence names, or all of them if it speaks of filters in general.
pub(super) fn chosen<'a>(sentence: &Sentence, operation: &'a Operation) -> Vec<&'a Parameter> {
    let mut own = sentence.clone();
    let noun = operation.noun();
    // "Products" is the topic, and does not name `product_type`.
    own.words.retain(|word| !noun.iter().any(|known| known.stem == word.stem));
    let mut named = own.named(filters(operation));
    let is_range = sentence.says("range") && !named.iter().any(|own| matches!(own.role, Role::Lower | Role::Upper));
    named.extend(
        filters(operation)
            .filter(|own| is_range && own.subject.is_empty() && matches!(own.role, Role::Lower | Role::Upper)),
    );
    let is_searching = sentence.says("search") && !named.iter().any(|own| own.role == Role::Search);
    let is_about_text = !sentence.says("filter") || sentence.says("search word");
    let search = operation.with_role(Role::Search).filter(|_| is_searching && is_about_text);
    if search.is_some() && (named.is_empty() || sentence.says("search word")) {
        named.retain(|own| own.role != Role::Equal || sentence.says("filter"));
        named.extend(search);
    }
    if named.is_empty() && sentence.says("filter") && attributes(sentence).is_empty() {
        return filters(operation).filter(|own| is_plain_filter(own, operation)).collect();
    }
    named
}

/// What a sentence says that one filters or sorts by: the phrases after "by" or "such as".
pub(super) fn attributes(sentence: &Sentence) -> Vec<String> {
    let all = &sentence.words;
    let starts = words::places(all, "by");
    let is_part = |word: &words::Word| {
        (word.is_telling() || word.is("quantity"))
            && !["filter", "sort", "ascending", "descending", "search", "any field", "selecting"]
                .iter()
                .any(|concept| word.is(concept))
    };
    let mut found: Vec<String> = Vec::new();
    for start in starts {
        let goes_on = |word: &&words::Word| is_part(word) || word.is("listing word");
        let list: Vec<_> = all[start.end..].iter().take_while(goes_on).collect();
        let phrases =
            list.chunk_by(|a, b| is_part(a) && is_part(b) && !b.follows_pause).filter(|phrase| is_part(phrase[0]));
        found.extend(phrases.map(|phrase| phrase.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join("_")));
    }
    found
}

/// The tests on an item's field: what each result passes, and what is sure to make an item a result.
fn tests(sentence: &Sentence, parameter: &Parameter) -> (Option<&'static str>, Option<&'static str>) {
    let description = words::words(&parameter.schema.description);
    let says = |concept: &str| sentence.says(concept) || words::says(&description, concept);
    let is_inclusive = says("inclusive") && !says("exclusive") && parameter.schema.kind.is_numeric();
    match parameter.role {
        _ if says("inexact") => (None, None),
        Role::Equal => (Some("~"), Some("=")),
        Role::Excluding => (Some("!="), None),
        Role::Lower => (Some(">="), Some(if is_inclusive { ">=" } else { ">" })),
        Role::Upper => (Some("<="), Some(if is_inclusive { "<=" } else { "<" })),
        _ => (None, None),
    }
}

/// Whether the items have the field that a parameter selects by: `Some(true)` if the description says so,
/// `Some(false)` if it leaves that open.
fn has_field(parameter: &Parameter, operation: &Operation) -> Option<bool> {
    let item = &operation.listing.as_ref()?.item;
    let Some(field) = item.field(&parameter.subject) else {
        let is_flag = parameter.role == Role::Excluding && parameter.schema.kind == Kind::Boolean;
        return (item.is_open() && !parameter.subject.is_empty() && !is_flag).then_some(false);
    };
    let (own, field) = (parameter.schema.element(), field.element());
    let is_flag = own.kind == Kind::Boolean;
    let stems = |name: &str| core(name).into_iter().map(|word| word.stem).collect::<Vec<_>>();
    let is_namesake = stems(&parameter.subject).iter().all(|stem| stems(&parameter.name).contains(stem));
    // A parameter's `open` may stand for several states of the field.
    let is_listed = own.choices.is_empty() || parameter.choices().iter().all(|value| field.choices.contains(value));
    match field.kind {
        _ if is_flag && parameter.role == Role::Excluding => None,
        _ if own.may_be(field.kind) && field.kind != Kind::Object => Some(is_listed && is_namesake),
        Kind::Object | Kind::Any | Kind::Text if !is_flag => Some(false),
        _ => None,
    }
}

fn selecting(sentence: &Sentence, parameter: &Parameter, operation: &Operation) -> Option<Draft> {
    let open = opened(parameter);
    let (field, (kept, sure)) = match (parameter.role, has_field(parameter, operation)) {
        (Role::Search, _) => searched(sentence, parameter, operation),
        (_, Some(_)) => (parameter.subject.clone(), tests(sentence, parameter)),
        (_, None) => Default::default(),
    };
    let is_certain = has_field(parameter, operation) == Some(true) || parameter.role != Role::Equal;
    let shown = format!("Output(1).all().having({}, \"=\", value).len() > 0", literal(field.as_str()));
    let kept_if = match parameter.schema.kind {
        // `false` often stands for "no filter".
        Kind::Boolean if !sentence.says("false") => {
            "AND(answered, OR(value, NOT(same_items(Output(2).all(), Output(1).all()))))".to_owned()
        }
        _ if is_certain => "answered".to_owned(),
        _ => format!("AND(answered, {shown})"),
    };
    let effects = [
        open.as_ref().map(|_| "can only take results away".to_owned()),
        kept.map(|_| format!("leaves only items whose {field} fits")),
        sure.map(|_| format!("loses no item whose {field} fits")),
    ];
    let is_named = sentence.named([parameter]).len() == 1 && parameter.choices().len() > 2;
    let matters =
        open.is_some() && !sentence.says("inexact") && (parameter.role == Role::Search || (is_named && kept.is_none()));
    let draft = Draft::new("filter", operation)
        .subject("p", &parameter.name)
        .name("field", &field)
        .text("effect", shall_core::listed(effects.into_iter().flatten(), "and"))
        .lines("whole", open.is_some())
        .lines("matters", matters && !sentence.is_assumed)
        .text("open", open.clone().unwrap_or_else(|| method("including", &parameter.name, &[])))
        .maybe("kept", kept.map(literal))
        .text("kept if", kept_if)
        .maybe("sure", sure.map(literal))
        .text("sure if", if is_certain { "answered" } else { "AND(answered, Output(2).items().len() > 0)" });
    (open.is_some() || sure.is_some()).then_some(draft)
}

/// The field that a search is said to look in. Only if that is the one field must each result have the word there.
fn searched(
    sentence: &Sentence,
    parameter: &Parameter,
    operation: &Operation,
) -> (String, (Option<&'static str>, Option<&'static str>)) {
    let fields = operation.listing.iter().flat_map(|listing| listing.item.leaves(false));
    let texts = fields.filter(|(_, schema)| schema.element().kind == Kind::Text && schema.choices.is_empty());
    let names: Vec<_> = texts.map(|(name, _)| Name::new(&name, &Default::default())).collect();
    let description = words::words(&parameter.schema.description);
    let found =
        |words| mentions(words, &names).into_iter().filter(|own| own.is_strong).map(|own| own.name).collect::<Vec<_>>();
    let (stated, described) = (found(&sentence.words), found(&description));
    let Some(&first) = stated.first().or(described.first()).filter(|_| !sentence.is_assumed) else {
        return Default::default();
    };
    let has_alternative =
        sentence.words.iter().chain(&description).any(|word| matches!(word.text.as_str(), "or" | "and"));
    let is_only = !stated.is_empty() && stated.iter().chain(&described).all(|own| *own == first) && !has_alternative;
    let is_exact = !sentence.says("inexact") && !sentence.says("beginning") && !words::says(&description, "beginning");
    (
        names[first].key.clone(),
        ((is_only && is_exact && sentence.says("only")).then_some("~"), is_exact.then_some("word")),
    )
}

fn bound(parameter: &Parameter, operation: &Operation) -> Draft {
    let (tighter, loose, tight) =
        if parameter.role == Role::Lower { ("higher", "0", "1") } else { ("lower", "1", "0") };
    let open = method(if parameter.is_required { "including" } else { "without" }, &parameter.name, &[]);
    let draft = Draft::new("bound", operation).subject("p", &parameter.name).text("open", open);
    draft.text("tighter", tighter).text("loose", loose).text("tight", tight)
}

/// Whether a sentence is about one more entry in a parameter, and somebody says what several entries mean.
fn is_extended(sentence: &Sentence, parameter: &Parameter) -> bool {
    let description = words::words(&parameter.schema.description);
    let is_settled =
        ["any word", "every word"].iter().any(|concept| sentence.says(concept) || words::says(&description, concept));
    match parameter.role {
        Role::Search => sentence.says("more words"),
        role => {
            role == Role::Equal
                && parameter.schema.kind == Kind::List
                && is_settled
                && sentence.says("another")
                && sentence.named([parameter]).len() == 1
        }
    }
}

fn extended(sentence: &Sentence, parameter: &Parameter, operation: &Operation) -> Draft {
    let description = words::words(&parameter.schema.description);
    let widens = sentence.says("any word") || words::says(&description, "any word");
    let (effect, part, all) = if widens { ("add results to", "1", "2") } else { ("take results away from", "2", "1") };
    Draft::new("more-words", operation)
        .subject("p", &parameter.name)
        .text("effect", effect)
        .text("part", part)
        .text("all", all)
}

pub(super) fn narrowing(sentence: &Sentence, operation: &Operation) -> Vec<Draft> {
    let is_moved = sentence.says("up") || sentence.says("down") || sentence.says("moving");
    let of = |parameter: &Parameter| match parameter.role {
        Role::Widening => vec![Draft::new("widening", operation).subject("p", &parameter.name)],
        _ if is_extended(sentence, parameter) => {
            vec![extended(sentence, parameter, operation)]
        }
        role => {
            let own = selecting(sentence, parameter, operation);
            let is_bound = matches!(role, Role::Lower | Role::Upper) && (is_moved || own.is_none());
            own.into_iter().chain(is_bound.then(|| bound(parameter, operation))).collect()
        }
    };
    chosen(sentence, operation).into_iter().flat_map(of).collect()
}

/// A sentence on results that has a filter's very name is about that filter.
pub(super) fn quoted(sentence: &Sentence, operation: &Operation) -> Vec<Draft> {
    if filters(operation).any(|own| sentence.quotes(&own.name)) { narrowing(sentence, operation) } else { Vec::new() }
}

pub(super) fn partition(sentence: &Sentence, operation: &Operation) -> Vec<Draft> {
    let of = |parameter: &Parameter| {
        let field = operation.listing.as_ref()?.item.field(&parameter.subject);
        let values = match parameter.choices().is_empty() {
            _ if parameter.role != Role::Equal || field.is_some_and(|field| field.kind == Kind::List) => return None,
            false => format!("Input(1){}", method("choices", &parameter.name, &[])),
            true => has_field(parameter, operation)
                .map(|_| format!("Output(1).all(){}.distinct()", method("column", &parameter.subject, &[])))?,
        };
        let draft = Draft::new("partition", operation).subject("p", &parameter.name);
        Some(draft.text("open", opened(parameter)?).text("values", values))
    };
    let named = sentence.named(filters(operation));
    chosen(sentence, operation)
        .into_iter()
        .filter(|own| !named.is_empty() || !own.choices().is_empty())
        .filter_map(of)
        .collect()
}

pub(super) fn combination(sentence: &Sentence, operation: &Operation) -> Vec<Draft> {
    let mut all = chosen(sentence, operation);
    if all.len() < 2 {
        all.extend(
            filters(operation)
                .filter(|own| is_plain_filter(own, operation) && all.iter().all(|one| one.name != own.name))
                .collect::<Vec<_>>(),
        );
    }
    all.retain(|own| own.role.selects() && !own.is_required && !own.has_default());
    let of = |pair: &[&Parameter]| {
        Draft::new("combination", operation).subject("p", &pair[0].name).subject("other", &pair[1].name)
    };
    all.windows(2).take(MAX_PAIRS).map(of).collect()
}
