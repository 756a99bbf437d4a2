//! What makes a fact, and how far a score can be trusted.

use relata::formats::read_rows;
use relata::index::{Access, Example, Index};
use relata::{Acceptance, Engine};

use crate::support::*;

#[test]
fn familiar_names_alone_make_no_fact() {
    let index = sample_index();
    for marked in [
        "[Bill Gates] sued {Microsoft}.",
        "[Bill Gates] sued {Microsoft} with a school friend in 1975.",
        "{Amazon} was sued by [Jeff Bezos].",
        "[Marie Curie] was arrested in {Warsaw}.",
        "[Siemens] is unpopular in {Munich}.",
        "{Salzburg} bored [Mozart].",
        "[Ingvar Kamprad], a critic of {IKEA}, sold matches.",
        "[Bill Gates] and {Microsoft} were in the news.",
        "The report lists [Marie Curie] and {Warsaw}.",
        "[Bill Gates], who founded a charity, criticised {Microsoft}.",
    ] {
        assert_eq!(facts(&ask(&index, marked)), [""; 0], "{marked}");
    }
}

#[test]
fn the_samples_unseen_sentences_get_their_facts_and_no_others() {
    let rows = read_rows(&sample("unseen.jsonl")).unwrap();
    let asked: Vec<_> = rows.map(|row| row.unwrap().instance).collect();
    let found: Vec<_> =
        answers(&sample_index(), &asked).iter().map(|answer| facts(answer).join("+")).collect();
    assert_eq!(found, ["founded", "founded", "born_in", "born_in", "based_in", "based_in", "", ""]);
}

#[test]
fn a_small_index_finds_paraphrases_and_invents_nothing() {
    let founders = ["[Ana] founded {Acme}.", "{Hooli} was founded by [Cy].", "[Bo] started {Lux}."];
    let founders = founders.map(|marked| example(marked, "founder_of"));
    let five = five_examples();
    for examples in [&five[..], &five[..4], &founders[..], &founders[..1]] {
        let index = taught(examples);
        for marked in ["[Gus] founded {Globex} in 1990.", "Years ago, [Gus] had founded {Globex}."]
        {
            assert_eq!(facts(&ask(&index, marked)), ["founder_of"], "{marked}");
        }
        for marked in ["[Rain] fell on {Acme}.", "[Ana] sued {Acme}.", "[Gus] was held in {Lima}."]
        {
            assert_eq!(facts(&ask(&index, marked)), [""; 0], "{marked}");
        }
    }
}

#[test]
fn an_aside_does_not_hide_a_fact() {
    let index = sample_index();
    for marked in [
        "[Mira Tolvane], with two old friends from school, founded {Quillon Works}.",
        "[Mira Tolvane] (a chemist by training) founded {Quillon Works}.",
    ] {
        assert_eq!(facts(&ask(&index, marked)), ["founded"], "{marked}");
    }
}

#[test]
fn an_example_with_two_relations_gives_both() {
    let both = "[Mira Tolvane] founded and still runs {Quillon Works}.";
    for index in [taught(&[]), taught(&five_examples()), sample_index()] {
        add(&index, &["founded", "works_for"].map(|label| example(both, label)));
        let again = ask(&index, both);
        assert_eq!(facts(&again), ["founded", "works_for"]);
        assert!(score_of(&again, "founded").min(score_of(&again, "works_for")) >= 0.9);
        let similar = ask(&index, "[Oskar Brell] founded and still runs {Harrow Mills}.");
        assert!(["founded", "works_for"].iter().all(|label| facts(&similar).contains(label)));
    }
}

#[test]
fn examples_that_contradict_each_other_are_not_sure() {
    let marked = "[Ana] may own {Acme}.";
    let copy = |(number, label)| example(marked, label).with_id(format!("{number}"));
    let examples: Vec<Example> = ["owns", "NA", "NA"].into_iter().enumerate().map(copy).collect();
    assert!((0.3..0.4).contains(&score_of(&ask(&taught(&examples), marked), "owns")));
}

/// Each of the sample's sentences is asked of an index of the others. `index_reliability` does the
/// like on public corpora.
#[test]
fn high_scores_on_held_out_sentences_are_mostly_right() {
    let examples = sample_examples();
    let (index, mut sure, mut right) = (taught(&[]), 0, 0);
    for (id, held_out) in add(&index, &examples).iter().zip(&examples) {
        index.delete(&[id]).unwrap();
        let answer = answers(&index, &[&held_out.instance]).remove(0);
        if answer.score() >= 0.85 && answer.best != answer.labels.negative() {
            sure += 1;
            right += usize::from(answer.relation() == Some(&held_out.label));
        }
        add(&index, std::slice::from_ref(held_out));
    }
    assert!(sure >= 30 && 10 * right >= 9 * sure, "{right} of {sure}");
}

/// Written when a score was a share of the votes. Never regenerate it.
#[test]
fn thresholds_that_were_fitted_to_vote_shares_still_work() {
    let (_folder, path) = scratch_path();
    std::fs::write(&path, include_bytes!("../fixtures/index/format-1-fitted.index")).unwrap();
    let engine = Engine::from(Index::open(&path, Access::ReadWrite).unwrap());
    let thresholds = engine.index().unwrap().thresholds().unwrap().unwrap();
    assert!((0.3..0.9).contains(&thresholds.best_f1("founder")));
    assert!(thresholds.for_precision("founder", 0.9) >= 0.79);
    let asked = ["[Gus] founded {Globex}.", "[Ana1] sued {Acme1}."].map(instance);
    for acceptance in [Acceptance::Fitted, Acceptance::Precision(0.9)] {
        let found =
            engine.accepting(acceptance).unwrap().score(&asked, &Default::default()).unwrap();
        let accepted: Vec<_> = found.iter().flatten().map(|answer| answer.accepted.len()).collect();
        assert_eq!(accepted, [1, 0]);
    }
}
