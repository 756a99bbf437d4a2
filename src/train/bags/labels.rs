//! Giving a model the labels of its data.

use std::collections::BTreeSet;

use rand::Rng;

use super::corpus::Corpus;
use super::initial::random_linear;
use crate::backend::{Linear, Tensor};
use crate::error::{Result, ensure, error};
use crate::model::{Checkpoint, Manifest};
use crate::text::{Labels, Spellings};
use crate::train::options::TrainOptions;

/// Adds the corpus's new labels after the model's own, in alphabetical order, and its entity types.
/// Gives the model's number for each label of the corpus.
pub(super) fn teach(
    Checkpoint { manifest, weights, .. }: &mut Checkpoint,
    corpus: &Corpus,
    options: &TrainOptions,
    random: &mut impl Rng,
) -> Result<Vec<usize>> {
    let (found, chosen) = respelled(corpus, manifest, options)?;
    let found = Vec::from_iter(found.iter().map(String::as_str));
    let distinct = Vec::from_iter(BTreeSet::from_iter(&found));
    ensure!(
        distinct.len() >= 2,
        InvalidInput,
        "training needs at least two labels, and the data has {distinct:?}"
    );
    let negative = negative_of(&found, manifest, chosen.as_deref())?;
    let kept = manifest.negative.as_deref().or(negative).map(String::from);
    let rename = |&name| kept.as_deref().filter(|_| Some(name) == negative).unwrap_or(name);
    let names: Vec<&str> = found.iter().map(rename).collect();

    let (known, mut schema) = (manifest.label_set()?, corpus.schema(&names));
    let new = BTreeSet::from_iter(names.iter().filter(|name| known.position(name).is_none()));
    manifest.labels.extend(new.into_iter().map(|name| name.to_string()));
    manifest.negative = kept.clone();
    schema.head_first &= known.names().is_empty() || manifest.schema.head_first;
    // A label with no entry is unrestricted, and a few typed rows must not narrow it.
    schema.types.retain(|label, _| {
        known.position(label).is_none() || manifest.schema.types.contains_key(label)
    });
    for (label, types) in std::mem::take(&mut manifest.schema.types) {
        schema.types.entry(label).or_default().extend(types);
    }
    schema.symmetry = std::mem::take(&mut manifest.schema.symmetry);
    let facts = corpus.bags().flatten().map(|record| (names[record.label as usize], record.names));
    let facts = facts.filter(|&(name, _)| Some(name) != kept.as_deref());
    schema.learn_symmetry(facts, |name| known.position(name).is_none());
    manifest.schema = schema;
    add_queries(&mut weights.head.queries, manifest.labels.len(), random);

    let labels = manifest.label_set()?;
    Ok(names.iter().filter_map(|name| labels.position(name)).collect())
}

/// The corpus's labels and the chosen negative one, each in the model's spelling or else in the
/// data's commonest.
fn respelled(
    corpus: &Corpus,
    manifest: &Manifest,
    options: &TrainOptions,
) -> Result<(Vec<String>, Option<String>)> {
    let mut counts = vec![0_isize; corpus.labels.len()];
    corpus.bags().flatten().for_each(|record| counts[record.label as usize] += 1);
    let mut order = Vec::from_iter(0..counts.len());
    order.sort_by_key(|&label| (-counts[label], &corpus.labels[label]));

    let known = manifest.label_set()?;
    let mut spellings = Spellings::new(&known, options.negative.as_deref());
    let mut names = vec![String::new(); counts.len()];
    for label in order {
        names[label] = spellings.respell(&corpus.labels[label]).to_owned();
        // A clash with the model's own negative label has a message of its own.
        if known.negative().is_none() {
            spellings.check_negative(&names[label])?;
        }
    }
    Ok((names, options.negative.as_deref().map(|name| spellings.respell(name).to_owned())))
}

/// What the data calls "no relation". A model's own name for that takes its place.
fn negative_of<'a>(
    found: &'a [&'a str],
    manifest: &'a Manifest,
    chosen: Option<&'a str>,
) -> Result<Option<&'a str>> {
    let own = manifest.negative.as_deref();
    if let Some(given) = chosen {
        ensure!(
            found.contains(&given) || own == Some(given),
            InvalidArgument,
            "the negative label {given:?} is not among the labels"
        );
        return Ok(Some(given));
    }
    let is_new = |name: &&str| !manifest.labels.iter().any(|known| known == name);
    let new: Vec<_> = found.iter().copied().filter(is_new).collect();
    let usual = Labels::usual_negative(&new);
    // Either guess could be wrong in silence: a relation swallowed, or "no relation" as a fact.
    if let (Some(own), Some(usual)) = (own, usual) {
        return Err(error!(
            InvalidInput,
            "the model says {own:?} for no relation, and the data has {usual:?}; give the negative \
             label as {usual:?} if they mean the same, or as {own:?} if it is a relation"
        ));
    }
    Ok(own.or(found.iter().copied().find(|&name| Some(name) == usual)))
}

/// A new label starts at a score of 1 / `count`, so the first steps are not spent finding that out.
fn add_queries(Linear { weight, bias }: &mut Linear<Tensor>, count: usize, random: &mut impl Rng) {
    weight.values.extend(random_linear(count - weight.rows, weight.columns, random).weight.values);
    bias.values.resize(count, -((count - 1) as f32).ln());
    (weight.rows, bias.columns) = (count, count);
}
