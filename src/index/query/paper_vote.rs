//! The paper's method: neighbours vote with their similarity, and a score is a share of the votes.

use std::collections::BTreeMap;

use super::similarity::Match;
use crate::index::features::Description;
use crate::index::memory::Memory;

/// A vote for no label, so that distant neighbours alone give low scores.
const DOUBT: f32 = 0.1;

/// What is left of a vote for a relation if the neighbour has its entities in the other order.
const REVERSED: f32 = 0.3;

/// Scores by position among the published labels.
pub(super) fn scores(query: &Description, matches: &[Match], memory: &Memory) -> Vec<(usize, f32)> {
    let catalogue = &memory.catalogue;
    // By position, so that sums of floats do not depend on the order of writes.
    let mut votes = BTreeMap::<usize, (f32, f32)>::new();
    for found in matches {
        let node = memory.node(found.node);
        let examples: usize = node.groups.iter().map(|group| group.examples()).sum();
        for group in &node.groups {
            let position = catalogue.position(group.label);
            let vote = found.similarity * group.examples() as f32 / examples as f32;
            let reversed = node.stance.tail_first != query.stance.tail_first
                && Some(position) != catalogue.labels().negative();
            let (cast, kept) = votes.entry(position).or_default();
            *cast += vote;
            *kept += if reversed { vote * REVERSED } else { vote };
        }
    }
    let total = DOUBT + votes.values().map(|(cast, _)| cast).sum::<f32>();
    votes.into_iter().map(|(position, (_, kept))| (position, kept / total)).collect()
}
