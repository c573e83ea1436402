//! The gym-style environment for one game at a time.

mod saved;
mod start;

use ndarray::Array1;
use serde::{Deserialize, Serialize};

pub use saved::SavedEnv;
pub(crate) use start::Start;

use crate::{
    Agent, AgentError, Decision, EnvConfig, EnvError, Event, Game, IllegalMove, Move, Opponents,
    Position, Record, Rng, Rules, Seat,
};

/// How often a game is dealt again because the learner went out before its first move.
pub(crate) const MAX_DEALS: usize = 1000;
/// The stream that draws the learner's seat; those of the cards and the seats come before it.
const SEATING_STREAM: u64 = 1000;
const POOL_STREAM: u64 = 1001;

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
    /// The game so far, if the options or an opponent ask for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    record: Option<Box<Record>>,
}

/// One table. The caller drives every seat, or one learner against [`Opponents`].
///
/// A clone goes on exactly as the original does.
#[derive(Clone, Debug)]
pub struct Env {
    config: EnvConfig,
    /// Those of the next episode.
    opponents: Option<Opponents>,
    /// Those of this one.
    seated: Option<Opponents>,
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
        Self { config, opponents: None, seated: None, state }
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

    /// The episode so far, if [`EnvConfig::keeps_records`] is set or an opponent uses history.
    pub fn record(&self) -> Option<&Record> {
        self.state.record.as_deref()
    }

    /// This episode's opponents. Of a pool, these are the agents that were drawn.
    pub fn seated_opponents(&self) -> Option<&Opponents> {
        self.seated.as_ref()
    }

    /// Changes the opponents from the next episode on.
    pub fn set_opponents(&mut self, opponents: Opponents) -> Result<(), EnvError> {
        opponents.check(self.config.rules)?;
        *self.opponents.as_mut().ok_or(EnvError::NoLearner)? = opponents;
        Ok(())
    }

    /// Writes every episode down. One that is running is written down from here on.
    pub fn keep_records(&mut self) {
        self.config.keeps_records = true;
        if self.state.record.is_none() && self.state.running {
            self.start_record(None);
        }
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
        self.reset_at(&Start::at(position, self.config.rules)?, seed)
    }

    /// Like [`Env::reset_to`] at the end of `record`, whose turns stay in the episode's history.
    pub fn reset_after(&mut self, record: &Record, seed: Option<u64>) -> Result<Step, EnvError> {
        self.reset_at(&Start::after(record, self.config.rules)?, seed)
    }

    fn reset_at(&mut self, start: &Start, seed: Option<u64>) -> Result<Step, EnvError> {
        let mut fresh = self.clone();
        fresh.start(Some(start), seed)?;
        *self = fresh;
        Ok(self.first_step())
    }

    /// Takes an action for the seat to move, then lets any opponents answer.
    ///
    /// An illegal or out-of-range action changes nothing, not even a random stream.
    pub fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        let mut rewards = vec![0.0; self.config.rules.players()];
        self.begin_step(self.legal_move(action)?, &mut rewards);
        self.play_opponents(&mut rewards)?;
        let (terminated, truncated) = self.end_step();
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

    /// Plays a legal move, and adds to `rewards`. Any opponents answer next.
    #[inline]
    pub(crate) fn begin_step(&mut self, mv: Move, rewards: &mut [f32]) {
        self.state.running = false;
        self.play(mv, rewards).expect("the move was checked");
    }

    /// Returns (terminated, truncated).
    #[inline]
    pub(crate) fn end_step(&mut self) -> (bool, bool) {
        self.state.steps = self.state.steps.saturating_add(1);
        let terminated = self.has_terminated();
        let truncated = !terminated
            && self.config.max_steps.is_some_and(|limit| self.state.steps >= limit.get());
        self.state.running = !(terminated || truncated);
        (terminated, truncated)
    }

    pub(crate) fn start(
        &mut self,
        from: Option<&Start>,
        seed: Option<u64>,
    ) -> Result<(), EnvError> {
        self.reseed(seed);
        for _ in 0..MAX_DEALS {
            self.deal(from);
            self.play_opponents(&mut [0.0; Rules::MAX_PLAYERS])?;
            if self.open_episode() {
                return Ok(());
            }
        }
        Err(EnvError::NoMove)
    }

    pub(crate) fn reseed(&mut self, seed: Option<u64>) {
        // The first seed is drawn only now, so that copies of a new environment play other games.
        if let Some(seed) = seed.or_else(|| (self.state.next_game == 0).then(fresh_seed)) {
            (self.state.seed, self.state.next_game) = (seed, 0);
        }
    }

