//! What both engines take and give: instances in, predictions out.
//!
//! A *bag* is a slice of [`Instance`]s about one ordered pair of entities.

mod document;
mod instance;
mod labels;
mod prediction;
mod schema;
mod script;
mod span;

pub use document::{
    Document, DocumentId, EntityMention, Fact, FactEntity, Finding, Location, Notice, Support,
};
pub(crate) use instance::check_bag;
pub use instance::{Entity, Instance, MAX_BAG_SENTENCES, MAX_TEXT_BYTES};
pub use labels::{Labels, MAX_LABELS};
pub use prediction::{EngineKind, Evidence, Merge, Neighbour, Place, Prediction, SentenceEvidence};
pub use schema::{Schema, TypePair};
pub(crate) use schema::{Signature, canonical_type, types_agree};
pub(crate) use script::{is_unspaced, is_word_part};
pub use span::Span;
