//! Tree search guided by any [`Evaluator`]: the agent [`Search`], and [`run`] for all that a search
//! finds, such as a learner's targets.
//!
//! Below the root, its own moves' values are averaged by visits. A chance node tries cards in
//! proportion to their odds, and the afterstate's value stands in for those not yet tried. Where it
//! knows no styles, it expects the [`OpponentModel`] of [`Settings::new`]. With a network that
//! predicts places, 1.5% of what a seat plays for is its place, and a capture gets a bonus once a
//! win is all but certain. While the main pile lasts, it relies on the policy however long it runs.
//!
//! Searches with a number of simulations run side by side, as many as the evaluator's `batch_size`
//! and 128 MiB allow. No result depends on that. An evaluator's error reaches the caller unchanged.
//!
//! No tree or solved position is kept for the next move. A resumed game would lack them, and so get
//! other moves. Each move also changes the styles, and with them every value in the tree.
//! [`Mcts`](crate::Mcts) shares no code with this, because a baseline must never change.

mod agent;
mod batch;
mod edge;
mod graph;
mod halving;
mod opponents;
mod settings;

use peace_env::{Decision, Move};
use peace_models::{Evaluator, EvaluatorError, softmax};

pub use agent::Search;
pub(crate) use batch::search_each;
pub use graph::advantage;
pub(crate) use halving::{AS_GOOD_AS_WON, Searcher};
pub use opponents::OpponentModel;
pub use settings::Settings;

/// What one search found. Its lists have an entry for each class of legal move, in the order of
/// [`Position::for_each_class`](peace_env::Position::for_each_class).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SearchResult {
    /// Each class's first move; none unless the position waits for a move.
    pub moves: Vec<Move>,
    /// The improved policy.
    pub policy: Vec<f32>,
    /// The place of the chosen move in `moves`.
    pub chosen: Option<usize>,
    players: usize,
    /// By move.
    values: Vec<f32>,
}

impl SearchResult {
    /// Each seat's chance to win after `moves[index]`; the root's own, if that was not searched.
    ///
    /// Like a slice, it panics if there is no such move.
    pub fn win_chances(&self, index: usize) -> &[f32] {
        &self.values(index)[..self.players]
    }

    /// The same for all of the evaluator's [values](peace_models::Evaluations::values).
    pub fn values(&self, index: usize) -> &[f32] {
        let width = self.values.len() / self.moves.len();
        &self.values[index * width..][..width]
    }

    /// Each seat's chance to win if the move is drawn from the improved policy.
    pub fn mean_win_chances(&self) -> Vec<f32> {
        let mut mean = self.mean_values();
        mean.truncate(self.players);
        mean
    }

    /// The same for all values.
    pub fn mean_values(&self) -> Vec<f32> {
        let mut mean = vec![0.0; self.values.len().checked_div(self.moves.len()).unwrap_or(0)];
        for (index, share) in self.policy.iter().enumerate() {
            let values = mean.iter_mut().zip(self.values(index));
            values.for_each(|(sum, value)| *sum += share * value);
        }
        mean
    }
}

/// Searches each decision, side by side so that `evaluator` gets batches.
pub fn run(
    evaluator: &dyn Evaluator,
    settings: &Settings,
    decisions: &mut [Decision<'_>],
) -> Result<Vec<SearchResult>, EvaluatorError> {
    let mut results = vec![SearchResult::default(); decisions.len()];
    let finished = |index: usize, search: &Searcher| {
        let result = &mut results[index];
        result.players = search.win_chances().len();
        for (mv, logit, values) in search.moves() {
            result.moves.push(mv);
            result.policy.push(logit);
            result.values.extend_from_slice(values);
        }
        softmax(&mut result.policy);
        result.chosen = search.chosen();
    };
    search_each(evaluator, decisions, |_, _| Some(*settings), finished)?;
    Ok(results)
}
