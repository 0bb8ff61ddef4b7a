//! What the index tells `tracing`: fields for each kind of work, and never a document's text.

use std::cell::RefCell;
use std::fmt::{Debug, Write};
use std::io::ErrorKind;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use wal_framing::sim::Operation;

use crate::support::*;

thread_local! {
    /// Only the thread that sets this records anything.
    static TRANSCRIPT: RefCell<Option<String>> = const { RefCell::new(None) };
}

struct Recorder;

impl Subscriber for Recorder {
    fn event(&self, event: &Event<'_>) {
        let _thread_is_ending = TRANSCRIPT.try_with(|transcript| {
            if let Some(text) = &mut *transcript.borrow_mut() {
                event.record(&mut |field: &Field, value: &dyn Debug| {
                    write!(text, "{field}={value:?} ").unwrap();
                });
            }
        });
    }
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn events_have_fields_and_no_document_text() {
    tracing::subscriber::set_global_default(Recorder).unwrap();
    TRANSCRIPT.set(Some(String::new()));
    let (disk, index) = fresh();
    index.add_document(1, "confidential").unwrap();
    index.checkpoint().unwrap();
    disk.fail_next(Operation::Sync, ".log", ErrorKind::Other);
    in_doubt(index.add_document(2, "confidential"));
    index.recover().unwrap();
    index.compact().unwrap();

    let transcript = TRANSCRIPT.take().unwrap();
    for expected in [
        "message=checkpointed sequence=1",
        "outcome=\"indeterminate\"",
        "replayed_entries=1",
        "message=merged",
        "documents=2",
    ] {
        assert!(
            transcript.contains(expected),
            "no {expected} in {transcript}"
        );
    }
    assert!(!transcript.contains("confidential"));
}
