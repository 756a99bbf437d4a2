//! How good predictions are, by OpenNRE's definitions and SemEval's. Figures are percentages.

mod counts;
mod curve;
mod evaluation;
mod facts;
mod gold;
mod semeval;
mod thresholds;
mod validation;

pub use counts::{Decisions, RelationScore};
pub use curve::CurvePoint;
pub use evaluation::{Evaluation, Report};
pub use facts::FactReport;
pub(crate) use facts::{FactTally, Mistake};
pub(crate) use gold::{Gold, Matched};
pub use semeval::semeval_f1;
pub use thresholds::{DEFAULT_THRESHOLD, MIN_FACTS, Thresholds};
pub(crate) use validation::Validation;
