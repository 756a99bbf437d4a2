//! AdamW with clipping, a linear warm-up and a linear decay.

use super::plan::Plan;
use crate::backend::{AdamStep, Id, Slot};

const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
const WEIGHT_DECAY: f32 = 0.01;
const MAX_GRADIENT_NORM: f64 = 1.0;
const WARM_UP_SHARE: f32 = 0.1;

/// A fresh parameter starts from nothing, so it learns faster than the rest.
const FRESH_RATE: f32 = 1e-3;

/// A layer that learns alone must go further, and has nothing below it to upset.
const LAST_LAYER_RATE: f32 = 3e-2;

pub(super) struct Optimiser {
    /// One for each parameter.
    settings: Vec<Setting>,
    steps: usize,
}

struct Setting {
    peak_rate: f32,
    decay: f32,
}

impl Optimiser {
    pub fn new(layout: &[&Slot], fresh: &[Id], &Plan { rate, steps, .. }: &Plan) -> Self {
        let settings = layout.iter().enumerate().map(|(id, slot)| Setting {
            peak_rate: if fresh.contains(&id) { FRESH_RATE.max(rate) } else { rate },
            decay: if slot.shape.len() == 2 { WEIGHT_DECAY } else { 0.0 },
        });
        Self { settings: settings.collect(), steps }
    }

    /// Only the parameters `learning` move, and only where they have a gradient.
    pub fn of_last_layers(layout: &[&Slot], learning: &[Id], plan: &Plan) -> Self {
        let peak_rate = |id| if learning.contains(&id) { LAST_LAYER_RATE } else { 0.0 };
        let settings = (0..layout.len()).map(|id| Setting { peak_rate: peak_rate(id), decay: 0.0 });
        Self { settings: settings.collect(), steps: plan.steps }
    }

    /// Each parameter's update, for gradients whose length is `norm`. The first step's `number` is 1.
    pub fn steps(&self, number: usize, norm: f64) -> Vec<AdamStep> {
        let (taken, steps) = (number as f32, self.steps as f32);
        let (rising, falling) =
            (taken / WARM_UP_SHARE, (steps - taken + 1.0) / (1.0 - WARM_UP_SHARE));
        let schedule = (rising.min(falling) / steps).min(1.0);
        let step = |setting: &Setting| AdamStep {
            rate: schedule * setting.peak_rate,
            decay: setting.decay,
            betas: BETAS,
            corrections: BETAS.map(|beta| 1.0 - beta.powf(taken)),
            epsilon: EPSILON,
            clip: (MAX_GRADIENT_NORM / norm).min(1.0) as f32,
        };
        self.settings.iter().map(step).collect()
    }
}
