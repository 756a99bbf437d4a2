//! Choosing, from the inverted index, the few nodes that are worth comparing with a query.
//!
//! Most of a query's weight is in its rare features, whose lists are short. So it takes the lists with
//! the most weight for their length first, and adds up the weight that each node shares with it. The
//! first lists *open* a score for every node in them. Longer ones only *raise* the scores that are
//! open, which is much quicker. The nodes that promise the highest similarity are the candidates.
//! A few more come from a sample of the lists that opened nothing, in case the rare features mislead.
//!
//! Every choice rests on counts of stored examples and on fingerprints, so none depends on the order
//! of writes.

use super::weights::Weights;
use crate::index::features::Description;
use crate::index::lsh::NodeId;
use crate::index::memory::{Memory, Occurrences, Posting, Profile, is_link, is_listed};
use crate::index::settings::Settings;

/// A query's *effort* is the number of bands in the settings, times the square root of the number of
/// nodes. For each unit of it, so many postings open scores, so many raise them, and so many nodes
/// are compared.
const OPENING: f32 = 0.11;
const RAISING: f32 = 0.35;
const COMPARED: f32 = 0.0035;

/// Besides, so many postings for each band open scores. So many more nodes are compared, and two for
/// each neighbour that is wanted.
const SPARE_OPENING: usize = 30;
const SPARE_COMPARED: usize = 130;

/// The sample adds one part in this many.
const SAMPLE: usize = 8;

/// The share of the unread wording between the entities that a node is taken to have, if its profile
/// says that it is worded like the query.
const LIKE_LINK: f32 = 0.6;

/// Scores are integers, in which all of a query's features together weigh this much. Rounding each
/// up leaves the sum within 16 bits.
const QUERY_WEIGHT: f32 = 50_000.0;

/// Promises are counted in this many ranges, to find the highest without sorting.
const RANGES: usize = 1024;

/// Space for scoring nodes, reused from one query to the next.
#[derive(Default)]
pub(super) struct Accumulator {
    /// By node, and a bit for each node that says whether it is open. All zero between queries.
    scores: Vec<u16>,
    is_open: Vec<u64>,
    /// The first `count` are the open nodes.
    open: Vec<NodeId>,
    count: usize,
    profiles: Vec<(u16, Profile)>,
    promises: Vec<f32>,
}

/// One of the query's features, as a list of nodes.
struct List {
    position: usize,
    length: usize,
    gain: u16,
}

pub(super) fn candidates(
    query: &Description,
    weights: &Weights,
    occurrences: &Occurrences,
    memory: &Memory,
    settings: &Settings,
    accumulator: &mut Accumulator,
) -> Vec<NodeId> {
    let effort = settings.bands as f32 * (memory.nodes.len() as f32).sqrt();
    let opening = (OPENING * effort) as usize + SPARE_OPENING * settings.bands;
    let wanted = (COMPARED * effort) as usize + SPARE_COMPARED + 2 * settings.neighbours;
    let budget = opening + (RAISING * effort) as usize;
    accumulator.make_room(memory.nodes.profiles().len());

    let (mut read, mut unopened) = (0, Vec::new());
    for list in lists(query, weights) {
        // Where no feature is rare, a longer list must do.
        if read + list.length <= if read < opening / SAMPLE { budget / 2 } else { opening } {
            occurrences.postings(list.position).for_each(|part| accumulator.open(part, list.gain));
            read += list.length;
        } else {
            unopened.push(list);
        }
    }
    let (sample, mut unread_link) =
        (opening.saturating_sub(read).max(opening / SAMPLE) as u64, 0.0);
    for &List { position, length, gain } in &unopened {
        if read + length <= budget {
            occurrences.postings(position).for_each(|part| accumulator.raise(part, gain));
            read += length;
        } else if is_link(query.features[position]) {
            unread_link += f32::from(gain);
        }
    }
    let mut candidates = accumulator.take_best(wanted, query, unread_link, memory);

    let unread: u64 = unopened.iter().map(|list| u64::from(list.gain)).sum();
    for List { position, length, gain } in unopened {
        let share = sample * u64::from(gain) / unread;
        let tier = (length as u64 / share.max(1)).next_power_of_two().ilog2();
        for part in occurrences.postings(position) {
            let end = part.iter().position(|posting| posting.tier() < tier);
            accumulator.open(&part[..end.unwrap_or(part.len())], gain);
        }
    }
    let wanted = wanted + wanted / SAMPLE - candidates.len();
    candidates.extend(accumulator.take_best(wanted, query, 0.0, memory));
    candidates.sort_unstable();
    candidates.dedup();
    candidates
}

