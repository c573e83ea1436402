//! The errors of `Env` and `VecEnv`.

use crate::{AgentError, IllegalMove, Move, RecordError, Rules, Seat};

/// Why an environment refused a call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum EnvError {
    #[error("no episode is running; call reset")]
    NeedsReset,
    #[error("action {action} is out of range: this table has {actions} actions, numbered from 0")]
    OutOfRange { action: usize, actions: usize },
    #[error("action {action} ({mv}) is illegal: {cause}")]
    Illegal { action: usize, mv: Move, cause: IllegalMove },
    #[error("{given} opponents are given for {seats} seats; give one for all, or one for each")]
    OpponentCount { given: usize, seats: usize },
    #[error("there is no seat {0} at this table")]
    NoSuchSeat(Seat),
    #[error("the opponent {name} in seat {seat} failed, which ends the episode: {cause}")]
    Opponent { name: String, seat: Seat, cause: AgentError },
    #[error("the position is for {position}, but the environment is for {environment}")]
    OtherRules { position: Rules, environment: Rules },
    #[error("a pool's weights must be 0 or more, with a finite sum above 0")]
    Weights,
    #[error("an environment in which you move for every seat takes no opponents")]
    NoLearner,
    #[error("the record is refused: {0}")]
    Record(#[from] RecordError),
    #[error("the record's game is over; cut its turns short to go on from an earlier one")]
    GameOver,
    #[error("{given} starts are given for {envs} environments; give one for all, or one for each")]
    StartCount { given: usize, envs: usize },
    #[error("the learner never gets a move from this start")]
    NoMove,
    #[error("the saved environment cannot be restored: {0}")]
    Restore(String),
    #[error("{name} must be a row-major array of shape {expected:?}, not {found:?}")]
    Buffer { name: &'static str, expected: Vec<usize>, found: Vec<usize> },
    #[error("at least one environment is needed")]
    NoEnvs,
    #[error("its options are not those of environment 0")]
    OtherConfig,
    #[error("environment {index}: {cause}")]
    InEnv { index: usize, cause: Box<EnvError> },
}

impl EnvError {
    #[cold]
    pub(crate) fn in_env(self, index: usize) -> Self {
        Self::InEnv { index, cause: Box::new(self) }
    }
}
