//! Every parameter's gradient against the CPU's.
//!
//! After one step, a checkpoint's first moments are the gradients times a constant. Both devices
//! draw the same dropout masks for a step that the CPU takes in one pass, of up to 1,024 tokens.

use std::collections::BTreeMap;

use relata::train::{Example, TrainOptions};
use relata::{Aggregator, Classifier, Device, Instance, Pooling};
use safetensors::SafeTensors;

use crate::common::random_model::Shape;
use crate::harness::{on_any_gpu, on_stand_in};
use crate::models::{CUDA, bags, sentence, small};
use crate::runs::{Run, weights_file};

/// What bf16 may cost a tensor, as a share of its length.
const TOLERANCE: f64 = 0.04;

/// The labels are dealt out among the bags.
pub fn labelled(bags: Vec<Vec<Instance>>, labels: usize) -> Vec<Example> {
    let count = bags.len();
    let example = |(number, instances)| Example {
        instances,
        labels: (number % labels..labels).step_by(count).map(|label| format!("r{label}")).collect(),
        name: format!("bag {number}"),
    };
    bags.into_iter().enumerate().map(example).collect()
}

pub fn first_moments(run: &Run) -> BTreeMap<String, Vec<f64>> {
    run.cancel_at(1);
    let bytes = weights_file(run.checkpoint());
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
    let moments = tensors.into_iter().filter_map(|(name, tensor)| {
        let values =
            tensor.data().as_chunks().0.iter().map(|&bits| f32::from_le_bytes(bits).into());
        Some((name.strip_prefix("first.")?.to_owned(), values.collect()))
    });
    moments.collect()
}

fn length(values: impl Iterator<Item = f64>) -> f64 {
    values.map(|value| value * value).sum::<f64>().sqrt()
}

#[track_caller]
pub fn assert_gradients_agree(
    shape: Shape,
    examples: &[Example],
    adjust: impl Fn(&mut TrainOptions),
) {
    let [got, expected] = [CUDA, Device::Cpu].map(|device| {
        let mut run = Run::new(device, shape, examples.to_vec());
        run.options.batch = examples.len();
        adjust(&mut run.options);
        first_moments(&run)
    });
    assert!(got.keys().eq(expected.keys()) && got.len() >= 9 + 16 * shape.layers);
    assert!(got != expected, "the same bits: both ran on one device");
    let whole = length(expected.values().flatten().copied());
    for ((name, got), expected) in got.iter().zip(expected.values()) {
        let error = length(got.iter().zip(expected).map(|(got, expected)| got - expected));
        // A key's bias has no true gradient, only rounding, so it is measured against the whole.
        let floor = if name.ends_with("key.bias") { whole / 100.0 } else { 0.0 };
        let share = error / (floor + length(expected.iter().copied()));
        assert!(share <= TOLERANCE, "{name} is off by {share:.3} of its length");
    }
}

#[test]
fn through_trees_and_dropout() {
    on_any_gpu(|| {
        assert_gradients_agree(small(), &labelled(bags(&[4, 1, 2, 3]), 5), |options| {
            options.fusion.aggregator = Aggregator::Tree;
        });
    });
}

#[test]
fn through_the_maximum() {
    on_any_gpu(|| assert_gradients_agree(small(), &labelled(bags(&[4, 1, 2, 3]), 5), |_| {}));
}

#[test]
fn with_wide_heads_long_sentences_and_53_labels() {
    on_any_gpu(|| {
        let shape = Shape { hidden: 192, heads: 3, intermediate: 320, ..small() };
        // With names and markers, these have 10, 32, 33, 64, 65 and 200 tokens.
        let bags = [0, 22, 23, 54, 55, 190].map(|filler| vec![sentence(1, filler)]);
        assert_gradients_agree(shape, &labelled(bags.into(), 53), |options| {
            (options.window, options.pooling, options.dropout) = (Some(256), Pooling::Cls, 0.3);
        });
    });
}

#[test]
fn with_the_widest_rows_and_more_labels_than_a_tile() {
    on_any_gpu(|| {
        let shape = Shape { hidden: 1024, heads: 16, intermediate: 64, layers: 1, ..small() };
        assert_gradients_agree(shape, &labelled(bags(&[1, 1]), 200), |_| {});
    });
}

#[test]
fn with_more_sentences_than_one_launch_lists() {
    on_any_gpu(|| {
        let bags = (0..41).map(|bag| (0..6).map(|at| sentence(6 * bag + at, 0)).collect());
        let shape = Shape { heads: 1, intermediate: 64, ..small() };
        assert_gradients_agree(shape, &labelled(bags.collect(), 3), |options| {
            (options.dropout, options.fusion.aggregator) = (0.0, Aggregator::Avg);
        });
    });
}

/// Only the order of the f32 sums differs, so this is far stricter than a comparison with the CPU.
#[test]
fn splitting_a_weights_gradient_among_blocks_changes_only_its_rounding() {
    on_stand_in(|driver| {
        // Three slices, of which the last is ragged. 64 takes the medium tile, and 128 the large.
        let examples = labelled((0..15).map(|number| vec![sentence(number, 100)]).collect(), 3);
        for hidden in [64, 128] {
            let [(whole, in_the_check), (split, launches)] = [1, 12].map(|multiprocessors| {
                driver.set(c"multiprocessors", multiprocessors);
                driver.set(c"train_add_slices.launches", 0);
                let mut run = Run::new(
                    CUDA,
                    Shape { hidden, intermediate: 256, ..small() },
                    examples.clone(),
                );
                run.options.batch = examples.len();
                (first_moments(&run), driver.get(c"train_add_slices.launches"))
            });
            // A weight and a bias for the first layer's four products, and for the last's keys.
            assert_eq!(launches - in_the_check, 10);
            let floor = length(whole.values().flatten().copied()) * 1e-7;
            for ((name, split), whole) in split.iter().zip(whole.values()) {
                let error = length(split.iter().zip(whole).map(|(split, whole)| split - whole));
                assert!(error <= floor + 1e-5 * length(whole.iter().copied()), "{name}: {error}");
            }
        }
    });
}

#[test]
fn through_the_other_aggregators() {
    use Aggregator::{Att, AttentionTree, CosineAverage, One};
    use Classifier::{Linear, Queries};
    on_any_gpu(|| {
        let (shape, examples) = (Shape { layers: 1, ..small() }, labelled(bags(&[3, 1, 2]), 3));
        for head in
            [(AttentionTree, Queries), (CosineAverage, Queries), (One, Queries), (Att, Linear)]
        {
            assert_gradients_agree(shape, &examples, |options| {
                (options.fusion.aggregator, options.classifier) = head;
            });
        }
    });
}
