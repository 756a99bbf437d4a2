//! Training's operations on a GPU. Only those that give numbers to the host wait for it.

use super::activations::{Activations, download, upload};
use super::attention::Heads;
use super::launch::product::Epilogue;
use super::launch::{elementwise, norm, rows};
use super::linear::CudaOps;
use crate::backend::cuda::memory::Matrix;
use crate::backend::{AdamStep, Affine, Dropout, Id, Norm, Ops, Role, SelfAttention, Tensor};
use crate::error::Result;

impl Ops for CudaOps {
    type Matrix = Activations;
    type Heads = Heads;

    /// A step of 16 bags of 6 sentences is one pass, even at 128 tokens each.
    const PASS_TOKENS: usize = 12_288;

    fn read(&self, role: Role, id: Id) -> Result<Tensor> {
        self.parameters.read(role, id)
    }

    fn write(&mut self, role: Role, id: Id, tensor: Tensor) -> Result<()> {
        self.parameters.write(role, id, &tensor)
    }

    fn gradient_norm(&self) -> Result<f64> {
        self.parameters.gradient_norm()
    }

    fn adamw(&mut self, steps: &[AdamStep]) -> Result<()> {
        self.parameters.adamw(steps)
    }

    fn upload(&self, tensor: Tensor) -> Result<Activations> {
        let out = Activations::new(&self.gpu, tensor.rows, tensor.columns)?;
        upload(&tensor, out.as_f32())?;
        Ok(out)
    }

    fn download(&self, matrix: &Activations) -> Result<Tensor> {
        download(matrix.as_f32(), matrix.columns)
    }

    fn zeros(&self, rows: usize, columns: usize) -> Result<Activations> {
        Activations::zeros(&self.gpu, rows, columns)
    }

    fn zeros_like(&self, matrix: &Activations) -> Result<Activations> {
        self.zeros(matrix.rows, matrix.columns)
    }

    fn gather(&self, table: &Activations, rows: &[usize], scales: &[f32]) -> Result<Activations> {
        let together = scales.len();
        let out = Activations::new(&self.gpu, rows.len() / together, together * table.columns)?;
        rows::gather(table.as_f32(), rows, scales, out.as_f32(), false)?;
        Ok(out)
    }

    fn add_scattered(
        &self,
        table: &mut Activations,
        rows: &[usize],
        scales: &[f32],
        parts: &Activations,
    ) -> Result<()> {
        rows::scatter(table.as_f32_mut(), rows, scales, parts.as_f32())
    }

    fn look_up(&self, table: Id, rows: &[usize], sum: &mut Activations) -> Result<()> {
        rows::gather(self.parameters.one(Role::Value, table), rows, &[1.0], sum.as_f32_mut(), true)
    }

    fn look_up_backward(
        &mut self,
        table: Id,
        rows: &[usize],
        gradient: &Activations,
    ) -> Result<()> {
        let table = self.parameters.one(Role::Gradient, table);
        // Scattering adds a row's parts one after another, and a token type has every token.
        match rows.iter().all(|&row| row == 0) {
            true => rows::add_column_sums(table.slice(0..1), gradient.as_f32()),
            false => rows::scatter(table, rows, &[1.0], gradient.as_f32()),
        }
    }

    fn tanh(&self, x: &mut Activations) -> Result<()> {
        elementwise::tanh(x.as_f32_mut())
    }

    fn tanh_backward(&self, gradient: &mut Activations, output: &Activations) -> Result<()> {
        elementwise::tanh_backward(gradient.as_f32_mut(), output.as_f32())
    }

    fn dropout(&self, x: &mut Activations, dropout: Dropout) -> Result<()> {
        elementwise::dropout(x.as_f32_mut(), dropout)
    }

    fn linear(&self, layer: Affine, x: &Activations) -> Result<Activations> {
        let layer = &self.dense(&[layer]);
        let out = Activations::new(&self.gpu, x.rows, self.outputs(layer))?;
        self.forward(layer, x, Epilogue::to_f32(out.as_f32()))?;
        Ok(out)
    }

    fn linear_backward(
        &mut self,
        layer: Affine,
        x: &Activations,
        gradient: &Activations,
        sum: &mut Activations,
    ) -> Result<()> {
        self.backward(
            &self.dense(&[layer]),
            x,
            gradient.as_bf16()?,
            Epilogue::adding(sum.as_f32_mut()),
        )
    }

    fn expand(&self, layer: Affine, x: &Activations) -> Result<[Activations; 2]> {
        let layer = &self.dense(&[layer]);
        let allocate = || Matrix::scratch(&self.gpu, x.rows, self.outputs(layer));
        let (expanded, activated) = (allocate()?, allocate()?);
        let epilogue =
            Epilogue { activated: Some(activated.all()), ..Epilogue::to_bf16(expanded.all()) };
        self.forward(layer, x, epilogue)?;
        Ok([expanded, activated].map(Activations::operand))
    }

    fn linear_residual(
        &self,
        layer: Affine,
        x: &Activations,
        dropout: Dropout,
        residual: &Activations,
    ) -> Result<Activations> {
        let out = Activations::new(&self.gpu, residual.rows, residual.columns)?;
        let (dropout, addend) = (Some(dropout), Some(residual.as_f32()));
        self.forward(
            &self.dense(&[layer]),
            x,
            Epilogue { dropout, addend, ..Epilogue::to_f32(out.as_f32()) },
        )?;
        Ok(out)
    }

    fn linear_residual_backward(
        &mut self,
        layer: Affine,
        x: &Activations,
        gradient: &Activations,
        gelu_input: Option<&Activations>,
    ) -> Result<Activations> {
        let out = Matrix::scratch(&self.gpu, x.rows, x.columns)?;
        let gelu_input = gelu_input.map(Activations::as_bf16).transpose()?;
        let epilogue = Epilogue { gelu_input, ..Epilogue::to_bf16(out.all()) };
        self.backward(&self.dense(&[layer]), x, gradient.as_bf16()?, epilogue)?;
        Ok(Activations::operand(out))
    }

    fn norm(&self, norm: &Norm<Id>, epsilon: f32, x: &Activations) -> Result<Activations> {
        let values =
            self.parameters.view(Role::Value, &self.parameters.joined([norm.gain, norm.bias]));
        let out = Activations::new(&self.gpu, x.rows, x.columns)?;
        let in_bf16 = norm::forward(x.as_f32(), values, epsilon, out.as_f32())?;
        Ok(out.with_bf16(in_bf16))
    }

    fn norm_backward(
        &mut self,
        norm: &Norm<Id>,
        epsilon: f32,
        x: Activations,
        gradient: &mut Activations,
        dropout: Dropout,
    ) -> Result<Activations> {
        let place = &self.parameters.joined([norm.gain, norm.bias]);
        let norm = [Role::Value, Role::Gradient].map(|role| self.parameters.view(role, place));
        norm::backward(x.as_f32(), norm, epsilon, gradient.as_f32_mut(), dropout)
            .map(Activations::operand)
    }

    fn attention(&self, block: &SelfAttention<Activations>) -> Result<(Activations, Heads)> {
        Heads::forward(self, block)
    }

    fn attention_backward(
        &mut self,
        block: &SelfAttention<Activations>,
        (context, heads): (Activations, Heads),
        gradient: &Activations,
        residual: Activations,
    ) -> Result<Activations> {
        heads.backward(self, block, &context, gradient, residual)
    }
}
