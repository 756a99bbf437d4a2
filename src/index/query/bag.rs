//! A bag's answer from its sentences' verdicts.

use std::sync::Arc;

use super::verdict::Verdict;
use crate::index::memory::{Correction, Memory};
use crate::text::{EngineKind, Evidence, Neighbour, Place, Prediction, SentenceEvidence};

/// A relation holds if any sentence states it, so it takes its highest score. "No relation" holds
/// only if every sentence says so, and takes its lowest. Sentences without neighbours have no say.
pub(super) fn prediction(verdicts: &[Verdict], memory: &Memory) -> Prediction {
    let labels = Arc::clone(memory.catalogue.labels());
    let answered =
        || verdicts.iter().enumerate().filter(|(_, verdict)| !verdict.matches.is_empty());
    let mut scores = vec![0.0_f32; labels.names().len()];
    for &(position, score) in verdicts.iter().flat_map(|verdict| &verdict.scores) {
        scores[position] = scores[position].max(score);
    }
    if let Some(negative) = labels.negative() {
        let lowest = answered().map(|(_, verdict)| verdict.score(negative)).reduce(f32::min);
        scores[negative] = lowest.unwrap_or(0.0);
    }

    let best = answered().next().and_then(|_| Prediction::highest(&scores));
    let deciding = best.and_then(|best| {
        let tied = answered().filter(|(_, verdict)| verdict.score(best) == scores[best]);
        tied.min_by_key(|(_, verdict)| verdict.fingerprint)
    });
    let sentences = verdicts.iter().map(|verdict| SentenceEvidence {
        score: best.map_or(0.0, |best| verdict.score(best)),
        weight: verdict.matches.first().map_or(0.0, |nearest| nearest.similarity),
        place: Place::Leaf { depth: 0 },
        truncated: verdict.truncated,
    });
    let rows = verdicts.iter().filter(|_| verdicts.len() > 1);
    let evidence = Evidence {
        sentence_scores: rows
            .flat_map(|verdict| (0..scores.len()).map(|label| verdict.score(label)))
            .collect(),
        sentences: sentences.collect(),
        neighbours: deciding
            .map_or_else(Vec::new, |(sentence, verdict)| neighbours(verdict, sentence, memory)),
        ..Evidence::default()
    };
    Prediction { labels, scores, best, accepted: Vec::new(), engine: EngineKind::Index, evidence }
}

/// One neighbour for each label of each node that voted, or only the correction that decided.
fn neighbours(verdict: &Verdict, sentence: usize, memory: &Memory) -> Vec<Neighbour> {
    if !verdict.corrections.is_empty() {
        let neighbour = |Correction { example, label, node }: &Correction| {
            let group = memory.node(*node).groups.into_iter().find(|group| group.label == *label);
            Neighbour {
                id: memory.id(*example).into(),
                label: memory.catalogue.position(*label),
                similarity: 1.0,
                examples: group.expect("a correction is in its node").examples(),
                correction: true,
                sentence,
                instance: None,
            }
        };
        return verdict.corrections.iter().map(neighbour).collect();
    }
    let mut neighbours = Vec::with_capacity(verdict.matches.len());
    for found in &verdict.matches {
        let start = neighbours.len();
        neighbours.extend(memory.node(found.node).groups.iter().map(|group| Neighbour {
            id: memory.id(group.first).into(),
            label: memory.catalogue.position(group.label),
            similarity: found.similarity,
            examples: group.examples(),
            correction: false,
            sentence,
            instance: None,
        }));
        neighbours[start..].sort_unstable_by_key(|neighbour| neighbour.label);
    }
    neighbours
}
