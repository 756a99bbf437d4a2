//! An epoch's weights on the held-out texts.

use std::collections::{BTreeMap, BTreeSet};

use super::inventory::Inventory;
use crate::error::Result;
use crate::metrics::{Evaluation, Gold, Matched, Thresholds, Validation};
use crate::model::{JointModel, Question, Reading, Relation, Text};
use crate::runtime::Cancel;
use crate::text::{AnnotatedText, Prediction, sentence_ends};
use crate::train::history::Validated;

/// With honest scores, the threshold for the best F1 is half of that F1.
const USUAL_THRESHOLD: f32 = 0.3;

/// It reads with the inference code, from raw text where a text lists all its entities. So the AUC
/// and the thresholds are those of the model as it will be served.
pub(super) fn validate(
    model: &JointModel,
    epoch: usize,
    held_out: &[AnnotatedText],
    inventory: &Inventory,
    cancel: &Cancel,
) -> Result<Validated> {
    let ask = |questions: &[&Question]| model.answer(questions, cancel);
    let texts = held_out.iter().map(|text| to_read(text, !text.lists_all_entities));
    let readings = model.read(texts.collect(), true, ask, cancel)?;
    let overflowed = readings.iter().filter(|reading| reading.is_err()).count();
    let (labels, mut items) = (model.labels(), Vec::new());
    for (text, reading) in held_out.iter().zip(readings) {
        // A text that overflows finds nothing, so that it cannot stop the run.
        let Reading { mentions, relations, .. } = reading.unwrap_or_default();
        let gold = Gold::new(text, labels, &mentions);
        let listed = gold.facts().map(|(pair, _)| (pair, vec![0.0; labels.names().len()]));
        let mut pairs: BTreeMap<[Matched; 2], Vec<f32>> = listed.collect();
        for Relation { label, score, evidence } in relations {
            let pair = evidence[0].0.map(|mention| gold.entity_of(&mentions[mention]));
            if gold.judges(&pair) && inventory.coverage(text).columns[label] {
                let scores = pairs.entry(pair).or_insert_with(|| vec![0.0; labels.names().len()]);
                scores[label] = scores[label].max(score);
            }
        }
        for (pair, scores) in pairs {
            let truth = BTreeSet::from_iter(gold.relations(&pair).iter().map(|&name| name.into()));
            items.push((Prediction::of_strongest(labels, vec![(scores, false)]), truth));
        }
    }

    let (mut evaluation, mut validation) = (Evaluation::default(), Validation::default());
    for (number, (prediction, gold)) in (0..).zip(&items) {
        validation.add(number, None, prediction, gold);
        evaluation.add(prediction, &gold.iter().map(String::as_str).collect());
    }
    // Few digits, so that it comes back from a checkpoint's JSON exactly.
    let auc = (evaluation.report().auc * 1e4).round() / 1e4;
    Ok(Validated {
        epoch,
        auc,
        overflowed,
        thresholds: validation.fit(&Thresholds::all_at(USUAL_THRESHOLD)),
    })
}

/// Whether the model finds any of the mentions of `texts`, or they have none.
pub(super) fn finds_a_mention<'a>(
    model: &JointModel,
    texts: impl Iterator<Item = &'a AnnotatedText>,
    cancel: &Cancel,
) -> Result<bool> {
    let (ask, mut texts) =
        (|questions: &[&Question]| model.answer(questions, cancel), texts.peekable());
    let mut found = texts.peek().is_none();
    while !found && let Some(text) = texts.next() {
        let reading = model.read(vec![to_read(text, false)], false, ask, cancel)?.remove(0);
        let spans = BTreeSet::from_iter(text.mentions.iter().map(|mention| mention.span));
        found = reading.is_ok_and(|own| own.mentions.iter().any(|one| spans.contains(&one.span)));
    }
    Ok(found)
}

fn to_read(annotated: &AnnotatedText, with_entities: bool) -> Text<'_> {
    let mentions = with_entities.then(|| annotated.mentions_with_ids());
    let (text, spans) = (&annotated.text, mentions.iter().flatten().map(|mention| mention.span));
    let sentence_ends =
        if annotated.is_sentence { vec![text.len()] } else { sentence_ends(text, spans) };
    Text { text, sentence_ends, mentions }
}
