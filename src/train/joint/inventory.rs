//! The labels and entity types of a model and its data together.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::coverage::{self, Coverage};
use crate::error::{Result, ensure};
use crate::heads::joint::SAME_ENTITY;
use crate::model::JointManifest;
use crate::text::{AnnotatedText, Labels, Spellings, canonical_type};
use crate::train::options::{MIN_COVERING, TrainOptions};

pub(super) struct Inventory {
    /// The model's own, and then the data's new ones in alphabetical order.
    pub labels: Vec<String>,
    pub types: Vec<String>,
    /// The model's number for each relation and each type, by every name that the data has for it.
    columns: HashMap<String, usize>,
    kinds: HashMap<String, usize>,
    coverage: HashMap<Arc<str>, Coverage>,
    /// The model's own relations that the data does not cover.
    pub missing: Vec<usize>,
    /// If not, only the last layer learns, so what the data leaves out keeps its scores.
    pub trains_encoder: bool,
}

impl Inventory {
    pub fn new(
        texts: &[AnnotatedText],
        model: &JointManifest,
        options: &TrainOptions,
    ) -> Result<Self> {
        let mentions = || texts.iter().flat_map(|text| &text.mentions);
        ensure!(mentions().next().is_some(), InvalidInput, "the data marks no entities");
        let used = texts.iter().flat_map(|text| text.relations.values().flatten());
        let (labels, columns) =
            labels(&commonest_first(used.clone().map(String::as_str)), model, options)?;
        let (types, kinds) =
            types(&commonest_first(mentions().filter_map(|one| one.kind.as_deref())), model);
        let mut coverage = coverage::by_corpus(
            texts,
            [types.len(), labels.len()],
            |name| kinds.get(name).copied(),
            |name| columns.get(name).copied(),
        );
        let missing = missing(used.filter_map(|name| columns.get(name).copied()), model);
        let trains_encoder =
            !options.further || options.train_encoder.unwrap_or(missing.is_empty());
        if !trains_encoder {
            // Other links would change the old relations' facts.
            for own in coverage.values_mut() {
                Arc::make_mut(&mut own.columns)[SAME_ENTITY] = false;
            }
        }
        Ok(Self { labels, types, columns, kinds, coverage, missing, trains_encoder })
    }

    /// `None` for a label that means "no relation".
    pub fn column(&self, label: &str) -> Option<usize> {
        self.columns.get(label).copied()
    }

    pub fn kind(&self, name: Option<&str>) -> Option<usize> {
        self.kinds.get(name?).copied()
    }

    pub fn coverage(&self, text: &AnnotatedText) -> &Coverage {
        &self.coverage[&text.corpus]
    }

    /// Whether any corpus annotates this column of a pair's logits.
    pub fn teaches(&self, column: usize) -> bool {
        self.coverage.values().any(|coverage| coverage.columns[column])
    }
}

/// The model's relations that have too few facts in these `columns` to be held in place.
fn missing(columns: impl Iterator<Item = usize>, model: &JointManifest) -> Vec<usize> {
    let mut counts = vec![0; model.labels.len()];
    columns.filter(|&column| column < model.labels.len()).for_each(|column| counts[column] += 1);
    (1..counts.len()).filter(|&column| counts[column] < MIN_COVERING).collect()
}

fn commonest_first<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut counts = BTreeMap::<_, isize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut names = Vec::from_iter(counts.keys().copied());
    names.sort_by_key(|name| -counts[name]);
    names
}

fn labels(
    used: &[&str],
    model: &JointManifest,
    options: &TrainOptions,
) -> Result<(Vec<String>, HashMap<String, usize>)> {
    let known = model.label_set()?;
    let mut spellings = Spellings::new(&known, options.negative.as_deref());
    let mut names = Vec::new();
    for name in used {
        let respelled = spellings.respell(name).to_owned();
        spellings.check_negative(&respelled)?;
        names.push(respelled);
    }
    let new = Vec::from_iter(names.iter().filter(|name| known.position(name).is_none()));
    let chosen = options.negative.as_deref().map(|name| spellings.respell(name).to_owned());
    let negative = chosen.or(Labels::usual_negative(&new).map(String::from));

    let mut labels = model.labels.clone();
    if labels.is_empty() {
        labels.push(negative.clone().unwrap_or("NA".into()));
    }
    let is_relation = |name: &String| Some(name) != negative.as_ref() && *name != labels[0];
    let relations = used.iter().zip(&names).filter(|(_, name)| is_relation(name));
    let relations = Vec::from_iter(relations);
    let new = relations.iter().map(|&(_, name)| name).filter(|name| known.position(name).is_none());
    labels.extend(BTreeSet::from_iter(new).into_iter().cloned());
    let all = Labels::new(labels.clone(), None)?;
    let column = |(&used, name): (&&str, &String)| Some((used.to_owned(), all.position(name)?));
    Ok((labels, relations.into_iter().filter_map(column).collect()))
}

/// `PER` and `Person` are one type, under the model's name for it or else the data's commonest.
fn types(used: &[&str], model: &JointManifest) -> (Vec<String>, HashMap<String, usize>) {
    let mut new = BTreeMap::new();
    for (name, canonical) in used.iter().filter_map(|&name| Some((name, canonical_type(name)?))) {
        new.entry(canonical).or_insert(name);
    }
    for canonical in model.types.iter().filter_map(|name| canonical_type(name)) {
        new.remove(&canonical);
    }
    let mut types = model.types.clone();
    types.extend(new.into_values().map(String::from));
    if types.is_empty() {
        types.push(String::new());
    }
    let places: HashMap<_, _> =
        (0..types.len()).filter_map(|at| Some((canonical_type(&types[at])?, at))).collect();
    let kind = |&name: &&str| Some((name.to_owned(), places[&canonical_type(name)?]));
    let kinds = used.iter().filter_map(kind).collect();
    (types, kinds)
}
