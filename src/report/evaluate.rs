//! Measuring an engine on a dataset, and writing the page if one is wanted.

use std::collections::BTreeSet;

use super::file::ReportFile;
use super::findings::Findings;
use crate::engine::Engine;
use crate::error::{Error, Result, count_of_bad_rows, ensure, error};
use crate::extract::{EntityFinder, evaluate};
use crate::formats::Dataset;
use crate::metrics::{Evaluation, FactReport, Report};
use crate::runtime::Cancel;
use crate::text::Prediction;

/// An engine and the labelled data to measure it on. A row that cannot be used goes to `bad_row`, and
/// the figures leave it out.
///
/// ```
/// use relata::formats::Dataset;
/// use relata::report::Evaluator;
/// use relata::{Cancel, Device, Engine};
///
/// let engine = Engine::open("tests/fixtures/model-v1", Device::Cpu)?;
/// let data = Dataset::of_files(["tests/fixtures/pytorch/bags.jsonl"]);
/// let report = Evaluator::new(&engine, &data).pairs(true, &Cancel::new(), drop)?;
/// assert_eq!(report.items, 5);
/// # Ok::<(), relata::Error>(())
/// ```
#[non_exhaustive]
pub struct Evaluator<'a> {
    engine: &'a Engine,
    data: &'a Dataset,
    /// Where to write the page, and its title.
    pub page: Option<(ReportFile, String)>,
}

impl<'a> Evaluator<'a> {
    /// One that writes no page.
    pub fn new(engine: &'a Engine, data: &'a Dataset) -> Self {
        Self { engine, data, page: None }
    }

    /// Judges the answer for each row, or with `bags` for all rows about one entity pair together.
    pub fn pairs(
        &self,
        bags: bool,
        cancel: &Cancel,
        mut bad_row: impl FnMut(Error),
    ) -> Result<Report> {
        let (mut evaluation, mut findings) = (Evaluation::default(), Findings::default());
        let engine = match self.page {
            Some(_) => self.engine.with_neighbour_texts(),
            None => self.engine.clone(),
        };
        for batch in engine.score_stream(self.data.bags(bags)?, cancel) {
            for scored in batch? {
                let added = scored.and_then(|(bag, mut prediction)| {
                    let mut gold = bag.labels()?;
                    forget_unkept(self.engine, &mut prediction, &mut gold);
                    evaluation.add(&prediction, &gold);
                    if self.page.is_some() {
                        findings.add_with(&bag, &prediction, gold);
                    }
                    Ok(())
                });
                if let Err(error) = added {
                    findings.bad_rows += 1;
                    bad_row(error);
                }
            }
        }
        let report = evaluation.report();
        require_some(report.items, findings.bad_rows, "rows")?;
        if let Some((file, title)) = &self.page {
            file.write(title, &report, &findings)?;
        }
        Ok(report)
    }

    /// Judges extraction from whole annotated texts, as [`evaluate`] does.
    pub fn facts(
        &self,
        finder: Option<&EntityFinder>,
        cancel: &Cancel,
        mut bad_row: impl FnMut(Error),
    ) -> Result<FactReport> {
        let (mut bad, mut notices) = (0, Vec::new());
        let mut count_bad = |error| {
            bad += 1;
            bad_row(error);
        };
        let texts = self.data.texts()?.filter_map(|text| text.map_err(&mut count_bad).ok());
        let report = evaluate(self.engine, finder, texts, cancel, |one| notices.push(one))?;
        for notice in notices {
            match notice.is_warning() {
                true => log::warn!("{}", notice.into_error()),
                false => count_bad(notice.into_error()),
            }
        }
        require_some(report.texts, bad, "texts")?;
        if let Some((file, title)) = &self.page {
            file.write_facts(title, &report, bad)?;
        }
        Ok(report)
    }
}

/// An engine that keeps only some relations is judged on those alone.
fn forget_unkept(engine: &Engine, prediction: &mut Prediction, gold: &mut BTreeSet<&str>) {
    let Prediction { labels, scores, .. } = prediction;
    let is_kept = |at: usize| engine.keeps(&labels.names()[at]) || !labels.is_relation(at);
    gold.retain(|name| engine.keeps(name) || labels.find(name).is_some_and(is_kept));
    (0..scores.len()).filter(|&at| !is_kept(at)).for_each(|at| scores[at] = 0.0);
}

fn require_some(measured: usize, bad: usize, items: &str) -> Result<()> {
    ensure!(measured > 0 || bad > 0, InvalidInput, "the data has no {items}");
    match measured {
        0 => Err(error!(InvalidInput, "{}; nothing is left to measure", count_of_bad_rows(bad))),
        _ => Ok(()),
    }
}
