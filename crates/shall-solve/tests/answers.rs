//! The solver's answers: on examples, and on random conditions against trying every value.

use shall_core::rule::{Condition, Expr, Names, parse_condition, parse_statement};
use shall_core::{Label, Num, Signal, SignalId, Signals};
use shall_solve::{Answer, Solver, not};

fn ranged(name: &str, min: &str, max: &str, step: &str) -> Signal {
    Signal { min: Num::parse(min), max: Num::parse(max), step: Num::parse(step), ..Signal::named(name) }
}

fn signals() -> Signals {
    let symbols =
        |names: &[&str]| names.iter().map(|&name| Label { value: Num::symbol(name), name: name.into() }).collect();
    Signals::from_iter([
        ranged("A", "0", "4294967295", "1"),
        ranged("B", "0", "4294967295", "1"),
        ranged("C", "0", "4294967295", "1"),
        ranged("Volts", "0", "25.5", "0.1"),
        ranged("Quarter", "0.25", "100", "0.25"),
        ranged("Real", "", "", ""),
        Signal { message: Some("Body".into()), ..Signal::with_labels("Switch", &["Off", "On"]) },
        Signal {
            labels: vec![Label { value: Num::int(255), name: "Invalid".into() }],
            ..ranged("Level", "0", "100", "1")
        },
        Signal { labels: symbols(&["Open", "Shut"]), learnt: true, ..Signal::named("Door") },
        Signal { learnt: true, ..Signal::named("Shown") },
    ])
}

fn read(texts: &[&str], signals: &Signals) -> Vec<Condition> {
    let one =
        |text: &str| parse_condition(text, &Names::new(signals)).unwrap_or_else(|error| panic!("{text}: {error:?}"));
    texts.iter().map(|text| text.strip_prefix("NOT ").map_or_else(|| one(text), |inner| not(one(inner)))).collect()
}

fn answer(solver: &Solver, signals: &Signals, texts: &[&str]) -> String {
    match solver.solve(&read(texts, signals)) {
        Answer::Sat(witness) => witness.text(signals),
        other => format!("{other:?}"),
    }
}

#[test]
fn examples() {
    let signals = signals();
    let cases: &[(&[&str], &str)] = &[
        (&["A < B", "Switch = On", "B < C", "C < A"], "Unsat([0, 2, 3])"),
        (&["Volts > 8.5", "Volts < 8.6"], "Unsat([0, 1])"),
        (&["Volts > 8.5", "Volts < 8.7"], "Volts = 8.6"),
        (&["Real > 8.5", "Real < 8.6"], "Real = 8.55"),
        (&["Volts = Quarter", "Volts < 0.9"], "Volts = 0.5, Quarter = 0.5"),
        (&["2 * A = 2 * B + 1"], "Unsat([0])"),
        (&["abs(A - B) < 1", "A != B"], "Unsat([0, 1])"),
        (&["round(Real) = -3", "Real >= -2.5"], "Real = -2.5"),
        (&["A * B = 35", "A in 2..6", "B in 2..9"], "A = 5, B = 7"),
        (&["Switch != On", "Switch != Off"], "Unsat([0, 1])"),
        (&["Level > 100"], "Level = Invalid"),
        (&["Shown = Door", "Door = Open", "Shown > 3"], "Unsat([0, 1, 2])"),
        (&["Door = Open", "Door = Shut"], "Unsat([0, 1])"),
        (&["Switch becomes On"], "Switch changes from Off to On"),
        (&["Switch becomes On", "Switch = On for 2 s"], "Unsat([0, 1])"),
        (&["A > 9 for 2 s", "NOT A > 5 for 1 s"], "Unsat([0, 1])"),
        (&["Switch = On for less than 1 s", "Switch = On"], "Unsat([0, 1])"),
        (&["Switch = On for less than 1 s", "NOT Switch = On for less than 2 s"], "Unsat([0, 1])"),
        (&["message Body is missing", "NOT Switch is missing"], "Unsat([0, 1])"),
        (&["unread \"at night\"", "A = 1"], "Unknown"),
        (&["unread \"at night\"", "A = 1", "A = 2"], "Unsat([1, 2])"),
    ];
    for (texts, expected) in cases {
        assert_eq!(answer(&Solver::new(&signals), &signals, texts), *expected, "{texts:?}");
    }
    assert!(Solver::new(&signals).solve(&read(&["A > 9 for 1 s", "NOT A > 5 for 2 s"], &signals)).is_sat());
    assert!(Solver::new(&signals).solve(&read(&["Shown = Door", "Door = Open"], &signals)).is_sat());
}

