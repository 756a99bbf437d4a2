//! Pooling, the Huffman trees and the relation queries, forward and backward.
//!
//! The nodes of all trees share one table. A tree's shape is a choice and has no gradient; the loss
//! reaches the sentences through the merges that were chosen.

use std::ops::Range;

use super::logits::BagLogits;
use super::loss::Objective;
use super::settings::{Aggregator, Fusion, Settings};
use super::tree::Tree;
use super::weights::{Head, Weights};
use crate::backend::{
    Dropout, EncoderSpec, Id, Linear, Ops, Packed, Role, Sentence, Tensor, backprop, ranges,
};
use crate::error::Result;

/// A bag as one step sees it: no more sentences than a tree has leaves.
pub(crate) struct Sample {
    pub sentences: Vec<Sentence>,
    pub labels: Vec<usize>,
}

/// Gives the scaled loss summed over `bags`, and adds to every parameter's gradient.
pub(crate) fn accumulate<O: Ops>(
    ops: &mut O,
    (spec, settings, ids): (EncoderSpec, Settings, &Weights<Id>),
    bags: &[Sample],
    dropout: Dropout,
    objective: Objective,
) -> Result<f64> {
    let packed = Packed::new(bags.iter().flat_map(|bag| &bag.sentences));
    backprop::accumulate(ops, (spec, &ids.encoder), &packed, dropout, |ops, states| {
        let mut pass = Pass { ops, settings, width: spec.hidden };
        let (logits, trace) = pass.head(&ids.head, states, bags)?;
        let (loss, logits) = pass.loss(&logits, &trace, bags, objective)?;
        let mut gradient = pass.ops.zeros_like(states)?;
        pass.head_backward(&ids.head, trace, &logits, &mut gradient)?;
        Ok((loss, gradient))
    })
}

/// Each forward method returns a trace of what its backward twin needs.
struct Pass<'a, O> {
    ops: &'a mut O,
    settings: Settings,
    width: usize,
}

struct HeadTrace<M> {
    pooled: M,
    /// One for each state that a sentence pools.
    pooling: Vec<f32>,
    vectors: M,
    /// Each sentence's row in the table of nodes.
    leaves: Vec<usize>,
    nodes: M,
    levels: Vec<Level<M>>,
    /// The nodes that the classifier sees: each tree's root, or with no trees every sentence.
    member_rows: Vec<usize>,
    members: M,
}

/// One merge in every tree that is not yet finished.
struct Level<M> {
    /// The heavy child's row and the light child's, for each merge in turn.
    child_rows: Vec<usize>,
    scales: [f32; 2],
    children: M,
    activated: M,
    parent_rows: Vec<usize>,
}