/// The query's lists, best first.
fn lists(query: &Description, weights: &Weights) -> Vec<List> {
    let per_weight = QUERY_WEIGHT / weights.values.iter().sum::<u32>() as f32;
    let list = |position: usize| List {
        position,
        length: weights.seen[position] as usize,
        gain: 1 + (weights.values[position] as f32 * per_weight) as u16,
    };
    let listed = (0..query.features.len()).filter(|&position| is_listed(query.features[position]));
    let mut lists: Vec<_> = listed.map(list).filter(|list| list.length > 0).collect();
    let cost = |list: &List| (list.length as f32 / f32::from(list.gain).powi(2)).to_bits();
    lists.sort_by_cached_key(cost);
    lists
}

impl Accumulator {
    fn make_room(&mut self, nodes: usize) {
        self.scores.resize(nodes, 0);
        self.is_open.resize(nodes.div_ceil(64), 0);
    }

    fn open(&mut self, postings: &[Posting], gain: u16) {
        self.open.resize(self.open.len().max(self.count + postings.len()), 0);
        let (scores, is_open) = (&mut self.scores[..], &mut self.is_open[..]);
        let (open, mut count) = (&mut self.open[..], self.count);
        for node in postings.iter().map(|posting| posting.node() as usize) {
            // Without a branch, because whether a node is new cannot be predicted.
            open[count] = node as NodeId;
            count += (!is_open[node / 64] >> (node % 64)) as usize & 1;
            is_open[node / 64] |= 1 << (node % 64);
            scores[node] += gain;
        }
        self.count = count;
    }

    fn raise(&mut self, postings: &[Posting], gain: u16) {
        let (scores, is_open) = (&mut self.scores[..], &self.is_open[..]);
        let mut found = [0; 256];
        for postings in postings.chunks(found.len()) {
            let mut count = 0;
            for node in postings.iter().map(|posting| posting.node() as usize) {
                found[count % found.len()] = node;
                count += (is_open[node / 64] >> (node % 64)) as usize & 1;
            }
            found[..count].iter().for_each(|&node| scores[node] += gain);
        }
    }

    /// Takes the nodes with the highest promise: the similarity that their scores suggest. The
    /// `unread_link` is the weight of the wording between the entities that the scores leave out.
    fn take_best(
        &mut self,
        wanted: usize,
        query: &Description,
        unread_link: f32,
        memory: &Memory,
    ) -> Vec<NodeId> {
        let (scores, is_open) = (&mut self.scores[..], &mut self.is_open[..]);
        let (open, profiles) =
            (&self.open[..std::mem::take(&mut self.count)], memory.nodes.profiles());
        // In a short loop of its own, so that many cache misses overlap.
        let close = |&node: &NodeId| {
            is_open[node as usize / 64] = 0;
            (std::mem::take(&mut scores[node as usize]), profiles[node as usize])
        };
        self.profiles.clear();
        self.profiles.extend(open.iter().map(close));

        let (own, per_mass) = (Profile::new(&query.features, query.mass), 1.0 / query.mass as f32);
        let promise = move |&(score, profile): &(u16, Profile)| {
            let link = f32::from(own.has_link_like(profile)) * LIKE_LINK * unread_link;
            let shared = (f32::from(score) + link) * (1.0 / QUERY_WEIGHT);
            let union = 1.0 + profile.mass() * per_mass - 0.5 * shared;
            f32::from(!profile.is_vacant()) * shared / union
        };
        self.promises.clear();
        self.promises.extend(self.profiles.iter().map(promise));

        let least = least_of_best(&self.promises, wanted);
        let promised = self.promises.iter().zip(open);
        let mut best: Vec<_> = promised.filter(|&(&promise, _)| promise >= least).collect();
        if best.len() > wanted {
            let fingerprint = |&node: &NodeId| memory.nodes.fingerprints()[node as usize];
            best.select_nth_unstable_by(wanted, |one, other| {
                let by_promise = other.0.total_cmp(one.0);
                by_promise.then_with(|| fingerprint(one.1).cmp(&fingerprint(other.1)))
            });
            best.truncate(wanted);
        }
        best.into_iter().map(|(_, &node)| node).collect()
    }
}

/// A positive number that the `wanted` highest promises reach, if so many are positive, and few others.
fn least_of_best(promises: &[f32], wanted: usize) -> f32 {
    // The bits of a positive float rise with it. These ranges divide the sixteen doublings below 2.
    const SHIFT: u32 = 17;
    const LOWEST: usize = (2.0_f32.to_bits() >> SHIFT) as usize - RANGES;
    let mut counts = vec![0_u32; RANGES];
    for promise in promises {
        counts[((promise.to_bits() >> SHIFT) as usize).saturating_sub(LOWEST).min(RANGES - 1)] += 1;
    }
    let mut above = 0;
    let enough = (1..RANGES).rfind(|&range| {
        above += counts[range] as usize;
        above >= wanted
    });
    enough.map_or(f32::MIN_POSITIVE, |range| f32::from_bits(((LOWEST + range) as u32) << SHIFT))
}
