//! The network's answers for a batch of positions.

use std::ops::Range;

use peace_env::Move;

use crate::inputs::Inputs;
use crate::network::Scratch;

/// How much the policy likes a class of legal move. A softmax gives the probabilities.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveLogit {
    /// The class's first move; see [`Position::for_each_class`](peace_env::Position::for_each_class).
    pub mv: Move,
    /// Higher is better.
    pub logit: f32,
}

/// What [`Model::evaluate`](crate::Model::evaluate) writes. Reuse one, and it allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Evaluations {
    pub(crate) inputs: Inputs,
    pub(crate) scratch: Scratch,
    pub(crate) outputs: Outputs,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outputs {
    /// Each position's part of `win_chances`, and of `moves`.
    pub(crate) parts: Vec<[Range<usize>; 2]>,
    pub(crate) win_chances: Vec<f32>,
    pub(crate) moves: Vec<MoveLogit>,
}

impl Outputs {
    pub(crate) fn clear(&mut self) {
        self.parts.clear();
        self.win_chances.clear();
        self.moves.clear();
    }
}

impl Evaluations {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.outputs.parts.len()
    }

    /// Whether there is no position.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each seat's chance to win, by seat number. Panics unless `index` is below `len()`.
    #[inline]
    pub fn win_chances(&self, index: usize) -> &[f32] {
        &self.outputs.win_chances[self.outputs.parts[index][0].clone()]
    }

    /// The classes of legal move, if the position waits for one. Panics like `win_chances`.
    #[inline]
    pub fn moves(&self, index: usize) -> &[MoveLogit] {
        &self.outputs.moves[self.outputs.parts[index][1].clone()]
    }
}
