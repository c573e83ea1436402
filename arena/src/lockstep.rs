//! Playing many games side by side on one thread, so that each agent gets its moves in batches.

use std::sync::Arc;
use std::time::Instant;

use peace_agents::bot::{STAND_IN, move_or_forfeit};
use peace_env::{Agent, AgentError, Decision, Game, Interrupt, Move, Record, Rng, Rules, Seat};

use crate::{ArenaError, Forfeit, StyleCounts};

/// Enough for a network to run at full speed, and few enough to stay in the cache.
pub(crate) const GAMES_AT_ONCE: usize = 128;

/// A game in play, with all that is noted about it.
pub(crate) struct LiveGame {
    /// From 1, as users count games.
    pub(crate) number: u64,
    game: Game,
    seats: Vec<SeatedAgent>,
    pub(crate) turns: u64,
    pub(crate) forfeits: Vec<Forfeit>,
    pub(crate) record: Option<Record>,
    /// By seat; empty unless asked for.
    pub(crate) styles: Vec<StyleCounts>,
}

struct SeatedAgent {
    /// An index among the agents; one past the last for the stand-in, after a forfeit.
    agent: usize,
    rng: Rng,
}

impl LiveGame {
    /// Game `number` of a run (from 0), on the cards of `deal`, with an agent's index for each seat.
    pub(crate) fn new(
        rules: Rules,
        seed: u64,
        deal: u64,
        number: u64,
        agents: impl Iterator<Item = usize>,
    ) -> Self {
        let seated = |(seat, agent)| SeatedAgent { agent, rng: Rng::for_agent(seed, number, seat) };
        Self {
            number: number + 1,
            game: Game::new(rules, Rng::for_cards(seed, deal)),
            seats: rules.seats().zip(agents).map(seated).collect(),
            turns: 0,
            forfeits: Vec::new(),
            record: None,
            styles: Vec::new(),
        }
    }

    pub(crate) fn keep_record(&mut self, names: &[String]) {
        let players = self.seats.iter().map(|seated| names[seated.agent].clone());
        self.record = Some(Record::new(self.game.position(), players.collect()));
    }

    pub(crate) fn keep_styles(&mut self) {
        self.styles = vec![StyleCounts::default(); self.seats.len()];
    }

    /// Each seat's place as scored. The game must be over.
    pub(crate) fn places(&self) -> Vec<usize> {
        let played = self.game.position().places().expect("the game was played to its end");
        if self.forfeits.is_empty() {
            return played;
        }
        let forfeits: Vec<Seat> = self.forfeits.iter().map(|forfeit| forfeit.seat).collect();
        Record::score(&played, &forfeits)
    }

    /// The seat that is scored first. The game must be over.
    pub(crate) fn winner(&self) -> usize {
        match self.forfeits.is_empty() {
            true => self.game.position().turn().index(),
            false => self.places().iter().position(|&place| place == 1).expect("one seat is first"),
        }
    }

    #[inline]
    fn agent_to_move(&self) -> Option<usize> {
        let position = self.game.position();
        (!position.is_over()).then(|| self.seats[position.turn().index()].agent)
    }

