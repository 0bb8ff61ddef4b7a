//! Real causes of each exit status.

use std::io::BufRead;

use crate::sandbox::{Ran, Sandbox, numbered};

#[test]
fn a_path_without_an_index_is_an_error_and_stays_absent() {
    let sandbox = Sandbox::new();
    let commands = [
        "search idx fox",
        "get idx 1",
        "export idx",
        "stats idx",
        "remove idx 1",
        "resolve idx T",
        "checkpoint idx",
        "compact idx",
        "check idx",
        "repair idx",
        "log idx",
        "backup idx copy",
    ];
    for command in commands {
        sandbox.run(command).exits(1).says("no index");
        assert_eq!(
            sandbox.path(".").read_dir().unwrap().count(),
            0,
            "{command}"
        );
    }
}

#[test]
fn wrong_usage_is_2() {
    let sandbox = Sandbox::with(&numbered(1..2));
    let commands = [
        "",
        "frobnicate",
        "search idx",
        "add idx --batch 0",
        "add idx --language klingon",
        "add idx --encoding nope",
        "remove idx",
        "search idx a --b 2",
        "search idx a --weight text=-1",
        "search idx --jsno fox",
        "search idx a --trec",
        "search idx a --filter (",
    ];
    for command in commands {
        assert_eq!(sandbox.run(command).exits(2).stdout, "", "{command}");
    }
}

#[test]
fn a_spent_deadline_is_a_confirmed_failure() {
    let sandbox = Sandbox::with(&numbered(1..2));
    let ran = sandbox
        .pipe("add idx --timeout 0 --json", numbered(2..3))
        .exits(1);
    assert_eq!(ran.each("outcome"), ["confirmed_failure"]);
    assert_eq!(sandbox.ids("idx"), ["1"]);
}

#[test]
fn readers_exit_quietly_when_the_pipe_closes() {
    let sandbox = Sandbox::with(&numbered(0..20_000));
    for command in ["export idx", "search idx common -k 20000"] {
        let mut live = sandbox.start(command);
        live.stdout.read_line(&mut String::new()).unwrap();
        drop(live.stdout);
        assert_eq!(
            Ran::from(live.child.wait_with_output().unwrap())
                .ok()
                .stderr,
            ""
        );
    }
}

#[test]
fn add_finishes_its_work_when_the_pipe_closes() {
    let sandbox = Sandbox::new();
    let mut add = sandbox.start("add idx --batch 1 --json");
    add.send(&numbered(0..1));
    add.receive();
    drop(add.stdout);
    std::io::Write::write_all(
        &mut add.child.stdin.take().unwrap(),
        numbered(1..20).as_bytes(),
    )
    .unwrap();
    Ran::from(add.child.wait_with_output().unwrap()).ok();
    assert_eq!(sandbox.stats("idx")["documents"], 20);
}

#[cfg(unix)]
#[test]
fn a_hook_that_keeps_failing_is_4_and_the_commits_stand() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .pipe(
            "add idx --batch 1 --json --on-commit 'echo tried >> tries; false'",
            numbered(1..3),
        )
        .exits(4);
    assert_eq!(ran.each("outcome"), ["committed_refresh_incomplete"; 2]);
    assert_eq!(ran.each("sequence"), [1, 2]);
    assert_eq!(
        std::fs::read_to_string(sandbox.path("tries"))
            .unwrap()
            .lines()
            .count(),
        6
    );
    assert_eq!(sandbox.ids("idx"), ["1", "2"]);

    sandbox
        .run("remove idx 2 $(x) --on-commit '(echo $BM25_SEQUENCE; cat) > seen'")
        .ok();
    assert_eq!(
        std::fs::read_to_string(sandbox.path("seen")).unwrap(),
        "3\n2\n\"$(x)\"\n"
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_a_sound_index_and_says_what_it_holds() {
    let sandbox = Sandbox::new();
    let mut add = sandbox.start("add idx --batch 2 --json");
    add.send(&numbered(1..4));
    add.receive();
    let pid = rustix::process::Pid::from_child(&add.child);
    rustix::process::kill_process(pid, rustix::process::Signal::INT).unwrap();
    let _open_input = add.child.stdin.take();
    add.finish()
        .exits(5)
        .says("interrupted")
        .says("added 2 documents, the last from <stdin>:2");
    sandbox.run("check idx").ok();
    assert_eq!(sandbox.ids("idx"), ["1", "2"]);
}

/// A file-size limit that arrives in the middle of a run cuts the next append to the log short.
#[cfg(target_os = "linux")]
#[test]
fn a_write_that_is_cut_short_is_3_until_it_is_resolved() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let sandbox = Sandbox::new();
    let mut add = sandbox.start("add idx --batch 1 --json");
    add.send(&numbered(1..2));
    add.receive();
    let limit = Rlimit {
        current: Some(1000),
        maximum: Some(1000),
    };
    prlimit(Some(Pid::from_child(&add.child)), Resource::Fsize, limit).unwrap();
    add.send(&format!(
        "{{\"id\":2,\"text\":\"{}\"}}\n",
        "long ".repeat(300)
    ));
    let line = add.receive();
    assert_eq!(line["outcome"], "indeterminate");
    let resolve = format!("resolve idx {}", line["token"].as_str().unwrap());
    add.finish().exits(3).says(&resolve);
    sandbox.run(&resolve).ok().says("not committed");
    assert_eq!(sandbox.ids("idx"), ["1"]);
}

#[test]
#[cfg(unix)]
fn a_file_in_the_place_of_the_index_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("books.csv", "id,text\n1,fox\n");
    sandbox.run("add books.csv").exits(1).says("named first");
}
