//! Small batches, where launching the kernels one by one would take longer than running them.
//!
//! A batch is filled up to one of a few shapes. The second time that a shape comes, its kernels are
//! recorded; from then on it costs one upload, one graph launch and one download. Every kernel works
//! on rows or sentences apart, so what fills a batch up never changes a result.

use std::cell::RefCell;
use std::collections::VecDeque;

use bytemuck::cast_slice;

use super::head::CudaHead;
use super::report::Report;
use crate::backend::cuda::encoder::CudaEncoder;
use crate::backend::cuda::graph::Graph;
use crate::backend::cuda::memory::Matrix;
use crate::backend::cuda::network::CudaNetwork;
use crate::backend::cuda::recording::ALIGNMENT;
use crate::backend::cuda::tables::TableLayout;
use crate::backend::{Keep, Sentence};
use crate::error::{ErrorKind, Result};

/// Beyond this, the host can launch kernels faster than the GPU runs them.
const MAX_TOKENS: usize = 1024;
/// The rows of the smallest tile.
const TOKEN_STEP: usize = 32;
/// Shapes that are remembered, with or without a graph.
const MAX_SHAPES: usize = 64;

/// All that the launches of a batch depend on.
#[derive(PartialEq)]
struct Shape {
    tokens: usize,
    /// Largest first.
    bags: Vec<usize>,
}

pub(super) struct Replays {
    /// The latest last.
    recent: RefCell<VecDeque<(Shape, Option<Graph>)>>,
    /// Every graph's report, tables and activations, since only one runs at a time.
    workspace: Matrix<u32>,
    max_tokens: usize,
}

impl Replays {
    pub fn new(network: &CudaNetwork) -> Result<Self> {
        let max_tokens = MAX_TOKENS.min(network.piece_tokens);
        // The bound is for f32. A call in fp16 needs the other half, so both keep to the budget.
        let bytes = max_tokens * network.spec.bytes_per_token() / 2;
        let workspace = Matrix::lasting(&network.gpu, bytes / size_of::<u32>(), 1)?;
        Ok(Self { recent: RefCell::default(), workspace, max_tokens })
    }

    /// Scores the batch by a graph, if it has or deserves one. The report may end with spare bags.
    pub fn score(
        &self,
        encoder: &CudaEncoder,
        head: &CudaHead,
        sentences: &[Sentence],
        bags: &[usize],
    ) -> Result<Option<Report>> {
        let tokens = round_up(sentences.iter().map(|sentence| sentence.ids.len()).sum());
        if tokens > self.max_tokens {
            return Ok(None);
        }
        let count = sentences.len().next_power_of_two();
        let report = head.plan(&[bags, &vec![1; count - sentences.len()]].concat());
        let bags = report.forest.bags.iter().map(|bag| bag.sentences().len()).collect();
        let mut recent = self.recent.borrow_mut();
        let Some(slot) = recall(&mut recent, Shape { tokens, bags }) else { return Ok(None) };

        let layout = TableLayout::at_least(tokens, count, sentences[0].pooled.len());
        let tables = layout.write(sentences);
        let input = [&tables, cast_slice(&report.forest.bags)].concat();
        let (workspace, input_end) = (self.workspace.all(), report.size() + input.len());
        let scratch = input_end.next_multiple_of(ALIGNMENT / size_of::<u32>())..workspace.rows;
        if scratch.is_empty() {
            return Ok(None);
        }
        let (out, given) =
            (workspace.slice(0..report.size()), workspace.slice(report.size()..input_end));
        let queue = || {
            let bags = given.slice(tables.len()..given.rows).reshape(1);
            // SAFETY: when the graph runs, `given` will hold the tables and the bags of its shape.
            unsafe {
                head.queue(&report, bags, out, |vectors| {
                    head.project(encoder.queue(layout.find(given), Keep::Pooled)?.all(), vectors)
                })
            }
        };
        let graph = match slot {
            Some(graph) => graph,
            None => match Graph::record(out.gpu, workspace.slice(scratch).addresses(), queue) {
                Ok(graph) => slot.insert(graph),
                Err(cause) if cause.kind() == ErrorKind::OutOfMemory => return Ok(None),
                Err(cause) => return Err(cause),
            },
        };
        given.upload(&input)?;
        // SAFETY: its kernels use the workspace, which now has their input, and the network's weights.
        unsafe { graph.launch() }?;
        report.download(out).map(Some)
    }
}

/// Adds less than a step, or less than a quarter.
fn round_up(tokens: usize) -> usize {
    tokens.next_multiple_of(TOKEN_STEP.max(tokens.next_power_of_two() / 8))
}

/// Makes `shape` the latest, and gives the place for its graph if it has come before.
fn recall<T>(recent: &mut VecDeque<(Shape, Option<T>)>, shape: Shape) -> Option<&mut Option<T>> {
    let place = recent.iter().rposition(|(known, _)| *known == shape);
    let entry = place.and_then(|place| recent.remove(place)).unwrap_or((shape, None));
    if recent.len() == MAX_SHAPES {
        recent.pop_front();
    }
    recent.push_back(entry);
    place.and(recent.back_mut()).map(|(_, graph)| graph)
}
