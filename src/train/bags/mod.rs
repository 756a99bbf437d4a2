//! Training HFMRE on bags of marked sentences.

mod corpus;
mod dataset;
mod initial;
mod labels;
#[cfg(test)]
mod reference;
mod schedule;
mod task;
mod validation;

use std::path::Path;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use self::corpus::Corpus;
use self::dataset::Dataset;
use self::task::BagTask;
use super::check::checked_gpu;
use super::example::Part;
use super::optimiser::Optimiser;
use super::options::TrainOptions;
use super::plan::Plan;
use super::progress::Progress;
use super::resume::Resume;
use super::run::{self, Fitted, Job};
use crate::error::Result;
use crate::model::{Checkpoint, Destination, Manifest, Marker, layout};
use crate::runtime::{Cancel, on_pool};

pub(super) fn train(
    start: &Path,
    data: impl Iterator<Item = Result<Part>> + Send,
    destination: &Destination,
    options: &TrainOptions,
    cancel: &Cancel,
    progress: &mut (dyn FnMut(Progress) + Send),
) -> Result<Manifest> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let mut model = on_pool(|| initial::checkpoint(start, options, &mut random))?;
    // Before the corpus, which may take minutes to read.
    let gpu = checked_gpu(options.chosen_device(), &model.manifest.encoder)?;

    let marker = Marker::new(model.vocabulary.clone(), &model.manifest);
    let (folder, skip_bad) = (destination.parent(), options.skip_bad_examples);
    let corpus = on_pool(|| Corpus::read(data, &marker, folder, skip_bad, cancel))?;
    if corpus.skipped > 0 {
        progress(Progress::Skipped { examples: corpus.skipped });
    }
    let dataset = on_pool(|| {
        let positions = labels::teach(&mut model, &corpus, options, &mut random)?;
        Ok(Dataset::new(&corpus, positions, options))
    })?;
    if model.manifest.fusion.is_none() && dataset.has_bags() {
        initial::add_fusion(&mut model, options.fusion);
    }

    let Checkpoint { manifest, vocabulary, weights } = model;
    let plan =
        Plan::new(&manifest.encoder, dataset.training.len(), dataset.validation.len(), options);
    let task = BagTask::new(manifest, vocabulary, &dataset, options, random);
    let (layout, manifest) = (layout(&task.manifest), task.manifest.to_json());
    let mut identity = plan.identity(options, &manifest, &weights.list());
    dataset.add_to(&mut identity);
    let resume = &Resume::new(
        destination.path(),
        identity.digest128(),
        manifest,
        &task.vocabulary,
        &layout.list(),
    );
    let optimiser = Optimiser::new(&layout.list(), &task.fresh_parameters(), &plan);
    let job = Job { task: &task, plan, optimiser, resume, options, cancel, progress };
    let Fitted { weights, training, thresholds } = run::fit(gpu, weights, |all| all.list(), job)?;

    let mut trained = task.model(weights);
    trained.manifest.training = Some(training);
    trained.manifest.thresholds = thresholds.map(|fitted| task.keep_untaught(fitted));
    on_pool(|| destination.write(&trained))?;
    resume.discard()?;
    Ok(trained.manifest)
}
