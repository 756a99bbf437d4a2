//! Putting a model's folder in place, so that no failure loses the new model or the earlier one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, RenameFlags, StatxAttributes, StatxFlags, renameat_with, statx};
use rustix::io::Errno;
use tempfile::TempDir;

use super::checkpoint::{MANIFEST, ModelFiles};
use super::files::read_json;
use super::manifest::FORMAT;
use super::tensors::WEIGHTS;
use super::vocabulary::Vocabulary;
use crate::error::{Error, Result, ensure, error};

const MODEL_FILES: [&str; 4] = [MANIFEST, WEIGHTS, Vocabulary::FILE, "vocab.txt"];

/// A place where a model may be written: nothing, an empty folder, or a model and nothing else.
pub(crate) struct Destination(PathBuf);

impl Destination {
    /// Finds out now, not after hours of training, whether `folder` will do.
    pub fn new(folder: &Path) -> Result<Self> {
        let whole = folder.canonicalize().or_else(|_| std::path::absolute(folder));
        let destination = Self(whole.map_err(|cause| Error::io(folder, cause))?);
        check_replaceable(&destination.0)?;
        ensure!(
            !is_mount_point(&destination.0),
            InvalidArgument,
            "{}: a mount point cannot be replaced; choose a folder inside it",
            folder.display()
        );
        destination.recover()?;
        destination.staging()?;
        Ok(destination)
    }

    /// Writes beside the destination and then renames, so no reader sees half a model.
    pub fn write(&self, files: ModelFiles) -> Result<()> {
        let staging = self.stage(&files)?;
        let moved = check_replaceable(&self.0).and_then(|()| {
            self.replace_with(staging.path()).map_err(|cause| Error::io(&self.0, cause))
        });
        moved.map_err(|error| {
            error.advising(format_args!("the new model is in {}", staging.keep().display()))
        })?;
        sync(self.parent()).map_err(|cause| Error::io(self.parent(), cause))?;
        self.recover()
    }

    /// Writes them to a temporary folder beside the destination.
    pub(super) fn stage(&self, files: &ModelFiles) -> Result<TempDir> {
        let staging = self.staging()?;
        for (name, bytes) in files {
            let written = File::create(staging.path().join(name))
                .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
            written.map_err(|cause| Error::io(&self.0.join(name), cause))?;
        }
        Ok(staging)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn parent(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    /// Where the earlier model waits while the new one takes its name.
    fn aside(&self) -> PathBuf {
        self.0.with_added_extension("relata-old")
    }

    fn staging(&self) -> Result<TempDir> {
        fs::create_dir_all(self.parent())
            .and_then(|()| TempDir::with_prefix_in(".relata-new-", self.parent()))
            .map_err(|cause| Error::io(self.parent(), cause))
    }

    fn replace_with(&self, staging: &Path) -> io::Result<()> {
        sync(staging)?;
        if !self.0.join(MANIFEST).exists() {
            return fs::rename(staging, &self.0);
        }
        match renameat_with(CWD, staging, CWD, &self.0, RenameFlags::EXCHANGE) {
            // NFS and many FUSE file systems cannot swap two folders in one step.
            Err(Errno::INVAL | Errno::NOSYS | Errno::OPNOTSUPP) => {
                self.replace_in_two_steps(staging)
            }
            swapped => Ok(swapped?),
        }
    }

    fn replace_in_two_steps(&self, staging: &Path) -> io::Result<()> {
        fs::rename(&self.0, self.aside())?;
        fs::rename(staging, &self.0).inspect_err(|_| drop(fs::rename(self.aside(), &self.0)))
    }

    /// A model that was set aside goes back if nothing took its name, and is otherwise deleted.
    fn recover(&self) -> Result<()> {
        let aside = self.aside();
        if !aside.exists() {
            return Ok(());
        }
        check_replaceable(&aside)?;
        // It leaves its name before it is deleted, so a kill cannot leave half a model there.
        let discarded = self.0.join(MANIFEST).exists().then(|| self.staging()).transpose()?;
        fs::rename(&aside, discarded.as_ref().map_or(self.path(), TempDir::path))
            .map_err(|cause| Error::io(&aside, cause))
    }
}

/// Many programs write a `manifest.json`, so its name alone proves nothing.
pub(crate) fn has_our_manifest(folder: &Path) -> bool {
    read_json(&folder.join(MANIFEST)).is_ok_and(|json| json["format"] == FORMAT)
}

/// Refuses a folder that holds anything but a model of ours.
fn check_replaceable(folder: &Path) -> Result<()> {
    let names: Vec<OsString> = match folder.read_dir() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
        listing => listing
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect())
            .map_err(|cause| Error::io(folder, cause))?,
    };
    let is_a_model = has_our_manifest(folder);
    let is_ours = |name: &&OsString| {
        is_a_model && MODEL_FILES.iter().any(|ours| *name == ours) && folder.join(name).is_file()
    };
    match names.iter().filter(|name| !is_ours(name)).min() {
        None => Ok(()),
        Some(name) => Err(error!(
            InvalidArgument,
            "{}: the folder holds files that are not a model's, such as {}; choose another",
            folder.display(),
            name.display()
        )),
    }
}

fn is_mount_point(folder: &Path) -> bool {
    statx(CWD, folder, AtFlags::empty(), StatxFlags::empty())
        .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

fn sync(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
