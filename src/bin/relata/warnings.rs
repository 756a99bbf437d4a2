//! The library's warnings, printed on standard error.

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::outcome::note;

struct Warnings;

impl Log for Warnings {
    /// Dependencies log too, of things that a user cannot act on.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("relata")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            note!("relata: warning: {}", record.args());
        }
    }

    fn flush(&self) {}
}

pub fn print_from_now_on() {
    log::set_logger(&Warnings).expect("the command has no other logger");
    log::set_max_level(LevelFilter::Warn);
}
