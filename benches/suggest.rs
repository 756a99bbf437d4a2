//! How many labels `suggest` saves. A corpus's own labels stand in for the person who answers.
//!
//!     cargo bench --bench suggest -- DIR [--validation]
//!
//! `DIR` holds `wiki80` and `conll04`. With `--validation`, a fifth of each training set takes the
//! place of its test set.

mod index_support;

use std::collections::HashMap;

use index_support::{Outcome, add, examples, fold_of, has_flag, rows, score};
use relata::extract::Suggester;
use relata::formats::Row;
use relata::index::{Index, Settings};
use relata::metrics::Evaluation;
use relata::{Cancel, Engine};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The number of labels after each round of suggestions.
const ROUNDS: [usize; 6] = [100, 200, 400, 600, 800, 1000];

/// Random choice is measured at multiples of this many labels.
const RANDOM_STEP: usize = 100;

const SEEDS: u64 = 3;

/// Each seed draws this share of the training texts, since `suggest` has no randomness of its own.
const DRAWN: f64 = 0.9;

fn main() -> Outcome {
    let data = index_support::data_path()?;
    for corpus in ["wiki80", "conll04"] {
        let (mut train, mut test) = (rows(&data, corpus, "train")?, Vec::new());
        if has_flag("--validation") {
            let mut lines = 0..;
            let is_held_out = |row: &mut Row| fold_of(corpus, lines.next().unwrap(), row) == 0;
            test.extend(train.extract_if(.., is_held_out));
        } else {
            test = rows(&data, corpus, "test")?;
        }
        let (mut suggested, mut random) = (Vec::new(), Vec::new());
        for seed in 0..SEEDS {
            let is_drawn = |row: &&Row| {
                let hash = xxh3_64_with_seed(row.instance.text().as_bytes(), seed);
                (hash as f64) < DRAWN * u64::MAX as f64
            };
            let pool = Vec::from_iter(train.iter().filter(is_drawn));
            suggested.push(by_suggestion(&pool, &test)?);
            random.push(at_random(pool, &test, seed)?);
        }
        print(corpus, &suggested, &means(&random));
    }
    Ok(())
}

/// The F1 after each round, starting from an empty index.
fn by_suggestion(pool: &[&Row], test: &[Row]) -> Outcome<Vec<f64>> {
    let answers: HashMap<_, _> = pool.iter().map(|&row| (&row.instance, row)).collect();
    let (engine, cancel) = (Engine::from(Index::in_memory(&Settings::default())?), Cancel::new());
    let mut labelled = 0;
    let round = |total: usize| {
        let mut suggester = Suggester::new(&engine, total - labelled, &cancel)?;
        suggester.add_rows(pool.iter().map(|&row| Ok(row.clone())), |error| panic!("{error}"))?;
        let suggestions = suggester.finish()?;
        add(engine.index()?, &examples(suggestions.iter().map(|one| answers[&one.instance])))?;
        labelled = total;
        f1(engine.index()?, test)
    };
    ROUNDS.into_iter().map(round).collect()
}

/// The F1 after each step, up to three times the labels of the last round.
fn at_random(mut pool: Vec<&Row>, test: &[Row], seed: u64) -> Outcome<Vec<f64>> {
    pool.sort_by_key(|row| xxh3_64_with_seed(&row.source.origin.line.to_le_bytes(), seed));
    let index = Index::in_memory(&Settings::default())?;
    let steps = pool.chunks_exact(RANDOM_STEP).take(3 * ROUNDS[ROUNDS.len() - 1] / RANDOM_STEP);
    let step = |rows: &[&Row]| {
        add(&index, &examples(rows.iter().copied()))?;
        f1(&index, test)
    };
    steps.map(step).collect()
}

/// Micro F1 by best label.
fn f1(index: &Index, test: &[Row]) -> Outcome<f64> {
    let instances = Vec::from_iter(test.iter().map(|row| &row.instance));
    let mut evaluation = Evaluation::default();
    for (row, prediction) in test.iter().zip(score(index, &instances)?) {
        evaluation.add(&prediction, &row.source.labels.iter().map(String::as_str).collect());
    }
    Ok(evaluation.report().best_label.micro_f1)
}

fn means(runs: &[Vec<f64>]) -> Vec<f64> {
    let steps = runs.iter().map(Vec::len).min().unwrap_or(0);
    let mean = |step| runs.iter().map(|run| run[step]).sum::<f64>() / runs.len() as f64;
    (0..steps).map(mean).collect()
}

/// The labels with which the `random` curve first reaches `f1`, on straight lines between its steps.
fn labels_to_reach(f1: f64, random: &[f64]) -> Option<f64> {
    let step = random.iter().position(|&reached| reached >= f1)?;
    let before = step.checked_sub(1).map_or(0.0, |before| random[before]);
    Some((step as f64 + (f1 - before) / (random[step] - before)) * RANDOM_STEP as f64)
}

fn print(corpus: &str, suggested: &[Vec<f64>], random: &[f64]) {
    println!("{corpus}\nlabels  suggested (range)   random  random needs  saved");
    for (round, (labels, mean)) in ROUNDS.into_iter().zip(means(suggested)).enumerate() {
        let runs = || suggested.iter().map(|run| run[round]);
        let (low, high) = (runs().fold(f64::MAX, f64::min), runs().fold(0.0, f64::max));
        let most = (random.len() * RANDOM_STEP) as f64;
        let (needed, mark) =
            labels_to_reach(mean, random).map_or((most, '>'), |needed| (needed, ' '));
        println!(
            "{labels:6}  {mean:4.1} ({low:4.1} to {high:4.1})  {:5.1}  {mark:>7}{needed:5.0}  {:4.0}%",
            random[labels / RANDOM_STEP - 1],
            100.0 * (1.0 - labels as f64 / needed)
        );
    }
}