#[test]
fn assumptions_and_definitions_are_given() {
    let signals = signals();
    let definitions = ["define low as Volts < 9", "define loop as not state loop"];
    let statements = definitions.map(|text| parse_statement(text, &Names::new(&signals)).unwrap());
    let solver = Solver::new(&signals).assuming(&read(&["A < B", "Switch = On"], &signals)).defining(&statements);
    assert_eq!(answer(&solver, &signals, &["C < A", "C > B"]), "Unsat([0, 1])");
    assert_eq!(answer(&solver, &signals, &["Switch becomes On"]), "Unsat([0])");
    assert_eq!(answer(&solver, &signals, &["state low", "Volts = 9"]), "Unsat([0, 1])");
    assert_eq!(answer(&solver, &signals, &["state loop"]), "Unknown");
}

fn holds(condition: &Condition, value: &dyn Fn(SignalId) -> Option<Num>) -> bool {
    let leaf = |leaf: &Expr| if let Expr::Signal(id) = leaf { value(*id) } else { None };
    match condition {
        Condition::Level(subject, constraint) => {
            subject.evaluate(&leaf).zip(constraint.values(&leaf)).is_some_and(|(value, wanted)| wanted.contains(value))
        }
        Condition::All(parts) => parts.iter().all(|part| holds(part, value)),
        Condition::Any(parts) => parts.iter().any(|part| holds(part, value)),
        other => panic!("not generated: {other:?}"),
    }
}

fn random_value(random: &mut fastrand::Rng, depth: u32) -> String {
    let name = ["X", "Y", "Z"][random.usize(..3)];
    if depth == 0 {
        return name.to_owned();
    }
    let (inner, number) = (random_value(random, depth - 1), random.i32(1..4));
    match random.usize(..9) {
        0 => format!("({inner} + {name})"),
        1 => format!("({name} - {number} * {inner})"),
        2 => format!("abs({inner} - {number})"),
        3 => format!("min({inner}, {name})"),
        4 => format!("max({inner}, {number})"),
        5 => format!("round({inner} / {number})"),
        6 => format!("({inner} * {name})"),
        7 => format!("({inner} / {name})"),
        _ => inner,
    }
}

