//! Games for PPO: the policy draws its own moves in a [`VecEnv`], and GAE judges them.

use std::sync::atomic::Ordering;

use ndarray::ArrayView1;
use peace_env::{Agent, EnvConfig, Move, Position, Rng, Seat, VecEnv};
use peace_models::{Evaluations, MoveLogit};
use rand::RngExt;
use rayon::prelude::*;

use crate::league::ask;
use crate::outcomes::Outcomes;
use crate::returns::Belief;
use crate::teacher::Teacher;
use crate::trajectory::Trajectory;
use crate::{Guidance, Job, OpponentError, Sample, Stats};

/// The games of one `VecEnv`, which share their rules and the network's batches.
const GAMES_PER_TASK: u64 = 8;
/// At one move in this many, another is valued as well, since a search also asks about bad moves.
const MOVES_PER_ALTERNATIVE: usize = 10;

/// How moves are picked and judged. Nothing is discounted.
#[derive(Clone, Copy, Debug)]
pub struct Estimator {
    /// GAE's.
    pub lambda: f32,
    /// Whether to subtract what each move's cards were worth against their mean.
    pub remove_luck: bool,
    /// The share of the policy's moves that are made at random instead.
    pub random_moves: f64,
    /// The search that takes over from the policy once the main pile is gone.
    pub late_search: Option<Guidance>,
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

/// A game that is not over.
struct Table<'a> {
    opponents: Vec<Option<&'a dyn Agent>>,
    trajectory: Trajectory,
}

impl Table<'_> {
    fn wants_value(&self, position: &Position) -> bool {
        self.opponents[position.turn().index()].is_none() || self.trajectory.expected.is_some()
    }
}

struct Task<'a> {
    job: &'a Job<'a>,
    estimator: &'a Estimator,
    teacher: Option<Teacher<'a>>,
    scratch: Evaluations,
    samples: Vec<Sample>,
    rng: Rng,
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
    let seat_table = |_| {
        let opponents = job.league.draw_opponents(rules, &mut rng);
        Some(Table { opponents, trajectory: Trajectory::default() })
    };
    let mut tables: Vec<_> = (0..count).map(seat_table).collect();
    let teacher = estimator.late_search.as_ref().map(|guidance| Teacher::new(job.model, guidance));
    let (scratch, samples) = Default::default();
    let mut task = Task { job, estimator: &estimator, teacher, scratch, samples, rng };
    let (mut evaluations, mut stats) = (Evaluations::new(), Stats::default());

    while stats.games < count as u64 && !job.stop.load(Ordering::Relaxed) {
        let positions = || envs.envs().map(|env| env.position());
        let wanted = positions().zip(&tables).filter_map(|(position, table)| {
            table.as_ref()?.wants_value(position).then_some(position)
        });
        job.model.evaluate(wanted, &mut evaluations);
        let mut answers = (0..evaluations.len())
            .map(|index| (evaluations.win_chances(index), evaluations.moves(index)));
        let mut actions = Vec::with_capacity(count);
        for (position, table) in positions().zip(&mut tables) {
            let mv = match table {
                Some(table) => {
                    stats.turns += 1;
                    let answer = if table.wants_value(position) { answers.next() } else { None };
                    task.take_turn(table, position, answer.unwrap_or_default())?
                }
                // This environment has been reset, and only marks time until the others end.
                None => position.legal_moves().iter().next().expect("it has a move"),
            };
            actions.push(mv.to_action(position.turn(), rules).expect("the move is legal"));
        }
        envs.step(&actions, &mut batch).expect("the moves are legal");
        for (index, table) in tables.iter_mut().enumerate() {
            if let Some(table) = table.take_if(|_| batch.terminated[index]) {
                let result = (winner(batch.rewards.row(index)), rules.players());
                table.trajectory.finish(result, &mut task.samples, &mut stats, &mut task.rng);
                stats.games += 1;
            }
        }
    }
    Ok((task.samples, stats))
}

fn winner(last_rewards: ArrayView1<f32>) -> Seat {
    Seat(last_rewards.iter().take_while(|&&reward| reward == 0.0).count() as u8)
}

impl Task<'_> {
    /// The network's answer is empty unless the table wants a value.
    fn take_turn(
        &mut self,
        Table { opponents, trajectory }: &mut Table,
        position: &Position,
        (chances, moves): (&[f32], &[MoveLogit]),
    ) -> Result<Move, OpponentError> {
        let (Estimator { lambda, remove_luck, random_moves, .. }, rng) =
            (*self.estimator, &mut self.rng);
        trajectory.note_luck(chances);
        let has_choice = moves.len() > 1;
        let teacher = self.teacher.as_mut().filter(|_| has_choice && position.main_pile() == 0);
        let mv = match (opponents[position.turn().index()], teacher) {
            // In a best response the network may take it that the mover is itself.
            (Some(agent), _) if !self.job.league.has_self_play() => ask(agent, position, rng)?,
            (Some(agent), _) => trajectory.watch(position, ask(agent, position, rng)?),
            (None, Some(teacher)) => trajectory.follow(position, teacher.teach(position, rng)),
            (None, None) if has_choice && rng.random_bool(random_moves) => {
                trajectory.explore(position, moves[rng.below(moves.len())].mv, chances)
            }
            (None, None) => trajectory.draw(position, moves, Belief::plain(chances, lambda), rng),
        };
        if remove_luck {
            trajectory.expected = self.expected_after(position, mv);
            if has_choice && self.rng.below(MOVES_PER_ALTERNATIVE) == 0 {
                let other = moves[self.rng.below(moves.len())].mv;
                if let Some(expected) = self.expected_after(position, other) {
                    self.samples.extend(Sample::before_the_card(position, other, &expected));
                }
            }
        }
        Ok(mv)
    }

    /// Each seat's chance to win once the cards of `mv` are turned, if it turns any.
    fn expected_after(&mut self, position: &Position, mv: Move) -> Option<Vec<f32>> {
        let outcomes =
            Outcomes::of(position, mv, self.job.model, &mut self.scratch, &mut self.rng)?;
        self.samples.extend(outcomes.midway);
        Some(outcomes.expected)
    }
}
