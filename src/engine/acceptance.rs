//! Which relations count as found.

use crate::metrics::{DEFAULT_THRESHOLD, Thresholds};

/// The rule that fills [`Prediction::accepted`](crate::Prediction::accepted) and filters extraction. It never changes a score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Acceptance {
    /// Each relation's fitted threshold for the best F1, or 0.5 if none was fitted.
    #[default]
    Fitted,
    /// This score or more.
    Threshold(f32),
    /// Each relation's lowest threshold that the validation data shows to have this precision.
    Precision(f32),
}

impl Acceptance {
    pub(super) fn threshold(self, relation: &str, fitted: Option<&Thresholds>) -> f32 {
        match (self, fitted) {
            (Self::Threshold(threshold), _) => threshold,
            (Self::Fitted, Some(fitted)) => fitted.best_f1(relation),
            (Self::Precision(precision), Some(fitted)) => fitted.for_precision(relation, precision),
            (_, None) => DEFAULT_THRESHOLD,
        }
    }
}
