//! Learns to play on `VecEnv` in a few seconds, and enters the result in the arena.
//!
//! ```text
//! cargo run --release -p peace-arena --example learn
//! ```
//!
//! The policy is a softmax over one weight for each kind of move: pass, flip, and each rank
//! attacking each rank. It starts with no idea which card beats which, and learns by REINFORCE.

use std::error::Error;
use std::sync::Arc;

use peace_agents::{Greedy, Random};
use peace_arena::{Evaluation, Match};
use peace_env::ndarray::{Array1, Array2, ArrayView1, s};
use peace_env::{
    Agent, AgentError, EnvConfig, Move, Opponents, Position, Rank, Reward, Rng, Rules, VecEnv,
};

const ENVS: usize = 256;
const STEPS: usize = 2000;
const LEARNING_RATE: f32 = 0.1;
const KINDS: usize = 2 + Rank::COUNT * Rank::COUNT;

#[derive(Clone)]
struct Learner {
    config: EnvConfig,
    /// Where each slot begins in an observation: my three, then those of the next player, and so on.
    slots: Vec<usize>,
    weights: Array1<f32>,
}

/// A legal action, its kind of move, and how likely the policy is to take it.
struct Candidate {
    action: usize,
    kind: usize,
    chance: f32,
}

impl Learner {
    fn new(rules: Rules) -> Self {
        let config = EnvConfig::new(rules).with_reward(Reward::Place);
        let fields = config.layout().fields();
        let slots = fields.iter().filter(|field| field.name.starts_with("slot_"));
        let slots = slots.map(|field| field.range.start).collect();
        Self { config, slots, weights: Array1::zeros(KINDS) }
    }

    fn candidates(&self, observation: ArrayView1<f32>, mask: ArrayView1<bool>) -> Vec<Candidate> {
        let rank_in = |&start: &usize| {
            let one_hot = observation.slice(s![start..start + Rank::COUNT]);
            one_hot.iter().position(|&value| value == 1.0).unwrap_or(0)
        };
        let ranks: Vec<usize> = self.slots.iter().map(rank_in).collect();
        // After pass and flip, the actions run through my slots for each opposing slot.
        let kind = |action: usize| match action.checked_sub(2) {
            None => action,
            Some(attack) => 2 + ranks[attack % 3] * Rank::COUNT + ranks[3 + attack / 3],
        };
        let candidate = |action| Candidate {
            action,
            kind: kind(action),
            chance: self.weights[kind(action)].exp(),
        };
        let mut candidates: Vec<_> =
            (0..mask.len()).filter(|&action| mask[action]).map(candidate).collect();
        let total: f32 = candidates.iter().map(|candidate| candidate.chance).sum();
        candidates.iter_mut().for_each(|candidate| candidate.chance /= total);
        candidates
    }

    fn train(&mut self, opponent: Arc<dyn Agent>, seed: u64) -> Result<(), Box<dyn Error>> {
        let mut envs = VecEnv::with_opponents(ENVS, self.config, Opponents::all(opponent))?;
        let (mut batch, mut rng) = (envs.batch(), Rng::new(seed));
        envs.reset(Some(seed), &mut batch)?;
        // For each game under way: the gradient of the log-probability of my moves so far.
        let mut gradients = Array2::<f32>::zeros((ENVS, KINDS));
        let mut mean_reward = 0.5;
        for _ in 0..STEPS {
            let mut actions = Vec::with_capacity(ENVS);
            for (env, mut gradient) in gradients.rows_mut().into_iter().enumerate() {
                let candidates = self.candidates(batch.observations.row(env), batch.masks.row(env));
                let chosen = sample(&candidates, &mut rng);
                actions.push(chosen.action);
                gradient[chosen.kind] += 1.0;
                candidates
                    .iter()
                    .for_each(|candidate| gradient[candidate.kind] -= candidate.chance);
            }
            // A step that ends a game already shows the next, in which I may sit elsewhere.
            let seats = batch.seats.clone();
            envs.step(&actions, &mut batch)?;
            for env in (0..ENVS).filter(|&env| batch.terminated[env]) {
                let advantage = batch.rewards[[env, usize::from(seats[env])]] - mean_reward;
                mean_reward += 0.01 * advantage;
                self.weights.scaled_add(LEARNING_RATE * advantage, &gradients.row(env));
                gradients.row_mut(env).fill(0.0);
            }
        }
        Ok(())
    }

    fn against(&self, opponent: Arc<dyn Agent>) -> Result<Evaluation, Box<dyn Error>> {
        let contest = Match::new(self.config.rules, Arc::new(self.clone()), opponent);
        Ok(contest.with_seed(1_000_000).evaluate(4000)?)
    }
}

fn sample<'a>(candidates: &'a [Candidate], rng: &mut Rng) -> &'a Candidate {
    let mut left = rng.below(1 << 24) as f32 / (1 << 24) as f32;
    let chosen = candidates.iter().find(|candidate| {
        left -= candidate.chance;
        left < 0.0
    });
    chosen.unwrap_or(&candidates[0])
}

impl Agent for Learner {
    fn name(&self) -> String {
        "learner".into()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        let me = position.turn();
        let observation = position.observation(me, self.config.view).ok_or("no such seat")?;
        let candidates = self.candidates(observation.view(), position.action_mask().view());
        let action = sample(&candidates, rng).action;
        Ok(Move::from_action(action, me, position.rules()).ok_or("no such action")?)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let show = |what: &str, result: Evaluation| {
        let [rate, low, high] =
            [result.win_rate, result.ci95[0], result.ci95[1]].map(|share| 100.0 * share);
        println!("{what}: wins {rate:.1}% ({low:.1}% to {high:.1}%) of {} games", result.games);
    };
    let mut learner = Learner::new(Rules::standard(4)?);
    show("untrained, against random", learner.against(Arc::new(Random))?);
    learner.train(Arc::new(Random), 1)?;
    show("trained, against random", learner.against(Arc::new(Random))?);
    show("trained, against greedy", learner.against(Arc::new(Greedy))?);
    Ok(())
}

#[test]
fn it_learns() -> Result<(), Box<dyn Error>> {
    let mut learner = Learner::new(Rules::standard(4)?);
    assert!(learner.against(Arc::new(Random))?.ci95[1] < 0.3);
    learner.train(Arc::new(Random), 1)?;
    let result = learner.against(Arc::new(Random))?;
    assert!(result.ci95[0] > 0.6, "{result:?}");
    Ok(())
}
