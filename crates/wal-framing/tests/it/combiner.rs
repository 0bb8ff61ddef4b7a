//! Group commit on real threads, with a disk that hangs and a committer that panics.

use std::io::ErrorKind;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use wal_framing::Writer;
use wal_framing::group::{Combiner, Committer, SubmitError};
use wal_framing::sim::Operation;

use crate::support::*;

struct Appender(Writer);

impl Committer for Appender {
    type Request = &'static str;
    /// Where it went, and on which thread.
    type Response = (Option<u64>, thread::ThreadId);

    fn commit(&mut self, group: Vec<&'static str>) -> Vec<Self::Response> {
        assert!(!group.contains(&"panic"));
        let mut sequences = self.0.append(&group).into_iter().flatten();
        group
            .iter()
            .map(|_| (sequences.next(), thread::current().id()))
            .collect()
    }
}

fn soon() -> Option<Instant> {
    Some(Instant::now() + Duration::from_millis(20))
}

#[test]
fn an_uncontended_request_is_committed_on_its_own_thread() {
    let combiner = Combiner::new(Appender(log_of(&[]).1), 1);
    assert_eq!(combiner.submit("A"), Ok((Some(1), thread::current().id())));
}

#[test]
fn while_the_disk_hangs_requests_return_at_their_deadlines() {
    let (disk, writer) = log_of(&[]);
    let (sender, late) = mpsc::channel();
    let combiner = Combiner::with_late_handler(Appender(writer), 4, move |(sequence, _)| {
        sender.send(sequence).unwrap()
    });
    let hang = disk.hang_next_sync();
    // On a busy machine the deadline can pass before the commit has begun.
    let mut first = std::iter::repeat_with(|| combiner.submit_until("A", soon(), None));
    assert_eq!(
        first.find(|result| *result != Err(SubmitError::Expired)),
        Some(Err(SubmitError::InFlight))
    );
    assert_eq!(
        combiner.submit_until("B", soon(), None),
        Err(SubmitError::Expired)
    );
    let cancel_at = soon();
    let is_cancelled = || Some(Instant::now()) > cancel_at;
    assert_eq!(
        combiner.submit_until("C", None, Some(&is_cancelled)),
        Err(SubmitError::Cancelled)
    );

    hang.release();
    assert_eq!(late.recv(), Ok(Some(1)));
    assert_eq!(combiner.submit("D").unwrap().0, Some(2));
}

#[test]
fn waiting_requests_share_one_sync_and_one_more_is_refused() {
    let (disk, writer) = log_of(&[]);
    let combiner = Combiner::new(Appender(writer), 3);
    let guard = combiner.lock().unwrap();
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| sender.send(combiner.submit("A")).unwrap());
        }
        assert_eq!(results.recv(), Ok(Err(SubmitError::QueueFull)));
        disk.fail_next(Operation::Sync, "", ErrorKind::Other);
        drop(guard);
    });
    assert_eq!(
        results
            .try_iter()
            .map(|result| result.unwrap().0)
            .collect::<Vec<_>>(),
        [None; 3]
    );
    assert_eq!(open(&disk.after_kill()).report.copied_frames, 3);
}

#[test]
fn a_panic_strands_nobody() {
    let combiner = Combiner::new(Appender(log_of(&[]).1), 4);
    assert_eq!(combiner.submit("panic"), Err(SubmitError::Panicked));
    assert_eq!(combiner.submit("A"), Err(SubmitError::Poisoned));

    let combiner = Combiner::new(Appender(log_of(&[]).1), 4);
    let guard = combiner.lock().unwrap();
    thread::scope(|scope| {
        let (request, locker) = (
            scope.spawn(|| combiner.submit("A")),
            scope.spawn(|| combiner.lock().err()),
        );
        let holder = scope.spawn(move || {
            let _held = guard;
            panic!("under the guard");
        });
        assert!(holder.join().is_err());
        assert_eq!(request.join().unwrap(), Err(SubmitError::Poisoned));
        assert_eq!(locker.join().unwrap(), Some(SubmitError::Poisoned));
    });
}
