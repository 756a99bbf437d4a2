//! Choosing the pairs that are most worth labelling.
//!
//! `suggester` streams pairs past the engine, and `doubt` says how unsure it is of each. `pool` keeps a
//! sample of bounded size that favours the doubtful. From that, `choice` takes one pair after another,
//! each time the one that teaches most about the others.

mod choice;
mod doubt;
mod held;
mod pair;
mod passages;
mod pool;
mod similarity;
mod suggester;

pub use suggester::Suggester;
