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

mod analysis;
pub mod bot;
mod budget;
pub mod endgame;
mod greedy;
mod heuristic;
mod levels;
mod mcts;
mod named;
mod policy;
mod random;
mod search;
mod spec;

pub use analysis::{Analysis, MoveValue, analyze};
pub use budget::Budget;
pub use greedy::Greedy;
pub use heuristic::Heuristic;
pub use mcts::Mcts;
pub use policy::Policy;
pub use random::Random;
pub use search::Search;
pub use spec::{AgentSpec, SpecError};

/// What self-play needs of the search. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::search::{Finding, Plan, Rivals, Searcher, advantage};
}

/// The error of an agent that is asked to move when no move is due.
fn no_move() -> peace_env::AgentError {
    "the position is not waiting for a move".into()
}
