//! Either engine behind one type.

mod stream;

use std::path::Path;
use std::sync::Arc;

use crate::backend::{Device, Placement};
use crate::error::Result;
use crate::model::Model;
use crate::runtime::Cancel;
use crate::text::{Instance, Labels, Prediction};

/// Something that scores bags. Any number of threads may share it.
#[non_exhaustive]
pub enum Engine {
    /// HFMRE.
    Model(Model),
}

impl Engine {
    /// Opens a model folder.
    pub fn open(path: impl AsRef<Path>, device: Device) -> Result<Self> {
        Model::open(path, device).map(Self::Model)
    }

    /// Scores each bag, or each lone [`Instance`]. A bad item gets its own error, and the rest are
    /// answered.
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        match self {
            Self::Model(model) => model.score(bags, cancel),
        }
    }

    /// The labels that it has now.
    pub fn labels(&self) -> Result<Arc<Labels>> {
        match self {
            Self::Model(model) => Ok(Arc::clone(model.labels())),
        }
    }

    /// Where it runs, and why.
    pub fn placement(&self) -> Placement {
        match self {
            Self::Model(model) => model.placement().clone(),
        }
    }

    /// The model, for what only a model does.
    pub fn model(&self) -> Result<&Model> {
        match self {
            Self::Model(model) => Ok(model),
        }
    }
}
