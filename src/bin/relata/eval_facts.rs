//! `relata eval --facts`.

use std::io::{self, Write};

use relata::metrics::FactReport;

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
