//! A pair on its way to being suggested.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::extract::pairs::Candidate;
use crate::formats::Row;
use crate::index::Outline;
use crate::text::Instance;

/// Pairs wait to be scored together until they reach either limit.
const BATCH_PAIRS: usize = 1024;
const BATCH_BYTES: usize = 4 << 20;

pub(super) struct Pair {
    pub instance: Instance,
    pub ids: [Arc<str>; 2],
    pub document: Arc<str>,
    pub outline: Outline,
    /// How many pairs its text has, itself included.
    pub pairs_in_text: usize,
}

impl Pair {
    pub fn of_candidate(candidate: &Candidate, pairs_in_text: usize) -> Result<Self> {
        let (instance, ids) = (candidate.instance()?, candidate.ids());
        let document = Arc::clone(&candidate.sentence.document.name);
        Ok(Self { outline: Outline::of(&instance)?, instance, ids, document, pairs_in_text })
    }

    /// It counts as its text's only pair.
    pub fn of_row(Row { instance, source }: Row) -> Result<Self> {
        let outline = Outline::of(&instance).map_err(|error| error.within(&source.origin))?;
        let (document, ids) = (source.origin.to_string().into(), [source.head.id, source.tail.id]);
        Ok(Self { instance, ids: ids.map(Into::into), document, outline, pairs_in_text: 1 })
    }

    pub fn text_hash(&self) -> u64 {
        xxh3_64(self.instance.text().as_bytes())
    }

    /// Each text counts once, however many pairs it has. Otherwise lists of names, with their hundreds
    /// of unrelated pairs, would outweigh all the sentences that state something.
    pub fn share(&self) -> f32 {
        1.0 / self.pairs_in_text as f32
    }
}

/// Pairs, each with the place that an error about it should name.
pub(super) struct Batch<Place> {
    pairs: Vec<(Pair, Place)>,
    bytes: usize,
}

impl<Place> Batch<Place> {
    pub fn new() -> Self {
        Self { pairs: Vec::new(), bytes: 0 }
    }

    pub fn push(&mut self, pair: Pair, place: Place) {
        self.bytes += pair.instance.text().len();
        self.pairs.push((pair, place));
    }

    pub fn is_full(&self) -> bool {
        self.pairs.len() >= BATCH_PAIRS || self.bytes >= BATCH_BYTES
    }

    /// Tells each pair how many distinct pairs of the batch have its text.
    pub fn count_by_text(&mut self) {
        let mut wordings = HashMap::<_, HashSet<_>>::new();
        for (pair, _) in &self.pairs {
            wordings.entry(pair.text_hash()).or_default().insert(pair.outline.wording);
        }
        for (pair, _) in &mut self.pairs {
            pair.pairs_in_text = wordings[&pair.text_hash()].len();
        }
    }

    pub fn take(&mut self) -> Vec<(Pair, Place)> {
        std::mem::replace(self, Self::new()).pairs
    }
}
