//! From a sentence to its neighbours, from those to scores, and from a bag's scores to an answer.

mod bag;
mod candidates;
mod fitted;
mod logarithm;
mod paper_vote;
mod probability;
mod scorer;
mod signals;
mod similarity;
mod verdict;
mod weights;

pub(super) use self::scorer::{Scorer, Search, Workspaces};
