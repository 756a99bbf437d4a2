//! The public handle: opening an index, and asking it.

mod writing;

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, RwLock};
use serde::Serialize;

use super::example::Example;
use super::memory::Memory;
use super::query::{Scorer, Search, Workspaces};
use super::settings::{Access, Settings};
use super::store::{self, Store, Texts, WriterLock};
use super::versions::Versions;
use crate::error::{Result, ensure, error};
use crate::metrics::Thresholds;
use crate::runtime::{Cancel, Owner, ProcessBound};
use crate::text::{Instance, Labels, Prediction, Schema};

/// The size of an index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Stored examples.
    pub examples: usize,
    /// Distinct sets of features among them.
    pub distinct: usize,
    /// Those that are corrections.
    pub corrections: usize,
    /// Each label and its number of examples, in the order of [`Index::labels`].
    pub labels: Vec<(String, usize)>,
}

/// Labelled examples, and answers from the nearest of them. Threads can share it.
///
/// ```
/// use relata::index::{Example, Index, Settings};
/// use relata::{Cancel, Instance};
///
/// let index = Index::in_memory(&Settings::default())?;
/// let taught = Instance::new("Ana founded Acme.", 0..3, 12..16)?;
/// let id = index.add(&[Example::new(taught, "founder_of")])?.remove(0)?;
///
/// let asked = [Instance::new("In 1999, Bo founded Initech.", 9..11, 20..27)?];
/// let prediction = index.score(&asked, &Cancel::new())?.remove(0)?;
/// assert_eq!(prediction.relation(), Some("founder_of"));
///
/// index.delete(&[id])?;
/// assert_eq!(index.score(&asked, &Cancel::new())?.remove(0)?.relation(), None);
/// # Ok::<(), relata::Error>(())
/// ```
// Never call it from a job on our own pool: a large write waits for the pool while it holds a lock.
pub struct Index {
    settings: Settings,
    access: Access,
    failed: AtomicBool,
    /// Whether it has been asked anything. Until then, it is probably being filled.
    queried: AtomicBool,
    /// A fork may catch a write midway; closing that in the child would undo the parent's work.
    guarded: ProcessBound<Guarded>,
    /// Last, so that it is released after the file is closed.
    _writer_lock: Option<WriterLock>,
}

struct Guarded {
    /// Held for the whole of a write. Queries never take it.
    writer: Mutex<Writer>,
    memory: Versions<Memory>,
    texts: Texts,
    thresholds: RwLock<Option<Arc<Thresholds>>>,
    workspaces: Workspaces,
}

struct Writer {
    store: Option<Store>,
    /// The number of the last write.
    revision: i64,
}

impl Index {
    /// An empty index that lives as long as the handle.
    pub fn in_memory(settings: &Settings) -> Result<Self> {
        settings.check()?;
        Self::new(settings.clone(), Access::ReadWrite, Memory::new(settings), None, None)
    }

