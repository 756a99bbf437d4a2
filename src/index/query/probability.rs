//! From the evidence for each label to the probability that it holds.
//!
//! One small network serves every label and every index. Its weights are constants, fitted by
//! `benches/index_fit` on held-out sentences, so a write has nothing to fit again. What must hold
//! whatever the network says is enforced around it.

use super::fitted::{HIDDEN, HIDDEN_BIASES, HIDDEN_WEIGHTS, OUTPUT_BIAS, OUTPUT_WEIGHTS};
use super::signals::{Case, SIGNALS};
use crate::index::features::Description;
use crate::index::memory::{Memory, Node};

/// Only a correction scores 1.
const HIGHEST: f32 = 0.999;

/// Without a cue for the relation, a score grows this slowly once it has reached that level. So it
/// stays below 0.5, and the likelier relation still comes first.
const UNCUED_SLOPE: f32 = 0.2;
const UNCUED_LEVEL: f32 = 0.3;

/// With this many nodes, an index knows what types and common nouns are worth without a cue.
const NODES_TO_TRUST_FORM: f32 = 4000.0;

/// "No relation" has fallen to 0 when a relation scores this much, and gives way at about 0.35. For
/// F1, a relation is worth naming well before it is as likely as not.
const GIVES_WAY: f32 = 0.47;

/// How far the labels of an example with the query's own features count against all other evidence.
const SAME_FEATURES: f32 = 0.9;

/// Scores by position among the published labels, in that order.
pub(super) fn scores(query: &Description, cases: &[Case], memory: &Memory) -> Vec<(usize, f32)> {
    let negative = memory.catalogue.labels().negative();
    let same = memory.nodes.find(query.fingerprint).map(|node| memory.node(node));
    let mut scores = Vec::with_capacity(cases.len() + 1);
    let (mut no_relation, mut best_relation) = (0.0_f32, 0.0_f32);
    for case in cases {
        let Case { position, signals, .. } = case;
        let is_relation = Some(*position) != negative;
        let ceiling = if is_relation { ceiling(case, query) } else { 1.0 };
        if same.is_none() {
            log::trace!(target: "relata::signals", "{position} {ceiling} {signals:?}");
        }
        let probability = network(signals).min(HIGHEST);
        if !is_relation {
            no_relation = no_relation.max(probability);
            continue;
        }
        if query.stance.denied {
            no_relation = no_relation.max(probability * (1.0 - ceiling));
        }
        let score = without_guesses(probability * ceiling, case, memory.nodes.len());
        best_relation = best_relation.max(score);
        scores.push((*position, score));
    }
    if let Some(negative) = negative {
        let rival = (best_relation / GIVES_WAY).min(1.0);
        let at = scores.partition_point(|score| score.0 < negative);
        scores.insert(at, (negative, no_relation * (1.0 - rival * rival * rival)));
    }
    if let Some(node) = same {
        recall(&node, &mut scores, memory);
    }
    scores
}

/// The most that a relation can score if its neighbours say the opposite of the query: they have
/// the entities in the other order, or only one side is a denial.
fn ceiling(case: &Case, query: &Description) -> f32 {
    let order = 0.3 + if case.reads_backwards { 0.0 } else { 2.0 * case.same_order };
    // A few denials that were labelled as facts must not make facts of all denials.
    let agreement = match query.stance.denied {
        true => 1.5 * case.same_polarity * case.same_polarity,
        false => 3.0 * case.same_polarity,
    };
    order.min(1.0) * (0.05 + agreement).min(1.0)
}

/// Names alone make no fact, and in a small index neither do types or function words.
fn without_guesses(score: f32, case: &Case, nodes: usize) -> f32 {
    if !case.lacks_cue || score <= UNCUED_LEVEL {
        return score;
    }
    let trust = if case.familiar_names { 0.0 } else { nodes as f32 / NODES_TO_TRUST_FORM };
    UNCUED_LEVEL + (score - UNCUED_LEVEL) * (UNCUED_SLOPE + trust).min(1.0)
}

/// Gives a stored sentence the labels that it was taught with.
fn recall(node: &Node, scores: &mut [(usize, f32)], Memory { catalogue, .. }: &Memory) {
    scores.iter_mut().for_each(|score| score.1 *= 1.0 - SAME_FEATURES);
    for group in &node.groups {
        let at = scores.partition_point(|score| score.0 < catalogue.position(group.label));
        scores[at].1 += SAME_FEATURES * node.share(group.label, catalogue.negative());
    }
}

/// One hidden layer of rectified units, and a logistic output.
fn network(signals: &[f32; SIGNALS]) -> f32 {
    let mut hidden: [f32; HIDDEN] = HIDDEN_BIASES;
    for (signal, weights) in signals.iter().zip(&HIDDEN_WEIGHTS) {
        hidden.iter_mut().zip(weights).for_each(|(unit, weight)| *unit += signal * weight);
    }
    let outputs = hidden.iter().zip(OUTPUT_WEIGHTS).map(|(unit, weight)| unit.max(0.0) * weight);
    1.0 / (1.0 + libm::expf(-OUTPUT_BIAS - outputs.sum::<f32>()))
}
