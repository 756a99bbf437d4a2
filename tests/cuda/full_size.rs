//! Every kernel at the size of production.
//!
//! A product takes a large tile only if that fills the card, so the other tests never reach those
//! tiles on a large GPU. These do. They are too slow to emulate routinely, so the stand-in only
//! shows, in dry runs, which kernels they would launch.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::model::test_hooks::ModelInternals;
use relata::train::Example;
use relata::{Cancel, Device, Instance, Model};

use crate::common::instance;
use crate::common::random_model::{RandomModel, Shape};
use crate::encoder::sequences;
use crate::gradients::{assert_gradients_agree, first_moments, labelled};
use crate::harness::{StandIn, at_full_size, on_stand_in};
use crate::models::*;
use crate::runs::Run;

const BERT_BASE: Shape = two_layers(768);
const MINILM: Shape = two_layers(384);

/// About 16,000 tokens, which is one piece.
const SCORED_SENTENCES: usize = 350;
/// About 12,000 tokens, which is one pass.
const TRAINED_SENTENCES: usize = 260;
/// Lone sentences, trees, and bags too large for a tree and for a small block.
const BAG_SIZES: [usize; 8] = [1, 1, 2, 1, 6, 1, 3, 12];
/// Sentences in a batch, in turn. On a large card these reach the small and the medium tiles.
const SMALL_BATCHES: [usize; 4] = [1, 5, 20, 5];
/// The CPU checks one sentence in so many.
const SAMPLED: usize = 16;

/// The largest of many more states than the small tests have.
const STATE_TOLERANCE: f32 = 0.02;

const fn two_layers(hidden: usize) -> Shape {
    let (heads, intermediate, leaves) = (12, 4 * hidden, Some(6));
    Shape {
        hidden,
        heads,
        intermediate,
        layers: 2,
        window: 128,
        labels: 53,
        leaves,
        cls_pooling: false,
    }
}

/// Like those of news: 45 tokens on average, and a few of over 100.
fn lengths(count: usize) -> Vec<usize> {
    (0..count).map(|at| if at % 25 == 3 { 120 } else { 13 + at * 37 % 59 }).collect()
}

/// Random words of one letter, each of which is a token.
fn sentences(count: usize) -> Vec<Instance> {
    const NAMES_AND_MARKERS: usize = 8;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let sentence = |length: usize| {
        let mut words: Vec<_> = (NAMES_AND_MARKERS..length)
            .map(|_| char::from(random.random_range(b'a'..=b'z')).to_string())
            .collect();
        for name in ["ana", "acme"] {
            words.insert(random.random_range(0..=words.len()), name.to_owned());
        }
        instance(&words.join(" "), "ana", "acme")
    };
    lengths(count).into_iter().map(sentence).collect()
}

/// Cuts `items` into runs whose lengths are `sizes`, over and over.
fn cut<T: Clone>(items: &[T], sizes: &[usize]) -> Vec<Vec<T>> {
    let mut rest = items.iter().cloned();
    let runs = sizes.iter().cycle().map(|&size| rest.by_ref().take(size).collect::<Vec<_>>());
    runs.take_while(|run| !run.is_empty()).collect()
}

fn sample<T: Clone>(items: &[T]) -> Vec<T> {
    items.iter().step_by(SAMPLED).cloned().collect()
}

/// What the scoring tests ask of a model, apart from what they then assert.
struct Scoring {
    sequences: Vec<Vec<u32>>,
    sentences: Vec<Instance>,
    bags: Vec<Vec<Instance>>,
}

#[derive(PartialEq)]
struct Answers {
    states: Vec<f32>,
    bag_scores: Vec<Vec<f32>>,
}

impl Scoring {
    fn new() -> Self {
        let sentences = sentences(SCORED_SENTENCES);
        let bags = cut(&sentences, &BAG_SIZES);
        Self { sequences: sequences(&lengths(SCORED_SENTENCES)), sentences, bags }
    }

    fn in_batches(&self, model: &Model, sizes: &[usize]) -> Answers {
        let (sequences, bags) = (cut(&self.sequences, sizes), cut(&self.bags, sizes));
        let predictions = bags.iter().flat_map(|batch| score_all(model, batch));
        Answers {
            states: sequences
                .iter()
                .flat_map(|batch| model.hidden_states(batch).unwrap())
                .collect(),
            bag_scores: predictions.map(|prediction| prediction.scores).collect(),
        }
    }

    fn together(&self, model: &Model) -> Answers {
        self.in_batches(model, &[SCORED_SENTENCES])
    }

    fn cosines(&self, model: &Model) -> Vec<f32> {
        let vectors = random_vectors(self.sentences.len(), model.width());
        model.cosines(&vectors, &Cancel::new()).unwrap()
    }
}

