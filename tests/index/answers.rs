//! What an index says, and why.

use std::sync::Arc;

use relata::formats::{Bag, prediction_json, read_rows};
use relata::index::{Example, Index, MAX_ENTITY_BYTES, Settings};
use relata::{Cancel, Entity, ErrorKind, Instance};
use xxhash_rust::xxh3::xxh3_64;

use crate::support::*;

#[test]
fn among_five_examples_a_paraphrase_is_found() {
    for settings in [Settings::default(), Settings::paper()] {
        let index = taught_with(&settings, &five_examples());
        let prediction = ask(&index, "Years ago, [Gus Hall] had founded the firm {Globex}.");
        assert_eq!((prediction.relation(), nearest(&prediction)), (Some("founder_of"), "founder"));
    }
}

#[test]
fn no_neighbours_is_not_no_relation() {
    let index = taught(&five_examples());
    for index in [&index, &taught(&[])] {
        let unknown = ask(index, "[Quartz] scratches {Gypsum}.");
        assert_eq!((unknown.best, unknown.evidence.neighbours.len()), (None, 0));
        assert!(unknown.scores.iter().all(|&score| score == 0.0));
        assert_eq!(unknown.evidence.sentences.len(), 1);
    }
    let unrelated = ask(&index, "[Gus] waved at {Hal}.");
    assert_eq!((unrelated.relation(), unrelated.best), (Some("NA"), unrelated.labels.negative()));
}

#[test]
fn a_reversed_or_negated_statement_is_not_answered_with_confidence() {
    let founded = example("[Ana] founded {Acme}", "founder_of");
    let crowd = [corpus(1, 2000), vec![founded.clone()]].concat();
    for index in
        [taught(std::slice::from_ref(&founded)), taught(&[founded.correcting()]), taught(&crowd)]
    {
        let score = |marked| {
            let prediction = ask(&index, marked);
            prediction.scores[prediction.labels.position("founder_of").unwrap()]
        };
        assert!(score("[Ana] founded {Acme}") > 0.9);
        assert!(score("[Bo] founded {Initech}") > 0.5);
        assert!(score("[Ana] never founded {Acme}") < 0.35);
        assert!(score("[Ana] hasn't founded {Acme}") < 0.35);
        // The crowd has examples in both orders.
        assert!(size(&index) > 1 || score("{Ana} founded [Acme]") < 0.35);
    }
}

#[test]
fn examples_in_both_orders_do_not_make_a_fact_hold_both_ways() {
    let index = taught(&[
        example("[Ana] founded {Acme}.", "founder_of"),
        example("{Acme} was founded by [Ana].", "founder_of"),
        example("[Bo], founder of {Orbis}, spoke.", "founder_of"),
        example("{Orbis} founder [Bo] spoke.", "founder_of"),
        example("[Ana] married {Bo}.", "spouse"),
        example("{Ana} married [Bo].", "spouse"),
        example("[Ana] visited {Acme}.", "NA"),
    ]);
    let score = |marked: &str, label| {
        let prediction = ask(&index, marked);
        prediction.scores[prediction.labels.position(label).unwrap()]
    };
    let swapped = |marked: &str| -> String {
        let swap = |letter| "[]{}".find(letter).map_or(letter, |at| b"{}[]"[at].into());
        marked.chars().map(swap).collect()
    };
    for stated in [
        "[Gus] founded {Globex}.",
        "[Gus] later founded {Globex}.",
        "{Globex} was founded by [Gus].",
        "{Globex} is founded by [Gus].",
        "[Gus], founder of {Globex}, left.",
        "{Globex} founder [Gus] left.",
    ] {
        assert!(score(stated, "founder_of") > 0.5, "{stated}");
        assert!(score(&swapped(stated), "founder_of") <= 0.3, "{stated}");
    }
    assert!(score("[Gus] married {Hal}.", "spouse") > 0.5);
    assert!(score("{Gus} married [Hal].", "spouse") > 0.5);
}

