//! Games for PPO: the policy draws its own moves in a [`VecEnv`], and GAE judges them.

use std::sync::atomic::Ordering;

use ndarray::ArrayView1;
use peace_env::{Agent, EnvConfig, Move, Position, Rng, Seat, VecEnv};
use peace_models::{Evaluations, MoveLogit};
use rayon::prelude::*;

use crate::league::{ask, draw};
use crate::outcomes::Outcomes;
use crate::returns::{Belief, returns};
use crate::sample::softmax;
use crate::{Job, OpponentError, PolicyTarget, Sample, Stats};

/// The games of one `VecEnv`, which share their rules and the network's batches.
const GAMES_PER_TASK: u64 = 8;
/// One move in this many also teaches the value of the position just before its first card, which
/// a search needs.
const MOVES_PER_AFTERSTATE: usize = 4;

/// How a move's advantage is estimated. Nothing is discounted.
#[derive(Clone, Copy, Debug)]
pub struct Estimator {
    /// GAE's.
    pub lambda: f32,
    /// Whether to subtract what each move's cards were worth against their mean.
    pub remove_luck: bool,
}

/// Plays `job` on the current rayon pool.
pub fn rollouts(job: &Job, estimator: Estimator) -> Result<(Vec<Sample>, Stats), OpponentError> {
    let firsts: Vec<u64> = job.games.clone().step_by(GAMES_PER_TASK as usize).collect();
    let tasks = firsts.into_par_iter().with_max_len(1).map(|first| {
        let count = GAMES_PER_TASK.min(job.games.end - first) as usize;
        play_task(job, count, estimator, Rng::stream(job.seed, &[first]))
    });
    let (mut samples, mut total) = (Vec::new(), Stats::default());
    for (more, stats) in tasks.collect::<Result<Vec<_>, _>>()? {
        samples.extend(more);
        total.add(&stats);
    }
    Ok((samples, total))
}

/// One of the learner's moves.
struct Played {
    position: Position,
    mv: Move,
    choice: usize,
    log_probability: f32,
}

impl Played {
    fn draw(position: &Position, moves: &[MoveLogit], rng: &mut Rng) -> Self {
        let policy = softmax(moves.iter().map(|choice| choice.logit));
        let choice = draw(policy.iter().copied().map(f64::from), rng);
        let (mv, log_probability) = (moves[choice].mv, policy[choice].ln());
        Self { position: position.clone(), mv, choice, log_probability }
    }
}

#[derive(Default)]
struct Trajectory<'a> {
    opponents: Vec<Option<&'a dyn Agent>>,
    /// Each with the place in `beliefs` of the position that it was made in.
    played: Vec<(usize, Played)>,
    beliefs: Vec<Belief>,
    /// What the last move was expected to lead to, until the result is evaluated.
    expected: Option<Vec<f32>>,
    is_over: bool,
}

fn play_task(
    job: &Job,
    count: usize,
    estimator: Estimator,
    mut rng: Rng,
) -> Result<(Vec<Sample>, Stats), OpponentError> {
    let rules = job.league.draw_rules(&mut rng);
    let mut envs = VecEnv::new(count, EnvConfig::new(rules).with_view(job.model.view()));
    let mut batch = envs.batch();
    envs.reset(Some(rng.seed()), &mut batch).expect("the buffers are the environments' own");
    let seat_table = |_| Trajectory {
        opponents: job.league.draw_opponents(rules, &mut rng),
        ..Default::default()
    };
    let mut games: Vec<_> = (0..count).map(seat_table).collect();
    let (mut samples, mut stats) = (Vec::new(), Stats::default());
    let (mut evaluations, mut scratch) = (Evaluations::new(), Evaluations::new());

    while stats.games < count as u64 && !job.stop.load(Ordering::Relaxed) {
        let positions = || envs.envs().map(|env| env.position());
        let wanted = positions().zip(&games).filter(|(position, game)| game.wants_value(position));
        job.model.evaluate(wanted.map(|(position, _)| position), &mut evaluations);
        let (mut actions, mut evaluated) = (Vec::with_capacity(count), 0);
        for (position, game) in positions().zip(&mut games) {
            let index = evaluated;
            if game.wants_value(position) {
                game.note_luck(evaluations.win_chances(index));
                evaluated += 1;
            }
            stats.turns += u64::from(!game.is_over);
            let mv = match game.opponents[position.turn().index()] {
                // This environment has been reset, and only marks time until the others end.
                _ if game.is_over => position.legal_moves().iter().next().expect("it has a move"),
                Some(agent) => ask(agent, position, &mut rng)?,
                None => {
                    let played = Played::draw(position, evaluations.moves(index), &mut rng);
                    let step = game.beliefs.len();
                    game.beliefs
                        .push(Belief::plain(evaluations.win_chances(index), estimator.lambda));
                    game.played.push_mut((step, played)).1.mv
                }
            };
            if estimator.remove_luck
                && !game.is_over
                && let Some(outcomes) =
                    Outcomes::of(position, mv, job.model, &mut scratch, &mut rng)
            {
                game.expected = Some(outcomes.expected);
                samples.extend(outcomes.midway);
            }
            actions.push(mv.to_action(position.turn(), rules).expect("the move is legal"));
        }
        envs.step(&actions, &mut batch).expect("the moves are legal");
        for (index, game) in games.iter_mut().enumerate() {
            if batch.terminated[index] && !game.is_over {
                game.finish(winner(batch.rewards.row(index)), &mut samples, &mut stats, &mut rng);
            }
        }
    }
    Ok((samples, stats))
}

fn winner(last_rewards: ArrayView1<f32>) -> Seat {
    Seat(last_rewards.iter().take_while(|&&reward| reward == 0.0).count() as u8)
}

impl Trajectory<'_> {
    fn wants_value(&self, position: &Position) -> bool {
        let is_learner = self.opponents[position.turn().index()].is_none();
        !self.is_over && (is_learner || self.expected.is_some())
    }

    /// `reached` is the value of the position that the last move led to.
    fn note_luck(&mut self, reached: &[f32]) {
        let luck = |expected| Belief { expected, taken: reached.into(), trace: 1.0 };
        self.beliefs.extend(self.expected.take().map(luck));
    }

    fn finish(
        &mut self,
        winner: Seat,
        samples: &mut Vec<Sample>,
        stats: &mut Stats,
        rng: &mut Rng,
    ) {
        self.is_over = true;
        stats.games += 1;
        let players = self.opponents.len();
        self.note_luck(&returns(&[], winner, players)[0]);
        let targets = returns(&self.beliefs, winner, players);
        for (step, Played { position, mv, choice, log_probability }) in self.played.drain(..) {
            // The next step's λ-return, less this step's value, is the generalised advantage.
            let (belief, win_chances) = (&self.beliefs[step], targets[step + 1].clone());
            stats.calibration.observe(&belief.expected, winner);
            if rng.below(MOVES_PER_AFTERSTATE) == 0 {
                let mut position = position.clone();
                position.begin(mv, |_| {}).expect("the move is legal");
                if position.possible_cards().is_some() {
                    samples.push(Sample {
                        position,
                        win_chances: win_chances.clone(),
                        policy: None,
                    });
                }
            }
            let mover = position.turn().index();
            let advantage = win_chances[mover] - belief.expected[mover];
            let policy = Some(PolicyTarget::Played { choice, log_probability, advantage });
            samples.push(Sample { position, win_chances, policy });
        }
    }
}
