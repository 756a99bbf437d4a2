//! Merging the calls of many threads into shared batches.
//!
//! There is no thread and no timer. The caller at the front of the line runs a batch as soon as
//! there is room for one, and takes along whoever is waiting behind it. So an idle engine adds no
//! wait, and batches grow exactly as fast as the load does.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::pieces::Pieces;
use crate::backend::Device;
use crate::error::{Result, ensure};
use crate::model::piece_tokens;
use crate::runtime::Cancel;

/// Two, so that one batch is tokenised while the other is on the device.
pub(super) const BATCHES_IN_FLIGHT: usize = 2;

/// How often a waiting caller looks at its cancel flag.
const CANCEL_POLL: Duration = Duration::from_millis(50);

pub(super) struct Queue<Item, Answer> {
    line: Mutex<Line<Item, Answer>>,
    calls: AtomicUsize,
    max_calls: usize,
    /// The size that merging stops at.
    capacity: usize,
    pieces: Pieces,
}

struct Line<Item, Answer> {
    waiting: VecDeque<Arc<Request<Item, Answer>>>,
    running: usize,
}

struct Request<Item, Answer> {
    items: Vec<Item>,
    size: usize,
    /// Changed only under the line's lock.
    state: Mutex<State<Answer>>,
    wake: Condvar,
}

enum State<Answer> {
    Pending,
    Answered(Vec<Answer>),
    Abandoned,
}

impl<Item: Send + Sync, Answer: Send> Queue<Item, Answer> {
    pub fn new(capacity: usize, max_calls: usize, pieces: Pieces) -> Self {
        let line = Mutex::new(Line { waiting: VecDeque::new(), running: 0 });
        Self { line, calls: AtomicUsize::new(0), max_calls, capacity, pieces }
    }

    /// For a model on `device`, with sizes in tokens.
    pub fn for_device(device: Device, max_calls: usize) -> Self {
        let pieces = match device {
            Device::Cuda(_) => Pieces::Overlapped,
            _ => Pieces::InTurn,
        };
        Self::new(piece_tokens(device), max_calls, pieces)
    }

    /// Counts one more call, or refuses it.
    pub fn admit(&self) -> Result<Call<'_, Item, Answer>> {
        let earlier = self.calls.fetch_add(1, Ordering::Relaxed);
        let call = Call(self);
        ensure!(
            earlier < self.max_calls,
            Busy,
            "{} calls are already in the queue",
            self.max_calls
        );
        Ok(call)
    }

    /// Waits until another caller has answered `request`, or it is this caller's turn to lead.
    fn serve(
        &self,
        request: &Arc<Request<Item, Answer>>,
        cancel: &Cancel,
        work: impl Fn(&[&Item], &Cancel) -> Result<Vec<Answer>>,
    ) -> Result<Vec<Answer>> {
        let mut line = self.line.lock();
        line.waiting.push_back(Arc::clone(request));
        loop {
            if let State::Answered(answers) = &mut *request.state.lock() {
                return Ok(std::mem::take(answers));
            }
            if let Err(cancelled) = cancel.check() {
                *request.state.lock() = State::Abandoned;
                line.waiting.retain(|other| !Arc::ptr_eq(other, request));
                line.wake_front();
                return Err(cancelled);
            }
            if line.running < BATCHES_IN_FLIGHT
                && line.waiting.front().is_some_and(|front| Arc::ptr_eq(front, request))
            {
                break;
            }
            request.wake.wait_for(&mut line, CANCEL_POLL);
        }
        let mut batch = Batch {
            followers: line.start_batch(self.capacity),
            answers: Vec::new(),
            line: &self.line,
        };
        drop(line);

        let members = std::iter::once(request).chain(&batch.followers);
        let mut answers =
            work(&members.flat_map(|member| &member.items).collect::<Vec<_>>(), cancel)?;
        batch.answers = answers.split_off(request.items.len());
        Ok(answers)
    }
}

impl<Item, Answer> Line<Item, Answer> {
    /// Takes the front request out of the line, and gives those that fit into a batch with it.
    fn start_batch(&mut self, capacity: usize) -> Vec<Arc<Request<Item, Answer>>> {
        let mut size = self.waiting.pop_front().map_or(0, |leader| leader.size);
        let mut followers = Vec::new();
        while let Some(next) = self.waiting.pop_front_if(|next| size + next.size <= capacity) {
            size += next.size;
            followers.push(next);
        }
        self.running += 1;
        self.wake_front();
        followers
    }

    fn wake_front(&self) {
        if let Some(front) = self.waiting.front() {
            front.wake.notify_one();
        }
    }
}

/// A call that counts for as long as it lasts.
pub(super) struct Call<'a, Item, Answer>(&'a Queue<Item, Answer>);

impl<Item: Send + Sync, Answer: Send> Call<'_, Item, Answer> {
    /// Answers `inputs`, each of which becomes an item. `work` must treat all callers' items alike.
    ///
    /// A long call goes through in pieces, so that short ones can get in between.
    pub fn run<Input: Sync>(
        &self,
        inputs: &[Input],
        size: impl Fn(&Input) -> usize + Sync,
        item: impl Fn(&Input) -> Item + Sync,
        cancel: &Cancel,
        work: impl Fn(&[&Item], &Cancel) -> Result<Vec<Answer>> + Sync,
    ) -> Result<Vec<Answer>> {
        let queue = self.0;
        queue.pieces.answer(inputs, queue.capacity, &size, |piece| {
            let request = Arc::new(Request {
                items: piece.iter().map(&item).collect(),
                size: piece.iter().map(&size).sum(),
                state: Mutex::new(State::Pending),
                wake: Condvar::new(),
            });
            queue.serve(&request, cancel, &work)
        })
    }
}

