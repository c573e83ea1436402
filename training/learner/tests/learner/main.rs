//! The trainer, mostly as its users run it.

#![cfg(unix)]

mod agreement;
mod configuration;
mod learning;
mod resuming;
mod tensorboard;
mod workers;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Settings that make an update take a few milliseconds.
const TINY: &str = r#"
seed = 1
games_per_update = 4
tables = [{ players = 3 }, { players = 5, blind_attacks = true, reinforcement_decks = 2 }]
network = { width = 16, blocks = 1 }
league = { current = 2, past = 1, agents = [{ agent = "greedy", share = 1 }] }
evaluation = { every = 2, games = 12, against = ["greedy"] }
checkpoints = { seconds = 0, kept = 3 }
"#;

/// A scratch folder with `tiny.toml` in it.
struct Place(TempDir);

impl Place {
    fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        fs::write(place.path("tiny.toml"), TINY).unwrap();
        place
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, flags: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_peace-train"));
        command.args(shlex::split(flags).unwrap()).current_dir(self.0.path());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, flags: &str) -> Running {
        Running(Some(self.command(flags).spawn().unwrap()))
    }

    /// Standard output of a run that must succeed.
    fn train(&self, flags: &str) -> String {
        let output = self.command(flags).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, flags: &str) -> Value {
        serde_json::from_str(&self.train(&format!("{flags} --json"))).unwrap()
    }

    /// Standard error of a run that must end with `status`.
    fn refusal(&self, flags: &str, status: i32) -> String {
        let output = self.command(flags).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{flags}: {}", stderr(&output));
        stderr(&output)
    }

    /// The whole lines of a run's metrics.
    fn metrics(&self, run: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.path(run).join("metrics.jsonl")).unwrap_or_default();
        text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    fn updates(&self, run: &str) -> Vec<u64> {
        self.metrics(run).iter().map(|line| line["update"].as_u64().unwrap()).collect()
    }

    fn wait_for_update(&self, run: &str, update: u64) {
        wait_until(|| self.updates(run).last() >= Some(&update));
    }
}

/// A trainer that a failing test does not leave behind.
struct Running(Option<Child>);

impl Running {
    fn signal(self, name: &str) -> Output {
        let id = self.0.as_ref().unwrap().id();
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {name} {id}")])
                .status()
                .unwrap()
                .success()
        );
        self.finish()
    }

    fn finish(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(300), "the trainer seems to hang");
        std::thread::sleep(Duration::from_millis(2));
    }
}
