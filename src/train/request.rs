//! A whole run as the command and the C ABI ask for it: which head, which data, and its bad rows.

use std::iter;
use std::path::PathBuf;

use super::example::Part;
use super::options::TrainOptions;
use super::progress::Progress;
use super::start::{train, train_joint};
use crate::error::{Error, Result, count_of_bad_rows, ensure, error};
use crate::formats::{Dataset, ends_reading};
use crate::model::{Training, is_joint, locate};
use crate::runtime::Cancel;

/// What to train, from what, and where to put it.
///
/// ```
/// use relata::Cancel;
/// use relata::formats::Dataset;
/// use relata::train::TrainRequest;
///
/// let out = tempfile::tempdir().unwrap();
/// let mut request = TrainRequest::new("tests/fixtures/model-v1", out.path());
/// (request.options.further, request.options.epochs) = (true, Some(1));
/// let data = Dataset::of_files(["tests/fixtures/pytorch/bags.jsonl"]);
/// let run = request.run(&data, &Cancel::new(), |_| {}, |bad_row| eprintln!("{bad_row}"))?;
/// assert_eq!(run.epochs, 1);
/// # Ok::<(), relata::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrainRequest {
    /// A pretrained encoder's folder, or a model to train [`further`](TrainOptions::further).
    pub start: PathBuf,
    /// The model folder to write.
    pub out: PathBuf,
    /// Whether to train a joint model. One that is trained further stays joint without this.
    pub joint: bool,
    /// Whether to learn from all rows about one entity pair together.
    pub bags: bool,
    /// Its `skip_bad_examples` also covers rows that cannot be read.
    pub options: TrainOptions,
}

impl TrainRequest {
    /// An HFMRE model, trained on single rows with the default options.
    pub fn new(start: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        let options = TrainOptions::default();
        Self { start: start.into(), out: out.into(), joint: false, bags: false, options }
    }

    /// Calls [`train`] or [`train_joint`], and gives the record of the run. `bad_row` hears of each row
    /// that cannot be read. Unless those are skipped, the call then fails before the first step.
    pub fn run(
        &self,
        data: &Dataset,
        cancel: &Cancel,
        progress: impl FnMut(Progress) + Send,
        bad_row: impl FnMut(Error) + Send,
    ) -> Result<Training> {
        self.refuse_idle_options()?;
        let (Self { start, out, .. }, mut options) = (self, self.options.clone());
        if options.negative.is_none() && !options.further {
            options.negative = data.exported_negative();
        }
        let options = &options;
        let (files, skip_bad) = (data.split_by_file(), options.skip_bad_examples);
        let record = if self.joint || options.further && is_joint(&locate(start)?) {
            let texts = good_rows(files.iter().map(Dataset::texts), skip_bad, bad_row)?;
            train_joint(start, texts, out, options, cancel, progress)?.training
        } else {
            let parts =
                |file: &Dataset| Ok(file.bags(false)?.map(|row| Part::of_row(row?, self.bags)));
            let parts = good_rows(files.iter().map(parts), skip_bad, bad_row)?;
            train(start, parts, out, options, cancel, progress)?.training
        };
        record.ok_or_else(|| error!(Internal, "the run left no record"))
    }

    /// An option that would change nothing is a mistake, which is better found now than after hours.
    fn refuse_idle_options(&self) -> Result<()> {
        let (given, usual) = (&self.options, TrainOptions::default());
        let sets_head = (given.pooling, given.markers, given.classifier)
            != (usual.pooling, usual.markers, usual.classifier);
        let sets_fusion = given.fusion != usual.fusion;
        ensure!(
            !(self.joint && (self.bags || sets_head)),
            InvalidArgument,
            "a joint model takes none of `bags`, `pooling`, `markers` and `classifier`"
        );
        ensure!(
            !(given.further && (sets_head || sets_fusion)),
            InvalidArgument,
            "a model that is trained further keeps its `pooling`, `markers`, `classifier`, \
             `aggregator`, `alpha` and `leaves`"
        );
        ensure!(
            self.bags || !sets_fusion,
            InvalidArgument,
            "`aggregator`, `alpha` and `leaves` need `bags`"
        );
        ensure!(
            given.further || given.train_encoder.is_none(),
            InvalidArgument,
            "`train_encoder` is for a model that is trained further"
        );
        Ok(())
    }
}

/// The good rows of `files`, which are opened in their turn. Unless bad ones are to be skipped, an
/// error follows the last. A file that cannot be read to its end is always an error.
fn good_rows<T, Rows: Iterator<Item = Result<T>> + Send>(
    mut files: impl Iterator<Item = Result<Rows>> + Send,
    skip_bad: bool,
    mut bad_row: impl FnMut(Error) + Send,
) -> Result<impl Iterator<Item = Result<T>> + Send> {
    let mut rows = files.next().ok_or_else(|| error!(InvalidInput, "there is no data"))??;
    let (mut bad, mut good) = (0, 0_usize);
    Ok(iter::from_fn(move || {
        loop {
            match rows.next() {
                Some(Err(error)) if !ends_reading(&error) => {
                    bad += 1;
                    bad_row(error);
                }
                Some(row) => {
                    good += 1;
                    return Some(row);
                }
                None => match files.next() {
                    Some(Ok(next)) => rows = next,
                    Some(Err(error)) => return Some(Err(error)),
                    None => break,
                },
            }
        }
        let count = Some(std::mem::take(&mut bad)).filter(|&bad| bad > 0).map(count_of_bad_rows)?;
        if skip_bad {
            log::warn!("skipped {count}; training on the other {good}");
            return None;
        }
        let advice = "The option --skip-bad-rows trains on the others";
        Some(Err(error!(InvalidInput, "{count}; nothing was trained. {advice}")))
    }))
}
