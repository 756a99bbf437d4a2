//! Training leaves room for scoring. Nothing is timed: a run that held the pool would deadlock.

use std::sync::mpsc;
use std::thread;

use relata::train::train;
use relata::{Cancel, Device, Engine};
use tempfile::TempDir;

use crate::training::{encoder, examples, options, parts, sentence};

#[test]
fn scoring_goes_on_while_every_thread_could_be_training() {
    let (encoder, examples) = (encoder(), examples(6, 1));
    let engine = Engine::open(&encoder, Device::Cpu).unwrap();
    let (arrived, arrivals) = mpsc::channel();
    thread::scope(|scope| {
        // Other tests set the pool to at most 3 threads.
        let runs =
            relata::runtime::threads().max(thread::available_parallelism().unwrap().get()).max(3);
        let start = |_| {
            let (release, released) = mpsc::channel::<()>();
            let (arrived, encoder, examples) = (arrived.clone(), &encoder, &examples);
            scope.spawn(move || {
                let wait = move |_| {
                    arrived.send(()).unwrap();
                    released.recv().unwrap_err();
                };
                let out = TempDir::new().unwrap();
                train(
                    encoder.path(),
                    parts(examples),
                    out.path(),
                    &options(1),
                    &Cancel::new(),
                    wait,
                )
                .unwrap();
            });
            release
        };
        let held = Vec::from_iter((0..runs).map(start));
        assert_eq!(arrivals.iter().take(runs).count(), runs);
        let answers = engine.score(&[sentence("founded", 1)], &Cancel::new()).unwrap();
        assert!(answers[0].is_ok());
        drop(held);
    });
}
