//! Raw text to facts, and a knowledge base to training data.
//!
//! `sentences` cuts documents and finds their entities; `pairs` chooses what to ask. From there
//! `extractor` gathers bags and scores them, and `distant` labels them from a knowledge base.

mod boundaries;
mod distant;
mod extractor;
mod facts;
mod names;
mod pairs;
mod rules;
mod sentences;

pub use boundaries::MAX_SENTENCE_BYTES;
pub use distant::{LabelOptions, Labelled, label, link_names};
pub use extractor::{ExtractOptions, Extractor};
pub use names::NameList;
pub use pairs::MAX_PAIRS;
pub use rules::TypeRule;
pub use sentences::{EntityFinder, MAX_MENTION_BYTES};
