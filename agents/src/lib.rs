//! Agents that play Peace: baselines, tree search, neural agents and outside bots.
//!
//! ```
//! use peace_agents::AgentSpec;
//! use peace_env::{Game, Rng, Rules};
//!
//! let agent = "mcts:sims=100".parse::<AgentSpec>()?.build()?;
//! let mut game = Game::new(Rules::standard(4)?, Rng::new(1));
//! let chosen = agent.choose(game.position(), &mut Rng::new(2))?;
//! game.play(chosen)?;
//! # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
//! ```

mod adapt;
mod analysis;
pub mod bot;
mod budget;
mod champion;
pub mod endgame;
mod greedy;
mod heuristic;
mod levels;
mod mcts;
mod named;
mod policy;
mod random;
pub mod search;
mod spec;
mod strangers;

use peace_env::{AgentError, Move};

pub use analysis::{Analysis, MoveValue, analyze, analyze_batch, analyze_played};
pub use budget::Budget;
pub use greedy::Greedy;
pub use heuristic::Heuristic;
#[doc(hidden)]
pub use heuristic::Variation;
pub use mcts::Mcts;
pub use policy::Policy;
pub use random::Random;
pub use search::Search;
pub use spec::{AgentSpec, SpecError};

/// The error of an agent that is asked to move when no move is due.
fn no_move() -> AgentError {
    "the position is not waiting for a move".into()
}

/// The answers to a batch of `count`. If it failed as a whole, the first has the error itself.
fn answers(
    moves: Result<Vec<Option<Move>>, AgentError>,
    count: usize,
) -> Vec<Result<Move, AgentError>> {
    match moves {
        Ok(moves) => moves.into_iter().map(|mv| mv.ok_or_else(no_move)).collect(),
        Err(cause) => {
            let message = cause.to_string();
            let copies = std::iter::repeat_with(|| Err(message.as_str().into()));
            std::iter::once(Err(cause)).chain(copies).take(count).collect()
        }
    }
}
