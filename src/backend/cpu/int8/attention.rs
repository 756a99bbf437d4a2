//! Self-attention in floats, for the 8-bit layers.
//!
//! Each query has a vector lane of its own. So the softmax never adds across lanes, only the queries
//! are transposed, and a query's result does not depend on which others are computed. The f32
//! encoder cannot share this: its stored models must keep their bits, and it sums in another order.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use rayon::prelude::*;
use rten_simd::ops::{BitOps, FloatOps, IntOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp};

use super::super::elementwise::prefetch;
use super::activations::{Activations, MARGIN, Strip};
use super::transpose::transpose;
use crate::backend::Extent;

/// Replaces each query by its mix of the values. A row of `keys_values` is a key, then a value.
pub(super) fn attend(
    queries: &mut Activations,
    keys_values: &Activations,
    extents: &[Extent],
    heads: usize,
) {
    let width = queries.columns() / heads;
    queries.strips(width).enumerate().for_each(|(head, queries)| {
        Head { queries, keys_values, column: head * width, extents }.dispatch();
    });
}

/// One head of every sentence.
struct Head<'a> {
    queries: Strip<'a>,
    keys_values: &'a Activations,
    column: usize,
    extents: &'a [Extent],
}

/// For each dimension of the head, and for each key, one or two vectors of queries.
struct Scratch<V> {
    transposed: Vec<V>,
    weights: Vec<V>,
}

impl SimdOp for Head<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        // A tile's sums take half of the registers.
        match isa.f32().len() {
            16.. => self.attend_all::<I, 8>(isa),
            _ => self.attend_all::<I, 4>(isa),
        }
    }
}

impl Head<'_> {
    #[inline(always)]
    fn attend_all<I: Isa, const ROWS: usize>(mut self, isa: I) {
        let (lanes, zero) = (isa.f32().len(), isa.f32().zero());
        let longest = self.extents.iter().map(|extent| extent.keys.len()).max().unwrap_or(0);
        let mut scratch = Scratch {
            transposed: vec![zero; 2 * self.queries.width()],
            weights: vec![zero; 2 * longest.next_multiple_of(ROWS)],
        };
        for Extent { queries, keys } in self.extents {
            for first in queries.clone().step_by(2 * lanes) {
                let queries = first..queries.end.min(first + 2 * lanes);
                match queries.len() > lanes {
                    true => self.attend::<I, ROWS, 2>(isa, queries, keys, &mut scratch),
                    false => self.attend::<I, ROWS, 1>(isa, queries, keys, &mut scratch),
                }
            }
        }
    }

    /// The `queries` fit in `N` vectors.
    #[inline(always)]
    fn attend<I: Isa, const ROWS: usize, const N: usize>(
        &mut self,
        isa: I,
        queries: Range<usize>,
        keys: &Range<usize>,
        scratch: &mut Scratch<I::F32>,
    ) {
        let (floats, width, stride) = (isa.f32(), self.queries.width(), self.keys_values.stride());
        let (lanes, count) = (floats.len(), keys.len());
        let keys = &self.keys_values.values()[keys.start * stride + self.column..];
        let values = &keys[self.keys_values.columns() / 2..];

        // Spare lanes hold earlier queries, and spare rows the last key. Their results are dropped.
        let transposed = &mut as_floats(&mut scratch.transposed)[..width * N * lanes];
        transpose(&self.queries, queries.clone(), transposed, N * lanes);

        let weights = scratch.weights.as_chunks_mut::<N>().0;
        for first in (0..count).step_by(ROWS) {
            for key in first..first + ROWS {
                prefetch(isa, keys.as_ptr().wrapping_add((key + 2 * ROWS) * stride), width);
                prefetch(isa, values.as_ptr().wrapping_add(key * stride), width);
            }
            let starts = std::array::from_fn(|row| (first + row).min(count - 1) * stride);
            let left = Left { values: keys, starts, step: 1 };
            let scores = multiply::<I, ROWS, N>(isa, left, transposed, N * lanes, width);
            weights[first..][..ROWS].copy_from_slice(&scores);
        }
        let mut shares = exponentiate(isa, &mut weights[..count], (width as f32).sqrt().recip());
        let (shares, weights) = (as_floats(&mut shares), &*as_floats(&mut scratch.weights));

        for first in (0..queries.len()).step_by(ROWS) {
            for lane in first..first + ROWS {
                prefetch(isa, self.queries.address(queries.end + lane), width);
            }
            for column in (0..width).step_by(2 * lanes) {
                const { assert!(2 * size_of::<I::F32>() <= MARGIN * size_of::<f32>()) };
                let starts = std::array::from_fn(|row| row);
                let left = Left { values: &weights[first..], starts, step: N * lanes };
                let mixes = multiply::<I, ROWS, 2>(isa, left, &values[column..], stride, count);
                for (lane, [low, high]) in (first..queries.len()).zip(mixes) {
                    let share = floats.splat(shares[lane]);
                    let mut mix = [floats.mul(low, share), floats.mul(high, share)];
                    let (mix, out) = (
                        as_floats(&mut mix),
                        &mut self.queries.row_mut(queries.start + lane)[column..],
                    );
                    match out.get_mut(..mix.len()) {
                        Some(out) => out.copy_from_slice(mix),
                        None => out.copy_from_slice(&mix[..out.len()]),
                    }
                }
            }
        }
    }
}

