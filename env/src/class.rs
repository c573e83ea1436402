//! Moves that come to the same thing.

use crate::{Move, Position, Rank, Seat};

/// What a move does. Moves of one class lead to the same positions, up to the order of slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MoveClass {
    /// Do nothing.
    Pass,
    /// Turn the face-down card up.
    Flip,
    /// Beat this seat's card of this rank.
    Win(Seat, Rank),
    /// Tie with this seat's card of this rank.
    Tie(Seat, Rank),
    /// Lose one's own card of this rank to this seat.
    Loss(Seat, Rank),
    /// Attack this seat's card of this rank with the face-down card.
    Blind(Seat, Rank),
}

impl MoveClass {
    #[inline]
    fn of_attack(mine: Option<Rank>, seat: Seat, theirs: Rank) -> Self {
        match mine {
            None => Self::Blind(seat, theirs),
            Some(mine) if mine == theirs => Self::Tie(seat, theirs),
            Some(mine) if mine.beats(theirs) => Self::Win(seat, theirs),
            Some(mine) => Self::Loss(seat, mine),
        }
    }
}

impl Position {
    /// The class of `mv`, or `None` if it is not legal.
    #[inline]
    pub fn class_of(&self, mv: Move) -> Option<MoveClass> {
        self.check(mv).ok()?;
        Some(match mv {
            Move::Pass => MoveClass::Pass,
            Move::Flip => MoveClass::Flip,
            Move::Attack { from, seat, slot } => {
                let mine = self[self.turn].zone[from].rank();
                MoveClass::of_attack(mine, seat, self[seat].zone[slot].rank()?)
            }
        })
    }

    /// The action numbers of the legal moves in the class of `mv`, in order.
    pub fn actions_like(&self, mv: Move) -> impl Iterator<Item = usize> {
        let (class, action) = (self.class_of(mv), mv.to_action(self.turn, self.rules));
        // The nine attacks on one seat have adjacent numbers.
        let near = match action.filter(|_| class.is_some()) {
            Some(quiet @ 0..2) => quiet..quiet + 1,
            Some(attack) => attack - (attack - 2) % 9..attack - (attack - 2) % 9 + 9,
            None => 0..0,
        };
        let class_at = |action| self.class_of(Move::from_action(action, self.turn, self.rules)?);
        near.filter(move |&action| class_at(action) == class)
    }

    /// Calls `visit` with each class of legal move and its first move, by action number.
    #[inline]
    pub fn for_each_class(&self, mut visit: impl FnMut(MoveClass, Move)) {
        if self.draw.is_some() || self.is_over() {
            return;
        }
        for (class, mv) in [(MoveClass::Pass, Move::Pass), (MoveClass::Flip, Move::Flip)] {
            if self.check(mv).is_ok() {
                visit(class, mv);
            }
        }
        let zone = &self[self.turn].zone;
        let attackers = self.attackers();
        for seat in self.rules.seats_from(self.turn).skip(1) {
            let mut seen = 0_u64;
            for (slot, theirs) in self[seat].zone.face_up() {
                for from in (0..attackers.len()).map(|index| attackers.nth(index)) {
                    let class = MoveClass::of_attack(zone[from].rank(), seat, theirs);
                    let bit = match class {
                        MoveClass::Win(_, rank) => 1 << rank.index(),
                        MoveClass::Tie(_, rank) => 1 << (16 + rank.index()),
                        MoveClass::Loss(_, rank) => 1 << (32 + rank.index()),
                        _ => 1 << (48 + theirs.index()),
                    };
                    if seen & bit == 0 {
                        seen |= bit;
                        visit(class, Move::Attack { from, seat, slot });
                    }
                }
            }
        }
    }
}
