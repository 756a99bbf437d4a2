//! Matrix products. Every dot product is summed in one order, whatever the shape and the threads.

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions, PackedBMatrix,
};
use rten_tensor::{Matrix, MatrixLayout};

use super::elementwise::add_scaled;
use crate::backend::{Linear, Tensor};

/// `values` as rows of `columns`.
pub(crate) fn matrix(values: &[f32], columns: usize) -> Matrix<'_> {
    Matrix::from_data([values.len() / columns, columns], values)
}

pub(crate) fn view(tensor: &Tensor) -> Matrix<'_> {
    matrix(&tensor.values, tensor.columns)
}

/// `scale · a · b`.
pub(crate) fn product(a: Matrix, b: Matrix, scale: f32) -> Tensor {
    ordinary(a, b, |b| multiply(a, b, scale))
}

/// `a · b + bias`.
pub(crate) fn biased_product(a: Matrix, b: Matrix, bias: &[f32]) -> Tensor {
    ordinary(a, b, |b| biased(a, b, bias))
}

/// `out += a · b`.
pub(crate) fn add_product(out: &mut [f32], a: Matrix, b: Matrix) {
    ordinary(a, b, |b| accumulate(out, a, b));
}

/// A linear layer whose weights are laid out once for the processor's product kernel.
pub(crate) struct Projection {
    weight: PackedBMatrix<f32>,
    pub bias: Vec<f32>,
}

impl Projection {
    pub fn apply_to(&self, x: Matrix) -> Tensor {
        biased(x, GemmInputB::Packed(&self.weight), &self.bias)
    }

    pub fn apply_without_bias(&self, x: Matrix) -> Tensor {
        multiply(x, GemmInputB::Packed(&self.weight), 1.0)
    }

    pub fn new(Linear { weight, bias }: Linear<Tensor>) -> Self {
        Self { weight: executor().prepack_b(view(&weight).transposed()), bias: bias.values }
    }

    pub fn apply(&self, x: &Tensor) -> Tensor {
        self.apply_to(view(x))
    }

    /// `residual + self(x)`.
    pub fn add_to(&self, mut residual: Tensor, x: &Tensor) -> Tensor {
        for row in residual.values.chunks_exact_mut(self.bias.len()) {
            add_scaled(row, &self.bias, 1.0);
        }
        accumulate(&mut residual.values, view(x), GemmInputB::Packed(&self.weight));
        residual
    }
}

fn executor() -> GemmExecutor {
    GemmExecutor::new()
}

/// Keeps a one-row `a` off the crate's vector path, which sums in another order.
fn ordinary<T>(a: Matrix, b: Matrix, run: impl FnOnce(GemmInputB<f32>) -> T) -> T {
    if a.rows() == 1 {
        run(GemmInputB::Packed(&executor().prepack_b(b)))
    } else {
        run(GemmInputB::Unpacked(b))
    }
}

#[allow(unsafe_code)]
fn multiply(a: Matrix, b: GemmInputB<f32>, alpha: f32) -> Tensor {
    let (rows, columns) = (a.rows(), b.cols());
    let mut values = Vec::with_capacity(rows * columns);
    let options = GemmUninitOptions { alpha, ..Default::default() };
    let out = &mut values.spare_capacity_mut()[..rows * columns];
    let written = executor()
        .gemm_uninit(out, GemmInputA::Unpacked(a), b, options)
        .expect("shapes agree")
        .len();
    // SAFETY: the product returned that many elements as initialised.
    unsafe { values.set_len(written) };
    Tensor::new(rows, columns, values)
}

/// The sums start from the bias. The crate would add it an element at a time, for 3% more.
fn biased(a: Matrix, b: GemmInputB<f32>, bias: &[f32]) -> Tensor {
    let mut values = bias.repeat(a.rows());
    accumulate(&mut values, a, b);
    Tensor::new(a.rows(), bias.len(), values)
}

fn accumulate(out: &mut [f32], a: Matrix, b: GemmInputB<f32>) {
    let options = GemmOptions { beta: 1.0, ..Default::default() };
    executor().gemm(out, GemmInputA::Unpacked(a), b, options).expect("shapes agree");
}
