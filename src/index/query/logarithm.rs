//! A quick logarithm that gives the same bits on every machine, which the system's does not.

/// The logarithm of a positive number, within 0.006: its exponent, plus a parabola through its
/// mantissa. A query takes hundreds.
pub(super) fn rough_ln(value: f32) -> f32 {
    let bits = value.to_bits() as i32;
    let (exponent, mantissa) = ((bits >> 23) - 127, (bits & 0x7f_ffff) as f32 / 8_388_608.0);
    (exponent as f32 + mantissa * (1.346 - 0.346 * mantissa)) * std::f32::consts::LN_2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rough_logarithm_keeps_its_bound() {
        for value in (-2000..2000).map(|step| 1.01_f32.powi(step)) {
            assert!((rough_ln(value) - value.ln()).abs() < 0.006, "{value}");
        }
    }
}
