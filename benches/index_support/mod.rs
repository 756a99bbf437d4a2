//! What the index benchmarks share.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use relata::formats::{Row, read_rows};
use relata::index::{Example, Index, Settings};
use relata::{Cancel, Instance, Prediction};
use xxhash_rust::xxh3::xxh3_64;

/// How many ways a training set is split for validation.
pub const FOLDS: usize = 5;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The first argument that is not a flag.
pub fn data_path() -> Outcome<PathBuf> {
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    Ok(path.ok_or("name the data: cargo bench --bench NAME -- PATH")?.into())
}

pub fn has_flag(flag: &str) -> bool {
    std::env::args().any(|argument| argument == flag)
}

pub fn rows(data: &Path, benchmark: &str, split: &str) -> Outcome<Vec<Row>> {
    let path = data.join(benchmark).join(split).with_extension("jsonl");
    Ok(read_rows(&path)?.collect::<Result<_, _>>()?)
}

/// Keeps together the rows that would give each other away: those of a document, or of a pair.
pub fn fold_of(benchmark: &str, line: usize, Row { source, .. }: &Row) -> usize {
    match benchmark {
        "aimed" | "aimed-1" | "wikipedia" | "sanwen" | "conll04" | "redocred" => line / 200 % FOLDS,
        _ => xxh3_64(format!("{}\t{}", source.head.id, source.tail.id).as_bytes()) as usize % FOLDS,
    }
}

pub fn examples<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<Example> {
    let mut examples = Vec::new();
    for Row { instance, source } in rows {
        examples.extend(source.labels.iter().map(|label| Example::new(instance.clone(), label)));
    }
    examples
}

pub fn add(index: &Index, examples: &[Example]) -> Outcome {
    Ok(index.add(examples)?.into_iter().try_for_each(|id| id.map(drop))?)
}

pub fn build(examples: &[Example], settings: &Settings) -> Outcome<Index> {
    let index = Index::in_memory(settings)?;
    add(&index, examples)?;
    Ok(index)
}

pub fn score(index: &Index, bags: &[impl AsRef<[Instance]> + Sync]) -> Outcome<Vec<Prediction>> {
    Ok(index.score(bags, &Cancel::new())?.into_iter().collect::<Result<_, _>>()?)
}

pub fn score_exhaustively(
    index: &Index,
    bags: &[impl AsRef<[Instance]> + Sync],
) -> Outcome<Vec<Prediction>> {
    Ok(index.score_exhaustively(bags, &Cancel::new())?.into_iter().collect::<Result<_, _>>()?)
}

/// The percentage of the `nearest` true neighbours that were found.
pub fn recall(found: &[Prediction], truth: &[Prediction], nearest: usize) -> f64 {
    let (mut hits, mut total) = (0, 0);
    for (found, truth) in found.iter().zip(truth) {
        let ids: HashSet<_> =
            found.evidence.neighbours.iter().map(|neighbour| &neighbour.id).collect();
        for neighbour in truth.evidence.neighbours.iter().take(nearest) {
            hits += u32::from(ids.contains(&neighbour.id));
            total += 1;
        }
    }
    100.0 * f64::from(hits) / f64::from(total)
}

/// The outcome of `work`, and the seconds that this thread ran for. With a pool of one, it does it all.
pub fn timed<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<(T, f64)> {
    let now = || -> Outcome<f64> {
        // The kernel brings the count up to date when the thread gives way.
        std::thread::yield_now();
        let statistics = std::fs::read_to_string("/proc/thread-self/schedstat")?;
        Ok(statistics.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
    };
    let start = now()?;
    Ok((work()?, now()? - start))
}
