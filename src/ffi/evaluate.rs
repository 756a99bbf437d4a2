//! Measuring an engine on a corpus.

use super::cancel::{RelataCancel, flag};
use super::corpus::RelataCorpus;
use super::engine::{RelataEngine, read_path};
use super::error::{RelataError, RelataStatus};
use super::finder::RelataFinder;
use super::guard;
use super::input::RelataText;
use super::pointers::{Growable, borrow, output};
use super::report::{BadRows, RelataReport};
use crate::error::ensure;
use crate::report::{Evaluator, ReportFile};

/// How to evaluate: the options of `relata eval`. Start from `relata_evaluate_options_init`.
#[repr(C)]
pub struct RelataEvaluateOptions {
    /// The struct's size.
    pub size: usize,
    /// 1 to score all rows about one entity pair together.
    pub bags: u32,
    /// 1 to judge extraction from whole annotated texts: its mentions and its facts.
    pub facts: u32,
    /// Where to write an HTML page of the results; empty for none. It replaces only an earlier page.
    pub page: RelataText,
}

// SAFETY: `repr(C)`, size first, integers and pointers only.
unsafe impl Growable for RelataEvaluateOptions {}

impl RelataEvaluateOptions {
    fn defaults() -> Self {
        Self { size: 0, bags: 0, facts: 0, page: RelataText::of("") }
    }
}

/// Fills `options` with the defaults. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_evaluate_options_init(
    options: *mut RelataEvaluateOptions,
    size: usize,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(std::ptr::null_mut(), || {
            RelataEvaluateOptions::defaults().initialise(options, size)
        })
    }
}

/// Measures `engine` on `corpus`. With the option `facts`, `finder` finds the entities of the raw text.
/// It and `options` may be null.
///
/// The report's JSON is what `relata eval --json` prints. The figures leave out bad rows, and the report
/// counts them. Free `*out` with `relata_report_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_engine_evaluate(
    engine: *const RelataEngine,
    finder: *const RelataFinder,
    corpus: *const RelataCorpus,
    options: *const RelataEvaluateOptions,
    cancel: *const RelataCancel,
    out: *mut *mut RelataReport,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let (engine, data) = (&borrow(engine, "engine")?.engine, &borrow(corpus, "corpus")?.0);
            let RelataEvaluateOptions { bags, facts, page, .. } =
                RelataEvaluateOptions::read(options, RelataEvaluateOptions::defaults())?;
            let (bags, facts, out) = (bags != 0, facts != 0, output(out, "out")?);
            let (finder, cancel) = (finder.as_ref().map(|own| &own.finder), flag(cancel));
            ensure!(!(bags && facts), InvalidArgument, "set `bags` or `facts`, not both");
            ensure!(
                facts || finder.is_none(),
                InvalidArgument,
                "a finder needs the option `facts`"
            );

            let (mut evaluator, mut bad) = (Evaluator::new(engine, data), BadRows::default());
            if page.length > 0 {
                let file = ReportFile::new(read_path(page.data, page.length)?)?;
                evaluator.page = Some((file, "Evaluation".into()));
            }
            out.write(if facts {
                let report = evaluator.facts(finder, &cancel, |error| bad.add(error));
                bad.report(report)?
            } else {
                let report = evaluator.pairs(bags, &cancel, |error| bad.add(error));
                bad.report(report)?
            });
            Ok(())
        })
    }
}
