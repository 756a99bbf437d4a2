//! Reading stored examples back with their text, which memory does not keep.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64;

use super::connection::connect;
use super::{rows, schema};
use crate::error::{Error, Result};
use crate::index::change::Change;
use crate::index::example::{Example, Record};

/// A stream reads this many rows at a time, or fewer if their texts have this many bytes.
const PAGE_ROWS: usize = 4096;
const PAGE_BYTES: usize = 4 << 20;

/// Where an index's rows are.
pub(in crate::index) enum Texts {
    /// Each read has a connection of its own, so that it waits for nothing but a commit.
    File { name: PathBuf, path: PathBuf },
    /// An index that has no file keeps the same table in memory.
    Memory(Mutex<Connection>),
}

impl Texts {
    pub fn in_memory() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(schema::TABLES)?;
        Ok(Self::Memory(Mutex::new(connection)))
    }

    /// Makes the changes to the table in memory. A file has its own commit.
    pub fn write(&self, changes: &[Change]) -> Result<()> {
        let Self::Memory(connection) = self else { return Ok(()) };
        let mut connection = connection.lock();
        let transaction = connection.transaction()?;
        rows::write(&transaction, changes)?;
        Ok(transaction.commit()?)
    }

    /// The example of each record, unless it has been deleted or given another text since the
    /// write numbered `latest`, which the records are as of.
    pub fn find(&self, records: &[Option<Record>], latest: i64) -> Result<Vec<Option<Example>>> {
        let mut found = vec![None; records.len()];
        if records.iter().all(Option::is_none) {
            return Ok(found);
        }
        self.read(|connection| {
            let mut moved = HashMap::<_, Vec<_>>::default();
            for (position, record) in records.iter().enumerate() {
                let Some(record) = record else { continue };
                match rows::read_one(connection, record.revision)? {
                    Some((stored, instance)) if stored.content == record.content => {
                        found[position] = Some(record.example(instance));
                    }
                    _ => moved.entry(record.content).or_default().push((position, record)),
                }
            }
            if moved.is_empty() {
                return Ok(found);
            }
            // Relabelling gives a row a new key.
            rows::read_after(connection, latest, |stored, instance| {
                for (position, record) in moved.get(&stored.content).into_iter().flatten() {
                    if record.id == stored.id {
                        found[*position] = Some(record.example(instance.clone()));
                    }
                }
                Ok(true)
            })?;
            Ok(found)
        })
    }

    /// Every example once, oldest first. No lock is held between pages, so a row may be written
    /// again after it was given. It then has a key above `latest`.
    pub fn stream(&self, latest: i64) -> impl Iterator<Item = Result<Example>> {
        let (mut after, mut given) = (Some(0), HashSet::default());
        let pages = std::iter::from_fn(move || {
            let (start, mut page, mut bytes) = (after.take()?, Vec::new(), 0);
            let read = self.read(|connection| {
                rows::read_after(connection, start, |record, instance| {
                    bytes += instance.text().len();
                    if given.insert(xxh3_64(record.id.as_bytes())) || record.revision <= latest {
                        page.push(Ok(record.example(instance)));
                    }
                    let is_full = page.len() == PAGE_ROWS || bytes >= PAGE_BYTES;
                    after = is_full.then_some(record.revision);
                    Ok(!is_full)
                })
            });
            page.extend(read.err().map(Err));
            Some(page)
        });
        pages.flatten()
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        match self {
            Self::Memory(connection) => read(&connection.lock()),
            Self::File { name, path } => {
                let checked = |connection: Connection| {
                    let snapshot = connection.unchecked_transaction()?;
                    schema::state(&snapshot)?;
                    read(&snapshot)
                };
                connect(path).and_then(checked).map_err(|error: Error| error.within(name.display()))
            }
        }
    }
}
