//! Corpus files, name lists and triples in; predictions out.

mod annotations;
mod bag;
mod brat;
mod corpus;
mod documents;
mod facts;
mod input;
mod json;
mod label_studio;
mod lines;
mod locate;
mod names;
mod objects;
mod opennre;
mod predictions;
mod riedel;
mod row;
mod semeval;
mod spert;
mod spreadsheet;
mod table;
mod tacred;
mod triples;

pub use annotations::MAX_SENTENCE_PAIRS;
pub use bag::{Bag, group, read_bags};
pub use corpus::read_rows;
pub use documents::{DocumentLayout, read_documents};
pub use facts::{FactFormat, write_row_json};
pub use lines::MAX_LINE_BYTES;
pub(crate) use names::merge_names;
pub use names::{NamedEntity, read_names};
pub use predictions::prediction_json;
pub use row::{Mention, Origin, Row, Source};
pub use triples::{Triple, read_triples};
