//! How a search expects the other players to move while three or more are in.
//!
//! Taking them to be perfect would not be the safe choice that it is in a duel. The search would
//! count on each of them to hold the others back, and lose whenever one did not.

use peace_env::{MoveClass, Position};
use smallvec::SmallVec;

use super::edge::Edge;

/// A rival mostly follows the policy, tilted towards what the search finds good for it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rivals {
    /// The logit that a move gains for each unit of [`advantage`](super::advantage).
    pub insight: f32,
    /// The share of turns in which it makes the most obvious move instead.
    pub haste: f32,
}

impl Rivals {
    /// Sets the odds of a rival's moves before any is searched.
    pub(super) fn meet(self, position: &Position, edges: &mut [Edge]) {
        let scores: SmallVec<[usize; 32]> =
            edges.iter().map(|edge| obviousness(position, edge)).collect();
        let most = scores.iter().copied().max().unwrap_or(0);
        let each = self.haste / scores.iter().filter(|&&score| score == most).count() as f32;
        for (edge, score) in edges.iter_mut().zip(scores) {
            edge.hasty = if score == most { each } else { 0.0 };
        }
        self.weigh(edges, |_| None);
    }

    /// `gain` is what a move has been found to be worth to the rival.
    pub(super) fn weigh(self, edges: &mut [Edge], gain: impl Fn(&Edge) -> Option<f32>) {
        let tilt = |gain: f32| (self.insight * gain).clamp(-30.0, 30.0).exp();
        edges.iter_mut().for_each(|edge| edge.odds = edge.prior * gain(edge).map_or(1.0, tilt));
        let scale = (1.0 - self.haste) / edges.iter().map(|edge| edge.odds).sum::<f32>();
        edges.iter_mut().for_each(|edge| edge.odds = scale * edge.odds + edge.hasty);
    }
}

/// Higher for the moves that come to mind first: taking a high card, then flipping, then passing.
fn obviousness(position: &Position, edge: &Edge) -> usize {
    match edge.mv().and_then(|mv| position.class_of(mv)) {
        Some(MoveClass::Win(_, rank)) => 3 + rank.index(),
        Some(MoveClass::Flip) => 2,
        Some(MoveClass::Pass) => 1,
        _ => 0,
    }
}
