//! Scoring instances and bags.

use super::cancel::{RelataCancel, flag};
use super::engine::RelataEngine;
use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::{RelataInstance, bag_ranges, read_bag};
use super::pointers::{borrow, handle, output, slice};
use super::predictions::RelataPredictions;
use crate::error::answer_valid;

/// Scores `count` instances, as `bag_count` consecutive bags of the sizes in `bag_sizes`. If
/// `bag_sizes` is null and `bag_count` is 0, each instance is scored alone. One bad sentence fails its
/// bag.
///
/// `*out` has one item for each bag; free it with `relata_predictions_free`. An empty batch gives
/// just the engine's labels. Calls to one model from many threads are merged into shared batches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_score(
    engine: *const RelataEngine,
    instances: *const RelataInstance,
    count: usize,
    bag_sizes: *const usize,
    bag_count: usize,
    cancel: *const RelataCancel,
    out: *mut *mut RelataPredictions,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out) = (&borrow(engine, "engine")?.engine, output(out, "out")?);
            let instances = slice(instances, count, "instances")?;
            let bags = bag_ranges(count, bag_sizes, bag_count)?
                .into_iter()
                .map(|bag| read_bag(&instances[bag]));
            let answers = answer_valid(
                bags.collect(),
                |bags| engine.score(bags, &flag(cancel)),
                |_, answer| answer,
            )?;
            out.write(handle(RelataPredictions::new(answers, engine)?));
            Ok(())
        })
    }
}

/// As `relata_engine_score`, but a bad sentence is skipped, and its bag is scored as if the sentence had
/// never been in it. Each item's evidence lists what was `skipped`. A bag that has no good sentence
/// fails with the error of its first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_score_skipping_bad(
    engine: *const RelataEngine,
    instances: *const RelataInstance,
    count: usize,
    bag_sizes: *const usize,
    bag_count: usize,
    cancel: *const RelataCancel,
    out: *mut *mut RelataPredictions,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, out) = (&borrow(engine, "engine")?.engine, output(out, "out")?);
            let instances = slice(instances, count, "instances")?;
            let bags = bag_ranges(count, bag_sizes, bag_count)?
                .into_iter()
                .map(|bag| instances[bag].iter().map(|instance| instance.read()).collect());
            let answers = engine.score_skipping_bad(bags.collect(), &flag(cancel))?;
            out.write(handle(RelataPredictions::of_salvaged(answers, engine)?));
            Ok(())
        })
    }
}
