//! Making a described engine's folder.

use std::path::Path;

use super::described::Described;
use super::fitting::{fit, named};
use super::options::OpenOptions;
use crate::error::Result;
use crate::metrics::Thresholds;
use crate::model::{DescribedCheckpoint, Destination, Relations};
use crate::runtime::{Cancel, on_own_pool, on_pool};
use crate::text::Description;
use crate::text::example::Example;

/// Writes the folder `out`, which opens as an [`Engine`](crate::Engine) that needs no examples.
///
/// `checkpoint` is an entailment model in Hugging Face's layout. If there is `validation` data, it is
/// scored with `options`, and thresholds are fitted on it.
///
/// ```no_run
/// use relata::text::Description;
/// use relata::{Cancel, Device, Engine, describe};
///
/// let relations = [Description::new("works_for", "{head} works for {tail}.")];
/// let (checkpoint, out) = ("nli-MiniLM2-L6-H768".as_ref(), "mine".as_ref());
/// describe(checkpoint, &relations, None, out, Device::Auto, &Cancel::new())?;
/// let engine = Engine::open(out, Device::Auto)?;
/// # Ok::<(), relata::Error>(())
/// ```
pub fn describe(
    checkpoint: &Path,
    descriptions: &[Description],
    validation: Option<&[Example]>,
    out: &Path,
    options: impl Into<OpenOptions>,
    cancel: &Cancel,
) -> Result<()> {
    Relations::new(descriptions)?;
    let destination = Destination::new(out)?;
    let mut checkpoint = on_pool(|| DescribedCheckpoint::new(checkpoint, descriptions))?;
    checkpoint.manifest.int8 = Some(on_own_pool(|| checkpoint.check_int8())?);
    if let Some(examples) = validation {
        let bags = Vec::from_iter(examples.iter().map(AsRef::as_ref));
        let answers = Described::new(checkpoint.clone(), &options.into())?.score(&bags, cancel)?;
        checkpoint.manifest.thresholds =
            Some(fit(&named(answers, examples)?, examples, &Thresholds::unfitted())?);
    }
    destination.write(checkpoint.files()?)
}
