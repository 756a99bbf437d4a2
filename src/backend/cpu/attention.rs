//! Self-attention within each sentence of a packed batch.

use std::ops::Range;

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_tensor::prelude::*;
use rten_vecmath::Softmax;

use super::elementwise::drop_out;
use super::matmul::{product, view};
use crate::backend::{Attention, Extent, Tensor};

/// One head of one sentence.
struct Task<'a> {
    attention: &'a Attention<'a, Tensor>,
    extent: &'a Extent,
    columns: Range<usize>,
    /// Gives it a dropout mask of its own.
    number: usize,
}

impl<'a> Task<'a> {
    fn all(attention: &'a Attention<'a, Tensor>) -> Vec<Self> {
        let (heads, width) = (attention.heads, attention.queries.columns / attention.heads);
        let task = |number: usize| Self {
            attention,
            extent: &attention.extents[number / heads],
            columns: number % heads * width..(number % heads + 1) * width,
            number,
        };
        (0..attention.extents.len() * heads).map(task).collect()
    }

    fn part(&self, tensor: &'a Tensor, rows: &Range<usize>) -> Matrix<'a> {
        view(tensor).slice((rows.clone(), self.columns.clone()))
    }

    fn put(&self, tensor: &mut Tensor, rows: &Range<usize>, part: &Tensor) {
        for (row, values) in rows.clone().zip(part.values.chunks_exact(part.columns)) {
            tensor.values[row * tensor.columns..][self.columns.clone()].copy_from_slice(values);
        }
    }

    fn queries(&self) -> Matrix<'a> {
        self.part(self.attention.queries, &self.extent.queries)
    }

    fn keys(&self) -> Matrix<'a> {
        self.part(self.attention.keys, &self.extent.keys)
    }

    fn values(&self) -> Matrix<'a> {
        self.part(self.attention.values, &self.extent.keys)
    }

    fn scale(&self) -> f32 {
        (self.columns.len() as f32).sqrt().recip()
    }

    fn probabilities(&self) -> Tensor {
        let mut scores = product(self.queries(), self.keys().transposed(), self.scale(), None);
        for row in scores.values.chunks_exact_mut(scores.columns) {
            Softmax::new_mut(row).dispatch();
        }
        scores
    }

    fn dropped(&self, mut weights: Tensor) -> Tensor {
        drop_out(&mut weights.values, 0, self.attention.dropout.stream(self.number));
        weights
    }

    fn forward(&self) -> Tensor {
        product(view(&self.dropped(self.probabilities())), self.values(), 1.0, None)
    }
}

pub(super) fn attend(attention: &Attention<Tensor>) -> Tensor {
    let tasks = Task::all(attention);
    let parts: Vec<_> = tasks.par_iter().map(Task::forward).collect();
    let mut out = Tensor::zeros(attention.queries.rows, attention.queries.columns);
    for (task, part) in tasks.iter().zip(&parts) {
        task.put(&mut out, &task.extent.queries, part);
    }
    out
}
