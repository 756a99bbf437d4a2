//! Matrices that are stored in 8 bits: each weight is a level from -127 to 127, times its row's scale.

use safetensors::SafeTensors;
use safetensors::tensor::{Dtype, TensorView};

/// A matrix with fewer rows or columns saves next to nothing, and stays as it is.
const MIN_SIDE: usize = 16;

const HIGHEST_LEVEL: f32 = 127.0;

/// The tensor that has an f32 scale for each row of the matrix `name`.
pub(super) fn scales_name(name: &str) -> String {
    format!("{name}.scales")
}

pub(super) fn expand(levels: &[i8], scales: &[f32]) -> Vec<f32> {
    let mut values = Vec::with_capacity(levels.len());
    for (row, scale) in levels.chunks(levels.len() / scales.len()).zip(scales) {
        values.extend(row.iter().map(|&level| f32::from(level) * scale));
    }
    values
}

/// From one safetensors file to another. The first is relata's own, and all in f32.
pub(super) fn compact(file: &[u8]) -> Vec<u8> {
    let mut tensors = Vec::new();
    for (name, tensor) in SafeTensors::deserialize(file).expect("it was just made").iter() {
        let shape = tensor.shape().to_vec();
        match shape[..] {
            [rows, columns] if rows.min(columns) >= MIN_SIDE => {
                let (levels, scales) = round(tensor.data(), columns);
                tensors.push((scales_name(name), Dtype::F32, vec![rows], scales));
                tensors.push((name.to_owned(), Dtype::I8, shape, levels));
            }
            _ => tensors.push((name.to_owned(), Dtype::F32, shape, tensor.data().to_vec())),
        }
    }
    let views = tensors.iter().map(|(name, dtype, shape, bytes)| {
        (name, TensorView::new(*dtype, shape.clone(), bytes).expect("the sizes agree"))
    });
    safetensors::serialize(views, None).expect("the sizes agree")
}

/// The bytes of a matrix's levels, and of its scales.
fn round(matrix: &[u8], columns: usize) -> (Vec<u8>, Vec<u8>) {
    let (mut levels, mut scales) = (Vec::new(), Vec::new());
    for row in matrix.as_chunks().0.chunks(columns) {
        let weights = row.iter().map(|&bytes| f32::from_le_bytes(bytes));
        let largest = weights.clone().map(f32::abs).fold(0.0, f32::max);
        let scale = (largest / HIGHEST_LEVEL).max(f32::MIN_POSITIVE);
        levels.extend(weights.map(|weight| (weight / scale).round() as i8 as u8));
        scales.extend(scale.to_le_bytes());
    }
    (levels, scales)
}
