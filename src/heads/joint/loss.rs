//! The loss of some passages, and its gradient. What the data does not annotate adds nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::pairs::{self, SAME_ENTITY, soft_maximum};
use super::passage::{Mention, Passage, Word, nearby_pairs};
use super::tags::{TagTarget, WordTags, tag_count};
use super::tape::Tape;
use super::weights::{FIRST_LOGIT, Head, Weights};
use crate::backend::cpu::elementwise::add_scaled;
use crate::backend::{
    Dropout, EncoderSpec, Id, Ops, Packed, Role, Sentence, Tensor, backprop, ranges,
};
use crate::error::Result;
use crate::heads::weights::Parameters;
use crate::text::Belief;

/// The mean loss of a word's tag counts this many times the relations' loss for one entity.
const TAG_WEIGHT: f32 = 2.5;

/// One passage to learn from.
pub(crate) struct Sample {
    /// It pools each word's first token.
    pub tokens: Sentence,
    pub words: Vec<Word>,
    /// In text order.
    pub mentions: Vec<Mention>,
    pub targets: Targets,
}

/// What the data says of a passage.
pub(crate) struct Targets {
    /// One for each word.
    pub tags: Vec<TagTarget>,
    /// Each mention's entity.
    pub entities: Vec<usize>,
    /// The columns of the relations that hold, by head and tail entity.
    pub facts: BTreeMap<[usize; 2], Vec<usize>>,
    /// By pair and column, what overrules `facts`.
    pub uncertain: BTreeMap<([usize; 2], usize), Belief>,
    /// Whether a pair that `facts` does not list is unrelated, and not just unannotated.
    pub lists_all_facts: bool,
    /// Whether the data annotates each entity type, and each column of a pair's logits.
    pub annotated_types: Arc<[bool]>,
    pub annotated_columns: Arc<[bool]>,
}

/// Gives the loss summed over `samples` and times `scale`, and adds to every parameter's gradient.
pub(crate) fn accumulate(
    ops: &mut impl Ops,
    (spec, ids): (EncoderSpec, &Weights<Id>),
    samples: &[&Sample],
    dropout: Dropout,
    scale: f32,
) -> Result<f64> {
    let packed = Packed::new(samples.iter().map(|sample| &sample.tokens));
    backprop::accumulate(ops, (spec, &ids.encoder), &packed, dropout, |ops, states| {
        let read = ids.head.list().into_iter().map(|&id| ops.read(Role::Value, id));
        let mut values = read.collect::<Result<Vec<_>>>()?.into_iter();
        let head = ids.head.map(&mut |_| values.next().expect("one for each id"));
        let (loss, of_head, of_states) =
            gradients(&head, &ops.download(states)?, samples, dropout.stream(0), scale);
        for (&id, gradient) in ids.head.list().into_iter().zip(of_head.list()) {
            let mut sum = ops.read(Role::Gradient, id)?;
            add_scaled(&mut sum.values, &gradient.values, 1.0);
            ops.write(Role::Gradient, id, sum)?;
        }
        Ok((loss, ops.upload(of_states)?))
    })
}

/// The loss, and the gradients of `head` and of `states`.
fn gradients(
    head: &Head<Tensor>,
    states: &Tensor,
    samples: &[&Sample],
    dropout: Dropout,
    scale: f32,
) -> (f64, Head<Tensor>, Tensor) {
    let (mut mentions, mut pairs) = (Vec::new(), Vec::new());
    let mut tape = Tape::default();
    let (head, states) = (head.map(&mut |weights| tape.input(weights)), tape.input(states));
    let dropped = tape.dropout(states, dropout.stream(0));

    let tag_logits = tape.linear(&head.tagger, dropped);
    let (mut loss, mut of_tags) = (0.0, tape.values[tag_logits].clone());
    for (sample, rows) in samples.iter().zip(ranges(samples.iter().map(|one| one.words.len()))) {
        let tags = WordTags::of_logits(of_tags.slice(rows.clone()));
        let slopes = &mut of_tags.values[rows.start * of_tags.columns..];
        loss += tag_loss(&tags, &sample.targets, scale, slopes);
        mentions.push(Vec::from_iter(sample.mentions.iter().map(|mention| tags.typed(mention))));
        let is_taught = sample.targets.annotated_columns.contains(&true);
        pairs.push(nearby_pairs(if is_taught { sample.mentions.len() } else { 0 }));
    }
    let mut outputs = vec![(tag_logits, of_tags)];

    if pairs.iter().any(|pairs| !pairs.is_empty()) {
        let passages: Vec<_> = (samples.iter().zip(&mentions).zip(&pairs))
            .map(|((sample, mentions), pairs)| Passage { words: &sample.words, mentions, pairs })
            .collect();
        let node = pairs::forward(&mut tape, &head, dropped, &passages, dropout.stream(1));
        let (logits, mut slopes) = (&tape.values[node], Vec::new());
        for (at, rows) in ranges(pairs.iter().map(Vec::len)).into_iter().enumerate() {
            let mut own = Tensor::zeros(rows.len(), logits.columns);
            loss +=
                pair_loss(&logits.slice(rows), &pairs[at], &samples[at].targets, scale, &mut own);
            slopes.extend(own.values);
        }
        outputs.push((node, Tensor::new(logits.rows, logits.columns, slopes)));
    }

    let mut sums = tape.backward(&outputs);
    let of_head = head.map(&mut |&node| std::mem::take(sums.of(node)));
    (loss, of_head, std::mem::take(sums.of(states)))
}

