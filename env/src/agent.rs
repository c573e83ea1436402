//! What it takes to play Peace.

use crate::{History, Interrupt, Move, Position, Record, Rng};

/// Why an agent gave no move.
pub type AgentError = Box<dyn std::error::Error + Send + Sync>;

/// All that an agent is given to choose a move.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decision<'a> {
    /// All that the table knows.
    pub position: &'a Position,
    /// The stream for the agent's own choices. It tells nothing of the cards.
    pub rng: &'a mut Rng,
    /// The game that led to `position`, for an agent that [uses it](Agent::uses_history).
    ///
    /// A bare position has none, so an agent must be able to do without.
    pub history: Option<History<'a>>,
    /// A slow agent checks this as it thinks, and returns its error.
    pub interrupt: Interrupt<'a>,
}

impl<'a> Decision<'a> {
    /// Asks for a move in `position`, with no history.
    #[inline]
    pub fn new(position: &'a Position, rng: &'a mut Rng) -> Self {
        Self { position, rng, history: None, interrupt: Interrupt::default() }
    }

    /// Adds the history in `record`, which must end at the position, if `agent` uses it.
    ///
    /// No other agent gets it, so that keeping records never changes a game.
    #[inline]
    pub fn with_history_for(self, agent: &dyn Agent, record: Option<&'a Record>) -> Self {
        Self { history: record.filter(|_| agent.uses_history()).map(Record::history), ..self }
    }

    /// The same decision for a shorter time, such as to hand it on with another interrupt.
    #[inline]
    pub fn reborrow(&mut self) -> Decision<'_> {
        Decision { rng: self.rng, ..*self }
    }

    /// Lets `interrupt` stop the agent.
    #[inline]
    pub fn with_interrupt(self, interrupt: Interrupt<'a>) -> Self {
        Self { interrupt, ..self }
    }
}

/// A player.
///
/// One agent serves many seats, games and threads at once. Games are reproducible as long as its
/// move depends only on its [`Decision`].
pub trait Agent: Send + Sync {
    /// The name in reports and records. For a built-in agent it is the full spec.
    fn name(&self) -> String;

    /// The SHA-256 of the model file that it plays with, for reports.
    fn model_hash(&self) -> Option<String> {
        None
    }

    /// Whether its decisions should carry their [`History`]. A game is written down only if one of
    /// its agents says so, and the answer must never change.
    fn uses_history(&self) -> bool {
        false
    }

    /// A legal move for the seat to move, from the position alone.
    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError>;

    /// A legal move for the seat to move. This is what a game calls.
    ///
    /// Override it to use the history, or to be interrupted.
    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        self.choose(decision.position, decision.rng)
    }

    /// One answer for each decision, the same that [`Agent::decide`] would give.
    ///
    /// Override it if many positions at once cost less than one at a time.
    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        decisions.iter_mut().map(|decision| self.decide(decision)).collect()
    }
}

impl std::fmt::Debug for dyn Agent {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Agent").field(&self.name()).finish()
    }
}
