//! Teaching an index the rows of a corpus, in bounded memory.

use std::path::Path;

use super::cross_validation::Sample;
use super::stream::next_batch;
use crate::error::{Result, answer_valid};
use crate::formats::{Bag, IndexSetup, Origin, Source, answered};
use crate::index::{Example, Index, Settings};
use crate::text::{Labels, MAX_LABELS};

/// How rows become examples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Indexing {
    /// Add them as corrections.
    pub corrections: bool,
    /// Let a row replace a different example that has its id. Otherwise that is the row's error.
    pub replace: bool,
    /// Give every example the default id, whatever its row says.
    pub ignore_ids: bool,
}

impl IndexSetup {
    /// As [`Index::open_or_create`]. An index that has no examples yet also gets the thresholds, if it
    /// has the settings that they were fitted with.
    pub fn open_or_create(&self, path: &Path, settings: &Settings) -> Result<Index> {
        let index = Index::open_or_create(path, settings)?;
        if let Some(thresholds) = &self.thresholds
            && *index.settings() == self.settings
            && index.counts()?.examples == 0
        {
            index.set_thresholds(thresholds.clone())?;
        }
        Ok(index)
    }
}

impl Indexing {
    /// Adds `bags` a transaction at a time. Gives each example's id, or an error that names its row.
    ///
    /// A row is one example for each of its labels. With several, their ids are `ID/LABEL`.
    /// Corrections with no id that follow each other and give one sentence several relations count as
    /// one such row. An [unanswered](Source::unanswered) row is passed over.
    ///
    /// If the index has no thresholds, and mostly holds [representative](Source::representative) rows
    /// of this call, thresholds are fitted on those by cross-validation after the last batch.
    pub fn add(
        self,
        index: &Index,
        bags: impl Iterator<Item = Result<Bag>>,
    ) -> impl Iterator<Item = Result<Vec<Result<String>>>> {
        let is_alone = |bag: &&Bag| bag.sources().len() == 1;
        let bags =
            answered(bags, move |bag| Some(&bag.as_ref().ok().filter(is_alone)?.sources()[0]));
        let (mut bags, mut sample) = (bags.peekable(), Some(Sample::default()));
        std::iter::from_fn(move || {
            let mut batch = next_batch(&mut bags);
            // The rows of one correction stay in one batch, however many labels there can be.
            for _ in 0..MAX_LABELS {
                let repeats = |next: &Result<Bag>| match (batch.last(), next) {
                    (Some(Ok(last)), Ok(next)) => {
                        self.corrections && last.as_ref() == next.as_ref()
                    }
                    _ => false,
                };
                let Some(next) = bags.next_if(repeats) else { break };
                batch.push(next);
            }
            if batch.is_empty() {
                return sample.take()?.fit(index).err().map(Err);
            }
            Some(self.add_batch(index, batch, sample.as_mut()?))
        })
    }

    fn add_batch(
        self,
        index: &Index,
        bags: Vec<Result<Bag>>,
        sample: &mut Sample,
    ) -> Result<Vec<Result<String>>> {
        let mut examples = Vec::new();
        for bag in bags {
            match bag.and_then(|bag| self.examples(&bag, sample)) {
                Ok(own) => examples.extend(own.into_iter().map(Ok)),
                Err(error) => examples.push(Err(error)),
            }
        }
        join_corrections(&mut examples, index.settings().negative.as_deref());
        let add = |valid: &[&(Example, Origin)]| {
            let examples: Vec<_> = valid.iter().map(|(example, _)| example).collect();
            if self.replace { index.add(&examples) } else { index.add_new(&examples) }
        };
        answer_valid(examples, add, |(_, origin), id| id.map_err(|error| error.within(origin)))
    }

    fn examples(self, bag: &Bag, sample: &mut Sample) -> Result<Vec<(Example, Origin)>> {
        let mut examples = Vec::new();
        let rows = bag.as_ref().iter().zip(bag.sources());
        for (instance, source) in rows.filter(|(_, source)| !source.unanswered) {
            let was_correction = source.stored.as_ref().is_some_and(|stored| stored.correction);
            for (position, label) in source.required_labels()?.iter().enumerate() {
                let mut example = Example::new(instance.clone(), label);
                example.id = (!self.ignore_ids).then(|| id(source, position)).flatten();
                example.correction = self.corrections || was_correction;
                if source.representative && !self.corrections {
                    sample.offer(&example);
                }
                examples.push((example, source.origin.clone()));
            }
        }
        Ok(examples)
    }
}

/// The id that a row gives the example of the label at `position`.
fn id(Source { id, labels, stored, .. }: &Source, position: usize) -> Option<String> {
    if let Some(stored) = stored.as_ref().filter(|stored| stored.ids.len() == labels.len()) {
        return Some(stored.ids[position].clone());
    }
    let id = id.as_ref()?;
    Some(if labels.len() > 1 { format!("{id}/{}", labels[position]) } else { id.clone() })
}

/// Gives each run of relations for one sentence the ids that make it one correction.
fn join_corrections(examples: &mut [Result<(Example, Origin)>], negative: Option<&str>) {
    let can_join = |Example { id, label, correction, .. }: &Example| {
        *correction && id.is_none() && negative.or(Labels::usual_negative(&[label])) != Some(label)
    };
    let runs = examples.chunk_by_mut(|one, other| match (one, other) {
        (Ok((one, _)), Ok((other, _))) => {
            one.instance == other.instance && can_join(one) && can_join(other)
        }
        _ => false,
    });
    for run in runs.filter(|run| run.len() > 1) {
        let mut run: Vec<_> = run.iter_mut().flatten().map(|(example, _)| example).collect();
        let labels: Vec<_> = run.iter().map(|example| &example.label).collect();
        let joined = Example::corrections(&run[0].instance, &labels);
        for example in run.iter_mut().filter(|_| joined.len() > 1) {
            let at = joined.partition_point(|joined| joined.label < example.label);
            example.id.clone_from(&joined[at].id);
        }
    }
}
