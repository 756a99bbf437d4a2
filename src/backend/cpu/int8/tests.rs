//! Each part beside a plain reference, with every kernel that this processor can run.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rten_simd::{Isa, SimdUnaryOp};

use super::activations::Activations;
use super::attention::{attend, exp2};
use super::kernel::Kernel;
use super::linear::{Epilogue, Int8Linear, gelu};
use super::quantize::{GROUP, Quantized, quantize_weights};
use super::sums::{BLOCK, PANEL};
use crate::backend::cpu::elementwise::dot;
use crate::backend::{Extent, Linear, Tensor};

fn random(rows: usize, columns: usize, range: Range<f32>) -> Tensor {
    let mut random = Xoshiro256PlusPlus::seed_from_u64((rows * columns) as u64);
    let values = (0..rows * columns).map(|_| random.random_range(range.clone()));
    Tensor::new(rows, columns, values.collect())
}

/// Its spare room is full of NaN, which must never reach a result.
fn activations(x: &Tensor) -> Activations {
    let mut out = Activations::default();
    out.reshape(x.rows, x.columns);
    out.values_mut().fill(f32::NAN);
    out.assign(x.values.chunks(x.columns), x.columns);
    out
}

fn apply(layer: &Int8Linear, x: &Tensor, before: &Tensor, epilogue: Epilogue) -> Tensor {
    let (mut quantized, mut out) = (Quantized::default(), activations(before));
    quantized.fill(&mut activations(x));
    layer.apply(&quantized, &mut out, epilogue);
    out.to_tensor()
}

fn exact_gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + libm::erff(x * std::f32::consts::FRAC_1_SQRT_2))
}

/// Inputs and weights near their highest all at once are what saturates 16-bit sums.
#[test]
fn every_kernel_gives_the_exact_sums() {
    for (weights, inputs) in
        [(-1.0..1.0, 0.0..256.0), (0.99..1.0, 255.0..256.0), (-1.0..-0.9, 250.0..256.0)]
    {
        let shapes = (1..=13).map(|rows| (rows, GROUP, 1)).chain([(7, 48, 2), (40, 384, 3)]);
        for (rows, depth, blocks) in shapes {
            let (outputs, mut levels) = (blocks * BLOCK, vec![0; blocks * BLOCK * depth]);
            let weights = random(outputs, depth, weights.clone());
            for (output, levels) in levels.chunks_mut(depth).enumerate() {
                quantize_weights(weights.row(output), levels);
            }
            let x: Vec<u8> =
                random(rows, depth, inputs.clone()).values.iter().map(|&x| x as u8).collect();
            let sum = |x: &[u8], weights: &[i8]| -> i32 {
                x.iter().zip(weights).map(|(&x, &weight)| i32::from(x) * i32::from(weight)).sum()
            };
            let expected: Vec<_> = (x.chunks(depth))
                .flat_map(|x| levels.chunks(depth).map(move |weights| sum(x, weights)))
                .collect();

            for kernel in Kernel::available() {
                let (weights, mut found) = (kernel.pack(&levels, depth), vec![0; rows * outputs]);
                for block in 0..blocks {
                    weights.multiply(block, &weights.arrange(&x, rows), |sums| {
                        for row in 0..sums.rows() {
                            let found = &mut found[(sums.first_row + row) * outputs..];
                            for at in 0..BLOCK {
                                found[block * BLOCK + at] +=
                                    sums.panel(row, at / PANEL)[at % PANEL];
                            }
                        }
                    });
                }
                assert!(found == expected, "{kernel:?}, {rows} by {depth} by {outputs}");
            }
        }
    }
}

#[test]
fn a_linear_layer_stays_near_f32_and_has_the_same_bits_with_every_kernel() {
    for (rows, depth, outputs) in [(1, 16, 16), (7, 50, 21), (40, 384, 300)] {
        let (weight, bias) = (random(outputs, depth, -1.0..1.0), random(1, outputs, -1.0..1.0));
        let layer = Linear { weight, bias };
        let (x, before) = (random(rows, depth, -1.0..3.0), random(rows, outputs, 0.0..9.0));
        for epilogue in [Epilogue::Store, Epilogue::Gelu, Epilogue::Add] {
            let run = |kernel| apply(&Int8Linear::new(kernel, &layer), &x, &before, epilogue);
            let found = run(Kernel::best());
            Kernel::available().for_each(|kernel| assert!(run(kernel) == found, "{kernel:?}"));

            let (mut error, mut size) = (0.0, 0.0);
            for (at, found) in found.values.iter().enumerate() {
                let (row, output) = (at / outputs, at % outputs);
                let value = dot(x.row(row), layer.weight.row(output)) + layer.bias.values[output];
                let exact = match epilogue {
                    Epilogue::Store => value,
                    Epilogue::Gelu => exact_gelu(value),
                    Epilogue::Add => before.values[at] + value,
                };
                (error, size) = (error + (found - exact).powi(2), size + exact.powi(2));
            }
            assert!(error.sqrt() <= 0.04 * size.sqrt(), "{error} of {size}");
        }
    }
}