impl<O: Ops> Pass<'_, O> {
    /// A row of logits for each member of each bag.
    fn head(
        &self,
        head: &Head<Id>,
        states: &O::Matrix,
        bags: &[Sample],
    ) -> Result<(O::Matrix, HeadTrace<O::Matrix>)> {
        let (ops, settings) = (&*self.ops, self.settings);
        // A bag of n sentences owns 2n - 1 rows: its leaves, then its parents, the root last.
        let trees = ranges(bags.iter().map(|bag| 2 * bag.sentences.len() - 1));
        let leaves: Vec<_> = trees.iter().flat_map(leaf_rows).collect();

        let pooling = vec![1.0; settings.pooling.states()];
        let pooled =
            ops.gather(states, &Vec::from_iter(0..leaves.len() * pooling.len()), &pooling)?;
        let mut vectors = ops.linear(head.project.affine(), &pooled)?;
        ops.tanh(&mut vectors)?;

        let mut nodes = ops.zeros(2 * leaves.len() - bags.len(), self.width)?;
        ops.add_scattered(&mut nodes, &leaves, &[1.0], &vectors)?;
        let (levels, member_rows) = match head.merge.as_ref().zip(settings.fusion) {
            Some((merge, fusion)) => (
                self.fuse(merge, &head.queries, fusion, &mut nodes, &trees)?,
                trees.iter().map(|rows| rows.end - 1).collect(),
            ),
            None => (Vec::new(), leaves.clone()),
        };
        let members = ops.gather(&nodes, &member_rows, &[1.0])?;
        let logits = ops.linear(head.queries.affine(), &members)?;
        let trace =
            HeadTrace { pooled, pooling, vectors, leaves, nodes, levels, member_rows, members };
        Ok((logits, trace))
    }

    /// The loss, and the gradient of `logits`. They are few, so this runs on the host.
    fn loss(
        &self,
        logits: &O::Matrix,
        trace: &HeadTrace<O::Matrix>,
        bags: &[Sample],
        objective: Objective,
    ) -> Result<(f64, O::Matrix)> {
        let (logits, classifier) = (self.ops.download(logits)?, self.settings.classifier);
        let aggregator = self.settings.aggregator();
        let vectors = (aggregator == Aggregator::CosineAverage)
            .then(|| self.ops.download(&trace.members))
            .transpose()?;
        let sizes =
            bags.iter().map(|bag| if aggregator.is_tree() { 1 } else { bag.sentences.len() });
        let (mut loss, mut gradient) = (0.0, Tensor::zeros(logits.rows, logits.columns));
        for (bag, rows) in bags.iter().zip(ranges(sizes)) {
            let cosines =
                &vectors.as_ref().map_or(Vec::new(), |Tensor { columns, values, .. }| {
                    Tree::new(&values[rows.start * columns..rows.end * columns], *columns, 0, None)
                        .weights
                });
            let members = rows.clone().map(|row| logits.row(row)).collect();
            let bag_logits = BagLogits { aggregator, classifier, members, cosines };
            let gradient = &mut gradient.values[rows.start * logits.columns..];
            loss += objective.loss(&bag_logits, &bag.labels, gradient);
        }
        Ok((loss, self.ops.upload(gradient)?))
    }

    /// Adds the gradient of the encoder's states to `sum`.
    fn head_backward(
        &mut self,
        head: &Head<Id>,
        trace: HeadTrace<O::Matrix>,
        logits: &O::Matrix,
        sum: &mut O::Matrix,
    ) -> Result<()> {
        let ops = &mut *self.ops;
        let (mut members, mut nodes) =
            (ops.zeros_like(&trace.members)?, ops.zeros_like(&trace.nodes)?);
        ops.linear_backward(head.queries.affine(), &trace.members, logits, &mut members)?;
        ops.add_scattered(&mut nodes, &trace.member_rows, &[1.0], &members)?;
        if let Some(merge) = &head.merge {
            fuse_backward(ops, merge, &trace.levels, &mut nodes)?;
        }

        let mut vectors = ops.gather(&nodes, &trace.leaves, &[1.0])?;
        ops.tanh_backward(&mut vectors, &trace.vectors)?;
        let mut pooled = ops.zeros_like(&trace.pooled)?;
        ops.linear_backward(head.project.affine(), &trace.pooled, &vectors, &mut pooled)?;
        let rows = Vec::from_iter(0..trace.leaves.len() * trace.pooling.len());
        ops.add_scattered(sum, &rows, &trace.pooling, &pooled)
    }

    /// Fills in the parents' rows of `nodes`, a level of all trees at a time.
    fn fuse(
        &self,
        merge: &Linear<Id>,
        queries: &Linear<Id>,
        Fusion { alpha, aggregator, .. }: Fusion,
        nodes: &mut O::Matrix,
        rows: &[Range<usize>],
    ) -> Result<Vec<Level<O::Matrix>>> {
        let (ops, width) = (&*self.ops, self.width);
        let table = ops.download(nodes)?.values;
        let attention = (aggregator == Aggregator::AttentionTree)
            .then(|| ops.read(Role::Value, queries.weight))
            .transpose()?;
        let plant = |leaves: Range<usize>| {
            let vectors = &table[leaves.start * width..leaves.end * width];
            Tree::new(vectors, width, leaves.len(), attention.as_ref())
        };
        let mut trees: Vec<_> = rows.iter().map(|rows| (plant(leaf_rows(rows)), rows)).collect();

        let mut levels = Vec::new();
        loop {
            let steps: Vec<_> = trees
                .iter_mut()
                .filter_map(|(tree, rows)| Some((tree.next_merge()?, tree, &**rows)))
                .collect();
            if steps.is_empty() {
                return Ok(levels);
            }
            let child_rows: Vec<_> = steps
                .iter()
                .flat_map(|(step, _, rows)| [rows.start + step.heavy, rows.start + step.light])
                .collect();
            let parent_rows: Vec<_> =
                steps.iter().map(|(_, _, rows)| leaf_rows(rows).end + levels.len()).collect();

            let scales = [1.0, alpha];
            let children = ops.gather(nodes, &child_rows, &scales)?;
            let mut activated = ops.linear(merge.without_bias(), &children)?;
            ops.tanh(&mut activated)?;
            let mut parents = ops.gather(&activated, &Vec::from_iter(0..steps.len()), &[1.0])?;
            ops.look_up(merge.bias, &vec![0; steps.len()], &mut parents)?;
            ops.add_scattered(nodes, &parent_rows, &[1.0], &parents)?;

            for ((step, tree, _), parent) in
                steps.into_iter().zip(ops.download(&parents)?.values.chunks(width))
            {
                tree.merge(step, parent);
            }
            levels.push(Level { child_rows, scales, children, activated, parent_rows });
        }
    }
}

/// Carries the gradient in `nodes` from the roots down to the leaves.
fn fuse_backward<O: Ops>(
    ops: &mut O,
    merge: &Linear<Id>,
    levels: &[Level<O::Matrix>],
    nodes: &mut O::Matrix,
) -> Result<()> {
    for level in levels.iter().rev() {
        let mut parents = ops.gather(nodes, &level.parent_rows, &[1.0])?;
        ops.look_up_backward(merge.bias, &vec![0; level.parent_rows.len()], &parents)?;
        ops.tanh_backward(&mut parents, &level.activated)?;
        let mut children = ops.zeros_like(&level.children)?;
        ops.linear_backward(merge.without_bias(), &level.children, &parents, &mut children)?;
        ops.add_scattered(nodes, &level.child_rows, &level.scales, &children)?;
    }
    Ok(())
}

fn leaf_rows(tree: &Range<usize>) -> Range<usize> {
    tree.start..tree.start + tree.len().div_ceil(2)
}
