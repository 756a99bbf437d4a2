//! The joint head: from one pass over a passage, its mentions and the relations between them.
//!
//! [`tags`] finds the mentions. [`pairs`] gives each ordered pair of them a logit for each relation,
//! and one for "the same entity". It runs on the CPU, behind an encoder on any device.

mod attention;
mod loss;
mod pairs;
mod passage;
mod tags;
mod tape;
mod weights;

pub(crate) use self::loss::{Sample, Targets, accumulate};
pub(crate) use self::pairs::{SAME_ENTITY, pair_logits, soft_maximum};
pub(crate) use self::passage::{Mention, Passage, Word, nearby_pairs};
pub(crate) use self::tags::{TagTarget, WordTags};
pub(crate) use self::weights::{Head, Sizes, Weights};
