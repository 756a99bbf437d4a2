//! An engine described for people, as `relata info` prints it.

use serde::Serialize;

use super::handle::Engine;
use super::relation_table;
use crate::backend::{EncoderSpec, Placement};
use crate::error::Result;
use crate::heads::hfmre::{Aggregator, Fusion, Pooling};
use crate::index::{self, Index, Settings};
use crate::model::{self, JointManifest, Manifest, RelationNote, Training};

type Lines = Vec<(String, String)>;

impl Engine {
    /// What it is, how it was made and where it runs, as pairs of a name and a value. A name may
    /// repeat. The wording is for people, and may change between releases.
    pub fn summary(&self) -> Result<Lines> {
        let mut lines = Lines::new();
        let (Placement { device, reason, int8 }, labels) = (self.placement(), self.labels()?);
        if let Ok(model) = self.model() {
            lines.extend(describe_model(model.manifest()));
        }
        if let Ok(model) = self.joint_model() {
            lines.extend(describe_joint(model.manifest()));
        }
        if !self.descriptions().is_empty() {
            lines.push(("engine".into(), "described relations, and an entailment model".into()));
        }
        let descriptions = self.descriptions().iter();
        lines.extend(
            descriptions.map(|one| ("described".into(), format!("{}: {}", one.relation, one.text))),
        );
        if let Ok(index) = self.index() {
            lines.extend(describe_index(index)?);
        }
        let fitted = self.has_thresholds()?;
        lines.push((
            "accepts".into(),
            if fitted { "by fitted thresholds" } else { "from a score of 0.5" }.into(),
        ));
        lines.push(("runs on".into(), format!("{device} ({reason})")));
        if self.has_model() {
            let check = self.int8_check().map_or("never checked".into(), |check| check.to_string());
            lines.push((
                "int8".into(),
                format!("{}; {check}", if int8 { "used" } else { "not used" }),
            ));
        }
        lines.push(("labels".into(), labels.names().join(", ")));
        lines.push(("negative".into(), labels.negative_name().unwrap_or("none").into()));
        let withheld = |name: &String| self.note(name).is_some_and(RelationNote::is_withheld);
        if labels.names().iter().any(withheld) {
            let advice = "to get a relation that is not accepted, name it in --relations or give --threshold";
            lines.push(("withheld".into(), advice.into()));
        }
        let table = relation_table::lines(self)?.into_iter().enumerate();
        lines.extend(
            table.map(|(at, line)| (if at == 0 { "relations" } else { "relation" }.into(), line)),
        );
        Ok(lines)
    }
}

fn describe_index(index: &Index) -> Result<Lines> {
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

fn describe_model(manifest: &Manifest) -> Lines {
    let Manifest { encoder, window, .. } = manifest;
    let pooling = if manifest.pooling == Pooling::Cls { "[CLS]" } else { "entity starts" };
    let fusion = match manifest.fusion {
        Some(Fusion { aggregator: Aggregator::Tree, leaves, alpha }) => {
            format!("Huffman tree of up to {leaves} sentences, alpha {alpha}")
        }
        Some(Fusion { aggregator: Aggregator::Max, .. }) => {
            "max: each relation scores as its strongest sentence".into()
        }
        Some(Fusion { aggregator, .. }) => name_of(aggregator),
        None => "none: a bag scores as the maximum of its sentences".into(),
    };
    let mut lines = vec![
        ("engine".into(), format!("model, format {}", model::FORMAT_VERSION)),
        describe_encoder(encoder, *window),
        ("pooling".into(), pooling.into()),
        ("fusion".into(), fusion),
        ("scores".into(), name_of(manifest.classifier)),
    ];
    lines.extend(manifest.training.as_ref().map(describe_training));
    lines
}

fn describe_joint(manifest: &JointManifest) -> Lines {
    let reach =
        if manifest.across_sentences { "within and across sentences" } else { "within a sentence" };
    let entities =
        if manifest.coreference { "mentions that it links" } else { "mentions with the same text" };
    let mut lines = vec![
        ("engine".into(), format!("joint model, format {}", model::JOINT_FORMAT_VERSION)),
        describe_encoder(&manifest.encoder, manifest.window),
        ("types".into(), manifest.types.join(", ")),
        ("entities".into(), entities.into()),
        ("facts".into(), reach.into()),
    ];
    lines.extend(manifest.training.as_ref().map(describe_training));
    lines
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
fn name_of(setting: impl Serialize) -> String {
    serde_json::json!(setting).as_str().unwrap_or_default().into()
}
