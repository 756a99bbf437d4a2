//! The rows that `train` learns from, and what becomes of the bad ones.

use std::iter;
use std::path::PathBuf;

use relata::formats::ends_reading;
use relata::{Error, ErrorKind, Result};

use crate::outcome::{BadRows, note};

/// Names the bad rows. Unless they are to be skipped, an error then follows the last good row. A
/// file that cannot be read to its end is always an error.
pub fn read<T, Rows: Iterator<Item = Result<T>> + Send>(
    paths: &[PathBuf],
    open: impl Fn(&PathBuf) -> Result<Rows> + Send,
    skip_bad: bool,
) -> Result<impl Iterator<Item = Result<T>> + Send> {
    let (mut rows, mut later) = (open(&paths[0])?, paths[1..].iter());
    let (mut bad, mut good) = (BadRows::default(), 0_usize);
    Ok(iter::from_fn(move || {
        loop {
            match rows.next() {
                Some(Err(error)) if !ends_reading(&error) => drop(bad.keep::<()>(Err(error))),
                Some(row) => {
                    good += 1;
                    return Some(row);
                }
                None => match later.next().map(&open) {
                    Some(Ok(next)) => rows = next,
                    Some(Err(error)) => return Some(Err(error)),
                    None => break,
                },
            }
        }
        let bad = std::mem::take(&mut bad);
        if skip_bad {
            let summary = bad.finish(&format!("training on the other {good}")).err()?;
            note!("relata: skipped {summary}");
            return None;
        }
        let advice = "nothing was trained. With --skip-bad-rows, it trains on the others";
        Some(Err(Error::new(ErrorKind::InvalidInput, bad.finish(advice).err()?)))
    }))
}
