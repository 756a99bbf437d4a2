//! Sending large jobs to the pool, and keeping small ones on the caller's thread.

use rayon::prelude::*;

use crate::runtime::{on_pool, threads};

/// Below this many sentences, waking the pool costs more than it saves.
const POOLED_SENTENCES: usize = 64;

/// The pool takes a new job only when it has run out of work. So a long job goes in pieces of this
/// many items a thread, and other callers get in between.
const PIECE: usize = 128;

/// Maps `items`, which together concern so many `sentences`, in order.
pub(super) fn spread<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    sentences: usize,
    work: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let mut items = items.into_iter();
    if sentences < POOLED_SENTENCES || threads() == 1 {
        return items.map(work).collect();
    }
    let mut results = Vec::with_capacity(items.size_hint().0);
    loop {
        let mut piece: Vec<T> = items.by_ref().take(PIECE * threads()).collect();
        if piece.is_empty() {
            return results;
        }
        // If the pool cannot start the items are untouched. A committed write must still be applied.
        let pooled = on_pool(|| Ok(piece.par_drain(..).map(&work).collect::<Vec<_>>()));
        results.extend(pooled.unwrap_or_else(|_| piece.into_iter().map(&work).collect()));
    }
}
