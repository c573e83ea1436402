//! What happens during a move, as told to a listener.

use serde::Serialize;

use crate::{Fighter, Pile, Rank, Seat, Slot};

/// Where a card is turned up from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The player's face-down card.
    FaceDown,
    /// The main pile.
    MainPile,
    /// The player's reinforcement deck.
    Deck,
}

/// Where a battle's spoils go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    /// The winner's reinforcement deck.
    Deck,
    /// The winner's next deck.
    NextDeck,
    /// Out of the game.
    Casualties,
}

/// One thing that happened. Listeners hear events in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line covers its fields")]
pub enum Event {
    /// `seat` passed.
    Passed { seat: Seat },
    /// `seat` turned its face-down card up, as a flip or for a blind attack.
    Flipped { seat: Seat, slot: Slot, card: Rank },
    /// A battle began.
    Attacked { attacker: Fighter, defender: Fighter },
    /// The compared cards were both `card`, so a round of draws follows.
    Tied { card: Rank },
    /// `seat` drew `card` to break a tie.
    DrewForTie { seat: Seat, card: Rank, from: Source },
    /// `seat` could not draw in a tie and fights on with `card`.
    FoughtOn { seat: Seat, card: Rank },
    /// The battle ended. The fighters hold their last compared cards, equal if neither could draw.
    BattleWon { winner: Fighter, loser: Fighter, spoils: Pile, to: Destination },
    /// The loser drew `card` into the emptied slot.
    Replaced { seat: Seat, slot: Slot, card: Rank, from: Source },
    /// The loser could not draw, so the slot stays empty.
    LeftEmpty { seat: Seat, slot: Slot },
    /// The last card of the main pile was drawn.
    MainPileGone,
    /// The next deck, of `cards` cards, became the reinforcement deck.
    DeckRenewed { seat: Seat, cards: usize },
    /// `seat` lost its last card and takes `place`.
    WentOut { seat: Seat, place: usize },
    /// `seat` is the last one in.
    GameWon { seat: Seat },
}

impl Event {
    /// The card that this event turned up, if any.
    #[inline]
    pub fn turned_card(&self) -> Option<Rank> {
        match *self {
            Event::Flipped { card, .. }
            | Event::DrewForTie { card, .. }
            | Event::Replaced { card, .. } => Some(card),
            _ => None,
        }
    }
}
