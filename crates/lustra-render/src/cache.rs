//! Caches that live as long as the scene data they were made from.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

/// Values made from an `Arc<S>` and a key `K`. The weak reference keeps the allocation's address from being
/// reused while the entry exists, and makes `Arc::make_mut` move an edited value to a new one, so an entry
/// can never be stale.
pub struct ArcCache<S: ?Sized, K, V> {
    entries: FxHashMap<(usize, K), (Weak<S>, V)>,
}

impl<S: ?Sized, K, V> Default for ArcCache<S, K, V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default() }
    }
}

/// What stands for `source` in a key.
pub fn address<S: ?Sized>(source: &Arc<S>) -> usize {
    Arc::as_ptr(source).addr()
}

impl<S: ?Sized, K: Eq + Hash, V: Clone> ArcCache<S, K, V> {
    /// The value for `source` and `key`, if it has been made.
    pub fn get(&self, source: &Arc<S>, key: K) -> Option<&V> {
        self.entries.get(&(address(source), key)).map(|(_, value)| value)
    }

    /// Keeps a value that was made elsewhere.
    pub fn insert(&mut self, source: &Arc<S>, key: K, value: V) {
        self.entries.insert((address(source), key), (Arc::downgrade(source), value));
    }

    /// The value for `source` and `key`, which is made if need be.
    pub fn get_or_make<E>(&mut self, source: &Arc<S>, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let key = (address(source), key);
        if let Some((_, value)) = self.entries.get(&key) {
            return Ok(value.clone());
        }
        let value = make()?;
        self.entries.insert(key, (Arc::downgrade(source), value.clone()));
        Ok(value)
    }

    /// Drops each entry whose source is gone, or that `keep` does not want.
    pub fn sweep(&mut self, keep: impl Fn(&V) -> bool) {
        self.entries.retain(|_, (source, value)| source.strong_count() > 0 && keep(value));
    }

    /// Every value, in no order.
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.values().map(|(_, value)| value)
    }

    /// How many values it holds.
    #[expect(clippy::len_without_is_empty, reason = "it is only ever counted")]
    pub fn len(&self) -> usize {
        self.entries.len()
    }
}
