//! The options that a game is played with.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Seat;

/// A valid set of options. The default is the standard game for four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Options", into = "Options")]
pub struct Rules {
    players: u8,
    decks: u8,
    reinforcement_decks: u8,
    blind_attacks: bool,
}

/// Options that no game can be played with.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum RulesError {
    #[error("{option} must be {min} to {max}, not {value}")]
    OutOfRange { option: &'static str, value: usize, min: usize, max: usize },
    #[error("{players} players need at least {needed} decks, not {decks}")]
    TooFewCards { players: usize, decks: usize, needed: usize },
}

pub(crate) fn in_range(
    option: &'static str,
    value: usize,
    min: usize,
    max: usize,
) -> Result<u8, RulesError> {
    if (min..=max).contains(&value) {
        Ok(value as u8)
    } else {
        Err(RulesError::OutOfRange { option, value, min, max })
    }
}

impl Rules {
    /// The largest table.
    pub const MAX_PLAYERS: usize = 100;

    /// The standard rules for 2 to 100 players: a deck for every four, and no house rule.
    pub fn standard(players: usize) -> Result<Self, RulesError> {
        let players = in_range("players", players, 2, Self::MAX_PLAYERS)?;
        Ok(Self {
            players,
            decks: players.div_ceil(4),
            reinforcement_decks: 1,
            blind_attacks: false,
        })
    }

    /// The rules that a user's options ask for. Whatever is not given takes its default.
    pub fn from_options(
        players: Option<usize>,
        decks: Option<usize>,
        reinforcement_decks: Option<usize>,
        blind_attacks: bool,
    ) -> Result<Self, RulesError> {
        let standard = players.map_or(Ok(Self::default()), Self::standard)?;
        standard
            .with_blind_attacks(blind_attacks)
            .with_decks(decks.unwrap_or(standard.decks()))?
            .with_reinforcement_decks(reinforcement_decks.unwrap_or(standard.reinforcement_decks()))
    }

    /// The same decks and house rules at a table of another size.
    pub fn with_players(self, players: usize) -> Result<Self, RulesError> {
        Self { players: Self::standard(players)?.players, ..self }.with_decks(self.decks())
    }

    /// Plays with 1 to 50 decks, which must leave a main pile after the deal.
    pub fn with_decks(self, decks: usize) -> Result<Self, RulesError> {
        let rules = Self { decks: in_range("decks", decks, 1, 50)?, ..self };
        let players = self.players();
        let needed = 3 * players / 52 + 1;
        if decks < needed {
            return Err(RulesError::TooFewCards { players, decks, needed });
        }
        Ok(rules)
    }

    /// Gives each player 1 to 9 reinforcement decks before won cards become casualties.
    pub fn with_reinforcement_decks(self, count: usize) -> Result<Self, RulesError> {
        Ok(Self { reinforcement_decks: in_range("reinforcement_decks", count, 1, 9)?, ..self })
    }

    /// Allows or forbids attacking with one's face-down card.
    pub fn with_blind_attacks(self, blind_attacks: bool) -> Self {
        Self { blind_attacks, ..self }
    }

    /// The number of seats.
    #[inline]
    pub fn players(self) -> usize {
        self.players.into()
    }

    /// The number of 52-card decks.
    #[inline]
    pub fn decks(self) -> usize {
        self.decks.into()
    }

    /// How many reinforcement decks each player gets.
    #[inline]
    pub fn reinforcement_decks(self) -> usize {
        self.reinforcement_decks.into()
    }

    /// Whether a player may attack with their face-down card.
    #[inline]
    pub fn blind_attacks(self) -> bool {
        self.blind_attacks
    }

    /// The number of actions in an environment, legal or not.
    #[inline]
    pub fn actions(self) -> usize {
        2 + 9 * (self.players() - 1)
    }

    /// Every seat, from the dealer on.
    #[inline]
    pub fn seats(self) -> impl ExactSizeIterator<Item = Seat> + Clone {
        (0..self.players).map(Seat)
    }

    /// Every seat in turn order, starting with `first`.
    #[inline]
    pub fn seats_from(self, first: Seat) -> impl ExactSizeIterator<Item = Seat> + Clone {
        (0..self.players()).map(move |steps| self.seat_after(first, steps))
    }

    /// Both `seat` and `steps` must be below the number of players.
    #[inline]
    pub(crate) fn seat_after(self, seat: Seat, steps: usize) -> Seat {
        let sum = seat.index() + steps;
        Seat(if sum >= self.players() { sum - self.players() } else { sum } as u8)
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self { players: 4, decks: 1, reinforcement_decks: 1, blind_attacks: false }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.decks == 1 { "" } else { "s" };
        write!(f, "{} players, {} deck{plural}", self.players, self.decks)?;
        if self.reinforcement_decks > 1 {
            write!(f, ", {} reinforcement decks", self.reinforcement_decks)?;
        }
        if self.blind_attacks {
            write!(f, ", blind attacks")?;
        }
        Ok(())
    }
}

/// The stored form. Unknown keys are refused, so that a typo plays no other game.
#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    players: usize,
    decks: Option<usize>,
    reinforcement_decks: usize,
    blind_attacks: bool,
}

impl Default for Options {
    fn default() -> Self {
        let standard = Self::from(Rules::default());
        Self { decks: None, ..standard }
    }
}

impl From<Rules> for Options {
    fn from(rules: Rules) -> Self {
        Self {
            players: rules.players(),
            decks: Some(rules.decks()),
            reinforcement_decks: rules.reinforcement_decks(),
            blind_attacks: rules.blind_attacks,
        }
    }
}

impl TryFrom<Options> for Rules {
    type Error = RulesError;

    fn try_from(options: Options) -> Result<Self, RulesError> {
        let Options { players, decks, reinforcement_decks, blind_attacks } = options;
        Self::from_options(Some(players), decks, Some(reinforcement_decks), blind_attacks)
    }
}
