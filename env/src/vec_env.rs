//! Many environments stepped together.

use ndarray::Array1;

use crate::buffers::Rows;
use crate::{Batch, BatchViewMut, Env, EnvConfig, EnvError, Move, Opponents, Position, Seat};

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
}

/// Many games stepped at once into the caller's buffers, on the current rayon thread pool.
///
/// Environment `i` behaves exactly as an [`Env`] reset with `seed + i`. A game that ends is reset
/// in the same step: `rewards`, `terminated` and `truncated` describe the old game, while
/// `observations`, `masks` and `seats` already show the new one.
/// [`VecEnv::final_observation`] has the old game's last observation.
#[derive(Clone, Debug)]
pub struct VecEnv {
    config: EnvConfig,
    envs_per_task: usize,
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
            return Err(in_env(index, EnvError::OtherConfig));
        }
        Ok(Self::of(envs, config))
    }

    fn of(envs: Vec<Env>, config: EnvConfig) -> Self {
        let has_opponents = envs.iter().any(Env::has_opponents);
        let envs_per_task =
            if has_opponents { ENVS_PER_TASK_WITH_OPPONENTS } else { ENVS_PER_TASK };
        let member =
            |env: Env| Member { last_position: env.position().clone(), ended_for: None, env };
        let known_legal = vec![false; envs.len() * config.rules.actions()];
        Self { config, envs_per_task, known_legal, members: envs.into_iter().map(member).collect() }
    }

    /// The options of every environment.
    pub fn config(&self) -> &EnvConfig {
        &self.config
    }

    /// The environments in order, to read their positions or to clone, fork or save one.
    pub fn envs(&self) -> impl ExactSizeIterator<Item = &Env> {
        self.members.iter().map(|member| &member.env)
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
        let rows = Rows::new(out.into(), self.members.len(), &self.config)?;
        self.update(rows, |index, member, _| {
            member.ended_for = None;
            member.env.start(None, seed.map(|seed| seed.wrapping_add(index as u64)))?;
            Ok((false, false))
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
        self.update(rows, |index, member, rewards| {
            let env = &mut member.env;
            let mv = Move::from_action(actions[index], env.position().turn(), env.config().rules);
            let mv = mv.expect("the action was checked");
            let (terminated, truncated) = env.advance(mv, rewards)?;
            member.ended_for = (terminated || truncated).then(|| env.observer());
            if terminated || truncated {
                member.last_position.clone_from(env.position());
                env.start(None, None)?;
            }
            Ok((terminated, truncated))
        })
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
                self.members[index].env.legal_move(action).map_err(|cause| in_env(index, cause))?;
            }
        }
        Ok(())
    }

    /// Runs `change` on every member, with its zeroed rewards, and writes each one's row.
    fn update<F>(&mut self, mut rows: Rows, change: F) -> Result<(), EnvError>
    where
        F: Fn(usize, &mut Member, &mut [f32]) -> Result<(bool, bool), EnvError> + Sync,
    {
        let task = Task { config: &self.config, envs_per_task: self.envs_per_task, change };
        self.known_legal.fill(false);
        task.run(0, &mut self.members, rows.reborrow())?;
        self.known_legal.copy_from_slice(rows.masks);
        Ok(())
    }
}

#[cold]
fn in_env(index: usize, cause: EnvError) -> EnvError {
    EnvError::InEnv { index, cause: Box::new(cause) }
}

struct Task<'a, F> {
    config: &'a EnvConfig,
    envs_per_task: usize,
    change: F,
}

impl<F> Task<'_, F>
where
    F: Fn(usize, &mut Member, &mut [f32]) -> Result<(bool, bool), EnvError> + Sync,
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
        let (layout, rules) = (self.config.layout(), self.config.rules);
        rows.rewards.fill(0.0);
        let outputs = rows
            .observations
            .chunks_exact_mut(layout.features())
            .zip(rows.masks.chunks_exact_mut(rules.actions()))
            .zip(rows.rewards.chunks_exact_mut(rules.players()));
        for (row, (member, ((observation, mask), rewards))) in
            members.iter_mut().zip(outputs).enumerate()
        {
            let ended = (self.change)(first + row, member, rewards)
                .map_err(|cause| in_env(first + row, cause))?;
            (rows.terminated[row], rows.truncated[row]) = ended;
            let (position, observer) = (member.env.position(), member.env.observer());
            rows.seats[row] = observer.0;
            layout.write(position, observer, observation);
            position.legal_moves().write_mask(mask);
        }
        Ok(())
    }
}
