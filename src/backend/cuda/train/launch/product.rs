//! A linear layer's three products.

use std::ffi::CStr;

use bytemuck::{NoUninit, Pod};
use half::bf16;

use super::{Mask, ROW_MULTIPLE, address, int, padded, rows};
use crate::backend::Dropout;
use crate::backend::cuda::kernel::{Argument, Kernel};
use crate::backend::cuda::launch::plain;
use crate::backend::cuda::memory::{Matrix, View};
use crate::error::Result;

/// One shape of `kernels/train/product.cu`. Both give the same bits.
struct Tile {
    side: usize,
    depth: usize,
    stages: usize,
    /// By [`Direction`].
    names: [&'static CStr; 3],
}

const LARGE: Tile = Tile {
    side: 128,
    depth: 32,
    stages: 5,
    names: [c"train_large_forward", c"train_large_to_input", c"train_large_to_weight"],
};
const MEDIUM: Tile = Tile {
    side: 64,
    depth: 64,
    stages: 4,
    names: [c"train_medium_forward", c"train_medium_to_input", c"train_medium_to_weight"],
};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    ToInput,
    ToWeight,
}

/// What happens to each sum, in this order.
#[derive(Clone, Copy, Default)]
pub struct Epilogue<'a> {
    /// Only forward.
    pub bias: Option<View<'a, f32>>,
    /// Only forward.
    pub dropout: Option<Dropout>,
    /// The sum is multiplied by GELU's derivative there. Only to the input.
    pub gelu_input: Option<View<'a, bf16>>,
    pub addend: Option<View<'a, f32>>,
    pub out_f32: Option<View<'a, f32>>,
    pub out_bf16: Option<View<'a, bf16>>,
    /// Gets its GELU. Only forward.
    pub activated: Option<View<'a, bf16>>,
}

impl<'a> Epilogue<'a> {
    pub fn to_f32(out: View<'a, f32>) -> Self {
        Self { out_f32: Some(out), ..Self::default() }
    }

    pub fn to_bf16(out: View<'a, bf16>) -> Self {
        Self { out_bf16: Some(out), ..Self::default() }
    }

