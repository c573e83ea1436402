//! Placeholder.

use peace_env::{Agent, AgentError, Move, Position, Rng};

/// Placeholder.
#[derive(Clone, Debug)]
pub struct ExecBot;

impl Agent for ExecBot {
    fn name(&self) -> String {
        "placeholder".into()
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Err("not built yet".into())
    }
}

impl ExecBot {
    /// Starts `command`.
    pub fn start(_command: &str) -> Result<Self, std::io::Error> {
        Ok(Self)
    }
}
