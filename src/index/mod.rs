//! The index engine: nearest neighbours by MinHash and LSH, learned one example at a time.
//!
//! ```
//! use relata::index::{Example, Index, Settings};
//! use relata::{Cancel, Instance};
//!
//! let index = Index::in_memory(&Settings::default())?;
//! let taught = Instance::new("Ana founded Acme.", 0..3, 12..16)?;
//! index.add(&[Example::new(taught, "founder_of")])?;
//!
//! let asked = Instance::new("In 1999, Bo founded Initech.", 9..11, 20..27)?;
//! let prediction = index.score(&[asked], &Cancel::new())?.remove(0)?;
//! assert_eq!(prediction.relation(), Some("founder_of"));
//! # Ok::<(), relata::Error>(())
//! ```
//!
//! A write is planned (`change`), committed to the file (`store`) and only then applied to
//! `memory`. A `query` reads memory alone. Both turn text into `features` and those into
//! `lsh` keys.
//!
//! One rule shapes every part: an index answers as one built fresh from its examples. So nothing
//! that depends on the order of writes, such as a node's or a label's number, may reach an answer.

mod change;
mod example;
mod features;
mod handle;
mod lsh;
mod memory;
mod query;
mod settings;
mod spread;
mod store;

pub use example::{Example, MAX_EXAMPLES, MAX_NAME_BYTES};
pub use features::MAX_ENTITY_BYTES;
pub use handle::{Access, Counts, Index};
pub use settings::{FeatureSet, MAX_BANDS, MAX_NEIGHBOURS, MAX_ROWS, Settings};
pub use store::FORMAT_VERSION;
