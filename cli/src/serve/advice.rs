//! The routes of the coach, the review and the position editor.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use peace_arena::{Cancel, Reviewer};
use peace_models::Model;
use peace_table::sketch::Sketch;
use peace_table::{page, review};

use super::App;
use super::error::{ApiError, Body};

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

async fn analysis(State(app): State<Arc<App>>, Body(sketch): Body<Sketch>) -> impl IntoResponse {
    app.think(move |_, interrupt| {
        page::analyze(&sketch, &*Model::shipped(), interrupt).map(Json).map_err(ApiError::invalid)
    })
    .await
}
