//! The operations that training is written over.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::batch::Extent;
use super::weights::{Layer, Linear, Norm, Tensor};
use crate::error::Result;

/// A parameter's position in the list that an [`Ops`] was loaded with.
pub(crate) type Id = usize;

/// One of the tensors that training keeps for each parameter.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Value,
    Gradient,
    FirstMoment,
    SecondMoment,
}

/// A network's parameters on one device, and operations on matrices there. Each operation is as
/// much as a GPU does in one pass over memory. Shapes are the caller's to get right.
///
/// A `gradient` is that of the loss with respect to the operation's output. A backward operation
/// adds to the gradients of the parameters that it names, so one may be used many times in a step.
///
/// An *operand* is a matrix that may be kept in 16 bits alone. It can be the `x` or the `gradient`
/// of a product or of attention, and nothing else.
pub(crate) trait Ops {
    type Matrix;
    /// What attention keeps for its backward pass.
    type Heads;

    /// About how many tokens go forward and backward together.
    const PASS_TOKENS: usize;

    fn read(&self, role: Role, id: Id) -> Result<Tensor>;
    fn write(&mut self, role: Role, id: Id, tensor: Tensor) -> Result<()>;
    /// The length of all gradients together.
    fn gradient_norm(&self) -> Result<f64>;
    /// Updates each parameter and its moments by its own step, and leaves its gradient at zero.
    fn adamw(&mut self, steps: &[AdamStep]) -> Result<()>;

    fn upload(&self, tensor: Tensor) -> Result<Self::Matrix>;
    fn download(&self, matrix: &Self::Matrix) -> Result<Tensor>;
    fn zeros(&self, rows: usize, columns: usize) -> Result<Self::Matrix>;
    fn zeros_like(&self, matrix: &Self::Matrix) -> Result<Self::Matrix>;

    /// Each output row is the next `scales.len()` of `rows` side by side, each times its scale.
    /// There are one or two scales.
    fn gather(&self, table: &Self::Matrix, rows: &[usize], scales: &[f32]) -> Result<Self::Matrix>;
    /// The transpose of [`gather`](Self::gather).
    fn add_scattered(
        &self,
        table: &mut Self::Matrix,
        rows: &[usize],
        scales: &[f32],
        parts: &Self::Matrix,
    ) -> Result<()>;
    /// Adds one of the `rows` of a parameter to each row of `sum`.
    fn look_up(&self, table: Id, rows: &[usize], sum: &mut Self::Matrix) -> Result<()>;
    fn look_up_backward(
        &mut self,
        table: Id,
        rows: &[usize],
        gradient: &Self::Matrix,
    ) -> Result<()>;

    fn tanh(&self, x: &mut Self::Matrix) -> Result<()>;
    fn tanh_backward(&self, gradient: &mut Self::Matrix, output: &Self::Matrix) -> Result<()>;
    /// Its own backward pass.
    fn dropout(&self, x: &mut Self::Matrix, dropout: Dropout) -> Result<()>;

    /// `x · weightᵀ + bias`.
    fn linear(&self, layer: Affine, x: &Self::Matrix) -> Result<Self::Matrix>;
    /// Adds the gradient of `x` to `sum`.
    fn linear_backward(
        &mut self,
        layer: Affine,
        x: &Self::Matrix,
        gradient: &Self::Matrix,
        sum: &mut Self::Matrix,
    ) -> Result<()>;
    /// `layer(x)` and its GELU, as operands.
    fn expand(&self, layer: Affine, x: &Self::Matrix) -> Result<[Self::Matrix; 2]>;
    /// `residual + dropout(layer(x))`.
    fn linear_residual(
        &self,
        layer: Affine,
        x: &Self::Matrix,
        dropout: Dropout,
        residual: &Self::Matrix,
    ) -> Result<Self::Matrix>;
    /// From the gradient of `layer(x)` to an operand: that of `x`, or of the `gelu_input` that `x`
    /// was made from.
    fn linear_residual_backward(
        &mut self,
        layer: Affine,
        x: &Self::Matrix,
        gradient: &Self::Matrix,
        gelu_input: Option<&Self::Matrix>,
    ) -> Result<Self::Matrix>;

