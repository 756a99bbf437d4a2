//! Training a joint model on whole annotated texts.

mod coverage;
mod initial;
mod inventory;
#[cfg(test)]
mod reference;
mod samples;
mod task;
mod validation;

use std::path::Path;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use self::initial::Start;
use self::inventory::Inventory;
use self::task::JointTask;
use super::check::checked_gpu;
use super::optimiser::Optimiser;
use super::options::TrainOptions;
use super::plan::Plan;
use super::progress::Progress;
use super::resume::Resume;
use super::run::{self, Fitted, Job};
use crate::backend::EncoderSpec;
use crate::error::{Result, ensure};
use crate::heads::joint::Sample;
use crate::metrics::Thresholds;
use crate::model::{Destination, JointCheckpoint, JointManifest};
use crate::runtime::Cancel;
use crate::text::AnnotatedText;

/// A step has about this many tokens: a dozen sentences, or two short documents.
const STEP_TOKENS: usize = 384;

/// A run takes about this many steps, within these many epochs.
const STEPS: usize = 6000;
const EPOCHS: (usize, usize) = (3, 30);

/// The int8 check reads an eighth of the texts, but no fewer than this.
const CHECKED_IN_INT8: usize = 16;

/// The caller is on the run's pool.
pub(super) fn train(
    start: &Path,
    data: impl Iterator<Item = Result<AnnotatedText>>,
    destination: &Destination,
    options: &TrainOptions,
    cancel: &Cancel,
    progress: &mut (dyn FnMut(Progress) + Send),
) -> Result<JointManifest> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let start = Start::read(start, options)?;
    let gpu = checked_gpu(options.chosen_device(), &start.manifest.encoder)?;
    let texts = read_texts(data, options, cancel, progress)?;
    let inventory = Inventory::new(&texts, &start.manifest, options)?;
    let has_new_types = inventory.types.len() > start.manifest.types.len();
    let JointCheckpoint { mut manifest, vocabulary, weights } =
        start.taught(&inventory, &texts, &mut random)?;

    if !inventory.trains_encoder {
        progress(Progress::EncoderFrozen { missing_relations: inventory.missing.len() });
    }
    let (held_out, texts) = hold_out(texts, &inventory, options);
    let samples = samples::make(&texts, &inventory, &vocabulary, &mut manifest, options, cancel)?;
    ensure!(!samples.is_empty(), InvalidInput, "the data has no text to learn from");
    let options = &with_defaults(options, &manifest.encoder, &samples);
    let plan = Plan::new(&manifest.encoder, samples.len(), held_out.len(), options);

    let (layout, json) = (manifest.layout(), manifest.to_json());
    let mut identity = plan.identity(options, &json, &weights.list());
    texts.iter().chain(&held_out).for_each(|text| add_text(&mut identity, text));
    samples.iter().for_each(|sample| {
        identity.update(bytemuck::cast_slice(&sample.targets.annotated_columns));
        identity.update(bytemuck::cast_slice(&sample.targets.annotated_types));
    });
    identity.update(if inventory.trains_encoder { b"" } else { b"frozen" });
    let resume =
        &Resume::new(destination.path(), identity.digest128(), json, &vocabulary, &layout.list());
    let ids = layout.ids();
    let task = JointTask {
        manifest: &manifest,
        vocabulary: &vocabulary,
        ids: &ids,
        inventory: &inventory,
        samples: &samples,
        training: &texts,
        held_out: &held_out,
        options,
        of_guessing: samples.iter().map(Sample::loss_of_guessing).sum::<f64>()
            / samples.len() as f64,
        random,
    };
    let optimiser = match inventory.trains_encoder {
        true => Optimiser::new(&layout.list(), &task.fresh_parameters(), &plan),
        false => Optimiser::of_last_layers(&layout.list(), &task.last_layers(has_new_types), &plan),
    };
    let job = Job { task: &task, plan, optimiser, resume, options, cancel, progress };
    let Fitted { weights, training, thresholds } = run::fit(gpu, weights, |all| all.list(), job)?;

    if let Err(error) = task.check_learnt(&weights, &plan) {
        // Its checkpoint would only stand in the way of a run at a lower rate.
        return resume.discard().and(Err(error));
    }
    let mut trained = task.model(weights);
    trained.manifest.training = Some(training);
    let missing = Vec::from_iter(inventory.missing.iter().map(|&column| &manifest.labels[column]));
    trained.manifest.thresholds =
        Thresholds::refitted(manifest.thresholds.clone(), thresholds, &missing);
    let sample = held_out.iter().chain(&texts).take((texts.len() / 8).max(CHECKED_IN_INT8));
    trained.manifest.int8 = Some(trained.check_int8(sample)?);
    destination.write(trained.files()?)?;
    resume.discard()?;
    Ok(trained.manifest)
}

