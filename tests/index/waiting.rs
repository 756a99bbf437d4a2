//! A long call holds up nobody. The call here is held still, so no test depends on speed.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use relata::Instance;

use crate::support::*;

/// Only ends a test that would otherwise hang.
const GIVE_UP: Duration = Duration::from_secs(120);

/// A bag that says when the index first reads it, and then waits to be let go.
struct Paused {
    instance: Instance,
    gate: Mutex<Option<(Sender<()>, Receiver<()>)>>,
}

impl AsRef<[Instance]> for Paused {
    fn as_ref(&self) -> &[Instance] {
        if let Some((reached, released)) = self.gate.lock().unwrap().take() {
            reached.send(()).unwrap();
            released.recv_timeout(GIVE_UP).expect("the other callers waited for this one");
        }
        self.instance.as_ref()
    }
}

#[test]
fn writes_and_queries_go_on_during_a_call_which_keeps_its_own_state() {
    let marked = "[Zed] sued {Yan}";
    let ((reached, is_reached), (release, released)) = (channel(), channel());
    let bags = [Some((reached, released)), None]
        .map(|gate| Paused { instance: instance(marked), gate: Mutex::new(gate) });
    let index = taught(&corpus(1, 1000));
    let before = ask(&index, marked);
    std::thread::scope(|scope| {
        let long = scope.spawn(|| answers(&index, &bags));
        is_reached.recv().unwrap();
        // A short write, and one that is made to a copy anyway.
        for (label, others) in [("sued", 0), ("accused", 3000)] {
            add(&index, &[corpus(2, others), vec![example(marked, label).correcting()]].concat());
            assert_eq!(ask(&index, marked).relation(), Some(label));
        }
        release.send(()).unwrap();
        assert_eq!(long.join().unwrap(), [before.clone(), before]);
    });
}

#[test]
fn an_index_that_was_copied_for_long_writes_answers_as_a_fresh_one() {
    let (kept, dropped, asked) = (corpus(1, 2500), corpus(2, 2500), queries(3, 50));
    let index = taught(&kept[..100]);
    answers(&index, &asked);
    let named = dropped.into_iter().zip(0..).map(|(example, id)| example.with_id(format!("{id}")));
    let ids = add(&index, &named.collect::<Vec<_>>());
    add(&index, &kept);
    index.delete(&ids).unwrap();
    assert_eq!(answers(&index, &asked), answers(&taught(&kept), &asked));
}
