//! Numbers and bags that break scorers.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::model::{MAX_COSINE_VECTORS, VectorBag};
use relata::text::{MAX_BAG_SENTENCES, Place};
use relata::{Cancel, Device, Engine, ErrorKind, Instance, Model, OpenOptions};

use crate::common::random_model::{RandomModel, Shape, vocabulary};
use crate::common::{as_published, distance, instance, score};

fn model(shape: Shape) -> Model {
    RandomModel::new(shape).open(Device::Cpu).unwrap()
}

/// Distinct sentences of several lengths.
fn sentences(count: usize) -> Vec<Instance> {
    (0..count)
        .map(|n| instance(&format!("Ana {}{n} Acme", "paid ".repeat(n % 7)), "Ana", "Acme"))
        .collect()
}

#[test]
fn scores_are_the_same_bits_alone_in_any_batch_and_on_any_threads() {
    // Wide enough for a product to be split by depth and by columns.
    for cls_pooling in [false, true] {
        let model =
            model(Shape { hidden: 264, intermediate: 520, cls_pooling, ..Shape::default() });
        let mut bags: Vec<_> = [1, 2, 5, 1, 9].map(sentences).into();
        bags.insert(
            1,
            vec![instance(&format!("Ana {}Acme", "filler ".repeat(242)), "Ana", "Acme")],
        );
        let alone: Vec<_> = bags.iter().map(|bag| Ok(score(&model, bag))).collect();
        for threads in [1, 3] {
            relata::runtime::set_threads(threads).unwrap();
            assert_eq!(model.score(&bags, &Cancel::new()).unwrap(), alone);
        }
    }
}

#[test]
fn int8_is_near_f32_and_the_same_bits_in_any_batch() {
    let folder =
        RandomModel::new(Shape { hidden: 72, intermediate: 300, ..Shape::default() }).write();
    let mut options = OpenOptions::from(Device::Cpu);
    options.int8 = true;
    let [quick, exact] =
        [options, Device::Cpu.into()].map(|options| Engine::open(&folder, options).unwrap());
    let (quick, exact, batch) = (quick.model().unwrap(), exact.model().unwrap(), sentences(60));
    for (sentence, together) in batch.iter().zip(quick.score(&batch, &Cancel::new()).unwrap()) {
        let [alone, exact] = [quick, exact].map(|model| score(model, sentence.as_ref()).scores);
        assert_eq!(together.unwrap().scores, alone);
        assert!((1e-7..0.05).contains(&distance(&alone, &exact)), "{alone:?} {exact:?}");
    }
}

#[test]
fn a_shuffled_bag_or_one_with_repeats_scores_the_same() {
    let (model, mut random) = (model(Shape::default()), Xoshiro256PlusPlus::seed_from_u64(1));
    for size in [2, 3, 4, 6, 20] {
        let mut bag = sentences(size);
        let expected = score(&model, &bag).scores;
        for copies in 0..6 {
            bag.shuffle(&mut random);
            let prediction = score(&model, &bag);
            assert_eq!(prediction.scores, expected);
            let originals =
                prediction.evidence.sentences.iter().zip(&bag).filter_map(|(sentence, copy)| {
                    match sentence.place {
                        Place::Duplicate { of } => Some(bag[of] == *copy),
                        _ => None,
                    }
                });
            assert_eq!(originals.collect::<Vec<_>>(), vec![true; copies]);
            bag.push(bag[0].clone());
        }
    }
}

#[test]
fn a_model_trained_without_bags_takes_the_maximum_of_sentences_or_of_their_vectors() {
    let (model, bag) = (model(Shape { leaves: None, ..Shape::default() }), sentences(9));
    let alone: Vec<_> =
        bag.iter().map(|sentence| score(&model, sentence.as_ref()).scores).collect();
    let mut highest: Vec<_> =
        (0..4).map(|label| alone.iter().map(|scores| scores[label]).fold(0.0, f32::max)).collect();
    highest[0] = alone.iter().map(|scores| scores[0]).fold(1.0, f32::min);
    let prediction = score(&model, &bag);
    assert_eq!(prediction.scores, highest);
    assert!(prediction.evidence.merges.is_empty() && !prediction.evidence.reduced());

    let vectors = model.encode(&bag, &Cancel::new()).unwrap().into_iter().map(Result::unwrap);
    let values: Vec<f32> = vectors.flat_map(|vector| vector.values).collect();
    let fused = model.fuse(&[VectorBag { values: &values, keys: None }], &Cancel::new());
    assert_eq!(fused.unwrap().remove(0).unwrap().scores, prediction.scores);
}

