//! Training's operations on the CPU. Work is split into fixed blocks and summed in their order, so
//! the result is the same on any number of threads.

mod adamw;

use rayon::prelude::*;

use super::elementwise::{self, BLOCK, add_scaled, scatter};
use super::matmul::{add_product, biased_product, product, view};
use super::{attention, norm};
use crate::backend::{
    AdamStep, Affine, Attention, Dropout, Id, Norm, Ops, Role, SelfAttention, Tensor,
};
use crate::error::Result;

pub(crate) struct CpuOps {
    /// By [`Id`], and then by [`Role`].
    parameters: Vec<[Tensor; 4]>,
}

impl CpuOps {
    pub fn new(weights: &[&Tensor]) -> Self {
        let roles = |value: &Tensor| {
            let zeros = || Tensor::zeros(value.rows, value.columns);
            [value.clone(), zeros(), zeros(), zeros()]
        };
        Self { parameters: weights.iter().copied().map(roles).collect() }
    }

    fn value(&self, id: Id) -> &Tensor {
        &self.parameters[id][Role::Value as usize]
    }

    fn gradient(&mut self, id: Id) -> &mut Tensor {
        &mut self.parameters[id][Role::Gradient as usize]
    }

    fn bias_backward(&mut self, bias: Id, gradient: &Tensor) {
        for row in gradient.values.chunks_exact(gradient.columns) {
            add_scaled(&mut self.gradient(bias).values, row, 1.0);
        }
    }
}

impl Ops for CpuOps {
    type Matrix = Tensor;
    /// The queries, the keys and the values.
    type Heads = [Tensor; 3];

    const PASS_TOKENS: usize = 1024;

    fn read(&self, role: Role, id: Id) -> Result<Tensor> {
        Ok(self.parameters[id][role as usize].clone())
    }

    fn write(&mut self, role: Role, id: Id, tensor: Tensor) -> Result<()> {
        self.parameters[id][role as usize] = tensor;
        Ok(())
    }

    fn gradient_norm(&self) -> Result<f64> {
        let gradients = self.parameters.iter().map(|roles| &roles[Role::Gradient as usize]);
        Ok(gradients.map(adamw::sum_of_squares).sum::<f64>().sqrt())
    }

    fn adamw(&mut self, steps: &[AdamStep]) -> Result<()> {
        self.parameters.iter_mut().zip(steps).for_each(|(roles, &step)| adamw::update(roles, step));
        Ok(())
    }

    fn upload(&self, tensor: Tensor) -> Result<Tensor> {
        Ok(tensor)
    }

    fn download(&self, matrix: &Tensor) -> Result<Tensor> {
        Ok(matrix.clone())
    }

    fn zeros(&self, rows: usize, columns: usize) -> Result<Tensor> {
        Ok(Tensor::zeros(rows, columns))
    }

    fn zeros_like(&self, matrix: &Tensor) -> Result<Tensor> {
        self.zeros(matrix.rows, matrix.columns)
    }

    fn gather(&self, table: &Tensor, rows: &[usize], scales: &[f32]) -> Result<Tensor> {
        Ok(elementwise::gather(table, rows, scales))
    }

    fn add_scattered(
        &self,
        table: &mut Tensor,
        rows: &[usize],
        scales: &[f32],
        parts: &Tensor,
    ) -> Result<()> {
        scatter(table, rows, scales, parts);
        Ok(())
    }

    fn look_up(&self, table: Id, rows: &[usize], sum: &mut Tensor) -> Result<()> {
        add(sum, &elementwise::gather(self.value(table), rows, &[1.0]));
        Ok(())
    }

    fn look_up_backward(&mut self, table: Id, rows: &[usize], gradient: &Tensor) -> Result<()> {
        scatter(self.gradient(table), rows, &[1.0], gradient);
        Ok(())
    }

    fn tanh(&self, x: &mut Tensor) -> Result<()> {
        elementwise::tanh(&mut x.values);
        Ok(())
    }

    fn tanh_backward(&self, gradient: &mut Tensor, output: &Tensor) -> Result<()> {
        in_blocks(gradient, output, |gradient, output| {
            gradient.iter_mut().zip(output).for_each(|(gradient, y)| *gradient *= 1.0 - y * y);
        });
        Ok(())
    }

    fn dropout(&self, x: &mut Tensor, dropout: Dropout) -> Result<()> {
        let blocks = x.values.par_chunks_mut(BLOCK).enumerate();
        blocks.for_each(|(number, block)| elementwise::drop_out(block, number * BLOCK, dropout));
        Ok(())
    }

