//! Labelled bags: tokenised, and split into those to learn from and those held out.

use std::collections::BTreeSet;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::backend::Sentence;
use crate::error::{Error, Result, ensure};
use crate::formats::Bag;
use crate::model::{Marker, TokenBag};
use crate::runtime::Cancel;
use crate::text::{Instance, Labels, Schema, Signature};

/// One bag and its true relations.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// One or more sentences about one ordered pair of entities.
    pub instances: Vec<Instance>,
    /// At least one label; the negative one if no relation holds.
    pub labels: BTreeSet<String>,
    /// What an error about this example calls it, such as its file and line.
    pub name: String,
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

impl AsRef<[Instance]> for Example {
    fn as_ref(&self) -> &[Instance] {
        &self.instances
    }
}

/// The examples' labels in alphabetical order.
pub(super) fn labels(examples: &[Example], negative: Option<&str>) -> Result<Labels> {
    let names: BTreeSet<&String> = examples.iter().flat_map(|example| &example.labels).collect();
    let names: Vec<String> = names.into_iter().cloned().collect();
    ensure!(
        names.len() >= 2,
        InvalidInput,
        "training needs at least two labels, and the data has {names:?}"
    );
    Labels::new(names.clone(), negative.or_else(|| Labels::usual_negative(&names)))
}

pub(super) fn schema(examples: &[Example]) -> Schema {
    Schema::new(examples.iter().flat_map(|Example { instances, labels, .. }| {
        labels.iter().flat_map(|label| {
            instances.iter().map(|instance| (label.as_str(), Signature::of(instance)))
        })
    }))
}

/// An example, ready for the encoder.
pub(super) struct Item<'a> {
    pub example: &'a Example,
    pub sentences: Vec<Sentence>,
    pub labels: Vec<usize>,
    /// A seeded hash of its sentences.
    key: u64,
}

pub(super) struct Dataset<'a> {
    pub training: Vec<Item<'a>>,
    pub validation: Vec<&'a Example>,
}

impl<'a> Dataset<'a> {
    /// The outcome depends on the examples' content and the seed, not on their order.
    pub fn new(
        examples: &'a [Example],
        marker: &Marker,
        labels: &Labels,
        held_out: usize,
        seed: u64,
        cancel: &Cancel,
    ) -> Result<Self> {
        let prepare = |example: &'a Example| {
            cancel.check()?;
            Item::new(example, marker, labels, seed).map_err(|error| error.within(&example.name))
        };
        // Collected twice, so that the error is the first example's and not the fastest thread's.
        let items: Vec<_> = examples.par_iter().map(prepare).collect();
        let mut items: Vec<Item> = items.into_iter().collect::<Result<_>>()?;
        items.sort_by(|a, b| (a.key, &a.labels).cmp(&(b.key, &b.labels)));
        Ok(Self::split(items, labels.names().len(), held_out))
    }

    /// Copies of a bag stay on one side, and every label keeps at least half of its examples.
    fn split(items: Vec<Item<'a>>, labels: usize, held_out: usize) -> Self {
        let mut spare = vec![0_isize; labels];
        items.iter().flat_map(|item| &item.labels).for_each(|&label| spare[label] += 1);
        spare.iter_mut().for_each(|count| *count /= 2);

        let (mut validation, mut keys) = (Vec::new(), BTreeSet::new());
        for copies in items.chunk_by(|a, b| a.key == b.key) {
            let needed = || copies.iter().flat_map(|item| &item.labels);
            if validation.len() + copies.len() <= held_out
                && needed().all(|&label| spare[label] >= copies.len() as isize)
            {
                needed().for_each(|&label| spare[label] -= 1);
                validation.extend(copies.iter().map(|item| item.example));
                keys.insert(copies[0].key);
            }
        }
        Self {
            training: items.into_iter().filter(|item| !keys.contains(&item.key)).collect(),
            validation,
        }
    }
}

impl<'a> Item<'a> {
    fn new(example: &'a Example, marker: &Marker, labels: &Labels, seed: u64) -> Result<Self> {
        ensure!(!example.labels.is_empty(), InvalidInput, "the example has no label");
        let bag = TokenBag::new(marker, &example.instances)?;
        Ok(Self {
            example,
            key: xxh3_64_with_seed(&bag.key().to_le_bytes(), seed),
            sentences: bag.sentences,
            labels: example.labels.iter().filter_map(|name| labels.position(name)).collect(),
        })
    }
}
