//! Games for training: a model goes in and samples come out, without libtorch.
//!
//! This crate serves the trainer, and may change in any release. Every game is a function of its
//! seed and number alone, so the results do not depend on the rayon pool that plays them.

pub mod bulk;
mod cache;
mod episode;
mod experience;
mod job;
mod league;
mod outcomes;
mod population;
mod remote;
mod returns;
mod rollout;
mod sample;
mod search_games;
mod stats;
mod targets;
mod trajectory;

pub use episode::Episode;
pub use experience::{Experience, Method};
pub use job::{Job, PlayError};
pub use league::{League, Reading};
pub use remote::{OpenOrder, PackedAgent, REMOTE_FORMAT, read_games, write_order};
pub use rollout::RolloutConfig;
pub use sample::{PolicyTarget, Sample, StoredSample};
pub use stats::{Calibration, Stats};
pub use targets::SearchConfig;
