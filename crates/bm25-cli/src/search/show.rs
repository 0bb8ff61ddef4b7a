//! Hits as JSON, as a TREC run, for a terminal and for a pipe.

use anstyle::{AnsiColor, Style};
use bm25_wal::{DocId, Document, Explanation, Highlighter, Hit, Member, Search};
use serde::Serialize;
use serde_json::value::RawValue;

use super::passage::Passage;
use super::shards::Shard;
use crate::failure::{Failure, Result};
use crate::out::json_line;
use crate::print::Look;
use crate::print::safe::{self, Safe, excerpt};
use crate::record::{self, Detail, id_json, same_name};

const ID: Style = AnsiColor::Magenta.on_default().bold();
const MATCH: Style = AnsiColor::Red.on_default().bold();
const FAINT: Style = Style::new().dimmed();

#[derive(clap::Args)]
#[command(next_help_heading = "Showing hits")]
pub(super) struct Show {
    /// Show the passage that matches best, as a terminal always does
    #[arg(long)]
    snippets: bool,

    /// The longest snippet
    #[arg(long, value_name = "N", default_value_t = 160)]
    snippet_bytes: usize,

    /// Show these members of each document
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    fields: Vec<String>,

    /// Show each whole document
    #[arg(long, conflicts_with = "fields")]
    documents: bool,

    /// Show how each score came about
    #[arg(long)]
    explain: bool,

    /// Print a TREC run of the --queries, named bm25 or as in --trec=NAME
    #[arg(long, value_name = "NAME", requires = "queries")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "bm25")]
    #[arg(conflicts_with_all = ["snippets", "fields", "documents", "explain", "query"])]
    trec: Option<String>,
}

impl Show {
    fn wants_members(&self) -> bool {
        self.documents || !self.fields.is_empty()
    }

    pub(super) fn wants_text(&self) -> bool {
        self.snippets || self.documents
    }
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<serde_json::Value>,
    id: serde_json::Value,
    score: f32,
    rank: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<Passage<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation>,
}

/// The text of one query's hits.
pub(super) struct Shown<'a> {
    show: &'a Show,
    look: Look,
    search: &'a Search,
    query: Option<&'a DocId>,
    /// Shards analyse alike, so one serves them all.
    highlighter: Option<Highlighter>,
    text: String,
}

impl<'a> Shown<'a> {
    pub(super) fn new(
        show: &'a Show,
        look: Look,
        search: &'a Search,
        query: Option<&'a DocId>,
    ) -> Self {
        Self {
            show,
            look,
            search,
            query,
            highlighter: None,
            text: String::new(),
        }
    }

    pub(super) fn into_text(self) -> String {
        self.text
    }

    pub(super) fn add(&mut self, rank: usize, hit: &Hit, shard: &Shard) -> Result {
        let (show, snapshot) = (self.show, &shard.snapshot);
        if let (Some(run), Some(query)) = (&show.trec, self.query) {
            let (query, id, run) = (trec_word(query)?, trec_word(&hit.id)?, trec_word(run)?);
            self.text += &format!("{query} Q0 {id} {rank} {} {run}\n", hit.score);
            return Ok(());
        }
        let is_for_eyes = self.look.is_terminal && !self.look.is_json;
        let wants_snippet = show.snippets || is_for_eyes;
        let document = match wants_snippet || show.wants_members() {
            true => snapshot.get(&hit.id)?.unwrap_or_default(),
            false => Document::new(),
        };
        if wants_snippet && self.highlighter.is_none() {
            self.highlighter = Some(snapshot.highlighter(self.search)?);
        }
        let members = show
            .wants_members()
            .then(|| record::to_json(&hit.id, &document, Detail::Members(&show.fields)));
        let line = Line {
            query: self.query.map(id_json),
            id: id_json(&hit.id),
            score: hit.score,
            rank,
            shard: shard.name.as_deref(),
            snippet: (self.highlighter.as_ref())
                .and_then(|h| Passage::best(h, &document, show.snippet_bytes)),
            document: members
                .map(RawValue::from_string)
                .transpose()
                .map_err(|error| Failure::Output(error.into()))?,
            explanation: if show.explain {
                snapshot.explain(self.search, &hit.id)?
            } else {
                None
            },
        };
        if self.look.is_json {
            self.text += &json_line(&line)?;
        } else if is_for_eyes {
            self.add_block(&hit.id, &line, &document);
        } else {
            self.add_row(&hit.id, &line);
        }
        Ok(())
    }

    fn add_block(&mut self, id: &DocId, line: &Line<'_>, document: &Document) {
        let look = self.look;
        if let Some(query) = self.query.filter(|_| self.text.is_empty()) {
            self.text += &format!(
                "{}\n",
                look.paint(Style::new().underline(), format_args!("query {query}"))
            );
        }
        let score = look.paint(FAINT, format_args!("{:.3}", line.score));
        self.text += &format!("{:>2}. {}  {score}", line.rank, look.paint(ID, id));
        let shown = line.snippet.as_ref().map(|snippet| snippet.field);
        let title = document.members().find_map(|(name, member)| match member {
            Member::Text(title) if same_name(name, "title") && shown != Some(name) => Some(title),
            _ => None,
        });
        for (style, label) in [
            (Style::new().bold(), title.map(excerpt)),
            (FAINT, line.shard.map(String::from)),
        ] {
            self.text
                .extend(label.map(|label| format!("  {}", look.paint(style, label))));
        }
        for detail in self.details(line) {
            self.text += &format!("\n{}", look.paragraph(&detail));
        }
        self.text.push('\n');
        self.add_explanation(line);
    }

    fn add_row(&mut self, id: &DocId, line: &Line<'_>) {
        let ids = self
            .query
            .into_iter()
            .chain([id])
            .map(|id| Safe(id).to_string());
        let cells: Vec<_> = ids
            .chain([line.score.to_string()])
            .chain(self.details(line))
            .collect();
        self.text += &(cells.join("\t") + "\n");
        self.add_explanation(line);
    }

    fn details(&self, line: &Line<'_>) -> Vec<String> {
        let snippet = line
            .snippet
            .as_ref()
            .map(|snippet| snippet.painted(self.look, MATCH));
        let document = line
            .document
            .as_ref()
            .map(|json| safe::json(json.get().into()));
        snippet.into_iter().chain(document).collect()
    }

    fn add_explanation(&mut self, line: &Line<'_>) {
        let explanation = line.explanation.as_ref().map(Explanation::to_string);
        for step in explanation.unwrap_or_default().lines() {
            self.text += &format!("    {}\n", self.look.paint(FAINT, step));
        }
    }
}

fn trec_word(word: impl ToString) -> Result<String> {
    let word = word.to_string();
    if word.is_empty() || word.contains(|c: char| c.is_whitespace() || safe::is_unsafe(c)) {
        return Err(Failure::NotTrec(word));
    }
    Ok(word)
}
