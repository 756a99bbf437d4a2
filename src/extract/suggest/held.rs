//! What an engine's index has been taught already.

use std::collections::BTreeMap;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::Engine;
use crate::error::Result;
use crate::index::Outline;
use crate::runtime::Cancel;

/// The most examples that the pairs are compared with. Beyond them, the engine's doubt alone says what
/// it has learnt.
const SAMPLE: usize = 8192;

#[derive(Default)]
pub(super) struct Held {
    wordings: HashSet<u64>,
    /// Those with the smallest wordings, which are hashes. Each has the hash of its text.
    sample: BTreeMap<u64, (Outline, u64)>,
}

impl Held {
    /// Nothing, for an engine without an index.
    pub fn by(engine: &Engine, cancel: &Cancel) -> Result<Self> {
        let mut held = Self::default();
        let Ok(index) = engine.index() else { return Ok(held) };
        for example in index.examples()? {
            cancel.check()?;
            let instance = example?.instance;
            let outline = Outline::of(&instance)?;
            held.wordings.insert(outline.wording);
            held.sample.insert(outline.wording, (outline, xxh3_64(instance.text().as_bytes())));
            if held.sample.len() > SAMPLE {
                held.sample.pop_last();
            }
        }
        Ok(held)
    }

    /// Whatever the entity types, and the white space.
    pub fn has(&self, outline: &Outline) -> bool {
        self.wordings.contains(&outline.wording)
    }

    pub fn sample(&self) -> impl Iterator<Item = &(Outline, u64)> {
        self.sample.values()
    }
}
