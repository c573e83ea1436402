//! The training loop.
//!
//! With `overlap` it learns from one update's games while it plays the next. The order of the work
//! is fixed, so a seed still determines the run. Games that have been played but not yet learned
//! from stay in the checkpoint.
//!
//! When its minutes are over, a run gets 5% more (at least ten seconds) to finish its last update
//! and evaluate the model. If that is not enough, it keeps the gradient steps that it has taken,
//! and `--resume` with no budget finishes the evaluation.
//!
//! `deterministic` leaves the training time out of the model, adds nothing to `checkpoints/` at the
//! end of a budget, and refuses a GPU and opponents with `ms=`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::curves;
use crate::evaluation::{self, Agents};
use crate::folder::{CONFIG, CURVES, Folder};
use crate::metrics::{self, Metrics};
use crate::progress::Progress;
use crate::state::{Scalars, Snapshot, State};
use crate::stop::{Cause, Stop};
use crate::update::update;
use crate::workers::Workers;

/// Past its minutes, a run may go on for this share of them to finish its last update and matches.
const OVERTIME_SHARE: f64 = 0.05;
const LEAST_OVERTIME_SECONDS: f64 = 10.0;

/// Trains until the budget is spent or a stop is requested, and saves.
pub(crate) fn run(
    state: &mut State,
    agents: &Agents,
    workers: &mut Option<Workers>,
    folder: &Folder,
    stop: &Stop,
) -> Result<()> {
    folder.write(CONFIG, state.config.to_string().as_bytes())?;
    folder.save(state)?;
    let mut metrics = Metrics::open(folder, state)?;
    let progress = Progress::new();
    let (started, seconds_before) = (Instant::now(), state.done.seconds);
    let (mut saved, mut evaluation_seconds) = (Instant::now(), 0.0);
    if let Some(left) = state.seconds_left().filter(|_| state.spent() < 1.0) {
        let overtime = LEAST_OVERTIME_SECONDS.max(OVERTIME_SHARE * left);
        stop.after(Duration::from_secs_f64(left + overtime))?;
    }

    while (state.spent() < 1.0 || state.unlogged.is_some()) && !stop.is_requested() {
        // Saving before a long evaluation keeps the checkpoint fresh.
        let ahead = if state.unlogged.is_some() { evaluation_seconds } else { 0.0 };
        if saved.elapsed().as_secs_f64() + ahead >= state.config.checkpoints.seconds.0 {
            saved = Instant::now();
            metrics.sync()?;
            folder.save(state)?;
            state.times.saving += saved.elapsed().as_secs_f64();
        }
        let scalars = if let Some(mut scalars) = state.unlogged.clone() {
            let started = Instant::now();
            let Some(()) = stop.allow(evaluate(state, agents, &mut scalars))? else { break };
            evaluation_seconds = started.elapsed().as_secs_f64();
            state.times.evaluating += evaluation_seconds;
            scalars
        } else {
            let updated = update(state, &agents.league, workers.as_mut(), stop);
            let Some(scalars) = stop.allow(updated)? else { break };
            state.done.seconds = seconds_before + started.elapsed().as_secs_f64();
            if evaluation::is_due(state) || state.spent() >= 1.0 {
                state.unlogged = Some(scalars);
                continue;
            }
            scalars
        };
        metrics.log(state, scalars.clone())?;
        progress.show(state, &scalars);
    }

    if stop.cause() == Some(Cause::TimeLimit) {
        if state.spent() < 1.0 {
            state.done.seconds = seconds_before + started.elapsed().as_secs_f64();
        }
        end_without_evaluation(state, &mut metrics)?;
    }
    metrics.sync()?;
    folder.save(state)?;
    folder.write(CURVES, curves::draw(metrics::read(folder.root()))?.as_bytes())
}

fn end_without_evaluation(state: &mut State, metrics: &mut Metrics) -> Result<()> {
    // Left for later, it could use up the next budget too. A deterministic run must not skip it.
    if let Some(scalars) = state.unlogged.take_if(|_| !state.config.deterministic) {
        metrics.log(state, scalars)?;
    }
    // Anything that was learned beats the random weights of the start.
    if state.past.is_empty() && state.config.init.is_none() {
        let model = Arc::new(state.model()?);
        state.closing_best = Some(Snapshot { update: state.done.updates, model });
    }
    Ok(())
}

/// An evaluation that fails or is stopped leaves the state as it was.
fn evaluate(state: &mut State, agents: &Agents, scalars: &mut Scalars) -> Result<()> {
    let newest = Snapshot { update: state.done.updates, model: Arc::new(state.model()?) };
    let winner = agents.judge(state, &newest.model, scalars)?.then(|| newest.clone());
    (state.unlogged, state.closing_best) = (None, None);
    if state.config.deterministic && !evaluation::is_due(state) {
        state.closing_best = winner;
        return Ok(());
    }
    evaluation::remember(&mut state.past, newest, state.config.checkpoints.kept.get());
    if let Some(winner) = winner {
        state.best = winner;
    }
    Ok(())
}
