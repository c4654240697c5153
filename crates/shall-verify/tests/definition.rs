//! The definition of "covered", as a property: a system that breaks the rule fails the test.
//!
//! The simulator here shares no code with the engine. Its systems are as cunning as can be: wherever their fault does
//! not fix the output, they give whatever the test wants, and they end each await whenever it suits them.
#![allow(clippy::unwrap_used)]

use fastrand::Rng;
use shall_core::rule::{Names, parse_statement};
use shall_core::timeline::{Action, Call, Operand, Phase, Step, Timeline};
use shall_core::{Duration, Location, Num, Signal, Signals, ValueSet};
use shall_verify::{Model, Settings, Specification, Verdict, check};

/// All times are whole ticks of 10 ms, and all signals have the values 0 to 3. A set of values is a bit mask.
const TICK: u32 = 10;
const NAMES: [&str; 4] = ["A", "B", "Scope", "Y"];
const SCOPE: usize = 2;
const OUTPUT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Level,
    Edge,
    Held(u32),
}

#[derive(Clone, Copy, Debug)]
enum Time {
    None,
    Within(u32),
    After(u32),
    For(u32),
}

/// Each alternative is an input with the values that make it true.
#[derive(Debug)]
struct Rule {
    has_scope: bool,
    kind: Kind,
    alternatives: Vec<(usize, u8)>,
    wanted: u8,
    time: Time,
}

#[derive(Clone, Copy, Debug)]
enum Move {
    Set(usize, u8),
    Wait(u32),
    Check(u8),
    Await(u8, u32),
    Hold(u8, u32),
    Opaque,
}

/// The output that a fault forces, given the ticks since the trigger; `None` where the system is free.
type Fault = Box<dyn Fn(u32) -> Option<u8>>;

fn values(mask: u8) -> impl Iterator<Item = u8> {
    (0..4).filter(move |value| mask >> value & 1 == 1)
}

/// A comparison as its text and its values.
fn comparison(rng: &mut Rng) -> (String, u8) {
    let limit = rng.u8(1..3);
    let options =
        [("=", 1 << limit), ("!=", 15 ^ 1 << limit), ("<", (1 << limit) - 1), (">=", 15 ^ ((1 << limit) - 1))];
    let (sign, mask) = rng.choice(options).unwrap();
    (format!("{sign} {limit}"), mask)
}

fn random_rule(rng: &mut Rng) -> (Rule, String) {
    let kind = [Kind::Level, Kind::Edge, Kind::Held(20)][rng.usize(..3)];
    let (mut alternatives, mut texts) = (Vec::new(), Vec::new());
    for (input, name) in NAMES.iter().enumerate().take(rng.usize(1..=2)) {
        let (text, mask) = comparison(rng);
        alternatives.push((input, mask));
        texts.push(match kind {
            Kind::Level => format!("{name} {text}"),
            Kind::Edge => format!("{name} becomes {text}"),
            Kind::Held(ticks) => format!("{name} {text} for at least {} ms", ticks * TICK),
        });
    }
    let (response, wanted) = comparison(rng);
    let times = [
        (Time::None, ""),
        (Time::Within(10), "within 100 ms"),
        (Time::After(20), "after 200 ms"),
        (Time::For(20), "for 200 ms"),
    ];
    let (time, timing) = rng.choice(times).unwrap();
    let has_scope = rng.bool();
    let text = format!(
        "{} when {} then Y {response} {timing}",
        if has_scope { "while Scope = 1" } else { "" },
        texts.join(" or ")
    );
    (Rule { has_scope, kind, alternatives, wanted, time }, text)
}

