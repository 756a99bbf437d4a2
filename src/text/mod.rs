//! What both engines take and give: instances in, predictions out.
//!
//! A *bag* is a slice of [`Instance`]s about one ordered pair of entities.

mod boundaries;
mod composed;
mod document;
pub(crate) mod example;
mod instance;
mod labels;
mod mention;
mod offsets;
mod prediction;
mod schema;
mod script;
mod span;
mod units;

pub use boundaries::MAX_SENTENCE_BYTES;
pub(crate) use boundaries::{BLOCK_BYTES, block_ends, sentence_ends};
pub(crate) use composed::Composed;
pub use document::{
    Document, DocumentId, EntityMention, Fact, FactEntity, Finding, Location, Notice, Support,
};
pub use instance::{Entity, Instance, MAX_BAG_SENTENCES, MAX_TEXT_BYTES};
pub(crate) use instance::{check_bag, check_length};
pub(crate) use labels::Spellings;
pub use labels::{Labels, MAX_LABELS};
pub use mention::MAX_MENTION_BYTES;
pub(crate) use mention::{check_mention, default_id};
pub use offsets::OffsetMap;
pub use prediction::{EngineKind, Evidence, Merge, Neighbour, Place, Prediction, SentenceEvidence};
pub use schema::{Schema, TypePair};
pub(crate) use schema::{Signature, canonical_type, types_agree};
pub(crate) use script::{is_unspaced, is_word_part};
pub use span::Span;
pub use units::OffsetUnit;
