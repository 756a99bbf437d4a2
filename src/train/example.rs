//! What training is given.

use std::path::Path;

use crate::error::Result;
use crate::formats::{Bag, read_labelled_bags};
use crate::text::example::Example;

/// A bag or a piece of one, so that a corpus can be streamed in any order.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Its sentences and labels.
    pub example: Example,
    /// The ids of its head and tail. Parts with the same pair are one bag, with all their labels.
    /// A part with none is a whole bag.
    pub pair: Option<[String; 2]>,
}

/// Streams the rows of some corpus files, each a bag of its own unless they are to be `grouped`.
pub fn read_parts<P: AsRef<Path>>(
    paths: &[P],
    grouped: bool,
) -> Result<impl Iterator<Item = Result<Part>> + Send + use<P>> {
    Ok(read_labelled_bags(paths, false)?.map(move |row| Part::of_row(row?, grouped)))
}

impl Part {
    /// `row` is a bag of one.
    pub(super) fn of_row(row: Bag, grouped: bool) -> Result<Self> {
        let source = &row.sources()[0];
        let pair = grouped.then(|| [source.head.id.clone(), source.tail.id.clone()]);
        Ok(Self { example: row.try_into()?, pair })
    }
}

impl From<Example> for Part {
    fn from(example: Example) -> Self {
        Self { example, pair: None }
    }
}
