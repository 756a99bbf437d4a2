//! From hidden states to scores: pooling, Huffman fusion and the relation queries.

use std::ops::Range;

use rayon::prelude::*;

use super::elementwise::{add_scaled, sigmoid, tanh};
use super::fusion::Tree;
use super::matmul::{Projection, matrix};
use crate::backend::{BagScores, Fusion, Head, Tensor, ranges};
use crate::error::Result;
use crate::runtime::Cancel;

pub(super) struct CpuHead {
    project: Projection,
    merge: Option<(Projection, Fusion)>,
    queries: Projection,
}

/// A bag on its way to a root.
struct Growing<'a> {
    tree: Tree,
    sentences: &'a [f32],
    parents: Vec<f32>,
}

impl Growing<'_> {
    fn node(&self, number: usize, width: usize) -> &[f32] {
        match (number * width).checked_sub(self.sentences.len()) {
            Some(start) => &self.parents[start..][..width],
            None => &self.sentences[number * width..][..width],
        }
    }
}

impl CpuHead {
    pub fn new(head: Head<Tensor>, fusion: Option<Fusion>) -> Self {
        Self {
            project: Projection::new(head.project),
            merge: head.merge.map(Projection::new).zip(fusion),
            queries: Projection::new(head.queries),
        }
    }

    fn width(&self) -> usize {
        self.project.bias.len()
    }

    pub fn project(&self, pooled: Tensor, sentences: usize) -> Tensor {
        let mut vectors =
            self.project.apply(matrix(&pooled.values, pooled.values.len() / sentences));
        tanh(&mut vectors.values);
        vectors
    }

    pub fn score(
        &self,
        vectors: &[f32],
        sizes: &[usize],
        cancel: &Cancel,
    ) -> Result<Vec<BagScores>> {
        let (width, rows) = (self.width(), ranges(sizes.iter().copied()));
        let leaves = self.merge.as_ref().map_or(0, |(_, fusion)| fusion.leaves);
        let plant = |rows: &Range<usize>| {
            let sentences = &vectors[rows.start * width..rows.end * width];
            Growing { tree: Tree::new(sentences, width, leaves), sentences, parents: Vec::new() }
        };
        let mut bags: Vec<_> = rows.par_iter().map(plant).collect();
        if let Some((merge, fusion)) = &self.merge {
            while self.merge_once(&mut bags, merge, fusion.alpha) {
                cancel.check()?;
            }
        }

        let alone = self.query(vectors);
        let roots: Vec<_> =
            bags.iter().filter_map(|bag| bag.parents.rchunks(width).next()).collect();
        let fused = self.query(&roots.concat());
        let mut fused = fused.values.chunks_exact(fused.columns);
        let finish = |(bag, rows): (Growing, Range<usize>)| {
            let sentences =
                alone.values[rows.start * alone.columns..rows.end * alone.columns].to_vec();
            let fused = match bag.parents.is_empty() {
                true => column_maxima(&sentences, alone.columns),
                false => fused.next().expect("one for each root").to_vec(),
            };
            BagScores { fused, sentences, weights: bag.tree.weights, merges: bag.tree.merges }
        };
        Ok(bags.into_iter().zip(rows).map(finish).collect())
    }

    /// Equation 5 for every unfinished tree, as one product. False if there was none.
    fn merge_once(&self, bags: &mut [Growing], merge: &Projection, alpha: f32) -> bool {
        let width = self.width();
        let steps: Vec<_> =
            bags.par_iter_mut().filter_map(|bag| Some((bag.tree.next_merge()?, bag))).collect();
        let mut children = Vec::with_capacity(steps.len() * 2 * width);
        for (step, bag) in &steps {
            children.extend(bag.node(step.heavy, width));
            children.extend(bag.node(step.light, width).iter().map(|value| alpha * value));
        }
        let mut parents = merge.apply_without_bias(matrix(&children, 2 * width));
        tanh(&mut parents.values);
        for ((step, bag), parent) in steps.into_iter().zip(parents.values.chunks_exact_mut(width)) {
            add_scaled(parent, &merge.bias, 1.0);
            bag.tree.merge(step, parent);
            bag.parents.extend(&*parent);
        }
        parents.rows > 0
    }

    /// Equation 7.
    fn query(&self, vectors: &[f32]) -> Tensor {
        let mut scores = self.queries.apply(matrix(vectors, self.width()));
        sigmoid(&mut scores.values);
        scores
    }
}

fn column_maxima(values: &[f32], columns: usize) -> Vec<f32> {
    let highest = |column| values.iter().skip(column).step_by(columns).copied().fold(0.0, f32::max);
    (0..columns).map(highest).collect()
}