#[test]
fn a_row_that_is_not_finite_spoils_itself_alone() {
    let layer = Linear { weight: random(16, 40, -1.0..1.0), bias: Tensor::zeros(1, 16) };
    let (layer, mut x) = (Int8Linear::new(Kernel::best(), &layer), random(4, 40, -1.0..1.0));
    (x.values[3], x.values[79]) = (f32::NAN, f32::INFINITY);
    x.values[120..].fill(0.0);
    let out = apply(&layer, &x, &Tensor::zeros(4, 16), Epilogue::Store);
    assert!(out.values[..32].iter().all(|value| !value.is_finite()));
    assert!(out.row(2).iter().all(|value| value.is_finite()) && out.row(3) == [0.0; 16]);
}

#[test]
fn the_fitted_functions_keep_to_their_bounds_and_keep_a_nan() {
    struct Gelu;
    impl SimdUnaryOp<f32> for Gelu {
        fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
            gelu(isa, [x])[0]
        }
    }
    struct Exp2;
    impl SimdUnaryOp<f32> for Exp2 {
        fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
            exp2(isa, x)
        }
    }
    for x in (-2000..2000).map(|step| step as f32 / 100.0) {
        assert!((Gelu.scalar_eval(x) - exact_gelu(x)).abs() < 0.0005, "{x}");
    }
    for x in (-6000..=0).map(|step| step as f32 / 100.0) {
        assert!((Exp2.scalar_eval(x) / x.exp2() - 1.0).abs() < 0.0001, "{x}");
    }
    assert!((0.0..1e-17).contains(&Exp2.scalar_eval(f32::NEG_INFINITY)));
    assert!(Gelu.scalar_eval(f32::NAN).is_nan() && Exp2.scalar_eval(f32::NAN).is_nan());
}

fn attended(queries: &Tensor, keys_values: &Tensor, extents: &[Extent], heads: usize) -> Tensor {
    let mut queries = activations(queries);
    attend(&mut queries, &activations(keys_values), extents, heads);
    queries.to_tensor()
}

#[test]
fn attention_matches_a_plain_one_at_any_length_and_head_width() {
    let rows = crate::backend::ranges([1, 3, 8, 16, 17, 33, 70]);
    let extents: Vec<_> =
        rows.into_iter().map(|keys| Extent { queries: keys.clone(), keys }).collect();
    for (heads, width) in [(3, 1), (2, 26), (2, 32), (1, 63), (2, 64), (64, 3)] {
        let hidden = heads * width;
        let (queries, keys_values) =
            (random(148, hidden, -3.0..3.0), random(148, 2 * hidden, -2.0..2.0));
        let found = attended(&queries, &keys_values, &extents, heads);
        for Extent { keys, .. } in &extents {
            for (row, first) in
                keys.clone().flat_map(|row| (0..heads).map(move |head| (row, head * width)))
            {
                let query = &queries.row(row)[first..][..width];
                let score = |key| dot(query, &keys_values.row(key)[first..][..width]);
                let weights: Vec<_> =
                    keys.clone().map(|key| (score(key) / (width as f32).sqrt()).exp()).collect();
                for column in first..first + width {
                    let values: Vec<_> =
                        keys.clone().map(|key| keys_values.row(key)[hidden + column]).collect();
                    let exact = dot(&weights, &values) / weights.iter().sum::<f32>();
                    assert!((found.row(row)[column] - exact).abs() < 0.0005, "{row}, {column}");
                }
            }
        }
    }
}

#[test]
fn a_query_has_the_same_bits_alone_and_after_a_sentence_that_overflows() {
    let (mut queries, keys_values) = (random(80, 40, -3.0..3.0), random(80, 80, -2.0..2.0));
    queries.values[..35 * 40].fill(f32::MAX);
    let extents = [0..35, 35..80].map(|keys| Extent { queries: keys.clone(), keys });
    let together = attended(&queries, &keys_values, &extents, 2);
    assert!(together.values[..35 * 40].iter().all(|value| !value.is_finite()));
    for row in 35..80 {
        let query = Tensor::new(1, 40, queries.row(row).to_vec());
        let alone = attended(&query, &keys_values, &[Extent { queries: 0..1, keys: 35..80 }], 2);
        assert_eq!(alone.values, together.row(row));
    }
}
