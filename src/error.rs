//! The one error type.

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

/// What went wrong, for callers that branch on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call itself is wrong: an option out of range, a null pointer.
    InvalidArgument,
    /// One item or row is wrong: a bad span, invalid UTF-8.
    InvalidInput,
    /// The operating system refused a read or a write.
    Io,
    /// A stored model or index is cut off, inconsistent or not one of ours.
    Damaged,
    /// Well formed, but beyond this build or this engine.
    Unsupported,
    /// A stated limit on size was passed.
    Limit,
    /// No stored example has that id.
    NotFound,
    /// Another handle holds the index file, or a model's queue is full.
    Busy,
    /// A write to an index that was opened, or can only be opened, for reading.
    ReadOnly,
    /// An earlier fault left the handle unusable; open a new one.
    Failed,
    /// The GPU is missing or failed.
    Device,
    /// The GPU has no room, even for the smallest batch.
    OutOfMemory,
    /// The arithmetic overflowed, so there is no score to give.
    Numeric,
    /// The caller cancelled the call.
    Cancelled,
    /// The handle was opened before a `fork`, and this is the child.
    Forked,
    /// A bug in this library.
    Internal,
}

/// A kind, and a message for people that is complete by itself. Two errors are equal if both are.
///
/// Where the system or a parser failed, its own error is the [`source`](std::error::Error::source).
///
/// ```
/// use std::{error::Error as _, io};
/// use relata::{Device, Engine, ErrorKind};
///
/// let error = Engine::open("no/such/model", Device::Cpu).err().unwrap();
/// assert_eq!(error.kind(), ErrorKind::Io);
/// let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
/// assert_eq!(cause.map(io::Error::kind), Some(io::ErrorKind::NotFound));
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error of `kind`.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), source: None }
    }

    /// An error of `kind` that has `cause` as its message and its source.
    pub fn caused_by(
        kind: ErrorKind,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self { kind, message: cause.to_string(), source: Some(Arc::new(cause)) }
    }

    /// A failed operation on the file at `path`.
    pub fn io(path: &Path, cause: std::io::Error) -> Self {
        Self::caused_by(ErrorKind::Io, cause).within(path.display())
    }

    /// The same error, led by the place where it arose.
    #[must_use]
    pub fn within(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {self}"), ..self }
    }

    /// The same error, followed by what the user can do about it.
    pub(crate) fn advising(self, advice: impl Display) -> Self {
        Self { message: format!("{self}; {advice}"), ..self }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|cause| cause as _)
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message) == (other.kind, &other.message)
    }
}

impl Eq for Error {}

// A source is only ever read, so a panic cannot leave it half changed.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}

/// Sends the valid items through `run` together, and leaves each error in its place.
pub(crate) fn answer_valid<Item, Output, Answer>(
    items: Vec<Result<Item>>,
    run: impl FnOnce(&[&Item]) -> Result<Vec<Output>>,
    finish: impl Fn(Item, Output) -> Result<Answer>,
) -> Result<Vec<Result<Answer>>> {
    let valid: Vec<_> = items.iter().flatten().collect();
    let mut outputs = if valid.is_empty() { Vec::new() } else { run(&valid)? }.into_iter();
    let answer =
        |item: Result<Item>| finish(item?, outputs.next().expect("one for each valid item"));
    Ok(items.into_iter().map(answer).collect())
}

/// "1 bad row", "2 bad rows".
pub(crate) fn count_of_bad_rows(count: usize) -> String {
    format!("{count} bad row{}", if count == 1 { "" } else { "s" })
}

/// `error!(Kind, "format", ..)` makes an [`Error`].
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// `ensure!(condition, Kind, "format", ..)` returns that error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
