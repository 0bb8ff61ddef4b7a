//! Group commit under many schedules. A lost wake-up shows as a deadlock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, Runner, thread};

use crate::group::{Combiner, Committer, SubmitError};
use crate::sync::{Instant, pass_time};

const SCHEDULES: usize = 1500;

fn explore(scenario: fn()) {
    Runner::new(RandomScheduler::new_from_seed(1, SCHEDULES), Config::new()).run(scenario);
    Runner::new(PctScheduler::new_from_seed(2, 3, SCHEDULES), Config::new()).run(scenario);
}

/// Answers each request with itself and its place in the history.
#[derive(Default)]
struct History(Vec<u32>);

impl Committer for History {
    type Request = u32;
    type Response = (u32, usize);

    fn commit(&mut self, group: Vec<u32>) -> Vec<(u32, usize)> {
        assert!(!group.is_empty());
        thread::yield_now();
        pass_time(Duration::from_micros(100));
        let first = self.0.len();
        self.0.extend(&group);
        group.into_iter().zip(first..).collect()
    }
}

fn spawn<T: Send + 'static>(
    combiner: &Combiner<History>,
    work: impl FnOnce(Combiner<History>) -> T + Send + 'static,
) -> thread::JoinHandle<T> {
    let combiner = combiner.clone();
    thread::spawn(move || work(combiner))
}

#[test]
fn each_request_is_committed_once_in_order_and_gets_its_own_answer() {
    explore(|| {
        let combiner = Combiner::new(History::default(), 8);
        let writers = [10, 20, 30].map(|base| {
            spawn(&combiner, move |combiner| {
                [base, base + 1].map(|request| (request, combiner.submit(request).unwrap()))
            })
        });
        let lockers =
            [(); 2].map(|()| spawn(&combiner, |combiner| combiner.lock().unwrap().0.clone()));
        let answers = writers.map(|writer| writer.join().unwrap());
        let prefixes = lockers.map(|locker| locker.join().unwrap());

        let history = combiner.lock().unwrap().0.clone();
        assert_eq!(history.len(), 6);
        assert!(prefixes.iter().all(|prefix| history.starts_with(prefix)));
        for [earlier, later] in answers {
            assert!(earlier.1.1 < later.1.1);
            for (request, (echo, place)) in [earlier, later] {
                assert_eq!((echo, history[place]), (request, request));
            }
        }
    });
}

#[test]
fn deadlines_cancellation_and_a_full_queue_never_lie() {
    explore(|| {
        let late = Arc::new(Mutex::new(Vec::new()));
        let handler = late.clone();
        let combiner = Combiner::with_late_handler(History::default(), 2, move |(request, _)| {
            handler.lock().unwrap().push(request)
        });
        let writers = [0, 1, 2, 3].map(|request| {
            spawn(&combiner, move |combiner| {
                let started = Instant::now();
                let deadline = (request < 2).then(|| started + Duration::from_micros(150));
                let is_cancelled = || Instant::now() > started;
                combiner.submit_until(request, deadline, (request == 2).then_some(&is_cancelled))
            })
        });
        let results = writers.map(|writer| writer.join().unwrap());

        let history = combiner.lock().unwrap().0.clone();
        let mut in_flight = Vec::new();
        for (request, result) in (0..).zip(results) {
            let commits = history
                .iter()
                .filter(|&&committed| committed == request)
                .count();
            assert_eq!(
                commits,
                usize::from(result.map_or_else(SubmitError::reached_committer, |_| true))
            );
            in_flight.extend((result == Err(SubmitError::InFlight)).then_some(request));
        }
        while late.lock().unwrap().len() < in_flight.len() {
            thread::yield_now();
        }
        late.lock().unwrap().sort_unstable();
        assert_eq!(*late.lock().unwrap(), in_flight);
    });
}
