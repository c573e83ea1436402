//! `search`: the agent.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use peace_env::{Agent, AgentError, Decision, Move, Position, Rng};
use peace_models::{Evaluator, Model};

use super::batch::search_each;
use super::opponents::OpponentModel;
use super::settings::Settings;
use crate::adapt::adapted;
use crate::{Budget, answers};

/// Searches moves and cards, with an evaluator's policy as a guide and its values at the leaves.
#[derive(Clone, Debug)]
pub struct Search {
    evaluator: Arc<dyn Evaluator>,
    budget: Budget,
    adapts: bool,
    /// How it expects rivals whose styles it has read to move.
    opponent_model: OpponentModel,
}

impl Search {
    /// Spends `budget` on each move that offers a choice.
    pub fn new(model: Arc<Model>, budget: Budget) -> Self {
        Self::with_evaluator(model, budget)
    }

    /// Like [`Search::new`], with any network. A batch of decisions is searched side by side.
    pub fn with_evaluator(evaluator: Arc<dyn Evaluator>, budget: Budget) -> Self {
        Self { evaluator, budget, adapts: true, opponent_model: OpponentModel::AS_PREDICTED }
    }

    /// Sets whether it reads its rivals' styles from the game so far, if its network can. By default
    /// it does.
    pub fn with_adaptation(self, adapts: bool) -> Self {
        Self { adapts, ..self }
    }

    pub(crate) fn with_opponent_model(self, opponent_model: OpponentModel) -> Self {
        Self { opponent_model, ..self }
    }
}

fn moves(
    evaluator: &dyn Evaluator,
    settings: Settings,
    decisions: &mut [Decision<'_>],
) -> Result<Vec<Option<Move>>, AgentError> {
    let (mut forced, mut chosen) = (Vec::new(), vec![None; decisions.len()]);
    let settings = |index, position: &Position| {
        let (mut classes, mut last) = (0, None);
        position.for_each_class(|_, mv| (classes, last) = (classes + 1, Some(mv)));
        forced.extend((classes == 1).then_some((index, last)));
        (classes > 1).then_some(settings)
    };
    search_each(evaluator, decisions, settings, |index, search| {
        chosen[index] = search.chosen().and_then(|best| Some(search.moves().nth(best)?.0));
    })?;
    forced.into_iter().for_each(|(index, mv)| chosen[index] = mv);
    Ok(chosen)
}

// A panic leaves nothing of its own half done.
impl UnwindSafe for Search {}
impl RefUnwindSafe for Search {}

impl Agent for Search {
    fn name(&self) -> String {
        format!("search:{}", self.budget)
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
        let settings = Settings::new(self.budget);
        let adapted = if self.adapts { adapted(&*self.evaluator, decision)? } else { None };
        let (evaluator, settings) = match &adapted {
            Some(adapted) => {
                (&**adapted, Settings { opponents: Some(self.opponent_model), ..settings })
            }
            None => (&*self.evaluator, settings),
        };
        moves(evaluator, settings, std::slice::from_mut(decision))?[0].ok_or_else(crate::no_move)
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        if self.uses_history() {
            return decisions.iter_mut().map(|decision| self.decide(decision)).collect();
        }
        answers(moves(&*self.evaluator, Settings::new(self.budget), decisions), decisions.len())
    }
}
