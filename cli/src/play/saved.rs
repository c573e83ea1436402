//! The file of a saved game: a record, with one more key that says how to go on.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use peace_agents::AgentSpec;
use peace_env::{Game, Record, Rng, Rules};
use serde::{Deserialize, Serialize};

use crate::files;

const FORMAT: &str = "peace-save/1";
pub(super) const LIMIT_MIB: usize = 64;

#[derive(Clone, Debug, Serialize)]
pub(super) struct SavedGame {
    #[serde(flatten)]
    pub(super) record: Record,
    #[serde(rename = "save")]
    pub(super) table: Table,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Table {
    format: String,
    /// With the record's moves it gives the unseen cards.
    pub(super) seed: u64,
    pub(super) seats: Vec<Occupant>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Occupant {
    pub(super) name: String,
    /// `None` for a person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) bot: Option<AgentSpec>,
}

#[derive(Deserialize)]
struct SaveKey<T> {
    save: T,
}

#[derive(Deserialize)]
struct Version {
    format: String,
}

impl SavedGame {
    pub(super) fn new(rules: Rules, seed: u64, seats: Vec<Occupant>) -> Self {
        let record = Record::new(deal(rules, seed).position(), Vec::new());
        Self { record, table: Table { format: FORMAT.into(), seed, seats } }
    }

    pub(super) fn read(path: &Path) -> anyhow::Result<Self> {
        Self::parse(&files::read_text(path, LIMIT_MIB)?).with_context(|| files::input_name(path))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        // The version comes first, because a newer file may differ in any other way.
        match serde_json::from_str::<SaveKey<Option<Version>>>(text).context("not a saved game")? {
            SaveKey { save: Some(Version { format }) } if format == FORMAT => {}
            SaveKey { save: Some(Version { format }) } => {
                bail!("the format is {format:?}, but this version of Peace reads {FORMAT:?}")
            }
            SaveKey { save: None } => bail!("not a saved game"),
        }
        let table = serde_json::from_str::<SaveKey<Table>>(text)?.save;
        let saved = Self { record: serde_json::from_str(text)?, table };
        let (seats, players) = (&saved.table.seats, saved.record.rules.players());
        ensure!(seats.len() == players, "{players} players, but {} seats", seats.len());
        ensure!(seats.iter().any(|seat| seat.bot.is_none()), "no seat is a person's");
        saved.record.replay()?;
        saved.game()?;
        Ok(saved)
    }

    /// Deals from the seed again and makes the recorded moves.
    pub(super) fn game(&self) -> anyhow::Result<Game> {
        let mut game = deal(self.record.rules, self.table.seed);
        let mut again = Record::new(game.position(), Vec::new());
        let legal =
            self.record.turns.iter().all(|turn| again.play(&mut game, turn.mv, |_| {}).is_ok());
        let same = again.deal == self.record.deal && again.turns == self.record.turns;
        ensure!(legal && same, "the seed does not give the recorded cards");
        Ok(game)
    }
}

fn deal(rules: Rules, seed: u64) -> Game {
    Game::new(rules, Rng::for_cards(seed, 0))
}
