//! AdamW with clipping, a linear warm-up and a linear decay.

use super::pass::Parameters;
use crate::backend::{AdamStep, Head, Ops};
use crate::error::{Result, ensure};
use crate::model::{Manifest, layout};

const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
const WEIGHT_DECAY: f32 = 0.01;
const MAX_GRADIENT_NORM: f64 = 1.0;
const WARM_UP_SHARE: f32 = 0.1;

/// The projection and the queries start from nothing, so they learn faster than the rest.
const FRESH_RATE: f32 = 1e-3;

pub(super) struct Optimiser<O: Ops> {
    states: Vec<State<O>>,
    taken: usize,
    steps: usize,
}

struct State<O: Ops> {
    moments: [O::Matrix; 2],
    peak_rate: f32,
    decay: f32,
}

impl<O: Ops> Optimiser<O> {
    pub fn new(
        ops: &O,
        parameters: &Parameters<O>,
        manifest: &Manifest,
        rate: f32,
        steps: usize,
    ) -> Self {
        let Head { project, queries, .. } = &parameters.ids.head;
        let fresh = [project.weight, project.bias, queries.weight, queries.bias];
        let layout = layout(manifest);
        let states = layout.list().into_iter().enumerate().map(|(id, slot)| State {
            moments: [(); 2].map(|()| ops.zeros_like(&parameters.values[id])),
            peak_rate: if fresh.contains(&id) { FRESH_RATE.max(rate) } else { rate },
            decay: if slot.shape.len() == 2 { WEIGHT_DECAY } else { 0.0 },
        });
        Self { states: states.collect(), taken: 0, steps }
    }

    /// Applies the accumulated gradients, and clears them.
    pub fn step(&mut self, ops: &O, parameters: &mut Parameters<O>) -> Result<()> {
        let norm = parameters
            .gradients
            .iter()
            .map(|gradient| ops.sum_of_squares(gradient))
            .sum::<f64>()
            .sqrt();
        self.taken += 1;
        ensure!(
            norm.is_finite(),
            Numeric,
            "training diverged at step {}; try a lower rate",
            self.taken
        );

        let (taken, steps) = (self.taken as f32, self.steps as f32);
        let (rising, falling) =
            (taken / WARM_UP_SHARE, (steps - taken + 1.0) / (1.0 - WARM_UP_SHARE));
        let schedule = (rising.min(falling) / steps).min(1.0);
        let parameters = parameters.values.iter_mut().zip(&mut parameters.gradients);
        for ((value, gradient), state) in parameters.zip(&mut self.states) {
            let step = AdamStep {
                rate: schedule * state.peak_rate,
                decay: state.decay,
                betas: BETAS,
                corrections: BETAS.map(|beta| 1.0 - beta.powf(taken)),
                epsilon: EPSILON,
                clip: (MAX_GRADIENT_NORM / norm).min(1.0) as f32,
            };
            ops.adamw(value, gradient, &mut state.moments, &step);
        }
        Ok(())
    }
}
