//! Operations on each element or row alone.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use rayon::prelude::*;
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Erf, Exp, Gelu, Sigmoid, Tanh};

use crate::backend::{Dropout, Tensor};

/// Elements in one thread's share of a pass: some microseconds of work.
pub(super) const BLOCK: usize = 16_384;

/// Floats in a cache line.
pub(super) const LINE: usize = 16;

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

/// Asks for `count` floats ahead of their use. Processors do not foresee steps as long as a row.
#[inline(always)]
pub(super) fn prefetch(isa: impl Isa, first: *const f32, count: usize) {
    for line in 0..count.div_ceil(LINE) {
        isa.f32().prefetch(first.wrapping_add(line * LINE));
    }
}

fn map(values: &mut [f32], function: impl SimdUnaryOp<f32> + Sync) {
    values.par_chunks_mut(BLOCK).for_each(|block| function.map_mut(block));
}

/// The erf form.
pub(crate) fn gelu(values: &mut [f32]) {
    map(values, Gelu {});
}

/// Turns the gradient of `gelu(input)` into that of `input`.
pub(crate) fn gelu_backward(gradient: &mut [f32], input: &[f32]) {
    gradient.par_chunks_mut(BLOCK).zip_eq(input.par_chunks(BLOCK)).for_each(|(gradient, input)| {
        let mut slopes = input.to_vec();
        GeluSlope.map_mut(&mut slopes);
        gradient.iter_mut().zip(slopes).for_each(|(gradient, slope)| *gradient *= slope);
    });
}

pub(crate) fn tanh(values: &mut [f32]) {
    map(values, Tanh {});
}

pub(crate) fn sigmoid(values: &mut [f32]) {
    map(values, Sigmoid {});
}

/// `sum += scale · term`.
pub(crate) fn add_scaled(sum: &mut [f32], term: &[f32], scale: f32) {
    vectorized(
        #[inline(always)]
        || sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += scale * term),
    );
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    vectorized(
        #[inline(always)]
        || {
            a.iter()
                .zip(b)
                .for_each(|(a, b)| (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]))
        },
    );
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The derivative of the erf GELU: `Φ(x) + x φ(x)`.
struct GeluSlope;

impl SimdUnaryOp<f32> for GeluSlope {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let half = ops.splat(0.5);
        let below = ops.mul_add(Erf::apply(isa, ops.mul(x, ops.splat(FRAC_1_SQRT_2))), half, half);
        let bell = Exp::apply(isa, ops.mul(ops.mul(x, x), ops.splat(-0.5)));
        ops.mul_add(ops.mul(x, ops.splat(FRAC_2_SQRT_PI * FRAC_1_SQRT_2 / 2.0)), bell, below)
    }
}

/// Applies `dropout` to `values`, whose first element is number `first` of the mask.
pub(crate) fn drop_out(values: &mut [f32], first: usize, dropout: Dropout) {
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
pub(crate) fn gather(table: &Tensor, rows: &[usize], scales: &[f32]) -> Tensor {
    let mut values = Vec::with_capacity(rows.len() * table.columns);
    for (&row, scale) in rows.iter().zip(scales.iter().cycle()) {
        values.extend(table.row(row).iter().map(|value| scale * value));
    }
    Tensor::new(rows.len() / scales.len(), scales.len() * table.columns, values)
}

/// The transpose of [`gather`].
pub(crate) fn scatter(table: &mut Tensor, rows: &[usize], scales: &[f32], parts: &Tensor) {
    let (width, scales) = (table.columns, scales.iter().cycle());
    for ((row, &scale), part) in rows.iter().zip(scales).zip(parts.values.chunks_exact(width)) {
        add_scaled(&mut table.values[row * width..][..width], part, scale);
    }
}
