//! A sample of bounded size from a stream of pairs, which favours those that weigh more.
//!
//! It is priority sampling (Duffield, Lund and Thorup): a pair's priority is its weight over a random
//! number, and the highest priorities stay. The number comes from the pair's wording, so copies of a
//! pair are one, and the same text always gives the same sample.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::doubt::Guess;
use super::pair::Pair;

/// The fewest pairs that are kept to choose from, if the text has them.
pub(super) const POOL_PAIRS: usize = 4096;

/// The most text that is kept beyond the pairs that were asked for.
const POOL_BYTES: usize = 32 << 20;

pub(super) struct Member {
    pub pair: Pair,
    pub guess: Guess,
}

impl Member {
    pub fn weight(&self) -> f32 {
        self.guess.doubt * self.pair.share()
    }
}

pub(super) struct Pool {
    wanted: usize,
    /// By the bits of a priority, which sort as it does, and then by wording.
    members: BTreeMap<(u32, u64), Member>,
    wordings: HashSet<u64>,
    bytes: usize,
    /// The highest priority that was dropped.
    bar: f32,
}

impl Pool {
    /// For choosing `wanted` pairs from.
    pub fn new(wanted: usize) -> Self {
        Self { wanted, members: BTreeMap::new(), wordings: HashSet::default(), bytes: 0, bar: 0.0 }
    }

    /// Whether the greatest doubt would get `pair` in. In a long text that is seldom so, and most
    /// pairs need not be scored.
    pub fn may_take(&self, pair: &Pair) -> bool {
        !self.wordings.contains(&pair.outline.wording) && priority(pair.share(), pair) > self.bar
    }

    pub fn offer(&mut self, member: Member) {
        let priority = priority(member.weight(), &member.pair);
        let wording = member.pair.outline.wording;
        if priority <= self.bar || !self.wordings.insert(wording) {
            return;
        }
        self.bytes += member.pair.instance.text().len();
        self.members.insert((priority.to_bits(), wording), member);
        while self.is_overfull()
            && let Some(((priority, wording), dropped)) = self.members.pop_first()
        {
            self.bar = f32::from_bits(priority);
            self.bytes -= dropped.pair.instance.text().len();
            self.wordings.remove(&wording);
        }
    }

    /// The members, highest priority first, and the least weight that one of them stands for: a light
    /// member stands for the many like it that were dropped.
    pub fn finish(self) -> (Vec<Member>, f32) {
        (self.members.into_values().rev().collect(), self.bar)
    }

    fn is_overfull(&self) -> bool {
        let size = self.members.len();
        size > POOL_PAIRS.max(self.wanted.saturating_mul(2))
            || size > self.wanted && self.bytes > POOL_BYTES
    }
}

fn priority(weight: f32, pair: &Pair) -> f32 {
    let uniform = ((pair.outline.wording >> 32) + 1) as f32 / (1_u64 << 32) as f32;
    weight / uniform
}
