//! `relata predict`.

use std::io::{self, BufWriter, Write};

use relata::Cancel;
use relata::formats::{in_bursts, prediction_json, read_bags};
use serde_json::json;

use crate::outcome::{BadRows, Outcome};
use crate::scoring::Arguments;

pub fn run(Arguments { engine, data, bags }: &Arguments) -> Outcome {
    let (engine, paths, grouped) = (engine.open()?.with_neighbour_texts(), [data.clone()], *bags);
    let (mut out, mut bad) = (BufWriter::new(io::stdout().lock()), BadRows::default());
    let answer = |bags: &mut dyn Iterator<Item = _>| -> Outcome {
        for batch in engine.score_stream(bags, &Cancel::new()) {
            for scored in batch? {
                let line = match &scored {
                    Ok((bag, prediction)) => prediction_json(bag, prediction),
                    Err(error) => json!({"error": error.to_string()}).to_string(),
                };
                bad.keep(scored);
                writeln!(out, "{line}")?;
            }
        }
        Ok(out.flush()?)
    };
    in_bursts(&[data], move || read_bags(&paths, grouped), |_| true, answer)?;
    bad.finish("see \"error\" in the output")
}
