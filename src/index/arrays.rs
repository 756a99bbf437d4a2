//! Plain arrays to and from a stream of bytes, each followed by a checksum of everything so far.
//!
//! Values are written as they lie in memory, so reading them back is little more than a copy.

use std::io::{self, ErrorKind, Read, Write};

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Bytes are hashed in pieces of about this size, while they are in the processor's cache.
const PIECE_BYTES: usize = 128 << 10;

pub(super) struct ArrayWriter<'a> {
    bytes: &'a mut dyn Write,
    hash: u64,
}

impl<'a> ArrayWriter<'a> {
    /// Only a reader with the same `version` accepts what it writes.
    pub fn new(bytes: &'a mut dyn Write, version: u64) -> Self {
        Self { bytes, hash: version }
    }

    pub fn array<T: Pod>(&mut self, values: &[T]) -> io::Result<()> {
        self.write(&[values.len() as u64])?;
        values.chunks(piece::<T>()).try_for_each(|values| self.write(values))?;
        self.write(&[self.hash])
    }

    /// For what is small and not flat.
    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.array(&serde_json::to_vec(value)?)
    }

    fn write<T: Pod>(&mut self, values: &[T]) -> io::Result<()> {
        let bytes = bytemuck::cast_slice(values);
        self.hash = xxh3_64_with_seed(bytes, self.hash);
        self.bytes.write_all(bytes)
    }
}

pub(super) struct ArrayReader<'a> {
    bytes: &'a mut dyn Read,
    /// How many more bytes it may read, which bounds what a damaged length can allocate.
    left: u64,
    hash: u64,
}

impl<'a> ArrayReader<'a> {
    pub fn new(bytes: &'a mut dyn Read, most: u64, version: u64) -> Self {
        Self { bytes, left: most, hash: version }
    }

    pub fn array<T: Pod>(&mut self) -> io::Result<Vec<T>> {
        let length = self.number()?;
        let left = self.left.checked_sub(length.saturating_mul(size_of::<T>() as u64));
        self.left = left.ok_or(ErrorKind::UnexpectedEof)?;
        let (length, mut values) = (length as usize, Vec::new());
        // With a little room to grow, so that the first write does not move it.
        values.try_reserve_exact(length + length / 64)?;
        while values.len() < length {
            let start = values.len();
            values.resize(length.min(start + piece::<T>()), T::zeroed());
            self.read(&mut values[start..])?;
        }
        let expected = self.hash;
        if self.number()? == expected { Ok(values) } else { Err(ErrorKind::InvalidData.into()) }
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        Ok(serde_json::from_slice(&self.array()?)?)
    }

    fn number(&mut self) -> io::Result<u64> {
        let mut number = [0];
        self.read(&mut number).map(|()| number[0])
    }

    fn read<T: Pod>(&mut self, values: &mut [T]) -> io::Result<()> {
        let bytes = bytemuck::cast_slice_mut(values);
        self.bytes.read_exact(bytes)?;
        self.hash = xxh3_64_with_seed(bytes, self.hash);
        Ok(())
    }
}

fn piece<T>() -> usize {
    PIECE_BYTES / size_of::<T>()
}
