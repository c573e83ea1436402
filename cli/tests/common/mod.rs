//! Running the `peace` command in tests.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// An empty folder that serves as the working folder and holds the state folder.
pub(crate) struct Home(tempfile::TempDir);

pub(crate) struct Ran {
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Home {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, contents: &str) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_peace"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env("XDG_STATE_HOME", self.path("state")).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, arguments: &str, input: &str) -> Ran {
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
    pub(crate) fn ok(&self, arguments: &str, input: &str) -> String {
        let ran = self.run(arguments, input);
        assert_eq!(ran.status, Some(0), "peace {arguments}: {}", ran.err);
        ran.out
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str, input: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"), input)).unwrap()
    }

    #[track_caller]
    pub(crate) fn fails(&self, arguments: &str, input: &str, status: i32, message: &str) {
        let ran = self.run(arguments, input);
        assert_eq!(ran.status, Some(status), "peace {arguments}: {}", ran.err);
        assert_says(&ran.err, message);
    }
}

/// Ignores where the lines were wrapped.
#[track_caller]
pub(crate) fn assert_says(text: &str, expected: &str) {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words(text).contains(&words(expected)), "{expected:?} is not in:\n{text}");
}
