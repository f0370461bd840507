//! A map that keeps the order of insertion, and is cheap while it is small.
//!
//! Compiling a spec makes hundreds of maps, most of which hold a few entries. An `IndexMap` gives each of them a
//! hash table. This one searches its entries in turn, and gets a hash table only once it has outgrown that. Most keys
//! that a rule asks for are absent, and a Bloom filter of one word usually tells so without a search.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::{fmt, mem, slice, vec};

use hashbrown::HashTable;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde::{Serialize, Serializer};

/// The most entries that are searched in turn.
const FEW: usize = 16;

/// Its methods mean what those of `IndexMap` do.
#[derive(Clone)]
pub struct SmallMap<K, V> {
    entries: Vec<(K, V)>,
    /// Set whenever there are more than [`FEW`] entries.
    index: Option<Box<Index>>,
    /// Has the [`filter_bit`] of every key, and perhaps of some that were removed.
    filter: u64,
}

/// Looks only at the length and the ends of a key's text. Keys that share a bit merely cost a search.
#[inline]
fn filter_bit<Q: Hash + ?Sized>(key: &Q) -> u64 {
    struct Ends(u64);

    impl Hasher for Ends {
        #[inline]
        fn write(&mut self, bytes: &[u8]) {
            if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
                self.0 ^= (bytes.len() as u64).wrapping_add(9 * u64::from(first) + 5 * u64::from(last));
            }
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }

    let mut ends = Ends(0);
    key.hash(&mut ends);
    1 << (ends.finish() % 64)
}

#[derive(Clone, Default)]
struct Index {
    positions: HashTable<usize>,
    hasher: foldhash::fast::RandomState,
}

impl Index {
    // Inlined, this rare path would slow down every search.
    #[inline(never)]
    fn find<K: Borrow<Q>, V, Q: Hash + Eq + ?Sized>(&self, key: &Q, entries: &[(K, V)]) -> Option<usize> {
        self.positions.find(self.hasher.hash_one(key), |position| entries[*position].0.borrow() == key).copied()
    }

    fn add<K: Hash, V>(&mut self, position: usize, entries: &[(K, V)]) {
        let hash = |position: &usize| self.hasher.hash_one(&entries[*position].0);
        self.positions.insert_unique(hash(&position), position, hash);
    }
}

/// The place of a key, which may have no value yet.
pub struct Entry<'a, K, V> {
    map: &'a mut SmallMap<K, V>,
    key: K,
}

pub struct Iter<'a, K, V>(slice::Iter<'a, (K, V)>);

impl<K, V> SmallMap<K, V> {
    pub const fn new() -> Self {
        Self { entries: Vec::new(), index: None, filter: 0 }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), index: None, filter: 0 }
    }

    pub fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get_index(&self, position: usize) -> Option<(&K, &V)> {
        self.entries.get(position).map(|(key, value)| (key, value))
    }

    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter(self.entries.iter())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.entries.iter_mut().map(|(key, value)| (&*key, value))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + Clone {
        self.entries.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + Clone {
        self.entries.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.entries.iter_mut().map(|(_, value)| value)
    }
}

impl<K: Hash + Eq, V> SmallMap<K, V> {
    pub fn get_index_of<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        match self.index.as_deref() {
            _ if self.filter & filter_bit(key) == 0 => None,
            None => self.entries.iter().position(|(other, _)| other.borrow() == key),
            Some(index) => index.find(key, &self.entries),
        }
    }

    pub fn get_key_value<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        self.get_index(self.get_index_of(key)?)
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(self.get_key_value(key)?.1)
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.get_index_of(key).map(|position| &mut self.entries[position].1)
    }

    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get_index_of(key).is_some()
    }

    /// A key that is there already keeps its place.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.insert_full(key, value).1
    }

    fn insert_full(&mut self, key: K, value: V) -> (usize, Option<V>) {
        match self.get_index_of(&key) {
            Some(position) => (position, Some(mem::replace(&mut self.entries[position].1, value))),
            None => (self.push(key, value), None),
        }
    }

    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        Entry { map: self, key }
    }

    pub fn shift_remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let removed = self.get_index_of(key)?;
        if let Some(index) = &mut self.index {
            index.positions.retain(|position| *position != removed);
            index.positions.iter_mut().for_each(|position| *position -= usize::from(*position > removed));
        }
        Some(self.entries.remove(removed).1)
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(&K, &mut V) -> bool) {
        let before = self.len();
        self.entries.retain_mut(|(key, value)| is_kept(key, value));
        if self.len() < before {
            self.reindex();
        }
    }

    pub fn sort_keys(&mut self)
    where
        K: Ord,
    {
        self.entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        self.reindex();
    }

    /// Adds a key that is not there yet, and gives its position.
    fn push(&mut self, key: K, value: V) -> usize {
        let position = self.len();
        self.filter |= filter_bit(&key);
        self.entries.push((key, value));
        match &mut self.index {
            Some(index) => index.add(position, &self.entries),
            None if position >= FEW => self.reindex(),
            None => {}
        }
        position
    }

    fn reindex(&mut self) {
        self.index = (self.len() > FEW).then(|| {
            let mut index = Index { positions: HashTable::with_capacity(2 * self.len()), ..Index::default() };
            (0..self.len()).for_each(|position| index.add(position, &self.entries));
            Box::new(index)
        });
    }
}