    /// Lays out the seed's next game, and seats the players.
    pub(crate) fn deal(&mut self, from: Option<&Start>) {
        (self.state.running, self.state.steps) = (false, 0);
        let (rules, seed, number) = (self.config.rules, self.state.seed, self.state.next_game);
        self.state.next_game = number.wrapping_add(1);
        let cards = Rng::for_cards(seed, number);
        self.state.game = match from {
            Some(start) => Game::from_position(start.position.clone(), cards),
            None => Game::new(rules, cards),
        };
        if let Some(opponents) = &self.opponents {
            let drawn =
                || Seat(Rng::stream(seed, &[number, SEATING_STREAM]).below(rules.players()) as u8);
            let to_move = from.map(|_| self.position().turn());
            self.state.learner = Some(opponents.learner_seat.or(to_move).unwrap_or_else(drawn));
            self.seat_opponents(number);
            self.seed_opponents(number);
        }
        self.start_record(from);
    }

    /// Whether the learner gets a move after the opponents' first ones. If not, deal again.
    pub(crate) fn open_episode(&mut self) -> bool {
        self.state.running = !self.has_terminated();
        self.state.running
    }

    fn seat_opponents(&mut self, game: u64) {
        let rng = || Rng::stream(self.state.seed, &[game, POOL_STREAM]);
        self.seated = self.opponents.as_ref().map(|pool| pool.draw(self.config.rules, rng));
    }

    fn start_record(&mut self, from: Option<&Start>) {
        let is_wanted =
            self.config.keeps_records || self.seated.as_ref().is_some_and(Opponents::use_history);
        self.state.record = is_wanted.then(|| {
            // A start in the middle of a move has had that move finished since.
            let so_far = from.filter(|start| start.position == *self.position());
            let fresh = || Record::new(self.position(), Vec::new());
            let mut record = so_far.map_or_else(fresh, |start| start.record.clone());
            if let (Some(seated), Some(learner)) = (&self.seated, self.state.learner) {
                let name = |seat| match seat == learner {
                    true => "learner".into(),
                    false => seated.at(seat, learner, record.rules).name(),
                };
                record.players = record.rules.seats().map(name).collect();
            }
            Box::new(record)
        });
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
        while let Some((agent, mut decision)) = self.opponents_turn() {
            let answer = agent.decide(&mut decision);
            self.play_answer(answer, rewards)?;
        }
        Ok(())
    }

    /// How many seats after the learner the opponent that is to move sits, if one is.
    #[inline]
    pub(crate) fn opponent_distance(&self) -> Option<usize> {
        let (learner, seat) = (self.state.learner?.index(), self.position().turn().index());
        let is_due = self.seated.is_some() && seat != learner && !self.has_terminated();
        is_due.then(|| seat + self.config.rules.players() * usize::from(seat < learner) - learner)
    }

    /// That opponent, and what it is asked.
    #[inline]
    pub(crate) fn opponents_turn(&mut self) -> Option<(&dyn Agent, Decision<'_>)> {
        self.opponent_distance()?;
        let (seated, learner) = (self.seated.as_ref()?, self.state.learner?);
        let seat = self.position().turn();
        let State { game, agent_rngs, record, .. } = &mut self.state;
        let agent = seated.at(seat, learner, self.config.rules);
        let decision = Decision::new(game.position(), &mut agent_rngs[seat.index()]);
        Some((agent, decision.with_history_for(agent, record.as_deref())))
    }

    /// Makes the move of [`Env::opponents_turn`].
    pub(crate) fn play_answer(
        &mut self,
        answer: Result<Move, AgentError>,
        rewards: &mut [f32],
    ) -> Result<(), EnvError> {
        let seat = self.position().turn();
        let played = answer.and_then(|mv| {
            self.play(mv, rewards).map_err(|cause| format!("{mv} is illegal: {cause}").into())
        });
        played.map_err(|cause| {
            let name = self.opponents_turn().map(|(agent, _)| agent.name()).unwrap_or_default();
            EnvError::Opponent { name, seat, cause }
        })
    }

    fn first_step(&self) -> Step {
        self.report(vec![0.0; self.config.rules.players()], false, false)
    }

    pub(crate) fn report(&self, rewards: Vec<f32>, terminated: bool, truncated: bool) -> Step {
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
