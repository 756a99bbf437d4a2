//! State that must not cross a `fork`: the child has the parent's locks, but none of its threads.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::error::{Result, ensure};

/// The process that opened a handle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Owner(u32);

impl Owner {
    pub fn current() -> Self {
        Self(std::process::id())
    }

    pub fn is_current(self) -> bool {
        self.0 == std::process::id()
    }

    /// Call before taking any lock.
    pub fn check(self) -> Result<()> {
        ensure!(
            self.is_current(),
            Forked,
            "this handle was opened before a fork; open a new one in the child"
        );
        Ok(())
    }
}

/// A value that only the process that made it can reach or drop.
pub(crate) struct ProcessBound<T> {
    owner: Owner,
    value: Option<T>,
}

impl<T> ProcessBound<T> {
    pub fn new(value: T) -> Self {
        Self { owner: Owner::current(), value: Some(value) }
    }

    pub fn get(&self) -> Result<&T> {
        self.owner.check()?;
        Ok(self.value.as_ref().expect("taken only when dropped"))
    }
}

impl<T> Drop for ProcessBound<T> {
    fn drop(&mut self) {
        if !self.owner.is_current() {
            std::mem::forget(self.value.take());
        }
    }
}

/// A global that each process makes afresh. A child leaks its parent's, which it cannot safely drop.
pub(crate) struct PerProcess<T> {
    slot: AtomicPtr<(Owner, T)>,
    shares: PhantomData<T>,
}

impl<T: Default> PerProcess<T> {
    pub const fn new() -> Self {
        Self { slot: AtomicPtr::new(std::ptr::null_mut()), shares: PhantomData }
    }

    pub fn get(&self) -> &T {
        loop {
            let seen = self.slot.load(Ordering::Acquire);
            // SAFETY: a pointer in the slot came from a box, and is never freed.
            if let Some((owner, value)) = unsafe { seen.as_ref() }
                && owner.is_current()
            {
                return value;
            }
            let fresh = Box::into_raw(Box::new((Owner::current(), T::default())));
            let stored =
                self.slot.compare_exchange(seen, fresh, Ordering::AcqRel, Ordering::Acquire);
            if stored.is_err() {
                // SAFETY: another thread won, so nobody else has seen `fresh`.
                drop(unsafe { Box::from_raw(fresh) });
            }
        }
    }
}