#[test]
fn the_papers_tree_keeps_the_heaviest_of_2500_sentences_and_says_so() {
    let engine = as_published(RandomModel::new(Shape::default()).write(), Device::Cpu);
    let (model, bag) = (engine.model().unwrap(), sentences(2500));
    let prediction = score(model, &bag);
    assert!(prediction.evidence.reduced());
    let (kept, dropped): (Vec<_>, Vec<_>) = prediction
        .evidence
        .sentences
        .iter()
        .zip(bag)
        .partition(|(sentence, _)| sentence.place != Place::LeftOut);
    assert_eq!((kept.len(), prediction.evidence.merges.len()), (6, 5));
    assert!(
        kept.iter().all(|(heavy, _)| dropped.iter().all(|(light, _)| heavy.weight >= light.weight))
    );
    let kept: Vec<_> = kept.into_iter().map(|(_, sentence)| sentence).collect();
    assert_eq!(score(model, &kept).scores, prediction.scores);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let model = model(Shape::default());
    let bags = [vec![], vec![sentences(1).remove(0); MAX_BAG_SENTENCES + 1]];
    let kinds: Vec<_> = model
        .score(&bags, &Cancel::new())
        .unwrap()
        .into_iter()
        .map(|bag| bag.unwrap_err().kind())
        .collect();
    assert_eq!(kinds, [ErrorKind::InvalidInput, ErrorKind::Limit]);
    let vectors = vec![1.0; (MAX_COSINE_VECTORS + 1) * model.width()];
    assert_eq!(model.cosines(&vectors, &Cancel::new()).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(
        Instance::new("a".repeat(2 << 20), 0..1, 1..2).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn zero_huge_and_tiny_vectors_have_sound_cosines_and_scores() {
    let model = model(Shape::default());
    let values = [[0.0; 32], [1e30; 32], [-1e-30; 32]].concat();
    let cosines = model.cosines(&values, &Cancel::new()).unwrap();
    assert!(distance(&cosines, &[0.0, 0.0, 0.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0]) < 1e-6);

    let bags = [&values[..], &[0.0; 32], &[f32::NAN; 32], &[0.0; 33]]
        .map(|values| VectorBag { values, keys: None });
    let answers = model.fuse(&bags, &Cancel::new()).unwrap();
    for answer in &answers[..2] {
        assert!(answer.as_ref().unwrap().scores.iter().all(|score| (0.0..=1.0).contains(score)));
    }
    for answer in &answers[2..] {
        assert_eq!(answer.as_ref().unwrap_err().kind(), ErrorKind::InvalidInput);
    }
}

#[test]
fn an_overflow_is_an_error_for_its_bag_alone() {
    let mut model = RandomModel::new(Shape::default());
    let peru = vocabulary().iter().position(|word| word == "peru").unwrap();
    model.values("bert.embeddings.word_embeddings.weight")[32 * peru] = 3e38;
    let (model, bad) =
        (model.open(Device::Cpu).unwrap(), instance("Ana of Peru founded Acme", "Ana", "Acme"));
    let bags = [vec![bad.clone()], [sentences(8), vec![bad.clone()]].concat(), sentences(3)];

    let answers = model.score(&bags, &Cancel::new()).unwrap();
    for answer in &answers[..2] {
        assert_eq!(answer.as_ref().unwrap_err().kind(), ErrorKind::Numeric);
    }
    assert_eq!(answers[2], Ok(score(&model, &bags[2])));
    assert_eq!(
        model.encode(&[bad], &Cancel::new()).unwrap().remove(0).unwrap_err().kind(),
        ErrorKind::Numeric
    );
}

#[test]
fn fusing_stored_vectors_gives_the_bags_own_prediction() {
    let model = model(Shape::default());
    for size in [1, 2, 5, 11] {
        let bag = sentences(size);
        let vectors: Vec<_> =
            model.encode(&bag, &Cancel::new()).unwrap().into_iter().map(Result::unwrap).collect();
        let keys: Vec<_> = vectors.iter().map(|vector| vector.key).collect();
        let values: Vec<_> = vectors.into_iter().flat_map(|vector| vector.values).collect();
        let fused = model.fuse(&[VectorBag { values: &values, keys: Some(&keys) }], &Cancel::new());
        assert_eq!(fused.unwrap(), [Ok(score(&model, &bag))]);
    }
}
