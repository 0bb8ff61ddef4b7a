//! Keeps a search index in step with a SQLite table, and resumes exactly after any crash.
//!
//! Triggers note each change in a second table. The position in that table is committed with the
//! documents, as the batch's metadata, so the two can never disagree.

use std::error::Error;
use std::path::Path;

use bm25_wal::{Batch, Index};
use rusqlite::Connection;

const SCHEMA: &str = "
    CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE changes (position INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER NOT NULL);
    CREATE TRIGGER inserted AFTER INSERT ON notes BEGIN INSERT INTO changes (id) VALUES (new.id); END;
    CREATE TRIGGER deleted AFTER DELETE ON notes BEGIN INSERT INTO changes (id) VALUES (old.id); END;
    CREATE TRIGGER updated AFTER UPDATE ON notes BEGIN
        INSERT INTO changes (id) VALUES (old.id), (new.id);
    END;";

const NEXT_CHANGES: &str = "
    SELECT position, id, body FROM changes LEFT JOIN notes USING (id)
    WHERE position > ?1 ORDER BY position LIMIT 1000";

/// Applies the changes that the index lacks, and gives their number.
fn catch_up(database: &Connection, index: &Index) -> Result<usize, Box<dyn Error>> {
    let mut applied = 0;
    loop {
        let snapshot = index.snapshot();
        let mut position = match snapshot.metadata() {
            Some(bytes) => i64::from_le_bytes(bytes[..].try_into()?),
            None => 0,
        };
        let mut batch = Batch::new();
        let mut statement = database.prepare_cached(NEXT_CHANGES)?;
        let mut rows = statement.query([position])?;
        while let Some(row) = rows.next()? {
            position = row.get("position")?;
            let id: i64 = row.get("id")?;
            match row.get::<_, Option<String>>("body")? {
                Some(body) => batch.add(id, body),
                None => batch.remove(id),
            };
        }
        if batch.is_empty() {
            return Ok(applied);
        }
        batch.metadata(position.to_le_bytes().to_vec());
        // Another thread that mirrors the same table must not be overwritten with older rows.
        batch.only_at_sequence(snapshot.sequence());
        index.write(&batch)?;
        applied += batch.len();
    }
}

/// Changes the table while the index is closed, and gives the ids that then match "fox".
fn run(directory: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let database = Connection::open(directory.join("notes.db"))?;
    database.execute_batch(SCHEMA)?;
    database.execute_batch("INSERT INTO notes VALUES (1, 'a red fox'), (2, 'a blue owl')")?;

    let index = Index::open(directory.join("notes.idx"))?;
    assert_eq!(catch_up(&database, &index)?, 2);
    index.close()?;

    database.execute_batch(
        "DELETE FROM notes WHERE id = 1; UPDATE notes SET body = 'an owl and a fox' WHERE id = 2",
    )?;

    let index = Index::open(directory.join("notes.idx"))?;
    assert_eq!(catch_up(&database, &index)?, 3, "only what is new");
    Ok(index
        .search("fox", 10)?
        .iter()
        .map(|hit| hit.id.to_string())
        .collect())
}

#[allow(clippy::print_stdout)]
fn main() -> Result<(), Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    println!("notes about a fox: {:?}", run(directory.path())?);
    Ok(())
}

#[test]
fn the_index_follows_the_table() {
    assert_eq!(run(tempfile::tempdir().unwrap().path()).unwrap(), ["2"]);
}
