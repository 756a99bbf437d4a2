//! The precision-recall curve over every (pair, relation) score.

use std::collections::BTreeMap;

use super::counts::percent;

/// Beyond this many distinct scores, they lose their last bits.
const MAX_DISTINCT_SCORES: usize = 1 << 20;

/// The distance between two points of an outline, in percent.
const OUTLINE_STEP: f64 = 0.25;

/// What accepting every score down to some value gives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The lowest score accepted.
    pub score: f32,
    /// The share of accepted relations that are true.
    pub precision: f64,
    /// The share of gold facts that are accepted.
    pub recall: f64,
}

impl CurvePoint {
    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        2.0 * self.precision * self.recall / (self.precision + self.recall).max(f64::MIN_POSITIVE)
    }
}

/// Candidates counted by score, in bounded memory.
#[derive(Debug, Default)]
pub(super) struct Ranking {
    /// By the score's bits, which sort as the scores do because none is negative.
    ties: BTreeMap<u32, Tie>,
    dropped_bits: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tie {
    candidates: usize,
    facts: usize,
}

impl Ranking {
    fn count(&mut self, key: u32, more: Tie) {
        let tie = self.ties.entry(key).or_default();
        tie.candidates += more.candidates;
        tie.facts += more.facts;
    }
}

/// Takes each candidate's score, and whether it is a gold fact.
impl Extend<(f32, bool)> for Ranking {
    fn extend<I: IntoIterator<Item = (f32, bool)>>(&mut self, candidates: I) {
        for (score, gold) in candidates {
            let tie = Tie { candidates: 1, facts: gold.into() };
            self.count(score.abs().to_bits() >> self.dropped_bits, tie);
            while self.ties.len() > MAX_DISTINCT_SCORES {
                self.dropped_bits += 1;
                for (key, tie) in std::mem::take(&mut self.ties) {
                    self.count(key >> 1, tie);
                }
            }
        }
    }
}

/// Candidates from the most confident to the least.
pub(super) struct Curve {
    ranking: Ranking,
    facts: usize,
}

impl Curve {
    /// `facts` may exceed the true candidates: an engine cannot propose a label it does not have.
    pub fn new(ranking: Ranking, facts: usize) -> Self {
        Self { ranking, facts }
    }

    /// One point for each candidate. Candidates that tie share their facts evenly, so the order of
    /// the rows never matters.
    fn points(&self) -> impl Iterator<Item = CurvePoint> {
        let mut found = 0;
        let counts = self.ranking.ties.iter().rev().flat_map(move |(key, tie)| {
            let score = f32::from_bits(key << self.ranking.dropped_bits);
            let (before, gained) = (found as f64, tie.facts as f64);
            found += tie.facts;
            (1..=tie.candidates)
                .map(move |taken| (score, before + gained * taken as f64 / tie.candidates as f64))
        });
        (1..).zip(counts).map(|(rank, (score, found))| CurvePoint {
            score,
            precision: percent(found, rank),
            recall: percent(found, self.facts),
        })
    }

    /// Trapezoids from the first point on, as OpenNRE sums them.
    pub fn area(&self) -> f64 {
        let steps = self.points().zip(self.points().skip(1));
        steps.fold(0.0, |sum, (a, b)| sum + (b.recall - a.recall) * (a.precision + b.precision))
            / 200.0
    }

    pub fn precision_at(&self, rank: usize) -> Option<f64> {
        self.points().nth(rank - 1).map(|point| point.precision)
    }

    /// The point with the highest F1, if any fact is found.
    pub fn best_point(&self) -> Option<CurvePoint> {
        self.points().filter(|point| point.recall > 0.0).max_by(|a, b| a.f1().total_cmp(&b.f1()))
    }

    /// Enough points to draw it by.
    pub fn outline(&self) -> Vec<CurvePoint> {
        let mut outline: Vec<CurvePoint> = Vec::new();
        for point in self.points() {
            let distance = |last: &CurvePoint| {
                (point.recall - last.recall).max((point.precision - last.precision).abs())
            };
            if outline.last().is_none_or(|last| distance(last) >= OUTLINE_STEP) {
                outline.push(point);
            }
        }
        outline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curve(candidates: impl IntoIterator<Item = (f32, bool)>, facts: usize) -> Curve {
        let mut ranking = Ranking::default();
        ranking.extend(candidates);
        Curve::new(ranking, facts)
    }

    #[test]
    fn a_curve_worked_by_hand() {
        // Precision 1, 1/2, 2/3 at recall 1/4, 1/4, 2/4: one trapezoid of width 1/4.
        let curve = curve([(0.2, true), (0.9, true), (0.5, false)], 4);
        assert!((curve.area() - 100.0 * 0.25 * (0.5 + 2.0 / 3.0) / 2.0).abs() < 1e-9);
        assert_eq!((curve.precision_at(2), curve.precision_at(4)), (Some(50.0), None));
        assert!((curve.best_point().unwrap().f1() - 400.0 / 7.0).abs() < 1e-9);
    }

    #[test]
    fn ties_favour_neither_order() {
        for tied in [[true, false], [false, true]] {
            let curve = curve(tied.map(|gold| (0.5, gold)), 1);
            assert_eq!(curve.precision_at(1), Some(50.0));
        }
    }

    #[test]
    fn a_long_run_keeps_its_area_in_bounded_memory() {
        let count = 3 * MAX_DISTINCT_SCORES / 2;
        // Only the upper half holds facts, at every other rank: precision is 1/2 at any recall.
        let candidate = |at| (at as f32 / count as f32, at >= count / 2 && at % 2 == 0);
        let curve = curve((0..count).map(candidate), count / 4);
        assert!(curve.ranking.ties.len() <= MAX_DISTINCT_SCORES && curve.outline().len() < 2000);
        assert!((curve.area() - 50.0).abs() < 0.01);
    }
}
