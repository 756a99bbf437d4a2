//! Opening and closing an index file without disturbing the host's locks on it.
//!
//! Closing any descriptor of a file drops every POSIX lock that the process holds on that file,
//! such as those of the host's own SQLite. So descriptors are kept for reuse, and closed only once
//! no handle uses the file and nobody has a lock on it.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use parking_lot::Mutex;

use super::range_locks;
use crate::runtime::PerProcess;

static OPEN_FILES: PerProcess<Mutex<Vec<OpenFile>>> = PerProcess::new();

/// What a file is under any of its names.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::of(&path.metadata()?))
    }

    fn of(file: &Metadata) -> Self {
        Self { device: file.dev(), inode: file.ino() }
    }
}

struct OpenFile {
    id: FileId,
    users: usize,
    /// Each with whether it can write.
    idle: Vec<(File, bool)>,
}

/// While one exists, no descriptor of its file is closed.
pub(super) struct InUse(FileId);

impl InUse {
    pub fn new(id: FileId) -> Self {
        with_entry(id, |file| file.users += 1);
        Self(id)
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        with_entry(self.0, |file| file.users -= 1);
        let is_locked = |(file, _): &_| range_locks::is_locked(file).unwrap_or(false);
        let is_needed = |file: &OpenFile| file.users > 0 || file.idle.iter().any(is_locked);
        OPEN_FILES.get().lock().retain(is_needed);
    }
}

/// An open file that no other connection is using, so that its locks are its own.
pub(super) struct Descriptor {
    file: Option<File>,
    pub writable: bool,
    in_use: InUse,
}

impl Descriptor {
    /// For writing too, unless the file is protected.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::open_as(path, true).or_else(|_| Self::open_as(path, false))
    }

    pub fn file(&self) -> &File {
        self.file.as_ref().expect("taken only when dropped")
    }

    pub fn id(&self) -> FileId {
        self.in_use.0
    }

    fn open_as(path: &Path, writable: bool) -> io::Result<Self> {
        let named = InUse::new(FileId::at(path)?);
        let idle = with_entry(named.0, |file| {
            let found = file.idle.iter().position(|(_, can_write)| *can_write == writable)?;
            Some(file.idle.swap_remove(found).0)
        });
        let mut file = match idle {
            Some(file) => file,
            None => File::options().read(true).write(writable).open(path)?,
        };
        // In a host that closed its standard streams, whatever it prints would land in the index.
        if file.as_raw_fd() <= libc::STDERR_FILENO {
            file = file.try_clone()?;
        }
        let in_use = InUse::new(FileId::of(&file.metadata()?));
        Ok(Self { file: Some(file), writable, in_use })
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        let idle = self.file.take().map(|file| (file, self.writable));
        with_entry(self.id(), |file| file.idle.extend(idle));
    }
}

fn with_entry<T>(id: FileId, act: impl FnOnce(&mut OpenFile) -> T) -> T {
    let mut files = OPEN_FILES.get().lock();
    let position = files.iter().position(|file| file.id == id).unwrap_or_else(|| {
        files.push(OpenFile { id, users: 0, idle: Vec::new() });
        files.len() - 1
    });
    act(&mut files[position])
}
