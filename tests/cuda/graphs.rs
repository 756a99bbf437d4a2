//! Small batches by CUDA graphs, and large ones without waiting.

use cudarc::driver::sys::CUresult;
use relata::{Cancel, Engine, ErrorKind, Instance, Model, OpenOptions};

use crate::common::random_model::{RandomModel, Shape};
use crate::harness::{StandIn, on_any_gpu, on_stand_in};
use crate::models::*;

/// The kernel launches, graph launches, uploads, downloads and waits for the stream of `work`.
fn traffic(driver: &StandIn, work: impl FnOnce()) -> [i64; 5] {
    let names = [c"launches", c"graph_launches", c"uploads", c"downloads", c"stream_waits"];
    names.iter().for_each(|name| driver.set(name, 0));
    work();
    names.map(|name| driver.get(name))
}

/// Batches that share graphs: they differ in their words, their lengths and their bags' order.
fn small_batches() -> Vec<Vec<Vec<Instance>>> {
    let lone = [0, 3, 22, 23, 40, 54, 55, 130].map(|filler| vec![vec![sentence(1, filler)]]);
    let sizes: [&[usize]; 6] = [&[3, 1, 2], &[2, 3, 1, 1], &[1; 5], &[1; 6], &[9, 2], &[2, 9]];
    lone.into_iter().chain(sizes.map(bags)).collect()
}

/// Each small batch is recorded and replayed, and must score as in a batch that comes only once.
pub fn assert_graphs_change_no_bit(cuda: &Model) {
    let batches = small_batches();
    let expected = score_all(cuda, &batches.concat());
    for _ in 0..3 {
        assert!(batches.iter().flat_map(|batch| score_all(cuda, batch)).eq(expected.clone()));
    }
}

#[test]
fn a_graph_gives_the_same_bits() {
    on_any_gpu(|| {
        for shape in [small(), Shape { leaves: None, cls_pooling: true, ..small() }] {
            assert_graphs_change_no_bit(&RandomModel::new(shape).open(CUDA).unwrap());
        }
    });
}

#[test]
fn a_known_shape_costs_one_upload_one_launch_and_one_download() {
    on_stand_in(|driver| {
        let cuda = RandomModel::new(small()).open(CUDA).unwrap();
        let run =
            |filler| traffic(&driver, || drop(score_all(&cuda, &[vec![sentence(1, filler)]])));
        assert_eq!(driver.get(c"graph_launches"), 1, "the opening check tries one");
        assert_eq!(run(35)[1], 0);
        driver.set(c"memory_limit", driver.get(c"memory_used"));
        assert_eq!([run(35), run(30), run(50)], [[0, 1, 1, 1, 1]; 3]);
    });
}

#[test]
fn old_graphs_make_way_for_new_ones() {
    on_stand_in(|driver| {
        let cuda = RandomModel::new(Shape { layers: 1, ..small() }).open(CUDA).unwrap();
        let before = driver.get(c"live_objects");
        let sentences: Vec<_> = (0..28).map(|number| sentence(number, 0)).collect();
        let pairs = (2..15).flat_map(|first| (2..=first).map(move |second| (first, second)));
        let mut graph_launches = 0;
        for (first, second) in pairs.take(70) {
            let batch = [sentences[..first].to_vec(), sentences[first..][..second].to_vec()];
            let twice = || assert_eq!(score_all(&cuda, &batch), score_all(&cuda, &batch));
            graph_launches += traffic(&driver, twice)[1];
        }
        assert_eq!((graph_launches, driver.get(c"live_objects") - before), (70, 64));
        drop(cuda);
        assert_eq!(driver.get(c"live_objects"), 0);
    });
}

#[test]
fn a_batch_with_no_memory_for_its_graph_runs_without() {
    on_stand_in(|driver| {
        let assert_no_graph = |cuda: &Model, batch: &[Vec<Instance>]| {
            let before = driver.get(c"live_objects");
            let twice = || assert_eq!(score_all(cuda, batch), score_all(cuda, batch));
            assert_eq!((traffic(&driver, twice)[1], driver.get(c"live_objects")), (0, before));
        };
        let many_labels = RandomModel::new(Shape { labels: 6000, ..small() }).open(CUDA).unwrap();
        assert_no_graph(&many_labels, &bags(&[1; 17]));
        let cuda = RandomModel::new(small()).open(CUDA).unwrap();
        driver.set(c"graph_status", CUresult::CUDA_ERROR_OUT_OF_MEMORY as i64);
        assert_no_graph(&cuda, &bags(&[2]));
    });
}

#[test]
fn a_fault_in_a_graph_is_reported() {
    on_stand_in(|driver| {
        let (cuda, batch) = (RandomModel::new(small()).open(CUDA).unwrap(), bags(&[1]));
        score_all(&cuda, &batch);
        driver.set(c"launches_before_fault", 5);
        let fail = || {
            assert_eq!(cuda.score(&batch, &Cancel::new()).unwrap_err().kind(), ErrorKind::Device);
        };
        assert_eq!(traffic(&driver, fail)[1], 1);
    });
}

#[test]
fn a_budget_covers_the_graphs_and_pieces_follow_without_a_wait() {
    on_stand_in(|driver| {
        let (folder, budget) = (RandomModel::new(small()).write(), 1_400_000);
        let mut options = OpenOptions::from(CUDA);
        options.memory_budget = Some(budget);
        let engine = Engine::open(&folder, options).unwrap();
        // The weights are 300,000 bytes, and the bag's vectors and scores 20,000.
        driver.set(c"memory_limit", budget as i64 + 320_000);
        let score = || drop(score_all(engine.model().unwrap(), &bags(&[70])));
        let [_, _, uploads, downloads, waits] = traffic(&driver, score);
        assert!(uploads > 5, "{uploads} uploads");
        assert_eq!([downloads, waits, driver.get(c"refused_allocations")], [1, 1, 0]);
    });
}

#[test]
fn one_long_call_is_answered_in_order_from_overlapping_pieces() {
    on_any_gpu(|| {
        let folder = RandomModel::new(Shape { layers: 1, ..small() }).write();
        let engine = Engine::open(&folder, CUDA).unwrap();
        let batch: Vec<_> = (0..900).map(|number| vec![sentence(number, 0)]).collect();
        let got = engine.score(&batch, &Cancel::new()).unwrap();
        let expected = score_all(engine.model().unwrap(), &batch);
        assert!(
            got.into_iter()
                .map(|one| one.unwrap().scores)
                .eq(expected.into_iter().map(|one| one.scores))
        );
    });
}
