//! A bag's loss, and its gradient for the logits of each of its members.

use super::logits::BagLogits;
use super::settings::{Aggregator, Classifier};

/// A logit whose score is exactly 0, so that its label gets no loss and no gradient.
const SILENT: f32 = -1e4;

/// What a pass is asked to learn, besides its bags.
#[derive(Clone, Copy)]
pub(crate) struct Objective<'a> {
    /// What each bag's loss is multiplied by.
    pub scale: f32,
    /// The labels that the data never mentions. It says nothing against them either.
    pub untaught: &'a [usize],
}

impl Objective<'_> {
    /// Gives the loss of a bag whose true labels are `gold`, and adds to `gradient`, which has a row
    /// for each member. A selective aggregator is asked about each true label in turn.
    pub(super) fn loss(self, bag: &BagLogits, gold: &[usize], gradient: &mut [f32]) -> f64 {
        let asked = if bag.is_selective() { gold } else { &gold[..1] };
        let (scale, mut total) = (self.scale / asked.len() as f32, 0.0);
        for &label in asked {
            let shares = bag.shares(label);
            let mut logits = bag.logits(&shares);
            self.untaught.iter().for_each(|&untaught| logits[untaught] = SILENT);
            let (loss, slopes) = cross_entropy(bag.classifier, &logits, gold);
            total += loss * f64::from(scale);

            let rows = gradient.chunks_exact_mut(logits.len());
            for ((row, member), share) in rows.zip(&bag.members).zip(shares) {
                row.iter_mut().zip(&slopes).for_each(|(sum, slope)| *sum += share * scale * slope);
                if bag.aggregator == Aggregator::Att {
                    // The member's logit for this label also sets its share.
                    let gains = member.iter().zip(&logits).map(|(own, mixed)| own - mixed);
                    let pull: f32 = gains.zip(&slopes).map(|(gain, slope)| gain * slope).sum();
                    row[label] += share * scale * pull;
                }
            }
        }
        total
    }
}

/// The loss, and its gradient. Neither form ever takes the logarithm of a rounded 0.
fn cross_entropy(classifier: Classifier, logits: &[f32], gold: &[usize]) -> (f64, Vec<f32>) {
    let (scores, losses, target): (Vec<f32>, Vec<f32>, f32) = match classifier {
        Classifier::Queries => (
            logits.iter().map(|logit| (1.0 + (-logit).exp()).recip()).collect(),
            logits.iter().map(|logit| logit.max(0.0) + (-logit.abs()).exp().ln_1p()).collect(),
            1.0,
        ),
        Classifier::Linear => {
            let highest = logits.iter().copied().fold(f32::MIN, f32::max);
            let sum: f32 = logits.iter().map(|logit| (logit - highest).exp()).sum();
            let scores = classifier.scores(logits.to_vec());
            (scores, vec![highest + sum.ln()], (gold.len() as f32).recip())
        }
    };
    let (mut loss, mut slopes) = (losses.into_iter().map(f64::from).sum::<f64>(), scores);
    for &label in gold {
        loss -= f64::from(target * logits[label]);
        slopes[label] -= target;
    }
    (loss, slopes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_gradient_matches_finite_differences() {
        use Aggregator::{Att, Avg, CosineAverage, One};
        let logits = [0.3, -1.2, 0.8, 2.0, 1.1, 0.4, -0.7, 0.1, -0.5, 0.9, 0.2, -2.0];
        for aggregator in [Avg, One, Att, CosineAverage] {
            for classifier in [Classifier::Queries, Classifier::Linear] {
                let loss = |logits: &[f32], gradient: &mut [f32]| {
                    let members = logits.chunks(4).collect();
                    let bag =
                        BagLogits { aggregator, classifier, members, cosines: &[2.0, 1.5, 0.5] };
                    Objective { scale: 0.5, untaught: &[3] }.loss(&bag, &[0, 2], gradient) as f32
                };
                let mut gradient = [0.0; 12];
                assert!(loss(&logits, &mut gradient) > 0.0);
                assert_eq!([gradient[3], gradient[7], gradient[11]], [0.0; 3]);
                for (at, computed) in gradient.into_iter().enumerate() {
                    let [above, below] = [0.01, -0.01].map(|change| {
                        let mut moved = logits;
                        moved[at] += change;
                        loss(&moved, &mut [0.0; 12])
                    });
                    let measured = (above - below) / 0.02;
                    assert!((measured - computed).abs() < 1e-4, "{aggregator:?} {classifier:?}");
                }
            }
        }
    }
}
