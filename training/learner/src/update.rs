//! One update: the algorithm plays games with the league, and learns from them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use peace_agents::Policy;
use peace_env::{Agent, Interrupt};
use peace_selfplay::{Experience, Job, League, Reading, Stats};

use crate::algorithms::Update;
use crate::config::Config;
use crate::learner::Learner;
use crate::settings::Opponent;
use crate::state::{Scalars, State, Stream, stream};
use crate::stop::{Cause, Stop};
use crate::workers::Workers;

/// One update has too few games to judge calibration by, so earlier ones fade at this rate.
const CALIBRATION_KEPT: f64 = 0.98;

/// `agents` are the configuration's opponents. An update that fails leaves the state as it was.
pub(crate) fn update(
    state: &mut State,
    agents: &[Arc<dyn Agent>],
    mut workers: Option<&mut Workers>,
    stop: &Stop,
) -> Result<Scalars> {
    let is_requested = || stop.is_requested();
    let interrupt = Interrupt::when(&is_requested);
    let (optimiser, started) = (&state.optimiser, Instant::now());
    let config = &state.config.after(state.done.games)?;
    let (algorithm, league) = (config.algorithm(), league(state, config, agents));
    let is_on_policy = algorithm.needs().is_on_policy;
    let model =
        &state.model_of(if is_on_policy { &optimiser.weights } else { &optimiser.averaged })?;
    let seed = stream(config, Stream::Games, &[]).seed();
    let games = state.done.games..state.done.games + state.next_games();
    let (mut stats, mut playing, is_remote) = (Stats::default(), 0.0, workers.is_some());
    let mut play = |games: Range<u64>| -> Result<Experience> {
        let job = Job { model, reward: config.reward, league: &league, seed, games, interrupt };
        let started = Instant::now();
        let (experience, more) = match &mut workers {
            _ if job.games.is_empty() => Default::default(),
            Some(workers) => workers.play(&job, algorithm.method(), &state.past)?,
            None => algorithm.method().play(&job)?,
        };
        stats.add(&more);
        playing += started.elapsed().as_secs_f64();
        Ok(experience)
    };
    let mut update = Update {
        number: state.done.updates,
        seed: Stream::Batches.seed(config),
        replay: state.replay.clone(),
        learner: Learner::new(model, optimiser, config, interrupt)?,
    };
    let mut learn = |games: &Experience| algorithm.learn(games, &mut update);
    // A deterministic run must not depend on where its budgets end.
    let overlaps = config.overlaps() && (config.deterministic || !state.is_last_update());
    let unlearned = match (overlaps, state.unlearned.is_empty()) {
        (true, false) => side_by_side(is_remote, stop, || play(games), || learn(&state.unlearned))?,
        // With nothing in hand, half of the games come first, so that every update learns.
        (true, true) => {
            let middle = games.start + (games.end - games.start).div_ceil(2);
            let first_half = play(games.start..middle)?;
            side_by_side(is_remote, stop, || play(middle..games.end), || learn(&first_half))?
        }
        (false, is_empty) => {
            let played = play(games)?;
            if !is_empty {
                learn(&state.unlearned)?;
            }
            learn(&played).map(|()| Experience::default())?
        }
    };
    // An update that the clock cut short while it learned may be all that the budget gives.
    if config.deterministic || stop.cause() == Some(Cause::Signal) {
        interrupt.check()?;
    }

    let (learned, totals) = update.learner.finish()?;
    let (seconds, learning) = (started.elapsed().as_secs_f64(), totals.seconds);
    let steps = learned.steps - optimiser.steps;
    (state.optimiser, state.replay, state.unlearned) = (learned, update.replay, unlearned);
    state.done.updates += 1;
    state.done.games += stats.games;
    // Where the two overlap, they share the time.
    state.times.playing += seconds * playing / (playing + learning);
    state.times.learning += seconds * learning / (playing + learning);
    state.calibration.merge(CALIBRATION_KEPT, &stats.calibration);

    let scalars = [
        ("loss/value", totals.value / totals.positions),
        ("loss/policy", totals.policy / totals.moves),
        ("policy/entropy", totals.entropy / totals.moves),
        ("policy/kl", totals.kl / totals.moves),
        ("value/calibration_error", state.calibration.error()),
        ("optimiser/gradient_norm", totals.gradient_norm / steps as f64),
        ("optimiser/learning_rate", config.optimiser.learning_rate_at(state.optimiser.steps)),
        ("games/turns", stats.turns as f64 / stats.games as f64),
        ("games/replay_positions", state.replay.positions() as f64),
        ("speed/games_per_second", stats.games as f64 / seconds),
        ("speed/moves_played_per_second", stats.turns as f64 / playing),
        ("speed/positions_learned_per_second", totals.positions / learning),
    ];
    Ok(scalars.map(|(tag, value)| (tag.into(), value)).into())
}

/// Returns the games once both are done. If the clock ends them there are none, but the steps count.
fn side_by_side(
    is_remote: bool,
    stop: &Stop,
    play: impl FnOnce() -> Result<Experience> + Send,
    learn: impl FnOnce() -> Result<()> + Send,
) -> Result<Experience> {
    let (learned, played) = match is_remote {
        // Waiting for workers must not take one of the pool's threads, which may be the only one.
        true => std::thread::scope(|scope| {
            let waiting = scope.spawn(play);
            (learn(), waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        }),
        false => rayon::join(learn, play),
    };
    learned?;
    Ok(stop.allow(played)?.unwrap_or_default())
}

fn league(state: &State, in_force: &Config, agents: &[Arc<dyn Agent>]) -> League {
    let Config { league, styles, tables, .. } = in_force;
    let mut seats = vec![None];
    for snapshot in &state.past {
        seats.push(Some(Arc::new(Policy::new(snapshot.model.clone())) as Arc<dyn Agent>));
    }
    seats.extend(agents.iter().cloned().map(Some));

    let networks = |current: f64, past: f64| {
        // The current network stands in until there is a checkpoint.
        let stand_in = if state.past.is_empty() { past } else { 0.0 };
        let each = state.past.iter().map(move |_| past / state.past.len() as f64);
        [current + stand_in].into_iter().chain(each)
    };
    let specs = state.config.opponents();
    let shares = |seated: &[Opponent]| {
        let mut shares = HashMap::<_, f64>::new();
        seated.iter().for_each(|it| *shares.entry(&it.agent).or_default() += it.share.0);
        Vec::from_iter(specs.iter().map(|spec| shares.get(spec).copied().unwrap_or(0.0)))
    };
    let in_league = networks(league.current.0, league.past.0).chain(shares(&league.agents));
    let as_rivals = networks(styles.current.0, styles.past.0).chain(shares(&styles.agents));
    League {
        tables: tables.0.iter().map(|table| (table.rules, table.share)).collect(),
        seats: seats.into_iter().zip(in_league).collect(),
        reading: Reading {
            games: styles.games.0,
            alike: styles.alike.0,
            seats: as_rivals.collect(),
            personas: styles.personas.0,
        },
    }
}
