//! One game on the page: who sits where, what has been played, and the cards still hidden.

use std::io::{self, Write};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use peace_agents::Greedy;
use peace_env::{Agent, Game, Move, Position, Record, Replay, Rng, Rules, Seat};
use serde::{Deserialize, Serialize};

use super::bots::Bots;
use super::error::{ApiError, ApiResult};
use crate::narration::Narrator;
use crate::narration::words::{BOT_NAMES, printable};

pub(super) const FORMAT: &str = "peace-browser-game/1";
/// A bot's thinking grows with the table, so these two also bound the time of a single move.
pub(super) const MAX_PLAYERS: usize = 20;
const MAX_DECKS: usize = 10;
const MAX_NAME_CHARS: usize = 40;
/// A request for bots' moves starts no further move after this long.
const THINKING_TIME: Duration = Duration::from_millis(500);
/// The seat of this name is spoken to in the second person.
const YOU: &str = "You";

/// Who plays a seat: a person, unless a bot is named.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Occupant {
    #[serde(default)]
    pub(super) name: String,
    #[serde(default)]
    pub(super) bot: Option<String>,
}

/// This is also the stored form. It holds the face-down cards, so it is never sent to the page.
#[derive(Serialize, Deserialize)]
pub(super) struct Table {
    format: String,
    /// Counts the changes, so that a request can say which state it means.
    pub(super) revision: u64,
    /// Seconds since 1970.
    pub(super) updated: u64,
    pub(super) seed: u64,
    pub(super) seats: Vec<Occupant>,
    pub(super) record: Record,
    game: Game,
}

impl Table {
    /// `record` is what has led to `game`; it may be empty.
    pub(super) fn new(
        mut seats: Vec<Occupant>,
        seed: u64,
        mut record: Record,
        game: Game,
    ) -> ApiResult<Self> {
        let players = record.rules.players();
        if seats.len() != players {
            let given = seats.len();
            return Err(ApiError::invalid(format_args!("{given} seats for {players} players")));
        }
        name_seats(&mut seats);
        record.players =
            seats.iter().map(|seat| seat.bot.as_ref().unwrap_or(&seat.name).clone()).collect();
        Ok(Self { format: FORMAT.into(), revision: 0, updated: now(), seed, seats, record, game })
    }

    pub(super) fn position(&self) -> &Position {
        self.game.position()
    }

    /// The game so far. It fails only if the stored file was damaged.
    pub(super) fn replay(&self) -> ApiResult<Replay> {
        let damaged = |cause| ApiError::invalid(format_args!("the saved game is damaged: {cause}"));
        let replay = self.record.replay().map_err(|cause| damaged(cause.to_string()))?;
        if replay.end != *self.position() || self.seats.len() != self.record.rules.players() {
            return Err(damaged("its record does not match its table".into()));
        }
        Ok(replay)
    }

    pub(super) fn narrator(&self) -> Narrator {
        let names: Vec<_> = self.seats.iter().map(|seat| seat.name.clone()).collect();
        let you = self.record.rules.seats().find(|seat| names[seat.index()] == YOU);
        Narrator::new(&names, you)
    }

    /// For advice, which calls the mover "you", so that nobody else can go by that name.
    pub(super) fn adviser(&self, mover: Seat) -> Narrator {
        let name = |(index, seat): (usize, &Occupant)| match &*seat.name {
            YOU if index != mover.index() => format!("Player {}", index + 1),
            name => name.into(),
        };
        Narrator::new(&self.seats.iter().enumerate().map(name).collect::<Vec<_>>(), Some(mover))
    }

    /// The bot whose turn it is.
    fn bot_to_move(&self) -> Option<&str> {
        let position = self.position();
        self.seats[position.turn().index()].bot.as_deref().filter(|_| !position.is_over())
    }

    /// Makes a person's move.
    pub(super) fn play(&mut self, mv: Move) -> ApiResult<()> {
        if self.bot_to_move().is_some() {
            return Err(ApiError::invalid("it is a bot's turn"));
        }
        self.apply(mv)
    }

    fn apply(&mut self, mv: Move) -> ApiResult<()> {
        self.record
            .play(&mut self.game, mv, |_| {})
            .map_err(|cause| ApiError::invalid(self.narrator().refusal(self.position(), cause)))
    }

