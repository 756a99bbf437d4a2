//! BERT's forward pass over packed tokens.

use rayon::prelude::*;

use super::attention::attend;
use super::elementwise::{add_scaled, gather};
use super::norm::layer_norm;
use crate::backend::{
    Attention, Dropout, Embeddings, EncoderSpec, EncoderWeights, Keep, Layer, Linear, Norm, Packed,
    Sentence, Tensor,
};
use crate::error::Result;
use crate::runtime::Cancel;

/// The widest slice of a feed-forward block. Its activations stay in cache, and the product kernel
/// shares it evenly between two threads, which it does not with bert-base's whole 3,072.
const SLICE_WIDTH: usize = 1536;

/// A linear layer at one precision.
pub(crate) trait Dense: Send + Sync {
    fn new(layer: Linear<Tensor>) -> Self;
    fn apply(&self, x: &Tensor) -> Tensor;
    fn apply_gelu(&self, x: &Tensor) -> Tensor;
    /// `residual + self(x)`.
    fn add_to(&self, residual: Tensor, x: &Tensor) -> Tensor;
}

pub(super) struct CpuEncoder<D> {
    spec: EncoderSpec,
    embeddings: Embeddings<Tensor>,
    layers: Vec<CpuLayer<D>>,
}

struct CpuLayer<D> {
    query: D,
    key: D,
    value: D,
    attention_out: D,
    attention_norm: Norm<Tensor>,
    /// The feed-forward block in slices of its inner width, each an expansion and a contraction.
    feed_forward: Vec<[D; 2]>,
    output_norm: Norm<Tensor>,
}

impl<D: Dense> CpuEncoder<D> {
    /// Each matrix is freed as soon as it is repacked, so loading never holds the weights twice.
    pub fn new(
        spec: EncoderSpec,
        EncoderWeights { embeddings, layers }: EncoderWeights<Tensor>,
    ) -> Self {
        let repack = |layer: Layer<Tensor>| CpuLayer {
            query: D::new(layer.query),
            key: D::new(layer.key),
            value: D::new(layer.value),
            attention_out: D::new(layer.attention_out),
            attention_norm: layer.attention_norm,
            feed_forward: slices(&layer.expand, &layer.contract)
                .map(|pair| pair.map(D::new))
                .collect(),
            output_norm: layer.output_norm,
        };
        Self { spec, embeddings, layers: layers.into_par_iter().map(repack).collect() }
    }

    pub fn run(&self, sentences: &[Sentence], keep: Keep, cancel: &Cancel) -> Result<Tensor> {
        let packed = Packed::new(sentences.iter());
        let mut x = self.embed(&packed);
        for (number, layer) in (1..).zip(&self.layers) {
            cancel.check()?;
            let keep = if number == self.layers.len() { keep } else { Keep::All };
            x = self.transform(layer, x, &packed, keep);
        }
        Ok(x)
    }

    fn embed(&self, packed: &Packed) -> Tensor {
        let Embeddings { words, positions, token_types, norm } = &self.embeddings;
        let mut x = gather(words, &packed.words, &[1.0]);
        for (row, &position) in x.values.chunks_exact_mut(x.columns).zip(&packed.positions) {
            add_scaled(row, token_types.row(0), 1.0);
            add_scaled(row, positions.row(position), 1.0);
        }
        self.normalize(&mut x, norm);
        x
    }

    fn normalize(&self, x: &mut Tensor, norm: &Norm<Tensor>) {
        layer_norm(x, &norm.gain, &norm.bias, self.spec.epsilon);
    }

    fn transform(&self, layer: &CpuLayer<D>, x: Tensor, packed: &Packed, keep: Keep) -> Tensor {
        let heads = self.spec.heads;
        let (keys, values) = rayon::join(|| layer.key.apply(&x), || layer.value.apply(&x));
        let (mut x, extents) = match keep {
            Keep::All => (x, &packed.extents),
            Keep::Pooled => (gather(&x, &packed.pooled, &[1.0]), &packed.pooled_extents),
        };
        let queries = &layer.query.apply(&x);
        let context = attend(&Attention {
            queries,
            keys: &keys,
            values: &values,
            extents,
            heads,
            dropout: Dropout::NONE,
        });
        x = layer.attention_out.add_to(x, &context);
        self.normalize(&mut x, &layer.attention_norm);

        let add_slice =
            |sum, [expand, contract]: &[D; 2]| contract.add_to(sum, &expand.apply_gelu(&x));
        x = layer.feed_forward.iter().fold(x.clone(), add_slice);
        self.normalize(&mut x, &layer.output_norm);
        x
    }
}

fn slices(
    expand: &Linear<Tensor>,
    contract: &Linear<Tensor>,
) -> impl Iterator<Item = [Linear<Tensor>; 2]> {
    let Tensor { rows: inner, columns: hidden, .. } = expand.weight;
    (0..inner).step_by(SLICE_WIDTH).map(move |start| {
        let (end, width) = (inner.min(start + SLICE_WIDTH), SLICE_WIDTH.min(inner - start));
        let columns = |whole: &Tensor| {
            let parts: Vec<_> = whole.values.chunks(inner).map(|row| &row[start..end]).collect();
            Tensor::new(whole.rows, width, parts.concat())
        };
        let rows = expand.weight.values[start * hidden..end * hidden].to_vec();
        let bias = if start == 0 { contract.bias.clone() } else { Tensor::zeros(1, hidden) };
        [
            Linear { weight: Tensor::new(width, hidden, rows), bias: columns(&expand.bias) },
            Linear { weight: columns(&contract.weight), bias },
        ]
    })
}
