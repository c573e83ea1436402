//! A battle, in the six numbered steps of `docs/rules.md`.

use crate::{
    Battle, Card, Destination, DrawPurpose, Event, Fighter, Pile, Position, Rank, Seat, Slot,
};

impl Position {
    /// Both slots must hold face-up cards.
    #[inline]
    pub(crate) fn attack(
        &mut self,
        from: Slot,
        seat: Seat,
        slot: Slot,
        listen: &mut impl FnMut(Event),
    ) {
        let attacker =
            Fighter { seat: self.turn, slot: from, card: self.face_up_card(self.turn, from) };
        let defender = Fighter { seat, slot, card: self.face_up_card(seat, slot) };
        listen(Event::Attacked { attacker, defender });
        self.compare(attacker, defender, None, listen);
    }

    /// Step 1: compare the two cards.
    #[inline]
    fn compare(
        &mut self,
        attacker: Fighter,
        defender: Fighter,
        drawn: Option<&Pile>,
        listen: &mut impl FnMut(Event),
    ) {
        if attacker.card == defender.card {
            let drawn = drawn.copied().unwrap_or_default();
            return self.begin_tie_round(Battle { attacker, defender, drawn }, listen);
        }
        // An index, because no branch predictor can guess who wins.
        let winner = usize::from(defender.card.beats(attacker.card));
        let sides = [attacker, defender];
        self.settle(sides[winner], sides[1 - winner], drawn, listen);
    }

    /// Step 2: on equal ranks the attacker draws, then the defender. A player who cannot draw
    /// fights on with the last compared card; if neither can, the defender wins.
    #[cold]
    fn begin_tie_round(&mut self, battle: Battle, listen: &mut impl FnMut(Event)) {
        listen(Event::Tied { card: battle.attacker.card });
        if !self.draw_for_tie(battle.attacker, battle, listen)
            && !self.draw_for_tie(battle.defender, battle, listen)
        {
            self.settle(battle.defender, battle.attacker, Some(&battle.drawn), listen);
        }
    }

    /// Step 2, after `seat` has drawn `card`.
    #[cold]
    pub(crate) fn continue_tie(&mut self, seat: Seat, card: Rank, listen: &mut impl FnMut(Event)) {
        let mut battle = self.battle.take().expect("a tie card is awaited only in a battle");
        battle.drawn.add(card);
        if seat == battle.attacker.seat {
            battle.attacker.card = card;
            if self.draw_for_tie(battle.defender, battle, listen) {
                return;
            }
        } else {
            battle.defender.card = card;
        }
        self.compare(battle.attacker, battle.defender, Some(&battle.drawn), listen);
    }

    /// Returns whether `fighter` can draw. If so, the battle waits for that card.
    fn draw_for_tie(
        &mut self,
        fighter: Fighter,
        battle: Battle,
        listen: &mut impl FnMut(Event),
    ) -> bool {
        let can_draw = self.await_draw(fighter.seat, DrawPurpose::Tie, listen);
        if can_draw {
            self.battle = Some(battle);
        } else {
            listen(Event::FoughtOn { seat: fighter.seat, card: fighter.card });
        }
        can_draw
    }

    #[inline(always)]
    fn settle(
        &mut self,
        winner: Fighter,
        loser: Fighter,
        drawn: Option<&Pile>,
        listen: &mut impl FnMut(Event),
    ) {
        // Step 3: the winner's card stays. The spoils are the loser's card and all that were drawn.
        let lost = self.face_up_card(loser.seat, loser.slot);
        self.empty_slot(loser.seat, loser.slot);
        let add_spoils = |pile: &mut Pile| {
            pile.add(lost);
            if let Some(drawn) = drawn {
                pile.add_all(drawn);
            }
        };

        // Step 4: they go to the winner while the main pile or further decks last.
        let (to, pile) = if self.main_pile > 0 {
            (Destination::Deck, &mut self.player_mut(winner.seat).deck)
        } else if self[winner.seat].decks_left > 0 {
            (Destination::NextDeck, &mut self.player_mut(winner.seat).next_deck)
        } else {
            (Destination::Casualties, &mut self.casualties)
        };
        add_spoils(pile);
        let mut spoils = Pile::default();
        add_spoils(&mut spoils);
        listen(Event::BattleWon { winner, loser, spoils, to });

        // Step 5: the loser draws into the emptied slot, if they can.
        if self.await_draw(loser.seat, DrawPurpose::Replacement(loser.slot), listen) {
            return;
        }
        listen(Event::LeftEmpty { seat: loser.seat, slot: loser.slot });

        // Step 6: a player with three empty slots is out, and the last one in wins.
        if self[loser.seat].zone.count(Card::Empty) == 3 {
            self.go_out(loser.seat, winner.seat, listen);
        }
        self.end_turn();
    }

    #[cold]
    fn go_out(&mut self, seat: Seat, beaten_by: Seat, listen: &mut impl FnMut(Event)) {
        let place = self.players_in;
        self.players_in -= 1;
        let player = self.player_mut(seat);
        (player.is_in, player.place) = (false, place);
        listen(Event::WentOut { seat, place: place.into() });
        if self.is_over() {
            self.player_mut(beaten_by).place = 1;
            listen(Event::GameWon { seat: beaten_by });
        }
    }

    #[inline]
    fn face_up_card(&self, seat: Seat, slot: Slot) -> Rank {
        self[seat].zone[slot].rank().expect("only face-up cards fight")
    }
}
