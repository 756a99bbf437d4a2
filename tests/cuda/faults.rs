//! A GPU that runs short of memory or fails, and a call that is cancelled.

use std::thread;

use cudarc::driver::sys::CUresult;
use relata::model::test_hooks::ModelInternals;
use relata::{Cancel, ErrorKind};

use crate::common::random_model::RandomModel;
use crate::harness::on_stand_in;
use crate::models::*;

#[test]
fn a_batch_that_does_not_fit_is_split_and_gives_the_same_bits() {
    on_stand_in(|driver| {
        let cuda = RandomModel::new(small()).open(CUDA).unwrap();
        let (batch, vectors) = (bags(&[3, 40, 1, 9, 60, 2]), random_vectors(130, cuda.width()));
        let run = || {
            let cosines = cuda.cosines(&vectors, &Cancel::new()).unwrap();
            let states = cuda.hidden_states(&vec![vec![9; 20]; 30]).unwrap();
            (score_all(&cuda, &batch), encode_all(&cuda, &batch.concat()), cosines, states)
        };
        let unlimited = run();
        driver.set(c"memory_limit", driver.get(c"memory_used") + 48_000);
        assert!(run() == unlimited);
        assert!(driver.get(c"refused_allocations") >= 4);
    });
}

#[test]
fn after_any_shortage_of_memory_the_next_call_works() {
    on_stand_in(|driver| {
        let model = RandomModel::new(small());
        let (cuda, batch) = (model.open(CUDA).unwrap(), bags(&[3, 1]));
        let (expected, weights) = (score_all(&cuda, &batch), driver.get(c"memory_used"));
        // A graph would need no memory.
        driver.set(c"graph_status", CUresult::CUDA_ERROR_OUT_OF_MEMORY as i64);
        let mut refusals = 0;
        for spare in (0..40_000).step_by(1000) {
            driver.set(c"memory_limit", weights + spare);
            match cuda.score(&batch, &Cancel::new()) {
                Ok(answers) => assert!(answers.iter().flatten().eq(&expected)),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
                    refusals += 1;
                }
            }
            assert_eq!(driver.get(c"memory_used"), weights);
        }
        assert!((1..40).contains(&refusals), "{refusals} of 40 calls were refused");
        assert_eq!(model.open(CUDA).err().unwrap().kind(), ErrorKind::OutOfMemory);
        assert_eq!(score_all(&cuda, &batch), expected);
    });
}

#[test]
fn a_driver_without_memory_pools_gives_the_same_bits() {
    on_stand_in(|driver| {
        let [with, without] = [1, 0].map(|pools| {
            driver.set(c"memory_pools", pools);
            score_all(&RandomModel::new(small()).open(CUDA).unwrap(), &bags(&[4, 1]))
        });
        assert_eq!(with, without);
    });
}

#[test]
fn a_sticky_error_fails_every_handle_from_then_on() {
    on_stand_in(|driver| {
        let (model, batch) = (RandomModel::new(small()), bags(&[3]));
        let handles = [model.open(CUDA).unwrap(), model.open(CUDA).unwrap()];
        driver.set(c"launches_before_fault", 5);
        let first = handles[0].score(&batch, &Cancel::new()).unwrap_err();
        assert_eq!(first.kind(), ErrorKind::Device);
        assert!(first.to_string().contains("illegal memory access"), "{first}");
        for handle in &handles {
            let later = handle.score(&batch, &Cancel::new()).unwrap_err();
            assert_eq!(later, first.clone().within("the GPU failed earlier"));
        }
        drop(handles);
        assert_eq!(model.open(CUDA).err().unwrap().kind(), ErrorKind::Device);
    });
}

#[test]
fn cancelling_stops_a_bag_between_its_pieces() {
    on_stand_in(|driver| {
        let cuda = RandomModel::new(small()).open(CUDA).unwrap();
        let (short, cancel) = (bags(&[1]), Cancel::new());
        driver.set(c"launches", 0);
        let expected = score_all(&cuda, &short);
        let launches_per_piece = driver.get(c"launches");

        // Little memory makes the pieces small: there are over a thousand.
        driver.set(c"memory_limit", driver.get(c"memory_used") + 2_290_000);
        let long: Vec<_> = (0..8000).map(|number| sentence(number, 20)).collect();
        let error = thread::scope(|scope| {
            let call = scope.spawn(|| cuda.score(&[&long], &cancel));
            while driver.get(c"launches") < 3 * launches_per_piece && !call.is_finished() {
                thread::yield_now();
            }
            cancel.cancel();
            call.join().unwrap().unwrap_err()
        });
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        assert_eq!(score_all(&cuda, &short), expected);
    });
}
