//! Rows grouped by their pair of entities.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::corpus::read_rows;
use super::labelled::{answered, keep_standing_labels};
use super::row::{Row, Source};
use crate::error::{Error, Result};
use crate::text::Instance;
use crate::text::example::Example;

/// One or more rows about one ordered pair of entities.
#[derive(Clone, Debug, PartialEq)]
pub struct Bag {
    instances: Vec<Instance>,
    sources: Vec<Source>,
}

impl Bag {
    /// What the file says about each instance. Never empty.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The instances alone.
    pub fn into_instances(self) -> Vec<Instance> {
        self.instances
    }

    /// The true relations of all its rows; an error if a row has none.
    pub fn labels(&self) -> Result<BTreeSet<&str>> {
        let mut labels = BTreeSet::new();
        for source in &self.sources {
            labels.extend(source.required_labels()?.iter().map(String::as_str));
        }
        Ok(labels)
    }
}

impl From<Row> for Bag {
    fn from(row: Row) -> Self {
        Self { instances: vec![row.instance], sources: vec![row.source] }
    }
}

impl TryFrom<Bag> for Example {
    type Error = Error;

    fn try_from(bag: Bag) -> Result<Self> {
        Ok(Self {
            labels: bag.labels()?.into_iter().map(String::from).collect(),
            name: bag.sources()[0].origin.to_string(),
            instances: bag.into_instances(),
        })
    }
}

impl AsRef<[Instance]> for Bag {
    fn as_ref(&self) -> &[Instance] {
        &self.instances
    }
}

/// The rows of some corpus files, streamed as bags of one, or else `grouped` by (head id, tail id).
///
/// A bag stands where its first row stood, and the error of a bad row keeps its place. Grouping
/// holds all rows in memory.
///
/// ```
/// let bags = relata::formats::read_bags(&["tests/fixtures/pytorch/bags.jsonl"], true)?;
/// let bags = bags.collect::<relata::Result<Vec<_>>>()?;
/// assert_eq!(bags.len(), 5);
/// assert_eq!(bags[4].sources()[0].head.id, "Zoe");
/// # Ok::<(), relata::Error>(())
/// ```
pub fn read_bags(
    paths: &[impl AsRef<Path>],
    grouped: bool,
) -> Result<Box<dyn Iterator<Item = Result<Bag>> + Send>> {
    Ok(into_bags(rows_of(paths)?, grouped))
}

/// As [`read_bags`], for learning and measuring. It leaves out the rows that are
/// [unanswered](Source::unanswered), and the labels of an export that corrections have overruled.
pub fn read_labelled_bags(
    paths: &[impl AsRef<Path>],
    grouped: bool,
) -> Result<Box<dyn Iterator<Item = Result<Bag>> + Send>> {
    let rows = answered(rows_of(paths)?, |row| Some(&row.as_ref().ok()?.source));
    let standing = rows.filter_map(|mut row| {
        keep_standing_labels(row.as_mut().ok().map(|row| &mut row.source)).then_some(row)
    });
    Ok(into_bags(standing, grouped))
}

fn rows_of(paths: &[impl AsRef<Path>]) -> Result<Box<dyn Iterator<Item = Result<Row>> + Send>> {
    // Later files are opened in their turn, since there may be more than a process can hold open.
    let mut paths =
        paths.iter().map(|path| path.as_ref().to_owned()).collect::<Vec<_>>().into_iter();
    let first = paths.next().map(|path| read_rows(&path)).transpose()?;
    let later = paths.flat_map(|path| {
        let (rows, error) = read_rows(&path)
            .map_or_else(|error| (None, Some(Err(error))), |rows| (Some(rows), None));
        rows.into_iter().flatten().chain(error)
    });
    Ok(Box::new(first.into_iter().flatten().chain(later)))
}

fn into_bags(
    rows: impl Iterator<Item = Result<Row>> + Send + 'static,
    grouped: bool,
) -> Box<dyn Iterator<Item = Result<Bag>> + Send> {
    match grouped {
        true => Box::new(group(rows).into_iter()),
        false => Box::new(rows.map(|row| row.map(Bag::from))),
    }
}

/// Groups rows by (head id, tail id), as [`read_bags`] does.
pub fn group(rows: impl IntoIterator<Item = Result<Row>>) -> Vec<Result<Bag>> {
    let mut bags: Vec<Result<Bag>> = Vec::new();
    let mut positions = HashMap::new();
    for row in rows {
        let position = row.as_ref().ok().map(|Row { source, .. }| {
            *positions.entry((source.head.id.clone(), source.tail.id.clone())).or_insert(bags.len())
        });
        match (position.and_then(|position| bags.get_mut(position)), row) {
            (Some(Ok(bag)), Ok(row)) => {
                bag.instances.push(row.instance);
                bag.sources.push(row.source);
            }
            (_, row) => bags.push(row.map(Bag::from)),
        }
    }
    bags
}
