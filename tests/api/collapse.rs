//! Runs that go wrong without the loss showing it.

use std::fs;
use std::time::Duration;

use relata::ErrorKind;
use tempfile::TempDir;

use crate::common::random_model::{RandomModel, Shape, vocabulary};
use crate::training::{VERBS, encoder, examples, options, run, sentence};

#[test]
fn a_rate_that_flattens_the_encoder_fails_and_leaves_nothing_in_the_way() {
    for validation in [0.0, 0.3] {
        let (encoder, parent, mut high) = (encoder(), TempDir::new().unwrap(), options(8));
        (high.rate, high.validation) = (Some(0.2), Some(validation));
        high.checkpoint_every = Duration::ZERO;
        let error =
            run(&encoder, &examples(90, 1), &parent.path().join("model"), &high).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Numeric && error.to_string().contains("flat"),
            "{error}"
        );
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    }
}

#[test]
fn little_data_and_labels_that_are_noise_raise_no_alarm() {
    let (encoder, out) = (encoder(), TempDir::new().unwrap());
    for (count, rate) in [(2, None), (6, Some(3e-3)), (90, None), (90, Some(3e-3))] {
        let (mut examples, mut options) = (examples(count, 1), options(8));
        for (number, example) in examples.iter_mut().enumerate() {
            example.labels = [VERBS[(number + number / 3) % 3].1.to_owned()].into();
        }
        options.rate = rate;
        run(&encoder, &examples, out.path(), &options).unwrap();
    }
}

#[test]
fn a_held_out_bag_that_overflows_is_left_out_of_the_validation() {
    let mut encoder = RandomModel::new(Shape::default());
    let peru = vocabulary().iter().position(|word| word == "peru").unwrap();
    encoder.values("bert.embeddings.word_embeddings.weight")[32 * peru] = 3e38;
    let (encoder, out, mut examples) = (encoder.write(), TempDir::new().unwrap(), examples(30, 1));
    examples[0].instances = vec![sentence("peru", 0)];
    // A seed that puts the bag among those to learn from ends in the first epoch instead.
    let with_seed = |seed| {
        let mut options = options(2);
        (options.seed, options.validation) = (seed, Some(0.5));
        run(&encoder, &examples, out.path(), &options).inspect_err(|error| {
            assert!(error.to_string().contains("diverged"), "{error}");
        })
    };
    let manifest = (0..20).find_map(|seed| with_seed(seed).ok()).unwrap();
    assert!(manifest.training.unwrap().validation_auc.unwrap() > 0.0);
}
