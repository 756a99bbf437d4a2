//! `relata predict`.

use std::io::{self, BufWriter, Write};

use relata::formats::prediction_json;
use serde_json::json;

use crate::outcome::{BadRows, Outcome};
use crate::scoring::Arguments;

pub fn run(arguments: &Arguments) -> Outcome {
    let (mut out, mut bad) = (BufWriter::new(io::stdout().lock()), BadRows::default());
    arguments.score(|scored| {
        let line = match &scored {
            Ok((bag, prediction)) => prediction_json(bag, prediction),
            Err(error) => json!({"error": error.to_string()}).to_string(),
        };
        bad.keep(scored);
        Ok(writeln!(out, "{line}")?)
    })?;
    out.flush()?;
    bad.finish("see \"error\" in the output")
}
