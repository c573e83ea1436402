//! A searched game in a few kilobytes: its steps and their targets, but not its positions.

use peace_env::{Game, Move, Position, Rank, Reward, Rng, Rules, Seat, Status};
use peace_models::Styles;
use serde::{Deserialize, Serialize};

use crate::{PolicyTarget, Sample, bulk};

/// A game with a sample for each move and each card turned.
///
/// Checkpoints store these fields by name, so a new one needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    rules: Rules,
    deal: u64,
    #[serde(default)]
    reward: Reward,
    /// The learner's one seat, if it read the others.
    #[serde(default)]
    viewer: Option<Seat>,
    /// An action number, or a rank's index where the game waited for a card.
    #[serde(with = "bulk")]
    steps: Vec<u16>,
    /// So many steps came before the first that has a sample.
    #[serde(default)]
    skipped: usize,
    /// Probabilities in 65,535ths: each step's by seat, and each searched step's by class of move.
    #[serde(with = "bulk")]
    win_chances: Vec<u16>,
    /// The place reward likewise, for a network that predicts it.
    #[serde(default, with = "bulk")]
    places: Vec<u16>,
    #[serde(with = "bulk")]
    policies: Vec<u16>,
    /// How many of `policies` belong to each step.
    #[serde(with = "bulk")]
    policy_lengths: Vec<u16>,
}

fn pack(probabilities: &[f32]) -> impl Iterator<Item = u16> {
    // The cast saturates, which also clamps a return that has strayed outside 0 to 1.
    probabilities.iter().map(|probability| (probability * f32::from(u16::MAX)).round() as u16)
}

fn unpack(packed: &[u16]) -> Vec<f32> {
    let sum: f32 = packed.iter().copied().map(f32::from).sum();
    packed.iter().map(|&share| f32::from(share) / sum.max(1.0)).collect()
}

impl Episode {
    pub(crate) fn new(rules: Rules, deal: u64, reward: Reward, viewer: Option<Seat>) -> Self {
        let [steps, win_chances, places, policies, policy_lengths] = Default::default();
        let skipped = 0;
        Self {
            rules,
            deal,
            reward,
            viewer,
            steps,
            skipped,
            win_chances,
            places,
            policies,
            policy_lengths,
        }
    }

    pub(crate) fn opening(&self) -> Position {
        Game::new(self.rules, Rng::new(self.deal)).position().clone()
    }

    /// Records a legal move and makes it. `policy` is empty for a move that was not searched.
    pub(crate) fn play(&mut self, position: &mut Position, mv: Move, policy: &[f32]) {
        let action = mv.to_action(position.turn(), self.rules).expect("the move is legal");
        self.record(position, action as u16, policy);
    }

    pub(crate) fn reveal(&mut self, position: &mut Position, card: Rank) {
        self.record(position, card.index() as u16, &[]);
    }

    fn record(&mut self, position: &mut Position, step: u16, policy: &[f32]) {
        self.steps.push(step);
        self.policies.extend(pack(policy));
        self.policy_lengths.push(policy.len() as u16);
        advance(position, step).expect("the step is possible");
    }

    /// The steps so far give no samples.
    pub(crate) fn skip_so_far(&mut self) {
        self.skipped = self.steps.len();
        self.policy_lengths.clear();
    }

    pub(crate) fn finish(&mut self, returns: &[Vec<f32>]) {
        let (returns, players) = (&returns[..self.positions()], self.rules.players());
        self.win_chances = returns.iter().flat_map(|step| pack(&step[..players])).collect();
        self.places = returns.iter().flat_map(|step| pack(&step[players..])).collect();
        let Self { steps, win_chances, places, policies, policy_lengths, .. } = self;
        for list in [steps, win_chances, places, policies, policy_lengths] {
            list.shrink_to_fit();
        }
    }

    /// The number of samples.
    pub fn positions(&self) -> usize {
        self.policy_lengths.len()
    }

    /// Replays the game once for the samples at `indices`, which must not fall. It ends early at one
    /// that the game does not have.
    pub fn samples(
        &self,
        indices: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = Sample> {
        let (mut position, mut made) = (self.opening(), 0);
        let mut seen = self.viewer.map(|viewer| Styles::new(self.rules, viewer));
        // What had been seen at the viewer's last turn.
        let mut known = seen.clone();
        indices.into_iter().map_while(move |index| {
            let steps = self.steps.get(made..self.skipped.checked_add(index)?)?;
            for &step in steps {
                if let Some((seen, mv)) = seen.as_mut().zip(move_of(&position, step)) {
                    seen.observe(&position, mv);
                }
                advance(&mut position, step)?;
                if self.viewer.is_some_and(|viewer| position.status() == Status::Move(viewer)) {
                    known.clone_from(&seen);
                }
            }
            made += steps.len();
            self.sample_at(index, position.clone(), known.clone())
        })
    }

    fn sample_at(
        &self,
        index: usize,
        position: Position,
        styles: Option<Styles>,
    ) -> Option<Sample> {
        let seats = index * self.rules.players()..(index + 1) * self.rules.players();
        let shares = |reward: Reward, values: &[u16]| {
            let mut shares: Vec<_> =
                values.iter().map(|&it| f32::from(it) / f32::from(u16::MAX)).collect();
            reward.values_to_shares(&position, &mut shares);
            shares
        };
        let values = self.win_chances.get(seats.clone())?;
        let win_chances = match self.reward {
            Reward::Win => unpack(values),
            reward => shares(reward, values),
        };
        let places = self.places.get(seats).map_or(Vec::new(), |it| shares(Reward::Place, it));
        let (&length, earlier) = self.policy_lengths.get(..=index)?.split_last()?;
        let start: usize = earlier.iter().copied().map(usize::from).sum();
        let policy = match self.policies.get(start..start + usize::from(length))? {
            [] => self
                .viewer
                .and_then(|_| observed(&position, *self.steps.get(self.skipped + index)?)),
            searched => Some(PolicyTarget::Searched(unpack(searched))),
        };
        Some(Sample { position, styles, win_chances, places, policy })
    }
}

fn move_of(position: &Position, step: u16) -> Option<Move> {
    let Status::Move(mover) = position.status() else { return None };
    Move::from_action(step.into(), mover, position.rules())
}

fn observed(position: &Position, step: u16) -> Option<PolicyTarget> {
    let (played, mut classes) = (position.class_of(move_of(position, step)?)?, Vec::new());
    position.for_each_class(|class, _| classes.push(class));
    classes.iter().position(|&class| class == played).map(PolicyTarget::Observed)
}

fn advance(position: &mut Position, step: u16) -> Option<()> {
    if position.possible_cards().is_some() {
        return position.reveal(*Rank::ALL.get(usize::from(step))?, |_| {}).ok();
    }
    position.begin(move_of(position, step)?, |_| {}).ok()
}
