//! Training's operations on a GPU. Only those that give numbers to the host wait for it.

use std::rc::Rc;

use half::bf16;

use super::activations::{Activations, download, upload};
use super::attention::Heads;
use super::launch::product::{Finish, Products};
use super::launch::{elementwise, norm, rows};
use super::parameters::{Parameters, Place};
use crate::backend::cuda::gpu::Gpu;
use crate::backend::cuda::memory::{Matrix, View};
use crate::backend::{AdamStep, Affine, Dropout, Id, Norm, Ops, Role, SelfAttention, Tensor};
use crate::error::Result;

pub(super) struct CudaOps {
    pub gpu: Rc<Gpu>,
    products: Products,
    parameters: Parameters,
}

/// One linear layer, or several that share an input.
pub(super) struct Dense {
    weight: Place,
    bias: Option<Place>,
}

impl CudaOps {
    pub fn new(gpu: &Rc<Gpu>, multiprocessors: usize, weights: &[&Tensor]) -> Result<Self> {
        let parameters = Parameters::new(gpu, weights)?;
        Ok(Self { gpu: Rc::clone(gpu), products: Products { multiprocessors }, parameters })
    }

    pub fn dense(&self, layers: &[Affine]) -> Dense {
        let biases: Option<Vec<_>> = layers.iter().map(|layer| layer.bias).collect();
        Dense {
            weight: self.parameters.joined(layers.iter().map(|layer| layer.weight)),
            bias: biases.map(|biases| self.parameters.joined(biases)),
        }
    }

    pub fn outputs(&self, layer: &Dense) -> usize {
        self.parameters.operand(&layer.weight).rows
    }

    /// `finish(layer(x))`.
    pub fn forward(&self, layer: &Dense, x: &Activations, finish: Finish) -> Result<()> {
        let bias = layer.bias.as_ref().map(|bias| self.parameters.view(Role::Value, bias));
        let weight = self.parameters.operand(&layer.weight);
        self.products.forward(x.narrow()?, weight, Finish { bias, ..finish })
    }

    /// Adds to the layer's gradients, and takes that of `x` through `finish`.
    pub fn backward(
        &self,
        layer: &Dense,
        x: &Activations,
        gradient: View<bf16>,
        finish: Finish,
    ) -> Result<()> {
        let sum = |place| self.parameters.view(Role::Gradient, place);
        let (weight, bias) = (sum(&layer.weight), layer.bias.as_ref().map(sum));
        self.products.to_weight(gradient, x.narrow()?, weight, bias)?;
        self.products.to_input(gradient, self.parameters.operand(&layer.weight), finish)
    }
}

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
        upload(&tensor, out.wide())?;
        Ok(out)
    }

    fn download(&self, matrix: &Activations) -> Result<Tensor> {
        download(matrix.wide(), matrix.columns)
    }

    fn zeros(&self, rows: usize, columns: usize) -> Result<Activations> {
        let out = Activations::new(&self.gpu, rows, columns)?;
        out.wide().clear()?;
        Ok(out)
    }

    fn zeros_like(&self, matrix: &Activations) -> Result<Activations> {
        self.zeros(matrix.rows, matrix.columns)
    }

    fn gather(&self, table: &Activations, rows: &[usize], scales: &[f32]) -> Result<Activations> {
        let together = scales.len();
        let out = Activations::new(&self.gpu, rows.len() / together, together * table.columns)?;
        rows::gather(table.wide(), rows, scales, out.wide(), false)?;
        Ok(out)
    }

    fn add_scattered(
        &self,
        table: &mut Activations,
        rows: &[usize],
        scales: &[f32],
        parts: &Activations,
    ) -> Result<()> {
        rows::scatter(table.wide_mut(), rows, scales, parts.wide())
    }

    fn look_up(&self, table: Id, rows: &[usize], sum: &mut Activations) -> Result<()> {
        rows::gather(self.parameters.one(Role::Value, table), rows, &[1.0], sum.wide_mut(), true)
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
            true => rows::add_column_sums(table.slice(0..1), gradient.wide()),
            false => rows::scatter(table, rows, &[1.0], gradient.wide()),
        }
    }

    fn tanh(&self, x: &mut Activations) -> Result<()> {
        elementwise::tanh(x.wide_mut())
    }

    fn tanh_backward(&self, gradient: &mut Activations, output: &Activations) -> Result<()> {
        elementwise::tanh_backward(gradient.wide_mut(), output.wide())
    }

    fn dropout(&self, x: &mut Activations, dropout: Dropout) -> Result<()> {
        elementwise::dropout(x.wide_mut(), dropout)
    }

    fn linear(&self, layer: Affine, x: &Activations) -> Result<Activations> {
        let layer = &self.dense(&[layer]);
        let out = Activations::new(&self.gpu, x.rows, self.outputs(layer))?;
        self.forward(layer, x, Finish::wide(out.wide()))?;
        Ok(out)
    }

    fn linear_backward(
        &mut self,
        layer: Affine,
        x: &Activations,
        gradient: &Activations,
        sum: &mut Activations,
    ) -> Result<()> {
        self.backward(&self.dense(&[layer]), x, gradient.narrow()?, Finish::adding(sum.wide_mut()))
    }

    fn expand(&self, layer: Affine, x: &Activations) -> Result<[Activations; 2]> {
        let layer = &self.dense(&[layer]);
        let room = || Matrix::scratch(&self.gpu, x.rows, self.outputs(layer));
        let (expanded, activated) = (room()?, room()?);
        let finish = Finish { activated: Some(activated.all()), ..Finish::narrow(expanded.all()) };
        self.forward(layer, x, finish)?;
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
        let (dropout, addend) = (Some(dropout), Some(residual.wide()));
        self.forward(
            &self.dense(&[layer]),
            x,
            Finish { dropout, addend, ..Finish::wide(out.wide()) },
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
        let gelu_input = gelu_input.map(Activations::narrow).transpose()?;
        let finish = Finish { gelu_input, ..Finish::narrow(out.all()) };
        self.backward(&self.dense(&[layer]), x, gradient.narrow()?, finish)?;
        Ok(Activations::operand(out))
    }

    fn norm(&self, norm: &Norm<Id>, epsilon: f32, x: &Activations) -> Result<Activations> {
        let values =
            self.parameters.view(Role::Value, &self.parameters.joined([norm.gain, norm.bias]));
        let out = Activations::new(&self.gpu, x.rows, x.columns)?;
        let narrow = norm::forward(x.wide(), values, epsilon, out.wide())?;
        Ok(out.with_narrow(narrow))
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
        norm::backward(x.wide(), norm, epsilon, gradient.wide_mut(), dropout)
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