/// In an order that follows from their content and the seed.
fn read_texts(
    data: impl Iterator<Item = Result<AnnotatedText>>,
    options: &TrainOptions,
    cancel: &Cancel,
    progress: &mut (dyn FnMut(Progress) + Send),
) -> Result<Vec<AnnotatedText>> {
    let (mut texts, mut skipped) = (Vec::new(), 0);
    for text in data {
        cancel.check()?;
        let text = text?;
        match text.check() {
            Ok(()) => texts.push(text),
            Err(_) if options.skip_bad_examples => skipped += 1,
            Err(error) => return Err(error.within(&text.name)),
        }
    }
    if skipped > 0 {
        progress(Progress::Skipped { examples: skipped });
    }
    texts.sort_by_cached_key(|text| {
        let mut annotations = Xxh3::new();
        add_text(&mut annotations, text);
        (xxh3_64_with_seed(text.text.as_bytes(), options.seed), annotations.digest())
    });
    Ok(texts)
}

fn add_text(hash: &mut Xxh3, text: &AnnotatedText) {
    let spans = Vec::from_iter(text.mentions.iter().map(|mention| (mention.span, &mention.kind)));
    let flags = [text.is_sentence, text.lists_all_entities, text.lists_all_relations];
    let facts = (&text.relations, &text.uncertain);
    hash.update(format!("{:?}", (&text.text, spans, text.entities(), facts, flags)).as_bytes());
}

/// The held-out texts, and the rest. Only a text that annotates relations can judge them, and copies
/// of a text stay on one side.
fn hold_out(
    texts: Vec<AnnotatedText>,
    inventory: &Inventory,
    options: &TrainOptions,
) -> (Vec<AnnotatedText>, Vec<AnnotatedText>) {
    let can_judge = |text: &AnnotatedText| inventory.coverage(text).columns[1..].contains(&true);
    let wanted = options.held_out_of(texts.iter().filter(|text| can_judge(text)).count());
    let (mut held_out, mut rest) = (Vec::<AnnotatedText>::new(), Vec::new());
    for text in texts {
        let is_copy = held_out.last().is_some_and(|last| last.text == text.text);
        match is_copy || (held_out.len() < wanted && can_judge(&text)) {
            true => held_out.push(text),
            false => rest.push(text),
        }
    }
    (held_out, rest)
}

fn with_defaults(
    options: &TrainOptions,
    encoder: &EncoderSpec,
    samples: &[Sample],
) -> TrainOptions {
    let tokens: usize = samples.iter().map(|sample| sample.tokens.ids.len()).sum();
    let batch = options.windows_per_step.unwrap_or((STEP_TOKENS * samples.len()).div_ceil(tokens));
    let epochs = (STEPS / samples.len().div_ceil(batch)).clamp(EPOCHS.0, EPOCHS.1);
    TrainOptions {
        batch,
        epochs: options.epochs.or(Some(epochs)),
        rate: options.rate.or(Some(options.rate_for(encoder) * 4.0 / 3.0)),
        ..options.clone()
    }
}
