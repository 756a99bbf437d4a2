//! Thresholds that were fitted when a score was a share of the votes, and not a probability.
//!
//! A file holds no validation data to fit them again on. So each becomes the probability that lets
//! in as many facts as that share did, which keeps the caller's choice of strict or lax.

use crate::metrics::Thresholds;

/// A share, and the probability with as many facts above it on the benchmarks' validation data.
const MATCHING: [(f32, f32); 7] =
    [(0.0, 0.0), (0.1, 0.12), (0.5, 0.41), (0.7, 0.58), (0.9, 0.8), (0.98, 0.96), (1.0, 1.0)];

/// A low share could mean only that nothing wrong came near it. A low probability is a guess.
const LEAST_FOR_F1: f32 = 0.3;

pub(super) fn as_probabilities(thresholds: Thresholds) -> Thresholds {
    // Facts whose probabilities spread evenly from 2p - 1 to 1 have the precision p.
    let least = |precision: Option<f32>| precision.map_or(LEAST_FOR_F1, |p| 2.0 * p - 1.0);
    thresholds.map(|share, precision| matching(share).max(least(precision)))
}

fn matching(share: f32) -> f32 {
    let Some([from, to]) = MATCHING.array_windows().find(|[_, to]| share < to.0) else {
        return 1.0;
    };
    from.1 + (to.1 - from.1) * (share - from.0) / (to.0 - from.0)
}
