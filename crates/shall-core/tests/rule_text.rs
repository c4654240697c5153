//! The text form of rules parses back to the same rule, and is checked against the signal database.
#![allow(clippy::unwrap_used)]

use fastrand::Rng;
use shall_core::rule::*;
use shall_core::{Comparer, Duration, Num, Signal, SignalId, Signals};

fn signals() -> Signals {
    let number = |name: &str, unit: &str| Signal {
        min: Some(Num::int(-50)),
        max: Some(Num::int(250)),
        unit: unit.to_owned(),
        message: Some("Chassis".to_owned()),
        ..Signal::named(name)
    };
    Signals::from_iter([
        number("Speed", "km/h"),
        number("Temp", "°C"),
        number("2nd odd-name", ""),
        Signal::with_labels("Mode", &["Off", "not available", "and", "Speed"]),
    ])
}

fn normal_form(text: &str) -> Result<String, String> {
    let signals = signals();
    parse_statement(text, &Names::new(&signals)).map(|rule| rule.text(&signals)).map_err(|error| error.message)
}

#[test]
fn units_are_converted_to_the_signals_own() {
    assert_eq!(
        normal_form("when Speed > 10 m/s and Temp <= 212 degF then Temp = previous(Temp) + 9 degF within 0.5s"),
        Ok("when Speed > 36 km/h and Temp <= 100 degC then Temp = previous(Temp) + 5 within 500 ms".to_owned())
    );
    assert_eq!(normal_form("always Speed = 50 +- 2"), Ok("always Speed in 48 km/h..52 km/h".to_owned()));
}

#[test]
fn mistakes_are_named() {
    for (text, message) in [
        ("when Sped > 1 then Mode = Off", "no signal is called `Sped`; did you mean `Speed`?"),
        ("always Mode = On", "Mode has no value `On`; its values are Off, not available, and, Speed"),
        ("always Speed = 300", "Speed cannot be 300; its values are -50 to 250 km/h"),
        ("always Speed = 3 V", "`V` does not fit Speed, whose values are in km/h"),
        ("always Speed = 3 within 5", "a time needs a unit such as `ms` or `s`"),
        ("when Speed > 1 Mode = Off", "expected `then`, found `Mode`"),
        ("always Speed in 5..1", "the range 5..1 is empty"),
        ("always Speed = 1 within 1 s within 2 s", "a rule states each kind of time once"),
    ] {
        assert_eq!(normal_form(text), Err(message.to_owned()));
    }
    let deep = format!("when {}Speed > 1{} then Mode = Off", "(".repeat(200), ")".repeat(200));
    assert_eq!(normal_form(&deep), Err("brackets nest at most 48 deep".to_owned()));
}

struct Generator {
    rng: Rng,
    ids: Vec<SignalId>,
}

impl Generator {
    fn signal(&mut self) -> SignalId {
        self.ids[self.rng.usize(..self.ids.len())]
    }

    fn value(&mut self, subject: SignalId, depth: u32) -> Expr {
        let operators = [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide, Operator::Min];
        match self.rng.u8(..if depth == 0 { 4 } else { 6 }) {
            0 | 1 if subject == self.ids[3] => Expr::Number(Num::int(self.rng.i128(0..4))),
            0 | 1 => Expr::Number(Num::ratio(self.rng.i128(-40..200), self.rng.i128(1..8))),
            2 => Expr::Signal(self.signal()),
            3 => Expr::Previous(self.signal()),
            _ => {
                let operands = vec![Expr::Signal(self.ids[1]), self.value(self.ids[1], depth - 1)];
                Expr::Apply(self.rng.choice(operators).unwrap(), operands)
            }
        }
    }

    fn constraint(&mut self, subject: SignalId) -> Constraint {
        let comparers = ["=", "!=", "<", "<=", ">", ">="].map(|sign| Comparer::parse(sign).unwrap());
        let (a, b) = (self.value(subject, 2), Expr::Previous(self.signal()));
        match self.rng.u8(..8) {
            0 => Constraint::Between(a, b),
            1 => Constraint::Outside(a, b),
            2 => Constraint::OneOf(vec![a, b]),
            3 => Constraint::NoneOf(vec![a, b]),
            4 => Constraint::OtherThan(vec![a]),
            _ => Constraint::Compare(self.rng.choice(comparers).unwrap(), a),
        }
    }