/// Cross-entropy against all the tags that each word may have. It writes the gradient to `slopes`.
fn tag_loss(WordTags(tags): &WordTags, targets: &Targets, scale: f32, slopes: &mut [f32]) -> f64 {
    let (weight, mut loss) = (scale * TAG_WEIGHT / tags.rows as f32, 0.0);
    for (word, slopes) in slopes.chunks_exact_mut(tags.columns).take(tags.rows).enumerate() {
        let allows = |tag: &usize| targets.tags[word].allows(*tag, &targets.annotated_types);
        let row = tags.row(word);
        let allowed = soft_maximum((0..row.len()).filter(allows).map(|tag| row[tag]));
        loss -= f64::from(weight * allowed);
        for (tag, slope) in slopes.iter_mut().enumerate() {
            let target = if allows(&tag) { (row[tag] - allowed).exp() } else { 0.0 };
            *slope = weight * (row[tag].exp() - target);
        }
    }
    loss
}

/// Binary cross-entropy for each two entities and relation, and for each two mentions being one
/// entity. It writes the gradient to `slopes`.
fn pair_loss(
    logits: &Tensor,
    pairs: &[[usize; 2]],
    targets: &Targets,
    scale: f32,
    slopes: &mut Tensor,
) -> f64 {
    let Targets { entities, annotated_columns, .. } = targets;
    let (mut loss, mut bags) = (0.0, BTreeMap::<[usize; 2], Vec<usize>>::new());
    for (row, pair) in pairs.iter().enumerate() {
        let [head, tail] = pair.map(|mention| entities[mention]);
        if annotated_columns[SAME_ENTITY] {
            let weight = scale / entities.len() as f32;
            let (own, slope) = cross_entropy(logits.row(row)[SAME_ENTITY], f32::from(head == tail));
            loss += f64::from(weight * own);
            slopes.row_mut(row)[SAME_ENTITY] = weight * slope;
        }
        if head != tail {
            bags.entry([head, tail]).or_default().push(row);
        }
    }

    let weight = scale / BTreeSet::from_iter(entities).len() as f32;
    let relations = (0..logits.columns).filter(|&at| at != SAME_ENTITY && annotated_columns[at]);
    for (pair, rows) in &bags {
        let facts = targets.facts.get(pair);
        for column in relations.clone().filter(|_| facts.is_some() || targets.lists_all_facts) {
            let target = match targets.uncertain.get(&(*pair, column)) {
                Some(Belief::Unknown) => continue,
                Some(&Belief::Probability(probability)) => probability,
                None => f32::from(facts.is_some_and(|facts| facts.contains(&column))),
            };
            let pooled = soft_maximum(rows.iter().map(|&row| logits.row(row)[column]));
            let (own, slope) = cross_entropy(pooled, target);
            loss += f64::from(weight * own);
            for &row in rows {
                let share = (logits.row(row)[column] - pooled).exp();
                slopes.row_mut(row)[column] = weight * slope * share;
            }
        }
    }
    loss
}

/// The loss of a logit, and its slope.
fn cross_entropy(logit: f32, target: f32) -> (f32, f32) {
    let small = (-logit.abs()).exp();
    let score = if logit < 0.0 { small } else { 1.0 } / (1.0 + small);
    (logit.max(0.0) + small.ln_1p() - target * logit, score - target)
}

impl Sample {
    /// About what a head loses here that knows only that most pairs are unrelated.
    pub fn loss_of_guessing(&self) -> f64 {
        let Targets { entities, facts, annotated_types, annotated_columns, .. } = &self.targets;
        let tags = TAG_WEIGHT * (tag_count(annotated_types.len()) as f32).ln();
        let columns = annotated_columns.iter().filter(|&&annotated| annotated).count();
        let false_ones = (entities.len().pow(2) * columns) as f32 * FIRST_LOGIT.exp();
        let true_ones = facts.values().map(Vec::len).sum::<usize>() as f32 * -FIRST_LOGIT;
        f64::from(
            tags + (false_ones + true_ones) / BTreeSet::from_iter(entities).len().max(1) as f32,
        )
    }
}