/// The left side of a product. Element `k` of a row is `values[starts[row] + k * step]`.
struct Left<'a, const ROWS: usize> {
    values: &'a [f32],
    starts: [usize; ROWS],
    step: usize,
}

/// `left · right`, where `right` has `depth` rows of `N` vectors, `stride` floats apart.
#[allow(unsafe_code)]
#[inline(always)]
fn multiply<I: Isa, const ROWS: usize, const N: usize>(
    isa: I,
    left: Left<ROWS>,
    right: &[f32],
    stride: usize,
    depth: usize,
) -> [[I::F32; N]; ROWS] {
    let floats = isa.f32();
    assert!(left.starts.iter().all(|start| start + (depth - 1) * left.step < left.values.len()));
    assert!((depth - 1) * stride + N * floats.len() <= right.len());
    let mut sums = [[floats.zero(); N]; ROWS];
    for k in 0..depth {
        for (sums, start) in sums.iter_mut().zip(left.starts) {
            // SAFETY: the first assertion covers the last `k`.
            let factor = floats.splat(unsafe { *left.values.get_unchecked(start + k * left.step) });
            for (at, sum) in sums.iter_mut().enumerate() {
                // SAFETY: so does the second.
                let right =
                    unsafe { floats.load_ptr(right.as_ptr().add(k * stride + at * floats.len())) };
                *sum = floats.mul_add(factor, right, *sum);
            }
        }
    }
    sums
}

/// The softmax of `scale · scores` down each lane, but for its division: gives what to multiply by.
#[inline(always)]
fn exponentiate<I: Isa, const N: usize>(
    isa: I,
    scores: &mut [[I::F32; N]],
    scale: f32,
) -> [I::F32; N] {
    let floats = isa.f32();
    let (mut highest, mut totals) = (scores[0], [floats.zero(); N]);
    for scores in &*scores {
        for at in 0..N {
            highest[at] = floats.max(highest[at], scores[at]);
        }
    }
    let scale = floats.splat(scale * LOG2_E);
    for scores in scores {
        for at in 0..N {
            scores[at] = exp2(isa, floats.mul(floats.sub(scores[at], highest[at]), scale));
            totals[at] = floats.add(totals[at], scores[at]);
        }
    }
    for total in &mut totals {
        *total = floats.div(floats.one(), *total);
    }
    totals
}

/// `2^x` for `x ≤ 0`, to one part in 10,000. It stops at `2^-60`, well above the slow subnormals.
#[inline(always)]
pub(super) fn exp2<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    /// A minimax fit on ±0.5.
    const FIT: [f32; 4] = [0.055171624, 0.24261113, 0.693261, 0.99992806];
    /// Adding this rounds to an integer, and leaves that integer's biased exponent in the low bits.
    const ROUNDER: f32 = ((3 << 22) + 127) as f32;
    let floats = isa.f32();
    // Unlike `max`, this keeps a NaN on every processor.
    let x = floats.select(floats.splat(-60.0), x, floats.lt(x, floats.splat(-60.0)));
    let rounded = floats.add(x, floats.splat(ROUNDER));
    let fraction = floats.sub(x, floats.sub(rounded, floats.splat(ROUNDER)));
    let mut power = floats.splat(FIT[0]);
    for &term in &FIT[1..] {
        power = floats.mul_add(power, fraction, floats.splat(term));
    }
    floats.mul(power, isa.i32().shift_left::<23>(rounded.reinterpret_cast()).reinterpret_cast())
}

#[allow(unsafe_code)]
#[inline(always)]
fn as_floats<V: Simd<Elem = f32>>(vectors: &mut [V]) -> &mut [f32] {
    let length = size_of_val(vectors) / size_of::<f32>();
    // SAFETY: a vector is its lanes and nothing else.
    unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), length) }
}
