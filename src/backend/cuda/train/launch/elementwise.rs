//! Operations on each element alone.

use half::bf16;

use super::{Mask, quad_each};
use crate::backend::Dropout;
use crate::backend::cuda::kernel::Argument;
use crate::backend::cuda::launch::plain;
use crate::backend::cuda::memory::View;
use crate::error::Result;

pub fn to_bf16(x: View<f32>, out: View<bf16>) -> Result<()> {
    assert_eq!(x.shape(), out.shape());
    let (grid, quads) = quad_each(x);
    // SAFETY: both have that many quads.
    unsafe { launch!(x.gpu, plain(c"train_to_bf16"), grid, x, out, quads) }
}

pub fn dropout(x: View<f32>, dropout: Dropout) -> Result<()> {
    let ((grid, quads), mask) = (quad_each(x), Argument::of(Mask::from(dropout)));
    // SAFETY: it has that many quads.
    unsafe { launch!(x.gpu, plain(c"train_dropout"), grid, x, mask, quads) }
}

pub fn tanh(x: View<f32>) -> Result<()> {
    let (grid, quads) = quad_each(x);
    // SAFETY: it has that many quads.
    unsafe { launch!(x.gpu, plain(c"train_tanh"), grid, x, quads) }
}

pub fn tanh_backward(gradient: View<f32>, output: View<f32>) -> Result<()> {
    assert_eq!(gradient.shape(), output.shape());
    let (grid, quads) = quad_each(output);
    // SAFETY: both have that many quads.
    unsafe { launch!(output.gpu, plain(c"train_tanh_backward"), grid, gradient, output, quads) }
}
