//! Gives a file to the command's readers of Parquet and xlsx.
//!
//! The command runs them in a process of its own, where a crate's panic or its hunger for memory is
//! only an error. So the faults here are a hang, and a panic in relata's code.
#![no_main]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{Cursor, Write};
use std::panic;

use libfuzzer_sys::Corpus;
use relata::formats::SheetRow;
use relata_fuzz::{Parser, parse, put};
use zip::write::{SimpleFileOptions, ZipWriter};

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../../src/bin/relata/outcome.rs"]
mod outcome;

#[allow(dead_code)]
#[path = "../../src/bin/relata/sheets"]
mod sheets {
    mod class_labels;
    pub mod parquet;
    mod source;
    pub mod workbook;
}

/// The parts of a workbook, which an input gives in this order with a NUL between them. Changing the
/// zip file itself would only spoil its checksums.
const PARTS: [&str; 6] = [
    "_rels/.rels",
    "xl/_rels/workbook.xml.rels",
    "xl/workbook.xml",
    "xl/styles.xml",
    "xl/sharedStrings.xml",
    "xl/worksheets/sheet1.xml",
];

const PARSERS: &[Parser] = &[("parquet", &["PAR1"], parquet), ("xlsx", &["sheetData"], workbook)];

libfuzzer_sys::fuzz_target!(init: abort_on_own_panics(), |bytes: &[u8]| -> Corpus {
    parse(bytes, PARSERS, |bytes| match bytes.starts_with(b"PAR1") {
        true => parquet(bytes),
        false => workbook(bytes),
    })
});

fn parquet(bytes: &[u8]) {
    let path = put("data.parquet", bytes);
    drop(panic::catch_unwind(|| sheets::parquet::read(&path, &path, &mut first_rows())));
}

fn workbook(bytes: &[u8]) {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, part) in PARTS.into_iter().zip(bytes.split(|&byte| byte == 0)) {
        zip.start_file(name, stored).unwrap();
        zip.write_all(part).unwrap();
    }
    let path = put("data.xlsx", zip.finish().unwrap().get_ref());
    drop(panic::catch_unwind(|| sheets::workbook::read(&path, None, &mut first_rows())));
}

/// The command, too, stops a file that has far more rows than bytes.
fn first_rows() -> impl FnMut(SheetRow) -> outcome::Outcome {
    let mut rows = 0..100;
    move |_| rows.next().map(drop).ok_or("too many rows".into())
}

fn abort_on_own_panics() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if panic.location().is_some_and(|place| place.file().contains("bin/relata")) {
            abort(panic);
        }
    }));
}

/// Ends the process as libFuzzer does when memory runs out, after which it starts another.
struct CappedMemory;

#[global_allocator]
static MEMORY: CappedMemory = CappedMemory;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for CappedMemory {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        const OUT_OF_MEMORY: i32 = 71;
        if layout.size() > 512 << 20 {
            // SAFETY: it only ends the process.
            unsafe { libc::_exit(OUT_OF_MEMORY) }
        }
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}
