//! From hidden states to scores, in f32: projection, Huffman fusion and the relation queries.

use std::rc::Rc;

use half::f16;

use super::forest::{Bag, Forest};
use super::gpu::Gpu;
use super::launch::head::{self as launch, Level};
use super::launch::{Dense, encoder::widen_rows};
use super::memory::{Matrix, View};
use crate::backend::{BagScores, Fusion, Head, Linear, Tensor};
use crate::error::Result;
use crate::text::Merge;

pub(super) struct CudaHead {
    gpu: Rc<Gpu>,
    project: Dense<f32>,
    merge: Option<(Dense<f32>, Fusion)>,
    queries: Dense<f32>,
}

impl CudaHead {
    pub fn load(gpu: &Rc<Gpu>, head: &Head<Tensor>, fusion: Option<Fusion>) -> Result<Self> {
        let load = |Linear { weight, bias }: &Linear<Tensor>| -> Result<_> {
            Ok(Dense {
                weight: Matrix::parameter(gpu, &weight.values, weight.columns)?,
                bias: Matrix::parameter(gpu, &bias.values, weight.rows)?,
            })
        };
        Ok(Self {
            gpu: Rc::clone(gpu),
            project: load(&head.project)?,
            merge: head.merge.as_ref().map(load).transpose()?.zip(fusion),
            queries: load(&head.queries)?,
        })
    }

    /// Fills `vectors` from their sentences' pooled states.
    pub fn project(&self, states: View<f16>, vectors: View<f32>) -> Result<()> {
        let pooled = widen_rows(states, states.rows / vectors.rows)?;
        launch::project(pooled.all(), &self.project, vectors)
    }

    /// Scores bags of the given sizes, whose sentences' vectors `fill` provides.
    pub fn score(
        &self,
        sizes: &[usize],
        fill: impl FnOnce(View<f32>) -> Result<()>,
    ) -> Result<Vec<BagScores>> {
        let [labels, width] = self.queries.weight.all().shape();
        let forest = Forest::new(sizes, self.merge.as_ref().map_or(0, |(_, fusion)| fusion.leaves));
        let (sentences, nodes) = (0..forest.sentences, forest.sentences + forest.parents());
        let bags = Matrix::input(&self.gpu, &forest.bags, 1)?;
        let vectors = Matrix::scratch(&self.gpu, nodes, width)?;
        fill(vectors.slice(sentences.clone()))?;

        // SAFETY: the forest divides these rows among its bags.
        let weights =
            unsafe { launch::sentence_weights(bags.all(), vectors.slice(sentences.clone())) }?;
        let merges = self.grow(&forest, bags.all(), weights.all(), vectors.all())?;
        let node_scores = Matrix::scratch(&self.gpu, nodes, labels)?;
        launch::score_nodes(vectors.all(), &self.queries, node_scores.all())?;
        // SAFETY: every node of the forest has a row of scores.
        let fused = unsafe { launch::score_bags(bags.all(), node_scores.all()) }?;

        let (fused, alone) = (fused.all().download()?, node_scores.slice(sentences).download()?);
        let (weights, merges) = (weights.all().download()?, merges.all().download()?);
        let merge = |at: usize| Merge {
            heavy: merges[2 * at] as usize,
            light: merges[2 * at + 1] as usize,
        };
        let scores_of = |place: usize| {
            let rows = forest.bags[place].sentences();
            BagScores {
                fused: fused[place * labels..][..labels].to_vec(),
                sentences: alone[rows.start * labels..rows.end * labels].to_vec(),
                weights: weights[rows].iter().map(|&weight| weight as f32).collect(),
                merges: forest.parents_of(place).map(merge).collect(),
            }
        };
        let mut places: Vec<_> = (0..sizes.len()).collect();
        places.sort_by_key(|&place| forest.bags[place].sentences().start);
        Ok(places.into_iter().map(scores_of).collect())
    }

    /// Fills in the parents' rows of `vectors`, and gives a (heavy, light) for each parent.
    fn grow(
        &self,
        forest: &Forest,
        bags: View<Bag>,
        weights: View<f64>,
        vectors: View<f32>,
    ) -> Result<Matrix<u32>> {
        let merges = Matrix::scratch(&self.gpu, forest.parents(), 2)?;
        let (Some((layer, fusion)), Some(lowest)) = (&self.merge, forest.levels.first()) else {
            return Ok(merges);
        };
        let trees = bags.slice(0..lowest.len());
        // SAFETY: every sentence of the forest has a weight.
        let live = unsafe { launch::choose_leaves(trees, weights, fusion.leaves) }?;
        let all_parents = vectors.slice(forest.sentences..vectors.rows);
        for (number, parents) in forest.levels.iter().enumerate() {
            let level = Level {
                number,
                trees: trees.slice(0..parents.len()),
                first_parent: forest.sentences + parents.start,
                merges: merges.slice(parents.clone()),
            };
            // SAFETY: the forest lists at each level only the trees that still have two nodes.
            let children =
                unsafe { launch::pair_lightest(level, vectors, live.all(), fusion.alpha) }?;
            launch::make_parents(children.all(), layer, all_parents.slice(parents.clone()))?;
        }
        Ok(merges)
    }
}
