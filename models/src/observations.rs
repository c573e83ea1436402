//! A network that reads an environment's observations, as an [`Evaluator`].

use peace_env::ndarray::{Array2, ArrayView1};
use peace_env::{Layout, Move, Position, Rules, Seat, View};

use crate::outcomes::for_each_outcome;
use crate::{Evaluations, Evaluator, EvaluatorError};

/// The most rows that one afterstate is averaged over.
const MOST_OUTCOMES: usize = 52;

/// A logit for each action, `[batch, actions]`, and each seat's chance to win in turn order from
/// the mover, `[batch, players]`.
pub type Answers = (Array2<f32>, Array2<f32>);

/// Lets a search use a function from observations and masks to [`Answers`].
///
/// The function is only asked about positions that wait for a move. An afterstate gets the mean
/// over the cards that can come, as in expectimax. That is exact for one card, while a tie among
/// many ranks is averaged over at most 52 of its outcomes. Actions of one class add their
/// probabilities.
#[derive(Debug)]
pub struct ObservationEvaluator<F> {
    view: View,
    batch_size: usize,
    network: F,
}

impl<F> ObservationEvaluator<F>
where
    F: Fn(Array2<f32>, Array2<bool>) -> Result<Answers, EvaluatorError> + Send + Sync,
{
    /// `network` gets the leaves of up to `batch_size` searches at once, as `view` shows them.
    pub fn new(view: View, batch_size: usize, network: F) -> Self {
        Self { view, batch_size, network }
    }

    fn ask(&self, rules: Rules, batch: &mut Batch) -> Result<Answers, EvaluatorError> {
        let (count, features) = (batch.rows.len(), Layout::new(rules, self.view).features());
        if count == 0 {
            return Ok(Answers::default());
        }
        let (logits, values) = (self.network)(
            Array2::from_shape_vec((count, features), std::mem::take(&mut batch.observations))?,
            Array2::from_shape_vec((count, rules.actions()), std::mem::take(&mut batch.masks))?,
        )?;
        let shapes = [("logits", &logits, rules.actions()), ("values", &values, rules.players())];
        for (name, found, columns) in shapes {
            if found.dim() != (count, columns) {
                let (needed, found) = ((count, columns), found.dim());
                return Err(
                    format!("the {name} must have the shape {needed:?}, not {found:?}").into()
                );
            }
        }
        Ok((logits, values))
    }
}

/// An outcome that the network is asked about.
struct Row {
    odds: f32,
    mover: Seat,
    /// A bit for each seat that is in.
    seats_in: u128,
}

#[derive(Default)]
struct Batch {
    rows: Vec<Row>,
    observations: Vec<f32>,
    masks: Vec<bool>,
}

impl Batch {
    fn push(&mut self, layout: Layout, position: &Position, odds: f32) {
        let (row, features, actions) =
            (self.rows.len(), layout.features(), position.rules().actions());
        self.observations.resize((row + 1) * features, 0.0);
        self.masks.resize((row + 1) * actions, false);
        let (observation, mask) =
            (&mut self.observations[row * features..], &mut self.masks[row * actions..]);
        layout.write_for_mover(position, observation, mask);
        let seats = position.players().iter().rev();
        let seats_in = seats.fold(0, |bits, player| bits << 1 | u128::from(player.is_in()));
        self.rows.push(Row { odds, mover: position.turn(), seats_in });
    }
}

impl Row {
    /// Adds its part of a mean. The seats that are in share all chances, evenly if they have none.
    fn add_to(
        &self,
        mean: &mut [f32],
        rules: Rules,
        values: ArrayView1<f32>,
    ) -> Result<(), String> {
        let by_seat = rules.seats_from(self.mover).zip(values);
        let by_seat = || by_seat.clone().filter(|(seat, _)| self.seats_in >> seat.0 & 1 == 1);
        let sum: f32 = by_seat().map(|(_, value)| value).sum();
        if !(sum.is_finite() && by_seat().all(|(_, &value)| value >= 0.0)) {
            return Err(format!("the values must be chances to win, not {values}"));
        }
        for (seat, value) in by_seat() {
            let even = (self.seats_in.count_ones() as f32).recip();
            mean[seat.index()] += self.odds * if sum > 0.0 { value / sum } else { even };
        }
        Ok(())
    }
}

/// The logarithm of the summed probabilities of the actions in the class of `mv`.
fn class_logit(position: &Position, mv: Move, logits: ArrayView1<f32>) -> f32 {
    let actions = position.actions_like(mv).map(|action| logits[action]);
    let sum = actions.reduce(|a, b| match a.max(b) {
        _ if a.is_nan() || b.is_nan() => f32::NAN,
        top if top.is_infinite() => top,
        top => top + (-(a - b).abs()).exp().ln_1p(),
    });
    sum.expect("a move is in its own class")
}

impl<F> Evaluator for ObservationEvaluator<F>
where
    F: Fn(Array2<f32>, Array2<bool>) -> Result<Answers, EvaluatorError> + Send + Sync,
{
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        for positions in positions.chunk_by(|a, b| a.rules() == b.rules()) {
            let rules = positions[0].rules();
            let (layout, mut batch, mut ends) =
                (Layout::new(rules, self.view), Batch::default(), Vec::new());
            let mut means = vec![0.0; positions.len() * rules.players()];
            for (position, mean) in positions.iter().zip(means.chunks_mut(rules.players())) {
                for_each_outcome(position, MOST_OUTCOMES, |end, odds| match end.is_over() {
                    true => mean[end.turn().index()] += odds as f32,
                    false => batch.push(layout, end, odds as f32),
                });
                ends.push(batch.rows.len());
            }
            let ((logits, values), mut first) = (self.ask(rules, &mut batch)?, 0);
            let means = means.chunks_mut(rules.players());
            for ((position, mean), end) in positions.iter().zip(means).zip(ends) {
                for row in first..end {
                    batch.rows[row].add_to(mean, rules, values.row(row))?;
                }
                // Only a position that waits for a move is asked for logits, and it has one row.
                let logit = |mv| class_logit(position, mv, logits.row(first));
                out.push(position, |seat| mean[seat.index()], logit)?;
                first = end;
            }
        }
        Ok(())
    }

    fn batch_size(&self) -> usize {
        self.batch_size
    }
}
