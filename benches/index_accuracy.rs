//! The index's accuracy on the public benchmarks, beside exhaustive search and the paper's method.
//!
//!     cargo bench --bench index_accuracy -- DIR [--validation]
//!
//! `--validation` reads no test data, and is the mode for choosing features and constants.

mod index_support;

use std::path::Path;

use index_support::{
    FOLDS, Outcome, build, examples, fold_of, recall, rows, score, score_exhaustively,
};
use relata::Prediction;
use relata::formats::{Bag, Row, group};
use relata::index::Settings;
use relata::metrics::{Evaluation, Report};

const BENCHMARKS: [&str; 7] =
    ["semeval", "aimed", "wikipedia", "sanwen", "wiki80", "gids", "nyt10"];

struct Split {
    train: Vec<Row>,
    test: Vec<Bag>,
}

fn main() -> Outcome {
    let data = index_support::data_path()?;
    println!("benchmark  metric       default  exhaustive  paper's");
    for benchmark in BENCHMARKS {
        let mut evaluations: [Evaluation; 3] = Default::default();
        for Split { train, test } in splits(&data, benchmark)? {
            let examples = examples(&train);
            let index = build(&examples, &Settings::default())?;
            let paper = build(&examples, &Settings::paper())?;
            let runs =
                [score(&index, &test)?, score_exhaustively(&index, &test)?, score(&paper, &test)?];
            for (evaluation, predictions) in evaluations.iter_mut().zip(runs) {
                add(evaluation, &predictions, &test)?;
            }
        }
        let reports = evaluations.map(Evaluation::report);
        let print = |metric: &str, figure: fn(&Report) -> f64| {
            let [default, exhaustive, paper] = reports.each_ref().map(figure);
            println!("{benchmark:10} {metric:12} {default:7.1} {exhaustive:11.1} {paper:8.1}");
        };
        match benchmark {
            "semeval" => {
                print("official F1", |report| report.semeval_f1.unwrap_or(f64::NAN));
                print("18-class F1", directed_f1);
            }
            _ if has_bags(benchmark) => print("AUC", |report| report.auc),
            _ => print("micro F1", |report| report.best_label.micro_f1),
        }
    }
    recall_by_bands(&data)
}

/// More bands give a query more to read, and so find more of the true neighbours.
fn recall_by_bands(data: &Path) -> Outcome {
    let Split { train, test } = splits(data, "semeval")?.remove(0);
    let examples = examples(&train);
    let truth = score_exhaustively(&build(&examples, &Settings::default())?, &test)?;
    println!("\nbands  SemEval recall@20");
    for bands in [16, 64, 256] {
        let mut settings = Settings::default();
        (settings.hashes, settings.bands) = (bands, bands);
        let found = score(&build(&examples, &settings)?, &test)?;
        println!("{bands:5} {:17.1}%", recall(&found, &truth, 20));
    }
    Ok(())
}

fn add(evaluation: &mut Evaluation, predictions: &[Prediction], bags: &[Bag]) -> Outcome {
    for (prediction, bag) in predictions.iter().zip(bags) {
        evaluation.add(prediction, &bag.labels()?);
    }
    Ok(())
}

/// The paper's metric: the harmonic mean of precision and recall, each averaged over the directed
/// classes. As in its table, a class that is never predicted has full precision.
fn directed_f1(report: &Report) -> f64 {
    let classes = &report.best_label.relations;
    let precision: f64 = classes
        .iter()
        .map(|class| if class.predicted == 0 { 100.0 } else { class.precision })
        .sum();
    let recall: f64 = classes.iter().map(|class| class.recall).sum();
    2.0 * precision * recall / (precision + recall) / classes.len() as f64
}

fn has_bags(benchmark: &str) -> bool {
    matches!(benchmark, "gids" | "nyt10")
}

fn splits(data: &Path, benchmark: &str) -> Outcome<Vec<Split>> {
    let folders = match benchmark {
        "aimed" => (1..=10).map(|fold| format!("aimed-{fold}")).collect(),
        _ => vec![benchmark.to_owned()],
    };
    let split = |train, test: Vec<Row>| -> Outcome<_> {
        let test = if has_bags(benchmark) {
            group(test.into_iter().map(Ok)).into_iter().collect::<Result<_, _>>()?
        } else {
            test.into_iter().map(Bag::from).collect()
        };
        Ok(Split { train, test })
    };
    if !index_support::has_flag("--validation") {
        let read =
            |folder: &String| split(rows(data, folder, "train")?, rows(data, folder, "test")?);
        return folders.iter().map(read).collect();
    }
    let all = rows(data, &folders[0], "train")?;
    let hold_out = |fold| {
        let part = |held: bool| {
            let rows = all
                .iter()
                .enumerate()
                .filter(|(line, row)| (fold_of(benchmark, *line, row) == fold) == held);
            rows.map(|(_, row)| row.clone()).collect()
        };
        split(part(false), part(true))
    };
    (0..FOLDS).map(hold_out).collect()
}
