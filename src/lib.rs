//! Relation extraction inside your own process.
//!
//! An [`Engine`] scores the relations between two entities of a text. It is an [`index`], which learns
//! from each example at once, a [`model`] that [`train`] has fine-tuned, or a cascade of both.
//! [`extract`] takes raw text to facts, and [`metrics`] measures the results.
//!
//! ```no_run
//! use relata::{Cancel, Device, Engine, Instance};
//!
//! let engine = Engine::open("model", Device::Auto)?;
//! let asked = Instance::new("Ana founded Acme.", 0..3, 12..16)?;
//! let prediction = engine.score(&[asked], &Cancel::new())?.remove(0)?;
//! println!("{:?} {}", prediction.relation(), prediction.score());
//! # Ok::<(), relata::Error>(())
//! ```

#[macro_use]
mod backend;
mod engine;
mod error;
pub mod extract;
mod ffi;
pub mod formats;
mod heads;
pub mod index;
pub mod metrics;
pub mod model;
pub mod report;
pub mod runtime;
pub mod text;
pub mod train;

pub use backend::{Arithmetic, Device, EncoderSpec, Placement, cuda_devices};
pub use engine::{
    Acceptance, DEFAULT_SURE, Engine, Indexing, OpenOptions, SalvagedBag, describe, export,
};
pub use error::{Error, ErrorKind, Result};
pub use heads::hfmre::{Aggregator, Classifier, Fusion, Pooling};
pub use model::Model;
pub use runtime::Cancel;
pub use text::{Entity, Instance, Labels, Prediction, Span};
