//! The state of a game, as the whole table knows it.

use std::ops::Index;

use smallvec::SmallVec;

use crate::zone::SlotSet;
use crate::{Battle, Card, Pile, Rank, Rules, Seat, Slot, Source, Zone};

/// One seat's cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Player {
    pub(crate) zone: Zone,
    /// Follows from `zone`; kept because every move asks for it.
    pub(crate) face_up: SlotSet,
    pub(crate) is_in: bool,
    pub(crate) decks_left: u8,
    /// 0 while undecided, or when a position did not give it.
    pub(crate) place: u8,
    pub(crate) deck: Pile,
    pub(crate) next_deck: Pile,
}

impl Player {
    /// The battle zone.
    #[inline]
    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// The reinforcement deck.
    #[inline]
    pub fn deck(&self) -> &Pile {
        &self.deck
    }

    /// The cards that will form the next reinforcement deck.
    #[inline]
    pub fn next_deck(&self) -> &Pile {
        &self.next_deck
    }

    /// How many further reinforcement decks the player has.
    #[inline]
    pub fn decks_left(&self) -> usize {
        self.decks_left.into()
    }

    /// How many cards the player holds, in the zone and in both decks.
    #[inline]
    pub fn cards(&self) -> usize {
        3 - self.zone().count(crate::Card::Empty) + self.deck().len() + self.next_deck().len()
    }

    /// Whether the player has not gone out.
    #[inline]
    pub fn is_in(&self) -> bool {
        self.is_in
    }

    /// The final place (1 won), once it is known.
    #[inline]
    pub fn place(&self) -> Option<usize> {
        (self.place > 0).then_some(self.place.into())
    }
}

/// What a game waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// A move by this seat: call [`Position::begin`].
    Move(Seat),
    /// A card: call [`Position::reveal`] with one of [`Position::possible_cards`].
    Card(Draw),
    /// Nothing: this seat has won.
    Over(Seat),
}

/// A card that is about to be turned up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Draw {
    /// Who turns it.
    pub seat: Seat,
    /// Where it comes from.
    pub from: Source,
    /// What it is for.
    pub purpose: DrawPurpose,
}

/// Why a card is turned up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DrawPurpose {
    /// The card in this slot is flipped.
    Flip(Slot),
    /// The face-down card attacks.
    BlindAttack {
        /// The attacker's slot.
        from: Slot,
        /// The defender.
        seat: Seat,
        /// The defender's slot.
        slot: Slot,
    },
    /// It breaks a tie in [`Position::battle`].
    Tie,
    /// It fills this slot after a lost battle.
    Replacement(Slot),
}

/// All that the table knows: it never holds the rank of a face-down card.
///
/// A move is [`begin`](Position::begin), then one [`reveal`](Position::reveal) for each card that
/// it turns up. In JSON a position is a [`Setup`](crate::Setup).
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub(crate) rules: Rules,
    pub(crate) turn: Seat,
    pub(crate) players_in: u8,
    pub(crate) passes: u32,
    pub(crate) main_pile: u16,
    /// The number of face-up cards in all zones.
    pub(crate) face_up_cards: u16,
    pub(crate) draw: Option<Draw>,
    pub(crate) battle: Option<Battle>,
    pub(crate) unseen: Pile,
    pub(crate) casualties: Pile,
    pub(crate) players: SmallVec<[Player; 8]>,
}

impl Position {
    /// The start of a game in which each seat shows the given cards, which the decks must hold.
    pub(crate) fn opening(rules: Rules, face_up: impl Iterator<Item = [Rank; 2]>) -> Self {
        let mut unseen = Pile::of_decks(rules.decks());
        let seat = |[a, b]: [Rank; 2]| {
            unseen.remove(a);
            unseen.remove(b);
            let zone = Zone([Card::FaceUp(a), Card::FaceUp(b), Card::FaceDown]);
            Player {
                zone,
                face_up: zone.face_up_slots(),
                is_in: true,
                decks_left: rules.reinforcement_decks() as u8 - 1,
                place: 0,
                deck: Pile::default(),
                next_deck: Pile::default(),
            }
        };
        Self {
            players: face_up.map(seat).collect(),
            rules,
            turn: Seat(0),
            players_in: rules.players() as u8,
            passes: 0,
            main_pile: (unseen.len() - rules.players()) as u16,
            face_up_cards: 2 * rules.players() as u16,
            draw: None,
            battle: None,
            unseen,
            casualties: Pile::default(),
        }
    }

