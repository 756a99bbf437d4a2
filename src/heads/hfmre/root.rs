//! The vector at the root of one bag's tree, for fitting a query to it.

use super::settings::{Aggregator, Fusion};
use super::tree::Tree;
use super::weights::Head;
use crate::backend::Tensor;
use crate::backend::cpu::elementwise::dot;

impl Head<Tensor> {
    /// `None` if the head builds no tree, or `vectors` has only one row.
    pub fn root(&self, fusion: Option<Fusion>, vectors: &[f32]) -> Option<Vec<f32>> {
        let (merge, Fusion { alpha, leaves, aggregator }) = self.merge.as_ref().zip(fusion)?;
        let width = merge.weight.rows;
        let attention = (aggregator == Aggregator::AttentionTree).then_some(&self.queries.weight);
        let mut tree = Tree::new(vectors, width, leaves, attention);
        let mut nodes = Vec::from_iter(vectors.chunks(width).map(Vec::from));
        while let Some(step) = tree.next_merge() {
            let unit = |(row, bias): (&[f32], &f32)| {
                let (heavy, light) = row.split_at(width);
                (dot(heavy, &nodes[step.heavy]) + alpha * dot(light, &nodes[step.light])).tanh()
                    + bias
            };
            let rows = merge.weight.values.chunks(2 * width).zip(&merge.bias.values);
            let parent = Vec::from_iter(rows.map(unit));
            tree.merge(step, &parent);
            nodes.push(parent);
        }
        nodes.pop().filter(|_| !tree.merges.is_empty())
    }
}
