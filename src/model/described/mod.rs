//! Relations that are described in words, and judged by an entailment model.
//!
//! The text is the *premise*. A description, filled in with two names, is the *hypothesis*.

mod checkpoint;
mod manifest;
mod model;
mod questions;
mod relations;
mod scoring;

pub(crate) use self::checkpoint::DescribedCheckpoint;
pub(crate) use self::model::EntailmentModel;
pub(crate) use self::relations::Relations;
