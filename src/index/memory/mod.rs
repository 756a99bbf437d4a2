//! All that queries read. It is derived from the examples, and rebuilt whenever a file is opened.

mod catalogue;
mod contents;
mod corrections;
mod nodes;
mod signatures;
mod statistics;

pub(super) use self::catalogue::LabelId;
pub(super) use self::contents::{Correction, Memory, Sketch};
pub(super) use self::nodes::Node;
pub(super) use self::statistics::{Statistics, Tally};
