//! Fitting thresholds that hold on new text, and not only on the data that they were fitted on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexSet;

use super::thresholds::{Cutoffs, MIN_FACTS, PRECISIONS, Thresholds, UNREACHED};
use crate::text::{NamePair, Prediction};

/// By how many standard errors the data must speak for a threshold.
const STANDARD_ERRORS: f64 = 1.0;

/// The same against a threshold that was fitted before, and so has evidence of its own.
const REFIT_STANDARD_ERRORS: f64 = 2.5;

/// A threshold is lowered only to let in candidates that are right this often. Held-out pairs are
/// harder than new text, which repeats pairs that the engine knows, so they alone would set it too low.
const LEAST_PRECISION_ADDED: f64 = 0.3;

/// How far below an asked precision the true one may be, at those standard errors.
const PRECISION_MARGIN: f64 = 0.05;

/// Data with fewer distinct pairs of names has placeholders for names, which tell no pairs apart.
const MIN_PAIRS: usize = 20;

/// An engine's answers on labelled data that it did not learn from.
#[derive(Default)]
pub(crate) struct Validation {
    relations: IndexSet<String>,
    items: Vec<Item>,
    /// The true relations, by the content of an item.
    gold: HashMap<u64, BTreeSet<usize>>,
}

struct Item {
    content: u64,
    pair: Option<NamePair>,
    facts: Vec<usize>,
    scores: Vec<(usize, f32)>,
}

/// A score, whether its relation is true, and how much it counts.
type Candidate = (f32, bool, f64);

impl Validation {
    /// Items with the same `content` share their labels: a file may give each label a row of its own.
    pub fn add(
        &mut self,
        content: u64,
        pair: Option<NamePair>,
        Prediction { labels, scores, .. }: &Prediction,
        gold: &BTreeSet<String>,
    ) {
        let gold = labels.relations_among(gold.iter().map(String::as_str)).into_iter();
        let gold = gold.filter(|name| labels.position(name).is_some());
        let facts = Vec::from_iter(gold.map(|name| self.number(name)));
        self.gold.entry(content).or_default().extend(&facts);
        // An index scores 0 for all that it knows nothing of, which no threshold may let in.
        let scored = (0..scores.len()).filter(|&at| scores[at] > 0.0 && labels.is_relation(at));
        let scores = scored.map(|at| (self.number(&labels.names()[at]), scores[at])).collect();
        self.items.push(Item { content, pair, facts, scores });
    }

    /// A threshold for the best F1 leaves its `earlier` value only for a gain that is no luck. `None`
    /// if there are fewer than [`MIN_FACTS`] facts.
    pub fn fit(&self, earlier: &Thresholds) -> Option<Thresholds> {
        self.fit_adding_from(earlier, LEAST_PRECISION_ADDED)
    }

    /// As [`fit`](Self::fit), where candidates that are right only `least` of the time may be let in.
    pub fn fit_adding_from(&self, earlier: &Thresholds, least: f64) -> Option<Thresholds> {
        let mut counts = vec![0; self.relations.len()];
        self.items.iter().flat_map(|item| &item.facts).for_each(|&relation| counts[relation] += 1);
        if counts.iter().sum::<usize>() < MIN_FACTS {
            return None;
        }
        let (candidates, facts) = self.candidates();
        let all = Curve::new(candidates.concat());
        // Accepting a candidate raises F1 if its chance to be right is over half of that F1.
        let break_even = all.best_f1(facts) / 2.0;
        let standard_errors =
            if earlier.were_fitted() { REFIT_STANDARD_ERRORS } else { STANDARD_ERRORS };
        let break_even =
            BreakEven { adding: break_even.max(least), dropping: break_even, standard_errors };
        let pooled = all.cutoffs(earlier.pooled.best_f1, break_even, &BTreeMap::new());
        let mut relations = BTreeMap::new();
        for (at, (name, candidates)) in self.relations.iter().zip(candidates).enumerate() {
            if counts[at] >= MIN_FACTS {
                let own = Some(earlier.best_f1(name)).filter(|&own| own != earlier.pooled.best_f1);
                let start = own.unwrap_or(pooled.best_f1);
                relations.insert(
                    name.clone(),
                    Curve::new(candidates).cutoffs(start, break_even, &pooled.precision),
                );
            }
        }
        for (name, &Cutoffs { best_f1, .. }) in &earlier.relations {
            if best_f1 != earlier.pooled.best_f1 {
                relations
                    .entry(name.clone())
                    .or_insert_with(|| Cutoffs { best_f1, ..pooled.clone() });
            }
        }
        Some(Thresholds { pooled, relations })
    }

    fn number(&mut self, relation: &str) -> usize {
        (self.relations.get_index_of(relation))
            .unwrap_or_else(|| self.relations.insert_full(relation.to_owned()).0)
    }

    /// Each relation's candidates, and the weight of all true facts. The sentences about one pair are
    /// mostly right or wrong together, so they count as the square root of their number.
    fn candidates(&self) -> (Vec<Vec<Candidate>>, f64) {
        let mut sizes = HashMap::<_, f64>::new();
        self.items
            .iter()
            .flat_map(|item| item.pair)
            .for_each(|pair| *sizes.entry(pair).or_default() += 1.0);
        let (mut candidates, mut facts) = (vec![Vec::new(); self.relations.len()], 0.0);
        for Item { content, pair, scores, .. } in &self.items {
            let pair = pair.filter(|_| sizes.len() >= MIN_PAIRS);
            let weight = pair.map_or(1.0, |pair| sizes[&pair].sqrt().recip());
            let gold = &self.gold[content];
            facts += weight * gold.len() as f64;
            for &(relation, score) in scores {
                candidates[relation].push((score, gold.contains(&relation), weight));
            }
        }
        (candidates, facts)
    }
}

