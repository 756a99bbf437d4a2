//! An index's examples as a corpus, from which the same index can be made again.

use crate::error::Result;
use crate::formats::{ExportedRow, IndexSetup};
use crate::index::{Example, Index, Settings};
use crate::runtime::Cancel;

/// Streams the examples of `index`, oldest first. Labels that were given to one instance together
/// are one row. The first row also has the settings and thresholds, unless they are the defaults.
///
/// ```
/// use relata::index::{Example, Index, Settings};
///
/// let index = Index::in_memory(&Settings::default())?;
/// let taught = relata::Instance::new("Ana founded Acme.", 0..3, 12..16)?;
/// index.add(&[Example::new(taught, "founded").with_id("first")])?;
///
/// let mut corpus = Vec::new();
/// for row in relata::export(&index)? {
///     row?.write(&mut corpus)?;
/// }
/// assert!(corpus.starts_with(br#"{"id":"first","text":"Ana founded Acme.""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn export(index: &Index) -> Result<impl Iterator<Item = Result<ExportedRow>>> {
    let (settings, thresholds) = (index.settings().clone(), index.thresholds()?);
    let is_usual = settings == Settings::default() && thresholds.is_none();
    let thresholds = thresholds.as_deref().cloned();
    let mut setup = (!is_usual).then_some(IndexSetup { settings, thresholds });
    let has_corrections = index.counts()?.corrections > 0;

    let mut examples = index.examples()?.peekable();
    let mut next_row = move || -> Result<Option<ExportedRow>> {
        let Some(first) = examples.next().transpose()? else { return Ok(None) };
        let mut run = vec![first];
        while let Some(next) =
            examples.next_if(|next| next.as_ref().is_ok_and(|next| joins(&run, next)))
        {
            run.push(next?);
        }
        let overruled = if has_corrections { overruled_labels(index, &run)? } else { Vec::new() };
        let (instance, correction) = (run[0].instance.clone(), run[0].correction);
        let (ids, labels) =
            run.into_iter().map(|example| (example.id.unwrap_or_default(), example.label)).unzip();
        Ok(Some(ExportedRow { instance, ids, labels, correction, overruled, setup: setup.take() }))
    };
    Ok(std::iter::from_fn(move || next_row().transpose()))
}

fn joins(run: &[Example], next: &Example) -> bool {
    (next.correction, &next.instance) == (run[0].correction, &run[0].instance)
        && run.iter().all(|example| example.label != next.label)
}

/// Those of the run's labels that a correction of its instance has taken back.
fn overruled_labels(index: &Index, run: &[Example]) -> Result<Vec<String>> {
    let answer = index.score(&[&run[0].instance], &Cancel::new())?.remove(0)?;
    let is_overruled = |label: &&String| {
        answer.is_corrected(0)
            && answer.labels.position(label).is_some_and(|at| answer.scores[at] < 1.0)
    };
    Ok(run.iter().map(|example| &example.label).filter(is_overruled).cloned().collect())
}
