//! `relata extract --format documents`: one line in, one line out.

use std::io::{self, BufWriter, Write};

use relata::extract::{EntityFinder, ExtractOptions, ExtractedDocument, by_document};
use relata::formats::FactFormat;
use relata::{Cancel, Engine};
use serde_json::json;

use crate::outcome::{BadRows, Outcome};
use crate::text;

pub fn write(
    text: &text::Arguments,
    engine: &Engine,
    finder: Option<&EntityFinder>,
    options: &ExtractOptions,
) -> Outcome {
    let (mut out, mut bad) = (BufWriter::new(io::stdout().lock()), BadRows::default());
    text.answer_at_pauses(|parts| {
        for document in by_document(engine, finder, options, parts, &Cancel::new())? {
            let document = document?;
            write_line(&mut out, &document)?;
            document.notices.into_iter().for_each(|notice| text::report(notice, &mut bad));
        }
        Ok(out.flush()?)
    })?;
    bad.finish("see \"errors\" in the output")
}

fn write_line(out: &mut impl Write, document: &ExtractedDocument) -> io::Result<()> {
    // A document that could not be read has no name.
    let name = Some(&*document.id.name).filter(|name| !name.is_empty());
    write!(out, r#"{{"document":{},"facts":["#, json!(name))?;
    for (position, fact) in document.facts.iter().enumerate() {
        let mut line = if position == 0 { Vec::new() } else { vec![b','] };
        FactFormat::Json.write(&mut line, fact)?;
        out.write_all(line.trim_ascii_end())?;
    }
    let errors = document.notices.iter().map(|notice| notice.clone().into_error().to_string());
    writeln!(out, r#"],"errors":{}}}"#, json!(Vec::from_iter(errors)))
}
