//! One part of the inverted index: what a run of writes did to each feature. It never changes.

use std::io;

use bytemuck::{Pod, Zeroable};

use super::catalogue::LabelId;
use super::nodes::Nodes;
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::index::features::Feature;
use crate::index::lsh::NodeId;

/// A posting's low bits hold its node: room for the most examples, and for many removed ones.
const NODE_BITS: u32 = 27;

/// The directory has an entry for about this many features.
const FEATURES_A_BUCKET: usize = 4;

/// Whether the nodes that have a feature are listed. Letters and form are only counted: their lists
/// would be long, and find little that the words do not.
pub(in crate::index) fn is_listed(feature: Feature) -> bool {
    feature.is_wording() && feature.salience() > 1
}

/// How many nodes have both a label and some feature. In a segment it is a difference, which wraps
/// around if it is negative.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::index) struct Tally {
    pub label: LabelId,
    pub count: u32,
}

/// A node in a feature's list, and its *tier*. One node in 2ⁿ has a tier of n or more, by the chance
/// of its fingerprint. Lists are sorted by tier, highest first, so each begins with a fair sample.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::index) struct Posting(u32);

impl Posting {
    fn new(node: NodeId, fingerprint: u64) -> Self {
        assert!(node >> NODE_BITS == 0, "compaction keeps the numbers of nodes low");
        Self((!fingerprint.leading_zeros().min(31) << NODE_BITS) | node)
    }

    pub fn node(self) -> NodeId {
        self.0 % (1 << NODE_BITS)
    }

    pub fn tier(self) -> u32 {
        !self.0 >> NODE_BITS
    }
}

/// A node has gained a label, or lost one.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub node: NodeId,
    pub label: LabelId,
    /// 1 or -1.
    pub difference: i32,
    /// Whether the node is in no list yet.
    pub is_new: bool,
}

/// A feature, and where its tallies and its postings start. They end where the next row's start.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Row {
    feature: Feature,
    tallies: u32,
    postings: u32,
}

pub(super) struct Segment {
    /// Sorted by feature. The last has none, and only ends the one before it.
    rows: Vec<Row>,
    /// The first row of each bucket, which is an equal share of the range of hashes.
    directory: Vec<u32>,
    /// A row's are sorted by label.
    tallies: Vec<Tally>,
    postings: Vec<Posting>,
}

impl Segment {
    pub fn new(events: &[Event], nodes: &Nodes) -> Self {
        let mut events = events.to_vec();
        events.sort_unstable_by_key(|event| event.label);
        let (mut pairs, mut postings) = (Vec::new(), Vec::new());
        for (number, event) in (0..).zip(&events) {
            let pair = |feature: &Feature| (u64::from(feature.0) << 32) | number;
            pairs.extend(nodes.features(event.node).iter().map(pair));
            let posting = || Posting::new(event.node, nodes.fingerprints()[event.node as usize]);
            postings.push(event.is_new.then(posting));
        }
        pairs.sort_unstable();

        let mut segment = Self::with_room(0, 0, pairs.len());
        for run in pairs.chunk_by(|one, other| one >> 32 == other >> 32) {
            let (feature, start) = (Feature((run[0] >> 32) as u32), segment.end());
            let event = |pair: &u64| &events[*pair as u32 as usize];
            for run in run.chunk_by(|one, other| event(one).label == event(other).label) {
                let count = run.iter().map(|pair| event(pair).difference).sum::<i32>();
                segment.push_tally(event(&run[0]).label, count.cast_unsigned());
            }
            if is_listed(feature) {
                let listed = run.iter().filter_map(|&pair| postings[pair as u32 as usize]);
                segment.postings.extend(listed);
                segment.postings[start.postings as usize..].sort_unstable();
            }
            segment.end_row(Row { feature, ..start });
        }
        segment.finished()
    }

    pub fn merge(one: &Self, other: &Self) -> Self {
        let mut merged = Self::with_room(
            one.rows.len() + other.rows.len(),
            one.tallies.len() + other.tallies.len(),
            one.postings.len() + other.postings.len(),
        );
        let (mut own, mut others) = (0, 0);
        loop {
            let feature = match (one.feature(own), other.feature(others)) {
                (None, None) => return merged.finished(),
                (Some(own), Some(others)) if own == others => own,
                (Some(feature), limit) if limit.is_none_or(|limit| feature < limit) => {
                    own = merged.copy_rows(one, own, limit);
                    continue;
                }
                (limit, _) => {
                    others = merged.copy_rows(other, others, limit);
                    continue;
                }
            };
            let (start, both) = (merged.end(), [one.row(own), other.row(others)]);
            merged.merge_tallies(both[0].0, both[1].0);
            merged.merge_postings(both[0].1, both[1].1);
            merged.end_row(Row { feature, ..start });
            (own, others) = (own + 1, others + 1);
        }
    }

    /// The same with the nodes' new `numbers`, and without the nodes that have none.
    pub fn renumbered(&self, numbers: &[Option<NodeId>]) -> Self {
        let mut kept = Self::with_room(self.rows.len(), self.tallies.len(), self.postings.len());
        let renumber = |posting: &Posting| {
            Some(Posting(posting.0 - posting.node() + numbers[posting.node() as usize]?))
        };
        for at in 0..self.rows.len() - 1 {
            let (start, (tallies, postings)) = (kept.end(), self.row(at));
            kept.tallies.extend_from_slice(tallies);
            kept.postings.extend(postings.iter().filter_map(renumber));
            kept.end_row(Row { feature: self.rows[at].feature, ..start });
        }
        kept.finished()
    }

