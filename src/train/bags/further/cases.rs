//! The vectors that a frozen model's queries are fitted to, and what they should score.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::coverage::Coverage;
use super::draft::Draft;
use super::logistic::Case;
use super::synthesis::synthesise;
use super::teacher::Teacher;
use crate::backend::{Sentence, Tensor, ranges};
use crate::error::Result;
use crate::model::Checkpoint;
use crate::train::bags::corpus::distinct;
use crate::train::bags::dataset::Dataset;

/// More bags than this teach one linear layer nothing more.
const MOST_BAGS: usize = 16_384;

const BATCH_BAGS: usize = 1024;

/// The made-up sentences together count for this share of the data.
const SYNTHETIC_SHARE: f32 = 0.5;

/// Those of a relation that the data covers count for less, so that the data can overrule them.
const OVERRULED: f32 = 0.25;

/// So many sentences are made by giving a row another row's entities, and count for so many bags.
const SWAPS: usize = 128;
const SWAPS_WEIGHT: f32 = 32.0;

/// Single sentences are also fused into trees of this many.
const LEAVES: usize = 3;

struct Bag {
    sentences: Vec<Sentence>,
    gold: Vec<usize>,
    /// How many bags it counts for.
    weight: f32,
}

pub(super) struct Cases<'a> {
    teacher: &'a Teacher<'a>,
    coverage: &'a Coverage,
    fitted: &'a [usize],
    pub vectors: Tensor,
    pub list: Vec<Case>,
    /// How many of the data's were read.
    pub sentences: usize,
}

impl<'a> Cases<'a> {
    /// Each case has a target for each of the labels `fitted`.
    pub fn new(
        teacher: &'a Teacher<'a>,
        dataset: &Dataset,
        coverage: &'a Coverage,
        fitted: &'a [usize],
        random: &mut impl Rng,
    ) -> Result<Self> {
        let vectors = Tensor::zeros(0, teacher.start.manifest.encoder.hidden);
        let mut cases = Self { teacher, coverage, fitted, vectors, list: Vec::new(), sentences: 0 };
        cases.add_data(dataset, random)?;
        cases.add_synthetic(dataset, random)?;
        cases.add_roots();
        Ok(cases)
    }

    fn add_data(&mut self, dataset: &Dataset, random: &mut impl Rng) -> Result<()> {
        let manifest = &self.teacher.start.manifest;
        let (leaves, mut bags) = (manifest.fusion.unwrap_or_default().leaves, Vec::new());
        for (item, weight) in dataset.sample(MOST_BAGS) {
            let read = distinct(item.records).take(leaves).map(|one| dataset.corpus.sentence(one));
            bags.push(Bag {
                sentences: read.collect::<Result<_>>()?,
                gold: dataset.labels(&item),
                weight,
            });
        }
        self.sentences = bags.iter().map(|bag| bag.sentences.len()).sum();
        bags.extend(self.with_other_entities(&bags, random));
        for batch in bags.chunks(BATCH_BAGS) {
            let sentences = Vec::from_iter(batch.iter().flat_map(|bag| &bag.sentences).cloned());
            let vectors = self.teacher.encode(&sentences)?;
            for (bag, rows) in batch.iter().zip(ranges(batch.iter().map(|bag| bag.sentences.len())))
            {
                self.add_bag(
                    bag,
                    &vectors.values[rows.start * vectors.columns..rows.end * vectors.columns],
                );
            }
        }
        Ok(())
    }

