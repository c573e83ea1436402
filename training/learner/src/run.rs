//! The training loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;
use peace_models::Model;

use crate::curves;
use crate::evaluation::{self, Agents};
use crate::folder::{BEST, CURVES, Folder};
use crate::metrics::{self, Metrics, Scalars};
use crate::progress::Progress;
use crate::state::{Snapshot, State};
use crate::update::update;

/// Trains until the budget is spent or `stop` is set, saves, and returns the best model.
///
/// After an error the state may be half changed, so it is not saved.
pub(crate) fn run(
    state: &mut State,
    agents: &Agents,
    folder: &Folder,
    stop: &AtomicBool,
) -> Result<Arc<Model>> {
    folder.save(state)?;
    let mut metrics = Metrics::open(folder, state)?;
    let progress = Progress::new();
    let (started, seconds_before) = (Instant::now(), state.done.seconds);
    let seconds = || seconds_before + started.elapsed().as_secs_f64();
    let (mut saved, mut best) = (Instant::now(), state.best.model.clone());

    while state.spent() < 1.0 && !stop.load(Ordering::Relaxed) {
        let Some(mut scalars) = update(state, &agents.league, stop)? else { break };
        state.done.seconds = seconds();
        if evaluation::is_due(state) || state.spent() >= 1.0 {
            best = evaluate(state, agents, &mut scalars)?;
        }
        metrics.log(state, scalars.clone())?;
        progress.show(state, &scalars);
        if saved.elapsed().as_secs_f64() >= state.config.checkpoints.seconds.0 {
            saved = Instant::now();
            metrics.sync()?;
            folder.save(state)?;
            state.times.saving += saved.elapsed().as_secs_f64();
        }
    }

    metrics.sync()?;
    folder.save(state)?;
    folder.write(BEST, best.as_bytes())?;
    folder.write(CURVES, curves::draw(metrics::read(folder.root()))?.as_bytes())?;
    Ok(best)
}

/// Returns the best model so far.
fn evaluate(state: &mut State, agents: &Agents, scalars: &mut Scalars) -> Result<Arc<Model>> {
    let started = Instant::now();
    let newest = Snapshot { update: state.done.updates, model: Arc::new(state.model()?) };
    let is_best = agents.judge(state, &newest.model, scalars)?;
    let best = if is_best { newest.clone() } else { state.best.clone() };
    let is_due = evaluation::is_due(state);
    if is_due {
        evaluation::remember(&mut state.past, newest, state.config.checkpoints.kept.get());
    }
    // An unbroken run would not have had the evaluation at the end of a budget.
    if is_due || !state.config.deterministic {
        state.best = best.clone();
    }
    state.times.evaluating += started.elapsed().as_secs_f64();
    Ok(best.model)
}
