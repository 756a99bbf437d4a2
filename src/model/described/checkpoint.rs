//! A described engine's folder, and the entailment checkpoint that it is made from.

use std::path::Path;

use serde_json::Value;

use super::manifest::DescribedManifest;
use crate::backend::{EncoderWeights, Linear, Slot, Tensor};
use crate::error::{Result, error};
use crate::heads::entailment::Entailment;
use crate::model::checkpoint::{MANIFEST, ModelFiles, model_files, read_parts};
use crate::model::layout::encoder_layout;
use crate::model::pretrained::{Pretrained, read_config};
use crate::model::vocabulary::Vocabulary;
use crate::text::Description;

/// Entailment models learnt from short texts, and a longer premise only costs time.
const WINDOW: usize = 256;

#[derive(Clone)]
pub(crate) struct DescribedCheckpoint {
    pub manifest: DescribedManifest,
    pub(super) vocabulary: Vocabulary,
    pub(super) encoder: EncoderWeights<Tensor>,
    pub(super) head: [Linear<Tensor>; 2],
}

impl DescribedCheckpoint {
    /// From a sequence classifier in Hugging Face's layout.
    pub fn new(folder: &Path, descriptions: &[Description]) -> Result<Self> {
        let path = folder.join("config.json");
        let (config, family, spec) = read_config(&path)?;
        let (classes, entailment) =
            classes(&config).map_err(|error| error.within(path.display()))?;
        let Pretrained { vocabulary, encoder, .. } = Pretrained::read(folder)?;
        let [dense, output] = Entailment::layout(family.pairs.layers, spec.hidden, classes)
            .map(|layer| Pretrained::read_layer(folder, &layer));
        let frame = vocabulary.frame()?;
        let manifest = DescribedManifest {
            descriptions: descriptions.to_vec(),
            encoder: spec,
            frame,
            separator: vec![frame[1]; family.pairs.separators],
            window: WINDOW.min(spec.positions),
            activation: family.pairs.activation,
            classes,
            entailment,
            thresholds: None,
            int8: None,
        };
        manifest.check().map_err(|error| error.within(folder.display()))?;
        Ok(Self { manifest, vocabulary, encoder, head: [dense?, output?] })
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let manifest = DescribedManifest::read(&folder.join(MANIFEST))?;
        let (vocabulary, (encoder, head)) = read_parts(folder, &manifest.encoder, |mut read| {
            let encoder = encoder_layout(&manifest.encoder).map(&mut read);
            (encoder, head_layout(&manifest).map(|layer| layer.map(&mut read)))
        })?;
        Ok(Self { manifest, vocabulary, encoder, head })
    }

    pub fn files(&self) -> Result<ModelFiles> {
        let Self { manifest, vocabulary, encoder, head } = self;
        let slots = (encoder_layout(&manifest.encoder), head_layout(manifest));
        model_files(manifest.to_json(), vocabulary, &list(&slots.0, &slots.1), &list(encoder, head))
    }
}

fn head_layout(manifest: &DescribedManifest) -> [Linear<Slot>; 2] {
    Entailment::layout(["dense", "output"], manifest.encoder.hidden, manifest.classes)
}

fn list<'a, T>(encoder: &'a EncoderWeights<T>, head: &'a [Linear<T>; 2]) -> Vec<&'a T> {
    let mut all = Vec::new();
    encoder.map(&mut |tensor| all.push(tensor));
    all.extend(head.iter().flat_map(|layer| [&layer.weight, &layer.bias]));
    all
}

/// Their number, and the one that means entailment.
fn classes(config: &Value) -> Result<(usize, usize)> {
    let names: Vec<_> =
        (0..).map_while(|number: usize| config["id2label"][number.to_string()].as_str()).collect();
    let entailment = names.iter().position(|name| name.to_lowercase().starts_with("entail"));
    let lacking =
        || error!(Unsupported, "`id2label` has no \"entailment\", so this is no entailment model");
    Ok((names.len(), entailment.ok_or_else(lacking)?))
}
