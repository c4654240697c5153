//! Results that all threads share.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{Array, SmallVec};

/// So many maps share the keys, so that threads seldom wait for one another.
const SHARDS: usize = 61;

/// How many entries a map takes before those that are not worth keeping go.
const ROOM: usize = 448;

pub(crate) struct Cache<K, V> {
    shards: Vec<Mutex<FxHashMap<K, V>>>,
    is_worth_keeping: fn(&V) -> bool,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self::keeping(|_| true)
    }
}

impl<K, V> Cache<K, V> {
    /// A cache that forgets some of its values when it is full.
    pub(crate) fn keeping(is_worth_keeping: fn(&V) -> bool) -> Self {
        Self { shards: (0..SHARDS).map(|_| Mutex::default()).collect(), is_worth_keeping }
    }
}

/// A key that can be kept as a `K`.
pub(crate) trait Kept<K> {
    fn kept(&self) -> K;
}

impl<K: Copy> Kept<K> for K {
    fn kept(&self) -> K {
        *self
    }
}

impl Kept<String> for str {
    fn kept(&self) -> String {
        self.to_owned()
    }
}

impl<A: Array<Item: Copy>> Kept<SmallVec<A>> for [A::Item] {
    fn kept(&self) -> SmallVec<A> {
        SmallVec::from_slice(self)
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// The value of a key. Where two threads make it at once, both get that of the first.
    pub(crate) fn get<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Kept<K> + Hash + Eq + ?Sized,
    {
        let shard = &self.shards[FxBuildHasher.hash_one(key) as usize % SHARDS];
        let lock = || shard.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(key).cloned();
        known.unwrap_or_else(|| {
            let value = make();
            let mut map = lock();
            if map.len() >= ROOM && map.len() == map.capacity() {
                let kept: Vec<_> = map.drain().filter(|(_, value)| (self.is_worth_keeping)(value)).collect();
                map.reserve(2 * kept.len());
                map.extend(kept);
            }
            map.entry(key.kept()).or_insert(value).clone()
        })
    }
}
