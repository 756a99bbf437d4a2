//! `relata eval --facts`.

use std::io::{self, Write};

use relata::Cancel;
use relata::extract::evaluate;
use relata::formats::read_texts;
use relata::metrics::FactReport;

use crate::outcome::{BadRows, Outcome};
use crate::{finder, scoring, text};

/// Also gives the rows that could not be used.
pub fn measure(
    scoring: &scoring::Arguments,
    finder: &finder::Arguments,
) -> Outcome<(FactReport, BadRows)> {
    let (texts, engine) = (read_texts(&scoring.data)?, scoring.engine.open()?);
    let finder = finder.open(&finder.names()?, scoring.engine.options())?;
    let (mut bad, mut notices) = (BadRows::default(), Vec::new());
    let texts = texts.filter_map(|text| bad.keep(text));
    let report =
        evaluate(&engine, finder.as_ref(), texts, &Cancel::new(), |one| notices.push(one))?;
    notices.into_iter().for_each(|notice| text::report(notice, &mut bad));
    Ok((report, bad))
}

pub fn print(out: &mut impl Write, report: &FactReport) -> io::Result<()> {
    writeln!(out, "{} texts\n\n{:24}  precision  recall     F1", report.texts, "")?;
    for (name, row) in report.rows() {
        writeln!(out, "{name:24}{:11.1}{:8.1}{:7.1}", row.precision, row.recall, row.micro_f1)?;
    }
    if report.facts.is_none() {
        writeln!(out, "\nTo judge it on raw text too, give --ner or --entities.")?;
    }
    Ok(())
}
