//! The evidence for one label, as the numbers that its probability is computed from.
//!
//! A label is weighed against the neighbours that lack it, and never against another label of the
//! same neighbour. So two relations that hold together do not lower each other's scores.

use super::logarithm::rough_ln;
use super::similarity::{Match, Overlap, Probe};
use super::weights::{Evidence, Weights};
use crate::index::features::{Description, Part};
use crate::index::memory::{LabelId, Memory, Node};

/// The number of signals.
pub(super) const SIGNALS: usize = 32;

/// What is left of a vote for a relation if the neighbour has its entities in the other order.
const REVERSED: f32 = 0.3;

/// A vote for no label, so that distant neighbours alone give a label a small share.
const DOUBT: f32 = 0.01;

/// The network was fitted on indexes of up to this size, and takes larger ones for the same.
const MOST_NODES: f32 = 16_000.0;

/// What the neighbours and the statistics say about one label.
pub(super) struct Case {
    /// Among the published labels.
    pub position: usize,
    pub signals: [f32; SIGNALS],
    /// The shares of its votes that come from neighbours with the query's order of entities, and
    /// from those that are denials if and only if the query is one.
    pub same_order: f32,
    pub same_polarity: f32,
    /// Whether the neighbour that is worded like the query has its entities in the other order, and
    /// those in the query's order are worded otherwise: "founded" beside "was founded by".
    pub reads_backwards: bool,
    /// Whether the query has cues, and none of them came with the label.
    pub lacks_cue: bool,
    /// Whether the entities are proper names that the label's nearest neighbour mostly shares.
    pub familiar_names: bool,
}

struct Neighbour<'a> {
    node: Node<'a>,
    similarity: f32,
    overlap: Overlap,
    /// The naive Bayes estimate for the likeliest of its labels, as a logarithm and relative to the
    /// highest among the neighbours.
    log_support: f32,
    support: f32,
}

/// The neighbours that have a label, or those that lack it.
#[derive(Default)]
struct Side {
    votes: f32,
    supported_votes: f32,
    link_votes: f32,
    nearest: f32,
    best_link: f32,
    best_cue_recall: f32,
    best_support: f32,
}

impl Side {
    fn add(&mut self, neighbour: &Neighbour, share: f32) {
        let Neighbour { similarity, overlap, support, .. } = *neighbour;
        let vote = share * similarity * similarity;
        self.votes += vote;
        self.supported_votes += vote * support;
        self.link_votes += share * overlap.link * overlap.link;
        self.nearest = self.nearest.max(share * similarity);
        self.best_link = self.best_link.max(share * overlap.link);
        self.best_cue_recall = self.best_cue_recall.max(share * overlap.cue_recall);
        self.best_support = self.best_support.max(support);
    }
}

/// A case for each label that a neighbour has, in the order of the published labels.
pub(super) fn cases(
    query: &Description,
    matches: &[Match],
    probe: &Probe,
    weights: &Weights,
    memory: &Memory,
) -> Vec<Case> {
    let evidence = weights.evidence();
    let neighbour = |&Match { node, similarity }: &Match| {
        let node = memory.node(node);
        let supports = node.groups.iter().map(|group| evidence.log_support(group.label));
        let (log_support, overlap) = (supports.fold(0.0, f32::max), probe.overlap(node.features));
        Neighbour { node, similarity, overlap, log_support, support: 0.0 }
    };
    let mut neighbours: Vec<_> = matches.iter().map(neighbour).collect();
    let strongest = neighbours.iter().map(|neighbour| neighbour.log_support).fold(0.0, f32::max);
    for neighbour in &mut neighbours {
        neighbour.support = libm::expf(neighbour.log_support - strongest);
    }

    let groups = neighbours.iter().flat_map(|neighbour| &neighbour.node.groups);
    let mut labels: Vec<_> = groups.map(|group| group.label).collect();
    labels.sort_unstable_by_key(|&label| memory.catalogue.position(label));
    labels.dedup();
    labels.into_iter().map(|label| case(label, query, &neighbours, &evidence, memory)).collect()
}

