//! The gym-style environment for one game at a time.

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use crate::notation::format_tag;
use crate::{
    Decision, EnvConfig, EnvError, Event, Game, IllegalMove, Move, Opponents, Position, Record,
    Rng, Rules, Seat,
};

/// How often a game is dealt again because the learner went out before its first move.
const MAX_DEALS: usize = 1000;
/// The stream that draws the learner's seat; those of the cards and the seats come before it.
const SEATING_STREAM: u64 = 1000;

/// What `reset` and `step` return.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The seat to move. With opponents it is always the learner's; else at the end, the winner's.
    pub seat: Seat,
    /// What that seat sees, `[features]`.
    pub observation: Array1<f32>,
    /// Its legal actions, `[actions]`. None is legal once the episode has terminated.
    pub mask: Array1<bool>,
    /// What each seat was paid in this step, `[players]` by seat number.
    pub rewards: Array1<f32>,
    /// The game is over, or the learner is out.
    pub terminated: bool,
    /// The step limit cut the episode short. Never set together with `terminated`.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct State {
    seed: u64,
    /// The number of the next game to be dealt from `seed`.
    next_game: u64,
    game: Game,
    steps: u32,
    running: bool,
    learner: Option<Seat>,
    /// The opponents' streams, by seat.
    agent_rngs: Vec<Rng>,
    /// The game so far, if an opponent uses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    record: Option<Box<Record>>,
}

impl State {
    /// Writes the game down from here on, if one of `opponents` uses its history.
    fn start_record(&mut self, opponents: &Opponents) {
        let record = || Box::new(Record::new(self.game.position(), Vec::new()));
        self.record = opponents.use_history().then(record);
    }
}

/// An environment midway, for serde. It holds all but the opponents themselves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedEnv {
    format: Format,
    config: EnvConfig,
    state: State,
}

format_tag!("peace-env/1");

/// One table. The caller drives every seat, or one learner against [`Opponents`].
///
/// A clone goes on exactly as the original does.
#[derive(Clone, Debug)]
pub struct Env {
    config: EnvConfig,
    opponents: Option<Opponents>,
    state: State,
}

impl Env {
    /// An environment in which the caller moves for every seat. Call `reset` first.
    pub fn new(config: EnvConfig) -> Self {
        let seed = fresh_seed();
        let game = Game::new(config.rules, Rng::new(seed));
        let state = State {
            seed,
            next_game: 0,
            game,
            steps: 0,
            running: false,
            learner: None,
            agent_rngs: Vec::new(),
            record: None,
        };
        Self { config, opponents: None, state }
    }

    /// An environment in which the caller moves for one learner. Call `reset` first.
    pub fn with_opponents(config: EnvConfig, opponents: Opponents) -> Result<Self, EnvError> {
        opponents.check(config.rules)?;
        Ok(Self { opponents: Some(opponents), ..Self::new(config) })
    }

    /// The options.
    pub fn config(&self) -> &EnvConfig {
        &self.config
    }

    /// What the table knows. [`Position::observation`] gives any seat's view of it.
    #[inline]
    pub fn position(&self) -> &Position {
        self.state.game.position()
    }

    /// The learner's seat in this episode, if there are opponents.
    pub fn learner(&self) -> Option<Seat> {
        self.state.learner
    }

    /// Deals the first game of `seed`, or without one the next game of the current seed.
    ///
    /// Opponents move until it is the learner's turn. Should the learner go out before that, which
    /// takes a nearly empty main pile, the next game is dealt.
    pub fn reset(&mut self, seed: Option<u64>) -> Result<Step, EnvError> {
        self.start(None, seed)?;
        Ok(self.first_step())
    }

    /// Like [`Env::reset`], but the game starts at `position` with its unseen cards shuffled.
    ///
    /// A learner without a fixed seat takes the seat to move.
    pub fn reset_to(&mut self, position: &Position, seed: Option<u64>) -> Result<Step, EnvError> {
        if position.rules() != self.config.rules {
            return Err(EnvError::OtherRules {
                position: position.rules(),
                environment: self.config.rules,
            });
        }
        let mut fresh = self.clone();
        fresh.start(Some(position), seed)?;
        *self = fresh;
        Ok(self.first_step())
    }

