//! The f32 head: cosines, Huffman trees and scores.

use relata::model::VectorBag;
use relata::{Cancel, ErrorKind, Instance, Model, Prediction};

use crate::common::random_model::{RandomModel, Shape};
use crate::common::score;
use crate::harness::{on_any_gpu, on_stand_in};
use crate::models::*;

#[track_caller]
fn assert_fuse_alike((cuda, cpu): &(Model, Model), bags: &[Vec<f32>]) {
    for (got, expected) in fuse_all(cuda, bags).into_iter().zip(fuse_all(cpu, bags)) {
        assert_alike(&got.unwrap(), &expected.unwrap(), HEAD_TOLERANCE);
    }
}

/// What `fuser` makes of `encoder`'s vectors. With fp16 set aside, trees must agree exactly.
fn fuse_encoded(fuser: &Model, encoder: &Model, bag: &[Instance]) -> Prediction {
    let (values, keys) = &encode_all(encoder, bag);
    let bag = VectorBag { values, keys: Some(keys) };
    fuser.fuse(&[bag], &Cancel::new()).unwrap().remove(0).unwrap()
}

#[test]
fn cosines_agree_even_for_zero_huge_and_tiny_vectors() {
    on_any_gpu(|| {
        let (cuda, cpu) = on_both(&RandomModel::new(small()));
        let (width, cancel) = (cuda.width(), &Cancel::new());
        for count in [1, 31, 32, 33, 130] {
            let mut vectors = random_vectors(count, width);
            for (vector, scale) in vectors.chunks_mut(width).zip([0.0, 3e38, 1e-40]) {
                vector.iter_mut().for_each(|value| *value *= scale);
            }
            let cosines = cuda.cosines(&vectors, cancel).unwrap();
            assert_close(&cosines, &cpu.cosines(&vectors, cancel).unwrap(), HEAD_TOLERANCE);
            assert_eq!(cosines[..count], vec![0.0; count]);
            assert!(cosines.iter().all(|cosine| cosine.abs() <= 1.0));
        }
    });
}

#[test]
fn trees_agree_for_every_size_of_bag_and_of_tree() {
    on_any_gpu(|| {
        for (hidden, leaves, labels) in [(64, 2, 1), (192, 6, 33), (64, 64, 4)] {
            let shape = Shape { hidden, heads: hidden / 32, labels, ..small() };
            let models = on_both(&RandomModel::new(Shape { leaves: Some(leaves), ..shape }));
            let sizes = [3, 1, 65, 2, 6, 130, 5, 64, 7, 4, 33];
            assert_fuse_alike(&models, &sizes.map(|size| random_vectors(size, hidden)));
        }
    });
}

#[test]
fn zero_vectors_and_exact_ties_give_the_same_trees() {
    on_any_gpu(|| {
        let (models, width) = (on_both(&RandomModel::new(small())), small().hidden);
        let zero = vec![0.0; width];
        // At right angles to each other, so every weight is exactly 1.
        let axes = |count: usize| {
            (0..count * width).map(|at| f32::from(at % width == at / width)).collect::<Vec<_>>()
        };
        let with_zero = |others: Vec<f32>| [zero.clone(), others].concat();
        let bags = [0, 1, 4].map(|others| with_zero(random_vectors(others, width)));
        assert_fuse_alike(&models, &bags);
        assert_fuse_alike(&models, &[axes(3), axes(40), with_zero(axes(2))]);
    });
}

#[test]
fn an_overflow_in_the_head_fails_only_its_own_bag() {
    on_any_gpu(|| {
        let (mut model, width) = (RandomModel::new(small()), small().hidden);
        let first_query = &model.values("queries.weight")[..width];
        let huge: Vec<_> = first_query.iter().map(|&weight| f32::MAX.copysign(weight)).collect();
        let (cuda, good) = (model.open(CUDA).unwrap(), random_vectors(3, width));
        let answers = fuse_all(&cuda, &[[huge, good.clone()].concat(), good.clone()]);
        assert_eq!(answers[0].as_ref().unwrap_err().kind(), ErrorKind::Numeric);
        assert_eq!(answers[1].as_ref().unwrap(), &fuse_all(&cuda, &[good]).remove(0).unwrap());
    });
}

