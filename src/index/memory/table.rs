//! A hash table of positions in some other array, which holds the keys.
//!
//! Unlike the standard one, it is a plain array that can be saved.

use std::hash::{BuildHasher, RandomState};
use std::io;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::index::arrays::{ArrayReader, ArrayWriter};

/// A hash of 0 marks an empty slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    hash: u32,
    position: u32,
}

#[derive(Clone)]
pub(super) struct Table {
    /// At most three quarters are used.
    slots: Vec<Slot>,
    used: usize,
    /// Random, so that nobody can choose keys that collide.
    seed: u64,
}

impl Default for Table {
    fn default() -> Self {
        Self { slots: vec![Slot::default(); 8], used: 0, seed: RandomState::new().hash_one(()) }
    }
}

impl Table {
    /// `has_key` says whether the key is the one at a position.
    pub fn get(&self, key: &[u8], has_key: impl Fn(u32) -> bool) -> Option<u32> {
        let slot = self.slots[self.search(self.hash(key), has_key)];
        (slot.hash != 0).then_some(slot.position)
    }

    /// Replaces the position that the key had, if any.
    pub fn set(&mut self, key: &[u8], position: u32, has_key: impl Fn(u32) -> bool) {
        let hash = self.hash(key);
        let at = self.search(hash, has_key);
        self.used += usize::from(self.slots[at].hash == 0);
        self.slots[at] = Slot { hash, position };
        if self.used * 4 > self.slots.len() * 3 {
            let larger = vec![Slot::default(); self.used * 2];
            for slot in std::mem::replace(&mut self.slots, larger) {
                if slot.hash != 0 {
                    let at = self.search(slot.hash, |_| false);
                    self.slots[at] = slot;
                }
            }
        }
    }

    pub fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        to.json(&(self.used, self.seed))?;
        to.array(&self.slots)
    }

    pub fn load(from: &mut ArrayReader) -> io::Result<Self> {
        let (used, seed) = from.json()?;
        Ok(Self { slots: from.array()?, used, seed })
    }

    fn hash(&self, key: &[u8]) -> u32 {
        xxh3_64_with_seed(key, self.seed) as u32 | 1
    }

    /// The slot that has the key, or the empty one where it belongs.
    fn search(&self, hash: u32, has_key: impl Fn(u32) -> bool) -> usize {
        let home = ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize;
        let ends = |&at: &usize| {
            let slot = self.slots[at];
            slot.hash == 0 || (slot.hash == hash && has_key(slot.position))
        };
        (home..self.slots.len()).chain(0..home).find(ends).expect("some slot is empty")
    }
}
