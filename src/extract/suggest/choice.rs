//! Choosing from the pool, one pair after another.
//!
//! A pair is worth labelling if the engine doubts it, if it would become the nearest example of many
//! doubtful pairs, and if it has features that doubtful pairs share and examples lack. Each choice then
//! counts as an example, which is what makes the next one different. The constants were chosen on
//! held-out parts of training sets, as `benches/suggest.rs --validation` uses.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use libm::powf;

use super::held::Held;
use super::pool::{Member, POOL_PAIRS};
use super::similarity::{TargetFeature, Targets, Vector};
use crate::error::Result;
use crate::runtime::Cancel;

/// The power of its own doubt in a pair's worth. For an index it is low, since its examples already
/// show what it lacks. What a model has learnt shows in its doubt alone.
const INDEX_DOUBT_POWER: f32 = 0.3;
const MODEL_DOUBT_POWER: f32 = 1.0;

/// The power of what a pair gains as a nearest example. What its features gain has the rest of 1.
const NEARNESS_POWER: f32 = 0.3;

/// What a pair gains even if it is like no other, as a share of a target's mean weight.
const LEAST_GAIN: f32 = 0.3;

/// What features of the entities, and of the words outside them, count for beside the others.
const NAME_EMPHASIS: f32 = 2.0;
const CONTEXT_EMPHASIS: f32 = 0.5;

/// The positions of up to `count` members, the best first. `least_weight` is the pool's.
pub(super) fn choose(
    members: &[Member],
    least_weight: f32,
    held: &Held,
    has_model: bool,
    count: usize,
    cancel: &Cancel,
) -> Result<Vec<usize>> {
    let texts = Vec::from_iter(members.iter().map(|one| one.pair.text_hash()));
    // In a file, the rows of one text may lie too far apart to have been counted together.
    let mut in_pool = HashMap::<u64, usize>::default();
    texts.iter().for_each(|&text| *in_pool.entry(text).or_default() += 1);
    let share = |at: usize| members[at].pair.share().min(1.0 / in_pool[&texts[at]] as f32);

    // A bounded number of targets keeps the time linear in `count`.
    let size = members.len().min(POOL_PAIRS);
    let outlines = Vec::from_iter(members[..size].iter().map(|member| &member.pair.outline));
    let weights = (0..size).map(|at| (members[at].guess.doubt * share(at)).max(least_weight));
    let mut coverage = Coverage::new(Targets::new(&outlines, &texts[..size]), weights.collect());
    for (outline, text) in held.sample() {
        cancel.check()?;
        coverage.add(&coverage.targets.vector(outline), *text);
    }

    let vectors =
        Vec::from_iter(members.iter().map(|one| coverage.targets.vector(&one.pair.outline)));
    let doubt_power = if has_model { MODEL_DOUBT_POWER } else { INDEX_DOUBT_POWER };
    let worth = |coverage: &Coverage, at: usize| {
        let Member { pair, guess } = &members[at];
        let length: f32 = pair.outline.features.iter().map(|one| f32::from(one.salience)).sum();
        let own = powf(guess.doubt, doubt_power) * share(at).sqrt() / length.sqrt();
        // The bits of positive floats sort as they do.
        ((own * coverage.gain(&vectors[at], texts[at])).to_bits(), Reverse(at))
    };
    // A pair's worth only falls as others are chosen, so only the best need be worked out again.
    let mut queue = BinaryHeap::from_iter((0..members.len()).map(|at| worth(&coverage, at)));
    let mut chosen = Vec::new();
    while chosen.len() < count
        && let Some((_, Reverse(at))) = queue.pop()
    {
        cancel.check()?;
        let now = worth(&coverage, at);
        if queue.peek().is_some_and(|next| *next > now) {
            queue.push(now);
            continue;
        }
        coverage.add(&vectors[at], texts[at]);
        coverage.nearest.get_mut(at).into_iter().for_each(|nearest| *nearest = 1.0);
        chosen.push(at);
    }
    Ok(chosen)
}

/// How well the examples so far stand for the targets.
struct Coverage {
    targets: Targets,
    /// For each target, how much it matters, and its cosine with the nearest example.
    weights: Vec<f32>,
    nearest: Vec<f32>,
    /// For each feature, what its first example is worth, and how many examples have it.
    values: Vec<f32>,
    examples: Vec<u32>,
    least_gain: f32,
}

impl Coverage {
    fn new(targets: Targets, weights: Vec<f32>) -> Self {
        let value = |TargetFeature { feature, rarity, targets }: &TargetFeature| {
            let all: f32 = targets.iter().map(|&(target, _)| weights[target as usize]).sum();
            let others = all * (targets.len() - 1) as f32 / targets.len() as f32;
            let emphasis = match (feature.is_name, feature.is_context) {
                (true, _) => NAME_EMPHASIS,
                (_, true) => CONTEXT_EMPHASIS,
                _ => 1.0,
            };
            emphasis * f32::from(feature.salience) * rarity * others.sqrt()
        };
        let mean_weight = weights.iter().sum::<f32>() / weights.len().max(1) as f32;
        Self {
            values: targets.features.iter().map(value).collect(),
            examples: vec![0; targets.features.len()],
            nearest: vec![0.0; weights.len()],
            least_gain: LEAST_GAIN * mean_weight,
            targets,
            weights,
        }
    }

    fn gain(&self, vector: &Vector, text: u64) -> f32 {
        let cosines = self.targets.cosines(vector, text).zip(&self.nearest).zip(&self.weights);
        let nearer: f32 =
            cosines.map(|((cosine, nearest), weight)| weight * (cosine - nearest).max(0.0)).sum();
        let value = |&(at, _): &(u32, _)| {
            self.values[at as usize] / (1 + self.examples[at as usize]) as f32
        };
        let features: f32 = vector.iter().map(value).sum();
        powf(nearer + self.least_gain, NEARNESS_POWER)
            * powf(features + self.least_gain, 1.0 - NEARNESS_POWER)
    }

    fn add(&mut self, vector: &Vector, text: u64) {
        let cosines = self.targets.cosines(vector, text);
        self.nearest.iter_mut().zip(cosines).for_each(|(nearest, new)| *nearest = nearest.max(new));
        vector.iter().for_each(|&(number, _)| self.examples[number as usize] += 1);
    }
}
