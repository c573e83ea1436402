//! A turn from the chosen move to the next player, and the drawing of cards.

use crate::{
    Card, Draw, DrawPurpose, Event, IllegalMove, Move, Position, Rank, Rng, Seat, Slot, Source,
};

/// Why a card was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum CardError {
    #[error("no card is to be turned up now")]
    NotAwaited,
    #[error("no {0} is left among the unseen cards")]
    NotUnseen(Rank),
    #[error("seat {1}'s reinforcement deck holds no {0}")]
    NotInDeck(Rank, Seat),
}

impl Position {
    /// Makes a move, as far as the first card that it turns up. `listen` hears what happens.
    ///
    /// An illegal move changes nothing.
    #[inline]
    pub fn begin(&mut self, mv: Move, mut listen: impl FnMut(Event)) -> Result<(), IllegalMove> {
        self.check(mv)?;
        let mover = self.turn;
        match mv {
            Move::Pass => {
                self.passes = self.passes.saturating_add(1);
                listen(Event::Passed { seat: mover });
                self.end_turn();
            }
            Move::Flip => {
                let slot = self[mover].zone.face_down().ok_or(IllegalMove::NothingToFlip)?;
                self.passes = 0;
                self.await_face_down(DrawPurpose::Flip(slot));
            }
            Move::Attack { from, seat, slot } => {
                self.passes = 0;
                if self[mover].zone[from] == Card::FaceDown {
                    self.await_face_down(DrawPurpose::BlindAttack { from, seat, slot });
                } else {
                    self.attack(from, seat, slot, &mut listen);
                }
            }
        }
        Ok(())
    }

    /// Turns up `card` as the one that the game waits for, and goes on as far as the next.
    ///
    /// An impossible card changes nothing.
    #[inline]
    pub fn reveal(&mut self, card: Rank, mut listen: impl FnMut(Event)) -> Result<(), CardError> {
        let (Some(draw), Some(possible)) = (self.draw, self.possible_cards()) else {
            return Err(CardError::NotAwaited);
        };
        if possible.count(card) == 0 {
            return Err(match draw.from {
                Source::Deck => CardError::NotInDeck(card, draw.seat),
                Source::FaceDown | Source::MainPile => CardError::NotUnseen(card),
            });
        }
        self.turn_up(draw, card, &mut listen);
        Ok(())
    }

    /// Makes a whole move, with each card sampled by its odds. For playouts and other look-ahead.
    #[inline]
    pub fn play_sampled(&mut self, mv: Move, rng: &mut Rng) -> Result<(), IllegalMove> {
        self.begin(mv, |_| {})?;
        while let Some(draw) = self.draw
            && let Some(card) = self.possible_cards().and_then(|cards| cards.sample(rng))
        {
            self.turn_up(draw, card, &mut |_| {});
        }
        Ok(())
    }

    /// `card` must be possible for `draw`, the awaited one.
    #[inline]
    pub(crate) fn turn_up(&mut self, draw: Draw, card: Rank, listen: &mut impl FnMut(Event)) {
        let Draw { seat, from, purpose } = draw;
        self.draw = None;
        match from {
            Source::Deck => self.player_mut(seat).deck.remove(card),
            Source::FaceDown | Source::MainPile => self.unseen.remove(card),
        }
        self.main_pile -= u16::from(from == Source::MainPile);
        listen(match purpose {
            DrawPurpose::Flip(slot) | DrawPurpose::BlindAttack { from: slot, .. } => {
                Event::Flipped { seat, slot, card }
            }
            DrawPurpose::Tie => Event::DrewForTie { seat, card, from },
            DrawPurpose::Replacement(slot) => Event::Replaced { seat, slot, card, from },
        });
        if from == Source::MainPile && self.main_pile == 0 {
            listen(Event::MainPileGone);
        }
        match purpose {
            DrawPurpose::Flip(slot) | DrawPurpose::Replacement(slot) => {
                self.lay_face_up(seat, slot, card);
                self.end_turn();
            }
            DrawPurpose::BlindAttack { from, seat: defender, slot } => {
                self.lay_face_up(seat, from, card);
                self.attack(from, defender, slot, listen);
            }
            DrawPurpose::Tie => self.continue_tie(seat, card, listen),
        }
    }

    /// Has `seat` draw a card: from the main pile while it lasts, then from its own decks.
    ///
    /// Returns whether it can. If so, the game now waits for that card.
    #[inline]
    pub(crate) fn await_draw(
        &mut self,
        seat: Seat,
        purpose: DrawPurpose,
        listen: &mut impl FnMut(Event),
    ) -> bool {
        let from = if self.main_pile > 0 {
            Source::MainPile
        } else {
            let player = self.player_mut(seat);
            while player.decks_left > 0 && player.deck.is_empty() {
                player.deck = std::mem::take(&mut player.next_deck);
                player.decks_left -= 1;
                listen(Event::DeckRenewed { seat, cards: player.deck.len() });
            }
            if player.deck.is_empty() {
                return false;
            }
            Source::Deck
        };
        self.draw = Some(Draw { seat, from, purpose });
        true
    }

    #[inline]
    fn await_face_down(&mut self, purpose: DrawPurpose) {
        self.draw = Some(Draw { seat: self.turn, from: Source::FaceDown, purpose });
    }

    /// The slot must be empty or face down.
    #[inline]
    fn lay_face_up(&mut self, seat: Seat, slot: Slot, card: Rank) {
        let player = self.player_mut(seat);
        player.zone.0[slot.index()] = Card::FaceUp(card);
        player.face_up.toggle(slot);
        self.face_up_cards += 1;
    }

    /// The slot must hold a face-up card.
    #[inline]
    pub(crate) fn empty_slot(&mut self, seat: Seat, slot: Slot) {
        let player = self.player_mut(seat);
        player.zone.0[slot.index()] = Card::Empty;
        player.face_up.toggle(slot);
        self.face_up_cards -= 1;
    }

    /// Play goes up the seat numbers and skips players who are out.
    #[inline]
    pub(crate) fn end_turn(&mut self) {
        loop {
            self.turn = self.rules.seat_after(self.turn, 1);
            if self[self.turn].is_in {
                return;
            }
        }
    }
}
