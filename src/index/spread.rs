//! Sending large jobs to the pool, and keeping small ones on the caller's thread.

use rayon::prelude::*;

use crate::runtime::{on_pool, threads};

/// Below this many sentences, waking the pool costs more than it saves.
const POOLED_SENTENCES: usize = 64;

/// Maps `items`, which together concern so many `sentences`, in order.
pub(super) fn spread<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    sentences: usize,
    work: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let pooled = sentences >= POOLED_SENTENCES && threads() > 1;
    let mut items: Vec<T> = items.into_iter().collect();
    // If the pool cannot start the items are untouched. A committed write must still be applied.
    if pooled && let Ok(results) = on_pool(|| Ok(items.par_drain(..).map(&work).collect())) {
        return results;
    }
    items.into_iter().map(work).collect()
}
