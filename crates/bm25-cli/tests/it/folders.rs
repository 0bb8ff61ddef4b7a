//! Adding a folder, adding it again, and pruning.

use std::fs;

use crate::sandbox::{Ran, Sandbox};

#[test]
fn ignored_hidden_and_binary_files_and_the_index_are_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", "# fox\r\n");
    sandbox.write("src/package.json", "{\"name\":\"owl\"}");
    sandbox.write("build/out.txt", "ignored");
    sandbox.write(".gitignore", "build/\n");
    sandbox.write("picture.png", b"\x89PNG\0\0");
    for _ in 0..2 {
        sandbox.run("add idx .").ok().says("1 binary file skipped");
        assert_eq!(sandbox.ids("idx"), ["a.md", "src/package.json"]);
    }
    assert_eq!(
        sandbox.run("get idx a.md").stdout,
        "{\"id\":\"a.md\",\"text\":\"# fox\\r\\n\"}\n"
    );
    sandbox
        .run("add idx . --hidden --no-ignore")
        .ok()
        .says("added 2 documents");
    sandbox
        .run("add idx idx")
        .exits(1)
        .says("folder of its own");
}

#[test]
fn an_index_is_not_made_among_other_files() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.md", "fox");
    sandbox.write("b.md", "owl");
    sandbox.run("add notes b.md").exits(1).says("a.md");
    assert_eq!(sandbox.path("notes").read_dir().unwrap().count(), 1);
}

#[test]
fn only_what_changed_is_indexed_again() {
    for option in ["", "--no-store"] {
        let sandbox = Sandbox::new();
        sandbox.write("notes/a.md", "fox");
        sandbox.write("notes/b.md", "owl");
        sandbox.run(&format!("add idx notes {option}")).ok();
        sandbox
            .run("add idx ./notes/")
            .ok()
            .says("added 0 documents")
            .says("2 files unchanged");
        assert_eq!(sandbox.stats("idx")["sequence"], 1);
        sandbox.write("notes/b.md", "elk");
        assert_eq!(
            sandbox.run("add idx notes --json").ok().each("documents"),
            [1]
        );
        assert_eq!(sandbox.hits("idx elk"), ["notes/b.md"]);
        assert!(sandbox.hits("idx owl").is_empty());
    }
}

#[test]
fn pruning_removes_only_what_has_gone_from_that_folder() {
    let sandbox = Sandbox::with(r#"{"id":"notes/record.md","text":"never a file"}"#);
    for name in [
        "notes/a.md",
        "notes/sub/gone.md",
        "notes/.named",
        "notes2/gone.md",
        "other/notes/far.md",
    ] {
        sandbox.write(name, "fox");
    }
    sandbox.run("add idx notes notes2 notes/.named").ok();
    let elsewhere = sandbox
        .command("add ../idx notes")
        .current_dir(sandbox.path("other"))
        .output();
    Ran::from(elsewhere.unwrap()).ok();
    fs::remove_dir_all(sandbox.path("notes/sub")).unwrap();
    fs::remove_file(sandbox.path("notes2/gone.md")).unwrap();

    sandbox.run("add idx notes").ok();
    assert_eq!(sandbox.stats("idx")["documents"], 6);
    sandbox.run("add idx notes --prune").ok().says("removed 1");
    assert_eq!(
        sandbox.ids("idx"),
        [
            "notes/.named",
            "notes/a.md",
            "notes/far.md",
            "notes/record.md",
            "notes2/gone.md"
        ]
    );
    assert_eq!(sandbox.stats("idx")["attributes"], serde_json::json!([]));
}

#[test]
fn a_file_in_another_encoding_is_reported_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.txt", b"one\ncaf\xe9");
    sandbox.write("notes/b.txt", "fox");
    sandbox
        .run("add idx notes")
        .exits(1)
        .says("a.txt:2: ")
        .says("--encoding");
    sandbox
        .run("add idx notes --skip-bad")
        .ok()
        .says("1 bad record skipped");
    assert_eq!(sandbox.ids("idx"), ["notes/b.txt"]);
}

#[test]
fn an_ignore_file_above_the_folder_counts_only_within_a_repository() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.gitignore", "*.md");
    sandbox.write("home/notes/a.md", "fox");
    sandbox
        .run("add a home/notes")
        .ok()
        .says("added 1 document");
    sandbox.write("home/.git/HEAD", "");
    sandbox
        .run("add b home/notes")
        .ok()
        .says("no files to read");
}

#[test]
fn replacing_another_folders_file_of_the_same_relative_path_is_reported() {
    let sandbox = Sandbox::new();
    let add_from = |folder: &str| {
        sandbox.write(&format!("{folder}/README.md"), folder);
        let mut add = sandbox.command("add ../idx .");
        String::from_utf8(
            add.current_dir(sandbox.path(folder))
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    assert!(!add_from("a").contains("replaced"));
    assert!(add_from("b").contains("1 file of the same path in another folder replaced"));
}

#[test]
fn pruning_removes_the_text_of_a_file_that_no_longer_has_any() {
    let sandbox = Sandbox::new();
    for name in ["binary", "latin.txt", "nul.txt", "same.txt"] {
        sandbox.write(&format!("notes/{name}"), "fox");
    }
    sandbox.run("add idx notes notes/../notes/binary").ok();
    sandbox.write("notes/binary", b"\x89PNG\0\0");
    sandbox.write("notes/latin.txt", b"caf\xe9");
    sandbox.write("notes/nul.txt", [0; 64]);

    sandbox.run("add idx notes --skip-bad").ok();
    assert_eq!(sandbox.stats("idx")["documents"], 5);
    sandbox
        .run("add idx notes --skip-bad --prune")
        .ok()
        .says("removed 4");
    sandbox.run("add fresh notes --skip-bad").ok();
    assert_eq!(sandbox.ids("idx"), ["notes/same.txt"]);
    assert_eq!(sandbox.export("idx"), sandbox.export("fresh"));
}

#[cfg(unix)]
#[test]
fn pruning_removes_a_file_that_only_a_symbolic_link_now_leads_to() {
    let sandbox = Sandbox::new();
    for name in ["notes/a.md", "notes/b.md", "notes/sub/c.md"] {
        sandbox.write(name, "fox");
    }
    sandbox.run("add idx notes").ok();
    for name in ["b.md", "sub"] {
        let (old, new) = (sandbox.path("notes").join(name), sandbox.path(name));
        fs::rename(&old, &new).unwrap();
        std::os::unix::fs::symlink(new, old).unwrap();
    }
    sandbox.run("add idx notes --prune").ok().says("removed 2");
    assert_eq!(sandbox.ids("idx"), ["notes/a.md"]);
}
