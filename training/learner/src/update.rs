//! One update of either learner: play games with the league, then learn from them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;
use peace_agents::Policy;
use peace_env::Agent;
use peace_selfplay::{Episode, Job, League, PolicyTarget, Sample, guided_games, rollouts};
use rand::seq::SliceRandom;

use crate::config::values::Algo;
use crate::learning;
use crate::loss::Losses;
use crate::metrics::Scalars;
use crate::state::{State, Stream, stream};
use crate::workers::Workers;

/// One update has too few games to judge calibration by, so earlier ones fade at this rate.
const CALIBRATION_KEPT: f64 = 0.98;

enum Games {
    Searched(Vec<Episode>),
    Played(Vec<Sample>),
}

/// `agents` are those of the configuration's league. If `stop` cuts the games short, the state
/// is left as it was and there are no measurements.
pub(crate) fn update(
    state: &mut State,
    agents: &[Arc<dyn Agent>],
    workers: Option<&mut Workers>,
    stop: &AtomicBool,
) -> Result<Option<Scalars>> {
    let (config, started) = (&state.config, Instant::now());
    // PPO's ratios need the games to be played by the very weights that it then changes.
    let model = match config.algo {
        Algo::Search => state.model()?,
        Algo::Ppo => state.model_of(&state.optimiser.weights)?,
    };
    let job = Job {
        model: &model,
        league: &league(state, agents),
        seed: stream(config, Stream::Games, &[]).seed(),
        games: state.done.games..state.done.games + state.next_games(),
        stop,
    };
    let played = match config.algo {
        Algo::Search => match workers {
            Some(workers) => workers.play(&job, state),
            None => guided_games(&job, &config.search.guidance()).map_err(Into::into),
        }
        .map(|(games, stats)| (Games::Searched(games), stats)),
        Algo::Ppo => rollouts(&job, config.estimator())
            .map(|(games, stats)| (Games::Played(games), stats))
            .map_err(Into::into),
    };
    // Ctrl-C may have ended an outside opponent too, and that is no failure.
    if stop.load(Ordering::Relaxed) {
        return Ok(None);
    }
    let ((games, stats), playing) = (played?, started.elapsed().as_secs_f64());

    let steps = match games {
        Games::Searched(episodes) => learn_from_search(state, episodes)?,
        Games::Played(samples) => learn_by_ppo(state, samples)?,
    };
    let learning = started.elapsed().as_secs_f64() - playing;
    state.done.updates += 1;
    state.done.games += stats.games;
    state.times.playing += playing;
    state.times.learning += learning;
    state.calibration.merge(CALIBRATION_KEPT, &stats.calibration);

    let (mut losses, mut norms) = (Losses::default(), 0.0);
    for &(more, norm) in &steps {
        losses += more;
        norms += f64::from(norm);
    }
    let scalars = [
        ("loss/value", losses.value / losses.positions),
        ("loss/policy", losses.policy / losses.moves),
        ("policy/entropy", losses.entropy / losses.moves),
        ("policy/kl", losses.kl / losses.moves),
        ("value/calibration_error", state.calibration.error()),
        ("optimiser/gradient_norm", norms / steps.len() as f64),
        ("optimiser/learning_rate", state.optimiser.learning_rate(&state.config.optimiser).into()),
        ("games/turns", stats.turns as f64 / stats.games as f64),
        ("games/replay_positions", state.replay.positions() as f64),
        ("speed/games_per_second", stats.games as f64 / (playing + learning)),
        ("speed/moves_played_per_second", stats.turns as f64 / playing),
        ("speed/positions_learned_per_second", losses.positions / learning),
    ];
    Ok(Some(scalars.map(|(tag, value)| (tag.into(), value)).into()))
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

fn learn_from_search(state: &mut State, episodes: Vec<Episode>) -> Result<Vec<(Losses, f32)>> {
    let State { config, optimiser, replay, .. } = state;
    let new = replay.add(episodes, config.search.replay_positions.0);
    let size = config.optimiser.batch.get();
    let steps = (new as f64 * config.search.reuse.0 / size as f64).ceil() as usize;
    let step = |_| {
        let number = optimiser.steps;
        learning::step(optimiser, config, size, |part| {
            let mut rng = stream(config, Stream::Batches, &[number, part.start as u64]);
            part.filter_map(|_| replay.draw(&mut rng)).collect()
        })
    };
    (0..steps).map(step).collect()
}

fn learn_by_ppo(state: &mut State, mut samples: Vec<Sample>) -> Result<Vec<(Losses, f32)>> {
    let State { config, optimiser, done, .. } = state;
    normalise_advantages(&mut samples);
    let (mut rng, mut steps) = (stream(config, Stream::Batches, &[done.updates]), Vec::new());
    let size = config.optimiser.batch.get().min(samples.len()).max(1);
    for _ in 0..config.ppo.epochs.0 {
        samples.shuffle(&mut rng);
        for batch in samples.chunks_exact(size) {
            steps.push(learning::step(optimiser, config, size, |part| batch[part].into())?);
        }
    }
    Ok(steps)
}

fn normalise_advantages(samples: &mut [Sample]) {
    let mut advantages: Vec<&mut f32> = samples
        .iter_mut()
        .filter_map(|sample| match &mut sample.policy {
            Some(PolicyTarget::Played { advantage, .. }) => Some(advantage),
            _ => None,
        })
        .collect();
    let values: ndarray::Array1<f32> = advantages.iter().map(|advantage| **advantage).collect();
    if let Some(mean) = values.mean() {
        let spread = values.std(0.0) + 1e-6;
        advantages.iter_mut().for_each(|advantage| **advantage = (**advantage - mean) / spread);
    }
}
