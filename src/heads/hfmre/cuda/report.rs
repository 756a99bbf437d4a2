//! All that the head finds out about a batch of bags, packed so that one copy brings it back.

use std::ops::Range;

use bytemuck::{cast_slice, pod_read_unaligned};

use super::forest::Forest;
use crate::backend::cuda::memory::View;
use crate::backend::ranges;
use crate::error::Result;
use crate::heads::hfmre::scorer::BagScores;
use crate::text::Merge;

pub(super) struct Report {
    pub forest: Forest,
    labels: usize,
    /// Empty until it is downloaded.
    words: Vec<u32>,
}

/// A report on the GPU.
pub(super) struct Sections<'a> {
    /// One for each sentence.
    pub weights: View<'a, f64>,
    /// A (heavy, light) for each parent.
    pub merges: View<'a, u32>,
    pub node_scores: View<'a, f32>,
    /// In the forest's order.
    pub bag_scores: View<'a, f32>,
}

impl Report {
    pub fn new(forest: Forest, labels: usize) -> Self {
        Self { forest, labels, words: Vec::new() }
    }

    /// The words of each of the [`Sections`]. The f64 come first, where they are aligned.
    fn layout(&self) -> [Range<usize>; 4] {
        let Self { forest, labels, .. } = self;
        let rows = [forest.sentences, forest.parents(), forest.nodes(), forest.bags.len()];
        let sizes = rows.into_iter().zip([2, 2, *labels, *labels]).map(|(rows, each)| rows * each);
        ranges(sizes).try_into().expect("four sections")
    }

    /// In words.
    pub fn size(&self) -> usize {
        self.layout()[3].end
    }

    pub fn sections<'a>(&self, words: View<'a, u32>) -> Sections<'a> {
        let [weights, merges, nodes, bags] = self.layout().map(|section| words.slice(section));
        Sections {
            weights: weights.reshape(1),
            merges: merges.reshape(2),
            node_scores: nodes.reshape(self.labels),
            bag_scores: bags.reshape(self.labels),
        }
    }

    pub fn download(self, words: View<u32>) -> Result<Self> {
        Ok(Self { words: words.download()?, ..self })
    }

    /// Each bag's scores, in the caller's order.
    pub fn unpack(self) -> Vec<BagScores> {
        let Self { forest, labels, words } = &self;
        let [weights, merges, nodes, bags] = self.layout().map(|section| &words[section]);
        let scores = |section: &[u32], rows: Range<usize>| {
            cast_slice(&section[rows.start * labels..rows.end * labels]).to_vec()
        };
        let weight = |row: usize| pod_read_unaligned::<f64>(cast_slice(&weights[2 * row..][..2]));
        let merge = |at: usize| Merge {
            heavy: merges[2 * at] as usize,
            light: merges[2 * at + 1] as usize,
        };
        let scores_of = |place: usize| BagScores {
            fused: scores(bags, place..place + 1),
            sentences: scores(nodes, forest.bags[place].sentences()),
            weights: forest.bags[place].sentences().map(|row| weight(row) as f32).collect(),
            merges: forest.parents_of(place).map(merge).collect(),
        };
        let mut places: Vec<_> = (0..forest.bags.len()).collect();
        places.sort_by_key(|&place| forest.bags[place].sentences().start);
        places.into_iter().map(scores_of).collect()
    }
}

/// The scores of `bags`, without any spare ones that filled up a graph.
pub(super) fn unpack(reports: Vec<Report>, bags: &[usize]) -> Vec<BagScores> {
    reports.into_iter().flat_map(Report::unpack).take(bags.len()).collect()
}