    /// Takes an action for the seat to move, then lets any opponents answer.
    ///
    /// An illegal or out-of-range action changes nothing, not even a random stream.
    pub fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        let mut rewards = vec![0.0; self.config.rules.players()];
        let (terminated, truncated) = self.advance(self.legal_move(action)?, &mut rewards)?;
        Ok(self.report(rewards, terminated, truncated))
    }

    /// A copy with the unseen cards reshuffled and all streams reseeded, for a search of your own.
    pub fn fork(&self, seed: u64) -> Self {
        let mut fork = self.clone();
        fork.state.game = self.state.game.fork(Rng::for_cards(seed, 0));
        (fork.state.seed, fork.state.next_game) = (seed, 1);
        fork.seed_opponents(0);
        fork
    }

    /// The state, ready for serde.
    pub fn save(&self) -> SavedEnv {
        SavedEnv { format: Format, config: self.config, state: self.state.clone() }
    }

    /// Goes on from a saved state. Pass opponents if, and only if, the saved environment had them.
    pub fn restore(saved: SavedEnv, opponents: Option<Opponents>) -> Result<Self, EnvError> {
        let SavedEnv { config, mut state, .. } = saved;
        opponents.iter().try_for_each(|opponents| opponents.check(config.rules))?;
        let (players, position) = (config.rules.players(), state.game.position());
        let seated = |learner: Seat| {
            learner.index() < players
                && state.agent_rngs.len() == players
                && (!state.running || position.turn() == learner)
        };
        if position.rules() != config.rules || !state.learner.is_none_or(seated) {
            return Err(EnvError::Restore("its game does not fit its options".into()));
        }
        match (&state.record, &opponents) {
            (Some(record), _) if !record.replay().is_ok_and(|replay| replay.end == *position) => {
                return Err(EnvError::Restore("its record does not lead to its game".into()));
            }
            (Some(_), None) => state.record = None,
            (None, Some(opponents)) if state.running => state.start_record(opponents),
            _ => {}
        }
        match (state.learner, &opponents) {
            (Some(_), None) => Err(EnvError::Restore("it needs its opponents".into())),
            (None, Some(_)) if state.running => {
                Err(EnvError::Restore("it had no opponents".into()))
            }
            _ => Ok(Self { config, opponents, state }),
        }
    }

    pub(crate) fn has_opponents(&self) -> bool {
        self.opponents.is_some()
    }

    /// The seat whose observation a step returns.
    #[inline]
    pub(crate) fn observer(&self) -> Seat {
        self.state.learner.unwrap_or(self.position().turn())
    }

    #[inline]
    pub(crate) fn legal_move(&self, action: usize) -> Result<Move, EnvError> {
        if !self.state.running {
            return Err(EnvError::NeedsReset);
        }
        let (position, rules) = (self.position(), self.config.rules);
        let Some(mv) = Move::from_action(action, position.turn(), rules) else {
            return Err(EnvError::OutOfRange { action, actions: rules.actions() });
        };
        position.check(mv).map_err(|cause| EnvError::Illegal { action, mv, cause })?;
        Ok(mv)
    }

    /// Plays a legal move and any answers. Adds to `rewards`; returns (terminated, truncated).
    #[inline]
    pub(crate) fn advance(
        &mut self,
        mv: Move,
        rewards: &mut [f32],
    ) -> Result<(bool, bool), EnvError> {
        self.state.running = false;
        self.play(mv, rewards).expect("the move was checked");
        self.play_opponents(rewards)?;
        self.state.steps = self.state.steps.saturating_add(1);
        let terminated = self.has_terminated();
        let truncated = !terminated
            && self.config.max_steps.is_some_and(|limit| self.state.steps >= limit.get());
        self.state.running = !(terminated || truncated);
        Ok((terminated, truncated))
    }

    pub(crate) fn start(
        &mut self,
        from: Option<&Position>,
        seed: Option<u64>,
    ) -> Result<(), EnvError> {
        let rules = self.config.rules;
        // The first seed is drawn only now, so that copies of a new environment play other games.
        if let Some(seed) = seed.or_else(|| (self.state.next_game == 0).then(fresh_seed)) {
            (self.state.seed, self.state.next_game) = (seed, 0);
        }
        (self.state.running, self.state.steps) = (false, 0);
        for _ in 0..MAX_DEALS {
            let (seed, number) = (self.state.seed, self.state.next_game);
            self.state.next_game = number.wrapping_add(1);
            let cards = Rng::for_cards(seed, number);
            self.state.game = match from {
                Some(position) => Game::from_position(position.clone(), cards),
                None => Game::new(rules, cards),
            };
            if let Some(opponents) = &self.opponents {
                let drawn = || {
                    Seat(Rng::stream(seed, &[number, SEATING_STREAM]).below(rules.players()) as u8)
                };
                let to_move = from.map(|_| self.position().turn());
                self.state.learner = Some(opponents.learner_seat.or(to_move).unwrap_or_else(drawn));
                self.state.start_record(opponents);
                self.seed_opponents(number);
                self.play_opponents(&mut [0.0; Rules::MAX_PLAYERS])?;
            }
            if !self.has_terminated() {
                self.state.running = true;
                return Ok(());
            }
        }
        Err(EnvError::NoMove)
    }

    fn seed_opponents(&mut self, game: u64) {
        let State { seed, agent_rngs, learner, .. } = &mut self.state;
        agent_rngs.clear();
        if learner.is_some() {
            agent_rngs
                .extend(self.config.rules.seats().map(|seat| Rng::for_agent(*seed, game, seat)));
        }
    }

    #[inline]
    fn has_terminated(&self) -> bool {
        self.position().is_over() || !self.position()[self.observer()].is_in()
    }

    #[inline]
    fn play(&mut self, mv: Move, rewards: &mut [f32]) -> Result<(), IllegalMove> {
        let EnvConfig { rules, reward, .. } = self.config;
        let pay = |event| match event {
            Event::WentOut { seat, place } => {
                rewards[seat.index()] = reward.for_place(place, rules)
            }
            Event::GameWon { seat } => rewards[seat.index()] = reward.for_place(1, rules),
            _ => {}
        };
        match &mut self.state.record {
            None => self.state.game.play_with(mv, pay),
            Some(record) => play_recorded(record, &mut self.state.game, mv, pay),
        }
    }

    #[inline]
    fn play_opponents(&mut self, rewards: &mut [f32]) -> Result<(), EnvError> {
        while let (Some(opponents), Some(learner)) = (&self.opponents, self.state.learner)
            && self.position().turn() != learner
            && !self.has_terminated()
        {
            let State { game, agent_rngs, record, .. } = &mut self.state;
            let (position, seat) = (game.position(), game.position().turn());
            let agent = opponents.at(seat, learner, self.config.rules);
            let failure = |cause| EnvError::Opponent { name: agent.name(), seat, cause };
            let mut decision = Decision::new(position, &mut agent_rngs[seat.index()])
                .with_history_for(agent, record.as_deref());
            let mv = agent.decide(&mut decision).map_err(failure)?;
            position
                .check(mv)
                .map_err(|cause| failure(format!("{mv} is illegal: {cause}").into()))?;
            self.play(mv, rewards).expect("the move was checked");
        }
        Ok(())
    }

    fn first_step(&self) -> Step {
        self.report(vec![0.0; self.config.rules.players()], false, false)
    }

    fn report(&self, rewards: Vec<f32>, terminated: bool, truncated: bool) -> Step {
        let (position, seat) = (self.position(), self.observer());
        let observation =
            position.observation(seat, self.config.view).expect("the observer is seated");
        let mask = position.action_mask().mapv_into(|legal| legal && !terminated);
        Step { seat, observation, mask, rewards: rewards.into(), terminated, truncated }
    }
}

/// Out of line, so that a step which keeps no record stays as small as it can be.
#[inline(never)]
fn play_recorded(
    record: &mut Record,
    game: &mut Game,
    mv: Move,
    listen: impl FnMut(Event),
) -> Result<(), IllegalMove> {
    record.play(game, mv, listen)
}

#[cfg(not(target_os = "unknown"))]
fn fresh_seed() -> u64 {
    rand::random()
}

/// With no operating system to ask, seeds differ from each other but may recur in the next run.
#[cfg(target_os = "unknown")]
fn fresh_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
}
