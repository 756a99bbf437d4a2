//! What a caller teaches, and what the file and memory both keep of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::features;
use super::limits::check_name;
use crate::error::Result;
use crate::text::{Instance, Span};

/// An instance and one relation that holds in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// What to relabel or delete it by. The default is a hash of the other fields, so that adding
    /// the same example again changes nothing.
    pub id: Option<String>,
    /// The text and its entities.
    pub instance: Instance,
    /// The relation.
    pub label: String,
    /// Whether it alone decides every query with the same features, and with no entity type that
    /// contradicts its own. The latest correction wins.
    pub correction: bool,
}

impl Example {
    /// An ordinary example with the default id.
    pub fn new(instance: Instance, label: impl Into<String>) -> Self {
        Self { id: None, instance, label: label.into(), correction: false }
    }

    /// One correction with several labels, which all hold: an example for each.
    ///
    /// Corrections of one instance belong together if their ids are `ID/LABEL`. Here `ID` is a hash.
    pub fn corrections(instance: &Instance, labels: &[impl AsRef<str>]) -> Vec<Self> {
        let labels: BTreeSet<&str> = labels.iter().map(AsRef::as_ref).collect();
        let id = labels
            .iter()
            .fold(content_hash(instance), |id, label| labelled_hash(id, label.as_bytes(), true));
        let example = |label: &str| {
            Self::new(instance.clone(), label).with_id(format!("{id:016x}/{label}")).correcting()
        };
        labels.into_iter().map(example).collect()
    }

    /// The same example under the caller's own id.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// The same example as a correction.
    #[must_use]
    pub fn correcting(self) -> Self {
        Self { correction: true, ..self }
    }

    /// Checks the example and describes it as the write numbered `revision`.
    pub(super) fn record(&self, revision: i64) -> Result<Record> {
        self.id.iter().try_for_each(|id| check_name("id", id))?;
        check_name("label", &self.label)?;
        features::check(&self.instance)?;
        let content = content_hash(&self.instance);
        let id = match &self.id {
            Some(id) => id.as_str().into(),
            None => {
                format!("{:016x}", labelled_hash(content, self.label.as_bytes(), self.correction))
                    .into()
            }
        };
        Ok(Record {
            id,
            label: self.label.as_str().into(),
            correction: self.correction,
            content,
            revision,
        })
    }
}

/// A stored example without its text.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub id: Arc<str>,
    pub label: Arc<str>,
    pub correction: bool,
    /// The [`content_hash`] of its instance.
    pub content: u64,
    /// The number of the write that last touched it, which is also its row's key.
    pub revision: i64,
}

impl Record {
    pub fn example(&self, instance: Instance) -> Example {
        let (id, label) = (Some(self.id.to_string()), self.label.to_string());
        Example { id, instance, label, correction: self.correction }
    }

    /// Covers every column of the row. Part of the file format.
    pub fn checksum(&self) -> i64 {
        let Self { id, label, correction, content, revision } = self;
        checksum(id.as_bytes(), label.as_bytes(), *correction, *content, *revision)
    }
}

/// A [`Record::checksum`], from bytes that need not be checked to be text.
pub(super) fn checksum(
    id: &[u8],
    label: &[u8],
    correction: bool,
    content: u64,
    revision: i64,
) -> i64 {
    xxh3_64_with_seed(id, labelled_hash(content, label, correction) ^ revision as u64) as i64
}

/// Part of the file format, through checksums and default ids.
pub(super) fn content_hash(instance: &Instance) -> u64 {
    let entities = [instance.head(), instance.tail()]
        .map(|entity| (entity.span, entity.kind.as_deref().unwrap_or_default().as_bytes()));
    hash_of_parts(instance.text().as_bytes(), entities)
}

/// A [`content_hash`], from a text and the span and type of its head and its tail.
pub(super) fn hash_of_parts(text: &[u8], entities: [(Span, &[u8]); 2]) -> u64 {
    entities.into_iter().fold(xxh3_64_with_seed(text, 0), |hash, (span, kind)| {
        let span = ((span.start as u64) << 32) | span.end as u64;
        xxh3_64_with_seed(kind, xxh3_64_with_seed(&span.to_le_bytes(), hash))
    })
}

fn labelled_hash(content: u64, label: &[u8], correction: bool) -> u64 {
    xxh3_64_with_seed(label, content ^ u64::from(correction))
}
