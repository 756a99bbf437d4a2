//! Comparing one pair with many at once, by the features that they share.

use foldhash::HashMap;

use crate::index::{Outline, OutlineFeature};

/// The rarity of a feature that one pair has alone. It makes the pair less like all others, but its
/// true rarity would let a few long names decide that.
const UNSHARED_RARITY: f32 = 2.0;

/// A pair's features that the targets have, each with its number and its part of a unit vector.
pub(super) type Vector = Vec<(u32, f32)>;

/// The pairs that others are compared with, as an inverted index.
pub(super) struct Targets {
    numbers: HashMap<u32, u32>,
    /// By a feature's number.
    pub features: Vec<TargetFeature>,
    /// The hash of each target's text.
    texts: Vec<u64>,
}

pub(super) struct TargetFeature {
    pub feature: OutlineFeature,
    /// The logarithm of the number of targets for each one that has it.
    pub rarity: f32,
    /// Those that have it, each with its part of their vector.
    pub targets: Vec<(u32, f32)>,
}

impl Targets {
    pub fn new(outlines: &[&Outline], texts: &[u64]) -> Self {
        let mut all =
            Self { numbers: HashMap::default(), features: Vec::new(), texts: texts.into() };
        let mut counts = Vec::new();
        for &feature in outlines.iter().flat_map(|outline| &outline.features) {
            let number = *all.numbers.entry(feature.hash).or_insert_with(|| {
                all.features.push(TargetFeature { feature, rarity: 0.0, targets: Vec::new() });
                counts.push(0_usize);
                counts.len() as u32 - 1
            });
            counts[number as usize] += 1;
        }
        for (feature, count) in all.features.iter_mut().zip(counts) {
            let rarity = libm::logf((outlines.len() + 1) as f32 / count as f32);
            feature.rarity = if count > 1 { rarity } else { UNSHARED_RARITY };
        }
        for (target, outline) in (0..).zip(outlines) {
            for (number, value) in all.vector(outline) {
                all.features[number as usize].targets.push((target, value));
            }
        }
        all
    }

    pub fn vector(&self, outline: &Outline) -> Vector {
        let (mut vector, mut total) = (Vec::with_capacity(outline.features.len()), 0.0);
        for feature in &outline.features {
            let number = self.numbers.get(&feature.hash);
            let rarity = number.map_or(UNSHARED_RARITY, |&at| self.features[at as usize].rarity);
            let weight = f32::from(feature.salience) * rarity;
            vector.extend(number.map(|&number| (number, weight)));
            total += weight;
        }
        vector.iter_mut().for_each(|(_, weight)| *weight = (*weight / total).sqrt());
        vector
    }

    /// The cosine of a pair with each target. Pairs of the same `text` share their words and seldom
    /// their label, so theirs is 0.
    pub fn cosines(&self, vector: &Vector, text: u64) -> impl Iterator<Item = f32> {
        let mut cosines = vec![0.0; self.texts.len()];
        for &(number, own) in vector {
            for &(target, other) in &self.features[number as usize].targets {
                cosines[target as usize] += own * other;
            }
        }
        let apart = move |(cosine, &other)| if other == text { 0.0 } else { cosine };
        cosines.into_iter().zip(&self.texts).map(apart)
    }
}
