//! The head's kernels.

use std::ffi::CStr;

use super::forest::{Bag, Node};
use crate::backend::cuda::kernel::Kernel;
use crate::backend::cuda::launch::{Dense, plain, warp_each};
use crate::backend::cuda::memory::{Matrix, View};
use crate::error::Result;

/// As in `kernels/product_f32.cuh`.
const SIDE: usize = 32;
const DEPTH: usize = 64;
const STAGES: usize = 4;

/// A bag of more sentences is weighed by a block of 32 warps.
pub const SMALL_BAG: usize = 8;

/// The most columns that a product can give: a grid has at most 65,535 blocks in y.
pub const MAX_COLUMNS: usize = 65_535 * SIDE;

/// The kernel, the grid and the sizes `[m, n, k]` of `out = x · wᵀ`.
fn product(name: &'static CStr, [x, w, out]: [View<f32>; 3]) -> (Kernel, [usize; 2], [usize; 3]) {
    let (m, [n, k]) = (x.rows, w.shape());
    assert_eq!((x.columns, out.shape(), k % DEPTH), (k, [m, n], 0));
    let shared_bytes = STAGES * 2 * SIDE * DEPTH * size_of::<f32>();
    let kernel = Kernel { name, threads: 256, shared_bytes };
    (kernel, [m.div_ceil(SIDE), n.div_ceil(SIDE)], [m, n, k])
}

fn dense(name: &'static CStr, x: View<f32>, layer: &Dense<f32>, out: View<f32>) -> Result<()> {
    let (kernel, grid, [m, n, k]) = product(name, [x, layer.weight.all(), out]);
    // SAFETY: the shapes agree, and the three callers name kernels with these parameters.
    unsafe { launch!(x.gpu, kernel, grid, x, &layer.weight, &layer.bias, out, m, n, k) }
}

/// `vectors = tanh(layer(pooled))`.
pub fn project(pooled: View<f32>, layer: &Dense<f32>, vectors: View<f32>) -> Result<()> {
    dense(c"project", pooled, layer, vectors)
}

/// `parents = tanh(children · weightᵀ) + bias`.
pub fn make_parents(children: View<f32>, layer: &Dense<f32>, parents: View<f32>) -> Result<()> {
    dense(c"make_parents", children, layer, parents)
}

/// `scores = sigmoid(queries(vectors))`.
pub fn score_nodes(vectors: View<f32>, queries: &Dense<f32>, scores: View<f32>) -> Result<()> {
    dense(c"score_nodes", vectors, queries, scores)
}

/// Scales each vector to length 1, in place.
pub fn scale_to_unit(vectors: View<f32>) -> Result<()> {
    let (kernel, [count, width]) = (plain(c"scale_to_unit"), vectors.shape());
    // SAFETY: the shape is that of `vectors`.
    unsafe { launch!(vectors.gpu, kernel, warp_each(count), vectors, count, width) }
}

/// Some rows of the cosine matrix.
pub fn cosines(some_units: View<f32>, all_units: View<f32>, out: View<f32>) -> Result<()> {
    let (kernel, grid, [m, n, k]) = product(c"cosines", [some_units, all_units, out]);
    // SAFETY: the shapes agree.
    unsafe { launch!(out.gpu, kernel, grid, some_units, all_units, out, m, n, k) }
}

/// The weight of each of `sentences` within its bag.
///
/// # Safety
///
/// `bags` must divide `sentences` among them. For speed, the first `large` should be those of more
/// than [`SMALL_BAG`].
pub unsafe fn sentence_weights(
    bags: View<Bag>,
    large: usize,
    sentences: View<f32>,
    weights: View<f64>,
) -> Result<()> {
    let (gpu, [count, width]) = (bags.gpu, sentences.shape());
    assert_eq!(weights.shape(), [count, 1]);
    let scales = Matrix::<f64>::scratch(gpu, count, 1)?;
    for (kernel, bags) in [
        (Kernel { threads: 32 * 32, ..plain(c"weigh_large_bags") }, bags.slice(0..large)),
        (plain(c"weigh_small_bags"), bags.slice(large..bags.rows)),
    ] {
        if bags.rows > 0 {
            // SAFETY: each sentence has a scale and a weight; the caller vouches for the bags.
            unsafe {
                launch!(gpu, kernel, [bags.rows, 1], bags, sentences, &scales, weights, width)
            }?;
        }
    }
    Ok(())
}

/// A row of at most `max_leaves` live nodes for each of `trees`.
///
/// # Safety
///
/// `weights` must cover the sentences of `trees`.
pub unsafe fn choose_leaves(
    trees: View<Bag>,
    weights: View<f64>,
    max_leaves: usize,
) -> Result<Matrix<Node>> {
    let (kernel, gpu, count) = (plain(c"choose_leaves"), trees.gpu, trees.rows);
    let live = Matrix::scratch(gpu, count, max_leaves)?;
    // SAFETY: `live` has a row for each tree, and the caller vouches for the weights.
    unsafe { launch!(gpu, kernel, warp_each(count), trees, weights, &live, count, max_leaves) }?;
    Ok(live)
}

/// One level of the trees that are still growing.
pub struct Level<'a> {
    pub number: usize,
    pub trees: View<'a, Bag>,
    /// The row of `vectors` that the first tree's parent will take.
    pub first_parent: usize,
    /// Gets a (heavy, light) from each tree.
    pub merges: View<'a, u32>,
}

/// Makes each tree's next merge in `live`, and gives a row of `[heavy, alpha · light]` for each.
///
/// # Safety
///
/// Each tree must have two or more nodes in `live`, as [`choose_leaves`] and the earlier levels
/// left them, and those nodes' rows must be in `vectors`.
pub unsafe fn pair_lightest(
    Level { number, trees, first_parent, merges }: Level,
    vectors: View<f32>,
    live: View<Node>,
    alpha: f32,
) -> Result<Matrix<f32>> {
    assert_eq!(merges.shape(), [trees.rows, 2]);
    let (kernel, grid) = (plain(c"pair_lightest"), [trees.rows, 1]);
    let (gpu, max_leaves, width) = (trees.gpu, live.columns, vectors.columns);
    let children = Matrix::scratch(gpu, trees.rows, 2 * width)?;
    // SAFETY: each tree has a row of `merges` and of `children`; the caller vouches for the rest.
    unsafe {
        launch! {
            gpu, kernel, grid,
            trees, vectors, live, merges, &children, number, first_parent, max_leaves, width, alpha
        }
    }?;
    Ok(children)
}

/// A row of scores for each bag.
///
/// # Safety
///
/// `node_scores` must cover the sentences and the roots of `bags`.
pub unsafe fn score_bags(bags: View<Bag>, node_scores: View<f32>, out: View<f32>) -> Result<()> {
    let (kernel, count, labels) = (plain(c"score_bags"), bags.rows, node_scores.columns);
    assert_eq!(out.shape(), [count, labels]);
    // SAFETY: `out` has a row for each bag, and the caller vouches for the scores.
    unsafe { launch!(bags.gpu, kernel, warp_each(count), bags, node_scores, out, count, labels) }
}
