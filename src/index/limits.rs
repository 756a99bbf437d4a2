//! The bounds on what an index stores.

use crate::error::{Result, ensure};

/// The most examples in one index.
pub const MAX_EXAMPLES: usize = 20_000_000;

/// The longest id, label or entity type.
pub const MAX_NAME_BYTES: usize = 1024;

pub(super) fn check_name(what: &str, name: &str) -> Result<()> {
    ensure!(
        name.len() <= MAX_NAME_BYTES,
        Limit,
        "the {what} has {} bytes; the limit is {MAX_NAME_BYTES}",
        name.len()
    );
    ensure!(!name.trim().is_empty(), InvalidInput, "the {what} is blank");
    Ok(())
}
