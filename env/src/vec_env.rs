//! Many environments stepped together.

use ndarray::Array1;

use crate::buffers::Rows;
use crate::env::Start;
use crate::{
    Batch, BatchViewMut, Env, EnvConfig, EnvError, Layout, Move, Opponents, Position, Record, Seat,
    lockstep,
};

/// Fewer environments than this are not worth handing to another thread, unless opponents think.
const ENVS_PER_TASK: usize = 128;
const ENVS_PER_TASK_WITH_OPPONENTS: usize = 4;

#[derive(Clone, Debug)]
struct Member {
    env: Env,
    /// Whether the last step ended an episode, and who observed it.
    ended_for: Option<Seat>,
    /// That episode's last position. Kept between episodes to reuse its memory.
    last_position: Position,
    last_record: Option<Box<Record>>,
}

impl Member {
    /// Takes note of how a step ended. Returns whether the next episode must be started.
    #[inline]
    fn close_step(&mut self, (terminated, truncated): (bool, bool)) -> bool {
        self.ended_for = (terminated || truncated).then(|| self.env.observer());
        if terminated || truncated {
            self.last_position.clone_from(self.env.position());
            self.last_record = self.env.record().cloned().map(Box::new);
        }
        terminated || truncated
    }

    #[inline]
    fn checked_move(&self, action: usize) -> Move {
        let mv = Move::from_action(action, self.env.position().turn(), self.env.config().rules);
        mv.expect("the action was checked")
    }

    #[inline]
    fn show(&self, layout: Layout, observation: &mut [f32], mask: &mut [bool], seat: &mut u8) {
        let (position, observer) = (self.env.position(), self.env.observer());
        *seat = observer.0;
        layout.write(position, observer, observation);
        position.legal_moves().write_mask(mask);
    }
}

/// Many games stepped at once into the caller's buffers, on the current rayon thread pool.
///
/// Environment `i` behaves exactly as an [`Env`] reset with `seed + i`. A game that ends is reset
/// in the same step: `rewards`, `terminated` and `truncated` describe the old game, while
/// `observations`, `masks` and `seats` already show the new one.
/// [`VecEnv::final_observation`] has the old game's last observation.
///
/// Each thread takes an equal part of the games, and asks an opponent about all of those at once.
#[derive(Clone, Debug)]
pub struct VecEnv {
    config: EnvConfig,
    has_opponents: bool,
    members: Vec<Member>,
    /// A copy of the last masks, or all false. Checking against it touches no game's memory.
    known_legal: Vec<bool>,
}

impl VecEnv {
    /// `count` environments in which the caller moves for every seat. Call `reset` first.
    pub fn new(count: usize, config: EnvConfig) -> Self {
        Self::of((0..count).map(|_| Env::new(config)).collect(), config)
    }

    /// `count` environments with one learner each. Call `reset` first.
    pub fn with_opponents(
        count: usize,
        config: EnvConfig,
        opponents: Opponents,
    ) -> Result<Self, EnvError> {
        let envs: Result<Vec<_>, _> =
            (0..count).map(|_| Env::with_opponents(config, opponents.clone())).collect();
        Ok(Self::of(envs?, config))
    }

    /// Goes on with these environments as they are: the inverse of [`VecEnv::envs`].
    ///
    /// There must be at least one, and all must have the same options.
    pub fn from_envs(envs: Vec<Env>) -> Result<Self, EnvError> {
        let config = *envs.first().ok_or(EnvError::NoEnvs)?.config();
        if let Some(index) = envs.iter().position(|env| *env.config() != config) {
            return Err(EnvError::OtherConfig.in_env(index));
        }
        Ok(Self::of(envs, config))
    }

    fn of(envs: Vec<Env>, config: EnvConfig) -> Self {
        let has_opponents = envs.iter().any(Env::has_opponents);
        let member = |env: Env| {
            let last_position = env.position().clone();
            Member { last_position, last_record: None, ended_for: None, env }
        };
        let known_legal = vec![false; envs.len() * config.rules.actions()];
        Self { config, has_opponents, known_legal, members: envs.into_iter().map(member).collect() }
    }

    /// The options of every environment.
    pub fn config(&self) -> &EnvConfig {
        &self.config
    }

