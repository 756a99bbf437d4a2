//! `relata eval`.

use std::io::{self, Write};

use relata::metrics::{Evaluation, Report};

use crate::{BadRows, Outcome, scoring};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scoring: scoring::Arguments,
    /// Print one JSON object instead of tables
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (mut evaluation, mut bad) = (Evaluation::default(), BadRows::default());
    arguments.scoring.score(|scored| {
        bad.keep(scored.and_then(|(bag, prediction)| {
            bag.labels().map(|gold| evaluation.add(&prediction, &gold))
        }));
        Ok(())
    })?;
    let report = evaluation.report();
    if report.items == 0 {
        return bad.finish("nothing is left to measure").and(Err("the data has no rows".into()));
    }
    let mut out = io::stdout().lock();
    match arguments.json {
        true => writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?,
        false => print(&mut out, &report)?,
    }
    bad.finish("the figures leave them out")
}

fn print(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Report { best_label, above_half, .. } = report;
    writeln!(out, "{} items, {} gold facts\n", report.items, report.facts)?;
    for (name, value) in [
        ("SemEval official F1", report.semeval_f1),
        ("AUC (precision-recall)", Some(report.auc)),
        ("P@100", report.p_at_100),
        ("P@200", report.p_at_200),
        ("P@300", report.p_at_300),
        ("P@M", report.p_at_m),
        ("micro F1, best threshold", Some(report.max_micro_f1)),
        ("micro F1, above 0.5", Some(above_half.micro_f1)),
        ("macro F1, above 0.5", Some(above_half.macro_f1)),
        ("micro F1, best label", Some(best_label.micro_f1)),
        ("macro F1, best label", Some(best_label.macro_f1)),
        ("accuracy", Some(report.accuracy)),
    ] {
        if let Some(value) = value {
            writeln!(out, "{name:26}{value:6.1}")?;
        }
    }

    writeln!(out, "\n   gold  predicted  precision  recall     F1  relation, by best label")?;
    for row in &best_label.relations {
        let (precision, recall, f1) = (row.precision, row.recall, row.f1);
        writeln!(
            out,
            "{:7}{:11}{precision:11.1}{recall:8.1}{f1:7.1}  {}",
            row.gold, row.predicted, row.relation
        )?;
    }
    if !report.unknown_labels.is_empty() {
        writeln!(
            out,
            "\nNot among the engine's labels, so counted as missed: {}",
            report.unknown_labels.join(", ")
        )?;
    }
    Ok(())
}
