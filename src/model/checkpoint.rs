//! The model folder: a manifest, a tokenizer and the weights.

use std::path::Path;

use super::files::read_json;
use super::tensors::{self, TensorFile, WEIGHTS};
use super::vocabulary::Vocabulary;
use super::{Manifest, layout};
use crate::backend::{EncoderSpec, Slot, Tensor};
use crate::error::{Error, Result, ensure};
use crate::heads::hfmre::Weights;

pub(crate) const MANIFEST: &str = "manifest.json";

#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub manifest: Manifest,
    pub vocabulary: Vocabulary,
    pub weights: Weights<Tensor>,
}

impl Checkpoint {
    pub fn read(folder: &Path) -> Result<Self> {
        folder.read_dir().map_err(|cause| Error::io(folder, cause))?;
        ensure!(
            folder.join(MANIFEST).exists(),
            Damaged,
            "{}: no {MANIFEST}, so this is not a trained model (`relata train` makes one from an encoder)",
            folder.display()
        );
        ensure!(
            !is_joint(folder),
            Unsupported,
            "{}: this is a joint model, and an HFMRE model is needed",
            folder.display()
        );
        ensure!(
            !is_described(folder),
            Unsupported,
            "{}: described relations cannot be trained; `relata label --engine` makes data from them",
            folder.display()
        );
        let manifest = Manifest::read(&folder.join(MANIFEST))?;
        let (vocabulary, weights) =
            read_parts(folder, &manifest.encoder, |read| layout(&manifest).map(read))?;
        Ok(Self { manifest, vocabulary, weights })
    }

    pub fn files(&self) -> Result<ModelFiles> {
        let Self { manifest, vocabulary, weights } = self;
        model_files(manifest.to_json(), vocabulary, &layout(manifest).list(), &weights.list())
    }
}

/// Whether the folder says that it holds a joint model.
pub fn is_joint(folder: &Path) -> bool {
    has_head(folder, "joint")
}

pub(crate) fn is_described(folder: &Path) -> bool {
    has_head(folder, "entailment")
}

fn has_head(folder: &Path, head: &str) -> bool {
    read_json(&folder.join(MANIFEST)).is_ok_and(|manifest| manifest["head"] == head)
}

/// The tokenizer of a model with any head, and the tensors that `weights` asks for.
pub(super) fn read_parts<W: Send>(
    folder: &Path,
    encoder: &EncoderSpec,
    weights: impl FnOnce(&mut dyn FnMut(&Slot) -> Tensor) -> W + Send,
) -> Result<(Vocabulary, W)> {
    let (vocabulary, weights) = rayon::join(
        || Vocabulary::read(folder, encoder.vocabulary),
        || TensorFile::open(&folder.join(WEIGHTS))?.read_all(weights),
    );
    Ok((vocabulary?, weights?))
}

/// The name and the content of each file of a model's folder.
pub(crate) type ModelFiles = [(&'static str, Vec<u8>); 3];

pub(super) fn model_files(
    manifest: String,
    vocabulary: &Vocabulary,
    layout: &[&Slot],
    weights: &[&Tensor],
) -> Result<ModelFiles> {
    Ok([
        (WEIGHTS, tensors::to_bytes(layout, weights)),
        (Vocabulary::FILE, vocabulary.to_json()?.into_bytes()),
        (MANIFEST, manifest.into_bytes()),
    ])
}