    #[inline]
    fn decision(&mut self, agent: &dyn Agent) -> Decision<'_> {
        let position = self.game.position();
        Decision::new(position, &mut self.seats[position.turn().index()].rng)
            .with_history_for(agent, self.record.as_ref())
    }

    /// `nanos` is the time that the move took, unless the stand-in made it.
    ///
    /// As a call of its own, it would cost random games a tenth of their speed.
    #[inline(always)]
    fn play(&mut self, mv: Move, agent: &dyn Agent, nanos: Option<u64>) -> Result<(), ArenaError> {
        let position = self.game.position();
        if let (Some(style), Some(nanos)) = (self.styles.get_mut(position.turn().index()), nanos) {
            style.note(position, mv, nanos);
        }
        self.turns += 1;
        let played = match &mut self.record {
            Some(record) => record.play(&mut self.game, mv, |_| {}),
            None => self.game.play(mv),
        };
        let game = self.number;
        played.map_err(|cause| ArenaError::IllegalMove { agent: agent.name(), game, mv, cause })
    }

    /// Hands the seat to the stand-in if `error` is a bot's fault; any other ends the games.
    #[cold]
    fn forfeit(
        &mut self,
        error: AgentError,
        agent: &dyn Agent,
        stand_in: usize,
    ) -> Result<(), ArenaError> {
        let (game, seat) = (self.number, self.game.position().turn());
        let (mv, fault) = move_or_forfeit(Err(error), &mut self.decision(STAND_IN))
            .map_err(|cause| ArenaError::Agent { agent: agent.name(), game, cause })?;
        let agent = std::mem::replace(&mut self.seats[seat.index()].agent, stand_in);
        self.forfeits.extend(fault.map(|fault| Forfeit { agent, game, seat, fault }));
        if let Some(record) = &mut self.record {
            record.forfeits.push(seat);
        }
        self.play(mv, STAND_IN, None)
    }
}

/// Plays every game to its end.
pub(crate) fn play_out(
    games: &mut [LiveGame],
    agents: &[Arc<dyn Agent>],
    interrupt: Interrupt,
) -> Result<(), ArenaError> {
    let stand_in = agents.len();
    let mut queues: Vec<Vec<&mut LiveGame>> = (0..=stand_in).map(|_| Vec::new()).collect();
    for live in games {
        enqueue(&mut queues, live);
    }
    let mut batch = Vec::new();
    while let Some(index) = next_to_ask(&queues) {
        if interrupt.check().is_err() {
            return Err(ArenaError::Cancelled);
        }
        let agent = agents.get(index).map_or(STAND_IN, |agent| &**agent);
        std::mem::swap(&mut batch, &mut queues[index]);
        let mut decisions: Vec<_> =
            batch.iter_mut().map(|live| live.decision(agent).with_interrupt(interrupt)).collect();
        let started = Instant::now();
        let answers = agent.choose_batch(&mut decisions);
        let nanos = started.elapsed().as_nanos() as u64 / batch.len() as u64;
        if answers.len() != batch.len() {
            let (decisions, answers) = (batch.len(), answers.len());
            return Err(ArenaError::BatchLength { agent: agent.name(), decisions, answers });
        }
        for (live, answer) in batch.iter_mut().zip(answers) {
            match answer {
                Ok(mv) => live.play(mv, agent, (index != stand_in).then_some(nanos))?,
                Err(_) if interrupt.check().is_err() => return Err(ArenaError::Cancelled),
                Err(error) => live.forfeit(error, agent, stand_in)?,
            }
        }
        // Most games of a simulation go straight back to their one agent.
        if agents.len() == 1 && index == 0 {
            let leaves = |live: &mut &mut LiveGame| {
                live.game.position().is_over() || !live.forfeits.is_empty()
            };
            let leaving: Vec<_> = batch.extract_if(.., leaves).collect();
            std::mem::swap(&mut batch, &mut queues[0]);
            batch.extend(leaving);
        }
        batch.drain(..).for_each(|live| enqueue(&mut queues, live));
    }
    Ok(())
}

#[inline]
fn enqueue<'a>(queues: &mut [Vec<&'a mut LiveGame>], live: &'a mut LiveGame) {
    if let Some(agent) = live.agent_to_move() {
        queues[agent].push(live);
    }
}

/// The agent with the most games waiting. The first, which is the one being measured, is asked only
/// when all games wait for it: that gives it the fewest and largest batches.
fn next_to_ask(queues: &[Vec<&mut LiveGame>]) -> Option<usize> {
    let waiting = (0..queues.len()).filter(|&agent| !queues[agent].is_empty());
    waiting.max_by_key(|&agent| (agent != 0, queues[agent].len()))
}
