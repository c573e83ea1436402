//! One position with what the network should learn of it.

use peace_env::{Move, Position};

/// A training example.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// It may be in the middle of a move.
    pub position: Position,
    /// The value target, by seat.
    pub win_chances: Vec<f32>,
    /// Only for the learner's own moves.
    pub policy: Option<PolicyTarget>,
}

impl Sample {
    /// The position in which the legal move `mv` waits for its first card, if it turns any.
    pub(crate) fn before_the_card(
        position: &Position,
        mv: Move,
        win_chances: &[f32],
    ) -> Option<Self> {
        let mut position = position.clone();
        position.begin(mv, |_| {}).expect("the move is legal");
        position.possible_cards()?;
        Some(Self { position, win_chances: win_chances.into(), policy: None })
    }
}

/// Classes of move are counted in the order of `Position::for_each_class`.
#[derive(Clone, Debug, PartialEq)]
pub enum PolicyTarget {
    /// The search's probability for each class.
    Searched(Vec<f32>),
    /// A move that the policy itself drew.
    Played {
        /// Its class.
        choice: usize,
        /// The logarithm of the probability that it had.
        log_probability: f32,
        /// How much better the game then went for the mover than expected.
        advantage: f32,
    },
}
