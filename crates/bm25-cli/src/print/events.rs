//! The library's events, for `-v`.

use std::io::{self, Write};

use tracing::Level;

pub(crate) fn show_events(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => Level::DEBUG,
        _ => Level::TRACE,
    };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_writer(|| Event)
        .init();
}

/// Takes one whole event in each write. Its fields may hold paths, so it is made safe.
struct Event;

impl Write for Event {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        super::say(String::from_utf8_lossy(event).trim());
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
