//! The real file system.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use wal_framing::storage::{FileSystem, Storage, read_file, replace_file};
use wal_framing::{Error, Log, LogDir};

#[test]
fn many_threads_append_payloads_of_every_size() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("not/yet/there");
    let log = Log::open(&path, |_| unreachable!()).unwrap();
    let append_all = |byte: u8| {
        let payloads = [0, 1, 256, 4096, 131_072, 300_000, 7].map(|size| vec![byte; size]);
        payloads.map(|payload| (log.append(&payload[..]).unwrap(), payload))
    };
    let written: BTreeMap<_, _> = thread::scope(|scope| {
        let writers: Vec<_> = (0..8)
            .map(|byte| scope.spawn(move || append_all(byte)))
            .collect();
        writers
            .into_iter()
            .flat_map(|writer| writer.join().unwrap())
            .collect()
    });
    drop(log);

    let mut replayed = BTreeMap::new();
    Log::open(&path, |entry| {
        drop(replayed.insert(entry.sequence, entry.payload.to_vec()))
    })
    .unwrap();
    assert!(replayed.len() == 56 && replayed == written);
}

/// Runs itself again as the first writer, which appends and then waits to be killed.
#[test]
fn the_lock_dies_with_its_process() {
    const CHILD_LOG: &str = "WAL_FRAMING_TEST_LOG";
    if let Some(path) = env::var_os(CHILD_LOG) {
        let log = Log::open(path, |_| {}).unwrap();
        println!("\nappended {}", log.append("A").unwrap());
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        return;
    }
    let scratch = tempfile::tempdir().unwrap();
    let mut child = Command::new(env::current_exe().unwrap())
        .args([
            "--exact",
            "real_disk::the_lock_dies_with_its_process",
            "--nocapture",
        ])
        .env(CHILD_LOG, scratch.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert!(
        BufReader::new(child.stdout.as_mut().unwrap())
            .lines()
            .any(|line| line.unwrap() == "appended 1")
    );
    assert!(matches!(
        Log::open(scratch.path(), |_| {}),
        Err(Error::Locked { .. })
    ));

    let directory = LogDir::new(scratch.path());
    let waiter = thread::spawn(move || directory.lock(Duration::MAX).map(drop));
    child.kill().unwrap();
    child.wait().unwrap();
    waiter.join().unwrap().unwrap();
    assert_eq!(
        Log::open(scratch.path(), |_| {}).unwrap().report().frames,
        1
    );
}

#[test]
fn a_map_outlives_its_name() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("file");
    replace_file(&FileSystem, &path, b"old").unwrap();
    let map = FileSystem.map(&path).unwrap();
    drop(FileSystem.create(&path).unwrap());
    assert_eq!(map, "old");
    assert!(
        read_file(&FileSystem, &path).unwrap().is_empty()
            && FileSystem.map(&path).unwrap().is_empty()
    );
}

/// Opens a file as a virus scanner may: on Windows, it cannot be renamed or replaced meanwhile.
fn hold(path: &Path) -> File {
    let mut options = File::options();
    #[cfg(windows)]
    {
        const FILE_SHARE_READ: u32 = 1;
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, FILE_SHARE_READ);
    }
    options.read(true).open(path).unwrap()
}

#[test]
fn a_rename_outlasts_a_brief_reader_of_either_file() {
    for held in ["from", "to"] {
        let scratch = tempfile::tempdir().unwrap();
        let [from, to] = ["from", "to"].map(|name| scratch.path().join(name));
        fs::write(&from, "new").unwrap();
        fs::write(&to, "old").unwrap();
        let file = hold(&scratch.path().join(held));
        thread::scope(|scope| {
            scope.spawn(move || {
                thread::sleep(Duration::from_millis(50));
                drop(file);
            });
            FileSystem.rename(&from, &to).unwrap();
        });
        assert_eq!(fs::read(&to).unwrap(), b"new");
    }
}

#[cfg(windows)]
#[test]
fn a_rename_gives_up_on_a_reader_that_stays() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("file");
    fs::write(&path, "old").unwrap();
    let _file = hold(&path);
    replace_file(&FileSystem, &path, b"new").unwrap_err();
    assert_eq!(fs::read(&path).unwrap(), b"old");
}
