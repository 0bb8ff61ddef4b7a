//! `checkpoint`, `compact`, `check`, `repair`, `log`, `backup` and `import-velesdb`.

use std::fs;

use crate::sandbox::{Sandbox, numbered};

#[test]
fn the_log_is_listed_backed_up_and_emptied_by_a_checkpoint() {
    let sandbox = Sandbox::new();
    let mut add = sandbox.start("add idx --batch 2 --json");
    add.send(&numbered(1..3));
    add.receive();
    assert_eq!(
        sandbox.run("backup idx copy --json").ok().each("sequence"),
        [1]
    );
    add.child.kill().unwrap();
    add.finish();
    assert_eq!(sandbox.export("copy"), sandbox.export("idx"));

    let adds: Vec<_> = sandbox
        .run("log idx --json")
        .ok()
        .json()
        .into_iter()
        .filter(|line| line["entry"] == "add")
        .collect();
    assert_eq!(
        adds.iter()
            .map(|line| [&line["sequence"], &line["id"]])
            .collect::<Vec<_>>(),
        [[1, 1], [1, 2]]
    );
    assert!(adds[0]["offset"].as_u64() < adds[1]["offset"].as_u64());
    assert_eq!(sandbox.stats("idx")["recovery"]["replayed_entries"], 2);
    sandbox.run("checkpoint idx").ok();
    assert_eq!(sandbox.stats("idx")["recovery"]["replayed_entries"], 0);
    assert_eq!(sandbox.run("log idx").ok().stdout, "");
}

#[test]
fn compacting_leaves_one_segment_and_the_same_answers() {
    let sandbox = Sandbox::with(&numbered(0..50));
    sandbox.pipe("add idx", numbered(45..90)).ok();
    let before = sandbox.run("search idx common word47").ok().stdout;
    sandbox
        .run("compact idx")
        .ok()
        .says("90 documents in 1 segment,");
    assert_eq!(sandbox.run("search idx common word47").ok().stdout, before);
    sandbox.run("stats idx").ok().says("documents    90\n");
}

#[test]
fn damage_is_found_and_repaired() {
    let sandbox = Sandbox::with(&numbered(0..3000));
    let segment = (sandbox
        .path("idx")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path()))
    .find(|path| path.extension().is_some_and(|extension| extension == "seg"))
    .unwrap();

    sandbox.run("check idx").ok().says("sound: 3,000 documents");
    let mut bytes = fs::read(&segment).unwrap();
    bytes[100] ^= 1;
    fs::write(&segment, &bytes).unwrap();

    let name = segment.file_name().unwrap().to_str().unwrap();
    assert_eq!(
        sandbox
            .run("check idx --json")
            .exits(1)
            .says(name)
            .each("sound"),
        [false]
    );
    sandbox.run("export idx").exits(1).says("bm25 repair");
    assert_eq!(fs::read(&segment).unwrap(), bytes);
    sandbox.run("repair idx").ok().says(name);
    sandbox.run("check idx").ok();
    assert_eq!(sandbox.hits("idx word2999"), ["2999"]);
}

#[test]
fn a_velesdb_log_is_imported_unless_a_snapshot_shows_it_to_be_partial() {
    let sandbox = Sandbox::new();
    sandbox
        .run("import-velesdb idx old/bm25.wal")
        .exits(1)
        .says("cannot open");
    let entry = |opcode: u8, id: u64, rest: &[u8]| {
        [
            &(9 + rest.len() as u32).to_le_bytes()[..],
            &[opcode],
            &id.to_le_bytes(),
            rest,
        ]
        .concat()
    };
    sandbox.write(
        "old/bm25.wal",
        [
            entry(1, 1, b"\x03\0\0\0fox"),
            entry(1, 2, b"\x03\0\0\0owl"),
            entry(2, 1, b""),
        ]
        .concat(),
    );
    sandbox.write("old/bm25.snapshot", "");
    sandbox
        .run("import-velesdb idx old/bm25.wal")
        .exits(1)
        .says("--ignore-snapshot");
    assert!(!sandbox.path("idx").exists());
    assert_eq!(
        sandbox
            .run("import-velesdb idx old/bm25.wal --ignore-snapshot --json")
            .ok()
            .each("applied"),
        [3]
    );
    assert_eq!(sandbox.export("idx"), [r#"{"id":2,"text":"owl"}"#]);
}

#[test]
fn repair_is_told_the_language_that_went_with_the_manifest() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("add idx --language english", r#"{"id":1,"text":"foxes"}"#)
        .ok();
    std::fs::remove_file(sandbox.path("idx/manifest")).unwrap();
    sandbox.run("repair idx --language english").ok();
    assert_eq!(sandbox.hits("idx fox"), ["1"]);
}

#[test]
fn importing_what_is_not_a_velesdb_log_fails_and_creates_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.txt", "the quick brown fox\n");
    for (file, cause) in [("notes/a.txt", "not a VelesDB log"), ("notes", "a folder")] {
        sandbox
            .run(&format!("import-velesdb idx {file}"))
            .exits(1)
            .says(cause);
        assert!(!sandbox.path("idx").exists());
    }
    #[cfg(unix)]
    sandbox
        .pipe("import-velesdb idx /dev/stdin", "fox")
        .exits(1)
        .says("a pipe");
    sandbox.write("bm25.wal", "");
    sandbox
        .run("import-velesdb idx bm25.wal")
        .ok()
        .says("applied 0 entries, skipped 0");
}
