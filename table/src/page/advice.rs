//! What the page is told by the coach, the review and the position editor.

use peace_agents::Budget;
use peace_arena::Review;
use peace_env::{Interrupt, ReplayedTurn, Rng};
use peace_models::Evaluator;
use serde::Serialize;
use serde_json::{Value, json};

use super::game::BrowserGame;
use super::view::GameView;
use crate::TableError;
use crate::coach::{self, Advice, Outlook};
use crate::narration::Narrator;
use crate::review::{LEAST_COSTS, LeastCosts};
use crate::sketch::{Sketch, SketchError};

const EDITOR: Budget = Budget::Sims(10_000);

/// An answer that holds for one state of a game.
#[derive(Clone, Debug, Serialize)]
pub struct AtRevision<T> {
    revision: u64,
    #[serde(flatten)]
    answer: T,
}

/// A game with its review.
#[derive(Clone, Debug, Serialize)]
pub struct ReviewView {
    game: GameView,
    review: Review,
    /// One for each turn.
    actions: Vec<Actions>,
    least_costs: LeastCosts,
}

#[derive(Clone, Debug, Serialize)]
struct Actions {
    played: String,
    best: String,
    /// For the best move, unless it was played.
    reason: Option<String>,
}

impl BrowserGame {
    /// See [`coach::outlook`].
    pub fn outlook(
        &self,
        adviser: &dyn Evaluator,
        interrupt: Interrupt,
    ) -> Result<AtRevision<Outlook>, TableError> {
        let answer = coach::outlook(self.session.position(), adviser, interrupt)?;
        Ok(AtRevision { revision: self.revision, answer })
    }

    /// See [`coach::advise`].
    pub fn advise(
        &self,
        adviser: &dyn Evaluator,
        interrupt: Interrupt,
    ) -> Result<AtRevision<Advice>, TableError> {
        let (position, narrator) = (self.session.position(), self.session.narrator());
        let answer = coach::advise(position, &narrator, adviser, interrupt)?;
        Ok(AtRevision { revision: self.revision, answer })
    }

    /// Puts `review`, which must be of this game's record, into words.
    pub fn review_view(&self, id: String, review: Review) -> Result<ReviewView, TableError> {
        let (replay, narrator) = (self.session.replay()?, self.session.narrator());
        let actions = |(ReplayedTurn { before, mv, .. }, best): (&ReplayedTurn, _)| Actions {
            played: narrator.describe(before, *mv),
            best: narrator.describe(before, best),
            reason: (best != *mv).then(|| coach::explain(before, &narrator, best)).flatten(),
        };
        let best = review.turns.iter().map(|turn| turn.best);
        let actions = replay.turns.iter().zip(best).map(actions).collect();
        Ok(ReviewView { game: self.view(id, 0)?, review, actions, least_costs: LEAST_COSTS })
    }
}

/// The answer to the position editor: an estimate, with its moves in words, a hint, and a position
/// to play on from.
pub fn analyze(
    sketch: &Sketch,
    adviser: &dyn Evaluator,
    interrupt: Interrupt,
) -> Result<Value, SketchError> {
    let estimate = sketch.analyze(adviser, EDITOR, &mut Rng::new(0), interrupt)?;
    let (mut answer, narrator) = (json!(estimate), Narrator::new(&[], None));
    for (row, &(mv, _)) in estimate.moves.iter().enumerate() {
        answer["moves"][row]["action"] = narrator.describe(&estimate.position, mv).into();
    }
    answer["hint"] = json!(estimate.hint(&narrator));
    answer["position"] = json!(estimate.position);
    Ok(answer)
}
