//! Each target on its seeds, its regression cases, and mutations that are the same in every run.

use crate::{Mutator, TARGETS, Target};

const MUTATIONS: usize = 200;
/// As much as the program gives its threads.
const STACK_BYTES: usize = 64 << 20;

fn faults(target: &Target) -> Vec<String> {
    let mutator = Mutator::new(target);
    assert!(!mutator.seeds.is_empty(), "{} has no seeds", target.name);
    let (seeds, mut dice) = (&mutator.seeds, fastrand::Rng::with_seed(1));
    let mutants = (0..MUTATIONS).map(|_| mutator.mutate(&seeds[dice.usize(..seeds.len())], dice.u64(..)));
    let told = |input: Vec<u8>| {
        let (fault, input) = (target.fault(&input)?, String::from_utf8_lossy(&input));
        Some(format!("{} at {}: {}\n{input}", target.name, fault.place, fault.message))
    };
    // The borrowed seeds have tests of their own.
    target.own_cases().into_iter().chain(mutants).filter_map(told).collect()
}

#[test]
fn no_target_has_a_fault() {
    let pool = || rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().unwrap();
    let found: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = TARGETS.iter().map(|target| scope.spawn(|| pool().install(|| faults(target)))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_panic_is_a_fault_even_if_it_is_caught() {
    let fault = crate::fault::of(|| drop(std::panic::catch_unwind(|| panic!("hidden")))).unwrap();
    assert_eq!((fault.message.as_str(), fault.place.contains("tests.rs")), ("hidden", true));
    assert!(crate::fault::of(|| {}).is_none());
}

#[test]
fn each_file_of_cases_belongs_to_a_target() {
    for file in ["seeds", "regressions"].iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()) {
        let name = file.unwrap().file_name();
        assert!(TARGETS.iter().any(|target| name == *format!("{}.txt", target.name)), "{name:?}");
    }
}
