//! The encoder's kernels.

use std::ffi::CStr;

use half::f16;

use super::{Dense, plain, warp_each};
use crate::backend::Norm;
use crate::backend::cuda::gpu::Kernel;
use crate::backend::cuda::memory::{Matrix, View};
use crate::error::Result;

/// The head sizes that attention is compiled for.
pub const HEAD_SIZES: [usize; 2] = [32, 64];

/// As in `kernels/attention.cu`: queries in a span, keys in a stage, and stages.
pub const QUERIES: usize = 64;
const KEYS: usize = 32;
const KEY_STAGES: usize = 3;

/// What a product does to each biased sum.
#[derive(Clone, Copy)]
pub enum Epilogue {
    Bias,
    Gelu,
    /// Adds it to the output.
    Residual,
}

/// One shape of `kernels/gemm_sm80.cu`. All shapes give the same bits.
#[derive(Clone, Copy)]
pub struct Tile {
    side: usize,
    depth: usize,
    stages: usize,
    /// By [`Epilogue`].
    names: [&'static CStr; 3],
}

/// Largest first.
pub const TILES: [Tile; 3] = [
    Tile {
        side: 128,
        depth: 64,
        stages: 3,
        names: [c"gemm_large_bias", c"gemm_large_gelu", c"gemm_large_residual"],
    },
    Tile {
        side: 64,
        depth: 64,
        stages: 4,
        names: [c"gemm_medium_bias", c"gemm_medium_gelu", c"gemm_medium_residual"],
    },
    Tile {
        side: 32,
        depth: 128,
        stages: 6,
        names: [c"gemm_small_bias", c"gemm_small_gelu", c"gemm_small_residual"],
    },
];

impl Tile {
    fn grid(&self, m: usize, n: usize) -> [usize; 2] {
        [n / self.side, m.div_ceil(self.side)]
    }

    /// The first that divides the problem and busies half the GPU, or else the last that divides it.
    fn choose(tiles: &[Self], [m, n, k]: [usize; 3], multiprocessors: usize) -> &Self {
        let mut fitting = tiles.iter().filter(|tile| n % tile.side == 0 && k % tile.depth == 0);
        let busies =
            |tile: &&Self| 2 * tile.grid(m, n).iter().product::<usize>() >= multiprocessors;
        let tile = fitting.clone().find(busies).or_else(|| fitting.next_back());
        tile.expect("widths are multiples of 64")
    }
}

/// `out = epilogue(x · weightᵀ + bias)`, by one of `tiles`.
pub fn gemm(
    tiles: &[Tile],
    epilogue: Epilogue,
    x: View<f16>,
    Dense { weight, bias }: &Dense<f16>,
    out: View<f16>,
) -> Result<()> {
    let (m, [n, k]) = (x.rows, weight.all().shape());
    assert_eq!((x.columns, out.shape()), (k, [m, n]));
    let tile = Tile::choose(tiles, [m, n, k], x.gpu.multiprocessors);
    let shared_bytes = tile.stages * 2 * tile.side * tile.depth * size_of::<f16>();
    let kernel = Kernel { name: tile.names[epilogue as usize], threads: 128, shared_bytes };
    // SAFETY: the shapes agree, and the tile divides them.
    unsafe { launch!(x.gpu, kernel, tile.grid(m, n), x, weight, bias, out, m, n, k) }
}

/// `x = norm(words[word] + positions[position])`.
///
/// # Safety
///
/// `tokens` must list a row of `words` and a row of `positions` for each row of `x`.
pub unsafe fn embed(
    tokens: View<u32>,
    [words, positions]: [&Matrix<f16>; 2],
    Norm { gain, bias }: &Norm<Matrix<f32>>,
    epsilon: f32,
    x: View<f16>,
) -> Result<()> {
    let (kernel, [count, hidden]) = (plain(c"embed"), x.shape());
    assert_eq!([words.all().columns, positions.all().columns, gain.all().columns], [hidden; 3]);
    let grid = warp_each(count);
    // SAFETY: the widths agree, and the caller vouches for the rows.
    unsafe {
        launch!(
            x.gpu, kernel, grid, tokens, words, positions, gain, bias, x, count, hidden, epsilon
        )
    }
}

/// LayerNorm in place.
pub fn layer_norm(
    x: View<f16>,
    Norm { gain, bias }: &Norm<Matrix<f32>>,
    epsilon: f32,
) -> Result<()> {
    let (kernel, [count, hidden]) = (plain(c"layer_norm"), x.shape());
    assert_eq!(gain.all().columns, hidden);
    // SAFETY: the widths agree.
    unsafe { launch!(x.gpu, kernel, warp_each(count), x, gain, bias, count, hidden, epsilon) }
}

/// Attention within each sentence. A row of `qkv` is a token's query, key and value.
///
/// # Safety
///
/// `spans` must list triples (first row, length, first query) of sentences that lie within `qkv`.
pub unsafe fn attention(
    qkv: View<f16>,
    spans: View<u32>,
    heads: usize,
    out: View<f16>,
) -> Result<()> {
    assert_eq!(qkv.shape(), [out.rows, 3 * out.columns]);
    let head_size = out.columns / heads;
    let name = match head_size {
        32 => c"attention_32",
        64 => c"attention_64",
        _ => unreachable!("other head sizes are refused at opening"),
    };
    let shared_bytes = (QUERIES + KEY_STAGES * 2 * KEYS) * head_size * size_of::<f16>();
    let kernel = Kernel { name, threads: 2 * QUERIES as u32, shared_bytes };
    // SAFETY: the shapes agree, and the caller vouches for the spans.
    unsafe { launch!(out.gpu, kernel, [heads, spans.rows / 3], qkv, spans, out) }
}

/// A new matrix of the listed rows.
///
/// # Safety
///
/// `rows` must list only rows of `x`.
pub unsafe fn gather_rows(x: View<f16>, rows: View<u32>) -> Result<Matrix<f16>> {
    let (kernel, count) = (plain(c"gather_rows"), rows.rows);
    let out = Matrix::scratch(x.gpu, count, x.columns)?;
    // SAFETY: `out` has room for them all, and the caller vouches for the rows.
    unsafe { launch!(x.gpu, kernel, warp_each(count), x, rows, &out, count, x.columns) }?;
    Ok(out)
}

/// The same numbers in f32, with each `together` rows side by side.
pub fn widen_rows(x: View<f16>, together: usize) -> Result<Matrix<f32>> {
    let (count, width) = (x.rows / together, x.columns * together);
    let out = Matrix::scratch(x.gpu, count, width)?;
    // SAFETY: both hold `count` rows of `width`.
    unsafe { launch!(x.gpu, plain(c"widen_rows"), warp_each(count), x, &out, count, width) }?;
    Ok(out)
}
