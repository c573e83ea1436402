//! One game of War, round by round.

use std::collections::VecDeque;

use super::{MAX_PLAYERS, WarRules};
use crate::{Rank, Rng, Seat};

/// One thing that happened in a game of War.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line covers its fields")]
pub enum WarEvent {
    /// `seat` laid `face_down` cards and turned `card` up.
    Laid { seat: Seat, face_down: usize, card: Rank },
    /// Several players turned up `card`, the highest.
    Tied { card: Rank },
    /// `seat` took all `cards` cards on the table.
    Won { seat: Seat, cards: usize },
    /// Nobody in the war could lay a card, so everybody took back their own.
    Returned,
    /// `seat` has no card left.
    WentOut { seat: Seat },
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// `None` if the game came back to an earlier state, and so is endless.
    pub winner: Option<Seat>,
    /// The rounds played; a round includes its wars.
    pub rounds: u64,
    /// The ties in which every tied player had a card left to lay.
    pub wars: u64,
}

/// Each seat's cards, top first.
type Stacks = [VecDeque<Rank>; MAX_PLAYERS];

/// A game of War in play.
#[derive(Clone, Debug)]
pub struct War {
    rules: WarRules,
    stacks: Stacks,
    /// The cards on the table, by seat, as laid.
    laid: [Vec<Rank>; MAX_PLAYERS],
    /// The stacks after the last round whose number is a power of two. Meeting them again proves
    /// a cycle, and every cycle is found so (Brent's method).
    landmark: Stacks,
    endless: bool,
    rounds: u64,
    wars: u64,
    rng: Rng,
}

impl War {
    /// Shuffles and deals with `rng`. Among three players one card is set aside.
    pub fn new(rules: WarRules, mut rng: Rng) -> Self {
        let mut deck = Rank::ALL.repeat(4);
        rng.shuffle(&mut deck);
        Self::from_hands(rules, deck.chunks_exact(deck.len() / rules.players), rng)
    }

    pub(super) fn from_hands<'a>(
        rules: WarRules,
        hands: impl Iterator<Item = &'a [Rank]>,
        rng: Rng,
    ) -> Self {
        let mut stacks = Stacks::default();
        stacks.iter_mut().zip(hands).for_each(|(stack, hand)| stack.extend(hand));
        let (laid, landmark) = Default::default();
        Self { rules, stacks, laid, landmark, endless: false, rounds: 0, wars: 0, rng }
    }

    /// Each seat's cards, top first.
    pub fn stacks(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = Rank>> {
        self.stacks[..self.rules.players].iter().map(|stack| stack.iter().copied())
    }

    /// The result, once one player has all the cards or the game has proved endless.
    pub fn outcome(&self) -> Option<Outcome> {
        let mut holders = (0..).zip(&self.stacks).filter(|(_, stack)| !stack.is_empty());
        let winner =
            holders.next().filter(|_| holders.next().is_none()).map(|(seat, _)| Seat(seat));
        let outcome = Outcome { winner, rounds: self.rounds, wars: self.wars };
        (winner.is_some() || self.endless).then_some(outcome)
    }

    /// Plays to the end.
    pub fn finish(&mut self) -> Outcome {
        loop {
            match self.outcome() {
                Some(outcome) => return outcome,
                None => self.play_round(|_| {}),
            }
        }
    }

    /// Plays a round with all its wars, unless the game is over. `listen` hears what happens.
    pub fn play_round(&mut self, mut listen: impl FnMut(WarEvent)) {
        if self.outcome().is_some() {
            return;
        }
        let was_in = self.stacks.each_ref().map(|stack| !stack.is_empty());
        match self.contest(was_in, &mut listen) {
            Some(winner) => {
                let cards = self.laid.iter().map(Vec::len).sum();
                listen(WarEvent::Won { seat: Seat(winner as u8), cards });
                let mut spoils = std::mem::take(&mut self.laid[winner]);
                self.laid.iter_mut().for_each(|laid| spoils.append(laid));
                self.laid[winner] = spoils;
                self.pick_up(winner);
            }
            None => {
                listen(WarEvent::Returned);
                // Two seats with only two aces each tie for ever, however the cards are shuffled.
                self.endless = self.laid.iter().filter(|&laid| *laid == [Rank::Ace; 2]).count()
                    == 2
                    && self.rules.tied_only;
                (0..self.rules.players).for_each(|seat| self.pick_up(seat));
            }
        }
        for (seat, stack) in self.stacks.iter().enumerate() {
            if was_in[seat] && stack.is_empty() {
                listen(WarEvent::WentOut { seat: Seat(seat as u8) });
            }
        }
        self.rounds += 1;
        if self.rules.fixed_order {
            self.endless |= self.stacks == self.landmark;
            if self.rounds.is_power_of_two() {
                self.landmark.clone_from(&self.stacks);
            }
        }
    }

    /// Lays cards until one seat's is the highest, or nobody can lay any more.
    fn contest(
        &mut self,
        mut joining: [bool; MAX_PLAYERS],
        listen: &mut impl FnMut(WarEvent),
    ) -> Option<usize> {
        let mut face_down = 0;
        loop {
            let shown: [_; MAX_PLAYERS] = std::array::from_fn(|seat| {
                if joining[seat] { self.lay(seat, face_down, listen) } else { None }
            });
            let highest = shown.into_iter().max()??;
            let tied = shown.map(|card| card == Some(highest));
            let mut tied_seats = (0..MAX_PLAYERS).filter(|&seat| tied[seat]);
            if tied_seats.clone().count() == 1 {
                return tied_seats.next();
            }
            listen(WarEvent::Tied { card: highest });
            self.wars += u64::from(tied_seats.all(|seat| !self.stacks[seat].is_empty()));
            if self.rules.tied_only {
                joining = tied;
            }
            face_down = self.rules.face_down;
        }
    }

    /// A player who is short lays what they can and turns their last card up.
    fn lay(
        &mut self,
        seat: usize,
        face_down: usize,
        listen: &mut impl FnMut(WarEvent),
    ) -> Option<Rank> {
        let (stack, laid) = (&mut self.stacks[seat], &mut self.laid[seat]);
        let face_down = face_down.min(stack.len().checked_sub(1)?);
        laid.extend((0..face_down).map_while(|_| stack.pop_front()));
        let card = stack.pop_front()?;
        laid.push(card);
        listen(WarEvent::Laid { seat: Seat(seat as u8), face_down, card });
        Some(card)
    }

    /// Puts the cards in front of `seat` under its stack.
    fn pick_up(&mut self, seat: usize) {
        if !self.rules.fixed_order {
            self.rng.shuffle(&mut self.laid[seat]);
        }
        self.stacks[seat].extend(self.laid[seat].drain(..));
    }
}