#[test]
fn random_conditions_agree_with_trying_every_value() {
    let signals = Signals::from_iter([
        ranged("X", "-3", "4", "1"),
        ranged("Y", "-1", "2", "0.5"),
        ranged("Z", "0.2", "2", "0.3"),
    ]);
    let grid = |signal: &Signal| {
        let values = std::iter::successors(signal.min, |&value| Some(value + signal.step?));
        values.take_while(|&value| Some(value) <= signal.max).collect::<Vec<_>>()
    };
    let mut points = vec![Vec::new()];
    for (_, signal) in signals.iter() {
        points = points
            .iter()
            .flat_map(|point| grid(signal).into_iter().map(|value| [&point[..], &[value]].concat()))
            .collect();
    }
    let (mut random, mut counts) = (fastrand::Rng::with_seed(7), [0; 3]);
    for _ in 0..400 {
        let mut comparison = || {
            let comparer = ["=", "!=", "<", "<=", ">", ">=", "="][random.usize(..7)];
            let depth = random.u32(..3);
            format!(
                "0 + {} {comparer} {} + {}",
                random_value(&mut random, depth),
                random_value(&mut random, 0),
                random.u8(..3)
            )
        };
        let texts = [comparison(), comparison(), format!("{} or {}", comparison(), comparison())];
        let conditions = read(&texts.each_ref().map(String::as_str), &signals);
        let possible = |chosen: &[usize]| {
            points.iter().any(|point| chosen.iter().all(|&at| holds(&conditions[at], &|id| Some(point[id.index()]))))
        };
        match Solver::new(&signals).solve(&conditions) {
            Answer::Sat(witness) => {
                assert!(
                    conditions.iter().all(|condition| holds(condition, &|id| witness.values.get(&id).copied())),
                    "{texts:?}"
                );
                assert!(witness.values.iter().all(|(id, value)| grid(&signals[*id]).contains(value)), "{texts:?}");
                counts[0] += 1;
            }
            Answer::Unsat(core) => {
                assert!(!possible(&core), "{texts:?}");
                assert!((0..core.len()).all(|at| possible(&[&core[..at], &core[at + 1..]].concat())), "{texts:?}");
                counts[1] += 1;
            }
            Answer::Unknown => counts[2] += 1,
        }
    }
    assert!(counts[0] > 100 && counts[1] > 100 && counts[2] == 0, "{counts:?}");
}

/// Whether `X[a] <= X[b] + gap` can hold for all of the limits, with every value from 0 to 20.
fn can_be_ordered(limits: &[(usize, usize, i32)], count: usize) -> bool {
    let mut highest = vec![20; count];
    while let Some(&(a, b, gap)) = limits.iter().find(|&&(a, b, gap)| highest[a] > highest[b] + gap) {
        highest[a] = highest[b] + gap;
        if highest[a] < 0 {
            return false;
        }
    }
    true
}

#[test]
fn questions_on_one_large_group_agree_with_lowering_each_value_in_turn() {
    const COUNT: usize = 24;
    let step = |at: usize| ["1", "0.25"][at % 2];
    let signals = Signals::from_iter((0..COUNT).map(|at| ranged(&format!("X{at}"), "0", "20", step(at))));
    let (solver, mut random, mut counts) = (Solver::new(&signals), fastrand::Rng::with_seed(3), [0; 2]);
    for _ in 0..10 {
        let limit = |at: usize| (at % COUNT, (at + random.usize(1..4)) % COUNT, random.i32(-9..3));
        let limits: Vec<_> = (0..2 * COUNT).map(limit).collect();
        let texts: Vec<_> = limits.iter().map(|(a, b, gap)| format!("X{a} + 9 <= X{b} + {}", gap + 9)).collect();
        let conditions = read(&texts.iter().map(String::as_str).collect::<Vec<_>>(), &signals);
        let mut problem = solver.problem(&conditions);
        for _ in 0..20 {
            let chosen: Vec<usize> = (0..limits.len()).filter(|_| random.bool()).collect();
            let can_hold =
                |some: &[usize]| can_be_ordered(&some.iter().map(|&at| limits[at]).collect::<Vec<_>>(), COUNT);
            match problem.solve(&chosen) {
                Answer::Sat(witness) => {
                    assert!(chosen.iter().all(|&at| holds(&conditions[at], &|id| witness.values.get(&id).copied())));
                    assert!(
                        witness.values.iter().all(|(&id, &value)| signals[id].quantize(value).single() == Some(value))
                    );
                    counts[0] += 1;
                }
                Answer::Unsat(core) => {
                    assert!(!can_hold(&core), "{core:?} of {texts:?}");
                    counts[1] += 1;
                }
                Answer::Unknown => panic!("{chosen:?} of {texts:?}"),
            }
        }
    }
    assert!(counts.iter().all(|&count| count >= 20), "{counts:?}");
}