#[test]
fn one_correction_overrules_a_hundred_thousand_copies() {
    let sentence = "[Acme], based in {Lima}";
    let copy = |number| example(sentence, "based_in").with_id(format!("copy {number}"));
    let index = taught(&(0..100_000).map(copy).collect::<Vec<_>>());
    // A query's work depends on the distinct examples alone.
    assert_eq!(index.counts().unwrap().distinct, 1);
    assert_eq!(ask(&index, sentence).evidence.neighbours[0].examples, 100_000);

    add(&index, &[example(sentence, "NA").with_id("fix").correcting()]);
    let prediction = ask(&index, sentence);
    assert_eq!((prediction.relation(), prediction.score()), (Some("NA"), 1.0));
    assert_eq!((nearest(&prediction), prediction.evidence.neighbours[0].correction), ("fix", true));
    assert_eq!(ask(&index, "[Globex], based in {Oslo}").relation(), Some("based_in"));
}

#[test]
fn a_correction_is_found_among_a_hundred_thousand_near_copies() {
    let sentence = |number: usize| format!("[F{}], based in {{T{}}}", number / 300, number % 300);
    let index = taught(
        &(0..100_000).map(|number| example(&sentence(number), "based_in")).collect::<Vec<_>>(),
    );
    add(&index, &[example(&sentence(777), "NA").correcting()]);
    assert_eq!(ask(&index, &sentence(777)).relation(), Some("NA"));
    assert_eq!(ask(&index, &sentence(778)).relation(), Some("based_in"));
}

#[test]
fn the_search_finds_most_of_what_exhaustive_search_does() {
    let (index, queries) = (taught(&corpus(1, 10_000)), queries(2, 200));
    let truths = index.score_exhaustively(&queries, &Cancel::new()).unwrap();
    let (mut same_nearest, mut same_label) = (0, 0);
    for (found, truth) in answers(&index, &queries).iter().zip(truths) {
        let truth = truth.unwrap();
        same_nearest += usize::from(nearest(found) == nearest(&truth));
        same_label += usize::from(found.best == truth.best);
    }
    assert!(same_nearest >= 190 && same_label >= 195, "{same_nearest} and {same_label} of 200");
}

/// The figure changes only if features, hashing or voting are meant to.
#[test]
fn every_machine_finds_the_same_neighbours_and_scores() {
    let mut record = Vec::new();
    for prediction in answers(&taught(&corpus(1, 3000)), &queries(2, 100)) {
        record.extend(prediction.scores.iter().flat_map(|score| score.to_le_bytes()));
        for neighbour in prediction.evidence.neighbours {
            record.extend(neighbour.id.bytes().chain(neighbour.similarity.to_le_bytes()));
        }
    }
    assert_eq!(xxh3_64(&record), 4_330_590_554_308_016_866);
}

#[test]
fn a_batch_answers_as_its_items_do_alone() {
    let (index, queries) = (taught(&corpus(1, 2000)), queries(2, 300));
    let together = answers(&index, &queries);
    assert!(together.iter().all(|prediction| Arc::ptr_eq(&prediction.labels, &together[0].labels)));
    let alone: Vec<_> = queries.chunks(1).flat_map(|query| answers(&index, query)).collect();
    assert_eq!(together, alone);
}

#[test]
fn a_bag_has_a_relation_if_any_sentence_states_it() {
    let index = taught(&five_examples());
    let mut bag =
        ["[Gus] waved at {Globex}.", "[Gus] founded {Globex}.", "[Gus] ? {Globex}"].map(instance);
    let prediction = answers(&index, &[&bag]).remove(0);
    assert_eq!(prediction.relation(), Some("founder_of"));
    assert_eq!((nearest(&prediction), prediction.evidence.neighbours[0].sentence), ("founder", 1));
    let scores: Vec<_> =
        prediction.evidence.sentences.iter().map(|sentence| sentence.score).collect();
    assert_eq!(scores, [0.0, prediction.score(), 0.0]);

    bag.rotate_left(1);
    assert_eq!(answers(&index, &[&bag])[0].scores, prediction.scores);
}

#[test]
fn a_bad_bag_gets_its_own_error() {
    let huge = instance(&format!("[{}] founded {{Acme}}", "x".repeat(MAX_ENTITY_BYTES + 1)));
    let bags = [vec![], vec![huge], vec![instance("[Ana] founded {Acme}")]];
    let results = taught(&five_examples()).score(&bags, &Cancel::new()).unwrap();
    let kinds: Vec<_> = results.into_iter().map(kind).collect();
    assert_eq!(kinds, [Some(ErrorKind::InvalidInput), Some(ErrorKind::Limit), None]);
}

