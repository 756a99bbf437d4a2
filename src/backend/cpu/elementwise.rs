//! Operations on each element or row alone.

use rayon::prelude::*;
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Sigmoid, Tanh};

use crate::backend::{Dropout, Tensor};

/// Elements in one thread's share of a pass: some microseconds of work.
pub(super) const BLOCK: usize = 16_384;

/// Compiles `work`, which must be `#[inline(always)]`, for each instruction set, and runs the best.
#[inline(always)]
pub(super) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    struct Loops<F>(F);
    impl<T, F: FnOnce() -> T> SimdOp for Loops<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            (self.0)()
        }
    }
    Loops(work).dispatch()
}

fn map(values: &mut [f32], function: impl SimdUnaryOp<f32> + Sync) {
    values.par_chunks_mut(BLOCK).for_each(|block| function.map_mut(block));
}

/// The erf form.
pub(super) fn gelu(values: &mut [f32]) {
    map(values, Gelu {});
}

pub(super) fn tanh(values: &mut [f32]) {
    map(values, Tanh {});
}

pub(super) fn sigmoid(values: &mut [f32]) {
    map(values, Sigmoid {});
}

/// `sum += scale · term`.
pub(super) fn add_scaled(sum: &mut [f32], term: &[f32], scale: f32) {
    vectorized(
        #[inline(always)]
        || sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += scale * term),
    );
}

/// Applies `dropout` to `values`, whose first element is number `first` of the mask.
pub(super) fn drop_out(values: &mut [f32], first: usize, dropout: Dropout) {
    if dropout.rate > 0.0 {
        vectorized(
            #[inline(always)]
            || {
                for (at, value) in values.iter_mut().enumerate() {
                    *value *= dropout.factor((first + at) as u32);
                }
            },
        );
    }
}

/// Each output row is the next `scales.len()` of `rows` side by side, each times its scale.
pub(super) fn gather(table: &Tensor, rows: &[usize], scales: &[f32]) -> Tensor {
    let mut values = Vec::with_capacity(rows.len() * table.columns);
    for (&row, scale) in rows.iter().zip(scales.iter().cycle()) {
        values.extend(table.row(row).iter().map(|value| scale * value));
    }
    Tensor::new(rows.len() / scales.len(), scales.len() * table.columns, values)
}
