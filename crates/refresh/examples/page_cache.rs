//! Keeps two caches of rendered pages right while the pages change: one in memory, one on disk.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, slice};

use refresh::{BoxError, Invalidate, Retry};

#[derive(Default)]
struct MemoryCache(Mutex<HashMap<String, String>>);

impl MemoryCache {
    fn pages(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Invalidate<[&str]> for MemoryCache {
    fn invalidate(&self, names: &[&str]) -> Result<(), BoxError> {
        self.pages()
            .retain(|name, _| !names.contains(&name.as_str()));
        Ok(())
    }
}

/// A folder that a web server could serve. While `busy` exists, someone else is using it.
struct DiskCache(PathBuf);

impl Invalidate<[&str]> for DiskCache {
    fn invalidate(&self, names: &[&str]) -> Result<(), BoxError> {
        if self.0.join("busy").try_exists()? {
            return Err(io::Error::from(ErrorKind::ResourceBusy).into());
        }
        for name in names {
            match fs::remove_file(self.0.join(name)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    }
}

struct Site {
    sources: PathBuf,
    disk: DiskCache,
    memory: MemoryCache,
}

impl Site {
    fn page(&self, name: &str) -> io::Result<String> {
        if let Some(page) = self.memory.pages().get(name) {
            return Ok(page.clone());
        }
        let cached = self.disk.0.join(name);
        if !cached.try_exists()? {
            let source = fs::read_to_string(self.sources.join(name))?;
            fs::write(&cached, source.to_uppercase())?;
        }
        let page = fs::read_to_string(cached)?;
        self.memory.pages().insert(name.to_owned(), page.clone());
        Ok(page)
    }

    fn refresh(&self, name: &str) -> Result<(), refresh::Incomplete> {
        // The disk goes first, since the memory cache fills itself from it.
        let caches: [&dyn Invalidate<[&str]>; 2] = [&self.disk, &self.memory];
        Retry::default().refresh_all(caches, slice::from_ref(&name))
    }
}

fn main() -> Result<(), BoxError> {
    let (sources, rendered) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let site = Site {
        sources: sources.path().to_owned(),
        disk: DiskCache(rendered.path().to_owned()),
        memory: MemoryCache::default(),
    };
    let (menu, busy) = (sources.path().join("menu"), rendered.path().join("busy"));
    let mut out = io::stdout();

    fs::write(&menu, "tea")?;
    assert_eq!(site.page("menu")?, "TEA");
    fs::write(&menu, "coffee")?;
    site.refresh("menu")?;
    assert_eq!(site.page("menu")?, "COFFEE");
    writeln!(out, "after an edit and a refresh: {}", site.page("menu")?)?;

    fs::write(&busy, "")?;
    fs::write(&menu, "cocoa")?;
    let incomplete = site.refresh("menu").err().ok_or("the folder was busy")?;
    writeln!(out, "the edit stands, but: {incomplete}")?;

    fs::remove_file(&busy)?;
    site.refresh("menu")?;
    assert_eq!(site.page("menu")?, "COCOA");
    writeln!(out, "after another refresh: {}", site.page("menu")?)?;
    Ok(())
}

#[test]
fn the_caches_follow_their_source() {
    main().unwrap();
}
