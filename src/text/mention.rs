//! What holds for an entity's words, wherever they are found.

use super::rewritten::Rewritten;
use crate::error::{Result, ensure};

/// The longest mention of an entity in a document.
pub const MAX_MENTION_BYTES: usize = 1024;

pub(crate) fn check_mention(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_MENTION_BYTES, Limit, "it is over {MAX_MENTION_BYTES} bytes");
    Ok(())
}

/// The id of an entity that was given none. A line break, a soft hyphen, a ligature or another
/// spelling of an accent does not make another entity.
pub(crate) fn default_id(mention: &str) -> String {
    Rewritten::plain(mention).text.trim().to_owned()
}
