//! Every cast and null check between C and Rust.
//!
//! A pointer given to these functions must be null, or valid as the header describes.

use std::mem::MaybeUninit;
use std::ptr;

use super::panics;
use crate::error::{Result, ensure, error};

pub(super) unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: the module's contract.
    unsafe { pointer.as_ref() }.ok_or_else(|| error!(InvalidArgument, "`{name}` is null"))
}

/// Taken before the work starts, and written only once it has succeeded.
pub(super) unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: the module's contract.
    Ok(&mut unsafe { output_slice(pointer, 1, name) }?[0])
}

/// An empty array may be null.
pub(super) unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    check_array(pointer, count, name)?;
    // SAFETY: the module's contract, and the check above.
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count) } })
}

pub(super) unsafe fn output_slice<'a, T>(
    pointer: *mut T,
    count: usize,
    name: &str,
) -> Result<&'a mut [MaybeUninit<T>]> {
    check_array(pointer, count, name)?;
    if count == 0 {
        return Ok(&mut []);
    }
    // SAFETY: the module's contract, and the check above.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer.cast(), count) })
}

fn check_array<T>(pointer: *const T, count: usize, name: &str) -> Result<()> {
    ensure!(count == 0 || !pointer.is_null(), InvalidArgument, "`{name}` is null");
    ensure!(count == 0 || pointer.is_aligned(), InvalidArgument, "`{name}` is misaligned");
    ensure!(
        std::alloc::Layout::array::<T>(count).is_ok(),
        InvalidArgument,
        "`{name}` has an impossible length"
    );
    Ok(())
}

pub(super) fn handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// Undoes [`handle`].
pub(super) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the module's contract.
        panics::ignore(|| drop(unsafe { Box::from_raw(handle) }));
    }
}

/// A struct that later releases may extend. The caller's copy may be older or newer than ours.
///
/// # Safety
///
/// It must be `repr(C)`, start with a `usize` that holds its size, and be valid for any bits.
pub(super) unsafe trait Growable: Sized {
    /// The caller's fields over `defaults`, or `defaults` for null.
    unsafe fn read(from: *const Self, mut defaults: Self) -> Result<Self> {
        if from.is_null() {
            return Ok(defaults);
        }
        // SAFETY: the caller's struct has as many bytes as it says, and any bits are valid.
        unsafe {
            let size = stated_size(from)?;
            let known = size.min(size_of::<Self>());
            let unknown = slice(from.cast::<u8>().add(known), size - known, "options")?;
            ensure!(
                unknown.iter().all(|&byte| byte == 0),
                Unsupported,
                "an option is newer than this library"
            );
            ptr::copy_nonoverlapping(from.cast::<u8>(), (&raw mut defaults).cast(), known);
        }
        Ok(defaults)
    }

    /// Fills the caller's struct, whose `size` the caller has set.
    unsafe fn write(self, to: *mut Self) -> Result<()> {
        // SAFETY: the caller's struct has as many bytes as it says.
        unsafe { self.initialise(to, stated_size(to)?) }
    }

    /// Fills `size` bytes: our fields as far as they fit, and zeros for those we do not know.
    unsafe fn initialise(self, to: *mut Self, size: usize) -> Result<()> {
        check_size(size)?;
        // SAFETY: the caller's struct has `size` bytes, which is enough for its first field.
        unsafe {
            output_slice(to.cast::<u8>(), size, "out")?.fill(MaybeUninit::zeroed());
            ptr::copy_nonoverlapping(
                (&raw const self).cast::<u8>(),
                to.cast(),
                size.min(size_of::<Self>()),
            );
            to.cast::<usize>().write(size);
        }
        Ok(())
    }
}

unsafe fn stated_size<T>(pointer: *const T) -> Result<usize> {
    // SAFETY: every growable struct starts with its size.
    let size = *unsafe { borrow(pointer.cast::<usize>(), "out") }?;
    check_size(size).map(|()| size)
}

/// A size far from any real struct's means that the caller forgot to set it.
fn check_size(size: usize) -> Result<()> {
    let plausible =
        (size_of::<usize>()..=4096).contains(&size) && size.is_multiple_of(align_of::<usize>());
    ensure!(
        plausible,
        InvalidArgument,
        "a struct's `size` is {size}; set it to the struct's sizeof"
    );
    Ok(())
}

/// Where `items` start. An empty slice has an address such as 1, on which Go's runtime can abort.
pub(super) fn lend<T>(items: &[T]) -> *const T {
    static NOTHING: u128 = 0;
    if items.is_empty() { (&raw const NOTHING).cast() } else { items.as_ptr() }
}
