//! Text and spans that break relation extractors.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use relata::model::test_hooks::ModelInternals;
use relata::{Cancel, Device, ErrorKind, Instance, Model};

use crate::common::random_model::{RandomModel, Shape, vocabulary};
use crate::common::{instance, score};

fn model(window: usize) -> Model {
    RandomModel::new(Shape { window, ..Shape::default() }).open(Device::Cpu).unwrap()
}

/// The tokens between `[CLS]` and `[SEP]`, with the markers drawn as tags.
fn spelled(model: &Model, instance: &Instance) -> String {
    let (mut words, ids) = (vocabulary(), model.tokens(instance).unwrap());
    words.splice(2..6, ["<h>", "</h>", "<t>", "</t>"].map(String::from));
    assert_eq!((ids[0], ids[ids.len() - 1]), (6, 7));
    ids[1..ids.len() - 1]
        .iter()
        .map(|&id| words[id as usize].as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn wide_characters_and_either_normal_form_give_the_same_tokens() {
    let model = model(64);
    for zoe in ["Zoë", "Zoe\u{308}"] {
        let instance = instance(&format!("😀 {zoe} joined 東京大学"), zoe, "東京大学");
        assert_eq!(spelled(&model, &instance), "[UNK] <h> zoe </h> joined <t> 東 京 大 学 </t>");
    }
}

#[test]
fn a_nul_or_a_character_beyond_the_basic_plane_ends_nothing() {
    let instance = instance("𠮷田 joined\0 Acme", "𠮷田", "Acme");
    assert_eq!(spelled(&model(64), &instance), "<h> [UNK] [UNK] </h> joined <t> acme </t>");
}

#[test]
fn a_bad_span_is_named() {
    for ((start, end), complaint) in [
        ((2, 2), "tail: span 2..2 is empty"),
        ((4, 2), "tail: span 4..2 is reversed"),
        ((5, 99), "tail: span 5..99 is past the end of the text (11 bytes)"),
        ((0, 3), "tail: span 0..3 starts or ends inside a character"),
    ] {
        let error = Instance::new("Zoë joined", 0..4, start..end).unwrap_err();
        assert_eq!(
            (error.kind(), error.to_string().as_str()),
            (ErrorKind::InvalidInput, complaint)
        );
    }
}

#[test]
fn a_pair_after_long_filler_is_scored_in_its_own_context() {
    let model = model(16);
    let after =
        |fillers| instance(&("filler ".repeat(fillers) + "Ana founded Acme"), "Ana", "Acme");
    let expected = "filler ".repeat(7) + "<h> ana </h> founded <t> acme </t>";
    let whole = score(&model, &[after(7)]);
    assert!(!whole.evidence.truncated());
    for fillers in [600, 100_000] {
        assert_eq!(spelled(&model, &after(fillers)), expected);
        let cut = score(&model, &[after(fillers)]);
        assert!(cut.evidence.truncated());
        assert_eq!(cut.scores, whole.scores);
    }
}

#[test]
fn distant_entities_are_both_kept_and_the_cut_is_reported() {
    let model = model(12);
    let instance =
        instance(&format!("Ana founded {}of Acme", "filler ".repeat(300)), "Ana", "Acme");
    assert_eq!(spelled(&model, &instance), "<h> ana </h> founded filler filler of <t> acme </t>");
    assert!(score(&model, &[instance]).evidence.truncated());
}

#[test]
fn an_entity_longer_than_the_window_is_an_error_for_that_item_alone() {
    let long = "filler ".repeat(20);
    let items = [
        instance(&format!("Ana {long}"), "Ana", &long),
        instance("Ana founded Acme", "Ana", "Acme"),
    ];
    let answers = model(16).score(&items, &Cancel::new()).unwrap();
    assert_eq!(answers[0].as_ref().unwrap_err().kind(), ErrorKind::Limit);
    assert!(answers[1].is_ok());
}

#[test]
fn markers_are_well_formed_however_the_spans_lie() {
    let model = model(64);
    for (text, head, tail, expected) in [
        ("Bank of Peru", 0..12, 8..12, "<h> bank of <t> peru </t> </h>"),
        ("Bank of Peru", 0..4, 0..12, "<t> <h> bank </h> of peru </t>"),
        ("Bank of Peru", 0..7, 5..12, "<h> bank <t> of </h> peru </t>"),
        ("Peru", 0..4, 0..4, "<h> <t> peru </t> </h>"),
        ("AnaAcme", 3..7, 0..3, "<t> ana </t> <h> acme </h>"),
        ("Lee thanked Lee of Acme", 12..15, 19..23, "lee thanked <h> lee </h> of <t> acme </t>"),
    ] {
        assert_eq!(spelled(&model, &Instance::new(text, head, tail).unwrap()), expected);
    }
}

#[test]
fn direction_changes_the_scores() {
    let model = model(64);
    let [forward, backward] = [("Ana", "Acme"), ("Acme", "Ana")]
        .map(|(head, tail)| instance("Ana founded Acme", head, tail));
    assert_ne!(score(&model, &[forward]).scores, score(&model, &[backward]).scores);
}

#[test]
fn text_that_looks_like_markers_is_plain_text() {
    let instance = instance("Ana paid $5 for #1 [SEP] [unused1] at Acme", "Ana", "Acme");
    assert_eq!(
        spelled(&model(64), &instance),
        "<h> ana </h> paid $ 5 for # 1 [ sep ] [ unused ##1 ] at <t> acme </t>"
    );
}

#[test]
fn any_text_and_spans_fit_the_window_with_each_marker_once() {
    let model = model(24);
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    proptest!(config, |(text in "[a e\u{301}東😀\\[.]{1,60}", cuts: [prop::sample::Index; 4])| {
        let starts: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let span = |from: prop::sample::Index, length: prop::sample::Index| {
            let first = from.index(starts.len() - 1);
            starts[first]..starts[(first + 1 + length.index(4)).min(starts.len() - 1)]
        };
        let ids = model.tokens(&Instance::new(&text, span(cuts[0], cuts[1]), span(cuts[2], cuts[3]))?)?;
        prop_assert!(ids.len() <= 24);
        let markers: Vec<_> = ids.into_iter().filter(|id| (2..6).contains(id)).collect();
        for pair in [2..4, 4..6] {
            prop_assert!(markers.iter().copied().filter(|id| pair.contains(id)).eq(pair.clone()));
        }
    });
}
