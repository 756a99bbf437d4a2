//! From a starting model and data to a model on disk.

use std::path::Path;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::corpus::Corpus;
use super::dataset::Dataset;
use super::further::{Coverage, fit_queries};
use super::task::BagTask;
use super::validation::{check_int8, validate};
use super::{collapse, initial, labels};
use crate::backend::cuda::TrainingGpu;
use crate::error::{ErrorKind, Result};
use crate::metrics::Thresholds;
use crate::model::{Checkpoint, Destination, Manifest, Marker, Training, layout};
use crate::runtime::Cancel;
use crate::train::check::checked_gpu;
use crate::train::example::Part;
use crate::train::optimiser::Optimiser;
use crate::train::options::TrainOptions;
use crate::train::plan::Plan;
use crate::train::progress::Progress;
use crate::train::resume::Resume;
use crate::train::run::{self, Fitted, Job};

/// The caller is on a pool.
pub(in crate::train) fn train(
    start: &Path,
    data: impl Iterator<Item = Result<Part>> + Send,
    destination: &Destination,
    options: &TrainOptions,
    cancel: &Cancel,
    progress: &mut (dyn FnMut(Progress) + Send),
) -> Result<Manifest> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let mut model = initial::checkpoint(start, options, &mut random)?;
    // Before the corpus, which may take minutes to read.
    let gpu = checked_gpu(options.chosen_device(), &model.manifest.encoder)?;

    let marker = Marker::new(model.vocabulary.clone(), &model.manifest);
    let corpus =
        Corpus::read(data, &marker, destination.parent(), options.skip_bad_examples, cancel)?;
    if corpus.skipped > 0 {
        progress(Progress::Skipped { examples: corpus.skipped });
    }
    let old_labels = model.manifest.labels.len();
    let positions = labels::teach(&mut model, &corpus, options, &mut random)?;
    let (dataset, labels) =
        (&Dataset::new(&corpus, positions, options), model.manifest.label_set()?);
    let coverage = &Coverage::new(dataset, old_labels, labels.names().len(), labels.negative());

    let trainer = Trainer { dataset, coverage, destination, options, cancel, progress, random };
    if options.further && !options.train_encoder.unwrap_or(coverage.missing.is_empty()) {
        trainer.train_queries(model)
    } else {
        trainer.train_everything(model, gpu)
    }
}

struct Trainer<'a> {
    dataset: &'a Dataset<'a>,
    coverage: &'a Coverage,
    destination: &'a Destination,
    options: &'a TrainOptions,
    cancel: &'a Cancel,
    progress: &'a mut (dyn FnMut(Progress) + Send),
    random: Xoshiro256PlusPlus,
}

impl Trainer<'_> {
    fn train_everything(self, mut model: Checkpoint, gpu: Option<TrainingGpu>) -> Result<Manifest> {
        let Self { dataset, coverage, destination, options, cancel, progress, random } = self;
        if model.manifest.fusion.is_none() && dataset.has_bags() {
            initial::add_fusion(&mut model, options.fusion);
        }

        let Checkpoint { manifest, vocabulary, weights } = model;
        let plan =
            Plan::new(&manifest.encoder, dataset.training.len(), dataset.validation.len(), options);
        let task = BagTask::new(manifest, vocabulary, dataset, options, random);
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
        let Fitted { weights, training, thresholds } =
            run::fit(gpu, weights, |all| all.list(), job)?;

        let mut trained = task.model(weights);
        // Not cancellable, since the run's last steps are in no checkpoint.
        if let Err(error) = collapse::check(&trained, dataset, &plan, &Cancel::new()) {
            // Its checkpoint would only stand in the way of a run at a lower rate.
            if error.kind() == ErrorKind::Numeric {
                resume.discard()?;
            }
            return Err(error);
        }
        record(&mut trained.manifest, training, thresholds, coverage);
        trained.manifest.int8 = Some(check_int8(&trained, dataset)?);
        destination.write(trained.files()?)?;
        resume.discard()?;
        Ok(trained.manifest)
    }

    fn train_queries(self, mut model: Checkpoint) -> Result<Manifest> {
        let Self { dataset, coverage, destination, options, cancel, progress, mut random } = self;
        progress(Progress::EncoderFrozen { missing_relations: coverage.missing.len() });
        let device = options.chosen_device();
        let (sentences, loss) =
            fit_queries(&mut model, dataset, coverage, device, &mut random, cancel)?;
        progress(Progress::Step { taken: 1, steps: 1, sentences, loss });

        let has_held_out = !dataset.validation.is_empty();
        let validated = has_held_out.then(|| validate(model.clone(), 1, dataset, device, cancel));
        let validated = validated.transpose()?;
        if let Some(bags @ 1..) = validated.as_ref().map(|validated| validated.overflowed) {
            progress(Progress::Overflowed { bags });
        }
        let validation_auc = validated.as_ref().map(|validated| validated.auc);
        progress(Progress::Epoch { epoch: 1, loss, validation_auc });

        let training = Training {
            examples: dataset.training.len(),
            validation_examples: dataset.validation.len(),
            seed: options.seed,
            rate: 0.0,
            batch: dataset.training.len(),
            epochs: 1,
            best_epoch: 1,
            validation_auc,
        };
        let thresholds = validated.and_then(|validated| validated.thresholds);
        record(&mut model.manifest, training, thresholds, coverage);
        model.manifest.int8 = Some(check_int8(&model, dataset)?);
        destination.write(model.files()?)?;
        Ok(model.manifest)
    }
}

fn record(
    manifest: &mut Manifest,
    training: Training,
    fitted: Option<Thresholds>,
    coverage: &Coverage,
) {
    manifest.training = Some(training);
    let missing = Vec::from_iter(coverage.missing.iter().map(|&label| &manifest.labels[label]));
    manifest.thresholds = Thresholds::refitted(manifest.thresholds.take(), fitted, &missing);
}
