//! The `random` baseline. It is a yardstick, so how it plays must never change.

use peace_env::{Agent, AgentError, Move, Position, Rng};

/// Plays a uniformly random legal move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Random;

impl Agent for Random {
    fn name(&self) -> String {
        "random".into()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        position.legal_moves().sample(rng).ok_or_else(crate::no_move)
    }
}
