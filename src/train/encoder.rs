//! BERT, forward and backward.

use super::pass::{Id, Pass};
use crate::backend::{Attention, Dropout, Embeddings, Encoder, Extent, Layer, Ops, Packed};

pub(super) struct EncoderTrace<'p, M> {
    embedded: M,
    dropout: Dropout,
    layers: Vec<LayerTrace<'p, M>>,
}

struct LayerTrace<'p, M> {
    plan: LayerPlan<'p>,
    input: M,
    /// The rows of `input` that go on, if not all do.
    kept: Option<M>,
    queries: M,
    keys: M,
    values: M,
    context: M,
    attention_sum: M,
    attended: M,
    expanded: M,
    activated: M,
    output_sum: M,
}

#[derive(Clone, Copy)]
struct LayerPlan<'p> {
    /// The last layer computes only the rows that are pooled.
    rows: Option<&'p [usize]>,
    extents: &'p [Extent],
    /// For the attention weights, the attention's output and the feed-forward output.
    dropouts: [Dropout; 3],
}

impl<O: Ops> Pass<'_, O> {
    /// The last layer's states at `packed.pooled`.
    pub fn encoder<'p>(
        &self,
        encoder: &Encoder<Id>,
        packed: &'p Packed,
        dropout: Dropout,
    ) -> (O::Matrix, EncoderTrace<'p, O::Matrix>) {
        let ops = self.ops;
        let mut embedded = ops.zeros(packed.words.len(), self.architecture.hidden);
        for (table, rows) in lookups(&encoder.embeddings, packed) {
            ops.add(&mut embedded, &ops.gather(&self.values[table], &rows, &[1.0]));
        }
        let mut x = self.norm(&encoder.embeddings.norm, &embedded);
        ops.dropout(&mut x, dropout);

        let mut layers = Vec::new();
        for (number, layer) in (1..).zip(&encoder.layers) {
            let last = number == encoder.layers.len();
            let plan = LayerPlan {
                rows: last.then_some(&packed.pooled),
                extents: if last { &packed.pooled_extents } else { &packed.extents },
                dropouts: [0, 1, 2].map(|place| dropout.stream(3 * number + place)),
            };
            let trace = self.layer(layer, x, plan);
            x = self.norm(&layer.output_norm, &trace.output_sum);
            layers.push(trace);
        }
        (x, EncoderTrace { embedded, dropout, layers })
    }

    pub fn encoder_backward(
        &mut self,
        encoder: &Encoder<Id>,
        packed: &Packed,
        trace: EncoderTrace<O::Matrix>,
        mut gradient: O::Matrix,
    ) {
        for (layer, trace) in encoder.layers.iter().zip(trace.layers).rev() {
            gradient = self.layer_backward(layer, trace, gradient);
        }
        self.ops.dropout(&mut gradient, trace.dropout);
        self.norm_backward(&encoder.embeddings.norm, trace.embedded, &mut gradient);
        for (table, rows) in lookups(&encoder.embeddings, packed) {
            self.ops.add_scattered(&mut self.gradients[table], &rows, &[1.0], &gradient);
        }
    }

    /// Everything before the layer's last LayerNorm.
    fn layer<'p>(
        &self,
        layer: &Layer<Id>,
        input: O::Matrix,
        plan: LayerPlan<'p>,
    ) -> LayerTrace<'p, O::Matrix> {
        let ops = self.ops;
        let kept = plan.rows.map(|rows| ops.gather(&input, rows, &[1.0]));
        let x = kept.as_ref().unwrap_or(&input);

        let queries = self.linear(&layer.query, x);
        let keys = self.linear(&layer.key, &input);
        let values = self.linear(&layer.value, &input);
        let context = ops.attention(&self.attention([&queries, &keys, &values], plan));
        let mut attention_sum = self.linear(&layer.attention_out, &context);
        ops.dropout(&mut attention_sum, plan.dropouts[1]);
        ops.add(&mut attention_sum, x);
        let attended = self.norm(&layer.attention_norm, &attention_sum);

        let expanded = self.linear(&layer.expand, &attended);
        let activated = ops.gelu(&expanded);
        let mut output_sum = self.linear(&layer.contract, &activated);
        ops.dropout(&mut output_sum, plan.dropouts[2]);
        ops.add(&mut output_sum, &attended);

        LayerTrace {
            plan,
            input,
            kept,
            queries,
            keys,
            values,
            context,
            attention_sum,
            attended,
            expanded,
            activated,
            output_sum,
        }
    }

    /// `gradient` follows the residual path down, and each branch adds its share to it.
    fn layer_backward(
        &mut self,
        layer: &Layer<Id>,
        trace: LayerTrace<O::Matrix>,
        mut gradient: O::Matrix,
    ) -> O::Matrix {
        let (ops, plan) = (self.ops, trace.plan);
        let through = |dropout, gradient: &O::Matrix| {
            let mut branch = gradient.clone();
            ops.dropout(&mut branch, dropout);
            branch
        };

        self.norm_backward(&layer.output_norm, trace.output_sum, &mut gradient);
        let mut inner = ops.zeros_like(&trace.activated);
        self.linear_backward(
            &layer.contract,
            &trace.activated,
            &through(plan.dropouts[2], &gradient),
            &mut inner,
        );
        ops.gelu_backward(&mut inner, &trace.expanded);
        self.linear_backward(&layer.expand, &trace.attended, &inner, &mut gradient);

        self.norm_backward(&layer.attention_norm, trace.attention_sum, &mut gradient);
        let mut context = ops.zeros_like(&trace.context);
        self.linear_backward(
            &layer.attention_out,
            &trace.context,
            &through(plan.dropouts[1], &gradient),
            &mut context,
        );
        let attention = self.attention([&trace.queries, &trace.keys, &trace.values], plan);
        let [queries, keys, values] = ops.attention_backward(&attention, &context);
        self.linear_backward(
            &layer.query,
            trace.kept.as_ref().unwrap_or(&trace.input),
            &queries,
            &mut gradient,
        );
        if let Some(rows) = plan.rows {
            let kept = std::mem::replace(&mut gradient, ops.zeros_like(&trace.input));
            ops.add_scattered(&mut gradient, rows, &[1.0], &kept);
        }
        self.linear_backward(&layer.key, &trace.input, &keys, &mut gradient);
        self.linear_backward(&layer.value, &trace.input, &values, &mut gradient);
        gradient
    }

    fn attention<'m>(
        &self,
        [queries, keys, values]: [&'m O::Matrix; 3],
        plan: LayerPlan<'m>,
    ) -> Attention<'m, O::Matrix> {
        let heads = self.architecture.heads;
        Attention { queries, keys, values, extents: plan.extents, heads, dropout: plan.dropouts[0] }
    }
}

/// Each embedding table, with every token's row in it.
fn lookups(embeddings: &Embeddings<Id>, packed: &Packed) -> [(Id, Vec<usize>); 3] {
    [
        (embeddings.words, packed.words.clone()),
        (embeddings.token_types, vec![0; packed.words.len()]),
        (embeddings.positions, packed.positions.clone()),
    ]
}
