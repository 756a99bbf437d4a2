//! From the model's answers to a score for each relation.

use std::sync::Arc;

use indexmap::IndexSet;
use rayon::prelude::*;

use super::model::EntailmentModel;
use super::questions::{Claim, Questions};
use super::relations::Relations;
use crate::backend::Sentence;
use crate::error::Result;
use crate::model::by_sentence::by_sentence;
use crate::runtime::{Cancel, on_pool};
use crate::text::{Instance, Prediction};

/// Descriptions that are filled in together. A pair and its reverse then share their questions.
const CLAIMS_TOGETHER: usize = 4096;

/// Entailment models say yes too readily, so a score is 0.5 only at these log-odds.
const EVEN_ODDS: f32 = 1.25;

/// They also join names that belong to different clauses. So beyond `NEAR_WORDS` between the two,
/// the odds fall with this power of the distance.
const NEAR_WORDS: f32 = 3.0;
const DISTANCE_POWER: f32 = 0.75;

/// For each label, one sentence's score and the description that gave it.
struct Verdict {
    scores: Vec<f32>,
    descriptions: Vec<Option<Arc<str>>>,
    truncated: bool,
}

impl EntailmentModel {
    /// A relation takes the highest score of any description in any sentence of the bag. `ask` brings
    /// questions to [`answer`](Self::answer).
    pub fn score(
        &self,
        bags: &[&[Instance]],
        relations: &Relations,
        ask: impl Fn(&[&Sentence]) -> Result<Vec<Result<f32>>>,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let bags = by_sentence(bags, |instances| self.verdicts(instances, relations, ask, cancel))?;
        Ok(bags.map(|verdicts| Ok(strongest(verdicts?, relations))).collect())
    }

    fn verdicts(
        &self,
        instances: &[&Instance],
        relations: &Relations,
        ask: impl Fn(&[&Sentence]) -> Result<Vec<Result<f32>>>,
        cancel: &Cancel,
    ) -> Result<Vec<Result<Verdict>>> {
        let mut verdicts = Vec::with_capacity(instances.len());
        for piece in instances.chunks((CLAIMS_TOGETHER / relations.wordings.len()).min(256)) {
            cancel.check()?;
            let asked: Vec<_> = on_pool(|| {
                Ok(piece.par_iter().map(|one| self.questions(one, relations)).collect())
            })?;
            let claims = asked.iter().flatten().flat_map(|questions| &questions.claims);
            let distinct: IndexSet<_, foldhash::fast::RandomState> =
                claims.flat_map(|claim| claim.directions.iter().flatten()).collect();
            let answers = ask(&Vec::from_iter(distinct.iter().copied()))?;
            let answer = |question: &Sentence| {
                answers[distinct.get_index_of(&question).expect("it was asked")].clone()
            };
            let judge = |questions: &Result<Questions>| {
                verdict(questions.as_ref().map_err(Clone::clone)?, relations, answer)
            };
            verdicts.extend(asked.iter().map(judge));
        }
        Ok(verdicts)
    }
}

fn verdict(
    Questions { claims, truncated, words_apart }: &Questions,
    relations: &Relations,
    answer: impl Fn(&Sentence) -> Result<f32>,
) -> Result<Verdict> {
    let labels = relations.labels.names().len();
    let (mut forward, mut backward) = (vec![0.0_f32; labels], vec![0.0_f32; labels]);
    let mut descriptions = vec![None; labels];
    let distance = (*words_apart as f32 / NEAR_WORDS).max(1.0);
    let even = EVEN_ODDS + DISTANCE_POWER * libm::logf(distance);
    let score = |question: &Option<Sentence>| -> Result<f32> {
        let odds = question.as_ref().map(&answer).transpose()?;
        Ok(odds.map_or(0.0, |odds| (1.0 + libm::expf(even - odds)).recip()))
    };
    for Claim { wording, directions } in claims {
        let (own, reverse) = (score(&directions[0])?, score(&directions[1])?);
        let (own, reverse) =
            if wording.symmetric { (own.max(reverse), 0.0) } else { (own, reverse) };
        backward[wording.label] = backward[wording.label].max(reverse);
        if own > forward[wording.label] {
            forward[wording.label] = own;
            descriptions[wording.label] = Some(Arc::clone(&wording.text));
        }
    }
    // The model often accepts a hypothesis both ways round. The weaker way stays below 0.25.
    let one_way =
        |(own, reverse): (f32, f32)| if own < reverse { own * (1.0 - reverse) } else { own };
    let mut scores: Vec<_> = forward.into_iter().zip(backward).map(one_way).collect();
    scores[0] = 1.0 - scores.iter().copied().fold(0.0, f32::max);
    Ok(Verdict { scores, descriptions, truncated: *truncated })
}

fn strongest(verdicts: Vec<Verdict>, Relations { labels, .. }: &Relations) -> Prediction {
    let fired = |label: usize| {
        let key = |one: &&Verdict| (one.scores[label].to_bits(), one.descriptions[label].clone());
        verdicts.iter().max_by_key(key)?.descriptions[label].clone()
    };
    let descriptions = (0..labels.names().len()).map(fired).collect();
    let rows = verdicts.into_iter().map(|verdict| (verdict.scores, verdict.truncated));
    let mut prediction = Prediction::of_strongest(labels, rows.collect());
    prediction.evidence.descriptions = descriptions;
    prediction
}
