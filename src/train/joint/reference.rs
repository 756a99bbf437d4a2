//! The joint model against PyTorch's, and against finite differences where PyTorch cannot follow.

use std::path::Path;

use super::inventory::Inventory;
use super::samples;
use crate::backend::cpu::CpuOps;
use crate::backend::{Device, Dropout, Ops, Role, Slot, Tensor};
use crate::formats::read_texts;
use crate::heads::joint::{self, Sample};
use crate::heads::weights::Parameters;
use crate::model::{JointCheckpoint, JointManifest, JointModel, Question, TensorFile};
use crate::runtime::Cancel;
use crate::text::{AnnotatedText, Entity, Instance};
use crate::train::options::TrainOptions;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/pytorch");

fn read() -> (JointCheckpoint, Vec<AnnotatedText>) {
    let texts = read_texts(&Path::new(FIXTURES).join("joint.jsonl")).unwrap();
    let model = JointCheckpoint::read(&Path::new(FIXTURES).join("joint")).unwrap();
    (model, texts.map(Result::unwrap).collect())
}

fn expected(name: &str, shape: &[usize]) -> Tensor {
    let file = TensorFile::open(&Path::new(FIXTURES).join("joint.safetensors")).unwrap();
    file.read_all(|read| read(&Slot { name: name.into(), shape: shape.into() })).unwrap()
}

struct Case {
    manifest: JointManifest,
    ops: CpuOps,
    samples: Vec<Sample>,
}

impl Case {
    fn new() -> Self {
        let (JointCheckpoint { mut manifest, vocabulary, weights }, texts) = read();
        let (options, cancel) = (&TrainOptions::default(), &Cancel::new());
        let inventory = Inventory::new(&texts, &manifest, options).unwrap();
        let samples =
            samples::make(&texts, &inventory, &vocabulary, &mut manifest, options, cancel);
        Self { samples: samples.unwrap(), ops: CpuOps::new(&weights.list()), manifest }
    }

    /// The mean loss, taken in passes of `together` texts.
    fn accumulate(&mut self, together: usize, dropout: Dropout) -> f64 {
        let (ids, samples) = (self.manifest.layout().ids(), Vec::from_iter(&self.samples));
        let pass = |part| {
            let (model, scale) = ((self.manifest.encoder, &ids), (samples.len() as f32).recip());
            joint::accumulate(&mut self.ops, model, part, dropout, scale).unwrap()
        };
        samples.chunks(together).map(pass).sum()
    }
}

#[test]
fn scores_match_pytorch() {
    let ((checkpoint, texts), cancel) = (read(), &Cancel::new());
    let model = JointModel::new(checkpoint, Device::Cpu, false, usize::MAX).unwrap();
    for (text, expected) in texts.iter().zip(expected("scores", &[3, 2]).values.chunks(2)) {
        let [head, tail] =
            [text.mentions.first(), text.mentions.last()].map(Option::unwrap).map(|mention| {
                Entity { span: mention.span, kind: mention.kind.as_deref().map(String::from) }
            });
        let instance = Instance::new(&text.text, head, tail).unwrap();
        let ask = |questions: &[&Question]| model.answer(questions, cancel);
        let scores = model.score(&[&[instance]], ask, cancel).unwrap().remove(0).unwrap().scores;
        assert!(scores[1..].iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{scores:?}");
    }
}

#[test]
fn every_gradient_matches_pytorch() {
    for together in [3, 1] {
        let mut case = Case::new();
        let loss = case.accumulate(together, Dropout::NONE);
        assert!((loss as f32 - expected("loss", &[1]).values[0]).abs() < 1e-4, "{loss}");
        for (id, Slot { name, shape }) in case.manifest.layout().list().into_iter().enumerate() {
            let expected = expected(&format!("gradient.{name}"), shape).values;
            let largest = expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
            let gradient = case.ops.read(Role::Gradient, id).unwrap();
            for (ours, theirs) in gradient.values.iter().zip(expected) {
                let is_close = (ours - theirs).abs() <= 1e-4 * largest + 1e-6;
                assert!(is_close, "{name}: {ours} is not {theirs}");
            }
        }
    }
}

#[test]
fn the_heads_gradients_through_dropout_match_finite_differences() {
    let (mut case, dropout) = (Case::new(), Dropout { rate: 0.3, seed: 7 });
    let ids = case.manifest.layout().ids();
    let ids = [ids.head.list(), vec![&ids.encoder.layers[1].output_norm.gain]].concat();
    case.accumulate(3, dropout);
    let gradients = Vec::from_iter(ids.iter().map(|&&id| case.ops.read(Role::Gradient, id)));
    for (&id, gradient) in ids.into_iter().zip(gradients) {
        let gradient = gradient.unwrap().values;
        let steepest = |&a: &usize, &b: &usize| gradient[a].abs().total_cmp(&gradient[b].abs());
        let at = (0..gradient.len()).max_by(steepest).unwrap();
        let (value, step) = (case.ops.read(Role::Value, id).unwrap(), 1e-2);
        let [above, below, _] = [step, -step, 0.0].map(|change| {
            let mut moved = value.clone();
            moved.values[at] += change;
            case.ops.write(Role::Value, id, moved).unwrap();
            case.accumulate(3, dropout)
        });
        let (measured, computed) = ((above - below) as f32 / (2.0 * step), gradient[at]);
        let is_close = (measured - computed).abs() < 0.01 * computed.abs() + 2e-4;
        assert!(is_close, "{id}: {measured} is not {computed}");
    }
}
