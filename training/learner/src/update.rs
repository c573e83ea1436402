//! One update: the algorithm plays games with the league, and learns from them.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use peace_agents::Policy;
use peace_env::{Agent, Interrupt};
use peace_selfplay::{Job, League};

use crate::algorithms::Update;
use crate::learner::{Learner, Totals};
use crate::state::{Scalars, State, Stream, stream};
use crate::stop::{Cause, Stop};
use crate::workers::Workers;

/// One update has too few games to judge calibration by, so earlier ones fade at this rate.
const CALIBRATION_KEPT: f64 = 0.98;

/// `agents` are those of the configuration's league. An update that fails leaves the state as it was.
pub(crate) fn update(
    state: &mut State,
    agents: &[Arc<dyn Agent>],
    mut workers: Option<&mut Workers>,
    stop: &Stop,
) -> Result<Scalars> {
    let is_requested = || stop.is_requested();
    let interrupt = Interrupt::when(&is_requested);
    let (config, optimiser, started) = (&state.config, &state.optimiser, Instant::now());
    let (algorithm, league) = (config.algorithm(), league(state, agents));
    let is_on_policy = algorithm.needs().is_on_policy;
    let model =
        &state.model_of(if is_on_policy { &optimiser.weights } else { &optimiser.averaged })?;
    if let Some(workers) = &mut workers {
        workers.past = state.past.iter().map(|snapshot| snapshot.model.clone()).collect();
    }
    let seed = stream(config, Stream::Games, &[]).seed();
    let games = state.done.games..state.done.games + state.next_games();
    let mut update = Update {
        number: state.done.updates,
        job: Job { model, reward: config.reward, league: &league, seed, games, interrupt },
        workers: workers.as_deref(),
        seed: Stream::Batches.seed(config),
        replay: state.replay.clone(),
        learner: Learner::new(
            model,
            optimiser.clone(),
            &config.optimiser,
            config.device.0,
            interrupt,
        ),
    };
    let stats = algorithm.update(&mut update)?;
    // An update that the clock cut short while it learned may be all that the budget gives.
    if config.deterministic || stop.cause() == Some(Cause::Signal) {
        interrupt.check()?;
    }

    let Totals { losses, gradient_norm, seconds: learning } = update.learner.totals;
    let playing = started.elapsed().as_secs_f64() - learning;
    let steps = update.learner.optimiser.steps - optimiser.steps;
    (state.optimiser, state.replay) = (update.learner.optimiser, update.replay);
    state.done.updates += 1;
    state.done.games += stats.games;
    state.times.playing += playing;
    state.times.learning += learning;
    state.calibration.merge(CALIBRATION_KEPT, &stats.calibration);

    let scalars = [
        ("loss/value", losses.value / losses.positions),
        ("loss/policy", losses.policy / losses.moves),
        ("policy/entropy", losses.entropy / losses.moves),
        ("policy/kl", losses.kl / losses.moves),
        ("value/calibration_error", state.calibration.error()),
        ("optimiser/gradient_norm", gradient_norm / steps as f64),
        ("optimiser/learning_rate", state.optimiser.learning_rate(&state.config.optimiser).into()),
        ("games/turns", stats.turns as f64 / stats.games as f64),
        ("games/replay_positions", state.replay.positions() as f64),
        ("speed/games_per_second", stats.games as f64 / (playing + learning)),
        ("speed/moves_played_per_second", stats.turns as f64 / playing),
        ("speed/positions_learned_per_second", losses.positions / learning),
    ];
    Ok(scalars.map(|(tag, value)| (tag.into(), value)).into())
}

fn league(state: &State, agents: &[Arc<dyn Agent>]) -> League {
    let shares = &state.config.league;
    // The current network stands in until there is a checkpoint.
    let stand_in = if state.past.is_empty() { shares.past.0 } else { 0.0 };
    let mut seats = vec![(None, shares.current.0 + stand_in)];
    for snapshot in &state.past {
        let agent: Arc<dyn Agent> = Arc::new(Policy::new(snapshot.model.clone()));
        seats.push((Some(agent), shares.past.0 / state.past.len() as f64));
    }
    seats.extend(
        agents
            .iter()
            .zip(&shares.agents)
            .map(|(agent, entry)| (Some(agent.clone()), entry.share.0)),
    );
    let tables = state.config.tables.0.iter().map(|table| (table.rules, table.share)).collect();
    League { tables, seats }
}
