//! Text, instances and bags from C.

use std::ffi::c_char;
use std::ops::Range;

use super::pointers::{lend, slice};
use crate::backend::ranges;
use crate::error::{Result, ensure, error};
use crate::text::{Entity, Instance, MAX_TEXT_BYTES, check_bag};

/// UTF-8 text. It may hold NUL, and need not end in one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RelataText {
    /// May be null if `length` is 0.
    pub data: *const c_char,
    /// In bytes.
    pub length: usize,
}

/// A half-open range of a text. It counts bytes, except in `relata_convert_spans`.
#[repr(C)]
#[derive(Default)]
pub struct RelataSpan {
    /// The first byte.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

/// One mention: a half-open range of bytes in its instance's text.
#[repr(C)]
pub struct RelataEntity {
    /// The first byte.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
    /// Its type, such as "PER"; empty if unknown.
    pub kind: RelataText,
}

/// A text and two entities, which may come in either order, touch or overlap.
#[repr(C)]
pub struct RelataInstance {
    /// At most 1 MiB.
    pub text: RelataText,
    /// The relation's subject.
    pub head: RelataEntity,
    /// The relation's object.
    pub tail: RelataEntity,
}

impl RelataText {
    /// Valid for as long as `text` is.
    pub(super) fn of(text: &str) -> Self {
        Self { data: lend(text.as_bytes()).cast(), length: text.len() }
    }

    pub(super) unsafe fn bytes<'a>(self, name: &str) -> Result<&'a [u8]> {
        let length = self.length;
        ensure!(
            length <= MAX_TEXT_BYTES,
            Limit,
            "`{name}` has {length} bytes; the limit is {MAX_TEXT_BYTES}"
        );
        // SAFETY: the header's contract.
        unsafe { slice(self.data.cast(), length, name) }
    }

    pub(super) unsafe fn read<'a>(self, name: &str) -> Result<&'a str> {
        // SAFETY: the header's contract.
        utf8(unsafe { self.bytes(name) }?, name)
    }

    /// For a document, which may be longer than any other text.
    pub(super) unsafe fn read_unlimited<'a>(self, name: &str) -> Result<&'a str> {
        // SAFETY: the header's contract.
        utf8(unsafe { slice(self.data.cast(), self.length, name) }?, name)
    }

    /// `None` if it is empty.
    pub(super) unsafe fn read_optional(self, name: &str) -> Result<Option<String>> {
        // SAFETY: the header's contract.
        Ok(Some(unsafe { self.read(name) }?).filter(|text| !text.is_empty()).map(String::from))
    }
}

/// Strings that a handle owns, and lends as an array.
pub(super) struct TextList {
    /// Into `_strings`.
    texts: Vec<RelataText>,
    _strings: Vec<String>,
}

impl TextList {
    pub fn texts(&self) -> &[RelataText] {
        &self.texts
    }
}

impl From<Vec<String>> for TextList {
    fn from(strings: Vec<String>) -> Self {
        Self { texts: strings.iter().map(|text| RelataText::of(text)).collect(), _strings: strings }
    }
}

fn utf8<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|cause| {
        error!(InvalidInput, "`{name}` is not valid UTF-8 at byte {}", cause.valid_up_to())
    })
}

impl RelataInstance {
    /// Valid for as long as `instance` is. With none, the text is empty.
    pub(super) fn of(instance: Option<&Instance>) -> Self {
        let entity = |entity: Option<&Entity>| RelataEntity {
            start: entity.map_or(0, |entity| entity.span.start),
            end: entity.map_or(0, |entity| entity.span.end),
            kind: RelataText::of(entity.and_then(|entity| entity.kind.as_deref()).unwrap_or("")),
        };
        Self {
            text: RelataText::of(instance.map_or("", Instance::text)),
            head: entity(instance.map(Instance::head)),
            tail: entity(instance.map(Instance::tail)),
        }
    }

    pub(super) unsafe fn read(&self) -> Result<Instance> {
        // SAFETY: the header's contract.
        unsafe {
            let entity = |entity: &RelataEntity| -> Result<_> {
                Ok(Entity {
                    span: (entity.start..entity.end).into(),
                    kind: entity.kind.read_optional("kind")?,
                })
            };
            Instance::new(self.text.read("text")?, entity(&self.head)?, entity(&self.tail)?)
        }
    }
}

/// One bad sentence fails its bag.
pub(super) unsafe fn read_bag(instances: &[RelataInstance]) -> Result<Vec<Instance>> {
    check_bag(instances.len())?;
    let read = |(position, instance): (_, &RelataInstance)| {
        // SAFETY: the header's contract.
        unsafe { instance.read() }.map_err(|error| error.in_bag(position, instances.len()))
    };
    instances.iter().enumerate().map(read).collect()
}

/// Which of `count` members belong to each bag. With no sizes, each is a bag of one.
pub(super) unsafe fn bag_ranges(
    count: usize,
    sizes: *const usize,
    bags: usize,
) -> Result<Vec<Range<usize>>> {
    if sizes.is_null() && bags == 0 {
        return Ok(ranges(std::iter::repeat_n(1, count)));
    }
    // SAFETY: the header's contract.
    let sizes = unsafe { slice(sizes, bags, "bag_sizes") }?;
    let total = sizes.iter().try_fold(0_usize, |total, &size| total.checked_add(size));
    ensure!(
        total == Some(count),
        InvalidArgument,
        "`bag_sizes` do not add up to `count`, which is {count}"
    );
    Ok(ranges(sizes.iter().copied()))
}
