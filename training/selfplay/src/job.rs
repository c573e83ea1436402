//! What is asked of self-play, and how it can fail.

use std::ops::Range;

use peace_env::{Agent, AgentError, Decision, Interrupt, Interrupted, Move, Position, Record, Rng};
use peace_models::Model;

use crate::League;

/// A set of games to play.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    /// The network that learns.
    pub model: &'a Model,
    /// The tables, and who sits at them.
    pub league: &'a League,
    /// The run's seed.
    pub seed: u64,
    /// The games' numbers within the run.
    pub games: Range<u64>,
    /// Ends the games, even in the middle of a search or an opponent's move.
    pub interrupt: Interrupt<'a>,
}

/// Why a [`Job`] gave no games.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum PlayError {
    #[error("the opponent {name} failed: {cause}")]
    Opponent { name: String, cause: AgentError },
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

impl Job<'_> {
    /// An opponent's legal move. `record` is the game so far, if it is written down.
    pub(crate) fn ask(
        &self,
        agent: &dyn Agent,
        position: &Position,
        record: Option<&Record>,
        rng: &mut Rng,
    ) -> Result<Move, PlayError> {
        let legal = |mv| match position.check(mv) {
            Ok(()) => Ok(mv),
            Err(cause) => Err(format!("{mv} is illegal: {cause}").into()),
        };
        let decision = Decision::new(position, rng).with_history_for(agent, record);
        let answer = agent.decide(&mut decision.with_interrupt(self.interrupt)).and_then(legal);
        self.interrupt.check()?;
        answer.map_err(|cause| PlayError::Opponent { name: agent.name(), cause })
    }
}
