//! The `relata` command: arguments and printing.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic on a closed pipe")]

mod annotate;
mod compact;
mod describe;
mod document_lines;
mod download;
mod engine;
mod eval;
mod eval_facts;
mod export;
mod extract;
mod finder;
mod hub;
mod index;
mod info;
mod label;
mod outcome;
mod predict;
mod scoring;
mod sheets;
mod suggest;
mod teacher;
mod text;
mod train;
mod warnings;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::outcome::{Outcome, note};

/// Finds relations between entities in text.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// CPU threads [default: the process's CPU quota]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    /// Create an index, or add to or change one
    Index(index::Arguments),
    /// Make an engine from relations that are described in words, with no examples
    Describe(describe::Arguments),
    /// Fine-tune an encoder into a model
    Train(train::Arguments),
    /// Store a model in 8 bits, at a quarter of its size
    Compact(compact::Arguments),
    /// Print one JSON line for each row, or for each bag
    Predict(scoring::Arguments),
    /// Measure an engine on labelled data
    Eval(eval::Arguments),
    /// Find the facts in raw text
    Extract(extract::Arguments),
    /// Print documents with the entities and facts that a joint model finds, for `train --joint`
    Annotate(annotate::Arguments),
    /// Make training data from raw text, and a knowledge base or an engine
    Label(label::Arguments),
    /// Print the pairs that are most worth labelling, with the engine's guesses
    Suggest(suggest::Arguments),
    /// Print the examples of an index, as a corpus for `train` or `index`
    Export(export::Arguments),
    /// Fetch a checkpoint from Hugging Face into the cache, and print its folder
    Download(download::Arguments),
    /// Show the version and the devices, and describe an engine
    Info(info::Arguments),
    /// How the command reads Parquet and xlsx for itself
    #[command(hide = true)]
    PrintSheets(sheets::process::Arguments),
}

fn main() -> ExitCode {
    warnings::print_from_now_on();
    relata::formats::set_sheet_reader(sheets::process::open);
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    // As in `relata predict … | head`: the reader has what it wanted.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    note!("relata: {error}");
    ExitCode::FAILURE
}

fn run(arguments: Arguments) -> Outcome {
    if let Some(threads) = arguments.threads {
        relata::runtime::set_threads(threads)?;
    }
    match arguments.command {
        Command::Index(arguments) => index::run(&arguments),
        Command::Describe(arguments) => describe::run(&arguments),
        Command::Train(arguments) => train::run(&arguments),
        Command::Compact(arguments) => compact::run(&arguments),
        Command::Predict(arguments) => predict::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Extract(arguments) => extract::run(&arguments),
        Command::Annotate(arguments) => annotate::run(&arguments),
        Command::Label(arguments) => label::run(&arguments),
        Command::Suggest(arguments) => suggest::run(arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Download(arguments) => download::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::PrintSheets(arguments) => sheets::process::run(&arguments),
    }
}
