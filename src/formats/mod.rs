//! Corpus files in, predictions out.

mod bag;
mod lines;
mod opennre;
mod predictions;
mod row;

pub use bag::{Bag, group, read_bags};
pub use lines::MAX_LINE_BYTES;
pub use opennre::read_rows;
pub use predictions::prediction_json;
pub use row::{Mention, Origin, Row, Source};
