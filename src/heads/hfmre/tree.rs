//! Cosines, and the order in which a bag's Huffman tree merges (equations 3, 4 and 6).
//!
//! This is the reference for every backend:
//!
//! 1. A node's weight is the sum of its cosines with all live nodes, itself included.
//! 2. A bag with too many sentences keeps its heaviest; of equal ones, the earlier.
//! 3. The two lightest nodes merge, the lighter scaled by α, and all weights are recomputed.
//! 4. Of equal weights, the node with more leaves is the lighter, and then the earlier. The last two
//!    nodes always weigh the same, 1 + cos, so their computed weights are not consulted.
//! 5. A parent takes the place of its heavy child in the order.
//!
//! A tree with attention weighs each node by its highest product with a relation query instead.

use crate::backend::Tensor;
use crate::backend::cpu::elementwise::dot;
use crate::backend::cpu::matmul::{add_product, matrix};
use crate::error::Result;
use crate::runtime::Cancel;
use crate::text::Merge;

/// Rows of the cosine matrix between two looks at the cancel flag and at other callers.
const COSINE_ROWS: usize = 1024;

/// A tree being built. The caller computes each parent's vector, since training needs its gradient.
pub(super) struct Tree<'a> {
    live: Vec<Node>,
    /// The relation queries, if they weigh the nodes.
    attention: Option<&'a Tensor>,
    /// Each sentence's weight within the whole bag.
    pub weights: Vec<f32>,
    pub merges: Vec<Merge>,
}

struct Node {
    number: usize,
    leaves: usize,
    unit: Vec<f64>,
    attention: Option<f64>,
}

impl Node {
    fn new(number: usize, leaves: usize, vector: &[f32], queries: Option<&Tensor>) -> Self {
        let attention = queries.map(|queries| attention_score(vector, queries));
        Self { number, leaves, unit: unit(vector), attention }
    }
}

impl<'a> Tree<'a> {
    /// Starts from at most `max_leaves` of a bag's vectors.
    pub fn new(
        vectors: &[f32],
        width: usize,
        max_leaves: usize,
        attention: Option<&'a Tensor>,
    ) -> Self {
        let rows = vectors.chunks_exact(width);
        let weights = match attention {
            Some(queries) => rows.map(|vector| attention_score(vector, queries)).collect(),
            None => weights(rows.map(unit), width),
        };
        let mut kept: Vec<usize> = (0..weights.len()).collect();
        kept.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        kept.truncate(max_leaves);
        kept.sort_unstable();
        let leaf = |number| Node::new(number, 1, &vectors[number * width..][..width], attention);
        Self {
            live: kept.into_iter().map(leaf).collect(),
            attention,
            weights: weights.into_iter().map(|weight| weight as f32).collect(),
            merges: Vec::new(),
        }
    }

    /// The next merge, until only the root is left.
    pub fn next_merge(&self) -> Option<Merge> {
        let live = &self.live;
        let weights = match live.len() {
            0 | 1 => return None,
            _ if self.attention.is_some() => live.iter().flat_map(|node| node.attention).collect(),
            2 => vec![0.0; 2],
            _ => weights(live.iter().map(|node| &node.unit), live[0].unit.len()),
        };
        let mut order: Vec<usize> = (0..live.len()).collect();
        order.sort_by(|&a, &b| {
            weights[a].total_cmp(&weights[b]).then(live[b].leaves.cmp(&live[a].leaves))
        });
        Some(Merge { light: live[order[0]].number, heavy: live[order[1]].number })
    }

    /// Carries out the merge that [`next_merge`](Self::next_merge) gave.
    pub fn merge(&mut self, merge: Merge, parent: &[f32]) {
        let place = |live: &[Node], number| {
            live.iter().position(|node| node.number == number).expect("a live node")
        };
        let light = self.live.remove(place(&self.live, merge.light));
        let at = place(&self.live, merge.heavy);
        let number = self.weights.len() + self.merges.len();
        self.live[at] =
            Node::new(number, self.live[at].leaves + light.leaves, parent, self.attention);
        self.merges.push(merge);
    }
}

fn attention_score(vector: &[f32], queries: &Tensor) -> f64 {
    let scores = queries.values.chunks_exact(queries.columns).map(|query| dot(query, vector));
    scores.fold(f32::MIN, f32::max).into()
}

/// In f64, where no finite f32 vector overflows. A zero vector stays zero.
fn unit(vector: &[f32]) -> Vec<f64> {
    let length = vector.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
    let scale = if length == 0.0 { 0.0 } else { length.recip() };
    vector.iter().map(|&value| f64::from(value) * scale).collect()
}

/// A row sum of the cosine matrix is `unit · Σ units`, so the matrix itself is never needed.
fn weights(units: impl Iterator<Item = impl AsRef<[f64]>> + Clone, width: usize) -> Vec<f64> {
    let mut total = vec![0.0; width];
    for unit in units.clone() {
        total.iter_mut().zip(unit.as_ref()).for_each(|(total, value)| *total += value);
    }
    let dot = |unit: &[f64]| unit.iter().zip(&total).fold(0.0, |sum, (a, b)| sum + a * b);
    units.map(|unit| dot(unit.as_ref())).collect()
}

pub(super) fn cosines(vectors: &[f32], width: usize, cancel: &Cancel) -> Result<Vec<f32>> {
    let units: Vec<f32> =
        vectors.chunks_exact(width).flat_map(unit).map(|value| value as f32).collect();
    let count = vectors.len() / width;
    let mut cosines = vec![0.0; count * count];
    for (out, rows) in
        cosines.chunks_mut(COSINE_ROWS * count).zip(units.chunks(COSINE_ROWS * width))
    {
        cancel.check()?;
        add_product(out, matrix(rows, width), matrix(&units, width).transposed());
        out.iter_mut().for_each(|cosine| *cosine = cosine.clamp(-1.0, 1.0));
        if count > COSINE_ROWS {
            // Runs another caller's job, if one is waiting for this thread.
            rayon::yield_now();
        }
    }
    Ok(cosines)
}
