//! Placeholder.

use peace_env::{Agent, AgentError, Move, Position, Rng};

/// Placeholder.
#[derive(Clone, Debug)]
pub struct Mcts;

impl Agent for Mcts {
    fn name(&self) -> String {
        "placeholder".into()
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Err("not built yet".into())
    }
}

impl Mcts {
    /// Placeholder.
    pub fn new(_: crate::Budget) -> Self {
        Self
    }
}
