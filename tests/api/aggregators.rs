//! The ways to take a bag's sentences together.

use relata::{Aggregator, Classifier, Device, ErrorKind, Model};
use tempfile::TempDir;

use crate::common::score;
use crate::training::{VERBS, encoder, examples, options, run, sentence};

#[test]
fn each_one_learns_and_scores_as_it_was_trained() {
    use Aggregator::{Att, AttentionTree, Avg, CosineAverage, Max, One, Tree};
    use Classifier::{Linear, Queries};
    let (encoder, examples, out) = (encoder(), examples(60, 4), TempDir::new().unwrap());
    for (aggregator, classifier) in [
        (Tree, Queries),
        (AttentionTree, Queries),
        (CosineAverage, Queries),
        (Avg, Queries),
        (One, Queries),
        (Att, Linear),
        (Tree, Linear),
        (Max, Linear),
    ] {
        let mut options = options(25);
        (options.fusion.aggregator, options.classifier) = (aggregator, classifier);
        run(&encoder, &examples, out.path(), &options).unwrap();
        let model = Model::open(&out, Device::Cpu).unwrap();
        for (verb, label) in VERBS {
            let mut bag = [7001, 7002, 7003].map(|number| sentence(verb, number));
            let prediction = score(&model, &bag);
            assert_eq!(prediction.relation(), Some(label), "{aggregator:?}");
            assert_eq!(prediction.evidence.merges.len(), if aggregator.is_tree() { 2 } else { 0 });
            bag.reverse();
            assert_eq!(score(&model, &bag).scores, prediction.scores);
            let total: f32 = score(&model, &bag[..1]).scores.iter().sum();
            assert_eq!((total - 1.0).abs() < 1e-6, classifier == Linear);
        }
    }
}

#[test]
fn the_default_finds_the_one_sentence_of_a_bag_that_states_its_relation() {
    let mut noisy = examples(60, 1);
    for (number, example) in noisy.iter_mut().enumerate() {
        example.instances.extend([1, 2].map(|at| sentence("thanked", 10 * number + at)));
    }
    let out = TempDir::new().unwrap();
    let manifest = run(&encoder(), &noisy, out.path(), &options(25)).unwrap();
    assert_eq!(manifest.fusion.unwrap().aggregator, Aggregator::Max);

    let open = || Model::open(&out, Device::Cpu).unwrap();
    let (model, by_the_paper) = (open(), open().with_paper_scores());
    assert_eq!(model.manifest().fusion, manifest.fusion);
    for (verb, label) in VERBS {
        let bag = [sentence("thanked", 7001), sentence(verb, 7002)];
        assert_eq!(score(&model, &bag[1..]).relation(), Some(label));
        let prediction = score(&model, &bag);
        assert_eq!((prediction.relation(), prediction.evidence.merges.len()), (Some(label), 0));
        assert_eq!(score(&by_the_paper, &bag).scores, prediction.scores);
    }
}

#[test]
fn alpha_is_refused_where_it_would_change_nothing() {
    let (out, mut options) = (TempDir::new().unwrap(), options(1));
    options.fusion.alpha = 0.25;
    let error = run(&encoder(), &examples(6, 2), out.path(), &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert!(error.to_string().contains("`tree`"), "{error}");
}
