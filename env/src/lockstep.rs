//! Many environments' opponents at once, so that each agent is asked in batches.

use crate::env::{MAX_DEALS, Start};
use crate::{Agent, Decision, Env, EnvError, Rules, Step};

/// An environment, its number for errors, and what its seats have been paid in this step.
pub(crate) type Lane<'a> = (usize, &'a mut Env, &'a mut [f32]);

/// What [`Env::step`] gives for each environment and its action, but every opponent gets its
/// decisions in batches. If any action is illegal, no environment changes.
pub fn step_together(steps: &mut [(&mut Env, usize)]) -> Result<Vec<Step>, EnvError> {
    let checked = steps.iter().enumerate().map(|(index, (env, action))| {
        let rewards = vec![0.0; env.config().rules.players()];
        env.legal_move(*action).map(|mv| (mv, rewards)).map_err(|cause| cause.in_env(index))
    });
    let mut moves = checked.collect::<Result<Vec<_>, _>>()?;
    let mut lanes = Vec::with_capacity(steps.len());
    for (index, ((env, _), (mv, rewards))) in steps.iter_mut().zip(&mut moves).enumerate() {
        env.begin_step(*mv, rewards);
        lanes.push((index, &mut **env, &mut rewards[..]));
    }
    play_opponents(&mut lanes)?;
    let report = |(_, env, rewards): Lane| {
        let (terminated, truncated) = env.end_step();
        env.report(rewards.into(), terminated, truncated)
    };
    Ok(lanes.into_iter().map(report).collect())
}

/// Lets the opponents move until every learner is to move, or out.
pub(crate) fn play_opponents(lanes: &mut [Lane]) -> Result<(), EnvError> {
    // The seats nearest after their learners go first, so that those behind them make one batch.
    while let Some(nearest) = lanes.iter().filter_map(|(_, env, _)| env.opponent_distance()).min() {
        let mut batches: Vec<(&dyn Agent, Vec<usize>, Vec<Decision>)> = Vec::new();
        for (lane, (_, env, _)) in lanes.iter_mut().enumerate() {
            let is_due = env.opponent_distance() == Some(nearest);
            let Some((agent, decision)) = is_due.then(|| env.opponents_turn()).flatten() else {
                continue;
            };
            let known = batches.iter().position(|(other, ..)| std::ptr::addr_eq(*other, agent));
            let (_, asked, decisions) = match known {
                Some(index) => &mut batches[index],
                None => batches.push_mut((agent, Vec::new(), Vec::new())),
            };
            asked.push(lane);
            decisions.push(decision);
        }
        let mut answers = Vec::new();
        for (agent, asked, mut decisions) in batches {
            let missing = std::iter::repeat_with(|| Err("it gave too few answers".into()));
            let given = agent.choose_batch(&mut decisions).into_iter().chain(missing);
            let before = answers.len();
            answers.extend(asked.into_iter().zip(given));
            // After a failure, such as Ctrl-C, no other agent is kept thinking.
            if answers[before..].iter().any(|(_, answer)| answer.is_err()) {
                break;
            }
        }
        for (lane, answer) in answers {
            let (index, env, rewards) = &mut lanes[lane];
            env.play_answer(answer, rewards).map_err(|cause| cause.in_env(*index))?;
        }
    }
    Ok(())
}

/// Starts each environment's next episode, as [`Env::reset`] does.
pub(crate) fn start(mut envs: Vec<(usize, &mut Env, Option<&Start>)>) -> Result<(), EnvError> {
    for _ in 0..MAX_DEALS {
        let mut unpaid = vec![[0.0; Rules::MAX_PLAYERS]; envs.len()];
        let mut lanes = Vec::with_capacity(envs.len());
        for ((index, env, from), rewards) in envs.iter_mut().zip(&mut unpaid) {
            env.deal(*from);
            lanes.push((*index, &mut **env, &mut rewards[..]));
        }
        play_opponents(&mut lanes)?;
        envs.retain_mut(|(_, env, _)| !env.open_episode());
        if envs.is_empty() {
            return Ok(());
        }
    }
    Err(EnvError::NoMove.in_env(envs[0].0))
}
