//! LayerNorm.

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::elementwise::{add_scaled, dot, vectorized};
use crate::backend::Tensor;

/// Rows in one thread's share.
const ROWS: usize = 32;

/// Rows that take each step together. A row's steps wait for each other, but those of two rows do not.
pub(super) const IN_STEP: usize = 4;

fn mean_of(row: &[f32]) -> f32 {
    Sum::new(row).dispatch() / row.len() as f32
}

/// The reciprocal of a row's standard deviation.
fn scale_of(row: &[f32], mean: f32, epsilon: f32) -> f32 {
    let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
    // An infinite variance would quietly turn the row into zeros.
    if variance.is_finite() { (variance + epsilon).sqrt().recip() } else { f32::NAN }
}

pub(super) fn layer_norm(x: &mut Tensor, gain: &Tensor, bias: &Tensor, epsilon: f32) {
    let shares = x.values.par_chunks_mut(ROWS * x.columns);
    shares.for_each(|rows| normalize_rows(rows, x.columns, gain, bias, epsilon));
}

/// The `rows` start `stride` floats apart.
pub(super) fn normalize_rows(
    rows: &mut [f32],
    stride: usize,
    gain: &Tensor,
    bias: &Tensor,
    epsilon: f32,
) {
    let width = gain.columns;
    for rows in rows.chunks_mut(IN_STEP * stride) {
        let (mut means, mut scales) = ([0.0; IN_STEP], [0.0; IN_STEP]);
        for (row, mean) in rows.chunks(stride).zip(&mut means) {
            *mean = mean_of(&row[..width]);
        }
        for ((row, mean), scale) in rows.chunks(stride).zip(means).zip(&mut scales) {
            *scale = scale_of(&row[..width], mean, epsilon);
        }
        for ((row, mean), scale) in rows.chunks_mut(stride).zip(means).zip(scales) {
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale,
                element_scale: Some(&gain.values),
                bias: 0.0,
                element_bias: Some(&bias.values),
            };
            Normalize::new_mut(&mut row[..width], options).dispatch();
        }
    }
}

/// Turns `gradient` into that of `x`, and adds to `gain_gradient`.
pub(super) fn layer_norm_backward(
    gradient: &mut Tensor,
    gain_gradient: &mut Tensor,
    mut x: Tensor,
    gain: &Tensor,
    epsilon: f32,
) {
    let width = x.columns;
    let blocks =
        gradient.values.par_chunks_mut(ROWS * width).zip(x.values.par_chunks_mut(ROWS * width));
    let block = |(gradients, rows): (&mut [f32], &mut [f32])| {
        let mut sum = vec![0.0; width];
        for (gradient, row) in gradients.chunks_exact_mut(width).zip(rows.chunks_exact_mut(width)) {
            row_backward(gradient, &mut sum, row, &gain.values, epsilon);
        }
        sum
    };
    // Summed in block order, so that the threads' timing cannot change the result.
    for sum in blocks.map(block).collect::<Vec<_>>() {
        add_scaled(&mut gain_gradient.values, &sum, 1.0);
    }
}

fn row_backward(
    gradient: &mut [f32],
    gain_gradient: &mut [f32],
    row: &mut [f32],
    gain: &[f32],
    epsilon: f32,
) {
    let mean = mean_of(row);
    let scale = scale_of(row, mean, epsilon);
    vectorized(
        #[inline(always)]
        || {
            for (((gradient, sum), value), gain) in
                gradient.iter_mut().zip(gain_gradient).zip(&mut *row).zip(gain)
            {
                *value = (*value - mean) * scale;
                *sum += *gradient * *value;
                *gradient *= gain;
            }
        },
    );
    let shift = Sum::new(gradient).dispatch() / row.len() as f32;
    let stretch = dot(gradient, row) / row.len() as f32;
    for (gradient, value) in gradient.iter_mut().zip(row) {
        *gradient = scale * (*gradient - shift - stretch * *value);
    }
}
