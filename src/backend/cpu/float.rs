//! BERT's layers in f32.

use rayon::prelude::*;

use super::attention::attend;
use super::elementwise::{gather, gelu};
use super::embed::Tokens;
use super::feed_forward::slices;
use super::matmul::Projection;
use super::norm::layer_norm;
use crate::backend::{Attention, Dropout, EncoderSpec, Keep, Layer, Norm, Packed, Tensor};
use crate::error::Result;
use crate::runtime::Cancel;

pub(super) struct FloatLayers {
    spec: EncoderSpec,
    layers: Vec<FloatLayer>,
}

struct FloatLayer {
    query: Projection,
    key: Projection,
    value: Projection,
    attention_out: Projection,
    attention_norm: Norm<Tensor>,
    feed_forward: Vec<[Projection; 2]>,
    output_norm: Norm<Tensor>,
}

impl FloatLayers {
    pub fn new(spec: EncoderSpec, layers: Vec<Layer<Tensor>>) -> Self {
        let repack = |layer: Layer<Tensor>| FloatLayer {
            query: Projection::new(layer.query),
            key: Projection::new(layer.key),
            value: Projection::new(layer.value),
            attention_out: Projection::new(layer.attention_out),
            attention_norm: layer.attention_norm,
            feed_forward: slices(&layer.expand, &layer.contract)
                .map(|pair| pair.map(Projection::new))
                .collect(),
            output_norm: layer.output_norm,
        };
        Self { spec, layers: layers.into_par_iter().map(repack).collect() }
    }

    pub fn run(&self, tokens: &Tokens, keep: Keep, cancel: &Cancel) -> Result<Tensor> {
        let mut x = Tensor::zeros(tokens.count(), self.spec.hidden);
        tokens.embed(&mut x.values, self.spec.hidden);
        for (number, layer) in (1..).zip(&self.layers) {
            cancel.check()?;
            let keep = if number == self.layers.len() { keep } else { Keep::All };
            x = self.transform(layer, x, tokens.packed, keep);
        }
        Ok(x)
    }

    fn normalize(&self, x: &mut Tensor, norm: &Norm<Tensor>) {
        layer_norm(x, &norm.gain, &norm.bias, self.spec.epsilon);
    }

    fn transform(&self, layer: &FloatLayer, x: Tensor, packed: &Packed, keep: Keep) -> Tensor {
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

        let add_slice = |sum, [expand, contract]: &[Projection; 2]| {
            let mut inner = expand.apply(&x);
            gelu(&mut inner.values);
            contract.add_to(sum, &inner)
        };
        x = layer.feed_forward.iter().fold(x.clone(), add_slice);
        self.normalize(&mut x, &layer.output_norm);
        x
    }
}
