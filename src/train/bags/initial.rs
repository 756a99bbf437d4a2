//! The model that a run starts from.

use std::path::Path;

use rand::Rng;

use crate::backend::{Linear, Tensor};
use crate::error::{Result, ensure};
use crate::heads::hfmre::{Fusion, Head, Pooling, Weights};
use crate::model::{Checkpoint, MANIFEST, Manifest, Markers, Pretrained, Vocabulary};
use crate::text::Schema;
use crate::train::options::{MarkerStyle, TrainOptions};

/// The model in `folder`, or else its encoder under a head with no labels and no fusion.
pub(super) fn checkpoint(
    folder: &Path,
    options: &TrainOptions,
    random: &mut impl Rng,
) -> Result<Checkpoint> {
    ensure!(
        options.further || folder.join("config.json").exists() || !folder.join(MANIFEST).exists(),
        InvalidArgument,
        "{}: this is a trained model, not an encoder; `relata train --from` trains it further",
        folder.display()
    );
    let mut start = match options.further {
        true => Checkpoint::read(folder)?,
        false => untrained(Pretrained::read(folder)?, options, random)?,
    };
    ensure!(
        options.fusion == Fusion::default()
            || start.manifest.fusion.is_none_or(|own| own == options.fusion),
        InvalidArgument,
        "{}: a model that was trained on bags keeps its aggregator, alpha and leaves",
        folder.display()
    );
    start.manifest.window = options.window.unwrap_or(start.manifest.window);
    (start.manifest.training, start.manifest.int8) = (None, None);
    start.manifest.check()?;
    Ok(start)
}

pub(super) fn add_fusion(Checkpoint { manifest, weights, .. }: &mut Checkpoint, fusion: Fusion) {
    manifest.fusion = Some(fusion);
    weights.head.merge =
        fusion.aggregator.is_tree().then(|| weighted_mean(manifest.encoder.hidden, fusion.alpha));
}

fn untrained(
    mut pretrained: Pretrained,
    options: &TrainOptions,
    random: &mut impl Rng,
) -> Result<Checkpoint> {
    let markers = markers(&mut pretrained, options.markers, random)?;
    let Pretrained { spec, vocabulary, tokenization, encoder, pooler } = pretrained;
    let manifest = Manifest {
        labels: Vec::new(),
        negative: None,
        encoder: spec,
        markers,
        window: spec.positions.min(128),
        tokenization,
        pooling: options.pooling,
        fusion: None,
        classifier: options.classifier,
        schema: Schema::default(),
        thresholds: None,
        training: None,
        int8: None,
    };
    let hidden = spec.hidden;
    let project = match (options.pooling, pooler) {
        (Pooling::Cls, Some(pooler)) => pooler,
        (pooling, _) => random_linear(hidden, pooling.states() * hidden, random),
    };
    let head = Head { project, merge: None, queries: random_linear(0, hidden, random) };
    Ok(Checkpoint { manifest, vocabulary, weights: Weights { encoder, head } })
}

pub(super) fn random_linear(
    outputs: usize,
    inputs: usize,
    random: &mut impl Rng,
) -> Linear<Tensor> {
    let reach = (inputs as f32).sqrt().recip();
    let values = (0..outputs * inputs).map(|_| random.random_range(-reach..reach)).collect();
    Linear { weight: Tensor::new(outputs, inputs, values), bias: Tensor::zeros(1, outputs) }
}

/// A merge that starts as `(heavy + α light) / (1 + α)`.
fn weighted_mean(hidden: usize, alpha: f32) -> Linear<Tensor> {
    let mut weight = Tensor::zeros(hidden, 2 * hidden);
    for (at, row) in weight.values.chunks_exact_mut(2 * hidden).enumerate() {
        row[at] = (1.0 + alpha).recip();
        row[hidden + at] = row[at];
    }
    Linear { weight, bias: Tensor::zeros(1, hidden) }
}

fn markers(
    pretrained: &mut Pretrained,
    style: MarkerStyle,
    random: &mut impl Rng,
) -> Result<Markers> {
    let (text, id) =
        (pretrained.vocabulary.frame()?, |token| pretrained.vocabulary.required(&[token]));
    let [a, b, c, d] = match style {
        MarkerStyle::Symbols => [id("$")?, id("$")?, id("#")?, id("#")?],
        MarkerStyle::Reserved => {
            unused_words(&pretrained.vocabulary).unwrap_or_else(|| new_words(pretrained, random))
        }
    };
    Ok(Markers { text, head: [a, b], tail: [c, d] })
}

/// BERT's spare tokens, provided that writing their names in a text does not produce them.
fn unused_words(vocabulary: &Vocabulary) -> Option<[u32; 4]> {
    let unreachable = |number| {
        let token = format!("[unused{number}]");
        let id = vocabulary.id(&token)?;
        (!vocabulary.ids(&token).ok()?.contains(&id)).then_some(id)
    };
    Some([unreachable(1)?, unreachable(2)?, unreachable(3)?, unreachable(4)?])
}

/// Four more rows for the word table. Each element is some real word's, so they have the right scale.
fn new_words(pretrained: &mut Pretrained, random: &mut impl Rng) -> [u32; 4] {
    let words = &mut pretrained.encoder.embeddings.words;
    let known = words.rows;
    words.values.reserve_exact(4 * words.columns);
    for column in (0..words.columns).cycle().take(4 * words.columns) {
        words.values.push(words.row(random.random_range(0..known))[column]);
    }
    words.rows += 4;
    pretrained.spec.vocabulary += 4;
    std::array::from_fn(|number| (known + number) as u32)
}
