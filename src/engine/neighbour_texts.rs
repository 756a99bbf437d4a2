//! Giving a prediction's neighbours their texts, which an index does not keep in memory.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::error::Result;
use crate::index::Index;
use crate::text::Prediction;

/// Reads each example once, however many of the answers it is a neighbour of.
pub(super) fn add_texts(index: &Index, answers: &mut [Result<Prediction>]) -> Result<()> {
    let neighbours = answers.iter().flatten().flat_map(|answer| &answer.evidence.neighbours);
    let ids: IndexSet<_> = neighbours.map(|neighbour| Arc::clone(&neighbour.id)).collect();
    if ids.is_empty() {
        return Ok(());
    }
    let examples = index.find(&Vec::from_iter(&ids))?.into_iter();
    let instances = Vec::from_iter(examples.map(|example| Some(Arc::new(example?.instance))));
    for neighbour in answers.iter_mut().flatten().flat_map(|one| &mut one.evidence.neighbours) {
        neighbour.instance = ids.get_index_of(&neighbour.id).and_then(|at| instances[at].clone());
    }
    Ok(())
}
