//! SQLite's FTS5, in WAL mode with every commit synced.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, params};

use super::Store;
use crate::corpus::Passage;

pub fn create(folder: &Path) -> Result<Connection> {
    let connection = Connection::open(folder.join("fts5.db"))?;
    // `fullfsync` matters on macOS only, where it is what Rust's `sync_data` does.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL;
         PRAGMA synchronous = FULL;
         PRAGMA fullfsync = ON;
         PRAGMA cache_size = -65536;
         CREATE VIRTUAL TABLE passages USING fts5(text, tokenize = 'unicode61 remove_diacritics 2');",
    )?;
    Ok(connection)
}

impl Store for Connection {
    fn write(&mut self, passages: &[Passage]) -> Result<()> {
        self.prepare_cached("BEGIN")?.execute([])?;
        // A plain insert costs a new id the least, and an id that is taken is refused.
        let mut insert =
            self.prepare_cached("INSERT INTO passages (rowid, text) VALUES (?1, ?2)")?;
        for passage in passages {
            let row = params![i64::try_from(passage.id)?, passage.text];
            match insert.execute(row) {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => {
                    self.prepare_cached("UPDATE passages SET text = ?2 WHERE rowid = ?1")?
                        .execute(row)?
                }
                inserted => inserted?,
            };
        }
        self.prepare_cached("COMMIT")?.execute([])?;
        Ok(())
    }

    fn count(&self, word: &str) -> Result<u64> {
        let sql = "SELECT count(*) FROM passages WHERE passages MATCH ?1";
        let count: i64 = self.query_row(sql, [format!("\"{word}\"")], |row| row.get(0))?;
        Ok(count.try_into()?)
    }

    fn close(self: Box<Self>) -> Result<()> {
        Ok(Connection::close(*self).map_err(|(_, error)| error)?)
    }
}
