//! Who sits where.

use serde::{Deserialize, Serialize};

use crate::narration::words::tidy_name;
use crate::narration::{YOU, unnamed_person};

/// Short, unlike specs, and with no digit to mistake for a card.
const BOT_NAMES: [&str; 12] =
    ["Fox", "Owl", "Bear", "Hare", "Wolf", "Lynx", "Crow", "Elk", "Otter", "Mole", "Swan", "Toad"];

/// Who plays a seat: a person, unless a bot is named.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Occupant {
    /// A new game makes one up if it is empty.
    #[serde(default)]
    pub name: String,
    /// What the front end knows the bot by, such as its spec. It goes into the record.
    #[serde(default)]
    pub bot: Option<String>,
}

impl Occupant {
    /// A person, whose name may be empty.
    pub fn person(name: impl Into<String>) -> Self {
        Self { name: name.into(), bot: None }
    }

    /// A bot, which gets the name of an animal.
    pub fn bot(bot: impl Into<String>) -> Self {
        Self { name: String::new(), bot: Some(bot.into()) }
    }
}

/// Tidies the names that were given, and makes up the others.
pub(crate) fn name_seats(seats: &mut [Occupant]) {
    let people = seats.iter().filter(|seat| seat.bot.is_none()).count();
    let mut bots = 0;
    for (index, seat) in seats.iter_mut().enumerate() {
        seat.name = tidy_name(&seat.name);
        if seat.name.is_empty() || (seat.bot.is_some() && seat.name == YOU) {
            seat.name = match (&seat.bot, BOT_NAMES.get(bots)) {
                (None, _) if people == 1 => YOU.into(),
                (None, _) => unnamed_person(index),
                (Some(_), Some(&name)) => name.into(),
                (Some(_), None) => format!("Bot {}", index + 1),
            };
        }
        bots += usize::from(seat.bot.is_some());
    }
}
