//! `relata eval`.

use std::io::{self, Write};
use std::path::PathBuf;

use relata::Cancel;
use relata::formats::Dataset;
use relata::metrics::{Decisions, FactReport, Report};
use relata::report::{Evaluator, ReportFile};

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
    let Arguments { scoring, finder, .. } = arguments;
    let (engine, data) = (scoring.engine.open()?, Dataset::of_files([&scoring.data]));
    let (mut evaluator, mut bad) = (Evaluator::new(&engine, &data), BadRows::default());
    evaluator.page = file.map(|file| (file, title(arguments)));
    if arguments.facts {
        let finder = finder.open(&finder.names()?, scoring.engine.options())?;
        let report = evaluator.facts(finder.as_ref(), &Cancel::new(), |error| bad.add(error))?;
        return print_facts(arguments, &report, &bad);
    }
    let report = evaluator.pairs(scoring.bags, &Cancel::new(), |error| bad.add(error))?;
    let mut out = io::stdout().lock();
    match arguments.json {
        true => writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?,
        false => print(&mut out, &report)?,
    }
    bad.finish("the figures leave them out")
}

fn print_facts(arguments: &Arguments, report: &FactReport, bad: &BadRows) -> Outcome {
    let mut out = io::stdout().lock();
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        eval_facts::print(&mut out, report)?;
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
