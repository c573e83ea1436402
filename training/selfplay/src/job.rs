//! What is asked of self-play, and how it can fail.

use std::borrow::Borrow;
use std::ops::Range;

use peace_env::{
    Agent, AgentError, Decision, Interrupt, Interrupted, Move, Position, Record, Reward, Rng,
};
use peace_models::{Evaluations, Evaluator, EvaluatorError, Model, Styles};

use crate::League;

/// A set of games to play.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    /// The network that learns.
    pub model: &'a Model,
    /// The reward to maximise. Its values are each seat's share of what is still to be paid.
    pub reward: Reward,
    /// The tables, and who sits at them.
    pub league: &'a League,
    /// The run's seed.
    pub seed: u64,
    /// The games' numbers within the run.
    pub games: Range<u64>,
    /// Ends the games, even in the middle of a search or an opponent's move.
    pub interrupt: Interrupt<'a>,
}

/// Why a [`Job`] gave no games.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum PlayError {
    #[error("the opponent {name} failed: {cause}")]
    Opponent { name: String, cause: AgentError },
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

/// A search on these values plays for the job's reward.
impl Evaluator for Job<'_> {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        self.evaluate_with(self.model, positions, out)
    }

    fn batch_size(&self) -> usize {
        self.model.batch_size()
    }

    fn reads_styles(&self) -> bool {
        self.model.reads_styles()
    }

    fn adapted(&self, styles: &Styles) -> Option<Box<dyn Evaluator + '_>> {
        Some(Box::new(Adapted(self, self.model.adapted(styles)?)))
    }
}

struct Adapted<'a>(&'a Job<'a>, Box<dyn Evaluator + 'a>);

impl Evaluator for Adapted<'_> {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        self.0.evaluate_with(&*self.1, positions, out)
    }

    fn batch_size(&self) -> usize {
        self.0.batch_size()
    }
}

impl Job<'_> {
    /// Like [`Model::evaluate`], with what each seat can expect to be paid as its value.
    pub(crate) fn evaluate(
        &self,
        positions: impl IntoIterator<Item = impl Borrow<Position>>,
        out: &mut Evaluations,
    ) {
        if self.reward == Reward::Win {
            return self.model.evaluate(positions, out);
        }
        let positions: Vec<_> = positions.into_iter().collect();
        self.model.evaluate(positions.iter().map(Borrow::<Position>::borrow), out);
        self.convert(&positions, 0, out);
    }

    fn evaluate_with(
        &self,
        model: &dyn Evaluator,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        let first = out.len();
        model.evaluate_batch(positions, out)?;
        self.convert(positions, first, out);
        Ok(())
    }

    fn convert(&self, positions: &[impl Borrow<Position>], first: usize, out: &mut Evaluations) {
        for (index, position) in (first..).zip(positions).filter(|_| self.reward != Reward::Win) {
            self.reward.shares_to_values(position.borrow(), out.win_chances_mut(index));
        }
    }

    /// What each seat has been paid, once the game is over.
    pub(crate) fn outcome(&self, end: &Position) -> Vec<f32> {
        let mut paid: Vec<_> = end.players().iter().map(|seat| seat.is_in().into()).collect();
        self.reward.shares_to_values(end, &mut paid);
        paid
    }

    /// The model's [values](Evaluations::values) in a duel or at the end, where each seat's chance
    /// to win is also its share of any other reward.
    pub(crate) fn values(&self, position: &Position, win_chances: &[f32]) -> Vec<f32> {
        let rewards = [Some(self.reward), self.model.reads_styles().then_some(Reward::Place)];
        let values = |reward: Reward| {
            let mut values = win_chances.to_vec();
            reward.shares_to_values(position, &mut values);
            values
        };
        rewards.into_iter().flatten().flat_map(values).collect()
    }

    /// An opponent's legal move. `record` is the game so far, if it is written down.
    pub(crate) fn ask(
        &self,
        agent: &dyn Agent,
        position: &Position,
        record: Option<&Record>,
        rng: &mut Rng,
    ) -> Result<Move, PlayError> {
        let legal = |mv| match position.check(mv) {
            Ok(()) => Ok(mv),
            Err(cause) => Err(format!("{mv} is illegal: {cause}").into()),
        };
        let decision = Decision::new(position, rng).with_history_for(agent, record);
        let answer = agent.decide(&mut decision.with_interrupt(self.interrupt)).and_then(legal);
        self.interrupt.check()?;
        answer.map_err(|cause| PlayError::Opponent { name: agent.name(), cause })
    }
}
