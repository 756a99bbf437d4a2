//! The encoder's forward and backward pass in training, on either device.

use super::batch::{Extent, Packed};
use super::ops::{Dropout, Id, Ops, SelfAttention};
use super::spec::EncoderSpec;
use super::weights::{Embeddings, EncoderWeights, Layer};
use crate::error::Result;

/// Takes `packed` through the encoder and a head and back, adds to every parameter's gradient, and
/// gives the loss. From the states at `packed.pooled`, `head` gives the loss and their gradient.
pub(crate) fn accumulate<O: Ops>(
    ops: &mut O,
    (spec, encoder): (EncoderSpec, &EncoderWeights<Id>),
    packed: &Packed,
    dropout: Dropout,
    head: impl FnOnce(&mut O, &O::Matrix) -> Result<(f64, O::Matrix)>,
) -> Result<f64> {
    let mut pass = Pass { ops, spec };
    let (states, trace) = pass.encoder(encoder, packed, dropout)?;
    let (loss, gradient) = head(pass.ops, &states)?;
    pass.encoder_backward(encoder, packed, trace, gradient)?;
    Ok(loss)
}

/// Each forward method returns a trace of what its backward twin needs.
struct Pass<'a, O> {
    ops: &'a mut O,
    spec: EncoderSpec,
}

struct EncoderTrace<'p, O: Ops> {
    embedded: O::Matrix,
    dropout: Dropout,
    layers: Vec<LayerTrace<'p, O>>,
}

struct LayerTrace<'p, O: Ops> {
    plan: LayerPlan<'p>,
    input: O::Matrix,
    /// The rows of `input` that go on, if not all do.
    kept: Option<O::Matrix>,
    context: O::Matrix,
    heads: O::Heads,
    attention_sum: O::Matrix,
    attended: O::Matrix,
    expanded: O::Matrix,
    activated: O::Matrix,
    output_sum: O::Matrix,
}

#[derive(Clone, Copy)]
struct LayerPlan<'p> {
    layer: &'p Layer<Id>,
    heads: usize,
    /// The last layer computes only the rows that are pooled.
    rows: Option<&'p [usize]>,
    extents: &'p [Extent],
    /// For the attention weights, the attention's output and the feed-forward output.
    dropouts: [Dropout; 3],
}

impl<'p> LayerPlan<'p> {
    fn attention<M>(self, input: &'p M, kept: Option<&'p M>) -> SelfAttention<'p, M> {
        let Self { layer, heads, rows, extents, dropouts: [dropout, ..] } = self;
        SelfAttention { layer, input, kept: rows.zip(kept), extents, heads, dropout }
    }
}

impl<O: Ops> Pass<'_, O> {
    /// The last layer's states at `packed.pooled`.
    fn encoder<'p>(
        &self,
        encoder: &'p EncoderWeights<Id>,
        packed: &'p Packed,
        dropout: Dropout,
    ) -> Result<(O::Matrix, EncoderTrace<'p, O>)> {
        let (ops, spec) = (&*self.ops, self.spec);
        let mut embedded = ops.zeros(packed.words.len(), spec.hidden)?;
        for (table, rows) in lookups(&encoder.embeddings, packed) {
            ops.look_up(table, &rows, &mut embedded)?;
        }
        let mut x = ops.norm(&encoder.embeddings.norm, spec.epsilon, &embedded)?;
        ops.dropout(&mut x, dropout)?;

        let mut layers = Vec::new();
        for (number, layer) in (1..).zip(&encoder.layers) {
            let last = number == encoder.layers.len();
            let plan = LayerPlan {
                layer,
                heads: spec.heads,
                rows: last.then_some(&packed.pooled),
                extents: if last { &packed.pooled_extents } else { &packed.extents },
                dropouts: [0, 1, 2].map(|place| dropout.stream(3 * number + place)),
            };
            let trace = self.layer(x, plan)?;
            x = ops.norm(&layer.output_norm, spec.epsilon, &trace.output_sum)?;
            layers.push(trace);
        }
        Ok((x, EncoderTrace { embedded, dropout, layers }))
    }

    fn encoder_backward(
        &mut self,
        encoder: &EncoderWeights<Id>,
        packed: &Packed,
        trace: EncoderTrace<O>,
        mut gradient: O::Matrix,
    ) -> Result<()> {
        for trace in trace.layers.into_iter().rev() {
            gradient = self.layer_backward(trace, gradient)?;
        }
        let (norm, epsilon) = (&encoder.embeddings.norm, self.spec.epsilon);
        self.ops.dropout(&mut gradient, trace.dropout)?;
        self.ops.norm_backward(norm, epsilon, trace.embedded, &mut gradient, Dropout::NONE)?;
        for (table, rows) in lookups(&encoder.embeddings, packed) {
            self.ops.look_up_backward(table, &rows, &gradient)?;
        }
        Ok(())
    }

    /// Everything before the layer's last LayerNorm.
    fn layer<'p>(&self, input: O::Matrix, plan: LayerPlan<'p>) -> Result<LayerTrace<'p, O>> {
        let (ops, LayerPlan { layer, dropouts, .. }) = (&*self.ops, plan);
        let kept = plan.rows.map(|rows| ops.gather(&input, rows, &[1.0])).transpose()?;
        let block = plan.attention(&input, kept.as_ref());
        let (context, heads) = ops.attention(&block)?;
        let attention_sum = ops.linear_residual(
            layer.attention_out.affine(),
            &context,
            dropouts[1],
            block.attending(),
        )?;
        let attended = ops.norm(&layer.attention_norm, self.spec.epsilon, &attention_sum)?;

        let [expanded, activated] = ops.expand(layer.expand.affine(), &attended)?;
        let output_sum =
            ops.linear_residual(layer.contract.affine(), &activated, dropouts[2], &attended)?;
        Ok(LayerTrace {
            plan,
            input,
            kept,
            context,
            heads,
            attention_sum,
            attended,
            expanded,
            activated,
            output_sum,
        })
    }

    /// `gradient` follows the residual path down, and each branch adds its share to it.
    fn layer_backward(
        &mut self,
        trace: LayerTrace<O>,
        mut gradient: O::Matrix,
    ) -> Result<O::Matrix> {
        let (ops, epsilon) = (&mut *self.ops, self.spec.epsilon);
        let LayerPlan { layer, dropouts, .. } = trace.plan;

        let (norm, sum) = (&layer.output_norm, trace.output_sum);
        let branch = ops.norm_backward(norm, epsilon, sum, &mut gradient, dropouts[2])?;
        let contract = layer.contract.affine();
        let inner = ops.linear_residual_backward(
            contract,
            &trace.activated,
            &branch,
            Some(&trace.expanded),
        )?;
        ops.linear_backward(layer.expand.affine(), &trace.attended, &inner, &mut gradient)?;

        let (norm, sum) = (&layer.attention_norm, trace.attention_sum);
        let branch = ops.norm_backward(norm, epsilon, sum, &mut gradient, dropouts[1])?;
        let inner = ops.linear_residual_backward(
            layer.attention_out.affine(),
            &trace.context,
            &branch,
            None,
        )?;
        let block = trace.plan.attention(&trace.input, trace.kept.as_ref());
        ops.attention_backward(&block, (trace.context, trace.heads), &inner, gradient)
    }
}

/// Each embedding table, with every token's row in it.
fn lookups(embeddings: &Embeddings<Id>, packed: &Packed) -> [(Id, Vec<usize>); 3] {
    [
        (embeddings.words, packed.words.clone()),
        (embeddings.token_types, packed.types.clone()),
        (embeddings.positions, packed.positions.clone()),
    ]
}
