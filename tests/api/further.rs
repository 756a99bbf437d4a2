//! Training further on data that leaves some of the model's relations out.

use relata::train::{Example, TrainOptions};
use relata::{Aggregator, Cancel, Classifier, Device, Instance, Model};
use tempfile::TempDir;

use crate::common::score;
use crate::training::{VERBS, encoder, examples, options, run, sentence};

/// Trains a model of `founder`, `member` and `NA`, with thresholds and a tree.
fn old_model(classifier: Classifier) -> TempDir {
    old_model_with(Aggregator::Tree, classifier)
}

fn old_model_with(aggregator: Aggregator, classifier: Classifier) -> TempDir {
    let (folder, mut options) = (TempDir::new().unwrap(), options(25));
    (options.validation, options.classifier) = (Some(0.4), classifier);
    options.fusion.aggregator = aggregator;
    run(&encoder(), &examples(120, 3), folder.path(), &options).unwrap();
    folder
}

/// Sixteen rows for each verb.
fn rows(verbs: &[(&str, &str)]) -> Vec<Example> {
    let row = |number: usize| {
        let (verb, label) = verbs[number % verbs.len()];
        let (instances, name) = (vec![sentence(verb, number)], format!("row {number}"));
        Example { instances, labels: [label.to_owned()].into(), name }
    };
    (0..16 * verbs.len()).map(row).collect()
}

fn further(from: &TempDir, verbs: &[(&str, &str)], mut options: TrainOptions) -> (TempDir, Model) {
    let out = TempDir::new().unwrap();
    options.further = true;
    run(from, &rows(verbs), out.path(), &options).unwrap();
    let model = Model::open(&out, Device::Cpu).unwrap();
    (out, model)
}

/// Bags of one, two and five sentences that no training saw.
fn unseen(verb: &str) -> [Vec<Instance>; 3] {
    [1, 2, 5].map(|size| (0..size).map(|number| sentence(verb, 7000 + number)).collect())
}

/// The right label is the best, and no other relation is likely.
fn assert_answers(model: &Model, verbs: &[(&str, &str)]) {
    for &(verb, label) in verbs {
        for prediction in unseen(verb).map(|bag| score(model, &bag)) {
            let likely = prediction.scores[1..].iter().filter(|&&score| score >= 0.5).count();
            assert_eq!(prediction.relation(), Some(label), "{verb}: {:?}", prediction.scores);
            assert!(
                likely <= 1 && (label != "NA" || likely == 0),
                "{verb}: {:?}",
                prediction.scores
            );
        }
    }
}

#[test]
fn a_new_relation_is_learnt_and_the_old_ones_keep_their_scores_and_thresholds() {
    let from = old_model(Classifier::Queries);
    let old = Model::open(&from, Device::Cpu).unwrap();
    let with_old_facts_as_negatives = [("paid", "buyer"), ("thanked", "NA"), ("founded", "NA")];
    for data in [&with_old_facts_as_negatives[..2], &with_old_facts_as_negatives] {
        let (_folder, new) = further(&from, data, TrainOptions::default());
        assert_answers(&new, &VERBS);
        for bag in unseen("paid") {
            assert!(score(&new, &bag).scores[3] > 0.5);
        }
        for bag in ["founded", "joined", "thanked", "paid"].into_iter().flat_map(unseen) {
            assert_eq!(score(&new, &bag).scores[1..3], score(&old, &bag).scores[1..3]);
        }
        let [before, after] =
            [&old, &new].map(|model| model.manifest().thresholds.as_ref().unwrap());
        assert_eq!(after.best_f1("member"), before.best_f1("member"));
        assert_eq!(after.best_f1("buyer"), 0.5);
    }
}

#[test]
fn an_old_relation_that_the_data_speaks_of_adapts_and_the_other_stays() {
    let from = old_model(Classifier::Queries);
    let (_folder, new) = further(&from, &[("bank", "founder"), ("thanked", "NA")], options(1));
    assert_answers(&new, &VERBS);
    let old = Model::open(&from, Device::Cpu).unwrap();
    for bag in unseen("bank") {
        let [before, after] = [&old, &new].map(|model| score(model, &bag).scores);
        assert!(before[1] < 0.5 && after[1] > 0.5 && before[2] == after[2], "{before:?} {after:?}");
    }
}

#[test]
fn a_model_with_no_tree_learns_a_new_relation_too() {
    let from = old_model_with(Aggregator::Max, Classifier::Queries);
    let data = [("paid", "buyer"), ("thanked", "NA")];
    let (_folder, new) = further(&from, &data, TrainOptions::default());
    assert_answers(&new, &VERBS);
    assert!(unseen("paid").into_iter().all(|bag| score(&new, &bag).scores[3] > 0.5));
}

#[test]
fn a_softmax_model_keeps_its_answers_too() {
    let data = [("paid", "buyer"), ("thanked", "NA")];
    let (_folder, new) = further(&old_model(Classifier::Linear), &data, TrainOptions::default());
    assert_answers(&new, &[&VERBS[..], &data].concat());
}

#[test]
fn the_encoder_is_trained_if_the_data_covers_every_relation_or_on_request() {
    let from = old_model(Classifier::Queries);
    let vector = |model: &Model| model.encode(&[sentence("paid", 1)], &Cancel::new()).unwrap();
    let before = vector(&Model::open(&from, Device::Cpu).unwrap());
    for (data, asked, is_trained) in [
        (&VERBS[..], None, true),
        (&VERBS[1..], None, false),
        (&VERBS[..], Some(false), false),
        (&VERBS[1..], Some(true), true),
    ] {
        let mut options = options(1);
        options.train_encoder = asked;
        assert_eq!(vector(&further(&from, data, options).1) != before, is_trained);
    }
}
