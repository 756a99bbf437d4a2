//! `manifest.json`: everything about a model but its weights and its vocabulary.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::{damaged, read_json};
use super::int8_check::Int8Check;
use super::vocabulary::Tokenization;
use crate::backend::EncoderSpec;
use crate::error::{Result, ensure};
use crate::heads::hfmre::{Classifier, Fusion, Pooling, Settings, is_default};
use crate::metrics::Thresholds;
use crate::text::{Labels, Schema};

/// The version of the model folder that holds an HFMRE model.
pub const FORMAT_VERSION: u32 = 1;

pub(super) const FORMAT: &str = "relata-model";

/// The six markers, and a token for each entity.
const MIN_WINDOW: usize = 8;

/// A model's settings, as stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Manifest {
    /// The labels, in the order of the relation queries.
    pub labels: Vec<String>,
    /// The one that means "no relation".
    pub negative: Option<String>,
    /// The encoder's size.
    pub encoder: EncoderSpec,
    /// The tokens put around the text and its entities.
    pub markers: Markers,
    /// The most tokens of a sentence, markers included.
    pub window: usize,
    /// How the text around the markers becomes tokens.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tokenization: Tokenization,
    /// Which hidden states make a sentence's vector.
    pub pooling: Pooling,
    /// `None` for a model trained on single sentences.
    pub fusion: Option<Fusion>,
    /// What turns logits into scores.
    #[serde(default, skip_serializing_if = "is_default")]
    pub classifier: Classifier,
    /// The entity types and the order that training saw.
    #[serde(default)]
    pub schema: Schema,
    /// Fitted on the held-out examples, if there were enough.
    pub thresholds: Option<Thresholds>,
    /// What `train` saw and chose; `None` for a model from elsewhere.
    pub training: Option<Training>,
    /// How it fared in int8. One that was never checked runs in f32 by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub int8: Option<Int8Check>,
}

/// Token ids. They are put in by role, so no text can pass for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Markers {
    /// Before and after the whole text: BERT's `[CLS]` and `[SEP]`.
    pub text: [u32; 2],
    /// Before and after the head.
    pub head: [u32; 2],
    /// Before and after the tail.
    pub tail: [u32; 2],
}

/// A record of a training run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Training {
    /// The bags that were learned from.
    pub examples: usize,
    /// The bags that were held out to pick the epoch.
    pub validation_examples: usize,

    /// The seed of all randomness.
    pub seed: u64,
    /// The encoder's peak learning rate.
    pub rate: f32,
    /// Bags in a step.
    pub batch: usize,
    /// The epochs that were run.
    pub epochs: usize,
    /// The epoch whose weights were kept, from 1.
    pub best_epoch: usize,
    /// Its AUC on the held-out bags.
    pub validation_auc: Option<f64>,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    manifest: &'a T,
}

/// Reads a manifest of this format `version`.
pub(super) fn from_versioned<T: DeserializeOwned>(path: &Path, version: u32) -> Result<T> {
    let (mut json, name) = (read_json(path)?, path.display());
    let mut take =
        |key| json.as_object_mut().and_then(|fields| fields.remove(key)).unwrap_or_default();
    ensure!(take("format") == FORMAT, Damaged, "{name}: `format` is not {FORMAT:?}");
    let found = take("version");
    ensure!(
        found == version,
        Unsupported,
        "{name}: format version {found}; this release reads such a model at version {version}"
    );
    serde_json::from_value(json).map_err(|cause| damaged(cause).within(name))
}

pub(super) fn to_versioned(manifest: &impl Serialize, version: u32) -> String {
    let versioned = Versioned { format: FORMAT, version, manifest };
    serde_json::to_string_pretty(&versioned).expect("plain data") + "\n"
}

impl Manifest {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let manifest: Self = from_versioned(path, FORMAT_VERSION)?;
        manifest.check().map_err(|error| damaged(error).within(path.display()))?;
        ensure!(!manifest.labels.is_empty(), Damaged, "{}: there are no labels", path.display());
        Ok(manifest)
    }

    pub(crate) fn to_json(&self) -> String {
        to_versioned(self, FORMAT_VERSION)
    }

    pub(crate) fn head(&self) -> Settings {
        Settings { pooling: self.pooling, fusion: self.fusion, classifier: self.classifier }
    }

    pub(crate) fn label_set(&self) -> Result<Labels> {
        Labels::new(self.labels.clone(), self.negative.as_deref())
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { encoder, markers, window, .. } = self;
        encoder.check()?;
        self.label_set()?;
        ensure!(
            (MIN_WINDOW..=encoder.positions).contains(window),
            InvalidArgument,
            "the window is {window} tokens; this encoder takes {MIN_WINDOW} to {}",
            encoder.positions
        );
        for id in [markers.text, markers.head, markers.tail].concat() {
            ensure!(
                (id as usize) < encoder.vocabulary,
                InvalidArgument,
                "marker {id} is past the vocabulary"
            );
        }
        self.fusion.map_or(Ok(()), Fusion::check)
    }
}
