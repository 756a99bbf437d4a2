//! A joint model's `manifest.json`.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::backend::{EncoderSpec, Slot};
use crate::error::{Result, ensure};
use crate::heads::joint::{Head, Sizes, Weights};
use crate::metrics::Thresholds;
use crate::model::files::damaged;
use crate::model::int8_check::Int8Check;
use crate::model::layout::encoder_layout;
use crate::model::manifest::{Training, from_versioned, to_versioned};
use crate::model::relation_notes::{self, RelationNotes};
use crate::text::{Labels, Schema};

/// The version of the model folder that holds a joint model.
pub const JOINT_FORMAT_VERSION: u32 = 2;

/// A token's type tells the encoder its word's shape, which an uncased one cannot see: none, all
/// capitals, a first capital, all small letters, or anything else.
pub(crate) const SHAPES: usize = 5;

const MAX_TYPES: usize = 1000;
const MIN_WINDOW: usize = 16;

/// A joint model's settings, as stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "head", rename = "joint")]
#[non_exhaustive]
pub struct JointManifest {
    /// The label that means "no relation", and then the relations.
    pub labels: Vec<String>,
    /// The entity types. An empty name stands for entities that had no type.
    pub types: Vec<String>,
    /// The encoder's size.
    pub encoder: EncoderSpec,
    /// The token ids before and after a window.
    pub frame: [u32; 2],
    /// The most tokens of a window.
    pub window: usize,
    /// The width of a pair's vector.
    pub width: usize,
    /// Whether it learnt from texts of several sentences. If not, a window is one sentence.
    pub across_sentences: bool,
    /// Whether it learnt of facts with a blank line between their mentions. If not, it finds none.
    #[serde(default)]
    pub across_paragraphs: bool,
    /// Whether it learnt which mentions are one entity. If not, those with the same text are.
    pub coreference: bool,
    /// Words that count as a mention only where no name of their type came before.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub pronouns: BTreeSet<String>,
    /// The entity types and the order that training saw.
    #[serde(default)]
    pub schema: Schema,
    /// Fitted on the held-out texts, if there were enough.
    pub thresholds: Option<Thresholds>,
    /// What `train` saw and chose.
    pub training: Option<Training>,
    /// How it fared in int8. One that was never checked runs in f32 by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub int8: Option<Int8Check>,
    /// What its maker says of each relation.
    #[serde(default, skip_serializing_if = "RelationNotes::is_empty")]
    pub relations: RelationNotes,
}

impl JointManifest {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let manifest: Self = from_versioned(path, JOINT_FORMAT_VERSION)?;
        manifest.check().map_err(|error| damaged(error).within(path.display()))?;
        Ok(manifest)
    }

    pub(crate) fn to_json(&self) -> String {
        to_versioned(self, JOINT_FORMAT_VERSION)
    }

    pub(crate) fn label_set(&self) -> Result<Labels> {
        Labels::new(self.labels.clone(), self.labels.first().map(String::as_str))
    }

    /// A label has the column of the same number. That of "no relation" is "the same entity".
    pub(crate) fn sizes(&self) -> Sizes {
        let (types, outputs) = (self.types.len(), self.labels.len());
        Sizes { hidden: self.encoder.hidden, width: self.width, types, outputs }
    }

    pub(crate) fn layout(&self) -> Weights<Slot> {
        Weights { encoder: encoder_layout(&self.encoder), head: Head::layout(self.sizes()) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { encoder, window, width, .. } = self;
        encoder.check()?;
        ensure!(!self.label_set()?.names().is_empty(), InvalidArgument, "there are no labels");
        let types = self.types.len();
        ensure!(
            (1..=MAX_TYPES).contains(&types),
            Limit,
            "{types} entity types; a model has 1 to {MAX_TYPES}"
        );
        ensure!(
            (MIN_WINDOW..=encoder.positions).contains(window),
            InvalidArgument,
            "the window is {window} tokens; this encoder takes {MIN_WINDOW} to {}",
            encoder.positions
        );
        ensure!(self.sizes().is_valid(), InvalidArgument, "a pair's vector cannot be {width} wide");
        ensure!(encoder.token_types == SHAPES, InvalidArgument, "type_vocab_size is not {SHAPES}");
        let is_known = |&id: &u32| (id as usize) < encoder.vocabulary;
        ensure!(self.frame.iter().all(is_known), InvalidArgument, "`frame` is past the vocabulary");
        relation_notes::check(&self.relations, &self.labels)
    }
}
