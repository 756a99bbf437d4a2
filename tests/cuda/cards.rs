//! What differs from one card to another.

use relata::model::test_hooks::ModelInternals;
use relata::{Device, ErrorKind};

use crate::common::random_model::{RandomModel, Shape};
use crate::encoder::{assert_overflows_fail_alone, assert_states_agree, sequences};
use crate::graphs::assert_graphs_change_no_bit;
use crate::harness::on_stand_in;
use crate::models::*;
use crate::runs::{Run, verb_examples};

#[test]
fn every_generation_from_the_t4_on_gets_code_that_it_can_load() {
    on_stand_in(|driver| {
        let (model, batch) = (RandomModel::new(small()), bags(&[2]));
        let expected = score_all(&model.open(Device::Cpu).unwrap(), &batch);
        for capability in [75, 80, 86, 87, 89, 90, 100, 120] {
            driver.set(c"capability", capability);
            let cuda = model.open(Device::Auto).unwrap();
            assert_eq!(cuda.placement().device, CUDA, "{}", cuda.placement().reason);
            assert_alike(&score_all(&cuda, &batch)[0], &expected[0], SCORE_TOLERANCE);
        }
    });
}

/// Emulated tensor cores all sum in one order, so here even the cards must agree to the bit.
#[test]
fn each_tile_of_the_t4_gives_the_bits_of_a_later_card_at_every_ragged_size() {
    on_stand_in(|driver| {
        let shape = Shape { hidden: 128, heads: 2, intermediate: 384, layers: 1, ..small() };
        let model = RandomModel::new(shape);
        let states = || {
            let cuda = model.open(CUDA).unwrap();
            [1, 31, 33, 64, 65, 127, 129].map(|n| cuda.hidden_states(&sequences(&[n])).unwrap())
        };
        let later = states();
        driver.play("T4");
        for multiprocessors in [1, 8, 1000] {
            driver.set(c"multiprocessors", multiprocessors);
            assert!(states() == later, "with {multiprocessors}");
        }
    });
}

#[test]
fn the_t4_scores_as_other_cards_do_and_refuses_to_train() {
    on_stand_in(|driver| {
        driver.play("T4");
        driver.prefer_kernels("hopper");
        let cuda = RandomModel::new(small()).open(CUDA).unwrap();
        assert_eq!(cuda.placement().reason, "Emulated T4 (sm_75), turing kernels");
        assert_graphs_change_no_bit(&cuda);
        assert_overflows_fail_alone();
        let uneven = Shape { hidden: 192, heads: 3, intermediate: 320, layers: 1, ..small() };
        assert_states_agree(uneven, &[130, 1, 65]);

        let error = Run::new(CUDA, small(), verb_examples(3)).finish().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains("(sm_75) can score but not train"), "{error}");
    });
}

#[test]
fn pieces_shrink_to_the_l2_cache_only_where_they_still_fill_the_card() {
    on_stand_in(|driver| {
        let minilm = Shape { hidden: 384, heads: 12, intermediate: 1536, layers: 1, ..small() };
        let model = RandomModel::new(minilm).write();
        let batch: Vec<_> = (0..160).map(|number| vec![sentence(number, 88)]).collect();
        for (card, pieces) in [("T4", 1), ("A100", 1), ("H100", 1), ("L4", 2)] {
            driver.play(card);
            let cuda = relata::Model::open(&model, CUDA).unwrap();
            driver.begin_dry_run();
            score_all(&cuda, &batch);
            assert_eq!(driver.of_kernel("embed", "launches"), pieces, "on the {card}");
            driver.set(c"dry_run", 0);
        }
    });
}
