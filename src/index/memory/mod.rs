//! All that queries read. It is derived from the examples.
//!
//! It is made of a few flat arrays that refer to each other by position, so it is small, and quick
//! to save and load. Writes append to them. What is deleted is only marked, until so much has
//! gathered that the memory is compacted.

mod bands;
mod catalogue;
mod contents;
mod corrections;
mod groups;
mod inverted;
mod nodes;
mod placements;
mod profile;
mod segment;
mod signatures;
mod table;

pub(super) use self::bands::Bands;
pub(super) use self::catalogue::LabelId;
pub(super) use self::contents::{Correction, Memory, Node};
pub(super) use self::inverted::{InvertedIndex, Occurrences};
pub(super) use self::profile::{Profile, is_link};
pub(super) use self::segment::{Posting, Tally, is_listed};
