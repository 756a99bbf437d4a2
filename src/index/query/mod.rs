//! From a sentence to its neighbours, from those to scores, and from a bag's scores to an answer.

mod bag;
mod similarity;
mod vote;
mod weights;

use parking_lot::Mutex;

use self::similarity::{Probe, ProbeTable};
use self::vote::Verdict;
use self::weights::Weights;
use super::Settings;
use super::features::{self, Description};
use super::lsh::{Collisions, MinHasher, NodeId};
use super::memory::{Memory, Node};
use super::spread::spread;
use crate::error::Result;
use crate::runtime::Cancel;
use crate::text::{Instance, Prediction, check_bag};

/// Up to this many nodes, comparing with all of them costs no more than LSH.
const SMALL_INDEX: usize = 512;

/// How many candidates are compared exactly, beyond twice the neighbours wanted.
const SPARE_CANDIDATES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    Bounded,
    Exhaustive,
}

/// Scratch memory, as much as the most queries that ever ran at once have needed. Unlike thread
/// locals, it is freed with the index.
#[derive(Default)]
pub(super) struct Workspaces(Mutex<Vec<Workspace>>);

#[derive(Default)]
struct Workspace {
    table: ProbeTable,
    collisions: Collisions,
}

/// A node that resembles a query.
#[derive(Clone, Copy)]
struct Match {
    node: NodeId,
    similarity: f32,
}

pub(super) struct Scorer<'a> {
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
        let weights = Weights::new(&query, &self.memory.statistics, self.settings.features);
        let mut workspace = self.workspaces.0.lock().pop().unwrap_or_default();
        let matches = self.nearest(&query, &weights, &mut workspace);
        self.workspaces.0.lock().push(workspace);
        Verdict::new(&query, matches, &weights, self.memory)
    }

    /// The most similar nodes, best first. One with the query's own features is always among them.
    fn nearest(
        &self,
        query: &Description,
        weights: &Weights,
        workspace: &mut Workspace,
    ) -> Vec<Match> {
        let Memory { nodes, forest, .. } = self.memory;
        let wanted = self.settings.neighbours;
        let probe = Probe::new(query, &weights.values, &mut workspace.table);
        let same = nodes.find(query.fingerprint);
        let compare = |(id, node): (NodeId, &Node)| {
            let similarity = probe.similarity(&node.features, node.mass)?;
            (Some(id) != same).then_some(Match { node: id, similarity })
        };
        let mut matches = Vec::new();
        if self.search == Search::Exhaustive || nodes.len() <= SMALL_INDEX {
            matches.extend(nodes.iter().filter_map(compare));
        } else {
            let (collisions, limit) = (&mut workspace.collisions, nodes.fingerprints().len());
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
