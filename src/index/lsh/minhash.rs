//! MinHash signatures, and the key that each band of one packs into.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};
use xxhash_rust::xxh3::xxh3_64;

use crate::index::features::{Feature, MAX_FEATURES};
use crate::index::settings::Settings;

/// The bits of a key that hold its first row. The other rows share the rest, as b-bit hashes: they
/// only order entries that agree already, where a false match costs little.
pub(super) const FIRST_ROW_BITS: u32 = 16;

/// Hashes are computed this many at a time: one vector of the widest kind, twice.
const BLOCK: usize = 32;

/// A hash value keeps its feature's position in these low bits, so the least names its feature.
const POSITION: i32 = MAX_FEATURES as i32 - 1;

/// For each hash function, the position of the feature that it ranks first.
pub(in crate::index) struct Signature(Vec<i32>);

/// Hash functions of the form `feature × odd number`: features are hashes already, so that mixes
/// well enough.
#[derive(Clone)]
pub(in crate::index) struct MinHasher {
    /// Padded to whole blocks.
    multipliers: Vec<i32>,
    bands: usize,
    rows: usize,
}

impl MinHasher {
    pub fn new(settings: &Settings) -> Self {
        let multipliers = (0..settings.hashes.next_multiple_of(BLOCK) as u32)
            .map(|number| xxh3_64(&number.to_le_bytes()) as i32 | 1)
            .collect();
        Self { multipliers, bands: settings.bands, rows: settings.hashes / settings.bands }
    }

    /// The key of each band. Every description has a feature to sign.
    pub fn keys(&self, features: &[Feature]) -> Box<[u32]> {
        self.bands(&self.signature(features)).map(|band| self.key(features, band)).collect()
    }

    pub(super) fn signature(&self, features: &[Feature]) -> Signature {
        Signature(Minima { features, multipliers: &self.multipliers }.dispatch())
    }

    /// Each band's rows, as positions among the features.
    pub(super) fn bands<'a>(
        &self,
        signature: &'a Signature,
    ) -> impl ExactSizeIterator<Item = &'a [i32]> + use<'a> {
        signature.0.chunks_exact(self.rows).take(self.bands)
    }

    pub(super) fn key(&self, features: &[Feature], band: &[i32]) -> u32 {
        let top = |position: i32, bits: u32| features[position as usize].0 >> (32 - bits);
        let bits = self.later_row_bits();
        let later = &band[1..];
        let key = later
            .iter()
            .fold(top(band[0], FIRST_ROW_BITS), |key, &row| (key << bits) | top(row, bits));
        key << (32 - FIRST_ROW_BITS - bits * later.len() as u32)
    }

    pub(super) fn later_row_bits(&self) -> u32 {
        (32 - FIRST_ROW_BITS) / (self.rows as u32 - 1).max(1)
    }
}

/// Integer arithmetic only, so every instruction set gives the same result.
#[derive(Clone, Copy)]
struct Minima<'a> {
    features: &'a [Feature],
    multipliers: &'a [i32],
}

impl SimdOp for Minima<'_> {
    type Output = Vec<i32>;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Vec<i32> {
        let ops = isa.i32();
        let step = 2 * ops.len();
        let mut positions = vec![0; self.multipliers.len()];
        for (multipliers, positions) in
            self.multipliers.chunks(step).zip(positions.chunks_mut(step))
        {
            let multipliers = ops.load_many::<2>(multipliers);
            let mut least = [ops.splat(i32::MAX); 2];
            for (position, feature) in (0..).zip(self.features) {
                let (feature, position) = (ops.splat(feature.0 as i32), ops.splat(position));
                for (least, multiplier) in least.iter_mut().zip(multipliers) {
                    let hash = ops.and(ops.mul(feature, multiplier), ops.splat(!POSITION));
                    *least = ops.min(*least, ops.or(hash, position));
                }
            }
            for (least, positions) in least.into_iter().zip(positions.chunks_mut(ops.len())) {
                ops.store(ops.and(least, ops.splat(POSITION)), positions);
            }
        }
        positions
    }
}

#[cfg(test)]
mod tests {
    use rten_simd::isa::GenericIsa;

    use super::*;

    fn features(numbers: std::ops::Range<u32>) -> Vec<Feature> {
        let mut features: Vec<_> =
            numbers.map(|number| Feature(xxh3_64(&number.to_be_bytes()) as u32 | 0b10)).collect();
        features.sort();
        features
    }

    #[test]
    fn vectors_agree_with_plain_arithmetic() {
        let (hasher, features) = (MinHasher::new(&Settings::paper()), features(0..77));
        let least = |&odd: &i32| {
            let hash = |feature: Feature| odd.wrapping_mul(feature.0 as i32) & !POSITION;
            (0..)
                .zip(&features)
                .min_by_key(|(_, feature)| hash(**feature))
                .map(|(position, _)| position)
        };
        let plain: Vec<i32> = hasher.multipliers.iter().filter_map(least).collect();
        let minima = Minima { features: &features, multipliers: &hasher.multipliers };
        assert_eq!(minima.dispatch(), plain);
        assert_eq!(minima.eval(GenericIsa::new()), plain);
    }

    #[test]
    fn signatures_agree_as_often_as_sets_overlap() {
        let hasher = MinHasher::new(&Settings { hashes: 8192, bands: 512, ..Settings::default() });
        let [one, other] = [0..60, 40..100].map(|numbers| {
            let features = features(numbers);
            hasher
                .signature(&features)
                .0
                .iter()
                .map(|&position| features[position as usize])
                .collect::<Vec<_>>()
        });
        let agreeing = one.iter().zip(&other).filter(|(one, other)| one == other).count();
        assert!((agreeing as f64 / 8192.0 - 0.2).abs() < 0.02, "{agreeing}");
    }
}
