//! For each feature, the nodes that have it and how often it occurs with each label. Those counts
//! are all that an index learns. They are integers, so deleting an example undoes adding it exactly.
//!
//! As in a log-structured merge tree, each write adds a segment, and segments of like size are
//! merged. So a write reads memory in order, and takes hardly longer in a large index.

use std::io;
use std::sync::Arc;

use super::nodes::Nodes;
use super::segment::{Event, Lists, Posting, Segment, Tally};
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::index::features::Feature;
use crate::index::lsh::NodeId;
use crate::index::spread::spread;

/// Each segment is kept at least this many times as large as the next.
const GROWTH: usize = 4;

/// A segment is made from this many events at most, so that sorting stays in the processor's cache.
const PIECE: usize = 4096;

/// A long write makes this many segments at a time.
const PIECES_AT_ONCE: usize = 16;

/// Copies share their segments.
#[derive(Clone, Default)]
pub(in crate::index) struct InvertedIndex {
    /// Oldest first.
    segments: Vec<Arc<Segment>>,
    by_label: Vec<u32>,
    total: u32,
    /// What is in no segment yet.
    staged: Vec<Event>,
}

impl InvertedIndex {
    /// The number of nodes that have each label.
    pub fn by_label(&self) -> &[u32] {
        &self.by_label
    }

    /// The sum of [`by_label`](Self::by_label).
    pub fn total(&self) -> u32 {
        self.total
    }

    pub fn occurrences(&self, features: &[Feature]) -> Occurrences<'_> {
        let segments = self.segments.len().max(1);
        let mut lists: Vec<Lists> = vec![(&[], &[]); features.len() * segments];
        for (number, segment) in self.segments.iter().enumerate() {
            for (position, found) in segment.find(features) {
                lists[position * segments + number] = found;
            }
        }
        let (mut sums, mut ends) = (Vec::new(), vec![0]);
        if segments > 1 {
            let mut counts = vec![0_u32; self.by_label.len()];
            for parts in lists.chunks(segments) {
                let tallies = || parts.iter().flat_map(|(tallies, _)| *tallies);
                tallies().for_each(|tally| {
                    let count = &mut counts[tally.label as usize];
                    *count = count.wrapping_add(tally.count);
                });
                tallies().for_each(|&Tally { label, .. }| {
                    let count = std::mem::take(&mut counts[label as usize]);
                    if count != 0 {
                        sums.push(Tally { label, count });
                    }
                });
                ends.push(sums.len());
            }
        }
        Occurrences { lists, segments, sums, ends }
    }

    /// Notes an event, for [`settle`](Self::settle) to enter.
    pub(super) fn stage(&mut self, event: Event) {
        let Event { label, difference, .. } = event;
        self.by_label.resize(self.by_label.len().max(label as usize + 1), 0);
        let count = &mut self.by_label[label as usize];
        *count = count.wrapping_add_signed(difference);
        self.total = self.total.wrapping_add_signed(difference);
        self.staged.push(event);
    }

    /// Enters the staged events as one more segment. It uses the pool only if it `may_wait` for it.
    pub(super) fn settle(&mut self, nodes: &Nodes, may_wait: bool) {
        let mut segments = Vec::new();
        for events in std::mem::take(&mut self.staged).chunks(PIECE * PIECES_AT_ONCE) {
            let work = if may_wait && events.len() > PIECE { events.len() } else { 0 };
            for segment in spread(events.chunks(PIECE), work, |piece| Segment::new(piece, nodes)) {
                segments.push(Arc::new(segment));
                merge(&mut segments, GROWTH);
            }
        }
        merge(&mut segments, usize::MAX);
        self.segments.extend(segments);
    }

    /// The same with its latest segments merged, if they are due. Now and then that takes long.
    pub fn tidied(&self) -> Self {
        let mut tidied = self.clone();
        merge(&mut tidied.segments, GROWTH);
        tidied
    }

    /// The same in as few segments as can be.
    pub fn merged(&self) -> Self {
        let mut merged = self.clone();
        merge(&mut merged.segments, usize::MAX);
        merged
    }

    /// The same with the nodes' new `numbers`, and no trace of the nodes that have none.
    pub(super) fn renumbered(&self, numbers: &[Option<NodeId>]) -> Self {
        let mut renumbered = self.merged();
        for segment in &mut renumbered.segments {
            *segment = Arc::new(segment.renumbered(numbers));
        }
        renumbered
    }

    /// Only one segment is sure to hold no counts of deleted examples, so it saves no more.
    pub(super) fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        let Self { segments, by_label, total, .. } = self.merged();
        if segments.len() > 1 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        to.json(&(segments.len(), by_label, total))?;
        segments.iter().try_for_each(|segment| segment.save(to))
    }

    pub(super) fn load(from: &mut ArrayReader) -> io::Result<Self> {
        let (count, by_label, total): (usize, _, _) = from.json()?;
        let segments = (0..count).map(|_| Segment::load(from).map(Arc::new));
        Ok(Self { segments: segments.collect::<Result<_, _>>()?, by_label, total, staged: vec![] })
    }
}

/// Merges the last two segments until the older is `growth` times as large, or positions in their
/// merger would not fit in 32 bits.
fn merge(segments: &mut Vec<Arc<Segment>>, growth: usize) {
    while let [.., older, newer] = &segments[..]
        && older.size() < newer.size().max(1).saturating_mul(growth)
        && u32::try_from(older.size() + newer.size()).is_ok()
    {
        let merged = Segment::merge(older, newer);
        segments.splice(segments.len() - 2.., [Arc::new(merged)]);
    }
}

/// What the index knows of a query's features, by their positions.
pub(in crate::index) struct Occurrences<'a> {
    /// For each feature, what each segment has.
    lists: Vec<Lists<'a>>,
    segments: usize,
    /// If there are several segments: each feature's tallies added up, and where they end.
    sums: Vec<Tally>,
    ends: Vec<usize>,
}

impl Occurrences<'_> {
    /// In no order, and without zeros.
    pub fn tallies(&self, position: usize) -> &[Tally] {
        match self.segments {
            1 => self.lists[position].0,
            _ => &self.sums[self.ends[position]..self.ends[position + 1]],
        }
    }

    /// The parts of a feature's list, each sorted by tier. They may name vacant nodes.
    pub fn postings(&self, position: usize) -> impl Iterator<Item = &[Posting]> {
        self.lists[position * self.segments..][..self.segments].iter().map(|lists| lists.1)
    }
}
