//! How an environment is set up.

use std::num::NonZeroU32;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Agent, EnvError, Layout, Rules, Seat, View};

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

    /// The shape of the observations.
    pub fn layout(&self) -> Layout {
        Layout::new(self.rules, self.view)
    }
}

/// The agents that play against a single learner.
#[derive(Clone, Debug)]
pub struct Opponents {
    agents: Arc<[Arc<dyn Agent>]>,
    pub(crate) learner_seat: Option<Seat>,
}

impl Opponents {
    /// The same agent in every other seat. The learner's seat is drawn anew for each episode.
    pub fn all(agent: Arc<dyn Agent>) -> Self {
        Self::each(vec![agent])
    }

    /// One agent for each other seat, in turn order after the learner.
    pub fn each(agents: Vec<Arc<dyn Agent>>) -> Self {
        Self { agents: agents.into(), learner_seat: None }
    }

    /// Keeps the learner in one seat.
    pub fn with_learner_at(self, seat: Seat) -> Self {
        Self { learner_seat: Some(seat), ..self }
    }

    pub(crate) fn check(&self, rules: Rules) -> Result<(), EnvError> {
        let (given, seats) = (self.agents.len(), rules.players() - 1);
        if given != 1 && given != seats {
            return Err(EnvError::OpponentCount { given, seats });
        }
        match self.learner_seat {
            Some(seat) if seat.index() >= rules.players() => Err(EnvError::NoSuchSeat(seat)),
            _ => Ok(()),
        }
    }

    pub(crate) fn use_history(&self) -> bool {
        self.agents.iter().any(|agent| agent.uses_history())
    }

    pub(crate) fn at(&self, seat: Seat, learner: Seat, rules: Rules) -> &dyn Agent {
        let distance = (seat.index() + rules.players() - learner.index()) % rules.players();
        &*self.agents[(distance - 1) % self.agents.len()]
    }
}
