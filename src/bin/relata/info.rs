//! `relata info`.

use std::io::{self, Write};
use std::path::PathBuf;

use relata::index::{self, Index, Settings};
use relata::model::{self, JointManifest, Manifest, Training};
use relata::{Aggregator, Device, EncoderSpec, Engine, Fusion, Placement, Pooling};

use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// An index file or a model folder
    model: Option<PathBuf>,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t)]
    device: Device,
}

type Facts = Vec<(String, String)>;

pub fn run(arguments: &Arguments) -> Outcome {
    let mut facts = vec![
        ("version".into(), env!("CARGO_PKG_VERSION").into()),
        ("cpu".into(), format!("{} threads", relata::runtime::threads())),
    ];
    match relata::cuda_devices() {
        Ok(cards) => {
            facts.extend((0..).map(|ordinal| Device::Cuda(ordinal).to_string()).zip(cards))
        }
        Err(cause) => facts.push(("cuda".into(), format!("off: {cause}"))),
    }
    if let Some(path) = &arguments.model {
        let engine = Engine::open(path, arguments.device)?;
        let (Placement { device, reason, .. }, labels) = (engine.placement(), engine.labels()?);
        if let Ok(model) = engine.model() {
            facts.extend(describe_model(model.manifest()));
        }
        if let Ok(model) = engine.joint_model() {
            facts.extend(describe_joint(model.manifest()));
        }
        if !engine.descriptions().is_empty() {
            facts.push(("engine".into(), "described relations, and an entailment model".into()));
        }
        let descriptions = engine.descriptions().iter();
        facts.extend(
            descriptions.map(|one| ("described".into(), format!("{}: {}", one.relation, one.text))),
        );
        if let Ok(index) = engine.index() {
            facts.extend(describe_index(index)?);
        }
        let fitted = engine.has_thresholds()?;
        facts.push((
            "accepts".into(),
            if fitted { "by fitted thresholds" } else { "from a score of 0.5" }.into(),
        ));
        facts.push(("runs on".into(), format!("{device} ({reason})")));
        facts.push(("labels".into(), labels.names().join(", ")));
        facts.push(("negative".into(), labels.negative_name().unwrap_or("none").into()));
    }
    let mut out = io::stdout().lock();
    Ok(facts.iter().try_for_each(|(name, value)| writeln!(out, "{name:10}{value}"))?)
}

fn describe_index(index: &Index) -> Outcome<Facts> {
    let (counts, Settings { features, hashes, bands, neighbours, .. }) =
        (index.counts()?, index.settings());
    Ok(vec![
        ("engine".into(), format!("index, format {}", index::FORMAT_VERSION)),
        (
            "examples".into(),
            format!(
                "{}: {} distinct, {} corrections",
                counts.examples, counts.distinct, counts.corrections
            ),
        ),
        ("features".into(), format!("{features:?}").to_lowercase()),
        ("search".into(), format!("{hashes} hashes in {bands} bands, {neighbours} neighbours")),
    ])
}

fn describe_model(manifest: &Manifest) -> Facts {
    let Manifest { encoder, window, .. } = manifest;
    let pooling = if manifest.pooling == Pooling::Cls { "[CLS]" } else { "entity starts" };
    let fusion = match manifest.fusion {
        Some(Fusion { aggregator: Aggregator::Tree, leaves, alpha }) => {
            format!("Huffman tree of up to {leaves} sentences, alpha {alpha}")
        }
        Some(Fusion { aggregator, .. }) => name_of(aggregator),
        None => "none: a bag scores as the maximum of its sentences".into(),
    };
    let mut facts = vec![
        ("engine".into(), format!("model, format {}", model::FORMAT_VERSION)),
        describe_encoder(encoder, *window),
        ("pooling".into(), pooling.into()),
        ("fusion".into(), fusion),
        ("scores".into(), name_of(manifest.classifier)),
    ];
    facts.extend(manifest.training.as_ref().map(describe_training));
    facts
}

fn describe_joint(manifest: &JointManifest) -> Facts {
    let reach =
        if manifest.across_sentences { "within and across sentences" } else { "within a sentence" };
    let entities =
        if manifest.coreference { "mentions that it links" } else { "mentions with the same text" };
    let mut facts = vec![
        ("engine".into(), format!("joint model, format {}", model::JOINT_FORMAT_VERSION)),
        describe_encoder(&manifest.encoder, manifest.window),
        ("types".into(), manifest.types.join(", ")),
        ("entities".into(), entities.into()),
        ("facts".into(), reach.into()),
    ];
    facts.extend(manifest.training.as_ref().map(describe_training));
    facts
}

fn describe_encoder(
    EncoderSpec { layers, hidden, .. }: &EncoderSpec,
    window: usize,
) -> (String, String) {
    ("encoder".into(), format!("{layers} layers of {hidden}, window of {window} tokens"))
}

fn describe_training(run: &Training) -> (String, String) {
    let auc = run.validation_auc.map_or(String::new(), |auc| format!(", validation AUC {auc:.1}"));
    (
        "training".into(),
        format!("{} examples, epoch {} of {}{auc}", run.examples, run.best_epoch, run.epochs),
    )
}

/// A setting as `train` takes it.
fn name_of(setting: impl clap::ValueEnum) -> String {
    setting.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}