    /// Its tallies and postings together.
    pub fn size(&self) -> usize {
        self.tallies.len() + self.postings.len()
    }

    /// The tallies and postings of those `features` that it has, each with its position among them.
    pub fn find(&self, features: &[Feature]) -> impl Iterator<Item = (usize, Lists<'_>)> {
        // A step at a time for all features, so that the cache misses overlap.
        let bucket = |&feature: &Feature| {
            let bucket = bucket(feature, self.directory.len() - 1);
            self.directory[bucket] as usize..self.directory[bucket + 1] as usize
        };
        let buckets: Vec<_> = features.iter().map(bucket).collect();
        std::hint::black_box(
            buckets.iter().fold(0, |all, rows| all ^ self.rows[rows.start].tallies),
        );
        features.iter().zip(buckets).enumerate().filter_map(|(position, (feature, rows))| {
            let found = self.rows[rows.clone()].binary_search_by_key(feature, |row| row.feature);
            Some((position, self.row(rows.start + found.ok()?)))
        })
    }

    pub fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        to.array(&self.rows)?;
        to.array(&self.directory)?;
        to.array(&self.tallies)?;
        to.array(&self.postings)
    }

    pub fn load(from: &mut ArrayReader) -> io::Result<Self> {
        let (rows, directory) = (from.array()?, from.array()?);
        Ok(Self { rows, directory, tallies: from.array()?, postings: from.array()? })
    }

    fn feature(&self, at: usize) -> Option<Feature> {
        (at + 1 < self.rows.len()).then(|| self.rows[at].feature)
    }

    fn row(&self, at: usize) -> Lists<'_> {
        self.rows(at, at + 1)
    }

    fn rows(&self, start: usize, end: usize) -> Lists<'_> {
        let (start, end) = (self.rows[start], self.rows[end]);
        (
            &self.tallies[start.tallies as usize..end.tallies as usize],
            &self.postings[start.postings as usize..end.postings as usize],
        )
    }
}

/// A feature's tallies and postings in one segment.
pub(super) type Lists<'a> = (&'a [Tally], &'a [Posting]);

/// Filling a new segment, a row at a time.
impl Segment {
    fn with_room(rows: usize, tallies: usize, postings: usize) -> Self {
        Self {
            rows: Vec::with_capacity(rows),
            directory: Vec::new(),
            tallies: Vec::with_capacity(tallies),
            postings: Vec::with_capacity(postings),
        }
    }

    fn end(&self) -> Row {
        let (tallies, postings) = (self.tallies.len() as u32, self.postings.len() as u32);
        Row { tallies, postings, ..Row::default() }
    }

    /// Keeps the row that began at `start`, unless nothing is left of it.
    fn end_row(&mut self, start: Row) {
        let end = self.end();
        if (start.tallies, start.postings) != (end.tallies, end.postings) {
            self.rows.push(start);
        }
    }

    fn push_tally(&mut self, label: LabelId, count: u32) {
        if count != 0 {
            self.tallies.push(Tally { label, count });
        }
    }

    /// Copies the rows from `start` on whose features are below `limit`, and gives the next.
    fn copy_rows(&mut self, from: &Self, start: usize, limit: Option<Feature>) -> usize {
        let (here, there) = (self.end(), from.rows[start]);
        let rest = &from.rows[start..from.rows.len() - 1];
        let mut end = start;
        for row in rest.iter().take_while(|row| limit.is_none_or(|limit| row.feature < limit)) {
            self.rows.push(Row {
                feature: row.feature,
                tallies: row.tallies - there.tallies + here.tallies,
                postings: row.postings - there.postings + here.postings,
            });
            end += 1;
        }
        let (tallies, postings) = from.rows(start, end);
        self.tallies.extend_from_slice(tallies);
        self.postings.extend_from_slice(postings);
        end
    }

    fn merge_tallies(&mut self, mut one: &[Tally], mut other: &[Tally]) {
        while let (Some(own), Some(others)) = (one.first(), other.first()) {
            let label = own.label.min(others.label);
            let count = |tally: &Tally| tally.count * u32::from(tally.label == label);
            self.push_tally(label, count(own).wrapping_add(count(others)));
            one = &one[usize::from(own.label == label)..];
            other = &other[usize::from(others.label == label)..];
        }
        self.tallies.extend_from_slice(if one.is_empty() { other } else { one });
    }

    fn merge_postings<'a>(&mut self, mut one: &'a [Posting], mut other: &'a [Posting]) {
        while let (Some(own), Some(others)) = (one.first(), other.first()) {
            if own > others {
                std::mem::swap(&mut one, &mut other);
            }
            let (run, rest) = one.split_at(one.partition_point(|&posting| posting <= other[0]));
            self.postings.extend_from_slice(run);
            one = rest;
        }
        self.postings.extend_from_slice(if one.is_empty() { other } else { one });
    }

    fn finished(mut self) -> Self {
        let buckets = self.rows.len() / FEATURES_A_BUCKET + 1;
        self.directory = vec![0; buckets + 1];
        self.rows.iter().for_each(|row| self.directory[bucket(row.feature, buckets) + 1] += 1);
        (1..=buckets).for_each(|bucket| self.directory[bucket] += self.directory[bucket - 1]);
        self.rows.push(self.end());
        self.rows.shrink_to_fit();
        self.tallies.shrink_to_fit();
        self.postings.shrink_to_fit();
        self
    }
}

fn bucket(feature: Feature, buckets: usize) -> usize {
    ((u64::from(feature.0) * buckets as u64) >> 32) as usize
}
