//! The deal as a series of chance nodes, for frameworks that pick every card themselves.

use crate::{CardError, Pile, Position, Rank, Rules};

/// A deal under way: each seat's two face-up cards, from the dealer on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deal {
    rules: Rules,
    dealt: Vec<Rank>,
    unseen: Pile,
}

impl Deal {
    /// No card is dealt yet.
    pub fn new(rules: Rules) -> Self {
        Self { rules, dealt: Vec::new(), unseen: Pile::of_decks(rules.decks()) }
    }

    /// The cards dealt so far.
    pub fn cards(&self) -> &[Rank] {
        &self.dealt
    }

    /// Until the deal is finished, the cards that the next can be, all equally likely.
    pub fn possible_cards(&self) -> Option<&Pile> {
        (self.dealt.len() < 2 * self.rules.players()).then_some(&self.unseen)
    }

    /// Deals `card`. After the last one it returns the game's first position.
    ///
    /// An impossible card changes nothing.
    pub fn reveal(&mut self, card: Rank) -> Result<Option<Position>, CardError> {
        if self.possible_cards().ok_or(CardError::NotAwaited)?.count(card) == 0 {
            return Err(CardError::NotUnseen(card));
        }
        self.unseen.remove(card);
        self.dealt.push(card);
        let opening = || Position::opening(self.rules, self.dealt.as_chunks().0.iter().copied());
        Ok(self.possible_cards().is_none().then(opening))
    }
}
