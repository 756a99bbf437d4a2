//! The engine: many callers, the cascade, and thresholds.

use std::thread;

use rayon::prelude::*;
use relata::index::{Example, Index, Settings};
use relata::text::{EngineKind, Place, Prediction};
use relata::{Acceptance, Cancel, DEFAULT_SURE, Device, Engine, ErrorKind, OpenOptions, train};
use tempfile::TempDir;

use crate::common::instance;
use crate::common::random_model::{RandomModel, Shape};

#[test]
fn merged_calls_and_a_tight_budget_change_no_result() {
    let folder = RandomModel::new(Shape { window: 32, ..Shape::default() }).write();
    let within = |bytes| {
        let mut options = OpenOptions::from(Device::Cpu);
        options.memory_budget = Some(bytes);
        Engine::open(&folder, options)
    };
    let refusal = within(1000).err().unwrap().to_string();
    let least: usize = refusal.rsplit(' ').next().unwrap().parse().unwrap();
    assert_eq!(within(least - 1).err().unwrap().kind(), ErrorKind::InvalidArgument);
    let (engine, plain) = (within(least).unwrap(), Engine::open(&folder, Device::Cpu).unwrap());

    let (plain, cancel) = (plain.model().unwrap(), Cancel::new());
    let scores = |answers: relata::Result<Vec<relata::Result<Prediction>>>| -> Vec<_> {
        let answers = answers.unwrap().into_iter().map(Result::unwrap);
        answers.map(|answer| (answer.scores, answer.evidence)).collect()
    };
    let call = |caller: usize| {
        let sentence = |n| instance(&format!("Ana paid {caller} for {n} at Acme"), "Ana", "Acme");
        let sentences: Vec<_> = (0..caller * caller % 300).map(sentence).collect();
        let bags: Vec<_> = sentences.chunks(1 + caller % 4).collect();
        let merged = scores(engine.score(&bags, &cancel));
        assert_eq!((merged.len(), merged), (bags.len(), scores(plain.score(&bags, &cancel))));
        let vectors = engine.encode(&sentences, &cancel).unwrap();
        assert_eq!(vectors.iter().flatten().count(), sentences.len());
        assert_eq!(Ok(vectors), plain.encode(&sentences, &cancel));
    };
    thread::scope(|scope| (0..24).for_each(|caller| drop(scope.spawn(move || call(caller)))));
}

#[test]
fn a_correction_overrides_the_model_at_once_and_nothing_else_changes() {
    let model = Engine::open(RandomModel::new(Shape::default()).write(), Device::Cpu).unwrap();
    let index = Engine::from(Index::in_memory(&Settings::default()).unwrap());
    let cascade = Engine::cascade(&index, &model, DEFAULT_SURE).unwrap();
    let asked = ["Ana founded Acme", "Ana thanked Lee at Acme", "Ana paid Acme"]
        .map(|text| instance(text, "Ana", "Acme"));
    let score = |engine: &Engine| {
        engine
            .score(&asked, &Cancel::new())
            .unwrap()
            .into_iter()
            .map(Result::unwrap)
            .collect::<Vec<_>>()
    };
    let before = score(&model);
    assert_eq!(score(&cascade), before);

    let corrections = [(0, "brand new"), (2, "no_relation")]
        .map(|(at, label)| Example::new(asked[at].clone(), label).correcting());
    index.index().unwrap().add(&corrections).unwrap();
    let after = score(&cascade);
    assert_eq!(
        after.iter().map(|answer| answer.engine).collect::<Vec<_>>(),
        [EngineKind::Index, EngineKind::Model, EngineKind::Index]
    );
    assert_eq!((after[0].relation(), &after[0].accepted[..]), (Some("brand new"), &[4][..]));
    assert_eq!(after[1].scores, [&before[1].scores[..], &[0.0]].concat());
    assert_eq!((after[2].relation(), after[2].accepted.len()), (Some("NA"), 0));
}

