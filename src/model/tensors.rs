//! Safetensors files.
//!
//! They are read a tensor at a time and never mapped: a mapped file that someone cuts short would
//! kill the host with SIGBUS.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use half::{bf16, f16};
use safetensors::tensor::{Dtype, Metadata, TensorInfo, TensorView, View};
use serde::Deserialize;

use super::compact_tensors::{expand, scales_name};
use super::files::{self, damaged, read_json};
use crate::backend::{Slot, Tensor};
use crate::error::{Error, ErrorKind, Result, ensure, error};

const _: () = assert!(cfg!(target_endian = "little"), "tensors are read as they lie in the file");

/// BERT-large's has 50 kB.
const MAX_HEADER_BYTES: u64 = 16 << 20;

pub(crate) const WEIGHTS: &str = "model.safetensors";
const SHARD_INDEX: &str = "model.safetensors.index.json";

/// Far more than an encoder within the limits is ever cut into.
const MAX_SHARDS: usize = 256;

/// One file of tensors, or a checkpoint's several.
pub(crate) struct TensorFile {
    shards: Vec<Shard>,
    /// What errors name.
    path: PathBuf,
    /// What the names may or may not start with.
    prefix: &'static str,
}

struct Shard {
    file: File,
    tensors: Metadata,
    data_start: u64,
}

#[derive(Deserialize)]
struct ShardIndex {
    /// Each tensor's file.
    weight_map: HashMap<String, PathBuf>,
}

impl TensorFile {
    /// A model's.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { shards: vec![Shard::open(path)?], path: path.to_owned(), prefix: "bert." })
    }

    /// The weights of a checkpoint in Hugging Face's layout, whole or in shards.
    pub(super) fn of_checkpoint(folder: &Path, prefix: &'static str) -> Result<Self> {
        let (whole, path) = (folder.join(WEIGHTS), folder.join(SHARD_INDEX));
        if whole.exists() {
            return Ok(Self { prefix, ..Self::open(&whole)? });
        }
        ensure!(
            path.exists(),
            Unsupported,
            "{}: no {WEIGHTS}; `save_pretrained` in transformers writes one from other formats",
            folder.display()
        );
        let index = ShardIndex::deserialize(read_json(&path)?)
            .map_err(|cause| damaged(cause).within(path.display()))?;
        let names = BTreeSet::from_iter(index.weight_map.into_values());
        ensure!(names.len() <= MAX_SHARDS, Limit, "{}: over {MAX_SHARDS} shards", path.display());
        let open = |name: PathBuf| {
            let is_beside = name.file_name() == Some(name.as_os_str());
            ensure!(is_beside, Damaged, "{}: {name:?} is not in its folder", path.display());
            Shard::open(&folder.join(name))
        };
        Ok(Self { shards: names.into_iter().map(open).collect::<Result<_>>()?, path, prefix })
    }

    /// Checkpoints differ in the prefix, and old ones say `gamma` and `beta`.
    fn find(&self, name: &str) -> Option<(&Shard, &TensorInfo)> {
        let old = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        let spellings =
            [name, &old].into_iter().flat_map(|name| [name, name.trim_start_matches(self.prefix)]);
        spellings.into_iter().find_map(|name| {
            self.shards.iter().find_map(|shard| Some((shard, shard.tensors.info(name)?)))
        })
    }

    /// A value in the header's free-form metadata.
    pub fn note(&self, key: &str) -> Option<&str> {
        self.shards.first()?.tensors.metadata().as_ref()?.get(key).map(String::as_str)
    }

    pub fn has(&self, slot: &Slot) -> bool {
        self.find(&slot.name).is_some()
    }

    /// Reads the tensors that `map` asks for, or gives the first failure.
    pub fn read_all<T>(&self, map: impl FnOnce(&mut dyn FnMut(&Slot) -> Tensor) -> T) -> Result<T> {
        let mut failure = None;
        let all = map(&mut |slot| {
            let tensor = failure.is_none().then(|| self.read(slot));
            tensor
                .and_then(|tensor| tensor.map_err(|error| failure = Some(error)).ok())
                .unwrap_or_default()
        });
        failure.map_or(Ok(all), |error: Error| Err(error.within(self.path.display())))
    }

    fn read(&self, Slot { name, shape }: &Slot) -> Result<Tensor> {
        let (shard, info) =
            self.find(name).ok_or_else(|| error!(Damaged, "the tensor {name} is missing"))?;
        ensure!(
            info.shape == *shape,
            Damaged,
            "the tensor {name} has shape {:?}, but the model's sizes and labels call for {shape:?}",
            info.shape
        );
        let scales = Slot { name: scales_name(name), shape: shape[..1].to_vec() };
        let values: Vec<f32> = match info.dtype {
            Dtype::F32 => shard.elements(info)?,
            Dtype::F16 => shard.elements(info)?.into_iter().map(f16::to_f32).collect(),
            Dtype::BF16 => shard.elements(info)?.into_iter().map(bf16::to_f32).collect(),
            Dtype::I8 if shape.len() == 2 && self.has(&scales) => {
                expand(&shard.elements(info)?, &self.read(&scales)?.values)
            }
            other => {
                return Err(error!(
                    Unsupported,
                    "the tensor {name} is {other}, not F32, F16 or BF16"
                ));
            }
        };
        let finite = values.iter().fold(true, |finite, value| finite & value.is_finite());
        ensure!(finite, Damaged, "the tensor {name} holds NaN or infinity");
        let columns = shape[shape.len() - 1];
        Ok(Tensor::new(values.len() / columns, columns, values))
    }
}