#[test]
fn a_cancelled_call_fails_as_a_whole() {
    let cancel = Cancel::new();
    cancel.cancel();
    assert_eq!(
        kind(taught(&five_examples()).score(&queries(1, 3), &cancel)),
        Some(ErrorKind::Cancelled)
    );
}

#[test]
fn a_pair_is_read_in_its_own_context() {
    let index = taught(&five_examples());
    let filler = "she was born in a town and ".repeat(100);
    let late = ask(&index, &format!("{filler}[Gus] founded {{Globex}}"));
    assert_eq!((late.relation(), late.evidence.truncated()), (Some("founder_of"), false));
    let apart = ask(&index, &format!("[Ana] founded {} {{Acme}}", "très ".repeat(100_000)));
    assert_eq!((apart.relation(), apart.evidence.truncated()), (Some("founder_of"), true));
}

#[test]
fn offsets_decide_however_the_spans_lie() {
    let sentences = [
        "[Bank of {Peru}] lent",
        "{Bank of [Peru]} lent",
        "[Bank of ]{Peru} lent",
        "[{Bank of Peru}] lent",
        "[Lee] thanked Lee of {Acme}",
        "Lee thanked [Lee] of {Acme}",
        "[ ]paid $5 for #1 \0{ }",
        "😀 [Zoë] joined {𠮷田}",
    ];
    let index = taught(&sentences.map(|marked| example(marked, marked).correcting()));
    for marked in sentences {
        assert_eq!(ask(&index, marked).relation(), Some(marked));
    }
    assert_eq!(ask(&index, "😀 [Zoe\u{308}] joined {𠮷田}").score(), 1.0);
}

#[test]
fn other_languages_and_scripts_work() {
    let examples = [
        example("[李明]出生于{北京}。", "born_in"),
        example("[王芳]创办了{星河公司}。", "founder_of"),
        example("[Анна] родилась в {Казани}.", "born_in"),
        example("[Иван] основал компанию {Заря}.", "founder_of"),
    ];
    for settings in [Settings::default(), Settings::paper()] {
        let index = taught_with(&settings, &examples);
        assert_eq!(ask(&index, "[张伟]出生于{上海}。").relation(), Some("born_in"));
        assert_eq!(ask(&index, "[Ольга] основала компанию {Луч}.").relation(), Some("founder_of"));
    }
}

#[test]
fn entity_types_tell_equal_wordings_apart_under_any_usual_name() {
    let typed = |marked, kind: &str| {
        let plain = instance(marked);
        let head = Entity { span: plain.head().span, kind: Some(kind.into()) };
        Instance::new(plain.text(), head, plain.tail().clone()).unwrap()
    };
    let index = taught(&[
        Example::new(typed("[Ana] of {Lima}", "PER"), "lives_in"),
        Example::new(typed("[Acme] of {Oslo}", "ORG"), "based_in"),
    ]);
    let found =
        answers(&index, &["Peop", "organization"].map(|kind| typed("[Zed] of {Rome}", kind)));
    assert_eq!([found[0].relation(), found[1].relation()], [Some("lives_in"), Some("based_in")]);
}

#[test]
fn a_small_stack_is_enough() {
    let work = || {
        for settings in [Settings::default(), Settings::paper()] {
            let (_folder, path) = scratch_path();
            let index = Index::open_or_create(&path, &settings).unwrap();
            add(&index, &corpus(1, 1000));
            assert_eq!(ask(&index, "[Ana] founded {Acme}").relation(), Some("founder_of"));
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_json_names_each_neighbour() {
    let (_folder, path) = scratch_path();
    let row = r#"{"text": "Eve waved at Flo.", "h": {"pos": [0, 3]}, "t": {"pos": [13, 16]}}"#;
    std::fs::write(&path, row).unwrap();
    let bag = Bag::from(read_rows(&path).unwrap().next().unwrap().unwrap());
    let json = prediction_json(&bag, &answers(&taught(&five_examples()), &[&bag])[0]);
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let expected = serde_json::json!({
        "id": "nothing", "relation": "NA", "similarity": 1.0, "examples": 1, "correction": false, "sentence": 0,
    });
    assert_eq!(json["evidence"]["neighbours"][0], expected);
}
