//! Placeholder.

use peace_env::{Agent, AgentError, Move, Position, Rng};

/// Placeholder.
#[derive(Clone, Debug)]
pub struct Heuristic;

impl Agent for Heuristic {
    fn name(&self) -> String {
        "placeholder".into()
    }

    fn choose(&self, _: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Err("not built yet".into())
    }
}
