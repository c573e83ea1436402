//! Why games could not be played or judged.

use peace_env::{AgentError, IllegalMove, Interrupted, Move, RecordError};
use peace_models::EvaluatorError;

/// Why a match or a review ended early, or could not be set up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum ArenaError {
    /// `cause` is the agent's own error, unchanged.
    #[error("{agent} failed in game {game}: {cause}")]
    Agent { agent: String, game: u64, cause: AgentError },
    #[error("{agent} chose {mv} in game {game}, which is illegal: {cause}")]
    IllegalMove { agent: String, game: u64, mv: Move, cause: IllegalMove },
    #[error("{agent} gave {answers} answers to a batch of {decisions} decisions")]
    BatchLength { agent: String, decisions: usize, answers: usize },
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("{0}")]
    Invalid(String),
    #[error("the games were cancelled")]
    Cancelled,
    /// This is the evaluator's own error, unchanged.
    #[error("the network failed: {0}")]
    Evaluator(EvaluatorError),
}

impl ArenaError {
    pub(crate) fn of_evaluator(cause: EvaluatorError) -> Self {
        if cause.is::<Interrupted>() { Self::Cancelled } else { Self::Evaluator(cause) }
    }
}
