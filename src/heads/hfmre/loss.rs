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
    /// The label that means "no relation".
    pub negative: Option<usize>,
}

impl Objective<'_> {
    /// Gives the loss of a bag whose true labels are `gold`, and adds to `gradient`, which has a row
    /// for each member. A selective aggregator is asked about each true label in turn.
    pub(super) fn loss(self, bag: &BagLogits, gold: &[usize], gradient: &mut [f32]) -> f64 {
        if bag.aggregator == Aggregator::Max {
            return self.loss_of_maxima(bag, gold, gradient);
        }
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

    /// Each label's gradient goes to the one member that decides it.
    fn loss_of_maxima(self, bag: &BagLogits, gold: &[usize], gradient: &mut [f32]) -> f64 {
        let labels = bag.members[0].len();
        let deciders = Vec::from_iter((0..labels).map(|label| bag.decider(label, self.negative)));
        let mut logits = Vec::from_iter((0..labels).map(|at| bag.members[deciders[at]][at]));
        self.untaught.iter().for_each(|&untaught| logits[untaught] = SILENT);
        // A row of "no relation" in a bag with a relation is only a sentence that does not state it.
        let holds = |label: &usize| gold.len() == 1 || Some(*label) != self.negative;
        let gold = Vec::from_iter(gold.iter().copied().filter(holds));
        let (loss, slopes) = cross_entropy(bag.classifier, &logits, &gold);
        for (label, (member, slope)) in deciders.into_iter().zip(slopes).enumerate() {
            gradient[member * labels + label] += self.scale * slope;
        }
        loss * f64::from(self.scale)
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
    fn under_the_maximum_each_label_teaches_only_the_sentence_that_decides_it() {
        // The first label is the negative one. Every deciding logit is 0, and so scores a half.
        let members: Vec<&[f32]> = vec![&[0.0, 0.0, -3.0], &[4.0, -2.0, 0.0]];
        let (aggregator, classifier) = (Aggregator::Max, Classifier::Queries);
        let bag = BagLogits { aggregator, classifier, members, cosines: &[] };
        let objective = Objective { scale: 1.0, untaught: &[], negative: Some(0) };
        for gold in [&[1][..], &[0, 1]] {
            let mut gradient = [0.0; 6];
            let loss = objective.loss(&bag, gold, &mut gradient);
            assert!((loss - 3.0 * 2.0_f64.ln()).abs() < 1e-6);
            assert_eq!(gradient, [0.5, -0.5, 0.0, 0.0, 0.0, 0.5]);
        }
    }

    #[test]
    fn every_gradient_matches_finite_differences() {
        use Aggregator::{Att, Avg, CosineAverage, Max, One};
        let logits = [0.3, -1.2, 0.8, 2.0, 1.1, 0.4, -0.7, 0.1, -0.5, 0.9, 0.2, -2.0];
        for aggregator in [Avg, One, Att, CosineAverage, Max] {
            for classifier in [Classifier::Queries, Classifier::Linear] {
                let loss = |logits: &[f32], gradient: &mut [f32]| {
                    let members = logits.chunks(4).collect();
                    let bag =
                        BagLogits { aggregator, classifier, members, cosines: &[2.0, 1.5, 0.5] };
                    let objective = Objective { scale: 0.5, untaught: &[3], negative: Some(1) };
                    objective.loss(&bag, &[0, 2], gradient) as f32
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