fn assert_scoring_holds(shape: Shape, repeats: usize) {
    let ((cuda, cpu), work) = (on_both(&RandomModel::new(shape)), Scoring::new());
    let first = work.together(&cuda);
    for repeat in 1..repeats {
        assert!(work.together(&cuda) == first, "repeat {repeat} gave other bits: there is a race");
    }
    assert!(work.in_batches(&cuda, &SMALL_BATCHES) == first, "small batches gave other bits");

    let widths: Vec<_> = work.sequences.iter().map(|ids| ids.len() * shape.hidden).collect();
    let expected = cpu.hidden_states(&sample(&work.sequences)).unwrap();
    assert_close(&sample(&cut(&first.states, &widths)).concat(), &expected, STATE_TOLERANCE);
    // In a larger bag, rounding may reshape the tree.
    let pairs = work.bags.iter().zip(&first.bag_scores).filter(|(bag, _)| bag.len() <= 2);
    for (bag, got) in pairs.step_by(3) {
        assert_close(got, &score_all(&cpu, std::slice::from_ref(bag))[0].scores, SCORE_TOLERANCE);
    }
    assert_close(&work.cosines(&cuda), &work.cosines(&cpu), HEAD_TOLERANCE);
}

#[test]
fn bert_base_scores_alike_in_any_batch_and_as_the_cpu() {
    at_full_size(|repeats| assert_scoring_holds(BERT_BASE, repeats));
}

#[test]
fn minilm_scores_alike_in_any_batch_and_as_the_cpu() {
    at_full_size(|repeats| assert_scoring_holds(MINILM, repeats));
}

/// No bag has three sentences, so rounding cannot reshape a tree.
fn examples() -> Vec<Example> {
    labelled(cut(&sentences(TRAINED_SENTENCES), &[2, 1, 2]), BERT_BASE.labels)
}

/// Its first step takes all the examples, with dropout.
fn one_large_step(shape: Shape) -> Run {
    let mut run = Run::new(CUDA, shape, examples());
    (run.options.batch, run.options.validation) = (TRAINED_SENTENCES, Some(0.0));
    run
}

fn assert_training_holds(shape: Shape, repeats: usize) {
    // The CPU would take this step in several passes, and so draw other dropout masks.
    assert_gradients_agree(shape, &examples(), |options| options.dropout = 0.0);
    let mut runs = (0..repeats / 5).map(|_| first_moments(&one_large_step(shape)));
    if let Some(first) = runs.next() {
        assert!(first.values().flatten().all(|value| value.is_finite()));
        assert!(runs.all(|other| other == first), "a repeat gave other bits: there is a race");
    }
}

#[test]
fn training_bert_base_gives_the_gradients_of_the_cpu() {
    at_full_size(|repeats| assert_training_holds(BERT_BASE, repeats));
}

#[test]
fn training_minilm_gives_the_gradients_of_the_cpu() {
    at_full_size(|repeats| assert_training_holds(MINILM, repeats));
}

/// The kernels launched since the dry run began, which ends it.
fn end_dry_run(driver: &StandIn) -> impl Iterator<Item = String> {
    driver.set(c"dry_run", 0);
    driver.kernels().into_iter().filter(|kernel| driver.of_kernel(kernel, "launches") > 0)
}

#[track_caller]
fn assert_reached(driver: &StandIn, reached: &BTreeSet<String>, wanted: impl Fn(&str) -> bool) {
    let mut missed = driver.kernels();
    missed.retain(|kernel| wanted(kernel) && !reached.contains(kernel));
    assert!(missed.is_empty(), "no full-size test reaches {missed:?}");
}

#[test]
fn the_scoring_tests_would_launch_every_kernel_after_the_opening_check() {
    on_stand_in(|driver| {
        let [wide, narrow] = [BERT_BASE, MINILM].map(|shape| RandomModel::new(shape).write());
        let (work, mut reached) = (Scoring::new(), BTreeSet::new());
        for (card, family, model) in [
            ("H100", "portable", &wide),
            ("H100", "hopper", &wide),
            ("H100", "portable", &narrow),
            ("T4", "", &narrow),
        ] {
            driver.play(card);
            driver.prefer_kernels(family);
            let cuda = Model::open(model, Device::Cuda(0)).unwrap();
            driver.begin_dry_run();
            work.together(&cuda);
            work.in_batches(&cuda, &SMALL_BATCHES);
            work.cosines(&cuda);
            reached.extend(end_dry_run(&driver));
        }
        // Even one sentence fills a T4 with medium tiles in its widest product.
        let only_for_smaller_models = "turing_small_gelu";
        assert_reached(&driver, &reached, |kernel| {
            !kernel.starts_with("train_") && kernel != only_for_smaller_models
        });
    });
}

#[test]
fn the_training_tests_would_launch_every_kernel_after_the_opening_check() {
    on_stand_in(|driver| {
        driver.play("H100");
        let mut reached = BTreeSet::new();
        for shape in [BERT_BASE, MINILM] {
            // A run reads its data once the GPU has passed the check.
            one_large_step(shape).cancel_after(1, || driver.begin_dry_run());
            reached.extend(end_dry_run(&driver));
        }
        assert_reached(&driver, &reached, |kernel| kernel.starts_with("train_"));
    });
}
