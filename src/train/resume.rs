//! The checkpoint of an unfinished run, in the folder `OUT.checkpoint`.
//!
//! It is a model folder whose weights file also holds the optimiser's moments, the best epoch's
//! weights and the history. One rename replaces all of that, on any file system.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::history::History;
use crate::backend::{Slot, Tensor};
use crate::error::{Error, Result, ensure, error};
use crate::model::{
    LazyTensor, MANIFEST, TensorFile, Vocabulary, WEIGHTS, has_our_manifest, write_tensors,
};

/// The manifest comes first and goes last, since it shows whose the others are.
const FILES: [&str; 3] = [MANIFEST, Vocabulary::FILE, WEIGHTS];

/// Where the next weights file is written.
const PARTIAL: &str = ".relata-partial";

/// What leads the names of each set of tensors: the weights, two moments and the best weights.
const PREFIXES: [&str; 4] = ["", "first.", "second.", "best."];

/// Gives one tensor of a set, by its place in the layout.
pub(super) type Set<'a> = &'a dyn Fn(usize) -> Result<Tensor>;

pub(super) struct Resume<'a> {
    pub folder: PathBuf,
    /// A hash of the starting weights, the data and the settings.
    run: String,
    /// As JSON.
    manifest: String,
    vocabulary: &'a Vocabulary,
    slots: Vec<Slot>,
}

/// A checkpoint that was found.
pub(super) struct Saved<'a> {
    pub history: History,
    file: TensorFile,
    slots: &'a [Slot],
}

impl<'a> Resume<'a> {
    /// Refuses a checkpoint's folder in which saving would overwrite someone else's files.
    pub fn check_folder(out: &Path) -> Result<()> {
        let folder = folder_of(out);
        let is_unused = !folder.is_file() && !FILES.iter().any(|name| folder.join(name).exists());
        ensure!(
            is_unused || has_our_manifest(&folder),
            InvalidArgument,
            "{}: the run's checkpoint goes here, and this is not one; move it, or choose another \
             place for the model",
            folder.display()
        );
        Ok(())
    }

    pub fn new(
        out: &Path,
        run: u128,
        manifest: String,
        vocabulary: &'a Vocabulary,
        layout: &[&Slot],
    ) -> Self {
        let (folder, run) = (folder_of(out), format!("{run:032x}"));
        Self { folder, run, manifest, vocabulary, slots: layout.iter().copied().cloned().collect() }
    }

    /// This run's checkpoint, if there is one. Another run's is an error, so that it is not lost.
    pub fn find(&self) -> Result<Option<Saved<'_>>> {
        let path = self.folder.join(WEIGHTS);
        if !path.exists() {
            return Ok(None);
        }
        let file = TensorFile::open(&path)?;
        ensure!(
            file.note("run") == Some(&self.run),
            InvalidArgument,
            "{} is from a run with other data or settings; repeat that run to finish it, or move or \
             delete the folder",
            self.folder.display()
        );
        let history = serde_json::from_str(file.note("history").unwrap_or_default())
            .map_err(|cause| error!(Damaged, "{}: {cause}", path.display()))?;
        Ok(Some(Saved { history, file, slots: &self.slots }))
    }

    /// `sets` are in the order of [`PREFIXES`], and the last may be missing.
    pub fn save(&self, history: &History, sets: &[Set]) -> Result<()> {
        // The writer cannot be stopped, so after a failure it gets zeros, and its file is not used.
        let failure = &OnceCell::new();
        let or_zeros = move |slot: &Slot, tensor: Result<Tensor>| {
            tensor.unwrap_or_else(|cause| {
                failure.get_or_init(|| cause);
                Tensor::zeros(1, slot.shape.iter().product())
            })
        };
        let tensors = sets.iter().zip(PREFIXES).flat_map(|(&set, prefix)| {
            self.slots.iter().enumerate().map(move |(at, slot)| LazyTensor {
                slot: prefixed(prefix, slot),
                values: Box::new(move || or_zeros(slot, set(at))),
            })
        });
        let history = serde_json::to_string(history).expect("plain data");
        let notes = HashMap::from([("run".into(), self.run.clone()), ("history".into(), history)]);
        let (partial, tokenizer) = (self.folder.join(PARTIAL), self.vocabulary.to_json()?);
        let write = || {
            remove(fs::remove_dir_all(&partial))?;
            fs::create_dir_all(&partial)?;
            fs::write(partial.join(MANIFEST), &self.manifest)?;
            fs::write(partial.join(Vocabulary::FILE), tokenizer)?;
            write_tensors(&partial.join(WEIGHTS), tensors, notes)?;
            if failure.get().is_some() {
                return fs::remove_dir_all(&partial);
            }
            for name in FILES {
                File::open(partial.join(name))?.sync_all()?;
                fs::rename(partial.join(name), self.folder.join(name))?;
            }
            fs::remove_dir(&partial)?;
            File::open(&self.folder)?.sync_all()
        };
        let written = write().map_err(|cause| Error::io(&self.folder, cause));
        failure.get().cloned().map_or(written, Err)
    }

    /// Removes our own files, and the folder if that leaves it empty.
    pub fn discard(&self) -> Result<()> {
        let discard = || {
            remove(fs::remove_dir_all(self.folder.join(PARTIAL)))?;
            for name in FILES.into_iter().rev() {
                remove(fs::remove_file(self.folder.join(name)))?;
            }
            remove(fs::remove_dir(&self.folder))
        };
        discard().map_err(|cause| Error::io(&self.folder, cause))
    }
}

impl Saved<'_> {
    /// One tensor of the set numbered as in [`Resume::save`].
    pub fn tensor(&self, set: usize, at: usize) -> Result<Tensor> {
        self.file.read_all(|read| read(&prefixed(PREFIXES[set], &self.slots[at])))
    }
}

fn folder_of(out: &Path) -> PathBuf {
    out.with_added_extension("checkpoint")
}

fn prefixed(prefix: &str, Slot { name, shape }: &Slot) -> Slot {
    Slot { name: format!("{prefix}{name}"), shape: shape.clone() }
}

fn remove(outcome: io::Result<()>) -> io::Result<()> {
    use io::ErrorKind::{DirectoryNotEmpty, NotFound};
    outcome.or_else(|cause| match cause.kind() {
        NotFound | DirectoryNotEmpty => Ok(()),
        _ => Err(cause),
    })
}
