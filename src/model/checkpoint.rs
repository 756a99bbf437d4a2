//! The model folder: a manifest, a tokenizer and the weights.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;
use tempfile::TempDir;

use super::tensors::{self, TensorFile, WEIGHTS};
use super::vocabulary::Vocabulary;
use super::{Manifest, layout};
use crate::backend::Tensor;
use crate::error::{Error, Result, ensure, error};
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
}

/// A place where a model may be written: nothing, an empty folder, or a model and nothing else.
pub(crate) struct Destination(PathBuf);

impl Destination {
    /// Finds out now, not after hours of training, whether `folder` will do.
    pub fn new(folder: &Path) -> Result<Self> {
        let whole = folder.canonicalize().or_else(|_| std::path::absolute(folder));
        let destination = Self(whole.map_err(|cause| Error::io(folder, cause))?);
        destination.check_replaceable()?;
        destination.staging()?;
        Ok(destination)
    }

    /// Writes beside the destination and then renames, so a crash leaves the old model or the new.
    pub fn write(&self, Checkpoint { manifest, vocabulary, weights }: &Checkpoint) -> Result<()> {
        let staging = self.staging()?;
        for (name, bytes) in [
            (WEIGHTS, tensors::to_bytes(&layout(manifest).list(), &weights.list())),
            (Vocabulary::FILE, vocabulary.to_json()?.into_bytes()),
            (MANIFEST, manifest.to_json().into_bytes()),
        ] {
            let written = File::create(staging.path().join(name))
                .and_then(|mut file| file.write_all(&bytes).and_then(|()| file.sync_all()));
            written.map_err(|cause| Error::io(&self.0.join(name), cause))?;
        }
        let moved = self.check_replaceable().and_then(|()| {
            self.replace_with(staging.path()).map_err(|cause| Error::io(&self.0, cause))
        });
        moved.map_err(|error| {
            error!(Io, "{error}; the new model is in {}", staging.keep().display())
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn parent(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    fn staging(&self) -> Result<TempDir> {
        fs::create_dir_all(self.parent())
            .and_then(|()| TempDir::with_prefix_in(".relata-", self.parent()))
            .map_err(|cause| Error::io(self.parent(), cause))
    }

    fn check_replaceable(&self) -> Result<()> {
        let names: Vec<_> = match self.0.read_dir() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            listing => listing
                .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect())
                .map_err(|cause| Error::io(&self.0, cause))?,
        };
        let only_a_model = names.iter().any(|name| name == MANIFEST)
            && names
                .iter()
                .all(|name| [MANIFEST, WEIGHTS, Vocabulary::FILE].iter().any(|ours| name == ours));
        ensure!(
            names.is_empty() || only_a_model,
            InvalidArgument,
            "{}: the folder holds files that are not a model's; choose another",
            self.0.display()
        );
        Ok(())
    }

    /// Afterwards `staging` holds the old model, or is gone.
    fn replace_with(&self, staging: &Path) -> io::Result<()> {
        File::open(staging)?.sync_all()?;
        if !self.0.join(MANIFEST).exists() {
            fs::rename(staging, &self.0)?;
        } else {
            renameat_with(CWD, staging, CWD, &self.0, RenameFlags::EXCHANGE).map_err(|cause| {
                match cause {
                    Errno::INVAL => {
                        io::Error::other("this file system cannot replace a folder in one step")
                    }
                    other => other.into(),
                }
            })?;
        }
        File::open(self.parent())?.sync_all()
    }
}
