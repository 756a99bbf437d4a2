//! A feed-forward block as a sum of narrower ones.

use crate::backend::{Linear, Tensor};

/// The widest slice. Its activations stay in cache, and the f32 product shares it evenly between two
/// threads, which it does not with bert-base's whole 3,072.
const SLICE_WIDTH: usize = 1536;

/// An expansion and a contraction for each slice of the inner width.
pub(super) fn slices(
    expand: &Linear<Tensor>,
    contract: &Linear<Tensor>,
) -> impl Iterator<Item = [Linear<Tensor>; 2]> {
    let Tensor { rows: inner, columns: hidden, .. } = expand.weight;
    (0..inner).step_by(SLICE_WIDTH).map(move |start| {
        let (end, width) = (inner.min(start + SLICE_WIDTH), SLICE_WIDTH.min(inner - start));
        let columns = |whole: &Tensor| {
            let parts: Vec<_> = whole.values.chunks(inner).map(|row| &row[start..end]).collect();
            Tensor::new(whole.rows, width, parts.concat())
        };
        let rows = expand.weight.values[start * hidden..end * hidden].to_vec();
        let bias = if start == 0 { contract.bias.clone() } else { Tensor::zeros(1, hidden) };
        [
            Linear { weight: Tensor::new(width, hidden, rows), bias: columns(&expand.bias) },
            Linear { weight: columns(&contract.weight), bias },
        ]
    })
}
