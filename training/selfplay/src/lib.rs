//! Games for training: a model goes in and samples come out, without libtorch.
//!
//! This crate serves the trainer, and may change in any release. Every game is a function of its
//! seed and number alone, so the results do not depend on the rayon pool that plays them.

#![doc(hidden)]

mod episode;
mod guided;
mod league;
mod outcomes;
mod remote;
mod returns;
mod rollout;
mod sample;
mod stats;
mod teacher;
mod trajectory;

pub use episode::Episode;
pub use guided::guided_games;
pub use league::{League, OpponentError};
pub use remote::{OpenOrder, PackedAgent, REMOTE_FORMAT, read_games, write_order};
pub use rollout::{Estimator, rollouts};
pub use sample::{PolicyTarget, Sample};
pub use stats::{Calibration, Stats};
pub use teacher::Guidance;

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use peace_models::Model;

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
    /// Once this is set, games are abandoned and the result is incomplete.
    pub stop: &'a AtomicBool,
}
