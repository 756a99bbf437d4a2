//! Whole training runs on a GPU, and runs that stop.

use std::time::Duration;

use relata::runtime::set_threads;
use relata::{Aggregator, Arithmetic, Device, ErrorKind, Model};

use crate::common::random_model::{RandomModel, Shape};
use crate::common::score;
use crate::harness::{on_any_gpu, on_stand_in};
use crate::models::*;
use crate::runs::{Run, VERBS, verb_examples, weights_file, with_verb};

/// Four steps.
fn short(device: Device) -> Run {
    Run::new(device, small(), verb_examples(12))
}

#[test]
fn a_model_trained_on_either_device_has_learned_and_runs_on_both() {
    on_any_gpu(|| {
        for device in [CUDA, Device::Cpu] {
            let mut run = Run::new(device, small(), verb_examples(36));
            run.options.epochs = Some(8);
            run.finish().unwrap();
            let models = [CUDA, Device::Cpu]
                .map(|on| Model::open_with(run.model(), on, Arithmetic::F32).unwrap());
            for (verb, label) in VERBS {
                let bag = [701, 702].map(|number| with_verb(verb, number));
                let [cuda, cpu] = models.each_ref().map(|model| score(model, &bag));
                assert_eq!(cpu.relation(), Some(label), "trained on {device}");
                assert_alike(&cuda, &cpu, SCORE_TOLERANCE);
            }
        }
    });
}

#[test]
fn a_resumed_run_gives_the_bits_of_an_unbroken_one_and_only_on_a_gpu() {
    on_any_gpu(|| {
        let [whole, mut resumed] = [(); 2].map(|()| {
            let mut run = Run::new(CUDA, small(), verb_examples(18));
            run.options.validation = Some(0.33);
            run
        });
        assert!(whole.finish().unwrap().training.unwrap().validation_auc.is_some());
        assert!(resumed.cancel_at(3).to_string().contains("at step 3"));
        resumed.options.device = Device::Cpu;
        assert!(resumed.finish().unwrap_err().to_string().contains("other data or settings"));
        resumed.options.device = CUDA;
        resumed.finish().unwrap();
        assert!(weights_file(resumed.model()) == weights_file(whole.model()));
    });
}

#[test]
fn what_the_kernels_cannot_train_is_refused_by_name() {
    on_any_gpu(|| {
        for (shape, name) in [
            (Shape { hidden: 96, heads: 3, ..small() }, "hidden size"),
            (Shape { intermediate: 100, ..small() }, "intermediate size"),
            (Shape { heads: 4, ..small() }, "attention heads"),
        ] {
            let error = Run::new(CUDA, shape, verb_examples(6)).finish().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.to_string().contains(name), "{error}");
        }
        let error = short(Device::Cuda(99)).finish().unwrap_err();
        assert_eq!(error.to_string(), "there is no GPU 99");
    });
}

#[test]
fn auto_trains_on_the_cpu_and_a_step_on_the_gpu_seldom_waits() {
    on_stand_in(|driver| {
        short(Device::Auto).finish().unwrap();
        assert_eq!(driver.get(c"launches"), 0);

        // For the logits and the norm, and with a tree for the leaves and two levels of parents.
        for (aggregator, waits) in [(Aggregator::Max, 2), (Aggregator::Tree, 5)] {
            let (mut run, mut counts) = (short(CUDA), Vec::new());
            (run.options.batch, run.options.fusion.aggregator) = (12, aggregator);
            let count = || [c"stream_waits", c"uploads"].map(|name| driver.get(name));
            run.watch(|_, _| counts.push(count())).unwrap();
            // The one upload is the logits' gradient.
            assert_eq!([0, 1].map(|which| counts[1][which] - counts[0][which]), [waits, 1]);
        }
        assert_eq!([driver.get(c"memory_used"), driver.get(c"live_objects")], [0, 0]);
    });
}

#[test]
fn a_model_on_the_same_gpu_answers_during_a_run_even_with_one_thread() {
    on_stand_in(|_| {
        set_threads(1).unwrap();
        let (cuda, batch) = (RandomModel::new(small()).open(CUDA).unwrap(), bags(&[2]));
        let mut answers = Vec::new();
        short(CUDA).watch(|_, _| answers.push(score_all(&cuda, &batch))).unwrap();
        assert_eq!(answers, vec![score_all(&cuda, &batch); 4]);
    });
}

#[test]
fn validation_runs_on_the_gpu() {
    on_stand_in(|driver| {
        let mut run = short(CUDA);
        run.options.validation = Some(0.5);
        // Only scoring uses it.
        driver.skip_kernel("layer_norm");
        let error = run.finish().unwrap_err();
        assert!(error.to_string().contains("failed its known-answer check"), "{error}");
    });
}

#[test]
fn a_run_that_finds_no_memory_is_saved_and_resumes_to_the_same_bits() {
    on_stand_in(|driver| {
        let (whole, run, limit) = (short(CUDA), short(CUDA), driver.get(c"memory_limit"));
        whole.finish().unwrap();
        let shrink = |taken, _: &_| {
            if taken == 3 {
                driver.set(c"memory_limit", driver.get(c"memory_used") + 100_000);
            }
        };
        let error = run.watch(shrink).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        assert!(error.to_string().contains("at step 3, is where"), "{error}");
        assert_eq!(driver.get(c"memory_used"), 0);
        driver.set(c"memory_limit", limit);
        run.finish().unwrap();
        assert!(weights_file(run.model()) == weights_file(whole.model()));
    });
}

#[test]
fn a_sticky_error_while_saving_keeps_the_last_checkpoint() {
    on_stand_in(|driver| {
        let (mut run, mut saved) = (short(CUDA), Vec::new());
        run.options.checkpoint_every = Duration::ZERO;
        // The step's update is still queued, so its fault shows in the checkpoint's first download.
        let fail = |taken, _: &_| {
            if taken == 3 {
                saved = weights_file(run.checkpoint());
                driver.set(c"launches_before_fault", 0);
            }
        };
        let error = run.watch(fail).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Device);
        let message = error.to_string();
        assert!(message.contains("illegal memory") && message.contains("at step 2"), "{message}");
        assert!(weights_file(run.checkpoint()) == saved && !run.model().exists());
    });
}

#[test]
fn the_first_check_notices_any_kernel_that_goes_wrong() {
    on_stand_in(|driver| {
        let runs = [2, 1].map(|heads| Run::new(CUDA, Shape { heads, ..small() }, verb_examples(3)));
        for kernel in driver.kernels().iter().filter(|kernel| kernel.starts_with("train_")) {
            driver.skip_kernel(kernel);
            // A model needs the attention kernels of only one head size.
            let error = runs[usize::from(kernel.ends_with("_64"))].finish().err();
            let error = error.unwrap_or_else(|| panic!("{kernel} went unnoticed"));
            assert!(error.to_string().contains("training's known-answer check"), "{error}");
        }
    });
}
