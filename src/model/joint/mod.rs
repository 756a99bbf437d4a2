//! The joint model: entities and relations from one pass of the encoder over a passage.
//!
//! [`words`] tokenises a text and cuts it into windows, and [`model`] answers a question about one
//! window. [`document`] joins the answers for a whole text, and [`marked`] asks about one pair.

mod checkpoint;
mod document;
mod given;
mod manifest;
mod marked;
mod model;
mod words;

pub(crate) use self::checkpoint::JointCheckpoint;
pub(crate) use self::document::{Reading, Relation, Text};
pub(crate) use self::manifest::SHAPES;
pub use self::manifest::{JOINT_FORMAT_VERSION, JointManifest};
pub use self::model::JointModel;
pub(crate) use self::model::{Answer, Question};
pub(crate) use self::words::Words;
