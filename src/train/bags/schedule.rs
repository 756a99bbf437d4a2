//! Which sentences each step sees, and its dropout masks.
//!
//! All of it follows from the seed and from what is in memory. So a run resumes by drawing its
//! earlier steps again, and stores no generator.

use rand::Rng;
use rand::seq::{SliceRandom, index};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::corpus::{Record, distinct};
use super::dataset::Item;
use crate::backend::split_by_size;

/// An endless run of steps.
pub(super) struct Schedule<'a> {
    pub items: Vec<Item<'a>>,
    pub random: Xoshiro256PlusPlus,
    pub batch: usize,
    /// A larger bag shows a different few of its sentences in each epoch.
    pub leaves: usize,
    /// A step is taken in passes of about this many tokens, which bounds the activations kept.
    pub pass_tokens: usize,
    /// The bags that this epoch has shown.
    pub shown: usize,
}

/// The bags that go through the encoder together.
pub(super) struct Draw<'a> {
    pub bags: Vec<(Item<'a>, Vec<&'a Record>)>,
    pub dropout_seed: u64,
}

impl<'a> Iterator for Schedule<'a> {
    type Item = Vec<Draw<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { items, random, shown, .. } = self;
        if *shown == 0 {
            items.shuffle(random);
        }
        let end = items.len().min(*shown + self.batch);
        let sample = |&item: &Item<'a>| {
            let all: Vec<_> = distinct(item.records).collect();
            let mut chosen =
                index::sample(random, all.len(), self.leaves.min(all.len())).into_vec();
            chosen.sort_unstable();
            (item, chosen.into_iter().map(|at| all[at]).collect::<Vec<_>>())
        };
        let bags: Vec<_> = items[*shown..end].iter().map(sample).collect();
        *shown = end % items.len();

        let tokens = |(_, records): &(_, Vec<&Record>)| {
            records.iter().map(|record| record.tokens as usize).sum()
        };
        let draw = |bags: &[_]| Draw { bags: bags.to_vec(), dropout_seed: random.random() };
        Some(split_by_size(&bags, self.pass_tokens, tokens).into_iter().map(draw).collect())
    }
}
