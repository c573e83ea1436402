//! The format `peace-save/1`: a record, with one more key that says how to go on.

use peace_env::{Game, Record};
use serde::{Deserialize, Serialize};

use crate::session::dealt;
use crate::{Occupant, Session, TableError};

const FORMAT: &str = "peace-save/1";

#[derive(Serialize, Deserialize)]
struct Save {
    format: String,
    seed: u64,
    seats: Vec<SavedSeat>,
    /// Absent as long as the seed and the record's moves give the unseen cards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shuffled: Option<Shuffled>,
}

/// Unlike a request for a seat, it may have keys that a later version added.
#[derive(Serialize, Deserialize)]
struct SavedSeat {
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bot: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Shuffled {
    shuffle: u64,
    game: Game,
}

#[derive(Serialize)]
struct File<'a> {
    #[serde(flatten)]
    record: &'a Record,
    save: Save,
}

#[derive(Deserialize)]
struct SaveKey<T> {
    save: T,
}

#[derive(Deserialize)]
struct Version {
    format: String,
}

impl Session {
    /// The game as one line of JSON, which whatever reads records reads too.
    pub fn to_save(&self) -> Result<String, TableError> {
        let Self { seed, ref record, ref game, shuffle, .. } = *self;
        let seat = |Occupant { name, bot }| SavedSeat { name, bot };
        let seats = self.seats.iter().cloned().map(seat).collect();
        let follows_from_seed = shuffle == 0 && redeal(record, seed).as_ref() == Some(game);
        let shuffled = (!follows_from_seed).then(|| Shuffled { shuffle, game: game.clone() });
        let save = Save { format: FORMAT.into(), seed, seats, shuffled };
        Ok(serde_json::to_string(&File { record, save })?)
    }

    /// Opens what [`Session::to_save`] wrote.
    pub fn from_save(text: &str) -> Result<Self, TableError> {
        // The version comes first, because a newer file may differ in any other way.
        let version = serde_json::from_str::<SaveKey<Option<Version>>>(text)
            .map_err(|cause| TableError::Refused(format!("not a saved game: {cause}")))?;
        let version = version.save.ok_or_else(|| TableError::refused("not a saved game"))?;
        TableError::check_format(version.format, FORMAT)?;
        let Save { seed, seats, shuffled, .. } = serde_json::from_str::<SaveKey<_>>(text)?.save;
        let record: Record = serde_json::from_str(text)?;
        record.replay()?;
        let Shuffled { shuffle, game } = shuffled
            .or_else(|| Some(Shuffled { shuffle: 0, game: redeal(&record, seed)? }))
            .ok_or_else(|| {
                TableError::Damaged("the seed does not give the recorded cards".into())
            })?;
        let seats = seats.into_iter().map(|SavedSeat { name, bot }| Occupant { name, bot });
        Self { seed, seats: seats.collect(), record, game, shuffle, streams_by_seat: false }
            .checked()
    }
}

/// Deals from `seed` again and makes the recorded moves. `None` if other cards come up.
fn redeal(record: &Record, seed: u64) -> Option<Game> {
    let mut game = dealt(record.rules, seed);
    let mut again = Record::new(game.position(), Vec::new());
    record.turns.iter().try_for_each(|turn| again.play(&mut game, turn.mv, |_| {})).ok()?;
    (again.deal == record.deal && again.turns == record.turns).then_some(game)
}
