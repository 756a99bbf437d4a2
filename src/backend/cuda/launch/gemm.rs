//! The encoder's matrix products, in every family.

use std::ffi::CStr;

use cudarc::driver::sys::{self, CUtensorMap};
use half::f16;

use super::Dense;
use crate::backend::cuda::driver::check;
use crate::backend::cuda::family::Family;
use crate::backend::cuda::kernel::Kernel;
use crate::backend::cuda::libcuda;
use crate::backend::cuda::memory::View;
use crate::error::Result;

/// What a product does to each biased sum.
#[derive(Clone, Copy)]
pub enum Epilogue {
    Bias,
    Gelu,
    /// Adds it to the output.
    Residual,
}

/// One `Shape` of `kernels/gemm_sm80.cu` or `kernels/gemm_sm90.cu`.
struct Tile {
    tokens: usize,
    features: usize,
    depth: usize,
    stages: usize,
    copies: Option<TensorCopies>,
    /// By [`Epilogue`].
    names: [&'static CStr; 3],
}

/// What a Hopper shape has besides.
#[derive(Clone, Copy)]
struct TensorCopies {
    store_tokens: usize,
    store_buffers: usize,
    cluster: usize,
}

const PORTABLE: [Tile; 3] = [
    Tile {
        tokens: 128,
        features: 128,
        depth: 32,
        stages: 5,
        copies: None,
        names: [c"gemm_large_bias", c"gemm_large_gelu", c"gemm_large_residual"],
    },
    Tile {
        tokens: 64,
        features: 64,
        depth: 64,
        stages: 4,
        copies: None,
        names: [c"gemm_medium_bias", c"gemm_medium_gelu", c"gemm_medium_residual"],
    },
    Tile {
        tokens: 32,
        features: 32,
        depth: 128,
        stages: 6,
        copies: None,
        names: [c"gemm_small_bias", c"gemm_small_gelu", c"gemm_small_residual"],
    },
];

const TURING: [Tile; 3] = [
    Tile {
        stages: 2,
        names: [c"turing_large_bias", c"turing_large_gelu", c"turing_large_residual"],
        ..PORTABLE[0]
    },
    Tile {
        stages: 2,
        names: [c"turing_medium_bias", c"turing_medium_gelu", c"turing_medium_residual"],
        ..PORTABLE[1]
    },
    Tile {
        stages: 2,
        names: [c"turing_small_bias", c"turing_small_gelu", c"turing_small_residual"],
        ..PORTABLE[2]
    },
];

const HOPPER: [Tile; 3] = [
    Tile {
        tokens: 192,
        features: 128,
        depth: BOX_COLUMNS,
        stages: 5,
        copies: Some(TensorCopies { store_tokens: 32, store_buffers: 3, cluster: 2 }),
        names: [c"hopper_large_bias", c"hopper_large_gelu", c"hopper_large_residual"],
    },
    Tile {
        tokens: 64,
        features: 128,
        depth: BOX_COLUMNS,
        stages: 8,
        copies: Some(TensorCopies { store_tokens: 32, store_buffers: 2, cluster: 1 }),
        names: [c"hopper_medium_bias", c"hopper_medium_gelu", c"hopper_medium_residual"],
    },
    Tile {
        tokens: 32,
        features: 64,
        depth: BOX_COLUMNS,
        stages: 12,
        copies: Some(TensorCopies { store_tokens: 16, store_buffers: 2, cluster: 1 }),
        names: [c"hopper_small_bias", c"hopper_small_gelu", c"hopper_small_residual"],
    },
];

/// One row of the 128-byte swizzle.
const BOX_COLUMNS: usize = 64;
/// What a Hopper kernel may skip to align its stages, and space for its barriers.
const SPARE_SHARED_BYTES: usize = 1024 + 256;

/// The shapes that products choose from, all of which give the same bits.
#[derive(Clone, Copy)]
pub struct Products {
    /// Largest first.
    tiles: &'static [Tile],
    multiprocessors: usize,
    /// Taken wherever it divides the problem.
    forced: Option<&'static Tile>,
}

impl Products {
    pub fn new(family: Family, multiprocessors: usize) -> Self {
        let tiles = match family {
            Family::Turing => &TURING,
            Family::Portable => &PORTABLE,
            Family::Hopper => &HOPPER,
        };
        Self { tiles, multiprocessors, forced: None }
    }