fn case(
    label: LabelId,
    query: &Description,
    neighbours: &[Neighbour],
    evidence: &Evidence,
    memory: &Memory,
) -> Case {
    let negative = memory.catalogue.negative();
    let (mut with, mut without) = (Side::default(), Side::default());
    let (mut cast, mut same_order, mut same_polarity, mut labels) = (0.0, 0.0, 0.0, 0.0);
    let (mut phrase_in_order, mut phrase_reversed) = (0.0_f32, 0.0_f32);
    let (mut shared_names, mut shared_outer_cues) = (None, 0.0_f32);
    for neighbour in neighbours {
        let Neighbour { node, similarity, overlap, .. } = neighbour;
        let share = node.share(label, negative);
        if share == 0.0 {
            without.add(neighbour, 1.0);
            continue;
        } else if share < 1.0 {
            without.add(neighbour, 1.0 - share);
        }
        let in_order = node.stance.tail_first == query.stance.tail_first || Some(label) == negative;
        with.add(neighbour, if in_order { share } else { share * REVERSED });
        let phrase = if in_order { &mut phrase_in_order } else { &mut phrase_reversed };
        *phrase = phrase.max(node.stance.phrase.likeness(query.stance.phrase));
        let vote = share * similarity * similarity;
        cast += vote;
        same_order += if in_order { vote } else { 0.0 };
        same_polarity += if node.stance.denied == query.stance.denied { vote } else { 0.0 };
        labels += vote * node.groups.len() as f32;
        shared_names.get_or_insert(overlap.names);
        shared_outer_cues = shared_outer_cues.max(overlap.outer_cues);
    }

    let log_ratio = |one: f32, other: f32, floor: f32| rough_ln((one + floor) / (other + floor));
    let (cues, outer_cues) = evidence.cues(label, labels / cast);
    let (nodes, own) = (memory.nodes.len() as f32, memory.inverted.by_label()[label as usize]);
    let negatives = negative.map_or(0, |label| memory.inverted.by_label()[label as usize]);
    let shrink = (MOST_NODES / nodes).min(1.0);
    let signals = [
        // The vote.
        log_ratio(with.supported_votes, without.supported_votes + DOUBT, 1e-4),
        log_ratio(with.votes, without.votes, 1e-3),
        rough_ln(with.votes + 1e-4),
        rough_ln(with.nearest + 0.005),
        rough_ln(without.nearest + 0.005),
        same_order / cast,
        // What the neighbours share with the query.
        with.best_link,
        without.best_link,
        log_ratio(with.link_votes, without.link_votes, 0.01),
        with.best_cue_recall,
        without.best_cue_recall,
        shared_outer_cues,
        shared_names.unwrap_or_default(),
        // What all stored examples say about the query's features.
        cues.best_precision,
        cues.seen_with_label,
        cues.unseen,
        outer_cues.best_precision,
        evidence.association(label, Part::Cue),
        evidence.association(label, Part::Link),
        evidence.association(label, Part::OuterCue),
        evidence.association(label, Part::Context),
        evidence.association(label, Part::Name),
        evidence.association(label, Part::Form),
        log_ratio(with.best_support, without.best_support, 0.002),
        // The query.
        rough_ln(1.0 + cues.count as f32),
        rough_ln(1.0 + evidence.mass(Part::Link)),
        f32::from(query.named),
        // The index.
        log_ratio(own as f32 * shrink, (nodes - own as f32) * shrink, 1.0),
        rough_ln(1.0 + own as f32 * shrink),
        rough_ln(nodes * shrink),
        (negatives as f32 / nodes).sqrt(),
        f32::from(negative == Some(label)),
    ];
    Case {
        position: memory.catalogue.position(label),
        signals,
        same_order: same_order / cast,
        same_polarity: same_polarity / cast,
        reads_backwards: phrase_reversed >= (1.5 * phrase_in_order).max(0.5),
        lacks_cue: cues.count > 0 && cues.seen_with_label == 0.0 && outer_cues.best_precision < 0.5,
        familiar_names: query.named && shared_names.is_some_and(|share| share >= 0.5),
    }
}