    fn norm(&self, norm: &Norm<Id>, epsilon: f32, x: &Self::Matrix) -> Result<Self::Matrix>;
    /// Turns `gradient` into that of `x`, and gives a copy that has passed `dropout`, as an operand.
    fn norm_backward(
        &mut self,
        norm: &Norm<Id>,
        epsilon: f32,
        x: Self::Matrix,
        gradient: &mut Self::Matrix,
        dropout: Dropout,
    ) -> Result<Self::Matrix>;

    /// The heads' outputs side by side, as an operand.
    fn attention(&self, block: &SelfAttention<Self::Matrix>)
    -> Result<(Self::Matrix, Self::Heads)>;
    /// Gives the gradient of the block's input. `residual` is what has reached it by other paths,
    /// for the rows that attend.
    fn attention_backward(
        &mut self,
        block: &SelfAttention<Self::Matrix>,
        forward: (Self::Matrix, Self::Heads),
        gradient: &Self::Matrix,
        residual: Self::Matrix,
    ) -> Result<Self::Matrix>;
}

/// A linear layer whose bias may be left out.
#[derive(Clone, Copy)]
pub(crate) struct Affine {
    pub weight: Id,
    pub bias: Option<Id>,
}

impl Linear<Id> {
    pub fn affine(&self) -> Affine {
        Affine { weight: self.weight, bias: Some(self.bias) }
    }

    pub fn without_bias(&self) -> Affine {
        Affine { weight: self.weight, bias: None }
    }
}

/// A layer's queries, keys and values, and the attention between them.
pub(crate) struct SelfAttention<'a, M> {
    pub layer: &'a Layer<Id>,
    pub input: &'a M,
    /// The rows of `input` that attend and a copy of them, if not all do.
    pub kept: Option<(&'a [usize], &'a M)>,
    pub extents: &'a [Extent],
    pub heads: usize,
    /// Applied to the attention weights.
    pub dropout: Dropout,
}

impl<M> SelfAttention<'_, M> {
    pub fn attending(&self) -> &M {
        self.kept.map_or(self.input, |(_, kept)| kept)
    }
}

/// The numbers of one AdamW update.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AdamStep {
    pub rate: f32,
    pub decay: f32,
    pub betas: [f32; 2],
    /// `1 - βᵗ` for each moment.
    pub corrections: [f32; 2],
    pub epsilon: f32,
    /// What clipping scales the gradient by.
    pub clip: f32,
}

impl AdamStep {
    /// What decay leaves of a value, and what scales the first moment and the root of the second.
    #[inline(always)]
    pub fn factors(self) -> [f32; 3] {
        let Self { rate, decay, corrections, .. } = self;
        [1.0 - rate * decay, rate / corrections[0], corrections[1].sqrt().recip()]
    }
}

/// The inputs of multi-head attention, one row for each token.
pub(crate) struct Attention<'a, M> {
    pub queries: &'a M,
    pub keys: &'a M,
    pub values: &'a M,
    pub extents: &'a [Extent],
    pub heads: usize,
    /// Applied to the attention weights.
    pub dropout: Dropout,
}

/// A dropout mask. It is a function of the seed and the element's number, so the backward pass
/// stores nothing, and threads cannot change it. `kernels/train/dropout.cuh` makes the same masks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    pub rate: f32,
    pub seed: u64,
}

impl Dropout {
    pub const NONE: Self = Self { rate: 0.0, seed: 0 };

    /// An independent mask at the same rate.
    pub fn stream(self, number: usize) -> Self {
        Self { seed: xxh3_64_with_seed(&(number as u64).to_le_bytes(), self.seed), ..self }
    }

    /// 0 for a dropped element, `1 / (1 - rate)` for a kept one.
    #[inline(always)]
    pub fn factor(self, element: u32) -> f32 {
        // Multiplies and shifts of 32 bits, so that it vectorises.
        let mut bits = element.wrapping_add(self.seed as u32).wrapping_mul(0x9E37_79B1);
        bits = (bits ^ (bits >> 16) ^ (self.seed >> 32) as u32).wrapping_mul(0x85EB_CA6B);
        bits = (bits ^ (bits >> 13)).wrapping_mul(0xC2B2_AE35);
        let uniform = (bits >> 8) as i32 as f32 / (1 << 24) as f32;
        if uniform < self.rate { 0.0 } else { 1.0 / (1.0 - self.rate) }
    }
}
