//! Other heads and other families of encoders on a GPU.

use relata::extract::evaluate;
use relata::formats::read_texts;
use relata::model::Recognizer;
use relata::train::{Progress, TrainOptions, train_joint};
use relata::{Arithmetic, Cancel, Device, Engine, OpenOptions};
use tempfile::TempDir;

use crate::common::checkpoint::{FAMILIES, difference_from_transformers, entailment_difference};
use crate::common::documents::write_documents;
use crate::common::random_model::RandomModel;
use crate::common::{fixture, instance};
use crate::harness::{on_any_gpu, on_stand_in};
use crate::models::*;

#[test]
fn a_joint_model_trains_and_scores_as_on_the_cpu() {
    on_any_gpu(|| {
        let (folder, cancel) = (TempDir::new().unwrap(), &Cancel::new());
        let (path, encoder) =
            (write_documents(folder.path(), 8), RandomModel::new(small()).write());
        let [of_cuda, of_cpu] = [CUDA, Device::Cpu].map(|device| {
            let (mut options, mut losses) = (TrainOptions::default(), Vec::new());
            (options.device, options.dropout, options.epochs) = (device, 0.0, Some(4));
            (options.rate, options.windows_per_step) = (Some(3e-3), Some(8));
            let record = |progress| {
                if let Progress::Step { loss, .. } = progress {
                    losses.push(loss as f32);
                }
            };
            let out = folder.path().join(device.to_string());
            train_joint(encoder.path(), read_texts(&path).unwrap(), &out, &options, cancel, record)
                .unwrap();
            losses
        });
        // Each step's loss depends on all the gradients before it.
        assert!(of_cpu[3] < 0.8 * of_cpu[0], "{of_cpu:?}");
        assert_close(&of_cuda, &of_cpu, 0.01 * of_cpu[0]);

        let [cuda, cpu] = [CUDA, Device::Cpu].map(|device| {
            let mut options = OpenOptions::from(device);
            options.f32 = true;
            let engine = Engine::open(folder.path().join(CUDA.to_string()), options).unwrap();
            let texts = read_texts(&path).unwrap().map(Result::unwrap);
            let report = evaluate(&engine, None, texts, cancel, |notice| panic!("{notice:?}"));
            assert_eq!((engine.placement().device, report.unwrap().texts), (device, 8));
            let asked =
                instance("Ana LEE founded Acme in 2019. It was never paid.", "Ana LEE", "Acme");
            let scores = engine.score(&[asked], cancel).unwrap().remove(0).unwrap().scores;
            Vec::from_iter(scores[1..].iter().map(|score| score.ln()))
        });
        assert_close(&cuda, &cpu, 0.02);
    });
}

/// It reads fixtures, which do not travel to a GPU machine.
#[test]
fn each_family_gives_the_states_of_transformers_and_finds_entities() {
    on_stand_in(|_| {
        for family in FAMILIES {
            let folder = fixture("families").join(family);
            assert!(difference_from_transformers(&folder, CUDA) < 0.02, "{family}");
            let [cuda, cpu] = [CUDA, Device::Cpu].map(|device| {
                let recognizer = Recognizer::open_with(&folder, device, Arithmetic::F32).unwrap();
                recognizer.find(&["Ana founded Acme."], &Cancel::new()).unwrap()
            });
            assert_eq!(cuda, cpu, "{family}");
        }
    });
}

#[test]
fn entailment_gives_the_odds_of_transformers() {
    on_any_gpu(|| {
        for family in ["bert", "distilbert", "roberta"] {
            assert!(
                entailment_difference(&fixture("entailment").join(family), CUDA) < 0.02,
                "{family}"
            );
        }
    });
}
