//! Each search feature beside Tantivy's, on 1,000 documents and on the whole corpus.

use std::ops::Range;

use anyhow::{Context, Result};
use bm25_wal::{Analyzer, Filter, Hit, Language, Query, Search, Statistics};

use super::Group;
use super::search::{any, prefix};
use super::workload::{Answer, Workload};
use crate::bench::Bench;
use crate::corpus::Corpus;
use crate::engine::Layout::{self, Attributes, Fields, Plain, Stemmed};
use crate::engine::tantivy::search_shards;
use crate::measure::Contender;
use crate::queries::{Draw, Request};
use crate::report::Line;

pub(super) const GROUP: Group = Group {
    name: "features",
    rows: || FEATURES.iter().map(|feature| feature.0).collect(),
    run,
};

const SMALL_CORPUS: usize = 1000;
const REQUESTS: usize = 100;
const SHARDS: usize = 4;
const SNIPPET_BYTES: usize = 150;

/// The row, its work, the layout, how to draw a request, and what to do with it.
struct Feature(
    &'static str,
    &'static str,
    Layout,
    fn(&mut Draw) -> Result<Request>,
    Task,
);

enum Task {
    Answer(Answer),
    /// Filters on a keyword, which the passages in this range of `permille` hold.
    Keyword(&'static str, Range<i64>),
    Range(Range<i64>),
    Get,
    Explain,
    Snippets,
    Shards,
}

const HITS: Task = Task::Answer(Answer::Hits);

#[rustfmt::skip]
const FEATURES: &[Feature] = &[
    Feature("fields", "two fields, the title weighted 3", Fields, weighted, HITS),
    Feature("in-field", "the title only", Fields, in_title, HITS),
    Feature("keyword-0.1", "keyword filter passing 0.1%", Attributes, any, Task::Keyword("few", 0..1)),
    Feature("keyword-10", "keyword filter passing 10%", Attributes, any, Task::Keyword("some", 1..101)),
    Feature("keyword-90", "keyword filter passing 90%", Attributes, any, Task::Keyword("most", 101..1000)),
    Feature("range-0.1", "range filter passing 0.1%", Attributes, any, Task::Range(500..501)),
    Feature("range-10", "range filter passing 10%", Attributes, any, Task::Range(450..550)),
    Feature("range-90", "range filter passing 90%", Attributes, any, Task::Range(50..950)),
    Feature("at-least", "at least 2 of 4 words", Plain, at_least, HITS),
    Feature("excluded", "2 or 3 words, without another", Plain, excluded, HITS),
    Feature("slop", "2 words with slop 1", Plain, slop, HITS),
    Feature("boost", "a word boosted 3 times, or 2 others", Plain, boosted, HITS),
    Feature("groups", "(a or b) and (c or d)", Plain, groups, HITS),
    Feature("typeahead", "prefix, which Tantivy does not rank", Plain, prefix, HITS),
    Feature("fuzzy-1", "within 1 edit, which Tantivy does not rank", Plain, fuzzy::<1>, HITS),
    Feature("fuzzy-2", "within 2 edits, which Tantivy does not rank", Plain, fuzzy::<2>, HITS),
    Feature("paging", "hits 101 to 110", Plain, paged, HITS),
    Feature("count", "exact count", Plain, any, Task::Answer(Answer::Count)),
    Feature("get", "a stored document by id", Plain, any, Task::Get),
    Feature("explain", "the score of the best hit", Plain, any, Task::Explain),
    Feature("snippets", "HTML snippets of the top 10", Plain, any, Task::Snippets),
    Feature("stemming", "English, 2 words that are not stop words", Stemmed, content_words, HITS),
    Feature("shards", "4 shards with summed statistics", Plain, any, Task::Shards),
];

fn weighted(draw: &mut Draw) -> Result<Request> {
    Ok(Request {
        title_weight: Some(3.0),
        ..any(draw)?
    })
}

fn in_title(draw: &mut Draw) -> Result<Request> {
    Ok(any(draw)?.query.in_field("title").into())
}

fn at_least(draw: &mut Draw) -> Result<Request> {
    Ok(Query::at_least(2, draw.scattered(4..=4)?.join(" ")).into())
}

fn excluded(draw: &mut Draw) -> Result<Request> {
    Ok(any(draw)?.query.without(Query::any(draw.word()?)).into())
}

/// From slop 2 on, Tantivy also matches the words swapped, which is other work.
fn slop(draw: &mut Draw) -> Result<Request> {
    Ok(Query::near(draw.nearly_neighbours()?, 1).into())
}

fn boosted(draw: &mut Draw) -> Result<Request> {
    let words = draw.scattered(3..=3)?;
    let word = |n: usize| Query::any(&words[n]);
    Ok(word(0).boost(3.0).or(word(1)).or(word(2)).into())
}

fn groups(draw: &mut Draw) -> Result<Request> {
    let words = draw.scattered(4..=4)?;
    Ok(Query::any(words[..2].join(" "))
        .and(Query::any(words[2..].join(" ")))
        .into())
}

fn fuzzy<const EDITS: u8>(draw: &mut Draw) -> Result<Request> {
    Ok(Query::fuzzy(draw.misspelling()?, EDITS).into())
}

fn paged(draw: &mut Draw) -> Result<Request> {
    Ok(Request {
        offset: 100,
        ..any(draw)?
    })
}

/// We drop a language's stop words from a query and Tantivy does not, so none is drawn.
fn content_words(draw: &mut Draw) -> Result<Request> {
    let english = Analyzer::for_language(Language::English);
    let mut word = || draw.word_where(|word| english.words(word).iter().all(|it| !it.stop));
    Ok(Query::any([word()?, word()?].join(" ")).into())
}

fn run(bench: &Bench) -> Result<()> {
    let small = (bench.corpus.len() > SMALL_CORPUS).then(|| bench.corpus.sample(SMALL_CORPUS));
    for corpus in small.iter().chain([&bench.corpus]) {
        bench
            .report
            .table(format!("Features on {} documents", corpus.len()));
        for feature in FEATURES
            .iter()
            .filter(|feature| bench.wants(GROUP.name, feature.0))
        {
            let filtered = matches!(feature.4, Task::Keyword(..) | Task::Range(_));
            bench
                .report
                .add(race(bench, corpus, feature)?.target(if filtered { 2.0 } else { 1.0 }));
        }
    }
    Ok(())
}

fn race(bench: &Bench, corpus: &Corpus, feature: &Feature) -> Result<Line> {
    let &Feature(row, work, layout, request, ref task) = feature;
    let mut draw = bench.draw(corpus, row);
    let unfiltered = (0..REQUESTS)
        .map(|_| request(&mut draw))
        .collect::<Result<Vec<_>>>()?;
    let filter = match task {
        Task::Keyword(group, _) => Some(Filter::equals("group", *group)),
        Task::Range(range) => Some(Filter::range("permille", range.clone())),
        _ => None,
    };
    let requests: Vec<_> = unfiltered
        .iter()
        .map(|it| Request {
            filter: filter.clone(),
            ..it.clone()
        })
        .collect();
    let pair = bench.pair(corpus, layout)?;
    let workload = Workload::new(&pair, &requests)?;
    let (index, searches) = (&pair.ours, &workload.searches);
    let best_ids = |k| -> Result<Vec<Vec<u64>>> {
        let ids = |hits: Vec<Hit>| hits.iter().filter_map(|hit| hit.id.as_u64()).collect();
        searches
            .iter()
            .map(|search| Ok(ids(index.search(search, k)?)))
            .collect()
    };
    let finish = |contenders: Vec<Contender>| workload.race(bench, row, work, &contenders);

    match task {
        Task::Answer(answer) => finish(workload.contenders(*answer)),
        Task::Keyword(_, range) | Task::Range(range) => {
            let plain = Workload::new(&pair, &unfiltered)?;
            let by_collector = pair.tantivy.as_ref().map(|peer| {
                Contender::new("Tantivy (collector)", |n| {
                    peer.search_within(&plain.prepared[n], range.clone())
                })
            });
            finish(
                workload
                    .contenders(Answer::Hits)
                    .into_iter()
                    .chain(by_collector)
                    .collect(),
            )
        }
        Task::Get => {
            // Many more than a cache of blocks holds, so that each engine decompresses.
            let ids: Vec<u64> = (0..50 * REQUESTS).map(|_| draw.passage().id).collect();
            let ours = Contender::new("ours", |n| {
                index.get(ids[n])?.context("a document is missing")
            });
            let theirs = pair
                .tantivy
                .as_ref()
                .map(|peer| Contender::new("Tantivy", |n| peer.get(ids[n])));
            bench.race(row, work, ids.len(), &bench.entrants(ours, theirs))
        }
        Task::Explain => {
            let best = best_ids(1)?;
            let id = |n: usize| best[n].first().copied().context("a drawn query has no hit");
            let ours = Contender::new("ours", |n| Ok(index.explain(&searches[n], id(n)?)?));
            finish(workload.against(ours, |peer, prepared, n| peer.explain(prepared, id(n)?)))
        }
        Task::Snippets => {
            let text = |id: &u64| corpus.passages[*id as usize].text.as_str();
            let texts: Vec<Vec<&str>> = best_ids(10)?
                .iter()
                .map(|ids| ids.iter().map(text).collect())
                .collect();
            let ours = Contender::new("ours", |n| {
                let highlighter = index.highlighter(&searches[n])?;
                Ok(Vec::from_iter(texts[n].iter().map(|text| {
                    highlighter.snippet(text, SNIPPET_BYTES).to_html()
                })))
            });
            finish(workload.against(ours, |peer, prepared, n| {
                peer.snippets(prepared, &texts[n], SNIPPET_BYTES)
            }))
        }
        Task::Shards => {
            let parts = corpus
                .passages
                .chunks(corpus.len().div_ceil(SHARDS))
                .enumerate();
            let open = |(n, part)| {
                bench.pair_of(
                    &format!("{:08x}-shard-{n}", corpus.fingerprint),
                    part,
                    layout,
                )
            };
            let shards = parts.map(open).collect::<Result<Vec<_>>>()?;
            let (ours, theirs): (Vec<_>, Vec<_>) = shards
                .iter()
                .map(|it| (&it.ours, it.tantivy.as_ref()))
                .unzip();
            let theirs: Vec<_> = theirs.into_iter().flatten().collect();
            let ours = Contender::new("ours", |n| {
                search_our_shards(&ours, &searches[n], requests[n].k)
            });
            finish(workload.against(ours, |_, prepared, _| search_shards(&theirs, prepared)))
        }
    }
}

fn search_our_shards(shards: &[&bm25_wal::Index], search: &Search, k: usize) -> Result<Vec<Hit>> {
    let statistics: Statistics = shards
        .iter()
        .map(|shard| shard.statistics(search))
        .sum::<Result<_, _>>()?;
    let search = search.clone().statistics(statistics);
    let mut hits = Vec::new();
    for shard in shards {
        hits.extend(shard.search(&search, k)?);
    }
    hits.sort_by(Hit::rank_order);
    hits.truncate(k);
    Ok(hits)
}