    fn time(&mut self) -> Option<Duration> {
        self.rng.bool().then(|| Duration::millis(self.rng.u32(..5000)))
    }

    fn condition(&mut self, depth: u32) -> Condition {
        let signal = self.signal();
        match self.rng.u8(..if depth == 0 { 7 } else { 12 }) {
            0 | 1 => Condition::level(signal, self.constraint(signal)),
            2 => {
                let [from, to] = [(); 2].map(|()| self.rng.bool().then(|| self.constraint(signal)));
                Condition::Edge { signal, from, to }
            }
            3 => Condition::Missing(if self.rng.bool() {
                Source::Signal(signal)
            } else {
                Source::Message("Chassis".into())
            }),
            4 => Condition::State("limp \"home\"".into()),
            5 => Condition::StartUp,
            6 => Condition::Unread("at \\ night".into()),
            7 => self.condition(depth - 1).negated(),
            8 => {
                let bound = self.rng.choice([Bound::AtLeast, Bound::MoreThan, Bound::AtMost, Bound::LessThan]).unwrap();
                Condition::Held(Box::new(self.condition(depth - 1).as_level()), bound, self.time().unwrap_or_default())
            }
            9 => Condition::any([self.condition(depth - 1), self.condition(depth - 1)]),
            _ => Condition::all([self.condition(depth - 1), self.condition(depth - 1)]),
        }
    }

    fn response(&mut self) -> Response {
        let signal = self.signal();
        let constraint = self.constraint(signal);
        let demand = match self.rng.u8(..10) {
            0 => Demand::Remains(constraint),
            1 => Demand::Never(constraint),
            2 => Demand::Limit(constraint),
            3 => Demand::Changes(constraint, self.constraint(signal)),
            4 => Demand::Unchanged,
            5 => Demand::KeepsLastValid,
            6 => Demand::Flashes(Flashing {
                rate: Some(Num::ratio(4, 3)),
                tolerance: self.rng.bool().then(|| Num::ratio(1, 10)),
                ratio: self.rng.bool().then(|| (Num::ONE, Num::int(2))),
                count: self.rng.bool().then_some(3),
            }),
            7 => return Response::State("parked".into(), self.rng.bool()),
            _ => Demand::Is(constraint),
        };
        Response::Signal(signal, demand)
    }

    fn statement(&mut self) -> Statement {
        let [scope, trigger] = [(); 2].map(|()| if self.rng.bool() { self.condition(3) } else { Condition::ALWAYS });
        match self.rng.u8(..10) {
            0 => Statement::Definition("parked".into(), self.condition(2)),
            1 => {
                let loser = Party::Condition(self.condition(1));
                Statement::Priority(Priority { scope, winner: Party::Requirement("R-1".into()), loser })
            }
            _ => {
                let after = self.time();
                let timing = Timing {
                    immediately: self.rng.bool(),
                    within: self.time(),
                    after,
                    lasting: self
                        .time()
                        .map(self.rng.choice([Lasting::For, Lasting::AtLeast, Lasting::AtMost]).unwrap()),
                    tolerance: after.and(self.time()),
                    until: self.rng.bool().then(|| self.condition(1)),
                };
                Rule { scope, trigger, responses: vec![self.response(), self.response()], timing }.into()
            }
        }
    }
}

#[test]
fn random_rules_parse_back_to_themselves() {
    let signals = signals();
    let mut generator = Generator { rng: Rng::with_seed(7), ids: signals.iter().map(|(id, _)| id).collect() };
    for _ in 0..3000 {
        let statement = generator.statement();
        let text = statement.text(&signals);
        assert_eq!(parse_statement(&text, &Names::new(&signals)), Ok(statement), "{text}");
    }
}
