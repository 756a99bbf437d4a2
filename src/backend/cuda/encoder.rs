//! BERT's forward pass over packed tokens: fp16 weights and activations, f32 sums.

use std::rc::Rc;

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::family::Family;
use super::gpu::Gpu;
use super::launch::Dense;
use super::launch::encoder as launch;
use super::launch::gemm::{Epilogue, Products};
use super::memory::{Matrix, View};
use super::tables::{TableLayout, Tables};
use crate::backend::{
    EncoderSpec, EncoderWeights, Keep, Layer, Linear, MAX_TOKEN_TYPES, Norm, Sentence, Tensor,
};
use crate::error::{Result, error};

pub(crate) struct CudaEncoder {
    gpu: Rc<Gpu>,
    spec: EncoderSpec,
    pub products: Products,
    words: Matrix<f16>,
    /// For each position in turn, its sum with each of [`MAX_TOKEN_TYPES`] token types.
    positions: Matrix<f16>,
    norm: Norm<Matrix<f32>>,
    layers: Vec<CudaLayer>,
}

struct CudaLayer {
    /// The query, key and value layers stacked, so that one product gives all three.
    qkv: Dense<f16>,
    attention_out: Dense<f16>,
    attention_norm: Norm<Matrix<f32>>,
    expand: Dense<f16>,
    contract: Dense<f16>,
    output_norm: Norm<Matrix<f32>>,
}

impl CudaEncoder {
    pub fn load(
        gpu: &Rc<Gpu>,
        family: Family,
        spec: EncoderSpec,
        EncoderWeights { embeddings, layers }: &EncoderWeights<Tensor>,
    ) -> Result<Self> {
        let hidden = spec.hidden;
        let types = &embeddings.token_types.values;
        let types = &types[..types.len().min(MAX_TOKEN_TYPES * hidden)];
        let rows = embeddings.positions.values.chunks_exact(hidden).flat_map(|position| {
            let types = types.chunks_exact(hidden).cycle().take(MAX_TOKEN_TYPES);
            types.flat_map(move |own| position.iter().zip(own).map(|(a, b)| a + b))
        });
        let positions: Vec<_> = rows.collect();
        Ok(Self {
            gpu: Rc::clone(gpu),
            spec,
            products: Products::new(family, gpu.multiprocessors),
            words: load_halves(gpu, &embeddings.words.values, hidden)?,
            positions: load_halves(gpu, &positions, hidden)?,
            norm: load_norm(gpu, &embeddings.norm)?,
            layers: layers.iter().map(|layer| load_layer(gpu, layer)).collect::<Result<_>>()?,
        })
    }

    /// Queues the whole pass, and gives the matrix that will hold the last layer.
    pub fn run(&self, sentences: &[Sentence], keep: Keep) -> Result<Matrix<f16>> {
        let layout = TableLayout::exactly(sentences);
        let words = Matrix::input(&self.gpu, &layout.write(sentences), 1)?;
        // SAFETY: the tables have just been queued.
        unsafe { self.queue(layout.find(words.all()), keep) }
    }

    /// The kernels of [`run`](Self::run) alone.
    ///
    /// # Safety
    ///
    /// When they run, `tables` must hold what [`TableLayout::write`] gave.
    pub unsafe fn queue(&self, tables: Tables, keep: Keep) -> Result<Matrix<f16>> {
        let EncoderSpec { hidden, heads, epsilon, .. } = self.spec;
        let mut x = Matrix::scratch(&self.gpu, tables.tokens.rows, hidden)?;
        let embeddings = [&self.words, &self.positions];
        // SAFETY: a `Sentence` has its ids and its length within the network's tables.
        unsafe { launch::embed(tables.tokens, embeddings, &self.norm, epsilon, x.all()) }?;

        for (number, layer) in (1..).zip(&self.layers) {
            let qkv = self.apply(Epilogue::Bias, x.all(), &layer.qkv)?;
            let mut context = Matrix::scratch(&self.gpu, tables.tokens.rows, hidden)?;
            // SAFETY: the tables were made for these rows.
            unsafe { launch::attention(qkv.all(), tables.spans, heads, context.all()) }?;
            drop(qkv);
            if keep == Keep::Pooled && number == self.layers.len() {
                for matrix in [&mut x, &mut context] {
                    // SAFETY: the tables were made for these rows.
                    *matrix = unsafe { launch::gather_rows(matrix.all(), tables.pooled) }?;
                }
            }
            self.add_and_norm(x.all(), context, &layer.attention_out, &layer.attention_norm)?;
            let inner = self.apply(Epilogue::Gelu, x.all(), &layer.expand)?;
            self.add_and_norm(x.all(), inner, &layer.contract, &layer.output_norm)?;
        }
        Ok(x)
    }

    fn apply(&self, epilogue: Epilogue, x: View<f16>, layer: &Dense<f16>) -> Result<Matrix<f16>> {
        let out = Matrix::scratch(&self.gpu, x.rows, layer.weight.all().rows)?;
        self.products.gemm(epilogue, x, layer, out.all())?;
        Ok(out)
    }

    /// `x = norm(x + layer(input))`.
    fn add_and_norm(
        &self,
        x: View<f16>,
        input: Matrix<f16>,
        layer: &Dense<f16>,
        norm: &Norm<Matrix<f32>>,
    ) -> Result<()> {
        self.products.gemm(Epilogue::Residual, input.all(), layer, x)?;
        launch::layer_norm(x, norm, self.spec.epsilon)
    }
}

fn load_layer(gpu: &Rc<Gpu>, layer: &Layer<Tensor>) -> Result<CudaLayer> {
    Ok(CudaLayer {
        qkv: load_stacked(gpu, &[&layer.query, &layer.key, &layer.value])?,
        attention_out: load_stacked(gpu, &[&layer.attention_out])?,
        attention_norm: load_norm(gpu, &layer.attention_norm)?,
        expand: load_stacked(gpu, &[&layer.expand])?,
        contract: load_stacked(gpu, &[&layer.contract])?,
        output_norm: load_norm(gpu, &layer.output_norm)?,
    })
}

/// One layer with the outputs of all `parts`, which take the same input.
fn load_stacked(gpu: &Rc<Gpu>, parts: &[&Linear<Tensor>]) -> Result<Dense<f16>> {
    let weights: Vec<_> = parts.iter().map(|part| &part.weight.values[..]).collect();
    let bias: Vec<_> = parts.iter().flat_map(|part| &part.bias.values).copied().collect();
    Ok(Dense {
        weight: load_halves(gpu, &weights.concat(), parts[0].weight.columns)?,
        bias: Matrix::parameter(gpu, &bias, bias.len())?,
    })
}

fn load_norm(gpu: &Rc<Gpu>, norm: &Norm<Tensor>) -> Result<Norm<Matrix<f32>>> {
    let load = |row: &Tensor| Matrix::parameter(gpu, &row.values, row.values.len());
    Ok(Norm { gain: load(&norm.gain)?, bias: load(&norm.bias)? })
}

fn load_halves(gpu: &Rc<Gpu>, values: &[f32], columns: usize) -> Result<Matrix<f16>> {
    let mut halves = vec![f16::ZERO; values.len()];
    halves.convert_from_f32_slice(values);
    if let Some(at) = halves.iter().position(|half| !half.is_finite()) {
        let weight = values[at];
        return Err(error!(Unsupported, "a weight of {weight} does not fit the GPU's fp16"));
    }
    Matrix::parameter(gpu, &halves, columns)
}
