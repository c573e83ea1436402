//! The training loop.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use crate::curves;
use crate::evaluation::{self, Agents};
use crate::folder::{CONFIG, CURVES, Folder};
use crate::metrics::{self, Metrics, Scalars};
use crate::progress::Progress;
use crate::state::{Snapshot, State};
use crate::stop::Stop;
use crate::update::update;
use crate::workers::Workers;

/// Trains until the budget is spent or a stop is requested, and saves.
///
/// After an error the state may be half changed, so it is not saved.
pub(crate) fn run(
    state: &mut State,
    agents: &Agents,
    mut workers: Option<Workers>,
    folder: &Folder,
    stop: &Stop,
) -> Result<()> {
    folder.write(CONFIG, state.config.to_string().as_bytes())?;
    folder.save(state)?;
    let mut metrics = Metrics::open(folder, state)?;
    let progress = Progress::new();
    let (started, seconds_before) = (Instant::now(), state.done.seconds);
    let (mut saved, mut evaluation_seconds) = (Instant::now(), 0.0);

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
            let evaluated = evaluate(state, agents, &mut scalars);
            if evaluated.is_err() && stop.is_requested() {
                break;
            }
            evaluated?;
            evaluation_seconds = started.elapsed().as_secs_f64();
            state.times.evaluating += evaluation_seconds;
            scalars
        } else {
            let Some(scalars) = update(state, &agents.league, workers.as_mut(), &stop.flag)? else {
                break;
            };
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

    metrics.sync()?;
    folder.save(state)?;
    folder.write(CURVES, curves::draw(metrics::read(folder.root()))?.as_bytes())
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
