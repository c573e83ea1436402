//! Which moves are legal, and why the others are not.

use crate::zone::SlotSet;
use crate::{Card, Move, Player, Position, Rng, Seat, Slot, Status};

/// Why a move was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum IllegalMove {
    #[error("the game is over")]
    GameOver,
    #[error("the game is waiting for a card, not a move")]
    CardAwaited,
    #[error("everybody has passed in turn, so a player who can flip or attack must do so")]
    MustAct,
    #[error("there is no face-down card to flip")]
    NothingToFlip,
    #[error("the attacker's slot {0} is empty")]
    EmptyAttacker(Slot),
    #[error("the attacker's slot {0} is face down, and these rules have no blind attacks")]
    FaceDownAttacker(Slot),
    #[error("there is no seat {0} at this table")]
    NoSuchSeat(Seat),
    #[error("a player cannot attack their own cards")]
    OwnCard,
    #[error("seat {0} is out of the game")]
    TargetOut(Seat),
    #[error("seat {0}'s slot {1} is empty")]
    EmptyTarget(Seat, Slot),
    #[error("seat {0}'s slot {1} is face down, and only face-up cards can be attacked")]
    FaceDownTarget(Seat, Slot),
}

/// The legal moves of a position, as bit masks; nothing is listed until asked for.
#[derive(Clone, Copy, Debug)]
pub struct LegalMoves<'a> {
    position: &'a Position,
    pass: bool,
    flip: bool,
    attackers: SlotSet,
    targets: usize,
}

impl Position {
    /// The moves open to the seat to move; none unless the game waits for a move.
    #[inline(always)]
    pub fn legal_moves(&self) -> LegalMoves<'_> {
        let to_move = matches!(self.status(), Status::Move(_));
        let Player { zone, face_up, .. } = &self[self.turn];
        let attackers = self.attackers();
        let targets = if to_move { usize::from(self.face_up_cards) - face_up.len() } else { 0 };
        let flip = to_move & (zone.count(Card::FaceDown) > 0);
        let can_act = flip | (attackers.len() * targets > 0);
        let pass = to_move & !(self.everybody_passed() & can_act);
        LegalMoves { position: self, pass, flip, attackers, targets }
    }

    /// Says why `mv` is not legal, if it isn't.
    #[inline(always)]
    pub fn check(&self, mv: Move) -> Result<(), IllegalMove> {
        let zone = match self.status() {
            Status::Move(mover) => &self[mover].zone,
            Status::Card(_) => return Err(IllegalMove::CardAwaited),
            Status::Over(_) => return Err(IllegalMove::GameOver),
        };
        match mv {
            Move::Pass if self.everybody_passed() && !self.legal_moves().pass => {
                Err(IllegalMove::MustAct)
            }
            Move::Flip if zone.count(Card::FaceDown) == 0 => Err(IllegalMove::NothingToFlip),
            Move::Pass | Move::Flip => Ok(()),
            Move::Attack { from, seat, slot } => match zone[from] {
                Card::Empty => Err(IllegalMove::EmptyAttacker(from)),
                Card::FaceDown if !self.rules.blind_attacks() => {
                    Err(IllegalMove::FaceDownAttacker(from))
                }
                _ => self.check_target(seat, slot),
            },
        }
    }

    #[inline]
    fn check_target(&self, seat: Seat, slot: Slot) -> Result<(), IllegalMove> {
        let defender = self.players.get(seat.index()).ok_or(IllegalMove::NoSuchSeat(seat))?;
        match defender.zone[slot] {
            _ if seat == self.turn => Err(IllegalMove::OwnCard),
            Card::FaceUp(_) => Ok(()),
            Card::FaceDown => Err(IllegalMove::FaceDownTarget(seat, slot)),
            Card::Empty if defender.is_in => Err(IllegalMove::EmptyTarget(seat, slot)),
            Card::Empty => Err(IllegalMove::TargetOut(seat)),
        }
    }

    /// The slots that the seat to move can attack with.
    #[inline]
    pub(crate) fn attackers(&self) -> SlotSet {
        let mover = &self[self.turn];
        if self.rules.blind_attacks() {
            mover.zone.slots_where(|card| card != Card::Empty)
        } else {
            mover.face_up
        }
    }

    #[inline]
    fn everybody_passed(&self) -> bool {
        self.passes >= self.players_in.into()
    }
}

impl<'a> LegalMoves<'a> {
    /// The number of legal moves. Each pair of slots counts as its own move.
    #[inline]
    pub fn len(&self) -> usize {
        usize::from(self.pass) + usize::from(self.flip) + self.attackers.len() * self.targets
    }

    /// Whether there is no legal move, because the game is over or waits for a card.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The moves in the order of their action numbers.
    pub fn iter(&self) -> impl Iterator<Item = Move> + use<'a> {
        let Self { position, pass, flip, attackers, targets } = *self;
        let opponents = if targets == 0 { 0 } else { usize::MAX };
        let opponents = position.rules.seats_from(position.turn).skip(1).take(opponents);
        let attacks = opponents.flat_map(move |seat| {
            position[seat].zone.face_up().flat_map(move |(slot, _)| {
                (0..attackers.len()).map(move |index| Move::Attack {
                    from: attackers.nth(index),
                    seat,
                    slot,
                })
            })
        });
        pass.then_some(Move::Pass).into_iter().chain(flip.then_some(Move::Flip)).chain(attacks)
    }

    /// A uniformly random legal move.
    #[inline(always)]
    pub fn sample(&self, rng: &mut Rng) -> Option<Move> {
        let attacks = self.attackers.len() * self.targets;
        let index = rng.below(self.len());
        if index < attacks {
            let (index, attackers) = (index as u32, self.attackers.len() as u32);
            let (seat, slot) = self.target((index / attackers) as usize);
            Some(Move::Attack {
                from: self.attackers.nth((index % attackers) as usize),
                seat,
                slot,
            })
        } else if self.flip && index == attacks {
            Some(Move::Flip)
        } else {
            self.pass.then_some(Move::Pass)
        }
    }

    /// The opposing face-up card at `index`, counted by seat number and then slot.
    #[inline]
    fn target(&self, index: usize) -> (Seat, Slot) {
        let players = self.position.players();
        // No early exit: a branch on a random value costs more than the whole loop.
        let (mut total, mut seat, mut skipped) = (0, 0, 0);
        for (number, player) in players.iter().enumerate() {
            let is_opponent = usize::from(number != self.position.turn.index());
            let cards = is_opponent * player.face_up.len();
            total += cards;
            let is_before = usize::from(total <= index);
            seat += is_before;
            skipped += is_before * cards;
        }
        (Seat(seat as u8), players[seat].face_up.nth(index - skipped))
    }

    /// Sets `mask[action]` for every action number; `mask` has one entry for each.
    #[inline]
    pub(crate) fn write_mask(&self, mask: &mut [bool]) {
        let position = self.position;
        (mask[0], mask[1]) = (self.pass, self.flip);
        let attackers = if self.targets > 0 { self.attackers } else { SlotSet::EMPTY };
        let opponents = position.rules.seats_from(position.turn).skip(1);
        for (attacks, seat) in mask[2..].as_chunks_mut().0.iter_mut().zip(opponents) {
            *attacks = attackers.pairs_with(position[seat].face_up);
        }
    }
}