    /// Makes one bot's move or, with `all`, as many in a row as the thinking time allows.
    pub(super) fn advance(&mut self, bots: &Bots, all: bool) -> ApiResult<()> {
        if self.bot_to_move().is_none() {
            return Err(ApiError::invalid("it is not a bot's turn"));
        }
        check_size(self.record.rules)?;
        let started = Instant::now();
        while let Some(name) = self.bot_to_move() {
            let mv = self.ask(bots.get(name)?)?;
            self.apply(mv)?;
            if !all || started.elapsed() >= THINKING_TIME {
                break;
            }
        }
        Ok(())
    }

    /// A bot that fails to give a legal move forfeits, and `greedy` plays out its seat.
    fn ask(&mut self, bot: &dyn Agent) -> ApiResult<Move> {
        let position = self.game.position();
        let seat = position.turn();
        // A stream for each turn, so that restarts and take-backs do not change a bot's choices.
        let mut rng = Rng::for_agent(self.seed, self.record.turns.len() as u64, seat);
        if !self.record.forfeits.contains(&seat) {
            match bot
                .choose(position, &mut rng)
                .and_then(|mv| Ok(position.check(mv).map(|()| mv)?))
            {
                Ok(mv) => return Ok(mv),
                Err(cause) => {
                    let _ = writeln!(io::stderr(), "warning: {} forfeits: {cause}", bot.name());
                    self.record.forfeits.push(seat);
                }
            }
        }
        Greedy.choose(position, &mut rng).map_err(ApiError::internal)
    }

    /// How many turns came before the last move that a person made.
    pub(super) fn last_choice(&self, replay: &Replay) -> Option<usize> {
        let is_person = |seat: Seat| self.seats[seat.index()].bot.is_none();
        replay.turns.iter().rposition(|turn| is_person(turn.before.turn()))
    }

    /// Undoes the last move that a person made, and all that followed it. Forfeits stand.
    pub(super) fn take_back(&mut self) -> ApiResult<()> {
        let turns = self
            .last_choice(&self.replay()?)
            .ok_or_else(|| ApiError::invalid("there is no move to take back"))?;
        let (record, position) = self.first_turns(turns)?;
        // Cards seen since then are shuffled back, or taking back would be a way to peek.
        self.game = Game::from_position(position, Rng::for_cards(self.seed, 1 + self.revision));
        let forfeits = std::mem::replace(&mut self.record, record).forfeits;
        self.record.forfeits = forfeits;
        Ok(())
    }

    /// The record of the first `turns` turns, and the position that they lead to.
    pub(super) fn first_turns(&self, turns: usize) -> ApiResult<(Record, Position)> {
        let played = self.record.turns.len();
        if turns > played {
            return Err(ApiError::invalid(format_args!("the game has only {played} turns")));
        }
        let mut record = self.record.clone();
        record.turns.truncate(turns);
        record.places = None;
        record.forfeits.clear();
        let position = record.replay().map_err(ApiError::invalid)?.end;
        Ok((record, position))
    }

    pub(super) fn mark_changed(&mut self) {
        self.revision += 1;
        self.updated = now();
    }
}

/// Refuses a table that is too large to play on, though its record can still be reviewed.
pub(super) fn check_size(rules: Rules) -> ApiResult<()> {
    if rules.players() > MAX_PLAYERS || rules.decks() > MAX_DECKS {
        return Err(ApiError::invalid(format_args!(
            "a game in the browser has at most {MAX_PLAYERS} players and {MAX_DECKS} decks"
        )));
    }
    Ok(())
}

/// Tidies the names that were given, and makes up the others.
fn name_seats(seats: &mut [Occupant]) {
    let people = seats.iter().filter(|seat| seat.bot.is_none()).count();
    let mut bots = 0;
    for (index, seat) in seats.iter_mut().enumerate() {
        seat.name = printable(&seat.name).trim().chars().take(MAX_NAME_CHARS).collect();
        if seat.name.is_empty() || (seat.bot.is_some() && seat.name == YOU) {
            seat.name = match (&seat.bot, BOT_NAMES.get(bots)) {
                (None, _) if people == 1 => YOU.into(),
                (None, _) => format!("Player {}", index + 1),
                (Some(_), Some(&name)) => name.into(),
                (Some(_), None) => format!("Bot {}", index + 1),
            };
        }
        bots += usize::from(seat.bot.is_some());
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs())
}
