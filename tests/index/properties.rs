//! What must hold for any run of writes and any text.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index as Pick;
use proptest::test_runner::RngSeed;
use relata::Instance;
use relata::index::{Access, Example, Index, Settings};

use crate::support::*;

/// Few, so that writes often meet on one id or one node.
static SENTENCES: LazyLock<Vec<Instance>> = LazyLock::new(|| queries(7, 30));

#[derive(Clone, Debug)]
enum Write {
    Add(Vec<Example>),
    Relabel(Vec<(String, &'static str)>),
    Delete(Vec<String>),
}

fn write() -> impl Strategy<Value = Write> {
    let id = || (0..60_u32).prop_map(|number| number.to_string());
    let label = || prop::sample::select([&LABELS[..], &["rare"]].concat());
    let example = (id(), any::<Pick>(), label(), prop::bool::weighted(0.2)).prop_map(
        |(id, pick, label, correction)| {
            let mut example = Example::new(pick.get(&SENTENCES).clone(), label).with_id(id);
            example.correction = correction;
            example
        },
    );
    prop_oneof![
        prop::collection::vec(example, 1..25).prop_map(Write::Add),
        prop::collection::vec((id(), label()), 1..10).prop_map(Write::Relabel),
        prop::collection::vec(id(), 1..25).prop_map(Write::Delete),
    ]
}

/// Makes a write to an index, and to a list of what it should hold in the order of writing.
fn apply(write: &Write, index: &Index, left: &mut Vec<Example>) {
    fn take(left: &mut Vec<Example>, id: &str) -> Option<Example> {
        left.extract_if(.., |example| example.id.as_deref() == Some(id)).next()
    }
    match write {
        Write::Add(examples) => {
            for (id, example) in add(index, examples).iter().zip(examples) {
                take(left, id);
                left.push(example.clone());
            }
        }
        Write::Relabel(pairs) => {
            for (outcome, (id, label)) in index.relabel(pairs).unwrap().iter().zip(pairs) {
                let taken = take(left, id);
                assert_eq!(outcome.is_ok(), taken.is_some());
                if let Some(mut example) = taken {
                    example.label = (*label).into();
                    left.push(example);
                }
            }
        }
        Write::Delete(ids) => {
            for (outcome, id) in index.delete(ids).unwrap().iter().zip(ids) {
                assert_eq!(outcome.is_ok(), take(left, id).is_some());
            }
        }
    }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(24))]

    /// The crowd is small enough to search whole, on the edge, or well past it.
    #[test]
    fn any_run_of_writes_answers_as_a_fresh_index(
        crowd in prop::sample::select(&[0, 500, 1500][..]),
        writes in prop::collection::vec((write(), any::<bool>()), 1..12),
    ) {
        let (_folder, path) = scratch_path();
        let index = Index::open_or_create(&path, &Settings::default()).unwrap();
        let numbered = |(number, example): (usize, Example)| example.with_id(number.to_string());
        let mut left: Vec<_> = corpus(1, crowd).into_iter().enumerate().map(numbered).collect();
        add(&index, &left);
        let reader = Index::open(&path, Access::ReadOnly).unwrap();
        for (write, refresh) in &writes {
            apply(write, &index, &mut left);
            if *refresh {
                reader.refresh().unwrap();
            }
        }
        reader.refresh().unwrap();

        // Only the order of the corrections may matter.
        let (corrections, mut plain): (Vec<_>, Vec<_>) =
            left.into_iter().partition(|example| example.correction);
        plain.reverse();
        let fresh = taught(&[plain, corrections].concat());
        let asked = [&SENTENCES[..], &queries(2, 30)].concat();
        for other in [&index, &reader, &Index::open(&path, Access::ReadOnly).unwrap()] {
            prop_assert_eq!(other.counts(), fresh.counts());
            prop_assert_eq!(answers(other, &asked), answers(&fresh, &asked));
        }
    }
}

fn any_instance() -> impl Strategy<Value = Instance> {
    let piece = prop_oneof![
        ".{1,6}",
        "[ 'tnA1.]{1,4}",
        Just(" founded ".to_owned()),
        Just("e\u{301}".to_owned())
    ];
    (prop::collection::vec(piece, 1..12), any::<[Pick; 4]>()).prop_map(|(pieces, picks)| {
        let offset = |piece: usize| pieces[..piece].concat().len();
        let [head, tail] = [&picks[..2], &picks[2..]].map(|picks| {
            let start = picks[0].index(pieces.len());
            offset(start)..offset(start + 1 + picks[1].index(pieces.len() - start))
        });
        Instance::new(pieces.concat(), head, tail).unwrap()
    })
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn any_text_gets_scores_in_range_and_can_be_corrected(
        instances in prop::collection::vec(any_instance(), 2..6),
        settings in prop::sample::select(vec![Settings::default(), Settings::paper()]),
    ) {
        let index = taught_with(&settings, &five_examples());
        add(&index, &[Example::new(instances[0].clone(), "corrected").correcting()]);
        let predictions = answers(&index, &instances);
        prop_assert_eq!(predictions[0].relation(), Some("corrected"));
        prop_assert_eq!(predictions[0].score(), 1.0);
        for prediction in predictions {
            let similarities: Vec<_> =
                prediction.evidence.neighbours.iter().map(|found| found.similarity).collect();
            prop_assert!(similarities.is_sorted_by(|one, other| one >= other));
            let mut values = prediction.scores.iter().chain(&similarities);
            prop_assert!(values.all(|value| (0.0..=1.0).contains(value)));
            prop_assert_eq!(prediction.best.is_none(), similarities.is_empty());
        }
    }
}
