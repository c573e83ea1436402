//! The routes that start, list, play, download and upload games.

use std::cmp::Reverse;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use peace_env::{Game, Move, Position, ReadError, Record, RecordReader, Rng, Rules};
use serde::Deserialize;
use serde_json::{Value, json};

use super::App;
use super::error::{ApiError, ApiResult, Body};
use super::table::{MAX_PLAYERS, Occupant, Table, check_size};
use super::view::{GameView, Summary};
use crate::options::seed_or_random;

const MAX_UPLOAD_MIB: usize = 8;
/// Turns times seats, which is what a replay's memory grows with.
const MAX_RECORD_SIZE: usize = 500_000;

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

async fn options(State(app): State<Arc<App>>) -> Json<Value> {
    Json(json!({ "bots": app.bots, "rules": app.default_rules, "max_players": MAX_PLAYERS }))
}

async fn list(State(app): State<Arc<App>>) -> ApiResult<Json<Value>> {
    app.work(|app| {
        let (mut games, mut unreadable) = (Vec::new(), Vec::new());
        for id in app.store.ids()? {
            match app.store.load(&id) {
                Ok(table) => games.push(Summary::new(id, &table)),
                Err(error) => unreadable.push(json!({ "id": id, "error": error.to_string() })),
            }
        }
        games.sort_by_key(|game| Reverse(game.updated));
        Ok(Json(json!({ "games": games, "unreadable": unreadable })))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewGame {
    seats: Vec<Occupant>,
    start: Start,
    /// Text, because JavaScript rounds large numbers.
    seed: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Start {
    Deal(Rules),
    Position(Box<Position>),
    /// After the first `turns` turns of another game.
    Game {
        id: String,
        turns: usize,
    },
}

async fn create(State(app): State<Arc<App>>, Body(new): Body<NewGame>) -> ApiResult<Json<Value>> {
    app.work(|app| {
        for bot in new.seats.iter().filter_map(|seat| seat.bot.as_ref()) {
            app.bots.get(bot)?;
        }
        let given = new.seed.map(|text| text.trim().parse()).transpose().map_err(|_| {
            ApiError::invalid(format_args!("a seed is a whole number from 0 to {}", u64::MAX))
        })?;
        let seed = seed_or_random(given.or(app.default_seed));
        let cards = Rng::for_cards(seed, 0);
        let (record, game) = match new.start {
            Start::Deal(rules) => (None, Game::new(rules, cards)),
            Start::Position(position) => (None, Game::from_position(*position, cards)),
            Start::Game { id, turns } => {
                let (record, position) = app.store.load(&id)?.first_turns(turns)?;
                if position.is_over() {
                    return Err(ApiError::invalid("the game is over by then"));
                }
                (Some(record), Game::from_position(position, cards))
            }
        };
        let record = record.unwrap_or_else(|| Record::new(game.position(), Vec::new()));
        check_size(record.rules)?;
        let id = app.store.create(&Table::new(new.seats, seed, record, game)?)?;
        Ok(Json(json!({ "id": id })))
    })
    .await
}

async fn show(State(app): State<Arc<App>>, Path(id): Path<String>) -> ApiResult<Json<GameView>> {
    app.work(move |app| GameView::new(id.clone(), &app.store.load(&id)?, 0).map(Json)).await
}

async fn delete(State(app): State<Arc<App>>, Path(id): Path<String>) -> ApiResult<Json<Value>> {
    app.work(move |app| app.store.delete(&id).map(|()| Json(json!({})))).await
}

/// Changes a game, and tells the page the turns that are new to it.
fn change(
    app: &App,
    id: String,
    revision: u64,
    how: impl FnOnce(&mut Table) -> ApiResult<()>,
) -> ApiResult<Json<GameView>> {
    let mut known = 0;
    let table = app.store.update(&id, revision, |table| {
        known = table.record.turns.len();
        how(table)
    })?;
    GameView::new(id, &table, known).map(Json)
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
    app.work(move |app| change(app, id, revision, |table| table.play(mv))).await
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
    app.think(move |app| change(app, id, revision, |table| table.advance(&app.bots, all))).await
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
    app.work(move |app| change(app, id, revision, Table::take_back)).await
}

async fn download(State(app): State<Arc<App>>, Path(id): Path<String>) -> impl IntoResponse {
    app.work(move |app| {
        let line =
            serde_json::to_string(&app.store.load(&id)?.record).map_err(ApiError::internal)?;
        let headers = [
            (CONTENT_TYPE, "application/jsonl; charset=utf-8".into()),
            (CONTENT_DISPOSITION, format!("attachment; filename=\"peace-{id}.jsonl\"")),
        ];
        Ok((headers, line + "\n"))
    })
    .await
}

#[derive(Deserialize)]
struct Upload {
    /// Counts from 1.
    game: Option<usize>,
}

/// Stores one game of a record file. If there are several and none is chosen, it only counts them.
async fn upload(
    State(app): State<Arc<App>>,
    Query(Upload { game }): Query<Upload>,
    file: Result<Bytes, BytesRejection>,
) -> ApiResult<Json<Value>> {
    let file = file.map_err(|refusal| {
        ApiError::new(
            refusal.status(),
            format_args!("a file can have {MAX_UPLOAD_MIB} MiB at most"),
        )
    })?;
    app.think(move |app| {
        let (mut records, mut warning) = (Vec::new(), None);
        for read in RecordReader::new(&file[..]) {
            match read {
                Ok(record) => records.push(record),
                Err(cut @ ReadError::CutOff { .. }) if !records.is_empty() => {
                    warning = Some(cut.to_string());
                }
                Err(cause) => return Err(ApiError::invalid(cause)),
            }
        }
        let games = records.len();
        if game.is_none() && games > 1 {
            return Ok(Json(json!({ "id": null, "games": games, "warning": warning })));
        }
        let number = game.unwrap_or(1);
        let (line, record) = records
            .into_iter()
            .nth(number.wrapping_sub(1))
            .ok_or_else(|| ApiError::invalid(format_args!("the file has no game {number}")))?;
        let table = seat_record(app, record)
            .map_err(|cause| ApiError::invalid(format_args!("line {line}: {cause}")))?;
        Ok(Json(json!({ "id": app.store.create(&table)?, "games": games, "warning": warning })))
    })
    .await
}

/// Players whose names are those of bots on offer are those bots; the others are people.
fn seat_record(app: &App, mut record: Record) -> ApiResult<Table> {
    let most = MAX_RECORD_SIZE / record.rules.players().max(MAX_PLAYERS);
    if record.turns.len() > most {
        return Err(ApiError::invalid(format_args!("it has over {most} turns; use peace review")));
    }
    let end = record.replay().map_err(ApiError::invalid)?.end;
    record.places = end.places().map(|played| Record::score(&played, &record.forfeits));
    let occupant = |index: usize| {
        let name = record.players.get(index).cloned().unwrap_or_default();
        Occupant { bot: app.bots.get(&name).is_ok().then(|| name.clone()), name }
    };
    let seats = (0..record.rules.players()).map(occupant).collect();
    let seed = seed_or_random(None);
    Table::new(seats, seed, record, Game::from_position(end, Rng::for_cards(seed, 0)))
}
