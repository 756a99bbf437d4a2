//! A linear layer in 8 bits: the integer product, and its way back to floats.

use rayon::prelude::*;
use rten_simd::ops::{BitOps, NumOps, ToFloat};
use rten_simd::{Isa, SimdOp};

use super::super::elementwise::prefetch;
use super::activations::{Activations, Strip};
use super::kernel::{Kernel, Weights};
use super::quantize::{GROUP, Quantized, Scale, quantize_weights};
use super::sums::{BLOCK, PANEL, Sums};
use crate::backend::{Linear, Tensor};

/// The epilogue works on this many vectors in step, since each operation waits for the one before.
const VECTORS: usize = 4;
/// How far ahead it asks for the output: a tile of the VNNI kernel.
const PREFETCH_ROWS: usize = 6;

pub(super) struct Int8Linear {
    weights: Weights,
    blocks: Vec<BlockScales>,
    outputs: usize,
}

/// What turns a block's integer sums back into floats.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(64))]
struct BlockScales {
    steps: [f32; BLOCK],
    /// The sum of each output's levels, which takes the input's zero point out again.
    totals: [i32; BLOCK],
    biases: [f32; BLOCK],
}

/// What happens to the outputs on their way to memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Epilogue {
    Store,
    Gelu,
    /// They are added to what is there.
    Add,
}

impl Int8Linear {
    pub fn new(kernel: Kernel, Linear { weight, bias }: &Linear<Tensor>) -> Self {
        let (outputs, depth) = (weight.rows, weight.columns.next_multiple_of(GROUP));
        let mut blocks: Vec<BlockScales> =
            vec![bytemuck::Zeroable::zeroed(); outputs.div_ceil(BLOCK)];
        let mut levels = vec![0; blocks.len() * BLOCK * depth];
        for (output, levels) in levels.chunks_mut(depth).take(outputs).enumerate() {
            let (block, at) = (&mut blocks[output / BLOCK], output % BLOCK);
            block.steps[at] = quantize_weights(weight.row(output), levels);
            block.totals[at] = levels.iter().map(|&level| i32::from(level)).sum();
            block.biases[at] = bias.values[output];
        }
        Self { weights: kernel.pack(&levels, depth), blocks, outputs }
    }

    pub fn apply(&self, x: &Quantized, out: &mut Activations, epilogue: Epilogue) {
        out.reshape(x.scales.len(), self.outputs);
        if x.scales.is_empty() {
            return;
        }
        let levels = self.weights.arrange(&x.levels, x.scales.len());
        out.strips(BLOCK).enumerate().for_each(|(number, out)| {
            Block { layer: self, number, levels: &levels, inputs: &x.scales, out, epilogue }
                .dispatch();
        });
    }
}

/// One block of outputs, for every row.
struct Block<'a> {
    layer: &'a Int8Linear,
    number: usize,
    levels: &'a [u8],
    inputs: &'a [Scale],
    out: Strip<'a>,
    epilogue: Epilogue,
}

impl SimdOp for Block<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        let Self { layer, number, levels, .. } = self;
        layer.weights.multiply(
            number,
            levels,
            // Each arm is compiled with its epilogue as a constant.
            #[inline(always)]
            |sums| match self.epilogue {
                Epilogue::Store => self.write(isa, sums, Epilogue::Store),
                Epilogue::Gelu => self.write(isa, sums, Epilogue::Gelu),
                Epilogue::Add => self.write(isa, sums, Epilogue::Add),
            },
        );
    }
}

impl Block<'_> {
    #[inline(always)]
    fn write<I: Isa>(&mut self, isa: I, sums: &Sums, epilogue: Epilogue) {
        let (floats, integers) = (isa.f32(), isa.i32());
        let (block, out) = (&self.layer.blocks[self.number], &mut self.out);
        for (row, input) in self.inputs[sums.first_row..][..sums.rows()].iter().enumerate() {
            let (step, zero) = (floats.splat(input.step), integers.splat(input.zero));
            prefetch(isa, out.address(sums.first_row + row + PREFETCH_ROWS), BLOCK);
            let out = &mut out.row_mut(sums.first_row + row)[..BLOCK];
            for first in (0..BLOCK).step_by(VECTORS * floats.len()) {
                let mut values = [floats.zero(); VECTORS];
                for (vector, value) in values.iter_mut().enumerate() {
                    let at = first + vector * floats.len();
                    let sum = integers.load(&sums.panel(row, at / PANEL)[at % PANEL..]);
                    let excess = integers.mul(zero, integers.load(&block.totals[at..]));
                    *value = floats.mul_add(
                        integers.to_float(integers.sub(sum, excess)),
                        floats.mul(step, floats.load(&block.steps[at..])),
                        floats.load(&block.biases[at..]),
                    );
                }
                if epilogue == Epilogue::Gelu {
                    values = gelu(isa, values);
                }
                for (vector, mut value) in values.into_iter().enumerate() {
                    let out = &mut out[first + vector * floats.len()..];
                    if epilogue == Epilogue::Add {
                        value = floats.add(floats.load(out), value);
                    }
                    floats.store(value, out);
                }
            }
        }
    }
}

/// The erf GELU to within 0.0005, far below a step of the levels that it is rounded to next. It is
/// a minimax fit of the normal distribution on ±4, and takes a third of the exact one's time.
#[inline(always)]
pub(super) fn gelu<I: Isa, const N: usize>(isa: I, mut x: [I::F32; N]) -> [I::F32; N] {
    const FIT: [f32; 7] = [
        2.2588223e-08,
        -1.5888279e-06,
        4.77639e-05,
        -8.121876e-04,
        8.763691e-03,
        -6.4554416e-02,
        3.9787027e-01,
    ];
    let floats = isa.f32();
    let (low, high, half) = (floats.splat(-4.0), floats.splat(4.0), floats.splat(0.5));
    let (mut near, mut squares, mut slopes) = (x, x, [floats.splat(FIT[0]); N]);
    for at in 0..N {
        // Unlike `max`, this keeps a NaN on every processor.
        x[at] = floats.select(low, x[at], floats.lt(x[at], low));
        near[at] = floats.min(x[at], high);
        squares[at] = floats.mul(near[at], near[at]);
    }
    for &term in &FIT[1..] {
        for at in 0..N {
            slopes[at] = floats.mul_add(slopes[at], squares[at], floats.splat(term));
        }
    }
    for at in 0..N {
        x[at] = floats.mul(x[at], floats.mul_add(near[at], slopes[at], half));
    }
    x
}