/// A good test of the rule with some random changes, since a wholly random one hardly ever covers anything.
fn random_test(rule: &Rule, rng: &mut Rng) -> Vec<Move> {
    let mut moves = vec![Move::Set(SCOPE, 1)];
    let (present, absent) = (rule.wanted, 15 ^ rule.wanted);
    for &(input, mask) in &rule.alternatives {
        let held = if let Kind::Held(ticks) = rule.kind { ticks } else { 0 };
        moves.extend([
            Move::Wait(5),
            Move::Set(input, rng.choice(values(mask).collect::<Vec<_>>()).unwrap()),
            Move::Wait(held),
        ]);
        moves.extend(match rule.time {
            Time::None => vec![Move::Wait(5), Move::Check(present)],
            Time::Within(ticks) => vec![Move::Await(present, ticks)],
            Time::After(ticks) => vec![Move::Wait(ticks - 1), Move::Check(absent), Move::Await(present, 2)],
            Time::For(ticks) => vec![Move::Hold(present, ticks - 1), Move::Wait(2), Move::Check(absent)],
        });
        moves.extend([Move::Set(input, values(15 ^ mask).next().unwrap()), Move::Wait(1), Move::Check(absent)]);
    }
    for _ in 0..rng.usize(..4) {
        let ticks = rng.choice([0, 1, 2, 3, 9, 10, 11, 20]).unwrap();
        let mask = rng.choice([present, absent, rng.clone().u8(1..16)]).unwrap();
        let options = [
            Move::Set(rng.usize(..4), rng.u8(..4)),
            Move::Wait(ticks),
            Move::Check(mask),
            Move::Await(mask, ticks),
            Move::Hold(mask, ticks),
            Move::Opaque,
        ];
        let (at, new) = (rng.usize(..moves.len()), rng.choice(options).unwrap());
        match rng.u8(..3) {
            0 => moves.insert(at, new),
            1 => moves[at] = new,
            _ => drop(moves.remove(at)),
        }
    }
    moves
}

/// What a system knows: its inputs, and since when the one alternative that it gets wrong has been true.
#[derive(Clone, Default)]
struct World {
    inputs: [Option<u8>; 3],
    /// The inputs as the system last saw them.
    seen: [Option<u8>; 3],
    now: u32,
    true_since: Option<u32>,
    fired_at: Option<u32>,
}

struct Simulation<'a> {
    rule: &'a Rule,
    alternative: (usize, u8),
    fault: &'a Fault,
    /// Whether a set of an unknown input counts as an edge, which the engine has to list as an assumption.
    assumes_edges: bool,
}

impl Simulation<'_> {
    fn settle(&self, world: &mut World) {
        let (input, mask) = self.alternative;
        let holds = |value: Option<u8>| value.map(|value| mask >> value & 1 == 1);
        let (is_true, in_scope) =
            (holds(world.inputs[input]) == Some(true), !self.rule.has_scope || world.inputs[SCOPE] == Some(1));
        world.true_since = is_true.then(|| world.true_since.unwrap_or(world.now));
        let is_edge = is_true && holds(world.seen[input]).map_or(self.assumes_edges, |was| !was);
        world.fired_at = match self.rule.kind {
            _ if !in_scope => None,
            Kind::Edge => is_edge.then_some(world.now).or(world.fired_at),
            Kind::Level => is_true.then(|| world.fired_at.unwrap_or(world.now)),
            Kind::Held(ticks) => {
                world.true_since.filter(|since| world.now >= since + ticks).map(|_| world.fired_at.unwrap_or(world.now))
            }
        };
        world.seen = world.inputs;
    }

    fn forced(&self, world: &World) -> Option<u8> {
        (self.fault)(world.now - world.fired_at?)
    }

    fn can_pass(&self, world: &World, mask: u8) -> bool {
        self.forced(world).is_none_or(|forced| mask >> forced & 1 == 1)
    }

    fn tick(&self, world: &mut World) {
        world.now += 1;
        self.settle(world);
    }

    fn holds(&self, world: &mut World, mask: u8, ticks: u32) -> bool {
        let next_passes = |_| {
            self.tick(world);
            self.can_pass(world, mask)
        };
        (0..ticks).all(next_passes)
    }

    /// Whether the system has some way of passing the rest of the test.
    fn passes(&self, mut world: World, moves: &[Move]) -> bool {
        let Some((&step, rest)) = moves.split_first() else { return true };
        match step {
            Move::Set(OUTPUT, _) => {}
            Move::Set(input, value) => world.inputs[input] = Some(value),
            _ => self.settle(&mut world),
        }
        let passed = match step {
            Move::Set(..) => true,
            Move::Wait(ticks) => self.holds(&mut world, 15, ticks),
            Move::Check(mask) => self.can_pass(&world, mask),
            Move::Hold(mask, ticks) => self.can_pass(&world, mask) && self.holds(&mut world, mask, ticks),
            Move::Await(mask, ticks) => {
                for _ in 0..=ticks {
                    let may_end = self.can_pass(&world, mask);
                    let passes = may_end && self.passes(world.clone(), rest);
                    if passes || (may_end && self.forced(&world).is_some()) {
                        return passes;
                    }
                    self.tick(&mut world);
                }
                false
            }
            Move::Opaque => return self.passes(World { now: world.now + 100, ..World::default() }, rest),
        };
        passed && self.passes(world, rest)
    }
}

