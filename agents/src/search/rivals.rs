//! How a search expects the other players to move while three or more are in.
//!
//! Taking them to be perfect would not be the safe choice that it is in a duel. The search would
//! count on each of them to hold the others back, and lose whenever one did not.

use peace_env::{Move, MoveClass, Position};

/// A rival mostly follows the policy, tilted towards what the search finds good for it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rivals {
    /// The logit that a move gains for each unit of [`advantage`](super::advantage).
    pub insight: f32,
    /// The share of turns in which it makes the most obvious move instead.
    pub haste: f32,
}

/// Higher for the moves that come to mind first: taking a high card, then flipping, then passing.
pub(super) fn obviousness(position: &Position, mv: Move) -> usize {
    match position.class_of(mv) {
        Some(MoveClass::Win(_, rank)) => 3 + rank.index(),
        Some(MoveClass::Flip) => 2,
        Some(MoveClass::Pass) => 1,
        _ => 0,
    }
}