#[test]
fn an_indexs_thresholds_are_fitted_stored_and_keep_a_precision() {
    // "may found" is a founding one time in three.
    let rows = |numbers: std::ops::Range<usize>| {
        numbers.map(|n| {
            let (verb, label) = [
                ("founded", "founder"),
                ("visited", "NA"),
                ("may found", if n % 9 == 2 { "founder" } else { "NA" }),
            ][n % 3];
            (instance(&format!("Ana{n} {verb} Acme"), &format!("Ana{n}"), "Acme"), label)
        })
    };
    let held_out = |numbers| -> Vec<_> {
        let example = |(instance, label): (_, &str)| train::Example {
            instances: vec![instance],
            labels: [label.into()].into(),
            name: String::new(),
        };
        rows(numbers).map(example).collect()
    };
    let (folder, cancel) = (TempDir::new().unwrap(), Cancel::new());
    let path = folder.path().join("index");
    let writer = Engine::from(Index::open_or_create(&path, &Settings::default()).unwrap());
    writer
        .index()
        .unwrap()
        .add(
            &rows(0..180)
                .map(|(instance, label)| Example::new(instance, label))
                .collect::<Vec<_>>(),
        )
        .unwrap();
    let reader = Engine::open(&path, Device::Auto).unwrap();
    assert_eq!(
        reader.accepting(Acceptance::Precision(0.9)).err().unwrap().kind(),
        ErrorKind::Unsupported
    );

    for (numbers, complaint) in [(0..180, "are in the index"), (200..209, "at least 20 facts")] {
        assert!(
            writer
                .fit_thresholds(&held_out(numbers), &cancel)
                .unwrap_err()
                .to_string()
                .contains(complaint)
        );
    }
    let validation = held_out(200..380);
    writer.fit_thresholds(&validation, &cancel).unwrap();
    assert!(reader.index().unwrap().refresh().unwrap());
    for engine in [reader, Engine::open(&path, Device::Auto).unwrap()] {
        let [strict, lax] = [0.9, 0.6].map(|precision| {
            let answers = engine
                .accepting(Acceptance::Precision(precision))
                .unwrap()
                .score(&validation, &cancel)
                .unwrap();
            let accepted = answers
                .iter()
                .flatten()
                .zip(&validation)
                .filter(|(answer, _)| !answer.accepted.is_empty());
            let right: Vec<_> =
                accepted.map(|(_, example)| example.labels.contains("founder")).collect();
            assert!(
                right.iter().filter(|&&right| right).count() as f32
                    >= precision * right.len() as f32
            );
            right.len()
        });
        assert!(60 <= strict && strict < lax, "{strict} {lax}");
    }
}

#[test]
fn a_sentence_corrected_to_no_relation_leaves_the_models_bag() {
    let model = Engine::open(RandomModel::new(Shape::default()).write(), Device::Cpu).unwrap();
    let index = Engine::from(Index::in_memory(&Settings::default()).unwrap());
    let bag = ["Ana founded Acme", "Ana thanked Lee at Acme", "Ana paid Acme", "Ana paid Acme"]
        .map(|text| instance(text, "Ana", "Acme"));
    index.index().unwrap().add(&[Example::new(bag[0].clone(), "NA").correcting()]).unwrap();
    let score =
        |engine: &Engine, bag| engine.score(&[bag], &Cancel::new()).unwrap().remove(0).unwrap();

    // However low `sure` is, corrections alone decide nothing but their own sentences.
    let (whole, rest) = (
        score(&Engine::cascade(&index, &model, 0.01).unwrap(), &bag[..]),
        score(&model, &bag[1..]),
    );
    assert_eq!(
        (&whole.scores, whole.sentence_score(1, 2)),
        (&rest.scores, rest.sentence_score(0, 2))
    );
    let places: Vec<_> = whole.evidence.sentences.iter().map(|sentence| sentence.place).collect();
    assert_eq!(
        places,
        [
            Place::LeftOut,
            Place::Leaf { depth: 1 },
            Place::Leaf { depth: 1 },
            Place::Duplicate { of: 2 }
        ]
    );
    assert_eq!(whole.evidence.merges[0].heavy, rest.evidence.merges[0].heavy + 1);
}

#[test]
fn a_hosts_own_rayon_threads_can_call_a_model() {
    let engine = Engine::open(RandomModel::new(Shape::default()).write(), Device::Cpu).unwrap();
    let ask =
        |_| engine.score(&[instance("Ana founded Acme", "Ana", "Acme")], &Cancel::new()).unwrap();
    let answers: Vec<_> = (0..200).into_par_iter().with_max_len(1).map(ask).collect();
    assert_eq!(answers, vec![ask(0); 200]);
}
