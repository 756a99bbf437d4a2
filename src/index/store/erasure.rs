//! Making sure that the text of a deleted or replaced example is gone from the file.
//!
//! SQLite's `secure_delete` zeroes a row where it stands. That leaves two other places: the copies
//! that SQLite leaves behind as it moves rows between pages, and whatever an earlier version
//! deleted without that setting.

use std::borrow::Cow;

use rusqlite::Connection;

use crate::error::Result;

/// The first byte of a page that holds a table's rows.
const TABLE_LEAF: u8 = 0x0d;
const LEAF_HEADER_BYTES: usize = 8;

/// Other kinds of page start with a page's number. Below this, none starts like a table's leaf.
const MAX_PAGES: u32 = (TABLE_LEAF as u32) << 24;

pub(super) fn enable(connection: &Connection) -> Result<()> {
    connection.pragma_update(None, "secure_delete", true)?;
    Ok(connection.pragma_update(None, "max_page_count", MAX_PAGES - 1)?)
}

/// A page on its way to the file, with zeros in the unused space between its list of rows and the
/// rows themselves.
pub(super) fn without_stale_rows(page: &[u8]) -> Cow<'_, [u8]> {
    let [TABLE_LEAF, _, _, a, b, c, d, ..] = *page else { return page.into() };
    let rows = usize::from(u16::from_be_bytes([a, b]));
    let first_row = match u16::from_be_bytes([c, d]) {
        0 => 1 << 16,
        offset => usize::from(offset),
    };
    let unused = LEAF_HEADER_BYTES + 2 * rows..first_row;
    if page.get(unused.clone()).is_none_or(|bytes| bytes.iter().all(|&byte| byte == 0)) {
        return page.into();
    }
    let mut page = page.to_vec();
    page[unused].fill(0);
    page.into()
}

// A file is known to hold no deleted text while the rowid of its `state` row is this expression.
// A writer that does not erase changes the digest or the revision, and leaves the rowid behind.
const MARK: &str = "(digest >> 1) + revision";

pub(super) fn is_marked_clean(connection: &Connection) -> Result<bool> {
    Ok(connection.query_row(&format!("SELECT rowid = {MARK} FROM state"), [], |row| row.get(0))?)
}

pub(super) fn mark_clean(connection: &Connection) -> Result<()> {
    connection.prepare_cached(&format!("UPDATE state SET rowid = {MARK}"))?.execute([])?;
    Ok(())
}

/// Rewrites the file from its live rows, unless it is known to hold no others.
pub(super) fn erase_leftovers(connection: &Connection) -> Result<()> {
    if !is_marked_clean(connection)? {
        connection.execute_batch("VACUUM")?;
        mark_clean(connection)?;
    }
    Ok(())
}
