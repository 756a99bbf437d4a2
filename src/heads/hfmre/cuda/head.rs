//! From hidden states to scores, in f32: projection, Huffman fusion and the relation queries.

use std::rc::Rc;

use half::f16;

use super::forest::{Bag, Forest};
use super::launch::{self, Level, SMALL_BAG};
use super::report::{Report, Sections};
use crate::backend::cuda::gpu::Gpu;
use crate::backend::cuda::launch::Dense;
use crate::backend::cuda::launch::encoder::widen_rows;
use crate::backend::cuda::memory::{Matrix, View};
use crate::backend::{Linear, Tensor};
use crate::error::Result;
use crate::heads::hfmre::settings::Fusion;
use crate::heads::hfmre::weights::Head;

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

    /// The empty report on bags of the given sizes.
    pub fn plan(&self, sizes: &[usize]) -> Report {
        let leaves = self.merge.as_ref().map_or(0, |(_, fusion)| fusion.leaves);
        Report::new(Forest::new(sizes, leaves), self.queries.weight.all().rows)
    }

    /// Scores bags of the given sizes, whose sentences' vectors `fill` provides.
    pub fn score(
        &self,
        sizes: &[usize],
        fill: impl FnOnce(View<f32>) -> Result<()>,
    ) -> Result<Report> {
        let report = self.plan(sizes);
        let bags = Matrix::input(&self.gpu, &report.forest.bags, 1)?;
        let out = Matrix::scratch(&self.gpu, report.size(), 1)?;
        // SAFETY: the bags have just been queued.
        unsafe { self.queue(&report, bags.all(), out.all(), fill) }?;
        report.download(out.all())
    }

    /// The kernels of [`score`](Self::score) alone. They write `report` to `out`.
    ///
    /// # Safety
    ///
    /// When they run, `bags` must hold those of a forest with the same sizes of bag as `report`'s.
    pub unsafe fn queue(
        &self,
        report: &Report,
        bags: View<Bag>,
        out: View<u32>,
        fill: impl FnOnce(View<f32>) -> Result<()>,
    ) -> Result<()> {
        let (forest, width) = (&report.forest, self.queries.weight.all().columns);
        let Sections { weights, merges, node_scores, bag_scores } = report.sections(out);
        let vectors = Matrix::scratch(&self.gpu, forest.nodes(), width)?;
        let sentences = vectors.slice(0..forest.sentences);
        fill(sentences)?;

        let large = forest.bags.partition_point(|bag| bag.sentences().len() > SMALL_BAG);
        // SAFETY: the forest divides these rows among its bags.
        unsafe { launch::sentence_weights(bags, large, sentences, weights) }?;
        self.grow(forest, bags, weights, vectors.all(), merges)?;
        launch::score_nodes(vectors.all(), &self.queries, node_scores)?;
        // SAFETY: every node of the forest has a row of scores.
        unsafe { launch::score_bags(bags, node_scores, bag_scores) }
    }

    /// Fills in the parents' rows of `vectors`, and a (heavy, light) for each parent.
    fn grow(
        &self,
        forest: &Forest,
        bags: View<Bag>,
        weights: View<f64>,
        vectors: View<f32>,
        merges: View<u32>,
    ) -> Result<()> {
        let (Some((layer, fusion)), Some(lowest)) = (&self.merge, forest.levels.first()) else {
            return Ok(());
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
        Ok(())
    }
}
