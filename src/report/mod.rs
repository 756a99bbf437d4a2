//! An evaluation as one HTML page that needs no network and no scripts.
//!
//! All markup comes from `maud` templates, which escape every value: users' text stays text.

mod confusion;
mod curve;
mod excerpt;
mod facts;
mod file;
mod findings;
mod item;
mod mistakes;
mod page;
mod tree;

pub use self::file::ReportFile;
pub use self::findings::Findings;
