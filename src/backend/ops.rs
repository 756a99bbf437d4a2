//! The single operations that training is written over.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Extent;

/// The inputs of multi-head attention, one row for each token.
pub(crate) struct Attention<'a, M> {
    pub queries: &'a M,
    pub keys: &'a M,
    pub values: &'a M,
    pub extents: &'a [Extent],
    pub heads: usize,
    /// Applied to the attention weights.
    pub dropout: Dropout,
}

/// A dropout mask. It is a function of the seed and the element's number, so the backward pass
/// stores nothing, and threads cannot change it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    pub rate: f32,
    pub seed: u64,
}

impl Dropout {
    pub const NONE: Self = Self { rate: 0.0, seed: 0 };

    /// An independent mask at the same rate.
    pub fn stream(self, number: usize) -> Self {
        Self { seed: xxh3_64_with_seed(&(number as u64).to_le_bytes(), self.seed), ..self }
    }

    /// 0 for a dropped element, `1 / (1 - rate)` for a kept one.
    #[inline(always)]
    pub fn factor(self, element: u32) -> f32 {
        // Multiplies and shifts of 32 bits, so that it vectorises.
        let mut bits = element.wrapping_add(self.seed as u32).wrapping_mul(0x9E37_79B1);
        bits = (bits ^ (bits >> 16) ^ (self.seed >> 32) as u32).wrapping_mul(0x85EB_CA6B);
        bits = (bits ^ (bits >> 13)).wrapping_mul(0xC2B2_AE35);
        let uniform = (bits >> 8) as i32 as f32 / (1 << 24) as f32;
        if uniform < self.rate { 0.0 } else { 1.0 / (1.0 - self.rate) }
    }
}
