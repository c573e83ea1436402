//! From the seats' states to their chances and the moves' logits.

use crate::deepsets::PolicyHead;
use crate::deepsets::inputs::{Inputs, Span};
use crate::evaluations::MAX_LOGIT;
use crate::kernels::sparse::Nonzero;
use crate::kernels::{Lane, Matrix, add_rows, dot, relu};
use crate::{Evaluations, MoveLogit, softmax};

const MOST_MOVE_LANES: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Heads {
    value: Vec<Lane>,
    place: Option<Vec<Lane>>,
    policy: Policy,
}

/// A [`PolicyHead`], laid out for inference.
#[derive(Clone, Debug)]
enum Policy {
    Classes { target: Vec<Lane>, mover: Vec<Lane>, bias: Vec<f32> },
    Moves { features: Vec<Lane>, target: Matrix, mover: Matrix, out: Vec<Lane> },
}

impl Heads {
    pub(super) fn new(value: &[f32], place: Option<&[f32]>, policy: PolicyHead<&[f32]>) -> Self {
        let policy = match policy {
            PolicyHead::Classes { target, mover, bias } => Policy::Classes {
                target: Lane::split(target),
                mover: Lane::split(mover),
                bias: bias.into(),
            },
            PolicyHead::Moves { features, target, mover, out } => Policy::Moves {
                features: Lane::split(features),
                target: Matrix::new(target, out.len()),
                mover: Matrix::new(mover, out.len()),
                out: Lane::split(out),
            },
        };
        Self { value: Lane::split(value), place: place.map(Lane::split), policy }
    }

    pub(super) fn predicts_places(&self) -> bool {
        self.place.is_some()
    }

    /// Appends the answer for one position, whose rows are `states`. `scratch` is memory to use.
    #[inline(always)]
    pub(super) fn read_out<const FUSED: bool, const WIDE: bool>(
        &self,
        inputs: &Inputs,
        span: &Span,
        states: &[Lane],
        scratch: &mut Vec<Lane>,
        answers: &mut Evaluations,
    ) {
        let lanes = self.value.len();
        let (first_value, first_move) = (answers.values.len(), answers.moves.len());
        for weights in [Some(&self.value), self.place.as_ref()].into_iter().flatten() {
            let first = answers.values.len();
            answers.values.resize(first + span.players, f32::NEG_INFINITY);
            let shares = &mut answers.values[first..];
            for (index, row) in inputs.rows[span.rows.clone()].iter().enumerate() {
                shares[row.seat.index()] = finite(dot::<FUSED>(weights, &states[index * lanes..]));
            }
            softmax(shares);
        }

        let choices = &inputs.choices[span.choices.clone()];
        match &self.policy {
            _ if choices.is_empty() => {}
            Policy::Classes { target, mover, bias } => {
                for choice in choices {
                    let (class, row) = (usize::from(choice.class), usize::from(choice.row));
                    let logit =
                        dot::<FUSED>(&target[class * lanes..][..lanes], &states[row * lanes..])
                            + dot::<FUSED>(&mover[class * lanes..][..lanes], states)
                            + bias[class];
                    answers.moves.push(MoveLogit { mv: choice.mv, logit: finite(logit) });
                }
            }
            Policy::Moves { features, target, mover, out } => {
                let (width, mut hidden) = (out.len(), [Lane::default(); MOST_MOVE_LANES]);
                let hidden = &mut hidden[..width];
                mover.accumulate::<FUSED>(&states[..lanes], hidden);
                scratch.resize(scratch.len().max(span.rows.len() * width), Lane::default());
                let by_target = &mut scratch[..span.rows.len() * width];
                by_target.chunks_exact_mut(width).for_each(|row| row.copy_from_slice(hidden));
                target.accumulate::<FUSED>(states, by_target);
                let mut nonzero = Nonzero::new();
                for (choice, values) in choices.iter().zip(&inputs.moves[span.choices.clone()]) {
                    hidden.copy_from_slice(&by_target[usize::from(choice.row) * width..][..width]);
                    add_rows::<FUSED, WIDE>(hidden, features, nonzero.of(values, 0));
                    relu(hidden);
                    let logit = finite(dot::<FUSED>(out, hidden));
                    answers.moves.push(MoveLogit { mv: choice.mv, logit });
                }
            }
        }
        answers.end_answer(span.players, first_value, first_move);
    }
}

/// Finite weights can still overflow, and no caller should have to handle that.
#[inline(always)]
fn finite(logit: f32) -> f32 {
    if logit.is_nan() { 0.0 } else { logit.clamp(-MAX_LOGIT, MAX_LOGIT) }
}
