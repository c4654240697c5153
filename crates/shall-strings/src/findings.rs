//! What the scenarios show about the requirements themselves.

use shall_core::Diagnostic;

use crate::{Outcome, Variable};

impl Variable {
    /// The ids of the rules that are broken where the others hold.
    pub fn broken(&self, holds: &[bool]) -> Vec<&str> {
        self.rules.iter().zip(holds).filter(|(_, holds)| !**holds).map(|(rule, _)| rule.id.as_str()).collect()
    }

    /// Why a scenario is impossible, given the rules that make it so.
    pub fn reason(&self, holds: &[bool], rules: &[usize]) -> String {
        let with = |state: bool| {
            let ids: Vec<_> =
                rules.iter().filter(|&&rule| holds[rule] == state).map(|&rule| self.rules[rule].id.as_str()).collect();
            let verb = if state { "keep" } else { "break" };
            (!ids.is_empty()).then(|| {
                format!("{verb} {}{}", if ids.len() == 2 { "both " } else { "" }, shall_core::listed(&ids, "and"))
            })
        };
        format!(
            "no {} can {}",
            self.name,
            [with(true), with(false)].into_iter().flatten().collect::<Vec<_>>().join(" and ")
        )
    }

    pub(crate) fn findings(&self) -> Vec<Diagnostic> {
        let about = |found: Diagnostic, rules: &[usize]| {
            rules.iter().fold(found, |found, &rule| found.about(&self.rules[rule].id))
        };
        let mut findings = Vec::new();
        for scenario in &self.scenarios {
            let Outcome::Impossible(rules) = &scenario.outcome else { continue };
            let (kept, broken): (Vec<usize>, Vec<usize>) = rules.iter().partition(|&&rule| scenario.holds[rule]);
            let reason = self.reason(&scenario.holds, rules);
            match (self.broken(&scenario.holds).len(), &kept[..], &broken[..]) {
                (0, [.., last], _) => {
                    let found = Diagnostic::warning("conflict", &self.rules[*last].location, reason);
                    findings.push(about(found, rules).help("no value is valid until one of them is changed"));
                    // Whatever contradicts itself implies every rule, which is not worth saying.
                    break;
                }
                (1, _, &[own]) => {
                    let message = format!("{} is redundant: {reason}", self.rules[own].id);
                    findings.push(about(
                        Diagnostic::warning("redundant", &self.rules[own].location, message),
                        &[&[own], &kept[..]].concat(),
                    ));
                }
                _ => {}
            }
        }
        let unknown = self.scenarios.iter().filter_map(|scenario| match &scenario.outcome {
            Outcome::Unknown(why) => Some(why),
            _ => None,
        });
        if let (Some(why), Some(rule)) = (unknown.clone().next(), self.rules.first()) {
            let message = format!("{} of the scenarios of {} stay unknown: {why}", unknown.count(), self.name);
            findings.push(Diagnostic::warning("unknown-scenario", &rule.location, message));
        }
        findings
    }
}
