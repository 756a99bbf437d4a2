//! What a run keeps on a GPU, and its linear layers, which attention and the other operations use.

use std::rc::Rc;

use half::bf16;

use super::activations::Activations;
use super::launch::product::{Epilogue, Products};
use super::parameters::{Parameters, Place};
use crate::backend::cuda::gpu::Gpu;
use crate::backend::cuda::memory::View;
use crate::backend::{Affine, Role, Tensor};
use crate::error::Result;

pub(super) struct CudaOps {
    pub gpu: Rc<Gpu>,
    products: Products,
    pub parameters: Parameters,
}

/// One linear layer, or several that share an input.
pub(super) struct Dense {
    weight: Place,
    bias: Option<Place>,
}

impl CudaOps {
    pub fn new(gpu: &Rc<Gpu>, products: Products, weights: &[&Tensor]) -> Result<Self> {
        let parameters = Parameters::new(gpu, weights)?;
        Ok(Self { gpu: Rc::clone(gpu), products, parameters })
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

    /// `epilogue(layer(x))`.
    pub fn forward(&self, layer: &Dense, x: &Activations, epilogue: Epilogue) -> Result<()> {
        let bias = layer.bias.as_ref().map(|bias| self.parameters.view(Role::Value, bias));
        let weight = self.parameters.operand(&layer.weight);
        self.products.forward(x.as_bf16()?, weight, Epilogue { bias, ..epilogue })
    }

    /// Adds to the layer's gradients, and takes that of `x` through `epilogue`.
    pub fn backward(
        &self,
        layer: &Dense,
        x: &Activations,
        gradient: View<bf16>,
        epilogue: Epilogue,
    ) -> Result<()> {
        let sum = |place| self.parameters.view(Role::Gradient, place);
        let (weight, bias) = (sum(&layer.weight), layer.bias.as_ref().map(sum));
        self.products.add_weight_gradient(gradient, x.as_bf16()?, weight, bias)?;
        self.products.input_gradient(gradient, self.parameters.operand(&layer.weight), epilogue)
    }
}
