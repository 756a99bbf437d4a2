//! Evaluations and extracted documents, each as one HTML page that needs no network and no scripts.
//!
//! All markup comes from `maud` templates, which escape every value: users' text stays text.

mod confusion;
mod curve;
mod documents;
mod evaluate;
mod excerpt;
mod facts;
mod file;
mod findings;
mod item;
mod marks;
mod mistakes;
mod page;
mod tree;

pub use self::documents::DocumentsPage;
pub use self::evaluate::Evaluator;
pub use self::file::ReportFile;
pub use self::findings::Findings;
