//! Each I/O call of a mixed workload fails in turn, the power is cut, and no outcome has lied.

use std::io::ErrorKind;

use bm25_wal::{Batch, Change, DocId, Index, MutationError, Options, Resolution, Token};
use wal_framing::sim::{SimDisk, Survival};

use crate::support::*;

struct Attempt {
    changes: Vec<Change>,
    token: Token,
    /// Whether it committed, as far as the caller has been told.
    told: Option<bool>,
}

fn options() -> Options {
    inline().checkpoint_bytes(900)
}

fn attempt(index: &Index, step: u64) -> Attempt {
    let changes = vec![
        Change::Add(
            format!("own{step}").into(),
            "fox ".repeat(step as usize * 9).into(),
        ),
        Change::Add((step % 3).into(), format!("owl {step}").into()),
        Change::Remove(((step + 1) % 4).into()),
    ];
    let token = if step.is_multiple_of(2) {
        index.new_token()
    } else {
        token(&format!("t{step}"))
    };
    let told = match index.write(Batch::from_iter(changes.clone()).token(token.clone())) {
        Ok(_) | Err(MutationError::RefreshIncomplete { .. }) => Some(true),
        Err(MutationError::ConfirmedFailure { .. }) => Some(false),
        Err(MutationError::Indeterminate { .. }) => None,
    };
    Attempt {
        changes,
        token,
        told,
    }
}

fn resolved(index: &Index, token: &Token) -> Option<bool> {
    match index.resolve(token).unwrap() {
        Resolution::Committed { .. } => Some(true),
        Resolution::NotCommitted => Some(false),
        Resolution::Unknown(_) => None,
    }
}

/// Gives the attempts, and the disk as it was before the last handle was dropped.
fn workload(disk: &SimDisk, recovers: bool) -> (Vec<Attempt>, SimDisk) {
    // Only one call fails, so whatever fails works the second time.
    let reopen = || {
        try_open(&options(), disk)
            .or_else(|_| try_open(&options(), disk))
            .unwrap()
    };
    let mut index = reopen();
    let mut attempts = Vec::new();
    for step in 0..14 {
        attempts.push(attempt(&index, step));
        let _may_fail = match step {
            2 => index.checkpoint(),
            6 => index.compact(),
            9 => {
                let closed = index.close();
                index = reopen();
                closed
            }
            _ => Ok(()),
        };
        if recovers && index.recover().is_ok() {
            for attempt in attempts.iter_mut().filter(|attempt| attempt.told.is_none()) {
                attempt.told = Some(resolved(&index, &attempt.token).unwrap());
            }
        }
    }
    (attempts, disk.after_kill())
}

/// Checks the index against all that was told, and adds what `resolve` now tells.
fn verify(index: &Index, attempts: &mut [Attempt], context: &str) {
    let mut expected = Documents::new();
    for attempt in attempts {
        let is_committed = resolved(index, &attempt.token).expect(context);
        assert_eq!(
            *attempt.told.get_or_insert(is_committed),
            is_committed,
            "{context}"
        );
        for change in attempt.changes.iter().filter(|_| is_committed) {
            match change {
                Change::Add(id, document) => expected.insert(DocId::clone(id), document.clone()),
                Change::Remove(id) => expected.remove(id),
            };
        }
    }
    assert_eq!(documents(index), expected, "{context}");
}

#[test]
fn no_outcome_lies_whichever_call_fails() {
    let faultless = SimDisk::new(0);
    assert!(
        workload(&faultless, false)
            .0
            .iter()
            .all(|attempt| attempt.told == Some(true))
    );
    let (mut refusals, mut doubts) = (0, 0);
    for call in 0..faultless.calls() {
        for (kind, recovers) in [
            (ErrorKind::Other, false),
            (ErrorKind::Other, true),
            (ErrorKind::StorageFull, true),
        ] {
            let context = format!("call {call} fails with {kind:?}, recovers: {recovers}");
            let disk = SimDisk::new(call);
            disk.fail_call(call, kind);
            let (mut attempts, mut disk) = workload(&disk, recovers);
            refusals += attempts
                .iter()
                .filter(|attempt| attempt.told == Some(false))
                .count();
            doubts += attempts
                .iter()
                .filter(|attempt| attempt.told.is_none())
                .count();
            for cut in 0..2 {
                let rebooted = disk.after_power_cut(Survival::Random(call + cut));
                let index = try_open(&options(), &rebooted).expect(&context);
                verify(&index, &mut attempts, &context);
                disk = rebooted.after_kill();
            }
        }
    }
    assert!(refusals > 0 && doubts > 0);
}

#[test]
fn no_outcome_lies_whenever_the_power_goes() {
    let faultless = SimDisk::new(0);
    let calls_to_create = {
        let _index = try_open(&options(), &faultless).unwrap();
        faultless.calls()
    };
    for call in 0..calls_to_create + 250 {
        let disk = SimDisk::new(call);
        disk.cut_power_at(call);
        let index = try_open(&options(), &disk);
        let attempts = index
            .iter()
            .flat_map(|index| (0..14).map(|step| attempt(index, step)));
        let mut attempts: Vec<_> = attempts.collect();
        let rebooted = disk.after_power_cut(Survival::Random(call));
        verify(
            &open(&rebooted),
            &mut attempts,
            &format!("cut at call {call}"),
        );
    }
}
