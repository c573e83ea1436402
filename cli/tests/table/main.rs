//! The commands for people at a table, run as they run them.

mod analyze;
mod docs;
mod play;
mod replay;
mod review;
mod war;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// An empty folder that serves as the working folder and holds the state folder.
struct Home(tempfile::TempDir);

struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: &str) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_peace"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env("XDG_STATE_HOME", self.path("state")).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str, input: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The command may end before it has read everything.
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code(), out, err }
    }

    #[track_caller]
    fn ok(&self, arguments: &str, input: &str) -> String {
        let ran = self.run(arguments, input);
        assert_eq!(ran.status, Some(0), "peace {arguments}: {}", ran.err);
        ran.out
    }

    #[track_caller]
    fn json(&self, arguments: &str, input: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"), input)).unwrap()
    }

    #[track_caller]
    fn fails(&self, arguments: &str, input: &str, status: i32, message: &str) {
        let ran = self.run(arguments, input);
        assert_eq!(ran.status, Some(status), "peace {arguments}: {}", ran.err);
        assert_says(&ran.err, message);
    }
}

/// Ignores where the lines were wrapped.
#[track_caller]
fn assert_says(text: &str, expected: &str) {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words(text).contains(&words(expected)), "{expected:?} is not in:\n{text}");
}

/// Every move at a table of three, over and over, which is enough to finish any game.
fn every_move() -> String {
    let attacks = (0..27)
        .map(|n| format!("{}x{}{}\n", ["a", "b", "c"][n % 3], n / 9, ["a", "b", "c"][n / 3 % 3]));
    (attacks.collect::<String>() + "flip\npass\n").repeat(100)
}

const GAME: &str = "play --players 3 --against greedy --seed 4";

/// Plays a whole game, and returns its record.
fn finished_game(home: &Home) -> String {
    home.ok(&format!("{GAME} --record game.jsonl"), &every_move());
    home.read("game.jsonl")
}
