//! Scoring a corpus of any length in bounded memory.

use super::handle::Engine;
use crate::error::{Result, answer_valid};
use crate::formats::Bag;
use crate::runtime::Cancel;
use crate::text::Prediction;

/// A batch ends at whichever limit it reaches first.
const BATCH_SENTENCES: usize = 2048;
const BATCH_BYTES: usize = 8 << 20;

type Scored = Result<(Bag, Prediction)>;

impl Engine {
    /// Scores `bags` a batch at a time, in order. Errors keep their places, and name their rows.
    pub fn score_stream(
        &self,
        bags: impl Iterator<Item = Result<Bag>>,
        cancel: &Cancel,
    ) -> impl Iterator<Item = Result<Vec<Scored>>> {
        batches(bags).map(move |batch| self.score_batch(batch, cancel))
    }

    fn score_batch(&self, batch: Vec<Result<Bag>>, cancel: &Cancel) -> Result<Vec<Scored>> {
        answer_valid(
            batch,
            |bags| self.score(bags, cancel),
            |bag, prediction| match prediction {
                Ok(prediction) => Ok((bag, prediction)),
                Err(error) => Err(error.within(&bag.sources()[0].origin)),
            },
        )
    }
}

fn batches(mut bags: impl Iterator<Item = Result<Bag>>) -> impl Iterator<Item = Vec<Result<Bag>>> {
    std::iter::from_fn(move || Some(next_batch(&mut bags)).filter(|batch| !batch.is_empty()))
}

pub(super) fn next_batch(bags: &mut impl Iterator<Item = Result<Bag>>) -> Vec<Result<Bag>> {
    let (mut batch, mut sentences, mut bytes) = (Vec::new(), 0, 0);
    while sentences < BATCH_SENTENCES
        && bytes < BATCH_BYTES
        && let Some(bag) = bags.next()
    {
        let instances = bag.as_ref().map_or(&[][..], AsRef::as_ref);
        sentences += instances.len().max(1);
        bytes += instances.iter().map(|instance| instance.text().len()).sum::<usize>();
        batch.push(bag);
    }
    batch
}
