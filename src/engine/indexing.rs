//! Teaching an index the rows of a corpus, in bounded memory.

use super::stream::batches;
use crate::error::{Result, answer_valid};
use crate::formats::{Bag, Origin, Source};
use crate::index::{Example, Index};

/// How rows become examples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Indexing {
    /// Add them as corrections.
    pub corrections: bool,
    /// Let a row replace a different example that has its id. Otherwise that is the row's error.
    pub replace: bool,
    /// Give every example the default id, whatever its row says.
    pub ignore_ids: bool,
}

impl Indexing {
    /// Adds `bags` a transaction at a time. Gives each example's id, or an error that names its row.
    ///
    /// A row is one example for each of its labels. With several, their ids are `ID/LABEL`.
    pub fn add(
        self,
        index: &Index,
        bags: impl Iterator<Item = Result<Bag>>,
    ) -> impl Iterator<Item = Result<Vec<Result<String>>>> {
        batches(bags).map(move |batch| self.add_batch(index, batch))
    }

    fn add_batch(self, index: &Index, bags: Vec<Result<Bag>>) -> Result<Vec<Result<String>>> {
        let mut examples = Vec::new();
        for bag in bags {
            match bag.and_then(|bag| self.examples(&bag)) {
                Ok(own) => examples.extend(own.into_iter().map(Ok)),
                Err(error) => examples.push(Err(error)),
            }
        }
        let add = |valid: &[&(Example, Origin)]| {
            let examples: Vec<_> = valid.iter().map(|(example, _)| example).collect();
            if self.replace { index.add(&examples) } else { index.add_new(&examples) }
        };
        answer_valid(examples, add, |(_, origin), id| id.map_err(|error| error.within(origin)))
    }

    fn examples(self, bag: &Bag) -> Result<Vec<(Example, Origin)>> {
        let mut examples = Vec::new();
        for (instance, source) in bag.as_ref().iter().zip(bag.sources()) {
            for label in source.required_labels()? {
                let mut example = Example::new(instance.clone(), label);
                (example.id, example.correction) = (self.id(source, label), self.corrections);
                examples.push((example, source.origin.clone()));
            }
        }
        Ok(examples)
    }

    fn id(self, source: &Source, label: &str) -> Option<String> {
        let id = source.id.as_ref().filter(|_| !self.ignore_ids)?;
        Some(if source.labels.len() > 1 { format!("{id}/{label}") } else { id.clone() })
    }
}
