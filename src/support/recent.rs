//! A map of bounded size that forgets what has not been used for longest.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::RandomState;

/// An entry is forgotten once between one and two generations of others have come since its last use.
#[derive(Debug)]
pub struct Recent<K, V> {
    generation: usize,
    young: HashMap<K, V, RandomState>,
    old: HashMap<K, V, RandomState>,
}

impl<K: Hash + Eq, V> Recent<K, V> {
    pub fn new(generation: usize) -> Self {
        Self { generation, young: HashMap::default(), old: HashMap::default() }
    }

    /// Does not count as a use.
    pub fn get(&self, key: &K) -> Option<&V> {
        self.young.get(key).or_else(|| self.old.get(key))
    }

    /// The key's value, which `make` gives if there is none.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        if self.young.len() >= self.generation {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.entry(key).or_insert_with_key(|key| self.old.remove(key).unwrap_or_else(make))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.young.iter().chain(&self.old)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_stays_in_use_outlives_a_flood_and_memory_is_bounded() {
        let mut recent = Recent::new(100);
        recent.get_or_insert_with(0, || "first");
        for key in 1..1000 {
            recent.get_or_insert_with(key, || "other");
            if key % 30 == 0 {
                assert_eq!(*recent.get_or_insert_with(0, || "lost"), "first");
            }
        }
        assert!(recent.iter().count() <= 200 && recent.get(&1).is_none());
    }
}