    /// A few rows are most easily told apart by their names, and these take that way out. A relation's
    /// wording gets other entities of that relation, and a wording of no relation gets any.
    fn with_other_entities(&self, bags: &[Bag], random: &mut impl Rng) -> Vec<Bag> {
        let manifest = &self.teacher.start.manifest;
        let single = bags.iter().filter(|bag| bag.sentences.len() == 1);
        let drafts = single.filter_map(|bag| {
            Some((Draft::parse(&bag.sentences[0].ids, manifest.markers)?, &bag.gold))
        });
        let (drafts, negative) = (Vec::from_iter(drafts), Vec::from_iter(self.coverage.negative));
        let weight = SWAPS_WEIGHT.min(drafts.len() as f32) / SWAPS as f32;
        let swap = |_| {
            let (wording, gold) = drafts.choose(random)?;
            let fitting = drafts.iter().filter(|(_, other)| other == gold || **gold == negative);
            let (entities, _) = *Vec::from_iter(fitting).choose(random)?;
            let sentence = wording.clone().about(entities).sentence(manifest);
            let fits = sentence.ids.len() <= manifest.window;
            fits.then(|| Bag { sentences: vec![sentence], gold: gold.to_vec(), weight })
        };
        let mut swapped = Vec::from_iter((0..SWAPS).filter_map(swap));
        swapped.sort_by(|a, b| a.gold.cmp(&b.gold));
        swapped
    }

    fn add_bag(&mut self, Bag { gold, weight, .. }: &Bag, members: &[f32]) {
        // "No relation" in this data denies only the relations that the data speaks of.
        let scores = members.chunks(self.vectors.columns).map(|vector| self.teacher.scores(vector));
        let highest =
            |scores: Vec<f32>| self.coverage.unmentioned().map(move |label| scores[label]);
        let unspoken = scores.flat_map(highest).fold(0.0, f32::max);
        let target = |label: &usize| match gold.contains(label) {
            true if Some(*label) == self.coverage.negative => 1.0 - unspoken,
            holds => f32::from(holds),
        };
        let targets = self.fitted.iter().map(target).collect();
        let root = self.root(members).unwrap_or_default();
        self.add(&[members, &root].concat(), *weight, targets);
    }

    /// Sentences of the old labels, which keep their scores and have no new relation.
    fn add_synthetic(&mut self, dataset: &Dataset, random: &mut impl Rng) -> Result<()> {
        let coverage = self.coverage;
        let absent = coverage.negative.filter(|&negative| coverage.counts[negative] == 0);
        let labels = Vec::from_iter(coverage.old_relations().chain(absent));
        let synthetic = synthesise(self.teacher, dataset, coverage, &labels, random)?;
        let data: f32 = self.list.iter().map(|case| case.weight).sum();
        let weight = SYNTHETIC_SHARE * data / synthetic.len() as f32;
        for one in synthetic {
            let is_covered = Some(one.label) != absent && !coverage.missing.contains(&one.label);
            let targets = self.fitted.iter().map(|&label| *one.scores.get(label).unwrap_or(&0.0));
            self.add(
                &one.vector,
                if is_covered { OVERRULED * weight } else { weight },
                targets.collect(),
            );
        }
        Ok(())
    }

    /// A query also scores the roots of trees, so it must see some even if the data has no bags.
    /// Neighbours in the list mostly share their labels.
    fn add_roots(&mut self) {
        let singles = Vec::from_iter(self.list.iter().filter(|case| case.rows.len() == 1));
        let tree = |leaves: &[&Case]| {
            let vectors = leaves.iter().flat_map(|leaf| self.vectors.row(leaf.rows.start));
            let root = self.root(&Vec::from_iter(vectors.copied()))?;
            let mean = |column: usize| {
                leaves.iter().map(|leaf| leaf.targets[column]).sum::<f32>() / leaves.len() as f32
            };
            Some((root, leaves[0].weight, Vec::from_iter((0..self.fitted.len()).map(mean))))
        };
        for (root, weight, targets) in Vec::from_iter(singles.chunks(LEAVES).filter_map(tree)) {
            self.add(&root, weight, targets);
        }
    }

    fn root(&self, vectors: &[f32]) -> Option<Vec<f32>> {
        let Checkpoint { manifest, weights, .. } = self.teacher.start;
        weights.head.root(manifest.fusion, vectors)
    }

    fn add(&mut self, members: &[f32], weight: f32, targets: Vec<f32>) {
        let start = self.vectors.rows;
        self.vectors.values.extend(members);
        self.vectors.rows += members.len() / self.vectors.columns;
        self.list.push(Case { rows: start..self.vectors.rows, weight, targets });
    }
}
