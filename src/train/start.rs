//! Starting a run, for each head.

use std::path::Path;

use super::example::Part;
use super::options::TrainOptions;
use super::progress::Progress;
use super::{bags, joint, resume};
use crate::error::Result;
use crate::model::{Destination, JointManifest, Manifest, locate};
use crate::runtime::{Cancel, on_own_pool};
use crate::text::AnnotatedText;

/// Trains on `data`, and writes a model folder at `out`. The folder `start` is a pretrained encoder,
/// or a model to train [`further`](TrainOptions::further). An error in `data` ends the call
/// before the first step.
///
/// `out` appears whole or not at all. It may replace an earlier model, but no other files. A run
/// that is cancelled or killed leaves `out` + `.checkpoint`, from which the same call resumes. The run
/// has threads of its own, so the process can go on scoring.
///
/// ```
/// use std::path::Path;
/// use relata::train::{Example, TrainOptions, train};
/// use relata::{Cancel, Instance};
///
/// let rows = [("Ana left Acme.", 9..13, "left"), ("Ana said Acme.", 9..13, "NA")];
/// let data = rows.into_iter().map(|(text, tail, label)| {
///     let instances = vec![Instance::new(text, 0..3, tail)?];
///     Ok(Example { instances, labels: [label.into()].into(), name: text.into() }.into())
/// });
/// let mut options = TrainOptions::default();
/// options.further = true;
/// let (start, out) = (Path::new("tests/fixtures/model-v1"), tempfile::tempdir().unwrap());
/// let manifest = train(start, data, out.path(), &options, &Cancel::new(), |_| {})?;
/// assert_eq!(manifest.labels, ["NA", "founded", "works_at", "left"]);
/// # Ok::<(), relata::Error>(())
/// ```
pub fn train(
    start: &Path,
    data: impl Iterator<Item = Result<Part>> + Send,
    out: &Path,
    options: &TrainOptions,
    cancel: &Cancel,
    mut progress: impl FnMut(Progress) + Send,
) -> Result<Manifest> {
    let destination = prepare(out, options)?;
    on_own_pool(|| bags::train(&locate(start)?, data, &destination, options, cancel, &mut progress))
}

/// As [`train`], for a joint model, which learns entities and relations from whole texts. The
/// options for markers, pooling, fusion and the classifier do not apply.
pub fn train_joint(
    start: &Path,
    data: impl Iterator<Item = Result<AnnotatedText>> + Send,
    out: &Path,
    options: &TrainOptions,
    cancel: &Cancel,
    mut progress: impl FnMut(Progress) + Send,
) -> Result<JointManifest> {
    let destination = prepare(out, options)?;
    on_own_pool(|| {
        joint::train(&locate(start)?, data, &destination, options, cancel, &mut progress)
    })
}

/// Refuses now what would fail after hours.
fn prepare(out: &Path, options: &TrainOptions) -> Result<Destination> {
    options.check()?;
    let destination = Destination::new(out)?;
    resume::Resume::check_folder(destination.path())?;
    Ok(destination)
}
