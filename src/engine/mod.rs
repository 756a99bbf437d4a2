//! Either engine behind one type.

mod indexing;
mod queue;
mod shared_model;
mod stream;

use std::borrow::Borrow;
use std::path::Path;
use std::sync::Arc;

pub use self::indexing::Indexing;
use self::shared_model::SharedModel;
use crate::backend::{Device, Placement};
use crate::error::{Error, Result, error};
use crate::index::{Access, Index};
use crate::model::{Model, SentenceVector};
use crate::runtime::Cancel;
use crate::text::{Instance, Labels, Prediction};

/// How to open a model. An index has no use for any of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Where it runs.
    pub device: Device,
    /// The most bytes of activations on that device at one time. The weights, and the calls' own
    /// inputs and outputs, come on top. It changes speed, never a result.
    pub memory_budget: Option<usize>,
    /// The most calls running or waiting. One more is refused as [`Busy`](crate::ErrorKind::Busy).
    pub max_calls: usize,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self { device: Device::Auto, memory_budget: None, max_calls: 4096 }
    }
}

impl From<Device> for OpenOptions {
    fn from(device: Device) -> Self {
        Self { device, ..Self::default() }
    }
}

/// A model or an index. Any number of threads may share it, and their calls to a model are merged
/// into shared batches.
pub struct Engine(Kind);

enum Kind {
    Model(Box<SharedModel>),
    Index(Box<Index>),
}

impl Engine {
    /// Opens a model folder, or an index file for reading. `options` may be just a [`Device`].
    pub fn open(path: impl AsRef<Path>, options: impl Into<OpenOptions>) -> Result<Self> {
        let path = path.as_ref();
        if path.metadata().map_err(|cause| Error::io(path, cause))?.is_dir() {
            Ok(Self(Kind::Model(Box::new(SharedModel::open(path, &options.into())?))))
        } else {
            Index::open(path, Access::ReadOnly).map(Self::from)
        }
    }

    /// Scores each bag, or each lone [`Instance`]. A bad item gets its own error, and the rest are
    /// answered.
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        match &self.0 {
            Kind::Model(model) => model.score(bags, cancel),
            Kind::Index(index) => index.score(bags, cancel),
        }
    }

    /// A model's vector for each instance.
    pub fn encode(
        &self,
        instances: &[impl Borrow<Instance>],
        cancel: &Cancel,
    ) -> Result<Vec<Result<SentenceVector>>> {
        self.shared_model()?.encode(instances, cancel)
    }

    /// The labels that it has now.
    pub fn labels(&self) -> Result<Arc<Labels>> {
        match &self.0 {
            Kind::Model(shared) => Ok(Arc::clone(shared.model.labels())),
            Kind::Index(index) => index.labels(),
        }
    }

    /// Where it runs, and why.
    pub fn placement(&self) -> Placement {
        match &self.0 {
            Kind::Model(shared) => shared.model.placement().clone(),
            Kind::Index(_) => {
                Placement { device: Device::Cpu, reason: "an index runs on the CPU".into() }
            }
        }
    }

    /// The model, for what only a model does.
    pub fn model(&self) -> Result<&Model> {
        Ok(&self.shared_model()?.model)
    }

    /// The index, for what only an index does.
    pub fn index(&self) -> Result<&Index> {
        match &self.0 {
            Kind::Index(index) => Ok(index),
            Kind::Model(_) => {
                Err(error!(Unsupported, "this needs an index, and the engine is a model"))
            }
        }
    }

    fn shared_model(&self) -> Result<&SharedModel> {
        match &self.0 {
            Kind::Model(shared) => Ok(shared),
            Kind::Index(_) => {
                Err(error!(Unsupported, "this needs a model, and the engine is an index"))
            }
        }
    }
}

impl From<Index> for Engine {
    fn from(index: Index) -> Self {
        Self(Kind::Index(Box::new(index)))
    }
}
