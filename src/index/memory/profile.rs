//! Two bytes about a node, by which a query guesses its similarity before reading its features.

use bytemuck::{Pod, Zeroable};

use crate::index::features::{Feature, Part};

/// The hash functions of the signature: a feature times one of these.
const MULTIPLIERS: [u32; 2] = [0x9e37_79b1, 0x85eb_ca6b];

/// A profile counts mass in this unit.
const MASS_UNIT: u32 = 3;

/// Whether a feature is wording between the entities.
pub(in crate::index) fn is_link(feature: Feature) -> bool {
    matches!(feature.part(), Part::Cue | Part::Link)
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::index) struct Profile {
    /// The sum of the features' saliences, roughly. It is 0 while the node has no example.
    mass: u8,
    /// A hash of a MinHash signature of the wording between the entities.
    link: u8,
}

impl Profile {
    pub fn new(features: &[Feature], mass: u32) -> Self {
        let mut least = [u32::MAX; 2];
        for &feature in features {
            let left_out = if is_link(feature) { 0 } else { u32::MAX };
            for (least, multiplier) in least.iter_mut().zip(MULTIPLIERS) {
                *least = (feature.0.wrapping_mul(multiplier) | left_out).min(*least);
            }
        }
        let mass = mass.div_ceil(MASS_UNIT).min(u8::MAX.into()) as u8;
        Self { mass, link: ((least[0] ^ least[1]) >> 8) as u8 }
    }

    pub fn is_vacant(self) -> bool {
        self.mass == 0
    }

    /// It is too low for the longest sentences.
    pub fn mass(self) -> f32 {
        f32::from(self.mass) * MASS_UNIT as f32
    }

    /// Whether the wording between the entities is probably much the same. That takes both rows of the
    /// signature: one alone is often just a common word.
    pub fn has_link_like(self, other: Self) -> bool {
        self.link == other.link
    }
}
