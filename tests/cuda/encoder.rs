//! The fp16 encoder: hidden states, sentence vectors, and what it refuses.

use relata::model::test_hooks::ModelInternals;
use relata::{Cancel, Device, ErrorKind};

use crate::common::random_model::{RandomModel, Shape, vocabulary};
use crate::common::{instance, score};
use crate::harness::{on_any_gpu, on_stand_in};
use crate::models::*;

/// Either side of the edges of fragments, spans and tiles.
const RAGGED: [usize; 11] = [1, 15, 16, 17, 63, 64, 65, 127, 128, 129, 130];

/// States reach about 4, where neighbouring halves are 0.004 apart.
const STATE_TOLERANCE: f32 = 0.015;

pub fn sequences(lengths: &[usize]) -> Vec<Vec<u32>> {
    let words = vocabulary().len();
    let ids = |&length: &usize| (0..length).map(|at| ((length + 13 * at) % words) as u32).collect();
    lengths.iter().map(ids).collect()
}

pub fn assert_states_agree(shape: Shape, lengths: &[usize]) {
    let (cuda, cpu) = on_both(&RandomModel::new(shape));
    let sequences = sequences(lengths);
    let together = cuda.hidden_states(&sequences).unwrap();
    assert_close(&together, &cpu.hidden_states(&sequences).unwrap(), STATE_TOLERANCE);
    let alone = sequences.chunks(1).flat_map(|one| cuda.hidden_states(one).unwrap());
    assert!(alone.eq(together), "a sequence's states depend on its batch");
}

#[test]
fn ragged_lengths_agree_at_both_head_sizes() {
    on_any_gpu(|| {
        for heads in [4, 2] {
            assert_states_agree(
                Shape { hidden: 128, heads, intermediate: 256, ..small() },
                &RAGGED,
            );
        }
    });
}

#[test]
fn a_sequence_of_512_tokens_agrees() {
    on_any_gpu(|| assert_states_agree(Shape { window: 512, ..small() }, &[512, 2]));
}

#[test]
fn a_layer_of_minilm_bert_base_and_bert_large_agrees() {
    on_any_gpu(|| {
        for (hidden, heads) in [(384, 12), (768, 12), (1024, 16)] {
            let shape = Shape { hidden, heads, intermediate: 4 * hidden, layers: 1, ..small() };
            assert_states_agree(shape, &[17, 3]);
        }
    });
}

#[test]
fn widths_that_only_some_tiles_divide_agree() {
    on_any_gpu(|| {
        let shape = Shape { hidden: 192, heads: 3, intermediate: 320, layers: 1, ..small() };
        assert_states_agree(shape, &[130, 1, 65]);
    });
}

#[test]
fn every_tile_gives_the_same_bits_at_every_ragged_size() {
    on_stand_in(|driver| {
        let shape = Shape { hidden: 128, heads: 2, intermediate: 128, layers: 1, ..small() };
        let model = RandomModel::new(shape);
        // The fewer multiprocessors, the larger the tile that keeps them busy.
        let states = [1, 4, 12, 1000].map(|multiprocessors| {
            driver.set(c"multiprocessors", multiprocessors);
            let cuda = model.open(CUDA).unwrap();
            RAGGED.map(|length| cuda.hidden_states(&sequences(&[length])).unwrap())
        });
        assert!(states.iter().all(|other| *other == states[0]));
    });
}

#[test]
fn vectors_and_scores_agree_under_either_pooling() {
    on_any_gpu(|| {
        for cls_pooling in [false, true] {
            let (cuda, cpu) = on_both(&RandomModel::new(Shape { cls_pooling, ..small() }));
            let sentences: Vec<_> = RAGGED.iter().map(|&filler| sentence(0, filler)).collect();
            assert_close(&encode_all(&cuda, &sentences).0, &encode_all(&cpu, &sentences).0, 0.01);
            for one in sentences.chunks(1) {
                assert_close(&score(&cuda, one).scores, &score(&cpu, one).scores, SCORE_TOLERANCE);
            }
        }
    });
}

/// A model in which "peru", and no other word, overflows the first output of `layer`.
fn overflowing_in(layer: &str) -> RandomModel {
    let (mut model, hidden) = (RandomModel::new(small()), small().hidden);
    let name = |part: &str| format!("bert.encoder.layer.0.{part}");
    // After LayerNorm its first element is about 8, and no other word's is above 4.
    let peru = vocabulary().iter().position(|word| word == "peru").unwrap();
    model.values("bert.embeddings.word_embeddings.weight")[peru * hidden] = 1000.0;
    model.values(&name(&format!("{layer}.weight")))[0] = 12_000.0;
    // Attention then leaves that element be, and every query scores an infinite key as -inf.
    model.values(&name("attention.output.dense.weight")).fill(0.0);
    model.values(&name("attention.self.query.weight"))[..hidden].fill(0.0);
    model.values(&name("attention.self.query.bias"))[0] = -0.001;
    model
}

pub fn assert_overflows_fail_alone() {
    let peru = instance("ana founded acme in peru", "ana", "acme");
    // The third bag is too large for its tree, which might leave the bad sentence out.
    let mut batch = bags(&[2, 0, 8, 3, 1]);
    batch[1..3].iter_mut().for_each(|bag| bag.push(peru.clone()));
    for layer in ["attention.self.key", "attention.self.value", "intermediate.dense"] {
        let (cuda, cpu) = on_both(&overflowing_in(layer));
        assert_eq!(score_all(&cpu, &batch).len(), batch.len());
        let answers = cuda.score(&batch, &Cancel::new()).unwrap();
        for (bag, answer) in batch.iter().zip(answers) {
            match bag.contains(&peru) {
                true => assert_eq!(answer.unwrap_err().kind(), ErrorKind::Numeric, "{layer}"),
                false => assert_eq!(answer.unwrap(), score(&cuda, bag), "{layer}"),
            }
        }
    }
}

#[test]
fn an_fp16_overflow_fails_only_its_own_bag() {
    // The harness names a test after its closure.
    #[allow(clippy::redundant_closure)]
    on_any_gpu(|| assert_overflows_fail_alone());
}

#[test]
fn what_the_kernels_cannot_run_is_refused_and_auto_falls_back() {
    on_any_gpu(|| {
        let shaped = |hidden, heads, intermediate| {
            RandomModel::new(Shape { hidden, heads, intermediate, layers: 1, ..small() })
        };
        let mut heavy = RandomModel::new(small());
        heavy.values("bert.encoder.layer.1.output.dense.weight")[9] = 70_000.0;
        for (model, reason) in [
            (shaped(96, 3, 128), "hidden size to be a multiple of 64 up to 1024, not 96"),
            (shaped(1088, 17, 64), "hidden size to be a multiple of 64 up to 1024, not 1088"),
            (shaped(64, 2, 100), "intermediate size to be a multiple of 64"),
            (shaped(64, 4, 128), "heads of size 32 or 64"),
            (heavy, "70000 does not fit"),
        ] {
            let error = model.open(CUDA).err().unwrap();
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.to_string().contains(reason), "{error}");
            assert_eq!(model.open(Device::Auto).unwrap().placement().device, Device::Cpu);
        }
    });
}
