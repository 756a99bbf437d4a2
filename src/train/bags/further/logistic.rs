//! Fitting one relation query to fixed vectors: logistic regression over bags.

use std::ops::Range;

use super::lbfgs::minimise;
use crate::backend::Tensor;
use crate::backend::cpu::elementwise::{add_scaled, dot};
use crate::error::Result;
use crate::runtime::Cancel;

/// A change to a query costs half its squared length, times this, times the root of the number of bags.
const PENALTY: f64 = 0.05;

/// Some rows of the vectors, and what they should score together.
pub(super) struct Case {
    pub rows: Range<usize>,
    /// How many bags it counts for.
    pub weight: f32,
    /// One for each label that is fitted.
    pub targets: Vec<f32>,
}

pub(super) struct Regression<'a> {
    pub vectors: &'a Tensor,
    pub cases: &'a [Case],
    /// Which of the targets to meet.
    pub column: usize,
    /// Each vector's log-odds before the change.
    pub offsets: Vec<f32>,
    /// A bag of no relation scores as its lowest row. Any other label takes the highest.
    pub is_negative: bool,
}

/// What to add to a query.
pub(super) struct Change {
    pub weight: Vec<f32>,
    pub bias: f32,
    /// The mean loss for a bag that is left.
    pub loss: f64,
}

impl Regression<'_> {
    pub fn solve(&self, cancel: &Cancel) -> Result<Change> {
        let Tensor { rows, columns, .. } = *self.vectors;
        // The last unknown is the change in the mean vector's logit, which costs nothing.
        let mut mean = vec![0.0; columns];
        (0..rows)
            .for_each(|row| add_scaled(&mut mean, self.vectors.row(row), (rows as f32).recip()));
        let change = |point: &[f64]| {
            let weight = Vec::from_iter(point[..columns].iter().map(|&value| value as f32));
            let bias = point[columns] as f32 - dot(&weight, &mean);
            (weight, bias)
        };
        let bags: f64 = self.cases.iter().map(|case| f64::from(case.weight)).sum();
        let stiffness = PENALTY * bags.sqrt();
        let point = minimise(columns + 1, |point| {
            cancel.check()?;
            let (weight, bias) = change(point);
            let (loss, mut by_weight, by_bias) = self.loss(&weight, bias);
            add_scaled(&mut by_weight, &mean, -by_bias);
            let penalised =
                by_weight.iter().zip(point).map(|(&slope, at)| f64::from(slope) + stiffness * at);
            let penalty = point[..columns].iter().map(|at| stiffness / 2.0 * at * at).sum::<f64>();
            Ok((loss + penalty, penalised.chain([by_bias.into()]).collect()))
        })?;
        let (weight, bias) = change(&point);
        Ok(Change { loss: self.loss(&weight, bias).0 / bags, weight, bias })
    }

    /// The summed loss, and its gradients for `weight` and `bias`. A bag's logit is a smooth maximum:
    /// the logarithm of the mean of its rows' odds.
    fn loss(&self, weight: &[f32], bias: f32) -> (f64, Vec<f32>, f32) {
        let sign = if self.is_negative { -1.0 } else { 1.0 };
        let (mut loss, mut by_weight, mut by_bias) = (0.0, vec![0.0; weight.len()], 0.0);
        for Case { rows, weight: count, targets } in self.cases {
            let logit =
                |row| sign * (self.offsets[row] + dot(weight, self.vectors.row(row)) + bias);
            let logits = Vec::from_iter(rows.clone().map(logit));
            let total = log_sum_exp(logits.iter().copied());
            let (pooled, target) =
                (sign * (total - (rows.len() as f32).ln()), targets[self.column]);
            loss += f64::from(count * (log_sum_exp([0.0, pooled].into_iter()) - target * pooled));
            let slope = count * ((1.0 + (-pooled).exp()).recip() - target);
            for (row, logit) in rows.clone().zip(logits) {
                add_scaled(&mut by_weight, self.vectors.row(row), slope * (logit - total).exp());
            }
            by_bias += slope;
        }
        (loss, by_weight, by_bias)
    }
}

pub(super) fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let highest = values.clone().fold(f32::MIN, f32::max);
    highest + values.map(|value| (value - highest).exp()).sum::<f32>().ln()
}
