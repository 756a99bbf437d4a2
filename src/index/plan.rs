//! Checking a batch of requests, and turning it into changes.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::change::Change;
use super::example::{Example, Record};
use super::limits::{MAX_EXAMPLES, check_name};
use super::memory::Memory;
use crate::error::{Result, ensure, error};
use crate::text::{MAX_LABELS, Spellings};

/// A batch being checked. Each request sees the effect of those before it.
pub(super) struct Plan<'m, 'a> {
    memory: &'m Memory,
    /// What the batch has made of each id that it touched.
    touched: HashMap<Arc<str>, Option<Record>>,
    new_labels: HashSet<Arc<str>>,
    spellings: Spellings<'m>,
    examples: usize,
    revision: i64,
    changes: Vec<Change<'a>>,
}

impl<'m, 'a> Plan<'m, 'a> {
    /// `revision` is that of the last write.
    pub fn new(memory: &'m Memory, revision: i64) -> Self {
        Self {
            memory,
            touched: HashMap::default(),
            new_labels: HashSet::default(),
            spellings: memory.catalogue.spellings(),
            examples: memory.examples(),
            revision,
            changes: Vec::new(),
        }
    }

    pub fn add(&mut self, example: &'a Example, replace: bool) -> Result<String> {
        let mut new = example.record(self.revision + 1)?;
        if let Some(label) = self.other_spelling(&example.label)? {
            new = Example { label, ..example.clone() }.record(new.revision)?;
        }
        let id = new.id.to_string();
        let old = self.current(&id);
        if old.as_ref().is_some_and(|old| changes_nothing(old, &new)) {
            return Ok(id);
        }
        let differs = old.as_ref().is_some_and(|old| {
            old.content != new.content
                || old.label != new.label
                || (old.correction && !new.correction)
        });
        ensure!(
            replace || !differs,
            InvalidInput,
            "the id {id:?} already names a different example"
        );
        let examples = self.examples + usize::from(old.is_none());
        ensure!(examples <= MAX_EXAMPLES, Limit, "the index is full at {MAX_EXAMPLES} examples");
        self.admit(&new)?;
        self.examples = examples;
        self.changes.push(Change::Put { old, new, instance: Cow::Borrowed(&example.instance) });
        Ok(id)
    }

    pub fn relabel(&mut self, id: &str, label: &str) -> Result<()> {
        check_name("label", label)?;
        let old = self.existing(id)?;
        let label = self.other_spelling(label)?.map_or(label.into(), Arc::from);
        let new = Record { label, revision: self.revision + 1, ..old.clone() };
        if !changes_nothing(&old, &new) {
            self.admit(&new)?;
            self.changes.push(Change::Relabel { old, new });
        }
        Ok(())
    }

    pub fn delete(&mut self, id: &str) -> Result<()> {
        let old = self.existing(id)?;
        self.touched.insert(Arc::clone(&old.id), None);
        self.examples -= 1;
        self.changes.push(Change::Delete { old });
        Ok(())
    }

    /// The changes, and the revision of the last.
    pub fn finish(self) -> (Vec<Change<'a>>, i64) {
        (self.changes, self.revision)
    }

    /// How the index spells `label`, if that is in another way.
    fn other_spelling(&mut self, label: &str) -> Result<Option<String>> {
        let other =
            Some(self.spellings.respell(label)).filter(|own| *own != label).map(String::from);
        self.spellings.check_negative(other.as_deref().unwrap_or(label))?;
        Ok(other)
    }

    fn current(&self, id: &str) -> Option<Record> {
        self.touched.get(id).cloned().unwrap_or_else(|| self.memory.record(id))
    }

    fn existing(&self, id: &str) -> Result<Record> {
        check_name("id", id)?;
        self.current(id).ok_or_else(|| error!(NotFound, "no example has the id {id:?}"))
    }

    fn admit(&mut self, new: &Record) -> Result<()> {
        let stored = self.memory.catalogue.labels();
        if stored.position(&new.label).is_none() && !self.new_labels.contains(&new.label) {
            ensure!(
                stored.names().len() + self.new_labels.len() < MAX_LABELS,
                Limit,
                "no room for the label {:?}; the limit is {MAX_LABELS} labels",
                new.label
            );
            self.new_labels.insert(Arc::clone(&new.label));
        }
        self.revision = new.revision;
        self.touched.insert(Arc::clone(&new.id), Some(new.clone()));
        Ok(())
    }
}

/// Repeating a correction does change something: it becomes the latest.
fn changes_nothing(old: &Record, new: &Record) -> bool {
    old.content == new.content && old.label == new.label && !old.correction && !new.correction
}
