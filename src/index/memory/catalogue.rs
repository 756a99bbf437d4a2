//! The labels that have examples: small numbers inside the index, sorted names outside it.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::text::{Labels, Spellings};

/// A label's number. Numbers are reused, and depend on the order of writes.
pub(in crate::index) type LabelId = u32;

#[derive(Clone)]
struct Slot {
    name: Arc<str>,
    examples: usize,
    /// In the published labels.
    position: usize,
}

#[derive(Clone, Default)]
pub(in crate::index) struct Catalogue {
    ids: BTreeMap<Arc<str>, LabelId>,
    slots: Vec<Slot>,
    free: Vec<LabelId>,
    negative: Option<String>,
    negative_label: Option<LabelId>,
    published: Arc<Labels>,
    stale: bool,
}

impl Catalogue {
    pub fn new(negative: Option<String>) -> Self {
        Self { negative, ..Self::default() }
    }

    /// The number of labels, published or not.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn labels(&self) -> &Arc<Labels> {
        &self.published
    }

    pub fn spellings(&self) -> Spellings<'_> {
        Spellings::new(&self.published, self.negative.as_deref())
    }

    pub fn name(&self, label: LabelId) -> &Arc<str> {
        &self.slots[label as usize].name
    }

    /// Where a label stands in [`labels`](Self::labels).
    pub fn position(&self, label: LabelId) -> usize {
        self.slots[label as usize].position
    }

    /// The label that means "no relation".
    pub fn negative(&self) -> Option<LabelId> {
        self.negative_label
    }

    pub fn examples_by_label(&self) -> Vec<(String, usize)> {
        self.ids
            .iter()
            .map(|(name, &id)| (name.to_string(), self.slots[id as usize].examples))
            .collect()
    }

    /// Counts one more example of a label.
    pub(super) fn acquire(&mut self, name: &Arc<str>) -> LabelId {
        let label = self.ids.get(name).copied().unwrap_or_else(|| self.enter(name));
        self.slots[label as usize].examples += 1;
        label
    }

    /// Counts one example fewer, and forgets a label with none.
    pub(super) fn release(&mut self, label: LabelId) {
        let slot = &mut self.slots[label as usize];
        slot.examples -= 1;
        if slot.examples == 0 {
            self.ids.remove(&std::mem::take(&mut slot.name));
            self.free.push(label);
            self.stale = true;
        }
    }

    /// Brings [`labels`](Self::labels) up to date after a batch.
    pub fn publish(&mut self) {
        if !std::mem::take(&mut self.stale) {
            return;
        }
        for (position, &label) in self.ids.values().enumerate() {
            self.slots[label as usize].position = position;
        }
        let names: Vec<_> = self.ids.keys().cloned().collect();
        let negative = match self.negative.as_deref() {
            Some(name) => self.ids.contains_key(name).then_some(name),
            None => Labels::usual_negative(&names),
        };
        self.negative_label = negative.map(|name| self.ids[name]);
        let labels = Labels::new(names.iter().map(ToString::to_string).collect(), negative);
        self.published = Arc::new(labels.expect("labels are counted before they are stored"));
    }

    pub(super) fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        to.json(&Vec::from_iter(self.slots.iter().map(|slot| (&*slot.name, slot.examples))))
    }

    /// It is not published yet.
    pub(super) fn load(negative: Option<String>, from: &mut ArrayReader) -> io::Result<Self> {
        let mut catalogue = Self { stale: true, ..Self::new(negative) };
        for (label, (name, examples)) in (0..).zip(from.json::<Vec<(String, usize)>>()?) {
            let name = Arc::from(name);
            match examples {
                0 => catalogue.free.push(label),
                _ => _ = catalogue.ids.insert(Arc::clone(&name), label),
            }
            catalogue.slots.push(Slot { name, examples, position: 0 });
        }
        Ok(catalogue)
    }

    fn enter(&mut self, name: &Arc<str>) -> LabelId {
        let slot = Slot { name: Arc::clone(name), examples: 0, position: 0 };
        let label = self.free.pop().unwrap_or(self.slots.len() as LabelId);
        match self.slots.get_mut(label as usize) {
            Some(vacant) => *vacant = slot,
            None => self.slots.push(slot),
        }
        self.ids.insert(Arc::clone(name), label);
        self.stale = true;
        label
    }
}
