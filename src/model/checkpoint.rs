//! The model folder: a manifest, a tokenizer and the weights.

use std::path::Path;

use super::tensors::{self, TensorFile, WEIGHTS};
use super::vocabulary::Vocabulary;
use super::{Manifest, layout};
use crate::backend::Tensor;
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
        let manifest = Manifest::read(&folder.join(MANIFEST))?;
        let (vocabulary, weights) = rayon::join(
            || Vocabulary::read(folder, manifest.encoder.vocabulary),
            || {
                TensorFile::open(&folder.join(WEIGHTS))?
                    .read_all(|read| layout(&manifest).map(read))
            },
        );
        Ok(Self { vocabulary: vocabulary?, weights: weights?, manifest })
    }

    /// The name and the content of each file of its folder.
    pub(super) fn files(&self) -> Result<[(&'static str, Vec<u8>); 3]> {
        Ok([
            (WEIGHTS, tensors::to_bytes(&layout(&self.manifest).list(), &self.weights.list())),
            (Vocabulary::FILE, self.vocabulary.to_json()?.into_bytes()),
            (MANIFEST, self.manifest.to_json().into_bytes()),
        ])
    }
}
