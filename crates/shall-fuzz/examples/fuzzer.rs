//! Runs the target that `SHALL_FUZZ_TARGET` names under libFuzzer. The script `fuzz` builds and starts it.
#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use shall_fuzz::{Mutator, TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("SHALL_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        eprintln!("SHALL_FUZZ_TARGET has to be one of these");
        std::process::exit(2)
    })
});
static MUTATOR: LazyLock<Mutator> = LazyLock::new(|| Mutator::new(&TARGET));
/// The places of the panics that this run has found already, one to a line.
static KNOWN: LazyLock<String> = LazyLock::new(|| std::env::var("SHALL_FUZZ_KNOWN").unwrap_or_default());
static SEEDS_GIVEN: AtomicUsize = AtomicUsize::new(0);

fn begin() {
    LazyLock::force(&MUTATOR);
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("it is the first pool");
}

fuzz_target!(init: begin(), |bytes: &[u8]| -> Corpus {
    let Some(fault) = TARGET.fault(bytes) else { return Corpus::Keep };
    if !KNOWN.lines().any(|place| place == fault.place) {
        eprintln!("fault at {}\n{}\n{}", fault.place, fault.message, fault.trace);
        std::process::abort();
    }
    Corpus::Reject
});

// The first mutations are the seeds. After them, one in four is libFuzzer's own.
fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let made = match MUTATOR.seeds.get(SEEDS_GIVEN.fetch_add(1, Ordering::Relaxed)) {
        Some(given) => given.clone(),
        None if seed.is_multiple_of(4) => return fuzzer_mutate(bytes, size, max_size.min(MUTATOR.max_bytes.max(size))),
        None => MUTATOR.mutate(&bytes[..size], seed.into()),
    };
    let size = made.len().min(max_size);
    bytes[..size].copy_from_slice(&made[..size]);
    size
});