    /// The environments in order, to read their positions or to clone, fork or save one.
    pub fn envs(&self) -> impl ExactSizeIterator<Item = &Env> {
        self.members.iter().map(|member| &member.env)
    }

    /// Changes the opponents of every episode that is dealt from now on.
    pub fn set_opponents(&mut self, opponents: &Opponents) -> Result<(), EnvError> {
        self.members.iter_mut().try_for_each(|member| member.env.set_opponents(opponents.clone()))
    }

    /// Buffers of the right shapes.
    pub fn batch(&self) -> Batch {
        Batch::new(self.members.len(), &self.config)
    }

    /// Starts a game everywhere: the first of `seed + i`, or without a seed each one's next.
    pub fn reset<'a>(
        &mut self,
        seed: Option<u64>,
        out: impl Into<BatchViewMut<'a>>,
    ) -> Result<(), EnvError> {
        self.restart(&[], seed, out.into())
    }

    /// Like [`VecEnv::reset`], but each game goes on from the end of a record, as in
    /// [`Env::reset_after`]. Give one record for all, or one for each. Later episodes are dealt.
    pub fn reset_after<'a>(
        &mut self,
        records: &[Record],
        seed: Option<u64>,
        out: impl Into<BatchViewMut<'a>>,
    ) -> Result<(), EnvError> {
        let (given, envs) = (records.len(), self.members.len());
        if given != 1 && given != envs {
            return Err(EnvError::StartCount { given, envs });
        }
        let starts = records.iter().enumerate().map(|(index, record)| {
            Start::after(record, self.config.rules).map_err(|cause| cause.in_env(index))
        });
        self.restart(&starts.collect::<Result<Vec<_>, _>>()?, seed, out.into())
    }

    fn restart(
        &mut self,
        starts: &[Start],
        seed: Option<u64>,
        out: BatchViewMut,
    ) -> Result<(), EnvError> {
        let (rows, config) = (Rows::new(out, self.members.len(), &self.config)?, self.config);
        self.update(rows, |first, members, rows| {
            let mut envs = Vec::with_capacity(members.len());
            for (index, member) in (first..).zip(&mut *members) {
                member.ended_for = None;
                member.env.reseed(seed.map(|seed| seed.wrapping_add(index as u64)));
                envs.push((index, &mut member.env, starts.get(index).or(starts.first())));
            }
            lockstep::start(envs)?;
            rows.terminated.fill(false);
            rows.truncated.fill(false);
            show_all(&config, members, rows);
            Ok(())
        })
    }

    /// Takes one action in each environment.
    ///
    /// If any action is illegal or out of range, no environment changes and nothing is written.
    /// After an opponent has failed, call `reset`.
    pub fn step<'a>(
        &mut self,
        actions: &[usize],
        out: impl Into<BatchViewMut<'a>>,
    ) -> Result<(), EnvError> {
        let rows = Rows::new(out.into(), self.members.len(), &self.config)?;
        self.check(actions)?;
        let config = self.config;
        let step = if self.has_opponents { step_in_lockstep } else { step_in_turn };
        self.update(rows, |first, members, rows| step(&config, (first, members), actions, rows))
    }

    /// The record of environment `index`'s episode, if it has one and the last step ended it.
    pub fn final_record(&self, index: usize) -> Option<&Record> {
        let member = self.members.get(index)?;
        member.ended_for.and(member.last_record.as_deref())
    }

    /// Where environment `index`'s episode ended, if the last step ended it.
    pub fn final_position(&self, index: usize) -> Option<&Position> {
        let member = self.members.get(index)?;
        member.ended_for.map(|_| &member.last_position)
    }

    /// The observation that an [`Env`] would have returned, if the last step ended the episode.
    pub fn final_observation(&self, index: usize) -> Option<Array1<f32>> {
        let member = self.members.get(index)?;
        member.last_position.observation(member.ended_for?, self.config.view)
    }

    fn check(&self, actions: &[usize]) -> Result<(), EnvError> {
        if actions.len() != self.members.len() {
            let (expected, found) = (vec![self.members.len()], vec![actions.len()]);
            return Err(EnvError::Buffer { name: "actions", expected, found });
        }
        let masks = self.known_legal.chunks_exact(self.config.rules.actions());
        for (index, (&action, mask)) in actions.iter().zip(masks).enumerate() {
            if mask.get(action) != Some(&true) {
                self.members[index].env.legal_move(action).map_err(|cause| cause.in_env(index))?;
            }
        }
        Ok(())
    }

    /// Runs `change` on parts of the members, each with its first index and its rows.
    fn update<F>(&mut self, mut rows: Rows, change: F) -> Result<(), EnvError>
    where
        F: Fn(usize, &mut [Member], Rows) -> Result<(), EnvError> + Sync,
    {
        let equal_part = self.members.len().div_ceil(rayon::current_num_threads());
        let envs_per_task = match self.has_opponents {
            true => equal_part.max(ENVS_PER_TASK_WITH_OPPONENTS),
            false => ENVS_PER_TASK,
        };
        self.known_legal.fill(false);
        Task { envs_per_task, change }.run(0, &mut self.members, rows.reborrow())?;
        self.known_legal.copy_from_slice(rows.masks);
        Ok(())
    }
}

