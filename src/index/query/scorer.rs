//! Finding a sentence's neighbours, and answering from them.

use parking_lot::Mutex;

use super::candidates::{Accumulator, candidates};
use super::similarity::{Match, Probe, ProbeTable};
use super::verdict::Verdict;
use super::weights::Weights;
use super::{bag, paper_vote, probability, signals};
use crate::error::Result;
use crate::index::features::{self, Description};
use crate::index::lsh::{Collisions, NodeId};
use crate::index::memory::{Bands, Correction, Memory};
use crate::index::settings::Settings;
use crate::index::spread::spread;
use crate::runtime::Cancel;
use crate::text::{Instance, Prediction, check_bag};

/// Up to this many nodes, comparing with all of them costs no more than choosing some.
const SMALL_INDEX: usize = 512;

/// How many of the candidates from LSH are compared exactly, beyond twice the neighbours wanted.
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
    accumulator: Accumulator,
    collisions: Collisions,
}

/// Scores by position among the published labels, and the neighbours.
type Answer = (Vec<(usize, f32)>, Vec<Match>);

pub(in crate::index) struct Scorer<'a> {
    pub memory: &'a Memory,
    pub settings: &'a Settings,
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

    fn ask_neighbours(&self, query: &Description) -> Answer {
        let mut workspace = self.workspaces.0.lock().pop().unwrap_or_default();
        let answer = match &self.memory.bands {
            None => self.weigh(query, &mut workspace),
            Some(bands) => self.vote(query, bands, &mut workspace),
        };
        self.workspaces.0.lock().push(workspace);
        answer
    }

    /// The default method.
    fn weigh(&self, query: &Description, workspace: &mut Workspace) -> Answer {
        let (Self { memory, settings, .. }, Workspace { table, accumulator, .. }) =
            (self, workspace);
        let occurrences = memory.inverted.occurrences(&query.features);
        let weights = Weights::new(query, &occurrences, &memory.inverted);
        let probe = Probe::new(query, &weights.values, table);
        let matches = self.nearest(query, &probe, || {
            candidates(query, &weights, &occurrences, memory, settings, accumulator)
        });
        let cases = signals::cases(query, &matches, &probe, &weights, memory);
        (probability::scores(query, &cases, memory), matches)
    }

    /// The paper's method.
    fn vote(&self, query: &Description, bands: &Bands, workspace: &mut Workspace) -> Answer {
        let Workspace { table, collisions, .. } = workspace;
        let probe = Probe::new(query, &vec![1; query.features.len()], table);
        let matches = self.nearest(query, &probe, || {
            let limit = self.memory.nodes.fingerprints().len();
            bands.forest.collide(&query.features, &bands.hasher, limit, collisions);
            collisions.take_best(2 * self.settings.neighbours + SPARE_CANDIDATES)
        });
        (paper_vote::scores(query, &matches, self.memory), matches)
    }

    /// The most similar nodes, best first. One with the query's own features is always among them.
    fn nearest(
        &self,
        query: &Description,
        probe: &Probe,
        candidates: impl FnOnce() -> Vec<NodeId>,
    ) -> Vec<Match> {
        let (nodes, wanted) = (&self.memory.nodes, self.settings.neighbours);
        let same = nodes.find(query.fingerprint);
        let compare = |node: NodeId| {
            let similarity = probe.similarity(nodes.features(node), nodes.mass(node))?;
            (Some(node) != same).then_some(Match { node, similarity })
        };
        let mut matches = Vec::new();
        if self.search == Search::Exhaustive || nodes.len() <= SMALL_INDEX {
            matches.extend(nodes.ids().filter_map(compare));
        } else {
            let candidates = candidates();
            nodes.prefetch(&candidates);
            matches.reserve(candidates.len());
            matches.extend(candidates.into_iter().filter_map(compare));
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
