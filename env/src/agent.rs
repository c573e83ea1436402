//! What it takes to play Peace.

use crate::{Move, Position, Rng};

/// Why an agent gave no move.
pub type AgentError = Box<dyn std::error::Error + Send + Sync>;

/// A position to move in, with the random stream of the seat to move.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decision<'a> {
    /// All that the table knows.
    pub position: &'a Position,
    /// The stream for the agent's own choices. It tells nothing of the cards.
    pub rng: &'a mut Rng,
}

impl<'a> Decision<'a> {
    /// Asks for a move in `position`.
    pub fn new(position: &'a Position, rng: &'a mut Rng) -> Self {
        Self { position, rng }
    }
}

/// A player.
///
/// One agent serves many seats, games and threads at once. Games are reproducible as long as its
/// move depends only on the position and on `rng`.
pub trait Agent: Send + Sync {
    /// The name in reports and records. For a built-in agent it is the full spec.
    fn name(&self) -> String;

    /// The SHA-256 of the model file that it plays with, for reports.
    fn model_hash(&self) -> Option<String> {
        None
    }

    /// A legal move for the seat to move.
    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError>;

    /// One answer for each decision, the same that [`Agent::choose`] would give.
    ///
    /// Override it if many positions at once cost less than one at a time.
    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        decisions.iter_mut().map(|decision| self.choose(decision.position, decision.rng)).collect()
    }
}

impl std::fmt::Debug for dyn Agent {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Agent").field(&self.name()).finish()
    }
}
