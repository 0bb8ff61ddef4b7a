//! The first part of a table, which its layout is judged by.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::split::{Row, Splitter};
use crate::input::decode::{Reader, Source};
use crate::input::{Problem, Stream};

const HEAD_BYTES: usize = 1 << 20;
const SAMPLE_ROWS: usize = 1000;

/// How long a pipe that has sent two lines is given to send the rest of the head.
const PATIENCE: Duration = Duration::from_millis(500);

/// Rows with their lines.
pub(super) type Sample = Vec<(u64, Row<'static>)>;

pub(super) struct Head {
    bytes: Vec<u8>,
    source: Source,
}

impl Head {
    /// Reads the head, and gives the stream back from its start.
    pub(super) fn read(stream: Stream) -> io::Result<(Self, Stream)> {
        let Stream {
            mut reader,
            source,
            is_pipe,
        } = stream;
        let mut bytes = Vec::new();
        let may_go_on = if is_pipe {
            let pump = Pump::start(reader)?;
            let may_go_on = pump.gather(&mut bytes)?;
            reader = Box::new(pump);
            may_go_on
        } else {
            (&mut reader)
                .take(HEAD_BYTES as u64)
                .read_to_end(&mut bytes)?
                == HEAD_BYTES
        };
        let reader = Box::new(Cursor::new(bytes.clone()).chain(reader));
        if may_go_on && let Some(last_line_end) = memchr::memrchr2(b'\n', b'\r', &bytes) {
            bytes.truncate(last_line_end);
        }
        Ok((
            Self { bytes, source },
            Stream {
                reader,
                source,
                is_pipe,
            },
        ))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A wrong encoding, which leaves rows out of the sample and so explains other problems.
    pub(super) fn malformed(&self) -> Option<Problem> {
        let text = self.source.text(&self.bytes);
        text.is_err().then(|| self.source.malformed())
    }

    /// The first rows that can be read, without the blank ones.
    pub(super) fn rows(&self, delimiter: u8) -> Sample {
        let stream = Stream {
            reader: Box::new(Cursor::new(self.bytes.clone())),
            source: self.source,
            is_pipe: false,
        };
        let mut splitter = Splitter::new(stream, delimiter);
        let mut rows = Vec::new();
        for _ in 0..SAMPLE_ROWS {
            let Some((line, row)) = splitter.next() else {
                break;
            };
            let row = row.unwrap_or_default().into_iter();
            let row: Row<'static> = row.map(|cell| cell.into_owned().into()).collect();
            if !row.is_empty() {
                rows.push((line, row));
            }
        }
        rows
    }
}

/// Reads on a thread of its own, since a read of a pipe cannot be given a time limit.
struct Pump {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Pump {
    fn start(mut reader: Reader) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(1);
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            loop {
                let chunk = match reader.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|count| buffer.get(..count).unwrap_or_default().to_vec()),
                };
                if sender.send(chunk).is_err() {
                    return;
                }
            }
        })?;
        let current = Cursor::default();
        Ok(Self { chunks, current })
    }

    /// Collects the head. False if the input ended within it.
    fn gather(&self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        let mut deadline: Option<Instant> = None;
        while bytes.len() < HEAD_BYTES {
            let wait = deadline.map_or(Duration::MAX, |end| end - Instant::now().min(end));
            match self.chunks.recv_timeout(wait) {
                Ok(chunk) => bytes.extend(chunk?),
                Err(stopped) => return Ok(stopped == mpsc::RecvTimeoutError::Timeout),
            }
            if deadline.is_none() && memchr::memchr_iter(b'\n', bytes).nth(1).is_some() {
                deadline = Some(Instant::now() + PATIENCE);
            }
        }
        Ok(true)
    }
}

impl Read for Pump {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(self.chunks.recv().unwrap_or(Ok(Vec::new()))?);
        }
        self.current.read(buffer)
    }
}
