//! The routes of the coach, the review and the position editor.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use peace_agents::Budget;
use peace_arena::{Cancel, Reviewer};
use peace_env::Rng;
use peace_models::Model;
use serde_json::{Value, json};

use super::App;
use super::error::{ApiError, ApiResult, Body};
use super::table::Table;
use super::view::GameView;
use crate::coach;
use crate::narration::Narrator;
use crate::review::DEFAULT_SIMS;
use crate::sketch::{Estimate, Sketch};

/// The live chances are asked for after every turn.
const GLANCE: Budget = Budget::Sims(400);
const ADVICE: Budget = Budget::Sims(10_000);
/// Simulations times turns times seats. Only a very long game gets fewer than in the terminal.
const REVIEW_WORK: usize = 8_000_000;
const REVIEW_TIME: Duration = Duration::from_secs(120);

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/games/{id}/outlook", get(outlook))
        .route("/games/{id}/hint", get(hint))
        .route("/games/{id}/review", get(review))
        .route("/analysis", post(analysis))
}

/// The stream is fixed, so that asking twice gives the same answer.
fn weigh(table: &Table, budget: Budget) -> Estimate {
    Estimate::of(table.position().clone(), &Model::shipped(), budget, &mut Rng::new(0))
}

async fn outlook(State(app): State<Arc<App>>, Path(id): Path<String>) -> ApiResult<Json<Value>> {
    app.think(move |app| {
        let table = app.store.load(&id)?;
        Ok(Json(json!({
            "revision": table.revision,
            "win_chances": weigh(&table, GLANCE).win_chances,
            "cards": coach::count_cards(table.position()),
        })))
    })
    .await
}

async fn hint(State(app): State<Arc<App>>, Path(id): Path<String>) -> ApiResult<Json<Value>> {
    app.think(move |app| {
        let table = app.store.load(&id)?;
        let estimate = weigh(&table, ADVICE);
        let hint = coach::hint(&estimate.position, &table.narrator(), &estimate.moves);
        Ok(Json(json!({ "revision": table.revision, "win_chances": estimate.win_chances, "hint": hint })))
    })
    .await
}

/// Stops a review when its request ends, be it by the time limit or by a closed page.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

async fn review(State(app): State<Arc<App>>, Path(id): Path<String>) -> ApiResult<Json<Value>> {
    let cancel = CancelOnDrop(Cancel::default());
    let reviewer = Reviewer::new(Model::shipped()).with_cancel(cancel.0.clone());
    let reviewing = app.think(move |app| {
        let table = app.store.load(&id)?;
        let size = table.record.turns.len() * table.seats.len();
        let sims = (REVIEW_WORK / size.max(1)).clamp(1, DEFAULT_SIMS as usize);
        let reviewer = reviewer.with_budget(Budget::Sims(sims as u32));
        let review = reviewer.review(&table.record).map_err(ApiError::invalid)?;
        let (replay, narrator) = (table.replay()?, table.narrator());
        let actions = replay.turns.iter().zip(&review.turns).map(|(turn, verdict)| {
            let describe = |mv| narrator.describe(&turn.before, mv);
            let reason = (verdict.best != turn.mv)
                .then(|| coach::explain(&turn.before, &table.adviser(verdict.seat), verdict.best));
            json!({ "played": describe(turn.mv), "best": describe(verdict.best), "reason": reason })
        });
        let actions: Vec<_> = actions.collect();
        let game = GameView::new(id, &table, 0)?;
        Ok(Json(json!({ "game": game, "review": review, "actions": actions })))
    });
    tokio::time::timeout(REVIEW_TIME, reviewing).await.map_err(|_| {
        ApiError::invalid("this game takes too long to review here; use peace review on its record")
    })?
}

async fn analysis(
    State(app): State<Arc<App>>,
    Body(sketch): Body<Sketch>,
) -> ApiResult<Json<Value>> {
    app.think(move |_| {
        let estimate = sketch
            .analyze(&Model::shipped(), ADVICE, &mut Rng::new(0))
            .map_err(ApiError::invalid)?;
        let narrator = Narrator::new(&[], None);
        let moves = estimate.moves.iter().map(|&(mv, chance)| {
            let action = narrator.describe(&estimate.position, mv);
            json!({ "move": mv, "action": action, "win_probability": chance })
        });
        // A hint's reason could name cards that were only made up to fill the piles.
        let is_complete = estimate.samples == 1;
        let hint = coach::hint(&estimate.position, &narrator, &estimate.moves);
        Ok(Json(json!({
            "hint": hint.filter(|_| is_complete),
            "moves": moves.collect::<Vec<_>>(),
            "win_chances": estimate.win_chances,
            "exact": estimate.exact,
            "position": estimate.position,
        })))
    })
    .await
}