impl<Item, Answer> Drop for Call<'_, Item, Answer> {
    fn drop(&mut self) {
        self.0.calls.fetch_sub(1, Ordering::Relaxed);
    }
}

/// A running batch. However it ends, its followers are seen to.
struct Batch<'a, Item, Answer> {
    line: &'a Mutex<Line<Item, Answer>>,
    followers: Vec<Arc<Request<Item, Answer>>>,
    /// The followers'. Empty if the leader failed, panicked or was cancelled: that is no concern of
    /// theirs, so they go back to the front of the line.
    answers: Vec<Answer>,
}

impl<Item, Answer> Drop for Batch<'_, Item, Answer> {
    fn drop(&mut self) {
        let mut line = self.line.lock();
        for follower in self.followers.drain(..).rev() {
            let own = self
                .answers
                .len()
                .checked_sub(follower.items.len())
                .map(|start| self.answers.split_off(start));
            let mut state = follower.state.lock();
            match (&*state, own) {
                (State::Abandoned, _) => {}
                (_, Some(answers)) => *state = State::Answered(answers),
                (_, None) => line.waiting.push_front(Arc::clone(&follower)),
            }
            follower.wake.notify_one();
        }
        line.running -= 1;
        line.wake_front();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::ErrorKind;

    /// A queue that doubles numbers, whose batches wait for a gate to open.
    struct Doubler {
        queue: Queue<u32, u32>,
        gate: parking_lot::RwLock<()>,
        batches: Mutex<Vec<Vec<u32>>>,
    }

    impl Doubler {
        fn new(capacity: usize, max_calls: usize) -> Self {
            Self {
                queue: Queue::new(capacity, max_calls, Pieces::InTurn),
                gate: Default::default(),
                batches: Default::default(),
            }
        }

        fn run(&self, numbers: &[u32], cancel: &Cancel) -> Result<Vec<u32>> {
            let work = |numbers: &[&u32], _: &Cancel| {
                self.batches.lock().push(numbers.iter().copied().copied().collect());
                drop(self.gate.read());
                assert_ne!(*numbers[0], 13, "on purpose");
                Ok(numbers.iter().map(|&number| 2 * number).collect())
            };
            self.queue.admit()?.run(numbers, |_| 1, |&number| number, cancel, work)
        }

        /// Starts a call for each number in turn behind a closed gate, runs `meanwhile`, and opens it.
        fn crowd(
            &self,
            calls: &[(u32, Cancel)],
            meanwhile: impl FnOnce(),
        ) -> Vec<Option<Result<Vec<u32>>>> {
            let gate = self.gate.write();
            thread::scope(|scope| {
                let start = |(earlier, (number, cancel)): (usize, &(u32, Cancel))| {
                    let (number, cancel) = (*number, cancel.clone());
                    let call = scope.spawn(move || self.run(&[number], &cancel));
                    while self.batches.lock().len() + self.queue.line.lock().waiting.len()
                        <= earlier
                    {
                        thread::yield_now();
                    }
                    call
                };
                let calls: Vec<_> = calls.iter().enumerate().map(start).collect();
                meanwhile();
                drop(gate);
                calls.into_iter().map(|call| call.join().ok()).collect()
            })
        }
    }

    fn calls<const N: usize>(numbers: [u32; N]) -> [(u32, Cancel); N] {
        numbers.map(|number| (number, Cancel::new()))
    }

    #[test]
    fn waiting_calls_share_batches_and_each_gets_its_own_answer() {
        let doubler = Doubler::new(3, 99);
        let answers = doubler.crowd(&calls([1, 2, 3, 4, 5, 6]), || {});
        assert_eq!(answers, [2, 4, 6, 8, 10, 12].map(|double| Some(Ok(vec![double]))));
        doubler.batches.lock().sort();
        assert_eq!(*doubler.batches.lock(), [vec![1], vec![2], vec![3, 4, 5], vec![6]]);
    }

    #[test]
    fn a_long_call_goes_in_pieces() {
        let doubler = Doubler::new(2, 1);
        assert_eq!(doubler.run(&[1, 2, 3], &Cancel::new()), Ok(vec![2, 4, 6]));
        assert_eq!(*doubler.batches.lock(), [vec![1, 2], vec![3]]);
    }

    #[test]
    fn a_full_queue_refuses_at_once_and_then_recovers() {
        let doubler = Doubler::new(9, 3);
        let refused =
            || assert_eq!(doubler.run(&[9], &Cancel::new()).unwrap_err().kind(), ErrorKind::Busy);
        doubler.crowd(&calls([1, 2, 3]), refused);
        assert_eq!(doubler.run(&[9], &Cancel::new()), Ok(vec![18]));
    }

    #[test]
    fn a_cancelled_or_panicking_call_costs_the_others_nothing() {
        let (doubler, calls) = (Doubler::new(9, 99), calls([1, 2, 3, 13, 5]));
        let answers = doubler.crowd(&calls, || calls[2].1.cancel());
        assert_eq!(answers[2].clone().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(answers[3..], [None, Some(Ok(vec![10]))]);
        assert_eq!(doubler.batches.lock()[2..], [vec![13, 5], vec![5]]);
    }
}
