//! A position as it is written down, and the checks that make it a [`Position`].
//!
//! A position is refused when:
//!
//! - the number of seats is not `players`;
//! - it has more cards of a rank than the decks do;
//! - the unseen cards are not as many as `main` and the `?`s together;
//! - `turn` is not a seat that is in, or fewer than two seats are in;
//! - a zone has two `?`s;
//! - there is an empty slot, a casualty or a card in a next deck while the main pile lasts;
//! - a seat has an empty slot and also a card to draw or a further deck;
//! - `decks_left` is more than the rules give, or is 0 beside a next deck;
//! - a `place` is taken twice, belongs to a seat that is in, or is too good for a seat that is out.

use serde::{Deserialize, Serialize};

use crate::{Card, Cards, Pile, Player, Position, Rank, Rules, Seat, Zone};

/// An unchecked position at a player's turn, with the keys of its JSON form.
///
/// `Position::try_from` checks it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// The options in force.
    #[serde(default)]
    pub rules: Rules,
    /// The seat to move.
    pub turn: Seat,
    /// The number of passes in a row.
    #[serde(default)]
    pub passes: u32,
    /// The number of cards in the main pile.
    pub main: usize,
    /// The cards that have left the game.
    #[serde(default)]
    pub casualties: Cards,
    /// Each seat's cards.
    pub seats: Vec<SeatSetup>,
}

/// One seat of a [`Setup`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeatSetup {
    /// The battle zone; `---` for a seat that is out.
    pub zone: Zone,
    /// The reinforcement deck.
    #[serde(default)]
    pub deck: Cards,
    /// The next deck, under rules with several reinforcement decks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_deck: Option<Cards>,
    /// Further decks left. By default all of them, or none beside an empty slot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decks_left: Option<usize>,
    /// The place of a seat that is out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<usize>,
}

impl SeatSetup {
    /// A seat with this zone and no other cards.
    pub fn new(zone: Zone) -> Self {
        Self { zone, deck: Cards::default(), next_deck: None, decks_left: None, place: None }
    }
}

/// Why no game can reach a [`Setup`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum PositionError {
    #[error("the rules are for {players} players, but {seats} seats are given")]
    SeatCount { players: usize, seats: usize },
    #[error("the rank {rank} occurs more than the {limit} times that the decks hold it")]
    RankTooOften { rank: Rank, limit: usize },
    #[error(
        "{unseen} cards are unseen, but there are {main} in the main pile and {face_down} face down"
    )]
    UnseenCount { unseen: usize, main: usize, face_down: usize },
    #[error("turn is {0}, which is not a seat that is still in")]
    Turn(Seat),
    #[error("fewer than two players are in")]
    TooFewIn,
    #[error("seat {0} has more than one face-down card")]
    SeveralFaceDown(Seat),
    #[error("the main pile still has cards, so there cannot be {0}")]
    MainPileLasts(&'static str),
    #[error("seat {0} has an empty slot, but could still draw from its deck or a further one")]
    CouldDraw(Seat),
    #[error("seat {seat} has {decks_left} further decks left, but these rules allow {limit}")]
    DecksLeft { seat: Seat, decks_left: usize, limit: usize },
    #[error("seat {0} has a next deck, but no further deck left")]
    StrayNextDeck(Seat),
    #[error(
        "seat {seat} cannot have place {place}: places go to seats that are out, one each, from the last"
    )]
    Place { seat: Seat, place: usize },
}

/// Moves `cards` out of `unseen` into a pile of their own.
fn take(
    unseen: &mut Pile,
    cards: impl IntoIterator<Item = Rank>,
    rules: Rules,
) -> Result<Pile, PositionError> {
    let mut pile = Pile::default();
    for rank in cards {
        if unseen.count(rank) == 0 {
            return Err(PositionError::RankTooOften { rank, limit: 4 * rules.decks() });
        }
        unseen.remove(rank);
        pile.add(rank);
    }
    Ok(pile)
}

impl SeatSetup {
    fn to_player(
        &self,
        seat: Seat,
        rules: Rules,
        unseen: &mut Pile,
    ) -> Result<Player, PositionError> {
        if self.zone.count(Card::FaceDown) > 1 {
            return Err(PositionError::SeveralFaceDown(seat));
        }
        take(unseen, self.zone.face_up().map(|(_, rank)| rank), rules)?;
        let deck = take(unseen, self.deck.iter().copied(), rules)?;
        let next_deck =
            take(unseen, self.next_deck.iter().flat_map(|cards| cards.iter().copied()), rules)?;
        let empty_slots = self.zone.count(Card::Empty);
        let limit = rules.reinforcement_decks() - 1;
        let decks_left = self.decks_left.unwrap_or(if empty_slots > 0 { 0 } else { limit });
        if decks_left > limit {
            return Err(PositionError::DecksLeft { seat, decks_left, limit });
        }
        let decks_left = decks_left as u8;
        Ok(Player {
            zone: self.zone,
            face_up: self.zone.face_up_slots(),
            is_in: empty_slots < 3,
            decks_left,
            place: 0,
            deck,
            next_deck,
        })
    }
}

