//! The sides of a battle, as positions and events hold them.

use serde::Serialize;

use crate::{Pile, Rank, Seat, Slot};

/// One side of a battle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Fighter {
    /// The player.
    pub seat: Seat,
    /// The slot that fights.
    pub slot: Slot,
    /// The card being compared: the slot's own, or the last one drawn in a tie.
    pub card: Rank,
}

/// A battle under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Battle {
    /// The side that moved.
    pub attacker: Fighter,
    /// The side that was attacked.
    pub defender: Fighter,
    /// The cards drawn so far to break ties.
    pub drawn: Pile,
}
