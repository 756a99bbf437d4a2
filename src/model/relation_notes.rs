//! What a manifest can say about each of its relations.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::heads::hfmre::is_default;

/// What a model's maker says of one relation. Every part is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RelationNote {
    /// Words that give its direction, such as `{head} was founded by {tail}`.
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The share of the model's facts that were right, from 0 to 1.
    #[serde(skip_serializing_if = "is_default")]
    pub precision: Option<f64>,
    /// The share of the true facts that it found.
    #[serde(skip_serializing_if = "is_default")]
    pub recall: Option<f64>,
    /// The number of true facts that those two were measured on.
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Option<usize>,
    /// `Some(false)` withholds the relation, unless the caller gives a threshold or names it.
    #[serde(skip_serializing_if = "is_default")]
    pub accepted: Option<bool>,
}

/// By the relation's name.
pub type RelationNotes = BTreeMap<String, RelationNote>;

impl RelationNote {
    /// Whether the model does not accept it by default.
    pub fn is_withheld(&self) -> bool {
        self.accepted == Some(false)
    }

    /// What still holds after further training. The figures were another model's, and a relation
    /// that `was_taught` again deserves a fresh start.
    pub(crate) fn outlive_training(&mut self, was_taught: bool) {
        let accepted = self.accepted.filter(|_| !was_taught);
        *self = Self { description: self.description.take(), accepted, ..Self::default() };
    }
}

pub(super) fn check(notes: &RelationNotes, labels: &[String]) -> Result<()> {
    for (name, RelationNote { precision, recall, .. }) in notes {
        ensure!(
            labels.contains(name),
            InvalidArgument,
            "`relations` has {name:?}, which is no label"
        );
        ensure!(
            precision.iter().chain(recall).all(|share| (0.0..=1.0).contains(share)),
            InvalidArgument,
            "the precision and recall of {name:?} must be from 0 to 1"
        );
    }
    Ok(())
}
