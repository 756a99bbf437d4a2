//! Corpus files, name lists and triples in; predictions and facts out.
//!
//! ```
//! use std::path::Path;
//!
//! let mut rows = relata::formats::read_rows(Path::new("tests/fixtures/formats/spreadsheet.csv"))?;
//! let row = rows.next().expect("the file has rows")?;
//! assert_eq!((&*row.source.head.name, &*row.source.tail.name), ("Zoë Park", "Acme"));
//! assert_eq!(row.source.labels, ["founded"]);
//! # Ok::<(), relata::Error>(())
//! ```

mod annotated_lines;
mod annotations;
mod bag;
mod brat;
mod bursts;
mod conll;
mod corpus;
mod dataset;
mod descriptions;
mod doccano;
mod docred;
mod documents;
mod dygie;
mod exported;
mod fact_lines;
mod fact_table;
mod facts;
mod fewrel;
mod graph;
mod in_memory;
mod input;
mod iri;
mod json;
mod json_corpus;
mod label_studio;
mod labelled;
mod lines;
mod locate;
mod marked_pair;
mod missing;
mod names;
mod ntriples;
mod objects;
mod opennre;
mod prediction_lines;
mod predictions;
mod prodigy;
mod pubtator;
mod record;
mod riedel;
mod row;
mod semeval;
mod sheets;
mod spert;
mod spreadsheet;
mod suggestion_table;
mod suggestion_tasks;
mod suggestions;
mod table;
mod tacred;
mod tags;
mod texts;
mod treebank;
mod triple_list;
mod triples;

pub use annotated_lines::write_annotated_text;
pub use annotations::MAX_SENTENCE_PAIRS;
pub use bag::{Bag, group, read_bags, read_labelled_bags};
pub use bursts::in_bursts;
pub use corpus::read_rows;
pub use dataset::Dataset;
pub use descriptions::read_descriptions;
pub use documents::{DocumentLayout, read_documents};
pub use exported::{ExportedRow, IndexSetup};
pub use facts::{
    FactFormat, write_model_labelled_row_json, write_representative_row_json, write_row_json,
};
pub(crate) use graph::Graph;
pub use graph::Triple;
pub(crate) use in_memory::{GivenDocument, GivenRow, Item};
pub use input::{MAX_LINE_BYTES, ends_reading};
pub(crate) use iri::{local_name, unescaped};
pub(crate) use labelled::answered;
pub(crate) use names::merge_names;
pub use names::{NamedEntity, read_names};
pub use predictions::prediction_json;
pub use row::{Mention, Origin, Row, Source};
pub use sheets::{SheetReader, SheetRow, SheetRows, set_sheet_reader};
pub use suggestion_tasks::label_studio_config;
pub use suggestions::SuggestionFormat;
pub use texts::read_texts;
pub(crate) use triples::read_graph;
pub use triples::read_triples;
