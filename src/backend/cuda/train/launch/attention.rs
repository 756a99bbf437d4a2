//! Attention within each sentence, forward and backward.

use std::ffi::CStr;
use std::ops::Range;

use bytemuck::NoUninit;
use half::bf16;

use super::{Mask, address, int, lists};
use crate::backend::cuda::kernel::{Argument, Kernel};
use crate::backend::cuda::launch::encoder::HEAD_SIZES;
use crate::backend::cuda::launch::plain;
use crate::backend::cuda::memory::{Matrix, View};
use crate::backend::{Dropout, Extent};
use crate::error::Result;

/// As in `kernels/train/attention.cuh`: a block's rows, a tile's rows, and stages.
const BLOCK_ROWS: usize = 64;
const TILE_ROWS: usize = 32;
const STAGES: usize = 3;

/// A kernel for each of [`HEAD_SIZES`], and the rows of a sentence that its blocks are given.
struct Part([&'static CStr; 2], fn(&Extent) -> &Range<usize>);

const FORWARD: Part = Part([c"train_attention_32", c"train_attention_64"], |of| &of.queries);
const QUERY_GRADIENTS: Part =
    Part([c"train_attention_dq_32", c"train_attention_dq_64"], |of| &of.queries);
const KEY_VALUE_GRADIENTS: Part =
    Part([c"train_attention_dkv_32", c"train_attention_dkv_64"], |of| &of.keys);

/// Queries, keys and values, or their gradients.
pub struct Projections {
    /// Present if only some tokens attend.
    pub queries: Option<Matrix<bf16>>,
    /// For each token, its query unless those are apart, and then its key and its value.
    pub joined: Matrix<bf16>,
}

pub struct Problem<'a> {
    pub inputs: &'a Projections,
    pub context: View<'a, bf16>,
    /// For each query and head.
    pub statistics: View<'a, [f32; 2]>,
    pub extents: &'a [Extent],
    pub dropout: Dropout,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct RawProjections {
    queries: u64,
    keys: u64,
    query_stride: i32,
    key_stride: i32,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct RawProblem {
    inputs: RawProjections,
    context: u64,
    statistics: u64,
    dropout: Mask,
    heads: i32,
    first_sentence: i32,
}

/// Fills the context and the statistics.
pub fn forward(problem: &Problem) -> Result<()> {
    problem.launches(FORWARD, |kernel, grid, extents, raw| {
        // SAFETY: `launches` has checked the shapes and the extents.
        unsafe { launch!(problem.context.gpu, kernel, grid, extents, raw) }
    })
}

/// From the gradient of the context to those of the inputs.
pub fn backward(problem: &Problem, gradient: View<bf16>, out: &Projections) -> Result<()> {
    assert_eq!(gradient.shape(), problem.context.shape());
    let out = problem.describe(out);
    [QUERY_GRADIENTS, KEY_VALUE_GRADIENTS].into_iter().try_for_each(|part| {
        problem.launches(part, |kernel, grid, extents, raw| {
            // SAFETY: `launches` and `describe` have checked the shapes and the extents.
            unsafe {
                launch!(gradient.gpu, kernel, grid, extents, raw, gradient, Argument::of(out))
            }
        })
    })
}

impl Problem<'_> {
    /// Calls `launch` with the kernel, the grid, the extents and the problem, for each list.
    fn launches(
        &self,
        Part(names, rows_of): Part,
        launch: impl Fn(Kernel, [usize; 2], Argument, Argument) -> Result<()>,
    ) -> Result<()> {
        let ([rows, heads], hidden) = (self.statistics.shape(), self.context.columns);
        assert_eq!(rows, self.context.rows);
        let size = HEAD_SIZES.iter().position(|size| size * heads == hidden);
        let name = names[size.expect("other head sizes are refused at the start")];
        let shared_bytes = STAGES * 2 * TILE_ROWS * hidden / heads * size_of::<bf16>();
        let longest = self.extents.iter().map(|extent| rows_of(extent).len()).fold(1, usize::max);

        let raw = |Extent { queries, keys }: &Extent| {
            [queries.start, queries.len(), keys.start, keys.len()].map(int)
        };
        let extents: Vec<_> = self.extents.iter().map(raw).collect();
        let mut problem = RawProblem {
            inputs: self.describe(self.inputs),
            context: address(self.context),
            statistics: address(self.statistics),
            dropout: self.dropout.into(),
            heads: int(heads),
            first_sentence: 0,
        };
        for (list, share) in lists(&extents) {
            let grid = [heads * longest.div_ceil(BLOCK_ROWS), share.len()];
            launch(Kernel { shared_bytes, ..plain(name) }, grid, list, Argument::of(problem))?;
            problem.first_sentence += int(share.len());
        }
        Ok(())
    }

    fn describe(&self, projections: &Projections) -> RawProjections {
        let (joined, hidden) = (projections.joined.all(), self.context.columns);
        let (queries, before_keys) =
            projections.queries.as_ref().map_or((joined, hidden), |own| (own.all(), 0));
        assert!(queries.rows == self.context.rows && queries.columns >= hidden);
        assert_eq!(joined.columns, before_keys + 2 * hidden);
        assert!(
            self.extents
                .iter()
                .all(|one| one.queries.end <= queries.rows && one.keys.end <= joined.rows)
        );
        RawProjections {
            queries: address(queries),
            keys: address(joined) + (before_keys * size_of::<bf16>()) as u64,
            query_stride: int(queries.columns),
            key_stride: int(joined.columns),
        }
    }
}
