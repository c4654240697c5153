//! What the machine has worked out about names, which test code repeats again and again.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shall_core::Signal;
use shall_core::timeline::{Action, Mention};

use crate::ir::{Function, Name};

/// The most answers that a memo keeps, and the longest question.
const MAX_ANSWERS: usize = 4096;
const MAX_QUESTION: usize = 256;

pub(super) struct Memo<T>(RefCell<FxHashMap<Box<str>, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Memo<T> {
    pub(super) fn get(&self, question: &str, find: impl FnOnce() -> T) -> T {
        if let Some(known) = self.0.borrow().get(question) {
            return known.clone();
        }
        let answer = find();
        let mut answers = self.0.borrow_mut();
        if answers.len() < MAX_ANSWERS && question.len() <= MAX_QUESTION {
            answers.insert(question.into(), answer.clone());
        }
        answer
    }
}

/// The steps that a call stands for, and the signal whose value it returns.
pub(super) type Expansion = (Vec<Action<Mention>>, Option<String>);

#[derive(Default)]
pub(super) struct Memos<'a> {
    pub declared: Memo<Option<&'a Signal>>,
    pub signals: Memo<Option<Name>>,
    /// Whether `[calls]` has a name, and an assignment to it.
    pub mapped: Memo<[bool; 2]>,
    pub builtins: Memo<Rc<[&'static Arc<Function>]>>,
    /// By the name and the arguments of a call.
    pub expansions: Memo<Option<Rc<Expansion>>>,
}
