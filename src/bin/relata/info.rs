//! `relata info`.

use std::io::{self, Write};
use std::path::PathBuf;

use relata::{Device, Engine};

use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// An index file, a model folder, or english for the ready model
    model: Option<PathBuf>,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t)]
    device: Device,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut facts = vec![
        ("version".into(), env!("CARGO_PKG_VERSION").into()),
        ("cpu".into(), format!("{} threads", relata::runtime::threads())),
    ];
    match relata::cuda_devices() {
        Ok(cards) => {
            facts.extend((0..).map(|ordinal| Device::Cuda(ordinal).to_string()).zip(cards))
        }
        Err(cause) => facts.push(("cuda".into(), format!("off: {cause}"))),
    }
    if let Some(given) = &arguments.model {
        let path = relata::model::locate(given)?;
        let engine = Engine::open(&path, arguments.device)?;
        facts.extend((path != *given).then(|| ("folder".into(), path.display().to_string())));
        facts.extend(engine.summary()?);
    }
    let mut out = io::stdout().lock();
    Ok(facts.iter().try_for_each(|(name, value)| writeln!(out, "{name:10}{value}"))?)
}
