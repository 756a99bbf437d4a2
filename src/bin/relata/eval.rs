//! `relata eval`.

use std::io::{self, Write};
use std::path::PathBuf;

use relata::metrics::{Decisions, Evaluation, Report};
use relata::report::{Findings, ReportFile};

use crate::outcome::{BadRows, Outcome};
use crate::{eval_facts, finder, scoring};

#[derive(clap::Args)]
#[command(mut_group("finder", |group| group.requires("facts")))]
pub struct Arguments {
    #[command(flatten)]
    scoring: scoring::Arguments,
    /// Judge extraction from whole annotated texts: its mentions and its facts
    #[arg(long, conflicts_with = "bags")]
    facts: bool,
    #[command(flatten)]
    finder: finder::Arguments,
    /// Print one JSON object instead of tables
    #[arg(long)]
    json: bool,
    /// Also write a page with the curve, the confusion matrix and the worst errors
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let file = arguments.report.as_deref().map(ReportFile::new).transpose()?;
    if arguments.facts {
        return run_facts(arguments, file);
    }
    let mut page = file.map(|file| (file, Findings::default()));
    let (mut evaluation, mut bad) = (Evaluation::default(), BadRows::default());
    arguments.scoring.score(|scored| {
        bad.keep(scored.and_then(|(bag, prediction)| {
            evaluation.add(&prediction, &bag.labels()?);
            page.as_mut().map_or(Ok(()), |(_, findings)| findings.add(&bag, &prediction))
        }));
        Ok(())
    })?;
    let report = evaluation.report();
    if report.items == 0 {
        return bad.finish("nothing is left to measure").and(Err("the data has no rows".into()));
    }
    if let Some((file, mut findings)) = page {
        findings.bad_rows = bad.0;
        file.write(&title(arguments), &report, &findings)?;
    }
    let mut out = io::stdout().lock();
    match arguments.json {
        true => writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?,
        false => print(&mut out, &report)?,
    }
    bad.finish("the figures leave them out")
}

fn run_facts(arguments: &Arguments, file: Option<ReportFile>) -> Outcome {
    let (report, bad) = eval_facts::measure(&arguments.scoring, &arguments.finder)?;
    if report.texts == 0 {
        return bad.finish("nothing is left to measure").and(Err("the data has no texts".into()));
    }
    file.map_or(Ok(()), |file| file.write_facts(&title(arguments), &report, bad.0))?;
    let mut out = io::stdout().lock();
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        eval_facts::print(&mut out, &report)?;
        match &report.facts {
            Some(facts) => print_relations(&mut out, facts, "from raw text")?,
            None => print_relations(&mut out, &report.facts_with_given_entities, "entities given")?,
        }
    }
    bad.finish("the figures leave them out")
}

fn title(Arguments { scoring, .. }: &Arguments) -> String {
    format!("{} on {}", scoring.engine.model.display(), scoring.data.display())
}

fn print(out: &mut impl Write, report: &Report) -> io::Result<()> {
    writeln!(out, "{} items, {} gold facts\n", report.items, report.facts)?;
    for (name, value) in report.figures() {
        writeln!(out, "{name:26}{value:6.1}")?;
    }

    print_relations(out, &report.best_label, "by best label")?;
    if !report.unknown_labels.is_empty() {
        writeln!(
            out,
            "\nNot among the engine's labels, so counted as missed: {}",
            report.unknown_labels.join(", ")
        )?;
    }
    Ok(())
}

fn print_relations(out: &mut impl Write, decisions: &Decisions, way: &str) -> io::Result<()> {
    if decisions.relations.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n   gold  predicted  precision  recall     F1  relation, {way}")?;
    for row in &decisions.relations {
        let (precision, recall, f1) = (row.precision, row.recall, row.f1);
        writeln!(
            out,
            "{:7}{:11}{precision:11.1}{recall:8.1}{f1:7.1}  {}",
            row.gold, row.predicted, row.relation
        )?;
    }
    Ok(())
}
