//! Small models that the kernels can run, and input for them.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use relata::model::VectorBag;
use relata::{Cancel, Device, Instance, Model, Prediction, Result};

use crate::common::random_model::{RandomModel, Shape};
use crate::common::{distance, instance};

pub const CUDA: Device = Device::Cuda(0);

/// What fp16 in the encoder may cost a score.
pub const SCORE_TOLERANCE: f32 = 0.01;
/// Both devices run the head in f32, so only the order of its sums differs.
pub const HEAD_TOLERANCE: f32 = 1e-5;

/// The narrowest shape that the kernels take.
pub fn small() -> Shape {
    Shape { hidden: 64, heads: 2, intermediate: 128, ..Shape::default() }
}

/// The same model on the GPU and on the CPU.
pub fn on_both(model: &RandomModel) -> (Model, Model) {
    let folder = model.write();
    // With these, no sentence's own score can hide a wrong root.
    let open = |device| Model::open(&folder, device).unwrap().with_paper_scores();
    (open(CUDA), open(Device::Cpu))
}

/// A different sentence for each `number`, with `filler` more words.
pub fn sentence(number: usize, filler: usize) -> Instance {
    let text = format!("ana {} founded {number} acme", "of ".repeat(filler));
    instance(&text, "ana", "acme")
}

/// Bags of the given sizes, of different sentences of uneven lengths.
pub fn bags(sizes: &[usize]) -> Vec<Vec<Instance>> {
    let mut sentences = (0..).map(|number| sentence(number, number * 7 % 23));
    sizes.iter().map(|&size| sentences.by_ref().take(size).collect()).collect()
}

pub fn random_vectors(count: usize, width: usize) -> Vec<f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(count as u64);
    (0..count * width).map(|_| random.random_range(-1.0..1.0)).collect()
}

pub fn score_all(model: &Model, bags: &[Vec<Instance>]) -> Vec<Prediction> {
    model.score(bags, &Cancel::new()).unwrap().into_iter().map(Result::unwrap).collect()
}

pub fn fuse_all(model: &Model, bags: &[Vec<f32>]) -> Vec<Result<Prediction>> {
    let bags: Vec<_> = bags.iter().map(|values| VectorBag { values, keys: None }).collect();
    model.fuse(&bags, &Cancel::new()).unwrap()
}

/// The vectors of `instances`, end to end, and their keys.
pub fn encode_all(model: &Model, instances: &[Instance]) -> (Vec<f32>, Vec<u64>) {
    let vectors = model.encode(instances, &Cancel::new()).unwrap();
    let vectors: Vec<_> = vectors.into_iter().map(Result::unwrap).collect();
    let values = vectors.iter().flat_map(|vector| &vector.values).copied().collect();
    (values, vectors.iter().map(|vector| vector.key).collect())
}

#[track_caller]
pub fn assert_close(got: &[f32], expected: &[f32], tolerance: f32) {
    let worst = distance(got, expected);
    assert!(worst <= tolerance, "off by {worst}, which is more than {tolerance}");
}

/// The same tree, and scores and weights within `tolerance`.
#[track_caller]
pub fn assert_alike(got: &Prediction, expected: &Prediction, tolerance: f32) {
    assert_close(&got.scores, &expected.scores, tolerance);
    assert_eq!(got.evidence.merges, expected.evidence.merges);
    assert_eq!(got.evidence.sentences.len(), expected.evidence.sentences.len());
    for (got, expected) in got.evidence.sentences.iter().zip(&expected.evidence.sentences) {
        assert_eq!(got.place, expected.place);
        assert_close(&[got.score], &[expected.score], tolerance);
        assert_close(&[got.weight], &[expected.weight], tolerance * expected.weight.abs().max(1.0));
    }
}