    fn linear(&self, layer: Affine, x: &Tensor) -> Result<Tensor> {
        let (x, weight) = (view(x), view(self.value(layer.weight)).transposed());
        Ok(match layer.bias {
            Some(bias) => biased_product(x, weight, &self.value(bias).values),
            None => product(x, weight, 1.0),
        })
    }

    fn linear_backward(
        &mut self,
        layer: Affine,
        x: &Tensor,
        gradient: &Tensor,
        sum: &mut Tensor,
    ) -> Result<()> {
        if let Some(bias) = layer.bias {
            self.bias_backward(bias, gradient);
        }
        add_product(&mut self.gradient(layer.weight).values, view(gradient).transposed(), view(x));
        add_product(&mut sum.values, view(gradient), view(self.value(layer.weight)));
        Ok(())
    }

    fn expand(&self, layer: Affine, x: &Tensor) -> Result<[Tensor; 2]> {
        let expanded = self.linear(layer, x)?;
        let mut activated = expanded.clone();
        elementwise::gelu(&mut activated.values);
        Ok([expanded, activated])
    }

    fn linear_residual(
        &self,
        layer: Affine,
        x: &Tensor,
        dropout: Dropout,
        residual: &Tensor,
    ) -> Result<Tensor> {
        let mut sum = self.linear(layer, x)?;
        self.dropout(&mut sum, dropout)?;
        add(&mut sum, residual);
        Ok(sum)
    }

    fn linear_residual_backward(
        &mut self,
        layer: Affine,
        x: &Tensor,
        gradient: &Tensor,
        gelu_input: Option<&Tensor>,
    ) -> Result<Tensor> {
        let mut inner = self.zeros_like(x)?;
        self.linear_backward(layer, x, gradient, &mut inner)?;
        if let Some(input) = gelu_input {
            elementwise::gelu_backward(&mut inner.values, &input.values);
        }
        Ok(inner)
    }

    fn norm(&self, norm: &Norm<Id>, epsilon: f32, x: &Tensor) -> Result<Tensor> {
        let mut out = x.clone();
        norm::layer_norm(&mut out, self.value(norm.gain), self.value(norm.bias), epsilon);
        Ok(out)
    }

    fn norm_backward(
        &mut self,
        norm: &Norm<Id>,
        epsilon: f32,
        x: Tensor,
        gradient: &mut Tensor,
        dropout: Dropout,
    ) -> Result<Tensor> {
        self.bias_backward(norm.bias, gradient);
        let [gain, gain_gradient, ..] = &mut self.parameters[norm.gain];
        norm::layer_norm_backward(gradient, gain_gradient, x, gain, epsilon);
        let mut branch = gradient.clone();
        self.dropout(&mut branch, dropout)?;
        Ok(branch)
    }

    fn attention(&self, block: &SelfAttention<Tensor>) -> Result<(Tensor, Self::Heads)> {
        let heads = [
            self.linear(block.layer.query.affine(), block.attending())?,
            self.linear(block.layer.key.affine(), block.input)?,
            self.linear(block.layer.value.affine(), block.input)?,
        ];
        Ok((attention::attend(&between(block, &heads)), heads))
    }

    fn attention_backward(
        &mut self,
        block: &SelfAttention<Tensor>,
        (_, heads): (Tensor, Self::Heads),
        gradient: &Tensor,
        mut sum: Tensor,
    ) -> Result<Tensor> {
        let [queries, keys, values] = attention::attend_backward(&between(block, &heads), gradient);
        self.linear_backward(block.layer.query.affine(), block.attending(), &queries, &mut sum)?;
        if let Some((rows, _)) = block.kept {
            let kept = std::mem::replace(&mut sum, self.zeros_like(block.input)?);
            scatter(&mut sum, rows, &[1.0], &kept);
        }
        self.linear_backward(block.layer.key.affine(), block.input, &keys, &mut sum)?;
        self.linear_backward(block.layer.value.affine(), block.input, &values, &mut sum)?;
        Ok(sum)
    }
}

fn between<'a>(
    &SelfAttention { extents, heads, dropout, .. }: &SelfAttention<'a, Tensor>,
    [queries, keys, values]: &'a [Tensor; 3],
) -> Attention<'a, Tensor> {
    Attention { queries, keys, values, extents, heads, dropout }
}

fn in_blocks(target: &mut Tensor, source: &Tensor, work: impl Fn(&mut [f32], &[f32]) + Sync) {
    let blocks = target.values.par_chunks_mut(BLOCK).zip_eq(source.values.par_chunks(BLOCK));
    blocks.for_each(|(target, source)| work(target, source));
}

fn add(sum: &mut Tensor, term: &Tensor) {
    in_blocks(sum, term, |sum, term| add_scaled(sum, term, 1.0));
}
