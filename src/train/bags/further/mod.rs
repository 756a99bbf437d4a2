//! Training a model further without losing the relations that the new data leaves out.
//!
//! The encoder stays as it is, and only some queries are fitted. The old training text is gone, so
//! sentences that the model takes for its old relations are made up as counterexamples.

mod cases;
mod coverage;
mod draft;
mod frozen;
mod lbfgs;
mod logistic;
mod synthesis;
mod teacher;

pub(super) use self::coverage::Coverage;
pub(super) use self::frozen::fit_queries;
