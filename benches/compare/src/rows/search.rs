//! The common kinds of query, on a compacted index.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use anyhow::{Result, anyhow};
use bm25_wal::Query;

use super::Group;
use super::workload::{Answer, Workload};
use crate::bench::{Bench, Pair};
use crate::engine::Layout;
use crate::machine;
use crate::measure::take_turns;
use crate::queries::{self, Draw, Request};
use crate::report::{Figure, Line};

pub(super) const GROUP: Group = Group {
    name: "search",
    rows: || {
        KINDS
            .iter()
            .map(|kind| kind.row)
            .chain(["threads"])
            .collect()
    },
    run,
};

pub(super) struct Kind {
    pub row: &'static str,
    pub work: &'static str,
    pub answer: Answer,
    target: f64,
    source: Source,
}

enum Source {
    /// So many, drawn from the corpus.
    Drawn(usize, fn(&mut Draw) -> Result<Request>),
    /// Those in the file of queries with one of these tags.
    File(&'static [&'static str]),
}

#[rustfmt::skip]
pub(super) const KINDS: &[Kind] = {
    use Answer::{Count, Hits};
    use Source::{Drawn, File};
    const fn kind(row: &'static str, work: &'static str, answer: Answer, target: f64, source: Source) -> Kind {
        Kind { row, work, answer, target, source }
    }
    &[
        kind("or", "top 10, any of 2 or 3 words", Hits, 5.0, Drawn(500, any)),
        kind("and", "top 10, all of 2 or 3 words", Hits, 4.0, Drawn(500, all)),
        kind("phrase", "top 10, phrase of 2 or 3 words", Hits, 3.0, Drawn(300, phrase)),
        kind("sentence", "top 10, any of 8 to 15 words", Hits, 8.0, Drawn(200, sentence)),
        kind("term", "top 10, one word", Hits, 2.0, Drawn(500, term)),
        kind("top-1000", "top 1,000, any of 2 or 3 words", Hits, 2.0, Drawn(200, top_1000)),
        kind("count-or", "count, any of 2 or 3 words", Count, 2.0, Drawn(200, any)),
        kind("count-and", "count, all of 2 or 3 words", Count, 2.0, Drawn(200, all)),
        kind("100-words", "top 10, any of 100 words", Hits, 2.0, Drawn(20, hundred_words)),
        kind("prefix", "top 10, prefix of 3 to 5 letters", Hits, 2.0, Drawn(200, prefix)),
        kind("game-or", "top 10, the file's unions", Hits, 5.0, File(&["union"])),
        kind("game-and", "top 10, the file's intersections", Hits, 4.0, File(&["intersection"])),
        kind("game-phrase", "top 10, the file's phrases", Hits, 3.0, File(&["phrase"])),
        kind("game-mixed", "top 10, the file's other queries", Hits, 2.0,
            File(&["intersection_union", "negated", "term", "two-phase-critic"])),
    ]
};

pub(super) fn any(draw: &mut Draw) -> Result<Request> {
    Ok(Query::any(draw.short()?).into())
}

fn all(draw: &mut Draw) -> Result<Request> {
    Ok(Query::all(draw.short()?).into())
}

fn phrase(draw: &mut Draw) -> Result<Request> {
    Ok(Query::phrase(draw.run(2..=3)?.join(" ")).into())
}

fn sentence(draw: &mut Draw) -> Result<Request> {
    Ok(Query::any(draw.run(8..=15)?.join(" ")).into())
}

fn term(draw: &mut Draw) -> Result<Request> {
    Ok(Query::any(draw.word()?).into())
}

fn top_1000(draw: &mut Draw) -> Result<Request> {
    Ok(Request {
        k: 1000,
        ..any(draw)?
    })
}

fn hundred_words(draw: &mut Draw) -> Result<Request> {
    let runs = (0..5)
        .map(|_| draw.run(20..=20))
        .collect::<Result<Vec<_>>>()?;
    Ok(Query::any(runs.concat().join(" ")).into())
}

