//! The training data, tokenised once into an unnamed file. Memory holds 48 bytes a sentence.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use indexmap::IndexSet;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::backend::Sentence;
use crate::error::{Error, Result, ensure, error};
use crate::model::{Marker, order_key};
use crate::runtime::Cancel;
use crate::text::example::Example;
use crate::text::{MAX_LABELS, NamePair, Schema, Signature};
use crate::train::example::Part;

/// Parts that are tokenised together.
const CHUNK_PARTS: usize = 1024;

/// One sentence with one label. Sorted, a bag's records lie together in order of content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Record {
    bag: u64,
    pub key: u64,
    pooled: [u16; 2],
    pub tokens: u32,
    pub label: u32,
    signature: u32,
    offset: u64,
    pub names: NamePair,
}

pub(super) struct Corpus {
    file: File,
    records: Vec<Record>,
    /// What [`Record::label`] numbers, in the order in which they turned up.
    pub labels: IndexSet<String>,
    signatures: IndexSet<Signature>,
    pooled_states: usize,
    /// How many parts could not be marked, and were left out.
    pub skipped: usize,
}

impl Corpus {
    /// The file goes in `folder`, since the usual temporary folder may itself be memory.
    pub fn read(
        mut parts: impl Iterator<Item = Result<Part>>,
        marker: &Marker,
        folder: &Path,
        skip_bad: bool,
        cancel: &Cancel,
    ) -> Result<Self> {
        let io = |cause| Error::io(folder, cause);
        let mut out = BufWriter::new(tempfile::tempfile_in(folder).map_err(io)?);
        let (mut records, mut labels) = (Vec::new(), IndexSet::new());
        let (mut signatures, mut offset) = (IndexSet::new(), 0);
        let mut skipped = 0;
        loop {
            cancel.check()?;
            let chunk: Vec<Part> = parts.by_ref().take(CHUNK_PARTS).collect::<Result<_>>()?;
            if chunk.is_empty() {
                break;
            }
            let marked: Vec<_> = chunk.par_iter().map(|part| mark(&part.example, marker)).collect();
            for (Part { example, pair }, sentences) in chunk.iter().zip(marked) {
                let bag = pair.as_ref().map_or(records.len() as u64, |[head, tail]| {
                    xxh3_64_with_seed(tail.as_bytes(), xxh3_64(head.as_bytes()))
                });
                let sentences = match sentences.map_err(|error| error.within(&example.name)) {
                    Err(error) if skip_bad => {
                        log::warn!("skipped {error}");
                        skipped += 1;
                        continue;
                    }
                    sentences => sentences?,
                };
                for (Sentence { ids, pooled, .. }, instance) in
                    sentences.iter().zip(&example.instances)
                {
                    let signature = signatures.insert_full(Signature::of(instance)).0 as u32;
                    records.extend(example.labels.iter().map(|name| Record {
                        bag,
                        key: order_key(ids),
                        pooled: [pooled[0] as u16, pooled[pooled.len() - 1] as u16],
                        tokens: ids.len() as u32,
                        label: labels.insert_full(name.clone()).0 as u32,
                        signature,
                        offset,
                        names: NamePair::of(instance),
                    }));
                    out.write_all(bytemuck::cast_slice(ids)).map_err(io)?;
                    offset += size_of_val(&ids[..]) as u64;
                }
                ensure!(labels.len() <= MAX_LABELS, Limit, "more than {MAX_LABELS} labels");
            }
        }
        records.sort_unstable();
        Ok(Self {
            file: out.into_inner().map_err(|cause| io(cause.into_error()))?,
            signatures,
            pooled_states: marker.pooling().states(),
            records,
            labels,
            skipped,
        })
    }

    pub fn bags(&self) -> impl Iterator<Item = &[Record]> {
        self.records.chunk_by(|a, b| a.bag == b.bag)
    }

    pub fn sentence(&self, record: &Record) -> Result<Sentence> {
        let mut ids = vec![0_u32; record.tokens as usize];
        (self.file.read_exact_at(bytemuck::cast_slice_mut(&mut ids), record.offset))
            .map_err(|cause| error!(Io, "cannot read the tokenised data back: {cause}"))?;
        let pooled = record.pooled[..self.pooled_states].iter().map(|&at| at.into()).collect();
        Ok(Sentence::new(ids, pooled))
    }

    /// `names` has the model's name for each of [`labels`](Self::labels).
    pub fn schema(&self, names: &[&str]) -> Schema {
        let mut seen = BTreeSet::new();
        for bag in self.bags() {
            let labels: BTreeSet<_> = bag.iter().map(|record| record.label).collect();
            for record in bag {
                seen.extend(labels.iter().map(|&label| (label, record.signature)));
            }
        }
        Schema::new(seen.into_iter().map(|(label, signature)| {
            (names[label as usize], self.signatures[signature as usize].clone())
        }))
    }
}

/// One record for each distinct sentence of a bag.
pub(super) fn distinct(bag: &[Record]) -> impl Iterator<Item = &Record> {
    bag.chunk_by(|a, b| (a.key, a.pooled) == (b.key, b.pooled)).map(|copies| &copies[0])
}

fn mark(Example { instances, labels, .. }: &Example, marker: &Marker) -> Result<Vec<Sentence>> {
    ensure!(!labels.is_empty(), InvalidInput, "the example has no label");
    Ok(marker.mark_bag(instances)?.into_iter().map(|marked| marked.sentence).collect())
}
