//! The examples by id, without their text.

use std::io;
use std::ops::Index;

use bytemuck::{Pod, Zeroable};

use super::catalogue::LabelId;
use super::signatures::SignatureId;
use super::table::Table;
use crate::index::arrays::{ArrayReader, ArrayWriter};
use crate::index::lsh::NodeId;
use crate::text::NamePair;

/// An example's number. It gets a new one each time that it is written.
pub(in crate::index) type ExampleId = u32;

/// An example's record, with numbers in place of names.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Placement {
    pub content: u64,
    pub revision: i64,
    pub names: NamePair,
    pub node: NodeId,
    pub label: LabelId,
    pub signature: SignatureId,
    /// 0 or 1.
    pub correction: u32,
}

/// Stands for the revision of an example that was deleted, or written again.
const REMOVED: i64 = 0;

#[derive(Clone, Default)]
pub(super) struct Placements {
    placements: Vec<Placement>,
    /// The ids end to end, and where each ends.
    ids: String,
    ends: Vec<u64>,
    /// The latest number of each id.
    by_id: Table,
    removed: usize,
}

impl Placements {
    pub fn len(&self) -> usize {
        self.placements.len() - self.removed
    }

    /// How many have been removed, and still take up room.
    pub fn removed(&self) -> usize {
        self.removed
    }

    pub fn is_removed(&self, example: ExampleId) -> bool {
        self[example].revision == REMOVED
    }

    pub fn iter(&self) -> impl Iterator<Item = (ExampleId, &Placement)> {
        (0..).zip(&self.placements).filter(|(_, placement)| placement.revision != REMOVED)
    }

    /// A removed example still has one.
    pub fn id(&self, example: ExampleId) -> &str {
        id(&self.ids, &self.ends, example)
    }

    pub fn find(&self, id: &str) -> Option<ExampleId> {
        let latest = self.by_id.get(id.as_bytes(), |example| self.id(example) == id);
        latest.filter(|&example| !self.is_removed(example))
    }

    pub fn insert(&mut self, new_id: &str, placement: Placement) -> ExampleId {
        let Self { placements, ids, ends, by_id, .. } = self;
        let example = placements.len() as ExampleId;
        by_id.set(new_id.as_bytes(), example, |other| id(ids, ends, other) == new_id);
        placements.push(placement);
        ids.push_str(new_id);
        ends.push(ids.len() as u64);
        example
    }

    pub fn remove(&mut self, example: ExampleId) {
        self.placements[example as usize].revision = REMOVED;
        self.removed += 1;
    }

    /// None may have been removed.
    pub fn save(&self, to: &mut ArrayWriter) -> io::Result<()> {
        assert_eq!(self.removed, 0, "a removed example must not reach the disk");
        to.array(&self.placements)?;
        to.array(self.ids.as_bytes())?;
        to.array(&self.ends)?;
        self.by_id.save(to)
    }

    pub fn load(from: &mut ArrayReader) -> io::Result<Self> {
        Ok(Self {
            placements: from.array()?,
            ids: String::from_utf8(from.array()?).map_err(io::Error::other)?,
            ends: from.array()?,
            by_id: Table::load(from)?,
            removed: 0,
        })
    }
}

impl Index<ExampleId> for Placements {
    type Output = Placement;

    fn index(&self, example: ExampleId) -> &Placement {
        &self.placements[example as usize]
    }
}

fn id<'a>(ids: &'a str, ends: &[u64], example: ExampleId) -> &'a str {
    let start = example.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &ids[start as usize..ends[example as usize] as usize]
}
