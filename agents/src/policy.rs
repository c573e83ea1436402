//! `policy`: the network's favourite move, without search.

use std::cell::Cell;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use peace_env::{Agent, AgentError, Decision, Move, Position, Rng};
use peace_models::{Evaluations, Evaluator, EvaluatorError, Model, MoveLogit};

use crate::adapt::{adapted, promise};
use crate::answers;

/// A reading with more [`promise`] than this is trusted only by half. Rivals who look so weak invite
/// a gamble, which is lost if they are misread or change their ways.
const TOO_PROMISING: f32 = 0.65;

/// Plays the move that the network's policy likes best.
#[derive(Clone, Debug)]
pub struct Policy {
    evaluator: Arc<dyn Evaluator>,
    adapts: bool,
    least_promise: f32,
}

impl Policy {
    /// Plays with `model`.
    pub fn new(model: Arc<Model>) -> Self {
        Self::with_evaluator(model)
    }

    /// Plays with any network.
    pub fn with_evaluator(evaluator: Arc<dyn Evaluator>) -> Self {
        Self { evaluator, adapts: true, least_promise: f32::NEG_INFINITY }
    }

    /// Sets whether it reads its rivals' styles from the game so far, if its network can. By default
    /// it does.
    pub fn with_adaptation(self, adapts: bool) -> Self {
        Self { adapts, ..self }
    }

    /// Ignores a reading with less [`promise`] than this.
    pub(crate) fn with_least_promise(self, least_promise: f32) -> Self {
        Self { least_promise, ..self }
    }

    /// The share of the way that its logits go from the plain ones to those with styles.
    fn trust(&self, promise: f32) -> f32 {
        if promise < self.least_promise {
            0.0
        } else if promise > TOO_PROMISING {
            0.5
        } else {
            1.0
        }
    }
}

// A panic leaves nothing of its own half done.
impl UnwindSafe for Policy {}
impl RefUnwindSafe for Policy {}

/// Lends `read` the evaluations of `positions`, in this thread's buffers.
pub(crate) fn evaluate<T>(
    evaluator: &dyn Evaluator,
    positions: &[&Position],
    read: impl FnOnce(&Evaluations) -> T,
) -> Result<T, EvaluatorError> {
    thread_local!(static EVALUATIONS: Cell<Evaluations> = Cell::default());
    let mut evaluations = EVALUATIONS.take();
    let answer = evaluations.fill(evaluator, positions).map(|()| read(&evaluations));
    EVALUATIONS.set(evaluations);
    answer
}

pub(crate) fn favourite<'a>(moves: impl IntoIterator<Item = &'a MoveLogit>) -> Option<Move> {
    moves.into_iter().max_by(|a, b| a.logit.total_cmp(&b.logit)).map(|best| best.mv)
}

impl Agent for Policy {
    fn name(&self) -> String {
        "policy".into()
    }

    fn model_hash(&self) -> Option<String> {
        self.evaluator.model_hash()
    }

    fn uses_history(&self) -> bool {
        self.adapts && self.evaluator.reads_styles()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.decide(&mut Decision::new(position, rng))
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        let (evaluator, positions) = (&*self.evaluator, &[decision.position]);
        let adapted = if self.adapts { adapted(evaluator, decision)? } else { None };
        let best = match adapted {
            Some(adapted) => {
                let outlook =
                    |found: &Evaluations| found.win_chances(0)[decision.position.turn().index()];
                let (mut moves, unread) = evaluate(evaluator, positions, |found| {
                    (found.moves(0).to_vec(), outlook(found))
                })?;
                evaluate(&*adapted, positions, |found| {
                    let trust = self.trust(promise(unread, outlook(found)));
                    for (choice, read) in moves.iter_mut().zip(found.moves(0)) {
                        choice.logit += trust * (read.logit - choice.logit);
                    }
                    favourite(&moves)
                })
            }
            None => evaluate(evaluator, positions, |found| favourite(found.moves(0))),
        };
        best?.ok_or_else(crate::no_move)
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        if self.uses_history() {
            return decisions.iter_mut().map(|decision| self.decide(decision)).collect();
        }
        let positions: Vec<_> = decisions.iter().map(|decision| decision.position).collect();
        let best = evaluate(&*self.evaluator, &positions, |found| {
            (0..found.len()).map(|index| favourite(found.moves(index))).collect()
        });
        answers(best, decisions.len())
    }
}
