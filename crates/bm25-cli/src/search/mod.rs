//! `bm25 search`.

mod many;
mod passage;
mod request;
mod shards;
mod show;

use std::path::PathBuf;

use bm25_wal::Search;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::out::{Out, json_line};
use crate::print::{self, Look};
use request::{Matching, Scoring, Template};
use shards::Shards;
use show::{Show, Shown};

#[derive(clap::Args)]
#[command(after_help = "\
A query is plain words, of which any may match. With --syntax:
  +must -not \"a phrase\" \"near by\"~2 pre* fuzy~1 title:word word^2 (a b c)@2 a AND b

A filter tests attributes:
  year >= 2020 and (tag in (rust, go) or not draft = true)

Examples:
  bm25 search notes.idx \"what's a quick fox?\"
  bm25 search notes.idx --syntax '+quick \"brown fox\" -dog'
  bm25 search books.idx whale --filter 'year < 1900' --weight title=3 --json --fields title
  bm25 search books.idx --queries queries.jsonl -k 1000 --trec > run.txt")]
pub(crate) struct SearchArgs {
    /// The index
    dir: PathBuf,

    /// What to search for. It may be left out when there is a filter
    #[arg(allow_hyphen_values = true, required_unless_present_any = ["queries", "filter", "ids"])]
    query: Option<String>,

    /// More words of the query, for when it is not in quotes
    #[arg(value_name = "WORD")]
    words: Vec<String>,

    /// How many hits to print
    #[arg(short, long = "limit", value_name = "N", default_value_t = 10)]
    k: usize,

    /// How many of the best hits to pass over
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,

    /// Print the exact number of matches instead of hits
    #[arg(long, conflicts_with_all = ["Show", "offset"])]
    count: bool,

    /// Run every query of a JSON Lines file of id and text, on all cores; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    queries: Option<PathBuf>,

    /// Search another index too, ranking as if all were one; may be repeated
    #[arg(long, value_name = "DIR")]
    shard: Vec<PathBuf>,

    /// Print this index's statistics for the query, for --statistics on other machines
    #[arg(long, conflicts_with_all = ["Show", "count", "queries", "statistics"])]
    print_statistics: bool,

    /// Score by the sum of the statistics in a file, one line from each shard
    #[arg(long, value_name = "FILE", conflicts_with = "queries")]
    statistics: Option<PathBuf>,

    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    show: Show,
}

/// Everything that the queries of one run share.
struct Searcher<'a> {
    args: &'a SearchArgs,
    template: Template<'a>,
    shards: Shards,
    look: Look,
}

impl SearchArgs {
    pub(crate) fn run(self, out: &mut Out) -> Result {
        let text = self.query_text()?;
        let template = Template::new(&self.matching, &self.scoring)?;
        let shards = Shards::open(&self.dir, &self.shard, self.statistics.as_deref())?;
        if self.statistics.is_none() && !self.print_statistics {
            if let Some(name) = shards.unknown_field(self.scoring.weighted_fields())? {
                return Err(Failure::NoField(name.clone()));
            }
            if let Some(text) = &text
                && let Some(name) = shards.unknown_field(template.query_fields(text)?.iter())?
            {
                print::say(format_args!("warning: {}", Failure::NoField(name.clone())));
            }
        }
        if self.show.wants_text() && !shards.store_text() {
            print::say("the index stores no text, so text fields and snippets are left out");
        }
        let searcher = Searcher {
            args: &self,
            template,
            shards,
            look: out.look,
        };
        if let Some(file) = &self.queries {
            return many::run(&searcher, file, out);
        }
        let search = searcher.template.search(text.as_deref())?;
        if self.print_statistics {
            return out.text(&json_line(&searcher.shards.statistics(&search)?)?);
        }
        let answer = searcher.answer(search, None)?;
        if answer.is_empty() && out.look.is_terminal && !out.look.is_json {
            print::say("no hits");
        }
        out.text(&answer)
    }

    /// A query may begin with a hyphen, so the parser hands over a mistyped long option as one. It
    /// is a query only after `--`, or when there is nothing else to search by.
    fn query_text(&self) -> Result<Option<String>> {
        let Some(first) = &self.query else {
            return Ok(None);
        };
        if first.starts_with("--")
            && (!self.words.is_empty() || self.matching.has_filter())
            && !std::env::args_os().any(|argument| argument == "--")
        {
            return Err(Failure::UnknownOption(first.clone()));
        }
        Ok(Some(
            [std::slice::from_ref(first), &self.words]
                .concat()
                .join(" "),
        ))
    }
}

impl Searcher<'_> {
    /// All that is printed for one query.
    fn answer(&self, search: Search, query: Option<&bm25_wal::DocId>) -> Result<String> {
        let search = self.shards.agree_on(search)?;
        if self.args.count {
            let count = self.shards.count(&search)?;
            return match (self.look.is_json, query) {
                (true, None) => json_line(&json!({"count": count})),
                (true, Some(id)) => {
                    json_line(&json!({"query": crate::record::id_json(id), "count": count}))
                }
                (false, None) => Ok(format!("{count}\n")),
                (false, Some(id)) => Ok(format!("{}\t{count}\n", print::safe::Safe(id))),
            };
        }
        let hits = self.shards.search(&search, self.args.k, self.args.offset)?;
        let mut shown = Shown::new(&self.args.show, self.look, &search, query);
        for (position, (shard, hit)) in hits.iter().enumerate() {
            shown.add(self.args.offset + position + 1, hit, shard)?;
        }
        Ok(shown.into_text())
    }
}
