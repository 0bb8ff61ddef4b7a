//! Clocks, interleaving and percentiles.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

const LEAST_ROUNDS: usize = 3;

/// One engine's way to do case `n` of a row, which returns how long the timed part took.
pub struct Contender<'a> {
    pub name: &'static str,
    run: Box<dyn Fn(usize) -> Result<Duration> + 'a>,
}

impl<'a> Contender<'a> {
    /// Times all of `run`, the dropping of its result included.
    pub fn new<T>(name: &'static str, run: impl Fn(usize) -> Result<T> + 'a) -> Self {
        Self::self_timed(name, move |case| {
            Ok(timed(|| run(case).map(|it| drop(black_box(it))))?.0)
        })
    }

    pub fn self_timed(name: &'static str, run: impl Fn(usize) -> Result<Duration> + 'a) -> Self {
        Self {
            name,
            run: Box::new(run),
        }
    }

    fn pass(&self, cases: usize) -> Result<Vec<Duration>> {
        (0..cases).map(&self.run).collect()
    }
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let start = Instant::now();
    let result = black_box(work()?);
    Ok((start.elapsed(), result))
}

/// After a pass each to warm up, the contenders take turns at passes over all the cases.
/// A case's time is its median over the passes.
pub fn interleave(contenders: &[Contender], cases: usize, seconds: f64) -> Result<Vec<Samples>> {
    let round = || {
        contenders
            .iter()
            .map(|it| it.pass(cases))
            .collect::<Result<Vec<_>>>()
    };
    round()?;
    let (start, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() < LEAST_ROUNDS || start.elapsed().as_secs_f64() < seconds {
        rounds.push(round()?);
    }
    let median = |contender: usize, case: usize| {
        Samples::from_iter(rounds.iter().map(|round| round[contender][case])).quantile(0.5)
    };
    let samples = |contender| (0..cases).map(|case| median(contender, case)).collect();
    Ok((0..contenders.len()).map(samples).collect())
}

/// The entrants take turns at a long job, three times over. Gives each one's median result by `key`.
pub fn take_turns<E, T>(
    entrants: &[E],
    key: impl Fn(&T) -> f64,
    mut job: impl FnMut(&E) -> Result<T>,
) -> Result<Vec<T>> {
    let mut results: Vec<Vec<T>> = entrants.iter().map(|_| Vec::new()).collect();
    for _ in 0..LEAST_ROUNDS {
        for (entrant, results) in entrants.iter().zip(&mut results) {
            results.push(job(entrant)?);
        }
    }
    let median = |mut results: Vec<T>| {
        results.sort_by(|a, b| key(a).total_cmp(&key(b)));
        results.swap_remove(LEAST_ROUNDS / 2)
    };
    Ok(results.into_iter().map(median).collect())
}

/// At least one duration, in ascending order.
pub struct Samples(Vec<Duration>);

impl FromIterator<Duration> for Samples {
    fn from_iter<I: IntoIterator<Item = Duration>>(durations: I) -> Self {
        let mut durations = Vec::from_iter(durations);
        durations.sort_unstable();
        Self(durations)
    }
}

impl Samples {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }

    pub fn mean(&self) -> Duration {
        self.total().div_f64(self.0.len() as f64)
    }

    /// By nearest rank.
    pub fn quantile(&self, fraction: f64) -> Duration {
        let rank = (self.0.len() as f64 * fraction).ceil() as usize;
        self.0[rank.max(1) - 1]
    }
}
