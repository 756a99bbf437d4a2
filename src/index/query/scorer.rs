//! Finding a sentence's neighbours, and answering from them.

use parking_lot::Mutex;

use super::similarity::{Match, Probe, ProbeTable};
use super::verdict::Verdict;
use super::weights::Weights;
use super::{bag, paper_vote, probability, signals};
use crate::error::Result;
use crate::index::features::{self, Description};
use crate::index::lsh::{Collisions, MinHasher, NodeId};
use crate::index::memory::{Correction, Memory, Node};
use crate::index::settings::{FeatureSet, Settings};
use crate::index::spread::spread;
use crate::runtime::Cancel;
use crate::text::{Instance, Prediction, check_bag};

/// Up to this many nodes, comparing with all of them costs no more than LSH.
const SMALL_INDEX: usize = 512;

/// How many candidates are compared exactly, beyond twice the neighbours wanted.
const SPARE_CANDIDATES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::index) enum Search {
    Bounded,
    Exhaustive,
}

/// Scratch memory, as much as the most queries that ever ran at once have needed. Unlike thread
/// locals, it is freed with the index.
#[derive(Default)]
pub(in crate::index) struct Workspaces(Mutex<Vec<Workspace>>);

#[derive(Default)]
struct Workspace {
    table: ProbeTable,
    collisions: Collisions,
}

pub(in crate::index) struct Scorer<'a> {
    pub memory: &'a Memory,
    pub settings: &'a Settings,
    pub hasher: &'a MinHasher,
    pub search: Search,
    pub workspaces: &'a Workspaces,
}

impl Scorer<'_> {
    pub fn score(
        &self,
        bags: &[impl AsRef<[Instance]> + Sync],
        cancel: &Cancel,
    ) -> Result<Vec<Result<Prediction>>> {
        let answer = |bag: &[Instance]| {
            check_bag(bag.len())?;
            for (position, sentence) in bag.iter().enumerate() {
                features::check(sentence).map_err(|error| error.in_bag(position, bag.len()))?;
            }
            let judge = |sentence| cancel.check().map(|()| self.judge(sentence));
            let verdicts: Result<Vec<_>> = spread(bag, bag.len(), judge).into_iter().collect();
            Ok(bag::prediction(&verdicts?, self.memory))
        };
        let answers = spread(bags, bags.len(), |bag| answer(bag.as_ref()));
        cancel.check()?;
        Ok(answers)
    }

    fn judge(&self, sentence: &Instance) -> Verdict {
        let query = Description::new(sentence, self.settings.features);
        let (fingerprint, truncated) = (query.fingerprint, query.truncated);
        let corrections = self.memory.correction(query.identity);
        let (scores, matches) = match corrections.first() {
            Some(first) => {
                let position = |one: &Correction| self.memory.catalogue.position(one.label);
                let scores = corrections.iter().map(|one| (position(one), 1.0)).collect();
                (scores, vec![Match { node: first.node, similarity: 1.0 }])
            }
            None => self.ask_neighbours(&query),
        };
        Verdict { scores, matches, corrections, fingerprint, truncated }
    }

    fn ask_neighbours(&self, query: &Description) -> (Vec<(usize, f32)>, Vec<Match>) {
        let memory = self.memory;
        let weights = Weights::new(query, &memory.statistics, self.settings.features);
        let mut workspace = self.workspaces.0.lock().pop().unwrap_or_default();
        let probe = Probe::new(query, &weights.values, &mut workspace.table);
        let matches = self.nearest(query, &weights, &probe, &mut workspace.collisions);
        let scores = match self.settings.features {
            FeatureSet::Rich => {
                let cases = signals::cases(query, &matches, &probe, &weights, memory);
                probability::scores(query, &cases, memory)
            }
            FeatureSet::Paper => paper_vote::scores(query, &matches, memory),
        };
        drop(probe);
        self.workspaces.0.lock().push(workspace);
        (scores, matches)
    }

    /// The most similar nodes, best first. One with the query's own features is always among them.
    fn nearest(
        &self,
        query: &Description,
        weights: &Weights,
        probe: &Probe,
        collisions: &mut Collisions,
    ) -> Vec<Match> {
        let Memory { nodes, forest, .. } = self.memory;
        let wanted = self.settings.neighbours;
        let same = nodes.find(query.fingerprint);
        let compare = |(id, node): (NodeId, &Node)| {
            let similarity = probe.similarity(&node.features, node.mass)?;
            (Some(id) != same).then_some(Match { node: id, similarity })
        };
        let mut matches = Vec::new();
        if self.search == Search::Exhaustive || nodes.len() <= SMALL_INDEX {
            matches.extend(nodes.iter().filter_map(compare));
        } else {
            let limit = nodes.fingerprints().len();
            forest.collide(&query.features, &weights.values, self.hasher, limit, collisions);
            let candidates = collisions.take_best(2 * wanted + SPARE_CANDIDATES);
            nodes.prefetch(&candidates);
            matches.reserve(candidates.len());
            matches.extend(candidates.into_iter().map(|id| (id, &nodes[id])).filter_map(compare));
        }

        let fingerprint = |found: &Match| nodes.fingerprints()[found.node as usize];
        let best_first = |one: &Match, other: &Match| {
            let by_similarity = other.similarity.total_cmp(&one.similarity);
            by_similarity.then_with(|| fingerprint(one).cmp(&fingerprint(other)))
        };
        let others = wanted - usize::from(same.is_some());
        if matches.len() > others {
            matches.select_nth_unstable_by(others, best_first);
            matches.truncate(others);
        }
        matches.sort_unstable_by(best_first);
        same.map(|node| Match { node, similarity: 1.0 }).into_iter().chain(matches).collect()
    }
}
