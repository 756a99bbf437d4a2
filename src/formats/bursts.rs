//! Reading a pipe so that what has come can be answered whenever its writer pauses.
//!
//! The readers block, and each has buffers of its own, so only the lowest layer knows that nothing
//! is left to read. They therefore run on a second thread, on which that layer reports each pause.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use std::{iter, thread};

use crate::error::{Error, Result, error};

/// The most items that cross between the threads together.
const CHUNK_ITEMS: usize = 64;

/// After a read that filled its buffer, the writer probably has more, and gets this long to send it.
const REFILL_TIME: Duration = Duration::from_millis(5);

thread_local! {
    /// Set on the thread that [`in_bursts`] reads on.
    static SENDER: RefCell<Option<Rc<dyn Outbox>>> = const { RefCell::new(None) };
}

/// Gives `answer` the items of `open`, a *burst* at a time. A burst is all that comes before the input
/// pauses, so files, or a pipe that is kept full, are one burst. A burst may be empty, and ends only
/// after an item for which `is_whole` holds. `paths` are the inputs that `open` reads.
///
/// ```
/// use relata::formats::{in_bursts, read_bags};
///
/// let (paths, mut rows) = (["tests/fixtures/pytorch/bags.jsonl"], 0);
/// in_bursts(&paths, move || read_bags(&paths, false), |_| true, |burst| {
///     rows += burst.count();
///     Ok::<(), relata::Error>(())
/// })?;
/// assert_eq!(rows, 21);
/// # Ok::<(), relata::Error>(())
/// ```
pub fn in_bursts<T: Send + 'static, Items: Iterator<Item = T>, E: From<Error>>(
    paths: &[impl AsRef<Path>],
    open: impl FnOnce() -> Result<Items> + Send + 'static,
    is_whole: impl Fn(&T) -> bool,
    mut answer: impl FnMut(&mut dyn Iterator<Item = T>) -> Result<(), E>,
) -> Result<(), E> {
    if !paths.iter().any(|path| is_pipe(path.as_ref())) {
        return answer(&mut open()?);
    }
    // So that a header, or a wrong option, is printed before the first line comes.
    answer(&mut iter::empty())?;

    // No slack: the reader looks for a pause only once its items have been taken.
    let (channel, chunks) = mpsc::sync_channel(0);
    let reader = thread::Builder::new().name("relata-input".into()).spawn(|| send(open, channel));
    let reader = reader.map_err(|cause| error!(Io, "cannot start a thread: {cause}"))?;
    let mut arrivals = chunks.into_iter().flatten().peekable();
    while let Some(next) = arrivals.peek() {
        if let Arrival::Pause = next {
            arrivals.next();
            continue;
        }
        let mut may_end = false;
        let burst = arrivals.by_ref().map_while(|arrival| match arrival {
            Arrival::Pause if may_end => None,
            Arrival::Pause => Some(None),
            Arrival::Item(item) => {
                may_end = is_whole(&item);
                Some(Some(item))
            }
        });
        answer(&mut burst.fuse().flatten())?;
    }
    Ok(reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
}

/// `-` is standard input.
pub(super) fn open_file(path: &Path) -> io::Result<File> {
    match path == Path::new("-") {
        // Not `Stdin` itself, whose buffer would hide whether more has come.
        true => io::stdin().as_fd().try_clone_to_owned().map(File::from),
        false => File::open(path),
    }
}

/// Or a terminal or a socket. A named pipe is not opened here, since that would wait for its writer.
fn is_pipe(path: &Path) -> bool {
    let found = match path == Path::new("-") {
        true => open_file(path).and_then(|file| file.metadata()),
        false => path.metadata(),
    };
    found.is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Whether this thread reads for [`in_bursts`], and so must not wait for more than it needs.
pub(super) fn is_reading_in_bursts() -> bool {
    SENDER.with_borrow(Option::is_some)
}

/// Whether it does, and `path` is an input that can pause.
pub(super) fn is_read_in_bursts(path: &Path) -> bool {
    is_reading_in_bursts() && is_pipe(path)
}

enum Arrival<T> {
    Item(T),
    Pause,
}

/// What a [`Pipe`] needs of the sender, whatever the type of its items.
trait Outbox {
    /// Sends the items so far, and waits until they are taken. False if nobody is left to take them.
    fn flush(&self) -> bool;

    fn report_pause(&self);
}

struct Sender<T> {
    unsent: RefCell<Vec<Arrival<T>>>,
    channel: SyncSender<Vec<Arrival<T>>>,
}

impl<T> Outbox for Sender<T> {
    fn flush(&self) -> bool {
        let unsent = self.unsent.take();
        unsent.is_empty() || self.channel.send(unsent).is_ok()
    }

    fn report_pause(&self) {
        self.unsent.borrow_mut().push(Arrival::Pause);
        self.flush();
    }
}

/// The channel closes when the thread ends, and drops [`SENDER`].
fn send<T: 'static, Items: Iterator<Item = T>>(
    open: impl FnOnce() -> Result<Items>,
    channel: SyncSender<Vec<Arrival<T>>>,
) -> Result<()> {
    let sender = Rc::new(Sender { unsent: RefCell::default(), channel });
    SENDER.set(Some(sender.clone()));
    for item in open()? {
        sender.unsent.borrow_mut().push(Arrival::Item(item));
        if sender.unsent.borrow().len() == CHUNK_ITEMS && !sender.flush() {
            break;
        }
    }
    sender.flush();
    Ok(())
}

/// An input that reports a pause before it waits for its writer.
pub(super) struct Pipe {
    file: File,
    filled_buffer: bool,
}

impl Pipe {
    pub fn new(file: File) -> Self {
        Self { file, filled_buffer: false }
    }

    fn is_empty(&self) -> bool {
        !rustix::io::ioctl_fionread(&self.file).is_ok_and(|waiting| waiting > 0)
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(sender) = SENDER.with_borrow(Clone::clone).filter(|_| self.is_empty()) {
            sender.flush();
            if self.filled_buffer && self.is_empty() {
                thread::sleep(REFILL_TIME);
            }
            if self.is_empty() {
                sender.report_pause();
            }
        }
        let length = self.file.read(buffer)?;
        self.filled_buffer = length == buffer.len();
        Ok(length)
    }
}
