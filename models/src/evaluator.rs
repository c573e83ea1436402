//! What search, analysis, review and the luck adjustment ask of a network.

use peace_env::Position;

use crate::{Evaluations, Styles};

/// Why an evaluator gave no answer.
pub type EvaluatorError = Box<dyn std::error::Error + Send + Sync>;

/// A policy and a value function: positions in, move logits and each seat's chance to win out.
///
/// ```
/// use peace_env::Position;
/// use peace_models::{Evaluations, Evaluator, EvaluatorError};
///
/// /// Likes every move equally, and rates a seat by its number of cards.
/// struct CardCount;
///
/// impl Evaluator for CardCount {
///     fn evaluate_batch(
///         &self,
///         positions: &[&Position],
///         out: &mut Evaluations,
///     ) -> Result<(), EvaluatorError> {
///         for position in positions {
///             out.push(position, |seat| 1.0 + position[seat].cards() as f32, |_| 0.0)?;
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait Evaluator: Send + Sync {
    /// Adds an answer for each of `positions` to `out`, in order, with [`Evaluations::push`].
    ///
    /// A position may wait for a move or for a card, or be over. Games are reproducible as long as
    /// no answer depends on the rest of its batch.
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError>;

    /// How many positions at once are worth gathering. So many searches run side by side.
    fn batch_size(&self) -> usize {
        256
    }

    /// Whether [`Evaluator::adapted`] gives anything. The answer must never change.
    fn reads_styles(&self) -> bool {
        false
    }

    /// The same evaluator for the game in which `styles` were seen.
    ///
    /// Its values then expect the viewer's rivals to go on as they have played, and at a rival's
    /// turn its policy predicts that rival's move.
    fn adapted(&self, _styles: &Styles) -> Option<Box<dyn Evaluator + '_>> {
        None
    }

    /// A hash of its weights, for reports. Agents may reuse the answers of an evaluator that
    /// [reads styles](Evaluator::reads_styles) for another with the same hash.
    fn model_hash(&self) -> Option<String> {
        None
    }
}

impl Evaluations {
    /// Replaces these with the answers of `evaluator`, which must give one for each position.
    #[inline]
    pub fn fill(
        &mut self,
        evaluator: &dyn Evaluator,
        positions: &[&Position],
    ) -> Result<(), EvaluatorError> {
        self.clear();
        evaluator.evaluate_batch(positions, self)?;
        let (answers, asked) = (self.len(), positions.len());
        if answers != asked {
            return Err(
                format!("the evaluator gave {answers} answers for {asked} positions").into()
            );
        }
        let fits = |(index, position): (usize, &&Position)| {
            self.win_chances(index).len() == position.rules().players()
                && self.moves(index).is_empty()
                    == (position.is_over() || position.possible_cards().is_some())
        };
        match positions.iter().enumerate().all(fits) {
            true => Ok(()),
            false => Err("the evaluator answered other positions than it was given".into()),
        }
    }
}

impl std::fmt::Debug for dyn Evaluator {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Evaluator").field(&self.model_hash()).finish()
    }
}
