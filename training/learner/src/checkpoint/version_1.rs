//! `peace-checkpoint/1`, whose state is in postcard and so has no field names.
//!
//! These are frozen copies of the types that wrote it. Their order reads that format and their
//! names write the next, so neither may change.

use std::collections::BTreeMap;

use anyhow::Result;
use peace_models::Model;
use peace_selfplay::bulk;
use serde::{Deserialize, Serialize};

/// The same state as `peace-checkpoint/2` holds it.
pub(super) fn migrate(payload: &[u8]) -> Result<Vec<u8>> {
    let mut state: State = postcard::from_bytes(payload)?;
    // This format had two versions of the inputs, which only the number of weights tells apart.
    let shape = Model::from_bytes(state.best.model)?.shape();
    state.input_version = if shape.upgrade(1, &state.optimiser.weights).is_ok() { 1 } else { 2 };
    Ok(rmp_serde::to_vec_named(&state)?)
}

#[derive(Serialize, Deserialize)]
struct State<'a> {
    config: &'a str,
    #[serde(skip_deserializing)]
    input_version: u32,
    origin: &'a str,
    done: Amount,
    budget_start: Amount,
    times: Times,
    optimiser: Optimiser,
    replay: Replay,
    past: Vec<Snapshot<'a>>,
    best: Snapshot<'a>,
    closing_best: Option<Snapshot<'a>>,
    unlogged: Option<BTreeMap<String, f64>>,
    calibration: Calibration,
}

#[derive(Serialize, Deserialize)]
struct Amount {
    updates: u64,
    games: u64,
    seconds: f64,
}

#[derive(Serialize, Deserialize)]
struct Times {
    playing: f64,
    learning: f64,
    evaluating: f64,
    saving: f64,
}

#[derive(Serialize, Deserialize)]
struct Optimiser {
    steps: u64,
    #[serde(serialize_with = "bulk::serialize")]
    weights: Vec<f32>,
    #[serde(serialize_with = "bulk::serialize")]
    averaged: Vec<f32>,
    #[serde(serialize_with = "bulk::serialize")]
    mean: Vec<f32>,
    #[serde(serialize_with = "bulk::serialize")]
    square: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Replay {
    episodes: Vec<(u64, Episode)>,
    positions_ever: u64,
}

#[derive(Serialize, Deserialize)]
struct Episode {
    rules: Rules,
    deal: u64,
    #[serde(serialize_with = "bulk::serialize")]
    steps: Vec<u16>,
    #[serde(serialize_with = "bulk::serialize")]
    win_chances: Vec<u16>,
    #[serde(serialize_with = "bulk::serialize")]
    policies: Vec<u16>,
    #[serde(serialize_with = "bulk::serialize")]
    policy_lengths: Vec<u16>,
}

#[derive(Serialize, Deserialize)]
struct Rules {
    players: u64,
    decks: Option<u64>,
    reinforcement_decks: u64,
    blind_attacks: bool,
}

#[derive(Serialize, Deserialize)]
struct Snapshot<'a> {
    update: u64,
    #[serde(with = "serde_bytes")]
    model: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct Calibration {
    gaps: [f64; 10],
    predictions: f64,
}
