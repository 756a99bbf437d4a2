//! Adding, relabelling and deleting.

use std::sync::atomic::{AtomicBool, Ordering};

use relata::ErrorKind::{InvalidArgument, InvalidInput, Limit, NotFound};
use relata::index::{FeatureSet, Index, MAX_NAME_BYTES, Settings};
use relata::text::MAX_LABELS;

use crate::support::*;

const FOUNDED: &str = "[Ana] founded {Acme}";

#[test]
fn each_write_counts_in_the_next_query() {
    let index = taught(&[]);
    let ids = add(&index, &[example(FOUNDED, "owns")]);
    assert_eq!(ask(&index, FOUNDED).relation(), Some("owns"));
    index.relabel(&[(&ids[0], "founder_of")]).unwrap();
    assert_eq!(ask(&index, FOUNDED).relation(), Some("founder_of"));
    assert_eq!(index.labels().unwrap().names(), ["founder_of"]);
    index.delete(&ids).unwrap();
    assert_eq!(ask(&index, FOUNDED).relation(), None);
}

#[test]
fn one_sentence_can_have_several_labels() {
    let rows = [example(FOUNDED, "owns"), example(FOUNDED, "founder_of"), example(FOUNDED, "owns")];
    let index = taught(&rows);
    let counts = index.counts().unwrap();
    assert_eq!((counts.examples, counts.distinct), (2, 1));
    assert_eq!(counts.labels, [("founder_of".to_owned(), 1), ("owns".to_owned(), 1)]);
    let prediction = ask(&index, FOUNDED);
    assert_eq!(
        (prediction.scores[0], prediction.evidence.neighbours.len()),
        (prediction.scores[1], 2)
    );
}

#[test]
fn an_id_names_one_example() {
    let index = taught(&[
        example(FOUNDED, "owns").with_id("a"),
        example("[Bo] sued {Cy}", "sued").with_id("a"),
    ]);
    assert_eq!((size(&index), ask(&index, FOUNDED).relation()), (1, None));
}

#[test]
fn the_latest_correction_wins() {
    let index = taught(&[]);
    let mut ids = Vec::new();
    for label in ["owns", "NA", "owns"] {
        ids = add(&index, &[example(FOUNDED, label).correcting(), example(FOUNDED, "sued")]);
        assert_eq!(ask(&index, FOUNDED).relation(), Some(label));
    }
    index.delete(&ids[..1]).unwrap();
    assert_eq!(ask(&index, FOUNDED).relation(), Some("NA"));
}

#[test]
fn a_bad_item_gets_its_own_error() {
    let index = taught(&[]);
    let good = example(FOUNDED, "owns");
    let long = good.clone().with_id("x".repeat(MAX_NAME_BYTES + 1));
    let added = index.add(&[example(FOUNDED, " "), long, good.with_id("a")]).unwrap();
    assert!(added.into_iter().map(kind).eq([Some(InvalidInput), Some(Limit), None]));
    let relabelled = index.relabel(&[("b", "NA"), ("a", ""), ("a", "NA")]).unwrap();
    assert!(relabelled.into_iter().map(kind).eq([Some(NotFound), Some(InvalidInput), None]));
    assert!(index.delete(&["a", "a"]).unwrap().into_iter().map(kind).eq([None, Some(NotFound)]));
}

#[test]
fn labels_past_the_limit_are_refused() {
    let index = taught(&[]);
    let examples: Vec<_> =
        (0..=MAX_LABELS).map(|label| example(FOUNDED, &label.to_string())).collect();
    assert_eq!(kind(index.add(&examples).unwrap().pop().unwrap()), Some(Limit));
    assert_eq!(ask(&index, FOUNDED).scores.len(), MAX_LABELS);
}

#[test]
fn the_negative_label_can_be_named() {
    let mut settings = Settings::default();
    settings.negative = Some("spouse".into());
    let index = taught_with(&settings, &five_examples());
    assert_eq!(index.labels().unwrap().negative_name(), Some("spouse"));
    index.delete(&["spouse", "nothing"]).unwrap();
    assert_eq!(index.labels().unwrap().negative_name(), None);
}

#[test]
fn bands_of_any_height_work_and_impossible_ones_are_refused() {
    let settings = |(hashes, bands, neighbours)| {
        let mut settings = Settings::default();
        (settings.hashes, settings.bands, settings.neighbours) = (hashes, bands, neighbours);
        settings
    };
    for possible in [(30, 30, 1), (400, 25, 5), (8192, 512, 1000)] {
        for features in [FeatureSet::Rich, FeatureSet::Paper] {
            let mut settings = settings(possible);
            settings.features = features;
            let prediction = ask(&taught_with(&settings, &corpus(1, 1000)), FOUNDED);
            assert_eq!(prediction.relation(), Some("founder_of"));
            assert!(prediction.evidence.neighbours.len() <= possible.2);
        }
    }
    for impossible in [(0, 8, 5), (8, 0, 5), (100, 7, 5), (170, 10, 5), (513, 513, 5), (8, 8, 0)] {
        assert_eq!(kind(Index::in_memory(&settings(impossible))), Some(InvalidArgument));
    }
}

#[test]
fn queries_see_whole_batches_while_another_thread_writes() {
    let (index, done) = (taught(&corpus(1, 1000)), AtomicBool::new(false));
    let pair = ["[Zed] sued {Yan}", "[Wu] paints {Venus}"];
    let mut batch = corpus(2, 100);
    batch.extend(pair.map(|marked| example(marked, "new").correcting()));
    let asked = [&pair.map(instance)[..], &queries(3, 100)].concat();
    std::thread::scope(|scope| {
        for count in [2, asked.len()] {
            let (index, done, asked) = (&index, &done, &asked[..count]);
            scope.spawn(move || {
                while !done.load(Ordering::Relaxed) {
                    let found = answers(index, asked);
                    assert_eq!(
                        found[0].relation() == Some("new"),
                        found[1].relation() == Some("new")
                    );
                }
            });
        }
        let writer =
            scope.spawn(|| (0..50).try_for_each(|_| index.delete(&add(&index, &batch)).map(drop)));
        let written = writer.join();
        done.store(true, Ordering::Relaxed);
        written.unwrap().unwrap();
    });
}
