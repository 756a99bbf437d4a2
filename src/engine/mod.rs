//! Either engine behind one type.

mod acceptance;
mod cascade;
mod indexing;
mod pieces;
mod queue;
mod salvage;
mod shared_model;
mod stream;

use std::borrow::Borrow;
use std::path::Path;
use std::sync::Arc;

pub use self::acceptance::Acceptance;
use self::cascade::Cascade;
pub use self::cascade::DEFAULT_SURE;
pub use self::indexing::Indexing;
pub use self::salvage::SalvagedBag;
use self::shared_model::SharedModel;
use crate::backend::{Device, Placement};
use crate::error::{Error, Result, ensure, error};
use crate::index::{Access, Index};
use crate::model::{Model, SentenceVector, VectorBag};
use crate::runtime::Cancel;
use crate::text::{Instance, Labels, Prediction, Schema};

/// How to open a model. An index has no use for any of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOptions {
    /// Where it runs.
    pub device: Device,
    /// On the CPU, multiply in 8 bits. It is about twice as fast, and scores move a little.
    pub int8: bool,
    /// The most bytes of activations on that device at one time. The weights, and the calls' own
    /// inputs and outputs, come on top. It changes speed, never a result.
    pub memory_budget: Option<usize>,
    /// The most calls running or waiting. One more is refused as [`Busy`](crate::ErrorKind::Busy).
    pub max_calls: usize,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self { device: Device::Auto, int8: false, memory_budget: None, max_calls: 4096 }
    }
}

impl From<Device> for OpenOptions {
    fn from(device: Device) -> Self {
        Self { device, ..Self::default() }
    }
}

/// A model, an index, or a cascade of both. Any number of threads may share it, and their calls to a
/// model are merged into shared batches. A clone is another handle to the same engine.
#[derive(Clone)]
pub struct Engine {
    parts: Parts,
    acceptance: Acceptance,
}

#[derive(Clone)]
enum Parts {
    Model(Arc<SharedModel>),
    Index(Arc<Index>),
    Cascade(Cascade),
}

impl Engine {
    /// Opens a model folder, or an index file for reading. `options` may be just a [`Device`].
    pub fn open(path: impl AsRef<Path>, options: impl Into<OpenOptions>) -> Result<Self> {
        let path = path.as_ref();
        if path.metadata().map_err(|cause| Error::io(path, cause))?.is_dir() {
            Ok(Self::of(Parts::Model(Arc::new(SharedModel::open(path, &options.into())?))))
        } else {
            Index::open(path, Access::ReadOnly).map(Self::from)
        }
    }

    /// `index` answers where its best score is at least `sure`, and `model` answers the rest. A
    /// correction scores 1, so it overrides the model from the moment that it is added.
    ///
    /// It keeps an [`Acceptance`] that was chosen for the model, or else for the index.
    pub fn cascade(index: &Self, model: &Self, sure: f32) -> Result<Self> {
        ensure!(
            sure > 0.0 && sure <= 1.0,
            InvalidArgument,
            "`sure` is {sure}; it must be above 0 and at most 1"
        );
        let chosen = if model.acceptance == Acceptance::Fitted { index } else { model }.acceptance;
        let (index, model) = (Arc::clone(index.shared_index()?), Arc::clone(model.shared_model()?));
        Self::of(Parts::Cascade(Cascade { index, model, sure })).accepting(chosen)
    }

    /// Scores each bag, or each lone [`Instance`]. A bad item gets its own error, and the rest are
    /// answered.
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let mut answers = match &self.parts {
            Parts::Model(model) => model.score(bags, cancel),
            Parts::Index(index) => index.score(bags, cancel),
            Parts::Cascade(cascade) => cascade.score(bags, self.acceptance, cancel),
        }?;
        self.accept(&mut answers)?;
        Ok(answers)
    }

    /// A model's vector for each instance.
    pub fn encode(
        &self,
        instances: &[impl Borrow<Instance>],
        cancel: &Cancel,
    ) -> Result<Vec<Result<SentenceVector>>> {
        self.shared_model()?.encode(instances, cancel)
    }

    /// Fuses and scores each bag of a model's vectors. The labels are the model's own.
    pub fn fuse(&self, bags: &[VectorBag], cancel: &Cancel) -> Result<Vec<Result<Prediction>>> {
        let mut answers = self.model()?.fuse(bags, cancel)?;
        self.accept(&mut answers)?;
        Ok(answers)
    }

    /// The labels that it has now.
    pub fn labels(&self) -> Result<Arc<Labels>> {
        match &self.parts {
            Parts::Model(shared) => Ok(Arc::clone(shared.model.labels())),
            Parts::Index(index) => index.labels(),
            Parts::Cascade(cascade) => cascade.labels(),
        }
    }

    /// The entity types and the order that it has seen.
    pub fn schema(&self) -> Result<Schema> {
        match &self.parts {
            Parts::Model(shared) => Ok(shared.model.manifest().schema.clone()),
            Parts::Index(index) => index.schema(),
            Parts::Cascade(cascade) => cascade.schema(),
        }
    }

    /// Where it runs, and why.
    pub fn placement(&self) -> Placement {
        let on_cpu =
            |_| Placement { device: Device::Cpu, reason: "an index runs on the CPU".into() };
        self.model().map_or_else(on_cpu, |model| model.placement().clone())
    }

    /// The model, for what only a model does.
    pub fn model(&self) -> Result<&Model> {
        Ok(&self.shared_model()?.model)
    }

    /// The index, for what only an index does.
    pub fn index(&self) -> Result<&Index> {
        Ok(self.shared_index()?)
    }

    fn of(parts: Parts) -> Self {
        Self { parts, acceptance: Acceptance::default() }
    }

    fn shared_model(&self) -> Result<&Arc<SharedModel>> {
        match &self.parts {
            Parts::Model(model) | Parts::Cascade(Cascade { model, .. }) => Ok(model),
            Parts::Index(_) => {
                Err(error!(Unsupported, "this needs a model, and the engine is an index"))
            }
        }
    }

    fn shared_index(&self) -> Result<&Arc<Index>> {
        match &self.parts {
            Parts::Index(index) | Parts::Cascade(Cascade { index, .. }) => Ok(index),
            Parts::Model(_) => {
                Err(error!(Unsupported, "this needs an index, and the engine is a model"))
            }
        }
    }
}

impl From<Index> for Engine {
    fn from(index: Index) -> Self {
        Self::of(Parts::Index(Arc::new(index)))
    }
}
