//! The Hopper kernels under emulation. On a GPU, `make test-gpu` runs the other tests with them.

use relata::model::test_hooks::ModelInternals;
use relata::{ErrorKind, Model};

use crate::common::random_model::{RandomModel, Shape};
use crate::encoder::{assert_overflows_fail_alone, assert_states_agree, sequences};
use crate::graphs::assert_graphs_change_no_bit;
use crate::harness::on_stand_in;
use crate::models::*;

#[test]
fn they_run_only_when_asked_for_and_only_on_their_card() {
    on_stand_in(|driver| {
        let model = RandomModel::new(small());
        for (capability, asked, used) in [
            (90, "", "portable"),
            (90, "hopper", "hopper"),
            (90, "portable", "portable"),
            (86, "hopper", "portable"),
            (100, "hopper", "portable"),
        ] {
            driver.set(c"capability", capability);
            driver.prefer_kernels(asked);
            let cuda = model.open(CUDA).unwrap();
            assert!(cuda.placement().reason.ends_with(&format!(", {used} kernels")));
            driver.set(c"tensor_maps", 0);
            score_all(&cuda, &bags(&[1]));
            // Three for each of the four products of both layers: none falls to the other family.
            assert_eq!(driver.get(c"tensor_maps"), if used == "hopper" { 24 } else { 0 });
        }
        driver.prefer_kernels("fast");
        let error = model.open(CUDA).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains("use portable or hopper"), "{error}");
    });
}

/// Emulated tensor cores all sum in one order, so here even the families must agree to the bit.
#[test]
fn every_shape_gives_the_portable_bits_at_every_ragged_size() {
    on_stand_in(|driver| {
        let shape = Shape { hidden: 128, heads: 2, intermediate: 384, layers: 1, ..small() };
        let model = RandomModel::new(shape);
        // Either side of a store, of each tile, and of a pair of the largest; then several pairs.
        let totals = [1, 15, 17, 32, 33, 64, 65, 191, 192, 193, 384, 385, 1200];
        let states = |cuda: Model| {
            totals.map(|total| {
                let lengths: Vec<_> = (0..total).step_by(40).map(|at| 40.min(total - at)).collect();
                cuda.hidden_states(&sequences(&lengths)).unwrap()
            })
        };
        driver.prefer_kernels("portable");
        let portable = states(model.open(CUDA).unwrap());
        driver.prefer_kernels("hopper");
        // The fewer multiprocessors, the larger the tile, and the more tiles to a block.
        for multiprocessors in [1, 5, 15, 1000] {
            driver.set(c"multiprocessors", multiprocessors);
            assert!(states(model.open(CUDA).unwrap()) == portable, "with {multiprocessors}");
        }
    });
}

#[test]
fn bert_base_and_widths_that_only_the_small_shape_divides_agree() {
    on_stand_in(|driver| {
        driver.prefer_kernels("hopper");
        for (hidden, intermediate, lengths) in [(768, 3072, [17, 3]), (192, 320, [130, 65])] {
            let shape = Shape { hidden, heads: hidden / 64, intermediate, layers: 1, ..small() };
            assert_states_agree(shape, &lengths);
        }
    });
}

#[test]
fn graphs_and_overflows_behave_as_with_the_portable_kernels() {
    on_stand_in(|driver| {
        driver.prefer_kernels("hopper");
        assert_graphs_change_no_bit(&RandomModel::new(small()).open(CUDA).unwrap());
        assert_overflows_fail_alone();
    });
}