/// The precision above which candidates are worth adding, and below which they are worth dropping.
#[derive(Clone, Copy)]
struct BreakEven {
    adding: f64,
    dropping: f64,
    /// By how much they must pass it.
    standard_errors: f64,
}

/// What each distinct score lets in, from the highest down. The first point lets in nothing.
struct Curve(Vec<Point>);

#[derive(Clone, Copy)]
struct Point {
    score: f32,
    /// Halfway to the next score.
    threshold: f32,
    accepted: f64,
    correct: f64,
}

impl Curve {
    fn new(mut candidates: Vec<Candidate>) -> Self {
        candidates.sort_unstable_by(|a, b| b.partial_cmp(a).expect("scores are finite"));
        let mut last =
            Point { score: f32::INFINITY, threshold: UNREACHED, accepted: 0.0, correct: 0.0 };
        let (mut points, mut passed) = (vec![last], 0);
        for tied in candidates.chunk_by(|a, b| a.0 == b.0) {
            passed += tied.len();
            last.score = tied[0].0;
            last.threshold =
                candidates.get(passed).map_or(last.score, |next| next.0.midpoint(last.score));
            last.accepted += tied.iter().map(|one| one.2).sum::<f64>();
            last.correct += tied.iter().filter(|one| one.1).map(|one| one.2).sum::<f64>();
            points.push(last);
        }
        Self(points)
    }

    fn best_f1(&self, facts: f64) -> f64 {
        self.0
            .iter()
            .map(|point| 2.0 * point.correct / (point.accepted + facts))
            .fold(0.0, f64::max)
    }

    fn at(&self, threshold: f32) -> Point {
        self.0[self.0.partition_point(|point| point.score >= threshold) - 1]
    }

    /// A relation that has too few candidates to prove a precision needs only to agree with the
    /// `pooled` threshold for it.
    fn cutoffs(&self, start: f32, break_even: BreakEven, pooled: &BTreeMap<u8, f32>) -> Cutoffs {
        let lowest = |percent| {
            let precision = f64::from(percent) / 100.0;
            let agrees =
                |&shared: &f32| self.at(shared).correct >= precision * self.at(shared).accepted;
            let shared = pooled.get(&percent).copied().filter(agrees);
            Some((
                percent,
                shared.into_iter().chain(self.for_precision(precision)).reduce(f32::min)?,
            ))
        };
        let precision = PRECISIONS.into_iter().filter_map(lowest).collect();
        Cutoffs { best_f1: self.moved(start, break_even), precision }
    }

    /// The threshold whose gain over `start` is highest once luck is taken off, or else `start`.
    fn moved(&self, start: f32, break_even: BreakEven) -> f32 {
        let from = self.at(start);
        let sure_gain = |to: &Point| {
            let (accepted, correct) = (to.accepted - from.accepted, to.correct - from.correct);
            let standard_errors = break_even.standard_errors;
            let break_even = if accepted > 0.0 { break_even.adding } else { break_even.dropping };
            let error = (accepted.abs() * break_even * (1.0 - break_even)).sqrt();
            correct - break_even * accepted - standard_errors * error
        };
        let gains = self.0.iter().map(|to| (sure_gain(to), to.threshold));
        gains.fold((0.0, start), |best, next| if next.0 > best.0 { next } else { best }).1
    }

    /// The lowest threshold that had this precision, on enough candidates to keep the margin.
    fn for_precision(&self, precision: f64) -> Option<f32> {
        let holds = |[above, point]: &&[Point; 2]| {
            let floor = precision - PRECISION_MARGIN;
            let error = (floor * (1.0 - floor) / point.accepted).sqrt();
            let least = precision.max(floor + STANDARD_ERRORS * error);
            point.correct > above.correct && point.correct / point.accepted >= least
        };
        self.0.array_windows().rfind(holds).map(|[_, point]| point.threshold)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From scores, each with its hits and misses.
    fn curve(groups: &[(f32, usize, usize)]) -> Curve {
        let group = |&(score, hits, misses)| {
            [vec![(score, true, 1.0); hits], vec![(score, false, 1.0); misses]].concat()
        };
        Curve::new(groups.iter().flat_map(group).collect())
    }

    #[test]
    fn a_precision_needs_enough_candidates() {
        let curve = curve(&[(0.75, 19, 0), (0.5, 10, 10), (0.25, 1, 99)]);
        // 29 of 39 is over 74%, but may be luck.
        let lowest = [0.2, 0.7, 0.74, 0.99].map(|precision| curve.for_precision(precision));
        assert_eq!(lowest, [Some(0.25), Some(0.375), Some(0.625), Some(0.625)]);
        assert_eq!(self::curve(&[(0.75, 5, 0)]).for_precision(0.9), None);
    }

    #[test]
    fn a_threshold_moves_for_a_clear_gain_only() {
        let moved = |groups: &[_]| {
            curve(groups).moved(0.5, BreakEven { adding: 0.4, dropping: 0.4, standard_errors: 1.0 })
        };
        assert_eq!(moved(&[(0.75, 30, 0), (0.375, 3, 2), (0.125, 0, 50)]), 0.5);
        assert_eq!(moved(&[(0.75, 30, 0), (0.375, 30, 20), (0.125, 0, 50)]), 0.25);
        assert_eq!(moved(&[(0.875, 30, 0), (0.625, 1, 3)]), 0.5);
        assert_eq!(moved(&[(0.875, 30, 0), (0.625, 10, 30)]), 0.75);
    }
}
