//! The `greedy` baseline. It is a yardstick, so how it plays must never change.

use std::hint::select_unpredictable;

use peace_env::{Agent, AgentError, Card, Move, Position, RankSet, Rng, Seat, Slot, Status};

/// Takes the highest card that it beats outright; else flips, else passes, else moves at random.
#[derive(Clone, Copy, Debug, Default)]
pub struct Greedy;

impl Greedy {
    /// `None` unless the position waits for a move.
    #[inline]
    pub(crate) fn pick(position: &Position, rng: &mut Rng) -> Option<Move> {
        let Status::Move(mover) = position.status() else { return None };
        Self::best_win(position, mover, rng)
            .or_else(|| position[mover].zone().face_down().map(|_| Move::Flip))
            .or_else(|| position.check(Move::Pass).is_ok().then_some(Move::Pass))
            .or_else(|| position.legal_moves().sample(rng))
    }

    /// This is the inner loop of playouts, so it counts with arithmetic where it could branch.
    #[inline]
    fn best_win(position: &Position, mover: Seat, rng: &mut Rng) -> Option<Move> {
        let (players, mine) = (position.players(), position[mover].zone());
        let opposing = |seat: usize| {
            select_unpredictable(
                seat == mover.index(),
                RankSet::default(),
                players[seat].zone().ranks(),
            )
        };
        let showing = (0..players.len()).fold(RankSet::default(), |all, seat| all | opposing(seat));
        let prize = (showing & mine.victims()).highest()?;

        let copies = |seat: usize| {
            usize::from(seat != mover.index()) * players[seat].zone().count(Card::FaceUp(prize))
        };
        let chosen = rng.below((0..players.len()).map(copies).sum());
        let (seat, chosen) = locate((0..players.len()).map(copies), chosen);
        let theirs = players[seat].zone().0.map(|card| (card.rank() == Some(prize)).into());
        let winners = mine.0.map(|card| card.rank().is_some_and(|rank| rank.beats(prize)).into());
        Some(Move::Attack {
            from: Slot::ALL[locate(winners, 0).0],
            seat: Seat(seat as u8),
            slot: Slot::ALL[locate(theirs, chosen).0],
        })
    }
}

/// Among groups of these sizes, the group of item number `item` and its number within that group.
#[inline]
fn locate(sizes: impl IntoIterator<Item = usize>, item: usize) -> (usize, usize) {
    let (mut total, mut group, mut skipped) = (0, 0, 0);
    for size in sizes {
        total += size;
        group += usize::from(total <= item);
        skipped = select_unpredictable(total <= item, total, skipped);
    }
    (group, item - skipped)
}

impl Agent for Greedy {
    fn name(&self) -> String {
        "greedy".into()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        Self::pick(position, rng).ok_or_else(crate::no_move)
    }
}
