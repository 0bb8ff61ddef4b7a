//! `bm25 remove`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bm25_wal::{Batch, DocId, Filter, Index};

use crate::failure::{Failure, Result};
use crate::out::Out;
use crate::print::counted;
use crate::write::{Run, WriteArgs};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bm25 remove notes.idx 7 notes/old.md
  bm25 remove books.idx --filter 'year < 1900 and not classic = true'")]
pub(crate) struct Remove {
    /// The index
    dir: PathBuf,

    /// The ids. One that is absent is no error
    #[arg(
        value_name = "ID",
        required_unless_present = "filter",
        allow_negative_numbers = true
    )]
    ids: Vec<String>,

    /// Remove every document whose attributes pass this test
    #[arg(long, value_name = "EXPR", conflicts_with = "ids")]
    filter: Option<String>,

    #[command(flatten)]
    write: WriteArgs,
}

impl Remove {
    pub(crate) fn run(&self, out: &mut Out) -> Result {
        let mut run = Run::new(&self.write, false);
        let removed = self.remove(&mut run, out);
        let account = removed.as_ref().cloned().unwrap_or_default();
        if removed.is_ok() && !out.look.is_json {
            run.print(out, |out| out.line(&account));
        }
        run.finish(&self.dir, removed.map(drop), &account, out)
    }

    fn remove(&self, run: &mut Run<'_>, out: &mut Out) -> Result<String> {
        let mut batch = Batch::new();
        if let Some(filter) = &self.filter {
            let parsed = Filter::parse(filter);
            batch.remove_matching(
                parsed.map_err(|error| Failure::in_expression("filter", filter, error))?,
            );
        }
        let index = run.open(&self.dir, Index::options().create(false))?;
        let ids: BTreeSet<DocId> = self.ids.iter().map(|id| id.as_str().into()).collect();
        let mut present = 0;
        for id in &ids {
            present += u64::from(index.contains(id)?);
            batch.remove(id);
        }
        let commit = run.write(&index, &mut batch, ids.len() as u64, out)?;
        if commit.repeated {
            return Ok(format!(
                "already committed with this token, at sequence {}",
                commit.sequence
            ));
        }
        let removed = counted(present + commit.removed_by_filter, "document");
        Ok(match ids.len() as u64 - present {
            0 => format!("removed {removed}"),
            absent => format!("removed {removed}; {} not found", counted(absent, "id")),
        })
    }
}
