//! Making a model's folder a quarter of its size.

use std::path::Path;

use super::checkpoint::{Checkpoint, MANIFEST, ModelFiles, is_described, is_joint};
use super::described::DescribedCheckpoint;
use super::destination::Destination;
use super::files::read_json;
use super::int8_check::{Int8Check, Scores, share_changed};
use super::joint::JointCheckpoint;
use super::ready::locate;
use super::{compact_tensors, probes};
use crate::error::Result;
use crate::runtime::on_own_pool;
use crate::text::AnnotatedText;

/// What [`compact`] made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compacted {
    /// The size of the new folder's files.
    pub bytes: usize,
    /// The share of the facts that rounding the weights changed, counted as [`Int8Check::changed`] is.
    pub changed: f64,
    /// How the new model fares in int8, as its manifest records.
    pub int8: Int8Check,
}

/// Writes a copy of `model` at `out`, with its matrices stored in 8 bits. The copy opens wherever
/// the original does, and its manifest keeps every field.
///
/// Both are tried on the first of `texts`, or on built-in English sentences if there are none.
///
/// ```
/// use relata::{Device, Engine};
///
/// let out = tempfile::tempdir().unwrap();
/// let compacted = relata::model::compact("tests/fixtures/model-v2".as_ref(), &[], out.path())?;
/// assert!(compacted.bytes < 40_000);
/// assert!(Engine::open(out.path(), Device::Cpu)?.finds_entities());
/// # Ok::<(), relata::Error>(())
/// ```
pub fn compact(model: &Path, texts: &[AnnotatedText], out: &Path) -> Result<Compacted> {
    let (model, destination, probes) = (&locate(model)?, Destination::new(out)?, probes::texts());
    let texts = if texts.is_empty() { &probes } else { texts };
    on_own_pool(|| {
        let (mut files, before) = {
            let original = AnyCheckpoint::read(model)?;
            (original.files()?, original.scores(texts, false)?)
        };
        let [(_, weights), ..] = &mut files;
        *weights = compact_tensors::compact(weights);

        // What is tried is what a reader of the files will get.
        let rounded = AnyCheckpoint::read(destination.stage(&files)?.path())?;
        let after = rounded.scores(texts, false)?;
        let int8 = Int8Check::new(&after, &rounded.scores(texts, true)?);

        let mut manifest = read_json(&model.join(MANIFEST))?;
        manifest["int8"] = serde_json::json!(int8);
        let [.., (_, json)] = &mut files;
        *json = format!("{manifest:#}\n").into_bytes();
        let bytes = files.iter().map(|(_, content)| content.len()).sum();
        destination.write(files)?;
        Ok(Compacted { bytes, changed: share_changed(&before, &after), int8 })
    })
}

#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
enum AnyCheckpoint {
    Hfmre(Checkpoint),
    Joint(JointCheckpoint),
    Described(DescribedCheckpoint),
}

impl AnyCheckpoint {
    fn read(folder: &Path) -> Result<Self> {
        match is_joint(folder) {
            true => JointCheckpoint::read(folder).map(Self::Joint),
            false if is_described(folder) => DescribedCheckpoint::read(folder).map(Self::Described),
            false => Checkpoint::read(folder).map(Self::Hfmre),
        }
    }

    fn files(&self) -> Result<ModelFiles> {
        match self {
            Self::Hfmre(checkpoint) => checkpoint.files(),
            Self::Joint(checkpoint) => checkpoint.files(),
            Self::Described(checkpoint) => checkpoint.files(),
        }
    }

    fn scores(&self, texts: &[AnnotatedText], int8: bool) -> Result<Scores> {
        match self {
            Self::Hfmre(checkpoint) => checkpoint.scores(texts, int8),
            Self::Joint(checkpoint) => checkpoint.scores(texts.iter(), int8),
            Self::Described(checkpoint) => checkpoint.scores(texts, int8),
        }
    }
}
