//! War, the game of pure luck that Peace comes from.
//!
//! ```
//! use peace_env::war::{WarRules, simulate};
//!
//! let summary = simulate(WarRules::new(2)?, 1000, 7);
//! let rounds = summary.rounds().expect("these games end");
//! assert!(rounds.ci95[0] < rounds.mean && rounds.mean < rounds.ci95[1]);
//! # Ok::<(), peace_env::RulesError>(())
//! ```

mod game;
mod summary;
#[cfg(test)]
mod tests;

pub use game::{Outcome, War, WarEvent};
pub use summary::{Mean, Summary, simulate};

use serde::Serialize;

use crate::RulesError;
use crate::rules::in_range;

/// The options of a game of War.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct WarRules {
    players: usize,
    face_down: usize,
    tied_only: bool,
    fixed_order: bool,
}

impl WarRules {
    /// The usual game for 2 to 4 players: a war takes three face-down cards from each of two
    /// players, or one from each of more.
    pub fn new(players: usize) -> Result<Self, RulesError> {
        in_range("players", players, 2, MAX_PLAYERS)?;
        let face_down = if players == 2 { 3 } else { 1 };
        Ok(Self { players, face_down, tied_only: false, fixed_order: false })
    }

    /// Sets how many cards, 0 to 50, each player lays face down in a war.
    pub fn with_face_down(self, face_down: usize) -> Result<Self, RulesError> {
        in_range("face_down", face_down, 0, 50)?;
        Ok(Self { face_down, ..self })
    }

    /// Limits a war to those who tied, where otherwise everybody joins it.
    pub fn with_tied_only(self, tied_only: bool) -> Self {
        Self { tied_only, ..self }
    }

    /// Puts won cards under the stack unshuffled: the winner's, then the others' by seat, each as
    /// laid. A game can then be endless.
    pub fn with_fixed_order(self, fixed_order: bool) -> Self {
        Self { fixed_order, ..self }
    }

    /// The number of seats.
    pub fn players(self) -> usize {
        self.players
    }
}

impl std::fmt::Display for WarRules {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let joining = if self.tied_only { ", only between those who tied" } else { "" };
        let order = if self.fixed_order { "in a fixed order" } else { "shuffled" };
        let Self { players, face_down, .. } = self;
        write!(f, "{players} players, {face_down} face down in a war{joining}, won cards {order}")
    }
}

const MAX_PLAYERS: usize = 4;
