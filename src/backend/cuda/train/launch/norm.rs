//! LayerNorm. `norm` is one row: the gain, and then the bias.

use half::bf16;

use super::Mask;
use super::rows::add_column_sums;
use crate::backend::Dropout;
use crate::backend::cuda::kernel::Argument;
use crate::backend::cuda::launch::{BLOCK_WARPS, plain, warp_each};
use crate::backend::cuda::memory::{Matrix, View};
use crate::error::Result;

/// More would leave fewer partial sums of the norm's gradient to add up, but idle part of the GPU.
const ROWS_FOR_A_WARP: usize = 4;

/// Fills `out`, and gives the same in bf16.
pub fn forward(
    x: View<f32>,
    norm: View<f32>,
    epsilon: f32,
    out: View<f32>,
) -> Result<Matrix<bf16>> {
    let (gpu, [rows, columns]) = (x.gpu, x.shape());
    assert_eq!([norm.shape(), out.shape()], [[1, 2 * columns], x.shape()]);
    let (kernel, in_bf16) = (plain(c"train_norm"), Matrix::scratch(gpu, rows, columns)?);
    // SAFETY: the shapes agree.
    unsafe {
        launch!(gpu, kernel, warp_each(rows), x, norm, out, &in_bf16, rows, columns / 4, epsilon)
    }?;
    Ok(in_bf16)
}

/// Turns `gradient` into that of `x`, adds to the norm's, and gives `gradient` through `dropout`.
pub fn backward(
    x: View<f32>,
    [norm, norm_gradient]: [View<f32>; 2],
    epsilon: f32,
    gradient: View<f32>,
    dropout: Dropout,
) -> Result<Matrix<bf16>> {
    let (gpu, [rows, columns]) = (x.gpu, x.shape());
    assert_eq!([norm.shape(), gradient.shape()], [[1, 2 * columns], x.shape()]);
    let (kernel, grid) = (plain(c"train_norm_backward"), warp_each(rows.div_ceil(ROWS_FOR_A_WARP)));
    let branch = Matrix::scratch(gpu, rows, columns)?;
    let partial_sums = Matrix::scratch(gpu, grid[0] * BLOCK_WARPS, 2 * columns)?;
    let (mask, width) = (Argument::of(Mask::from(dropout)), columns / 4);
    // SAFETY: the shapes agree, and each warp has a row of `partial_sums`.
    unsafe {
        launch!(
            gpu,
            kernel,
            grid,
            x,
            norm,
            gradient,
            &branch,
            &partial_sums,
            mask,
            rows,
            width,
            epsilon
        )
    }?;
    add_column_sums(norm_gradient, partial_sums.all())?;
    Ok(branch)
}
