//! Changing an index: the order of a write's steps, and the locks that they take.

use std::borrow::Borrow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::MutexGuard;

use super::{Index, Writer};
use crate::error::{Result, ensure};
use crate::index::change::{Change, describe};
use crate::index::example::Example;
use crate::index::memory::Memory;
use crate::index::plan::Plan;
use crate::index::settings::Access;
use crate::metrics::Thresholds;

/// A write of more changes would keep queries waiting, so it is made to a copy of the memory.
const LONG_WRITE: usize = 2048;

/// How long a short write waits for the queries in flight before it turns to a copy. It waits longer
/// in a large index, where a copy costs more.
const PATIENCE: Duration = Duration::from_millis(3);
const PATIENCE_AN_EXAMPLE: Duration = Duration::from_nanos(30);

impl Index {
    /// Stores examples in one transaction, and gives each its id or its own error. An example
    /// replaces the one that had its id. If the call itself fails, nothing was stored.
    pub fn add(&self, examples: &[impl Borrow<Example>]) -> Result<Vec<Result<String>>> {
        self.write(|plan| examples.iter().map(|example| plan.add(example.borrow(), true)).collect())
    }

    /// As [`add`](Self::add), but an id that names a different example is that item's error.
    pub fn add_new(&self, examples: &[impl Borrow<Example>]) -> Result<Vec<Result<String>>> {
        self.write(|plan| {
            examples.iter().map(|example| plan.add(example.borrow(), false)).collect()
        })
    }

    /// Gives each (id, label) pair's example that label, in one transaction.
    pub fn relabel(&self, pairs: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Vec<Result<()>>> {
        self.write(|plan| {
            pairs.iter().map(|(id, label)| plan.relabel(id.as_ref(), label.as_ref())).collect()
        })
    }

    /// Deletes examples in one transaction.
    pub fn delete(&self, ids: &[impl AsRef<str>]) -> Result<Vec<Result<()>>> {
        self.write(|plan| ids.iter().map(|id| plan.delete(id.as_ref())).collect())
    }

    /// Catches up with what the file's writer has done, and says whether anything changed.
    pub fn refresh(&self) -> Result<bool> {
        let mut writer = self.guarded.get()?.writer.lock();
        let Writer { store: Some(store), revision } = &mut *writer else {
            return self.read().map(|_| false);
        };
        let changes = store.catch_up(&*self.read()?)?;
        *revision = store.revision();
        self.failing_on_panic(|| self.apply(&changes))?;
        let refitted = self.thresholds()? != store.thresholds;
        if refitted {
            self.guarded.get()?.thresholds.write().clone_from(&store.thresholds);
        }
        Ok(refitted || !changes.is_empty())
    }

    pub(crate) fn set_thresholds(&self, thresholds: Thresholds) -> Result<()> {
        let writer = self.writer()?;
        writer.store.iter().try_for_each(|store| store.commit_thresholds(&thresholds))?;
        *self.guarded.get()?.thresholds.write() = Some(Arc::new(thresholds));
        Ok(())
    }

    fn writer(&self) -> Result<MutexGuard<'_, Writer>> {
        let guarded = self.guarded.get()?;
        ensure!(self.access == Access::ReadWrite, ReadOnly, "the index is open for reading only");
        Ok(guarded.writer.lock())
    }

    fn write<'a, T>(&self, requests: impl FnOnce(&mut Plan<'_, 'a>) -> T) -> Result<T> {
        let mut writer = self.writer()?;
        self.failing_on_panic(|| {
            let (outcomes, (changes, revision)) = {
                let memory = self.read()?;
                let mut plan = Plan::new(&memory, writer.revision);
                (requests(&mut plan), plan.finish())
            };
            if let Some(store) = &mut writer.store {
                store.commit(&changes, revision)?;
            }
            self.guarded.get()?.texts.write(&changes)?;
            writer.revision = revision;
            self.apply(&changes)?;
            Ok(outcomes)
        })
    }

    fn apply(&self, changes: &[Change]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let descriptions = describe(changes, self.settings.features);
        let versions = &self.guarded.get()?.memory;
        // Merging and freeing segments can take long, so neither is done inside the lock.
        let before = self.read()?.inverted.clone();
        let tidied = before.tidied();
        let (examples, queried) = (self.read()?.examples(), self.queried.load(Ordering::Relaxed));
        let patience = PATIENCE + PATIENCE_AN_EXAMPLE * examples as u32;
        // An index that is only being filled is copied just when that adds little to the write.
        let on_copy = changes.len() > LONG_WRITE && (queried || changes.len() > examples / 2);
        // Inside the lock, so that no query sees memory half changed and the handle not yet failed.
        let change = |memory: &mut Memory| {
            self.failing_on_panic(|| {
                memory.inverted = tidied;
                memory.apply(changes, &descriptions, on_copy || !queried);
                memory.catalogue.publish();
            });
        };
        match on_copy {
            true => versions.change_copy(patience, change),
            false => versions.change(patience, change),
        }
        drop(before);
        if self.read()?.needs_compacting() {
            let compacted = self.read()?.compacted(&self.settings);
            versions.replace(patience, compacted);
        }
        Ok(())
    }

    fn failing_on_panic<T>(&self, work: impl FnOnce() -> T) -> T {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            self.failed.store(true, Ordering::Relaxed);
            std::panic::resume_unwind(panic)
        })
    }
}

/// A writer leaves the cache of a large file up to date for the next handle.
impl Drop for Index {
    fn drop(&mut self) {
        if let (Ok(mut writer), Ok(memory)) = (self.writer(), self.read()) {
            writer.store.iter_mut().for_each(|store| store.update_cache(&memory));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::ErrorKind;
    use crate::index::Settings;

    #[test]
    fn a_panic_in_a_write_fails_the_handle() {
        let index = Index::in_memory(&Settings::default()).unwrap();
        catch_unwind(AssertUnwindSafe(|| index.write(|_| panic!("forced")))).unwrap_err();
        assert_eq!(index.delete(&["id"]).unwrap_err().kind(), ErrorKind::Failed);
        assert_eq!(index.labels().unwrap_err().kind(), ErrorKind::Failed);
        assert_eq!(index.refresh().unwrap_err().kind(), ErrorKind::Failed);
    }
}
