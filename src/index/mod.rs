//! The index engine: nearest neighbours among labelled examples, learned one example at a time.
//!
//! A write is checked (`plan`), committed to the file (`store`) and only then applied to
//! `memory`. A `query` reads memory alone. Both turn text into `features`. An inverted index
//! finds the examples that share them, or `lsh` does if they are the paper's.
//!
//! One rule shapes every part: an index answers as one built fresh from its examples. So nothing
//! that depends on the order of writes, such as a node's or a label's number, may reach an answer.

mod arrays;
mod change;
mod derivation;
mod example;
mod features;
mod handle;
mod limits;
mod lsh;
mod memory;
mod plan;
mod query;
mod settings;
mod spread;
mod store;
mod versions;
mod vote_shares;

pub use example::Example;
pub use features::MAX_ENTITY_BYTES;
pub(crate) use features::{Outline, OutlineFeature};
pub use handle::{Counts, Index};
pub use limits::{MAX_EXAMPLES, MAX_NAME_BYTES};
pub use settings::{Access, FeatureSet, MAX_BANDS, MAX_NEIGHBOURS, MAX_ROWS, Settings};
pub use store::FORMAT_VERSION;
