//! An evaluator's answers for a batch of positions.

use std::ops::Range;

use peace_env::{Move, Position, Reward, Seat};

/// Logits are kept within this, so that no sum or difference of them overflows.
pub(crate) const MAX_LOGIT: f32 = 1e9;

/// How much the policy likes a class of legal move. A softmax gives the probabilities.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveLogit {
    /// The class's first move; see [`Position::for_each_class`](peace_env::Position::for_each_class).
    pub mv: Move,
    /// Higher is better.
    pub logit: f32,
}

/// An answer that is not a usable number.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum BadEvaluation {
    #[error(
        "the chances of the seats that are in must be 0 or more with a finite sum above 0, not {0:?}"
    )]
    WinChances(Vec<f32>),
    #[error("the logit of {0} is not a number")]
    Logit(Move),
}

/// What an [`Evaluator`](crate::Evaluator) writes. Reuse one, and it allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Evaluations {
    parts: Vec<Part>,
    pub(crate) values: Vec<f32>,
    pub(crate) moves: Vec<MoveLogit>,
}

/// Where one position's answer lies in the lists.
#[derive(Clone, Debug)]
struct Part {
    players: usize,
    values: Range<usize>,
    moves: Range<usize>,
}

impl Evaluations {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the answer for `position`. After an error it is not added.
    ///
    /// `win_chance` is asked for each seat that is in, and scaled so that the chances add up to 1.
    /// `logit` is asked for the first move of each class of legal move, and may be infinite.
    pub fn push(
        &mut self,
        position: &Position,
        mut win_chance: impl FnMut(Seat) -> f32,
        mut logit: impl FnMut(Move) -> f32,
    ) -> Result<(), BadEvaluation> {
        let chance = |seat| match position[seat].is_in() {
            true if position.is_over() => 1.0,
            true => win_chance(seat),
            false => 0.0,
        };
        let (first_chance, first_move) = (self.values.len(), self.moves.len());
        self.values.extend(position.rules().seats().map(chance));
        let chances = &mut self.values[first_chance..];
        let sum: f32 = chances.iter().sum();
        if !(sum > 0.0 && sum.is_finite() && chances.iter().all(|&chance| chance >= 0.0)) {
            return Err(BadEvaluation::WinChances(chances.into()));
        }
        chances.iter_mut().for_each(|chance| *chance /= sum);
        position.for_each_class(|_, mv| {
            self.moves.push(MoveLogit { mv, logit: logit(mv).clamp(-MAX_LOGIT, MAX_LOGIT) });
        });
        if let Some(bad) = self.moves[first_move..].iter().find(|choice| choice.logit.is_nan()) {
            return Err(BadEvaluation::Logit(bad.mv));
        }
        self.end_answer(position.rules().players(), first_chance, first_move);
        Ok(())
    }

    /// Adds an answer of `other`. Panics unless `index` is below its `len()`.
    #[inline]
    pub fn push_from(&mut self, other: &Self, index: usize) {
        let (first_chance, first_move) = (self.values.len(), self.moves.len());
        self.values.extend_from_slice(other.values(index));
        self.moves.extend_from_slice(other.moves(index));
        self.end_answer(other.parts[index].players, first_chance, first_move);
    }

    /// The values and moves from these places on make an answer.
    #[inline(always)]
    pub(crate) fn end_answer(&mut self, players: usize, first_value: usize, first_move: usize) {
        let (values, moves) = (first_value..self.values.len(), first_move..self.moves.len());
        self.parts.push(Part { players, values, moves });
    }

    /// Turns an answer's shares of the place reward, if it has any, into what they are worth.
    #[inline]
    pub(crate) fn settle_places(&mut self, index: usize, position: &Position) {
        let Part { players, values, .. } = &self.parts[index];
        if values.len() > *players {
            let shares = &mut self.values[values.start + players..values.end];
            Reward::Place.shares_to_values(position, shares);
        }
    }

    /// Forgets every answer.
    #[inline]
    pub fn clear(&mut self) {
        self.parts.clear();
        self.values.clear();
        self.moves.clear();
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Whether there is no position.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each seat's chance to win, by seat number. Panics unless `index` is below `len()`.
    #[inline]
    pub fn win_chances(&self, index: usize) -> &[f32] {
        &self.values(index)[..self.parts[index].players]
    }

    /// [`Evaluations::win_chances`], and then, from a network that predicts places, the
    /// [place reward](Reward::Place) that each seat can expect.
    #[inline]
    pub fn values(&self, index: usize) -> &[f32] {
        &self.values[self.parts[index].values.clone()]
    }

    /// The chances to change, for a learner whose values are another reward than winning.
    pub fn win_chances_mut(&mut self, index: usize) -> &mut [f32] {
        let Part { players, values, .. } = &self.parts[index];
        &mut self.values[values.start..][..*players]
    }

    /// The classes of legal move, if the position waits for one. Panics like `win_chances`.
    #[inline]
    pub fn moves(&self, index: usize) -> &[MoveLogit] {
        &self.moves[self.parts[index].moves.clone()]
    }
}