struct Task<F> {
    envs_per_task: usize,
    change: F,
}

impl<F> Task<F>
where
    F: Fn(usize, &mut [Member], Rows) -> Result<(), EnvError> + Sync,
{
    fn run(&self, first: usize, members: &mut [Member], mut rows: Rows) -> Result<(), EnvError> {
        if members.len() > self.envs_per_task && rayon::current_num_threads() > 1 {
            let half = members.len() / 2;
            let ((front, back), front_rows) =
                (members.split_at_mut(half), rows.split_off_front(half));
            let results = rayon::join(
                || self.run(first, front, front_rows),
                || self.run(first + half, back, rows),
            );
            return results.0.and(results.1);
        }
        rows.rewards.fill(0.0);
        (self.change)(first, members, rows)
    }
}

/// Each game is stepped and shown while it is in the cache.
fn step_in_turn(
    config: &EnvConfig,
    (first, members): (usize, &mut [Member]),
    actions: &[usize],
    rows: Rows,
) -> Result<(), EnvError> {
    let (layout, rules) = (config.layout(), config.rules);
    let outputs = rows
        .observations
        .chunks_exact_mut(layout.features())
        .zip(rows.masks.chunks_exact_mut(rules.actions()))
        .zip(rows.rewards.chunks_exact_mut(rules.players()));
    for (row, (member, ((observation, mask), rewards))) in
        members.iter_mut().zip(outputs).enumerate()
    {
        member.env.begin_step(member.checked_move(actions[first + row]), rewards);
        let ended = member.env.end_step();
        (rows.terminated[row], rows.truncated[row]) = ended;
        if member.close_step(ended) {
            member.env.start(None, None).map_err(|cause| cause.in_env(first + row))?;
        }
        member.show(layout, observation, mask, &mut rows.seats[row]);
    }
    Ok(())
}

fn step_in_lockstep(
    config: &EnvConfig,
    (first, members): (usize, &mut [Member]),
    actions: &[usize],
    rows: Rows,
) -> Result<(), EnvError> {
    let mut lanes = Vec::with_capacity(members.len());
    let rewards = rows.rewards.chunks_exact_mut(config.rules.players());
    for ((index, member), rewards) in (first..).zip(&mut *members).zip(rewards) {
        member.env.begin_step(member.checked_move(actions[index]), rewards);
        lanes.push((index, &mut member.env, rewards));
    }
    lockstep::play_opponents(&mut lanes)?;
    let mut ended = Vec::new();
    for (row, member) in members.iter_mut().enumerate() {
        (rows.terminated[row], rows.truncated[row]) = member.env.end_step();
        if member.close_step((rows.terminated[row], rows.truncated[row])) {
            ended.push((first + row, &mut member.env, None));
        }
    }
    lockstep::start(ended)?;
    show_all(config, members, rows);
    Ok(())
}

fn show_all(config: &EnvConfig, members: &[Member], rows: Rows) {
    let layout = config.layout();
    let observations = rows.observations.chunks_exact_mut(layout.features());
    let outputs = observations.zip(rows.masks.chunks_exact_mut(config.rules.actions()));
    for ((member, (observation, mask)), seat) in members.iter().zip(outputs).zip(rows.seats) {
        member.show(layout, observation, mask, seat);
    }
}
