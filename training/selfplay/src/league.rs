//! Which rules a training game has, and who sits at it.

use std::sync::Arc;

use peace_env::{Agent, Position, Record, Rng, Rules};
use rand::RngExt;

/// Tables and opponents, each drawn by its share. Neither list may be empty.
#[derive(Clone, Debug)]
pub struct League {
    /// The rules of a game.
    pub tables: Vec<(Rules, f64)>,
    /// Who fills each seat but the learner's own; `None` is the learner again.
    pub seats: Vec<(Option<Arc<dyn Agent>>, f64)>,
}

impl League {
    /// The learner in every seat of one table.
    pub fn self_play(rules: Rules) -> Self {
        Self { tables: vec![(rules, 1.0)], seats: vec![(None, 1.0)] }
    }

    /// Whether the learner may fill other seats than its own.
    pub(crate) fn has_self_play(&self) -> bool {
        self.seats.iter().any(|(agent, share)| agent.is_none() && *share > 0.0)
    }

    pub(crate) fn draw_rules(&self, rng: &mut Rng) -> Rules {
        self.tables[draw(self.tables.iter().map(|(_, share)| *share), rng)].0
    }

    /// By seat, with `None` wherever the learner sits.
    pub(crate) fn draw_opponents(&self, rules: Rules, rng: &mut Rng) -> Vec<Option<&dyn Agent>> {
        let shares = self.seats.iter().map(|(_, share)| *share);
        let mut opponents: Vec<_> =
            rules.seats().map(|_| self.seats[draw(shares.clone(), rng)].0.as_deref()).collect();
        opponents[rng.below(rules.players())] = None;
        opponents
    }
}

/// An index, drawn in proportion to `weights`. One whose weight is zero is never drawn.
pub(crate) fn draw(weights: impl Iterator<Item = f64> + Clone, rng: &mut Rng) -> usize {
    let mut rest = rng.random::<f64>() * weights.clone().sum::<f64>();
    let mut drawn = 0;
    for (index, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        (drawn, rest) = (index, rest - weight);
        if rest < 0.0 {
            break;
        }
    }
    drawn
}

/// A record of the game that begins at `opening`, if one of its opponents uses the history.
pub(crate) fn record_for(opponents: &[Option<&dyn Agent>], opening: &Position) -> Option<Record> {
    let is_used = opponents.iter().flatten().any(|agent| agent.uses_history());
    is_used.then(|| Record::new(opening, Vec::new()))
}
