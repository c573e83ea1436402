//! The latest searched games, which gradient steps draw their positions from.

use std::collections::VecDeque;

use peace_env::Rng;
use peace_selfplay::{Episode, Sample};
use serde::{Deserialize, Serialize};

/// Early games are played by a much weaker network, so only this share of all positions is kept.
const KEPT_SHARE: f64 = 0.15;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Replay {
    /// Each game, after the number of positions that came before it.
    episodes: VecDeque<(u64, Episode)>,
    positions_ever: u64,
}

impl Replay {
    pub(crate) fn positions(&self) -> u64 {
        self.episodes.front().map_or(0, |(first, _)| self.positions_ever - first)
    }

    /// Returns the number of new positions, all of which are kept even beyond `capacity`.
    pub(crate) fn add(&mut self, episodes: Vec<Episode>, capacity: u64) -> u64 {
        let before = self.positions_ever;
        for episode in episodes {
            let first = self.positions_ever;
            self.positions_ever += episode.positions() as u64;
            self.episodes.push_back((first, episode));
        }
        let new = self.positions_ever - before;
        let kept = capacity.min((KEPT_SHARE * self.positions_ever as f64) as u64).max(new);
        while self.positions() > kept {
            self.episodes.pop_front();
        }
        new
    }

    /// A uniformly random position.
    pub(crate) fn draw(&self, rng: &mut Rng) -> Option<Sample> {
        let number = self.episodes.front()?.0 + rng.below(self.positions() as usize) as u64;
        let index = self.episodes.partition_point(|&(first, _)| first <= number) - 1;
        let (first, episode) = &self.episodes[index];
        episode.sample((number - first) as usize)
    }
}
