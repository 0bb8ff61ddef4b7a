//! Maintenance on a thread of its own, which stops before each call to the disk until it is told
//! to go on. One thread runs at a time, so a seed still decides everything.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use bm25_wal::Index;
use bm25_wal::wal_framing::sim::{Operation, SimDisk};

pub(crate) type Work = fn(&Index) -> bm25_wal::Result<()>;

/// Each stop sends something to drop when the thread may go on.
type Pause = Sender<()>;

thread_local! {
    /// Set on the background thread alone.
    static STOPS: OnceCell<Sender<Pause>> = const { OnceCell::new() };
}

pub(crate) struct Background {
    stops: Receiver<Pause>,
    thread: JoinHandle<bm25_wal::Result<()>>,
}

impl Background {
    pub(crate) fn start(disk: &SimDisk, index: Index, work: Work) -> Self {
        let rotation = AtomicBool::new(false);
        disk.before_each_call(move |operation, path| {
            let Some(stops) = STOPS.with(|stops| stops.get().cloned()) else {
                return Ok(());
            };
            let (pause, resumed) = mpsc::channel();
            let holds_up_writes = is_rotating(rotation.load(Ordering::Relaxed), operation, path);
            rotation.store(holds_up_writes, Ordering::Relaxed);
            if !holds_up_writes && stops.send(pause).is_ok() {
                let _ends_when_dropped = resumed.recv();
            }
            Ok(())
        });
        let (sender, stops) = mpsc::channel();
        let thread = thread::spawn(move || {
            STOPS.with(|stops| _ = stops.set(sender));
            work(&index)
        });
        Self { stops, thread }
    }

    /// Waits for the next stop, which lasts until the result is dropped. None when the work is over.
    pub(crate) fn next_stop(&self) -> Option<Pause> {
        self.stops.recv().ok()
    }

    pub(crate) fn finish(self) -> Result<bm25_wal::Result<()>> {
        self.thread
            .join()
            .map_err(|_| anyhow!("the background thread panicked"))
    }
}

/// Writes wait while a checkpoint starts a new log file, so nothing can come between those calls.
fn is_rotating(was_rotating: bool, operation: Operation, path: &Path) -> bool {
    let is_log = path.to_string_lossy().contains(".log");
    match operation {
        Operation::SyncDir => was_rotating,
        Operation::Remove => was_rotating && is_log,
        _ => is_log,
    }
}
