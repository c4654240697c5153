//! Requirements of the form "If A is equal to 3, then B should be less than 5", against tests that hide their two
//! relevant steps among a hundred others, and against the same tests with one thing changed.
#![allow(clippy::unwrap_used)]

mod common;

use common::{Folder, requirement};
use fastrand::Rng;

/// A comparison's words, its comparer and opposite comparer, and how far from the bound a value makes it true and false.
const COMPARISONS: [(&str, &str, &str, i32, i32); 6] = [
    ("equal to", "=", "<>", 0, 1),
    ("not equal to", "<>", "=", 1, 0),
    ("less than", "<", ">=", -1, 0),
    ("greater than", ">", "<=", 1, 0),
    ("less than or equal to", "<=", ">", 0, 1),
    ("greater than or equal to", ">=", "<", 0, -1),
];

fn set(signal: &str, value: i32) -> String {
    format!("Set: Set(Signal({signal}) Value({value}))\n")
}

fn check(signal: &str, comparer: &str, value: i32) -> String {
    format!("StateCheck: Wait(0 ms) Check(Signal({signal}) Comparer({comparer}) Value({value}))\n")
}

fn noise(random: &mut Rng) -> String {
    let step = |_| match random.u8(..3) {
        0 => set(&format!("Input{}", random.u8(..20)), random.i32(0..50)),
        1 => check(&format!("Output{}", random.u8(..20)), "=", random.i32(0..50)),
        _ => "Wait: Wait(10 ms)\n".to_owned(),
    };
    (0..34).map(step).collect()
}

#[test]
fn only_the_unchanged_test_covers() {
    let mut random = Rng::with_seed(7);
    for (trigger, .., holds, fails) in COMPARISONS {
        for (response, comparer, opposite, _, looser) in COMPARISONS {
            let (a, b) = (random.i32(2..40), random.i32(2..40));
            let wrong_bound = b + if looser == 0 { if comparer == ">" { -1 } else { 1 } } else { looser };
            let (good_set, good_check) = (set("A", a + holds), check("B", comparer, b));
            let scripts = [
                ("unchanged", good_set.clone(), good_check.clone()),
                ("set_signal", set("C", a + holds), good_check.clone()),
                ("set_value", set("A", a + fails), good_check.clone()),
                ("set_function", good_set.replacen("Set:", "Put:", 1), good_check.clone()),
                ("check_signal", good_set.clone(), check("D", comparer, b)),
                ("check_value", good_set.clone(), check("B", comparer, wrong_bound)),
                ("check_comparer", good_set.clone(), check("B", opposite, b)),
                ("check_function", good_set.clone(), good_check.replace("StateCheck", "StateLog")),
                ("order", good_check, good_set),
            ];
            let text = format!("If A is {trigger} {a}, then B should be {response} {b}");
            let folder = Folder::with(&[("r.csv", &format!("id,text\nR1,\"{text}\"\n"))]);
            for (name, first, second) in &scripts {
                let [before, between, after] = [(); 3].map(|()| noise(&mut random));
                folder.write(&format!("tests/{name}.steps"), &format!("{before}{first}{between}{second}{after}"));
            }
            let report = folder.json(&["check", "--requirements", "r.csv", "--tests", "tests"]);
            let with = |verdict: &str| {
                let pairs = requirement(&report, "R1")["tests"].as_array().unwrap().iter();
                pairs
                    .filter(|pair| pair["verdict"] == verdict)
                    .map(|pair| pair["test"].as_str().unwrap())
                    .collect::<Vec<_>>()
            };
            assert_eq!(with("covered"), ["tests/unchanged.steps"], "{text}");
            assert!(with("contradicted").contains(&"tests/check_comparer.steps"), "{text}");
        }
    }
}
