//! A trained model on a real corpus, on both devices. It runs only when asked for by name.

use std::env;
use std::path::PathBuf;

use relata::formats::{Bag, read_bags};
use relata::metrics::Evaluation;
use relata::{Arithmetic, Cancel, Device, Model, Prediction, Result};

use crate::common::distance;
use crate::harness::{on_any_gpu, say};
use crate::models::{CUDA, SCORE_TOLERANCE};

/// In points of a hundred.
const AUC_TOLERANCE: f64 = 0.2;

fn path(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

/// Whole bags from the start of the corpus, as far as the limit on rows allows.
fn first_bags(grouped: bool) -> Vec<Bag> {
    let limit = env::var("RELATA_ROWS").map_or(usize::MAX, |rows| rows.parse().unwrap());
    let mut rows = 0;
    let fits = |bag: &Bag| {
        rows += bag.sources().len();
        rows <= limit
    };
    let bags = read_bags(&[path("RELATA_CORPUS")], grouped).unwrap();
    bags.map(Result::unwrap).take_while(fits).collect()
}

fn predict(model: &Model, bags: &[Bag]) -> Vec<Prediction> {
    model.score(bags, &Cancel::new()).unwrap().into_iter().map(Result::unwrap).collect()
}

fn largest_difference([got, expected]: &[Vec<Prediction>; 2]) -> f32 {
    let pairs = got.iter().zip(expected);
    pairs.map(|(got, expected)| distance(&got.scores, &expected.scores)).fold(0.0, f32::max)
}

fn auc(bags: &[Bag], predictions: &[Prediction]) -> f64 {
    let mut evaluation = Evaluation::default();
    for (bag, prediction) in bags.iter().zip(predictions) {
        evaluation.add(prediction, &bag.labels().unwrap());
    }
    evaluation.report().auc
}

#[test]
#[ignore = "it needs RELATA_MODEL and RELATA_CORPUS; RELATA_ROWS limits the rows"]
fn scores_and_auc_agree() {
    on_any_gpu(|| {
        let models = [CUDA, Device::Cpu]
            .map(|on| Model::open_with(path("RELATA_MODEL"), on, Arithmetic::F32).unwrap());
        say(&models[0].placement().reason);

        let alone = first_bags(false);
        let worst = largest_difference(&models.each_ref().map(|model| predict(model, &alone)));
        say(&format!("{} rows: scores differ by at most {worst:.5}", alone.len()));
        assert!(!alone.is_empty() && worst <= SCORE_TOLERANCE);

        // A model trained on single sentences has no trees to compare.
        if models[0].manifest().fusion.is_some() {
            let bags = first_bags(true);
            let both = models.each_ref().map(|model| predict(model, &bags));
            let [cuda, cpu] = both.each_ref().map(|predictions| auc(&bags, predictions));
            let trees = both[0].iter().zip(&both[1]);
            let reshaped = trees.filter(|(a, b)| a.evidence.merges != b.evidence.merges).count();
            say(&format!(
                "{} bags: AUC {cuda:.2} on CUDA and {cpu:.2} on the CPU; {reshaped} trees differ; \
                 scores differ by at most {:.5}",
                bags.len(),
                largest_difference(&both)
            ));
            assert!((cuda - cpu).abs() <= AUC_TOLERANCE);
        }
    });
}
