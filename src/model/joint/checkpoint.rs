//! A joint model's folder.

use std::path::Path;

use super::manifest::JointManifest;
use crate::backend::Tensor;
use crate::error::Result;
use crate::heads::joint::Weights;
use crate::model::checkpoint::{MANIFEST, ModelFiles, model_files, read_parts};
use crate::model::vocabulary::Vocabulary;

#[derive(Clone)]
pub(crate) struct JointCheckpoint {
    pub manifest: JointManifest,
    pub vocabulary: Vocabulary,
    pub weights: Weights<Tensor>,
}

impl JointCheckpoint {
    pub fn read(folder: &Path) -> Result<Self> {
        let manifest = JointManifest::read(&folder.join(MANIFEST))?;
        let (vocabulary, weights) =
            read_parts(folder, &manifest.encoder, |read| manifest.layout().map(read))?;
        Ok(Self { manifest, vocabulary, weights })
    }

    pub fn files(&self) -> Result<ModelFiles> {
        let Self { manifest, vocabulary, weights } = self;
        model_files(manifest.to_json(), vocabulary, &manifest.layout().list(), &weights.list())
    }
}
