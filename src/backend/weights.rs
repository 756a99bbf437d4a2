//! The encoder's weights, and the tensors and layers that every head's are made of too.

use std::ops::Range;

/// A row-major matrix on the host. A vector is one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tensor {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Tensor {
    pub fn new(rows: usize, columns: usize, values: Vec<f32>) -> Self {
        assert_eq!(rows * columns, values.len());
        Self { rows, columns, values }
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, vec![0.0; rows * columns])
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }

    /// A copy of some rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let values = &self.values[rows.start * self.columns..rows.end * self.columns];
        Self::new(rows.len(), self.columns, values.to_vec())
    }
}

/// One `T` for each of the encoder's parameters: its values, its number, or its place in a file.
#[derive(Clone, Debug)]
pub(crate) struct EncoderWeights<T> {
    pub embeddings: Embeddings<T>,
    pub layers: Vec<Layer<T>>,
}

/// A token starts as `norm(words[id] + positions[position] + token_types[type])`.
#[derive(Clone, Debug)]
pub(crate) struct Embeddings<T> {
    pub words: T,
    pub positions: T,
    pub token_types: T,
    pub norm: Norm<T>,
}

/// `x = attention_norm(x + attention_out(attend(query(x), key(x), value(x))))`, then
/// `x = output_norm(x + contract(gelu(expand(x))))`.
#[derive(Clone, Debug)]
pub(crate) struct Layer<T> {
    pub query: Linear<T>,
    pub key: Linear<T>,
    pub value: Linear<T>,
    pub attention_out: Linear<T>,
    pub attention_norm: Norm<T>,
    pub expand: Linear<T>,
    pub contract: Linear<T>,
    pub output_norm: Norm<T>,
}

/// `weight` is `[outputs, inputs]`.
#[derive(Clone, Debug)]
pub(crate) struct Linear<T> {
    pub weight: T,
    pub bias: T,
}

/// LayerNorm.
#[derive(Clone, Debug)]
pub(crate) struct Norm<T> {
    pub gain: T,
    pub bias: T,
}

impl<T> EncoderWeights<T> {
    /// The same structure with `convert` applied to each parameter, always in the same order.
    pub fn map<'a, U>(&'a self, convert: &mut impl FnMut(&'a T) -> U) -> EncoderWeights<U> {
        let Embeddings { words, positions, token_types, norm } = &self.embeddings;
        let embeddings = Embeddings {
            words: convert(words),
            positions: convert(positions),
            token_types: convert(token_types),
            norm: norm.map(convert),
        };
        EncoderWeights {
            embeddings,
            layers: self.layers.iter().map(|layer| layer.map(convert)).collect(),
        }
    }
}

impl<T> Layer<T> {
    pub fn map<'a, U>(&'a self, convert: &mut impl FnMut(&'a T) -> U) -> Layer<U> {
        Layer {
            query: self.query.map(convert),
            key: self.key.map(convert),
            value: self.value.map(convert),
            attention_out: self.attention_out.map(convert),
            attention_norm: self.attention_norm.map(convert),
            expand: self.expand.map(convert),
            contract: self.contract.map(convert),
            output_norm: self.output_norm.map(convert),
        }
    }
}

impl<T> Linear<T> {
    pub fn map<'a, U>(&'a self, convert: &mut impl FnMut(&'a T) -> U) -> Linear<U> {
        Linear { weight: convert(&self.weight), bias: convert(&self.bias) }
    }
}

impl<T> Norm<T> {
    pub fn map<'a, U>(&'a self, convert: &mut impl FnMut(&'a T) -> U) -> Norm<U> {
        Norm { gain: convert(&self.gain), bias: convert(&self.bias) }
    }
}

/// A parameter's place in a safetensors file.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub name: String,
    pub shape: Vec<usize>,
}

impl Slot {
    /// The table of a PyTorch `Embedding`.
    pub fn table(module: &str, rows: usize, columns: usize) -> Self {
        Self::new(module, "weight", &[rows, columns])
    }

    pub fn linear(module: &str, outputs: usize, inputs: usize) -> Linear<Self> {
        Linear {
            weight: Self::new(module, "weight", &[outputs, inputs]),
            bias: Self::new(module, "bias", &[outputs]),
        }
    }

    pub fn norm(module: &str, width: usize) -> Norm<Self> {
        Norm {
            gain: Self::new(module, "weight", &[width]),
            bias: Self::new(module, "bias", &[width]),
        }
    }

    fn new(module: &str, part: &str, shape: &[usize]) -> Self {
        Self { name: format!("{module}.{part}"), shape: shape.to_vec() }
    }
}
