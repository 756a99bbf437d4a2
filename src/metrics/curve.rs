//! The precision-recall curve over every (pair, relation) score.

use super::counts::percent;

/// Candidates from the most confident to the least.
pub(super) struct Curve {
    /// Each candidate's score, and whether it is a gold fact.
    ranked: Vec<(f32, bool)>,
    facts: usize,
}

impl Curve {
    /// `facts` may exceed the true candidates: an engine cannot propose a label it does not have.
    pub fn new(mut candidates: Vec<(f32, bool)>, facts: usize) -> Self {
        candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Self { ranked: candidates, facts }
    }

    /// Each rank from 1, with the number of facts found by then. Candidates that tie share their
    /// facts evenly, so the order of the rows never matters.
    fn points(&self) -> impl Iterator<Item = (usize, f64)> {
        let mut found = 0.0;
        let counts = self.ranked.chunk_by(|a, b| a.0 == b.0).flat_map(move |tied| {
            let (before, gained) = (found, tied.iter().filter(|(_, gold)| *gold).count() as f64);
            found += gained;
            (1..=tied.len()).map(move |taken| before + gained * taken as f64 / tied.len() as f64)
        });
        (1..).zip(counts)
    }

    /// Trapezoids from the first point on, as OpenNRE sums them.
    pub fn area(&self) -> f64 {
        let precision = |(rank, found): (usize, f64)| found / rank as f64;
        let steps = self.points().zip(self.points().skip(1));
        let area =
            steps.fold(0.0, |sum, (a, b)| sum + (b.1 - a.1) * (precision(a) + precision(b)) / 2.0);
        percent(area, self.facts)
    }

    pub fn precision_at(&self, rank: usize) -> Option<f64> {
        self.points().nth(rank - 1).map(|(_, found)| percent(found, rank))
    }

    pub fn best_f1(&self) -> f64 {
        self.points()
            .map(|(rank, found)| percent(2.0 * found, rank + self.facts))
            .fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_worked_by_hand() {
        // Precision 1, 1/2, 2/3 at recall 1/4, 1/4, 2/4: one trapezoid of width 1/4.
        let curve = Curve::new(vec![(0.2, true), (0.9, true), (0.5, false)], 4);
        assert!((curve.area() - 100.0 * 0.25 * (0.5 + 2.0 / 3.0) / 2.0).abs() < 1e-9);
        assert_eq!((curve.precision_at(2), curve.precision_at(4)), (Some(50.0), None));
        assert!((curve.best_f1() - 400.0 / 7.0).abs() < 1e-9);
    }

    #[test]
    fn ties_favour_neither_order() {
        for tied in [[true, false], [false, true]] {
            let curve = Curve::new(tied.map(|gold| (0.5, gold)).to_vec(), 1);
            assert_eq!(curve.precision_at(1), Some(50.0));
        }
    }
}
