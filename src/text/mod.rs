//! What both engines take and give: instances in, predictions out.
//!
//! A *bag* is a slice of [`Instance`]s about one ordered pair of entities.

mod annotated;
mod description;
mod document;
mod entity_types;
pub(crate) mod example;
mod instance;
mod labels;
mod mention;
mod offsets;
mod paragraphs;
mod prediction;
mod rewritten;
mod schema;
mod script;
mod sentences;
mod span;
mod suggestion;
mod symmetry;
mod units;

pub use annotated::{AnnotatedText, Belief};
pub(crate) use description::Template;
pub use description::{Description, MAX_DESCRIPTION_BYTES, MAX_DESCRIPTIONS};
pub use document::{
    Document, DocumentId, EntityMention, Fact, FactEntity, Finding, Location, Notice, Support,
};
pub(crate) use entity_types::canonical_type;
pub use instance::{Entity, Instance, MAX_BAG_SENTENCES, MAX_TEXT_BYTES};
pub(crate) use instance::{check_bag, check_length};
pub(crate) use labels::spelling_key;
pub use labels::{Labels, MAX_LABELS};
pub(crate) use labels::{Spellings, directed_relation};
pub use mention::MAX_MENTION_BYTES;
pub(crate) use mention::{check_mention, default_id, without_full_stop};
pub use offsets::OffsetMap;
pub(crate) use paragraphs::Paragraphs;
pub use prediction::{EngineKind, Evidence, Merge, Neighbour, Place, Prediction, SentenceEvidence};
pub(crate) use rewritten::{Cluster, Rewritten};
pub use schema::{Schema, TypePair};
pub(crate) use schema::{Signature, types_agree};
pub(crate) use script::{is_superscript_digit, is_unspaced, is_word_part};
pub(crate) use sentences::{BLOCK_BYTES, Block, ends_in_abbreviation, sentence_ends};
pub use sentences::{MAX_SENTENCE_BYTES, sentences};
pub use span::Span;
pub use suggestion::Suggestion;
pub use symmetry::Symmetry;
pub(crate) use symmetry::{NamePair, Reversals};
pub use units::OffsetUnit;
