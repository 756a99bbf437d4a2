//! L-BFGS, for a smooth function of a few hundred numbers.

use std::collections::VecDeque;

use crate::error::Result;

const STEPS: usize = 100;
const REMEMBERED: usize = 10;
const HALVINGS: i32 = 30;

/// Searches from zero. `evaluate` gives the value and the gradient at a point.
pub(super) fn minimise(
    size: usize,
    evaluate: impl Fn(&[f64]) -> Result<(f64, Vec<f64>)>,
) -> Result<Vec<f64>> {
    let mut point = vec![0.0; size];
    let (mut value, mut gradient) = evaluate(&point)?;
    let mut history = VecDeque::new();
    'steps: for _ in 0..STEPS {
        let direction = curved(&gradient, &history);
        let slope = dot(&gradient, &direction);
        for halvings in 0..HALVINGS {
            let length = 0.5_f64.powi(halvings);
            let next = added(&point, &direction, -length);
            let (lower, next_gradient) = evaluate(&next)?;
            if lower < value - 1e-4 * length * slope.abs() {
                let (step, change) =
                    (added(&next, &point, -1.0), added(&next_gradient, &gradient, -1.0));
                if dot(&step, &change) > 0.0 {
                    history.push_front([step, change]);
                    history.truncate(REMEMBERED);
                }
                (point, value, gradient) = (next, lower, next_gradient);
                continue 'steps;
            }
        }
        break;
    }
    Ok(point)
}

/// `gradient` times the inverse Hessian that `history` implies. That has the latest steps, newest
/// first, each with the change in the gradient over it.
fn curved(gradient: &[f64], history: &VecDeque<[Vec<f64>; 2]>) -> Vec<f64> {
    let (mut direction, mut shares) = (gradient.to_vec(), Vec::new());
    for [step, change] in history {
        let share = dot(step, &direction) / dot(step, change);
        direction = added(&direction, change, -share);
        shares.push(share);
    }
    let scale = match history.front() {
        Some([step, change]) => dot(step, change) / dot(change, change),
        None => dot(gradient, gradient).sqrt().max(1.0).recip(),
    };
    direction.iter_mut().for_each(|value| *value *= scale);
    for ([step, change], share) in history.iter().zip(shares).rev() {
        direction = added(&direction, step, share - dot(change, &direction) / dot(step, change));
    }
    direction
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn added(base: &[f64], term: &[f64], scale: f64) -> Vec<f64> {
    base.iter().zip(term).map(|(base, term)| base + scale * term).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_bottom_of_a_narrow_valley() {
        let (steepness, bottom) = ([1e4, 1.0, 0.1], [1.0, -2.0, 3.0]);
        let found = minimise(3, |point| {
            let offset = added(point, &bottom, -1.0);
            let gradient = Vec::from_iter(offset.iter().zip(steepness).map(|(a, b)| a * b));
            Ok((dot(&offset, &gradient) / 2.0, gradient))
        });
        assert!(added(&found.unwrap(), &bottom, -1.0).iter().all(|error| error.abs() < 1e-6));
    }
}
