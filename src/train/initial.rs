//! An untrained model: a pretrained encoder, its markers, and a fresh head.

use rand::Rng;

use super::{MarkerStyle, TrainOptions};
use crate::backend::{Head, Linear, Pooling, Tensor, Weights};
use crate::error::Result;
use crate::model::{Checkpoint, Manifest, Markers, Pretrained, Vocabulary};
use crate::text::{Labels, Schema};

/// It has fusion weights; the caller drops them if the data turns out to have no bags.
pub(super) fn checkpoint(
    mut pretrained: Pretrained,
    labels: &Labels,
    options: &TrainOptions,
    random: &mut impl Rng,
) -> Result<Checkpoint> {
    let markers = markers(&mut pretrained, options.markers, random)?;
    let Pretrained { architecture, vocabulary, encoder, pooler } = pretrained;
    let manifest = Manifest {
        labels: labels.names().to_vec(),
        negative: labels.negative_name().map(String::from),
        encoder: architecture,
        markers,
        window: options.window_for(&architecture),
        pooling: options.pooling,
        fusion: Some(options.fusion),
        schema: Schema::default(),
        thresholds: None,
        training: None,
    };
    manifest.check()?;

    let (hidden, count) = (architecture.hidden, labels.names().len());
    let project = match (options.pooling, pooler) {
        (Pooling::Cls, Some(pooler)) => pooler,
        (pooling, _) => random_linear(hidden, pooling.states() * hidden, random),
    };
    // Every label starts at a score of 1 / count, so the first steps are not spent finding that out.
    let mut queries = random_linear(count, hidden, random);
    queries.bias.values.fill(-((count - 1) as f32).ln());
    let head = Head { project, merge: Some(weighted_mean(hidden, options.fusion.alpha)), queries };
    Ok(Checkpoint { manifest, vocabulary, weights: Weights { encoder, head } })
}

fn random_linear(outputs: usize, inputs: usize, random: &mut impl Rng) -> Linear<Tensor> {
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
    pretrained.architecture.vocabulary += 4;
    std::array::from_fn(|number| (known + number) as u32)
}
