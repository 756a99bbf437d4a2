//! Relation extraction inside your own process.

mod backend;
mod error;
pub mod formats;
pub mod index;
pub mod metrics;
pub mod runtime;
pub mod text;

pub use backend::{Architecture, Device, Fusion, Placement, Pooling, cuda_devices};
pub use error::{Error, ErrorKind, Result};
pub use runtime::Cancel;
pub use text::{Entity, Instance, Labels, Prediction, Span};
