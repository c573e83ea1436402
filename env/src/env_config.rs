//! How an environment is set up.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::{Layout, Position, Rules, View};

/// What a seat is paid, once, when its place is decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reward {
    /// 1 for the winner and 0 for the others, so that the mean return is the win rate.
    #[default]
    Win,
    /// From 1 for the winner down to 0 for the last place, in equal steps.
    Place,
}

impl Reward {
    pub(crate) fn for_place(self, place: usize, rules: Rules) -> f32 {
        match self {
            Reward::Win => (place == 1).into(),
            Reward::Place => (rules.players() - place) as f32 / (rules.players() - 1) as f32,
        }
    }

    /// What every seat that is in is sure of, and the sum that those seats still play for.
    fn stakes(self, position: &Position) -> (f32, f32) {
        let (seats, rules) = (position.players_in(), position.rules());
        let sure = self.for_place(seats, rules);
        (sure, (1..seats).map(|place| self.for_place(place, rules) - sure).sum())
    }

    /// Turns each seat's share of what is still played for into all that it can expect to be paid.
    ///
    /// Under [`Reward::Win`] both are its chance to win.
    pub fn shares_to_values(self, position: &Position, by_seat: &mut [f32]) {
        let (sure, open) = self.stakes(position);
        for (value, player) in by_seat.iter_mut().zip(position.players()) {
            let paid = player.place().map(|place| self.for_place(place, position.rules()));
            *value = if player.is_in() { sure + *value * open } else { paid.unwrap_or(0.0) };
        }
    }

    /// The inverse of [`Reward::shares_to_values`]. No share is below 0, and they add up to 1.
    pub fn values_to_shares(self, position: &Position, by_seat: &mut [f32]) {
        let (sure, _) = self.stakes(position);
        for (value, player) in by_seat.iter_mut().zip(position.players()) {
            *value = f32::from(player.is_in()) * (*value - sure).max(f32::EPSILON);
        }
        let sum: f32 = by_seat.iter().sum();
        by_seat.iter_mut().for_each(|value| *value /= sum);
    }
}

/// An environment's options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EnvConfig {
    /// The game's options.
    pub rules: Rules,
    /// What observations show.
    pub view: View,
    /// What seats are paid.
    pub reward: Reward,
    /// An episode is truncated after this many steps. Every game ends without it.
    pub max_steps: Option<NonZeroU32>,
    /// Whether every episode is written down, for [`Env::record`](crate::Env::record).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_records: bool,
}

impl EnvConfig {
    /// The counted view, a reward for winning only, and no step limit.
    pub fn new(rules: Rules) -> Self {
        Self { rules, ..Self::default() }
    }

    /// Sets the view.
    pub fn with_view(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// Sets the reward.
    pub fn with_reward(self, reward: Reward) -> Self {
        Self { reward, ..self }
    }

    /// Sets the step limit; 0 means none.
    pub fn with_max_steps(self, steps: u32) -> Self {
        Self { max_steps: NonZeroU32::new(steps), ..self }
    }

    /// Sets whether every episode is written down.
    pub fn with_records(self, keeps_records: bool) -> Self {
        Self { keeps_records, ..self }
    }

    /// The shape of the observations.
    pub fn layout(&self) -> Layout {
        Layout::new(self.rules, self.view)
    }
}