    /// Opens an existing file. A second writer is refused as [`Busy`](crate::ErrorKind::Busy).
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        Self::load(path, access, None)
    }

    /// Opens a file for writing, creating it with `settings` if need be. An existing index keeps
    /// its own [`settings`](Self::settings).
    pub fn open_or_create(path: &Path, settings: &Settings) -> Result<Self> {
        settings.check()?;
        Self::load(path, Access::ReadWrite, Some(settings))
    }

    /// Copies the file, as of its last commit, to `to`. The copy is consistent whichever handle or
    /// process is writing, and it replaces any file at `to` in one step. A large copy gets a
    /// cache beside it, as the original has. An index in memory has no file,
    /// and gives [`Unsupported`](crate::ErrorKind::Unsupported).
    ///
    /// ```
    /// use relata::index::{Access, Example, Index, Settings};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let index = Index::open_or_create(&folder.path().join("live"), &Settings::default())?;
    /// let taught = relata::Instance::new("Ana founded Acme.", 0..3, 12..16)?;
    /// index.add(&[Example::new(taught, "founder_of")])?;
    ///
    /// let backup = folder.path().join("backup");
    /// index.snapshot(&backup)?;
    /// assert_eq!(Index::open(&backup, Access::ReadOnly)?.counts()?.examples, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self, to: &Path) -> Result<()> {
        let Texts::File { path, .. } = &self.guarded.get()?.texts else {
            return Err(error!(Unsupported, "an index in memory has no file"));
        };
        let copy = store::snapshot(path, to)?;
        let writer = self.guarded.get()?.writer.lock();
        let cache = writer.store.as_ref().zip(self.read().ok());
        let cache = cache.map(|(store, memory)| store.cache_for_copy(memory));
        drop(writer);
        cache.into_iter().for_each(|cache| cache(&copy));
        Ok(())
    }

    /// Every stored example with its id and text, in the order that they were last written. Adding
    /// them in that order to an empty index gives the same answers.
    ///
    /// They are read from the file a few thousand at a time, and no writer waits in between. So
    /// writes that are made meanwhile may show, but each id comes once. An error ends the stream.
    ///
    /// ```
    /// use relata::index::{Example, Index, Settings};
    ///
    /// let index = Index::in_memory(&Settings::default())?;
    /// let taught = relata::Instance::new("Ana founded Acme.", 0..3, 12..16)?;
    /// let example = Example::new(taught, "founder_of").with_id("first");
    /// index.add(&[&example])?;
    ///
    /// assert_eq!(index.examples()?.collect::<Result<Vec<_>, _>>()?, [example.clone()]);
    /// assert_eq!(index.find(&["first", "second"])?, [Some(example), None]);
    /// # Ok::<(), relata::Error>(())
    /// ```
    pub fn examples(&self) -> Result<impl Iterator<Item = Result<Example>>> {
        let mut stream = self.guarded.get()?.texts.stream(self.read()?.revision);
        let (owner, mut forked) = (Owner::current(), false);
        Ok(std::iter::from_fn(move || match owner.check() {
            Ok(()) => stream.next(),
            Err(error) => (!std::mem::replace(&mut forked, true)).then_some(Err(error)),
        }))
    }

    /// The example that has each id, such as a [`Neighbour`](crate::text::Neighbour)'s, with its
    /// text. It is `None` if this handle has no such example, or if the file's writer has since
    /// deleted or replaced the text.
    ///
    /// Text is not kept in memory. So a call reads the file, and waits if a commit is under way.
    /// Ask for many ids at once.
    pub fn find(&self, ids: &[impl AsRef<str>]) -> Result<Vec<Option<Example>>> {
        let memory = self.read()?;
        let records: Vec<_> = ids.iter().map(|id| memory.record(id.as_ref())).collect();
        let latest = memory.revision;
        drop(memory);
        self.guarded.get()?.texts.find(&records, latest)
    }

    /// Answers each bag, or gives it its own error. All answers come from one state of the index,
    /// whatever is written during the call.
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        self.score_by(Search::Bounded, bags, cancel)
    }

    /// As [`score`](Self::score), but compares with every stored example, and so finds the
    /// neighbours that the usual search can miss. Its time grows with the index.
    pub fn score_exhaustively(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        self.score_by(Search::Exhaustive, bags, cancel)
    }

    /// The labels that have an example now, sorted by name.
    pub fn labels(&self) -> Result<Arc<Labels>> {
        Ok(Arc::clone(self.read()?.catalogue.labels()))
    }

    /// The entity types and the order of the examples that it has now.
    pub fn schema(&self) -> Result<Schema> {
        Ok(self.read()?.schema())
    }

    /// Those last fitted by [`Engine::fit_thresholds`](crate::Engine::fit_thresholds).
    pub fn thresholds(&self) -> Result<Option<Arc<Thresholds>>> {
        self.read()?;
        Ok(self.guarded.get()?.thresholds.read().clone())
    }

    /// How much is stored.
    pub fn counts(&self) -> Result<Counts> {
        let memory = self.read()?;
        Ok(Counts {
            examples: memory.examples(),
            distinct: memory.nodes.len(),
            corrections: memory.corrections(),
            labels: memory.catalogue.examples_by_label(),
        })
    }

    /// The settings that the index was created with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether this handle can write.
    pub fn access(&self) -> Access {
        self.access
    }

    fn new(
        settings: Settings,
        access: Access,
        memory: Memory,
        store: Option<Store>,
        writer_lock: Option<WriterLock>,
    ) -> Result<Self> {
        let guarded = Guarded {
            memory: Versions::new(memory),
            texts: store.as_ref().map_or_else(Texts::in_memory, |store| Ok(store.texts()))?,
            thresholds: RwLock::new(store.as_ref().and_then(|store| store.thresholds.clone())),
            workspaces: Workspaces::default(),
            writer: Mutex::new(Writer {
                revision: store.as_ref().map_or(0, Store::revision),
                store,
            }),
        };
        Ok(Self {
            settings,
            access,
            failed: AtomicBool::new(false),
            queried: AtomicBool::new(false),
            guarded: ProcessBound::new(guarded),
            _writer_lock: writer_lock,
        })
    }

    fn load(path: &Path, access: Access, create: Option<&Settings>) -> Result<Self> {
        let (store, memory, writer_lock) = Store::open(path, access, create)?;
        Self::new(store.settings().clone(), access, memory, Some(store), writer_lock)
    }

    fn read(&self) -> Result<Arc<Memory>> {
        let memory = self.guarded.get()?.memory.current();
        ensure!(
            !self.failed.load(Ordering::Relaxed),
            Failed,
            "an earlier write panicked; open the index again"
        );
        Ok(memory)
    }

    fn score_by(
        &self,
        search: Search,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let Self { settings, guarded, .. } = self;
        self.queried.store(true, Ordering::Relaxed);
        let memory = &*self.read()?;
        Scorer { memory, settings, search, workspaces: &guarded.get()?.workspaces }
            .score(bags, cancel)
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { settings, access, .. } = self;
        formatter
            .debug_struct("Index")
            .field("settings", settings)
            .field("access", access)
            .finish_non_exhaustive()
    }
}
