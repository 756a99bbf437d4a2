//! An engine's guess at a pair, and how unsure it is.

use crate::engine::Engine;
use crate::error::Result;
use crate::text::{EngineKind, Prediction};

/// Added to both scores of a ratio, so that two scores near 0 are a tie, and no doubt is 0.
const SMOOTHING: f32 = 0.02;

pub(super) struct Guess {
    pub label: Option<String>,
    pub score: f32,
    /// Above 0, and at most 1: how near the second answer comes to the first.
    pub doubt: f32,
}

impl Guess {
    pub fn new(prediction: &Prediction, engine: &Engine) -> Result<Self> {
        let Prediction { labels, scores, .. } = prediction;
        let is_model = prediction.engine == EngineKind::Model;
        let mut answers = Vec::new();
        for (label, name) in labels.names().iter().enumerate() {
            if !labels.is_relation(label) || scores[label] == 0.0 {
                continue;
            }
            let threshold = match is_model {
                true => engine.threshold(name)?,
                false => engine.keeps(name).then_some(0.5),
            };
            answers.extend(threshold.map(|threshold| (centred(scores[label], threshold), label)));
        }
        if let Some(negative) = labels.negative().filter(|_| prediction.best.is_some()) {
            let best_relation = answers.iter().map(|&(score, _)| score).fold(0.0, f32::max);
            // Where a relation that was not asked for holds, an index gives "no relation" little.
            let is_unwanted = prediction.best.is_some_and(|best| {
                best != negative
                    && scores[best] > 0.0
                    && answers.iter().all(|&(_, label)| label != best)
            });
            let by_others = is_model || is_unwanted;
            answers
                .push((if by_others { 1.0 - best_relation } else { scores[negative] }, negative));
        }
        answers.sort_by(|one, other| other.0.total_cmp(&one.0));

        let [first, second] = [0, 1].map(|rank| answers.get(rank).map_or(0.0, |answer| answer.0));
        // Two relations that both score high are not rivals: both hold.
        let doubt = (second.min(first).min(1.0 - first) + SMOOTHING) / (first + SMOOTHING);
        let best = answers.first().filter(|_| first > 0.0).map(|&(_, label)| label);
        let score =
            best.map_or(0.0, |best| if labels.is_relation(best) { scores[best] } else { first });
        Ok(Self { label: best.map(|best| labels.names()[best].clone()), score, doubt })
    }
}

/// Scales a score's odds so that `threshold` becomes 0.5.
fn centred(score: f32, threshold: f32) -> f32 {
    let threshold = threshold.clamp(0.01, 0.99);
    let (holds, fails) = (score * (1.0 - threshold), (1.0 - score) * threshold);
    holds / (holds + fails)
}
