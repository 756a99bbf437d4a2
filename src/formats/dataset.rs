//! Labelled data, whether it is in files or in the caller's memory.

use std::path::PathBuf;
use std::sync::Arc;

use super::bag::{Bag, group, read_bags, read_labelled_bags};
use super::corpus::read_rows;
use super::in_memory::Item;
use super::record::Record;
use super::row::{Entries, Row};
use super::texts::{merge_rows, read_texts};
use crate::error::Result;
use crate::text::AnnotatedText;

type Stream<T> = Box<dyn Iterator<Item = Result<T>> + Send>;

/// Labelled data that can be read as bags or as whole texts. Its files are read again at each use.
///
/// ```
/// let data = relata::formats::Dataset::of_files(["tests/fixtures/pytorch/bags.jsonl"]);
/// assert_eq!(data.bags(true)?.count(), 5);
/// # Ok::<(), relata::Error>(())
/// ```
#[derive(Clone)]
pub struct Dataset(Store);

#[derive(Clone)]
enum Store {
    Files(Vec<PathBuf>),
    Memory(Arc<[Item]>),
}

impl Dataset {
    /// Corpus files, in any format that [`read_rows`](super::read_rows) reads.
    pub fn of_files(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self(Store::Files(paths.into_iter().map(Into::into).collect()))
    }

    pub(crate) fn of_items(items: impl Iterator<Item = Item>) -> Self {
        Self(Store::Memory(items.collect()))
    }

    /// As [`read_labelled_bags`].
    pub fn bags(&self, grouped: bool) -> Result<Stream<Bag>> {
        let items = match &self.0 {
            Store::Files(paths) => return read_labelled_bags(paths, grouped),
            Store::Memory(items) => entries::<Row>(items),
        };
        let rows = items.map(|(origin, row)| row.map_err(|error| error.within(origin)));
        Ok(match grouped {
            true => Box::new(group(rows).into_iter()),
            false => Box::new(rows.map(|row| row.map(Bag::from))),
        })
    }

    /// Bags of one row, with the labels of an export that corrections have overruled.
    pub(crate) fn rows_to_index(&self) -> Result<Stream<Bag>> {
        match &self.0 {
            Store::Files(paths) => read_bags(paths, false),
            Store::Memory(_) => self.bags(false),
        }
    }

    /// The negative label that was chosen for the index which the first file is an export of. A stream
    /// cannot be read twice, so it is not looked into.
    pub(crate) fn exported_negative(&self) -> Option<String> {
        let Store::Files(paths) = &self.0 else { return None };
        let row = read_rows(paths.first().filter(|path| path.is_file())?).ok()?.next()?.ok()?;
        row.source.index_setup()?.settings.negative.clone()
    }

    /// As [`read_texts`]. A file after the first that cannot be opened is an error in its place.
    pub fn texts(&self) -> Result<Stream<AnnotatedText>> {
        let mut paths = match &self.0 {
            Store::Files(paths) => paths.clone().into_iter(),
            Store::Memory(items) => return Ok(Box::new(merge_rows(entries(items), "".into()))),
        };
        let first = paths.next().map(|path| read_texts(&path)).transpose()?;
        let later = paths.flat_map(|path| -> Stream<_> {
            match read_texts(&path) {
                Ok(texts) => Box::new(texts),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        });
        Ok(Box::new(first.into_iter().flatten().chain(later)))
    }

    /// A dataset for each file. Data in memory is not split.
    pub(crate) fn split_by_file(&self) -> Vec<Self> {
        match &self.0 {
            Store::Files(paths) => paths.iter().map(|path| Self::of_files([path])).collect(),
            Store::Memory(_) => vec![self.clone()],
        }
    }
}

fn entries<T: Record>(items: &Arc<[Item]>) -> Entries<T> {
    let items = Arc::clone(items);
    Box::new((0..items.len()).flat_map(move |number| items[number].entries(number)))
}
