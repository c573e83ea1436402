//! The rules that surprise a newcomer, each explained when it first matters.

use peace_env::{Destination, Event, Rank};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    Ace,
    Tie,
    MainPileGone,
    NextDeck,
    EmptySlot,
    ForbiddenPass,
}

impl Rule {
    /// The rule that it takes to understand `event`.
    pub(super) fn behind(event: &Event) -> Option<Rule> {
        match event {
            Event::BattleWon { winner, loser, .. }
                if loser.card == Rank::Ace && winner.card != Rank::Ace =>
            {
                Some(Rule::Ace)
            }
            Event::BattleWon { to: Destination::NextDeck, .. } => Some(Rule::NextDeck),
            Event::Tied { .. } => Some(Rule::Tie),
            Event::MainPileGone => Some(Rule::MainPileGone),
            Event::LeftEmpty { .. } => Some(Rule::EmptySlot),
            _ => None,
        }
    }

    pub(super) fn explanation(self, further_decks: bool) -> &'static str {
        match self {
            Rule::Ace => "An ace is the highest card, but a 2, 3 or 4 beats it, whoever attacks.",
            Rule::Tie => {
                "In a tie each side draws a card, and those two fight instead. The winner of \
                 the battle takes every card that was drawn."
            }
            Rule::MainPileGone if further_decks => {
                "With the main pile gone, players draw at random from their own decks. Won cards \
                 form a next deck, until a player's last deck is in use."
            }
            Rule::MainPileGone => {
                "With the main pile gone, players draw at random from their own decks, and \
                 beaten cards leave the game for good."
            }
            Rule::NextDeck => "A next deck comes into use when the deck before it has run out.",
            Rule::EmptySlot => {
                "A slot stays empty once its owner has nothing left to draw. A player with three \
                 empty slots is out."
            }
            Rule::ForbiddenPass => {
                "Everybody has passed in turn, so a player who can flip or attack may not pass \
                 now."
            }
        }
    }
}