    /// The options in force.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Whether the game waits for a move or a card, or is over.
    #[inline]
    pub fn status(&self) -> Status {
        match self.draw {
            Some(draw) => Status::Card(draw),
            None if self.is_over() => Status::Over(self.turn),
            None => Status::Move(self.turn),
        }
    }

    /// Whether only one player is left.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.players_in == 1
    }

    /// The seat to move or in the middle of its move; once the game is over, the winner.
    #[inline]
    pub fn turn(&self) -> Seat {
        self.turn
    }

    /// The number of passes in a row.
    #[inline]
    pub fn passes(&self) -> usize {
        self.passes as usize
    }

    /// The number of cards in the main pile.
    #[inline]
    pub fn main_pile(&self) -> usize {
        self.main_pile.into()
    }

    /// The cards that nobody has seen: the main pile and the face-down cards.
    #[inline]
    pub fn unseen(&self) -> &Pile {
        &self.unseen
    }

    /// The cards that have left the game.
    #[inline]
    pub fn casualties(&self) -> &Pile {
        &self.casualties
    }

    /// Every player, by seat. `position[seat]` gives one.
    #[inline]
    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// How many players have not gone out.
    #[inline]
    pub fn players_in(&self) -> usize {
        self.players_in.into()
    }

    /// The battle whose tie is being broken.
    #[inline]
    pub fn battle(&self) -> Option<&Battle> {
        self.battle.as_ref()
    }

    /// While the game waits for a card, the cards that it can be, all equally likely.
    #[inline]
    pub fn possible_cards(&self) -> Option<&Pile> {
        self.draw.map(|draw| match draw.from {
            Source::FaceDown | Source::MainPile => &self.unseen,
            Source::Deck => &self[draw.seat].deck,
        })
    }

    /// Each seat's place (1 won) once the game is over.
    ///
    /// Seats that a starting position showed as out without a place share out the free places in
    /// seat order.
    pub fn places(&self) -> Option<Vec<usize>> {
        if !self.is_over() {
            return None;
        }
        let taken = |place| self.players.iter().any(|player| player.place() == Some(place));
        let mut free = (1..).filter(|&place| !taken(place));
        self.players.iter().map(|player| player.place().or_else(|| free.next())).collect()
    }

    #[inline]
    pub(crate) fn player_mut(&mut self, seat: Seat) -> &mut Player {
        &mut self.players[seat.index()]
    }
}

// Searches copy a position for every simulation, and `SmallVec::clone` goes item by item.
impl Clone for Position {
    #[inline]
    fn clone(&self) -> Self {
        Self { players: SmallVec::from_slice(&self.players), ..*self }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if self.players.len() != source.players.len() {
            *self = source.clone();
            return;
        }
        let Self {
            rules,
            turn,
            players_in,
            passes,
            main_pile,
            face_up_cards,
            draw,
            battle,
            unseen,
            casualties,
            players,
        } = self;
        (*rules, *turn, *players_in) = (source.rules, source.turn, source.players_in);
        (*passes, *main_pile) = (source.passes, source.main_pile);
        *face_up_cards = source.face_up_cards;
        (*draw, *battle) = (source.draw, source.battle);
        (*unseen, *casualties) = (source.unseen, source.casualties);
        players.copy_from_slice(&source.players);
    }
}

/// Like a slice, this panics for a seat that is not at the table; [`Position::players`] has `get`.
impl Index<Seat> for Position {
    type Output = Player;

    #[inline]
    fn index(&self, seat: Seat) -> &Player {
        &self.players[seat.index()]
    }
}
