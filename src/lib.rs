//! Relation extraction inside your own process.

mod backend;
mod engine;
mod error;
pub mod extract;
mod ffi;
pub mod formats;
pub mod index;
pub mod metrics;
pub mod model;
pub mod report;
pub mod runtime;
pub mod text;
pub mod train;

pub use backend::{Architecture, Device, Fusion, Placement, Pooling, cuda_devices};
pub use engine::{Acceptance, DEFAULT_SURE, Engine, Indexing, OpenOptions};
pub use error::{Error, ErrorKind, Result};
pub use model::Model;
pub use runtime::Cancel;
pub use text::{Entity, Instance, Labels, Prediction, Span};
