//! One sentence's neighbours voting on its label.

use std::sync::Arc;

use super::Match;
use super::weights::Weights;
use crate::index::FeatureSet;
use crate::index::features::Description;
use crate::index::memory::{LabelId, Memory};

/// A neighbour of this similarity votes for nothing, so that distant ones alone give low scores.
const DOUBT: f32 = 0.1;

/// What is left of a vote for a relation if the neighbour has its entities in the other order, and
/// again if only one of the two is negated. The rest goes to no label, so it lowers every score.
const OPPOSED: f32 = 0.3;

/// What an index makes of one sentence.
pub(super) struct Verdict {
    /// Scores by position among the published labels. Those left out are 0.
    pub scores: Vec<(usize, f32)>,
    /// Best first.
    pub matches: Vec<Match>,
    /// The id and label of the correction that decided, if one did.
    pub correction: Option<(Arc<str>, LabelId)>,
    pub fingerprint: u64,
    pub truncated: bool,
}

impl Verdict {
    pub fn new(
        query: &Description,
        matches: Vec<Match>,
        weights: &Weights,
        memory: &Memory,
    ) -> Self {
        let correction =
            memory.nodes.find(query.fingerprint).and_then(|node| memory.correction(node));
        let scores = match correction {
            Some((_, label)) => vec![(memory.catalogue.position(label), 1.0)],
            None => count_votes(query, &matches, weights, memory),
        };
        let correction = correction.map(|(id, label)| (Arc::clone(id), label));
        Self {
            scores,
            matches,
            correction,
            fingerprint: query.fingerprint,
            truncated: query.truncated,
        }
    }

    pub fn score(&self, position: usize) -> f32 {
        self.scores.iter().find(|score| score.0 == position).map_or(0.0, |score| score.1)
    }
}

fn count_votes(
    query: &Description,
    matches: &[Match],
    weights: &Weights,
    memory: &Memory,
) -> Vec<(usize, f32)> {
    let Memory { nodes, catalogue, .. } = memory;
    let strength = |similarity: f32| match weights.set {
        FeatureSet::Rich => similarity * similarity,
        FeatureSet::Paper => similarity,
    };
    let groups = matches.iter().flat_map(|found| &nodes[found.node].groups);
    let mut labels: Vec<_> = groups.map(|group| group.label).collect();
    // By name, so that sums of floats do not depend on the order of writes.
    labels.sort_unstable_by_key(|&label| catalogue.position(label));
    labels.dedup();

    let (mut cast, mut kept) = (vec![0.0; labels.len()], vec![0.0; labels.len()]);
    for found in matches {
        let node = &nodes[found.node];
        let examples: usize = node.groups.iter().map(|group| group.examples()).sum();
        for group in &node.groups {
            let position = catalogue.position(group.label);
            let slot = labels.partition_point(|&label| catalogue.position(label) < position);
            let vote = strength(found.similarity) * group.examples() as f32 / examples as f32;
            let is_relation = Some(position) != catalogue.labels().negative();
            let discount = |differs: bool| if differs && is_relation { OPPOSED } else { 1.0 };
            cast[slot] += vote;
            kept[slot] += vote
                * discount(node.stance.tail_first != query.stance.tail_first)
                * discount(node.stance.negated != query.stance.negated);
        }
    }

    let support = weights.support(&labels);
    let total = strength(DOUBT)
        + cast.iter().zip(&support).map(|(votes, support)| votes * support).sum::<f32>();
    let scores = kept.iter().zip(&support).map(|(votes, support)| votes * support / total);
    labels.iter().map(|&label| catalogue.position(label)).zip(scores).collect()
}
