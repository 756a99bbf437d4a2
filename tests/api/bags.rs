//! One sentence is enough to state a fact, whatever else its bag holds.

use relata::index::{Index, Settings};
use relata::model::VectorBag;
use relata::text::Place;
use relata::{Aggregator, Cancel, DEFAULT_SURE, Device, Engine, Instance, Prediction};
use tempfile::TempDir;

use crate::common::random_model::{RandomModel, Shape};
use crate::common::{as_published, instance};
use crate::training::{encoder, examples, options, run, sentence};

fn score(engine: &Engine, bag: &[Instance]) -> Prediction {
    engine.score(&[bag], &Cancel::new()).unwrap().remove(0).unwrap()
}

fn fused(engine: &Engine, bag: &[Instance]) -> Prediction {
    let vectors = engine.encode(bag, &Cancel::new()).unwrap().into_iter().map(Result::unwrap);
    let (keys, values): (Vec<_>, Vec<_>) = vectors.map(|one| (one.key, one.values)).unzip();
    let bag = VectorBag { values: &values.concat(), keys: Some(&keys) };
    engine.fuse(&[bag], &Cancel::new()).unwrap().remove(0).unwrap()
}

fn accepted(prediction: &Prediction) -> Vec<&str> {
    prediction.accepted.iter().map(|&label| prediction.labels.names()[label].as_str()).collect()
}

#[test]
fn stated_facts_survive_any_number_of_neutral_sentences() {
    let folder = TempDir::new().unwrap();
    let mut options = options(25);
    options.fusion.aggregator = Aggregator::Tree;
    run(&encoder(), &examples(60, 4), folder.path(), &options).unwrap();
    let model = Engine::open(&folder, Device::Cpu).unwrap();
    let index = Engine::from(Index::in_memory(&Settings::default()).unwrap());
    let cascade = Engine::cascade(&index, &model, DEFAULT_SURE).unwrap();
    let facts = [sentence("founded", 7001), sentence("joined", 7002)];

    for count in [0, 3, 20, 600] {
        let neutral = Vec::from_iter((0..count).map(|number| sentence("thanked", number)));
        for (stated, relations) in [(1, &["founder"][..]), (2, &["founder", "member"])] {
            let bag = [&facts[..stated], &neutral].concat();
            let prediction = score(&model, &bag);
            assert_eq!(accepted(&prediction), relations, "among {count}");
            assert!(relations.contains(&prediction.relation().unwrap()));
            assert!(!prediction.evidence.reduced());
            assert!(matches!(prediction.evidence.sentences[0].place, Place::Leaf { .. }));
            assert_eq!(fused(&model, &bag), prediction);
            assert_eq!(score(&cascade, &bag), prediction);
        }
        if count >= 20 {
            assert_eq!(score(&model, &neutral).relation(), Some("NA"));
            let bag = [&facts[..1], &neutral].concat();
            assert!(score(&as_published(&folder, Device::Cpu), &bag).accepted.is_empty());
        }
    }
}

#[test]
fn a_bag_scores_as_its_root_or_its_strongest_sentence() {
    let folder = RandomModel::new(Shape::default()).write();
    let (engine, paper) =
        (Engine::open(&folder, Device::Cpu).unwrap(), as_published(&folder, Device::Cpu));
    for size in [1, 2, 5, 9] {
        let bag = Vec::from_iter((0..size).map(|number| sentence("paid", number)));
        let mut expected = score(&paper, &bag).scores;
        for alone in bag.iter().map(|one| score(&engine, one.as_ref()).scores) {
            expected[0] = expected[0].min(alone[0]);
            (1..4).for_each(|label| expected[label] = expected[label].max(alone[label]));
        }
        assert_eq!(score(&engine, &bag).scores, expected);
    }
}

#[test]
fn a_bag_that_goes_in_pieces_names_its_bad_sentence_and_fails_alone() {
    let folder = RandomModel::new(Shape { window: 16, ..Shape::default() }).write();
    let engine = Engine::open(&folder, Device::Cpu).unwrap();
    let mut large = vec![sentence("paid", 1); 90_000];
    let name = "x ".repeat(20) + "y";
    let small = vec![sentence("paid", 1), instance(&format!("{name} paid Acme"), &name, "Acme")];
    large[1] = small[1].clone();
    let answers = engine.score(&[&small[..1], &large, &small], &Cancel::new()).unwrap();
    assert!(answers[0].is_ok() && answers[1].is_err());
    assert_eq!(answers[1], answers[2]);
}
