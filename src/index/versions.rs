//! A value that readers and one writer share, where neither waits for the other's long work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;

/// How often a writer looks whether the readers have finished.
const POLL: Duration = Duration::from_micros(20);

/// A reader keeps the version that it took for as long as it likes. A writer changes the current
/// version in place if that is quick, and otherwise replaces it with a changed copy.
///
/// The caller lets only one thread write at a time.
pub(super) struct Versions<T>(RwLock<Arc<T>>);

impl<T: Clone> Versions<T> {
    pub fn new(value: T) -> Self {
        Self(RwLock::new(Arc::new(value)))
    }

    pub fn current(&self) -> Arc<T> {
        Arc::clone(&self.0.read())
    }

    /// Makes a short change while new readers wait. If earlier readers outlast `patience`, it
    /// changes a copy.
    pub fn change(&self, patience: Duration, change: impl FnOnce(&mut T)) {
        let mut current = self.0.write();
        await_readers(&current, patience);
        if let Some(value) = Arc::get_mut(&mut current) {
            return change(value);
        }
        drop(current);
        self.change_copy(patience, change);
    }

    /// Makes a change of any length. Readers get the old version until it is done.
    pub fn change_copy(&self, patience: Duration, change: impl FnOnce(&mut T)) {
        let mut copy = T::clone(&self.current());
        change(&mut copy);
        self.replace(patience, copy);
    }

    /// Gives new readers another version.
    pub fn replace(&self, patience: Duration, value: T) {
        let old = std::mem::replace(&mut *self.0.write(), Arc::new(value));
        // Whoever holds it last must free it, which is too much work for a short reader.
        await_readers(&old, patience);
    }
}

fn await_readers<T>(version: &Arc<T>, patience: Duration) {
    let start = Instant::now();
    while Arc::strong_count(version) > 1 && start.elapsed() < patience {
        std::thread::sleep(POLL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_the_old_version_during_a_long_change() {
        let versions = Versions::new(vec![1]);
        versions.change_copy(Duration::ZERO, |value| {
            value.push(2);
            assert!(!versions.0.is_locked());
            assert_eq!(*versions.current(), [1]);
        });
        assert_eq!(*versions.current(), [1, 2]);
    }

    #[test]
    fn a_short_change_copies_only_what_a_reader_holds() {
        let versions = Versions::new(vec![1]);
        let place = Arc::as_ptr(&versions.current());
        versions.change(Duration::ZERO, |value| value.push(2));
        let held = versions.current();
        assert_eq!(Arc::as_ptr(&held), place);
        versions.change(Duration::ZERO, |value| {
            value.push(3);
            assert!(!versions.0.is_locked());
        });
        assert_eq!((&held[..], &versions.current()[..]), (&[1, 2][..], &[1, 2, 3][..]));
    }
}
