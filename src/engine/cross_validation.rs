//! An index's first thresholds, from rows that stand for the pairs that extraction asks about.
//!
//! Few of those pairs are facts, and a knowledge base lacks some of the rest. So true facts score
//! low, and the default threshold would miss many.

use xxhash_rust::xxh3::xxh3_64;

use super::fitting::add_answer;
use crate::error::Result;
use crate::index::{Example, Index};
use crate::metrics::{Thresholds, Validation};
use crate::runtime::Cancel;

const FOLDS: u64 = 5;

/// Held-out sentences repeat known pairs as new text does, so a threshold may follow them further down.
const LEAST_PRECISION_ADDED: f64 = 0.2;

/// The most that is kept, in examples and in bytes of their text.
const MAX_EXAMPLES: usize = 50_000;
const MAX_BYTES: usize = 32 << 20;

/// No further fold is scored once this many examples are.
const ENOUGH_SCORED: usize = 20_000;

/// All the examples of a random share of the sentences.
#[derive(Default)]
pub(super) struct Sample {
    examples: Vec<Example>,
    bytes: usize,
    /// The share is 2 to the minus this.
    halvings: u32,
    offered: usize,
}

impl Sample {
    pub fn offer(&mut self, example: &Example) {
        self.offered += 1;
        if is_drawn(example, self.halvings) {
            self.bytes += example.instance.text().len();
            self.examples.push(Example::new(example.instance.clone(), &example.label));
        }
        while self.examples.len() > MAX_EXAMPLES || self.bytes > MAX_BYTES {
            self.halvings += 1;
            self.examples.retain(|example| is_drawn(example, self.halvings));
            self.bytes = self.examples.iter().map(|example| example.instance.text().len()).sum();
        }
    }

    /// Leaves alone an index that has thresholds, or that mostly holds other examples.
    pub fn fit(self, index: &Index) -> Result<()> {
        if 2 * self.offered <= index.counts()?.examples || index.thresholds()?.is_some() {
            return Ok(());
        }
        let (mut validation, mut scored) = (Validation::default(), 0);
        for fold in 0..FOLDS {
            let (held_out, taught): (Vec<_>, Vec<_>) =
                self.examples.iter().partition(|example| sentence_hash(example) % FOLDS == fold);
            let trial = Index::in_memory(index.settings())?;
            trial.add(&taught)?;
            let bags =
                Vec::from_iter(held_out.iter().map(|one| std::slice::from_ref(&one.instance)));
            let answers = trial.score(&bags, &Cancel::new())?;
            for ((example, bag), answer) in held_out.iter().zip(bags).zip(answers) {
                // A bad row had its error when it was added.
                let Ok(prediction) = answer else { continue };
                add_answer(&mut validation, bag, &prediction, &[example.label.clone()].into());
            }
            scored += held_out.len();
            if scored >= ENOUGH_SCORED {
                break;
            }
        }
        let fitted = validation.fit_adding_from(&Thresholds::unfitted(), LEAST_PRECISION_ADDED);
        fitted.map_or(Ok(()), |fitted| index.set_thresholds(fitted.borne_out_by_scores()))
    }
}

fn sentence_hash(example: &Example) -> u64 {
    xxh3_64(example.instance.text().as_bytes())
}

fn is_drawn(example: &Example, halvings: u32) -> bool {
    sentence_hash(example).leading_zeros() >= halvings
}
