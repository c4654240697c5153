//! The one way to the system under test. It guards against writes, remembers answers, and clears up.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::action::{Action, Answer, Stop, Tried, last_variable};
use super::{Options, Target};
use crate::Api;
use crate::value::compare::Comparer;
use crate::value::{self, plain};
use crate::words::fold;

/// A round that needs more calls than this is a fault of its relation.
const MAX_CALLS_IN_A_ROUND: usize = 5000;

pub(crate) struct Session {
    pub api: Arc<Api>,
    pub options: Options,
    pub comparer: Comparer,
    target: Target,
    /// The answers to reading calls since the last write.
    answers: HashMap<String, Rc<Answer>>,
    /// The items of each list that values are drawn from.
    pub surveys: HashMap<String, Rc<Vec<Value>>>,
    /// The calls that delete what this run has created.
    leftovers: Vec<Action>,
    /// The longest page that each operation has given.
    pub longest: HashMap<usize, usize>,
    pub calls: usize,
    round_began_at: usize,
    /// Makes the names of created things differ from all earlier ones.
    pub serial: u64,
    /// The ids of things that were there before.
    pub foreign: HashSet<String>,
}

impl Session {
    pub(crate) fn new(api: Arc<Api>, mut target: Target, options: Options) -> Self {
        if let Target::Service(service) = &mut target {
            service.settle_prefix(&api, &options.credentials);
        }
        Self {
            comparer: Comparer { ignored: options.ignored.iter().map(|name| fold(name)).collect(), now: None },
            api,
            options,
            target,
            answers: HashMap::new(),
            surveys: HashMap::new(),
            leftovers: Vec::new(),
            longest: HashMap::new(),
            calls: 0,
            round_began_at: 0,
            serial: 0,
            foreign: HashSet::new(),
        }
    }

    pub(crate) fn may_send(&self, operation: usize) -> bool {
        self.options.allows_writes
            || matches!(self.target, Target::Program(_))
            || self.api.operations[operation].is_reading()
    }

    /// Whether a call can change what later calls see. A POST that only computes or searches cannot, as far as the
    /// description shows.
    pub(crate) fn has_effect(&self, operation: usize) -> bool {
        let own = &self.api.operations[operation];
        !own.is_reading() && own.listing.is_none() && !self.api.is_calculation(operation)
    }

    pub(crate) fn begin_round(&mut self) {
        self.round_began_at = self.calls;
    }

    pub(crate) fn forget_answers(&mut self) {
        self.answers.clear();
    }

    pub(crate) fn ask(&mut self, action: &Action) -> Tried<Rc<Answer>> {
        self.answers.get(&action.key()).cloned().map_or_else(|| self.send(action), Ok)
    }

    /// Sends a call even if its answer is known.
    pub(crate) fn send(&mut self, action: &Action) -> Tried<Rc<Answer>> {
        let (api, credentials) = (self.api.clone(), &self.options.credentials);
        let operation = &api.operations[action.operation];
        if !self.may_send(action.operation) {
            return Err(Stop::Undecided(format!(
                "`{}` is a {}, which needs --allow-writes",
                operation.name, operation.method
            )));
        }
        if self.calls - self.round_began_at >= MAX_CALLS_IN_A_ROUND {
            return Err(Stop::Broken(format!("one round makes over {MAX_CALLS_IN_A_ROUND} calls")));
        }
        self.calls += 1;
        let answer = Rc::new(match &mut self.target {
            Target::Service(service) => service.send(action, operation, credentials)?,
            Target::Program(program) => program.send(action, operation, credentials)?,
            Target::Answers(bodies) => {
                let body = bodies.get(self.calls % bodies.len().max(1)).cloned().unwrap_or_default();
                Answer { status: 200, reception: Default::default(), body, headers: Vec::new() }
            }
        });
        if operation.is_reading() || operation.listing.is_some() {
            self.answers.insert(action.key(), answer.clone());
        } else {
            self.answers.clear();
            self.note_write(action, &answer);
        }
        Ok(answer)
    }

    fn note_write(&mut self, action: &Action, answer: &Answer) {
        let api = self.api.clone();
        let operation = &api.operations[action.operation];
        if answer.status == 409 {
            // An earlier run with this seed has left its things behind.
            self.serial += u64::from(fastrand::u32(..));
        }
        let Some(delete) = api.on_member("DELETE", &operation.path).filter(|_| operation.method == "POST") else {
            return;
        };
        let mut undo = Action { operation: delete, user: action.user, ..Action::default() };
        let is_aimed = answer.is_ok() && self.aim(&mut undo, action, answer).is_some();
        let id = last_variable(&api.operations[delete]).and_then(|(_, name)| undo.arguments.get(name)).map(plain);
        // With 200, a service may give a thing that it had already.
        let was_there =
            |id: &String| self.foreign.contains(id) || action.arguments.values().any(|sent| plain(sent) == *id);
        if is_aimed && (answer.status == 201 || !id.as_ref().is_some_and(was_there)) {
            self.leftovers.push(undo);
        }
    }

    /// Aims an action at the thing that an earlier one has created or dealt with.
    pub(crate) fn aim(&self, action: &mut Action, earlier: &Action, answer: &Answer) -> Option<()> {
        let (operation, its) = (&self.api.operations[action.operation], &self.api.operations[earlier.operation]);
        let Some((_, name)) = last_variable(operation) else { return Some(()) };
        action.arguments.shift_remove(name);
        action.inherit(operation, earlier, its);
        if action.arguments.contains_key(name) || its.listing.is_some() {
            return Some(());
        }
        let location =
            answer.header("location").and_then(|url| url.split('?').next()?.trim_end_matches('/').rsplit('/').next());
        let body = Some(answer.body.clone()).filter(|body| !plain(body).contains(' ') || body.is_object());
        let sent = earlier.arguments.get(name).cloned();
        let mut candidates = [body, location.map(|id| value::percent_decoded(id).into()), sent].into_iter().flatten();
        candidates.find_map(|item| action.aim(operation, &item)).filter(|()| answer.is_ok())
    }

    /// Ends a relation. What it has created is deleted, unless it is needed to see a violation again.
    pub(crate) fn clear_up(&mut self, keeps: bool) {
        self.begin_round();
        for undo in std::mem::take(&mut self.leftovers).into_iter().rev().filter(|_| !keeps) {
            if self.send(&undo).is_err() {
                break;
            }
        }
        self.surveys.clear();
        self.answers.clear();
    }

    pub(crate) fn command(&self, action: &Action) -> String {
        let (operation, credentials) = (&self.api.operations[action.operation], &self.options.credentials);
        match &self.target {
            Target::Service(service) => service.command(action, operation, credentials),
            Target::Program(program) => program.command(action, operation, credentials),
            Target::Answers(_) => String::new(),
        }
    }
}