    pub fn adding(sum: View<'a, f32>) -> Self {
        Self { addend: Some(sum), ..Self::to_f32(sum) }
    }
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct RawEpilogue {
    bias: u64,
    dropout: Mask,
    gelu_input: u64,
    addend: u64,
    out_f32: u64,
    out_bf16: u64,
    activated: u64,
    row_sums: u64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Operand {
    data: u64,
    stride: i32,
    rows: i32,
}

/// A `weight` is `[outputs, inputs]`, and a row of outputs is [`padded`].
#[derive(Clone, Copy)]
pub struct Products {
    multiprocessors: usize,
    /// The least of k that is worth a slice of its own.
    least_slice: usize,
}

/// How one product is dealt out to blocks.
#[derive(Clone, Copy)]
struct Plan {
    direction: Direction,
    tile: &'static Tile,
    /// `[m, n, k]`, where k is that of one slice.
    sizes: [usize; 3],
    slices: usize,
}

impl Products {
    /// For the known-answer check's small network. With these, each kind of product takes the large
    /// tile in the first layer, deep enough to wrap its ring, and the small one in the last; and one
    /// weight's gradient is split.
    pub const FOR_CHECK: Self = Self { multiprocessors: 6, least_slice: 128 };

    pub fn new(multiprocessors: usize) -> Self {
        Self { multiprocessors, least_slice: 512 }
    }

    /// `epilogue(x · weightᵀ)`.
    pub fn forward(&self, x: View<bf16>, weight: View<bf16>, epilogue: Epilogue) -> Result<()> {
        assert_eq!(x.columns, weight.columns);
        let sizes = [x.rows, padded(weight.rows), x.columns];
        self.plan(Direction::Forward, sizes).run([x, weight], epilogue, None)
    }

    /// `epilogue(gradient · weight)`.
    pub fn input_gradient(
        &self,
        gradient: View<bf16>,
        weight: View<bf16>,
        epilogue: Epilogue,
    ) -> Result<()> {
        assert_eq!(gradient.columns, padded(weight.rows));
        let sizes = [gradient.rows, weight.columns, weight.rows];
        self.plan(Direction::ToInput, sizes).run([gradient, weight], epilogue, None)
    }

    /// Adds `gradientᵀ · x` to `weight`, and every row of `gradient` to `bias`.
    ///
    /// A small weight has too few tiles to fill the GPU, so the tokens are cut into slices (split-k).
    /// The slices' products are stored apart and then added in order, so every run gives the same bits.
    pub fn add_weight_gradient(
        &self,
        gradient: View<bf16>,
        x: View<bf16>,
        weight: View<f32>,
        bias: Option<View<f32>>,
    ) -> Result<()> {
        assert_eq!(gradient.shape(), [x.rows, padded(weight.rows)]);
        let [m, n] = [weight.rows, x.columns];
        let plan = self.plan(Direction::ToWeight, [m, n, x.rows]);
        if plan.slices == 1 {
            return plan.run([gradient, x], Epilogue::adding(weight), bias);
        }
        let weights = Matrix::scratch(x.gpu, plan.slices * m, n)?;
        let biases = bias.map(|_| Matrix::scratch(x.gpu, plan.slices, m)).transpose()?;
        plan.run([gradient, x], Epilogue::to_f32(weights.all()), biases.as_ref().map(Matrix::all))?;
        rows::add_slices(weight, weights.all())?;
        bias.zip(biases).map_or(Ok(()), |(bias, biases)| rows::add_slices(bias, biases.all()))
    }

    /// The large tile, if it divides the problem and busies half the GPU.
    fn plan(&self, direction: Direction, [m, n, k]: [usize; 3]) -> Plan {
        let to_weight = direction == Direction::ToWeight;
        let tiles = |tile: &Tile| n.div_ceil(tile.side) * m.div_ceil(tile.side);
        let most_slices = if to_weight && m == padded(m) { k / self.least_slice } else { 1 };
        let slices = |tile| (self.multiprocessors / tiles(tile)).min(most_slices).max(1);

        let divides = n % LARGE.side == 0 && (!to_weight || padded(m).is_multiple_of(LARGE.side));
        let busies = 2 * tiles(&LARGE) * slices(&LARGE) >= self.multiprocessors;
        let tile = if divides && busies { &LARGE } else { &MEDIUM };
        let slice = padded(k.div_ceil(slices(tile))).min(k);
        Plan { direction, tile, sizes: [m, n, slice], slices: k.div_ceil(slice) }
    }
}

impl Plan {
    fn run(
        self,
        operands: [View<bf16>; 2],
        epilogue: Epilogue,
        row_sums: Option<View<f32>>,
    ) -> Result<()> {
        let Self { direction, tile: &Tile { side, depth, stages, names }, sizes, slices } = self;
        let (gpu, [m, n, k]) = (operands[0].gpu, sizes);
        assert!(operands.iter().all(|operand| operand.columns % ROW_MULTIPLE == 0));
        let shared_bytes = stages * 2 * side * depth * size_of::<bf16>();
        let kernel = Kernel { shared_bytes, ..plain(names[direction as usize]) };

        let out = [slices * m, n];
        let epilogue = Argument::of(RawEpilogue {
            bias: pointer(epilogue.bias, [1, n]),
            dropout: epilogue.dropout.unwrap_or(Dropout::NONE).into(),
            gelu_input: pointer(epilogue.gelu_input, out),
            addend: pointer(epilogue.addend, out),
            out_f32: pointer(epilogue.out_f32, out),
            out_bf16: pointer(epilogue.out_bf16, out),
            activated: pointer(epilogue.activated, out),
            row_sums: pointer(row_sums, [slices, padded(m)]),
        });
        let [x, w] = operands.map(|view| {
            Argument::of(Operand {
                data: address(view),
                stride: int(view.columns),
                rows: int(view.rows),
            })
        });
        // SAFETY: the shapes agree, and the tile divides every width.
        unsafe {
            launch!(gpu, kernel, [n / side, slices * m.div_ceil(side)], x, w, epilogue, m, n, k)
        }
    }
}

/// Null for none.
fn pointer<T: Pod>(view: Option<View<T>>, shape: [usize; 2]) -> u64 {
    view.inspect(|view| assert_eq!(view.shape(), shape)).map_or(0, address)
}
