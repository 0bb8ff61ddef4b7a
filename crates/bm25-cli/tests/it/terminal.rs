//! What reaches a terminal.

use crate::sandbox::{Ran, Sandbox};

/// Clears the screen, sets the title, starts a C1 sequence, and reverses the line.
const HOSTILE: &str = "\x1b[2J\x1b]0;x\x07\u{9b}31m\u{202e}\r\x7f";

#[track_caller]
fn assert_harmless(command: &str, output: &str) {
    let is_harmful = |c: char| (c.is_control() && !"\n\t".contains(c)) || c == '\u{202e}';
    assert!(
        !output.is_empty() && !output.contains(is_harmful),
        "{command}: {output:?}"
    );
}

fn hostile_index() -> Sandbox {
    let record = serde_json::json!({
        "id": HOSTILE, "title": HOSTILE, "text": format!("a fox {HOSTILE}"), HOSTILE: [HOSTILE], "o": {HOSTILE: 1},
    });
    Sandbox::with(&record.to_string())
}

#[test]
fn no_command_passes_on_a_control_sequence() {
    let sandbox = hostile_index();
    sandbox.write("bad.jsonl", HOSTILE);
    sandbox.write("bad.csv", format!("id,\"{HOSTILE}\"\n1,2\n2,\"{HOSTILE}\""));
    let commands = [
        "search idx fox --snippets --documents --explain",
        "search idx fox --snippets --documents --json",
        "export idx",
        "get idx '@'",
        "get idx 'no@'",
        "stats idx",
        "stats idx --json",
        "stats '@'",
        "add idx bad.jsonl",
        "add idx bad.jsonl --json",
        "add idx bad.csv --text x",
        "add idx '@'",
        "search idx --syntax '\"@'",
        "search idx fox --filter '\"no@\" = 1'",
        "search idx fox -k '@'",
        "add idx --language '@'",
        "add idx '--@'",
        "'@'",
        "remove idx 1 --token '@' --json -vv",
    ];
    for command in commands {
        let Ran { stdout, stderr, .. } = sandbox.run(&command.replace('@', HOSTILE));
        assert_harmless(command, &(stdout + &stderr));
    }
}

/// Runs a command with both of its outputs on a pseudo-terminal.
#[cfg(unix)]
fn on_terminal(mut command: std::process::Command) -> String {
    use rustix::pty::{self, OpenptFlags};
    use std::{fs::File, io::Read};
    let controller = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&controller)
        .and_then(|()| pty::unlockpt(&controller))
        .unwrap();
    let name = pty::ptsname(&controller, Vec::new())
        .unwrap()
        .into_string()
        .unwrap();
    let terminal = File::options().write(true).open(name).unwrap();
    command
        .env("TERM", "xterm")
        .stdout(terminal.try_clone().unwrap())
        .stderr(terminal);
    let mut child = command.spawn().unwrap();
    drop(command);
    let mut screen = Vec::new();
    // Linux reports the other end's closing as an error.
    let _ = File::from(controller).read_to_end(&mut screen);
    assert!(child.wait().unwrap().success());
    String::from_utf8(screen).unwrap().replace("\r\n", "\n")
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_highlighted_snippets_unless_no_color_is_set() {
    let sandbox = hostile_index();
    let coloured = on_terminal(sandbox.command("search idx fox"));
    assert!(
        coloured.contains("a \x1b[1m\x1b[31mfox\x1b[0m"),
        "{coloured:?}"
    );
    assert!(!coloured.contains("\x1b[2J"));
    let mut command = sandbox.command("search idx fox");
    command.env("NO_COLOR", "1");
    let plain = on_terminal(command);
    assert!(
        plain.starts_with(" 1. ") && plain.contains("\n    a fox "),
        "{plain:?}"
    );
    assert_harmless("search", &plain);
}

#[cfg(unix)]
#[test]
fn only_a_terminal_gets_a_progress_bar() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", crate::sandbox::numbered(0..100));
    let screen = on_terminal(sandbox.command("add idx a.jsonl"));
    assert!(
        screen.contains("/s, ") && screen.contains(" left"),
        "{screen:?}"
    );
    assert_eq!(sandbox.run("add idx a.jsonl").ok().stderr, "");
}
