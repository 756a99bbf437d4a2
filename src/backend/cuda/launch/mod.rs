//! A function for each kernel, which checks its operands' shapes and knows its grid.

/// `launch!(gpu, kernel, grid, arguments...)` converts each argument for [`Gpu::launch`].
///
/// [`Gpu::launch`]: super::gpu::Gpu::launch
macro_rules! launch {
    ($gpu:expr, $kernel:expr, $grid:expr, $($argument:expr),+) => {
        $gpu.launch($kernel, $grid, [$($argument.into()),+])
    };
}

pub(crate) mod encoder;
pub(crate) mod gemm;

use std::ffi::CStr;

use super::kernel::Kernel;
use super::memory::Matrix;

/// As in `kernels/warp.cuh`.
pub(crate) const BLOCK_WARPS: usize = 4;

/// A linear layer on the GPU. `weight` is `[outputs, inputs]`.
pub(crate) struct Dense<T> {
    pub weight: Matrix<T>,
    pub bias: Matrix<f32>,
}

/// A kernel of `BLOCK_WARPS` warps with no dynamic shared memory.
pub(crate) const fn plain(name: &'static CStr) -> Kernel {
    Kernel { name, threads: 32 * BLOCK_WARPS as u32, shared_bytes: 0 }
}

/// The grid that gives a warp to each of `count` things.
pub(crate) fn warp_each(count: usize) -> [usize; 2] {
    [count.div_ceil(BLOCK_WARPS), 1]
}
