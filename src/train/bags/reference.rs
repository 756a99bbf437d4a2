//! The backward pass against PyTorch's, and against finite differences where PyTorch cannot follow.

use std::path::Path;

use safetensors::SafeTensors;

use crate::backend::cpu::CpuOps;
use crate::backend::{Dropout, Id, Ops, Role, Tensor};
use crate::formats::read_bags;
use crate::heads::hfmre::{self, Objective, Sample, Weights};
use crate::model::{Checkpoint, Manifest, Marker, TokenBag, layout};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/pytorch");

struct Case {
    manifest: Manifest,
    ops: CpuOps,
    ids: Weights<Id>,
    bags: Vec<Sample>,
}

impl Case {
    fn new(pooling: &str) -> Self {
        let Checkpoint { manifest, vocabulary, weights } =
            Checkpoint::read(&Path::new(FIXTURES).join(pooling)).unwrap();
        let (marker, labels) = (Marker::new(vocabulary, &manifest), manifest.label_set().unwrap());
        let bags = read_bags(&[Path::new(FIXTURES).join("bags.jsonl")], true).unwrap().take(4).map(
            |bag| {
                let bag = bag.unwrap();
                let gold =
                    bag.labels().unwrap().into_iter().map(|name| labels.position(name).unwrap());
                let sentences = TokenBag::new(&marker, bag.as_ref()).unwrap().sentences;
                Sample { sentences, labels: gold.collect() }
            },
        );
        Self {
            bags: bags.collect(),
            ops: CpuOps::new(&weights.list()),
            ids: weights.ids(),
            manifest,
        }
    }

    /// The mean loss, taken in passes of `together` bags.
    fn accumulate(&mut self, together: usize, dropout: Dropout) -> f64 {
        let objective = Objective { scale: 0.25, untaught: &[], negative: None };
        let pass = |part| {
            let model = (self.manifest.encoder, self.manifest.head(), &self.ids);
            hfmre::accumulate(&mut self.ops, model, part, dropout, objective).unwrap()
        };
        self.bags.chunks(together).map(pass).sum()
    }

    fn gradients(&self) -> Vec<Tensor> {
        self.ids.list().into_iter().map(|&id| self.ops.read(Role::Gradient, id).unwrap()).collect()
    }
}

#[test]
fn every_gradient_matches_pytorch() {
    for (pooling, together) in [("entities", 4), ("entities", 1), ("cls", 4), ("cls", 1)] {
        let bytes = std::fs::read(format!("{FIXTURES}/{pooling}.safetensors")).unwrap();
        let file = SafeTensors::deserialize(&bytes).unwrap();
        let expected = |name: &str| -> Vec<f32> {
            file.tensor(name)
                .unwrap()
                .data()
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes)
                .collect()
        };
        let mut case = Case::new(pooling);
        let loss = case.accumulate(together, Dropout::NONE);
        assert!((loss as f32 - expected("loss")[0]).abs() < 1e-5);

        let gradients = case.gradients();
        assert_eq!(
            gradients.len(),
            file.names().iter().filter(|name| name.starts_with("gradient.")).count()
        );
        for (slot, gradient) in layout(&case.manifest).list().into_iter().zip(gradients) {
            let expected = expected(&format!("gradient.{}", slot.name));
            let largest = expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
            assert_eq!(gradient.values.len(), expected.len());
            for (ours, theirs) in gradient.values.iter().zip(expected) {
                assert!(
                    (ours - theirs).abs() <= 1e-4 * largest + 1e-7,
                    "{pooling} {}: {ours} is not {theirs}",
                    slot.name
                );
            }
        }
    }
}

#[test]
fn gradients_through_dropout_match_finite_differences() {
    let (mut case, dropout) = (Case::new("entities"), Dropout { rate: 0.3, seed: 7 });
    // Bags of one or two, whose trees cannot change when a weight does.
    case.bags.truncate(2);
    let (loss, gradients) = (case.accumulate(2, dropout), case.gradients());
    assert_ne!(case.accumulate(2, Dropout::NONE), loss);

    for (id, gradient) in gradients.into_iter().enumerate() {
        let steepest =
            |&a: &usize, &b: &usize| gradient.values[a].abs().total_cmp(&gradient.values[b].abs());
        let at = (0..gradient.values.len()).max_by(steepest).unwrap();
        let (value, step) = (case.ops.read(Role::Value, id).unwrap(), 1e-2);
        let [above, below, _] = [step, -step, 0.0].map(|change| {
            let mut moved = value.clone();
            moved.values[at] += change;
            case.ops.write(Role::Value, id, moved).unwrap();
            case.accumulate(2, dropout) as f32
        });
        let (measured, computed) = ((above - below) / (2.0 * step), gradient.values[at]);
        assert!(
            (measured - computed).abs() < 0.01 * computed.abs() + 5e-5,
            "{id}: {measured} is not {computed}"
        );
    }
}

#[test]
fn dropout_drops_its_share_and_keeps_the_mean() {
    let dropout = Dropout { rate: 0.1, seed: 1 };
    let [first, second] =
        [0, 1].map(|number| (0..100_000).map(move |at| dropout.stream(number).factor(at)));
    assert!((first.clone().map(f64::from).sum::<f64>() / 1e5 - 1.0).abs() < 0.005);
    let both = first.zip(second).filter(|&pair| pair == (0.0, 0.0)).count();
    assert!((900..1100).contains(&both), "independent masks share 1% of their zeros, not {both}");
}
