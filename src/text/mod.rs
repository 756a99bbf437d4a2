//! What both engines take and give: instances in, predictions out.
//!
//! A *bag* is a slice of [`Instance`]s about one ordered pair of entities.

mod instance;
mod labels;
mod prediction;
mod span;

pub(crate) use instance::check_bag;
pub use instance::{Entity, Instance, MAX_BAG_SENTENCES, MAX_TEXT_BYTES};
pub use labels::{Labels, MAX_LABELS};
pub use prediction::{Evidence, Merge, Neighbour, Place, Prediction, SentenceEvidence};
pub use span::Span;