/// The systems that break the rule: never answering, answering wrongly, too late, too early, too briefly or too long.
fn faults(rule: &Rule) -> Vec<(String, Fault)> {
    let mut faults: Vec<(String, Fault)> = Vec::new();
    let outside = |ticks: u32| (ticks * 9 / 10 - 1, ticks * 11 / 10 + 1);
    for wrong in values(15 ^ rule.wanted) {
        faults.push((format!("answers {wrong}"), Box::new(move |_| Some(wrong))));
        match rule.time {
            Time::None => {}
            Time::Within(ticks) => {
                faults.push(("late".into(), Box::new(move |since| (since <= ticks).then_some(wrong))))
            }
            Time::After(ticks) => {
                faults.push(("late".into(), Box::new(move |since| (since < outside(ticks).1).then_some(wrong))))
            }
            Time::For(ticks) => {
                faults.push(("brief".into(), Box::new(move |since| (since > outside(ticks).0).then_some(wrong))))
            }
        }
    }
    for right in values(rule.wanted) {
        match rule.time {
            Time::After(ticks) => {
                faults.push(("early".into(), Box::new(move |since| (since > outside(ticks).0).then_some(right))))
            }
            Time::For(ticks) => {
                faults.push(("long".into(), Box::new(move |since| (since < outside(ticks).1).then_some(right))))
            }
            _ => {}
        }
    }
    faults
}

fn timeline(moves: &[Move], signals: &Signals) -> Timeline {
    let ids: Vec<_> = signals.iter().map(|(id, _)| id).collect();
    let operand = |signal: usize, mask: u8| {
        let set = ValueSet::points(values(mask).map(|value| Num::int(value.into())));
        Operand {
            signal: ids[signal],
            values: Some(signals[ids[signal]].restrict(&set)),
            shown: String::new(),
            line: 1,
        }
    };
    let time = |ticks: u32| Duration::millis(ticks * TICK);
    let step = |step: &Move| {
        let action = match *step {
            Move::Set(signal, value) => Action::Set(operand(signal, 1 << value)),
            Move::Wait(ticks) => Action::Wait(time(ticks)),
            Move::Check(mask) => Action::Check(operand(OUTPUT, mask)),
            Move::Await(mask, ticks) => {
                Action::Await { checks: vec![operand(OUTPUT, mask)], any: false, timeout: time(ticks) }
            }
            Move::Hold(mask, ticks) => Action::Hold { checks: vec![operand(OUTPUT, mask)], duration: time(ticks) },
            Move::Opaque => Action::Opaque(Call::named("Opaque")),
        };
        Step { action, location: Location::default(), phase: Phase::Main }
    };
    Timeline { steps: moves.iter().map(step).collect(), ..Timeline::new("test", Location::default()) }
}

#[test]
fn whenever_a_rule_is_covered_every_broken_system_fails_the_test() {
    let signals: Signals = NAMES
        .iter()
        .map(|name| Signal {
            min: Some(Num::ZERO),
            max: Some(Num::int(3)),
            step: Some(Num::ONE),
            ..Signal::named(name)
        })
        .collect();
    let (settings, mut rng) = (Settings::default(), Rng::with_seed(2));
    let (mut covered, mut survivors_elsewhere) = (0, 0);
    for _ in 0..20_000 {
        let (rule, text) = random_rule(&mut rng);
        let moves = random_test(&rule, &mut rng);
        let specifications = [Specification {
            statements: vec![parse_statement(&text, &Names::new(&signals)).unwrap()],
            ..Specification::default()
        }];
        let judged =
            check(&Model::new(&specifications, &signals, &settings), &[timeline(&moves, &signals)], &[], &|| {})
                .requirements
                .remove(0);
        let assumes_edges = judged
            .obligations
            .iter()
            .flat_map(|obligation| &obligation.assumptions)
            .any(|text| text.contains("another value"));
        let survivor = faults(&rule).into_iter().find_map(|(name, fault)| {
            let passes = |&alternative: &(usize, u8)| {
                Simulation { rule: &rule, alternative, fault: &fault, assumes_edges }.passes(World::default(), &moves)
            };
            rule.alternatives.iter().any(passes).then_some(name)
        });
        if judged.verdict == Verdict::Covered {
            covered += 1;
            assert_eq!(survivor, None, "{text}\n{moves:?}");
        }
        survivors_elsewhere += usize::from(survivor.is_some());
    }
    // Both sides of the property have to occur often, or it says nothing.
    assert!(
        covered > 4000 && survivors_elsewhere > 4000,
        "{covered} covered, {survivors_elsewhere} with a surviving fault"
    );
}
