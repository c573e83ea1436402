//! The agents that play against a single learner.

use std::sync::Arc;

use rand::RngExt;

use crate::{Agent, EnvError, Rng, Rules, Seat};

/// The agents that play against a single learner.
#[derive(Clone, Debug)]
pub struct Opponents {
    agents: Arc<[Arc<dyn Agent>]>,
    /// In a pool, the running sum of the agents' weights.
    weight_sums: Option<Arc<[f64]>>,
    pub(crate) learner_seat: Option<Seat>,
}

impl Opponents {
    /// The same agent in every other seat. The learner's seat is drawn anew for each episode.
    pub fn all(agent: Arc<dyn Agent>) -> Self {
        Self::each(vec![agent])
    }

    /// One agent for each other seat, in turn order after the learner.
    pub fn each(agents: Vec<Arc<dyn Agent>>) -> Self {
        Self { agents: agents.into(), weight_sums: None, learner_seat: None }
    }

    /// For each episode, every other seat draws one of these agents, in proportion to its weight.
    pub fn pool(entries: Vec<(Arc<dyn Agent>, f64)>) -> Result<Self, EnvError> {
        let (agents, weights): (Vec<_>, Vec<f64>) = entries.into_iter().unzip();
        let total: f64 = weights.iter().sum();
        if !(total.is_normal() && weights.iter().all(|&weight| weight >= 0.0)) {
            return Err(EnvError::Weights);
        }
        let sums = weights.iter().scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        Ok(Self { weight_sums: Some(sums.collect()), ..Self::each(agents) })
    }

    /// Keeps the learner in one seat.
    pub fn with_learner_at(self, seat: Seat) -> Self {
        Self { learner_seat: Some(seat), ..self }
    }

    /// The agents, in the order given.
    pub fn agents(&self) -> &[Arc<dyn Agent>] {
        &self.agents
    }

    pub(crate) fn check(&self, rules: Rules) -> Result<(), EnvError> {
        let (given, seats) = (self.agents.len(), rules.players() - 1);
        if self.weight_sums.is_none() && given != 1 && given != seats {
            return Err(EnvError::OpponentCount { given, seats });
        }
        match self.learner_seat {
            Some(seat) if seat.index() >= rules.players() => Err(EnvError::NoSuchSeat(seat)),
            _ => Ok(()),
        }
    }

    /// Those of one episode.
    pub(crate) fn draw(&self, rules: Rules, rng: impl FnOnce() -> Rng) -> Self {
        let Some(sums) = &self.weight_sums else { return self.clone() };
        let mut rng = rng();
        let drawn = (1..rules.players()).map(|_| {
            let point = rng.random_range(0.0..sums[sums.len() - 1]);
            self.agents[sums.partition_point(|&sum| sum <= point)].clone()
        });
        Self { learner_seat: self.learner_seat, ..Self::each(drawn.collect()) }
    }

    pub(crate) fn use_history(&self) -> bool {
        self.agents.iter().any(|agent| agent.uses_history())
    }

    /// Not for a pool, but for what was drawn from it.
    pub(crate) fn at(&self, seat: Seat, learner: Seat, rules: Rules) -> &dyn Agent {
        let distance = (seat.index() + rules.players() - learner.index()) % rules.players();
        &*self.agents[(distance - 1) % self.agents.len()]
    }
}
