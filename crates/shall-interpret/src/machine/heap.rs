//! The objects of a test file. Each test starts from a copy of them, and copies an object itself only to change it.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use super::value::Object;

#[derive(Clone, Default)]
pub(crate) struct Heap(Vec<Rc<Object>>);

impl Heap {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn push(&mut self, object: Object) {
        self.0.push(object.into());
    }
}

impl Index<usize> for Heap {
    type Output = Object;

    fn index(&self, index: usize) -> &Object {
        &self.0[index]
    }
}

impl IndexMut<usize> for Heap {
    fn index_mut(&mut self, index: usize) -> &mut Object {
        Rc::make_mut(&mut self.0[index])
    }
}
