//! From the logits of a bag's members to the bag's scores.
//!
//! The classifier is linear, so the logits of an average of vectors are that average of their
//! logits. An aggregator is thus a rule for the members' shares. A tree's one member is its root.
//! [`Aggregator::Max`] mixes nothing: it takes each label from one member.

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::settings::{Aggregator, Classifier};
use crate::backend::cpu::elementwise::{add_scaled, sigmoid};

/// One bag's members.
pub(super) struct BagLogits<'a> {
    pub aggregator: Aggregator,
    pub classifier: Classifier,
    /// A row of logits for each member.
    pub members: Vec<&'a [f32]>,
    /// Their circular cosines. Only [`Aggregator::CosineAverage`] reads them.
    pub cosines: &'a [f32],
}

impl BagLogits<'_> {
    /// Whether each label has shares of its own.
    pub fn is_selective(&self) -> bool {
        self.members.len() > 1 && matches!(self.aggregator, Aggregator::One | Aggregator::Att)
    }

    /// How much each member counts when `label` is asked about. The shares sum to 1.
    pub fn shares(&self, label: usize) -> Vec<f32> {
        let count = self.members.len();
        match self.aggregator {
            _ if count == 1 => vec![1.0],
            Aggregator::CosineAverage => softmax(self.cosines.to_vec()),
            Aggregator::Att => softmax(self.members.iter().map(|row| row[label]).collect()),
            Aggregator::One => {
                let odds: Vec<_> = self.members.iter().map(|row| self.rank(row, label)).collect();
                let best = (0..count).max_by(|&a, &b| odds[a].total_cmp(&odds[b]));
                (0..count).map(|member| f32::from(Some(member) == best)).collect()
            }
            _ => vec![(count as f32).recip(); count],
        }
    }

    pub fn logits(&self, shares: &[f32]) -> Vec<f32> {
        let mut logits = vec![0.0; self.members[0].len()];
        for (row, &share) in self.members.iter().zip(shares) {
            add_scaled(&mut logits, row, share);
        }
        logits
    }

    /// The member that decides `label` under [`Aggregator::Max`]. One sentence is enough to state a
    /// relation, so that is the highest, but for "no relation" the lowest.
    pub fn decider(&self, label: usize, negative: Option<usize>) -> usize {
        let sign = if Some(label) == negative { -1.0 } else { 1.0 };
        let strength = |member: usize| sign * self.members[member][label];
        (0..self.members.len())
            .max_by(|&a, &b| strength(a).total_cmp(&strength(b)))
            .expect("a bag has a member")
    }

    /// The bag's score for each label.
    pub(super) fn scores(&self) -> Vec<f32> {
        let labels = self.members[0].len();
        let asking = |label| self.classifier.scores(self.logits(&self.shares(label)));
        match self.is_selective() {
            true => (0..labels).map(|label| asking(label)[label]).collect(),
            false => asking(0),
        }
    }

    /// Rises with the member's own score for `label`.
    fn rank(&self, row: &[f32], label: usize) -> f32 {
        match self.classifier {
            Classifier::Queries => row[label],
            Classifier::Linear => softmax(row.to_vec())[label],
        }
    }
}

impl Classifier {
    /// One row of logits as scores. For the queries, this is equation 7.
    pub(crate) fn scores(self, mut logits: Vec<f32>) -> Vec<f32> {
        match self {
            Self::Queries => sigmoid(&mut logits),
            Self::Linear => logits = softmax(logits),
        }
        logits
    }
}

fn softmax(mut values: Vec<f32>) -> Vec<f32> {
    Softmax::new_mut(&mut values).dispatch();
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_aggregator_gives_the_logits_of_its_definition() {
        // e^ln3 = 3, so a softmax over (0, ln 3) gives shares of a quarter and three quarters.
        let ln3 = 3.0_f32.ln();
        for (aggregator, expected) in [
            (Aggregator::Avg, [0.5 * ln3, 0.5 * ln3]),
            (Aggregator::One, [ln3, ln3]),
            (Aggregator::Att, [0.75 * ln3, 0.75 * ln3]),
            (Aggregator::CosineAverage, [0.75 * ln3, 0.25 * ln3]),
        ] {
            let rows = [[0.0, ln3], [ln3, 0.0]];
            let bag = BagLogits {
                aggregator,
                classifier: Classifier::Queries,
                members: vec![&rows[0], &rows[1]],
                cosines: &[1.0, 1.0 + ln3],
            };
            for (score, logit) in bag.scores().into_iter().zip(expected) {
                assert!((score - (1.0 + (-logit).exp()).recip()).abs() < 1e-6, "{aggregator:?}");
            }
        }
    }
}
