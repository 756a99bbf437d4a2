//! LayerNorm.

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::backend::{Norm, Tensor};

/// Rows in one thread's share.
const ROWS: usize = 32;

/// A row's mean, and the reciprocal of its standard deviation.
fn moments(row: &[f32], epsilon: f32) -> (f32, f32) {
    let mean = Sum::new(row).dispatch() / row.len() as f32;
    let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
    // An infinite variance would quietly turn the row into zeros.
    (mean, if variance.is_finite() { (variance + epsilon).sqrt().recip() } else { f32::NAN })
}

pub(super) fn layer_norm(x: &mut Tensor, norm: &Norm<Tensor>, epsilon: f32) {
    x.values.par_chunks_mut(x.columns).with_min_len(ROWS).for_each(|row| {
        let (mean, scale) = moments(row, epsilon);
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale,
            element_scale: Some(&norm.gain.values),
            bias: 0.0,
            element_bias: Some(&norm.bias.values),
        };
        Normalize::new_mut(row, options).dispatch();
    });
}
