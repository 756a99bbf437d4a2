//! BERT's layers in 8 bits. Each input is quantised once, by the step that makes it.

use parking_lot::Mutex;
use rayon::prelude::*;

use super::super::embed::Tokens;
use super::super::feed_forward::slices;
use super::super::norm::normalize_rows;
use super::activations::Activations;
use super::attention::attend;
use super::kernel::Kernel;
use super::linear::{Epilogue, Int8Linear};
use super::quantize::Quantized;
use crate::backend::{EncoderSpec, Keep, Layer, Linear, Norm, Packed, Tensor};
use crate::error::Result;
use crate::runtime::Cancel;

pub(in crate::backend::cpu) struct Int8Layers {
    spec: EncoderSpec,
    layers: Vec<Int8Layer>,
    /// One for each thread is kept, since fresh memory costs a page fault for every few tokens.
    idle: Mutex<Vec<Workspace>>,
}

struct Int8Layer {
    query: Int8Linear,
    key_value: Int8Linear,
    attention_out: Int8Linear,
    attention_norm: Norm<Tensor>,
    feed_forward: Vec<[Int8Linear; 2]>,
    output_norm: Norm<Tensor>,
}

/// The memory in which some tokens go through all layers.
#[derive(Default)]
struct Workspace {
    states: Activations,
    /// Always those of `states`, between one block and the next.
    quantized_states: Quantized,
    /// The queries, and then attention's output.
    context: Activations,
    /// The keys and values, and then each slice of the feed-forward block.
    wide: Activations,
    quantized_inner: Quantized,
}

impl Int8Layers {
    pub fn new(spec: EncoderSpec, layers: impl IntoParallelIterator<Item = Layer<Tensor>>) -> Self {
        let quantize = |linear: Linear<Tensor>| Int8Linear::new(Kernel::best(), &linear);
        let repack = |layer: Layer<Tensor>| Int8Layer {
            query: quantize(layer.query),
            key_value: quantize(side_by_side(layer.key, layer.value)),
            attention_out: quantize(layer.attention_out),
            attention_norm: layer.attention_norm,
            feed_forward: (slices(&layer.expand, &layer.contract).map(|pair| pair.map(quantize)))
                .collect(),
            output_norm: layer.output_norm,
        };
        let layers = layers.into_par_iter().map(repack).collect();
        Self { spec, layers, idle: Mutex::default() }
    }

    pub fn run(&self, tokens: &Tokens, keep: Keep, cancel: &Cancel) -> Result<Tensor> {
        let mut space = self.idle.lock().pop().unwrap_or_default();
        space.states.reshape(tokens.count(), self.spec.hidden);
        let stride = space.states.stride();
        tokens.embed(space.states.values_mut(), stride);
        space.quantized_states.fill(&mut space.states);
        for (number, layer) in (1..).zip(&self.layers) {
            cancel.check()?;
            let keep = if number == self.layers.len() { keep } else { Keep::All };
            self.transform(layer, &mut space, tokens.packed, keep);
        }
        let states = space.states.to_tensor();
        let mut idle = self.idle.lock();
        idle.push(space);
        idle.truncate(rayon::current_num_threads());
        Ok(states)
    }

    fn transform(&self, layer: &Int8Layer, space: &mut Workspace, packed: &Packed, keep: Keep) {
        let Workspace { states, quantized_states, context, wide, quantized_inner } = space;
        layer.key_value.apply(quantized_states, wide, Epilogue::Store);
        let extents = match keep {
            Keep::All => &packed.extents,
            Keep::Pooled => {
                context.assign(packed.pooled.iter().map(|&row| states.row(row)), states.columns());
                std::mem::swap(states, context);
                quantized_states.fill(states);
                &packed.pooled_extents
            }
        };
        layer.query.apply(quantized_states, context, Epilogue::Store);
        attend(context, wide, extents, self.spec.heads);
        quantized_inner.fill(context);
        layer.attention_out.apply(quantized_inner, states, Epilogue::Add);
        self.normalize(states, quantized_states, &layer.attention_norm);

        for [expand, contract] in &layer.feed_forward {
            expand.apply(quantized_states, wide, Epilogue::Gelu);
            quantized_inner.fill(wide);
            contract.apply(quantized_inner, states, Epilogue::Add);
        }
        self.normalize(states, quantized_states, &layer.output_norm);
    }

    fn normalize(&self, states: &mut Activations, quantized: &mut Quantized, norm: &Norm<Tensor>) {
        let (stride, epsilon) = (states.stride(), self.spec.epsilon);
        quantized.fill_after(states, |rows| {
            normalize_rows(rows, stride, &norm.gain, &norm.bias, epsilon)
        });
    }
}

/// One layer with the outputs of both.
fn side_by_side(left: Linear<Tensor>, right: Linear<Tensor>) -> Linear<Tensor> {
    let (outputs, inputs) = (left.weight.rows + right.weight.rows, left.weight.columns);
    Linear {
        weight: Tensor::new(outputs, inputs, [left.weight.values, right.weight.values].concat()),
        bias: Tensor::new(1, outputs, [left.bias.values, right.bias.values].concat()),
    }
}
