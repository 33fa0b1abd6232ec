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

pub fn address<S: ?Sized>(source: &Arc<S>) -> usize {
    Arc::as_ptr(source).addr()
}

impl<S: ?Sized, K: Eq + Hash, V: Clone> ArcCache<S, K, V> {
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

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.values().map(|(_, value)| value)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }
}
