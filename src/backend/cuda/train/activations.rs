//! A matrix of one pass, in the precisions that its users need.

use std::cell::OnceCell;
use std::rc::Rc;

use half::bf16;

use super::launch::{elementwise, padded};
use crate::backend::Tensor;
use crate::backend::cuda::gpu::Gpu;
use crate::backend::cuda::memory::{Matrix, View};
use crate::error::Result;

/// Its rows are [`padded`] with zeros, which only those of logits need.
pub(super) struct Activations {
    pub rows: usize,
    pub columns: usize,
    /// Absent from an operand.
    in_f32: Option<Matrix<f32>>,
    /// Made when a product first needs it, unless the kernel that made `in_f32` wrote both.
    in_bf16: OnceCell<Matrix<bf16>>,
}

impl Activations {
    /// In f32, with no values yet.
    pub fn new(gpu: &Rc<Gpu>, rows: usize, columns: usize) -> Result<Self> {
        let in_f32 = Some(Matrix::scratch(gpu, rows, padded(columns))?);
        Ok(Self { rows, columns, in_f32, in_bf16: OnceCell::new() })
    }

    pub fn zeros(gpu: &Rc<Gpu>, rows: usize, columns: usize) -> Result<Self> {
        let zeros = Self::new(gpu, rows, columns)?;
        zeros.as_f32().clear()?;
        Ok(zeros)
    }

    /// In bf16 alone, which is all that a product or attention reads.
    pub fn operand(in_bf16: Matrix<bf16>) -> Self {
        let [rows, columns] = in_bf16.all().shape();
        Self { rows, columns, in_f32: None, in_bf16: in_bf16.into() }
    }

    /// `in_bf16` holds the same numbers.
    pub fn with_bf16(self, in_bf16: Matrix<bf16>) -> Self {
        Self { in_bf16: in_bf16.into(), ..self }
    }

    pub fn as_f32(&self) -> View<'_, f32> {
        self.in_f32.as_ref().expect("only products and attention take operands").all()
    }

    /// For writing, so the bf16 copy is dropped.
    pub fn as_f32_mut(&mut self) -> View<'_, f32> {
        self.in_bf16.take();
        self.as_f32()
    }

    pub fn as_bf16(&self) -> Result<View<'_, bf16>> {
        if let Some(in_bf16) = self.in_bf16.get() {
            return Ok(in_bf16.all());
        }
        let in_f32 = self.as_f32();
        let in_bf16 = Matrix::scratch(in_f32.gpu, in_f32.rows, in_f32.columns)?;
        elementwise::to_bf16(in_f32, in_bf16.all())?;
        Ok(self.in_bf16.get_or_init(|| in_bf16).all())
    }
}

/// Copies `tensor` to the padded rows of `to`.
pub(super) fn upload(tensor: &Tensor, to: View<f32>) -> Result<()> {
    if tensor.columns == to.columns {
        return to.upload(&tensor.values);
    }
    let mut values = vec![0.0; tensor.rows * to.columns];
    for (row, padded) in values.chunks_exact_mut(to.columns).enumerate() {
        padded[..tensor.columns].copy_from_slice(tensor.row(row));
    }
    to.upload(&values)
}

/// The first `columns` of each row.
pub(super) fn download(from: View<f32>, columns: usize) -> Result<Tensor> {
    let mut values = from.download()?;
    if columns < from.columns {
        values =
            values.chunks_exact(from.columns).flat_map(|row| &row[..columns]).copied().collect();
    }
    Ok(Tensor::new(from.rows, columns, values))
}
