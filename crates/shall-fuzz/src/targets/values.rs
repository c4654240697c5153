//! The languages from which test values are made: rules on strings, and metamorphic relations with their APIs.

use shall_core::Location;
use shall_metamorphic::{Api, Relation, Runner, Sources, Target, derive, smrl};
use shall_read::read_requirements;
use shall_strings::{Options, Outcome, analyse, write};

use super::project::requirements;
use crate::input::Input;

/// Each value that is found has to keep and break the rules as its scenario says.
pub(super) fn strings(input: &Input) {
    let mut all = requirements(input);
    all.extend(input.ending_in("csv").flat_map(|source| read_requirements(source, &Default::default()).items).take(3));
    let options = Options { combinations: 8, ..Options::default() };
    let variables = analyse(&all.iter().collect::<Vec<_>>(), &options).variables;
    for variable in &variables {
        for scenario in &variable.scenarios {
            let Outcome::Possible(values) = &scenario.outcome else { continue };
            let kept: Vec<_> = variable.rules.iter().map(|rule| rule.accepts(&values[0])).collect();
            assert_eq!(kept, scenario.holds, "{:?} is no value for its scenario", values[0]);
        }
    }
    let _ = (write::text(&variables, true), write::smtlib(&variables));
}

/// The written and the derived relations are run against the lines of the input's file `.answers`.
pub(super) fn relations(input: &Input) {
    let load = |path: &str| input.texts("part").find(|(name, _)| *name == path).map(|(_, text)| text);
    let Some((name, description)) = input.texts("yaml json").next() else { return };
    let Ok((api, _)) = Api::read(&Location::file(name), &description, &load) else { return };
    let all = requirements(input);
    let stated: Vec<_> = all.iter().collect();
    let derivation = derive(Sources { requirements: &stated, api: Some(&api), ..Sources::default() });
    let written = input.texts("rhai").filter_map(|(name, text)| Relation::read("a", &Location::file(name), &text).ok());
    let relations: Vec<_> = written.chain(derivation.relations().map(|one| one.relation.clone())).take(2).collect();
    smrl(&relations);
    if !relations.is_empty() {
        let answers: String = input.texts("answers").map(|(_, text)| text).collect();
        let answers = answers.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let options = shall_metamorphic::Options { rounds: 2, allows_writes: true, ..Default::default() };
        let mut runner = Runner::new(api, Target::Answers(answers), options);
        relations.iter().for_each(|relation| drop(runner.run(relation)));
    }
}