impl Setup {
    /// Like `Position::try_from`, but a finished game is accepted too, as in a saved game.
    pub(crate) fn to_position_or_end(&self) -> Result<Position, PositionError> {
        let rules = self.rules;
        if self.seats.len() != rules.players() {
            return Err(PositionError::SeatCount {
                players: rules.players(),
                seats: self.seats.len(),
            });
        }
        let mut unseen = Pile::of_decks(rules.decks());
        let casualties = take(&mut unseen, self.casualties.iter().copied(), rules)?;
        let seats = rules.seats().zip(&self.seats);
        let players = seats.map(|(seat, setup)| setup.to_player(seat, rules, &mut unseen));
        let players: smallvec::SmallVec<[Player; _]> = players.collect::<Result<_, _>>()?;
        let face_down = self.seats.iter().filter(|seat| seat.zone.face_down().is_some()).count();
        if unseen.len().checked_sub(face_down) != Some(self.main) {
            return Err(PositionError::UnseenCount {
                unseen: unseen.len(),
                main: self.main,
                face_down,
            });
        }
        let mut position = Position {
            rules,
            turn: self.turn,
            players_in: players.iter().filter(|player| player.is_in).count() as u8,
            passes: self.passes,
            main_pile: self.main as u16,
            face_up_cards: players.iter().map(|player| player.face_up.len() as u16).sum(),
            draw: None,
            battle: None,
            unseen,
            casualties,
            players,
        };
        if !position.players.get(self.turn.index()).is_some_and(Player::is_in) {
            return Err(PositionError::Turn(self.turn));
        }
        check_draws(&position)?;
        self.assign_places(&mut position)?;
        Ok(position)
    }

    fn assign_places(&self, position: &mut Position) -> Result<(), PositionError> {
        let players_in = position.players_in();
        for (seat, setup) in self.rules.seats().zip(&self.seats) {
            let Some(place) = setup.place else { continue };
            let possible = if position[seat].is_in {
                position.is_over() && place == 1
            } else {
                (players_in + 1..=self.rules.players()).contains(&place)
            };
            if !possible || position.players.iter().any(|other| other.place() == Some(place)) {
                return Err(PositionError::Place { seat, place });
            }
            position.player_mut(seat).place = place as u8;
        }
        Ok(())
    }
}

/// Checks what follows from the order in which cards are drawn and lost.
fn check_draws(position: &Position) -> Result<(), PositionError> {
    let main_lasts = position.main_pile > 0;
    if main_lasts && !position.casualties.is_empty() {
        return Err(PositionError::MainPileLasts("a casualty"));
    }
    for (seat, player) in position.rules.seats().zip(position.players()) {
        let has_gap = player.zone.count(Card::Empty) > 0;
        if main_lasts && has_gap {
            return Err(PositionError::MainPileLasts("an empty slot"));
        } else if main_lasts && !player.next_deck.is_empty() {
            return Err(PositionError::MainPileLasts("a card in a next deck"));
        } else if has_gap && (player.deck.len() + player.next_deck.len() + player.decks_left() > 0)
        {
            return Err(PositionError::CouldDraw(seat));
        } else if player.decks_left == 0 && !player.next_deck.is_empty() {
            return Err(PositionError::StrayNextDeck(seat));
        }
    }
    Ok(())
}

impl TryFrom<&Setup> for Position {
    type Error = PositionError;

    fn try_from(setup: &Setup) -> Result<Self, PositionError> {
        let players_in = setup.seats.iter().filter(|seat| seat.zone.count(Card::Empty) < 3).count();
        if players_in < 2 && setup.seats.len() == setup.rules.players() {
            return Err(PositionError::TooFewIn);
        }
        setup.to_position_or_end()
    }
}

impl Position {
    /// The position as it is written down. `None` in the middle of a move, which has no such form.
    pub fn to_setup(&self) -> Option<Setup> {
        let several_decks = self.rules.reinforcement_decks() > 1;
        let seat = |player: &Player| SeatSetup {
            zone: player.zone,
            deck: player.deck.cards().collect(),
            next_deck: several_decks.then(|| player.next_deck.cards().collect()),
            decks_left: several_decks.then_some(player.decks_left()),
            place: player.place(),
        };
        self.draw.is_none().then(|| Setup {
            rules: self.rules,
            turn: self.turn,
            passes: self.passes,
            main: self.main_pile(),
            casualties: self.casualties.cards().collect(),
            seats: self.players.iter().map(seat).collect(),
        })
    }
}

impl Serialize for Position {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let unwritable =
            || serde::ser::Error::custom("a position cannot be written in the middle of a move");
        self.to_setup().ok_or_else(unwritable)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Position::try_from(&Setup::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
