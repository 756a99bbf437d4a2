//! A model with any head, as an engine and a cascade see it.

use std::path::Path;
use std::sync::Arc;

use super::described::Described;
use super::options::OpenOptions;
use super::shared_joint::SharedJoint;
use super::shared_model::SharedModel;
use crate::backend::Placement;
use crate::error::{Result, ensure};
use crate::metrics::Thresholds;
use crate::model::{Int8Check, RelationNote, is_described, is_joint};
use crate::runtime::Cancel;
use crate::text::{Instance, Labels, Prediction, Schema};

#[allow(clippy::large_enum_variant, reason = "an engine has one, behind an Arc")]
pub(super) enum AnyModel {
    Hfmre(SharedModel),
    Joint(SharedJoint),
    Described(Described),
}

impl AnyModel {
    pub fn open(folder: &Path, options: &OpenOptions) -> Result<Self> {
        ensure!(options.max_calls > 0, InvalidArgument, "the queue must have room for one call");
        match is_joint(folder) {
            true => SharedJoint::open(folder, options).map(Self::Joint),
            false if is_described(folder) => Described::open(folder, options).map(Self::Described),
            false => SharedModel::open(folder, options).map(Self::Hfmre),
        }
    }

    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]>],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let bags = Vec::from_iter(bags.iter().map(AsRef::as_ref));
        match self {
            Self::Hfmre(shared) => shared.score(&bags, cancel),
            Self::Joint(shared) => shared.score(&bags, cancel),
            Self::Described(described) => described.score(&bags, cancel),
        }
    }

    pub fn labels(&self) -> &Arc<Labels> {
        match self {
            Self::Hfmre(shared) => shared.model.labels(),
            Self::Joint(shared) => shared.model.labels(),
            Self::Described(described) => &described.relations.labels,
        }
    }

    pub fn schema(&self) -> &Schema {
        match self {
            Self::Hfmre(shared) => &shared.model.manifest().schema,
            Self::Joint(shared) => &shared.model.manifest().schema,
            Self::Described(described) => &described.relations.schema,
        }
    }

    pub fn thresholds(&self) -> Option<&Thresholds> {
        match self {
            Self::Hfmre(shared) => shared.model.manifest().thresholds.as_ref(),
            Self::Joint(shared) => shared.model.manifest().thresholds.as_ref(),
            Self::Described(described) => described.thresholds.as_ref(),
        }
    }

    pub fn int8_check(&self) -> Option<Int8Check> {
        match self {
            Self::Hfmre(shared) => shared.model.manifest().int8,
            Self::Joint(shared) => shared.model.manifest().int8,
            Self::Described(described) => described.model.manifest.int8,
        }
    }

    pub fn note(&self, relation: &str) -> Option<&RelationNote> {
        let Self::Joint(shared) = self else { return None };
        shared.model.manifest().relations.get(relation)
    }

    pub fn placement(&self) -> &Placement {
        match self {
            Self::Hfmre(shared) => shared.model.placement(),
            Self::Joint(shared) => shared.model.placement(),
            Self::Described(described) => &described.model.placement,
        }
    }
}
