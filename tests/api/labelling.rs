//! Training data from raw text and a knowledge base.

use relata::Cancel;
use relata::extract::{EntityFinder, LabelOptions, Labelled, NameList, label, link_names};
use relata::formats::{NamedEntity, Triple};

use crate::extraction::document;

#[test]
fn labelling_samples_negatives_and_keeps_a_pair_on_one_side() {
    let triple =
        |n| Triple { head: format!("P{n}"), relation: "founder".into(), tail: format!("C{n}") };
    let mut triples: Vec<_> = (0..50).map(triple).collect();
    let finder =
        EntityFinder::Names(NameList::new(&link_names(&mut triples, Vec::new()), false).unwrap());
    let text = |n| {
        document(&format!(
            "P{n} founded C{n}. Later P{n} left C{n}. P{n} visited C{}.",
            (n + 1) % 50
        ))
    };
    let mut options = LabelOptions::default();
    options.negatives = 1.0;
    let bags =
        label(&triples, Some(&finder), (0..50).map(text), &options, &Cancel::new(), |notice| {
            panic!("{notice:?}")
        })
        .unwrap();

    let (negative, positive): (Vec<_>, Vec<_>) =
        bags.iter().partition(|bag| bag.labels.contains("NA"));
    let taught = |bags: &[&Labelled]| bags.iter().filter(|bag| !bag.test).count();
    assert_eq!((taught(&negative), positive.len()), (taught(&positive), 50));
    assert!(
        positive.iter().all(|bag| bag.instances.len() == 2 && bag.ids[0][1..] == bag.ids[1][1..])
    );
    assert!(negative.iter().filter(|bag| bag.ids[0].starts_with('P')).count() >= 25);
    assert!((10..70).contains(&bags.iter().filter(|bag| bag.test).count()));
    let reverses = bags.iter().flat_map(|a| {
        bags.iter()
            .filter(|b| a.ids[0] == b.ids[1] && a.ids[1] == b.ids[0])
            .map(|b| a.test == b.test)
    });
    assert_eq!(reverses.collect::<std::collections::HashSet<_>>(), [true].into());
}

#[test]
fn a_known_fact_is_never_sampled_as_a_negative_under_another_name() {
    let entity = |id: &str, names: &[&str]| NamedEntity {
        id: id.into(),
        kind: None,
        names: names.iter().map(|&name| name.into()).collect(),
    };
    let listed =
        vec![entity("Q1", &["Ana Lee", "Lee"]), entity("Q2", &["Acme"]), entity("Q3", &["Acme"])];
    let mut triples =
        [Triple { head: "Ana_Lee".into(), relation: "founder".into(), tail: "Q2".into() }];
    let finder =
        EntityFinder::Names(NameList::new(&link_names(&mut triples, listed), false).unwrap());
    let mut options = LabelOptions::default();
    options.negatives = 99.0;
    let documents = [document("Lee founded Acme.")].into_iter();
    let bags = label(&triples, Some(&finder), documents, &options, &Cancel::new(), |notice| {
        panic!("{notice:?}")
    })
    .unwrap();
    let spelled: Vec<_> =
        bags.iter().map(|bag| format!("{} {:?}", bag.ids.join(" "), bag.labels)).collect();
    assert_eq!(spelled, [r#"Q1 Q2 {"founder"}"#, r#"Q2 Q1 {"NA"}"#, r#"Q3 Q1 {"NA"}"#]);
}
