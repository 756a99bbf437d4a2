//! `relata download`.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;

use crate::hub;
use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// A name on Hugging Face, such as sentence-transformers/all-MiniLM-L6-v2
    name: String,
}

pub fn run(Arguments { name }: &Arguments) -> Outcome {
    let folder = hub::encoder_folder(name)?;
    Ok(io::stdout().write_all(&[folder.as_os_str().as_bytes(), b"\n"].concat())?)
}
