//! The encoder's kernels.

use half::f16;

use super::{plain, warp_each};
use crate::backend::Norm;
use crate::backend::cuda::kernel::Kernel;
use crate::backend::cuda::memory::{Matrix, View};
use crate::error::Result;

/// The head sizes that attention is compiled for.
pub const HEAD_SIZES: [usize; 2] = [32, 64];

/// As in `kernels/attention.cu`: queries in a span, keys in a stage, and stages.
pub const QUERIES: usize = 64;
const KEYS: usize = 32;
const KEY_STAGES: usize = 3;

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
/// `spans` must have rows (first row, length, first query) of sentences that lie within `qkv`.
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
    unsafe { launch!(out.gpu, kernel, [heads, spans.rows], qkv, spans, out) }
}

/// A new matrix of the listed rows.
///
/// # Safety
///
/// `rows` must list only rows of `x`.
pub unsafe fn gather_rows(x: View<f16>, rows: View<u32>) -> Result<Matrix<f16>> {
    let (kernel, count) = (plain(c"gather_rows"), rows.rows);
    let out = Matrix::scratch(x.gpu, count, x.columns)?;
    // SAFETY: `out` holds them all, and the caller vouches for the rows.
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
