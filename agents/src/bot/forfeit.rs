//! The one rule for a bot that breaks the protocol: it forfeits, and `greedy` plays out its seat.

use peace_env::{Agent, AgentError, Decision, Move};

use super::Fault;
use crate::Greedy;

/// Who plays out the seat of a bot that has forfeited.
pub const STAND_IN: &dyn Agent = &Greedy;

/// The move to make, given an agent's `answer` to `decision`.
///
/// After a [`Fault`] it is the stand-in's move, and the fault comes with it. Any other error is no
/// forfeit, and is passed on.
pub fn move_or_forfeit(
    answer: Result<Move, AgentError>,
    decision: &mut Decision<'_>,
) -> Result<(Move, Option<Fault>), AgentError> {
    match answer {
        Ok(mv) => Ok((mv, None)),
        Err(error) => {
            let fault = error.downcast::<Fault>()?;
            Ok((STAND_IN.decide(decision)?, Some(*fault)))
        }
    }
}
