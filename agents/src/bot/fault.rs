//! What a bot did wrong.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The ways to break the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultKind {
    /// The program could not be run.
    NotStarted,
    /// No whole line came within the time limit.
    Timeout,
    /// The program ended, or closed its input or output.
    Exited,
    /// The reply is not what the protocol asks for.
    Garbage,
    /// The reply names a move that is not legal.
    IllegalMove,
    /// The reply is over the size limit.
    EndlessLine,
    /// The program wrote more than the limit to its standard error.
    StderrFlood,
}

/// A breach of the protocol, with what the bot's author needs to repeat it.
///
/// In a match, an agent that fails with this error forfeits the game; any other error ends the
/// match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// The kind of breach.
    pub kind: FaultKind,
    /// What happened, in words.
    pub reason: String,
    /// The line that the bot was answering.
    pub request: String,
    /// The end of what the bot wrote to its standard error.
    pub stderr: String,
}

impl Fault {
    /// A fault with no request or standard error to show.
    pub fn new(kind: FaultKind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into(), request: String::new(), stderr: String::new() }
    }
}

/// The reason and the bot's last words, with control characters made harmless.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const LINES: usize = 12;
        const COLUMNS: usize = 200;
        let printable = |text: &str, length| -> String {
            text.chars().take(length).map(|c| if c.is_control() { ' ' } else { c }).collect()
        };
        f.write_str(&printable(&self.reason, usize::MAX))?;
        let lines: Vec<&str> = self.stderr.trim_end().lines().collect();
        if !lines.is_empty() {
            f.write_str("\nits standard error ends with:")?;
        }
        let last = &lines[lines.len().saturating_sub(LINES)..];
        last.iter().try_for_each(|line| write!(f, "\n  | {}", printable(line, COLUMNS)))
    }
}

impl std::error::Error for Fault {}
