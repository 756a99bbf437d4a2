//! Whether a relation holds both ways, learnt from its facts.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::instance::Instance;

/// A symmetric relation has this many facts that are reversed too, and they are this share of all.
const SYMMETRIC_FACTS: usize = 6;
const SYMMETRIC_SHARE: f64 = 0.8;

/// Where a relation joins more than this share of all pairs of its names, chance reverses its facts.
const CROWDED_SHARE: f64 = 0.5;

/// An asymmetric relation has this many facts, and at most this share are reversed: labels have errors.
const ASYMMETRIC_FACTS: usize = 10;
const ASYMMETRIC_SHARE: f64 = 0.02;

/// What a fact says about its reverse, the same relation with head and tail swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Symmetry {
    /// The reverse holds too, as with `spouse`.
    Symmetric,
    /// The reverse never holds, as with `parent`.
    Asymmetric,
}

/// The names of a head and a tail, hashed. Examples need not have entity ids, but all have names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct NamePair([u32; 2]);

impl NamePair {
    pub fn new(names: [&str; 2]) -> Self {
        Self(names.map(|name| xxh3_64(name.as_bytes()) as u32))
    }

    pub fn of(instance: &Instance) -> Self {
        Self::new([instance.head(), instance.tail()].map(|one| &instance.text()[one.span.range()]))
    }

    #[must_use]
    pub fn reversed(self) -> Self {
        Self([self.0[1], self.0[0]])
    }
}

/// How many of one relation's distinct facts also hold in reverse.
pub(crate) struct Reversals {
    facts: usize,
    reversed: usize,
    names: usize,
}

impl Reversals {
    pub fn count<'a>(facts: impl Iterator<Item = (&'a str, NamePair)>) -> BTreeMap<&'a str, Self> {
        let mut pairs = HashMap::<_, HashSet<_>>::default();
        for (relation, pair) in facts.filter(|&(_, pair)| pair != pair.reversed()) {
            pairs.entry(relation).or_default().insert(pair);
        }
        let count = |pairs: HashSet<NamePair>| Self {
            facts: pairs.len(),
            reversed: pairs.iter().filter(|pair| pairs.contains(&pair.reversed())).count(),
            names: pairs.iter().flat_map(|pair| pair.0).collect::<HashSet<_>>().len(),
        };
        pairs.into_iter().map(|(relation, pairs)| (relation, count(pairs))).collect()
    }

    pub fn symmetry(&self) -> Option<Symmetry> {
        let (facts, possible) = (self.facts as f64, self.names as f64 * (self.names - 1) as f64);
        if self.reversed >= SYMMETRIC_FACTS
            && self.reversed as f64 >= SYMMETRIC_SHARE * facts
            && facts <= CROWDED_SHARE * possible
        {
            return Some(Symmetry::Symmetric);
        }
        (self.facts >= ASYMMETRIC_FACTS && !self.has_both_ways()).then_some(Symmetry::Asymmetric)
    }

    pub fn has_both_ways(&self) -> bool {
        self.reversed as f64 > ASYMMETRIC_SHARE * self.facts as f64
    }
}
