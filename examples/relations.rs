//! Prints the relation that an engine finds in each row of a file.
//!
//! `cargo run --release --example relations -- MODEL DATA`

use relata::formats::read_bags;
use relata::{Cancel, Device, Engine};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [model, data] = &arguments[..] else { return Err("usage: relations MODEL DATA".into()) };
    let engine = Engine::open(model, Device::Auto)?;
    for batch in engine.score_stream(read_bags(&[data], false)?, &Cancel::new()) {
        for scored in batch? {
            let (bag, prediction) = scored?;
            let (text, row) = (bag.as_ref()[0].text(), &bag.sources()[0]);
            let relation = prediction.relation().unwrap_or("?");
            println!(
                "{text:56}{:.2}  {relation}({}, {})",
                prediction.score(),
                row.head.name,
                row.tail.name
            );
        }
    }
    Ok(())
}