pub(super) fn prefix(draw: &mut Draw) -> Result<Request> {
    Ok(Query::prefix(draw.prefix()?).into())
}

impl Kind {
    /// None, if they come from a file and there is no file.
    pub fn requests(&self, bench: &Bench) -> Result<Vec<Request>> {
        match (&self.source, &bench.options.queries) {
            (Source::Drawn(count, one), _) => {
                let mut draw = bench.draw(&bench.corpus, self.row);
                (0..*count).map(|_| one(&mut draw)).collect()
            }
            (Source::File(tags), Some(file)) => queries::tagged(file, tags),
            (Source::File(_), None) if bench.names(self.row) => {
                Err(anyhow!("{} needs --queries", self.row))
            }
            (Source::File(_), None) => Ok(Vec::new()),
        }
    }
}

fn run(bench: &Bench) -> Result<()> {
    bench.report.table("Searching a compacted index");
    let pair = bench.pair(&bench.corpus, Layout::Plain)?;
    for kind in KINDS
        .iter()
        .filter(|kind| bench.wants(GROUP.name, kind.row))
    {
        let requests = kind.requests(bench)?;
        if !requests.is_empty() {
            let workload = Workload::new(&pair, &requests)?;
            let line = workload.race(
                bench,
                kind.row,
                kind.work,
                &workload.contenders(kind.answer),
            )?;
            bench.report.add(line.target(kind.target));
        }
    }
    if bench.wants(GROUP.name, "threads") {
        threads(bench, &pair)?;
    }
    Ok(())
}

type Searcher<'a> = &'a (dyn Fn(usize) -> Result<usize> + Sync);

fn threads(bench: &Bench, pair: &Pair) -> Result<()> {
    let requests = KINDS[0].requests(bench)?;
    let workload = Workload::new(pair, &requests)?;
    let ours = |n: usize| {
        Ok(pair
            .ours
            .search(&workload.searches[n], requests[n].k)?
            .len())
    };
    let theirs = pair
        .tantivy
        .as_ref()
        .map(|peer| |n: usize| Ok(peer.search(&workload.prepared[n])?.len()));
    let mut searchers: Vec<Searcher> = vec![&ours];
    searchers.extend(theirs.as_ref().map(|theirs| theirs as Searcher));

    let cores = machine::cores();
    let mut alone = None;
    for threads in (1..=cores).filter(|&n| n.is_power_of_two() || n == cores) {
        let job =
            |search: &Searcher| throughput(*search, requests.len(), threads, bench.options.seconds);
        let rates = take_turns(&searchers, |&rate| rate, job)?;
        let speed_up = rates[0] / *alone.get_or_insert(rates[0]);
        let line = Line::new(
            "threads",
            format!("the `or` queries, threads: {threads}"),
            Figure::Rate(rates[0], "queries"),
        )
        .peers(
            rates
                .get(1)
                .map(|&rate| ("Tantivy", Figure::Rate(rate, "queries"))),
        );
        bench
            .report
            .add(line.note(format!("{speed_up:.2} times our rate on one thread")));
    }
    Ok(())
}

/// Each thread makes whole passes over the queries, so that every engine answers the same mix.
fn throughput(search: Searcher, queries: usize, threads: usize, seconds: f64) -> Result<f64> {
    let (start, answered) = (Instant::now(), AtomicUsize::new(0));
    let passes = |thread: usize| -> Result<()> {
        loop {
            for n in 0..queries {
                search((n + thread * queries / threads) % queries)?;
            }
            answered.fetch_add(queries, Ordering::Relaxed);
            if start.elapsed().as_secs_f64() >= seconds {
                return Ok(());
            }
        }
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads)
            .map(|thread| scope.spawn(move || passes(thread)))
            .collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().map_err(|_| anyhow!("a search panicked"))?)
    })?;
    Ok(answered.into_inner() as f64 / start.elapsed().as_secs_f64())
}