    /// For the known-answer check: each tile in turn, smallest first, as if on a GPU so small that
    /// each block of a Hopper kernel takes several tiles.
    pub fn each_tile(self) -> impl Iterator<Item = Self> {
        self.tiles.iter().rev().map(move |tile| Self {
            multiprocessors: 2,
            forced: Some(tile),
            ..self
        })
    }

    /// The tokens whose largest tiles make one wave of blocks, in a product with `features` outputs.
    pub fn wave_tokens(self, features: usize) -> usize {
        let tile = &self.tiles[0];
        let blocks = self.multiprocessors * if tile.copies.is_some() { 1 } else { 2 };
        (blocks / features.div_ceil(tile.features)).max(1) * tile.tokens
    }

    /// The first that divides the problem and busies half the GPU, or else the last that divides it.
    fn choose(self, [m, n, k]: [usize; 3]) -> &'static Tile {
        let divides = |tile: &&Tile| n % tile.features == 0 && k % tile.depth == 0;
        let mut fitting = self.tiles.iter().filter(divides);
        let busies = |tile: &&Tile| {
            2 * (n / tile.features) * m.div_ceil(tile.tokens) >= self.multiprocessors
        };
        let tile = (self.forced.filter(divides))
            .or_else(|| fitting.clone().find(busies))
            .or_else(|| fitting.next_back());
        tile.expect("widths are multiples of 64")
    }

    /// `out = epilogue(x · weightᵀ + bias)`.
    pub fn gemm(
        self,
        epilogue: Epilogue,
        x: View<f16>,
        Dense { weight, bias }: &Dense<f16>,
        out: View<f16>,
    ) -> Result<()> {
        let (gpu, m, [n, k]) = (x.gpu, x.rows, weight.all().shape());
        assert_eq!((x.columns, out.shape()), (k, [m, n]));
        let &Tile { tokens, features, depth, stages, copies, names } = self.choose([m, n, k]);
        let (name, row_bytes) = (names[epilogue as usize], depth * size_of::<f16>());
        let stage_bytes = stages * (tokens + features) * row_bytes;
        let Some(TensorCopies { store_tokens, store_buffers, cluster }) = copies else {
            let kernel = Kernel { name, threads: 128, shared_bytes: stage_bytes };
            let grid = [n / features, m.div_ceil(tokens)];
            // SAFETY: the shapes agree, and the tile divides them.
            return unsafe { launch!(gpu, kernel, grid, x, weight, bias, out, m, n, k) };
        };

        let store_bytes = 2 * store_buffers * store_tokens * row_bytes;
        let shared_bytes = stage_bytes + store_bytes + SPARE_SHARED_BYTES;
        let kernel = Kernel { name, threads: 384, shared_bytes };
        let jobs = n / features * m.div_ceil(cluster * tokens);
        let grid = [cluster * jobs.min((self.multiprocessors / cluster).max(1)), 1];
        let (x, out) = (tensor_map(x, tokens)?, tensor_map(out, store_tokens)?);
        let weight = tensor_map(weight.all(), features / cluster)?;
        // SAFETY: the shapes agree, the tile divides them, and the boxes are the kernel's.
        unsafe { launch!(gpu, kernel, grid, x, weight, out, bias, m, n, k) }
    }
}

/// Describes `matrix` for copies in swizzled boxes. The driver only fills in a struct.
fn tensor_map(matrix: View<f16>, box_rows: usize) -> Result<CUtensorMap> {
    let mut map = CUtensorMap { opaque: [0; _] };
    let sizes = [matrix.columns as u64, matrix.rows as u64];
    let row_bytes = [(matrix.columns * size_of::<f16>()) as u64];
    let (box_sizes, steps) = ([BOX_COLUMNS as u32, box_rows as u32], [1, 1]);
    // SAFETY: the arrays have the lengths that two dimensions need, and the matrix is not read.
    let status = unsafe {
        libcuda::cuTensorMapEncodeTiled(
            &mut map,
            sys::CUtensorMapDataType::CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
            2,
            matrix.addresses().start as *mut _,
            sizes.as_ptr(),
            row_bytes.as_ptr(),
            box_sizes.as_ptr(),
            steps.as_ptr(),
            sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
            sys::CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B,
            sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
            sys::CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )
    };
    check(status, "describing a matrix").map(|()| map)
}
