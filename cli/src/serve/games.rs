//! The routes that start, list, play, download and upload games.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use peace_env::Move;
use peace_host::{Text, note};
use peace_table::TableError;
use peace_table::page::{BrowserGame, GameView, Library, NewGame, Options, Upload};
use serde::Deserialize;
use serde_json::{Value, json};

use super::App;
use super::error::{ApiError, ApiResult, Body};
use crate::options::seed_or_random;

const MAX_UPLOAD_MIB: usize = 8;
/// A request for bots' moves starts no further move after this long.
const THINKING_TIME: Duration = Duration::from_millis(500);

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/options", get(options))
        .route("/games", get(list).post(create))
        .route("/games/{id}", get(show).delete(delete))
        .route("/games/{id}/move", post(play))
        .route("/games/{id}/advance", post(advance))
        .route("/games/{id}/take-back", post(take_back))
        .route("/games/{id}/record", get(download))
        .route("/records", post(upload).layer(DefaultBodyLimit::max(MAX_UPLOAD_MIB << 20)))
}

async fn options(State(app): State<Arc<App>>) -> Json<Options> {
    Json(app.bots.options(app.default_rules))
}

async fn list(State(app): State<Arc<App>>) -> ApiResult<Json<Library>> {
    app.work(|app| {
        let mut library = Library::default();
        app.store.ids()?.iter().for_each(|id| library.add(id.clone(), app.store.load(id)));
        Ok(Json(library))
    })
    .await
}

async fn create(State(app): State<Arc<App>>, Body(new): Body<NewGame>) -> ApiResult<Json<Value>> {
    app.work(|app| {
        let load = |id: &str| app.store.load(id).map(|game| game.session);
        let session = new.start(&app.bots, seed_or_random(app.default_seed), load)?;
        Ok(Json(json!({ "id": app.store.create(session)? })))
    })
    .await
}

async fn show(State(app): State<Arc<App>>, Path(id): Path<String>) -> ApiResult<Json<GameView>> {
    app.work(move |app| Ok(Json(app.store.load(&id)?.view(id, 0)?))).await
}

async fn delete(State(app): State<Arc<App>>, Path(id): Path<String>) -> ApiResult<Json<Value>> {
    app.work(move |app| app.store.delete(&id).map(|()| Json(json!({})))).await
}

/// Changes a game, and tells the page the turns that are new to it.
fn change(
    app: &App,
    id: String,
    revision: u64,
    how: impl FnOnce(&mut BrowserGame) -> Result<(), TableError>,
) -> ApiResult<Json<GameView>> {
    let mut known = 0;
    let game = app.store.update(&id, revision, |game| {
        known = game.session.record().turns.len();
        how(game)
    })?;
    Ok(Json(game.view(id, known)?))
}

#[derive(Deserialize)]
struct Play {
    revision: u64,
    #[serde(rename = "move")]
    mv: Move,
}

async fn play(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Body(Play { revision, mv }): Body<Play>,
) -> ApiResult<Json<GameView>> {
    app.work(move |app| change(app, id, revision, |game| game.session.play(mv).map(drop))).await
}

#[derive(Deserialize)]
struct Advance {
    revision: u64,
    #[serde(default)]
    all: bool,
}

async fn advance(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Body(Advance { revision, all }): Body<Advance>,
) -> ApiResult<Json<GameView>> {
    app.think(move |app, interrupt| {
        let started = Instant::now();
        let go_on = || all && started.elapsed() < THINKING_TIME;
        change(app, id, revision, |game| {
            for played in game.advance(&app.bots, go_on, interrupt)? {
                if let Some(fault) = played.forfeit {
                    note(format!(
                        "warning: {}: {fault}",
                        game.session.narrator().forfeit(played.seat)
                    ));
                }
            }
            Ok(())
        })
    })
    .await
}

#[derive(Deserialize)]
struct TakeBack {
    revision: u64,
}

async fn take_back(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Body(TakeBack { revision }): Body<TakeBack>,
) -> ApiResult<Json<GameView>> {
    app.work(move |app| change(app, id, revision, |game| game.session.take_back())).await
}

async fn download(State(app): State<Arc<App>>, Path(id): Path<String>) -> impl IntoResponse {
    app.work(move |app| {
        let line = serde_json::to_string(app.store.load(&id)?.session.record())
            .map_err(ApiError::internal)?;
        let headers = [
            (CONTENT_TYPE, "application/jsonl; charset=utf-8".into()),
            (CONTENT_DISPOSITION, format!("attachment; filename=\"peace-{id}.jsonl\"")),
        ];
        Ok((headers, line + "\n"))
    })
    .await
}

#[derive(Deserialize)]
struct Choice {
    /// Counts from 1.
    game: Option<usize>,
    /// The file's name, which says whether it is packed.
    #[serde(default)]
    name: String,
}

async fn upload(
    State(app): State<Arc<App>>,
    Query(Choice { game, name }): Query<Choice>,
    file: Result<Bytes, BytesRejection>,
) -> ApiResult<Json<Upload>> {
    let too_large = |status| {
        ApiError::new(status, format_args!("a file can have {MAX_UPLOAD_MIB} MiB at most"))
    };
    let file = file.map_err(|refusal| too_large(refusal.status()))?;
    app.think(move |app, _| {
        let (limit, mut text) = ((MAX_UPLOAD_MIB as u64) << 20, Vec::new());
        let unpacked = Text::of_file(name.as_ref(), Cursor::new(file))
            .and_then(|file| file.take(limit + 1).read_to_end(&mut text));
        if unpacked.map_err(ApiError::invalid)? as u64 > limit {
            return Err(too_large(StatusCode::PAYLOAD_TOO_LARGE));
        }
        let keep = |session| app.store.create(session);
        Upload::open(&text[..], game, &app.bots, seed_or_random(None), keep).map(Json)
    })
    .await
}
