//! Floats to 8-bit levels.

use rayon::prelude::*;

use super::super::elementwise::vectorized;
use super::super::norm::IN_STEP;
use super::activations::Activations;

/// Rows are padded to whole groups of this many inputs.
pub(super) const GROUP: usize = 16;

/// Without VNNI, x86 adds a group's products in two 16-bit lanes of eight: inputs 0, 1, 4, 5… and
/// inputs 2, 3, 6, 7…. An input is at most 255, so a lane cannot overflow if its positive weights
/// add up to at most 128, and its negative ones too. Rounding may add a half to each.
const LANE_WEIGHT: f32 = 124.0;

/// Rows in one thread's share.
const ROWS: usize = 16;

/// An input is `step · (level - zero)`.
#[derive(Clone, Copy, Default)]
pub(super) struct Scale {
    pub step: f32,
    per_step: f32,
    pub zero: i32,
}

/// The input of a linear layer.
#[derive(Default)]
pub(super) struct Quantized {
    /// Each row in turn. Its padding holds anything, since the weights there are 0.
    pub levels: Vec<u8>,
    pub scales: Vec<Scale>,
}

impl Quantized {
    pub fn fill(&mut self, x: &mut Activations) {
        self.fill_after(x, |_| {});
    }

    /// `change` works on a few rows of `x` first, which leaves them in the nearest cache.
    pub fn fill_after(&mut self, x: &mut Activations, change: impl Fn(&mut [f32]) + Sync) {
        let (columns, stride) = (x.columns(), x.stride());
        let depth = columns.next_multiple_of(GROUP);
        self.levels.resize(x.rows() * depth, 0);
        self.scales.resize(x.rows(), Scale::default());
        let shares = (
            x.values_mut().par_chunks_mut(ROWS * stride),
            self.levels.par_chunks_mut(ROWS * depth),
            self.scales.par_chunks_mut(ROWS),
        );
        shares.into_par_iter().for_each(|(rows, levels, scales)| {
            let steps = rows.chunks_mut(IN_STEP * stride).zip(levels.chunks_mut(IN_STEP * depth));
            vectorized(
                #[inline(always)]
                || {
                    for ((rows, levels), scales) in steps.zip(scales.chunks_mut(IN_STEP)) {
                        change(rows);
                        for (row, scale) in rows.chunks(stride).zip(&mut *scales) {
                            *scale = Scale::of(&row[..columns]);
                        }
                        let rows = rows.chunks(stride).zip(levels.chunks_mut(depth));
                        for ((row, levels), scale) in rows.zip(scales) {
                            scale.quantize(&row[..columns], levels);
                        }
                    }
                },
            );
        });
    }
}

impl Scale {
    /// 0 keeps a level of its own, since most outputs of a GELU lie near it.
    #[inline(always)]
    fn of(row: &[f32]) -> Self {
        // As integers, the bits of positive floats rise with them, and those of negative floats rise
        // with their size above all of those. Infinity and NaN come last in each.
        let (mut highest, mut lowest) = (0_i32, 0x8000_0000_u32);
        for bits in row.iter().map(|value| value.to_bits()) {
            (highest, lowest) = (highest.max(bits as i32), lowest.max(bits));
        }
        let (highest, lowest) = (f32::from_bits(highest as u32), f32::from_bits(lowest));
        // One level is spare, for rounding the zero point.
        let step = (highest - lowest) / 254.0;
        let per_step = if step < f32::MIN_POSITIVE { 0.0 } else { step.recip() };
        Self { step, per_step, zero: (-lowest * per_step + 0.5).round() as i32 }
    }

    #[inline(always)]
    fn quantize(self, row: &[f32], levels: &mut [u8]) {
        for (level, value) in levels.iter_mut().zip(row) {
            *level = low_byte(value * self.per_step + self.zero as f32);
        }
    }
}

/// Fills `levels`, and gives what they are to be multiplied by.
pub(super) fn quantize_weights(weights: &[f32], levels: &mut [i8]) -> f32 {
    let mut heaviest = f32::MIN_POSITIVE * LANE_WEIGHT;
    for group in weights.chunks(GROUP) {
        let (mut positive, mut negative) = ([0.0; 4], [0.0; 4]);
        for quad in group.chunks(4) {
            for (at, weight) in quad.iter().enumerate() {
                positive[at] += weight.max(0.0);
                negative[at] -= weight.min(0.0);
            }
        }
        for [a, b, c, d] in [positive, negative] {
            heaviest = heaviest.max(a + b).max(c + d);
        }
    }
    for (level, weight) in levels.iter_mut().zip(weights) {
        *level = low_byte(weight * (LANE_WEIGHT / heaviest)) as i8;
    }
    heaviest / LANE_WEIGHT
}

/// The nearest integer's low byte. Unlike a cast, this vectorises.
#[inline(always)]
fn low_byte(value: f32) -> u8 {
    const ROUNDS_TO_INTEGERS: f32 = (3 << 22) as f32;
    (value + ROUNDS_TO_INTEGERS).to_bits() as u8
}
