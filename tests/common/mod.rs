//! What the integration tests share.
#![allow(dead_code, reason = "each test program uses a part")]

pub mod checkpoint;
pub mod documents;
pub mod family;
pub mod random_model;

use std::path::{Path, PathBuf};

use relata::{Cancel, Device, Engine, Instance, Model, OpenOptions, Prediction};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Marks the first `head` and the first `tail` in `text`.
pub fn instance(text: &str, head: &str, tail: &str) -> Instance {
    let find = |name: &str| text.find(name).map(|start| start..start + name.len()).unwrap();
    Instance::new(text, find(head), find(tail)).unwrap()
}

pub fn score(model: &Model, bag: &[Instance]) -> Prediction {
    model.score(&[bag], &Cancel::new()).unwrap().remove(0).unwrap()
}

/// An engine that scores a bag by its tree alone.
pub fn as_published(folder: impl AsRef<Path>, device: Device) -> Engine {
    let mut options = OpenOptions::from(device);
    options.paper_scores = true;
    Engine::open(folder, options).unwrap()
}

/// The largest difference between two lists of one length; NaN if either holds one.
pub fn distance(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap_or(0.0)
}
