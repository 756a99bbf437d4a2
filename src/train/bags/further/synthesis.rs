//! Making up sentences that a model takes for a given label, by hill climbing on their tokens.
//!
//! They read as nonsense, but the encoder puts them where it puts real sentences of that label.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::coverage::Coverage;
use super::draft::Draft;
use super::teacher::Teacher;
use crate::error::Result;
use crate::train::bags::dataset::Dataset;

/// The sentences sought for one label, and for all labels together.
const PER_LABEL: usize = 8;
const IN_ALL: usize = 512;

/// In each round, each sentence is tried with so many random edits, and the best one replaces it.
const ROUNDS: usize = 10;
const EDITS: usize = 3;

/// The bags of the data that lend their words to the first round.
const SEED_BAGS: usize = 64;

/// A sentence that was made up, as the model sees it.
pub(super) struct Synthetic {
    /// The label that it was made for.
    pub label: usize,
    pub vector: Vec<f32>,
    /// The teacher's, for each old label.
    pub scores: Vec<f32>,
}

/// Some sentences for each of `labels`, in that order. A label that is never reached gets none.
pub(super) fn synthesise(
    teacher: &Teacher,
    dataset: &Dataset,
    coverage: &Coverage,
    labels: &[usize],
    random: &mut impl Rng,
) -> Result<Vec<Synthetic>> {
    let (manifest, words) = (&teacher.start.manifest, teacher.start.vocabulary.words());
    let per_label = (IN_ALL / labels.len().max(1)).clamp(1, PER_LABEL);
    let mut best = vec![vec![(0.0_f32, Draft::default()); per_label]; labels.len()];
    // An edit competes with the draft that it came from, which keeps a label's drafts varied.
    let mut trials = seeds(teacher, dataset, coverage, labels, per_label, random)?;
    for _ in 0..=ROUNDS {
        trials.retain(|(draft, _)| draft.sentence(manifest).ids.len() <= manifest.window);
        let sentences = Vec::from_iter(trials.iter().map(|(draft, _)| draft.sentence(manifest)));
        let vectors = teacher.encode(&sentences)?;
        for (row, (draft, origin)) in trials.drain(..).enumerate() {
            let scores = teacher.scores(vectors.row(row));
            for (at, (kept, &label)) in best.iter_mut().zip(labels).enumerate() {
                let weakest = || (0..per_label).min_by(|&a, &b| kept[a].0.total_cmp(&kept[b].0));
                let parent = origin.filter(|&(own, _)| own == at).map(|(_, place)| place);
                let place = parent.or_else(weakest).expect("a label has drafts");
                if scores[label] > kept[place].0 {
                    kept[place] = (scores[label], draft.clone());
                }
            }
        }
        for (at, kept) in best.iter().enumerate() {
            for (place, (_, draft)) in kept.iter().enumerate() {
                trials
                    .extend((0..EDITS).map(|_| (draft.edited(&words, random), Some((at, place)))));
            }
        }
    }

    let reached = best.iter().zip(labels).flat_map(|(kept, &label)| {
        let sure = kept.iter().filter(|(score, _)| *score > 0.5);
        sure.map(move |(_, draft)| (label, draft.sentence(manifest)))
    });
    let (labels, sentences): (Vec<_>, Vec<_>) = reached.unzip();
    let vectors = teacher.encode(&sentences)?;
    let synthetic = |(row, label)| {
        let vector = vectors.row(row).to_vec();
        Synthetic { label, scores: teacher.scores(&vector), vector }
    };
    Ok(labels.into_iter().enumerate().map(synthetic).collect())
}

/// A draft, and the label's and the draft's place in the search that it is an edit of.
type Trial = (Draft, Option<(usize, usize)>);

/// The data's sentences of no relation, and each label's name between some of the data's entities.
/// The wording of a new relation stays out, or it would be learnt as an old one's.
fn seeds(
    teacher: &Teacher,
    dataset: &Dataset,
    coverage: &Coverage,
    labels: &[usize],
    per_label: usize,
    random: &mut impl Rng,
) -> Result<Vec<Trial>> {
    let (manifest, mut seeds, mut all) = (&teacher.start.manifest, Vec::new(), Vec::new());
    for (item, _) in dataset.sample(SEED_BAGS) {
        let sentence = dataset.corpus.sentence(&item.records[0])?;
        let draft = Draft::parse(&sentence.ids, manifest.markers).map(Draft::shortened);
        if dataset.labels(&item) == Vec::from_iter(coverage.negative) {
            seeds.extend(draft.clone());
        }
        all.extend(draft);
    }
    for &label in labels {
        let name = manifest.labels[label].replace(|one: char| !one.is_alphabetic(), " ");
        let name = teacher.start.vocabulary.ids(&format!(" {}", name.trim()))?;
        for number in 0..per_label.max(2) {
            let draft = all.choose(random).cloned().unwrap_or_default().joined_by(&name);
            seeds.push(if number % 2 == 0 { draft } else { draft.reversed() });
        }
    }
    Ok(seeds.into_iter().map(|draft| (draft, None)).collect())
}