impl<'a, K: Hash + Eq, V> Entry<'a, K, V> {
    pub fn or_insert_with(self, value: impl FnOnce() -> V) -> &'a mut V {
        let position = self.map.get_index_of(&self.key).unwrap_or_else(|| self.map.push(self.key, value()));
        &mut self.map.entries[position].1
    }

    pub fn insert(self, value: V) -> &'a mut V {
        let (position, _) = self.map.insert_full(self.key, value);
        &mut self.map.entries[position].1
    }

    pub fn or_insert(self, value: V) -> &'a mut V {
        self.or_insert_with(|| value)
    }

    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

impl<K, V> Default for SmallMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for SmallMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

/// The order of the entries does not count.
impl<K: Hash + Eq, V: PartialEq> PartialEq for SmallMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        // Equal maps mostly have the same order, which spares the search.
        let mut pairs = self.iter().zip(other);
        self.len() == other.len()
            && pairs
                .all(|((key, value), twin)| if key == twin.0 { value == twin.1 } else { other.get(key) == Some(value) })
    }
}

impl<K: Hash + Eq, V> Extend<(K, V)> for SmallMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        let entries = entries.into_iter();
        self.reserve(entries.size_hint().0);
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for SmallMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut map = Self::with_capacity(entries.size_hint().0);
        map.extend(entries);
        map
    }
}

impl<K, V> IntoIterator for SmallMap<K, V> {
    type Item = (K, V);
    type IntoIter = vec::IntoIter<(K, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<'a, K, V> IntoIterator for &'a SmallMap<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, K, V> Iterator for Iter<'a, K, V> {
    type Item = (&'a K, &'a V);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<K, V> DoubleEndedIterator for Iter<'_, K, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(|(key, value)| (key, value))
    }
}

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Serialize, V: Serialize> Serialize for SmallMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self)
    }
}

impl<'de, K: Deserialize<'de> + Hash + Eq, V: Deserialize<'de>> Deserialize<'de> for SmallMap<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Collect(PhantomData))
    }
}

struct Collect<K, V>(PhantomData<(K, V)>);

impl<'de, K: Deserialize<'de> + Hash + Eq, V: Deserialize<'de>> Visitor<'de> for Collect<K, V> {
    type Value = SmallMap<K, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut map = SmallMap::with_capacity(entries.size_hint().unwrap_or(0));
        while let Some((key, value)) = entries.next_entry()? {
            map.insert(key, value);
        }
        Ok(map)
    }
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;

    use super::*;

    #[test]
    fn it_does_what_an_index_map_does_on_both_sides_of_the_limit() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut ours, mut theirs) = (SmallMap::new(), IndexMap::new());
        let (mut was_indexed, mut crossings) = (false, 0);
        for value in 0..5000 {
            let key = random.usize(..3 * FEW).to_string();
            match random.u8(..20) {
                0 => {
                    ours.retain(|_, other| *other % 3 != value % 3);
                    theirs.retain(|_, other| *other % 3 != value % 3);
                }
                1 => {
                    ours.sort_keys();
                    theirs.sort_keys();
                }
                2..6 => assert_eq!(ours.shift_remove(key.as_str()), theirs.shift_remove(&key)),
                6..12 => assert_eq!(ours.entry(key.clone()).or_insert(value), theirs.entry(key).or_insert(value)),
                _ => assert_eq!(ours.insert(key.clone(), value), theirs.insert(key, value)),
            }
            assert!(ours.iter().eq(&theirs));
            for key in (0..3 * FEW).map(|key| key.to_string()) {
                assert_eq!(ours.get(key.as_str()), theirs.get(&key));
            }
            assert!(ours.len() <= FEW || ours.index.is_some());
            crossings += usize::from(mem::replace(&mut was_indexed, ours.index.is_some()) != was_indexed);
        }
        assert!(crossings > 20);
    }

    #[test]
    fn equality_ignores_order() {
        let map = |entries: &[(u8, u8)]| SmallMap::from_iter(entries.iter().copied());
        assert_eq!(map(&[(1, 1), (2, 2)]), map(&[(2, 2), (1, 1)]));
        assert_ne!(map(&[(1, 1), (2, 2)]), map(&[(1, 1), (2, 3)]));
        assert_ne!(map(&[(1, 1)]), map(&[(1, 1), (2, 2)]));
    }
}
