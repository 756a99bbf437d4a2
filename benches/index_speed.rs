//! Inserts and queries a second on SemEval, in memory on one thread, features and vote included.
//!
//!     cargo bench --bench index_speed -- DIR
//!
//! `peers/minhash.py` runs this beside other libraries. Times are processor times.

mod index_support;

use index_support::{Outcome, add, build, examples, rows, score, timed};
use relata::index::{Index, Settings};

const RUNS: usize = 5;

fn main() -> Outcome {
    relata::runtime::set_threads(1)?;
    let data = index_support::data_path()?;
    let examples = examples(&rows(&data, "semeval", "train")?);
    let queries: Vec<_> =
        rows(&data, "semeval", "test")?.into_iter().map(|row| row.instance).collect();
    let methods = [
        ("relata", Settings::default(), usize::MAX),
        ("relata, one a call", Settings::default(), 1),
        ("relata, paper's", Settings::paper(), usize::MAX),
    ];
    for (name, settings, batch) in methods {
        let inserts = best_rate(examples.len(), || {
            let index = Index::in_memory(&settings)?;
            examples.chunks(batch).try_for_each(|examples| add(&index, examples))
        })?;
        let index = build(&examples, &settings)?;
        let queries = best_rate(queries.len(), || {
            queries.chunks(batch).try_for_each(|queries| score(&index, queries).map(drop))
        })?;
        println!("{name:19} {inserts:8.0} inserts/s {queries:8.0} queries/s");
    }
    Ok(())
}

fn best_rate(items: usize, work: impl Fn() -> Outcome) -> Outcome<f64> {
    (0..RUNS).try_fold(0.0, |best, _| Ok(f64::max(best, items as f64 / timed(&work)?.1)))
}
