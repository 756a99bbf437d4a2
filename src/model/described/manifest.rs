//! A described engine's `manifest.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::backend::EncoderSpec;
use crate::error::{Result, ensure};
use crate::heads::entailment::Activation;
use crate::metrics::Thresholds;
use crate::model::files::damaged;
use crate::model::int8_check::Int8Check;
use crate::model::manifest::{from_versioned, to_versioned};
use crate::text::Description;

const FORMAT_VERSION: u32 = 2;

const MIN_WINDOW: usize = 32;
const MAX_CLASSES: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "head", rename = "entailment")]
pub(crate) struct DescribedManifest {
    pub descriptions: Vec<Description>,
    pub encoder: EncoderSpec,
    /// The token ids before the premise and after the hypothesis.
    pub frame: [u32; 2],
    /// Those between the two.
    pub separator: Vec<u32>,
    /// The most tokens of a premise and a hypothesis together.
    pub window: usize,
    pub activation: Activation,
    pub classes: usize,
    /// The class that says that the hypothesis follows.
    pub entailment: usize,
    pub thresholds: Option<Thresholds>,
    #[serde(default)]
    pub int8: Option<Int8Check>,
}

impl DescribedManifest {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let manifest: Self = from_versioned(path, FORMAT_VERSION)?;
        manifest.check().map_err(|error| damaged(error).within(path.display()))?;
        Ok(manifest)
    }

    pub(super) fn to_json(&self) -> String {
        to_versioned(self, FORMAT_VERSION)
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { encoder, frame, separator, window, classes, entailment, .. } = self;
        encoder.check()?;
        ensure!(
            (MIN_WINDOW..=encoder.positions).contains(window),
            Unsupported,
            "the window is {window} tokens; it must be from {MIN_WINDOW} to the encoder's {}",
            encoder.positions
        );
        ensure!(
            (2..=MAX_CLASSES).contains(classes) && entailment < classes,
            Unsupported,
            "entailment is class {entailment} of {classes}; a model has 2 to {MAX_CLASSES}"
        );
        let is_known = |&id: &u32| (id as usize) < encoder.vocabulary;
        ensure!(
            separator.len() <= 2 && frame.iter().chain(separator).all(is_known),
            InvalidArgument,
            "`frame` or `separator` does not fit the encoder"
        );
        Ok(())
    }
}
