//! A scratch folder to run the command in.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::thread;

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_bm25");

pub(crate) struct Sandbox(tempfile::TempDir);

/// A finished process.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// A process whose input is still open.
pub(crate) struct Live {
    pub(crate) child: Child,
    pub(crate) stdout: BufReader<ChildStdout>,
}

/// Splits at spaces, except between single quotes.
fn arguments(line: &str) -> Vec<&str> {
    let parts = line.split('\'').enumerate();
    parts
        .flat_map(|(n, part)| {
            if n % 2 == 1 {
                vec![part]
            } else {
                part.split(' ').filter(|word| !word.is_empty()).collect()
            }
        })
        .collect()
}

/// Documents with the ids of a range, as JSON Lines.
pub(crate) fn numbered(ids: impl Iterator<Item = u64>) -> String {
    ids.map(|id| format!("{{\"id\":{id},\"text\":\"common word{id}\"}}\n"))
        .collect()
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With an index `idx` of these JSON Lines.
    pub(crate) fn with(lines: &str) -> Self {
        let sandbox = Self::new();
        sandbox.pipe("add idx", lines).ok();
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments(line)).current_dir(self.0.path());
        command
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("CLICOLOR");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    pub(crate) fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(line).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        thread::scope(|scope| {
            // The command may stop before it has read everything.
            scope.spawn(move || stdin.write_all(input).is_ok());
            child.wait_with_output().unwrap().into()
        })
    }

    pub(crate) fn start(&self, line: &str) -> Live {
        let mut child = self.command(line).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        Live { child, stdout }
    }

    /// The ids that a search finds, best first.
    pub(crate) fn hits(&self, search: &str) -> Vec<String> {
        self.run(&format!("search --json {search}")).ok().ids()
    }

    /// The lines of an export, sorted.
    pub(crate) fn export(&self, index: &str) -> Vec<String> {
        let mut lines: Vec<_> = self
            .run(&format!("export {index}"))
            .ok()
            .stdout
            .lines()
            .map(String::from)
            .collect();
        lines.sort();
        lines
    }

    /// The ids in an index, sorted as strings.
    pub(crate) fn ids(&self, index: &str) -> Vec<String> {
        let mut ids = self.run(&format!("export {index} --bare")).ok().ids();
        ids.sort();
        ids
    }

    pub(crate) fn stats(&self, index: &str) -> Value {
        self.run(&format!("stats {index} --json"))
            .ok()
            .json()
            .remove(0)
    }
}

impl Live {
    pub(crate) fn send(&mut self, input: &str) {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
    }

    pub(crate) fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Closes the input and waits.
    pub(crate) fn finish(mut self) -> Ran {
        drop(self.child.stdin.take());
        let stdout = std::io::read_to_string(self.stdout).unwrap();
        Ran {
            stdout,
            ..self.child.wait_with_output().unwrap().into()
        }
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts that either stream holds the text.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in {self:#?}"
        );
        self
    }

    pub(crate) fn json(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// One member of each line of JSON.
    pub(crate) fn each(&self, name: &str) -> Vec<Value> {
        self.json()
            .iter()
            .map(|object| object[name].clone())
            .collect()
    }

    pub(crate) fn ids(&self) -> Vec<String> {
        self.each("id")
            .iter()
            .map(|id| id.as_str().map_or(id.to_string(), String::from))
            .collect()
    }
}
