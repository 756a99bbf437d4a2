//! The gradients' length, and AdamW.

use half::bf16;

use super::quad_each;
use crate::backend::AdamStep;
use crate::backend::cuda::kernel::Argument;
use crate::backend::cuda::launch::{BLOCK_WARPS, plain};
use crate::backend::cuda::memory::{Matrix, View};
use crate::error::Result;

/// Enough to fill any GPU. It is fixed, since it decides the order of the sum.
const SUMMING_BLOCKS: usize = 2048;
/// The fewest that are worth a thread.
const QUADS_TO_SUM: usize = 16;

/// It waits for the result.
pub fn sum_of_squares(x: View<f32>) -> Result<f64> {
    let ([blocks, _], quads) = quad_each(x);
    let blocks = blocks.div_ceil(QUADS_TO_SUM).min(SUMMING_BLOCKS);
    let partial_sums = Matrix::<f32>::scratch(x.gpu, blocks, BLOCK_WARPS)?;
    // SAFETY: `x` has that many quads, and there is a sum for each warp.
    unsafe {
        launch!(x.gpu, plain(c"train_sum_of_squares"), [blocks, 1], x, &partial_sums, quads)
    }?;
    Ok(partial_sums.all().download()?.into_iter().map(f64::from).sum())
}

/// `roles` are in the order of [`Role`](crate::backend::Role).
pub fn adamw(roles: [View<f32>; 4], operands: View<bf16>, step: AdamStep) -> Result<()> {
    assert_eq!(roles.map(View::shape), [operands.shape(); 4]);
    let (AdamStep { betas, epsilon, clip, .. }, [decay, step_size, second_correction]) =
        (step, step.factors());
    let step =
        Argument::of([decay, step_size, second_correction, betas[0], betas[1], epsilon, clip]);
    let ([values, gradients, firsts, seconds], (grid, quads)) = (roles, quad_each(operands));
    let (gpu, kernel) = (operands.gpu, plain(c"train_adamw"));
    // SAFETY: all five have that many quads.
    unsafe { launch!(gpu, kernel, grid, values, gradients, firsts, seconds, operands, step, quads) }
}
