//! A layer's attention, with one product for its queries, keys and values.

use super::activations::Activations;
use super::launch::attention::{self as launch, Problem, Projections};
use super::launch::product::Epilogue;
use super::launch::rows::scatter;
use super::linear::{CudaOps, Dense};
use crate::backend::cuda::memory::Matrix;
use crate::backend::{Layer, Linear, SelfAttention};
use crate::error::Result;

type Block<'a> = SelfAttention<'a, Activations>;

pub(super) struct Heads {
    inputs: Projections,
    statistics: Matrix<[f32; 2]>,
}

impl Heads {
    pub fn forward(ops: &CudaOps, block: &Block) -> Result<(Activations, Self)> {
        let (inputs, attending) = (allocate_projections(ops, block)?, block.attending());
        let (query_layer, joined) = layers(ops, block);
        if let Some((layer, queries)) = query_layer.zip(inputs.queries.as_ref()) {
            ops.forward(&layer, attending, Epilogue::to_bf16(queries.all()))?;
        }
        ops.forward(&joined, block.input, Epilogue::to_bf16(inputs.joined.all()))?;

        let heads =
            Self { inputs, statistics: Matrix::scratch(&ops.gpu, attending.rows, block.heads)? };
        let context =
            Activations::operand(Matrix::scratch(&ops.gpu, attending.rows, attending.columns)?);
        launch::forward(&heads.problem(block, &context)?)?;
        Ok((context, heads))
    }

    /// As [`Ops::attention_backward`](crate::backend::Ops::attention_backward).
    pub fn backward(
        self,
        ops: &CudaOps,
        block: &Block,
        context: &Activations,
        gradient: &Activations,
        mut sum: Activations,
    ) -> Result<Activations> {
        let (gradients, (query_layer, joined)) =
            (allocate_projections(ops, block)?, layers(ops, block));
        launch::backward(&self.problem(block, context)?, gradient.as_bf16()?, &gradients)?;
        if let (Some(layer), Some(queries), Some((rows, kept))) =
            (query_layer, &gradients.queries, block.kept)
        {
            ops.backward(&layer, kept, queries.all(), Epilogue::adding(sum.as_f32_mut()))?;
            let zeros = Activations::zeros(&ops.gpu, block.input.rows, block.input.columns)?;
            let kept = std::mem::replace(&mut sum, zeros);
            scatter(sum.as_f32_mut(), rows, &[1.0], kept.as_f32())?;
        }
        ops.backward(
            &joined,
            block.input,
            gradients.joined.all(),
            Epilogue::adding(sum.as_f32_mut()),
        )?;
        Ok(sum)
    }

    fn problem<'a>(&'a self, block: &Block<'a>, context: &'a Activations) -> Result<Problem<'a>> {
        Ok(Problem {
            inputs: &self.inputs,
            context: context.as_bf16()?,
            statistics: self.statistics.all(),
            extents: block.extents,
            dropout: block.dropout,
        })
    }
}

/// The layers that give each part of the [`Projections`].
fn layers(ops: &CudaOps, block: &Block) -> (Option<Dense>, Dense) {
    let Layer { query, key, value, .. } = block.layer;
    let all = [query, key, value].map(Linear::affine);
    match block.kept {
        Some(_) => (Some(ops.dense(&all[..1])), ops.dense(&all[1..])),
        None => (None, ops.dense(&all)),
    }
}

fn allocate_projections(ops: &CudaOps, block: &Block) -> Result<Projections> {
    let Activations { rows, columns, .. } = *block.input;
    let queries = block.kept.map(|(_, kept)| Matrix::scratch(&ops.gpu, kept.rows, columns));
    let parts = if queries.is_some() { 2 } else { 3 };
    Ok(Projections {
        queries: queries.transpose()?,
        joined: Matrix::scratch(&ops.gpu, rows, parts * columns)?,
    })
}