impl Shard {
    fn open(path: &Path) -> Result<Self> {
        let file = files::open(path)?;
        let (tensors, data_start) =
            read_header(&file).map_err(|error| error.within(path.display()))?;
        Ok(Self { file, tensors, data_start })
    }

    fn elements<T: Pod>(&self, info: &TensorInfo) -> Result<Vec<T>> {
        let (mut elements, count) = (Vec::new(), info.shape.iter().product());
        elements
            .try_reserve_exact(count)
            .map_err(|_| error!(Limit, "too large for this memory"))?;
        elements.resize(count, T::zeroed());
        let start = self.data_start + info.data_offsets.0 as u64;
        self.file.read_exact_at(bytemuck::cast_slice_mut(&mut elements), start).map_err(io)?;
        Ok(elements)
    }
}

/// Once this passes, every tensor lies within the file.
fn read_header(file: &File) -> Result<(Metadata, u64)> {
    let size = file.metadata().map_err(io)?.len();
    let mut length = [0; 8];
    ensure!(size >= 8, Damaged, "the file is cut off");
    file.read_exact_at(&mut length, 0).map_err(io)?;
    let length = u64::from_le_bytes(length);
    ensure!(length <= MAX_HEADER_BYTES, Damaged, "not a safetensors file");
    ensure!(length <= size - 8, Damaged, "the file is cut off");
    let mut header = vec![0; length as usize];
    file.read_exact_at(&mut header, 8).map_err(io)?;
    let tensors: Metadata = serde_json::from_slice(&header).map_err(damaged)?;
    let (present, needed) = (size - 8 - length, tensors.data_len() as u64);
    ensure!(
        present >= needed,
        Damaged,
        "the file is cut off: {present} bytes of weights out of {needed}"
    );
    Ok((tensors, 8 + length))
}

fn io(cause: std::io::Error) -> Error {
    Error::caused_by(ErrorKind::Io, cause)
}

pub(super) fn to_bytes(layout: &[&Slot], weights: &[&Tensor]) -> Vec<u8> {
    let views = layout.iter().zip(weights).map(|(slot, tensor)| {
        let view =
            TensorView::new(Dtype::F32, slot.shape.clone(), bytemuck::cast_slice(&tensor.values));
        (&slot.name, view.expect("the weights follow the layout"))
    });
    safetensors::serialize(views, None).expect("the weights follow the layout")
}

/// A tensor that is fetched only as it is written, so that a file is never in memory whole.
pub(crate) struct LazyTensor<'a> {
    pub slot: Slot,
    pub values: Box<dyn Fn() -> Tensor + 'a>,
}

impl View for LazyTensor<'_> {
    fn dtype(&self) -> Dtype {
        Dtype::F32
    }

    fn shape(&self) -> &[usize] {
        &self.slot.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        bytemuck::cast_slice(&(self.values)().values).to_vec().into()
    }

    fn data_len(&self) -> usize {
        self.slot.shape.iter().product::<usize>() * size_of::<f32>()
    }
}

pub(crate) fn write_tensors<'a>(
    path: &Path,
    tensors: impl Iterator<Item = LazyTensor<'a>>,
    notes: HashMap<String, String>,
) -> std::io::Result<()> {
    let named = tensors.map(|tensor| (tensor.slot.name.clone(), tensor));
    safetensors::serialize_to_file(named, Some(notes), path).map_err(std::io::Error::other)
}
