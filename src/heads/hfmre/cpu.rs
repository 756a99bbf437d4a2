//! From hidden states to scores: pooling, Huffman fusion and the relation queries.

use std::ops::Range;

use rayon::prelude::*;

use super::logits::BagLogits;
use super::scorer::{BagScores, Scorer};
use super::settings::{Aggregator, Classifier, Fusion, Settings};
use super::tree::{self, Tree};
use super::weights::Head;
use crate::backend::cpu::elementwise::{add_scaled, tanh};
use crate::backend::cpu::matmul::{Projection, matrix};
use crate::backend::{Encoder, Keep, Sentence, Tensor, ranges};
use crate::error::Result;
use crate::runtime::Cancel;

/// The head on the CPU, behind an encoder on any device.
pub(super) struct CpuHfmre {
    encoder: Box<dyn Encoder>,
    project: Projection,
    merge: Option<Projection>,
    queries: Projection,
    /// The queries again, if they weigh a tree's nodes.
    attention: Option<Tensor>,
    fusion: Option<Fusion>,
    classifier: Classifier,
}

/// A bag on its way to a root.
struct Growing<'a> {
    tree: Tree<'a>,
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

impl CpuHfmre {
    pub fn new(encoder: Box<dyn Encoder>, head: Head<Tensor>, settings: Settings) -> Self {
        let Settings { fusion, classifier, .. } = settings;
        let attends = fusion.is_some_and(|fusion| fusion.aggregator == Aggregator::AttentionTree);
        Self {
            encoder,
            project: Projection::new(head.project),
            merge: head.merge.map(Projection::new),
            attention: attends.then(|| head.queries.weight.clone()),
            queries: Projection::new(head.queries),
            fusion,
            classifier,
        }
    }

    fn width(&self) -> usize {
        self.project.bias.len()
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
}

impl Scorer for CpuHfmre {
    fn encoder(&self) -> &dyn Encoder {
        self.encoder.as_ref()
    }

    fn encode(&self, sentences: &[Sentence], cancel: &Cancel) -> Result<Vec<f32>> {
        let pooled = self.encoder.states(sentences, Keep::Pooled, cancel)?.values;
        let mut vectors = self.project.apply_to(matrix(&pooled, pooled.len() / sentences.len()));
        tanh(&mut vectors.values);
        Ok(vectors.values)
    }

    fn cosines(&self, vectors: &[f32], cancel: &Cancel) -> Result<Vec<f32>> {
        tree::cosines(vectors, self.width(), cancel)
    }

    fn fuse(&self, vectors: &[f32], sizes: &[usize], cancel: &Cancel) -> Result<Vec<BagScores>> {
        let (width, rows) = (self.width(), ranges(sizes.iter().copied()));
        let merging = self.merge.as_ref().zip(self.fusion);
        let leaves = merging.map_or(0, |(_, fusion)| fusion.leaves);
        let plant = |rows: &Range<usize>| {
            let sentences = &vectors[rows.start * width..rows.end * width];
            let tree = Tree::new(sentences, width, leaves, self.attention.as_ref());
            Growing { tree, sentences, parents: Vec::new() }
        };
        let mut bags: Vec<_> = rows.par_iter().map(plant).collect();
        if let Some((merge, fusion)) = merging {
            while self.merge_once(&mut bags, merge, fusion.alpha) {
                cancel.check()?;
            }
        }

        let alone = self.queries.apply_to(matrix(vectors, width));
        let roots: Vec<_> =
            bags.iter().filter_map(|bag| bag.parents.rchunks(width).next()).collect();
        let roots = self.queries.apply_to(matrix(&roots.concat(), width));
        let mut roots = roots.values.chunks_exact(roots.columns);
        let finish = |(bag, rows): (Growing, Range<usize>)| {
            cancel.check()?;
            let (Tree { weights, merges, .. }, classifier) = (bag.tree, self.classifier);
            let logits: Vec<_> = rows.map(|row| alone.row(row)).collect();
            let sentences: Vec<_> =
                logits.iter().flat_map(|row| classifier.scores(row.to_vec())).collect();
            let fused = match self.fusion {
                None | Some(Fusion { aggregator: Aggregator::Max, .. }) => {
                    column_maxima(&sentences, alone.columns)
                }
                Some(Fusion { aggregator, .. }) => {
                    let members =
                        if merges.is_empty() { logits } else { Vec::from_iter(roots.next()) };
                    BagLogits { aggregator, classifier, members, cosines: &weights }.scores()
                }
            };
            Ok(BagScores { fused, sentences, weights, merges })
        };
        bags.into_iter().zip(rows).map(finish).collect()
    }
}

fn column_maxima(values: &[f32], columns: usize) -> Vec<f32> {
    let highest = |column| values.iter().skip(column).step_by(columns).copied().fold(0.0, f32::max);
    (0..columns).map(highest).collect()
}
