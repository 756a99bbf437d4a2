//! Raw text to facts, and a knowledge base to training data.
//!
//! `reader` cuts documents and finds their entities; `pairs` chooses what to ask. From there
//! `extractor` gathers bags and scores them, `distant` labels them from a knowledge base, and
//! `teacher` labels each pair by an engine.

mod by_document;
mod distant;
mod evaluation;
mod extractor;
mod facts;
mod folding;
mod journal;
mod knowledge;
mod names;
mod namesakes;
mod pairs;
mod reader;
mod rules;
mod sentence;
mod suggest;
mod teacher;
mod whole;
mod word_edges;

pub use by_document::{ExtractedDocument, by_document};
pub use distant::{LabelOptions, Labelled, label, link_names};
pub use evaluation::evaluate;
pub use extractor::{ExtractOptions, Extractor};
pub use knowledge::KnowledgeBase;
pub use names::NameList;
pub use pairs::MAX_PAIRS;
pub use reader::EntityFinder;
pub use rules::TypeRule;
pub use suggest::Suggester;
pub use teacher::Teacher;