#[test]
fn bags_score_as_on_the_cpu_and_the_same_in_any_batch() {
    on_any_gpu(|| {
        let (cuda, cpu) = on_both(&RandomModel::new(small()));
        let batch = bags(&[1, 5, 2, 9, 1, 6, 3]);
        for (bag, together) in batch.iter().zip(score_all(&cuda, &batch)) {
            assert_eq!(together, score(&cuda, bag));
            assert_eq!(together, fuse_encoded(&cuda, &cuda, bag));
            assert_alike(&together, &fuse_encoded(&cpu, &cuda, bag), HEAD_TOLERANCE);
            let reversed: Vec<_> = bag.iter().rev().cloned().collect();
            assert_eq!(together.scores, score(&cuda, &reversed).scores);
            // Larger trees can be reshaped by a near-tie.
            if bag.len() <= 2 {
                assert_close(&together.scores, &score(&cpu, bag).scores, SCORE_TOLERANCE);
            }
        }
    });
}

#[test]
fn without_fusion_a_bag_scores_as_its_best_sentence() {
    on_any_gpu(|| {
        let (cuda, cpu) = on_both(&RandomModel::new(Shape { leaves: None, ..small() }));
        let batch = bags(&[1, 7, 2]);
        for (got, expected) in score_all(&cuda, &batch).iter().zip(&score_all(&cpu, &batch)) {
            assert_alike(got, expected, SCORE_TOLERANCE);
        }
    });
}

#[test]
fn the_maximum_is_taken_on_the_gpu() {
    on_stand_in(|driver| {
        let mut model = RandomModel::new(small());
        model.manifest["fusion"]["aggregator"] = "max".into();
        model.tensors.retain(|name, _| !name.starts_with("merge."));
        let ((cuda, cpu), batch) = (on_both(&model), bags(&[3, 1, 8]));
        driver.set(c"score_bags.launches", 0);
        let got = score_all(&cuda, &batch);
        assert_eq!(driver.get(c"score_bags.launches"), 1);
        for (got, expected) in got.iter().zip(score_all(&cpu, &batch)) {
            assert_alike(got, &expected, SCORE_TOLERANCE);
        }
        // The second batch of a size runs as a graph.
        assert_eq!(score_all(&cuda, &batch), got);
    });
}

#[test]
fn a_bag_of_2500_sentences_is_encoded_in_pieces() {
    on_any_gpu(|| {
        let (cuda, cpu) = on_both(&RandomModel::new(Shape { layers: 1, ..small() }));
        let bag: Vec<_> = (0..2500).map(|number| sentence(number, 0)).collect();
        let got = score(&cuda, &bag);
        assert!(got.evidence.reduced());
        assert_alike(&got, &fuse_encoded(&cpu, &cuda, &bag), HEAD_TOLERANCE);
        let scores = |prediction: &Prediction| -> Vec<_> {
            prediction.evidence.sentences.iter().map(|sentence| sentence.score).collect()
        };
        assert_close(&scores(&got), &scores(&score(&cpu, &bag)), SCORE_TOLERANCE);
    });
}

#[test]
fn a_bag_of_100_000_vectors_agrees() {
    on_any_gpu(|| {
        let models = on_both(&RandomModel::new(small()));
        assert_fuse_alike(&models, &[random_vectors(100_000, small().hidden)]);
    });
}

#[test]
fn deeper_trees_and_more_bags_cost_no_more_round_trips() {
    on_stand_in(|driver| {
        let cuda = RandomModel::new(small()).open(CUDA).unwrap();
        let counts = |sizes: &[usize]| {
            let names = [c"launches", c"downloads"];
            names.iter().for_each(|name| driver.set(name, 0));
            score_all(&cuda, &bags(sizes));
            names.map(|name| driver.get(name))
        };
        let ([launches, downloads], [_, shallow_downloads]) = (counts(&[6]), counts(&[2]));
        assert_eq!(downloads, shallow_downloads);
        assert_eq!(counts(&[6, 3, 8, 1, 6]), [launches, downloads]);
    });
}

#[test]
fn a_head_that_has_no_kernels_scores_as_on_the_cpu() {
    on_any_gpu(|| {
        let mut model = RandomModel::new(small());
        model.manifest["fusion"]["aggregator"] = "att".into();
        model.manifest["classifier"] = "linear".into();
        model.tensors.retain(|name, _| !name.starts_with("merge."));
        let ((cuda, cpu), batch) = (on_both(&model), bags(&[3, 1, 8]));
        assert_eq!(cuda.placement().device, CUDA);
        for (got, expected) in score_all(&cuda, &batch).iter().zip(score_all(&cpu, &batch)) {
            assert_alike(got, &expected, SCORE_TOLERANCE);
        }
    });
}
