//! An instance's features, for code that compares instances with each other and not with an index.

use super::description::{Description, check};
use super::feature::Part;
use crate::error::Result;
use crate::index::settings::FeatureSet;
use crate::text::Instance;

/// What an index with the default features sees of an instance.
pub(crate) struct Outline {
    /// Equal for instances that such an index can tell apart only by their entity types.
    pub wording: u64,
    pub features: Box<[OutlineFeature]>,
}

#[derive(Clone, Copy)]
pub(crate) struct OutlineFeature {
    pub hash: u32,
    /// What it counts for before any label is seen, from 1 to 8.
    pub salience: u8,
    /// Whether it is of an entity's own words.
    pub is_name: bool,
    /// Whether it is of a word outside the entities that is not likely to name their relation.
    pub is_context: bool,
}

impl Outline {
    /// Refuses an instance that an index would refuse.
    pub fn of(instance: &Instance) -> Result<Self> {
        check(instance)?;
        let Description { identity, features, .. } = Description::new(instance, FeatureSet::Rich);
        let features = features.iter().map(|feature| OutlineFeature {
            hash: feature.0,
            salience: feature.salience() as u8,
            is_name: feature.part() == Part::Name,
            is_context: feature.part() == Part::Context,
        });
        Ok(Self { wording: identity.wording, features: features.collect() })
    }
}
