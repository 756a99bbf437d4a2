//! The HTML report.

use std::fs;
use std::path::Path;

use relata::formats::read_bags;
use relata::index::{Example, Index, Settings};
use relata::metrics::{Evaluation, Report};
use relata::report::{Findings, ReportFile};
use relata::{Cancel, Device, Engine};
use serde_json::json;

use crate::common::{fixture, instance};
use crate::corpus::with_file;

fn evaluate(engine: &Engine, data: &Path, grouped: bool) -> (Report, Findings) {
    let (mut evaluation, mut findings) = (Evaluation::default(), Findings::default());
    for batch in engine.score_stream(read_bags(&[data], grouped).unwrap(), &Cancel::new()) {
        for (bag, prediction) in batch.unwrap().into_iter().map(Result::unwrap) {
            evaluation.add(&prediction, &bag.labels().unwrap());
            findings.add(&bag, &prediction).unwrap();
        }
    }
    (evaluation.report(), findings)
}

/// The page for an index that answers `<i>owns` to each of `rows`: a text and its true label.
fn index_page(rows: impl IntoIterator<Item = (String, String)>) -> String {
    let index = Index::in_memory(&Settings::default()).unwrap();
    let example = Example::new(instance("Ana owns Acme", "Ana", "Acme"), "<i>owns");
    index.add(&[example.with_id("<i>id")]).unwrap();
    let line = |(text, relation)| {
        let row = json!({"text": text, "h": {"pos": [0, 3]}, "t": {"pos": [9, 13]}, "relation": relation});
        format!("{row}\n")
    };
    let data: String = rows.into_iter().map(line).collect();
    let (report, findings) =
        with_file("<i>data", data, |path| evaluate(&index.into(), path, false));
    findings.page("<i>title", &report)
}

#[test]
fn an_error_shows_its_entities_and_neighbours_and_text_stays_text() {
    let page = index_page([("Ana owns Acme <i>&".into(), "\"><i>sold".into())]);
    assert!(!page.contains("<i>"));
    for part in [
        r#"<mark class="head">Ana</mark> owns "#,
        "Acme</mark> &lt;i&gt;&amp;",
        "<code>&lt;i&gt;id</code>",
        "&quot;&gt;&lt;i&gt;sold answered as &lt;i&gt;owns: 1",
        "&lt;i&gt;data:1",
    ] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
    assert!(
        ["<script", "src=", "href=", "url(", "Huffman"].iter().all(|part| !page.contains(part))
    );
}

#[test]
fn many_long_errors_and_labels_make_a_page_of_bounded_size() {
    let text = format!("Ana owns Acme{}", " é".repeat(2000));
    let page = index_page((0..300).map(|row| (text.clone(), format!("label {}", row % 150))));
    assert!(page.contains("25 of 300") && page.contains("all rarer relations"));
    assert!(page.len() < 150_000, "{} bytes", page.len());
}

#[test]
fn a_models_page_draws_a_whole_tree_and_the_curve() {
    let engine = Engine::open(fixture("pytorch/entities"), Device::Cpu).unwrap();
    let (report, findings) = evaluate(&engine, &fixture("pytorch/bags.jsonl"), true);
    let page = findings.page("bags", &report);
    let count = |class: &str| page.matches(&format!("class=\"{class}\"")).count();
    assert!(count("merge") > 0 && count("leaf") == count("merge") + 1);
    assert!(page.contains(&format!("<dd>{:.1}</dd>", report.auc)));
    assert!(report.curve.is_sorted_by(|a, b| a.score >= b.score && a.recall <= b.recall));
    assert_eq!(report.curve.last().unwrap().recall, 100.0);
}

#[test]
fn a_report_replaces_nothing_but_an_earlier_report() {
    with_file("data", "precious", |data| {
        let (folder, link) = (data.parent().unwrap(), data.with_extension("html"));
        std::os::unix::fs::symlink(data, &link).unwrap();
        for refused in [data, &link, folder, &folder.join("missing/report.html")] {
            assert!(ReportFile::new(refused).is_err(), "{refused:?}");
        }
        let (path, report) = (folder.join("report.html"), Evaluation::default().report());
        for title in ["first", "second"] {
            ReportFile::new(&path).unwrap().write(title, &report, &Findings::default()).unwrap();
        }
        assert!(fs::read_to_string(path).unwrap().contains("<h1>second</h1>"));
    });
}
