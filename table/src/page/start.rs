//! The ways in which a game comes to the page: dealt, set up, played on from another, or uploaded.

use std::io::BufRead;

use peace_env::{Position, ReadError, Record, RecordReader, Rules};
use serde::{Deserialize, Serialize};

use super::bots::Bots;
use super::game::{MAX_PLAYERS, check_size};
use crate::{Occupant, Session, TableError};

/// Turns times seats, which is what a replay's memory grows with.
const MAX_RECORD_SIZE: usize = 500_000;

/// A request for a new game.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewGame {
    seats: Vec<Occupant>,
    start: Start,
    /// Text, because JavaScript rounds large numbers.
    seed: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Start {
    Deal(Rules),
    Position(Box<Position>),
    /// After the first `turns` turns of another game.
    Game {
        id: String,
        turns: usize,
    },
}

impl NewGame {
    /// Starts it, with `default_seed` unless it has its own. `load` finds another game by its id.
    pub fn start<E: From<TableError>>(
        self,
        bots: &Bots,
        default_seed: u64,
        load: impl FnOnce(&str) -> Result<Session, E>,
    ) -> Result<Session, E> {
        for bot in self.seats.iter().filter_map(|seat| seat.bot.as_ref()) {
            bots.get(bot)?;
        }
        let seed =
            self.seed.map_or(Ok(default_seed), |text| text.trim().parse()).map_err(|_| {
                TableError::Refused(format!("a seed is a whole number from 0 to {}", u64::MAX))
            })?;
        let record = match self.start {
            Start::Deal(rules) => {
                check_size(rules)?;
                return Ok(Session::deal(rules, self.seats, seed)?);
            }
            Start::Position(position) => Record::new(&position, Vec::new()),
            Start::Game { id, turns } => first_turns(load(&id)?.record, turns)?,
        };
        check_size(record.rules)?;
        let session = Session::after(record, self.seats, seed)?;
        if session.position().is_over() {
            return Err(TableError::refused("the game is over by then").into());
        }
        Ok(session)
    }
}

fn first_turns(mut record: Record, turns: usize) -> Result<Record, TableError> {
    let played = record.turns.len();
    if turns > played {
        return Err(TableError::Refused(format!("the game has only {played} turns")));
    }
    record.turns.truncate(turns);
    record.places = None;
    record.forfeits.clear();
    Ok(record)
}

/// What became of an uploaded record file.
#[derive(Clone, Debug, Serialize)]
pub struct Upload {
    id: Option<String>,
    games: usize,
    warning: Option<String>,
}

impl Upload {
    /// Opens game number `game`, counting from 1, and hands it to `keep`, which gives it an id.
    ///
    /// If there are several and none is chosen, it only counts them.
    pub fn open<E: From<TableError>>(
        file: impl BufRead,
        game: Option<usize>,
        bots: &Bots,
        seed: u64,
        keep: impl FnOnce(Session) -> Result<String, E>,
    ) -> Result<Self, E> {
        let (number, mut chosen) = (game.unwrap_or(1), None);
        let mut upload = Self { id: None, games: 0, warning: None };
        for read in RecordReader::new(file) {
            match read {
                Ok(entry) => {
                    upload.games += 1;
                    chosen = chosen.or((upload.games == number).then_some(entry));
                }
                Err(cut @ ReadError::CutOff { .. }) if upload.games > 0 => {
                    upload.warning = Some(cut.to_string());
                }
                Err(cause) => return Err(TableError::refused(cause).into()),
            }
        }
        if game.is_some() || upload.games <= 1 {
            let (line, record) = chosen
                .ok_or_else(|| TableError::Refused(format!("the file has no game {number}")))?;
            let session = seat_record(record, bots, seed)
                .map_err(|cause| TableError::Refused(format!("line {line}: {cause}")))?;
            upload.id = Some(keep(session)?);
        }
        Ok(upload)
    }
}

/// Players whose names are those of bots on offer are those bots; the others are people.
fn seat_record(record: Record, bots: &Bots, seed: u64) -> Result<Session, TableError> {
    let most = MAX_RECORD_SIZE / record.rules.players().max(MAX_PLAYERS);
    if record.turns.len() > most {
        return Err(TableError::Refused(format!("it has over {most} turns; use peace review")));
    }
    let occupant = |index: usize| {
        let name = record.players.get(index).cloned().unwrap_or_default();
        Occupant { bot: bots.has(&name).then(|| name.clone()), name }
    };
    let seats = (0..record.rules.players()).map(occupant).collect();
    Session::after(record, seats, seed)
}
