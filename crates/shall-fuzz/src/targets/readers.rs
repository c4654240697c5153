//! The readers of requirements, signals and tests. Each has to give something, or say why it does not.

use std::sync::LazyLock;

use shall_core::Signals;
use shall_read::{
    Calls, Context, Found, Options, Role, Source, read_documentation, read_links, read_passages, read_requirements,
    read_results, read_signals, read_signals_among, read_tests,
};

use crate::input::Input;
use crate::seeds::Seeds;

/// The signals that the seeds of test code use.
static BENCH: LazyLock<Signals> = LazyLock::new(|| signals_of("shall-project/tests/code/bench.dbc"));

/// The signals in a file below `crates/`.
pub(super) fn signals_of(path: &'static str) -> Signals {
    let input = Input::new(&Seeds::Folder(path).read()[0]);
    read_signals(&input.files[0], &Options::default()).items.into_iter().collect()
}

fn speaking<T>(found: Found<T>) -> Vec<T> {
    assert!(!found.items.is_empty() || !found.diagnostics.is_empty(), "a reader gave nothing and said nothing");
    found.items
}

fn requirements(source: &Source) {
    let options = Options::default();
    let _ = (Role::Requirements.fits(source, &options), source.doubt(&options));
    let is_named = speaking(read_requirements(source, &options)).iter().all(|one| !one.id.is_empty());
    assert!(is_named, "a requirement has no id");
}

fn signals(source: &Source, input: &Input) {
    Role::Signals.fits(source, &Options::default());
    for signal in speaking(read_signals_among(source, &Options::default(), input)).iter().take(50) {
        let _ = (signal.domain(), signal.range_text(), signal.initial.map(|value| signal.quantize(value)));
        signal.layout.as_ref().and_then(|layout| layout.decode(|_| Some(0xff))).map(|raw| signal.physical(raw));
    }
}

fn tests(input: &Input, endings: &'static str) {
    let context = Context { files: input, options: &Options::default(), signals: &BENCH, calls: &Calls::default() };
    for source in input.ending_in(endings) {
        Role::Tests.fits(source, context.options);
        speaking(read_tests(source, &context));
    }
}

pub(super) fn documents(input: &Input) {
    input.ending_in("md txt sdoc rst json yml").for_each(requirements);
    input.ending_in("md rst adoc html").for_each(|source| drop(read_passages(source, &Options::default())));
    input.ending_in("html json").for_each(|source| drop(speaking(read_documentation(source, &Options::default()))));
    tests(input, "md");
}

pub(super) fn pdf(input: &Input) {
    input.ending_in("pdf").for_each(|source| drop(speaking(read_requirements(source, &Options::default()))));
}

pub(super) fn tables(input: &Input) {
    const ENDINGS: &str = "csv tsv xls xlsx ods";
    for source in input.ending_in(ENDINGS) {
        requirements(source);
        signals(source, input);
        speaking(read_links(source, &Options::default()));
    }
    tests(input, ENDINGS);
}

pub(super) fn xml_data(input: &Input) {
    input.ending_in("reqif reqifz docx").for_each(requirements);
    input.ending_in("arxml kcd vsysvar").for_each(|source| signals(source, input));
    input.ending_in("xml").for_each(|source| drop(speaking(read_results(source, &Options::default()))));
}

pub(super) fn xml_tests(input: &Input) {
    tests(input, "vxt vtt pkg");
}

pub(super) fn ldf_and_vss(input: &Input) {
    input.ending_in("ldf vspec json yaml csv").for_each(|source| signals(source, input));
}

pub(super) fn dbc(input: &Input) {
    input.ending_in("dbc").for_each(|source| signals(source, input));
}

pub(super) fn capl(input: &Input) {
    tests(input, "can");
}

pub(super) fn c_tests(input: &Input) {
    tests(input, "c cpp");
}

pub(super) fn python(input: &Input) {
    tests(input, "py");
}

pub(super) fn robot(input: &Input) {
    tests(input, "robot");
}
