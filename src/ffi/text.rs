//! The library's rules for text, for hosts that prepare its input themselves.

use std::ffi::c_char;

use super::error::{RelataError, RelataStatus};
use super::guard;
use super::input::{RelataSpan, RelataText};
use super::pointers::{output, output_slice, slice};
use crate::error::{Result, error};
use crate::text::{OffsetUnit, default_id};

/// What an offset counts.
#[repr(u32)]
pub enum RelataOffsetUnit {
    /// Bytes of UTF-8, as every other function of this header does.
    Bytes = 0,
    /// Unicode code points, as Python, SQL and relata's files do.
    CodePoints = 1,
    /// Units of UTF-16, as Java and JavaScript do.
    Utf16 = 2,
}

fn unit(value: u32) -> Result<OffsetUnit> {
    match value {
        _ if value == RelataOffsetUnit::Bytes as u32 => Ok(OffsetUnit::Bytes),
        _ if value == RelataOffsetUnit::CodePoints as u32 => Ok(OffsetUnit::CodePoints),
        _ if value == RelataOffsetUnit::Utf16 as u32 => Ok(OffsetUnit::Utf16),
        _ => Err(error!(InvalidArgument, "{value} is not a RelataOffsetUnit")),
    }
}

/// Converts `count` spans of `text` from one `RelataOffsetUnit` to another, and writes them to the
/// `count` spans at `out`, which may be `spans` itself. The text may have any length. A span that is
/// empty, reversed, past the end of the text or inside a character fails the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_convert_spans(
    text: *const c_char,
    text_length: usize,
    spans: *const RelataSpan,
    count: usize,
    from: u32,
    to: u32,
    out: *mut RelataSpan,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract. `spans` is no longer borrowed when `out` is.
    unsafe {
        guard::call(error, || {
            let text = RelataText { data: text, length: text_length }.read_unlimited("text")?;
            let ranges = slice(spans, count, "spans")?.iter().map(|span| span.start..span.end);
            let converted = unit(from)?.convert(text, ranges, unit(to)?)?;
            for (place, range) in output_slice(out, count, "out")?.iter_mut().zip(converted) {
                place.write(RelataSpan { start: range.start, end: range.end });
            }
            Ok(())
        })
    }
}

/// The id of an entity that was given none: the text of its `mention`, in Unicode's form NFC and with
/// single spaces. Group instances by it to get the bags that extraction and the command would make.
///
/// `*length` receives the id's length in bytes. If that is at most `capacity`, the id is written to
/// `out`, with no NUL after it. Otherwise nothing is, so call again with a larger buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn relata_default_id(
    mention: *const c_char,
    mention_length: usize,
    out: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut *mut RelataError,
) -> RelataStatus {
    // SAFETY: the header's contract.
    unsafe {
        guard::call(error, || {
            let length = output(length, "length")?;
            let mention = RelataText { data: mention, length: mention_length };
            let id = default_id(mention.read("mention")?);
            if id.len() <= capacity {
                output_slice(out.cast::<u8>(), id.len(), "out")?.write_copy_of_slice(id.as_bytes());
            }
            length.write(id.len());
            Ok(())
        })
    }
}
