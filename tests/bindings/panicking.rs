//! librelata with a forced bug: opening a model panics. The bindings' tests load it in place of the
//! real library, whose `relata_*` symbols it exports.

extern crate relata;

use log::{Level, LevelFilter, Log, Metadata, Record};

/// Opening a model logs its device at `Info`.
struct PanicOnInfo;

impl Log for PanicOnInfo {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        assert!(record.level() != Level::Info, "forced panic");
    }

    fn flush(&self) {}
}

extern "C" fn install() {
    log::set_logger(&PanicOnInfo).expect("nothing else has run yet");
    log::set_max_level(LevelFilter::Info);
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = install;
