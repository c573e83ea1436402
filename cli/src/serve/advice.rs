//! The routes of the coach, the review and the position editor.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use peace_arena::{Cancel, Reviewer};
use peace_env::Rng;
use peace_models::Model;
use peace_table::narration::Narrator;
use peace_table::{coach, review};
use serde_json::{Value, json};

use super::App;
use super::error::{ApiError, ApiResult, Body};
use crate::sketch::Sketch;

const REVIEW_TIME: Duration = Duration::from_secs(120);

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/games/{id}/outlook", get(outlook))
        .route("/games/{id}/hint", get(hint))
        .route("/games/{id}/review", get(review))
        .route("/analysis", post(analysis))
}

async fn outlook(State(app): State<Arc<App>>, Path(id): Path<String>) -> impl IntoResponse {
    app.think(move |app, interrupt| {
        Ok(Json(app.store.load(&id)?.outlook(&*Model::shipped(), interrupt)?))
    })
    .await
}

async fn hint(State(app): State<Arc<App>>, Path(id): Path<String>) -> impl IntoResponse {
    app.think(move |app, interrupt| {
        Ok(Json(app.store.load(&id)?.advise(&*Model::shipped(), interrupt)?))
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

async fn review(State(app): State<Arc<App>>, Path(id): Path<String>) -> impl IntoResponse {
    let cancel = CancelOnDrop(Cancel::default());
    let reviewer = Reviewer::new(Model::shipped()).with_cancel(cancel.0.clone());
    let reviewing = app.think(move |app, _| {
        let game = app.store.load(&id)?;
        let record = game.session.record();
        let review = reviewer.with_budget(review::budget(record)).review(record);
        Ok(Json(game.review_view(id, review.map_err(ApiError::invalid)?)?))
    });
    tokio::time::timeout(REVIEW_TIME, reviewing).await.map_err(|_| {
        ApiError::invalid("this game takes too long to review here; use peace review on its record")
    })?
}

async fn analysis(
    State(app): State<Arc<App>>,
    Body(sketch): Body<Sketch>,
) -> ApiResult<Json<Value>> {
    app.think(move |_, _| {
        let estimate = sketch
            .analyze(&Model::shipped(), peace_agents::Budget::Sims(10_000), &mut Rng::new(0))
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
