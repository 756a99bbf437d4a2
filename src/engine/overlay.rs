//! A model's answer for part of a bag, and an index's corrections of the rest, as one prediction.

use crate::text::{Place, Prediction, SentenceEvidence};

/// What a correction scores. No other answer of an index does.
pub(super) const CORRECTED: f32 = 1.0;

/// Restates a prediction for the `kept` sentences of a bag as one for all `size` of them.
pub(super) fn widened(mut prediction: Prediction, kept: &[usize], size: usize) -> Prediction {
    if kept.len() == size {
        return prediction;
    }
    let labels = prediction.scores.len();
    let left_out =
        SentenceEvidence { score: 0.0, weight: 0.0, place: Place::LeftOut, truncated: false };
    let (mut sentences, mut scores) = (vec![left_out; size], vec![0.0; size * labels]);
    for (old, &new) in kept.iter().enumerate() {
        sentences[new] = prediction.evidence.sentences[old];
        if let Place::Duplicate { of } = &mut sentences[new].place {
            *of = kept[*of];
        }
        (0..labels)
            .for_each(|label| scores[new * labels + label] = prediction.sentence_score(old, label));
    }
    let evidence = &mut prediction.evidence;
    for node in evidence.merges.iter_mut().flat_map(|merge| [&mut merge.heavy, &mut merge.light]) {
        *node = kept.get(*node).copied().unwrap_or_else(|| *node - kept.len() + size);
    }
    (evidence.sentences, evidence.sentence_scores) = (sentences, scores);
    prediction
}

/// The (sentence, relation) pairs that corrections decided in an index's answer.
pub(super) fn corrected_facts(answer: &Prediction) -> Vec<(usize, usize)> {
    let relations = (0..answer.scores.len()).filter(|&label| {
        answer.scores[label] >= CORRECTED && Some(label) != answer.labels.negative()
    });
    let sentences =
        |label| (0..answer.evidence.sentences.len()).map(move |sentence| (sentence, label));
    relations
        .flat_map(sentences)
        .filter(|&(sentence, label)| answer.sentence_score(sentence, label) >= CORRECTED)
        .collect()
}

/// Puts the corrected `facts` of the index's answer into the model's, which has been [`widened`] to
/// the same bag and has the same labels.
pub(super) fn overlay(model: &mut Prediction, facts: &[(usize, usize)], index: &Prediction) {
    let Prediction { labels, scores, best, evidence, .. } = model;
    for &(sentence, label) in facts {
        scores[label] = CORRECTED;
        evidence.sentence_scores[sentence * scores.len() + label] = CORRECTED;
        evidence.sentences[sentence] = index.evidence.sentences[sentence];
    }
    labels.negative().into_iter().for_each(|negative| scores[negative] = 0.0);
    *best = index.best;
    let rows = evidence.sentence_scores.chunks(scores.len());
    for (sentence, row) in evidence.sentences.iter_mut().zip(rows) {
        sentence.score = best.map_or(0.0, |best| row[best]);
    }
    evidence.neighbours.clone_from(&index.evidence.neighbours);
}
